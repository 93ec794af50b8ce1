/* What is known of a value on every path to a place: enough to follow jumps, to tell where an
 * access goes, and to decide the test of a counted loop. It is the abstract domain of value-set
 * analysis (Balakrishnan and Reps, CC 2004), with known bits. */
#ifndef JAGAS_CHECK_KERNEL_BOUNDS_H
#define JAGAS_CHECK_KERNEL_BOUNDS_H

#include "base/arena.h"
#include "isa/chip.h"

/* A base is BASES * item + kind, where the kind is the item's Side, or BASE_NUMBER for a plain
 * number that falls in an item of the source. */
enum { BASE_NUMBER = 2, BASES };

/* The base's address plus low, low + stride, ... high. The stride is a power of two. INT32_MIN and
 * INT32_MAX stand for no limit. */
typedef struct Pointee {
    uint32_t base;
    int32_t low, high;
    uint16_t stride;
    uint16_t stored; /* 1 where it was put into memory as an address, and has come from there */
} Pointee;

/* Never changed once made; the bases ascend. */
typedef struct PointsTo {
    uint32_t count;
    Pointee at[];
} PointsTo;

#define POINTEE_EACH(name, set) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                   \
    for (const Pointee *name = (set) ? (set)->at : NULL;                                           \
         (name) && (name) < (set)->at + (set)->count; (name)++)

/* Where it may point. A pointer that is stepped or indexed is taken to stay in its region. */
enum { REGION_LOCAL = 1, REGION_MAIN = 2, REGION_OTHER = 4, REGION_ANY = 7 };

/* The control registers that a pointer may reach: a bit for each long from FLAGS on. */
enum {
    REACH_FLAGS = 1 << CONTROL_FLAGS / 4,
    REACH_MTXC = 1 << CONTROL_MTXC / 4,
    REACH_MTXA = 1 << CONTROL_MTXA / 4,
    REACH_CTRL = 1 << CONTROL_CTRL / 4,
    REACH_HIDATA = 1 << CONTROL_HIDATA / 4, /* MOD on the DSP */
    REACH_DIVIDE = 1 << CONTROL_DIVIDE / 4,
    REACH_MACHI = 1 << CONTROL_MACHI / 4,
    REACH_REST = 2 * REACH_MACHI, /* another, or an address outside control space */
    REACH_NAMED = REACH_REST - 1,
    REACH_ALL = REACH_NAMED | REACH_REST,
    REACH_INHERITED = 2 * REACH_REST, /* only because other code may have left it in a register */
    REACH_RELAYED = 4 * REACH_REST,   /* and it was stepped or stored since, so is not handed on */
};

typedef struct Bounds {
    const PointsTo *points; /* addresses in the blocks that it may be or derive from, or NULL */
    int32_t low, high;
    uint32_t zeros, ones; /* bits that are certain */
    uint32_t enables;     /* bits that may be set other than by having been read from FLAGS */
    uint16_t control;     /* REACH_ bits, where it may come from a constant in control space */
    uint8_t regions;
    bool is_address; /* it is certainly one of `points`, and made from a label or the PC */
} Bounds;

/* Points-to sets are allocated here. */
typedef struct BoundsSpace {
    Arena *arena;
    Chip chip;
} BoundsSpace;

extern const Bounds bounds_unknown;

Bounds bounds_range(Chip chip, int64_t low, int64_t high);
Bounds bounds_constant(Chip chip, uint32_t value);
/* A number with these certain bits. */
Bounds bounds_of_bits(Chip chip, uint32_t zeros, uint32_t ones);

static inline Pointee bounds_pointee(uint32_t item, uint32_t kind, int32_t offset)
{
    return (Pointee){.base = BASES * item + kind, .low = offset, .high = offset};
}

PointsTo *bounds_new_set(const BoundsSpace *space, uint32_t capacity);
const PointsTo *bounds_point_to(const BoundsSpace *space, Pointee pointee);

static inline bool bounds_is_exact(const Bounds *bounds)
{
    return bounds->low == bounds->high;
}

static inline bool bounds_is_limited(const Bounds *bounds)
{
    return bounds->low != INT32_MIN || bounds->high != INT32_MAX;
}

static inline bool bounds_within(const Bounds *bounds, int64_t low, int64_t high)
{
    return bounds->low >= low && bounds->high <= high;
}

/* The one address that it is, or NULL. */
const Pointee *bounds_exact_pointee(const Bounds *bounds);
/* Whether it is one number or one address. */
static inline bool bounds_is_single(const Bounds *bounds)
{
    return bounds_is_exact(bounds) || bounds_exact_pointee(bounds);
}

Bounds bounds_add(const BoundsSpace *space, const Bounds *a, const Bounds *b);
Bounds bounds_scale(const BoundsSpace *space, const Bounds *a, int32_t scale);
/* Marks `result` as computed from `source` in some way that loses the offset. */
void bounds_derive(const BoundsSpace *space, Bounds *result, const Bounds *source);

/* Whether `a` allows every value that `b` does. */
bool bounds_cover(const Bounds *a, const Bounds *b);
/* Makes `into` cover `other` too. A widened range or offset that grows loses its limit, so that
 * loops come to rest. */
void bounds_join(const BoundsSpace *space, Bounds *into, const Bounds *other, bool widen);

#endif
