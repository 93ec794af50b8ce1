/* The entries that a source shows without being run, and those of code that nothing reaches. */
#include "base/bytes.h"
#include "check/contract/contract.h"

static void use_number(Survey *survey, uint32_t position, AddressUseKind kind, bool pinned)
{
    Pointee pointee = check_numbered(&survey->proof->code[OLD], position);
    uint8_t width = kind == ADDRESS_WRITTEN ? LONG_BYTES : 0;
    check_add_use(survey, (AddressUse){pointee, (uint8_t)kind, width, true, pinned});
}

void check_enter_by_number(Survey *survey, uint32_t position, AddressUseKind kind)
{
    use_number(survey, position, kind, true);
}

static void use_label(Survey *survey, uint32_t label, int64_t addend, AddressUseKind kind)
{
    Pointee pointee = bounds_pointee(label, OLD, (int32_t)addend);
    uint8_t width = kind == ADDRESS_WRITTEN ? LONG_BYTES : 0;
    if (addend > INT32_MIN && addend < INT32_MAX)
        check_add_use(survey, (AddressUse){pointee, (uint8_t)kind, width, .whole = true});
}

static void use_ref(Survey *survey, const Ref *ref)
{
    const Code *code = &survey->proof->code[OLD];
    const Block *block = check_block_of(code, ref->label);
    AddressUseKind kind = ref->use == USE_ACCESS ? ADDRESS_WRITTEN : ADDRESS_ESCAPES;
    if (ref->use == USE_LAYOUT || ref->use == USE_TEST)
        return;
    if (ref->shape == SHAPE_NUMBER) {
        /* At origin 0 any small number falls in the block, and none is where it runs. */
        bool at_zero = block->has_origin && !block->address && !block->runs_at;
        uint32_t position = check_position_from(code, ref->label, ref->addend);
        if (position != NO_INDEX && (ref->addend || kind == ADDRESS_WRITTEN) &&
            (!at_zero || kind == ADDRESS_WRITTEN))
            use_number(survey, position, kind, false);
    } else if (kind == ADDRESS_WRITTEN &&
               (ref->shape != SHAPE_ADDRESS ||
                check_position_from(code, ref->label, ref->addend) == NO_INDEX)) {
        use_label(survey, ref->label, 0, kind); /* in a copy of the code, perhaps in its operand */
        use_label(survey, ref->label, 2, kind);
    } else if (ref->shape == SHAPE_OTHER || ref->use != USE_OPERAND) {
        use_label(survey, ref->label, ref->shape == SHAPE_ADDRESS ? ref->addend : 0,
                  ref->shape == SHAPE_ADDRESS ? kind : ADDRESS_ESCAPES);
    } /* an operand is followed through the registers */
}

/* A table of addresses may be spelled as words or as instructions. */
static void scan_for_addresses(Survey *survey, uint32_t item)
{
    const Code *code = &survey->proof->code[OLD];
    const Block *block = check_block_of(code, item);
    uint32_t start = code->items[item].address - block->address;
    for (uint32_t at = start + start % 2;
         block->bytes && at < start + code->items[item].size && at + LONG_BYTES <= block->size;
         at += 2) {
        uint32_t value = (uint32_t)big_endian_read(block->bytes + at, LONG_BYTES);
        if (!chip_in_ram(block->chip, value))
            continue;
        VEC_EACH(Block, other, code->program->blocks) {
            uint32_t position = check_position_in(code, other, value);
            uint32_t there = position == NO_INDEX ? item : check_item_at(code, position);
            if (code->about[there].position == position && code->items[there].kind == ITEM_INSN)
                use_number(survey, position, ADDRESS_ESCAPES, false);
        }
    }
}

void check_find_entries(Survey *survey)
{
    const Code *code = &survey->proof->code[OLD];
    const Program *program = code->program;
    bool *spelled = ARENA_NEW(survey->proof->round, bool, program->items.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        use_number(survey, code->about[program->blocks.at[index].first].position, ADDRESS_ENTERED,
                   true);
        if (survey->proof->opaque[index])
            check_give_up(survey, index);
    }
    VEC_EACH(Ref, ref, program->refs) {
        use_ref(survey, ref);
        if (ref->user != NO_INDEX && ref->shape == SHAPE_ADDRESS)
            spelled[ref->user] = true;
    }
    for (uint32_t item = 0; item < program->items.count; item++) {
        if (survey->items[item].vector)
            check_enter_by_number(survey, code->about[item].position, ADDRESS_ENTERED);
        if (code->items[item].kind == ITEM_LABEL && code->items[item].exported)
            use_label(survey, item, 0, ADDRESS_ESCAPES);
        else if (code->items[item].kind == ITEM_DATA && !spelled[item])
            scan_for_addresses(survey, item);
    }
}

void check_give_up(Survey *survey, uint32_t index)
{
    const Code *code = &survey->proof->code[OLD];
    const Block *block = &code->program->blocks.at[index];
    Gathered *gathered = &survey->chips[block->chip];
    survey->narrowed |= !survey->proof->opaque[index];
    check_set(survey, &survey->proof->opaque[index]);
    gathered->dividing = gathered->loading = UINT32_MAX;
    gathered->unseen |= !check_is_overlay(block);
    survey->proof->facts[block->chip].entry_reads = (Slots){UINT64_MAX, UINT32_MAX};
    for (uint32_t item = block->first; item < block->end; item++) {
        const Ref *ref = code->about[item].operand;
        RiscInsn insn = code->items[item].insn;
        gathered->unseen |=
            insn.op == RISC_MOVEI && insn.immediate == chip_maps[block->chip].control;
        if (!ref || ref->shape != SHAPE_ADDRESS || code->items[ref->label].block == index)
            continue;
        use_label(survey, ref->label, ref->addend, ADDRESS_ESCAPES);
        use_label(survey, ref->label, ref->addend, ADDRESS_WRITTEN);
    }
}

/* Marks all that a reader would see the executed code reach, whatever its conditions say. */
static bool *find_visible(const Survey *survey)
{
    const Code *code = &survey->proof->code[OLD];
    uint32_t count = code->program->items.count;
    bool *visible = ARENA_NEW(survey->proof->round, bool, count);
    VEC(uint32_t) starts = {0};
    for (uint32_t item = count; item-- > 0;)
        if (survey->items[item].executed)
            VEC_PUSH(survey->proof->round, starts, item);
    while (starts.count) {
        for (uint32_t item = starts.at[--starts.count];
             !visible[item] && code->items[item].kind != ITEM_END &&
             (code->items[item].kind != ITEM_DATA || survey->items[item].executed);
             item++) {
            const Ref *ref = code->about[item].operand;
            visible[item] = true;
            uint32_t target = ref && ref->shape == SHAPE_ADDRESS
                                  ? check_position_from(code, ref->label, ref->addend)
                                  : NO_INDEX;
            if (target != NO_INDEX)
                VEC_PUSH(survey->proof->round, starts, check_item_at(code, target));
            if (code->items[item].kind == ITEM_INSN &&
                check_always_jumps(code, check_item_above(code, item)))
                break;
        }
    }
    return visible;
}

/* Whether the code runs on into some that only handlers execute. */
static bool falls_into_handler(const Survey *survey, uint32_t item)
{
    const Code *code = &survey->proof->code[OLD];
    for (; code->items[item].kind != ITEM_END && code->items[item].kind != ITEM_DATA; item++)
        if (survey->items[item].executed || check_always_jumps(code, item))
            return survey->items[item].executed && !survey->items[item].in_main;
    return false;
}

void check_enter_unreached(Survey *survey)
{
    const Code *code = &survey->proof->code[OLD];
    const bool *visible = find_visible(survey);
    bool starts = true; /* the next instruction but a nop starts a stretch, or has a name */
    for (uint32_t item = 0; item < code->program->items.count; item++) {
        const Item *at = &code->items[item];
        Surveyed *known = &survey->items[item];
        if (at->kind != ITEM_INSN || known->executed || survey->proof->opaque[at->block] ||
            (visible[item] && !known->copied)) {
            starts |= at->kind != ITEM_ALIGN && (at->kind != ITEM_LABEL || at->name);
            continue;
        }
        scan_for_addresses(survey, item);
        if (starts && (at->insn.op != RISC_NOP ||
                       (item && check_is_named(code, item - 1) && !code->about[item].patched))) {
            known->handler |= falls_into_handler(survey, item);
            check_enter_by_number(survey, code->about[item].position, ADDRESS_ENTERED);
            starts = false;
            known->unreached = !known->copied && at->insn.op != RISC_NOP;
        }
        starts |= check_always_jumps(code, check_item_above(code, item));
    }
}
