#include "asm/patches.h"

#include "base/search.h"

enum { PATCHED = 1, RISEN_FROM = 2, FALLEN_FROM = 4, RAM_WORDS = 0x1000 };

/* One word of a local RAM. */
typedef struct RamWord {
    bool named;
    uint32_t covered,
        ended;         /* the highest address of the origins that hold it, and that end here */
    uint32_t reach;    /* the highest end of those that start below it */
    uint32_t starters; /* 1 + the last origin that starts here, or 0 */
} RamWord;

struct Patches {
    Arena *arena;
    Program *program;
    uint8_t *marks; /* for each item */
    RamWord ram[CHIP_COUNT][RAM_WORDS];
};

/* NULL outside the local RAMs. */
static RamWord *ram_word(Patches *patches, uint32_t address)
{
    for (Chip chip = 0; chip < CHIP_COUNT; chip++)
        if (chip_in_ram(chip, address))
            return &patches->ram[chip][(address - chip_maps[chip].ram) / 2];
    return NULL;
}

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
    RamWord *word = ram_word(patches, address);
    if (word)
        word->named = true;
}

static void raise_to(uint32_t *highest, uint32_t address)
{
    *highest = address > *highest ? address : *highest;
}

static void map_origin(Patches *patches, const Block *block)
{
    uint32_t end = block->address + block->size;
    for (uint32_t at = block->address; at <= end && ram_word(patches, at); at += 2) {
        RamWord *word = ram_word(patches, at);
        raise_to(at < end ? &word->covered : &word->ended, block->address);
        raise_to(&word->reach, at > block->address ? end : 0);
    }
}

static void add_ref(Patches *patches, RefUse use, const Block *block, uint32_t offset)
{
    VEC_PUSH(patches->arena, patches->program->refs,
             (Ref){use, SHAPE_NUMBER, NO_INDEX, 0, block->first, NO_INDEX, offset});
}

/* An origin that starts inside another is loaded over it, and may run on into the rest. */
static void add_refs(Patches *patches, const Block *block, uint32_t index)
{
    const Item *item = &patches->program->items.at[index];
    bool placed = block_run_address(block), patched = patches->marks[index];
    uint32_t offset = item->address - block->address;
    for (uint32_t at = offset; at < offset + item->size; at += 2) {
        const RamWord *word =
            ram_word(patches, at + (placed ? block->address : chip_maps[block->chip].ram));
        patched |= word && (placed ? word->covered > block->address : word->named && at);
        if (word && placed && word->ended > block->address)
            add_ref(patches, USE_VALUE, block, at);
    }
    for (uint32_t at = offset; patched && at < offset + item->size; at += 4)
        add_ref(patches, USE_ACCESS, block, at);
}

static bool is_shorter_twin(const Block *block, const Block *other)
{
    return block_is_placed(block) && other->has_origin && block->address == other->address &&
           block->size < other->size;
}

/* Whether the last instruction leads on: it is no jump, slot or part of a stop. */
static bool runs_on(const Program *program, const Block *block)
{
    const Item *last = &program->items.at[block->end], *first = &program->items.at[block->first];
    while (last > first && last->kind != ITEM_INSN && last->kind != ITEM_DATA)
        last--;
    if (last->kind != ITEM_INSN || last->insn.op == RISC_NOP || risc_is_jump(last->insn) ||
        risc_info(last->insn)->unit == UNIT_STORE)
        return false;
    while (last > first && !(--last)->size)
        continue;
    return last->kind != ITEM_INSN || !risc_is_jump(last->insn);
}

/* Takes an origin to be loaded over the start of a longer one, of which the rest stays. */
static void overlay_start(Patches *patches, Block *overlay, const Block *resident)
{
    uint32_t end = item_at(patches->program, resident, resident->address + overlay->size - 1);
    overlay->keeps_size = true;
    for (uint32_t item = resident->first; item <= end && overlay->size; item++)
        patches->marks[item] |= PATCHED;
    add_ref(patches, USE_VALUE, resident, overlay->size);
}

/* Origins with one start replace each other, unless the shorter takes that start from a label of
 * the longer, or leads into the rest of its code. Data that it uses there stays in place. */
static void find_overlaid_starts(Patches *patches)
{
    Program *program = patches->program;
    Block *blocks = program->blocks.at;
    bool *named = ARENA_NEW(patches->arena, bool, program->blocks.count);
    bool *overlays = ARENA_NEW(patches->arena, bool, program->blocks.count);
    for (uint32_t i = 0, count = program->refs.count; i < count; i++) {
        Ref ref = program->refs.at[i];
        const Item *label = &program->items.at[ref.label];
        const Block *resident = &blocks[label->block];
        uint32_t offset = label->address + (uint32_t)ref.addend - resident->address;
        if (ref.shape != SHAPE_ADDRESS || offset >= resident->size)
            continue;
        named[label->block] |= ref.use == USE_LAYOUT && !offset;
        uint32_t user = ref.user == NO_INDEX ? label->block : program->items.at[ref.user].block;
        if (!is_shorter_twin(&blocks[user], resident) || offset < blocks[user].size)
            continue;
        add_ref(patches, USE_VALUE, resident, offset);
        overlays[user] |=
            program->items.at[item_at(program, resident, resident->address + offset)].kind ==
            ITEM_INSN;
    }
    uint32_t *earlier = ARENA_NEW(patches->arena, uint32_t, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        RamWord *start = blocks[i].has_origin ? ram_word(patches, blocks[i].address) : NULL;
        if (!start)
            continue;
        overlays[i] |= runs_on(program, &blocks[i]);
        for (uint32_t twin = earlier[i] = start->starters; twin--; twin = earlier[twin]) {
            uint32_t shorter = blocks[i].size < blocks[twin].size ? i : twin,
                     longer = i + twin - shorter;
            if ((overlays[shorter] || named[longer]) &&
                is_shorter_twin(&blocks[shorter], &blocks[longer]))
                overlay_start(patches, &blocks[shorter], &blocks[longer]);
        }
        start->starters = i + 1;
    }
}

void patches_finish(Patches *patches)
{
    Program *program = patches->program;
    find_overlaid_starts(patches);
    VEC_EACH(const Block, block, program->blocks)
        if (block->has_origin)
            map_origin(patches, block);
    VEC_EACH(Block, block, program->blocks) {
        const RamWord *start = block->has_origin ? ram_word(patches, block->address) : NULL;
        block->keeps_size |= start && start->reach > block->address + block->size;
        for (uint32_t index = block->first; index < block->end; index++)
            if (program->items.at[index].kind == ITEM_INSN)
                add_refs(patches, block, index);
    }
}
