/* --lint, --timeline and --explain. */

#include "base/system.h"
#include "driver/commands.h"
#include "explain/explain.h"
#include "html/page.h"
#include "lint/report.h"

int command_explain(Driver *driver)
{
    const char *id = driver->options.explain;
    Text text = {driver->out, driver->colour, TEXT_WIDTH};
    if (text_equal_folded(id, "list"))
        explain_list(driver->arena, &text);
    else if (!explain_word(driver->arena, &text, id))
        return driver_usage_error(driver, "nothing is called '%s'; try --explain list", id);
    return STATUS_OK;
}

static void compare_with_optimizer(Driver *driver, LintReport *report, const Cycles *source)
{
    if (driver->opt.level)
        report->original = source;
    else
        report->optimized =
            cycles_of_optimized(driver->arena, driver_optimized(driver)->program, source);
}

typedef struct Retry {
    const Driver *driver;
    Arena scratch;
} Retry;

/* Assembles and optimizes again as if under --assume, and reports nothing. */
static const Cycles *optimize_under(void *context, Promises promises)
{
    Retry *retry = context;
    arena_free(&retry->scratch);
    Diagnostics silent = {.arena = &retry->scratch};
    Driver other = *retry->driver;
    other.arena = &retry->scratch;
    other.diagnostics = &silent;
    other.optimized = NULL;
    AsmOptions options = *other.source->options;
    options.listing = false;
    options.assumptions.capacity = options.assumptions.count; /* so that it is copied */
    VEC_EACH(const char *, promise, promises)
        VEC_PUSH(other.arena, options.assumptions, *promise);
    other.source = assemble(other.arena, &options, other.files, &silent);
    if (other.source->failed)
        return NULL;
    return cycles_of_optimized(other.arena, driver_optimized(&other)->program,
                               cycles_of_program(other.arena, other.source->program, other.bus));
}

static Findings collect_findings(const Driver *driver, const LintReport *report)
{
    Retry retry = {driver, arena_scratch(driver->arena)};
    PromiseTrial trial = {report->optimized, optimize_under, &retry};
    Findings findings = findings_collect(driver->arena, report->cycles,
                                         report->optimized && !driver->binary ? &trial : NULL);
    arena_free(&retry.scratch);
    return findings;
}

/* A misspelt id would silence nothing, and the user would never learn why. */
static void check_allowed_ids(Driver *driver)
{
    VEC_EACH(const Hint, hint, driver->source->program->hints)
        if (hint->kind == HINT_ALLOW && !explain_is_diagnostic(hint->id))
            diag_report(driver->diagnostics, SEVERITY_WARNING, "unknown-hint", &hint->where,
                        "no diagnostic is called '%s'; try --explain list", hint->id);
}

static void print_json(Driver *driver, const LintReport *report)
{
    Json json = {.arena = driver->arena, .stream = driver->out};
    report_json(report, driver->diagnostics, &json);
    json_finish(&json);
}

static void print_text(Driver *driver, const LintReport *report)
{
    const Options *options = &driver->options;
    Text text = {driver->out, driver->colour, TEXT_WIDTH};
    if (options->lint != PART_HAZARDS)
        report_summary(report, &text);
    if (options->timeline)
        report_timeline(report, &text);
    else if (options->lint == PART_USUAL && !options->html)
        report_listing(report, &text);
    if (options->lint != PART_HAZARDS && report->findings.count)
        fputc('\n', driver->out);
}

int command_lint(Driver *driver)
{
    const Options *options = &driver->options;
    const Cycles *source = cycles_of_program(driver->arena, driver->source->program, driver->bus);
    LintReport report = {
        .arena = driver->arena,
        .cycles = cycles_of_optimized(driver->arena, driver_result(driver)->program, source),
        .profile = driver->profile,
        .show_unconfirmed = options->all_hazards};
    if (!options->no_opt_estimate && options->lint != PART_HAZARDS)
        compare_with_optimizer(driver, &report, source);
    report.findings = collect_findings(driver, &report);
    report_find_hotspots(&report);
    check_allowed_ids(driver);

    Cycles spelled = *report.cycles;
    LintReport shown = report;
    spelled.program = driver_spelled(driver);
    shown.cycles = &spelled;
    if (options->json)
        print_json(driver, &shown);
    else
        print_text(driver, &shown);
    fflush(driver->out); /* the diagnostics follow the report, where both go to one place */
    report_diagnose(&report, driver->diagnostics, options->all_hazards);
    if (options->html)
        driver_write_page(driver, page_findings(driver->arena, driver->files->list.at[0]->path,
                                                &report, driver_plan(driver)));
    return STATUS_OK;
}

int command_lint_failed(Driver *driver)
{
    print_json(driver, &(LintReport){.arena = driver->arena});
    return STATUS_BAD_INPUT;
}
