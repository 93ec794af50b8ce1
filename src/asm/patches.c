#include "asm/patches.h"

#include "base/search.h"

enum { PATCHED = 1, RISEN_FROM = 2, FALLEN_FROM = 4, MOST_RAM = 0x2000 };

struct Patches {
    Arena *arena;
    Program *program;
    uint8_t *marks;                       /* for each item */
    bool named[CHIP_COUNT][MOST_RAM / 2]; /* the words of each local RAM */
};

Patches *patches_start(Arena *arena, Program *program)
{
    Patches *patches = ARENA_NEW(arena, Patches, 1);
    patches->arena = arena;
    patches->program = program;
    patches->marks = ARENA_NEW(arena, uint8_t, program->items.count);
    return patches;
}

/* The item that holds the byte at an address of a block, or its end. */
static uint32_t item_at(const Program *program, const Block *block, uint32_t address)
{
    uint32_t item;
    LOWER_BOUND(item, block->first, block->end,
                program->items.at[item].address + program->items.at[item].size <= address);
    return item;
}

static void sweep(Patches *patches, uint32_t item, bool up)
{
    const Item *items = patches->program->items.at;
    const Block *block = &patches->program->blocks.at[items[item].block];
    uint8_t swept = up ? RISEN_FROM : FALLEN_FROM;
    for (item -= !up; item - block->first < block->end - block->first &&
                      items[item].kind != ITEM_DATA && !(patches->marks[item] & swept);
         item += up ? 1 : UINT32_MAX)
        patches->marks[item] |= PATCHED | swept;
}

static bool has_code(const Program *program, uint32_t first, uint32_t end)
{
    while (first < end && program->items.at[first].kind != ITEM_INSN)
        first++;
    return first < end;
}

void patches_sweep(Patches *patches, uint32_t first, bool rises, bool falls)
{
    Program *program = patches->program;
    uint32_t end = program->refs.count;
    program->refs.count = first;
    for (uint32_t i = first; i < end; i++) {
        const Ref *ref = &program->refs.at[i];
        const Item *label = &program->items.at[ref->label];
        const Block *block = &program->blocks.at[label->block];
        bool offset = (ref->shape == SHAPE_ADDRESS || ref->shape == SHAPE_NUMBER) &&
                      (uint64_t)(label->address - block->address + ref->addend) <= block->size;
        uint32_t item =
            item_at(program, block, label->address + (offset ? (uint32_t)ref->addend : 0));

        if (!has_code(program, block->first, item) || !has_code(program, item, block->end))
            continue;
        if (rises)
            sweep(patches, item, true);
        if (falls)
            sweep(patches, item, false);
        program->refs.at[program->refs.count++] = *ref;
    }
}

void patches_name(Patches *patches, uint32_t address)
{
    for (Chip chip = 0; chip < CHIP_COUNT; chip++)
        if (chip_in_ram(chip, address))
            patches->named[chip][(address - chip_maps[chip].ram) / 2] = true;
}

static void mark_named(Patches *patches, const Block *block)
{
    for (uint32_t offset = 2; offset < block->size && offset < MOST_RAM; offset += 2)
        if (patches->named[block->chip][offset / 2])
            patches->marks[item_at(patches->program, block, block->address + offset)] |= PATCHED;
}

static void add_ref(Patches *patches, RefUse use, const Block *block, uint32_t address)
{
    VEC_PUSH(
        patches->arena, patches->program->refs,
        (Ref){use, SHAPE_NUMBER, NO_INDEX, 0, block->first, NO_INDEX, address - block->address});
}

/* An origin that starts inside another is loaded over it, and may run on into the rest. */
static void mark_overlaid(Patches *patches, Block *overlay, const Block *resident)
{
    const Program *program = patches->program;
    uint32_t item = item_at(program, resident, overlay->address),
             end = overlay->address + overlay->size;
    for (; item < resident->end && program->items.at[item].address < end; item++)
        patches->marks[item] |= PATCHED;
    if (end < resident->address + resident->size) {
        overlay->is_enclosed = true;
        add_ref(patches, USE_VALUE, resident, end);
    }
}

void patches_finish(Patches *patches)
{
    Program *program = patches->program;
    VEC_EACH(const Block, block, program->blocks)
        if (!block_run_address(block))
            mark_named(patches, block);
    VEC_EACH(Block, overlay, program->blocks)
        VEC_EACH(const Block, resident, program->blocks)
            if (chip_in_either_ram(overlay->address) && overlay->has_origin &&
                resident->has_origin && overlay->address > resident->address &&
                overlay->address < resident->address + resident->size)
                mark_overlaid(patches, overlay, resident);
    for (uint32_t index = 0; index < program->items.count; index++) {
        const Item *item = &program->items.at[index];
        for (uint32_t at = 0; patches->marks[index] && item->kind == ITEM_INSN && at < item->size;
             at += 4)
            add_ref(patches, USE_ACCESS, &program->blocks.at[item->block], item->address + at);
    }
}
