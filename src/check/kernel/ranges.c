/* Identities that hold only within the bounds of their operands. They let the proof follow a
 * rewrite by value ranges: a clamp made a saturation, a multiply or divide made a shift, a needless
 * sign extension or mask dropped. */
#include "base/bits.h"
#include "check/kernel/proof.h"

/* The term of which this is 2^bits times, or NO_TERM. */
static Term unscaled(Terms *terms, Term term, unsigned bits)
{
    Linear sum;
    term_open(terms, term, &sum);
    uint32_t all = sum.constant;
    int64_t divisor = (int64_t)1 << bits;
    sum.constant = (uint32_t)((int32_t)sum.constant / divisor);
    for (LinearPart *part = sum.parts; part < sum.parts + sum.count; part++) {
        all |= part->scale;
        part->scale = (uint32_t)((int32_t)part->scale / divisor);
    }
    return bits_lowest(all) >= bits ? term_close(terms, &sum) : NO_TERM;
}

static Term doubled(Terms *terms, Term term, unsigned times)
{
    return term_add(terms, terms->zero, 1U << times, term);
}

/* The bits of a term from `low` up to `high`, at the bottom. Masks and shifts meet in this form. */
static Term field_of(Terms *terms, Term term, unsigned low, unsigned high)
{
    TermNode node = *term_node(terms, term);
    high = high < 32 ? high : 32;
    if (low >= high)
        return terms->zero;
    if (node.kind == TERM_SHR || (node.kind == TERM_SAR && high + node.number <= 32))
        return field_of(terms, node.operand[0], low + node.number, high + node.number);
    return term_shift(terms, TERM_SHR, doubled(terms, term, 32 - high), 32 - high + low);
}

/* A shift left and then right cuts out a field. */
static Term simplify_cut(Terms *terms, const TermNode *node)
{
    for (unsigned left = 31; left > 0; left--) {
        Term core = unscaled(terms, node->operand[0], left);
        if (core == NO_TERM)
            continue;
        if (left > node->number)
            return doubled(terms, field_of(terms, core, 0, 32 - left), left - node->number);
        return field_of(terms, core, node->number - left, 32 - left);
    }
    return NO_TERM;
}

static Term simplify_shift(Proof *proof, const TermNode *node)
{
    Terms *terms = &proof->terms;
    Term operand = node->operand[0];
    /* A shift left and then right, which pushes out nothing but zeros or copies of the sign. */
    for (unsigned left = 31; left > 0; left--) {
        Term core = unscaled(terms, operand, left);
        int64_t limit = (int64_t)1 << (32 - left), low = node->kind == TERM_SAR ? -limit / 2 : 0;
        if (core == NO_TERM || !bounds_within(check_peek(proof, core), low, low + limit - 1))
            continue;
        if (left >= node->number)
            return doubled(terms, core, left - node->number);
        return term_shift(terms, (TermKind)node->kind, core, node->number - left);
    }
    if (node->kind == TERM_SHR)
        return simplify_cut(terms, node);
    bool positive = check_peek(proof, operand)->low >= 0;
    return positive ? term_shift(terms, TERM_SHR, operand, node->number) : NO_TERM;
}

/* A term with the same low 16 bits, without the extension or mask that it may be. */
static Term low_half(Proof *proof, Term term)
{
    TermNode node = *term_node(&proof->terms, term);
    Term core = NO_TERM;
    if ((node.kind == TERM_SAR || node.kind == TERM_SHR) && node.number <= 16)
        core = unscaled(&proof->terms, node.operand[0], node.number);
    for (int n = 0; n < 2 && node.kind == TERM_AND; n++)
        if ((check_peek(proof, node.operand[n])->ones & UINT16_MAX) == UINT16_MAX)
            core = node.operand[!n];
    return core == NO_TERM ? term : core;
}

static Term simplify_product(Proof *proof, const TermNode *node)
{
    Terms *terms = &proof->terms;
    int64_t low = node->number == RISC_IMULT ? INT16_MIN : 0, high = low + UINT16_MAX;
    Bounds factors[] = {check_bounds(proof, node->operand[0]),
                        check_bounds(proof, node->operand[1])};
    bool fit = bounds_within(&factors[0], low, high) && bounds_within(&factors[1], low, high);
    for (int n = 0; fit && n < 2; n++)
        if (bounds_is_exact(&factors[n]))
            return term_add(terms, terms->zero, (uint32_t)factors[n].low, node->operand[!n]);
    Term a = low_half(proof, node->operand[0]), b = low_half(proof, node->operand[1]);
    bool small = fit && factors[0].high <= INT16_MAX && factors[1].high <= INT16_MAX;
    return term_make(terms, TERM_RESULT, small ? RISC_IMULT : node->number, a, b, NO_TERM);
}

static Term simplify_quotient(Proof *proof, const TermNode *node)
{
    uint32_t count = check_quotient_shift(proof, node);
    return count ? term_shift(&proof->terms, TERM_SHR, node->operand[0], count) : NO_TERM;
}

/* To change bits whose values are known is to add a number. */
static Term simplify_mask(Terms *terms, const TermNode *node, const Bounds *value, uint32_t mask)
{
    uint32_t touched = node->kind == TERM_AND ? ~mask : mask;
    if (!(touched & ~(value->zeros | value->ones))) {
        uint32_t set = node->kind == TERM_AND ? 0 : touched & value->zeros;
        uint32_t cleared = node->kind == TERM_OR ? 0 : touched & value->ones;
        return term_offset(terms, node->operand[0], set - cleared);
    }
    unsigned low = bits_lowest(mask);
    uint64_t above = mask + ((uint64_t)1 << low);
    if (node->kind != TERM_AND || above & (above - 1))
        return NO_TERM;
    return doubled(terms, field_of(terms, node->operand[0], low, bits_lowest(above)), low);
}

static Term simplify_bitwise(Proof *proof, const TermNode *node)
{
    Bounds a = check_bounds(proof, node->operand[0]), b = check_bounds(proof, node->operand[1]);
    if (node->kind != TERM_AND && !~(a.zeros | b.zeros))
        return term_add(&proof->terms, node->operand[0], 1, node->operand[1]);
    if (node->kind == TERM_AND && (!~(a.zeros | b.ones) || !~(b.zeros | a.ones)))
        return node->operand[~(a.zeros | b.ones) != 0];
    return bounds_is_exact(&b) && b.low ? simplify_mask(&proof->terms, node, &a, (uint32_t)b.low)
                                        : NO_TERM;
}

/* A multiple of a value that cannot overflow is zero only where the value is. */
static Term simplify_zero(Proof *proof, Term operand)
{
    for (unsigned bits = 8; bits > 0; bits--) {
        Term core = unscaled(&proof->terms, operand, bits);
        if (core != NO_TERM && bounds_within(check_peek(proof, core), -ADDRESS_MASK, ADDRESS_MASK))
            return term_binary(&proof->terms, TERM_ZERO, core, NO_TERM);
    }
    return NO_TERM;
}

static const struct {
    RiscOp op;
    int32_t low, high;
    int32_t least, most; /* the operands for which it saturates as it should */
} saturations[] = {
    {RISC_SAT8, 0, UINT8_MAX, INT32_MIN, UINT16_MAX},
    {RISC_SAT16, 0, UINT16_MAX, INT32_MIN, INT32_MAX},
    {RISC_SAT24, 0, ADDRESS_MASK, INT32_MIN, INT32_MAX},
    {RISC_SAT16S, INT16_MIN, INT16_MAX, INT32_MIN, INT32_MAX},
};

static Term simplify_result(Proof *proof, const TermNode *node)
{
    if (node->number == RISC_MULT || node->number == RISC_IMULT)
        return simplify_product(proof, node);
    for (size_t n = 0; n < COUNT_OF(saturations); n++)
        if (node->number == saturations[n].op &&
            bounds_within(check_peek(proof, node->operand[0]), saturations[n].low,
                          saturations[n].high))
            return node->operand[0];
    bool positive = node->number == RISC_ABS && check_peek(proof, node->operand[0])->low >= 0;
    return positive ? node->operand[0] : NO_TERM;
}

/* A limit that the value never passes may be any other that it never passes. */
static Term simplify_clamp(Proof *proof, const TermNode *node)
{
    Bounds value = check_bounds(proof, node->operand[0]);
    int32_t low = check_peek(proof, node->operand[1])->low;
    int32_t high = check_peek(proof, node->operand[2])->low;
    for (size_t n = 0; n < COUNT_OF(saturations); n++) {
        int32_t floor = saturations[n].low, ceiling = saturations[n].high;
        if ((low == floor || (value.low >= low && value.low >= floor)) &&
            (high == ceiling || (value.high <= high && value.high <= ceiling)) &&
            bounds_within(&value, saturations[n].least, saturations[n].most))
            return term_make(&proof->terms, TERM_RESULT, saturations[n].op, node->operand[0],
                             NO_TERM, NO_TERM);
    }
    return NO_TERM;
}

static Term simpler(Proof *proof, const TermNode *node)
{
    switch (node->kind) {
    case TERM_SHR:
    case TERM_SAR:
        return simplify_shift(proof, node);
    case TERM_AND:
    case TERM_OR:
    case TERM_XOR:
        return simplify_bitwise(proof, node);
    case TERM_ZERO:
        return simplify_zero(proof, node->operand[0]);
    case TERM_RESULT:
        return simplify_result(proof, node);
    case TERM_CLAMP:
        return simplify_clamp(proof, node);
    case TERM_OPAQUE:
        return simplify_quotient(proof, node);
    default:
        return NO_TERM;
    }
}

Term check_simplify(Proof *proof, Term atom)
{
    Bounds bounds = check_bounds(proof, atom);
    if (bounds_is_exact(&bounds))
        return term_constant(&proof->terms, (uint32_t)bounds.low);
    TermNode node = *term_node(&proof->terms, atom);
    Term term = simpler(proof, &node);
    return term == NO_TERM ? atom : term;
}

/* The range of `value` where the condition has this truth. False if the condition does not tell. */
static bool range_given(Proof *proof, Term value, Term condition, bool holds, int64_t range[2])
{
    Term tested;
    int64_t implied[2];
    if (!check_implied_range(proof, condition, holds, &tested, implied))
        return false;
    if (implied[1] - implied[0] == INT32_MAX && (implied[0] == 0 || implied[1] == -1) &&
        term_bit(&proof->terms, tested, 31) == term_bit(&proof->terms, value, 31))
        tested = value; /* only the sign was tested, which the two share */
    Bounds bounds = check_bounds(proof, value);
    for (int sign = -1; sign <= 1; sign += 2) {
        uint32_t bits; /* tested = sign * value + offset */
        if (!term_is_constant(&proof->terms,
                              term_add(&proof->terms, tested, (uint32_t)-sign, value), &bits))
            continue;
        int64_t offset = (int32_t)bits, ends[] = {(int64_t)sign * bounds.low + offset,
                                                  (int64_t)sign * bounds.high + offset};
        range[0] = sign * (implied[sign < 0] - offset);
        range[1] = sign * (implied[sign > 0] - offset);
        return ends[0] == (int32_t)ends[0] && ends[1] == (int32_t)ends[1];
    }
    return false;
}

/* `limit` where the condition has this truth and else `rest`, as a clamp; or NO_TERM. */
static Term clamp_of(Proof *proof, Term condition, bool holds, Term limit, Term rest)
{
    Terms *terms = &proof->terms;
    TermNode clamp = *term_node(terms, rest);
    if (clamp.kind != TERM_CLAMP)
        clamp = (TermNode){.operand = {rest, term_constant(terms, (uint32_t)INT32_MIN),
                                       term_constant(terms, INT32_MAX)}};
    uint32_t bits;
    if (!term_is_constant(terms, limit, &bits))
        return NO_TERM;
    int64_t value = (int32_t)bits, limited[2], passed[2];
    if (value < check_peek(proof, clamp.operand[1])->low ||
        value > check_peek(proof, clamp.operand[2])->low)
        return NO_TERM;
    /* The condition may test the value before the earlier clamp, or after it. */
    for (int after = 0; after < 2; after++) {
        Term tested = after ? rest : clamp.operand[0];
        if (!range_given(proof, tested, condition, holds, limited) ||
            !range_given(proof, tested, condition, !holds, passed))
            continue;
        bool floor = limited[1] <= value && passed[0] >= value;
        if (!floor && (limited[0] < value || passed[1] > value))
            continue;
        clamp.operand[floor ? 1 : 2] = limit;
        return term_make(terms, TERM_CLAMP, 0, clamp.operand[0], clamp.operand[1],
                         clamp.operand[2]);
    }
    return NO_TERM;
}

Term check_choose(Proof *proof, Term condition, Term then, Term otherwise)
{
    Term clamp = clamp_of(proof, condition, true, then, otherwise);
    if (clamp == NO_TERM)
        clamp = clamp_of(proof, condition, false, otherwise, then);
    return clamp == NO_TERM ? term_select(&proof->terms, condition, then, otherwise) : clamp;
}
