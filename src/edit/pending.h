/* The hardware hazards that an edit could create, found by a walk along the code.
 *
 * No stall is trusted to hold a hazard off, so whatever passes is safe at any alignment, with any
 * address local or external, on however slow a bus. Where the source itself falls short of a safe
 * distance, its instruction tolerates as much, and no more. */
#ifndef JAGAS_EDIT_PENDING_H
#define JAGAS_EDIT_PENDING_H

#include "ir/graph.h"

/* Instructions or cycles after which an external access counts as over. */
enum { BUS_WINDOW = 40 };

/* What the instructions before a point leave behind them, over all paths. It has no padding. */
typedef struct Pending {
    RegSet quotient;                     /* of the divide that may be running */
    RegSet unread;                       /* quotients that nothing has read */
    RegSet results[HAZARD_MAX_DISTANCE]; /* what the last instructions wrote, unless since read */
    HazardClasses recent[HAZARD_MAX_DISTANCE];
    uint32_t far;                /* the registers of loads that may be on the bus */
    uint32_t behind;             /* those of them that land before `last` does, if they are on it */
    uint32_t slow;               /* those that are known to be on it */
    uint32_t own;                /* those that have not come from unseen code */
    uint8_t ages[32], spent[32]; /* since each of them: instructions, and likely cycles */
    uint8_t last, last_base;     /* 1 more than the latest one's registers, or 0 */
    uint8_t divide_age;          /* instructions since the divide */
    uint8_t store_left;          /* instructions for which an external store may be going out */
    uint8_t phrase_left;         /* the same, for a storep */
    /* Of a DSP store with no external load since: */
    uint8_t meeting_left; /* the most cycles in which the next one may still meet it; 0 if none */
    uint8_t close_left;   /* the least in which that is too early to */
    uint8_t store_age;    /* the most instructions since */
    uint8_t store_sure;   /* it is known to be external, so that an unknown access may not be */
    uint8_t orphaned; /* a load's register was overwritten unread, and no store has come since */
    uint8_t reached, unused[5];
} Pending;

/* By how much an instruction of the source misses each safe distance. */
typedef struct Tolerance {
    uint8_t instructions[HAZARD_ID_COUNT];
    /* For a load into each register: in instructions, and in likely cycles. */
    uint8_t loads[32], cycles[32];
    RegSet registers; /* that may be in flight where they should not be */
    /* Where only its exact timing may be saving it: the instructions in front of it that count. */
    uint8_t delicate, hazard, distance;
    bool store_sure; /* as in what is pending there */
} Tolerance;

typedef struct LoadAges {
    uint8_t of[32];
} LoadAges;

typedef struct HazardWalk {
    const Graph *graph;
    Tolerance **tolerances; /* two for each word: of its instruction, and of leaving by it */
    LoadAges *needs; /* at each label: from which a load is safe from what the source does next */
    uint32_t words;  /* that have them */
    Arena *learning; /* if set, the code is the source, and what it does is tolerated */
} HazardWalk;

/* As at an origin: nothing is in flight, but the caller's slot may have held anything. */
Pending pending_at_entry(void);
/* Adds what may hold on another path, which ends in a taken jump or not. */
void pending_join(Pending *into, const Pending *other, bool taken);
bool pending_equal(const Pending *a, const Pending *b);
/* The age that a load into a register needs at a block's end, for what comes behind it; or, with
 * `at_joins`, only for what comes behind a join. */
uint8_t pending_age_needed(const HazardWalk *walk, const Pending *pending, const BasicBlock *block,
                           unsigned reg, bool at_joins);

/* Whether a DSP store in front of an instruction can no longer meet one behind it. `sure` is the
 * first one's `store_sure`. */
bool pending_parts_stores(const Graph *graph, const Insn *insn, bool sure);
/* Passes an instruction. Returns false if it is nearer to a hazard than it tolerates. */
bool pending_step(const HazardWalk *walk, Pending *pending, const Insn *insn);
/* The same for a whole block, and for the unseen code that it may go on to. */
bool pending_pass(const HazardWalk *walk, Pending *pending, const BasicBlock *block);

#endif
