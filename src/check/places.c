/* Whatever the source does with an address in its blocks must work with the new address too.
 *
 * An address is an item's plus an offset. The new code has it some bytes further into its block:
 * for a label as far as the label has moved, for a number not at all, and for `move pc` as far as
 * the goals demand. Each use is checked against each such shift. */
#include <string.h>

#include "check/proof.h"

enum {
    LONG_BYTES = 4,
    PHRASE_BYTES = 8,
    LARGEST_TABLE = 1024, /* an address that escapes with a wider offset is one of data */
};

/* One use under one shift. */
typedef struct Audit {
    Proof *proof;
    const Code *old, *now;
    Usage usage;
    int32_t shift;
    const Block *block, *new_block;
} Audit;

static void misplace(const Audit *audit, uint32_t item, const char *reason)
{
    VEC_PUSH(audit->proof->round, audit->proof->misplaced, (Refusal){item, reason});
}

static uint32_t offset_of(const Audit *audit, uint32_t position)
{
    return position - audit->old->about[audit->block->first].position;
}

static uint32_t new_position(const Audit *audit, uint32_t position)
{
    int64_t offset = (int64_t)offset_of(audit, position) + audit->shift;
    return check_position_from(audit->now, audit->new_block->first, offset);
}

static void mark_patched(Proof *proof, Side side, uint32_t position)
{
    Code *code = &proof->code[side];
    uint32_t item = check_item_at(code, position);
    CodeItem *about = &code->about[item];
    bool immediate = code->items[item].kind == ITEM_INSN && position >= about->position + 2;
    uint8_t patch = immediate ? PATCHED_IMMEDIATE : PATCHED_OPCODE;
    proof->restart |= about->executed && !(about->patched & patch);
    about->patched |= patch;
}

/* The byte must be the same one, at the same place in its long word. */
static bool keeps_byte(const Audit *audit, uint32_t position, bool written)
{
    uint32_t item = check_item_at(audit->old, position), there = new_position(audit, position);
    if (there == NO_INDEX || audit->old->items[item].kind == ITEM_END)
        return audit->old->items[item].kind == ITEM_END;
    if (written) {
        mark_patched(audit->proof, OLD, position);
        mark_patched(audit->proof, NEW, there);
    }
    if (audit->old->items[item].kind == ITEM_DATA)
        return check_shift_of(audit->proof, item) == audit->shift;
    if (audit->old->items[item].kind == ITEM_ALIGN && !written)
        return true;
    uint32_t offset = offset_of(audit, position), new_offset = offset + (uint32_t)audit->shift;
    uint32_t moved = audit->new_block->address + new_offset - (audit->block->address + offset);
    if (moved % LONG_BYTES || new_offset >= audit->new_block->size)
        return false;

    /* A label in the operand has the value that it should, though not the same bytes. */
    uint32_t new_item = check_item_at(audit->now, there);
    if (audit->old->about[item].operand && audit->now->about[new_item].operand &&
        position >= audit->old->about[item].position + 2)
        return audit->now->about[new_item].source == item;
    return !audit->block->bytes ||
           audit->block->bytes[offset] == audit->new_block->bytes[new_offset];
}

static void keep_bytes(const Audit *audit, uint32_t start, uint32_t end, bool written)
{
    const Code *code = audit->old;
    for (uint32_t position = start; position < end; position++) {
        uint32_t item = check_item_at(code, position);
        if (!keeps_byte(audit, position, written)) {
            misplace(audit, item, "bytes that are read or written as data have moved or changed");
            return;
        }
        if (code->items[item].kind == ITEM_END)
            return;
        if (code->items[item].kind == ITEM_DATA)
            position = code->about[item].position + code->items[item].size - 1;
        audit->proof->work++;
    }
}

/* Nops that nothing runs into reserve a variable. */
static void keep_nops(const Audit *audit, uint32_t item)
{
    const Code *code = audit->old;
    uint32_t end = item;
    while (code->items[end].kind == ITEM_INSN && code->items[end].insn.op == RISC_NOP)
        end++;
    if (end - item >= 2 && !check_is_fallen_into(code, item))
        keep_bytes(audit, code->about[item].position, code->about[end].position, false);
}

static void enter(const Audit *audit, uint32_t position)
{
    uint32_t there = new_position(audit, position);
    if (there == NO_INDEX)
        misplace(audit, check_item_at(audit->old, position), "an entry has left its block");
    else
        check_add_entry(audit->proof, position, there, false);
}

static void enter_past(const Audit *audit, uint32_t item)
{
    const Code *code = audit->old;
    if (code->about[item].position == code->about[audit->block->first].position &&
        audit->usage.numeric)
        return;
    VEC_EACH(int32_t, skip, audit->proof->worlds[audit->block->chip].skips) {
        uint32_t position = check_position_from(code, item, *skip);
        if (position == NO_INDEX)
            continue;
        uint32_t there = check_item_at(code, position);
        if (code->items[there].kind == ITEM_INSN && code->about[there].position == position)
            enter(audit, position);
    }
}

/* An address that unknown code gets, or that a jump is computed to. */
static void hand_out(const Audit *audit, uint32_t position)
{
    const Code *code = audit->old;
    uint32_t item = check_item_at(code, position);
    if (check_is_data(code, item)) {
        if (code->items[item].kind == ITEM_DATA)
            keep_bytes(audit, position, position + 1, false);
    } else if (code->items[item].kind == ITEM_INSN && code->about[item].position != position) {
        keep_bytes(audit, position, position + LONG_BYTES, true);
    } else {
        enter(audit, position);
        if (audit->usage.use == PLACE_ESCAPES) {
            keep_nops(audit, item);
            enter_past(audit, item);
        }
    }
}

/* Where the stretch of data or the piece of code that starts at an item ends. */
static uint32_t end_of_stretch(const Code *code, uint32_t item)
{
    uint32_t start = code->about[item].position;
    bool data = check_is_data(code, item);
    for (;; item++) {
        const Item *at = &code->items[item];
        bool next = at->kind == ITEM_LABEL && at->name && code->about[item].position > start;
        if (at->kind == ITEM_END || (data ? at->kind == ITEM_INSN : next))
            return code->about[item].position;
    }
}

static uint32_t clamp(const Audit *audit, int64_t offset)
{
    const Code *code = audit->old;
    uint32_t base = audit->usage.spot.base, position = check_position_from(code, base, offset);
    if (position != NO_INDEX)
        return position;
    return code->about[offset < 0 ? audit->block->first : audit->block->end].position;
}

static void audit_access(const Audit *audit)
{
    const Spot *spot = &audit->usage.spot;
    const Code *code = audit->old;
    bool limited = bounds_spot_is_limited(spot), written = audit->usage.use == PLACE_WRITTEN;
    /* Local RAM moves whole longs, so even a byte's neighbours count. */
    uint32_t width = audit->usage.width > LONG_BYTES ? PHRASE_BYTES : LONG_BYTES;
    int64_t address = code->items[spot->base].address;
    int64_t low = limited ? spot->low - ((address + spot->low) & (width - 1)) : 0;
    int64_t high = spot->high - ((address + spot->high) & (width - 1)) + width;
    uint32_t start = clamp(audit, low), end = clamp(audit, high);
    if (spot->low != spot->high) { /* an index is taken to stay in what it starts from */
        uint32_t first = check_item_at(code, start);
        if (check_is_data(code, spot->base) && !audit->usage.numeric)
            return;
        if (!limited || check_is_data(code, first))
            end = end < end_of_stretch(code, first) ? end : end_of_stretch(code, first);
    }
    keep_bytes(audit, start, end, written);
}

static void audit_entries(const Audit *audit)
{
    const Spot *spot = &audit->usage.spot;
    const Code *code = audit->old;
    if (check_is_data(code, spot->base) && !audit->usage.numeric && !audit->usage.spelled)
        return;
    if (spot->low == spot->high) {
        if (check_position_from(code, spot->base, spot->low) != NO_INDEX)
            hand_out(audit, clamp(audit, spot->low));
        return;
    }
    bool limited = bounds_spot_is_limited(spot);
    uint32_t start = clamp(audit, limited ? spot->low : 0), last = clamp(audit, spot->high);
    if (audit->usage.use == PLACE_ESCAPES && (int64_t)spot->high - spot->low > LARGEST_TABLE) {
        keep_bytes(audit, clamp(audit, 0), end_of_stretch(code, spot->base), false);
        return;
    }
    uint32_t phase = code->about[spot->base].position + (uint32_t)spot->low;
    for (uint32_t item = check_item_at(code, start); code->about[item].position <= last; item++) {
        uint32_t position = code->about[item].position;
        if (code->items[item].kind == ITEM_END)
            break;
        if (code->items[item].kind == ITEM_INSN && position >= start &&
            !((position - phase) & (spot->stride - 1)))
            enter(audit, position);
    }
}

/* The data that a label follows at once, or NO_INDEX. */
static uint32_t data_before(const Code *code, uint32_t label)
{
    for (uint32_t item = label; item-- > check_block_of(code, label)->first;)
        if (code->items[item].size && code->items[item].kind != ITEM_ALIGN)
            return code->items[item].kind == ITEM_DATA ? item : NO_INDEX;
    return NO_INDEX;
}

/* A pointer that is stepped from the end of some data is taken to be one into data. */
static bool steps_from_data(const Audit *audit)
{
    const Usage *usage = &audit->usage;
    uint32_t data = data_before(audit->old, usage->spot.base);
    if (usage->numeric || usage->use == PLACE_JUMPED_TO || usage->spot.low == usage->spot.high ||
        data == NO_INDEX)
        return false;
    if (check_shift_of(audit->proof, data) != audit->shift &&
        audit->old->items[data + 1].alignment <= PHRASE_BYTES)
        misplace(audit, data, "a label has left the end of its data");
    return true;
}

static void audit(Proof *proof, const Usage *usage, int32_t shift)
{
    const Code *old = &proof->code[OLD], *now = &proof->code[NEW];
    uint32_t block = old->items[usage->spot.base].block;
    Audit audit = {proof,
                   old,
                   now,
                   *usage,
                   shift,
                   &old->program->blocks.at[block],
                   &now->program->blocks.at[block]};
    if (usage->use == PLACE_COUNTED) {
        if (shift)
            misplace(&audit, usage->spot.base, "an address whose bits count has moved");
        return;
    }
    if (steps_from_data(&audit))
        return;
    if (usage->use == PLACE_READ || usage->use == PLACE_WRITTEN)
        audit_access(&audit);
    else
        audit_entries(&audit);
}

static bool same_usage(const Usage *a, const Usage *b)
{
    return !memcmp(&a->spot, &b->spot, sizeof a->spot) && a->use == b->use && a->width == b->width;
}

static bool has_name(const Proof *proof, uint32_t item)
{
    return proof->code[OLD].items[item].kind == ITEM_LABEL && proof->code[OLD].items[item].name;
}

static void add_usage(Proof *proof, Usage usage)
{
    /* No address is made from a block's end, so its place can serve the block's numbers. */
    uint32_t base = usage.spot.base;
    Place *place =
        &proof->places[usage.numeric ? check_block_of(&proof->code[OLD], base)->end : base];
    VEC_EACH(Usage, known, place->usages)
        if (same_usage(known, &usage))
            return;
    proof->work += place->usages.count;
    VEC_PUSH(proof->round, place->usages, usage);
    if (usage.numeric || has_name(proof, base))
        audit(proof, &usage, usage.numeric ? 0 : check_shift_of(proof, base));
    else
        VEC_EACH(int32_t, shift, place->shifts)
            audit(proof, &usage, *shift);
}

bool check_correspond(Proof *proof, uint32_t item, int32_t shift)
{
    if (has_name(proof, item))
        return shift == check_shift_of(proof, item);
    Place *place = &proof->places[item];
    VEC_EACH(int32_t, known, place->shifts)
        if (*known == shift)
            return true;
    VEC_PUSH(proof->round, place->shifts, shift);
    VEC_EACH(Usage, usage, place->usages)
        audit(proof, usage, shift);
    return true;
}

static int32_t offset_in_block(const Code *code, uint32_t item)
{
    return (int32_t)(code->items[item].address - check_block_of(code, item)->address);
}

bool check_shift_between(const Proof *proof, uint32_t old_item, uint32_t new_item, int32_t excess,
                         int32_t *shift)
{
    const Code *old = &proof->code[OLD], *now = &proof->code[NEW];
    int64_t distance = (int64_t)offset_in_block(now, new_item) - offset_in_block(old, old_item);
    *shift = (int32_t)(distance - excess);
    if (old->items[old_item].block != now->items[new_item].block)
        return false;
    /* Only an address that some use vouches for may differ by more than its item has moved. */
    return (excess == 0 && now->about[new_item].source == old_item) || has_name(proof, old_item) ||
           proof->places[old_item].usages.count;
}

/* Where both programs have a fixed address, the shift need not wait for the goal. */
static void foresee_shift(Proof *proof, const Spot *old, Term new_term)
{
    Bounds bounds = check_bounds(proof, new_term);
    const Spot *now = bounds_exact_spot(&bounds);
    int32_t shift;
    if (now && check_shift_between(proof, old->base, now->base,
                                   (int32_t)((int64_t)old->low - now->low), &shift))
        check_correspond(proof, old->base, shift);
}

static void refuse_growth(Proof *proof, uint32_t index, int64_t low, int64_t end)
{
    const Block *old = &proof->code[OLD].program->blocks.at[index];
    const Block *now = &proof->code[NEW].program->blocks.at[index];
    if (now->size > old->size && low < now->address + now->size && end > old->address + old->size &&
        low >= old->address)
        VEC_PUSH(proof->round, proof->misplaced,
                 (Refusal){old->end, "the code grows into an address that is used as data"});
}

static void use_number(Proof *proof, const Bounds *bounds, PlaceUse use, uint32_t width)
{
    const Code *code = &proof->code[OLD];
    uint32_t index = proof->node->block;
    const Block *block = &code->program->blocks.at[index];
    if (!block->has_origin || bounds->regions != REGION_LOCAL || !bounds_is_limited(bounds))
        return;
    if (width)
        refuse_growth(proof, index, bounds->low, (int64_t)bounds->high + width);
    if ((use == PLACE_ESCAPES && !bounds_is_exact(bounds)) ||
        check_position_in(code, block, (uint32_t)bounds->low) == NO_INDEX)
        return;
    int32_t origin = (int32_t)block->address;
    Spot spot = {block->first, bounds->low - origin, bounds->high - origin, bounds_stride(bounds)};
    add_usage(proof, (Usage){spot, use, width, .numeric = true});
}

/* The target of a jump stays in its register, and so seems to reach code that uses that register
 * as a pointer on other paths. */
static bool is_leftover(const Code *code, const Spot *spot, PlaceUse use)
{
    if (spot->low != spot->high && data_before(code, spot->base) != NO_INDEX)
        return use == PLACE_JUMPED_TO; /* the other way round: a pointer seems to reach a jump */
    uint32_t item = check_item_at(code, code->about[spot->base].position);
    bool target = code->about[item].jumped_to || code->items[spot->base].kind == ITEM_INSN;
    return target && use != PLACE_JUMPED_TO && (use != PLACE_ESCAPES || spot->low != spot->high);
}

void check_use(Proof *proof, Term old, Term now, PlaceUse use, uint32_t width)
{
    Bounds bounds = check_bounds(proof, old);
    if (!bounds.spots) {
        use_number(proof, &bounds, use, width);
        return;
    }
    for (const Spot *spot = bounds.spots->at; spot < bounds.spots->at + bounds.spots->count; spot++)
        if (bounds.only_spots || !is_leftover(&proof->code[OLD], spot, use))
            add_usage(proof, (Usage){*spot, use, width, .spelled = false});
    if (now != NO_TERM && bounds_exact_spot(&bounds))
        foresee_shift(proof, bounds.spots->at, now);
}

/* The distance from one label to another, in the source or in the new program. */
static int64_t distance_in(const Proof *proof, Side side, const Spot *a, const Spot *b)
{
    const Code *old = &proof->code[OLD];
    const Item *items = proof->code[side].items;
    uint32_t x = side == OLD ? a->base : old->about[a->base].image;
    uint32_t y = side == OLD ? b->base : old->about[b->base].image;
    return ((int64_t)items[x].address + a->low) - ((int64_t)items[y].address + b->low);
}

static bool keeps_relation(const Proof *proof, const Spot *a, const Spot *b, bool measured)
{
    if (!has_name(proof, a->base) || !has_name(proof, b->base))
        return true;
    int64_t old = distance_in(proof, OLD, a, b), now = distance_in(proof, NEW, a, b);
    if (measured || a->low != a->high || b->low != b->high)
        return old == now;
    return (old < 0) == (now < 0) && (old > 0) == (now > 0);
}

void check_use_distance(Proof *proof, const Bounds *a, const Bounds *b, bool measured)
{
    for (const Spot *x = a->spots->at; x < a->spots->at + a->spots->count; x++)
        for (const Spot *y = b->spots->at; y < b->spots->at + b->spots->count; y++)
            if (!keeps_relation(proof, x, y, measured))
                VEC_PUSH(proof->round, proof->misplaced,
                         (Refusal){y->base, "two addresses that are compared have moved apart"});
}

static void use_label(Proof *proof, uint32_t label, int64_t addend, PlaceUse use, bool numeric)
{
    if (addend <= INT32_MIN || addend >= INT32_MAX)
        return;
    if (!numeric && proof->code[OLD].about[label].image != NO_INDEX)
        check_correspond(proof, label, check_shift_of(proof, label));
    Spot spot = {label, (int32_t)addend, (int32_t)addend, 0};
    add_usage(proof, (Usage){spot, use, LONG_BYTES, .spelled = addend > 0, .numeric = numeric});
}

static void use_ref(Proof *proof, const Ref *ref)
{
    PlaceUse use = ref->use == USE_ACCESS ? PLACE_WRITTEN : PLACE_ESCAPES;
    if (ref->use == USE_LAYOUT || ref->use == USE_TEST)
        return;
    if (ref->shape == SHAPE_NUMBER)
        use_label(proof, ref->label, ref->addend, use, true);
    else if (ref->shape == SHAPE_OTHER)
        use_label(proof, ref->label, 0, PLACE_ESCAPES, false);
    else if (ref->use != USE_OPERAND) /* an operand is followed through the registers */
        use_label(proof, ref->label, ref->shape == SHAPE_ADDRESS ? ref->addend : 0, use, false);
}

/* A number just past a block's end is the start of something, wherever it is used. */
static void keep_clear_of_numbers(Proof *proof, uint32_t block)
{
    const Code *code = &proof->code[OLD];
    for (uint32_t index = 0; index < code->program->items.count; index++) {
        const Item *item = &code->items[index];
        if (item->kind == ITEM_INSN && item->insn.op == RISC_MOVEI && !item->relocated &&
            !code->about[index].operand)
            refuse_growth(proof, block, item->insn.immediate, (int64_t)item->insn.immediate + 1);
    }
    VEC_EACH(HostInsn, host, code->program->host)
        refuse_growth(proof, block, host->address, (int64_t)host->address + 1);
}

void check_static_places(Proof *proof)
{
    const Code *code = &proof->code[OLD];
    for (uint32_t index = 0; index < code->program->blocks.count; index++) {
        const Block *block = &code->program->blocks.at[index];
        use_label(proof, block->first, 0, PLACE_JUMPED_TO, true);
        if (block->has_origin && proof->code[NEW].program->blocks.at[index].size > block->size)
            keep_clear_of_numbers(proof, index);
    }
    for (uint32_t item = 0; item < code->program->items.count; item++)
        if (code->items[item].kind == ITEM_LABEL && code->items[item].exported)
            use_label(proof, item, 0, PLACE_ESCAPES, false);
    VEC_EACH(Ref, ref, code->program->refs)
        use_ref(proof, ref);
}

/* Only a stop runs without running on into what follows its nops. */
static bool follows_stop(const Code *code, uint32_t item)
{
    do
        item--;
    while (code->items[item].kind != ITEM_INSN || code->items[item].insn.op == RISC_NOP);
    return code->about[item].executed && risc_info(code->items[item].insn)->unit == UNIT_STORE;
}

void check_enter_orphans(Proof *proof)
{
    const Code *code = &proof->code[OLD];
    uint32_t count = code->program->items.count;
    bool *referred = ARENA_NEW(proof->round, bool, count);
    VEC_EACH(Ref, ref, code->program->refs)
        referred[check_item_at(code, code->about[ref->label].position)] = true;
    for (uint32_t label = 0; label < count; label++) {
        uint32_t item = check_item_at(code, code->about[label].position);
        const Item *first = &code->items[item];
        if (has_name(proof, label) && first->kind == ITEM_INSN && first->insn.op != RISC_NOP &&
            !referred[item] && !code->about[item].executed &&
            (!check_is_fallen_into(code, item) || follows_stop(code, item)))
            use_label(proof, label, 0, PLACE_JUMPED_TO, false);
    }
}
