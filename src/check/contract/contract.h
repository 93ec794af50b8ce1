/* The optimizer's contract, beyond equal values: the layout, addresses, interrupt handlers, flags
 * in memory, and hazards. jagas(7) states it. Like the kernel, this folder is trusted.
 *
 * It first surveys the source, which the kernel runs as its own partner, until no new entry or fact
 * turns up. Then the same entries start the proof proper. */
#ifndef JAGAS_CHECK_CONTRACT_CONTRACT_H
#define JAGAS_CHECK_CONTRACT_CONTRACT_H

#include "check/kernel/proof.h"
#include "program/cautions.h"

/* Taking an interrupt pushes an address through r30 onto the stack at r31. */
enum { VECTOR_REGISTER = 30, STACK_REGISTER = 31 };
enum { LONG_BYTES = 4, PHRASE_BYTES = 8 };

typedef enum {
    ADDRESS_ENTERED, /* control comes there from outside, or by a jump that is not followed */
    ADDRESS_ESCAPES, /* unknown code gets it */
    ADDRESS_READ,
    ADDRESS_WRITTEN,
} AddressUseKind;

typedef struct AddressUse {
    Pointee pointee;
    uint8_t kind;  /* AddressUseKind */
    uint8_t width; /* of an access */
    bool whole;    /* the range is no loose bound: a loop counts through it, or a jump is sure */
    bool pinned;   /* it stays even where the layout may change */
} AddressUse;

/* What the survey knows of a source item. */
typedef struct Surveyed {
    VEC(AddressUse) uses; /* of the addresses made from it */
    RegSet reads[2];      /* of an entry, as main code and as a handler: before it sets them */
    bool executed, jumped_to, copied;
    bool observed;       /* an instruction whose bytes must stay */
    bool buffer;         /* an end at which a buffer starts */
    bool jumped_through; /* jumped to through a register, where its address then stays */
    bool in_main;        /* it is executed outside the handlers */
    bool unreached;      /* an entry only because nothing leads here */
    bool roams;          /* an access that on some path has no fixed address */
    bool returned_to;    /* an entry that code of this file may jump to with a result in flight */
    bool vector;
    bool handler; /* an entry that is only reached in an interrupt */
    bool callee;  /* one that may be, and by main code too */
} Surveyed;

/* What it gathers for one processor, on the way to the kernel's Facts. */
typedef struct Gathered {
    Bounds left[2][REGISTER_COUNT]; /* pointers in registers where main code leaves or stops, and
                                       where a handler leaves */
    Bounds given[REGISTER_COUNT];   /* and those that a handler may find; bank 0 first */
    VEC(int32_t) skips;             /* what jumps add to addresses that they are given */
    VEC(uint32_t) returns;          /* return points whose addresses a handler stores */
    RegSet dispatches;              /* registers that a handler jumps through as it finds them */
    bool strays;                    /* a handler jumps to any other address that is not known */
    uint8_t banks;          /* BANK_ bits: those that main code selects with interrupts on */
    bool calls_host_labels; /* one that the 68000 may have chosen */
    bool unseen;            /* a handler may run that is not in this file */
    RegSet handler_reads, handler_writes; /* by the handlers that can be seen, at any point */
    RegSet dividing, loading;             /* results in flight where control leaves */
} Gathered;

typedef struct Survey {
    Proof *proof;
    Surveyed *items;
    bool *unchanged; /* by block: it has the same bytes, and all its labels the same addresses */
    bool *jumps_out; /* by block: a jump from it is followed into another */
    int64_t *room;   /* by block: the size from which it would cover an address that is in use */
    Gathered chips[CHIP_COUNT];
    VEC(Extent) flags; /* fixed cells that others write to tell something */
    struct {
        const PointsTo *points;
        const void *purpose;
    } seen[64];        /* large sets that have been dealt with since the nodes were made */
    bool reclassified; /* it must start afresh: what was run as main code has proved a handler */
    bool narrowed;     /* its nodes must be found afresh, as some are no longer to be run */
    bool stale;        /* a fact has grown that segments were run without */
} Survey;

/* Whether sizes, data and the labels that others know may move. */
static inline bool check_may_move(const Proof *proof)
{
    return proof->options->max_size || proof->options->prefer_size;
}

static inline void check_set(Survey *survey, bool *fact)
{
    survey->stale |= !*fact;
    *fact = true;
}

static inline void check_grow(Survey *survey, RegSet *set, RegSet more)
{
    survey->stale |= (more & ~*set) != 0;
    *set |= more;
}

/* layout.c */

/* Finds each label and datum in the new program, and checks sizes and what must stay in place.
 * False when the two are not the same source. */
bool check_layout(Survey *survey);
/* Whether a Ref is part of an expression in the size of a block. */
bool check_is_size(const Code *code, const Ref *ref);
/* A block may not grow into these addresses. */
void check_keep_clear(Survey *survey, uint32_t index, int64_t start, int64_t end);

/* addresses.c */

/* Notes a use, and checks it against the program that the source is being compared with. */
void check_add_use(Survey *survey, AddressUse use);
/* Checks every use so far again, and so adds the entries. */
void check_replay_uses(Survey *survey);
/* The same for those of one base, whose shift has just been found. */
void check_replay_uses_of(Survey *survey, uint32_t item);
/* Refuses a base that has moved. One from `move pc` or `*` that has no shift so far stays. */
void check_pin(Proof *proof, uint32_t base, const char *reason);
/* Adds an entry in each mode that the survey has for it. */
void check_enter(Survey *survey, uint32_t old, uint32_t now);

/* uses.c */

/* Notes what the focused segment does with a value. `now` is its partner, or NO_TERM. */
void check_use(Survey *survey, Term old, Term now, AddressUseKind kind, uint32_t width);
/* Checks an instruction of the source whose result or flags are needed, and depend on addresses. */
void check_observe(Survey *survey, const Executed *step, bool flags_needed);

/* entries.c */

/* Notes the uses that the source shows without being run. */
void check_find_entries(Survey *survey);
/* Gives up a block, and assumes the worst of its code: that it patches or hands out each address
 * that it names in another, and has handlers if it names FLAGS or holds the vectors. */
void check_give_up(Survey *survey, uint32_t index);
/* Makes entries of the code that nothing visible reaches. */
void check_enter_unreached(Survey *survey);
/* Uses a number as the address of the instruction at a position. */
void check_enter_by_number(Survey *survey, uint32_t position, AddressUseKind kind);

/* survey.c */

/* Learns what hints and data say. Called again, it forgets all else but where the handlers are. */
void check_start_survey(Survey *survey);
/* Notes which of the source's instructions a node's segment runs and jumps to. */
void check_learn_paths(Survey *survey, Node *node);
/* Notes where control and addresses leave a node's segment; in the survey, all else that it shows.
 */
void check_learn(Survey *survey, Node *node);
/* Gives the entries what other code leaves in registers. Returns whether that has grown. */
bool check_inherit(Survey *survey);
/* Draws the conclusions that need the whole graph, and inherits. */
bool check_conclude(Survey *survey);
/* The same for those that only the proof needs, once the survey has come to rest. */
void check_finish_survey(Survey *survey);

/* cautions.c */

Cautions check_sum_up(Arena *arena, const Survey *survey);

/* pointers.c */

/* Which addresses in the code are followed into other code. Return points never are. */
typedef enum {
    KEEP_LABELS,
    KEEP_POINTERS, /* not those that a jump through a register goes to */
    KEEP_PATCHES,  /* and of the rest, only those of a movei in mid-flow */
} Keeping;

/* Finds the cells that hold pointers from the start. */
void check_find_cells(Survey *survey);
/* Learns from a store of the focused segment. */
void check_learn_store(Survey *survey, const Event *store);
/* Adds a register's control pointer and code addresses to what other code may find there. */
void check_gather(Survey *survey, Bounds *summary, const Bounds *value, Keeping keeping);
/* The set; or NULL if it is large, as a jump table is, and has been here for this purpose. */
const PointsTo *check_once(Survey *survey, const PointsTo *points, const void *purpose);
/* Whether a value may be this address only because an earlier jump to it left it in the register.
 * Where the value serves as a pointer, it is taken not to be. */
bool check_is_leftover(const Survey *survey, const Bounds *value, const Pointee *pointee);
/* The instruction that an exact address is that of, or NO_INDEX. */
uint32_t check_instruction_at(const Code *code, const Pointee *pointee);

/* handlers.c */

/* Whether the focused segment ends by returning from an interrupt. With `plainly`, a store to FLAGS
 * is not enough. */
bool check_resumes(const Proof *proof, bool plainly);
/* Learns from the focused segment, which a handler runs. */
void check_learn_handler(Survey *survey);
/* Tells which entries are handlers, and which registers they share. `used` is by node. */
void check_find_handlers(Survey *survey, const Slots *used);

/* liveness.c */

typedef enum {
    LIVE_USED,     /* some instruction reads it */
    LIVE_NEEDED,   /* it goes into an access, a jump, or the state where control leaves */
    LIVE_DECIDING, /* it goes into the condition of a jump, other than through memory */
} Liveness;

/* With LIVE_USED, these tell which ways out can be reached. */
enum { LIVE_RESUME = 1 << 16, LIVE_OTHER_EXIT = 1 << 17 };

/* What is live where each node starts. */
Slots *check_solve_liveness(Proof *proof, Liveness kind);
/* Calls `visit` for each step of the source, with its node in focus and what is live behind it. */
typedef void StepVisitor(Survey *survey, const Executed *step, Slots live);
void check_visit_steps(Survey *survey, Liveness kind, const Slots *live_in, StepVisitor *visit);

/* polling.c */

/* Marks the loads from flags, and those that loops poll. */
void check_find_flags(Survey *survey);

/* hazards.c */

/* In the survey, notes the results in flight where control leaves. In the proof, refuses each
 * instruction that starts a hazard which the source lacks, or has at a greater distance. */
void check_hazards(Survey *survey);

#endif
