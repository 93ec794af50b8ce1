/* --diff: the schedule before and after optimizing, or those of two versions of a source. */

#include "base/system.h"
#include "diff/view.h"
#include "driver/commands.h"
#include "html/page.h"

static unsigned choose_width(const Driver *driver)
{
    const char *columns = driver_environment(driver, "COLUMNS");
    uint32_t width = driver->options.width;
    if (!width && !(columns && driver_parse_number(columns, UINT32_MAX, &width)))
        width = system_terminal_columns(driver->out);
    return !width                     ? VIEW_USUAL_WIDTH
           : width < VIEW_LEAST_WIDTH ? VIEW_LEAST_WIDTH
           : width > VIEW_MOST_WIDTH  ? VIEW_MOST_WIDTH
                                      : width;
}

static Version version_of(Driver *driver)
{
    const Plan *plan = driver_plan(driver);
    return (Version){driver_result(driver)->program, plan};
}

/* The older version gets a driver of its own, so that --opt applies to both. Its warnings are
 * dropped, so that they do not fail --werror. */
static Diff *compare_versions(Driver *driver, const char *path)
{
    Diagnostics diagnostics = {.arena = driver->arena};
    Driver older = *driver;
    older.diagnostics = &diagnostics;
    older.optimized = NULL;
    older.opt.profile = NULL;
    older.source = driver_assemble_other(&older, path);
    VEC_EACH(const Diagnostic, diagnostic, diagnostics.list)
        if (diagnostic->severity == SEVERITY_ERROR)
            diag_add(driver->diagnostics, diagnostic);
    if (!older.source)
        return NULL;
    Diff *diff = diff_versions(driver->arena, version_of(&older), version_of(driver), driver->bus,
                               driver->opt.level ? NULL : driver->profile);
    diff->names[BEFORE] = path;
    diff->level = driver->opt.level;
    return diff;
}

static void warn_of_slower(Driver *driver, const Diff *diff)
{
    Arena *arena = driver->arena;
    VEC_EACH(const DiffRoutine, routine, diff->routines)
        if (diff_routine_slower(routine))
            diag_report(driver->diagnostics, SEVERITY_WARNING, "slower-routine",
                        diff_routine_place(diff, routine), "%s takes %u cycles, and took %u in %s",
                        routine->name, (unsigned)routine->totals[AFTER].cycles,
                        (unsigned)routine->totals[BEFORE].cycles, diff->names[BEFORE]);
    VEC_EACH(const DiffLoop, loop, diff->loops)
        if (diff_loop_slower(loop))
            diag_report(driver->diagnostics, SEVERITY_WARNING, "slower-loop",
                        diff_loop_place(diff, loop),
                        "the loop %s takes %s cycles an iteration, and took %s in %s", loop->name,
                        text_number(arena, loop->sides[AFTER]->cycles),
                        text_number(arena, loop->sides[BEFORE]->cycles), diff->names[BEFORE]);
}

static void print_json(Driver *driver, const Diff *diff)
{
    Json json = {.arena = driver->arena, .stream = driver->out};
    view_json(diff, driver->diagnostics, &json);
    json_finish(&json);
}

static void print_text(Driver *driver, const Diff *diff)
{
    View view = {diff,
                 {driver->out, driver->colour, choose_width(driver)},
                 driver->options.diff == PART_FULL};
    view_summary(&view);
    if (driver->options.diff != PART_SUMMARY && !driver->options.html)
        view_routines(&view);
    fflush(driver->out); /* the warnings follow the report, where both go to one place */
}

static const char *source_name(const Driver *driver)
{
    const char *name = "";
    VEC_EACH(const AsmArgument, argument, driver->assembler.arguments)
        if (argument->kind == ARGUMENT_SOURCE)
            name = argument->text;
    return name;
}

int command_diff_failed(Driver *driver)
{
    print_json(driver, NULL);
    return STATUS_BAD_INPUT;
}

static Diff *compare_with_optimized(Driver *driver)
{
    Diff *diff = diff_optimized(driver->arena, driver->source->program, driver_optimized(driver),
                                driver->bus, driver->profile);
    diff->names[BEFORE] = source_name(driver);
    diff->level = driver_level(driver);
    return diff;
}

int command_diff(Driver *driver)
{
    Diff *diff = driver->options.against ? compare_versions(driver, driver->options.against)
                                         : compare_with_optimized(driver);
    if (!diff)
        return driver->options.json ? command_diff_failed(driver) : STATUS_BAD_INPUT;
    diff->names[AFTER] = source_name(driver);
    if (!driver->options.json)
        print_text(driver, diff);
    if (driver->options.against)
        warn_of_slower(driver, diff);
    if (driver->options.json)
        print_json(driver, diff);
    if (driver->options.html)
        driver_write_page(driver, page_diff(driver->arena, diff));
    return STATUS_OK;
}
