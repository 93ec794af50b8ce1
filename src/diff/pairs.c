/* Pairs the loops and the jumps of two sides whose lines are linked. */
#include "diff/build.h"

#include <stdlib.h>
#include <string.h>

#include "spell/match.h"

/* The loop that holds the partner of an item, or NO_INDEX. */
static uint32_t loop_of_partner(const Diff *diff, int side, uint32_t item)
{
    uint32_t partner = item == NO_INDEX ? NO_INDEX : diff->sides[side].lines[item].partner;
    return partner == NO_INDEX ? NO_INDEX : cycles_loop_of(diff->sides[!side].cycles, partner);
}

/* The loop of the other side that has a loop's label, or else its jump back; or NO_INDEX. */
static uint32_t counterpart(const Diff *diff, int side, const TimedLoop *loop)
{
    const DiffSide *of = &diff->sides[side];
    uint32_t other =
        loop_of_partner(diff, side, match_label_before(of->cycles->program, loop->head));
    for (uint32_t i = loop->path.count; other == NO_INDEX && i-- > 0;)
        if (risc_is_jump(of->items[loop->path.at[i].item].insn))
            return loop_of_partner(diff, side, loop->path.at[i].item);
    return other;
}

/* The log pairs each innermost loop of the result with the source's, and gives its unroll factor
 * and lower bound. */
static void pair_logged_loops(const Diff *diff, DiffLoop *pairs, bool *paired)
{
    const Optimized *optimized = diff->optimized;
    const uint32_t *holders =
        optimized->plan ? match_steps(diff->arena, optimized->program, optimized->plan->steps.count)
                        : NULL;
    VEC_EACH(const LoopBound, logged, optimized->loops) {
        uint32_t old = cycles_loop_of(diff->sides[BEFORE].cycles, logged->item);
        uint32_t now = cycles_loop_of(diff->sides[AFTER].cycles,
                                      holders ? holders[logged->step] : logged->item);
        if (old == NO_INDEX || now == NO_INDEX || paired[now] || pairs[old].sides[AFTER])
            continue;
        paired[now] = true;
        pairs[old].sides[AFTER] = &diff->sides[AFTER].cycles->loops.at[now];
        pairs[old].unrolled = logged->factor ? logged->factor : 1;
        pairs[old].bound = (double)logged->cycles / pairs[old].unrolled;
        pairs[old].limit = logged->limit;
    }
}

/* A loop's figure counts an inner loop once and leaves out what it calls, so it grows when an edit
 * reshapes the one or writes the other into it. */
static void mark_reshaped(const Diff *diff, DiffLoop *pairs)
{
    const TimedLoop *loops = diff->sides[BEFORE].cycles->loops.at;
    VEC_EACH(const Edit, edit, diff->optimized->changes) {
        uint32_t loop =
            edit->factor ? cycles_loop_of(diff->sides[BEFORE].cycles, edit->item) : NO_INDEX;
        if (loop != NO_INDEX && !pairs[loop].limit)
            pairs[loop].unrolled *= edit->factor;
        while (loop != NO_INDEX && (loop = loops[loop].parent) != NO_INDEX)
            pairs[loop].fate = "reshaped";
    }
}

static void add_loop(Diff *diff, DiffLoop loop)
{
    const TimedLoop *old = loop.sides[BEFORE], *now = loop.sides[AFTER];
    int side = now ? AFTER : BEFORE, named = old && (diff->optimized || !now) ? BEFORE : AFTER;
    if (!old || !now)
        loop.fate = !old ? "new" : counterpart(diff, BEFORE, old) == NO_INDEX ? "gone" : "merged";
    else if (old->calls && !now->calls)
        loop.fate = "inlined";
    loop.unrolled = old && now ? loop.unrolled : 1;
    loop.title = loop.sides[named]->title;
    loop.name = loop.sides[named]->name ? loop.sides[named]->name : loop.title;
    loop.row = diff_row_of(diff, side, loop.sides[side]->head);
    if (loop.row == NO_INDEX)
        return;
    loop.routine = diff_routine_at(diff, loop.row);
    VEC_PUSH(diff->arena, diff->loops, loop);
}

static int compare_rows(const void *left, const void *right)
{
    const DiffLoop *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->sides[AFTER] != NULL) - (b->sides[AFTER] != NULL);
}

static void arrange_loops(Diff *diff)
{
    DiffLoop *loops = diff->loops.at;
    uint32_t count = diff->loops.count, next = 0;
    if (count)
        qsort(loops, count, sizeof *loops, compare_rows);
    VEC_EACH(DiffRoutine, routine, diff->routines) {
        for (routine->first_loop = next; next < count && loops[next].row < routine->end_row;)
            next++;
        routine->end_loop = next;
    }
}

void diff_pair_loops(Diff *diff)
{
    const Cycles *before = diff->sides[BEFORE].cycles, *after = diff->sides[AFTER].cycles;
    DiffLoop *pairs = ARENA_NEW(diff->arena, DiffLoop, before->loops.count);
    bool *paired = ARENA_NEW(diff->arena, bool, after->loops.count);
    for (uint32_t old = 0; old < before->loops.count; old++)
        pairs[old] = (DiffLoop){.sides[BEFORE] = &before->loops.at[old], .unrolled = 1};
    if (diff->optimized) {
        pair_logged_loops(diff, pairs, paired);
        mark_reshaped(diff, pairs);
    }
    for (uint32_t now = 0; now < after->loops.count; now++) {
        const TimedLoop *loop = &after->loops.at[now];
        uint32_t old = before == after ? now : counterpart(diff, AFTER, loop);
        if (!paired[now] && old != NO_INDEX && !pairs[old].sides[AFTER])
            pairs[old].sides[AFTER] = loop;
        else if (!paired[now])
            add_loop(diff, (DiffLoop){.sides[AFTER] = loop});
    }
    for (uint32_t old = 0; old < before->loops.count; old++)
        add_loop(diff, pairs[old]);
    arrange_loops(diff);
}

const TimedJump *diff_other_jump(const Diff *diff, int side, const TimedJump *jump)
{
    const DiffLine *line = &diff->sides[side].lines[jump->item];
    bool paired = line->partner != NO_INDEX && !(line->marks & MARK_ADDED);
    return paired ? diff->sides[!side].cycles->items[line->partner].jump : NULL;
}

bool diff_routine_slower(const DiffRoutine *routine)
{
    return routine->totals[BEFORE].instructions &&
           routine->totals[AFTER].cycles > routine->totals[BEFORE].cycles;
}

bool diff_loop_slower(const DiffLoop *loop)
{
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    if (loop->fate || new->cycles <= old->cycles * loop->unrolled)
        return false;
    return !old->trips || !new->trips || new->cycles *new->trips > old->cycles * old->trips;
}

const Location *diff_routine_place(const Diff *diff, const DiffRoutine *routine)
{
    int side = !routine->totals[AFTER].instructions || diff->optimized ? BEFORE : AFTER;
    const Item *item = &diff->sides[side].items[routine->first[side]];
    while (item->kind != ITEM_INSN && item->kind != ITEM_END &&
           !(item->name && !strcmp(item->name, routine->name)))
        item++;
    return &item->where;
}

const Location *diff_loop_place(const Diff *diff, const DiffLoop *loop)
{
    int side = !loop->sides[AFTER] || (diff->optimized && loop->sides[BEFORE]) ? BEFORE : AFTER;
    return &diff->sides[side].items[loop->sides[side]->head].where;
}
