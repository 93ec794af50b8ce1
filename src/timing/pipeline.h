/* The cycle-exact model of the GPU and DSP pipeline, stepped one instruction at a time.
 *
 * It knows timing and no values: the caller says where each instruction lies, whether a jump is
 * taken and whether an access leaves the chip. The state is small, holds no pointer and counts
 * time from the last issue, so it is copied by assignment, and equal futures mostly compare equal.
 * timing/stalls.h steps the same model and also says why each instruction waited.
 */
#ifndef JAGAS_TIMING_PIPELINE_H
#define JAGAS_TIMING_PIPELINE_H

#include "isa/risc.h"
#include "timing/bus.h"

/* mmult: the least width that works, and the bytes of local RAM that MTXA can address. */
enum { NARROWEST_MATRIX = 3, MATRIX_REACH = 0x1000 };

/* From the issue of a load or store to the cycle in which it is served. */
static inline unsigned cycles_to_serve(RiscInsn access)
{
    return risc_is_indexed(access) ? SERVED_INDEXED : SERVED_PLAIN;
}

typedef struct PipelineOp {
    RiscInsn insn;
    uint32_t address;     /* only its alignment matters */
    bool taken;           /* a jump that is taken: its slot comes next, and then its target */
    bool external;        /* an access that goes over the bus */
    uint8_t matrix_width; /* mmult; 0 is 16, as in MTXC */
    /* The next word in memory. It matters only to an indexed store in the slot of a taken jump,
     * which can pull that word into decode, where it waits although it never runs. */
    uint16_t following;
    /* Where an external access goes, if known. Otherwise it is taken to reach DRAM, in a page of
     * its own for each address register. */
    bool has_target;
    uint32_t target;
} PipelineOp;

/* The start of the cycle in which the next instruction is first in decode. The fields are private.
 * Registers are tags (timing/cycle.h), and whatever is not in use is 0. */
typedef struct Pipeline {
    uint16_t owed;   /* cycles since the one after the last issue */
    uint16_t page;   /* of DRAM: the open one */
    uint16_t wait;   /* what is left of the latest external access's wait for the bus */
    uint8_t fetch;   /* the prefetch queue */
    uint8_t slot;    /* set behind a taken jump */
    uint8_t landing; /* the register that is written now, or a mark for two */
    uint8_t alu;     /* the register that the ALU is computing */
    uint8_t flags;   /* the ALU is computing flags */
    uint8_t access_left, access, access_kind;
    uint8_t background; /* any field from here to `retiring` is set */
    uint8_t delayed_load;
    uint8_t divide_left, quotient, delayed_quotient;
    uint8_t gate, transfer, held, transfer_left;
    uint8_t loads[2], arrival[2], arrived, retiring;
    Bus bus;
    uint8_t ticks, clock; /* 1 if the 68000's phase counts; the last issue's parity against it */
    uint8_t chip, bank, unused[2];
} Pipeline;

/* An idle pipeline about to fetch its first instruction, which takes no cycles to arrive. It is in
 * bank 0, which only mmult cares about. */
void pipeline_start(Pipeline *pipeline, Chip chip, Bus bus);

/* Issues the next instruction. Returns the cycles from the last issue to this one: 1 when nothing
 * waits, and also for the first. Registers are those of the bank in use. */
unsigned pipeline_step(Pipeline *pipeline, const PipelineOp *op);

/* The cycles beyond 1 that the next step takes whatever it issues: a movei's data words, an
 * mmult's products, a refill of the queue. */
static inline unsigned pipeline_owed(const Pipeline *pipeline)
{
    return pipeline->owed;
}

/* The store that was just stepped selects the other register bank. */
void pipeline_switch_bank(Pipeline *pipeline);

/* A Pipeline has no padding, so its bytes may also be hashed. */
bool pipeline_equal(const Pipeline *a, const Pipeline *b);

#endif
