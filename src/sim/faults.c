/* The faults of rules/faults.def. A value that nobody gave says nothing about the program, so a run
 * on blank memory raises no alarm. */
#include "sim/monitor.h"

#include <string.h>

enum { CARTRIDGE_DEVICES = 0xDFFF00, WAVE_ROM = 0xF1D000, WAVE_ROM_END = 0xF1E000 };
enum { FIRST_PATIENCE = 8 };

static bool lacks_ram(uint32_t address)
{
    address = unmirrored(address);
    return (address >= MAIN_RAM_END && address < CARTRIDGE_DEVICES) ||
           (address >= chip_maps[CHIP_GPU].ram_end && address < chip_maps[CHIP_GPU].local_end) ||
           address >= chip_maps[CHIP_DSP].ram_end;
}

static void check_pointer(Monitor *monitor, const SimStep *step)
{
    const Machine *machine = monitor->machine;
    RiscInsn insn = step->does.insn;
    unsigned reg = risc_base(insn);
    if (!(machine->marks[machine_register(machine, reg)] & MARK_UNSET))
        reg = insn.src;
    MONITOR_NOTE(monitor, finding_at(step, FAULT_UNSET_POINTER, NO_INDEX, false),
                 "r%u was never set, or comes from a register that was not", reg);
}

static void check_store(Monitor *monitor, const SimStep *step)
{
    Machine *machine = monitor->machine;
    const MachineAccess *access = &step->does.access;
    uint32_t address = access->address;
    if (address >= BLITTER_START && address < BLITTER_END) {
        if (address != BLITTER_START + 4 * BLIT_STOP &&
            arbiter_blitter_is_busy(&machine->arbiter, machine->now))
            MONITOR_NOTE(monitor, finding_at(step, FAULT_BLITTER_BUSY, monitor->blit_starter, true),
                         "this writes a register of the blitter while that is busy");
        if (address == BLITTER_COMMAND)
            monitor->blit_starter = step->item;
    } else if (lacks_ram(address)) {
        MONITOR_NOTE(monitor, finding_at(step, FAULT_NO_MEMORY, NO_INDEX, false),
                     "there is no RAM at $%06X", (unsigned)address);
    } else if (!(access->address_marks & MARK_CODE) &&
               memory_marks(&machine->memory, unmirrored(address), access->width) &
                   PLACE_INSTRUCTION) {
        MONITOR_NOTE(monitor,
                     finding_at(step, FAULT_STORE_TO_CODE,
                                locate_address(&machine->locator, unmirrored(address)), true),
                     "this store lands on an instruction, at $%06X", (unsigned)address);
    }
}

static void check_sat8(Monitor *monitor, const SimStep *step, uint32_t value)
{
    if (value >> 16 && !(value & 0xFF00FF00) && (value & 0xFF) != 0xFF)
        MONITOR_NOTE(monitor, finding_at(step, FAULT_SAT8_MIDDLE_BYTE, NO_INDEX, true),
                     "this makes $%X of $%X, and not $FF", (unsigned)value & 0xFF, (unsigned)value);
}

void monitor_faults(Monitor *monitor, const SimStep *step)
{
    const Machine *machine = monitor->machine;
    const MachineStep *does = &step->does;
    const MachineAccess *access = &does->access;
    if (does->insn.op == RISC_DIV && !machine->regs[does->s] &&
        !(machine->marks[does->s] & MARK_BLANK))
        MONITOR_NOTE(monitor, finding_at(step, HAZARD_ZERO_DIVISOR, NO_INDEX, false),
                     "the divisor, r%d, is 0", does->insn.src);
    if (does->insn.op == RISC_SAT8 && !(machine->marks[does->d] & MARKS_MADE_UP))
        check_sat8(monitor, step, machine->regs[does->d]);
    if (access->address_marks & MARK_UNSET)
        check_pointer(monitor, step);
    if (!access->width || access->address_marks & MARK_UNSET)
        return;
    if (access->store && !(access->address_marks & MARK_BLANK))
        check_store(monitor, step);
    if (!access->store && access->address >= WAVE_ROM && access->address < WAVE_ROM_END &&
        !machine_holds(machine, access->address))
        MONITOR_NOTE(monitor, finding_at(step, FAULT_WAVE_ROM, NO_INDEX, false),
                     "the wave ROM reads as 0, since it was not given with --load");
}

/* Brent's cycle detection, over the states at taken jumps. */
bool monitor_is_stuck(Monitor *monitor, const SimStep *step)
{
    const Machine *machine = monitor->machine;
    const MachineAccess *access = &step->does.access;
    LoopState *loop = &monitor->loop;
    if (access->store || access->varies) {
        loop->pc = NO_INDEX;
        loop->jumps = 0;
        loop->patience = FIRST_PATIENCE;
    } else if (access->width ||
               (!loop->tests && step->does.taken && risc_flags_read(step->does.insn))) {
        loop->tests = true;
        loop->poll = finding_at(step, FAULT_ENDLESS_POLL, NO_INDEX, false);
        loop->polled = access->width ? access->address : NO_INDEX;
    }
    if (!step->does.taken)
        return false;
    if (loop->pc == machine->pc && loop->tests && loop->flags == machine->flags &&
        !memcmp(loop->regs, machine->regs, sizeof loop->regs))
        return true;
    if (++loop->jumps > loop->patience) {
        memcpy(loop->regs, machine->regs, sizeof loop->regs);
        loop->pc = machine->pc;
        loop->flags = machine->flags;
        loop->tests = false;
        loop->patience = 2 * loop->jumps;
        loop->jumps = 0;
    }
    return false;
}

void monitor_report_stuck(Monitor *monitor)
{
    uint32_t polled = monitor->loop.polled;
    const char *what = polled == NO_INDEX ? "a register"
                                          : arena_printf(monitor->machine->memory.arena, "$%06X",
                                                         (unsigned)polled);
    const char *why = (polled & ~3U) == VIDEO_HC ? "which counts only under --video"
                      : machine_open_vectors(monitor->machine)
                          ? "and no --interrupt raises one that is enabled"
                          : "which nothing in the run can change";
    MONITOR_NOTE(monitor, monitor->loop.poll, "this loop polls %s, %s", what, why);
}
