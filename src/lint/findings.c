/* Runs every check, holds loops and routines to their budgets, and applies the `allow` hints. */
#include "lint/findings.h"

#include <stdlib.h>
#include <string.h>

#include "lint/lint.h"

static void hold_to_budget(Lint *lint, const Hint *hint, const char *what, double cycles,
                           unsigned estimate)
{
    if (cycles <= hint->number)
        return;
    Finding *finding = findings_add(&lint->findings, FINDING_BUDGET, estimate ? POSSIBLE : CERTAIN,
                                    hint->item, "%s takes %s%.10g cycles, and its budget is %u",
                                    what, estimate ? "about " : "",
                                    (double)(int64_t)(cycles * 100) / 100, (unsigned)hint->number);
    finding->diagnostic.where = hint->where;
}

static void check_budget(Lint *lint, const Hint *hint)
{
    const Cycles *cycles = lint->cycles;
    const TimedLoop *loop = hint->item == NO_INDEX ? NULL : cycles->items[hint->item].loop;
    while (loop && loop->parent != NO_INDEX && cycles->loops.at[loop->parent].head == loop->head)
        loop = &cycles->loops.at[loop->parent];
    if (loop) {
        hold_to_budget(lint, hint, "an iteration of this loop", loop->cycles, loop->estimate);
        return;
    }
    uint32_t index = cycles_routine_of(cycles, hint->item);
    const TimedRoutine *routine = index == NO_INDEX ? NULL : &cycles->routines.at[index];
    if (routine && cycles->insns.at[routine->first].item == hint->item) {
        hold_to_budget(lint, hint, "this routine", routine->totals.cycles,
                       routine->totals.estimate);
        return;
    }
    Diagnostic *diagnostic =
        &findings_add(&lint->findings, FINDING_BUDGET, CERTAIN, hint->item,
                      "this budget is not checked: no loop or routine starts here")
             ->diagnostic;
    diagnostic->severity = SEVERITY_WARNING;
    diagnostic->where = hint->where;
    diagnostic->fix = "put the hint at the first instruction of one";
}

/* Of two findings of one kind at one place, the surer comes first. */
static int compare_findings(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    const uint32_t keys[][2] = {{a->item, b->item},
                                {a->item == NO_INDEX ? a->diagnostic.where.line : 0,
                                 b->item == NO_INDEX ? b->diagnostic.where.line : 0},
                                {a->id, b->id},
                                {b->certainty, a->certainty},
                                {b->related, a->related},
                                {a->diagnostic.where.line, b->diagnostic.where.line}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return strcmp(a->diagnostic.message, b->diagnostic.message);
}

/* Sorts them, and drops those that are allowed or found again on another path. */
static void sort_and_filter(Lint *lint)
{
    Findings *findings = &lint->findings;
    if (!findings->count)
        return;
    qsort(findings->at, findings->count, sizeof(Finding), compare_findings);
    Allowances allowed = allowed_in(lint->arena, lint->program);
    uint32_t kept = 0;
    VEC_EACH(Finding, finding, *findings) {
        const Finding *last = kept ? &findings->at[kept - 1] : NULL;
        bool repeats = last && last->item == finding->item && last->id == finding->id &&
                       finding->item != NO_INDEX;
        if (!repeats && !is_allowed(allowed, finding->id, finding->item))
            findings->at[kept++] = *finding;
    }
    findings->count = kept;
}

Findings findings_collect(Arena *arena, const Cycles *cycles, const PromiseTrial *trial)
{
    Lint lint = {arena, cycles, cycles->graph, cycles->program,
                 .findings = {.arena = arena, .program = cycles->program}};
    hazards_find(&lint.findings, cycles->graph);
    lint_advise(&lint);
    if (trial)
        lint_suggest_promises(&lint, trial);
    VEC_EACH(const Hint, hint, lint.program->hints)
        if (hint->kind == HINT_BUDGET)
            check_budget(&lint, hint);
    sort_and_filter(&lint);
    return lint.findings;
}
