/* The figures by which two sides can be compared and their parts ranked: cycles for one iteration
 * of the source, and cycles weighted by how often the code runs. */
#include "diff/build.h"

/* The copies of one instruction of the source: all of them, and those in the loop that its own loop
 * has become. The others are that loop's prologue and epilogue. */
typedef struct Copies {
    uint32_t all, in_loop;
} Copies;

typedef struct Shares {
    const Diff *diff;
    const DiffLoop **loops; /* for each loop after: its pair, or NULL */
    Copies *copies;         /* for each item before */
} Shares;

static bool is_in_loop(const Shares *shares, uint32_t item, uint32_t origin)
{
    const Diff *diff = shares->diff;
    uint32_t old = cycles_loop_of(diff->sides[BEFORE].cycles, origin),
             now = cycles_loop_of(diff->sides[AFTER].cycles, item);
    if (old == NO_INDEX || now == NO_INDEX)
        return old == now;
    return shares->loops[now] &&
           shares->loops[now]->sides[BEFORE] == &diff->sides[BEFORE].cycles->loops.at[old];
}

/* How much of an instruction after belongs to one iteration of the source. */
static double share_of(const Shares *shares, uint32_t item)
{
    uint32_t origin = shares->diff->sides[AFTER].lines[item].partner;
    uint32_t loop = cycles_loop_of(shares->diff->sides[AFTER].cycles, item);
    const DiffLoop *pair = loop == NO_INDEX ? NULL : shares->loops[loop];
    double unrolled = pair ? pair->unrolled : 1;
    if (origin == NO_INDEX)
        return loop != NO_INDEX && !pair ? 0 : 1 / unrolled;
    const Copies *copies = &shares->copies[origin];
    if (!is_in_loop(shares, item, origin))
        return copies->in_loop ? 0 : 1.0 / copies->all;
    return unrolled > 1 ? 1 / unrolled : 1.0 / copies->in_loop;
}

static void count_one_iteration(Diff *diff)
{
    const DiffSide *before = &diff->sides[BEFORE], *after = &diff->sides[AFTER];
    Shares shares = {diff, ARENA_NEW(diff->arena, const DiffLoop *, after->cycles->loops.count),
                     ARENA_NEW(diff->arena, Copies, before->cycles->program->items.count)};
    VEC_EACH(const DiffLoop, loop, diff->loops)
        if (loop->sides[BEFORE] && loop->sides[AFTER])
            shares.loops[loop->sides[AFTER] - after->cycles->loops.at] = loop;
    VEC_EACH(const TimedInsn, insn, after->cycles->insns) {
        uint32_t origin = after->lines[insn->item].partner;
        if (origin != NO_INDEX) {
            shares.copies[origin].all++;
            shares.copies[origin].in_loop += is_in_loop(&shares, insn->item, origin);
        }
    }
    VEC_EACH(const TimedInsn, insn, after->cycles->insns) {
        const DiffLine *line = &after->lines[insn->item];
        uint32_t row = line->partner == NO_INDEX ? line->row : before->lines[line->partner].row;
        Iteration *sum = &diff->routines.at[diff_routine_at(diff, row)].iteration;
        double share = share_of(&shares, insn->item);
        sum->cycles += share * (insn->work + insn->stalled);
        sum->stalls += share * insn->stalled;
    }
}

/* How often an instruction runs, or the one that it is matched with on the side that is measured.
 */
static double runs_of(const Diff *diff, int side, uint32_t item)
{
    const double most = 1e12; /* loops may nest to any depth */
    item = side == diff->measured ? item : diff->sides[side].lines[item].partner;
    if (item == NO_INDEX)
        return 0;
    double runs = diff->profile ? (double)diff->profile->items[item].counts.runs
                                : cycles_weight(diff->sides[diff->measured].cycles, item);
    return runs < most ? runs : most;
}

/* The cycles that a loop stalled in the profile, or else those that it would. */
static double cycles_lost(const Diff *diff, const DiffLoop *loop)
{
    int side = diff->profile ? diff->measured : AFTER;
    double lost = 0;
    if (!loop->sides[side] || (loop->sides[side]->idle && !diff->profile))
        return 0;
    VEC_EACH(const TimedInsn, insn, loop->sides[side]->path)
        lost += diff->profile ? (double)diff->profile->items[insn->item].counts.stalled
                              : insn->stalled * runs_of(diff, side, insn->item) / loop->unrolled;
    return lost;
}

/* Adds up its weighted cost. Between two versions, its gain is the old lines' weighted cycles less
 * the new ones'. */
static void weigh_routine(Diff *diff, DiffRoutine *routine)
{
    double runs = 0;
    for (int side = SIDES; side-- > 0;) {
        for (uint32_t item = routine->first[side]; item < routine->end[side]; item++) {
            const TimedInsn *timed = diff_timing(diff, side, item);
            if (!timed)
                continue;
            if (side == diff->measured || diff->sides[side].lines[item].partner != NO_INDEX)
                runs = runs_of(diff, side, item);
            double cycles = (timed->work + timed->stalled) * runs;
            if (side == diff->measured)
                routine->cost +=
                    diff->profile ? (double)diff->profile->items[item].counts.cycles : cycles;
            if (!diff->optimized)
                routine->gain += side == BEFORE ? cycles : -cycles;
        }
    }
}

void diff_weigh(Diff *diff)
{
    diff->has_copies = diff->optimized && diff->sides[AFTER].cycles->totals.cycles >
                                              diff->sides[BEFORE].cycles->totals.cycles;
    VEC_EACH(const DiffLoop, loop, diff->loops)
        diff->has_copies |= loop->unrolled > 1;
    if (diff->has_copies)
        count_one_iteration(diff);
    VEC_EACH(DiffRoutine, routine, diff->routines) {
        if (!diff->has_copies)
            routine->iteration =
                (Iteration){routine->totals[AFTER].cycles, routine->totals[AFTER].stalls};
        diff->iteration.cycles += routine->iteration.cycles;
        diff->iteration.stalls += routine->iteration.stalls;
        weigh_routine(diff, routine);
    }
    VEC_EACH(DiffLoop, loop, diff->loops)
        loop->lost = cycles_lost(diff, loop);
    for (uint32_t i = 0; diff->optimized && i < diff->optimized->changes.count; i++) {
        const Edit *edit = &diff->optimized->changes.at[i];
        uint32_t routine = cycles_routine_of(diff->sides[BEFORE].cycles, edit->item);
        if (routine != NO_INDEX)
            diff->routines.at[routine].gain += edit->cycles * runs_of(diff, BEFORE, edit->item);
    }
}
