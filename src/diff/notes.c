/* What there is to say about each row, in words that the terminal and the page share. */
#include "diff/build.h"

#include <stdlib.h>
#include <string.h>

#include "diff/view.h"
#include "lint/report.h"

static void add(Diff *diff, uint32_t row, NoteKind kind, bool notable, const char *text)
{
    if (row != NO_INDEX)
        VEC_PUSH(diff->arena, diff->notes, (DiffNote){row, kind, notable, text});
}

const char *view_arrow(Arena *arena, double before, double after)
{
    if (before == after)
        return report_number(arena, after);
    return arena_printf(arena, "%s -> %s", report_number(arena, before),
                        report_number(arena, after));
}

const char *view_effect(Arena *arena, int64_t cycles, int64_t bytes)
{
    const char *time = arena_printf(arena, "%s %lld cycle%s", cycles > 0 ? "saves" : "costs",
                                    llabs(cycles), text_plural((uint64_t)llabs(cycles)));
    const char *room =
        arena_printf(arena, "%s %lld bytes", bytes > 0 ? "adds" : "saves", llabs(bytes));
    if (!cycles || !bytes)
        return cycles ? time : bytes ? room : "";
    if (cycles > 0 && bytes < 0)
        return arena_printf(arena, "%s and %lld bytes", time, llabs(bytes));
    return arena_printf(arena, "%s, %s", time, room);
}

const char *view_loop_figures(Arena *arena, const DiffLoop *loop)
{
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    if (!old || !new)
        return arena_printf(arena, "%s; %s", loop->fate,
                            report_loop_figures(arena, old ? old : new));
    if (old == new)
        return report_loop_figures(arena, old);
    const char *words = arena_printf(arena, "%s%s cycles an iteration, %s stalled",
                                     report_mark(old->estimate | new->estimate),
                                     view_arrow(arena, old->cycles, new->cycles / loop->unrolled),
                                     view_arrow(arena, old->stalls, new->stalls / loop->unrolled));
    if (old->fastest < old->cycles || new->fastest < new->cycles)
        words = arena_printf(arena, "%s; quickest path %s", words,
                             view_arrow(arena, old->fastest, new->fastest / loop->unrolled));
    if (loop->fate)
        words = arena_printf(arena, "%s; %s, and counted", words,
                             strcmp(loop->fate, "reshaped") == 0
                                 ? "a loop inside it is now unrolled or rotated"
                                 : "code that it called or led to is now part of it");
    if (loop->unrolled > 1)
        words = arena_printf(arena, "%s; unrolled %u times", words, (unsigned)loop->unrolled);
    else if (old->trips && new->trips)
        words =
            arena_printf(arena, "%s; %s trips", words, view_arrow(arena, old->trips, new->trips));
    return words;
}

static void note_loop(Diff *diff, const DiffLoop *loop)
{
    int side = loop->sides[AFTER] ? AFTER : BEFORE;
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    uint32_t row = diff->sides[side].lines[loop->sides[side]->head].row;
    /* Lines that left the head of the loop come first. */
    while (row != NO_INDEX && row && diff->rows.at[row - 1].items[side] == NO_INDEX)
        row--;
    add(diff, row, NOTE_LOOP, !old || !new || old->cycles != new->cycles,
        arena_printf(diff->arena, "loop %s: %s", loop->name, view_loop_figures(diff->arena, loop)));
}

static void note_jump(Diff *diff, const DiffJump *jump)
{
    Arena *arena = diff->arena;
    const TimedJump *new = jump->sides[AFTER],
                    *old = jump->sides[BEFORE] ? jump->sides[BEFORE] : new;
    if (!new)
        return;
    const char *text = arena_printf(arena, "taken: %s%s cycles", report_mark(new->estimate),
                                    view_arrow(arena, old->taken, new->taken));
    if (new->not_taken)
        text = arena_printf(
            arena, "%s; not taken: %s", text,
            view_arrow(arena, old->not_taken ? old->not_taken : new->not_taken, new->not_taken));
    add(diff, diff->sides[AFTER].lines[new->item].row, NOTE_JUMP,
        old->taken != new->taken || old->not_taken != new->not_taken, text);
}

/* The row where an item of the source has ended up. */
static uint32_t final_row(const Diff *diff, uint32_t item)
{
    const DiffSide *before = &diff->sides[BEFORE];
    while (!before->lines[item].code && before->items[item].kind != ITEM_END)
        item++;
    const DiffLine *line = &before->lines[item];
    return line->partner == NO_INDEX ? line->row : diff->sides[AFTER].lines[line->partner].row;
}

/* Once in each routine that it reaches into. */
static void note_hold(Diff *diff, const Hold *hold)
{
    const DiffSide *before = &diff->sides[BEFORE];
    for (uint32_t first = hold->item, end; first < hold->end; first = end) {
        uint32_t routine = cycles_routine_of(before->cycles, first);
        unsigned count = 0;
        for (end = first; end < hold->end; end++) {
            if (before->items[end].kind == ITEM_INSN &&
                cycles_routine_of(before->cycles, end) != routine)
                break;
            count += before->items[end].kind == ITEM_INSN;
        }
        if (count)
            add(diff, final_row(diff, first), NOTE_HOLD, false,
                arena_printf(diff->arena, "%u instruction%s left as written: %s [%s]", count,
                             text_plural(count), hold->reason, hold->id));
    }
}

/* A promise holds to the end of its routine, so it is named once for the stalls that follow. */
static bool repeats_hint(const Diff *diff, const Remnant *remnant)
{
    const Cycles *cycles = diff->sides[AFTER].cycles;
    uint32_t routine = cycles_routine_of(cycles, remnant->item);
    for (const Remnant *other = remnant;
         other != diff->remnants.at && cycles_routine_of(cycles, (--other)->item) == routine;)
        if (other->hint && !strcmp(other->hint, remnant->hint))
            return true;
    return false;
}

static void note_remnant(Diff *diff, const Remnant *remnant)
{
    Arena *arena = diff->arena;
    const DiffSide *after = &diff->sides[AFTER];
    const Stall *stall = &remnant->stall;
    uint32_t row = after->lines[remnant->item].row;
    bool differs = diff_timing(diff, AFTER, remnant->item)->stalled < stall->cycles;
    bool promising = remnant->hint && !remnant->renaming && !repeats_hint(diff, remnant);
    const char *cause = stall_name((StallCause)stall->cause);
    if (stall->culprit != NO_INDEX)
        cause = arena_printf(arena, "%s of %s", cause,
                             text_place_from(arena, &after->items[stall->culprit].where,
                                             &after->items[remnant->item].where));
    add(diff, row, NOTE_STALL,
        promising || (!remnant->frozen && (remnant->looping || stall->cycles > 3)),
        arena_printf(arena, "%s+%u %s: %s", differs ? "looping, " : "", stall->cycles, cause,
                     remnant->frozen ? arena_printf(arena, "left as written [%s]", remnant->held)
                                     : remnant->reason));
    if (promising)
        add(diff, row, NOTE_HINT, true,
            arena_printf(arena,
                         "'; jagas: %s' %s free it%s. That must be true to the end of the routine.",
                         remnant->hint, remnant->frozen ? "may" : "would",
                         !remnant->frozen && strstr(remnant->hint, "local")
                             ? " (or 'external', for main RAM)"
                             : ""));
}

/* The changes of a row share a note. One that only serves the others has no figures. */
static void note_changes(Diff *diff, const Optimized *optimized)
{
    Arena *arena = diff->arena;
    const char **texts = ARENA_NEW(arena, const char *, diff->rows.count);
    VEC_EACH(const Change, change, optimized->changes) {
        uint32_t row = final_row(diff, change->item);
        if (row == NO_INDEX)
            continue;
        const char *effect = view_effect(arena, change->cycles, change->bytes);
        texts[row] = arena_printf(arena, "%s%s%s%s%s", texts[row] ? texts[row] : "",
                                  texts[row] ? "; " : "", change->rule, *effect ? " " : "", effect);
    }
    for (uint32_t row = 0; row < diff->rows.count; row++)
        if (texts[row])
            add(diff, row, NOTE_CHANGE, true, texts[row]);
}

static void note_optimizer(Diff *diff, const Optimized *optimized)
{
    Arena *arena = diff->arena;
    note_changes(diff, optimized);
    VEC_EACH(const Offer, offer, optimized->offers)
        add(diff, final_row(diff, offer->item), NOTE_OFFER, true,
            arena_printf(arena, "with %d more bytes of --max-size, %s would save %d cycle%s",
                         (int)offer->bytes, offer->rule, (int)offer->cycles,
                         text_plural((uint64_t)offer->cycles)));
    VEC_EACH(const Hold, hold, optimized->holds)
        note_hold(diff, hold);
    VEC_EACH(const uint32_t, item, optimized->optimal)
        add(diff, diff->sides[BEFORE].lines[*item].row, NOTE_OPTIMAL, false,
            "no order of this block is faster");
}

/* A counting sort, which keeps the order within a row and kind. */
static void sort_notes(Diff *diff)
{
    DiffNote *sorted = ARENA_NEW(diff->arena, DiffNote, diff->notes.count);
    uint32_t *starts = ARENA_NEW(diff->arena, uint32_t, diff->rows.count + 1);
    VEC_EACH(const DiffNote, note, diff->notes)
        starts[note->row + 1]++;
    for (uint32_t row = 0; row < diff->rows.count; row++)
        starts[row + 1] += starts[row];
    for (NoteKind kind = NOTE_LOOP; kind <= NOTE_OFFER; kind++)
        VEC_EACH(const DiffNote, note, diff->notes)
            if (note->kind == kind)
                sorted[starts[note->row]++] = *note;
    diff->notes.at = sorted;
    diff->notes.capacity = diff->notes.count;
}

void diff_write_notes(Diff *diff)
{
    VEC_EACH(const DiffLoop, loop, diff->loops)
        note_loop(diff, loop);
    VEC_EACH(const DiffJump, jump, diff->jumps)
        note_jump(diff, jump);
    VEC_EACH(const Remnant, remnant, diff->remnants)
        note_remnant(diff, remnant);
    if (diff->optimized)
        note_optimizer(diff, diff->optimized);
    sort_notes(diff);
}
