/* The places that cost the most: by a profile if there is one, and otherwise by their stalls and a
 * guess of how often they run. */
#include "lint/report.h"

#include <stdlib.h>
#include <string.h>

enum { WORST_LOOPS = 5, WORST_PLACES = 8, WORST_MIN_STALL = 2 };

const ProfileCounts *report_measured(const LintReport *report, uint32_t item)
{
    static const ProfileCounts nothing;
    const Program *program = report->cycles->program;
    if (program->items.at != report->profile->program->items.at)
        item = program->items.at[item].origin;
    return item == NO_INDEX ? &nothing : &report->profile->items[item].counts;
}

static StallCause chief_cause(const TimedInsn *insns, uint32_t count)
{
    uint64_t sums[STALL_CAUSE_COUNT] = {0};
    for (uint32_t i = 0; i < count; i++)
        for (unsigned k = 0; k < insns[i].count; k++)
            sums[insns[i].stalls[k].cause] += insns[i].stalls[k].cycles;
    return stall_main_cause(sums);
}

static int compare_hotspots(const void *left, const void *right)
{
    const Hotspot *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

/* Sorts the hotspots from `first` on, and keeps `limit` in all. */
static void keep_worst(LintReport *report, uint32_t first, uint32_t limit)
{
    if (report->hotspots.count > first)
        qsort(report->hotspots.at + first, report->hotspots.count - first, sizeof(Hotspot),
              compare_hotspots);
    if (report->hotspots.count > limit)
        report->hotspots.count = limit;
}

static void find_loops(LintReport *report)
{
    const Cycles *cycles = report->cycles;
    double *measured = ARENA_NEW(report->arena, double, cycles->loops.count);
    VEC_EACH(const TimedInsn, insn, cycles->insns)
        if (report->profile && cycles_loop_of(cycles, insn->item) != NO_INDEX)
            measured[cycles_loop_of(cycles, insn->item)] +=
                (double)report_measured(report, insn->item)->cycles;
    for (uint32_t i = 0; i < cycles->loops.count; i++) {
        const TimedLoop *loop = &cycles->loops.at[i];
        double rank =
            report->profile ? measured[i] : loop->stalls * cycles_weight(cycles, loop->head);
        if (rank > 0 && loop->path.count && (report->profile || !loop->idle))
            VEC_PUSH(report->arena, report->hotspots,
                     (Hotspot){.item = loop->head,
                               .loop = i,
                               .stalls = loop->stalls,
                               .rank = rank,
                               .cause = chief_cause(loop->path.at, loop->path.count)});
    }
    keep_worst(report, 0, WORST_LOOPS);
    VEC_EACH(Hotspot, spot, report->hotspots) {
        const TimedLoop *after = cycles_same_loop(cycles, spot->loop, report->optimized);
        spot->optimized = after ? after->cycles : 0;
    }
}

static void find_instructions(LintReport *report)
{
    const Cycles *cycles = report->cycles;
    uint32_t first = report->hotspots.count;
    for (uint32_t at = 0; at < cycles->insns.count;) {
        const TimedInsn *insn = &cycles->insns.at[at];
        uint32_t loop = cycles_loop_of(cycles, insn->item);
        Hotspot spot = {.item = insn->item,
                        .loop = NO_INDEX,
                        .instructions = cycles_run_length(insn, cycles->insns.count - at),
                        .cause = chief_cause(insn, 1)};
        for (uint32_t i = 0; i < spot.instructions; i++) {
            spot.stalls += insn[i].stalled;
            spot.rank += report->profile ? (double)report_measured(report, insn[i].item)->cycles
                                         : insn[i].stalled * cycles_weight(cycles, insn[i].item);
        }
        if (spot.rank > 0 && spot.stalls >= WORST_MIN_STALL &&
            (loop == NO_INDEX || !cycles->loops.at[loop].inner))
            VEC_PUSH(report->arena, report->hotspots, spot);
        at += spot.instructions;
    }
    keep_worst(report, first, WORST_PLACES);
}

void report_find_hotspots(LintReport *report)
{
    find_loops(report);
    find_instructions(report);
}
