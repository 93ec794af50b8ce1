/* Feeds what the machine executes to the pipeline model, and raises the interrupts. */
#include "sim/sim.h"

#include "sim/monitor.h"
#include "sim/random.h"

enum { BLITTER_VECTOR = 4 };
enum { STEAL_SPACING = 2 * HAZARD_MAX_DISTANCE }; /* instructions: safe distances allow for one */

typedef struct Simulator {
    Machine *machine;
    const SimOptions *options;
    SimResult result;
    Watch watch;
    Monitor monitor;
    uint64_t due[SIM_VECTORS], next_due;
    unsigned periodic;  /* a bit for each vector with a period */
    bool awaits_blit;   /* the end of a blit has yet to raise its interrupt */
    bool may_interrupt; /* one can come without a further store */
    uint64_t random, next_steal;
} Simulator;

static void grant_bus(void *context, const PipelineOp *op, unsigned asked, BusGrant *grant)
{
    Simulator *run = context;
    BusModel model = (BusModel)run->watch.pipeline.bus.model;
    arbiter_grant(&run->machine->arbiter, run->machine->chip, run->result.cycles + asked - 1,
                  model == BUS_FIGURES ? NO_PAGE : bus_page(op->target), grant);
    run->result.estimate |= model != BUS_QUIET;
}

static PipelineOp op_of(const Machine *machine, const MachineStep *step)
{
    PipelineOp op = {.insn = step->insn,
                     .address = step->address,
                     .taken = step->taken,
                     .external = step->access.external,
                     .matrix_width = (uint8_t)(machine->matrix_control & 15),
                     .has_target = true,
                     .target = step->access.address};
    if (machine->target != NO_INDEX && step->access.store)
        op.following = (uint16_t)memory_read(&machine->memory, step->address + 2, 2);
    return op;
}

static void count_issue(SimResult *result, const Issue *issue)
{
    result->cycles += issue->cycles;
    result->stalled += issue->stalled;
    for (unsigned i = 0; i < issue->count; i++)
        result->stalls[issue->stalls[i].cause] += issue->stalls[i].cycles;
}

static void time_instruction(Simulator *run, SimStep *step)
{
    Machine *machine = run->machine;
    SimResult *result = &run->result;
    PipelineOp op = op_of(machine, &step->does);
    if (result->instructions == run->next_steal) {
        watch_steal_cycle(&run->watch);
        run->next_steal += STEAL_SPACING + random_below(&run->random, 2 * STEAL_SPACING);
    }
    watch_step(&run->watch, &op, step->item, &step->issue);
    step->fetched_externally = !machine_is_local(machine, op.address);
    if (step->fetched_externally && result->instructions)
        watch_fetch_externally(&run->watch, &op, &step->issue);
    if (step->issue.races && machine_control_at(machine, op.target) != CONTROL_DIVIDE)
        step->issue.races &= ~(1U << RACE_REMAINDER);
    count_issue(result, &step->issue);
    step->cycle = result->cycles - 1;
    result->estimate |= step->fetched_externally;
    machine->now = op.external ? machine->arbiter.accepted : step->cycle + cycles_to_serve(op.insn);
}

static void run_instruction(Simulator *run, SimStep *step)
{
    Machine *machine = run->machine;
    const MachineAccess *access = &step->does.access;
    uint32_t flags = machine->flags;
    machine_decode(machine, &step->does);
    step->item = locate_next(&machine->locator, machine->pc, &step->does.insn);
    time_instruction(run, step);
    if (step->entry.vector != NO_VECTOR)
        monitor_interrupt(&run->monitor, step);
    monitor_hazards(&run->monitor, step);
    monitor_faults(&run->monitor, step);
    machine_execute(machine, &step->does);
    if (machine_bank(machine) != flags_bank(flags))
        watch_switch_bank(&run->watch);
    step->ends_handler = flags & ~machine->flags & FLAGS_IMASK;
    run->awaits_blit |= access->starts_blit && machine->chip == CHIP_GPU;
    run->result.last = step->does.address;
    run->result.instructions++;
    if (run->periodic && access->width &&
        machine_control_at(machine, access->address) == CONTROL_CTRL)
        step->does.access.varies = !access->store; /* it shows the latches */
}

/* The interrupt unit feeds the pipeline these in place of code (Jaguar Technical Reference Manual,
 * revision 8, p. 39). Returns their cycles. */
static unsigned time_interrupt_entry(Simulator *run)
{
    static const RiscInsn entry[] = {
        {RISC_SUBQT, 4, 31, 0}, {RISC_MOVEPC, 0, 30, 0}, {RISC_STORE, 31, 30, 0},
        {RISC_MOVEI, 0, 30, 0}, {RISC_JUMP, 30, 0, 0},   {RISC_NOP, 0, 0, 0},
    };
    uint32_t address = run->machine->pc;
    unsigned cycles = 0;
    for (size_t i = 0; i < COUNT_OF(entry); address += risc_size(entry[i++])) {
        PipelineOp op = {.insn = entry[i], .address = address, .taken = entry[i].op == RISC_JUMP};
        Issue issue;
        watch_step(&run->watch, &op, NO_CULPRIT, &issue);
        count_issue(&run->result, &issue);
        cycles += issue.work + issue.stalled;
    }
    return cycles;
}

static void raise_periodic(Simulator *run)
{
    run->next_due = UINT64_MAX;
    for (unsigned vector = 0; vector < SIM_VECTORS; vector++) {
        uint32_t period = run->options->periods[vector];
        if (!period)
            continue;
        uint64_t due = (run->result.cycles / period + 1) * period;
        if (run->due[vector] && due > run->due[vector])
            run->machine->latches |= (uint8_t)(1U << vector);
        run->due[vector] = due;
        run->periodic |= 1U << vector;
        if (due < run->next_due)
            run->next_due = due;
    }
}

/* A blit that ends while its interrupt is off raises none. */
static void raise_blitters(Simulator *run)
{
    Machine *machine = run->machine;
    if (arbiter_blitter_is_busy(&machine->arbiter, run->result.cycles))
        return;
    run->awaits_blit = false;
    if (machine->flags & 1U << (FLAGS_FIRST_ENABLE + BLITTER_VECTOR))
        machine->latches |= 1U << BLITTER_VECTOR;
}

static int next_interrupt(Simulator *run)
{
    const Machine *machine = run->machine;
    unsigned open = machine_open_vectors(machine);
    if (run->result.cycles >= run->next_due)
        raise_periodic(run);
    if (run->awaits_blit)
        raise_blitters(run);
    if (machine->indivisible)
        return NO_VECTOR;
    run->may_interrupt = open & (run->periodic | (unsigned)run->awaits_blit << BLITTER_VECTOR);
    if (open && run->options->choose_interrupt)
        return run->options->choose_interrupt(run->options->context, open, run->result.cycles,
                                              &run->may_interrupt);
    return sim_first_vector(machine->latches & open);
}

static void serve_interrupt(Simulator *run, SimEntry *entry)
{
    entry->vector = next_interrupt(run);
    if (entry->vector == NO_VECTOR)
        return;
    if (machine_bank(run->machine))
        watch_switch_bank(&run->watch);
    entry->cycles = time_interrupt_entry(run);
    entry->push = machine_interrupt(run->machine, (unsigned)entry->vector);
    run->monitor.loop.pc = NO_INDEX;
    run->result.interrupts++;
    run->result.estimate = true;
}

static void run_behind_stop(Simulator *run, RiscInsn store)
{
    Machine *machine = run->machine;
    for (unsigned cycle = 0; machine_holds(machine, machine->pc);) {
        MachineStep step;
        machine_decode(machine, &step);
        PipelineOp op = op_of(machine, &step);
        cycle += pipeline_step(&run->watch.pipeline, &op);
        if (cycle > cycles_to_serve(store))
            break;
        machine_execute(machine, &step);
    }
}

static SimEnd run_to_end(Simulator *run, uint64_t limit)
{
    const SimOptions *options = run->options;
    Machine *machine = run->machine;
    SimStep step;
    while (machine->running) {
        if (options->has_end && machine->pc == options->end && run->result.instructions)
            return SIM_REACHED_END;
        if (run->result.cycles >= limit)
            return SIM_OUT_OF_CYCLES;
        serve_interrupt(run, &step.entry);
        if (!machine_holds(machine, machine->pc))
            return SIM_LEFT;
        run_instruction(run, &step);
        if (options->on_step)
            options->on_step(options->context, &step);
        if (!machine->running)
            run_behind_stop(run, step.does.insn);
        if (monitor_is_stuck(&run->monitor, &step) && !run->may_interrupt) {
            monitor_report_stuck(&run->monitor);
            return SIM_ENDLESS;
        }
    }
    return machine->control & CTRL_SINGLE_STEP ? SIM_PAUSED : SIM_STOPPED;
}

SimResult sim_run(Machine *machine, const SimOptions *options)
{
    uint64_t limit = options->max_cycles ? options->max_cycles : SIM_DEFAULT_MAX_CYCLES;
    uint32_t noise = options->masters.noise;
    Simulator run = {.machine = machine, .options = options, .random = noise};
    run.next_steal = noise && random_below(&run.random, 2)
                         ? random_below(&run.random, STEAL_SPACING)
                         : UINT64_MAX;
    run.monitor = (Monitor){.machine = machine, .findings = &run.result.findings};
    monitor_start(&run.monitor);
    arbiter_start(&machine->arbiter, options->masters);
    machine->blitter.units = limit > FRAME_CYCLES ? limit : FRAME_CYCLES;
    watch_start(&run.watch, machine->chip, options->bus ? *options->bus : bus_quiet);
    run.watch.arbiter = grant_bus;
    run.watch.context = &run;
    if (machine_bank(machine))
        watch_switch_bank(&run.watch);
    run.result.end = run_to_end(&run, limit);
    arbiter_finish(&machine->arbiter,
                   run.result.end == SIM_OUT_OF_CYCLES ? run.result.cycles : limit);
    run.result.estimate |= machine->arbiter.disturbed;
    return run.result;
}
