/* Indexes a program's items by position, and spreads its hints over their routines. */
#include "check/code.h"

enum { BLOCK_GAP = 2 };

uint32_t check_item_at(const Code *code, uint32_t position)
{
    uint32_t low = 0, high = code->program->items.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (code->about[middle].position <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint32_t check_position_from(const Code *code, uint32_t item, int64_t offset)
{
    const Block *block = check_block_of(code, item);
    int64_t position = code->about[item].position + offset;
    if (position < code->about[block->first].position ||
        position > code->about[block->end].position)
        return NO_INDEX;
    return (uint32_t)position;
}

uint32_t check_position_in(const Code *code, const Block *block, uint32_t address)
{
    if (!block->has_origin || address - block->address >= block->size)
        return NO_INDEX;
    return code->about[block->first].position + (address - block->address);
}

uint32_t check_address_at(const Code *code, uint32_t position)
{
    uint32_t item = check_item_at(code, position);
    return code->items[item].address + (position - code->about[item].position);
}

static uint16_t word_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

bool check_decode(const Code *code, uint32_t item, uint32_t position, RiscInsn *insn)
{
    const Block *block = check_block_of(code, item);
    uint32_t offset = position - code->about[block->first].position;
    if (!block->bytes || offset + 2 > block->size)
        return false;
    const uint8_t *bytes = block->bytes + offset;
    *insn = risc_decode(block->chip, word_at(bytes));
    if (offset + risc_size(*insn) > block->size)
        return false;
    if (insn->op == RISC_MOVEI)
        insn->immediate = (uint32_t)word_at(bytes + 4) << 16 | word_at(bytes + 2);
    return true;
}

bool check_is_data(const Code *code, uint32_t item)
{
    const Item *at = &code->items[item];
    while (at->kind != ITEM_END && at->kind != ITEM_INSN && (at->kind != ITEM_DATA || !at->size))
        at++;
    return at->kind != ITEM_INSN;
}

/* The instruction or datum above, or NULL. */
static const Item *item_above(const Code *code, const Item *item)
{
    const Item *first = &code->items[code->program->blocks.at[item->block].first];
    while (item-- > first)
        if (item->kind == ITEM_INSN || (item->kind == ITEM_DATA && item->size))
            return item;
    return NULL;
}

static bool always_jumps(const Item *item)
{
    return item && item->kind == ITEM_INSN && risc_is_jump(item->insn) &&
           risc_flags_read(item->insn) == 0;
}

bool check_is_fallen_into(const Code *code, uint32_t item)
{
    const Item *above = item_above(code, &code->items[item]);
    if (always_jumps(above))
        return false;
    /* Nops after a jump's slot are padding. */
    while (above && above->kind == ITEM_INSN) {
        const Item *next = item_above(code, above);
        if (always_jumps(next))
            return false;
        if (above->insn.op != RISC_NOP)
            return true;
        above = next;
    }
    return false;
}

bool check_same_form(RiscInsn a, RiscInsn b)
{
    return a.op == b.op && a.dst == b.dst && (a.src == b.src || a.op == RISC_JR);
}

static bool starts_routine(const Code *code, uint32_t index)
{
    const Item *item = &code->items[index];
    if (item->kind != ITEM_LABEL || !item->name)
        return item->kind == ITEM_END;
    return item->exported || (item->name[0] != '.' && !check_is_fallen_into(code, index));
}

static void spread_hints(Code *code)
{
    const Program *program = code->program;
    uint32_t end = program->items.count;
    for (uint32_t item = end; item-- > 0;) {
        code->about[item].routine_end = end;
        if (starts_routine(code, item))
            end = item;
    }
    VEC_EACH(Hint, hint, program->hints) {
        if (hint->item == NO_INDEX)
            continue;
        for (uint32_t item = hint->item; item < code->about[hint->item].routine_end; item++) {
            CodeItem *about = &code->about[item];
            if (hint->kind == HINT_LOCAL) {
                about->local |= hint->registers;
                about->external &= ~hint->registers;
            } else if (hint->kind == HINT_EXTERNAL) {
                about->external |= hint->registers;
                about->local &= ~hint->registers;
            } else if (hint->kind == HINT_SCRATCH) {
                about->scratch |= hint->registers;
            }
        }
    }
}

static void trace_origins(Code *code, Code *source)
{
    uint32_t near = 0;
    for (uint32_t item = 0; item < code->program->items.count; item++) {
        uint32_t origin = code->items[item].origin;
        if (origin >= source->program->items.count)
            origin = NO_INDEX;
        near = origin == NO_INDEX ? near : origin;
        code->about[item].source = origin;
        code->about[item].near = near;
        const Item *at = &code->items[item];
        if (origin != NO_INDEX && at->kind == ITEM_INSN && risc_is_jump(at->insn) &&
            risc_flags_read(at->insn))
            source->about[origin].tested = true;
    }
}

void check_read_code(Arena *arena, Code *code, const Program *program, Code *source)
{
    *code = (Code){program, program->items.at, ARENA_NEW(arena, CodeItem, program->items.count)};
    uint32_t position = 0;
    for (uint32_t item = 0; item < program->items.count; item++) {
        code->about[item] =
            (CodeItem){.position = position, .source = item, .near = item, .image = NO_INDEX};
        position += code->items[item].kind == ITEM_END ? BLOCK_GAP : code->items[item].size;
    }
    VEC_EACH(Ref, ref, program->refs)
        if (ref->use == USE_OPERAND && ref->user != NO_INDEX && !code->about[ref->user].operand)
            code->about[ref->user].operand = ref;
    if (source)
        trace_origins(code, source);
    else
        spread_hints(code);
}
