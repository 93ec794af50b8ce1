/* Bounds, known bits and provenance, carried through the arithmetic.
 *
 * An interval may wrap round: `low` above `high` is a range that crosses zero, as that of a small
 * signed number does. */
#include "ir/valueset.h"

#include "base/bits.h"
#include "isa/alu.h"

/* The most that counts as a step or an index, rather than as another address. */
enum { LONGEST_STEP = 0x20000 };

#define ALL_CONTROLS UINT32_MAX

typedef struct {
    int64_t low, high;
} Interval;

static Interval as_signed(const ValueSet *value)
{
    int32_t low = (int32_t)value->low, high = (int32_t)value->high;
    bool whole = (value->low <= value->high) != ((low < 0) == (high < 0)) || low > high;
    return whole ? (Interval){INT32_MIN, INT32_MAX} : (Interval){low, high};
}

static Interval as_unsigned(const ValueSet *value)
{
    return value->low <= value->high ? (Interval){value->low, value->high}
                                     : (Interval){0, UINT32_MAX};
}

bool valueset_within(const ValueSet *value, int64_t low, int64_t high)
{
    Interval range = as_signed(value);
    return range.low >= low && range.high <= high;
}

ValueSet valueset_unknown(void)
{
    return (ValueSet){.high = UINT32_MAX, .kinds = VALUE_OTHER};
}

/* Keeps an interval that fits the signed or the unsigned numbers. */
static ValueSet bounded(int64_t low, int64_t high)
{
    ValueSet value = valueset_unknown();
    bool one_lap = (uint64_t)low >> 32 == (uint64_t)high >> 32;
    if (one_lap || (low >= INT32_MIN && high <= INT32_MAX && high - low < UINT32_MAX)) {
        value.low = (uint32_t)low;
        value.high = (uint32_t)high;
    }
    return value;
}

static ValueSet with_bits(ValueSet value, uint32_t zeros, uint32_t ones)
{
    value.zeros = zeros;
    value.ones = ones;
    return value;
}

static void find_controls(Chip chip, ValueSet *value)
{
    const ChipMap *map = &chip_maps[chip];
    if (!valueset_is_narrow(value))
        return;
    int64_t low = value->low & ADDRESS_MASK, high = low + (value->high - value->low);
    uint32_t within = 0;
    for (uint32_t n = 0; high >= map->control && low < map->control_end && n < 32; n++)
        within |= (uint32_t)(high >= map->control + 4 * n && low < map->control + 4 * n + 4) << n;
    bool inside = chip_is_control(chip, (uint32_t)low);
    /* Elsewhere in control space, it may be the base from which any register is reached. */
    if (inside && !within)
        value->controls = ALL_CONTROLS;
    else
        value->controls = value->controls && low != high ? value->controls & within : within;
    value->kinds = (uint16_t)(value->controls ? value->kinds | VALUE_AIMED
                                              : value->kinds & ~(unsigned)VALUE_AIMED);
}

/* A pointer that is only left over is followed through constant steps, and no further. */
static uint32_t controls_when_lost(const ValueSet *pointer)
{
    return pointer->kinds & VALUE_AIMED ? ALL_CONTROLS : 0;
}

/* Lets the bounds and the bits improve each other, and finds what the bounds say of the space. */
static ValueSet settle(Chip chip, ValueSet value)
{
    if (value.low > value.high && (value.zeros | value.ones) >> 31) {
        value.low = value.ones >> 31 ? value.low : 0;
        value.high = value.ones >> 31 ? UINT32_MAX : value.high;
    }
    if (value.low > value.high)
        return value;
    value.low = value.low < value.ones ? value.ones : value.low;
    value.high = value.high > ~value.zeros ? ~value.zeros : value.high;
    uint32_t varying = value.low ^ value.high;
    for (int shift = 1; shift < 32; shift *= 2)
        varying |= varying >> shift;
    value.ones |= value.low & ~varying;
    value.zeros |= ~value.low & ~varying;

    if (chip_in_ram(chip, value.low) && chip_in_ram(chip, value.high))
        value.ram = RAM_LOCAL;
    else if (value.high < MAIN_RAM_END)
        value.ram = RAM_MAIN;
    else if (valueset_is_exact(&value))
        value.ram = RAM_UNKNOWN;
    find_controls(chip, &value);
    return value;
}

ValueSet valueset_number(Chip chip, uint32_t number)
{
    return settle(chip, bounded(number, number));
}

ValueSet valueset_steps(uint32_t low, uint32_t high, uint32_t stride)
{
    return with_bits(bounded((int32_t)low, (int32_t)high), stride - 1, 0);
}

ValueSet valueset_provenance(ValueSet value)
{
    ValueSet left = valueset_unknown();
    left.kinds |= VALUE_FOREIGN | (value.kinds & VALUE_AIMED) |
                  (value.places ? value.kinds & (VALUE_NUMBERED | VALUE_LOOSE) : 0);
    left.places = value.places;
    left.offset_low = value.offset_low;
    left.offset_high = value.offset_high;
    left.tables = value.tables;
    left.controls = value.controls;
    return left;
}

static Interval hull(Interval a, Interval b)
{
    return (Interval){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static int32_t saturate(int64_t offset)
{
    return offset <= -LONGEST_STEP  ? INT32_MIN
           : offset >= LONGEST_STEP ? INT32_MAX
                                    : (int32_t)offset;
}

static void join_offsets(ValueSet *both, const ValueSet *a, const ValueSet *b, bool widen)
{
    Interval first = {a->offset_low, a->offset_high}, second = {b->offset_low, b->offset_high};
    Interval offsets = !a->places ? second : !b->places ? first : hull(first, second);
    widen &= a->places != 0;
    both->offset_low = !widen || offsets.low == first.low ? (int32_t)offsets.low
                       : offsets.low < 0                  ? INT32_MIN
                                                          : 0;
    both->offset_high = widen && offsets.high > first.high ? INT32_MAX : (int32_t)offsets.high;
}

/* A pointer that keeps stepping on is taken to reach all that lies in that direction. */
static uint32_t join_controls(uint32_t first, uint32_t second, bool widen)
{
    enum { FEW = 3 };
    uint32_t both = first | second, lowest = first & -first, fresh = second & ~first;
    if (!widen || bits_count(first) < FEW)
        return both;
    return both | (fresh & (lowest - 1) ? lowest - 1 : 0) | (fresh > first ? -lowest : 0);
}

ValueSet valueset_join(ValueTable *table, ValueSet a, ValueSet b, bool widen)
{
    Interval plain = hull(as_unsigned(&a), as_unsigned(&b));
    Interval crossing = hull(as_signed(&a), as_signed(&b));
    Interval range = crossing.high - crossing.low < plain.high - plain.low ? crossing : plain;
    ValueSet both = bounded(range.low, range.high);
    if (widen && (both.low != a.low || both.high != a.high))
        both = valueset_unknown();
    both.zeros = a.zeros & b.zeros;
    both.ones = a.ones & b.ones;
    both.places = wordset_union(table, a.places, b.places);
    join_offsets(&both, &a, &b, widen);
    both.tables = wordset_union(table, a.tables, b.tables);
    both.controls = join_controls(a.controls, b.controls, widen);
    both.flag_bits = a.flag_bits & b.flag_bits;
    both.kinds = a.kinds | b.kinds;
    both.ram = a.ram == b.ram ? a.ram : RAM_UNKNOWN;
    both.adjust = (int8_t)(!a.adjust || !b.adjust || a.adjust == b.adjust ? a.adjust | b.adjust
                                                                          : ADJUST_UNKNOWN);
    return both;
}

static bool is_step(const ValueSet *value)
{
    return valueset_within(value, -LONGEST_STEP, LONGEST_STEP);
}

static int64_t floor_shift(int64_t number, unsigned count)
{
    return number < 0 ? ~(~number >> count) : number >> count;
}

/* The control registers that a pointer may reach so many longs further on. */
static uint32_t step_controls(const ValueSet *pointer, int64_t longs)
{
    if (longs <= -32 || longs >= 32)
        return controls_when_lost(pointer);
    uint64_t moved = (uint64_t)pointer->controls << (longs + 32) % 32;
    bool lost = (uint32_t)(longs < 0 ? moved : moved >> 32);
    return (uint32_t)(longs < 0 ? moved >> 32 : moved) | (lost ? controls_when_lost(pointer) : 0);
}

/* Gives a sum the provenance of one of its terms, moved by the other. */
static void inherit(ValueTable *table, ValueSet *sum, const ValueSet *pointer, Interval step)
{
    if (pointer->places) {
        ValueSet moved = {.places = pointer->places,
                          .offset_low = pointer->offset_low == INT32_MIN
                                            ? INT32_MIN
                                            : saturate(pointer->offset_low + step.low),
                          .offset_high = pointer->offset_high == INT32_MAX
                                             ? INT32_MAX
                                             : saturate(pointer->offset_high + step.high)};
        ValueSet before = *sum;
        join_offsets(sum, &before, &moved, false);
        sum->places = wordset_union(table, sum->places, pointer->places);
    }
    sum->tables = wordset_union(table, sum->tables, pointer->tables);
    sum->controls |= step.low == step.high
                         ? step_controls(pointer, floor_shift(step.low, 2)) |
                               step_controls(pointer, floor_shift(step.low + 3, 2))
                         : controls_when_lost(pointer);
    if (pointer->kinds & VALUE_FOREIGN) {
        int64_t total = pointer->adjust + step.low;
        bool known = step.low == step.high && pointer->adjust != ADJUST_UNKNOWN &&
                     total > -ADJUST_UNKNOWN && total < ADJUST_UNKNOWN;
        sum->adjust = (int8_t)(known ? total : ADJUST_UNKNOWN);
    }
}

static ValueSet sum(ValueTable *table, ValueSet s, ValueSet d, bool subtract)
{
    Interval step = as_signed(&s), base = as_signed(&d);
    if (subtract)
        step = (Interval){-step.high, -step.low};
    ValueSet result = bounded(base.low + step.low, base.high + step.high);
    uint32_t known = (s.zeros | s.ones) & (d.zeros | d.ones), bottom = known & ~(known + 1);
    uint32_t bits = subtract ? d.ones - s.ones : d.ones + s.ones;
    result = with_bits(result, ~bits & bottom, bits & bottom);
    result.ram = is_step(&s) ? d.ram : is_step(&d) && !subtract ? s.ram : RAM_UNKNOWN;
    /* The difference of two addresses is a number. */
    if (subtract && !(s.kinds & VALUE_OTHER))
        return result;
    inherit(table, &result, &d, step);
    if (!subtract)
        inherit(table, &result, &s, base);
    result.kinds = d.kinds & (subtract ? VALUE_OTHER : s.kinds) & VALUE_OTHER;
    return result;
}

static ValueSet logic(RiscOp op, ValueSet s, ValueSet d)
{
    ValueSet result = valueset_unknown();
    if (op == RISC_AND) {
        Interval first = as_unsigned(&s), second = as_unsigned(&d);
        result = bounded(0, first.high < second.high ? first.high : second.high);
        result = with_bits(result, s.zeros | d.zeros, s.ones & d.ones);
        result.flag_bits = (d.flag_bits & s.ones) | (s.flag_bits & d.ones);
    } else if (op == RISC_OR) {
        result = with_bits(result, s.zeros & d.zeros, s.ones | d.ones);
        result.flag_bits = (d.flag_bits & s.zeros) | (s.flag_bits & d.zeros);
    } else {
        result = with_bits(result, (s.zeros & d.zeros) | (s.ones & d.ones),
                           (s.zeros & d.ones) | (s.ones & d.zeros));
    }
    result.controls = controls_when_lost(&s) | controls_when_lost(&d);
    return result;
}

/* A bit that is known to flip moves the whole range. */
static ValueSet change_bit(Chip chip, ValueSet d, uint32_t bit, bool set)
{
    ValueSet result = logic(set ? RISC_OR : RISC_AND, valueset_number(chip, set ? bit : ~bit), d);
    if ((set ? d.zeros : d.ones) & bit && d.low <= d.high && (d.low ^ d.high) < bit) {
        result.low = d.low ^ bit;
        result.high = d.high ^ bit;
    }
    return result;
}

static ValueSet shift_left(ValueSet d, unsigned count)
{
    Interval range = as_signed(&d);
    int64_t factor = (int64_t)1 << count;
    ValueSet result =
        count < 31 ? bounded(range.low * factor, range.high * factor) : valueset_unknown();
    return with_bits(result, (uint32_t) ~((uint64_t)~d.zeros << count),
                     (uint32_t)((uint64_t)d.ones << count));
}

static ValueSet shift_right(ValueSet d, unsigned count, bool arithmetic)
{
    Interval range = arithmetic ? as_signed(&d) : as_unsigned(&d);
    return with_bits(bounded(floor_shift(range.low, count), floor_shift(range.high, count)),
                     (uint32_t)((uint64_t)d.zeros >> count), (uint32_t)((uint64_t)d.ones >> count));
}

/* The multiplier takes the low 16 bits of each factor. */
static ValueSet product(const ValueSet *s, const ValueSet *d, Interval factors)
{
    Interval a = valueset_within(s, factors.low, factors.high) ? as_signed(s) : factors;
    Interval b = valueset_within(d, factors.low, factors.high) ? as_signed(d) : factors;
    Interval first = {a.low * b.low, a.low * b.low}, range = first;
    int64_t corners[] = {a.low * b.high, a.high * b.low, a.high * b.high};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        range = hull(range, (Interval){corners[i], corners[i]});
    return bounded(range.low, range.high);
}

static ValueSet estimate(ValueTable *table, Chip chip, RiscInsn insn, ValueSet s, ValueSet d)
{
    unsigned quick = (unsigned)risc_quick(insn);
    switch (insn.op) {
    case RISC_ADD:
        return insn.src == insn.dst ? shift_left(d, 1) : sum(table, s, d, false);
    case RISC_SUB:
        return sum(table, s, d, true);
    case RISC_ADDQ:
    case RISC_ADDQT:
        return sum(table, valueset_number(chip, quick), d, false);
    case RISC_SUBQ:
    case RISC_SUBQT:
        return sum(table, valueset_number(chip, quick), d, true);
    case RISC_ADDC:
    case RISC_SUBC:
        return sum(table, sum(table, valueset_steps(0, 1, 1), s, false), d, insn.op == RISC_SUBC);
    case RISC_ADDQMOD:
    case RISC_SUBQMOD:
        return sum(table, valueset_steps(-(uint32_t)LONGEST_STEP, LONGEST_STEP, 1), d, false);
    case RISC_AND:
    case RISC_OR:
    case RISC_XOR:
        return logic((RiscOp)insn.op, s, d);
    case RISC_BSET:
    case RISC_BCLR:
        return change_bit(chip, d, 1U << quick, insn.op == RISC_BSET);
    case RISC_SHLQ:
        return shift_left(d, quick);
    case RISC_SHRQ:
    case RISC_SHARQ:
        return shift_right(d, quick, insn.op == RISC_SHARQ);
    case RISC_MULT:
        return product(&s, &d, (Interval){0, UINT16_MAX});
    case RISC_IMULT:
        return product(&s, &d, (Interval){INT16_MIN, INT16_MAX});
    case RISC_SAT8:
        return bounded(0, UINT8_MAX);
    case RISC_SAT16:
        return bounded(0, UINT16_MAX);
    case RISC_SAT16S:
        return bounded(INT16_MIN, INT16_MAX);
    default:
        return valueset_unknown();
    }
}

ValueSet valueset_operate(ValueTable *table, Chip chip, RiscInsn insn, ValueSet s, ValueSet d)
{
    unsigned effects = risc_info(insn)->effects;
    bool same = effects & EFFECT_RS && insn.src == insn.dst;
    if (same && (insn.op == RISC_OR || insn.op == RISC_AND))
        return d;
    if (same && (insn.op == RISC_XOR || insn.op == RISC_SUB))
        return valueset_number(chip, 0);
    if (!(effects & EFFECT_RS))
        s = valueset_number(chip, 0);
    if (!(effects & EFFECT_RD))
        d = valueset_number(chip, 0);

    ValueSet result = estimate(table, chip, insn, s, d);
    if (effects & EFFECT_MODULO) { /* D_MOD may keep or change any bit */
        result.low = result.zeros = result.ones = 0;
        result.high = UINT32_MAX;
    } else if (valueset_is_exact(&s) && valueset_is_exact(&d) &&
               !(effects & (EFFECT_CARRY | EFFECT_RACC))) {
        result.low = result.high = alu_compute(insn, (AluInput){.s = s.low, .d = d.low}).value;
    }
    unsigned kinds =
        (s.kinds | d.kinds) & ~(unsigned)(VALUE_OTHER | (result.controls ? 0 : VALUE_AIMED));
    result.kinds |=
        (uint16_t)(result.places
                       ? kinds
                       : kinds & ~(unsigned)(VALUE_NUMBERED | VALUE_FIRST_HAND | VALUE_LOOSE));
    return settle(chip, result);
}

ValueSet valueset_add(ValueTable *table, Chip chip, ValueSet a, ValueSet b)
{
    return valueset_operate(table, chip, (RiscInsn){RISC_ADD, 0, 1, 0}, a, b);
}
