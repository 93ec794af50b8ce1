/* Bounds, known bits and regions, carried through the arithmetic. */
#include "flow/value.h"

#include "isa/alu.h"

/* The most that counts as a step or an index, rather than as another address. */
enum { LONGEST_STEP = 0x20000 };

Value value_unknown(void)
{
    return (Value){.high = UINT32_MAX, .traits = TRAIT_SURMISED};
}

/* Lets the bounds and the bits improve each other, and finds what the bounds say of the space. */
static Value settle(Chip chip, Value value)
{
    if (value.low < value.ones)
        value.low = value.ones;
    if (value.high > ~value.zeros)
        value.high = ~value.zeros;
    uint32_t varying = value.low ^ value.high;
    for (int shift = 1; shift < 32; shift *= 2)
        varying |= varying >> shift;
    value.ones |= value.low & ~varying;
    value.zeros |= ~value.low & ~varying;

    if (chip_in_ram(chip, value.low) && chip_in_ram(chip, value.high))
        value.region = REGION_LOCAL;
    else if (value.high < MAIN_RAM_END)
        value.region = REGION_MAIN;
    else if (value_is_exact(value))
        value.region = REGION_NONE;
    if (value_is_exact(value))
        value.traits &= (uint16_t)~TRAITS_CONTROL;
    if (value_is_narrow(value) && chip_is_control(chip, value.low & ADDRESS_MASK))
        value.traits |=
            value_is_exact(value) && (value.low & ADDRESS_MASK) != chip_maps[chip].control
                ? TRAIT_CONTROL
                : TRAITS_CONTROL;
    if ((value.zeros | value.ones | ~chip_maps[chip].enables) == UINT32_MAX)
        value.traits |= TRAIT_NO_ENABLE;
    return value;
}

Value value_number(Chip chip, uint32_t number)
{
    return settle(chip, (Value){.low = number, .high = number, .traits = TRAIT_SURMISED});
}

Value value_join(Value a, Value b, bool widen)
{
    Value both = {
        .low = a.low < b.low ? a.low : b.low,
        .high = a.high > b.high ? a.high : b.high,
        .zeros = a.zeros & b.zeros,
        .ones = a.ones & b.ones,
        .traits = (uint16_t)((a.traits & b.traits) | ((a.traits | b.traits) & TRAITS_SOME_PATH)),
        .region = a.region == b.region ? a.region : REGION_NONE,
        .adjust = value_join_adjust(&a, &b),
    };
    if (a.ones != b.ones && (a.ones ^ b.ones) & chip_maps[CHIP_DSP].enables)
        both.traits &= (uint16_t)~TRAIT_NO_ENABLE;
    if (widen && (both.low != a.low || both.high != a.high)) {
        both.low = 0;
        both.high = UINT32_MAX;
    }
    return both;
}

static bool is_step(Value value)
{
    return value.high < LONGEST_STEP || value.low > UINT32_MAX - LONGEST_STEP;
}

static Value sum(Value s, Value d, bool subtract)
{
    Value result = value_unknown();
    int64_t low = subtract ? (int64_t)d.low - s.high : (int64_t)d.low + s.low;
    int64_t high = subtract ? (int64_t)d.high - s.low : (int64_t)d.high + s.high;
    if ((uint64_t)low >> 32 == (uint64_t)high >> 32) {
        result.low = (uint32_t)low;
        result.high = (uint32_t)high;
    }
    uint32_t known = (s.zeros | s.ones) & (d.zeros | d.ones);
    uint32_t bottom = known & ~(known + 1);
    uint32_t bits = subtract ? d.ones - s.ones : d.ones + s.ones;
    result.ones = bits & bottom;
    result.zeros = ~bits & bottom;
    if (is_step(s))
        result.region = d.region;
    else if (is_step(d) && !subtract)
        result.region = s.region;
    return result;
}

static Value with_bits(uint32_t zeros, uint32_t ones)
{
    Value result = value_unknown();
    result.zeros = zeros;
    result.ones = ones;
    return result;
}

static Value bounded_by(uint32_t high)
{
    Value result = value_unknown();
    result.high = high;
    return result;
}

/* Masking with known bits leaves the others as they were read from FLAGS. */
static Value keep_flags_traits(Value result, Value mask, Value d, uint32_t harmless)
{
    if (harmless & FLAGS_REGPAGE)
        result.traits |= d.traits & TRAIT_SAME_BANK;
    if (value_is_exact(mask))
        result.traits |= d.traits & TRAIT_NO_ENABLE;
    return result;
}

static Value logic(RiscOp op, Value s, Value d)
{
    if (value_is_exact(d))
        return value_is_exact(s) ? value_unknown() : logic(op, d, s);
    if (op == RISC_AND)
        return keep_flags_traits(with_bits(s.zeros | d.zeros, s.ones & d.ones), s, d, s.ones);
    if (op == RISC_OR)
        return keep_flags_traits(with_bits(s.zeros & d.zeros, s.ones | d.ones), s, d, s.zeros);
    return with_bits((s.zeros & d.zeros) | (s.ones & d.ones),
                     (s.zeros & d.ones) | (s.ones & d.zeros));
}

static Value shift_left(Value d, unsigned count)
{
    Value result =
        with_bits((uint32_t) ~((uint64_t)~d.zeros << count), (uint32_t)((uint64_t)d.ones << count));
    if ((uint64_t)d.high << count <= UINT32_MAX) {
        result.low = (uint32_t)((uint64_t)d.low << count);
        result.high = (uint32_t)((uint64_t)d.high << count);
    }
    return result;
}

static Value shift_right(Value d, unsigned count)
{
    Value result =
        with_bits((uint32_t) ~((uint64_t)~d.zeros >> count), (uint32_t)((uint64_t)d.ones >> count));
    result.low = (uint32_t)((uint64_t)d.low >> count);
    result.high = (uint32_t)((uint64_t)d.high >> count);
    return result;
}

static Value estimate(Chip chip, RiscInsn insn, Value s, Value d)
{
    unsigned quick = (unsigned)risc_quick(insn);
    switch (insn.op) {
    case RISC_ADD:
        return insn.src == insn.dst ? shift_left(d, 1) : sum(s, d, false);
    case RISC_SUB:
        return sum(s, d, true);
    case RISC_ADDQ:
    case RISC_ADDQT:
        return sum(value_number(chip, quick), d, false);
    case RISC_SUBQ:
    case RISC_SUBQT:
        return sum(value_number(chip, quick), d, true);
    case RISC_AND:
    case RISC_OR:
    case RISC_XOR:
        return logic((RiscOp)insn.op, s, d);
    case RISC_BSET:
        return logic(RISC_OR, value_number(chip, 1U << quick), d);
    case RISC_BCLR:
        return logic(RISC_AND, value_number(chip, ~(1U << quick)), d);
    case RISC_SHLQ:
        return shift_left(d, quick);
    case RISC_SHRQ:
        return shift_right(d, quick);
    case RISC_SHARQ:
        return d.high >> 31 ? value_unknown() : shift_right(d, quick);
    case RISC_MULT:
        return bounded_by((s.high > 0xFFFF ? 0xFFFF : s.high) *
                          (d.high > 0xFFFF ? 0xFFFF : d.high));
    case RISC_SAT8:
        return bounded_by(0xFF);
    case RISC_SAT16:
        return bounded_by(0xFFFF);
    default:
        return value_unknown();
    }
}

static int8_t adjustment(RiscInsn insn, Value s, Value d)
{
    bool adds = insn.op == RISC_ADDQ || insn.op == RISC_ADDQT;
    bool subtracts = insn.op == RISC_SUBQ || insn.op == RISC_SUBQT;
    int64_t step = adds ? risc_quick(insn) : subtracts ? -risc_quick(insn) : ADJUST_UNKNOWN;
    if (insn.op == RISC_ADD && value_is_exact(s))
        step = (int32_t)s.low;
    int64_t total = d.adjust + step;
    bool known = d.adjust != ADJUST_UNKNOWN && step != ADJUST_UNKNOWN;
    return (int8_t)(known && total > -ADJUST_UNKNOWN && total < ADJUST_UNKNOWN ? total
                                                                               : ADJUST_UNKNOWN);
}

static bool forms_address(RiscInsn insn)
{
    bool adds = insn.op <= RISC_SUBQT || risc_info(insn)->effects & EFFECT_MODULO;
    return adds || (insn.op >= RISC_AND && insn.op <= RISC_BCLR);
}

Value value_operate(Chip chip, RiscInsn insn, Value s, Value d)
{
    unsigned effects = risc_info(insn)->effects;
    bool same = effects & EFFECT_RS && insn.src == insn.dst;
    if (same && (insn.op == RISC_OR || insn.op == RISC_AND))
        return d;
    if (same && (insn.op == RISC_XOR || insn.op == RISC_SUB))
        return value_number(chip, 0);
    if (!(effects & EFFECT_RS))
        s = value_number(chip, 0);
    if (!(effects & EFFECT_RD))
        d = value_number(chip, 0);

    Value result = value_unknown();
    if (effects & (EFFECT_CARRY | EFFECT_RACC | EFFECT_MODULO))
        result.region = REGION_NONE;
    else if (value_is_exact(s) && value_is_exact(d))
        result.low = result.high = alu_compute(insn, (AluInput){.s = s.low, .d = d.low}).value;
    else
        result = estimate(chip, insn, s, d);
    result.traits |= (s.traits | d.traits) & TRAITS_SOME_PATH & ~TRAIT_OFFSET;
    /* An address is stepped or indexed; what is shifted or multiplied is a number. */
    if (!forms_address(insn))
        result.traits &= (uint16_t)~TRAITS_CONTROL;
    else if (result.traits & TRAIT_CONTROL)
        result.traits |= TRAIT_FLAGS;
    if (result.traits & TRAIT_OPAQUE)
        result.adjust = adjustment(insn, s, d);
    return settle(chip, result);
}
