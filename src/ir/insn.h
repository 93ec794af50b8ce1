/* One instruction of the flow graph, with all that it depends through. It is flat, so that the
 * scheduler moves and copies it by assignment. */
#ifndef JAGAS_IR_INSN_H
#define JAGAS_IR_INSN_H

#include "base/arena.h"
#include "hazard/pairs.h"
#include "timing/pipeline.h"

typedef struct Graph Graph;

/* The state that instructions depend through, besides registers and memory. */
enum {
    RESOURCE_FLAGS = 1 << 0, /* flags that nothing reads do not count as written */
    RESOURCE_ACCUMULATOR = 1 << 1,
    RESOURCE_REMAINDER = 1 << 2,
    RESOURCE_DIVCTRL = 1 << 3,
    RESOURCE_MATRIX = 1 << 4, /* MTXC and MTXA */
    RESOURCE_MODULO = 1 << 5,
    RESOURCE_HIDATA = 1 << 6,
    RESOURCE_CHANNEL = 1 << 7, /* the registers and memory through which a handler is signalled */
};

enum {
    INSN_LOAD = 1 << 0,
    INSN_STORE = 1 << 1,
    INSN_FAR = 1 << 2,      /* the access may go over the bus */
    INSN_EXTERNAL = 1 << 3, /* it certainly does */
    INSN_PLAIN = 1 << 4,    /* it reaches plain RAM, and nobody can tell when */
    INSN_BARRIER = 1 << 5,  /* it may read or change anything */
    INSN_SHARED = 1 << 6,   /* a handler may see or change one of its registers */
    INSN_SYMBOLIC = 1 << 7, /* its operand is the source's expression */
    INSN_SLOT_NOP = 1 << 8, /* it stands for an empty delay slot */
    INSN_HELD = 1 << 9,     /* it keeps the exact timing that it has in the source */
    INSN_ACCESS = INSN_LOAD | INSN_STORE,
};

typedef struct Insn {
    RegSet reads, writes;
    RiscInsn code;
    uint32_t word;   /* of the source: what it is a form or a copy of, or stands in for */
    uint32_t target; /* the basic block whose address it makes, or NO_INDEX */
    HazardClasses classes;
    uint32_t home; /* the basic block that it was in when scheduling began... */
    uint16_t rank; /* ...and its place there */
    uint16_t traits;
    uint8_t uses, changes; /* RESOURCE_ bits */
    uint8_t flags_live;    /* the FLAG_ bits that are read after it */
    uint8_t moved_by;      /* 1 more than the rule that last moved or renamed it, or 0 */
} Insn;

typedef VEC(Insn) InsnList;

/* The source's instruction, with what the analysis has found so far. */
Insn insn_from_word(const Graph *graph, uint32_t index);
/* An instruction that is no access, in the place of `model`. */
Insn insn_make(const Graph *graph, RiscInsn code, const Insn *model);
/* Gives it other registers, another constant or another address mode. */
void insn_rewrite(const Graph *graph, Insn *insn, RiscInsn code);
/* Records which flags are read after it. */
void insn_set_flags_live(Insn *insn, unsigned flags);

/* Whether it is timed as going over the bus. An unknown address is not, unless the access is
 * narrow: local RAM has only longs. */
static inline bool insn_is_timed_external(const Insn *insn)
{
    return insn->traits & INSN_EXTERNAL ||
           (insn->traits & INSN_FAR && risc_info(insn->code)->width != 4);
}

/* What the pipeline model needs to issue it at an address, as a jump that is not taken. */
PipelineOp insn_timed(const Graph *graph, const Insn *insn, uint32_t address);

static inline bool insn_is_jump(const Insn *insn)
{
    return risc_is_jump(insn->code);
}

static inline bool insn_sets_flags(const Insn *insn)
{
    return risc_info(insn->code)->sets != SETS_KEPT;
}

/* Whether the flags from before it are surely gone after it. */
static inline bool insn_kills_flags(const Insn *insn)
{
    return insn_sets_flags(insn) && risc_info(insn->code)->sets != SETS_DISPUTED;
}

/* Whether the next instruction belongs to the same multiply group. */
static inline bool insn_is_glued(const Insn *insn)
{
    return insn->code.op == RISC_IMULTN || insn->code.op == RISC_IMACN;
}

/* Whether it is half of a move pc and the step that makes an address of it. */
static inline bool insn_is_pc_relative(const Insn *insn)
{
    return insn->code.op == RISC_MOVEPC ||
           (insn->target != UINT32_MAX && insn->code.op != RISC_MOVEI);
}

/* Whether running it changes nothing but its register and the flags. */
bool insn_is_pure(const Insn *insn);
/* Whether one of them can stand for both. */
bool insn_same(const Insn *a, const Insn *b);

#endif
