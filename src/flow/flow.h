/* Where control can go in a program, what the registers hold, and which addresses are observed.
 *
 * The analysis runs over *sites*, one for each word of each block, so that it can follow control
 * into data. What it cannot understand makes an entry with unknown registers, or freezes the
 * words that could be affected; it never fails. Code that nothing reaches is analysed too, as if
 * it were entered from outside. jagas(7) lists the assumptions. */
#ifndef JAGAS_FLOW_FLOW_H
#define JAGAS_FLOW_FLOW_H

#include "flow/value.h"
#include "program/program.h"

/* A larger block is not analysed: it has no sites but its end. */
enum { FLOW_MAX_BLOCK_BYTES = 128 * 1024 };

/* Why a word must stay as it is. */
typedef enum {
#define FREEZE(id, name, reason) FREEZE_##id,
#include "freezes.def"
#undef FREEZE
    FREEZE_COUNT
} Freeze;

const char *freeze_name(Freeze freeze);
const char *freeze_reason(Freeze freeze);

typedef enum { BANK_0, BANK_1, BANK_EITHER } Bank;

enum { MODE_MAIN = 1, MODE_HANDLER = 2 };

typedef struct FlowState {
    Value regs[64]; /* as in a RegSet: the bank in use first */
    Value mtxc;     /* as last stored */
    uint8_t bank;   /* Bank */
    uint8_t modes;  /* MODE_ bits: what may be running */
} FlowState;

/* What a load or store may reach. */
typedef struct Access {
    Value address;
    bool may_be_local, may_be_external; /* both, when the address is unknown */
    bool may_be_control;
    bool plain;         /* known to be plain RAM */
    int8_t control;     /* the CONTROL_ register, when the address is exactly one; else -1 */
    uint32_t low, high; /* the address's bounds, narrowed by the trips of a counted loop */
    uint32_t apart;     /* the base registers that a hint says it never overlaps */
} Access;

typedef struct Site {
    uint32_t item; /* that holds the word; the ITEM_END for the last site of a block */
    uint32_t block;
    uint32_t address; /* without an origin, where the block is taken to run */
    uint32_t node;    /* the one that runs it, other than as a slot if both; or NO_INDEX */
    uint32_t routine; /* or NO_INDEX */
    RiscInsn insn;    /* valid where `starts` or `runs` */
    bool starts;      /* an instruction of the source begins here */
    bool runs;        /* as an instruction */
    bool slot;        /* it runs as a delay slot */
    bool leader;      /* control may arrive other than from above, or a value names the place */
    bool entry;       /* from unseen code */
    bool orphan;      /* an entry only because nothing else reaches it */
    bool stops;       /* a store that clears GO */
    bool may_switch;  /* a store after which the other bank may be in use */
    bool switches;    /* certainly */
    bool pinned;      /* its address must not change */
    uint8_t freeze;   /* Freeze */
    uint8_t bank;     /* Bank */
    uint8_t modes;
    uint8_t matrix_width; /* of an mmult, or 0 if unknown */
    Value s, d;           /* before it runs, the registers in its two fields, used or not */
    Access access;
    RegSet shared;  /* the registers that a handler may touch while this runs */
    RegSet scratch; /* by a hint */
} Site;

typedef enum {
    EDGE_FALL,
    EDGE_JUMP,
    EDGE_CALL,
    EDGE_RETURN,
} EdgeKind;

typedef struct FlowEdge {
    EdgeKind kind;
    uint32_t from, to; /* nodes */
} FlowEdge;

/* A basic block. If it has a jump, that and its slot are its last two sites. */
typedef struct FlowNode {
    VEC(uint32_t) sites;
    VEC(FlowEdge) out, in;
    const FlowState *state;   /* at its start */
    uint32_t jump;            /* a site, or NO_INDEX */
    uint32_t resume;          /* for a call, the node that it returns to; or NO_INDEX */
    uint32_t loop;            /* the innermost, or NO_INDEX */
    bool leaves;              /* control may go on to unseen code */
    bool stops;               /* it ends with a stop and the instructions that issue behind it */
    bool resumes_interrupted; /* its jump is the return from an interrupt */
} FlowNode;

/* Loops are found within routines: a call counts as a step to the node that it returns to. */
typedef struct FlowLoop {
    uint32_t head;
    uint32_t parent;       /* or NO_INDEX */
    uint32_t depth;        /* from 1 */
    VEC(uint32_t) nodes;   /* in address order, with those of inner loops */
    VEC(uint32_t) latches; /* the nodes that go back to the head */
    uint32_t trips;   /* the most passes, when a counter that starts constant fixes it; else 0 */
    uint32_t counter; /* then the site that steps it */
    uint32_t hinted_trips; /* or 0 */
    bool polls;            /* its exit may depend on a load from a fixed address */
} FlowLoop;

typedef struct FlowRoutine {
    const char *name;    /* its label, or NULL */
    uint32_t first, end; /* sites */
} FlowRoutine;

typedef struct FlowInterrupts {
    bool on;
    bool unseen;          /* handlers outside the file may run */
    uint32_t handlers[8]; /* the site of each vector's handler, or NO_INDEX */
    RegSet reads, writes; /* by the handlers; bank 0 first */
} FlowInterrupts;

typedef struct Flow {
    const Program *program;
    VEC(Site) sites;
    VEC(FlowNode) nodes; /* in the order of their first sites */
    VEC(FlowLoop) loops; /* a loop comes before those inside it */
    VEC(FlowRoutine) routines;
    uint32_t *order;      /* the nodes, each before those it leads to but for calls and loops */
    uint32_t *item_sites; /* for each item, the site at its address */
    FlowInterrupts interrupts[CHIP_COUNT];
} Flow;

const Flow *flow_analyse(Arena *arena, const Program *program);

/* The site of the instruction that follows in memory. */
static inline uint32_t flow_next(const Flow *flow, uint32_t site)
{
    return site + risc_size(flow->sites.at[site].insn) / 2;
}

static inline Chip flow_chip(const Flow *flow, uint32_t site)
{
    return flow->program->blocks.at[flow->sites.at[site].block].chip;
}

bool flow_loop_has(const Flow *flow, uint32_t loop, uint32_t node);

static inline RegSet regset_swap_banks(RegSet set)
{
    return set << 32 | set >> 32;
}

/* Turns a set with bank 0 first into one with the bank in use first, or back. */
static inline RegSet regset_in_bank(RegSet set, Bank bank)
{
    return (bank != BANK_1 ? set : 0) | (bank != BANK_0 ? regset_swap_banks(set) : 0);
}

#endif
