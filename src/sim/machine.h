/* What a GPU or DSP program can see, and what each instruction does to it.
 *
 * Each instruction finishes before the next starts, so the values are those that the source means,
 * even where a hazard would spoil them on the chip. Devices are not emulated: a store to one
 * changes nothing, and the blitter is idle unless `blit_polls` says otherwise. sim/sim.h adds the
 * timing. */
#ifndef JAGAS_SIM_MACHINE_H
#define JAGAS_SIM_MACHINE_H

#include "program/program.h"

enum { PAGE_BITS = 12, BLITTER_COMMAND = 0xF02238, DEVICES_START = 0xF00000 };

/* A load or store that took place. */
typedef struct MachineAccess {
    uint32_t address, value;
    uint8_t width; /* as the instruction asked; 0 if it made no access */
    bool store;
    bool external;
    bool device; /* neither RAM, ROM nor a control register of this processor */
} MachineAccess;

typedef struct Machine {
    Arena *arena;
    Chip chip;
    uint32_t pc;
    uint32_t regs[64]; /* bank 0 first */
    uint32_t flags;    /* FLAGS as it reads; the FLAG_ bits are its lowest */
    uint32_t high;     /* G_HIDATA, or D_MOD */
    uint32_t remainder, matrix_control, matrix_address;
    uint64_t accumulator;
    bool fixed_point;
    bool running;        /* the GO bit */
    uint8_t latches;     /* a bit for each vector whose interrupt is raised */
    uint32_t blit_polls; /* reads of B_CMD that find the blitter busy after each command */

    /* Its own. */
    uint32_t polls;
    uint32_t target;               /* where control goes after this slot, or NO_INDEX */
    bool indivisible;              /* no interrupt may come before the next instruction */
    uint32_t near_start, near_end; /* a block with no origin, which stands for local RAM */
    struct MachinePage *pages[(ADDRESS_MASK >> PAGE_BITS) + 1];
} Machine;

/* Running, at the base of local RAM, with every register and all memory zero. */
Machine *machine_new(Arena *arena, Chip chip);

/* A machine at the start of one block, with all blocks at their addresses. Where they overlap, as
 * overlays do, that block wins, and then the earlier one. */
Machine *machine_for_block(Arena *arena, const Program *program, uint32_t block);

/* Memory as it is, without side effects. Addresses wrap at 24 bits; longs are big-endian. */
void machine_write(Machine *machine, uint32_t address, const void *bytes, size_t size);
void machine_read(const Machine *machine, uint32_t address, void *bytes, size_t size);
void machine_write_long(Machine *machine, uint32_t address, uint32_t value);
uint32_t machine_read_long(const Machine *machine, uint32_t address);
uint16_t machine_read_word(const Machine *machine, uint32_t address);
/* Whether anything was ever loaded or stored there. */
bool machine_holds(const Machine *machine, uint32_t address);
/* Whether it is reached without the bus. */
bool machine_is_local(const Machine *machine, uint32_t address);

/* The bank in use: an interrupt forces 0. */
static inline unsigned machine_bank(const Machine *machine)
{
    return (machine->flags & (FLAGS_REGPAGE | FLAGS_IMASK)) == FLAGS_REGPAGE;
}

/* The instruction at pc. */
RiscInsn machine_fetch(const Machine *machine);

/* Executes it and moves pc on. Returns whether it is a jump that is taken. */
bool machine_execute(Machine *machine, RiscInsn insn, MachineAccess *access);

/* The vector of the interrupt that would be taken now, or -1. */
int machine_pending_interrupt(const Machine *machine);
/* Takes it: masks interrupts, pushes the return address less 2 through r31, and jumps. */
void machine_interrupt(Machine *machine, int vector);

#endif
