/* The head of the text diff: the totals, and a line for each routine and loop that changed. */
#include "diff/view.h"

#include <stdlib.h>
#include <string.h>

#include "lint/report.h"

enum { FIGURE_WIDTH = 15, NAME_WIDTH = 32, HEADING_WIDTH = 9 };

/* "saves 9 of ~120 cycles (7.5%)" */
static const char *verdict(Arena *arena, const Diff *diff)
{
    const CycleTotals *before = &diff->sides[BEFORE].cycles->totals;
    const char *mark = report_mark(before->estimate | diff->sides[AFTER].cycles->totals.estimate);
    double saved = before->cycles - diff->iteration.cycles, size = saved < 0 ? -saved : saved;
    if (size < 0.05 || !before->cycles)
        return arena_printf(arena, "leaves it at %s%s cycles", mark,
                            text_number(arena, diff->iteration.cycles));
    return arena_printf(
        arena, saved > 0 ? "saves %s of %s%u cycles (%.1f%%)" : "adds %s to %s%u cycles (%.1f%%)",
        text_number(arena, size), mark, (unsigned)before->cycles, 100 * size / before->cycles);
}

const char *view_title(Arena *arena, const Diff *diff)
{
    if (diff->optimized)
        return arena_printf(arena, "%s: --opt=%d %s", diff->names[AFTER], diff->level,
                            verdict(arena, diff));
    return arena_printf(arena, "%s against %s%s: the change %s", diff->names[AFTER],
                        diff->names[BEFORE],
                        diff->level ? arena_printf(arena, ", both with --opt=%d", diff->level) : "",
                        verdict(arena, diff));
}

/* How often each name occurs, commonest first. */
typedef struct Tally {
    const char *name;
    unsigned count;
} Tally;

typedef VEC(Tally) Tallies;

static void tally(Arena *arena, Tallies *tallies, const char *name, unsigned count)
{
    uint32_t at = 0;
    if (!count)
        return;
    while (at < tallies->count && strcmp(tallies->at[at].name, name) != 0)
        at++;
    if (at == tallies->count)
        VEC_PUSH(arena, *tallies, (Tally){name, 0});
    count += tallies->at[at].count;
    for (; at && tallies->at[at - 1].count < count; at--)
        tallies->at[at] = tallies->at[at - 1];
    tallies->at[at] = (Tally){name, count};
}

void view_remark(Arena *arena, Remarks *remarks, const char *heading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VEC_PUSH(arena, *remarks, (Remark){heading, arena_vprintf(arena, format, arguments)});
    va_end(arguments);
}

static void remark_tallies(Arena *arena, Remarks *remarks, const char *heading, const char *lead,
                           Tallies tallies)
{
    const char *text = lead;
    VEC_EACH(const Tally, entry, tallies)
        text = arena_printf(arena, "%s%s%u %s", text, entry == tallies.at ? "" : ", ", entry->count,
                            entry->name);
    if (tallies.count)
        VEC_PUSH(arena, *remarks, (Remark){heading, text});
}

static void remark_lines(Arena *arena, const Diff *diff, Remarks *remarks)
{
    static const char *const names[] = {"moved", "rewritten", "added", "dropped"};
    Tallies tallies = {0};
    for (unsigned bit = 0; bit < COUNT_OF(names); bit++) {
        const DiffSide *side = &diff->sides[1 << bit == MARK_DROPPED ? BEFORE : AFTER];
        VEC_EACH(const TimedInsn, insn, side->cycles->insns)
            tally(arena, &tallies, names[bit], side->lines[insn->item].marks >> bit & 1);
    }
    remark_tallies(arena, remarks, "lines", "", tallies);
    if (!tallies.count)
        VEC_PUSH(arena, *remarks, (Remark){"lines", "no instruction has changed"});
}

/* The costliest hold that has a remedy is the next thing to try. */
static void remark_holds(Arena *arena, const Diff *diff, Remarks *remarks)
{
    Tallies holds = {0};
    const DiffNote *best = NULL, *longest = NULL;
    VEC_EACH(const DiffNote, hold, diff->holds) {
        tally(arena, &holds, hold->id, hold->instructions);
        if (hold->row == NO_INDEX)
            continue;
        if (hold->fix && hold->cycles > (best ? best->cycles : 0))
            best = hold;
        if (hold->instructions > (longest ? longest->instructions : 0))
            longest = hold;
    }
    remark_tallies(arena, remarks, "held", "instructions left as written: ", holds);
    if (best)
        view_remark(arena, remarks, "try", "at %s, %s: that %s",
                    text_called_place(arena, &diff_row_item(diff, best->row)->where), best->fix,
                    view_effect(arena, (int64_t)best->cycles, 0));
    else if (longest && !diff->optimized->plan)
        view_remark(arena, remarks, "", "most from %s: %s%s%s",
                    text_called_place(arena, &diff_row_item(diff, longest->row)->where),
                    longest->text, longest->fix ? "; " : "", longest->fix ? longest->fix : "");
}

static void remark_why_unchanged(Arena *arena, const Diff *diff, Remarks *remarks)
{
    const CycleTotals *totals = &diff->sides[BEFORE].cycles->totals;
    unsigned held = 0;
    VEC_EACH(const DiffNote, hold, diff->holds)
        held += hold->instructions;
    view_remark(arena, remarks, "why", "%s%s",
                held >= totals->instructions ? "every instruction is held, for the reasons below"
                : diff->optimized->refusals  ? "the checker did not confirm what was found"
                : 4 * held > totals->instructions
                    ? "much is held, and nothing faster was found for the rest"
                : !totals->stalls ? "nothing stalls, and no rule applies"
                                  : "no rule applies, and no faster order was found",
                held < totals->instructions && diff->level < 3
                    ? arena_printf(arena, "; --opt=%d tries more", diff->level + 1)
                    : "");
}

static void remark_proof(Arena *arena, const Optimized *optimized, Remarks *remarks)
{
    unsigned assumed = optimized->assumed.count, refused = optimized->refusals;
    if (optimized->plan && assumed)
        view_remark(arena, remarks, "checker",
                    "the changes are confirmed only if what is assumed at %u place%s is true",
                    assumed, text_plural(assumed));
    else if (optimized->plan)
        view_remark(arena, remarks, "checker",
                    "every change is confirmed, under the assumptions in jagas(7)");
    if (refused)
        view_remark(arena, remarks, "refused", "%u change%s undone for want of a proof", refused,
                    text_plural(refused));
}

static void remark_optimizer(Arena *arena, const Diff *diff, Remarks *remarks)
{
    const Optimized *optimized = diff->optimized;
    Tallies rules = {0}, stalls = {0}, offers = {0};
    int offered_bytes = 0;
    if (!optimized->plan)
        remark_why_unchanged(arena, diff, remarks);
    VEC_EACH(const Edit, edit, optimized->changes)
        tally(arena, &rules, edit->rule, 1);
    remark_tallies(arena, remarks, "rules", "", rules);
    remark_holds(arena, diff, remarks);
    VEC_EACH(const Remnant, remnant, diff->remnants)
        tally(arena, &stalls, remnant->held, remnant->stall.cycles);
    remark_tallies(arena, remarks, "stalls", "cycles that stay, by what holds them: ", stalls);
    VEC_EACH(const Offer, offer, optimized->offers) {
        tally(arena, &offers, offer->rule, 1);
        offered_bytes += offer->bytes;
    }
    remark_tallies(arena, remarks, "room",
                   arena_printf(arena, "%d more bytes of --max-size would allow ", offered_bytes),
                   offers);
    if (optimized->optimal.count)
        view_remark(arena, remarks, "optimal", "no order is faster for %u basic block%s",
                    (unsigned)optimized->optimal.count, text_plural(optimized->optimal.count));
    remark_proof(arena, optimized, remarks);
}

Remarks view_remarks(Arena *arena, const Diff *diff)
{
    Remarks remarks = {0};
    Tallies slower = {0};
    remark_lines(arena, diff, &remarks);
    if (diff->optimized) {
        remark_optimizer(arena, diff, &remarks);
        return remarks;
    }
    unsigned routines = 0, loops = 0;
    VEC_EACH(const DiffRoutine, routine, diff->routines)
        routines += diff_routine_slower(routine);
    VEC_EACH(const DiffLoop, loop, diff->loops)
        loops += diff_loop_slower(loop);
    tally(arena, &slower, routines == 1 ? "routine" : "routines", routines);
    tally(arena, &slower, loops == 1 ? "loop" : "loops", loops);
    remark_tallies(arena, &remarks, "slower", "", slower);
    return remarks;
}

/* A narrow view has room only for the cycles. A long name gets a line of its own. */
static void print_figures(const View *view, const char *name, const char *cycles,
                          const char *stalls, const char *last)
{
    FILE *out = view->text.out;
    bool wide = view->text.width >= 64;
    unsigned width = view->text.width - (wide ? 3U : 1U) * FIGURE_WIDTH - 2;
    width = width < NAME_WIDTH ? width : NAME_WIDTH;
    if (strlen(name) > width) {
        text_item(&view->text, PAINT_PLAIN, 2, "", name);
        name = "";
    }
    fputs("  ", out);
    text_column(&view->text, name, width);
    fprintf(out, " %*s", FIGURE_WIDTH - 1, cycles);
    if (wide)
        fprintf(out, " %*s", FIGURE_WIDTH - 1, stalls);
    if (wide && *last)
        fprintf(out, " %*s", FIGURE_WIDTH - 1, last);
    fputc('\n', out);
}

static void print_totals(const View *view, const char *name, const CycleTotals *before,
                         const CycleTotals *after, Iteration iteration)
{
    Arena *arena = view->diff->arena;
    print_figures(view, name,
                  arena_printf(arena, "%s%s", report_mark(before->estimate | after->estimate),
                               view_arrow(arena, before->cycles, iteration.cycles)),
                  view_arrow(arena, before->stalls, iteration.stalls),
                  view_arrow(arena, before->bytes, after->bytes));
}

static void print_loop(const View *view, const DiffLoop *loop)
{
    Arena *arena = view->diff->arena;
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    const char *name = arena_printf(arena, "- loop %s", loop->title);
    if (loop->fate)
        name = arena_printf(arena, "%s (%s)", name, loop->fate);
    else if (loop->unrolled > 1)
        name = arena_printf(arena, "%s (unrolled %u)", name, (unsigned)loop->unrolled);
    print_figures(
        view, name, view_loop_cycles(arena, loop),
        view_arrow(arena, (old ? old : new)->stalls, (new ? new : old)->stalls / loop->unrolled),
        loop->bound > 0 ? arena_printf(arena, "(bound %s)", text_number(arena, loop->bound)) : "");
}

static int compare_costs(const void *left, const void *right)
{
    const DiffRoutine *a = left, *b = right;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
                              : (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

/* In source order, or by measured cost. */
static void print_routines(const View *view)
{
    const Diff *diff = view->diff;
    uint32_t count = diff->routines.count, unchanged = 0;
    DiffRoutine *routines = arena_copy(diff->arena, diff->routines.at, count * sizeof *routines);
    if (diff->profile)
        qsort(routines, count, sizeof *routines, compare_costs);
    for (const DiffRoutine *routine = routines; routine < routines + count; routine++) {
        const char *name = routine->name;
        bool ran = diff->profile && routine->cost > 0;
        if (ran)
            name = arena_printf(diff->arena, "%s (%.1f%% of the run)", name,
                                100 * routine->cost / (double)diff->profile->total.cycles);
        if (!routine->changed && !ran && !view->full && routine->first_loop == routine->end_loop &&
            count > 1) {
            unchanged++;
            continue;
        }
        if (count > 1)
            print_totals(view, name, &routine->totals[BEFORE], &routine->totals[AFTER],
                         routine->iteration);
        for (uint32_t i = routine->first_loop; i < routine->end_loop; i++)
            print_loop(view, &diff->loops.at[i]);
    }
    if (unchanged)
        text_paint(&view->text, PAINT_DIM, "  (%u routine%s unchanged)\n", (unsigned)unchanged,
                   text_plural(unchanged));
}

const char *view_method(Arena *arena, const Diff *diff)
{
    bool estimate =
        diff->sides[BEFORE].cycles->totals.estimate | diff->sides[AFTER].cycles->totals.estimate;
    return arena_printf(
        arena, "Each instruction counts once%s, with no jump taken%s.%s",
        diff->has_copies ? ", however many copies it now has" : "",
        diff->loops.count ? "; a loop is one iteration of the source, without its calls" : "",
        estimate ? " ~ marks an estimate." : "");
}

void view_summary(const View *view)
{
    const Diff *diff = view->diff;
    if (!diff->routines.count) {
        fputs("The source has no GPU or DSP code.\n", view->text.out);
        return;
    }
    text_item(&view->text, PAINT_BOLD, 0, "", view_title(diff->arena, diff));
    text_begin_paint(&view->text, PAINT_BOLD);
    print_figures(view, "", "cycles", "stalled", "bytes");
    text_end_paint(&view->text);
    print_totals(view, "total", &diff->sides[BEFORE].cycles->totals,
                 &diff->sides[AFTER].cycles->totals, diff->iteration);
    print_routines(view);
    text_item(&view->text, PAINT_DIM, 2, "", view_method(diff->arena, diff));
    fputc('\n', view->text.out);
    Remarks remarks = view_remarks(diff->arena, diff);
    VEC_EACH(const Remark, remark, remarks)
        text_item(&view->text, PAINT_PLAIN, 2,
                  arena_printf(diff->arena, "%-*s", HEADING_WIDTH, remark->heading), remark->text);
    if (!diff->optimized)
        return;
    VEC_EACH(const Assumption, assumed, diff->optimized->assumed)
        text_item(&view->text, PAINT_PLAIN, 2, "assumed  ",
                  arena_printf(diff->arena, "%s: %s [%s]",
                               text_called_place(diff->arena,
                                                 &diff->sides[BEFORE].items[assumed->item].where),
                               assumed->text, assumed->kind));
}
