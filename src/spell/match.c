#include "spell/match.h"

#include "base/search.h"

/* Keeps a longest strictly rising subsequence of the values (by patience sorting), and sets the
 * others to NO_INDEX, which is never kept. */
static void keep_rising(const Arena *arena, uint32_t *values, uint32_t count)
{
    Arena scratch = arena_scratch(arena);
    uint32_t *ends = ARENA_NEW(&scratch, uint32_t, count); /* of the best of each length */
    uint32_t *previous = ARENA_NEW(&scratch, uint32_t, count), length = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (values[i] == NO_INDEX)
            continue;
        uint32_t low;
        LOWER_BOUND(low, 0, length, values[ends[low]] < values[i]);
        previous[i] = low ? ends[low - 1] : NO_INDEX;
        ends[low] = i;
        length += low == length;
    }
    uint32_t kept = length ? ends[length - 1] : NO_INDEX;
    for (uint32_t i = count; i-- > 0;) {
        if (i == kept)
            kept = previous[i];
        else
            values[i] = NO_INDEX;
    }
    arena_free(&scratch);
}

/* Steps between two items that stay, and the items of the source between those. */
typedef struct Gap {
    uint32_t first, end;
    uint32_t low, high;
} Gap;

static void match_gap(const Arena *arena, const Item *items, uint32_t *stays, Gap gap,
                      const bool *edited)
{
    for (uint32_t i = gap.first; i < gap.end; i++) {
        uint32_t origin = items[i].origin;
        bool fits = items[i].kind == ITEM_INSN && origin >= gap.low && origin < gap.high;
        stays[i] = fits && !(edited && edited[origin]) ? origin : NO_INDEX;
    }
    if (gap.end - gap.first > 1)
        keep_rising(arena, stays + gap.first, gap.end - gap.first);
}

uint32_t *match_in_place(Arena *arena, const Program *source, const Program *planned,
                         const bool *edited)
{
    const Item *items = planned->items.at;
    uint32_t *stays = ARENA_NEW(arena, uint32_t, planned->items.count);
    /* First what no edit has touched, between the items that are no steps; then the rest. */
    for (int pass = 0; pass < 2; pass++) {
        Gap gap = {0};
        for (; gap.end < planned->items.count; gap.end++) {
            uint32_t at = gap.end;
            if (pass ? stays[at] == NO_INDEX : planned != source && items[at].step != NO_INDEX)
                continue;
            /* The labels that open a block are recorded without their origin. */
            if (!pass)
                stays[at] = planned == source              ? at
                            : items[at].origin == NO_INDEX ? gap.low
                                                           : items[at].origin;
            gap.high = stays[at];
            match_gap(arena, items, stays, gap, pass ? NULL : edited);
            gap.first = at + 1;
            gap.low = gap.high + 1;
        }
    }
    return stays;
}

uint32_t *match_steps(Arena *arena, const Program *planned, uint32_t steps)
{
    uint32_t *holders = ARENA_NEW(arena, uint32_t, steps);
    for (uint32_t i = 0; i < planned->items.count; i++)
        if (planned->items.at[i].step < steps)
            holders[planned->items.at[i].step] = i;
    return holders;
}

uint32_t match_label_before(const Program *program, uint32_t item)
{
    const Item *items = program->items.at;
    for (uint32_t i = item; i-- > program->blocks.at[items[item].block].first && !items[i].size;)
        if (items[i].kind == ITEM_LABEL && items[i].name)
            return i;
    return NO_INDEX;
}

const char *match_label_name(const Program *program, uint32_t item)
{
    uint32_t label = match_label_before(program, item);
    return label == NO_INDEX ? NULL : program->items.at[label].name;
}
