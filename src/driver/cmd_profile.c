/* --profile-from: reads an emulator's trace before the optimizer and the reports need it. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "driver/commands.h"
#include "profile/file.h"
#include "profile/trace.h"
#include "recover/recover.h"

static const Location *line_of(Driver *driver, const char *path, const TraceDoubt *doubt)
{
    Location where = {.file = path, .line = (uint32_t)doubt->line, .column = 1};
    return arena_copy(driver->arena, &where, sizeof where);
}

static void report_doubts(Driver *driver, const char *path, const TraceImport *trace)
{
    Diagnostics *diagnostics = driver->diagnostics;
    if (trace->folded.count)
        diag_report(diagnostics, SEVERITY_WARNING, "trace-folded",
                    line_of(driver, path, &trace->folded),
                    "MAME has left out the passes of loops, so their counts are too low; trace "
                    "with noloop");
    if (trace->mismatched.count)
        diag_report(diagnostics, SEVERITY_WARNING, "trace-mismatch",
                    line_of(driver, path, &trace->mismatched),
                    "%" PRIu64 " of the trace's instructions do not fit the source's code, the "
                    "first at $%06X: they are an overlay's, or another build's",
                    trace->mismatched.count, (unsigned)trace->mismatched.address);
    if (trace->foreign.count)
        diag_report(diagnostics, SEVERITY_NOTE, "trace-foreign",
                    line_of(driver, path, &trace->foreign),
                    "%" PRIu64 " of the trace's instructions lie outside the source's code, the "
                    "first at $%06X: they are an overlay's, or another program's or build's",
                    trace->foreign.count, (unsigned)trace->foreign.address);
    if (trace->overlaid.count)
        diag_report(diagnostics, SEVERITY_WARNING, "trace-overlay",
                    line_of(driver, path, &trace->overlaid),
                    "several overlays have $%06X; each instruction is counted for the first that "
                    "fits, which may be the wrong one",
                    (unsigned)trace->overlaid.address);
}

int command_read_trace(Driver *driver)
{
    const char *path = driver->options.profile_from;
    const Program *program = driver->source->program;
    FILE *stream = files_open(driver->files, path);
    TraceImport trace = {0};
    if (stream && program->blocks.count)
        trace =
            trace_read(driver->arena, program, recover_graph(driver->arena, program, NULL), stream);
    if (!stream || ferror(stream)) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "bad-trace", NULL, "cannot read %s: %s",
                    path, strerror(errno));
        return STATUS_BAD_INPUT;
    }
    if (!trace.profile) /* one option may serve all the files of a build */
        return STATUS_OK;
    const Profile *profile = trace.profile;
    if (!trace.events) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "bad-trace", NULL,
                    "%s has no line of JagMCP's 'CYCLE X ADDRESS' or MAME's 'ADDRESS: instruction'",
                    path);
        return STATUS_BAD_INPUT;
    }
    report_doubts(driver, path, &trace);
    driver->profile = profile;
    if (profile->total.runs > profile->elsewhere.runs)
        driver->opt.profile = profile_runs(driver->arena, profile, program);
    else
        diag_report(driver->diagnostics, SEVERITY_WARNING, "trace-mismatch", NULL,
                    "none of the source's code runs in %s", path);
    return STATUS_OK;
}
