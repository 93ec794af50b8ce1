/* Making terms. Every rewrite here is an identity of 32-bit arithmetic. */
#include "check/kernel/term.h"

#include <string.h>

#include "isa/alu.h"

enum { MAX_DEPTH = 2500 };

static uint32_t mix(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * 0x9E3779B1U;
    return hash ^ hash >> 15;
}

static uint32_t likeness_of(const Terms *terms, const TermNode *node)
{
    uint32_t hash = mix(1, node->kind), number = node->number;
    switch (node->kind) {
    case TERM_VARIABLE:
        return mix(hash,
                   number < 2 * terms->twin_distance ? number % terms->twin_distance : number);
    case TERM_LOCAL:
        return mix(hash, number / 2);
    case TERM_ADDRESS:
        return hash;
    case TERM_SUM: /* the order of the parts differs between the programs */
        return mix(term_node(terms, node->operand[0])->likeness, number) +
               term_node(terms, node->operand[1])->likeness;
    default:
        hash = mix(hash, number);
        for (int n = 0; n < TERM_OPERANDS; n++)
            hash = mix(hash, term_node(terms, node->operand[n])->likeness);
        return hash;
    }
}

static inline Term *bucket_of(Terms *terms, TermKind kind, uint32_t number, Term a, Term b, Term c)
{
    uint32_t hash = mix(number * 0x85EBCA6BU + a * 0xC2B2AE35U + b * 0x27D4EB2FU + c, kind << 24);
    for (;; hash++) {
        Term *bucket = &terms->table[hash & (terms->table_size - 1)];
        const TermNode *held = term_node(terms, *bucket);
        if (*bucket == NO_TERM ||
            (held->number == number && held->operand[0] == a && held->operand[1] == b &&
             held->operand[2] == c && held->kind == kind))
            return bucket;
    }
}

static void resize_table(Terms *terms, uint32_t size)
{
    terms->table = ARENA_NEW(terms->arena, Term, size);
    terms->table_size = size;
    for (Term term = 1; term < terms->nodes.count; term++) {
        const TermNode *node = term_node(terms, term);
        *bucket_of(terms, (TermKind)node->kind, node->number, node->operand[0], node->operand[1],
                   node->operand[2]) = term;
    }
}

void term_init(Terms *terms, Arena *arena, uint32_t variables, uint32_t twin_distance)
{
    *terms = (Terms){.arena = arena, .twin_distance = twin_distance};
    VEC_PUSH(arena, terms->nodes, (TermNode){.kind = TERM_OPAQUE});
    resize_table(terms, 2048);
    terms->zero = term_leaf(terms, TERM_CONSTANT, 0);
    for (uint32_t n = 1; n < SMALL_CONSTANTS; n++)
        term_leaf(terms, TERM_CONSTANT, n);
    for (uint32_t n = 0; n < variables; n++)
        term_leaf(terms, TERM_VARIABLE, n);
}

static Term add_node(Terms *terms, Term *bucket, TermNode node)
{
    node.traits = node.kind == TERM_VARIABLE ? HAS_VARIABLE
                  : node.kind == TERM_LOCAL  ? HAS_LOCAL
                                             : 0;
    for (int n = 0; n < TERM_OPERANDS; n++) {
        const TermNode *operand = term_node(terms, node.operand[n]);
        node.traits |= operand->traits;
        if (operand->depth >= node.depth)
            node.depth = (uint16_t)(operand->depth + 1);
    }
    if (node.depth > MAX_DEPTH) {
        terms->too_deep = true;
        return terms->zero;
    }
    node.likeness = likeness_of(terms, &node);
    Term term = *bucket = terms->nodes.count;
    VEC_PUSH(terms->arena, terms->nodes, node);
    if (terms->nodes.count > terms->table_size / 2)
        resize_table(terms, terms->table_size * 4);
    return term;
}

static Term intern(Terms *terms, TermKind kind, uint32_t number, Term a, Term b, Term c)
{
    Term *bucket = bucket_of(terms, kind, number, a, b, c);
    terms->work++;
    if (*bucket != NO_TERM)
        return *bucket;
    return add_node(terms, bucket,
                    (TermNode){.kind = (uint8_t)kind, .number = number, .operand = {a, b, c}});
}

Term term_leaf(Terms *terms, TermKind kind, uint32_t number)
{
    return intern(terms, kind, number, NO_TERM, NO_TERM, NO_TERM);
}

Term term_constant(Terms *terms, uint32_t value)
{
    return value < SMALL_CONSTANTS ? terms->zero + value : term_leaf(terms, TERM_CONSTANT, value);
}

bool term_is_affine(const Terms *terms, Term term, LinearPart *part, uint32_t *constant)
{
    const TermNode *node = term_node(terms, term);
    if (node->kind == TERM_SUM) {
        *part = (LinearPart){node->operand[0], node->number};
        return term_is_constant(terms, node->operand[1], constant);
    }
    *part = node->kind == TERM_CONSTANT ? (LinearPart){NO_TERM, 0} : (LinearPart){term, 1};
    *constant = node->kind == TERM_CONSTANT ? node->number : 0;
    return true;
}

Term term_undisturbed(const Terms *terms, Term term)
{
    while (term_kind(terms, term) == TERM_HAVOC && term_node(terms, term)->operand[1] == NO_TERM)
        term = term_node(terms, term)->operand[0];
    return term;
}

bool term_is_fixed(const Terms *terms, Term term)
{
    LinearPart part;
    uint32_t constant;
    return term_is_affine(terms, term, &part, &constant) &&
           (part.atom == NO_TERM ||
            (part.scale == 1 && term_kind(terms, part.atom) == TERM_ADDRESS));
}

void term_open(const Terms *terms, Term term, Linear *sum)
{
    const TermNode *node = term_node(terms, term);
    sum->count = 0;
    for (; node->kind == TERM_SUM; node = term_node(terms, node->operand[1]))
        sum->parts[sum->count++] = (LinearPart){node->operand[0], node->number};
    sum->constant = node->kind == TERM_CONSTANT ? node->number : 0;
    if (node->kind != TERM_CONSTANT)
        sum->parts[sum->count++] = (LinearPart){term, 1};
}

bool term_is_near(const Terms *terms, Term a, Term b, uint32_t limit, int32_t *distance)
{
    Linear x, y;
    term_open(terms, a, &x);
    term_open(terms, b, &y);
    *distance = (int32_t)(x.constant - y.constant);
    return x.count == y.count && x.constant - y.constant + limit <= 2 * limit &&
           !memcmp(x.parts, y.parts, x.count * sizeof *x.parts);
}

Term term_close(Terms *terms, const Linear *sum)
{
    if (sum->count == 1 && sum->parts[0].scale == 1 && sum->constant == 0)
        return sum->parts[0].atom;
    Term term = term_constant(terms, sum->constant);
    for (uint32_t n = sum->count; n-- > 0;)
        term = intern(terms, TERM_SUM, sum->parts[n].scale, sum->parts[n].atom, term, NO_TERM);
    return term;
}

void term_remove_part(Linear *sum, uint32_t at)
{
    memmove(&sum->parts[at], &sum->parts[at + 1], (--sum->count - at) * sizeof *sum->parts);
}

static void add_part(Terms *terms, Linear *sum, Term atom, uint32_t scale)
{
    if (scale == 0)
        return;
    if (sum->count == LINEAR_PARTS) {
        Term whole = intern(terms, TERM_WHOLE, 0, term_close(terms, sum), NO_TERM, NO_TERM);
        term_open(terms, whole, sum);
    }
    uint32_t at = 0;
    while (at < sum->count && sum->parts[at].atom < atom)
        at++;
    LinearPart *part = &sum->parts[at];
    if (at == sum->count || part->atom != atom) {
        memmove(part + 1, part, (sum->count++ - at) * sizeof *part);
        *part = (LinearPart){atom, scale};
        return;
    }
    part->scale += scale;
    if (part->scale == 0)
        term_remove_part(sum, at);
}

void term_accumulate(Terms *terms, Linear *sum, uint32_t scale, Term term)
{
    while (term_kind(terms, term) == TERM_SUM) {
        TermNode node = *term_node(terms, term);
        add_part(terms, sum, node.operand[0], scale * node.number);
        term = node.operand[1];
    }
    uint32_t value;
    if (term_is_constant(terms, term, &value))
        sum->constant += scale * value;
    else
        add_part(terms, sum, term, scale);
}

Term term_add(Terms *terms, Term a, uint32_t scale, Term b)
{
    if (b == terms->zero)
        return a;
    term_open(terms, a, &terms->sum);
    term_accumulate(terms, &terms->sum, scale, b);
    return term_close(terms, &terms->sum);
}

Term term_offset(Terms *terms, Term a, uint32_t offset)
{
    if (offset == 0)
        return a;
    term_open(terms, a, &terms->sum);
    terms->sum.constant += offset;
    return term_close(terms, &terms->sum);
}

static Term scaled(Terms *terms, uint32_t scale, Term a)
{
    return term_add(terms, term_constant(terms, 0), scale, a);
}

Term term_not(Terms *terms, Term truth)
{
    return term_add(terms, term_constant(terms, 1), UINT32_MAX, truth);
}

static bool is_truth(const Terms *terms, Term term)
{
    const TermNode *node = term_node(terms, term);
    return node->kind == TERM_ZERO || node->kind == TERM_CARRY || node->kind == TERM_BORROW ||
           (node->kind == TERM_SHR && node->number == 31);
}

/* The truth value that `mask` spreads over all bits, or NO_TERM. */
static Term truth_of_mask(Terms *terms, Term mask)
{
    LinearPart part;
    uint32_t constant;
    if (!term_is_affine(terms, mask, &part, &constant) || !is_truth(terms, part.atom))
        return NO_TERM;
    if (part.scale == UINT32_MAX && constant == 0)
        return part.atom;
    return part.scale == 1 && constant == UINT32_MAX ? term_not(terms, part.atom) : NO_TERM;
}

/* Gates spread over sums, so that both ways of writing a choice meet in one form. */
static Term make_gate(Terms *terms, Term truth, Term value)
{
    LinearPart part;
    uint32_t constant;
    if (term_is_constant(terms, truth, &constant))
        return scaled(terms, constant, value);
    if (term_is_affine(terms, truth, &part, &constant) && constant == 1 && part.scale == UINT32_MAX)
        return term_add(terms, value, UINT32_MAX, make_gate(terms, part.atom, value));
    if (term_is_constant(terms, value, &constant))
        return scaled(terms, constant, truth);
    TermNode node = *term_node(terms, value);
    if (node.kind != TERM_SUM)
        return intern(terms, TERM_GATE, 0, truth, value, NO_TERM);
    Term rest = make_gate(terms, truth, node.operand[1]);
    return term_add(terms, rest, node.number, make_gate(terms, truth, node.operand[0]));
}

Term term_select(Terms *terms, Term truth, Term then, Term otherwise)
{
    if (then == scaled(terms, UINT32_MAX, otherwise)) {
        if (truth == term_bit(terms, otherwise, 31))
            return term_make(terms, TERM_RESULT, RISC_ABS, otherwise, NO_TERM, NO_TERM);
        if (term_not(terms, truth) == term_bit(terms, then, 31))
            return term_make(terms, TERM_RESULT, RISC_ABS, then, NO_TERM, NO_TERM);
    }
    Term change = make_gate(terms, truth, term_add(terms, then, UINT32_MAX, otherwise));
    return term_add(terms, otherwise, 1, change);
}

static Term make_bitwise(Terms *terms, TermKind kind, Term a, Term b)
{
    uint32_t x, y;
    bool known = term_is_constant(terms, b, &y);
    if (term_is_constant(terms, a, &x)) {
        if (!known)
            return make_bitwise(terms, kind, b, a);
        return term_constant(terms, kind == TERM_AND ? x & y : kind == TERM_OR ? x | y : x ^ y);
    }
    if (a == b)
        return kind == TERM_XOR ? term_constant(terms, 0) : a;
    if (known && y == 0)
        return kind == TERM_AND ? b : a;
    if (known && y == UINT32_MAX)
        return kind == TERM_AND ? a : kind == TERM_OR ? b : term_add(terms, b, UINT32_MAX, a);
    for (int swapped = 0; swapped < 2; swapped++) {
        Term truth = truth_of_mask(terms, swapped ? b : a), other = swapped ? a : b;
        if (truth == NO_TERM)
            continue;
        Term then = make_bitwise(terms, kind, other, term_constant(terms, UINT32_MAX));
        Term otherwise = make_bitwise(terms, kind, other, term_constant(terms, 0));
        return term_select(terms, truth, then, otherwise);
    }
    return intern(terms, kind, 0, a, b, NO_TERM);
}

Term term_shift(Terms *terms, TermKind kind, Term a, uint32_t bits)
{
    TermNode inner = *term_node(terms, a);
    if (inner.kind == kind)
        return term_shift(terms, kind, inner.operand[0], inner.number + bits);
    if (kind == TERM_ROR)
        bits %= 32;
    if (bits == 0)
        return a;
    if (kind == TERM_SAR && bits >= 31)
        return scaled(terms, UINT32_MAX, term_shift(terms, TERM_SHR, a, 31));
    if (bits >= 32)
        return term_constant(terms, 0);
    /* However shifts that keep the sign are grouped, they must end in one form. */
    if (kind == TERM_SHR && bits == 31 && inner.kind == TERM_SAR)
        return term_shift(terms, kind, inner.operand[0], bits);
    Term truth = truth_of_mask(terms, a);
    if (truth != NO_TERM)
        return scaled(terms, kind == TERM_SHR ? UINT32_MAX >> bits : UINT32_MAX, truth);
    if (inner.kind != TERM_CONSTANT)
        return intern(terms, kind, bits, a, NO_TERM, NO_TERM);
    uint32_t x = inner.number;
    uint32_t entering = kind == TERM_ROR ? x : kind == TERM_SAR ? 0 - (x >> 31) : 0;
    return term_constant(terms, x >> bits | entering << (32 - bits));
}

Term term_bit(Terms *terms, Term a, uint32_t bit)
{
    Term low = term_shift(terms, TERM_SHR, a, bit);
    return bit == 31 ? low : make_bitwise(terms, TERM_AND, low, term_constant(terms, 1));
}

static Term make_carry(Terms *terms, TermKind kind, Term a, Term b, Term c)
{
    uint32_t x, y, z;
    bool plain = term_is_constant(terms, c, &z) && z == 0, known = term_is_constant(terms, b, &y);
    if (term_is_constant(terms, a, &x) && known && term_kind(terms, c) == TERM_CONSTANT) {
        uint64_t wide = kind == TERM_CARRY ? (uint64_t)x + y + z : (uint64_t)x - y - z;
        return term_constant(terms, wide >> 32 & 1);
    }
    if (a == b)
        return kind == TERM_CARRY ? term_bit(terms, a, 31) : c;
    if (plain && known && y == 0)
        return b;
    if (kind == TERM_CARRY && !known && term_kind(terms, a) == TERM_CONSTANT)
        return make_carry(terms, kind, b, a, c);
    return intern(terms, kind, 0, a, b, c);
}

/* A comparison with a number has one form, whichever side the number was on. */
static Term make_zero(Terms *terms, Term a)
{
    LinearPart part;
    uint32_t constant;
    bool affine = term_is_affine(terms, a, &part, &constant);
    if (affine && part.atom == NO_TERM)
        return term_constant(terms, constant == 0);
    if (affine && (int32_t)part.scale < 0)
        a = scaled(terms, UINT32_MAX, a);
    return intern(terms, TERM_ZERO, 0, a, NO_TERM, NO_TERM);
}

/* sh, sha and ror by a known count are their quick forms. */
static Term shift_by(Terms *terms, TermKind kind, RiscOp op, Term a, uint32_t count)
{
    bool right = (int32_t)count > 0, all_out = !right && 0 - count >= 32;
    if (kind == TERM_SPILL)
        return term_bit(terms, a, op != RISC_ROR && (right || all_out) ? 0 : 31);
    if (op == RISC_ROR)
        return term_shift(terms, TERM_ROR, a, count % 32);
    if (right)
        return term_shift(terms, op == RISC_SH ? TERM_SHR : TERM_SAR, a, count < 32 ? count : 32);
    return scaled(terms, all_out ? 0 : 1U << (0 - count), a);
}

static Term make_operation(Terms *terms, TermKind kind, RiscOp op, Term a, Term b, Term c)
{
    AluInput input = {0};
    bool source_known = b == NO_TERM || term_is_constant(terms, b, &input.s);
    if (source_known && (op == RISC_SH || op == RISC_SHA || op == RISC_ROR))
        return shift_by(terms, kind, op, a, input.s);
    if (!source_known || c != NO_TERM || (a != NO_TERM && !term_is_constant(terms, a, &input.d)))
        return intern(terms, kind, op, a, b, c);
    AluResult result = alu_compute((RiscInsn){.op = (uint8_t)op}, input);
    return term_constant(terms, kind == TERM_RESULT ? result.value : (result.flags & FLAG_C) != 0);
}

/* Looks through the usual read, change and write of FLAGS; NO_TERM where that does not tell. */
static Term known_page(Terms *terms, Term flags)
{
    TermNode node = *term_node(terms, flags);
    if (node.kind == TERM_CONSTANT)
        return term_constant(terms, (node.number & FLAGS_REGPAGE) != 0);
    if (node.kind == TERM_PAGED)
        return node.operand[1];
    uint32_t mask;
    if (node.kind < TERM_AND || node.kind > TERM_XOR ||
        !term_is_constant(terms, node.operand[1], &mask))
        return NO_TERM;
    Term bit = known_page(terms, node.operand[1]);
    if (node.kind == (mask & FLAGS_REGPAGE ? TERM_OR : TERM_AND))
        return bit;
    Term page = known_page(terms, node.operand[0]);
    return page != NO_TERM && node.kind == TERM_XOR ? make_bitwise(terms, TERM_XOR, page, bit)
                                                    : page;
}

Term term_make(Terms *terms, TermKind kind, uint32_t number, Term a, Term b, Term c)
{
    uint32_t value;
    switch (kind) {
    case TERM_AND:
    case TERM_OR:
    case TERM_XOR:
        return make_bitwise(terms, kind, a, b);
    case TERM_SHR:
    case TERM_SAR:
    case TERM_ROR:
        return term_shift(terms, kind, a, number);
    case TERM_CARRY:
    case TERM_BORROW:
        return make_carry(terms, kind, a, b, c);
    case TERM_GATE:
        return make_gate(terms, a, b);
    case TERM_RESULT:
    case TERM_SPILL:
        return make_operation(terms, kind, (RiscOp)number, a, b, c);
    case TERM_ZERO:
        return make_zero(terms, a);
    case TERM_PAGE:
        if (known_page(terms, a) != NO_TERM)
            return known_page(terms, a);
        break;
    case TERM_BANKED:
        if (term_is_constant(terms, a, &value))
            return value ? c : b;
        if (b == c)
            return b;
        break;
    default:
        break;
    }
    return intern(terms, kind, number, a, b, c);
}

Term term_binary(Terms *terms, TermKind kind, Term a, Term b)
{
    return term_make(terms, kind, 0, a, b, NO_TERM);
}

static bool search(Terms *terms, Term term, Term part)
{
    TermNode *node = &terms->nodes.at[term];
    if (term <= part || node->visit == terms->visit) /* operands are older than their users */
        return term == part;
    node->visit = terms->visit;
    terms->work++;
    for (int n = 0; n < TERM_OPERANDS; n++)
        if (search(terms, node->operand[n], part))
            return true;
    return false;
}

bool term_contains(Terms *terms, Term term, Term part)
{
    term_begin_substitution(terms);
    bool found = search(terms, term, part);
    term_begin_substitution(terms);
    return found;
}

static Term substitute_sum(Terms *terms, Term sum, TermLookup lookup, void *context)
{
    bool changed = false;
    Term rest = sum;
    for (; term_kind(terms, rest) == TERM_SUM; rest = term_node(terms, rest)->operand[1]) {
        Term atom = term_node(terms, rest)->operand[0];
        changed |= term_substitute(terms, atom, lookup, context) != atom;
    }
    if (!changed)
        return sum;
    /* The images are all known by now, so nothing below disturbs the shared sum. */
    term_open(terms, rest, &terms->sum);
    for (rest = sum; term_kind(terms, rest) == TERM_SUM;) {
        TermNode node = *term_node(terms, rest);
        Term image = term_substitute(terms, node.operand[0], lookup, context);
        term_accumulate(terms, &terms->sum, node.number, image);
        rest = node.operand[1];
    }
    return term_close(terms, &terms->sum);
}

static Term substitute_operands(Terms *terms, Term term, TermLookup lookup, void *context)
{
    Term images[TERM_OPERANDS];
    for (int n = 0; n < TERM_OPERANDS; n++)
        images[n] = term_substitute(terms, term_node(terms, term)->operand[n], lookup, context);
    const TermNode *node = term_node(terms, term);
    if (!memcmp(images, node->operand, sizeof images))
        return term;
    return term_make(terms, (TermKind)node->kind, node->number, images[0], images[1], images[2]);
}

Term term_substitute(Terms *terms, Term term, TermLookup lookup, void *context)
{
    const TermNode *node = term_node(terms, term);
    if (!node->traits)
        return term;
    if (node->visit == terms->visit)
        return node->image;
    terms->work++;
    Term image;
    if (node->kind == TERM_VARIABLE || node->kind == TERM_LOCAL)
        image = lookup(context, term);
    else if (node->kind == TERM_SUM)
        image = substitute_sum(terms, term, lookup, context);
    else
        image = substitute_operands(terms, term, lookup, context);
    terms->nodes.at[term].visit = terms->visit;
    return terms->nodes.at[term].image = image == NO_TERM ? term : image;
}

typedef struct Instance {
    const Terms *terms;
    const Term *values;
} Instance;

static Term instance_of(void *context, Term leaf)
{
    const Instance *instance = context;
    const TermNode *node = term_node(instance->terms, leaf);
    return node->kind == TERM_VARIABLE ? instance->values[node->number] : NO_TERM;
}

Term term_instantiate(Terms *terms, Term term, const Term *values)
{
    term_begin_substitution(terms);
    return term_substitute(terms, term, instance_of, &(Instance){terms, values});
}
