/* The lint's report, as text and as JSON. Both only print what cycles.h and findings.h hold. */
#ifndef JAGAS_LINT_REPORT_H
#define JAGAS_LINT_REPORT_H

#include "base/json.h"
#include "lint/findings.h"
#include "profile/profile.h"
#include "term/words.h"

/* A loop, or a run of instructions outside the inner loops, that loses many cycles. */
typedef struct Hotspot {
    uint32_t item;
    uint32_t loop;         /* or NO_INDEX */
    uint32_t instructions; /* of a run */
    double stalls;         /* each time */
    double rank;           /* its measured cycles, or else its stalls times how often it runs */
    StallCause cause;
    double optimized; /* a loop's cycles under --opt, or 0 if unknown */
} Hotspot;

typedef struct LintReport {
    Arena *arena;
    const Cycles *cycles;
    const Cycles *optimized; /* what --opt would make of it, or NULL */
    const Cycles *original;  /* what --opt has made it from, or NULL */
    const Profile *profile;  /* of the source, or NULL */
    Findings findings;
    bool show_unconfirmed;
    VEC(Hotspot) hotspots; /* the worst few, loops first */
} LintReport;

/* What the profile has for an item, or under --opt for the one that it was made from. */
const ProfileCounts *report_measured(const LintReport *report, uint32_t item);

/* Fills in `hotspots`, once the other members are set. */
void report_find_hotspots(LintReport *report);

void report_summary(const LintReport *report, const Text *text);  /* summary.c */
void report_listing(const LintReport *report, const Text *text);  /* listing.c */
void report_timeline(const LintReport *report, const Text *text); /* timeline.c */

/* Adds the findings to `diagnostics`, which prints them. Only the first few of each id are added,
 * and then a note of how many more there are, unless `all` is set. Errors are always added. */
void report_diagnose(const LintReport *report, Diagnostics *diagnostics, bool all);

/* One object. `earlier` holds the assembler's diagnostics. A report whose `cycles` is NULL is that
 * of a source that does not assemble. */
void report_json(const LintReport *report, const Diagnostics *earlier, Json *json);

/* The members that the diff's JSON has too. */
void cycles_json_totals(Json *json, const CycleTotals *totals);
void cycles_json_loop(Json *json, const TimedLoop *loop);
void cycles_json_jump(Json *json, const TimedJump *jump);

/* What the text views share. "~" for an estimate, and otherwise "". */
static inline const char *report_mark(unsigned estimate)
{
    return estimate ? "~" : "";
}

/* "24 cycles an iteration, 9 stalled", and what qualifies that. */
const char *report_loop_figures(Arena *arena, const TimedLoop *loop);
/* A blank line, and the routine's name, place and totals. */
void report_routine_heading(const LintReport *report, const Text *text,
                            const TimedRoutine *routine);

#endif
