/* The dependences within a basic block, by kind. Whether two instructions may change places is the
 * optimizer's own judgement (opt/op.h); this only names the reason. */
#ifndef JAGAS_DIFF_DEPEND_H
#define JAGAS_DIFF_DEPEND_H

#include "opt/op.h"
#include "timing/pipeline.h"

typedef enum {
    DEPEND_NONE,
    DEPEND_DATA,   /* the second reads a register that the first writes */
    DEPEND_FLAGS,  /* the same for the flags */
    DEPEND_STATE,  /* the accumulator, the divider, a handler's registers, or flags overwritten */
    DEPEND_MEMORY, /* two accesses that must keep their order */
    DEPEND_OUTPUT, /* both write a register */
    DEPEND_ANTI,   /* the second overwrites a register that the first reads */
    DEPEND_KINDS
} DependKind;

typedef struct Dependences {
    Facts facts;
    uint8_t *flags_out; /* for each node, the FLAG_ bits that are read after it */
} Dependences;

Dependences depend_open(Arena *arena, const Flow *flow);

/* The instructions of a node, in order. */
Op *depend_ops(Arena *arena, const Dependences *dependences, uint32_t node);

/* The strongest reason why `second` may not go in front of `first`. */
DependKind depend_kind(const Facts *facts, const Op *first, const Op *second);

/* The least cycles from the issue of one to that of the other, on the pipeline model. */
unsigned depend_latency(const Flow *flow, Bus bus, const Op *first, const Op *second);

#endif
