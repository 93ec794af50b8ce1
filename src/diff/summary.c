/* The head of the text diff: the totals, and a line for each routine and loop that changed. */
#include "diff/view.h"

#include <stdlib.h>
#include <string.h>

#include "lint/report.h"

enum { FIGURE_WIDTH = 15, NAME_WIDTH = 32, HEADING_WIDTH = 9 };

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
