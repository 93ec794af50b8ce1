/* The bounds of a term, from those of the focused node's variables and events. */
#include "check/proof.h"

enum { MAX_ASSUMPTIONS = 16 };

typedef struct Assumptions {
    uint32_t count;
    Term terms[MAX_ASSUMPTIONS];
    Bounds bounds[MAX_ASSUMPTIONS];
    int64_t *limits;
} Assumptions;

void check_focus(Proof *proof, Node *node)
{
    proof->space.chip = node->chip;
    proof->node = node;
    proof->stamp++;
}

bool check_is_fixed(const Proof *proof, Term term)
{
    LinearPart part;
    uint32_t constant;
    return term_is_affine(&proof->terms, term, &part, &constant) &&
           (part.atom == NO_TERM ||
            (part.scale == 1 && term_kind(&proof->terms, part.atom) == TERM_ADDRESS));
}

static Bounds range(const Proof *proof, int64_t low, int64_t high)
{
    return bounds_range(proof->space.chip, low, high);
}

static Bounds truth(const Proof *proof, bool never, bool always)
{
    return range(proof, always, !never);
}

static Bounds of_address(Proof *proof, uint32_t number)
{
    const Code *code = &proof->code[number % SIDES];
    const Block *block = check_block_of(code, number / SIDES);
    /* Without an origin the code runs from local RAM, but its labels are the linker's. */
    unsigned regions = REGION_LOCAL | REGION_MAIN;
    if (block->has_origin)
        regions = bounds_constant(proof->space.chip, block->address).regions;
    return bounds_address(&proof->space, number / SIDES, regions);
}

static Bounds of_sum(Proof *proof, const TermNode *node)
{
    Bounds part = check_bounds(proof, node->operand[0]);
    Bounds rest = check_bounds(proof, node->operand[1]);
    part = bounds_scale(&proof->space, &part, (int32_t)node->number);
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
    Bounds result = bounds_unknown();
    if (node->kind == TERM_SAR || (node->kind == TERM_SHR && a->low >= 0))
        result = range(proof, divide_down(a->low, divisor), divide_down(a->high, divisor));
    else if (node->kind == TERM_SHR && a->high < 0)
        result = range(proof, (uint32_t)a->low >> bits, (uint32_t)a->high >> bits);
    else if (node->kind == TERM_SHR)
        result = range(proof, 0, UINT32_MAX >> bits);
    result.zeros |= a->zeros >> bits;
    result.ones |= a->ones >> bits;
    Bounds source = *a;
    source.control = 0; /* a shifted pointer is none */
    if (bits < 31)
        bounds_derive(&proof->space, &result, &source);
    return result;
}

static Bounds factor_of(const Proof *proof, const Bounds *a, bool is_signed)
{
    int64_t low = is_signed ? INT16_MIN : 0, high = is_signed ? INT16_MAX : UINT16_MAX;
    return a->low >= low && a->high <= high ? *a : range(proof, low, high);
}

static Bounds of_product(Proof *proof, const Bounds *a, const Bounds *b, bool is_signed)
{
    Bounds x = factor_of(proof, a, is_signed), y = factor_of(proof, b, is_signed);
    if (bounds_is_exact(&x) && x.low != 0)
        return bounds_scale(&proof->space, &y, x.low);
    if (bounds_is_exact(&y) && y.low != 0)
        return bounds_scale(&proof->space, &x, y.low);
    if (x.low < 0 || y.low < 0)
        return bounds_unknown();
    return range(proof, (int64_t)x.low * y.low, (int64_t)x.high * y.high);
}

static Bounds of_result(Proof *proof, RiscOp op, const Bounds *a, const Bounds *b)
{
    Bounds result = bounds_unknown();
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
        break;
    default:
        break;
    }
    bounds_derive(&proof->space, &result, a);
    return result;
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

static Bounds of_operation(Proof *proof, const TermNode *node)
{
    Bounds a = check_bounds(proof, node->operand[0]), b = check_bounds(proof, node->operand[1]);
    switch (node->kind) {
    case TERM_AND:
    case TERM_OR:
    case TERM_XOR:
        return of_bitwise(proof, node, &a, &b);
    case TERM_SHR:
    case TERM_SAR:
    case TERM_ROR:
        return of_shift(proof, node, &a);
    case TERM_ZERO:
        return truth(proof, a.low > 0 || a.high < 0 || a.ones, a.low == 0 && a.high == 0);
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
    case TERM_HAVOC:
        return either(proof, bounds_unknown(), b);
    default:
        return a;
    }
}

static Bounds evaluate(Proof *proof, const TermNode *node)
{
    switch (node->kind) {
    case TERM_CONSTANT:
        return bounds_constant(proof->space.chip, node->number);
    case TERM_LOCAL:
        return proof->node->runs[node->number % SIDES].events.at[node->number / SIDES].yield;

    case TERM_ADDRESS:
        return of_address(proof, node->number);
    case TERM_SUM:
        return of_sum(proof, node);
    case TERM_CARRY:
    case TERM_SPILL:
    case TERM_PAGE:
        return truth(proof, false, false);
    case TERM_LINKED:
    case TERM_OPAQUE:
        return bounds_unknown();
    default:
        return of_operation(proof, node);
    }
}

static void remember(Proof *proof, Term term, const Bounds *bounds)
{
    VEC_RESERVE(proof->arena, proof->evaluations, term + 1);
    proof->evaluations.at[term] = (Evaluation){proof->stamp, *bounds};
}

void check_evaluate(Proof *proof, Term term)
{
    proof->work++;
    Bounds bounds = evaluate(proof, term_node(&proof->terms, term)); /* it makes no term */
    remember(proof, term, &bounds);
}

static void add_assumption(Assumptions *assumptions, Term term, Bounds bounds)
{
    if (assumptions->count < MAX_ASSUMPTIONS) {
        assumptions->terms[assumptions->count] = term;
        assumptions->bounds[assumptions->count++] = bounds;
    }
}

static void note_limit(const Proof *proof, Assumptions *assumptions, Term atom, int64_t limit)
{
    const TermNode *node = term_node(&proof->terms, atom);
    if (node->kind == TERM_VARIABLE && node->number >= FIRST_COUNTER && limit > 0)
        assumptions->limits[node->number - FIRST_COUNTER] = limit;
}

/* Takes `term` to lie between `low` and `high`, and draws the conclusion for its one atom. */
static void confine(Proof *proof, Assumptions *assumptions, Term term, int64_t low, int64_t high)
{
    LinearPart part;
    uint32_t bits;
    if (!term_is_affine(&proof->terms, term, &part, &bits) || part.atom == NO_TERM)
        return;
    Bounds whole = check_bounds(proof, term), atom = check_bounds(proof, part.atom);
    int64_t scale = (int32_t)part.scale, constant = (int32_t)bits;
    if (!bounds_is_limited(&whole) || atom.spots) /* it may have wrapped round */
        return;
    note_limit(proof, assumptions, part.atom, divide_down(-constant, scale));
    int64_t first = -divide_down(constant - (scale > 0 ? low : high), scale);
    int64_t last = divide_down((scale > 0 ? high : low) - constant, scale);
    first = first > atom.low ? first : atom.low;
    last = last < atom.high ? last : atom.high;
    if (first > last)
        return;
    atom.low = (int32_t)first;
    atom.high = (int32_t)last;
    add_assumption(assumptions, part.atom, atom);
}

static void assume_zero(Proof *proof, Assumptions *assumptions, Term term, bool zero)
{
    Bounds bounds = check_bounds(proof, term);
    if (zero)
        confine(proof, assumptions, term, 0, 0);
    else
        confine(proof, assumptions, term, (int64_t)bounds.low + (bounds.low == 0),
                (int64_t)bounds.high - (bounds.high == 0));
}

static void assume_sign(Proof *proof, Assumptions *assumptions, Term term, bool negative)
{
    confine(proof, assumptions, term, negative ? INT32_MIN : 0, negative ? -1 : INT32_MAX);
}

static void assume(Proof *proof, Assumptions *assumptions, Term condition, bool holds)
{
    Terms *terms = &proof->terms;
    TermNode node = *term_node(terms, condition);
    Term a = node.operand[0], b = node.operand[1];
    if (node.kind == TERM_CONSTANT)
        return;
    add_assumption(assumptions, condition, truth(proof, !holds, holds));
    if (node.kind == TERM_SUM && term_not(terms, condition) == a)
        assume(proof, assumptions, a, !holds);
    else if (node.kind == TERM_ZERO)
        assume_zero(proof, assumptions, a, holds);
    else if (node.kind == TERM_SHR && node.number == 31)
        assume_sign(proof, assumptions, a, holds);
    else if (node.kind == TERM_BORROW && node.operand[2] == term_constant(terms, 0) &&
             check_bounds(proof, a).low >= 0 && check_bounds(proof, b).low >= 0)
        assume_sign(proof, assumptions, term_add(terms, a, UINT32_MAX, b), holds);
}

void check_assume(Proof *proof, const Term conditions[SIDES], const bool truths[SIDES],
                  int64_t limits[MAX_COUNTERS])
{
    Assumptions assumptions = {0};
    assumptions.limits = limits;
    for (Side side = OLD; side < SIDES; side++)
        assume(proof, &assumptions, conditions[side], truths[side]);
    proof->stamp++;
    for (uint32_t n = 0; n < assumptions.count; n++)
        remember(proof, assumptions.terms[n], &assumptions.bounds[n]);
}
