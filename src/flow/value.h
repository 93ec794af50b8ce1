/* What the flow analysis knows about the contents of one register. */
#ifndef JAGAS_FLOW_VALUE_H
#define JAGAS_FLOW_VALUE_H

#include <string.h>

#include "isa/risc.h"

/* Plain RAM that a pointer was in, and is taken to stay in as it is stepped or indexed. */
typedef enum { REGION_NONE, REGION_LOCAL, REGION_MAIN } Region;

enum {
    /* These hold if they hold on some path. */
    TRAIT_CONTROL = 1 << 0,  /* comes from a constant in the processor's control space */
    TRAIT_MOVES = 1 << 1,    /* its number depends on the layout, and changes with it */
    TRAIT_OFFSET = 1 << 2,   /* not one of its places, but computed from one */
    TRAIT_STACKED = 1 << 3,  /* loaded through r31, where an interrupt leaves its return address */
    TRAIT_OPAQUE = 1 << 4,   /* comes from memory or from unseen code */
    TRAIT_NUMBERED = 1 << 5, /* its places are those that a bare number falls on */
    TRAIT_FLAGS = 1 << 6,    /* with TRAIT_CONTROL: it may point at FLAGS in particular */
    TRAITS_SOME_PATH = 0x7F,
    TRAITS_CONTROL = TRAIT_CONTROL | TRAIT_FLAGS,
    /* These hold if they hold on every path. */
    TRAIT_PLACED = 1 << 7,     /* it is one of its places, or computed from one; nothing else */
    TRAIT_SURMISED = 1 << 8,   /* its places, if any, came through memory or unseen code */
    TRAIT_SAME_BANK = 1 << 9,  /* bit 14 is that of FLAGS */
    TRAIT_NO_ENABLE = 1 << 10, /* it has no enable bit that FLAGS lacks, beyond its known ones */
};

enum { ADJUST_UNKNOWN = INT8_MAX };

typedef struct Value {
    uint32_t low, high;   /* unsigned bounds */
    uint32_t zeros, ones; /* known bits */
    uint32_t places;      /* the set of sites whose address it may be; 0 is the empty set */
    uint16_t traits;
    uint8_t region; /* Region */
    int8_t adjust;  /* what was added to an opaque value */
} Value;

Value value_unknown(void);
Value value_number(Chip chip, uint32_t number);

static inline bool value_is_exact(Value value)
{
    return value.low == value.high;
}

/* The same number whatever the optimizer does to the layout. */
static inline bool value_is_constant(Value value)
{
    return value_is_exact(value) && !(value.traits & TRAIT_MOVES);
}

/* Confined to a stretch no longer than a local RAM. */
static inline bool value_is_narrow(Value value)
{
    return value.high - value.low <= 0x2000;
}

static inline bool value_equal(Value a, Value b)
{
    _Static_assert(sizeof a == 24, "a Value is compared as bytes, so it has no padding");
    return memcmp((const uint8_t *)&a, (const uint8_t *)&b, sizeof a) == 0;
}

/* Paths through shared routines mix in values that no run has, so a jump counts as computed with
 * an unknown index only if it is on every path. A constant step counts on any, except where a
 * first-hand address is already mixed with data: that is far more likely a step of the data. */
static inline int8_t value_join_adjust(const Value *a, const Value *b)
{
    bool mixed = !(a->traits & (TRAIT_SURMISED | TRAIT_PLACED)) && a->traits & TRAIT_OPAQUE;
    if (a->adjust == ADJUST_UNKNOWN || (!a->adjust && b->adjust != ADJUST_UNKNOWN && !mixed))
        return b->adjust;
    return a->adjust;
}

/* A quick test that joining b only adds b's places to a. It may say no when that is so. */
static inline bool value_plainly_covers(const Value *a, const Value *b)
{
    uint32_t gained =
        (b->traits & ~a->traits & TRAITS_SOME_PATH) | (a->traits & ~b->traits & ~TRAITS_SOME_PATH);
    uint32_t lost = (a->zeros & ~b->zeros) | (a->ones & ~b->ones);
    return !(gained | lost) && a->low <= b->low && a->high >= b->high &&
           (!a->region || a->region == b->region) &&
           (!(a->traits & TRAIT_NO_ENABLE) || a->ones == b->ones) &&
           value_join_adjust(a, b) == a->adjust &&
           !((a->traits | b->traits) & TRAIT_OFFSET && a->traits & TRAIT_SURMISED) &&
           !(a->traits & TRAIT_OFFSET && b->traits & TRAIT_SURMISED && b->places);
}

/* Covers both, places aside. With `widen`, bounds that would grow past a's are given up. */
Value value_join(Value a, Value b, bool widen);
/* The result of an instruction of UNIT_ALU, places aside. For a quick form `s` is ignored. */
Value value_operate(Chip chip, RiscInsn insn, Value s, Value d);

#endif
