/* The optimizer's log, put beside the lines that it is about. */
#include "diff/build.h"

#include "diff/view.h"

enum { LONG_HOLD = 8 }; /* instructions; a shorter hold is notable only if it costs cycles */

/* The row where an item of the source has ended up. */
static uint32_t final_row(const Diff *diff, uint32_t item)
{
    const DiffSide *before = &diff->sides[BEFORE];
    if (item == NO_INDEX)
        return NO_INDEX;
    while (!before->lines[item].code && before->items[item].kind != ITEM_END)
        item++;
    const DiffLine *line = &before->lines[item];
    return line->partner == NO_INDEX ? line->row : diff->sides[AFTER].lines[line->partner].row;
}

static void read_edit(Diff *diff, const Edit *edit)
{
    Arena *arena = diff->arena;
    DiffLine *lines = diff->sides[BEFORE].lines;
    const char *effect = view_effect(arena, edit->cycles, edit->bytes);
    VEC_EACH(const uint32_t, item, edit->items)
        VEC_PUSH(arena, lines[*item].edits, diff->edits.count);
    DiffNote *note =
        diff_add_note(diff, &diff->edits, final_row(diff, edit->item), NOTE_CHANGE,
                      arena_printf(arena, "%s%s%s", edit->rule, *effect ? " " : "", effect));
    note->id = edit->rule;
    note->cycles = edit->cycles;
    note->notable = *effect;
}

static void read_hold(Diff *diff, const Hold *hold)
{
    DiffLine *lines = diff->sides[BEFORE].lines;
    uint32_t count = 0;
    for (uint32_t item = hold->item; item < hold->end; item++) {
        count += diff->sides[BEFORE].items[item].kind == ITEM_INSN;
        lines[item].hold = diff->holds.count;
    }
    uint32_t place = count || hold->second == NO_INDEX ? hold->item : hold->second;
    if (lines[place].hold == NO_INDEX)
        lines[place].hold = diff->holds.count;
    DiffNote *note =
        diff_add_note(diff, &diff->holds, final_row(diff, place), NOTE_HOLD, hold->reason);
    note->id = hold->hazard ? hold->hazard : hold->id;
    note->others[0] = final_row(diff, hold->first);
    note->others[1] = final_row(diff, hold->second);
    note->fix = hold->remedy;
    note->cycles = hold->cycles;
    note->instructions = count;
    note->notable = hold->cycles > 0 || hold->spreads || count >= LONG_HOLD;
}

/* A line takes the edits of its origin. A further copy takes only those that unrolled or added
 * code, if there are any. */
static void inherit(Diff *diff, DiffLine *line, const DiffLine *origin)
{
    line->hold = origin->hold;
    VEC_EACH(const uint32_t, index, origin->edits) {
        const Edit *edit = &diff->optimized->changes.at[*index];
        if (line->marks & MARK_ADDED && (edit->factor || edit->bytes > 0))
            VEC_PUSH(diff->arena, line->edits, *index);
    }
    if (!line->edits.count)
        line->edits = origin->edits;
}

void diff_read_log(Diff *diff)
{
    Arena *arena = diff->arena;
    const DiffSide *before = &diff->sides[BEFORE], *after = &diff->sides[AFTER];
    VEC_EACH(const Edit, edit, diff->optimized->changes)
        read_edit(diff, edit);
    VEC_EACH(const Hold, hold, diff->optimized->holds)
        read_hold(diff, hold);
    VEC_EACH(const Assumption, assumed, diff->optimized->assumed)
        diff_add_note(diff, &diff->notes, final_row(diff, assumed->item), NOTE_ASSUMED,
                      assumed->text)
            ->id = assumed->kind;
    VEC_EACH(const TimedInsn, insn, after->cycles->insns) {
        DiffLine *line = &after->lines[insn->item];
        if (line->partner != NO_INDEX)
            inherit(diff, line, &before->lines[line->partner]);
    }
    VEC_EACH(const Offer, offer, diff->optimized->offers) {
        const char *text = arena_printf(
            arena, "with %d more bytes of --max-size, %s would save %d cycle%s", (int)offer->bytes,
            offer->rule, (int)offer->cycles, text_plural((uint64_t)offer->cycles));
        diff_add_note(diff, &diff->notes, final_row(diff, offer->item), NOTE_OFFER, text)->cycles =
            offer->cycles;
    }
    VEC_EACH(const uint32_t, item, diff->optimized->optimal)
        diff_add_note(diff, &diff->notes, diff_row_of(diff, BEFORE, *item), NOTE_OPTIMAL,
                      "no order of this block is faster");
}
