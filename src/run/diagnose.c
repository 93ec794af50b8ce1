/* A run's findings as diagnostics. */
#include "run/run.h"

#include <inttypes.h>

#include "detect/finding.h"

enum { MOST_SHOWN = 20 };

static Location place_of(const Program *program, uint32_t item)
{
    return item == NO_INDEX ? (Location){0} : program->items.at[item].where;
}

static Severity severity_of(unsigned id, bool limited)
{
    if (id == FAULT_ENDLESS_POLL)
        return limited ? SEVERITY_NOTE : SEVERITY_ERROR;
    return id == FAULT_STORE_TO_CODE || id == FAULT_WAVE_ROM ? SEVERITY_NOTE : SEVERITY_WARNING;
}

static void report_finding(const RunRecord *run, const SimFinding *finding, Severity severity,
                           Diagnostics *diagnostics)
{
    const Program *program = run->machine->locator.program;
    const Explanation *explanation = &hazard_catalogue[finding->id];
    const char *outside = finding->item == NO_INDEX
                              ? arena_printf(run->arena, ", at $%06X", (unsigned)finding->address)
                              : "";
    diag_add(diagnostics,
             &(Diagnostic){
                 .id = explanation->name,
                 .severity = severity,
                 .possible = finding->possible,
                 .where = place_of(program, finding->item),
                 .message = arena_printf(run->arena, "%sat cycle %" PRIu64 "%s: %s",
                                         finding_kind(finding->id) == KIND_HAZARD ? "hazard " : "",
                                         finding->cycle, outside, finding->message),
                 .related = place_of(program, finding->other),
                 .related_message = "the other instruction",
                 .fix = explanation->fix});
}

static void report_difference(const RunRecord *run, Diagnostics *diagnostics)
{
    const Compared *compared = run->compared;
    const DifferenceSide *sides = compared->result.sides;
    diag_add(diagnostics,
             &(Diagnostic){
                 .id = "run-differs",
                 .severity = SEVERITY_ERROR,
                 .where = place_of(compared->programs[VERSION_NEW], sides[VERSION_NEW].item),
                 .message = arena_printf(run->arena, "%s: %s", run_difference(run->arena, compared),
                                         run_side(run->arena, compared, VERSION_NEW)),
                 .related = place_of(compared->programs[VERSION_OLD], sides[VERSION_OLD].item),
                 .related_message = run_side(run->arena, compared, VERSION_OLD)});
}

void run_diagnose(const RunRecord *run, bool limited, Diagnostics *diagnostics)
{
    Allowances allowed = allowed_in(run->arena, run->machine->locator.program);
    unsigned count = 0;
    VEC_EACH(const SimFinding, finding, run->result.findings.list) {
        Severity severity = severity_of(finding->id, limited);
        if (!is_allowed(allowed, finding->id, finding->item) &&
            (severity == SEVERITY_ERROR || count++ < MOST_SHOWN))
            report_finding(run, finding, severity, diagnostics);
    }
    if (count > MOST_SHOWN)
        diag_report(diagnostics, SEVERITY_NOTE, "run-hazards", NULL,
                    "the run met %u more hazards and faults; --json lists them",
                    count - MOST_SHOWN);
    if (run->compared && run->compared->result.kind != DIFFERENCE_NONE)
        report_difference(run, diagnostics);
}
