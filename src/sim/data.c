/* A run's report as JSON. */
#include "sim/simulation.h"

#include "lint/catalogue.h"
#include "lint/report.h"

static void put_line(const Simulation *simulation, uint32_t item)
{
    if (item == NO_INDEX)
        return;
    const Location *where = &simulation->profile->program->items.at[item].where;
    json_string(simulation->json, "file", where->file);
    json_integer(simulation->json, "line", where->line);
}

void simulation_write_step(const Simulation *simulation, const SimStep *step, const Stall *stalls)
{
    Json *json = simulation->json;
    json_begin_object(json, NULL);
    json_integer(json, "address", step->address);
    json_integer(json, "cycle", (int64_t)step->cycle);
    put_line(simulation, simulation->profile->last_item);
    report_json_stalls(json, simulation->profile->program, stalls, step->issue.count);
    json_end_object(json);
}

static void put_causes(Json *json, const uint64_t stalls[STALL_CAUSE_COUNT])
{
    json_begin_array(json, "stalls");
    for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
        if (!stalls[cause])
            continue;
        json_begin_object(json, NULL);
        json_string(json, "cause", stall_name((StallCause)cause));
        json_integer(json, "cycles", (int64_t)stalls[cause]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_counts(Json *json, const ProfileCounts *counts)
{
    json_integer(json, "runs", (int64_t)counts->runs);
    json_integer(json, "taken", (int64_t)counts->taken);
    json_integer(json, "cycles", (int64_t)counts->cycles);
    put_causes(json, counts->stalls);
}

static void put_profile(const Simulation *simulation)
{
    Json *json = simulation->json;
    const Profile *profile = simulation->profile;
    const Flow *flow = flow_analyse(simulation->arena, profile->program);
    const ProfileCounts *sums = profile_routines(simulation->arena, profile, flow);
    json_begin_array(json, "routines");
    for (uint32_t i = 0; i < flow->routines.count; i++) {
        if (!sums[i].runs)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "name", flow->routines.at[i].name);
        put_line(simulation, flow->sites.at[flow->routines.at[i].first].item);
        put_counts(json, &sums[i]);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_array(json, "profile");
    for (uint32_t i = 0; i < profile->program->items.count; i++) {
        if (!profile->items[i].counts.runs)
            continue;
        json_begin_object(json, NULL);
        json_integer(json, "address", profile->program->items.at[i].address);
        json_location(json, &profile->program->items.at[i].where);
        put_counts(json, &profile->items[i].counts);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_object(json, "elsewhere");
    put_counts(json, &profile->elsewhere);
    json_end_object(json);
}

static void put_device_writes(const Simulation *simulation)
{
    Json *json = simulation->json;
    json_begin_array(json, "device_writes");
    VEC_EACH(const DeviceWrite, write, simulation->device_writes) {
        json_begin_object(json, NULL);
        json_integer(json, "cycle", (int64_t)write->cycle);
        json_integer(json, "address", write->access.address);
        json_integer(json, "value", write->access.value);
        json_integer(json, "bytes", write->access.width);
        json_string(json, "name", simulation_device_name(write->access.address));
        put_line(simulation, write->item);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_dumps(const Simulation *simulation)
{
    Json *json = simulation->json;
    json_begin_array(json, "memory");
    VEC_EACH(const MemoryRange, range, simulation->dumps) {
        char *hex = arena_alloc(simulation->arena, 2 * (size_t)range->size + 1);
        for (uint32_t i = 0; i < range->size; i++) {
            uint8_t byte;
            machine_read(simulation->machine, range->address + i, &byte, 1);
            snprintf(hex + 2 * (size_t)i, 3, "%02x", byte);
        }
        json_begin_object(json, NULL);
        json_integer(json, "address", range->address);
        json_string(json, "hex", hex);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_hazards(const Simulation *simulation)
{
    Json *json = simulation->json;
    json_begin_array(json, "hazards");
    VEC_EACH(const RaceMet, met, simulation->races) {
        json_begin_object(json, NULL);
        json_string(json, "id", finding_catalogue[simulation_hazard(met->race)].name);
        json_integer(json, "cycle", (int64_t)met->cycle);
        put_line(simulation, met->item);
        json_end_object(json);
    }
    json_end_array(json);
}

void simulation_write(const Simulation *simulation)
{
    static const char *const endings[] = {[SIM_STOPPED] = "stopped",
                                          [SIM_REACHED_END] = "reached",
                                          [SIM_LEFT] = "left",
                                          [SIM_OUT_OF_CYCLES] = "cycle-limit"};
    Json *json = simulation->json;
    const Machine *machine = simulation->machine;
    const SimResult *result = &simulation->result;
    json_string(json, "processor", chip_maps[machine->chip].name);
    json_string(json, "end", endings[result->end]);
    json_integer(json, "last", result->last);
    json_integer(json, "cycles", (int64_t)result->cycles);
    json_bool(json, "exact", !result->estimate);
    json_integer(json, "instructions", (int64_t)result->instructions);
    json_integer(json, "interrupts", (int64_t)result->interrupts);
    put_causes(json, result->stalls);
    json_begin_array(json, "registers");
    for (size_t i = 0; i < COUNT_OF(machine->regs); i++)
        json_integer(json, NULL, machine->regs[i]);
    json_end_array(json);
    json_integer(json, "flags", machine->flags & FLAG_ALL);
    json_integer(json, "bank", machine_bank(machine));
    put_hazards(simulation);
    if (simulation->dumps.count)
        put_dumps(simulation);
    if (simulation->log_devices)
        put_device_writes(simulation);
    if (simulation->show_profile)
        put_profile(simulation);
}
