/* Arithmetic on ranges, certain bits, regions and sets of addresses. */
#include "check/bounds.h"

#include <string.h>

enum { LARGEST_STEP = 4096 };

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

Bounds bounds_unknown(void)
{
    return (Bounds){
        .low = INT32_MIN, .high = INT32_MAX, .enables = UINT32_MAX, .regions = REGION_ANY};
}

static uint8_t control_between(Chip chip, uint32_t first, uint32_t last)
{
    static const struct {
        uint8_t offset, reach;
    } registers[] = {{CONTROL_FLAGS, REACH_FLAGS},
                     {CONTROL_MTXC, REACH_MATRIX},
                     {CONTROL_CTRL, REACH_CTRL},
                     {CONTROL_HIDATA, REACH_HIDATA},
                     {CONTROL_DIVIDE, REACH_DIVIDE}};
    if (!chip_is_control(chip, first) || !chip_is_control(chip, last))
        return 0;
    unsigned reach = 0;
    for (size_t n = 0; n < COUNT_OF(registers); n++) {
        uint32_t address = chip_maps[chip].control + registers[n].offset;
        if (first < address + 4 && last >= address)
            reach |= registers[n].reach;
    }
    return (uint8_t)(reach && first == last ? reach : reach | REACH_REST);
}

/* What a control pointer may reach once it has been changed to lie within `result`. */
static uint8_t control_after_change(Chip chip, const Bounds *result, unsigned before)
{
    unsigned surmised = before & REACH_SURMISED;
    const ChipMap *map = &chip_maps[chip];
    if (result->low < 0 || result->high > ADDRESS_MASK)
        return (uint8_t)(REACH_ALL | surmised);
    if ((uint32_t)result->high < map->control_space || (uint32_t)result->low >= map->control_end)
        return 0;
    uint32_t first = (uint32_t)greatest(result->low, map->control_space);
    uint32_t last = (uint32_t)least(result->high, map->control_end - 1);
    return (uint8_t)(REACH_REST | surmised | control_between(chip, first, last));
}

Bounds bounds_range(Chip chip, int64_t low, int64_t high)
{
    if (low < INT32_MIN || high > INT32_MAX)
        return bounds_unknown();
    uint32_t first = (uint32_t)low, last = (uint32_t)high, common = above_highest(first ^ last);
    Bounds bounds = {.low = (int32_t)low, .high = (int32_t)high, .regions = REGION_ANY};
    bounds.zeros = ~first & common;
    bounds.ones = first & common;
    bounds.enables = ~bounds.zeros;
    if (low >= 0 && high < MAIN_RAM_END)
        bounds.regions = REGION_MAIN;
    else if (chip_in_ram(chip, first) && chip_in_ram(chip, last))
        bounds.regions = REGION_LOCAL;
    if (high - low <= ADDRESS_MASK)
        bounds.control = control_between(chip, first & ADDRESS_MASK, last & ADDRESS_MASK);
    return bounds;
}

Bounds bounds_constant(Chip chip, uint32_t value)
{
    return bounds_range(chip, (int32_t)value, (int32_t)value);
}

Bounds bounds_of_bits(Chip chip, uint32_t zeros, uint32_t ones)
{
    Bounds bounds = bounds_unknown();
    if ((zeros | ones) >> 31)
        bounds = bounds_range(chip, (int32_t)ones, (int32_t)~zeros);
    bounds.zeros = zeros;
    bounds.ones = ones;
    bounds.enables = ~zeros;
    return bounds;
}

static Spots *new_spots(const BoundsSpace *space, uint32_t capacity)
{
    return arena_alloc(space->arena, sizeof(Spots) + capacity * sizeof(Spot));
}

Bounds bounds_address(const BoundsSpace *space, uint32_t item, unsigned regions)
{
    Spots *spots = new_spots(space, 1);
    spots->at[spots->count++] = (Spot){item, 0, 0, 0};
    Bounds bounds = bounds_unknown();
    bounds.spots = spots;
    bounds.only_spots = true;
    bounds.regions = (uint8_t)regions;
    return bounds;
}

const Spot *bounds_exact_spot(const Bounds *bounds)
{
    if (!bounds->only_spots || bounds->spots->count != 1)
        return NULL;
    const Spot *spot = bounds->spots->at;
    return spot->low == spot->high ? spot : NULL;
}

uint32_t bounds_stride(const Bounds *bounds)
{
    return below_lowest(~(bounds->zeros | bounds->ones)) + 1;
}

/* `steps` has the bits of every distance between the offsets. */
static Spot make_spot(uint32_t base, int64_t low, int64_t high, uint32_t steps)
{
    if (low <= INT32_MIN || high >= INT32_MAX)
        return (Spot){base, INT32_MIN, INT32_MAX, 1};
    return (Spot){base, (int32_t)low, (int32_t)high, below_lowest(steps) + 1};
}

static bool is_zero(const Bounds *bounds)
{
    return bounds->low == 0 && bounds->high == 0;
}

/* A plain address that a register holds on some paths only is taken for a leftover, where
 * something other than a constant step is done to it. */
static const Spots *move_spots(const BoundsSpace *space, const Bounds *from, const Bounds *by)
{
    const Spots *spots = from->spots;
    if (!spots || is_zero(by))
        return spots;
    Spots *moved = new_spots(space, spots->count);
    uint32_t stride = bounds_stride(by);
    /* The lowest value in the range that has the certain low bits. */
    int64_t first = (int64_t)by->low + ((by->ones - (uint32_t)by->low) & (stride - 1));
    for (const Spot *spot = spots->at; spot < spots->at + spots->count; spot++) {
        if (!from->only_spots && spot->low == spot->high && !bounds_is_exact(by))
            continue;
        bool limited = bounds_spot_is_limited(spot) && bounds_is_limited(by);
        moved->at[moved->count++] =
            make_spot(spot->base, limited ? spot->low + first : INT32_MIN,
                      (int64_t)spot->high + by->high, spot->stride | stride);
    }
    return moved->count ? moved : NULL;
}

static Spot join_spot(Spot a, Spot b, bool widen)
{
    uint32_t steps = a.stride | b.stride | ((uint32_t)a.low - (uint32_t)b.low);
    Spot both = make_spot(a.base, least(a.low, b.low), greatest(a.high, b.high), steps);
    return widen && memcmp(&both, &a, sizeof a) != 0 ? make_spot(a.base, INT32_MIN, 0, 1) : both;
}

static bool covers_spots(const Spots *a, const Spots *b)
{
    uint32_t at = 0;
    for (const Spot *spot = b->at; spot < b->at + b->count; spot++) {
        while (at < a->count && a->at[at].base < spot->base)
            at++;
        if (at == a->count || a->at[at].base != spot->base)
            return false;
        Spot both = join_spot(a->at[at], *spot, false);
        if (memcmp(&both, &a->at[at], sizeof both) != 0)
            return false;
    }
    return true;
}

/* Returns `a` itself when that covers `b`. */
static const Spots *join_spots(const BoundsSpace *space, const Spots *a, const Spots *b, bool widen)
{
    if (!a)
        return b;
    if (!b || a == b || covers_spots(a, b))
        return a;
    if (!widen && covers_spots(b, a))
        return b;
    Spots *both = new_spots(space, a->count + b->count);
    const Spot *x = a->at, *x_end = x + a->count, *y = b->at, *y_end = y + b->count;
    while (x < x_end || y < y_end) {
        if (y == y_end || (x < x_end && x->base < y->base))
            both->at[both->count++] = *x++;
        else if (x == x_end || y->base < x->base)
            both->at[both->count++] = *y++;
        else
            both->at[both->count++] = join_spot(*x++, *y++, widen);
    }
    return both;
}

void bounds_derive(const BoundsSpace *space, Bounds *result, const Bounds *source)
{
    Bounds anywhere = bounds_unknown();
    const Spots *spots = move_spots(space, source, &anywhere);
    result->spots = join_spots(space, result->spots, spots, false);
    result->only_spots = false;
    if (source->control && !result->control)
        result->control = control_after_change(space->chip, result, source->control);
}

/* Whether it can serve as a step or an index: small, or stepped from a small number. */
static bool is_index(const Bounds *bounds)
{
    return (bounds->regions == REGION_MAIN && !bounds->spots) ||
           (bounds->low > -MAIN_RAM_END && bounds->high < MAIN_RAM_END);
}

static uint8_t regions_of_sum(const Bounds *a, const Bounds *b)
{
    if (is_index(a) && is_index(b))
        return a->regions == REGION_MAIN ? a->regions : b->regions;
    return is_index(a) ? b->regions : is_index(b) ? a->regions : REGION_ANY;
}

Bounds bounds_add(const BoundsSpace *space, const Bounds *a, const Bounds *b)
{
    Bounds sum = bounds_range(space->chip, (int64_t)a->low + b->low, (int64_t)a->high + b->high);
    uint32_t certain = (bounds_stride(a) - 1) & (bounds_stride(b) - 1), bits = a->ones + b->ones;
    sum.zeros |= ~bits & certain;
    sum.ones |= bits & certain;
    sum.enables = ~sum.zeros;
    if (sum.regions == REGION_ANY && !bounds_is_exact(&sum))
        sum.regions = regions_of_sum(a, b);
    if (is_zero(a) || is_zero(b))
        sum.control = a->control | b->control;
    else if (!sum.control && (a->control || b->control))
        sum.control = control_after_change(space->chip, &sum, a->control | b->control);
    sum.spots = join_spots(space, move_spots(space, a, b), move_spots(space, b, a), false);
    sum.only_spots = (a->only_spots && !b->spots) || (b->only_spots && !a->spots);
    return sum;
}

Bounds bounds_scale(const BoundsSpace *space, const Bounds *a, int32_t scale)
{
    if (scale == 1)
        return *a;
    int64_t x = (int64_t)a->low * scale, y = (int64_t)a->high * scale;
    Bounds product = bounds_range(space->chip, least(x, y), greatest(x, y));
    uint32_t factor = (uint32_t)scale, bits = a->ones * factor;
    uint32_t certain = below_lowest(bounds_stride(a) * factor);
    product.zeros |= ~bits & certain;
    product.ones |= bits & certain;
    product.enables = ~product.zeros;
    if (!bounds_is_limited(a) && is_index(a) && scale >= -LARGEST_STEP && scale <= LARGEST_STEP)
        product.regions = REGION_MAIN;
    Bounds source = *a;
    source.control = 0; /* a multiple of a pointer is none */
    bounds_derive(space, &product, &source);
    return product;
}

bool bounds_join(const BoundsSpace *space, Bounds *into, const Bounds *other, bool widen)
{
    Bounds old = *into;
    if (other->low < old.low || other->high > old.high) {
        into->low = widen ? INT32_MIN : (int32_t)least(old.low, other->low);
        into->high = widen ? INT32_MAX : (int32_t)greatest(old.high, other->high);
    }
    uint32_t lost = (old.zeros & ~other->zeros) | (old.ones & ~other->ones);
    uint32_t kept = widen ? below_lowest(lost) : ~lost; /* a counter loses its bits one by one */
    into->zeros &= kept;
    into->ones &= kept;
    into->enables |= other->enables | (old.zeros & ~into->zeros & (widen ? UINT32_MAX : 0));
    into->regions |= other->regions;
    into->only_spots &= other->only_spots;
    into->control |= other->control;
    into->spots = join_spots(space, old.spots, other->spots, widen);
    return lost || into->low != old.low || into->high != old.high || into->spots != old.spots ||
           into->enables != old.enables || into->regions != old.regions ||
           into->only_spots != old.only_spots || into->control != old.control;
}
