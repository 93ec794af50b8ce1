/* The hazards that a run meets. Those of timing come from the pipeline model, those of distance
 * from the table of pairs, and the rest from the values themselves. */
#include "sim/monitor.h"

#include <string.h>

#include "base/bits.h"

/* A pair with any other condition is about one register, and shows as a Race. */
static bool is_watched(const HazardPair *pair)
{
    return !(pair->when & ~(unsigned)WHEN_INTERRUPTS) && pair->id != HAZARD_MMULT_STALL &&
           (pair->plain.reported || pair->indexed.reported);
}

void monitor_start(Monitor *monitor)
{
    monitor->flags_producer = monitor->blit_starter = NO_INDEX;
    for (const HazardPair *pair = hazard_pairs; pair < hazard_pairs + HAZARD_PAIR_COUNT; pair++) {
        if (!is_watched(pair))
            continue;
        monitor->firsts |= pair->first;
        for (HazardClasses left = pair->first; left; left &= left - 1)
            monitor->seconds[bits_lowest(left)] |= pair->second;
    }
}

static void check_races(Monitor *monitor, const SimStep *step)
{
    static const struct {
        HazardId id;
        const char *message;
    } races[RACE_COUNT] = {
        [RACE_OVERWRITE] = {HAZARD_WAW_PENDING,
                            "an earlier load or div has yet to write this register"},
        [RACE_ADJACENT] = {HAZARD_WAW_ADJACENT,
                           "this lands together with the ALU's result, which wins"},
        [RACE_STORE_DATA] = {HAZARD_INDEXED_STORE,
                             "this stores its register before that is written"},
        [RACE_STORE_PORTS] = {HAZARD_INDEXED_STORE_PORTS, "this store finds no port for its data"},
        [RACE_DIVIDER] = {HAZARD_DIV_DIV, "this div leaves the divider no idle cycle"},
        [RACE_REMAINDER] = {HAZARD_DIV_REMAINDER, "this reads REMAIN during a divide"},
        [RACE_PRODUCT] = {HAZARD_MMULT_STALL,
                          "a product of this mmult waits, and skips an element"},
        [RACE_LATE_QUOTIENT] = {HAZARD_QUOTIENT_LATE,
                                "a load delays the quotient, so this reads the dividend"},
        [RACE_STALE_WRITE] = {HAZARD_DSP_EXTERNAL_WRITE,
                              "this writes the data of the store before it"},
    };
    for (unsigned left = step->issue.races; left; left &= left - 1) {
        unsigned race = bits_lowest(left);
        MONITOR_NOTE(monitor, finding_at(step, races[race].id, step->issue.rivals[race], true),
                     "%s", races[race].message);
    }
}

static HazardClasses classes_of(const Monitor *monitor, const MachineStep *does, uint64_t used)
{
    const Machine *machine = monitor->machine;
    int control = does->access.width ? machine_control_at(machine, does->access.address) : -1;
    bool in_handler = machine->flags & FLAGS_IMASK;
    unsigned context = (does->taken ? CONTEXT_TAKEN : 0U) |
                       (!in_handler && used & monitor->handlers_registers ? CONTEXT_SHARED : 0U);
    if (control == CONTROL_FLAGS && does->access.store) {
        uint32_t flags = machine_flags_after(machine, does->access.value);
        context |= flags_bank(flags) != machine_bank(machine) ? CONTEXT_SWITCHES : 0U;
        if (!in_handler && machine->flags & ~flags & chip_maps[machine->chip].enables)
            context |= CONTEXT_DISABLES;
    }
    return hazard_classes(does->insn, control < 0 ? 0 : CONTROL_BIT((unsigned)control), context);
}

static void check_pair(Monitor *monitor, const SimStep *step, HazardClasses classes,
                       unsigned distance)
{
    const Recent *first = &monitor->recent[distance];
    for (const HazardPair *pair = hazard_pairs; pair < hazard_pairs + HAZARD_PAIR_COUNT; pair++) {
        HazardWindow window = hazard_window(pair, first->classes, classes,
                                            first->interruptible ? WHEN_INTERRUPTS : 0);
        if (distance < window.reported && is_watched(pair))
            MONITOR_NOTE(monitor,
                         finding_at(step, pair->id, first->item, distance >= window.certain), "%s",
                         pair->message);
    }
}

/* A store to a control register has taken effect by the target of a taken jump, since the refill of
 * the queue lasts longer; so its hazards end there. */
static void check_pairs(Monitor *monitor, const SimStep *step, HazardClasses classes)
{
    enum {
        SETTLED = CLASS_FLAGS_STORE | CLASS_BANK_STORE | CLASS_DIVCTRL_STORE | CLASS_MTXC_STORE |
                  CLASS_MTXA_STORE | CLASS_MOD_STORE
    };
    for (unsigned distance = 0; distance < HAZARD_MAX_DISTANCE; distance++)
        if (classes & monitor->completing[distance])
            check_pair(monitor, step, classes, distance);
    for (unsigned i = HAZARD_MAX_DISTANCE - 1; i > 0; i--) {
        monitor->recent[i] = monitor->recent[i - 1];
        monitor->completing[i] = monitor->completing[i - 1];
    }
    monitor->recent[0] = (Recent){classes, step->item, machine_open_vectors(monitor->machine) != 0};
    monitor->completing[0] = 0;
    for (HazardClasses left = classes & monitor->firsts; left; left &= left - 1)
        monitor->completing[0] |= monitor->seconds[bits_lowest(left)];
    if (monitor->machine->target != NO_INDEX)
        for (unsigned i = 0; i < HAZARD_MAX_DISTANCE; i++)
            monitor->recent[i].classes &= ~(HazardClasses)SETTLED;
}

static void check_control(Monitor *monitor, const SimStep *step, int control)
{
    const MachineAccess *access = &step->does.access;
    const ChipMap *map = &chip_maps[monitor->machine->chip];
    const ChipMap *other = &chip_maps[!monitor->machine->chip];
    uint32_t value = access->value, matrix = value & ADDRESS_MASK;
    if (!access->store && control == CONTROL_PC)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_CONTROL_REGISTERS, NO_INDEX, false),
                     "a processor cannot load its own PC");
    if (!access->store)
        return;
    if (access->address == other->control + CONTROL_CTRL && !(value & CTRL_GO))
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_CONTROL_REGISTERS, NO_INDEX, true),
                     "this clears the %s's GO bit", other->name);
    if (control == CONTROL_FLAGS && value & FLAGS_DMAEN)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_DMAEN, NO_INDEX, false), "this sets DMAEN");
    if (control == CONTROL_MTXA && matrix >= MATRIX_REACH && matrix - map->ram >= MATRIX_REACH)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_MMULT_OPERANDS, NO_INDEX, false),
                     "MTXA cannot reach $%06X", (unsigned)matrix);
}

static void check_hidata(Monitor *monitor, const SimStep *step, int control)
{
    const MachineAccess *access = &step->does.access;
    bool phrase = access->external && access->width == 8, named = control == CONTROL_HIDATA;
    if (named && monitor->phrase_moving &&
        monitor->machine->now < monitor->machine->arbiter.end + !access->store)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_HIDATA, NO_INDEX, true),
                     "this uses HIDATA while a phrase is still on the bus");
    if (access->store ? named : phrase) {
        monitor->hidata_given = true;
        monitor->hidata_spoiled = false;
    } else if ((named || phrase) && monitor->hidata_spoiled) {
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_HIDATA, monitor->hidata_spoiler, false),
                     "an external load has overwritten HIDATA");
    } else if (access->external && !access->store && monitor->hidata_given) {
        monitor->hidata_spoiled = true;
        monitor->hidata_spoiler = step->item;
    }
    if (access->external)
        monitor->phrase_moving = phrase;
}

/* An address that nobody gave says nothing about the program. */
static void check_access(Monitor *monitor, const SimStep *step)
{
    const MachineAccess *access = &step->does.access;
    int control = machine_control_at(monitor->machine, access->address);
    if (monitor->machine->chip == CHIP_GPU)
        check_hidata(monitor, step, control);
    if (access->address_marks & MARKS_MADE_UP)
        return;
    if (!access->external && access->width != 4)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_LOCAL_NARROW_ACCESS, NO_INDEX, false),
                     "$%06X is local, so a whole long moves", (unsigned)access->address);
    else if (access->address % access->width)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_MISALIGNED_ACCESS, NO_INDEX, false),
                     "$%06X is no multiple of %d", (unsigned)access->address, access->width);
    if (control >= 0 || access->device)
        check_control(monitor, step, control);
}

static bool is_padded_for_main_ram(const Machine *machine)
{
    return machine->pc % 4 == 0 &&
           memory_read(&machine->memory, machine->pc + 2, 4) == RISC_NOP_WORD * 0x10001U;
}

static void check_operands(Monitor *monitor, const SimStep *step)
{
    const Machine *machine = monitor->machine;
    RiscInsn insn = step->does.insn;
    uint32_t d = machine->regs[step->does.d];
    if (machine->defined_flags != FLAG_ALL &&
        risc_flags_read(insn) & ~(unsigned)machine->defined_flags)
        MONITOR_NOTE(monitor,
                     finding_at(step, HAZARD_FLAGS_UNDEFINED, monitor->flags_producer, true),
                     "this uses a flag that is undefined");
    if (insn.op == RISC_MMULT && (machine->matrix_control & 15) < NARROWEST_MATRIX)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_MMULT_OPERANDS, NO_INDEX, false),
                     "MTXC gives a width of %u", (unsigned)machine->matrix_control & 15);
    if (insn.op == RISC_SAT32S && d != monitor->product &&
        machine->accumulator >> 32 != (d >> 31 ? 0xFF : 0))
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_SAT32S_STALE, NO_INDEX, false),
                     "this saturates by the top bits of another sum");
    if (step->fetched_externally && risc_is_jump(insn) && !is_padded_for_main_ram(machine))
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_JUMP_EXTERNAL, NO_INDEX, true),
                     "this jump is fetched from outside local RAM");
}

static uint64_t in_bank_order(const Machine *machine, RegSet set)
{
    return machine_bank(machine) ? set << BANK_SIZE | set >> BANK_SIZE : set;
}

/* A handler may clear IMASK before its last jump. */
static bool is_handlers_tail(Monitor *monitor)
{
    bool tail = monitor->returning;
    monitor->returning &= monitor->machine->target == NO_INDEX;
    return tail;
}

static void check_r30(Monitor *monitor, const SimStep *step, uint64_t reads, uint64_t writes)
{
    if (monitor->r30_lost && reads >> 30 & 1)
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_IRQ_REGISTERS, NO_INDEX, false),
                     "an interrupt has overwritten r30");
    if (writes >> 30 & 1) {
        monitor->r30_in_use = true;
        monitor->r30_lost = false;
    }
}

void monitor_hazards(Monitor *monitor, const SimStep *step)
{
    const Machine *machine = monitor->machine;
    const RiscInfo *info = risc_info(step->does.insn);
    uint64_t reads = in_bank_order(machine, risc_reads(step->does.insn));
    uint64_t writes = in_bank_order(machine, risc_writes(step->does.insn));
    if (monitor->multiplied)
        monitor->product = (uint32_t)machine->accumulator;
    monitor->multiplied = info->effects & EFFECT_WACC;

    check_races(monitor, step);
    check_pairs(monitor, step, classes_of(monitor, &step->does, reads | writes));
    check_operands(monitor, step);
    if (step->does.access.width)
        check_access(monitor, step);
    if (machine->flags & FLAGS_IMASK) {
        monitor->handlers_registers |= reads | writes;
        monitor->returning = machine->target == NO_INDEX;
    } else if (!is_handlers_tail(monitor)) {
        check_r30(monitor, step, reads, writes);
    }
    if (info->sets & FLAG_ALL)
        monitor->flags_producer = step->item;
}

void monitor_interrupt(Monitor *monitor, const SimStep *step)
{
    const MachineAccess *push = &step->entry.push;
    memset(monitor->completing, 0, sizeof monitor->completing);
    monitor->r30_lost = monitor->r30_in_use;
    if (!chip_in_ram(monitor->machine->chip, push->address))
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_IRQ_REGISTERS, NO_INDEX, false),
                     "the interrupt pushes its return address to $%06X, outside local RAM",
                     (unsigned)push->address);
}
