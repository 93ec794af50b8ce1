#include "sim/link.h"

#include "object/image.h"

enum { LOWEST = 0x4000, HIGHEST = 0x1F0000, ROM_PROGRAM = 0x802000, ALIGNMENT = 4096 };
enum { MOST_EXTERNALS = 128 }; /* further ones share their memory */

static uint64_t aligned(uint64_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* The items of a block with no origin have their offsets for addresses, so its section is at 0. */
static void place_sections(Linked *linked, uint32_t externals)
{
    const Object *object = linked->object;
    uint64_t size = 0;
    for (unsigned id = 0; id < SECTION_COUNT; id++)
        size += aligned(object->sections[id].size);
    uint64_t at = size <= externals - LOWEST ? externals - size : ROM_PROGRAM;
    for (unsigned id = 0; id < SECTION_COUNT; id++) {
        linked->sections[id] =
            object->base ? object->base + image_section_start(object, id) : (uint32_t)at;
        at += aligned(object->sections[id].size);
    }
    VEC_EACH(const Block, block, linked->program->blocks)
        if (!block->has_origin)
            linked->sections[block->section] = 0;
}

Linked link_program(Arena *arena, const Program *program, const Object *object)
{
    Linked linked = {.program = program, .object = object};
    if (!object)
        return linked;
    uint32_t externals = 0;
    linked.symbols = ARENA_NEW(arena, uint32_t, object->symbols.count);
    for (uint32_t i = 0; i < object->symbols.count; i++)
        if (object->symbols.at[i].kind == SYMBOL_EXTERNAL ||
            object->symbols.at[i].kind == SYMBOL_COMMON)
            linked.symbols[i] = HIGHEST - EXTERNAL_BYTES * (externals++ % MOST_EXTERNALS + 1);
    place_sections(&linked,
                   HIGHEST -
                       EXTERNAL_BYTES * (externals < MOST_EXTERNALS ? externals : MOST_EXTERNALS));
    for (uint32_t i = 0; i < object->symbols.count; i++) {
        const ObjectSymbol *symbol = &object->symbols.at[i];
        if (!linked.symbols[i])
            linked.symbols[i] =
                symbol->value +
                (symbol->section == SECTION_NONE ? 0 : linked.sections[symbol->section]);
    }
    return linked;
}

static const uint8_t *relocated(Arena *arena, const Linked *linked, unsigned id)
{
    const ObjectSection *section = &linked->object->sections[id];
    if (!section->bytes || !section->relocations.count)
        return section->bytes;
    uint8_t *bytes = arena_copy(arena, section->bytes, section->size);
    VEC_EACH(const Relocation, relocation, section->relocations)
        if (!(relocation->flags & RELOCATION_PC_RELATIVE))
            image_move_field(bytes, relocation,
                             relocation->target == SECTION_NONE
                                 ? linked->symbols[relocation->symbol]
                                 : linked->sections[relocation->target]);
    return bytes;
}

static bool labels_code(const Program *program, uint32_t label)
{
    const Item *item = &program->items.at[label];
    while (item->kind == ITEM_LABEL || item->kind == ITEM_ALIGN)
        item++;
    return item->kind == ITEM_INSN;
}

/* Marks copies of blocks: their instructions, and the addresses of code in them. `copies` has the
 * address of each block's, or NO_INDEX. */
static void mark_blocks(Memory *memory, const Program *program, const uint32_t *copies,
                        unsigned instructions)
{
    const Block *blocks = program->blocks.at;
    VEC_EACH(const Item, item, program->items)
        if (item->kind == ITEM_INSN && copies[item->block] != NO_INDEX)
            memory_mark(memory, copies[item->block] + item->address - blocks[item->block].address,
                        item->size, instructions);
    VEC_EACH(const Ref, ref, program->refs) {
        if (ref->user == NO_INDEX || ref->shape != SHAPE_ADDRESS ||
            !labels_code(program, ref->label))
            continue;
        const Item *user = &program->items.at[ref->user];
        uint32_t copy = copies[user->block],
                 offset = user->kind == ITEM_INSN ? 2 : ref->user_offset;
        if (copy != NO_INDEX && offset < user->size)
            memory_mark(memory, copy + user->address - blocks[user->block].address + offset, 2,
                        MARK_CODE);
    }
}

static void load_block(Machine *machine, const Block *block, const uint8_t *const *sections)
{
    if (!block->bytes)
        return;
    const uint8_t *section = sections[block->section];
    machine_write(machine, block->address, section ? section + block->offset : block->bytes,
                  block->size);
}

/* Without a label or a relocation, nothing can know where the sections are. */
static bool sections_are_named(const Object *object)
{
    VEC_EACH(const ObjectSymbol, symbol, object->symbols)
        if (symbol->section != SECTION_NONE)
            return true;
    return object->base || object->sections[SECTION_TEXT].relocations.count ||
           object->sections[SECTION_DATA].relocations.count;
}

/* The code in the sections differs between versions, so it is marked as incidental, and so is any
 * copy of it. */
static void load_sections(Machine *machine, const Linked *linked, const uint8_t **sections)
{
    for (unsigned id = SECTION_BSS; id-- > 0;) {
        sections[id] = relocated(machine->memory.arena, linked, id);
        if (sections[id])
            machine_write(machine, linked->sections[id], sections[id],
                          linked->object->sections[id].size);
    }
    const Program *program = linked->program;
    uint32_t *copies = ARENA_NEW(machine->memory.arena, uint32_t, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const Block *block = &program->blocks.at[i];
        copies[i] = block->has_origin && block->bytes
                        ? linked->sections[block->section] + block->offset
                        : NO_INDEX;
    }
    mark_blocks(&machine->memory, program, copies, MARK_INCIDENTAL);
}

Machine *link_machine(Arena *arena, const Linked *linked, uint32_t block)
{
    const Program *program = linked->program;
    const Block *chosen = &program->blocks.at[block];
    const uint8_t *sections[SECTION_COUNT] = {NULL};
    Machine *machine = machine_new(arena, chosen->chip);
    if (linked->object && sections_are_named(linked->object))
        load_sections(machine, linked, sections);
    for (uint32_t i = program->blocks.count; i-- > 0;)
        load_block(machine, &program->blocks.at[i], sections);
    load_block(machine, chosen, sections);
    machine->locator = locator_new(arena, program, block);
    uint32_t *copies = ARENA_NEW(arena, uint32_t, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        uint32_t address = program->blocks.at[i].address;
        uint32_t holder = locate_address(&machine->locator, address);
        copies[i] = holder != NO_INDEX && program->items.at[holder].block == i ? address : NO_INDEX;
    }
    mark_blocks(&machine->memory, program, copies, PLACE_INSTRUCTION);
    machine->pc = chosen->address & ADDRESS_MASK;
    if (!block_is_placed(chosen) || chosen->runs_at) {
        machine->near_start = chosen->address;
        machine->near_end = chosen->address + chosen->size;
    }
    return machine;
}

Machine *machine_for_block(Arena *arena, const Program *program, uint32_t block)
{
    return link_machine(arena, &(Linked){.program = program}, block);
}

uint32_t link_external_in(const Linked *linked, const Item *item)
{
    const Block *block = &linked->program->blocks.at[item->block];
    uint32_t offset = block->offset + item->address - block->address;
    VEC_EACH(const Relocation, relocation, linked->object->sections[block->section].relocations)
        if (relocation->target == SECTION_NONE && relocation->offset - offset < item->size)
            return relocation->symbol;
    return NO_INDEX;
}
