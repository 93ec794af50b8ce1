/* The bounds of a term, from those of the focused node's variables and events. */
#include "base/bits.h"
#include "check/kernel/proof.h"

void check_focus(Proof *proof, Node *node)
{
    if (!proof->node || proof->node->block != node->block)
        proof->era = ++proof->stamp;
    proof->space.chip = node->chip;
    proof->node = node;
    proof->stamp++;
}

static Bounds range(const Proof *proof, int64_t low, int64_t high)
{
    return bounds_range(proof->space.chip, low, high);
}

static Bounds truth(const Proof *proof, bool never, bool always)
{
    return range(proof, always, !never);
}

/* A number among the addresses of the running block points at the item there. */
static Bounds of_constant(Proof *proof, uint32_t value)
{
    const Code *code = &proof->code[OLD];
    Bounds bounds = bounds_constant(proof->space.chip, value);
    uint32_t position = check_position_in(code, check_block_of(code, proof->node->item), value);
    if (position != NO_INDEX && bounds.regions == REGION_LOCAL)
        bounds.points = bounds_point_to(&proof->space, check_numbered(code, position));
    return bounds;
}

static Bounds of_address(Proof *proof, uint32_t base)
{
    const Block *block = check_block_of(&proof->code[base % BASES], base / BASES);
    Bounds bounds = bounds_unknown;
    bounds.points = bounds_point_to(&proof->space, (Pointee){.base = base});
    bounds.is_address = true;
    /* Code that is not placed runs from local RAM, but its labels may be the linker's. */
    bounds.regions = check_is_placed(block)
                         ? bounds_constant(proof->space.chip, block->address).regions
                         : REGION_LOCAL | REGION_MAIN;
    return bounds;
}

static Bounds of_sum(Proof *proof, const TermNode *node)
{
    Bounds part = check_bounds(proof, node->operand[0]);
    Bounds rest = check_bounds(proof, node->operand[1]);
    part = bounds_scale(&proof->space, &part, (int32_t)node->number);
    const TermNode *atom = term_node(&proof->terms, node->operand[0]);
    if (atom->kind == TERM_SHR && atom->number < 8 && node->number == 1U << atom->number)
        bounds_derive(&proof->space, &part, check_peek(proof, atom->operand[0])); /* aligned */
    return bounds_add(&proof->space, &part, &rest);
}

static Bounds of_bitwise(Proof *proof, const TermNode *node, const Bounds *a, const Bounds *b)
{
    Chip chip = proof->space.chip;
    Bounds result;
    if (node->kind == TERM_AND) {
        result = bounds_of_bits(chip, a->zeros | b->zeros, a->ones & b->ones);
        result.enables = a->enables & b->enables;
    } else {
        uint32_t both = node->kind == TERM_XOR ? a->ones & b->ones : 0;
        uint32_t ones = node->kind == TERM_XOR ? (a->ones & b->zeros) | (a->zeros & b->ones)
                                               : a->ones | b->ones;
        result = bounds_of_bits(chip, (a->zeros & b->zeros) | both, ones);
        result.enables = a->enables | b->enables;
    }
    /* What is left of an address under a small mask points nowhere. */
    if (result.low < 0 || result.high > UINT16_MAX) {
        bounds_derive(&proof->space, &result, a);
        bounds_derive(&proof->space, &result, b);
    }
    return result;
}

static int64_t divide_down(int64_t dividend, int64_t divisor)
{
    int64_t quotient = dividend / divisor;
    return quotient - (quotient * divisor != dividend && (dividend < 0) != (divisor < 0));
}

static Bounds of_shift(Proof *proof, const TermNode *node, const Bounds *a)
{
    uint32_t bits = node->number;
    int64_t divisor = (int64_t)1 << bits;
    Bounds result = bounds_unknown;
    if (node->kind == TERM_SAR || (node->kind == TERM_SHR && a->low >= 0))
        result = range(proof, divide_down(a->low, divisor), divide_down(a->high, divisor));
    else if (node->kind == TERM_SHR && a->high < 0)
        result = range(proof, (uint32_t)a->low >> bits, (uint32_t)a->high >> bits);
    else if (node->kind == TERM_SHR)
        result = range(proof, 0, UINT32_MAX >> bits);
    result.zeros |= a->zeros >> bits;
    result.ones |= a->ones >> bits;
    return result;
}

static Bounds factor_of(const Proof *proof, const Bounds *a, bool is_signed)
{
    int64_t low = is_signed ? INT16_MIN : 0, high = is_signed ? INT16_MAX : UINT16_MAX;
    return bounds_within(a, low, high) ? *a : range(proof, low, high);
}

static Bounds of_product(Proof *proof, const Bounds *a, const Bounds *b, bool is_signed)
{
    Bounds x = factor_of(proof, a, is_signed), y = factor_of(proof, b, is_signed);
    if (bounds_is_exact(&x) && x.low != 0)
        return bounds_scale(&proof->space, &y, x.low);
    if (bounds_is_exact(&y) && y.low != 0)
        return bounds_scale(&proof->space, &x, y.low);
    int64_t corners[] = {(int64_t)x.low * y.low, (int64_t)x.low * y.high, (int64_t)x.high * y.low,
                         (int64_t)x.high * y.high};
    int64_t low = corners[0], high = low;
    for (size_t n = 1; n < COUNT_OF(corners); n++) {
        low = corners[n] < low ? corners[n] : low;
        high = corners[n] > high ? corners[n] : high;
    }
    return range(proof, low, high);
}

static Bounds of_result(Proof *proof, RiscOp op, const Bounds *a, const Bounds *b)
{
    Bounds result = bounds_unknown;
    switch (op) {
    case RISC_SAT8:
        return range(proof, 0, UINT8_MAX);
    case RISC_SAT16:
    case RISC_PACK:
        return range(proof, 0, UINT16_MAX);
    case RISC_SAT24:
        return range(proof, 0, ADDRESS_MASK);
    case RISC_SAT16S:
        return range(proof, INT16_MIN, INT16_MAX);
    case RISC_NORMI:
        return range(proof, -32, 8);
    case RISC_MULT:
    case RISC_IMULT:
        return of_product(proof, a, b, op == RISC_IMULT);
    case RISC_ADDQMOD: /* a step within a ring buffer */
    case RISC_SUBQMOD:
        result.regions = a->regions;
        bounds_derive(&proof->space, &result, a);
        return result;
    case RISC_ABS:
        return a->low == INT32_MIN ? result
                                   : range(proof, 0, -a->low > a->high ? -a->low : a->high);
    default:
        return result;
    }
}

static Bounds of_borrow(Proof *proof, const TermNode *node, const Bounds *a, const Bounds *b)
{
    Bounds borrow = check_bounds(proof, node->operand[2]);
    bool plain = a->low >= 0 && b->low >= 0 && borrow.low == 0 && borrow.high == 0;
    return truth(proof, plain && a->low >= b->high, plain && a->high < b->low);
}

static Bounds either(Proof *proof, Bounds a, Bounds b)
{
    bounds_join(&proof->space, &a, &b, false);
    return a;
}

static Bounds with_page(Bounds flags, const Bounds *page)
{
    if (bounds_is_exact(page))
        *(page->low ? &flags.ones : &flags.zeros) |= FLAGS_REGPAGE;
    return flags;
}

/* The source could not stop or switch banks through a pointer that changes, nor use one that a
 * handler's temporary has replaced. */
static Bounds of_havoc(const TermNode *node, const Bounds *before)
{
    if (before->control && bounds_is_exact(before))
        return *before;
    Bounds bounds = bounds_unknown;
    bounds.points = before->points;
    bounds.control = before->control;
    if (node->number >= HAVOC_BORROWED && before->regions == REGION_LOCAL)
        bounds.regions = REGION_LOCAL;
    return bounds;
}

static Bounds of_clamp(const Proof *proof, const Bounds *a, int32_t low, int32_t high)
{
    return range(proof, a->low > low && a->low <= high ? a->low : low,
                 a->high < high && a->high >= low ? a->high : high);
}

/* Wherever an address in the blocks lies, it is far below the sign bit. */
static bool is_small_address(const Bounds *value)
{
    const Pointee *pointee = bounds_exact_pointee(value);
    return pointee && pointee->low >= 0 && pointee->low <= (int32_t)ADDRESS_MASK;
}

static bool is_nonzero(const Bounds *value)
{
    return value->low > 0 || value->high < 0 || value->ones ||
           (is_small_address(value) && bounds_exact_pointee(value)->low > 0);
}

static Bounds of_operation(Proof *proof, const TermNode *node)
{
    Bounds a = check_bounds(proof, node->operand[0]), b = check_bounds(proof, node->operand[1]);
    if (node->kind == TERM_SHR && node->number == 31 && is_small_address(&a))
        return range(proof, 0, 0);
    switch (node->kind) {
    case TERM_CARRY:
        return truth(proof,
                     (is_small_address(&a) && bounds_within(&b, 0, ADDRESS_MASK)) ||
                         (is_small_address(&b) && bounds_within(&a, 0, ADDRESS_MASK)),
                     false);
    case TERM_AND:
    case TERM_OR:
    case TERM_XOR:
        return of_bitwise(proof, node, &a, &b);
    case TERM_SHR:
    case TERM_SAR:
    case TERM_ROR:
        return of_shift(proof, node, &a);
    case TERM_ZERO:
        return truth(proof, is_nonzero(&a), a.low == 0 && a.high == 0);
    case TERM_BORROW:
        return of_borrow(proof, node, &a, &b);
    case TERM_GATE:
        if (bounds_is_exact(&a))
            return a.low ? b : a;
        return either(proof, range(proof, 0, 0), b);
    case TERM_RESULT:
        return of_result(proof, (RiscOp)node->number, &a, &b);
    case TERM_BANKED:
        return either(proof, b, check_bounds(proof, node->operand[2]));
    case TERM_PAGED:
        return with_page(a, &b);
    case TERM_CLAMP:
        return of_clamp(proof, &a, b.low, check_peek(proof, node->operand[2])->low);

    default:
        return a;
    }
}

uint32_t check_quotient_shift(Proof *proof, const TermNode *node)
{
    if (node->number != OPAQUE_QUOTIENT)
        return 0;
    Bounds divisor = check_bounds(proof, node->operand[1]);
    bool shifts = bounds_is_exact(&divisor) && divisor.low > 0 &&
                  bits_count((uint32_t)divisor.low) == 1 &&
                  check_peek(proof, node->operand[2])->zeros & DIVCTRL_FIXED;
    return shifts ? bits_lowest((uint32_t)divisor.low) : 0;
}

static Bounds of_opaque(Proof *proof, const TermNode *node)
{
    TermNode shift = {.kind = TERM_SHR,
                      .number = check_quotient_shift(proof, node),
                      .operand = {node->operand[0]}};
    return shift.number ? of_operation(proof, &shift) : bounds_unknown;
}

static Bounds evaluate(Proof *proof, const TermNode *node)
{
    switch (node->kind) {
    case TERM_CONSTANT:
        return of_constant(proof, node->number);
    case TERM_LOCAL:
        return proof->node->runs[node->number % SIDES].events.at[node->number / SIDES].yield;
    case TERM_ADDRESS:
        return of_address(proof, node->number);
    case TERM_SUM:
        return of_sum(proof, node);
    case TERM_SPILL:
    case TERM_PAGE:
        return truth(proof, false, false);
    case TERM_HAVOC:
        return of_havoc(node, check_peek(proof, node->operand[0]));
    case TERM_LINKED:
        return bounds_unknown;
    case TERM_OPAQUE:
        return of_opaque(proof, node);
    default:
        return of_operation(proof, node);
    }
}

static const Bounds *remember(Proof *proof, Term term, uint32_t stamp, const Bounds *bounds)
{
    VEC_RESERVE(proof->arena, proof->evaluations, term + 1);
    proof->evaluations.at[term].stamp = stamp;
    proof->evaluations.at[term].bounds = *bounds;
    return &proof->evaluations.at[term].bounds;
}

const Bounds *check_evaluate(Proof *proof, Term term)
{
    Bounds bounds = evaluate(proof, term_node(&proof->terms, term)); /* it makes no term */
    proof->terms.work += 1 + (bounds.points ? bounds.points->count : 0);
    bool fixed = !term_node(&proof->terms, term)->traits &&
                 (term == NO_TERM || term_is_fixed(&proof->terms, term));
    return remember(proof, term, fixed ? proof->era : proof->stamp, &bounds);
}

bool check_implied_range(Proof *proof, Term condition, bool holds, Term *term, int64_t range[2])
{
    Terms *terms = &proof->terms;
    TermNode node = *term_node(terms, condition);
    Term a = *term = node.operand[0], b = node.operand[1];
    if (node.kind == TERM_SUM)
        return term_not(terms, condition) == a &&
               check_implied_range(proof, a, !holds, term, range);
    if (node.kind == TERM_ZERO) {
        Bounds bounds = check_bounds(proof, a);
        range[0] = holds ? 0 : (int64_t)bounds.low + (bounds.low == 0);
        range[1] = holds ? 0 : (int64_t)bounds.high - (bounds.high == 0);
        return true;
    }
    if (node.kind == TERM_BORROW && node.operand[2] == terms->zero &&
        check_peek(proof, a)->low >= 0 && check_peek(proof, b)->low >= 0)
        *term = term_add(terms, a, UINT32_MAX, b);
    else if (node.kind != TERM_SHR || node.number != 31)
        return false;
    range[0] = holds ? INT32_MIN : 0;
    range[1] = holds ? -1 : INT32_MAX;
    return true;
}

/* The narrower bounds that a condition gives to what it tests, which it returns; or NO_TERM. */
static Term narrow(Proof *proof, Term condition, bool holds, Bounds *bounds)
{
    Term term;
    int64_t limits[2];
    LinearPart part;
    uint32_t bits;
    if (!check_implied_range(proof, condition, holds, &term, limits))
        return NO_TERM;
    if (!term_is_affine(&proof->terms, term, &part, &bits) || part.atom == NO_TERM ||
        !bounds_is_limited(check_peek(proof, term))) { /* it may wrap round */
        part = (LinearPart){term, 1};
        bits = 0;
    }
    *bounds = check_bounds(proof, part.atom);
    int64_t scale = (int32_t)part.scale, constant = (int32_t)bits;
    int64_t first = -divide_down(constant - limits[scale < 0], scale);
    int64_t last = divide_down(limits[scale > 0] - constant, scale);
    if (first > bounds->high || last < bounds->low || first > last || bounds->is_address)
        return NO_TERM;
    bounds->low = first > bounds->low ? (int32_t)first : bounds->low;
    bounds->high = last < bounds->high ? (int32_t)last : bounds->high;
    if (bounds_is_exact(bounds))
        *bounds = of_constant(proof, (uint32_t)bounds->low);
    return part.atom;
}

void check_assume(Proof *proof, const Term conditions[SIDES], const bool truths[SIDES])
{
    Term atoms[SIDES];
    Bounds bounds[SIDES];
    Side last = conditions[OLD] == conditions[NEW] && truths[OLD] == truths[NEW] ? OLD : NEW;
    for (Side side = OLD; side <= last; side++)
        atoms[side] = narrow(proof, conditions[side], truths[side], &bounds[side]);
    uint32_t stamp = ++proof->stamp;
    for (Side side = OLD; side <= last; side++) {
        if (atoms[side] != NO_TERM)
            remember(proof, atoms[side], stamp, &bounds[side]);
        if (term_kind(&proof->terms, conditions[side]) == TERM_CONSTANT)
            continue;
        Bounds yes = truth(proof, !truths[side], truths[side]);
        Bounds no = truth(proof, truths[side], !truths[side]);
        remember(proof, conditions[side], stamp, &yes);
        remember(proof, term_not(&proof->terms, conditions[side]), stamp, &no);
    }
}
