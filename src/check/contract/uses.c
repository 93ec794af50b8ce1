/* Finds what the source does with the addresses in its blocks: it accesses them, jumps to them,
 * hands them out, compares them, or computes with their bits. */
#include "check/contract/contract.h"

/* Of the addresses that a value of the new code may be, the one that is made like the source's. */
static const Pointee *counterpart(Proof *proof, const Pointee *old, Term partner)
{
    const Bounds *value = check_peek(proof, partner);
    const Pointee *only = bounds_exact_pointee(value);
    POINTEE_EACH(now, value->points)
    if (!only && now->base % BASES == NEW && now->low == now->high &&
        proof->code[NEW].about[now->base / BASES].source == old->base / BASES)
        return now;
    return only;
}

/* An address from `move pc` that escapes lies where its first partner does. */
static void find_shift(Survey *survey, const Pointee *old, Term partner)
{
    Proof *proof = survey->proof;
    const Code *source = &proof->code[OLD], *code = &proof->code[NEW];
    uint32_t base = old->base / BASES;
    if (source->about[base].has_shift || old->base % BASES == BASE_NUMBER)
        return;
    const Pointee *now = partner ? counterpart(proof, old, partner) : NULL;
    if (now && old->low == old->high && check_may_move(proof))
        source->about[base].shift =
            (int32_t)(code->items[now->base / BASES].address + (uint32_t)now->low -
                      check_block_of(code, now->base / BASES)->address -
                      (source->items[base].address + (uint32_t)old->low -
                       check_block_of(source, base)->address));
    source->about[base].has_shift = true;
    check_replay_uses_of(survey, base);
}

/* A pointer that a loop steps has no limit only in the direction of its steps. */
static bool follow_counter(Proof *proof, Term address, Pointee *pointee)
{
    Linear sum;
    term_open(&proof->terms, address, &sum);
    Term start = address;
    int32_t step = 0;
    for (const LinearPart *part = sum.parts; part < sum.parts + sum.count && !step; part++) {
        if (check_is_counter(part->atom)) {
            step = (int32_t)part->scale;
            start = term_add(&proof->terms, address, 0 - part->scale, part->atom);
        }
    }
    if (!step || !term_is_fixed(&proof->terms, start))
        return false;
    const PointsTo *first = check_peek(proof, start)->points;
    if (pointee->low != INT32_MIN || !first)
        return pointee->low != INT32_MIN;
    *(step > 0 ? &pointee->low : &pointee->high) = first->at[0].low;
    return false;
}

/* A number may name another block's code, or the room that this one grows into. An access at the
 * origin of another only loads it. */
static void use_number(Survey *survey, const Bounds *bounds, AddressUse use)
{
    Proof *proof = survey->proof;
    const Code *code = &proof->code[OLD];
    for (uint32_t index = 0; index < code->program->blocks.count; index++) {
        const Block *block = &code->program->blocks.at[index];
        uint32_t position = check_position_in(code, block, (uint32_t)bounds->low);
        if (position == NO_INDEX && (uint32_t)bounds->low > block->address)
            check_keep_clear(survey, index, bounds->low, (int64_t)bounds->high + use.width);
        if (position == NO_INDEX ||
            (use.width && index != proof->node->block && (uint32_t)bounds->low == block->address))
            continue;
        use.pointee = check_numbered(code, position);
        use.pointee.high += bounds->high - bounds->low;
        use.pointee.stride = !bounds_is_exact(bounds);
        check_add_use(survey, use);
    }
}

/* Whether the access stays within the one statement of data that its label is on. */
static bool is_within_datum(const Code *code, const Pointee *pointee)
{
    uint32_t item = check_item_at(code, code->about[pointee->base / BASES].position);
    return code->items[item].kind == ITEM_DATA && check_is_named(code, pointee->base / BASES) &&
           pointee->base % BASES == OLD && pointee->low >= 0 &&
           (uint32_t)pointee->high < code->items[item].size;
}

void check_use(Survey *survey, Term old, Term now, AddressUseKind kind, uint32_t width)
{
    Proof *proof = survey->proof;
    Bounds bounds = check_bounds(proof, old);
    AddressUse use = {.kind = (uint8_t)kind, .width = (uint8_t)width};
    if (!bounds.points && bounds.regions == REGION_LOCAL && bounds_is_limited(&bounds) &&
        (kind != ADDRESS_ESCAPES || bounds_is_exact(&bounds)))
        use_number(survey, &bounds, use);
    static const char purposes[ADDRESS_WRITTEN + 1];
    const PointsTo *points = check_once(survey, bounds.points, &purposes[kind]);
    POINTEE_EACH(pointee, points)
    {
        /* An odd number is no pointer just because a load may have come from a table of labels. */
        bool odd = !width && pointee->stored && pointee->low == pointee->high && pointee->low % 2;
        if (odd || (is_within_datum(&proof->code[OLD], pointee) && kind != ADDRESS_WRITTEN))
            continue;
        bool stepped = check_instruction_at(&proof->code[OLD], pointee) == NO_INDEX ||
                       (pointee->low && kind == ADDRESS_ESCAPES &&
                        check_is_named(&proof->code[OLD], pointee->base / BASES));
        if ((width || stepped) && check_is_leftover(survey, &bounds, pointee)) {
            if (kind == ADDRESS_WRITTEN)
                check_doubt(proof, pointee->base / BASES, "leftover-address",
                            "a store's pointer may still hold this address from a jump to it, and "
                            "is taken not to");
            continue;
        }
        use.pointee = *pointee;
        use.pointee.stored = 0;
        use.whole = width ? follow_counter(proof, old, &use.pointee)
                          : bounds.is_address || pointee->low == pointee->high;
        check_add_use(survey, use);
        if (proof->last == NEW)
            find_shift(survey, pointee, now);
    }
}

/* Whether two addresses keep their distance, or if `ordered` is enough, just their order. */
static bool keeps_relation(const Code *code, const Pointee *a, const Pointee *b, bool ordered)
{
    const CodeItem *x = &code->about[a->base / BASES], *y = &code->about[b->base / BASES];
    int64_t old = (int64_t)code->items[a->base / BASES].address + a->low -
                  code->items[b->base / BASES].address - b->low;
    int64_t now = old + x->shift - y->shift;
    if (!ordered || a->low != a->high || b->low != b->high)
        return old == now;
    return (old < 0) == (now < 0) && (old > 0) == (now > 0);
}

static void pin_all(Survey *survey, const Bounds *value)
{
    POINTEE_EACH(pointee, value->points)
    if (!check_is_leftover(survey, value, pointee))
        check_pin(survey->proof, pointee->base, "an address whose bits count has moved");
}

static void compare(Proof *proof, const PointsTo *a, const PointsTo *b, bool ordered)
{
    const Code *code = &proof->code[OLD];
    POINTEE_EACH(x, a)
    {
        POINTEE_EACH(y, b)
        {
            code->about[x->base / BASES].has_shift = code->about[y->base / BASES].has_shift = true;
            if (!keeps_relation(code, x, y, ordered))
                check_refuse(proof, y->base / BASES,
                             "two addresses that are compared have moved apart");
        }
    }
}

/* Addresses that correspond can stand for each other only in copies, sums and comparisons. */
void check_observe(Survey *survey, const Executed *step, bool flags_needed)
{
    Proof *proof = survey->proof;
    RiscInsn insn = step->insn;
    unsigned effects = risc_info(insn)->effects;
    Bounds s = effects & EFFECT_RS ? check_bounds(proof, step->s) : bounds_unknown;
    Bounds d = effects & EFFECT_RD ? check_bounds(proof, step->d) : bounds_unknown;
    bool subtracts = insn.op == RISC_SUB || insn.op == RISC_SUBC || insn.op == RISC_CMP;
    bool idles = insn.src == insn.dst &&
                 (insn.op == RISC_OR || insn.op == RISC_AND || insn.op == RISC_XOR || subtracts);
    bool steps = (insn.op <= RISC_SUBQT || insn.op == RISC_CMPQ) && !(s.points && d.points) &&
                 !(subtracts && (s.points || flags_needed));
    if (idles || steps || (check_unit(step) != UNIT_ALU && check_unit(step) != UNIT_DIV))
        return;
    if (!subtracts || !s.is_address || !d.is_address) {
        pin_all(survey, &s);
        pin_all(survey, &d);
    } else if (insn.op == RISC_CMP || term_kind(&proof->terms, step->result) != TERM_CONSTANT) {
        compare(proof, s.points, d.points, insn.op == RISC_CMP);
    } else if (flags_needed) { /* the distance itself is a number, which the goals compare */
        compare(proof, s.points, d.points, true);
    }
}
