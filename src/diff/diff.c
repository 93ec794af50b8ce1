/* The rows of a diff, and the matching of a program with its optimized form. */
#include "diff/build.h"

#include <string.h>

#include "base/search.h"
#include "spell/match.h"

Diff *diff_open(Arena *arena, const Cycles *cycles[SIDES], const Plan *plans[SIDES])
{
    Diff *diff = ARENA_NEW(arena, Diff, 1);
    diff->arena = arena;
    for (int side = BEFORE; side < SIDES; side++) {
        const Program *program = cycles[side]->program;
        DiffLine *lines = ARENA_NEW(arena, DiffLine, program->items.count);
        const Program *spelled = spell_program(arena, program, plans[side]);
        diff->sides[side] = (DiffSide){cycles[side], program->items.at, spelled, lines};
        for (uint32_t i = 0; i < program->items.count; i++)
            lines[i] = (DiffLine){spell_code(arena, spelled, i),
                                  spell_comment(arena, &spelled->items.at[i]), .partner = NO_INDEX,
                                  .row = NO_INDEX, .hold = NO_INDEX};
    }
    return diff;
}

void diff_link(Diff *diff, uint32_t before, uint32_t after, unsigned marks)
{
    DiffLine *old = &diff->sides[BEFORE].lines[before], *new = &diff->sides[AFTER].lines[after];
    old->partner = after;
    new->partner = before;
    old->marks = new->marks = (uint8_t)marks;
}

/* The item at which a routine starts, with its labels. */
static uint32_t routine_start(const Cycles *cycles, uint32_t index)
{
    const TimedRoutine *routine = &cycles->routines.at[index];
    const Item *items = cycles->program->items.at;
    uint32_t item = cycles->insns.at[routine->first].item;
    if (!routine->first ||
        items[cycles->insns.at[routine->first - 1].item].block != items[item].block)
        return cycles->program->blocks.at[items[item].block].first;
    while (items[item - 1].kind == ITEM_LABEL)
        item--;
    return item;
}

const Item *diff_row_item(const Diff *diff, uint32_t row)
{
    const uint32_t *items = diff->rows.at[row].items;
    int side = items[AFTER] == NO_INDEX ? BEFORE : AFTER;
    return &diff->sides[side].items[items[side]];
}

uint32_t diff_row_of(const Diff *diff, int side, uint32_t item)
{
    const DiffSide *of = &diff->sides[side];
    while (item && !of->lines[item].code && of->items[item - 1].kind != ITEM_END)
        item--;
    return of->lines[item].row;
}

uint32_t diff_routine_at(const Diff *diff, uint32_t row)
{
    uint32_t routine;
    LOWER_BOUND(routine, 0, diff->routines.count, diff->routines.at[routine].end_row <= row);
    return routine;
}

bool diff_row_changed(const Diff *diff, const DiffRow *row)
{
    if (!row->stays || diff->sides[AFTER].lines[row->items[AFTER]].marks)
        return true;
    const TimedInsn *before = diff_timing(diff, BEFORE, row->items[BEFORE]);
    const TimedInsn *after = diff_timing(diff, AFTER, row->items[AFTER]);
    return before && after && before->stalled != after->stalled;
}

static bool stays_in_place(const DiffLine *line)
{
    return line->partner != NO_INDEX && !(line->marks & (MARK_MOVED | MARK_ADDED));
}

static void add_row(Diff *diff, DiffRow row)
{
    for (int side = BEFORE; side < SIDES; side++) {
        if (row.items[side] == NO_INDEX)
            continue;
        DiffLine *line = &diff->sides[side].lines[row.items[side]];
        line->row = diff->rows.count;
        if (line->partner == NO_INDEX)
            line->marks = side == BEFORE ? MARK_DROPPED : MARK_ADDED;
    }
    VEC_PUSH(diff->arena, diff->rows, row);
}

/* The next row, from the items at `next` on. Returns false at the end of the routine. */
static bool take_row(const Diff *diff, const DiffRoutine *routine, uint32_t *next, DiffRow *row)
{
    *row = (DiffRow){{NO_INDEX, NO_INDEX}, true};
    for (int side = BEFORE; side < SIDES; side++) {
        const DiffLine *lines = diff->sides[side].lines;
        while (next[side] < routine->end[side] && !lines[next[side]].code)
            next[side]++;
        if (next[side] < routine->end[side] && !stays_in_place(&lines[next[side]])) {
            row->items[side] = next[side]++;
            row->stays = false;
        }
    }
    if (!row->stays)
        return true;
    for (int side = BEFORE; side < SIDES; side++) {
        if (next[side] < routine->end[side])
            row->items[side] = next[side]++;
        else
            row->stays = false;
    }
    return row->items[BEFORE] != NO_INDEX || row->items[AFTER] != NO_INDEX;
}

void diff_add_routine(Diff *diff, DiffRoutine routine)
{
    uint32_t next[SIDES] = {routine.first[BEFORE], routine.first[AFTER]};
    routine.first_row = diff->rows.count;
    for (DiffRow row; take_row(diff, &routine, next, &row);) {
        add_row(diff, row);
        routine.changed |= diff_row_changed(diff, &row);
    }
    routine.end_row = diff->rows.count;
    for (int side = BEFORE; side < SIDES; side++)
        routine.totals[side] =
            cycles_sum(diff->sides[side].cycles, routine.first[side], routine.end[side]);
    if (!routine.name) {
        int side = routine.end[BEFORE] > routine.first[BEFORE] ? BEFORE : AFTER;
        const Item *item = &diff->sides[side].items[routine.first[side]];
        routine.name = arena_printf(diff->arena, "$%06X", (unsigned)item->address);
    }
    VEC_PUSH(diff->arena, diff->routines, routine);
}

static void link_step(Diff *diff, uint32_t origin, uint32_t item, unsigned marks)
{
    DiffLine *old = &diff->sides[BEFORE].lines[origin], *new = &diff->sides[AFTER].lines[item];
    if (old->partner != NO_INDEX) {
        new->partner = origin;
        new->marks = MARK_ADDED;
    } else if (old->code && new->code) {
        diff_link(diff, origin, item, marks | (strcmp(old->code, new->code) ? MARK_REWRITTEN : 0U));
    }
}

/* Where the items from `start` on begin under the plan, at `from` or later. */
static uint32_t planned_start(const uint32_t *stays, uint32_t from, uint32_t start)
{
    while (stays[from] == NO_INDEX || stays[from] < start)
        from++;
    return from;
}

/* Links the lines of a program with those that a plan has made of them, in the source's routines.
 */
static void link_plan(Diff *diff)
{
    const Cycles *cycles = diff->sides[BEFORE].cycles;
    const Program *source = cycles->program, *planned = diff->sides[AFTER].cycles->program;
    bool *edited = ARENA_NEW(diff->arena, bool, source->items.count);
    for (uint32_t i = 0; diff->optimized && i < diff->optimized->changes.count; i++)
        VEC_EACH(const uint32_t, item, diff->optimized->changes.at[i].items)
            edited[*item] = true;
    const uint32_t *stays = match_in_place(diff->arena, source, planned, edited);
    for (uint32_t i = 0; i < planned->items.count; i++)
        if (stays[i] != NO_INDEX)
            link_step(diff, stays[i], i, 0);
    for (uint32_t i = 0; i < planned->items.count; i++) {
        const Item *item = &planned->items.at[i];
        if (stays[i] == NO_INDEX && item->kind == ITEM_INSN && item->origin != NO_INDEX)
            link_step(diff, item->origin, i, MARK_MOVED);
    }
    for (uint32_t i = 0, from = 0; i < cycles->routines.count; i++) {
        uint32_t first = routine_start(cycles, i), block = source->items.at[first].block;
        uint32_t end = i + 1 < cycles->routines.count ? routine_start(cycles, i + 1) : NO_INDEX;
        end = end < source->blocks.at[block].end ? end : source->blocks.at[block].end;
        from = first == source->blocks.at[block].first ? planned->blocks.at[block].first : from;
        DiffRoutine routine = {cycles->routines.at[i].name, .first = {first, from},
                               .end = {end, planned_start(stays, from, end)}};
        diff_add_routine(diff, routine);
        from = routine.end[AFTER];
    }
}

Diff *diff_finish(Diff *diff, const Profile *profile, int measured)
{
    diff->profile = profile;
    diff->measured = measured;
    diff_pair_loops(diff);
    diff_weigh(diff);
    if (diff->optimized) {
        diff_read_log(diff);
        diff_find_left_stalls(diff);
    }
    diff_write_notes(diff);
    return diff;
}

Diff *diff_optimized(Arena *arena, const Program *source, const Optimized *optimized, Bus bus,
                     const Profile *profile)
{
    const Program *planned = optimized->plan ? optimized->program : source;
    const Cycles *before = cycles_of_program(arena, source, bus);
    const Cycles *after = cycles_of_optimized(arena, planned, before);
    Diff *diff = diff_open(arena, (const Cycles *[]){before, after},
                           (const Plan *[]){NULL, optimized->plan});
    diff->optimized = optimized;
    link_plan(diff);
    return diff_finish(diff, profile, BEFORE);
}

Diff *diff_alone(Arena *arena, const Cycles *cycles, const Plan *plan, const Profile *profile)
{
    Diff *diff = diff_open(arena, (const Cycles *[]){cycles, cycles}, (const Plan *[]){plan, plan});
    link_plan(diff);
    return diff_finish(diff, profile, AFTER);
}
