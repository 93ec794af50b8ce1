/* Indexes a program's items by position, and spreads its hints over their routines. */
#include "check/kernel/code.h"

#include "base/bytes.h"
#include "base/search.h"

enum { BLOCK_GAP = 2 };

uint32_t check_item_at(const Code *code, uint32_t position)
{
    uint32_t item, last = code->program->items.count - 1;
    if (position >= code->about[last].position)
        return last;
    const uint32_t *near = &code->index[position >> code->grain];
    LOWER_BOUND(item, near[0] + 1, near[1] + 1, code->about[item].position <= position);
    return item - 1;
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
    if (!check_is_placed(block) || address - block->address >= block->size)
        return NO_INDEX;
    return code->about[block->first].position + (address - block->address);
}

uint32_t check_address_at(const Code *code, uint32_t position)
{
    uint32_t item = check_item_at(code, position);
    return code->items[item].address + (position - code->about[item].position);
}

bool check_decode(const Code *code, uint32_t item, uint32_t position, RiscInsn *insn)
{
    const Block *block = check_block_of(code, item);
    uint32_t offset = position - code->about[block->first].position;
    if (!block->bytes || offset + 2 > block->size)
        return false;
    const uint8_t *bytes = block->bytes + offset;
    *insn = risc_decode(block->chip, (uint16_t)big_endian_read(bytes, 2));
    if (offset + risc_size(*insn) > block->size)
        return false;
    if (insn->op == RISC_MOVEI)
        insn->immediate = swap_words((uint32_t)big_endian_read(bytes + 2, 4));
    return true;
}

bool check_is_data(const Code *code, uint32_t item)
{
    const Item *at = &code->items[item];
    while (at->kind != ITEM_END && at->kind != ITEM_INSN && (at->kind != ITEM_DATA || !at->size))
        at++;
    return at->kind != ITEM_INSN;
}

uint32_t check_item_above(const Code *code, uint32_t item)
{
    for (uint32_t first = check_block_of(code, item)->first; item-- > first;)
        if (code->items[item].size && code->items[item].kind != ITEM_ALIGN)
            return item;
    return NO_INDEX;
}

bool check_always_jumps(const Code *code, uint32_t item)
{
    return item != NO_INDEX && code->items[item].kind == ITEM_INSN &&
           risc_is_jump(code->items[item].insn) && code->items[item].insn.dst == CONDITION_ALWAYS;
}

bool check_is_fallen_into(const Code *code, uint32_t item)
{
    uint32_t above = check_item_above(code, item);
    if (check_always_jumps(code, above))
        return false;
    while (above != NO_INDEX && code->items[above].kind == ITEM_INSN) {
        uint32_t next = check_item_above(code, above);
        if (check_always_jumps(code, next))
            return false;
        if (code->items[above].insn.op != RISC_NOP)
            return true;
        above = next;
    }
    return false;
}

bool check_same_form(RiscInsn a, RiscInsn b)
{
    return a.op == b.op && a.dst == b.dst && (a.src == b.src || a.op == RISC_JR);
}

/* Whether only nops lie between an item and a store to the CTRL that a movei above has named. */
static bool follows_stop(const Code *code, uint32_t index)
{
    enum { REACH = 256 };
    uint32_t above = check_item_above(code, index), nops = 0;
    for (; above != NO_INDEX && code->items[above].kind == ITEM_INSN &&
           code->items[above].insn.op == RISC_NOP && nops < REACH;
         nops++)
        above = check_item_above(code, above);
    if (!nops || above == NO_INDEX || code->items[above].kind != ITEM_INSN ||
        code->items[above].insn.op != RISC_STORE)
        return false;
    RegSet base = (RegSet)1 << code->items[above].insn.src;
    for (uint32_t n = 0; n < REACH && (above = check_item_above(code, above)) != NO_INDEX; n++) {
        const Item *item = &code->items[above];
        if (item->kind == ITEM_INSN && risc_writes(item->insn) & base)
            return item->insn.op == RISC_MOVEI &&
                   item->insn.immediate ==
                       chip_maps[check_block_of(code, index)->chip].control + CONTROL_CTRL;
    }
    return false;
}

static bool starts_routine(const Code *code, uint32_t index)
{
    const Item *item = &code->items[index];
    if (!check_is_named(code, index))
        return item->kind == ITEM_END;
    return item->exported || (item->name[0] != '.' &&
                              (!check_is_fallen_into(code, index) || follows_stop(code, index)));
}

static void add_promise(Arena *arena, Promises *promises, const Hint *hint)
{
    if (hint->kind == HINT_LOCAL) {
        promises->local |= hint->registers;
        promises->external &= ~hint->registers;
    } else if (hint->kind == HINT_EXTERNAL) {
        promises->external |= hint->registers;
        promises->local &= ~hint->registers;
    } else if (hint->kind == HINT_SCRATCH) {
        promises->scratch |= hint->registers;
    } else if (hint->kind == HINT_PRIVATE) {
        promises->unshared |= hint->registers;
    } else if (hint->kind == HINT_NOALIAS) {
        NoAlias pair = {hint->registers, promises->apart};
        promises->apart = arena_copy(arena, &pair, sizeof pair);
    } else if (hint->kind == HINT_TARGETS) {
        promises->targets = hint;
    }
}

static void spread_hints(Arena *arena, Code *code)
{
    const Program *program = code->program;
    Promises everywhere = {0};
    VEC_EACH(Hint, hint, program->hints)
        if (hint->whole_file)
            add_promise(arena, &everywhere, hint);
    Promises promises = everywhere;
    const Hint *hints = program->hints.at;
    for (uint32_t item = 0, next = 0; item < program->items.count; item++) {
        if (program->hints.count && starts_routine(code, item))
            promises = everywhere;
        promises.targets = everywhere.targets;
        for (; next < program->hints.count; next++) {
            if (hints[next].item == item)
                add_promise(arena, &promises, &hints[next]);
            else if (hints[next].item > item && hints[next].item != NO_INDEX)
                break;
        }
        code->about[item].promises = promises;
    }
}

Code check_read_code(Arena *arena, const Program *program, const Code *source)
{
    Code code = {program, program->items.at,
                 .about = ARENA_NEW(arena, CodeItem, program->items.count)};
    uint32_t position = 0, near = 0;
    for (uint32_t item = 0; item < program->items.count; item++) {
        uint32_t origin = source ? code.items[item].origin : item;
        if (source && origin >= source->program->items.count)
            origin = NO_INDEX;
        uint32_t block = code.items[item].block;
        if (origin != NO_INDEX)
            near = origin;
        if (source && source->items[near].block != block && block < source->program->blocks.count)
            near = source->program->blocks.at[block].first;
        code.about[item] =
            (CodeItem){.position = position, .source = origin, .near = near, .image = NO_INDEX};
        position += code.items[item].kind == ITEM_END ? BLOCK_GAP : code.items[item].size;
    }
    while (position >> code.grain > 2 * program->items.count)
        code.grain++;
    code.index = ARENA_NEW(arena, uint32_t, (position >> code.grain) + 2);
    for (uint32_t n = 0, item = 0; n < (position >> code.grain) + 2; code.index[n++] = item)
        while (item + 1 < program->items.count &&
               code.about[item + 1].position <= (uint64_t)n << code.grain)
            item++;
    VEC_EACH(Ref, ref, program->refs)
        if (ref->use == USE_OPERAND && ref->user != NO_INDEX && !code.about[ref->user].operand)
            code.about[ref->user].operand = ref;
    if (!source)
        spread_hints(arena, &code);
    return code;
}
