/* --run and --compare, and the report of a profile. */
#include <inttypes.h>

#include "driver/commands.h"
#include "driver/run_setup.h"
#include "html/page.h"
#include "profile/file.h"
#include "profile/json.h"
#include "profile/print.h"
#include "recover/recover.h"

/* *path is left at the file's name, or NULL. */
static MemoryRange dump_range(Setup *setup, const char **path)
{
    MemoryRange range = setup_range(setup, "dump", path, 0);
    if (*path && !**path)
        setup_refuse(setup, "dump", "", "is not the name of a file");
    return range;
}

static void choose_ranges(Setup *setup, RunRecord *run)
{
    VEC_EACH(const char *const, dump, setup->driver->options.run.dumps) {
        const char *path = *dump;
        MemoryRange range = dump_range(setup, &path);
        if (!path)
            VEC_PUSH(run->arena, run->dumps, range);
    }
    VEC_EACH(const char *const, watch, setup->driver->options.run.watches) {
        const char *rest = *watch;
        VEC_PUSH(run->arena, run->watches,
                 (MemoryWatch){.range = setup_range(setup, "watch", &rest, 4)});
        if (rest)
            setup_refuse(setup, "watch", *watch, "is not ADDRESS or ADDRESS:BYTES");
    }
}

static int compare(Driver *driver, Compared *compared)
{
    const Assembly *assemblies[] = {driver->source, driver_result(driver)};
    *compared = (Compared){.names = {"the source", "the optimized code"}};
    if (driver->options.against) {
        assemblies[VERSION_OLD] = driver_assemble_other(driver, driver->options.against);
        *compared = (Compared){.names = {"the old version", "the new version"}};
    } else if (driver_optimized(driver)->plan) {
        assemblies[VERSION_NEW] = driver->planned;
    }
    RunVersion versions[VERSION_COUNT];
    for (unsigned i = 0; i < VERSION_COUNT; i++) {
        if (!assemblies[i])
            return STATUS_BAD_INPUT;
        Setup setup = setup_run(driver, assemblies[i]);
        if (setup.status != STATUS_OK)
            return setup.status;
        versions[i] = (RunVersion){setup.linked, setup.machine, setup.options};
        compared->programs[i] = assemblies[i]->program;
    }
    compared->result = compare_runs(driver->arena, versions,
                                    &(CompareOptions){.trials = driver->options.run.trials,
                                                      .by_names = driver->options.against});
    return STATUS_OK;
}

static void warn_of_unlinked(const Setup *setup, const RunRecord *run)
{
    const Program *program = setup->linked.program;
    for (uint32_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.at[i];
        uint32_t symbol =
            item->relocated && run->ran[i] ? link_external_in(&setup->linked, item) : NO_INDEX;
        if (symbol == NO_INDEX || setup->named[symbol])
            continue;
        setup->named[symbol] = true;
        diag_report(setup->driver->diagnostics, SEVERITY_WARNING, "run-unlinked", &item->where,
                    "'%s' is in another file, so the run takes it for blank memory; fill that with "
                    "--set or --load",
                    setup->linked.object->symbols.at[symbol].name);
    }
}

/* A limit that the user chose, and a return from the routine that they entered, are expected. */
static void report_ending(Driver *driver, const RunRecord *run)
{
    const SimResult *result = &run->result;
    const Locator *locator = &run->machine->locator;
    uint32_t item = result->instructions ? locate_address(locator, result->last) : NO_INDEX;
    const Location *where = item == NO_INDEX ? NULL : &locator->program->items.at[item].where;
    if (result->end == SIM_OUT_OF_CYCLES)
        diag_report(driver->diagnostics,
                    driver->options.run.max_cycles ? SEVERITY_NOTE : SEVERITY_ERROR, "cycle-limit",
                    where,
                    "still running at the limit of %" PRIu64 " cycles, which --max-cycles sets",
                    run->options.max_cycles);
    else if (result->end == SIM_PAUSED)
        diag_report(driver->diagnostics, SEVERITY_NOTE, "single-step", where,
                    "this sets SINGLE_STEP, so the run ends: only the 68000 could let it go on");
    else if (result->end == SIM_LEFT &&
             (!driver->options.run.entries.count || !result->instructions))
        diag_report(driver->diagnostics, SEVERITY_ERROR, "run-astray", where,
                    "control reached $%06X, where there is no code, without clearing GO",
                    (unsigned)run->machine->pc);
}

static void save_dumps(Setup *setup)
{
    VEC_EACH(const char *const, dump, setup->driver->options.run.dumps) {
        const char *path = *dump;
        MemoryRange range = dump_range(setup, &path);
        if (!path)
            continue;
        void *bytes = arena_alloc(setup->driver->arena, range.size);
        machine_read(setup->machine, range.address, bytes, range.size);
        driver_write_file(setup->driver, path, bytes, range.size);
    }
}

/* `plan` is what made the profile's program, or NULL. */
static void save_profile(Driver *driver, const Profile *profile, const Plan *plan)
{
    Arena *arena = driver->arena;
    if (driver->options.run.save_profile) {
        Bytes text = profile_format(arena, profile, driver->source->program);
        driver_write_file(driver, driver->options.run.save_profile, text.at, text.count);
    }
    if (!driver->options.html)
        return;
    driver_write_page(driver, page_profile(arena, driver->files->list.at[0]->path,
                                           cycles_of(arena, profile->graph, driver->bus), plan,
                                           profile, driver->diagnostics));
}

int command_show_trace(Driver *driver)
{
    const Profile *profile = driver->profile;
    Json json = {.arena = driver->arena, .stream = driver->out};
    if (!profile) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "run-nothing", NULL,
                    "the source has no GPU or DSP code to profile");
        return STATUS_BAD_INPUT;
    }
    if (driver->options.json) {
        json_begin_object(&json, NULL);
        profile_json_sums(&json, profile);
        profile_json(&json, profile);
        json_end_object(&json);
        json_finish(&json);
    } else if (driver->options.run.profile) {
        profile_print(driver->arena, &(Text){driver->out, driver->colour, TEXT_WIDTH}, profile,
                      profile->program);
    }
    save_profile(driver, profile, NULL);
    return STATUS_OK;
}

int command_run(Driver *driver)
{
    const RunOptions *asked = &driver->options.run;
    Arena *arena = driver->arena;
    Setup setup = setup_run(driver, driver_result(driver));
    Json json = {.arena = arena, .stream = driver->out};
    Compared compared;
    RunRecord run = {.arena = arena,
                     .machine = setup.machine,
                     .options = setup.options,
                     .text = {driver->out, driver->colour, TEXT_WIDTH},
                     .json = driver->options.json ? &json : NULL,
                     .trace = asked->trace,
                     .show_profile = asked->profile,
                     .log_devices = asked->log_devices,
                     .compared = asked->compare ? &compared : NULL};
    choose_ranges(&setup, &run);
    if (setup.status == STATUS_OK && asked->compare)
        setup.status = compare(driver, &compared);
    if (setup.status != STATUS_OK)
        return setup.status;

    const Program *program = setup.linked.program;
    run.spelled = asked->trace || asked->profile ? driver_spelled(driver) : program;
    if (asked->profile || asked->save_profile || driver->options.html)
        run.profile = profile_new(arena, program, setup.machine->locator.block);
    if (asked->profile || driver->options.html)
        run.profile->graph = recover_graph(arena, program, NULL);
    run_and_report(&run);
    if (driver->options.json)
        json_finish(&json);
    fflush(driver->out);
    warn_of_unlinked(&setup, &run);
    run_diagnose(&run, asked->max_cycles, driver->diagnostics);
    report_ending(driver, &run);
    save_dumps(&setup);
    save_profile(driver, run.profile, driver_plan(driver));
    return STATUS_OK;
}
