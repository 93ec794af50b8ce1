/* The verdict on a diff and the remarks below it, in words that the terminal and the page share. */
#include "diff/view.h"

#include <string.h>

#include "lint/report.h"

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
    VEC_EACH(const LeftStall, left, diff->left_stalls)
        tally(arena, &stalls, left->held, left->stall.cycles);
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
