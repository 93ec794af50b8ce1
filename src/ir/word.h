/* The source as the analysis sees it: one record for each 16-bit word of each origin.
 *
 * A word is what an address names, so instructions, data and the middle of a movei all have one.
 * Its facts describe the source. They also hold for every copy or form of its instruction, since
 * an edit keeps what that instruction does. */
#ifndef JAGAS_IR_WORD_H
#define JAGAS_IR_WORD_H

#include "hazard/catalogue.h"
#include "ir/valueset.h"

/* Why a word must stay as it is. */
typedef enum {
#define HOLD(id, ...) HELD_##id,
#include "holds.def"
#undef HOLD
    HELD_COUNT
} Held;

typedef struct HeldText {
    const char *name, *reason;
    const char *remedy; /* or NULL */
} HeldText;

extern const HeldText held_texts[HELD_COUNT];

typedef enum {
    PIN_NONE,
    PIN_LAYOUT, /* it keeps its address unless the user lets the layout change */
    PIN_ALWAYS, /* something depends on the number itself */
} Pin;

typedef enum { IN_BANK_0, IN_BANK_1, IN_EITHER_BANK } BankInUse;

enum { RUNS_IN_MAIN = 1, RUNS_IN_HANDLER = 2 };

/* What a load or store may reach. */
typedef struct Footprint {
    ValueSet address;
    uint32_t controls;                  /* the CONTROL_BIT of each control register */
    uint32_t apart;                     /* the base registers that a hint says it never overlaps */
    bool may_be_local, may_be_external; /* both, when the address is unknown */
    bool plain;                         /* it is known to reach plain RAM */
    bool flag;           /* a load from a fixed cell that others may signal through */
    bool is_private;     /* by the hint */
    bool at_times_local; /* surely, on some path */
} Footprint;

typedef struct Word {
    uint32_t item; /* that holds it; the ITEM_END for the last word of a region */
    uint32_t region;
    uint32_t address; /* without a true origin, where the region is taken to run */
    uint32_t block;   /* the basic block that owns it */
    uint32_t object;  /* where its run of code starts, or its data is last named */
    uint32_t routine; /* or NO_INDEX */
    uint32_t names;   /* the word whose address its movei, or its step behind move pc, makes */
    uint32_t aims;    /* the word whose label is all of its jr's operand, or NO_INDEX */
    RiscInsn insn;    /* valid where `starts` or `decoded` */
    bool starts;      /* an instruction of the source begins here */
    bool decoded;     /* data that control reaches, read as an instruction */
    bool code;        /* it is part of an instruction of the source */
    bool symbolic;    /* its operand follows the layout or the linker */
    bool leader;      /* a basic block starts here */
    bool slot;        /* it runs as a delay slot */
    bool runs;        /* the facts below are valid */
    bool unreached; /* nothing visible leads here, so it was analysed as if entered from outside */
    bool entry;     /* unseen code may come here */
    bool handler;   /* an interrupt may come here: it is a vector */
    bool handler_only; /* main code that started here would return from an interrupt */
    bool escapes;      /* its address is known to memory or to unseen code */
    bool callable;     /* and it is more than the main code's own return or loop address */
    bool published;    /* it is exported, or 68000 code names it */
    bool written;      /* as data */
    bool as_data; /* its address counts as that of data: it is a nop that serves as a variable, or
                     it and all the code behind it are written */
    bool jumped;  /* some jump through a register goes exactly here, and it is not written */
    bool link;    /* a call returns here */
    bool stops;   /* a store that clears GO */
    bool may_switch;      /* a store after which the other bank may be in use */
    bool switches;        /* certainly */
    uint8_t pin;          /* Pin */
    uint8_t held;         /* Held */
    uint8_t hazard;       /* under HELD_HAZARD, its HazardId */
    uint32_t held_by[2];  /* the words that make the hold, or NO_INDEX */
    uint8_t bank;         /* BankInUse */
    uint8_t modes;        /* RUNS_IN_ bits */
    uint8_t matrix_width; /* of an mmult, or 0 if unknown */
    ValueId s, d;         /* before it runs, the registers in its two fields, used or not */
    Footprint footprint;
    RegSet shared;  /* registers that a handler may touch while this runs, the bank in use first */
    RegSet scratch; /* by a hint */
    RegSet exposed; /* at a basic block's start: what may be read from there on before it is set */
} Word;

static inline bool word_is_insn(const Word *word)
{
    return word->starts || word->decoded;
}

/* Whether only a hazard holds it that one more instruction can rule out. */
static inline bool word_is_guardable(const Word *word)
{
    return word->held == HELD_HAZARD && word->hazard == HAZARD_QUOTIENT_LATE;
}

static inline bool word_is_nop(const Word *word)
{
    return word->starts && word->insn.op == RISC_NOP;
}

static inline RegSet regset_swapped(RegSet set)
{
    return set << 32 | set >> 32;
}

/* Turns a set with bank 0 first into one with the bank in use first, or back. */
static inline RegSet regset_seen_from(RegSet set, BankInUse bank)
{
    return (bank != IN_BANK_1 ? set : 0) | (bank != IN_BANK_0 ? regset_swapped(set) : 0);
}

#endif
