/* Records a run: the profile, the writes to devices and to watched memory. */
#include "run/run.h"

static inline bool overlaps(MemoryRange range, const MachineAccess *access)
{
    uint32_t first = access_start(access);
    return first < range.address + range.size && range.address < first + access_width(access);
}

static void note_writer(RunRecord *run, MemoryWatch *watched, WriterKind kind, const SimStep *step)
{
    const MachineAccess *access = &step->does.access;
    MemoryRange range = watched->range;
    uint32_t value = (uint32_t)memory_read(&run->machine->memory, range.address,
                                           range.size < 4 ? range.size : 4);
    if (kind == WRITER_STORE)
        value = access->value;
    uint32_t i = 0;
    while (i < watched->writers.count &&
           (watched->writers.at[i].item != step->item || watched->writers.at[i].kind != kind))
        i++;
    if (i == watched->writers.count)
        VEC_PUSH(run->arena, watched->writers,
                 (MemoryWriter){.kind = kind,
                                .item = step->item,
                                .first_cycle = step->cycle,
                                .first_value = value});
    MemoryWriter *writer = &watched->writers.at[i];
    writer->count++;
    writer->last_cycle = step->cycle;
    writer->last_value = value;
}

static void record_step(void *context, const SimStep *step)
{
    RunRecord *run = context;
    const MachineAccess *access = &step->does.access;
    run->steps++;
    if (step->item != NO_INDEX)
        run->ran[step->item] = true;
    if (run->profile)
        profile_step(run->profile, step);
    if (run->profile && access->starts_blit)
        profile_count_blits(run->profile, step, run->machine->arbiter.blit_cycles);
    if (run->log_devices && access->device && access->store)
        VEC_PUSH(run->arena, run->device_writes, (DeviceWrite){step->cycle, step->item, *access});
    VEC_EACH(MemoryWatch, watched, run->watches) {
        MemoryRange range = watched->range;
        if (step->entry.vector != NO_VECTOR && overlaps(range, &step->entry.push))
            note_writer(run, watched, WRITER_INTERRUPT, step);
        if (access->store && overlaps(range, access))
            note_writer(run, watched, WRITER_STORE, step);
        if (access->starts_blit && blitter_wrote(&run->machine->blitter, range.address, range.size))
            note_writer(run, watched, WRITER_BLIT, step);
    }
    if (run->trace && run->json)
        run_write_step(run, step);
    else if (run->trace)
        run_print_step(run, step);
}

void run_and_report(RunRecord *run)
{
    Json *json = run->json;
    run->ran = ARENA_NEW(run->arena, uint8_t, run->spelled->items.count);
    run->scratch = arena_scratch(run->arena);
    run->options.on_step = record_step;
    run->options.context = run;
    if (json)
        json_begin_object(json, NULL);
    if (json && run->trace)
        json_begin_array(json, "trace");
    run->result = sim_run(run->machine, &run->options);
    arena_free(&run->scratch);
    if (run->profile)
        profile_count_blits(run->profile, NULL, run->machine->arbiter.blit_cycles);
    if (!json) {
        run_print(run);
        return;
    }
    if (run->trace)
        json_end_array(json);
    run_write(run);
    json_end_object(json);
}
