/* The kernel of the proof: what must be right for "proven" to mean that two programs are equal.
 *
 * This is translation validation on a product program (Necula, PLDI 2000; Zaks and Pnueli, FM
 * 2008). A node is a cut point: a pair of places, with symbolic values and bounds that hold on
 * every path to it. Its segment is what each program does from there to the next cut point. A
 * segment yields goals: the addresses, stored values, conditions and final registers that must be
 * equal. Addresses in the code need only correspond; contract/ checks that each use allows it.
 *
 * search/ proposes the certificate: how far each segment runs, which events are partners, where
 * each edge leads, and what holds at each node. check_verify runs every segment again from that
 * alone, and check_equate proves the goals by rules of its own, so a poor search, or a false origin
 * from the optimizer, can only end in a refusal. The kernel calls neither of those folders. */
#ifndef JAGAS_CHECK_KERNEL_PROOF_H
#define JAGAS_CHECK_KERNEL_PROOF_H

#include "check/check.h"
#include "check/kernel/bounds.h"
#include "check/kernel/code.h"
#include "check/kernel/term.h"

/* One program's state. Registers come first, numbered as in a RegSet. */
enum {
    REGISTER_COUNT = 64,
    SLOT_Z = REGISTER_COUNT,
    SLOT_C,
    SLOT_N,
    SLOT_BANK,
    SLOT_ARMED, /* whether an interrupt may have been enabled */
    SLOT_REMAIN,
    SLOT_TOP,    /* bits 32-39 of the accumulator */
    SLOT_HIDATA, /* MOD on the DSP */
    SLOT_SUM,    /* the accumulator's other bits, which hold the latest ALU result */
    SLOT_DIVCTRL,
    SLOT_MTXC,
    SLOT_TESTED, /* the latest result that set the flags: it lets a count be followed into them */
    SLOT_COUNT,
};

/* A node's variables: both states, each carried load's address and value, and loop counters. */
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
    OPAQUE_KEY,    /* a list, which names a node */
    OPAQUE_AFTER,  /* plus a slot: what an event leaves there */
};

/* A set of slots. */
typedef struct Slots {
    RegSet registers;
    uint32_t rest; /* of SLOT_BITs */
} Slots;

#define SLOT_BIT(slot) (1U << ((slot)-REGISTER_COUNT))
enum { FLAG_SLOTS = SLOT_BIT(SLOT_Z) | SLOT_BIT(SLOT_C) | SLOT_BIT(SLOT_N) };

/* The bytes that an access may touch, from `start` up to `end`, as the source has them. */
typedef struct Extent {
    unsigned regions;
    uint32_t space; /* 0, or 1 + a block that is not placed, in whose addresses they are counted */
    int64_t start, end;
} Extent;

enum { BANK_0 = 1, BANK_1 = 2 };

/* An instruction as it ran in a segment. */
typedef struct Executed {
    uint32_t item, position;
    RiscInsn insn;
    Term s, d, result; /* s and d: what its two register fields held */
    uint32_t event;    /* of its access or mmult, or NO_INDEX */
    uint16_t reach;    /* REACH_ bits; REACH_REST unless it is certain to reach the one register */
    uint8_t banks;     /* BANK_ bits: which may be in use */
    uint8_t marks;     /* for the hazard walk */
    bool external;     /* an access that may go over the bus */
    bool switches;     /* a store that may change the bank */
    bool disables;     /* one that may turn an interrupt off */
    bool shared;       /* it may use a register of an interrupt handler */
    bool armed;        /* an interrupt may come before it */
    bool in_slot;
    bool then_jumps; /* the slot of a jump that the segment follows */
} Executed;

typedef enum {
    EVENT_LOAD,
    EVENT_STORE,
    EVENT_MMULT,
    EVENT_PATCHED, /* an instruction that may have been overwritten */
    EVENT_SHARED,  /* one that is frozen, or uses a register that a handler watches */
} EventKind;

/* Something that the world outside can tell has happened. */
typedef struct Event {
    EventKind kind;
    uint32_t step;   /* in the trace; NO_INDEX for a load of an earlier segment */
    uint32_t item;   /* in its own program */
    uint32_t serial; /* how many events before it are not loads */
    uint32_t partner;
    Term address, data, value;
    Term alias;     /* `value` as the other program names it, or NO_TERM */
    Term *state;    /* the slots just before it, where it may depend on them */
    RegSet touched; /* the registers that it shows: of a handler, or of an mmult */
    RegSet dead;
    Bounds where;
    Bounds yield; /* of `value`; for a store to control space, of the setting */
    uint16_t reach;
    uint8_t width;
    uint8_t hinted; /* the regions that hints leave possible */
    bool unshared;  /* under the hint `private` */
    bool may_stop;
    bool loose; /* EVENT_SHARED that keeps its order only with other uses of its registers */
} Event;

/* Event.partner is an index among the other program's events, or one of these. */
enum { PARTNER_NONE = INT32_MAX, PARTNER_LATER = PARTNER_NONE - 1 };

typedef enum {
    END_BRANCH,  /* a jump and its slot; or a cut, which is like a jump that is never taken */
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
    uint32_t passes; /* certificate: how many jumps it goes on past */
    bool cut;        /* certificate: it ends after so many instructions as its trace has */
    Term slots[SLOT_COUNT];
    RegSet dead; /* registers whose values a hint has given up */
    VEC(Executed) trace;
    VEC(Event) events;
    uint32_t serial; /* events that are not loads */
    Ending end;
} Run;

/* A load that one program has made and the other has yet to make. */
typedef struct Carried {
    uint32_t item;
    uint8_t side;
    uint8_t anchor; /* 1 + a register that lies `distance` bytes below its address, or 0 */
    int16_t distance;
} Carried;

typedef struct CarriedList {
    uint32_t count;
    Carried at[MAX_CARRIED];
} CarriedList;

typedef struct Goal {
    Term old, now;
    uint32_t item;
    const char *what; /* completes "cannot prove the same ..." */
    bool at_stop;     /* on a path where both are addresses in code, they may differ */
} Goal;

typedef struct Node Node;

typedef struct Edge {
    Node *from;
    Node *to; /* certificate */
    uint32_t position[SIDES];
    bool taken[SIDES];
    bool one_sided;              /* only one program had a choice, which a counter made */
    Term values[VARIABLE_COUNT]; /* of the variables of `to`; the counters are certificate */
} Edge;

struct Node {
    uint32_t index, position[SIDES];
    uint32_t item, block; /* of the source */
    Chip chip;
    bool is_entry, in_handler, reached;

    /* Certificate: what holds on every path to it. A variable starts as itself, within its bounds,
     * or as a term in the others. The slots of a side that is not run, and unused ones, as NO_TERM.
     */
    Term start[VARIABLE_COUNT];
    const Bounds *bounds[VARIABLE_COUNT];
    CarriedList carried;
    VEC(uint32_t) partners; /* certificate: for each event of the new code */

    /* Its segment, as it last ran. */
    Run runs[SIDES];
    VEC(Goal) goals;
    Refusal failure; /* its reason is NULL when the segment's parts match */
    bool leaves;     /* control may go on to unknown code */
    CarriedList leaving;
    Term leaving_values[2 * MAX_CARRIED];
    VEC(Edge) edges;
    VEC(const Edge *) inlets;    /* from check_trace */
    bool peeked[VARIABLE_COUNT]; /* for the search: its bounds have been asked for */
};

/* Memory that may hold a pointer into control space or into the blocks. */
typedef struct Cell {
    Extent extent;
    Chip chip; /* whose control space */
    uint16_t control;
    const PointsTo *points;
} Cell;

/* What the cells held for an earlier load. */
typedef struct Recalled {
    Extent extent, object;
    Chip chip;
    Bounds held;
} Recalled;

/* What contract/ has found out about all the source's code for one processor. */
typedef struct Facts {
    uint32_t enables; /* of FLAGS, that its stores may set */
    bool interrupts;
    RegSet handler_writes; /* bank 0 first */
    RegSet clobbers;       /* those of them that one is seen to write */
    RegSet watched;        /* registers whose every value a handler may see or replace */
    RegSet channels;       /* those of them through which it is seen to take or give one */
    Slots entry_reads;     /* what some entry may use as it finds it */
    Bounds inherited[2][REGISTER_COUNT]; /* at the entries of main code, and of handlers */
} Facts;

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
    Side last; /* NEW; or OLD while the source is surveyed alone, as its own partner */
    Terms terms;
    Facts facts[CHIP_COUNT];
    VEC(Cell) cells;
    Recalled recalled[16]; /* a cache, which lasts as long as the nodes */
    bool *opaque; /* by block: too hard to follow, so it is never run, and must not change */
    VEC(Node *) nodes;
    VEC(Node *) named; /* by key */

    Node *node; /* whose variables and events the terms being evaluated name */
    BoundsSpace space;
    VEC(Evaluation) evaluations; /* by term */
    uint32_t stamp;              /* of those that hold now */
    uint32_t era; /* of those of fixed terms, which hold while the focus stays in one block */
} Proof;

static inline bool check_is_counter(Term term)
{
    return term >= term_variable(FIRST_COUNTER) && term < term_variable(VARIABLE_COUNT);
}

static inline RegSet check_other_bank(RegSet registers)
{
    return registers << 32 | registers >> 32;
}

/* Renames between bank 0 first and the bank in use first, for whichever bank that may be. */
static inline RegSet check_in_banks(unsigned banks, RegSet registers)
{
    return (banks & BANK_0 ? registers : 0) | (banks & BANK_1 ? check_other_bank(registers) : 0);
}

static inline Executed *check_last_step(const Run *run)
{
    return &run->trace.at[run->trace.count - 1];
}

static inline RiscUnit check_unit(const Executed *step)
{
    return (RiscUnit)risc_info(step->insn)->unit;
}

/* The address of a position of the source, as a number that stays. */
static inline Pointee check_numbered(const Code *code, uint32_t position)
{
    uint32_t item = check_item_at(code, position);
    return bounds_pointee(item, BASE_NUMBER, (int32_t)(position - code->about[item].position));
}

/* verify.c */

/* These two name an item of the source. Only the first of its kind for an item is kept. */
void check_refuse(Proof *proof, uint32_t item, const char *reason);
void check_doubt(Proof *proof, uint32_t item, const char *kind, const char *text);
/* Keeps the first reason why the focused segment does not match. */
void check_fail(Proof *proof, uint32_t item, const char *reason);
void check_add_goal(Proof *proof, Term old, Term now, uint32_t item, const char *what);
/* The key of a list with one more element; NO_TERM is the empty one. */
Term check_key(Proof *proof, Term list, uint32_t number, Term value);
/* The node for these places and key. A new one, which `create` allows, has no variables yet. */
Node *check_node(Proof *proof, const uint32_t position[SIDES], bool in_handler, Term key,
                 bool create);
/* Control may come here from anywhere, with the same unknown state in both programs. */
void check_add_entry(Proof *proof, const uint32_t position[SIDES], bool in_handler, bool in_bank_0);
/* Matches the two runs of the focused node, given its partners, and lists its goals and edges. */
void check_match(Proof *proof);
/* Marks the nodes that the edges lead to from the entries, and lists their inlets. */
void check_trace(Proof *proof);
/* Runs each such segment again by the certificate. Returns how many have an edge that its target
 * does not cover, after calling `loose` for each. */
uint32_t check_verify(Proof *proof, void (*loose)(void *context, Node *node), void *context);

/* evaluate.c */

/* Turns to a node's segment, or forgets what was evaluated and assumed in this one. */
void check_focus(Proof *proof, Node *node);
const Bounds *check_evaluate(Proof *proof, Term term);

/* The bounds of a term. They are valid until the next term is evaluated. */
static inline const Bounds *check_peek(Proof *proof, Term term)
{
    const Evaluation *known = proof->evaluations.at;
    if (term < proof->evaluations.capacity &&
        (known[term].stamp == proof->stamp || known[term].stamp == proof->era))
        return &known[term].bounds;
    uint32_t variable = term - FIRST_VARIABLE;
    if (variable >= VARIABLE_COUNT)
        return check_evaluate(proof, term);
    proof->node->peeked[variable] = true;
    return proof->node->start[variable] == term ? proof->node->bounds[variable] : &bounds_unknown;
}

static inline Bounds check_bounds(Proof *proof, Term term)
{
    return *check_peek(proof, term);
}

/* Narrows the bounds, until the next check_focus, to where both conditions have these values. */
void check_assume(Proof *proof, const Term conditions[SIDES], const bool truths[SIDES]);
/* The count of the shift that an opaque term is, as a quotient by a power of two; or 0. */
uint32_t check_quotient_shift(Proof *proof, const TermNode *node);
/* The signed range that a condition with this value gives to `*term`; false if there is none. */
bool check_implied_range(Proof *proof, Term condition, bool holds, Term *term, int64_t range[2]);

/* ranges.c */

/* A simpler term that is equal to an atom within the bounds, or the atom itself. */
Term check_simplify(Proof *proof, Term atom);
/* `then` if the condition holds, else `otherwise`; as a saturation where it is one. */
Term check_choose(Proof *proof, Term condition, Term then, Term otherwise);

/* compute.c */

/* Applies an instruction that is no access, jump, movei, move pc or mmult to the slots. */
void check_compute(Terms *terms, Term slots[SLOT_COUNT], RiscInsn insn);
/* Sets Z and N from a value. */
void check_test(Terms *terms, Term slots[SLOT_COUNT], Term value);
/* 1 where a jump is taken, else 0. */
Term check_condition(Terms *terms, const Term slots[SLOT_COUNT], RiscInsn jump);

/* execute.c */

/* Puts one side of the focused node at its start. */
Run *check_start_run(Proof *proof, Side side);
/* Runs one instruction, or a jump and its slot. False when that sets the run's ending. */
bool check_step(Proof *proof, Run *run);
/* 0 or 1 when the bounds decide the run's last branch, else -1. */
int check_outcome(Proof *proof, const Run *run);
/* Goes on past a jump that needs no decision, or past both arms of a short branch of the source. */
bool check_pass(Proof *proof, Run *run);
/* Ends the run where it is. */
void check_cut(Proof *proof, Run *run);
void check_put_back(Proof *proof, Run *run, const Run *saved);

/* memory.c */

/* These three act for the latest instruction of the trace. */
void check_access(Proof *proof, Run *run);
void check_mmult(Proof *proof, Run *run);
Event *check_add_event(Proof *proof, Run *run, EventKind kind);
/* Makes an event of the focused node's carried load with this index. */
void check_recall_load(Proof *proof, Run *run, uint32_t index);
Extent check_extent(const Proof *proof, const Bounds *address, uint32_t width);
bool check_apart(const Extent *a, const Extent *b);
/* The extent, where an index is taken to stay in the data that it starts from. */
Extent check_object(const Proof *proof, const Bounds *address, uint32_t width);

/* The cell that stands for all unknown addresses in this access's base register, as for a stack. */
Extent check_stack_cell(RiscInsn access);

/* order.c */

/* Whether an event of the new code may come before one that the source has first. Each is given as
 * either program has it, or as NULL where that has it in another segment. NULL if so, else why not.
 */
const char *check_may_rise(Proof *proof, const Event *const riser[SIDES],
                           const Event *const passed[SIDES]);
/* Checks the focused node's partners and their order, and lists the loads that it carries on. */
void check_match_events(Proof *proof);
/* Checks that the loads in `leaving` may go without partners. */
void check_abandon_loads(Proof *proof);

/* endings.c */

/* Asks for equal registers and flags, as unknown code may use them. */
void check_leave(Proof *proof, const Term *old, const Term *now, RegSet dead, uint32_t item);
/* The same for a stop, after which only an entry can. */
void check_stop(Proof *proof, const Event *old, const Event *now);
/* Matches the endings of the focused segment, and lists its edges. */
void check_match_endings(Proof *proof);
/* Narrows the bounds to the path of an edge. */
void check_assume_edge(Proof *proof, const Edge *edge);
/* Does so, and fills in the edge's values but for the counters. */
void check_take_edge(Proof *proof, Edge *edge);
/* The term with each counter that the bounds fix replaced by its value. */
Term check_with_counts(Proof *proof, Term term);

#endif
