#include "driver/invocation.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/system.h"
#include "driver/binary.h"
#include "driver/commands.h"
#include "driver/make_rule.h"
#include "driver/outputs.h"

/* SOURCE_DATE_EPOCH makes ^^date, ^^time and the listing reproducible. */
static void read_clock(Driver *driver)
{
    const char *epoch = driver_environment(driver, "SOURCE_DATE_EPOCH");
    struct tm now;
    if (system_calendar(epoch ? (time_t)strtoll(epoch, NULL, 10) : time(NULL), !epoch, &now) &&
        now.tm_year >= 80) {
        AsmOptions *options = &driver->assembler;
        options->date = (uint16_t)((now.tm_year - 80) << 9 | (now.tm_mon + 1) << 5 | now.tm_mday);
        options->time = (uint16_t)(now.tm_hour << 11 | now.tm_min << 5 | now.tm_sec / 2);
    }
}

void run_assembler(Driver *driver)
{
    read_clock(driver);
    const char *variable = driver->assembler.dialect->path_variable;
    driver->assembler.default_path = variable ? driver_environment(driver, variable) : NULL;
    driver->source =
        driver->binary && driver->options.input
            ? binary_assemble(driver, driver->options.input)
            : assemble(driver->arena, &driver->assembler, driver->files, driver->diagnostics);
}

static bool wants_lint(const Options *options)
{
    return options->lint || options->timeline || options->explain;
}

static bool wants_profile(const Options *options)
{
    return options->run.profile || options->run.save_profile;
}

/* How many of the reports that --json and --html apply to are asked for. */
static int count_reports(const Options *options)
{
    return (options->run.wanted || wants_profile(options)) + wants_lint(options) +
           (options->diff != PART_NONE);
}

static bool has_report(const Options *options)
{
    return count_reports(options) || options->emit_source || options->graph || options->disassemble;
}

static bool sets_up_run(const Driver *driver)
{
    const RunOptions *run = &driver->options.run;
    for (unsigned vector = 0; vector < SIM_VECTORS; vector++)
        if (run->sim.periods[vector])
            return true;
    return run->until || run->max_cycles || run->log_devices || run->sim.masters.video ||
           run->settings.count || run->loads.count || run->dumps.count || run->watches.count ||
           (run->entries.count && !driver->binary);
}

/* The complaint about an option that has no effect without another, or NULL. */
static const char *find_lone_option(const Driver *driver)
{
    const Options *options = &driver->options;
    bool runs = options->run.wanted;
    const struct {
        bool given, has_effect;
        const char *complaint;
    } needs[] = {
        {options->run.trace, runs, "--trace needs --run"},
        {options->run.compare, runs, "--compare needs --run"},
        {sets_up_run(driver), runs, "an option that sets up a run needs --run"},
        {wants_profile(options), runs || options->profile_from,
         "a profile needs --run or --profile-from"},
        {options->all_hazards, wants_lint(options), "--all-hazards needs --lint"},
        {options->no_opt_estimate, wants_lint(options), "--no-opt-estimate needs --lint"},
        {options->width, options->diff, "--width needs --diff"},
        {options->against, options->diff || options->run.compare,
         "--against needs --diff or --compare"},
        {options->graph, !options->json, "--graph prints DOT, so it does not go with --json"},
        {options->disassemble, driver->binary, "--disassemble needs --binary"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (needs[i].given && !needs[i].has_effect)
            return needs[i].complaint;
    return NULL;
}

static int check_usage(Driver *driver)
{
    const Options *options = &driver->options;
    const char *misuse = find_lone_option(driver);
    if (!misuse && driver->binary)
        misuse = binary_prepare(driver);
    if (misuse)
        return driver_usage_error(driver, "%s", misuse);
    if ((options->json || options->html) && count_reports(options) != 1)
        return driver_usage_error(driver, "--%s %s", options->json ? "json" : "html",
                                  count_reports(options)
                                      ? "takes one report at a time"
                                      : "needs a report to act on: --lint, --diff or --run");
    if (!options->stem && !options->list_rules && !options->explain)
        return driver_usage_error(driver, "there is no source to assemble; see jagas --help");
    return STATUS_OK;
}

/* Assembles, and runs the commands that are asked for, up to the first that fails. */
static int run_commands(Driver *driver)
{
    const Options *options = &driver->options;
    const OptOptions *opt = &driver->opt;
    const struct {
        bool wanted;
        int (*run)(Driver *driver);
        int (*run_failed)(Driver *driver); /* or NULL */
    } commands[] = {
        {options->profile_from, command_read_trace, NULL},
        {opt->level || opt->max_size || opt->print_after || options->use_profile, command_optimize,
         NULL},
        {options->run.wanted, command_run, NULL},
        {wants_profile(options) && !options->run.wanted, command_show_trace, NULL},
        {wants_lint(options), command_lint, command_lint_failed},
        {options->diff, command_diff, command_diff_failed},
        {options->emit_source, command_emit_source, NULL},
        {options->graph, command_graph, NULL},
        {options->disassemble, command_disassemble, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        driver->assembler.record_program |= commands[i].wanted;
    driver->assembler.lint_follows = wants_lint(options) || options->disassemble;
    driver->opt.explain = options->diff;
    run_assembler(driver);

    int status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(commands) && status == STATUS_OK; i++) {
        if (commands[i].wanted && !driver->source->failed)
            status = commands[i].run(driver);
        else if (commands[i].wanted && commands[i].run_failed && options->json)
            status = commands[i].run_failed(driver);
    }
    return status;
}

static const char *default_name(Driver *driver, const char *name, const char *extension)
{
    return name && *name ? name
                         : arena_printf(driver->arena, "%s%s", driver->options.stem, extension);
}

/* As in rmac, the listing is named after the first source, and the object after the last. */
static const char *listing_name(Driver *driver)
{
    const AsmArgument *first = driver->assembler.arguments.at;
    while (first->kind != ARGUMENT_SOURCE)
        first++;
    if (*driver->options.listing || strcmp(first->text, STDIN_NAME) == 0)
        return default_name(driver, driver->options.listing, ".prn");
    const char *base = files_base_name(first->text);
    return arena_printf(driver->arena, "%.*s.prn", (int)(base + strcspn(base, ".") - first->text),
                        first->text);
}

static void queue_outputs(Driver *driver)
{
    const Assembly *result = driver_result(driver);
    const ObjectSection *sections = result->object.sections;
    const char *path = default_name(driver, driver->options.output, ".o");
    if (driver->options.deps) {
        Bytes rule = make_rule(driver, path);
        driver_write_file(driver, driver->options.deps, rule.at, rule.count);
    }
    if (driver->options.listing)
        driver_write_file(driver, listing_name(driver), result->listing, strlen(result->listing));
    if (result->is_void || (!driver->options.output && has_report(&driver->options)))
        return;
    if (driver->options.equates)
        driver_write_file(driver, lyxass_equates_name(driver->arena, path), result->equates.at,
                          result->equates.count);
    Bytes object =
        driver->binary ? binary_output(driver, result) : assembly_output(driver->arena, result);
    driver_write_file(driver, path, object.at, object.count);
    if (driver->options.verbose && !driver->opt.level) /* else the optimizer has given the line */
        fprintf(driver->chatter, "%s: text %u, data %u, bss %u bytes\n", path,
                sections[SECTION_TEXT].size, sections[SECTION_DATA].size,
                sections[SECTION_BSS].size);
}

static int assemble_and_run(Driver *driver)
{
    Diagnostics *diagnostics = driver->diagnostics;
    int status = run_commands(driver);
    fputs(driver_result(driver)->printed, driver->chatter);
    if (status == STATUS_OK && !diagnostics->errors && diagnostics->warnings &&
        driver->options.werror)
        diag_report(diagnostics, SEVERITY_ERROR, "werror", NULL,
                    "--werror makes a warning fail the run");
    if (status == STATUS_OK && !diagnostics->errors)
        queue_outputs(driver);
    return status;
}

/* A failed run may have stopped short of an include, or of the file of an option. */
static bool may_be_unread_input(const Options *options, const char *path)
{
    FileStatus status = system_status(path);
    if (status.kind != PATH_FILE)
        return false;
    VEC_EACH(const char *const, value, options->values) {
        const char *colon = strchr(*value, ':'); /* ADDRESS:FILE */
        if (system_names_file(*value, &status) || (colon && system_names_file(colon + 1, &status)))
            return true;
    }
    return files_look_like_source(path);
}

static void queue_error_file(Driver *driver, bool failed)
{
    const char *path = default_name(driver, driver->options.error_file, ".err");
    Bytes text = {0};
    VEC_EACH(const Diagnostic, diagnostic, driver->diagnostics->list)
        diag_format(driver->arena, &text, diagnostic, false);
    if (failed && may_be_unread_input(&driver->options, path))
        diag_report(driver->diagnostics, SEVERITY_ERROR, "output", NULL,
                    "cannot write '%s': it may be one of the inputs", path);
    else if (text.count)
        driver_write_file(driver, path, text.at, text.count);
}

/* The page is a report, like the one on standard output, and is most wanted when the run fails. */
static void keep_only_page(Driver *driver)
{
    uint32_t kept = 0;
    VEC_EACH(const PendingFile, file, driver->pending)
        if (file->path == driver->options.html)
            driver->pending.at[kept++] = *file;
    driver->pending.count = kept;
}

static int finish(Driver *driver, int status)
{
    Diagnostics *diagnostics = driver->diagnostics;
    if (fflush(driver->out) != 0 || ferror(driver->out))
        diag_report(diagnostics, SEVERITY_ERROR, "output", NULL, "cannot write to standard output");
    if (status == STATUS_OK && diagnostics->errors)
        status = STATUS_BAD_INPUT;
    if (status != STATUS_OK)
        keep_only_page(driver);

    uint32_t known = diagnostics->list.count;
    if (driver->source && driver->options.error_file)
        queue_error_file(driver, status != STATUS_OK);
    if (diagnostics->list.count == known && outputs_commit(driver))
        return status;
    if (!diagnostics->stream) /* they were held back for -e */
        diag_print_all(diagnostics, driver->err);
    return status == STATUS_OK ? STATUS_BAD_INPUT : status;
}

int run_invocation(Driver *driver)
{
    const Options *options = &driver->options;
    if (options->help || options->version) {
        if (options->help)
            help_print(driver->out);
        else
            fputs("jagas " JAGAS_VERSION "\n", driver->out);
        return finish(driver, STATUS_OK);
    }
    int status = check_usage(driver);
    if (status != STATUS_OK)
        return status;
    driver->chatter = has_report(&driver->options) && driver->err ? driver->err : driver->out;
    if (options->list_rules || options->explain) {
        status = options->list_rules ? command_list_rules(driver) : STATUS_OK;
        return finish(driver, options->explain ? command_explain(driver) : status);
    }
    if (options->error_file)
        driver->diagnostics->stream = NULL;
    return finish(driver, assemble_and_run(driver));
}
