/* The state of one proof, shared by the checker's files.
 *
 * The two programs run side by side on symbolic values, from each entry. A node is a pair of
 * places, just after a decision that both have made; its segment is what each program does from
 * there to the next decision. The proof has four parts:
 *
 *   1. Exploring finds the nodes, and for each the constants and bounds that hold on every path
 *      to it. Each segment yields goals: the addresses, stored values, conditions and final
 *      registers that must be equal (explore.c and the files that it calls).
 *   2. Solving carries each goal backwards until it is evident. What it needs at a node becomes
 *      that node's invariant, so nothing has to be told which code moved where (solve.c).
 *   3. An address in one program corresponds to one in the other rather than being equal to it.
 *      Each use of one must find the same data, or start a proven entry (places.c, layout.c).
 *   4. No path of the new code may hold a hazard that the same path of the source lacks
 *      (hazards.c).
 *
 * Origins and samples only choose which goals are tried: a wrong choice gives a goal that fails. */
#ifndef JAGAS_CHECK_PROOF_H
#define JAGAS_CHECK_PROOF_H

#include "check/bounds.h"
#include "check/check.h"
#include "check/code.h"
#include "check/term.h"

typedef enum { OLD, NEW, SIDES } Side;

/* One program's state. Registers come first, numbered as in a RegSet. */
enum {
    REGISTER_COUNT = 64,
    SLOT_Z = REGISTER_COUNT,
    SLOT_C,
    SLOT_N,
    SLOT_BANK,
    SLOT_REMAIN,
    SLOT_TOP,    /* bits 32-39 of the accumulator */
    SLOT_SUM,    /* its other bits, which hold the latest ALU result */
    SLOT_MODES,  /* DIVCTRL, MOD and MTXA */
    SLOT_MATRIX, /* MTXC */
    SLOT_HIDATA,
    SLOT_TESTED, /* the latest result that set the flags: it lets a count be followed into them */
    SLOT_COUNT,
};

/* A node's variables: both states, each carried load's address and value, and the counters. */
enum {
    MAX_CARRIED = 12,
    MAX_COUNTERS = 6,
    FIRST_CARRIED = SIDES * SLOT_COUNT,
    FIRST_COUNTER = FIRST_CARRIED + 2 * MAX_CARRIED,
    VARIABLE_COUNT = FIRST_COUNTER + MAX_COUNTERS,
};

/* The functions that TERM_OPAQUE stands for. */
enum {
    OPAQUE_DISPUTED = 1,
    OPAQUE_PRODUCT_TOP,
    OPAQUE_SUM_TOP,
    OPAQUE_QUOTIENT,
    OPAQUE_REMAINDER,
    OPAQUE_STORED, /* a control register, after a store that may have reached it */
    OPAQUE_CONTEXT,
    OPAQUE_AFTER, /* plus a slot: what an event leaves there */
};

/* The bytes that an access may touch, from `start` up to `end`, as the source has them. */
typedef struct Extent {
    unsigned regions;
    int64_t start, end;
} Extent;

/* An instruction as it ran in a segment. */
typedef struct Executed {
    uint32_t item, position;
    RiscInsn insn;
    Term result;
    uint8_t reach; /* REACH_ bits */
    bool external; /* an access that may go over the bus */
    bool in_slot;
    bool then_jumps; /* the slot of a jump that the segment follows */
} Executed;

typedef enum {
    EVENT_LOAD, /* the only kind that may change its place among the others */
    EVENT_STORE,
    EVENT_CONTROL_LOAD,
    EVENT_MMULT,
    EVENT_PATCHED, /* an instruction that may have been overwritten */
    EVENT_SHARED,  /* one that is frozen, or uses a register of an interrupt handler */
} EventKind;

/* Something that the world outside can tell has happened. */
typedef struct Event {
    EventKind kind;
    uint32_t step; /* in the trace */
    Term address, data;
    Term *state;    /* the slots just before it, where it may depend on them */
    RegSet touched; /* the registers that it shows: of a handler, or of an mmult */
    RegSet scratch;
    bool may_stop;
    Bounds where, yield;
    Term partner; /* the same yield as the other program names it, or NO_TERM */
} Event;

typedef enum {
    END_BRANCH,  /* a conditional jump, a jump to unknown code, or one that closes a cycle */
    END_STOP,    /* a store that clears GO */
    END_BLOCK,   /* it runs off the end */
    END_OBSCURE, /* a jump whose slot is missing, or holds what no slot may */
} EndKind;

enum { END_TARGETS = 3 };

typedef struct Ending {
    EndKind kind;
    uint32_t item;
    RiscInsn jump;
    Term condition, tested;
    Term targets[END_TARGETS]; /* only END_OBSCURE has more than one */
    uint32_t next[2];          /* positions, not taken and taken; NO_INDEX for unknown code */
} Ending;

/* One program's part of a segment. A copy of it is a point that it can be put back to. */
typedef struct Run {
    Side side;
    uint32_t position;
    Term slots[SLOT_COUNT];
    RegSet scratch; /* registers whose values a hint has given up */
    VEC(Executed) trace;
    VEC(Event) events;
    uint32_t ordered; /* events that are not EVENT_LOAD */
    Ending end;
} Run;

/* A load that one program has made and the other has yet to make. */
typedef struct Carried {
    Side side;
    uint32_t item, age;
    RiscOp op;
    RegSet holders; /* registers that depend on it */
    bool used, plain;
    uint32_t anchor; /* 1 + a register that lies `distance` bytes below its address, or 0 */
    uint32_t distance;
} Carried;

typedef struct CarriedList {
    uint32_t count;
    Carried at[MAX_CARRIED];
} CarriedList;

typedef struct Goal {
    Term old, now;
    uint32_t item;
    const char *what; /* completes "cannot prove the same ..." */
} Goal;

typedef struct Node Node;

typedef struct Edge {
    Node *to; /* NULL where control leaves for unknown code */
    bool taken[SIDES];
    bool counted;                /* some of `counts` is not NO_TERM */
    bool one_sided;              /* only one program had a choice, which a counter made */
    Term values[VARIABLE_COUNT]; /* of the variables of `to` */
    Term counts[MAX_COUNTERS];   /* its own node's counters, where the decision fixes them */
} Edge;

/* A variable is free, a constant, or a constant plus a multiple of one of the node's counters. */
typedef struct Variable {
    Term start; /* what it is in the segment */
    Term base;  /* the constant; NO_TERM when it is free */
    int32_t step;
    uint8_t counter;
    uint8_t changes, leaps;
    Bounds bounds; /* of a free variable or a counter */
} Variable;

struct Node {
    uint32_t index, position[SIDES];
    Chip chip;
    uint32_t block;
    Term context;        /* tells apart the nodes of one pair of places */
    RegSet split[SIDES]; /* registers whose code addresses are part of the context */
    Node *sibling;       /* the next with the same source item */
    Node *parent;        /* the one that first led here; NULL for an entry */
    VEC(Node *) sources; /* all that ever led here */
    bool in_handler, queued, reached;
    bool superseded; /* by nodes with more context, which its sources now lead to */

    /* What holds on every path to it. */
    bool tested[SIDES];      /* Z and N are those of SLOT_TESTED */
    RegSet scratch, defined; /* `defined`: what the handler has written */
    CarriedList carried;
    Variable variables[VARIABLE_COUNT];
    int64_t limits[MAX_COUNTERS]; /* the count at which some test turns, or 0 */

    /* Its segment, as it last ran. */
    Run runs[SIDES];
    uint32_t strays; /* segments in a row, up to this one, that end at unrelated jumps */
    VEC(Goal) goals;
    Refusal failure; /* its reason is NULL when the segment's parts match */
    CarriedList leaving;
    Term leaving_values[2 * MAX_CARRIED];
    Edge edges[2];
    uint32_t edge_count;
};

typedef enum {
    PLACE_ESCAPES,
    PLACE_JUMPED_TO,
    PLACE_READ,
    PLACE_WRITTEN,
    PLACE_COUNTED, /* its bits go into a result */
} PlaceUse;

typedef struct Usage {
    Spot spot;
    PlaceUse use;
    uint32_t width;
    bool spelled; /* the source writes out this very address, rather than stepping to it */
    bool numeric; /* the base is the first item of a block, and the address may not move */
} Usage;

/* What is known of the addresses made from one source item. */
typedef struct Place {
    VEC(Usage) usages;
    VEC(int32_t) shifts; /* how much further into its block the new code has them */
    Node *nodes;
    uint32_t node_count;
    RegSet split[SIDES];
} Place;

/* Memory that may hold a pointer into control space. */
typedef struct ControlCell {
    Extent extent;
    uint8_t reach;
} ControlCell;

/* Memory that may hold the address of an instruction in mid-flow, as for patching it. */
typedef struct CodeCell {
    Extent extent;
    Spot spot;
} CodeCell;

/* Facts about all the code of one processor. They only grow, and the proof restarts if they do. */
typedef struct World {
    uint32_t enables; /* of FLAGS */
    bool interrupts;
    bool keeps_top, keeps_hidata;         /* an entry uses them as it finds them */
    RegSet handler_reads, handler_writes; /* bank 0 first */
    /* What registers may reach where control leaves, and wherever an interrupt may come. */
    uint8_t control_at_exits[REGISTER_COUNT], control_anywhere[REGISTER_COUNT];
    VEC(ControlCell) control_cells;
    VEC(CodeCell) code_cells;
    VEC(int32_t) skips; /* what jumps add to the addresses that they fetch from memory */
} World;

typedef struct Evaluation {
    uint32_t stamp;
    Bounds bounds;
} Evaluation;

typedef struct Proof {
    Arena *arena;   /* as long as the proof */
    Arena *round;   /* as long as the nodes */
    Arena *results; /* the caller's */
    const CheckOptions *options;
    Verdict verdict;
    Code code[SIDES];
    Terms terms;
    World worlds[CHIP_COUNT];
    Place *places; /* by source item */
    VEC(Node *) nodes;
    VEC(Refusal) misplaced; /* this round's refusals about addresses */
    bool restart;
    uint64_t work;
    int32_t *surplus; /* by source item, for align.c; zero between its calls */

    Node *node; /* whose variables and events the terms being evaluated name */
    BoundsSpace space;
    VEC(Evaluation) evaluations; /* by term */
    uint32_t stamp;
} Proof;

/* check.c */

/* Keeps the first reason given for an item. */
void check_refuse(Proof *proof, uint32_t item, const char *reason);
bool check_exhausted(const Proof *proof);

/* layout.c */

/* Finds each label and datum in the new program, and checks sizes and what must stay in place.
 * False when the two are not the same source. */
bool check_layout(Proof *proof);
/* How much further into its block the new program has a source item that has an image. */
int32_t check_shift_of(const Proof *proof, uint32_t item);

/* evaluate.c */

/* Turns to a node's segment, or forgets what was evaluated and assumed in this one. */
void check_focus(Proof *proof, Node *node);
/* Remembers the bounds of a term. */
void check_evaluate(Proof *proof, Term term);

/* They are valid until the next term is evaluated. */
static inline const Bounds *check_peek(Proof *proof, Term term)
{
    if (term >= proof->evaluations.capacity || proof->evaluations.at[term].stamp != proof->stamp) {
        const TermNode *node = term_node(&proof->terms, term);
        if (node->kind == TERM_VARIABLE)
            return &proof->node->variables[node->number].bounds;
        check_evaluate(proof, term);
    }
    return &proof->evaluations.at[term].bounds;
}

static inline Bounds check_bounds(Proof *proof, Term term)
{
    return *check_peek(proof, term);
}
/* Narrows the bounds, until the next check_focus, to where both conditions have these values.
 * Notes in `limits` the count at which a condition on a counter turns. */
void check_assume(Proof *proof, const Term conditions[SIDES], const bool truths[SIDES],
                  int64_t limits[MAX_COUNTERS]);
/* Whether it is a number, or an item's address plus a number. */
bool check_is_fixed(const Proof *proof, Term term);

/* compute.c */

/* Applies an instruction that is no access, jump, movei, move pc or mmult to the slots. */
void check_compute(Terms *terms, Term slots[SLOT_COUNT], RiscInsn insn);
/* Sets Z and N from a value. */
void check_test(Terms *terms, Term slots[SLOT_COUNT], Term value);
/* 1 where a jump is taken, else 0. */
Term check_condition(Terms *terms, const Term slots[SLOT_COUNT], RiscInsn jump);

/* execute.c */

/* Runs one instruction, or a jump and its slot. False when that sets the run's ending. */
bool check_step(Proof *proof, Run *run);
/* Continues past an END_BRANCH. */
void check_follow(Run *run, bool taken);

/* memory.c */

/* These two run the latest instruction of the trace. */
void check_access(Proof *proof, Run *run);
void check_mmult(Proof *proof, Run *run);
Event *check_add_event(Proof *proof, Run *run, EventKind kind);
/* What the run's latest event yields. */
Term check_yield(Proof *proof, const Run *run);
bool check_apart(const Extent *a, const Extent *b);
Extent check_extent(const Proof *proof, Side side, const Bounds *address, uint32_t width);
/* The regions that hints leave possible for the access of an item. */
unsigned check_hinted_regions(const Proof *proof, Side side, uint32_t item);

/* align.c */

/* Runs both programs from the node to endings that belong together. */
void check_run_segment(Proof *proof, Node *node);
/* 0 or 1 when the bounds decide the run's last branch, else -1. */
int check_outcome(Proof *proof, const Run *run);

/* events.c */

/* Keeps the first reason why a segment does not match. */
void check_fail(Node *node, uint32_t item, const char *reason);
void check_add_goal(Proof *proof, Term old, Term now, uint32_t item, const char *what);
/* Asks for equal registers and flags, as unknown code may use them, and notes what escapes. */
void check_leave(Proof *proof, const Term *old, const Term *now, RegSet scratch, uint32_t item);
/* Pairs the events of the focused segment that keep their order. */
void check_pair_events(Proof *proof);

/* loads.c */

/* Pairs its loads, and lists in `leaving` those whose partners are still to come. */
void check_pair_loads(Proof *proof);
/* Checks that the loads in `leaving` may go without partners. */
void check_settle_loads(Proof *proof);

/* merge.c */

/* Makes the variables of the edge's target cover its values; true when they changed. */
bool check_merge(Proof *proof, const Edge *edge, const int64_t limits[MAX_COUNTERS], bool first);
/* Fills in the values that an edge gives to the counters of its target. */
void check_count_edge(Proof *proof, Edge *edge);

/* explore.c */

/* Control may come here from anywhere, with the same unknown state in both programs. */
void check_add_entry(Proof *proof, uint32_t old_position, uint32_t new_position, bool handler);
/* Runs every node that has changed until none does, then marks those that entries reach. */
void check_explore(Proof *proof);

/* endings.c */

/* Matches the endings of the focused segment, and lists its edges without their targets. */
void check_pair_endings(Proof *proof);
/* Narrows the bounds to the path of an edge, and fills in its values. */
void check_take_edge(Proof *proof, Edge *edge, int64_t limits[MAX_COUNTERS]);

/* The term as it is on that path, given the counts that its decision fixes. */
Term check_with_counts(Proof *proof, const Edge *edge, Term term);

/* places.c */

/* Adds the entries and uses that the programs show without being run. */
void check_static_places(Proof *proof);
/* Makes entries of the labels that nothing refers to or runs into. */
void check_enter_orphans(Proof *proof);
/* Notes a use that the source makes of a value. `new` is its partner, or NO_TERM. */
void check_use(Proof *proof, Term old, Term now, PlaceUse use, uint32_t width);
/* Notes that the source compares two addresses, or measures the distance between them. */
void check_use_distance(Proof *proof, const Bounds *a, const Bounds *b, bool measured);
/* Whether addresses made from a source item may lie `shift` further on in the new code. */
bool check_correspond(Proof *proof, uint32_t item, int32_t shift);
/* The shift that makes the old address plus `excess` correspond to the new one. */
bool check_shift_between(const Proof *proof, uint32_t old_item, uint32_t new_item, int32_t excess,
                         int32_t *shift);

/* world.c */

/* Learns what hints and data say. */
void check_survey_world(Proof *proof);
/* Learns from the focused segment what other code can rely on or must fear. */
void check_learn(Proof *proof);
/* Whether the focused segment ends by returning from an interrupt. */
bool check_resumes(const Proof *proof);
/* Adds the interrupt vectors as entries, once the main code is explored. */
void check_add_handlers(Proof *proof);
/* Renames between bank 0 first and the bank in use first, for whichever bank that may be. */
RegSet check_in_bank(Proof *proof, const Run *run, RegSet registers);

/* solve.c */

/* Refuses what it cannot prove of the goals of the nodes that are reached. */
void check_solve(Proof *proof);

/* hazards.c */

/* Refuses each instruction that may start a new hazard. */
void check_hazards(Proof *proof);

#endif
