/* Whatever the source does with an address in its blocks must work with the new address too.
 *
 * An address is a base's plus an offset. The new code has it some bytes further into its block,
 * which is the base's shift: for a label as far as the label has moved, and for a number not at
 * all. Each use must find the same bytes there, or an entry that is proven. */
#include <string.h>

#include "check/contract/contract.h"

enum { LARGEST_TABLE = 1024 }; /* an address that escapes with a wider offset is no jump's target */

/* One use, against the program that the source is being compared with. */
typedef struct Audit {
    Survey *survey;
    Proof *proof;
    const Code *old, *now;
    AddressUse use;
    uint32_t base; /* an item */
    int32_t shift;
    const Block *block, *new_block;
} Audit;

static uint32_t new_position(const Audit *audit, uint32_t position)
{
    int64_t offset = position - audit->old->about[audit->block->first].position;
    return check_position_from(audit->now, audit->new_block->first, offset + audit->shift);
}

/* The position at an offset from the base, or the nearest in its block. */
static uint32_t clamp(const Audit *audit, int64_t offset)
{
    uint32_t position = check_position_from(audit->old, audit->base, offset);
    if (position != NO_INDEX)
        return position;
    return audit->old->about[offset < 0 ? audit->block->first : audit->block->end].position;
}

/* The bytes from `start` up to `end` lie in one item. */
static void mark_patched(const Audit *audit, const Code *code, uint32_t start, uint32_t end)
{
    uint32_t item = check_item_at(code, start);
    CodeItem *about = &code->about[item];
    uint32_t operand = code->items[item].kind == ITEM_INSN ? about->position + 2 : UINT32_MAX;
    unsigned patch =
        (start < operand ? PATCHED_OPCODE : 0) | (end > operand ? PATCHED_IMMEDIATE : 0);
    if (code == audit->old && patch & ~(unsigned)about->patched &&
        audit->survey->items[item].executed)
        audit->survey->stale = audit->survey->narrowed = true;
    about->patched |= (uint8_t)patch;
}

/* Bytes of code must be the same ones, at the same place in their long word. */
static bool keeps_code(const Audit *audit, uint32_t item, uint32_t start, uint32_t end,
                       bool written)
{
    uint32_t offset = start - audit->old->about[audit->block->first].position;
    uint32_t new_offset = offset + (uint32_t)audit->shift, there = new_position(audit, start);
    if (audit->now == audit->old)
        return true;
    if (there == NO_INDEX || audit->shift % LONG_BYTES ||
        new_offset + end - start > audit->new_block->size)
        return false;
    for (uint32_t at = there; written && at < there + end - start; at++)
        mark_patched(audit, audit->now, at, at + 1);
    if (audit->old->items[item].relocated &&
        audit->now->about[check_item_at(audit->now, there)].source != item)
        return false;
    return !audit->block->bytes ||
           !memcmp(audit->block->bytes + offset, audit->new_block->bytes + new_offset, end - start);
}

/* Code that is read may be copied and run elsewhere, and takes the labels in it along. */
static void note_copied(const Audit *audit, uint32_t item)
{
    const Ref *ref = audit->old->about[item].operand;
    if (audit->survey->items[item].copied)
        return;
    audit->survey->items[item].copied = true;
    if (ref && ref->shape == SHAPE_ADDRESS && audit->old->items[item].insn.op == RISC_MOVEI) {
        Pointee label = bounds_pointee(ref->label, OLD, (int32_t)ref->addend);
        check_add_use(audit->survey, (AddressUse){label, ADDRESS_ESCAPES, .whole = true});
    }
}

static void keep_bytes(const Audit *audit, uint32_t start, uint32_t end, bool written)
{
    const Code *code = audit->old;
    for (uint32_t item = check_item_at(code, start), next; start < end; start = next, item++) {
        ItemKind kind = code->items[item].kind;
        if (kind == ITEM_END) {
            if (audit->new_block->size != audit->block->size)
                check_refuse(audit->proof, item, "an access may run off an end that has moved");
            return;
        }
        next = code->about[item + 1].position < end ? code->about[item + 1].position : end;
        if (next == start || (kind == ITEM_ALIGN && !written))
            continue;
        if (written)
            mark_patched(audit, code, start, next);
        if (written && kind == ITEM_DATA && new_position(audit, start) != NO_INDEX)
            mark_patched(audit, audit->now, new_position(audit, start),
                         new_position(audit, start) + 1);
        audit->survey->items[item].observed |= kind == ITEM_INSN;
        if (kind == ITEM_INSN && audit->use.kind == ADDRESS_READ)
            note_copied(audit, item);
        if (kind == ITEM_DATA ? code != audit->now && code->about[item].shift != audit->shift
                              : !keeps_code(audit, item, start, next, written)) {
            check_refuse(audit->proof, item,
                         "bytes that are read or written as data have moved or changed");
            return;
        }
    }
}

void check_enter(Survey *survey, uint32_t old, uint32_t now)
{
    Proof *proof = survey->proof;
    uint32_t item = check_item_at(&proof->code[OLD], old),
             block = proof->code[OLD].items[item].block;
    const Surveyed *entry = &survey->items[item];
    if (proof->opaque[block] ||
        (proof->last == NEW && survey->unchanged[block] && !survey->jumps_out[block]))
        return;
    uint32_t position[SIDES] = {old, now};
    if (!entry->handler)
        check_add_entry(proof, position, false, false);
    if (entry->handler || entry->callee)
        check_add_entry(proof, position, true, entry->vector || proof->last == OLD);
}

static void enter(const Audit *audit, uint32_t position)
{
    uint32_t item = check_item_at(audit->old, position), there = new_position(audit, position);
    if (there == NO_INDEX)
        check_refuse(audit->proof, item, "an entry has left its block");
    else
        check_enter(audit->survey, position, there);
    audit->survey->items[item].returned_to |= !audit->use.pinned;
}

/* Nops that nothing runs into, and that lead to no instruction, reserve a variable. */
static void keep_nops(const Audit *audit, uint32_t item)
{
    const Code *code = audit->old;
    uint32_t end = item;
    while (code->items[end].kind == ITEM_INSN && code->items[end].insn.op == RISC_NOP)
        end++;
    if (end - item >= 2 && code->items[end].kind != ITEM_INSN && !check_is_fallen_into(code, item))
        keep_bytes(audit, code->about[item].position, code->about[end].position, false);
}

/* A routine that is given this address may step over its caller's jump itself. */
static void enter_past(const Audit *audit, uint32_t item)
{
    const Code *code = audit->old;
    VEC_EACH(int32_t, skip, audit->survey->chips[audit->block->chip].skips) {
        uint32_t there = check_instruction_at(code, (Pointee[]){bounds_pointee(item, OLD, *skip)});
        if (there != NO_INDEX && !check_is_fallen_into(code, there))
            enter(audit, code->about[there].position);
    }
}

/* Overlays that have a label at one address may be called through the name that either gives it. */
static void enter_twins(const Audit *audit, uint32_t item)
{
    const Code *code = audit->old;
    if (audit->use.pinned || !check_is_placed(audit->block) || code != audit->now)
        return;
    VEC_EACH(Block, other, code->program->blocks) {
        uint32_t position = check_position_in(code, other, code->items[item].address);
        if (other == audit->block || position == NO_INDEX)
            continue;
        uint32_t twin = check_item_at(code, position);
        if (twin > other->first && code->about[twin].position == position &&
            code->items[twin].kind == ITEM_INSN && check_is_named(code, twin - 1)) {
            check_enter_by_number(audit->survey, position, ADDRESS_ENTERED);
            check_add_use(audit->survey, (AddressUse){audit->use.pointee, ADDRESS_ENTERED,
                                                      .whole = true, .pinned = true});
        }
    }
}

static void audit_exact_entry(const Audit *audit)
{
    const Code *code = audit->old;
    uint32_t position = check_position_from(code, audit->base, audit->use.pointee.low);
    if (position == NO_INDEX)
        return;
    uint32_t item = check_item_at(code, position);
    if (check_is_data(code, item)) {
        if (code->items[item].kind == ITEM_DATA)
            keep_bytes(audit, position, position + 1, false);
    } else if (code->items[item].kind == ITEM_INSN && code->about[item].position != position) {
        keep_bytes(audit, position, position + LONG_BYTES - position % 2, true);
    } else {
        enter(audit, position);
        enter_twins(audit, item);
        if (audit->use.kind == ADDRESS_ESCAPES) {
            keep_nops(audit, item);
            enter_past(audit, item);
        }
    }
}

/* Where the straight line of code starts that runs into an item. */
static uint32_t start_of_line(const Code *code, uint32_t item)
{
    while (check_is_fallen_into(code, item))
        item = check_item_above(code, item);
    return code->about[item].position;
}

/* An offset that has no limit is taken to land in the code that follows or runs into the base. */
static void audit_computed_entry(const Audit *audit)
{
    const Pointee *pointee = &audit->use.pointee;
    const Code *code = audit->old;
    bool wide = (int64_t)pointee->high - pointee->low > LARGEST_TABLE;
    if (check_is_data(code, audit->base) ||
        (audit->use.kind == ADDRESS_ESCAPES && (wide || !audit->use.whole)))
        return;
    bool from_base = pointee->low == INT32_MIN && pointee->high == INT32_MAX;
    uint32_t start = from_base ? start_of_line(code, audit->base) : clamp(audit, pointee->low);
    uint32_t last = clamp(audit, pointee->high);
    uint32_t phase = code->about[audit->base].position + (uint32_t)pointee->low;
    for (uint32_t item = check_item_at(code, start);
         item < audit->block->end && code->about[item].position <= last; item++) {
        uint32_t position = code->about[item].position;
        /* A pointer that steps through a buffer is no way into the code that it overlays. */
        bool buffer =
            audit->use.kind == ADDRESS_ESCAPES && code->about[item].patched & PATCHED_OPCODE;
        if (code->items[item].kind == ITEM_INSN && position >= start && !buffer &&
            !((position - phase) & (pointee->stride - 1)))
            enter(audit, position);
    }
    if (from_base && code != audit->now)
        check_doubt(audit->proof, audit->base, "computed-jump",
                    "a jump to here plus an unknown offset is taken not to land above the code "
                    "that runs into here");
}

static bool holds_data(const Code *code, uint32_t position)
{
    return check_is_data(code, check_item_at(code, position));
}

/* A byte of the data that an index or a stepped pointer is taken to stay in, or NO_INDEX. */
static uint32_t data_indexed(const Audit *audit, uint32_t start, uint32_t end)
{
    const Pointee *pointee = &audit->use.pointee;
    const Code *code = audit->old;
    uint32_t base = code->about[audit->base].position, above = check_item_above(code, audit->base);
    if (pointee->low >= 0 && holds_data(code, start))
        return start;
    if (pointee->high <= 0 && end > start && holds_data(code, end - 1))
        return end - 1;
    if (holds_data(code, base))
        return base;
    bool from_end = pointee->low < 0 && pointee->high < INT32_MAX && above != NO_INDEX &&
                    code->items[above].kind == ITEM_DATA;
    return from_end ? code->about[above].position : NO_INDEX;
}

static void audit_access(const Audit *audit)
{
    const Pointee *pointee = &audit->use.pointee;
    const Code *code = audit->old;
    bool written = audit->use.kind == ADDRESS_WRITTEN;
    /* Local RAM moves whole longs, so even a byte's neighbours count. */
    int64_t width = audit->use.width > LONG_BYTES ? PHRASE_BYTES : LONG_BYTES;
    int64_t address = code->items[audit->base].address;
    bool from_base = pointee->low == INT32_MIN && pointee->high == INT32_MAX;
    int64_t low = from_base ? 0 : pointee->low, high = pointee->high;
    uint32_t start = clamp(audit, low - ((address + low) & (width - 1)));
    uint32_t end = clamp(audit, high - ((address + high) & (width - 1)) + width);
    uint32_t last = code->about[audit->block->end].position;
    bool buffer = clamp(audit, low) == last && pointee->base % BASES != BASE_NUMBER;
    audit->survey->items[audit->block->end].buffer |= buffer;
    if (buffer && audit->new_block->size > audit->block->size)
        check_refuse(audit->proof, audit->block->end, "the code grows into a buffer at its end");
    uint32_t data = low == high || audit->use.whole ? NO_INDEX : data_indexed(audit, start, end);
    if (data != NO_INDEX) {
        keep_bytes(audit, data, data + 1, false);
        if (end > start && end < last && !holds_data(code, end - 1) && end > data)
            check_doubt(
                audit->proof, audit->base, "index-in-data",
                "by its range an index from here could run on into code, and is taken not to");
        return;
    }
    uint32_t above = check_item_above(code, audit->base);
    if (from_base && above != NO_INDEX &&
        code->items[above].kind == ITEM_DATA) /* it may count down */
        keep_bytes(audit, code->about[above].position, code->about[above].position + 1, false);
    for (uint32_t item = check_item_at(code, clamp(audit, low)); high == INT32_MAX && end == last;
         item++) {
        if (code->items[item].kind == ITEM_DATA || code->items[item].kind == ITEM_END)
            end = code->about[item].position + 1;
    }
    keep_bytes(audit, start, end, written);
}

void check_pin(Proof *proof, uint32_t base, const char *reason)
{
    CodeItem *about = &proof->code[OLD].about[base / BASES];
    if (base % BASES == BASE_NUMBER)
        return;
    about->has_shift = true;
    if (about->shift)
        check_refuse(proof, base / BASES, reason);
}

static void audit(Survey *survey, const AddressUse *use)
{
    Proof *proof = survey->proof;
    const Code *old = &proof->code[OLD], *now = &proof->code[proof->last];
    uint32_t base = use->pointee.base / BASES, block = old->items[base].block;
    bool accessed = use->kind == ADDRESS_READ || use->kind == ADDRESS_WRITTEN;
    if (proof->last == NEW && (use->pinned || (!check_may_move(proof) && !accessed) ||
                               (!old->about[base].has_shift && accessed)))
        check_pin(proof, use->pointee.base, "an address that other code may know has moved");
    bool moves = proof->last == NEW && use->pointee.base % BASES != BASE_NUMBER;
    if (moves && !old->about[base].has_shift)
        return; /* until the proof shows where the new code has it */
    Audit audit = {survey,
                   proof,
                   old,
                   now,
                   *use,
                   base,
                   moves ? old->about[base].shift : 0,
                   &old->program->blocks.at[block],
                   &now->program->blocks.at[block]};
    if (accessed)
        audit_access(&audit);
    else if (use->pointee.low == use->pointee.high)
        audit_exact_entry(&audit);
    else
        audit_computed_entry(&audit);
}

void check_add_use(Survey *survey, AddressUse use)
{
    Surveyed *base = &survey->items[use.pointee.base / BASES];
    for (uint32_t n = base->uses.count; n-- > 0;)
        if (!memcmp(&base->uses.at[n], &use, sizeof use))
            return;
    VEC_PUSH(survey->proof->arena, base->uses, use);
    audit(survey, &use);
}

void check_replay_uses_of(Survey *survey, uint32_t item)
{
    for (uint32_t n = 0; n < survey->items[item].uses.count; n++)
        audit(survey, (AddressUse[]){survey->items[item].uses.at[n]});
}

void check_replay_uses(Survey *survey)
{
    for (uint32_t item = 0; item < survey->proof->code[OLD].program->items.count; item++)
        check_replay_uses_of(survey, item);
}
