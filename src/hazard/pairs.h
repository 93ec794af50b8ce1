/* The hazards that are a distance between two instructions, as rules/hazards.rules gives them.
 *
 * Classify each instruction once; any two masks then give their least safe distance. A distance is
 * the number of instructions between the two, slots included. */
#ifndef JAGAS_HAZARD_PAIRS_H
#define JAGAS_HAZARD_PAIRS_H

#include "hazard/catalogue.h"
#include "isa/risc.h"

typedef uint32_t HazardClasses;

enum {
    CLASS_JUMP = 1 << 0,
    CLASS_TAKEN_JUMP = 1 << 1,
    CLASS_MOVE = 1 << 2, /* UNIT_MOVE */
    CLASS_MOVEI = 1 << 3,
    CLASS_MOVE_PC = 1 << 4,
    CLASS_RESULT = 1 << 5,     /* the ALU writes a register; mmult does, by its resmac */
    CLASS_WRITE_ONLY = 1 << 6, /* it writes a register that it does not wait for */
    CLASS_DIV = 1 << 7,
    CLASS_MODULO = 1 << 8,
    CLASS_MULTIPLY = 1 << 9, /* it sets the accumulator */
    CLASS_MMULT = 1 << 10,
    CLASS_PRODUCT = 1 << 11,     /* imultn, imacn */
    CLASS_OUTSIDE_SUM = 1 << 12, /* anything but imacn and resmac */
    CLASS_FLAGS_USE = 1 << 13,
    CLASS_FLAGS_SET = 1 << 14,
    CLASS_REGISTER_USE = 1 << 15, /* it reads or writes one */
    CLASS_SHARED_USE = 1 << 16,
    CLASS_ACCESS = 1 << 17,
    CLASS_INDEXED = 1 << 18,
    CLASS_INDEXED_STORE = 1 << 19,
    CLASS_LOCAL_LOAD = 1 << 20,
    CLASS_REMAIN_LOAD = 1 << 21,
    CLASS_MACHI_LOAD = 1 << 22,
    CLASS_FLAGS_STORE = 1 << 23,
    CLASS_BANK_STORE = 1 << 24,
    CLASS_DISABLE_STORE = 1 << 25,
    CLASS_DIVCTRL_STORE = 1 << 26,
    CLASS_MTXC_STORE = 1 << 27,
    CLASS_MTXA_STORE = 1 << 28,
    CLASS_MOD_STORE = 1 << 29,
};

/* What only the caller knows about an instruction. A bit that does not suit it is ignored. */
enum {
    CONTEXT_TAKEN = 1 << 0,    /* a jump: the path in question takes it */
    CONTEXT_LOCAL = 1 << 1,    /* a load: its address may be local */
    CONTEXT_SWITCHES = 1 << 2, /* a store to FLAGS: the other bank may be in use after it */
    CONTEXT_DISABLES = 1 << 3, /* the same: outside a handler, it may clear an enable that is set */
    CONTEXT_SHARED = 1 << 4,   /* it uses a register that is shared with a handler */
};

/* A control register, such as CONTROL_FLAGS, as a member of a set. */
#define CONTROL_BIT(offset) (1U << (offset) / 4)

/* `controls` is the set of control registers that a load or store may reach. */
HazardClasses hazard_classes(RiscInsn insn, unsigned controls, unsigned context);

/* What holds of two instructions, beyond their classes. */
enum {
    WHEN_INTERRUPTS = 1 << 0,  /* they may be on */
    WHEN_UNREAD = 1 << 1,      /* nothing between has waited for the first's result */
    WHEN_OVERWRITTEN = 1 << 2, /* the second writes the first's register, and does not read it */
    WHEN_APART = 1 << 3,       /* the second does not write the first's register */
};

/* The WHEN_ bits that the registers of the two decide. */
static inline unsigned hazard_relation(RegSet first_writes, RegSet second_reads,
                                       RegSet second_writes)
{
    RegSet both = first_writes & second_writes;
    return !both ? WHEN_APART : both & ~second_reads ? WHEN_OVERWRITTEN : 0;
}

/* Any shorter distance always fails, can fail, or is not safe against a stolen cycle. */
typedef struct HazardWindow {
    uint8_t certain, reported, safe;
} HazardWindow;

typedef struct HazardPair {
    HazardId id;
    HazardClasses first, second; /* any one of each */
    unsigned when;               /* all of these */
    HazardWindow plain, indexed; /* by the first */
    const char *message;         /* about the second; empty if it is never reported */
} HazardPair;

enum {
    HAZARD_MAX_DISTANCE = 4, /* safe for every pair */
#define PAIR(...) +1         /* NOLINT(bugprone-macro-parentheses) */
    HAZARD_PAIR_COUNT = 0
#include "hazards.def"
#undef PAIR
};

extern const HazardPair hazard_pairs[HAZARD_PAIR_COUNT];

/* The pair's window for these two instructions: all 0 if they do not make it. */
static inline HazardWindow hazard_window(const HazardPair *pair, HazardClasses first,
                                         HazardClasses second, unsigned when)
{
    if (!(first & pair->first) || !(second & pair->second) || pair->when & ~when)
        return (HazardWindow){0, 0, 0};
    return first & CLASS_INDEXED ? pair->indexed : pair->plain;
}

/* The classes that may be the first of a pair with this second. */
static inline HazardClasses hazard_firsts(HazardClasses seconds, unsigned holds)
{
    HazardClasses firsts = 0;
#define PAIR(id, first, second, when, ...)                                                         \
    firsts |= seconds & (second) && !((when) & ~holds) ? (first) : 0;
#include "hazards.def"
#undef PAIR
    return firsts;
}

/* The least distance at which no pair applies. `why` may be NULL; else, if the result is not 0, it
 * is given the hazard that asks for it. */
unsigned hazard_safe_distance(HazardClasses first, HazardClasses second, unsigned when,
                              HazardId *why);

/* The first pair that always fails at this distance, or NULL. */
const HazardPair *hazard_certain_pair(HazardClasses first, HazardClasses second, unsigned when,
                                      unsigned distance);

#endif
