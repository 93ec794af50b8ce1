/* Arithmetic on ranges, certain bits, regions and points-to sets. */
#include "check/kernel/bounds.h"

#include <string.h>

enum { LARGEST_STEP = 4096 };

const Bounds bounds_unknown = {
    .low = INT32_MIN, .high = INT32_MAX, .enables = UINT32_MAX, .regions = REGION_ANY};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The bits below the lowest one that is set. */
static uint32_t below_lowest(uint32_t bits)
{
    return (bits & (0 - bits)) - 1;
}

/* The bits above the highest one that is set. */
static uint32_t above_highest(uint32_t bits)
{
    for (int distance = 1; distance < 32; distance *= 2)
        bits |= bits >> distance;
    return ~bits;
}

/* The largest power of two that divides the distance between any two of its values. */
static uint32_t stride_of(const Bounds *bounds)
{
    return below_lowest(~(bounds->zeros | bounds->ones)) + 1;
}

static uint16_t control_between(Chip chip, uint32_t first, uint32_t last)
{
    if (!chip_is_control(chip, first) || !chip_is_control(chip, last))
        return 0;
    unsigned reach = 0;
    uint32_t address = chip_maps[chip].control;
    for (unsigned bit = 1; bit < REACH_REST; bit *= 2, address += 4)
        if (first < address + 4 && last >= address)
            reach |= bit;
    return (uint16_t)(reach && first == last ? reach : reach | REACH_REST);
}

/* What a pointer may reach once `change` has made `result` of it. One that is only left over from
 * other code is followed through constant steps, and no further. */
static uint16_t control_after(Chip chip, const Bounds *pointer, const Bounds *change,
                              const Bounds *result)
{
    unsigned named = pointer->control & REACH_NAMED,
             inherited = pointer->control & REACH_INHERITED ? REACH_INHERITED | REACH_RELAYED : 0;
    const ChipMap *map = &chip_maps[chip];
    if (!named && !(pointer->control && bounds_is_limited(pointer)))
        return 0;
    if (bounds_within(result, 0, ADDRESS_MASK)) {
        uint32_t first = (uint32_t)greatest(result->low, map->control_space);
        uint32_t last = (uint32_t)least(result->high, map->control_end - 1);
        return (uint16_t)(first > last
                              ? 0
                              : REACH_REST | inherited | control_between(chip, first, last));
    }
    if (!bounds_is_exact(change))
        return inherited ? 0 : REACH_ALL;
    int32_t longs = change->low / 4;
    named = longs < -16 || longs > 16 ? 0 : longs < 0 ? named >> -longs : named << longs;
    return (uint16_t)(named & REACH_NAMED ? (named & REACH_NAMED) | REACH_REST | inherited : 0);
}

Bounds bounds_range(Chip chip, int64_t low, int64_t high)
{
    if (low < INT32_MIN || high > INT32_MAX)
        return bounds_unknown;
    uint32_t first = (uint32_t)low, last = (uint32_t)high, common = above_highest(first ^ last);
    Bounds bounds = {.low = (int32_t)low, .high = (int32_t)high, .regions = REGION_ANY};
    bounds.zeros = ~first & common;
    bounds.ones = first & common;
    bounds.enables = ~bounds.zeros;
    if (low >= 0 && high < MAIN_RAM_END)
        bounds.regions = REGION_MAIN;
    else if (chip_in_ram(chip, first) && chip_in_ram(chip, last))
        bounds.regions = REGION_LOCAL;
    else if (high - low <= ADDRESS_MASK)
        bounds.control = control_between(chip, first & ADDRESS_MASK, last & ADDRESS_MASK);
    return bounds;
}

Bounds bounds_constant(Chip chip, uint32_t value)
{
    return bounds_range(chip, (int32_t)value, (int32_t)value);
}

Bounds bounds_of_bits(Chip chip, uint32_t zeros, uint32_t ones)
{
    Bounds bounds = bounds_unknown;
    if ((zeros | ones) >> 31)
        bounds = bounds_range(chip, (int32_t)ones, (int32_t)~zeros);
    bounds.zeros = zeros;
    bounds.ones = ones;
    bounds.enables = ~zeros;
    return bounds;
}

PointsTo *bounds_new_set(const BoundsSpace *space, uint32_t capacity)
{
    return arena_alloc(space->arena, sizeof(PointsTo) + capacity * sizeof(Pointee));
}

const PointsTo *bounds_point_to(const BoundsSpace *space, Pointee pointee)
{
    PointsTo *set = bounds_new_set(space, 1);
    set->at[set->count++] = pointee;
    return set;
}

const Pointee *bounds_exact_pointee(const Bounds *bounds)
{
    if (!bounds->is_address || bounds->points->count != 1)
        return NULL;
    const Pointee *pointee = bounds->points->at;
    return pointee->low == pointee->high ? pointee : NULL;
}

/* `steps` has the bits of every distance between the offsets. */
static Pointee with_offsets(Pointee pointee, int64_t low, int64_t high, uint32_t steps)
{
    bool wraps = low >= INT32_MAX || high <= INT32_MIN;
    pointee.low = wraps ? INT32_MIN : (int32_t)greatest(low, INT32_MIN);
    pointee.high = wraps ? INT32_MAX : (int32_t)least(high, INT32_MAX);
    steps |= pointee.low == INT32_MIN ? 1 : steps ? LARGEST_STEP : 0;
    pointee.stride = (uint16_t)(below_lowest(steps) + 1);
    return pointee;
}

static bool is_zero(const Bounds *bounds)
{
    return bounds->low == 0 && bounds->high == 0;
}

static const PointsTo *move_set(const BoundsSpace *space, const PointsTo *set, const Bounds *by)
{
    if (!set || is_zero(by))
        return set;
    PointsTo *moved = bounds_new_set(space, set->count);
    uint32_t stride = stride_of(by);
    /* The lowest value in the range that has the certain low bits. */
    int64_t first = (int64_t)by->low + ((by->ones - (uint32_t)by->low) & (stride - 1));
    bool limited = bounds_is_limited(by);
    POINTEE_EACH(at, set)
    {
        int64_t low = limited && at->low != INT32_MIN ? at->low + first : INT32_MIN;
        int64_t high = limited && at->high != INT32_MAX ? (int64_t)at->high + by->high : INT32_MAX;
        moved->at[moved->count++] = with_offsets(*at, low, high, at->stride | stride);
    }
    return moved;
}

static Pointee join_pointee(Pointee a, Pointee b, bool widen)
{
    uint32_t steps = a.stride | b.stride | ((uint32_t)a.low - (uint32_t)b.low);
    a.stored |= b.stored;
    return with_offsets(a, widen && b.low < a.low ? INT32_MIN : least(a.low, b.low),
                        widen && b.high > a.high ? INT32_MAX : greatest(a.high, b.high), steps);
}

static bool covers_set(const PointsTo *a, const PointsTo *b)
{
    if (a == b || !a || !b)
        return a == b || !b;
    uint32_t at = 0;
    POINTEE_EACH(pointee, b)
    {
        while (at < a->count && a->at[at].base < pointee->base)
            at++;
        if (at == a->count || a->at[at].base != pointee->base)
            return false;
        Pointee both = join_pointee(a->at[at], *pointee, false);
        if (memcmp(&both, &a->at[at], sizeof both) != 0)
            return false;
    }
    return true;
}

static const PointsTo *join_sets(const BoundsSpace *space, const PointsTo *a, const PointsTo *b,
                                 bool widen)
{
    if (covers_set(a, b))
        return a;
    if (!a || (!widen && covers_set(b, a)))
        return b;
    PointsTo *both = bounds_new_set(space, a->count + b->count);
    const Pointee *x = a->at, *x_end = x + a->count, *y = b->at, *y_end = y + b->count;
    while (x < x_end || y < y_end) {
        if (y == y_end || (x < x_end && x->base < y->base))
            both->at[both->count++] = *x++;
        else if (x == x_end || y->base < x->base)
            both->at[both->count++] = *y++;
        else
            both->at[both->count++] = join_pointee(*x++, *y++, widen);
    }
    return both;
}

void bounds_derive(const BoundsSpace *space, Bounds *result, const Bounds *source)
{
    const PointsTo *anywhere = move_set(space, source->points, &bounds_unknown);
    result->points = join_sets(space, result->points, anywhere, false);
    result->is_address = false;
    if (source->control && !result->control)
        result->control = control_after(space->chip, source, &bounds_unknown, result);
}

/* Whether it can serve as a step or an index: small, or stepped from a small number. */
static bool is_index(const Bounds *bounds)
{
    return (bounds->regions == REGION_MAIN && !bounds->is_address) ||
           bounds_within(bounds, 1 - MAIN_RAM_END, MAIN_RAM_END - 1);
}

static uint8_t regions_of_sum(const Bounds *a, const Bounds *b)
{
    if (is_index(a) && is_index(b))
        return a->regions == REGION_MAIN ? a->regions : b->regions;
    return is_index(a) ? b->regions : is_index(b) ? a->regions : REGION_ANY;
}

/* A pointer that both come from is inherited only if each is. */
static uint16_t join_control(unsigned a, unsigned b)
{
    bool direct = (a && !(a & REACH_INHERITED)) || (b && !(b & REACH_INHERITED));
    return (uint16_t)((a | b) & (direct ? REACH_ALL : ~0U));
}

Bounds bounds_add(const BoundsSpace *space, const Bounds *a, const Bounds *b)
{
    if (is_zero(a) || is_zero(b))
        return is_zero(a) ? *b : *a;
    Bounds sum = bounds_range(space->chip, (int64_t)a->low + b->low, (int64_t)a->high + b->high);
    uint32_t certain = (stride_of(a) - 1) & (stride_of(b) - 1), bits = a->ones + b->ones;
    sum.zeros |= ~bits & certain;
    sum.ones |= bits & certain;
    sum.enables = ~sum.zeros;
    if (sum.regions == REGION_ANY && !bounds_is_exact(&sum))
        sum.regions = regions_of_sum(a, b);
    if (!sum.control && (a->control || b->control))
        sum.control = join_control(control_after(space->chip, a, b, &sum),
                                   control_after(space->chip, b, a, &sum));
    sum.points =
        join_sets(space, move_set(space, a->points, b), move_set(space, b->points, a), false);
    sum.is_address = (a->is_address && !b->points) || (b->is_address && !a->points);
    return sum;
}

Bounds bounds_scale(const BoundsSpace *space, const Bounds *a, int32_t scale)
{
    if (scale == 1)
        return *a;
    int64_t x = (int64_t)a->low * scale, y = (int64_t)a->high * scale;
    Bounds product = bounds_range(space->chip, least(x, y), greatest(x, y));
    uint32_t factor = (uint32_t)scale, bits = a->ones * factor;
    uint32_t certain = below_lowest(stride_of(a) * factor);
    product.zeros |= ~bits & certain;
    product.ones |= bits & certain;
    product.enables = ~product.zeros;
    if (!bounds_is_limited(a) && is_index(a) && scale >= -LARGEST_STEP && scale <= LARGEST_STEP)
        product.regions = REGION_MAIN;
    return product; /* a multiple of a pointer is none */
}

bool bounds_cover(const Bounds *a, const Bounds *b)
{
    if (a == b)
        return true;
    unsigned news = (a->zeros & ~b->zeros) | (a->ones & ~b->ones) | (b->enables & ~a->enables) |
                    (unsigned)(b->regions & ~a->regions);
    return !news && bounds_within(b, a->low, a->high) && a->is_address <= b->is_address &&
           join_control(a->control, b->control) == a->control && covers_set(a->points, b->points);
}

void bounds_join(const BoundsSpace *space, Bounds *into, const Bounds *other, bool widen)
{
    if (!bounds_within(other, into->low, into->high)) {
        into->low = widen ? INT32_MIN : (int32_t)least(into->low, other->low);
        into->high = widen ? INT32_MAX : (int32_t)greatest(into->high, other->high);
    }
    uint32_t lost = (into->zeros & ~other->zeros) | (into->ones & ~other->ones);
    /* A counter loses its bits one by one upwards, and a mask that is shifted right downwards. */
    uint32_t top = above_highest(~into->zeros);
    uint32_t kept = widen ? below_lowest(lost) | (lost & top ? 0 : top) : ~lost;
    into->enables |= other->enables | (widen ? into->zeros & ~kept : 0);
    into->zeros &= kept;
    into->ones &= kept;
    into->regions |= other->regions;
    into->is_address &= other->is_address;
    into->control = join_control(into->control, other->control);
    into->points = join_sets(space, into->points, other->points, widen);
}
