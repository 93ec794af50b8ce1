/* The head of the text diff: the totals, and a line for each routine and loop that changed. */
#include "diff/view.h"

#include <string.h>

#include "lint/report.h"

enum { FIGURE_WIDTH = 15, WIDEST_NAME = 32, HEADING_WIDTH = 9 };

const char *view_title(Arena *arena, const Diff *diff)
{
    if (diff->optimized)
        return arena_printf(arena, "%s, before and after --opt=%d", diff->names[AFTER],
                            diff->level);
    return arena_printf(
        arena, "%s (before) and %s (after)%s", diff->names[BEFORE], diff->names[AFTER],
        diff->level ? arena_printf(arena, ", both with --opt=%d", diff->level) : "");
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

static void remark_stalls(Arena *arena, const Diff *diff, Remarks *remarks)
{
    Tallies reasons = {0};
    unsigned promised = 0, reused = 0;
    VEC_EACH(const Remnant, remnant, diff->remnants) {
        tally(arena, &reasons, remnant->held, remnant->stall.cycles);
        if (remnant->hint)
            *(remnant->renaming ? &reused : &promised) += 1;
    }
    remark_tallies(arena, remarks, "stalls", "cycles that stay, by what holds them: ", reasons);
    if (promised)
        VEC_PUSH(arena, *remarks,
                 (Remark){"hints", arena_printf(arena, "a hint about a pointer may free %u stall%s",
                                                promised, text_plural(promised))});
    if (reused)
        VEC_PUSH(
            arena, *remarks,
            (Remark){
                "reuse",
                arena_printf(
                    arena,
                    "renaming%s may free %u stall%s; '; jagas: scratch rN' gives it a register",
                    diff->level < 3 ? ", which --opt=3 does," : "", reused, text_plural(reused))});
}

static void remark_optimizer(Arena *arena, const Diff *diff, Remarks *remarks)
{
    const Optimized *optimized = diff->optimized;
    Tallies rules = {0}, holds = {0}, offers = {0};
    int offered_bytes = 0;
    VEC_EACH(const Change, change, optimized->changes)
        tally(arena, &rules, change->rule, 1);
    remark_tallies(arena, remarks, "rules", "", rules);
    VEC_EACH(const Hold, hold, optimized->holds)
        for (uint32_t item = hold->item; item < hold->end; item++)
            tally(arena, &holds, hold->id, diff->sides[BEFORE].items[item].kind == ITEM_INSN);
    remark_tallies(arena, remarks, "held", "instructions left as written: ", holds);
    remark_stalls(arena, diff, remarks);
    VEC_EACH(const Offer, offer, optimized->offers) {
        tally(arena, &offers, offer->rule, 1);
        offered_bytes += offer->bytes;
    }
    remark_tallies(arena, remarks, "room",
                   arena_printf(arena, "%d more bytes of --max-size would allow ", offered_bytes),
                   offers);
    if (optimized->optimal.count)
        VEC_PUSH(arena, *remarks,
                 (Remark){"optimal", arena_printf(arena, "no order is faster for %u basic block%s",
                                                  (unsigned)optimized->optimal.count,
                                                  text_plural(optimized->optimal.count))});
    if (optimized->refusals)
        VEC_PUSH(arena, *remarks,
                 (Remark){"checker", arena_printf(arena, "%u change%s undone for want of a proof",
                                                  (unsigned)optimized->refusals,
                                                  text_plural(optimized->refusals))});
    else if (optimized->plan)
        VEC_PUSH(arena, *remarks, (Remark){"checker", "every change is confirmed"});
}

Remarks view_remarks(Arena *arena, const Diff *diff)
{
    Remarks remarks = {0};
    Tallies slower = {0};
    if (diff->optimized &&
        diff->sides[AFTER].cycles->totals.cycles > diff->sides[BEFORE].cycles->totals.cycles)
        VEC_PUSH(arena, remarks,
                 (Remark){"longer", "the totals count every copy of unrolled or duplicated code, "
                                    "so they show its size; its speed is in the loops and jumps"});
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

static unsigned name_width(const View *view)
{
    unsigned figures = view->width < 64 ? 1 : 3, room = view->width - figures * FIGURE_WIDTH - 2;
    return room < WIDEST_NAME ? room : WIDEST_NAME;
}

/* A narrow view has room only for the cycles. */
static void print_figures(const View *view, const char *name, const char *cycles,
                          const char *stalls, const char *bytes)
{
    FILE *out = view->text.out;
    fputs("  ", out);
    text_column(&view->text, name, name_width(view));
    fprintf(out, " %*s", FIGURE_WIDTH - 1, cycles);
    if (view->width >= 64)
        fprintf(out, " %*s", FIGURE_WIDTH - 1, stalls);
    if (view->width >= 64 && *bytes)
        fprintf(out, " %*s", FIGURE_WIDTH - 1, bytes);
    fputc('\n', out);
}

static void print_totals(const View *view, const char *name, const CycleTotals *before,
                         const CycleTotals *after)
{
    Arena *arena = view->diff->arena;
    print_figures(view, name,
                  arena_printf(arena, "%s%s", report_mark(before->estimate | after->estimate),
                               view_arrow(arena, before->cycles, after->cycles)),
                  view_arrow(arena, before->stalls, after->stalls),
                  view_arrow(arena, before->bytes, after->bytes));
}

static void print_loop(const View *view, const DiffLoop *loop)
{
    Arena *arena = view->diff->arena;
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    const char *name = arena_printf(arena, "- loop %s", loop->name);
    if (loop->fate)
        name = arena_printf(arena, "%s (%s)", name, loop->fate);
    else if (loop->unrolled > 1)
        name = arena_printf(arena, "%s (unrolled %u)", name, (unsigned)loop->unrolled);
    old = old ? old : new;
    new = new ? new : old;
    print_figures(view, name,
                  arena_printf(arena, "%s%s", report_mark(old->estimate | new->estimate),
                               view_arrow(arena, old->cycles, new->cycles / loop->unrolled)),
                  view_arrow(arena, old->stalls, new->stalls / loop->unrolled), "");
}

static void print_routines(const View *view)
{
    const Diff *diff = view->diff;
    unsigned unchanged = 0;
    for (uint32_t i = 0; i < diff->routines.count; i++) {
        const DiffRoutine *routine = &diff->routines.at[i];
        if (!routine->changed && !view->full && diff->routines.count > 1) {
            unchanged++;
            continue;
        }
        if (diff->routines.count > 1)
            print_totals(view, routine->name, &routine->totals[BEFORE], &routine->totals[AFTER]);
        VEC_EACH(const DiffLoop, loop, diff->loops)
            if (loop->routine == i)
                print_loop(view, loop);
    }
    if (unchanged)
        text_paint(&view->text, PAINT_DIM, "  (%u routine%s unchanged)\n", unchanged,
                   text_plural(unchanged));
}

void view_summary(const View *view)
{
    const Diff *diff = view->diff;
    const CycleTotals *before = &diff->sides[BEFORE].cycles->totals;
    const CycleTotals *after = &diff->sides[AFTER].cycles->totals;
    if (!before->instructions && !after->instructions) {
        fputs("The source has no GPU or DSP code.\n", view->text.out);
        return;
    }
    text_begin_paint(&view->text, PAINT_BOLD);
    view_wrap(view, 0, "", view_title(diff->arena, diff));
    print_figures(view, "", "cycles", "stalled", "bytes");
    text_end_paint(&view->text);
    print_totals(view, "total", before, after);
    print_routines(view);
    text_begin_paint(&view->text, PAINT_DIM);
    view_wrap(view, 2, "",
              arena_printf(diff->arena, "Each instruction counts once, with no jump taken%s.%s",
                           diff->loops.count
                               ? "; a loop is one iteration of the source, without its calls"
                               : "",
                           before->estimate | after->estimate ? " ~ marks an estimate." : ""));
    text_end_paint(&view->text);
    fputc('\n', view->text.out);
    Remarks remarks = view_remarks(diff->arena, diff);
    VEC_EACH(const Remark, remark, remarks)
        view_wrap(view, 2, arena_printf(diff->arena, "%-*s", HEADING_WIDTH, remark->heading),
                  remark->text);
}
