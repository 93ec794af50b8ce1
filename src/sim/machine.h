/* What a GPU or DSP program can see, and what each instruction does to it.
 *
 * Each instruction finishes before the next starts, so the values are those that the source means,
 * even where a hazard would spoil them on the chip. Of the devices there are the blitter and the
 * video counters; a store to any other changes nothing. sim/sim.h adds the timing. */
#ifndef JAGAS_SIM_MACHINE_H
#define JAGAS_SIM_MACHINE_H

#include "sim/arbiter.h"
#include "sim/blitter.h"
#include "sim/locate.h"

enum { BANK_SIZE = 32, REGISTER_COUNT = 2 * BANK_SIZE };
enum { VIDEO_HC = 0xF00004 }; /* VC is the next word */
enum { FLAGS_FIRST_ENABLE = 4 };

/* A load or store. */
typedef struct MachineAccess {
    uint32_t address, value;
    uint8_t width; /* as the instruction asked; 0 if it makes no access */
    uint8_t address_marks, value_marks;
    bool store;
    bool external;
    bool device; /* neither RAM, ROM nor a control register of this processor */

    /* Known once it is made. */
    bool starts_blit;
    bool varies; /* a load whose value changes with time */
} MachineAccess;

/* The bytes that it moves: local space has only longs. */
static inline unsigned access_width(const MachineAccess *access)
{
    return access->external ? access->width : 4;
}

/* The first of those. */
static inline uint32_t access_start(const MachineAccess *access)
{
    return unmirrored(access->address) & (0U - access_width(access));
}

typedef struct Machine {
    Chip chip;
    uint32_t pc;
    uint32_t regs[REGISTER_COUNT]; /* bank 0 first */
    uint32_t flags;                /* FLAGS as it reads; the FLAG_ bits are its lowest */
    uint32_t control;              /* the bits of CTRL that stay as written, but for GO */
    uint32_t high;                 /* G_HIDATA, or D_MOD */
    uint32_t remainder, matrix_control, matrix_address;
    uint64_t accumulator;
    bool fixed_point;
    bool running;    /* GO is set, and SINGLE_STEP is not */
    uint8_t latches; /* a bit for each vector whose interrupt is raised */

    /* The shadow of all that: MARK_ bits. */
    uint8_t marks[REGISTER_COUNT], flag_marks, accumulator_marks, high_marks, remainder_marks;
    uint8_t defined_flags; /* the FLAG_ bits that their last producer defines */

    uint64_t now;                  /* the cycle in which the next access takes effect */
    uint32_t target;               /* where control goes after this slot, or NO_INDEX */
    bool indivisible;              /* no interrupt may come before the next instruction */
    uint32_t near_start, near_end; /* a block that only stands for local RAM */
    Locator locator;
    Arbiter arbiter;
    Blitter blitter;
    Memory memory;
} Machine;

/* Running, at the base of local RAM. Registers and memory are zero, and marked as never set. */
Machine *machine_new(Arena *arena, Chip chip);
Machine *machine_copy(Arena *arena, const Machine *machine);

/* A machine at the start of one block, with all blocks at their addresses. Where they overlap, as
 * overlays do, that block wins, and then the earlier one. sim/link.h adds the 68000's sections. */
Machine *machine_for_block(Arena *arena, const Program *program, uint32_t block);

void machine_set_register(Machine *machine, unsigned reg, uint32_t value);

/* Memory as it is, without side effects. */
void machine_write(Machine *machine, uint32_t address, const void *bytes, size_t size);
void machine_read(const Machine *machine, uint32_t address, void *bytes, size_t size);

/* Whether anything was ever loaded or stored there. */
static inline bool machine_holds(const Machine *machine, uint32_t address)
{
    return memory_marks(&machine->memory, address, 1) & PLACE_FILLED;
}

/* Whether it is reached without the bus. */
static inline bool machine_is_local(const Machine *machine, uint32_t address)
{
    return chip_is_local(machine->chip, address) ||
           (address >= machine->near_start && address < machine->near_end);
}

/* The CONTROL_ register of this processor that the address is in, or -1. */
int machine_control_at(const Machine *machine, uint32_t address);

/* Fills in `external` and `device` from the address. */
void machine_classify(const Machine *machine, MachineAccess *access);
/* Makes a classified access, with its side effects. */
void machine_access(Machine *machine, MachineAccess *access);

/* The bank in use under those FLAGS: an interrupt forces 0. */
static inline unsigned flags_bank(uint32_t flags)
{
    return (flags & (FLAGS_REGPAGE | FLAGS_IMASK)) == FLAGS_REGPAGE;
}

static inline unsigned machine_bank(const Machine *machine)
{
    return flags_bank(machine->flags);
}

/* The index in `regs` of a bit of a RegSet. */
static inline unsigned machine_register(const Machine *machine, unsigned bit)
{
    return bit ^ BANK_SIZE * machine_bank(machine);
}

/* What FLAGS reads after a store of that value. */
uint32_t machine_flags_after(const Machine *machine, uint32_t value);

/* An instruction, and what it is about to do. */
typedef struct MachineStep {
    RiscInsn insn;
    uint32_t address;
    uint8_t s, d; /* the indices in `regs` of its two fields, used or not */
    bool taken;
    MachineAccess access;
} MachineStep;

/* The instruction at pc. Nothing changes yet, so that it can be timed and checked first. */
void machine_decode(const Machine *machine, MachineStep *step);
/* Executes it and moves pc on. */
void machine_execute(Machine *machine, MachineStep *step);

/* A bit for each vector whose interrupt would be taken, were it raised. */
unsigned machine_open_vectors(const Machine *machine);
/* Takes one: masks interrupts, pushes the return address less 2 through r31, and jumps. */
MachineAccess machine_interrupt(Machine *machine, unsigned vector);

#endif
