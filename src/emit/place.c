/* Finds each step its place among the lines of the source, so that a macro, repeat or include is
 * written out only if its own code has changed. */
#include "emit/draft.h"

#include <string.h>

bool draft_is_visible(const Draft *draft, uint32_t line)
{
    uint32_t opener = draft->transcript->lines.at[line].opener;
    return opener == NO_INDEX || draft->expanded[opener];
}

void draft_reveal(Draft *draft, uint32_t line)
{
    while (!draft_is_visible(draft, line)) {
        line = draft->transcript->lines.at[line].opener;
        draft->expanded[line] = true;
    }
}

static void find_hints(Draft *draft)
{
    const Program *source = draft->transcript->program;
    VEC_EACH(const Hint, hint, source->hints) {
        if (hint->item == NO_INDEX)
            continue;
        const Location *where = &source->items.at[hint->item].where;
        if (where->line != hint->where.line || strcmp(where->file, hint->where.file) != 0)
            continue;
        Outcome *outcome = &draft->outcomes[hint->item];
        *(hint->kind == HINT_ALLOW || hint->kind == HINT_RARELY ? &outcome->moving_hint
                                                                : &outcome->placed_hint) = true;
    }
}

static void find_outcomes(Draft *draft)
{
    const Program *source = draft->transcript->program;
    for (uint32_t i = 0; i < source->items.count; i++)
        draft->outcomes[i].successor = NO_INDEX;
    for (uint32_t i = draft->planned->items.count; i-- > 0;) {
        const Item *item = &draft->planned->items.at[i];
        if (draft->stays[i] != NO_INDEX)
            draft->outcomes[draft->stays[i]] = (Outcome){.successor = i, .stays = true};
        else if (item->kind == ITEM_INSN && item->origin != NO_INDEX &&
                 !draft->outcomes[item->origin].stays)
            draft->outcomes[item->origin].successor = i;
    }
    find_hints(draft);
    for (uint32_t i = 0; i < source->items.count; i++)
        if (!draft->outcomes[i].stays && !source->items.at[i].inserted)
            draft_reveal(draft, draft->transcript->item_lines[i]);
}

static uint32_t position_of(const Draft *draft, uint32_t item)
{
    return 2 * draft->transcript->item_lines[item] + 1;
}

/* The first position behind an item of the source. */
static uint32_t position_behind(const Draft *draft, uint32_t index)
{
    const Item *item = &draft->transcript->program->items.at[index];
    uint32_t position = position_of(draft, index);
    bool leads_line =
        item->kind == ITEM_LABEL
            ? item->name || (position_of(draft, index + 1) == position && item[1].kind == ITEM_INSN)
            : item->inserted;
    return leads_line ? position : position + 1;
}

/* The last position in front of one. The end of a block may be the end of the last file. */
static uint32_t position_ahead(const Draft *draft, uint32_t index, uint32_t low)
{
    const Item *item = &draft->transcript->program->items.at[index];
    uint32_t position = position_of(draft, index) - (item->name != NULL);
    return item->kind == ITEM_END && position < low ? low : position;
}

/* Lower is better: first what is written out anyway, then whole lines. */
static uint32_t cost_of(const Draft *draft, uint32_t position)
{
    const ScriptLine *line = &draft->transcript->lines.at[position / 2];
    if (line->stmt->skipped || line->owner != NO_INDEX || position < 2 * draft->first ||
        position > 2 * draft->end + (draft->include == NO_INDEX))
        return UINT32_MAX;
    return (draft_is_visible(draft, position / 2) ? 0 : 2 * line->stmt->depth) + position % 2;
}

/* For steps between two items of the source that stay. `previous` may be NO_INDEX. */
static uint32_t choose_position(const Draft *draft, uint32_t previous, uint32_t next)
{
    const Item *items = draft->transcript->program->items.at;
    for (uint32_t left = previous + 1; left < next; left++)
        if (!items[left].inserted)
            return position_of(draft, left);
    bool opens_block = previous == NO_INDEX || items[previous].kind == ITEM_END;
    uint32_t low = opens_block ? 0 : position_behind(draft, previous);
    uint32_t high = position_ahead(draft, next, low), best = high;
    if (opens_block)
        return high;
    /* Beside an instruction, where the same registers have names. */
    bool late = items[previous].kind != ITEM_INSN && items[next].kind == ITEM_INSN;
    for (uint32_t position = high + 1; position-- > low;) {
        uint32_t cost = cost_of(draft, position), least = cost_of(draft, best);
        if (cost < least || (cost == least && !late))
            best = position;
    }
    return best;
}

static void choose_lines(Draft *draft)
{
    const ScriptLine *lines = draft->transcript->lines.at;
    draft->end = draft->transcript->lines.count - 1;
    if (draft->include == NO_INDEX)
        return;
    draft->first = draft->end = draft->include + 1;
    while (lines[draft->end].stmt->depth > lines[draft->include].stmt->depth)
        draft->end++;
    draft_reveal(draft, draft->first);
}

void draft_place(Draft *draft)
{
    choose_lines(draft);
    find_outcomes(draft);
    uint32_t first = 0, previous = NO_INDEX, least = 0;
    for (uint32_t i = 0; i < draft->planned->items.count; i++) {
        uint32_t next = draft->stays[i];
        if (next == NO_INDEX)
            continue;
        if (first < i) {
            uint32_t position = choose_position(draft, previous, next);
            least = position > least ? position : least;
            draft_reveal(draft, least / 2);
        }
        for (; first < i; first++)
            draft->pieces[first].position = least;
        least = position_of(draft, next) > least ? position_of(draft, next) : least;
        draft->pieces[first++].position = least;
        previous = next;
    }
}
