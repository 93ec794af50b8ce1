/* A run's report as JSON. */
#include "run/run.h"

#include "isa/devices.h"
#include "profile/json.h"
#include "term/data.h"

static const char *const endings[] = {
    [SIM_STOPPED] = "stopped", [SIM_PAUSED] = "single-step",   [SIM_REACHED_END] = "reached",
    [SIM_LEFT] = "left",       [SIM_ENDLESS] = "endless-poll", [SIM_OUT_OF_CYCLES] = "cycle-limit"};

void run_write_step(const RunRecord *run, const SimStep *step)
{
    Json *json = run->json;
    json_begin_object(json, NULL);
    json_integer(json, "address", step->does.address);
    json_integer(json, "cycle", (int64_t)step->cycle);
    line_json(json, run->spelled, step->item);
    stalls_json(json, run->spelled, step->issue.stalls, step->issue.count);
    json_end_object(json);
}

static void put_device_writes(const RunRecord *run)
{
    Json *json = run->json;
    JSON_EACH(json, "device_writes", const DeviceWrite, write, run->device_writes) {
        json_integer(json, "cycle", (int64_t)write->cycle);
        json_integer(json, "address", write->access.address);
        json_integer(json, "value", write->access.value);
        json_integer(json, "bytes", write->access.width);
        json_string(json, "name", device_name(write->access.address));
        line_json(json, run->spelled, write->item);
    }
}

static void put_dumps(const RunRecord *run)
{
    Json *json = run->json;
    JSON_EACH(json, "memory", const MemoryRange, range, run->dumps) {
        char *hex = arena_alloc(run->arena, 2 * (size_t)range->size + 1);
        for (uint32_t i = 0; i < range->size; i++) {
            uint8_t byte;
            machine_read(run->machine, range->address + i, &byte, 1);
            snprintf(hex + 2 * (size_t)i, 3, "%02x", byte);
        }
        json_integer(json, "address", range->address);
        json_string(json, "hex", hex);
    }
}

static void put_findings(const RunRecord *run, const char *key, FindingKind kind)
{
    Json *json = run->json;
    json_begin_array(json, key);
    VEC_EACH(const SimFinding, finding, run->result.findings.list) {
        if (finding_kind(finding->id) != kind)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "id", hazard_catalogue[finding->id].name);
        json_integer(json, "cycle", (int64_t)finding->cycle);
        line_json(json, run->spelled, finding->item);
        json_string(json, "message", finding->message);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_blitter(const RunRecord *run)
{
    Json *json = run->json;
    const Blitter *blitter = &run->machine->blitter;
    json_begin_object(json, "blitter");
    json_integer(json, "blits", (int64_t)blitter->blits);
    json_integer(json, "blit_cycles", (int64_t)run->machine->arbiter.blit_cycles);
    json_integer(json, "undrawn", (int64_t)blitter->undrawn);
    json_integer(json, "skipped", (int64_t)blitter->skipped);
    json_end_object(json);
}

static void put_watches(const RunRecord *run)
{
    static const char *const kinds[] = {
        [WRITER_STORE] = "store", [WRITER_BLIT] = "blit", [WRITER_INTERRUPT] = "interrupt"};
    Json *json = run->json;
    json_begin_array(json, "watches");
    VEC_EACH(const MemoryWatch, watched, run->watches)
        VEC_EACH(const MemoryWriter, writer, watched->writers) {
            json_begin_object(json, NULL);
            json_integer(json, "address", watched->range.address);
            json_string(json, "kind", kinds[writer->kind]);
            line_json(json, run->spelled, writer->item);
            json_integer(json, "times", (int64_t)writer->count);
            json_integer(json, "cycle", (int64_t)writer->first_cycle);
            json_integer(json, "value", writer->first_value);
            json_integer(json, "last_cycle", (int64_t)writer->last_cycle);
            json_integer(json, "last_value", writer->last_value);
            json_end_object(json);
        }
    json_end_array(json);
}

static void put_side(Json *json, const char *key, const Compared *compared, VersionId version)
{
    const DifferenceSide *side = &compared->result.sides[version];
    json_begin_object(json, key);
    line_json(json, compared->programs[version], side->item);
    if (side->width) {
        json_integer(json, "address", side->address);
        json_integer(json, "bytes", side->width);
    }
    if (side->present && compared->result.kind != DIFFERENCE_HAZARD)
        json_integer(json, "value", side->value);
    json_string(json, "message", run_side(json->arena, compared, version));
    json_end_object(json);
}

static void put_difference(Json *json, const Compared *compared)
{
    static const char *const kinds[] = {[DIFFERENCE_STORE] = "store",
                                        [DIFFERENCE_REGISTER] = "register",
                                        [DIFFERENCE_FLAGS] = "flags",
                                        [DIFFERENCE_END] = "end",
                                        [DIFFERENCE_HAZARD] = "hazard"};
    const Comparison *result = &compared->result;
    json_begin_object(json, "difference");
    json_string(json, "kind", kinds[result->kind]);
    json_integer(json, "trial", result->trials - 1);
    if (result->kind == DIFFERENCE_HAZARD)
        json_string(json, "id", hazard_catalogue[result->index].name);
    else if (result->kind == DIFFERENCE_STORE || result->kind == DIFFERENCE_REGISTER)
        json_integer(json, "index", result->index);
    put_side(json, "before", compared, VERSION_OLD);
    put_side(json, "after", compared, VERSION_NEW);
    json_end_object(json);
}

static void put_comparison(const RunRecord *run)
{
    Json *json = run->json;
    const Comparison *result = &run->compared->result;
    json_begin_object(json, "compare");
    for (unsigned version = 0; version < VERSION_COUNT; version++) {
        json_begin_object(json, version == VERSION_OLD ? "before" : "after");
        json_integer(json, "cycles", (int64_t)result->cycles[version]);
        json_string(json, "end", endings[result->ends[version]]);
        json_end_object(json);
    }
    json_integer(json, "trials", result->trials);
    json_integer(json, "partial", result->partial);
    json_integer(json, "stores", (int64_t)result->stores);
    json_bool(json, "same", result->kind == DIFFERENCE_NONE);
    if (result->kind != DIFFERENCE_NONE)
        put_difference(json, run->compared);
    json_end_object(json);
}

void run_write(const RunRecord *run)
{
    Json *json = run->json;
    const Machine *machine = run->machine;
    const SimResult *result = &run->result;
    json_string(json, "processor", chip_maps[machine->chip].name);
    json_string(json, "end", endings[result->end]);
    json_integer(json, "last", result->last);
    json_integer(json, "cycles", (int64_t)result->cycles);
    json_bool(json, "exact", !result->estimate);
    json_integer(json, "instructions", (int64_t)result->instructions);
    json_integer(json, "interrupts", (int64_t)result->interrupts);
    profile_json_stalls(json, result->stalls);
    json_begin_array(json, "registers");
    for (size_t i = 0; i < COUNT_OF(machine->regs); i++)
        json_integer(json, NULL, machine->regs[i]);
    json_end_array(json);
    json_integer(json, "flags", machine->flags & FLAG_ALL);
    json_integer(json, "bank", machine_bank(machine));
    put_findings(run, "hazards", KIND_HAZARD);
    put_findings(run, "faults", KIND_FAULT);
    put_blitter(run);
    if (run->watches.count)
        put_watches(run);
    if (run->compared)
        put_comparison(run);
    if (run->dumps.count)
        put_dumps(run);
    if (run->log_devices)
        put_device_writes(run);
    if (run->show_profile) {
        profile_json_sums(json, run->profile);
        profile_json(json, run->profile);
    }
}
