/* One instruction as the optimizer sees it, and the dependences between two of them. */
#ifndef JAGAS_OPT_OP_H
#define JAGAS_OPT_OP_H

#include "flow/flow.h"

/* What instructions depend through, besides registers and memory. */
enum {
    STATE_FLAGS = 1 << 0, /* an instruction whose flags nothing reads does not count as a writer */
    STATE_ACCUMULATOR = 1 << 1,
    STATE_DIVIDER = 1 << 2, /* the remainder is the last divide's */
    STATE_SHARED = 1 << 3,  /* what an interrupt handler can see: its registers, and memory */
};

enum {
    OP_LOAD = 1 << 0,
    OP_STORE = 1 << 1,
    OP_FAR = 1 << 2,      /* the access may go over the bus */
    OP_EXTERNAL = 1 << 3, /* it certainly does, and is timed so */
    OP_PLAIN = 1 << 4,    /* it reaches plain RAM, and no other load cares when */
    OP_BARRIER = 1 << 5,  /* it may read or change anything */
    OP_SYMBOLIC = 1 << 6, /* its operand is known only as the source's expression */
    OP_GUARD = 1 << 7,    /* on the DSP, it waits for a load, as an external store needs */
    OP_CONTROL = 1 << 8,  /* the access may reach the divider's or the bus's control registers */
    OP_ROAMED = 1 << 9,   /* the access has left its piece, so its rank says nothing of its order */
    OP_RETARGETED = 1 << 10, /* its `target` is not what the source names */
    OP_RENAMED = 1 << 11,    /* it writes another register than the source's */
    OP_ACCESS = OP_LOAD | OP_STORE,
};

typedef struct Op {
    RegSet reads, writes;
    RiscInsn insn;
    uint32_t site;   /* that it is a form or a copy of, or NO_INDEX */
    uint32_t target; /* the piece whose address a movei loads, or NO_INDEX */
    uint32_t home;   /* the piece that it started in */
    uint32_t rank;   /* its place in that piece's first order */
    uint16_t traits;
    uint8_t uses, changes; /* STATE_ bits */
    uint8_t tolerated;     /* the HAZARD_ bits that the source has here */
    uint8_t flags_live;    /* the FLAG_ bits that are read after it */
} Op;

/* The addresses that an access stays within. */
typedef struct Reach {
    uint32_t low, high;
} Reach;

/* What holds for the whole program. */
typedef struct Facts {
    const Flow *flow;
    Reach *reaches; /* for each site */
    bool *symbolic; /* for each site */
    bool has_sat32s, has_mmult, has_hidata;
} Facts;

void facts_gather(Arena *arena, const Flow *flow, Facts *facts);

Op op_from_site(const Facts *facts, uint32_t site);
/* An instruction that is no access, in the place of `model`, or of nothing if that is NULL. */
Op op_make(const Facts *facts, RiscInsn insn, const Op *model);
/* Changes the instruction to one of the same kind, with other registers or another constant. */
void op_rewrite(Op *op, RiscInsn insn);
/* Records which flags are read after it. */
void op_set_flags_live(Op *op, unsigned flags);

static inline bool op_sets_flags(const Op *op)
{
    return risc_info(op->insn)->sets != SETS_KEPT;
}

/* Whether the next instruction belongs to the same multiply group. */
static inline bool op_is_glued(const Op *op)
{
    return op->insn.op == RISC_IMULTN || op->insn.op == RISC_IMACN;
}

bool op_accesses_commute(const Facts *facts, const Op *first, const Op *second);

/* Whether `second`, which comes right after `first`, may go in front of it. Flags that nothing
 * reads are left aside: their writer must still not end up where other flags are live. */
static inline bool op_commutes(const Facts *facts, const Op *first, const Op *second)
{
    if (first->writes & (second->reads | second->writes) || first->reads & second->writes ||
        first->changes & (second->uses | second->changes) || first->uses & second->changes)
        return false;
    if (first->traits & (OP_ACCESS | OP_GUARD) && second->traits & OP_ACCESS)
        return op_accesses_commute(facts, first, second);
    return true;
}

/* Whether running it changes nothing but its register and the flags. */
bool op_is_pure(const Op *op);
/* Whether one of them can stand for both. */
bool op_same(const Op *a, const Op *b);

#endif
