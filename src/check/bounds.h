/* What is known of a value on every path to a place: enough to follow jumps, to tell where an
 * access goes, and to decide the test of a counted loop. */
#ifndef JAGAS_CHECK_BOUNDS_H
#define JAGAS_CHECK_BOUNDS_H

#include "base/arena.h"
#include "isa/chip.h"

/* The address of an item plus low, low + stride, ... high. The stride is a power of two. */
typedef struct Spot {
    uint32_t base;
    int32_t low, high;
    uint32_t stride;
} Spot;

/* Never changed once made; the bases ascend. */
typedef struct Spots {
    uint32_t count;
    Spot at[];
} Spots;

/* Where it may point. A pointer that is stepped or indexed is taken to stay in its region. */
enum { REGION_LOCAL = 1, REGION_MAIN = 2, REGION_OTHER = 4, REGION_ANY = 7 };

/* The control registers that a pointer may reach. */
enum {
    REACH_FLAGS = 1,
    REACH_MATRIX = 2,
    REACH_CTRL = 4,
    REACH_HIDATA = 8,
    REACH_DIVIDE = 16,
    REACH_REST = 32, /* another, or an address outside control space */
    REACH_ALL = 63,
    REACH_SURMISED = 64, /* only because unknown code or memory may have passed it on */
};

typedef struct Bounds {
    const Spots *spots; /* addresses in the blocks that it may be or derive from; NULL for none */
    int32_t low, high;
    uint32_t zeros, ones; /* bits that are certain */
    uint32_t enables;     /* bits that may be set other than by having been read from FLAGS */
    uint8_t regions;
    bool only_spots; /* it is one of `spots` */
    uint8_t control; /* REACH_ bits, where it may come from a constant in control space */
} Bounds;

/* Results that have spots are allocated here. */
typedef struct BoundsSpace {
    Arena *arena;
    Chip chip;
} BoundsSpace;

Bounds bounds_unknown(void);
Bounds bounds_range(Chip chip, int64_t low, int64_t high);
Bounds bounds_constant(Chip chip, uint32_t value);
Bounds bounds_address(const BoundsSpace *space, uint32_t item, unsigned regions);

static inline bool bounds_is_exact(const Bounds *bounds)
{
    return bounds->low == bounds->high;
}

static inline bool bounds_is_limited(const Bounds *bounds)
{
    return bounds->low != INT32_MIN || bounds->high != INT32_MAX;
}

static inline bool bounds_spot_is_limited(const Spot *spot)
{
    return spot->low != INT32_MIN;
}

/* The one spot that it is, without doubt about the offset, or NULL. */
const Spot *bounds_exact_spot(const Bounds *bounds);
static inline bool bounds_is_single(const Bounds *bounds)
{
    return bounds_is_exact(bounds) || bounds_exact_spot(bounds);
}

/* The largest power of two that divides the distance between any two of its values. */
uint32_t bounds_stride(const Bounds *bounds);

Bounds bounds_add(const BoundsSpace *space, const Bounds *a, const Bounds *b);
Bounds bounds_scale(const BoundsSpace *space, const Bounds *a, int32_t scale);
/* A number with these certain bits. */
Bounds bounds_of_bits(Chip chip, uint32_t zeros, uint32_t ones);
/* Marks `result` as computed from `source` in some way that loses the offset. */
void bounds_derive(const BoundsSpace *space, Bounds *result, const Bounds *source);

/* True only where bounds_join would change nothing; it is quick, and may miss some such cases. */
static inline bool bounds_cover(const Bounds *a, const Bounds *b)
{
    unsigned news = (a->zeros & ~b->zeros) | (a->ones & ~b->ones) | (b->enables & ~a->enables) |
                    (unsigned)(b->regions & ~a->regions) | (unsigned)(b->control & ~a->control);
    return !news && a->low <= b->low && a->high >= b->high && a->only_spots <= b->only_spots &&
           (!b->spots || a->spots == b->spots);
}

/* Makes `into` cover `other` too, and tells whether it grew. A widened range or offset that grows
 * loses its limits, so that loops come to rest. */
bool bounds_join(const BoundsSpace *space, Bounds *into, const Bounds *other, bool widen);

#endif
