#include "sim/trial.h"

#include <string.h>

#include "sim/random.h"

enum { MOST_STORES = 1 << 21 };
/* A register written within so many instructions may be written on the other side of an interrupt
 * in the other version. */
enum { UNSETTLED = 64 };
/* Random registers that are pointers get so many bytes each, from this address on. */
enum { POINTER_BASE = 0x80000, POINTER_SPACING = 0x2000 };

/* What an interrupt found. */
typedef struct Interrupted {
    uint32_t regs[REGISTER_COUNT];
    uint8_t marks[REGISTER_COUNT], flag_marks, defined_flags;
} Interrupted;

typedef struct TrialRecorder {
    TrialRun *trial;
    const TrialPlan *plan;
    uint32_t since_store; /* instructions */
    uint64_t random, next_arrival;
    uint64_t main_steps, written_at[REGISTER_COUNT];
    Interrupted interrupted;
} TrialRecorder;

/* Small numbers make more tests true and more loops short. */
static void randomize(Machine *machine, const TrialPlan *plan)
{
    static const uint32_t masks[] = {UINT32_MAX, 3, 0xFF, 0x000F0FF8, 0x80FF00FF};
    uint64_t random = (uint64_t)plan->state << 32;
    uint32_t mask = masks[random_below(&random, COUNT_OF(masks))];
    bool pointers = random_below(&random, 3) == 0 || plan->only_pointers;
    machine->memory.seed = plan->state;
    machine->memory.mask = random_below(&random, 2) ? UINT32_MAX : mask;
    for (uint32_t reg = 0; reg < REGISTER_COUNT; reg++) {
        uint32_t bits = random_hash(++random);
        if (machine->marks[reg] & MARK_UNSET)
            machine->regs[reg] =
                pointers ? POINTER_BASE + POINTER_SPACING * reg + (bits & 0x3F8) : bits & mask;
    }
    if (!machine->flags)
        machine->flags = random_below(&random, FLAG_ALL + 1);
}

/* Whether a made-up address has led where the optimizer takes no unknown pointer to go. */
static bool is_wild_access(const Machine *machine, const MachineAccess *access)
{
    uint32_t address = unmirrored(access->address);
    return access->width && access->address_marks & MARKS_MADE_UP &&
           (access->address_marks & MARK_CODE || chip_is_control(machine->chip, address) ||
            memory_marks(&machine->memory, address & ~7U, 8) & PLACE_INSTRUCTION);
}

static bool is_wild(const Machine *machine, const SimStep *step)
{
    const MachineStep *does = &step->does;
    if (step->entry.vector != NO_VECTOR && step->entry.push.address_marks & MARKS_MADE_UP)
        return true;
    if (does->taken && does->insn.op == RISC_JUMP)
        return machine->marks[does->s] & MARKS_MADE_UP && machine_holds(machine, machine->target);
    return is_wild_access(machine, &does->access);
}

static bool is_private(const Program *program, const SimStep *step)
{
    VEC_EACH(const Hint, hint, program->hints)
        if (hint->kind == HINT_PRIVATE && (hint->whole_file || hint->item <= step->item) &&
            hint->registers >> risc_base(step->does.insn) & 1)
            return true;
    return false;
}

static bool is_compared(const TrialPlan *plan, const MachineAccess *access)
{
    return access->store &&
           !(plan->private_words.words && bitset_has(plan->private_words, access->address / 2));
}

static void record_store(TrialRecorder *recorder, const SimStep *step)
{
    TrialRun *trial = recorder->trial;
    const Machine *machine = trial->machine;
    const MachineAccess *access = &step->does.access;
    if (recorder->plan->find_private && is_private(machine->locator.program, step))
        bitset_add(recorder->plan->private_words, access->address / 2);
    if (!is_compared(recorder->plan, access))
        return;
    unsigned width = access_width(access);
    StoreMade store = {.address = access->address,
                       .value = width < 4 ? access->value & ((1U << 8 * width) - 1) : access->value,
                       .high = width > 4 ? machine->high : 0,
                       .item = step->item,
                       .width = access->width,
                       .in_handler = machine->flags & FLAGS_IMASK,
                       .incidental_address = access->address_marks & MARK_INCIDENTAL,
                       .incidental_value =
                           (access->value_marks | (width > 4 ? machine->high_marks : 0)) &
                           MARK_INCIDENTAL};
    if (machine_control_at(machine, access->address) == CONTROL_FLAGS) {
        store.value &= ~(uint32_t)FLAG_ALL; /* what uses those shows them */
        store.incidental_value = false;
    }
    VEC_PUSH(&trial->arena, trial->stores, store);
    recorder->since_store = 0;
    trial->cut |= trial->stores.count == MOST_STORES;
}

/* The instruction at which an interrupt comes differs between versions, so the flags and the
 * recently written registers are marked as incidental. */
static void mark_interrupted(TrialRecorder *recorder)
{
    Machine *machine = recorder->trial->machine;
    Interrupted *saved = &recorder->interrupted;
    memcpy(saved->regs, machine->regs, sizeof saved->regs);
    memcpy(saved->marks, machine->marks, sizeof saved->marks);
    saved->flag_marks = machine->flag_marks;
    saved->defined_flags = machine->defined_flags;
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        if (recorder->written_at[reg] &&
            recorder->written_at[reg] + UNSETTLED > recorder->main_steps)
            machine->marks[reg] |= reg == 31 ? 0 : MARK_INCIDENTAL;
    machine->flag_marks |= MARK_INCIDENTAL;
}

/* A register that the handler has left alone, or saved and restored, gets its marks back. */
static void restore_marks(TrialRecorder *recorder)
{
    Machine *machine = recorder->trial->machine;
    const Interrupted *saved = &recorder->interrupted;
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        if (machine->regs[reg] == saved->regs[reg])
            machine->marks[reg] = saved->marks[reg];
    machine->flag_marks = saved->flag_marks;
    machine->defined_flags = saved->defined_flags;
}

static void record_step(void *context, const SimStep *step)
{
    TrialRecorder *recorder = context;
    TrialRun *trial = recorder->trial;
    Machine *machine = trial->machine;
    const RiscInfo *info = risc_info(step->does.insn);
    bool in_handler = machine->flags & FLAGS_IMASK;
    if (step->entry.vector != NO_VECTOR) {
        VEC_PUSH(&trial->arena, trial->arrivals,
                 (InterruptTime){trial->stores.count, recorder->since_store, step->entry.vector});
        trial->timed = true;
    }
    recorder->since_store++;
    recorder->main_steps += !in_handler;
    trial->timed |= step->does.access.varies;
    trial->cut |= recorder->plan->state && is_wild(machine, step);
    if (!trial->cut && step->does.access.store)
        record_store(recorder, step);
    if (info->effects & EFFECT_WD) {
        trial->writers[step->does.d] = step->item;
        recorder->written_at[step->does.d] = in_handler ? 0 : recorder->main_steps;
    }
    if (info->sets & FLAG_ALL)
        trial->flags_writer = step->item;
    if (step->ends_handler) {
        restore_marks(recorder);
        recorder->next_arrival = 0;
    }
    machine->running &= !trial->cut;
}

/* No interrupt comes between a jump and its slot, so a store in the slot counts as next. */
static bool store_comes_next(const TrialRecorder *recorder)
{
    const Machine *machine = recorder->trial->machine;
    MachineStep step;
    machine_decode(machine, &step);
    if (!risc_is_jump(step.insn))
        return is_compared(recorder->plan, &step.access);
    uint16_t slot = (uint16_t)memory_read(&machine->memory, machine->pc + 2, 2);
    return risc_info(risc_decode(machine->chip, slot))->unit == UNIT_STORE;
}

static int replay_interrupt(TrialRecorder *recorder, unsigned open, bool *later)
{
    const TrialRun *trial = recorder->trial;
    const Schedule *schedule = recorder->plan->schedule;
    const InterruptTime *next =
        trial->arrivals.count < schedule->count ? &schedule->at[trial->arrivals.count] : NULL;
    *later = next && next->stores <= trial->stores.count && open >> next->vector & 1;
    if (!*later || (next->stores == trial->stores.count &&
                    recorder->since_store < next->instructions && !store_comes_next(recorder)))
        return NO_VECTOR;
    return next->vector;
}

/* Of any vector that is enabled and has code, and some time after the last handler has ended. */
static int random_interrupt(TrialRecorder *recorder, unsigned open, uint64_t cycle, bool *later)
{
    const Machine *machine = recorder->trial->machine;
    for (unsigned vector = 0; vector < SIM_VECTORS; vector++)
        if (!machine_holds(machine, chip_maps[machine->chip].ram + VECTOR_BYTES * vector))
            open &= ~(1U << vector);
    *later = open != 0;
    if (!recorder->next_arrival) {
        uint32_t longest = 32U << random_hash(recorder->plan->noise) % 6;
        recorder->next_arrival = cycle + 1 + random_below(&recorder->random, longest);
    }
    if (!open || cycle < recorder->next_arrival)
        return NO_VECTOR;
    for (uint32_t skip = random_below(&recorder->random, bits_count(open)); skip; skip--)
        open &= open - 1;
    return (int)bits_lowest(open);
}

static int choose_interrupt(void *context, unsigned open, uint64_t cycle, bool *later)
{
    TrialRecorder *recorder = context;
    Machine *machine = recorder->trial->machine;
    int vector = recorder->plan->schedule ? replay_interrupt(recorder, open, later)
                 : recorder->plan->noise  ? random_interrupt(recorder, open, cycle, later)
                                          : sim_first_vector(machine->latches & open);
    if (vector != NO_VECTOR) {
        machine->latches |= (uint8_t)(1U << vector);
        mark_interrupted(recorder);
    }
    return vector;
}

void sim_run_trial(TrialRun *trial, Arena *arena, const RunVersion *version, const TrialPlan *plan)
{
    *trial = (TrialRun){.arena = arena_scratch(arena), .flags_writer = NO_INDEX};
    memset(trial->writers, 0xFF, sizeof trial->writers);
    trial->machine = machine_copy(&trial->arena, version->start);
    if (plan->state)
        randomize(trial->machine, plan);
    TrialRecorder recorder = {.trial = trial, .plan = plan, .random = (uint64_t)plan->noise << 32};
    SimOptions options = version->options;
    options.max_cycles = trial->max_cycles = plan->max_cycles;
    options.masters.noise = plan->noise;
    options.on_step = record_step;
    options.choose_interrupt = choose_interrupt;
    options.context = &recorder;
    trial->result = sim_run(trial->machine, &options);
}
