/* The cycle-exact model of the GPU and DSP pipeline, stepped one instruction at a time.
 *
 * It knows timing and no values: the caller says where each instruction lies, whether a jump is
 * taken and whether an access leaves the chip. The state is small, holds no pointer and counts
 * time from the last issue, so it is copied by assignment, and equal futures mostly compare equal.
 */
#ifndef JAGAS_TIMING_PIPELINE_H
#define JAGAS_TIMING_PIPELINE_H

#include "isa/risc.h"

/* Timing outside the chip, in cycles; always an estimate. */
typedef struct Bus {
    uint8_t grant;    /* of asking before the bus is granted */
    uint8_t hold;     /* idle cycles through which it stays granted */
    uint8_t transfer; /* that one access takes it for */
} Bus;

extern const Bus bus_quiet;

typedef struct PipelineOp {
    RiscInsn insn;
    uint32_t address;     /* only its alignment matters */
    bool taken;           /* a jump that is taken: its slot comes next, and then its target */
    bool external;        /* an access that goes over the bus */
    uint8_t matrix_width; /* mmult */
} PipelineOp;

typedef struct Pipeline {
    uint8_t state[48];
} Pipeline;

/* An idle pipeline about to fetch its first instruction, which takes no cycles to arrive. */
void pipeline_start(Pipeline *pipeline, Chip chip, Bus bus);

/* Issues the next instruction. Returns the cycles from the last issue to this one: 1 when nothing
 * waits, and also for the first. Registers are those of the bank in use. */
unsigned pipeline_step(Pipeline *pipeline, const PipelineOp *op);

bool pipeline_equal(const Pipeline *a, const Pipeline *b);

#endif
