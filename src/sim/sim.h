/* Runs a Machine on the pipeline model.
 *
 *     Machine *machine = machine_for_block(arena, program, 0);
 *     machine->regs[1] = 7;
 *     SimResult result = sim_run(machine, &(SimOptions){.log = true});
 */
#ifndef JAGAS_SIM_SIM_H
#define JAGAS_SIM_SIM_H

#include "sim/machine.h"
#include "timing/stalls.h"

/* About a second on the console. */
enum { SIM_DEFAULT_MAX_CYCLES = 25000000, SIM_VECTORS = 6 };

/* One instruction that ran. Culprits and rivals are addresses. */
typedef struct SimStep {
    uint32_t address;
    uint64_t cycle; /* of its issue; the first is 0 */
    RiscInsn insn;
    bool taken;
    MachineAccess access;
    Issue issue; /* RACE_REMAINDER only on a load of REMAIN */
} SimStep;

/* Zeroed, these run until the program stops, on the quiet bus. */
typedef struct SimOptions {
    const Bus *bus;
    uint64_t max_cycles;
    bool has_end;
    uint32_t end;                  /* stop before running the instruction at this address */
    uint32_t periods[SIM_VECTORS]; /* raise that interrupt every so many cycles; 0 for never */
    bool log;                      /* fill in SimResult.log */
    void (*on_step)(void *context, const SimStep *step); /* after each instruction, or NULL */
    void *context;
} SimOptions;

typedef enum {
    SIM_STOPPED, /* it cleared its GO bit */
    SIM_REACHED_END,
    SIM_LEFT, /* pc is an address at which nothing was loaded or stored */
    SIM_OUT_OF_CYCLES,
} SimEnd;

typedef struct SimResult {
    SimEnd end;
    uint64_t cycles; /* the last issue cycle plus 1 */
    uint64_t instructions, stalled, interrupts;
    uint64_t stalls[STALL_CAUSE_COUNT];
    uint32_t last;          /* the address of the last instruction */
    unsigned races;         /* a bit for each Race that occurred */
    bool estimate;          /* the bus was used, or an interrupt taken */
    VEC(MachineAccess) log; /* every store, and every load from a device; in the machine's arena */
} SimResult;

/* The store that clears GO is the last step. As on the chip, the instructions that issue before it
 * is served still take effect. */
SimResult sim_run(Machine *machine, const SimOptions *options);

#endif
