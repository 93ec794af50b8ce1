/* A program's static timing, as data: every instruction, routine, loop and jump on the pipeline
 * model. The lint, the diff and the pages only print it.
 *
 * Instructions are timed in source order with no jump taken. The pipeline's state crosses labels,
 * and starts afresh only after data and at a routine that the code above does not fall into.
 * Loops and taken jumps are timed beside that. Culprits of stalls are items, or NO_INDEX. */
#ifndef JAGAS_LINT_CYCLES_H
#define JAGAS_LINT_CYCLES_H

#include "ir/graph.h"
#include "spell/match.h"
#include "timing/stalls.h"

/* Why a figure is an estimate; with no bit set it is exact. */
enum {
    ESTIMATE_EXTERNAL = 1 << 0, /* an access goes over the bus */
    ESTIMATE_ADDRESS = 1 << 1,  /* an unknown address is timed as local */
    ESTIMATE_FETCH = 1 << 2,    /* the code is fetched over the bus */
    ESTIMATE_WIDTH = 1 << 3,    /* an mmult of unknown width is timed as 3 wide */
    ESTIMATE_NESTING = 1 << 4,  /* a loop holds too deep a nest for its paths to be timed */
    ESTIMATE_KINDS = 5,
};

/* The name in reports of bit number `kind`. */
const char *cycles_estimate_name(unsigned kind);

/* One instruction on one path. It waits from cycle - stalled, and works until cycle + work. */
typedef struct TimedInsn {
    uint32_t item;
    uint32_t cycle; /* of its issue */
    uint16_t work, stalled;
    uint8_t estimate;
    uint8_t count;
    const Stall *stalls; /* in order of time */
} TimedInsn;

typedef VEC(TimedInsn) TimedPath;

/* How many of the `count` instructions from `first` on wait alike, each only for the one before and
 * for no register, as a row of indexed loads does. At least 1. */
uint32_t cycles_run_length(const TimedInsn *first, uint32_t count);

typedef struct CycleTotals {
    uint32_t instructions, nops;
    uint32_t cycles; /* work and stalls */
    uint32_t stalls;
    uint32_t bytes;
    uint8_t estimate;
} CycleTotals;

typedef struct TimedRoutine {
    const char *name;    /* its label, or NULL */
    uint32_t first, end; /* in Cycles.insns; never empty */
    CycleTotals totals;  /* bytes are those of its instructions */
} TimedRoutine;

/* Loops are timed in their steady state, along the slowest path that takes no jump hinted as rare.
 * An inner loop counts for one pass at most, and a call without the routine that it calls. */
typedef struct TimedLoop {
    uint32_t head;     /* the item of its first instruction */
    const char *name;  /* the label there, or NULL */
    const char *title; /* for reports: "draw.row", unlike that of any other loop */
    uint32_t routine;
    uint32_t parent; /* in Cycles.loops, or NO_INDEX */
    uint32_t depth;  /* from 1 */
    uint32_t trips;  /* by a hint or a counter; 0 if unknown */
    double cycles;   /* an iteration; a fraction where iterations alternate */
    double stalls;   /* of those, the refills after taken jumps included */
    double fastest;  /* the cycles of its quickest path */
    bool inner;      /* it holds no other loop */
    bool calls, polls;
    bool idle; /* short, and polls or never ends: it only waits, so its stalls cost nothing */
    uint8_t estimate;
    TimedPath path; /* one iteration; the head's wait starts at cycle 0 */
} TimedLoop;

/* From the issue of a jump to that of the instruction that runs after its slot. */
typedef struct TimedJump {
    uint32_t item;
    uint32_t target;    /* an item; NO_INDEX if unknown or one of several, then taken as aligned */
    uint32_t not_taken; /* cycles; 0 if it is always taken */
    uint32_t taken;
    uint8_t estimate;
    /* When taken: the target, then any later instruction that still waits for one from before the
     * jump. Cycles count from the jump. Empty without a target. */
    TimedPath arrival;
} TimedJump;

/* All that is timed at one item. Any pointer may be NULL. */
typedef struct TimedItem {
    const TimedInsn *listed; /* in source order */
    const TimedInsn *steady; /* in the steady state of an innermost loop */
    const TimedLoop *loop;   /* the innermost that starts here */
    const TimedJump *jump;
    /* For a store to B_CMD whose registers are the same constants on every path, the cycles of the
     * blit with the bus to itself; else 0. */
    uint64_t blit;
} TimedItem;

typedef struct Cycles {
    const Program *program;
    const Graph *graph;
    Bus bus;
    TimedPath insns; /* in source order; cycles count from the start of the routine */
    VEC(TimedRoutine) routines;
    VEC(TimedLoop) loops;          /* loops.at[n] is graph->loops.at[n] */
    VEC(TimedJump) jumps;          /* in source order */
    TimedItem *items;              /* one for each */
    CycleTotals totals;            /* bytes are all the code and data of the blocks */
    uint32_t ram_used[CHIP_COUNT]; /* bytes of local RAM that blocks cover; overlays count once */
} Cycles;

const Cycles *cycles_of(Arena *arena, const Graph *graph, Bus bus);
/* The same, with the flow graph that the optimizer would start from. */
const Cycles *cycles_of_program(Arena *arena, const Program *program, Bus bus);
/* The same for what the optimizer has made of a source, which may be the source itself. */
const Cycles *cycles_of_optimized(Arena *arena, const Program *program, const Cycles *source);

/* The timing of an item in source order, or NULL if it is no instruction or is NO_INDEX. */
static inline const TimedInsn *cycles_listed(const Cycles *cycles, uint32_t item)
{
    return item == NO_INDEX ? NULL : cycles->items[item].listed;
}

/* The place of that in `insns`, or NO_INDEX. */
static inline uint32_t cycles_index_of(const Cycles *cycles, uint32_t item)
{
    const TimedInsn *timed = cycles_listed(cycles, item);
    return timed ? (uint32_t)(timed - cycles->insns.at) : NO_INDEX;
}

/* The word of the flow graph at an item's address. */
static inline const Word *cycles_word_of(const Cycles *cycles, uint32_t item)
{
    return graph_word(cycles->graph, cycles->graph->item_words[item]);
}

/* The place in a basic block of an item's instruction, or NO_INDEX. */
uint32_t cycles_node_of(const Cycles *cycles, const BasicBlock *block, uint32_t item);

/* The work and stalls of a basic block in source order. Data that runs takes a cycle a word. */
uint32_t cycles_of_block(const Cycles *cycles, const BasicBlock *block);

/* Of the instructions among the items from `first` up to `end`. */
CycleTotals cycles_sum(const Cycles *cycles, uint32_t first, uint32_t end);

/* The routine that holds an instruction's item, or NO_INDEX. */
uint32_t cycles_routine_of(const Cycles *cycles, uint32_t item);

/* The innermost loop that holds it, or NO_INDEX. */
uint32_t cycles_loop_of(const Cycles *cycles, uint32_t item);

/* The loop with the same label in another version of the program, which may be NULL; or NULL. */
const TimedLoop *cycles_same_loop(const Cycles *cycles, uint32_t loop, const Cycles *other);

/* How often an instruction is taken to run, by the flow graph's estimate. */
double cycles_weight(const Cycles *cycles, uint32_t item);

#endif
