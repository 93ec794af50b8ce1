/* The findings as diagnostics, each thing said once. */
#include "lint/report.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_PER_ID = 5, CERTAIN_PER_ID = 50 };

/* The findings of one id that have been printed. */
typedef struct Shown {
    const Location *lines[CERTAIN_PER_ID];
    unsigned count, doubtful, hidden;
    const char *fix; /* the last one */
} Shown;

/* Whether to print a finding, which is then counted. A line of a repeat is shown once, and so is a
 * line of a macro unless the hazard is certain. */
static bool has_room(Shown *shown, const Finding *finding)
{
    const Location *where = &finding->diagnostic.where;
    bool sure = finding->certainty == CERTAIN && finding->diagnostic.severity != SEVERITY_NOTE;
    if (shown->count == CERTAIN_PER_ID || (!sure && shown->doubtful == SHOWN_PER_ID))
        return false;
    for (unsigned i = 0; i < shown->count; i++)
        if (shown->lines[i]->line == where->line && shown->lines[i]->file == where->file &&
            (!sure || where->via == VIA_REPEAT))
            return false;
    shown->lines[shown->count++] = where;
    shown->doubtful += !sure;
    return true;
}

/* Whether a surer hazard, or an earlier one as sure, is about the same two instructions. Those of
 * one item lie together. */
static bool is_outranked(const Findings *findings, const Finding *finding)
{
    if (finding_kind(finding->id) != KIND_HAZARD || finding->related == NO_INDEX)
        return false;
    const Finding *other = finding;
    while (other > findings->at && other[-1].item == finding->item)
        other--;
    for (; other < findings->at + findings->count && other->item == finding->item; other++)
        if (other->related == finding->related &&
            other->certainty + (other < finding) > finding->certainty &&
            other->diagnostic.severity == SEVERITY_WARNING)
            return true;
    return false;
}

typedef struct Ranked {
    const Finding *finding;
    double gain; /* of advice, weighted by how often it runs; -1 for the rest */
} Ranked;

/* Advice first, the best at the top, so that the hazards are what stays on the screen. */
static int compare_ranked(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return (a->finding > b->finding) - (a->finding < b->finding);
}

static Ranked rank_finding(const LintReport *report, const Finding *finding)
{
    if (finding_kind(finding->id) != KIND_ADVICE)
        return (Ranked){finding, -1};
    double runs = finding->item == NO_INDEX ? 1
                  : report->profile         ? (double)report_measured(report, finding->item)->runs
                                            : cycles_weight(report->cycles, finding->item);
    return (Ranked){finding, runs * finding->gain};
}

static void report_hidden(Diagnostics *diagnostics, const Shown *kinds)
{
    for (unsigned id = 0; id < FINDING_COUNT; id++)
        if (kinds[id].hidden)
            diag_report(diagnostics, SEVERITY_NOTE, hazard_catalogue[id].name, NULL,
                        "%u %s; --all-hazards shows %s", kinds[id].hidden,
                        kinds[id].count ? "more of this kind" : "of this kind, at the places above",
                        kinds[id].hidden == 1 ? "it" : "them");
}

void report_diagnose(const LintReport *report, Diagnostics *diagnostics, bool all)
{
    VEC(Ranked) ranked = {0};
    VEC_EACH(const Finding, finding, report->findings)
        if (finding->certainty != UNCONFIRMED || report->show_unconfirmed)
            VEC_PUSH(report->arena, ranked, rank_finding(report, finding));
    if (ranked.count)
        qsort(ranked.at, ranked.count, sizeof(Ranked), compare_ranked);

    Shown *kinds = ARENA_NEW(report->arena, Shown, FINDING_COUNT);
    VEC_EACH(const Ranked, entry, ranked) {
        const Finding *finding = entry->finding;
        Shown *shown = &kinds[finding->id];
        if (!all && finding_kind(finding->id) != KIND_BUDGET &&
            (is_outranked(&report->findings, finding) || !has_room(shown, finding))) {
            shown->hidden++;
            continue;
        }
        Diagnostic diagnostic = finding->diagnostic;
        if (diagnostics->stream && shown->fix && diagnostic.fix &&
            !strcmp(shown->fix, diagnostic.fix))
            diagnostic.fix = NULL;
        shown->fix = finding->diagnostic.fix;
        diag_add(diagnostics, &diagnostic);
    }
    report_hidden(diagnostics, kinds);
}
