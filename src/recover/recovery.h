/* The working state of the recovery, shared by its files. */
#ifndef JAGAS_RECOVER_RECOVERY_H
#define JAGAS_RECOVER_RECOVERY_H

#include "ir/values.h"
#include "recover/recover.h"

/* What is learned of a word, beyond what the graph keeps. */
typedef struct Note {
    /* These last from round to round. */
    uint32_t jump_regs; /* bit n: a jump through rn comes here */
    uint32_t writer;    /* a store that may write it as data, or NO_INDEX */
    bool called;        /* it has been taken for the link of a call */
    bool jumped;        /* the word takes this over once a round is settled */
    bool variable;      /* a nop that a load or store names exactly */
    bool confirmed;     /* as a handler, by a survey */

    bool handled;  /* a handler runs the block that starts here */
    bool exits;    /* and may end there otherwise than by returning */
    bool returned; /* a return has come here */
    bool stored;   /* its address is in memory, or known to 68000 code */
    bool written;  /* as data; the word takes this over once a round is settled */
    uint32_t link; /* of the call that ends the block which starts here, or NO_INDEX */
} Note;

/* What one round learns of a processor. Register sets have bank 0 first. */
typedef struct Survey {
    uint32_t enables;  /* the bits of FLAGS that are certainly set somewhere */
    bool may_enable;   /* any may be */
    uint32_t returns;  /* bit n: vector n's handler returns from its interrupt */
    bool leaves;       /* one may go to unseen code */
    bool strays;       /* or to any callable entry */
    bool abandons;     /* one may stop, or replace the address that it returns to */
    RegSet dispatches; /* as in Handlers */
    RegSet loose; /* the registers that they read, and that are given other things than labels */
    RegSet reads, writes;    /* by handlers; `reads` before writing */
    RegSet outputs;          /* what they write, and do not go on to read */
    uint64_t adjusts[4];     /* bit 128 + k: a jump adds k to an address from memory */
    uint32_t adjusting_jump; /* one of those */
} Survey;

typedef struct Recovery {
    Arena *arena; /* as long as the recovery */
    Graph *graph;
    Note *notes;
    const Cautions *cautions; /* or NULL */
    ValueSolver *solver;      /* NULL between solves */
    Survey surveys[CHIP_COUNT];
    uint64_t work, budget; /* past the budget, pointers are no longer followed, and all is held */
    uint32_t host_enables[CHIP_COUNT]; /* the bits of FLAGS that the 68000 sets */
    uint8_t selected[CHIP_COUNT];      /* bit n: main code selects bank n with interrupts on */
    uint32_t entry_reads[CHIP_COUNT];  /* bit n: some entry may read an rn before it sets it */
    const Hint **targets;              /* for each word, its hint of that kind, or NULL */
    bool informed;                     /* an earlier solve has told the jump labels from the rest */
    bool settled;                      /* the values are about final, so accesses count */
    bool buffers_known;                /* an earlier round has found what code is written as data */
    bool in_main;                      /* the block that is being visited is no handler's */
    bool leaving;                      /* its registers are being handed to unseen code */
    bool deferred;                     /* something waits for that */
    bool recut;                        /* there is a new leader, so this round does not count */
    bool unsettled;                    /* a fact that holds everywhere has changed */
    bool handed_on;                    /* only what an entry may find has */
    bool mistaken;                     /* a jump was taken for a call, and is none */
} Recovery;

static inline Word *recovery_word(const Recovery *recovery, uint32_t word)
{
    return graph_word(recovery->graph, word);
}

static inline const Region *recovery_region(const Recovery *recovery, uint32_t word)
{
    return &recovery->graph->regions.at[recovery_word(recovery, word)->region];
}

/* words.c: the words, and the promises made about their addresses. `by` is the word to blame. */
void words_build(Recovery *recovery);
/* Forgets what a solve has found, and holds what the source's form alone says to. */
void words_reset(Recovery *recovery);
/* The bytes from a word on, or NULL if fewer than `count` are known. */
const uint8_t *words_bytes(const Recovery *recovery, uint32_t word, uint32_t count);
/* Whether the code above runs into it. Nops behind a jump or data are padding. */
bool words_fallen_into(const Recovery *recovery, uint32_t index);
/* Makes a basic block start there. Returns false if no instruction can be read there. */
bool words_lead(Recovery *recovery, uint32_t index);
void words_enter(Recovery *recovery, uint32_t index);
void words_pin(Recovery *recovery, uint32_t index, Pin pin);
/* Its address becomes known to memory or to unseen code. */
void words_escape(Recovery *recovery, uint32_t index);
void words_hold(Recovery *recovery, uint32_t first, uint32_t end, Held why, uint32_t by);
void words_hold_region(Recovery *recovery, uint32_t word, Held why, uint32_t by);
/* Keeps the address that lies `bytes` from a word meaning the same. Returns its word. */
uint32_t words_keep_distance(Recovery *recovery, uint32_t word, int64_t bytes, uint32_t by);

/* refs.c: what the source's own uses of labels and addresses imply. */
void refs_name(Recovery *recovery);
void refs_apply(Recovery *recovery);
/* Takes every long that is spelled from `first` up to `end` for the address that it may be. */
void refs_scan(Recovery *recovery, uint32_t first, uint32_t end);

/* blocks.c */
void blocks_cut(Recovery *recovery);

/* pointers.c: what using a value implies for the code that it may name. */
void pointers_observe(void *context, Visitor at, const Insn *insn, Effect effect);
void pointers_escape(Recovery *recovery, const ValueSet *value, uint32_t by);
/* Code is read or written as data, from a word on. */
void pointers_touch(Recovery *recovery, uint32_t first, uint32_t end, bool write, uint32_t by);
/* Adds a value's provenance to what other code may find in a register. A handler may jump through
 * it. Returns whether that has changed. */
bool pointers_pass_on(Recovery *recovery, ValueId *into, ValueId value, unsigned reg,
                      bool to_handler);
/* The same for a cell. `reg` is the one that it was in. */
void pointers_remember(Recovery *recovery, uint32_t address, ValueId value, unsigned reg);
/* The words that a place plus a value's offsets may be; false if they have no bound. An offset with
 * no bound either way is an index, which is taken to count up; one that only counts down is taken
 * to stay in its run of code. */
bool pointers_extent(const Recovery *recovery, const ValueSet *value, uint32_t place,
                     uint32_t extent[2]);

/* edges.c: where control goes from the end of a block. */
void edges_find(void *context, Visitor at, BlockEnd end);
void edges_note_jump(void *context, uint32_t to, Transfer kind);
/* A store clears GO, or may. */
void edges_stop(Recovery *recovery, Visitor at, const Insn *store, bool sure);
/* Deals with the jumps that add something to an address from memory, once all else is settled. */
void edges_adjusted_jumps(Recovery *recovery);
/* Tells the calls and the returns from the other jumps. */
void edges_classify(Recovery *recovery);

/* cautions.c */

/* Adds the entries that are missing. */
void cautions_enter(Recovery *recovery);

/* Adds all the rest to the recorded facts. */
void cautions_apply(Recovery *recovery);

/* handlers.c */
/* Enters, on trial, whatever looks like a handler. */
void handlers_guess(Recovery *recovery);
void handlers_observe(Recovery *recovery, Visitor at, const Insn *insn);
/* The running handler is at the end of a block. */
void handlers_end_block(Recovery *recovery, Visitor at, BlockEnd end);
/* Returns whether the survey calls for another round. `exposed` is as liveness_exposed gives it. */
bool handlers_conclude(Recovery *recovery, const RegSet *exposed);

/* facts.c: what the settled graph says of each instruction. */
void facts_record(Recovery *recovery);

#endif
