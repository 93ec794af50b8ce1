/* The words of a program, and the promises made about each: entered, pinned or held. */
#include "base/bytes.h"
#include "recover/recovery.h"

enum {
    SHORT_DISTANCE =
        16, /* words between two related addresses that are held; else both are pinned */
    MOST_DATA_WORDS = 16 /* that are followed as code in a row; more is a table, fallen into */
};

static const Block *origin_of(const Recovery *recovery, uint32_t word)
{
    return &recovery->graph->program->blocks.at[recovery_word(recovery, word)->region];
}

static bool is_readable(const Program *program, const Block *block)
{
    if (block->size > RECOVER_MOST_REGION_BYTES || block->address & 1)
        return false;
    for (uint32_t i = block->first; i < block->end; i++)
        if (program->items.at[i].kind == ITEM_INSN && program->items.at[i].address & 1)
            return false;
    return true;
}

static void add_region(Graph *graph, const Block *block)
{
    bool readable = is_readable(graph->program, block);
    uint32_t first = graph->words.count, count = readable ? (block->size + 1) / 2 : 0;
    bool floating = !block_is_placed(block) || (block->runs_at && block->runs_at != block->address);
    uint32_t base = !floating        ? block->address
                    : block->runs_at ? block->runs_at
                                     : chip_maps[block->chip].ram + (block->address & 7);
    VEC_RESERVE(graph->arena, graph->words, first + count + 1);
    for (uint32_t n = 0; n <= count; n++)
        graph->words.at[graph->words.count++] = (Word){.item = block->end,
                                                       .region = graph->regions.count,
                                                       .address = base + 2 * n,
                                                       .routine = NO_INDEX,
                                                       .names = NO_INDEX,
                                                       .aims = NO_INDEX};
    for (uint32_t i = block->first; i < block->end; i++) {
        const Item *item = &graph->program->items.at[i];
        graph->item_words[i] = first + (readable ? (item->address - block->address) / 2 : 0);
        Word *word = graph_word(graph, graph->item_words[i]);
        for (uint32_t n = 0; readable && 2 * n < item->size; n++) {
            word[n].item = i;
            word[n].code = item->kind == ITEM_INSN;
        }
        if (readable && item->kind == ITEM_INSN) {
            word->starts = word->link = true;
            word->insn = item->insn;
            word->symbolic = item->relocated;
        }
    }
    graph->item_words[block->end] = first + count;
    VEC_PUSH(
        graph->arena, graph->regions,
        (Region){.chip = block->chip, .first = first, .end = first + count, .floating = floating});
}

void words_build(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    graph->item_words = ARENA_NEW(graph->arena, uint32_t, graph->program->items.count);
    VEC_EACH(const Block, block, graph->program->blocks)
        add_region(graph, block);
    recovery->notes = ARENA_NEW(recovery->arena, Note, graph->words.count);
}

/* A short run of data in front of the first instruction is an encoded instruction. */
static void enter_origin(Recovery *recovery, const Region *region)
{
    for (uint32_t word = region->first; word < region->end && word <= region->first + 3; word++) {
        if (recovery_word(recovery, word)->starts) {
            words_enter(recovery, region->first);
            return;
        }
    }
}

void words_reset(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    for (uint32_t index = 0; index < graph->words.count; index++) {
        Word *word = graph_word(graph, index);
        Note *note = &recovery->notes[index];
        word->entry = word->escapes = word->callable = word->unreached = false;
        word->pin = PIN_NONE;
        word->held = HELD_NONE;
        *note = (Note){.jump_regs = note->jump_regs,
                       .called = note->called,
                       .confirmed = note->confirmed,
                       .jumped = note->jumped,
                       .variable = note->variable,
                       .written = word->written,
                       .writer = note->writer,
                       .link = NO_INDEX};
        if (word->starts && graph->program->items.at[word->item].frozen)
            graph_hold(graph, index, HELD_HINT, NO_INDEX, NO_INDEX);
        if (word->written)
            graph_hold(graph, index, HELD_DATA, note->writer, NO_INDEX);
        if (word->decoded)
            graph_hold(graph, index, HELD_ENCODED, NO_INDEX, NO_INDEX);
    }
    VEC_EACH(BasicBlock, block, graph->blocks) {
        block->entry = graph_word(graph, block->label)->handler && block->insns.count;
        block->leaves = block->stops = block->resumes = false;
    }
    VEC_EACH(const Region, region, graph->regions) {
        if (region->first == region->end && origin_of(recovery, region->end)->size)
            words_hold_region(recovery, region->end, HELD_UNREADABLE, NO_INDEX);
        if (!chip_in_ram(region->chip, graph_word(graph, region->first)->address))
            words_hold_region(recovery, region->end, HELD_NOT_LOCAL, NO_INDEX);
        enter_origin(recovery, region);
    }
}

const uint8_t *words_bytes(const Recovery *recovery, uint32_t word, uint32_t count)
{
    const Block *block = origin_of(recovery, word);
    uint32_t offset = 2 * (word - recovery_region(recovery, word)->first);
    if (!block->bytes || word + count / 2 > recovery_region(recovery, word)->end ||
        offset + count > block->size)
        return NULL;
    for (uint32_t n = 0; n < count / 2; n++)
        if (recovery->graph->program->items.at[recovery_word(recovery, word + n)->item].relocated)
            return NULL;
    return block->bytes + offset;
}

/* Reads data as instructions, up to the next real one or to where they jump away. */
static void decode(Recovery *recovery, uint32_t index)
{
    Chip chip = recovery_region(recovery, index)->chip;
    bool last = false;
    for (uint32_t end = index + MOST_DATA_WORDS; index < end;) {
        Word *word = recovery_word(recovery, index);
        const uint8_t *bytes = word->code || word->decoded ? NULL : words_bytes(recovery, index, 2);
        if (!bytes)
            return;
        RiscInsn insn = risc_decode(chip, (uint16_t)big_endian_read(bytes, 2));
        if (insn.op == RISC_MOVEI) {
            if (!words_bytes(recovery, index, 6) || word[1].code || word[2].code)
                return;
            insn.immediate =
                (uint32_t)(big_endian_read(bytes + 2, 2) | big_endian_read(bytes + 4, 2) << 16);
        }
        word->insn = insn;
        word->decoded = recovery->recut = true;
        if (last)
            return;
        last = risc_is_jump(insn) && insn.dst == CONDITION_ALWAYS;
        index += risc_size(insn) / 2;
    }
}

bool words_fallen_into(const Recovery *recovery, uint32_t index)
{
    const Word *first = recovery_word(recovery, recovery_region(recovery, index)->first),
               *word = recovery_word(recovery, index);
    while (word > first && word_is_nop(word - 1) && !word[-1].slot)
        word--;
    return word > first && word[-1].code &&
           !(word[-1].slot && word[-2].insn.dst == CONDITION_ALWAYS);
}

bool words_lead(Recovery *recovery, uint32_t index)
{
    Word *word = recovery_word(recovery, index);
    decode(recovery, index);
    if (!word_is_insn(word))
        return false;
    recovery->recut |= !word->leader;
    return word->leader = true;
}

void words_enter(Recovery *recovery, uint32_t index)
{
    Word *word = recovery_word(recovery, index);
    if (!words_lead(recovery, index))
        return;
    word->entry = true;
    BasicBlock *block = graph_block(recovery->graph, word->block);
    if (block->label != index || block_is_data(block))
        return;
    block->entry = true;
    if (recovery->solver)
        values_enter(recovery->solver, word->block);
}

void words_pin(Recovery *recovery, uint32_t index, Pin pin)
{
    Word *word = recovery_word(recovery, index);
    if (word->code && !word->starts) {
        words_hold(recovery, index, index + 1, HELD_DISTANCE, NO_INDEX);
        word = recovery_word(recovery, recovery->graph->item_words[word->item]);
    }
    word->pin = word->pin > pin ? word->pin : (uint8_t)pin;
}

/* Overlays share addresses: whoever knows one may mean the code of any of them. */
static void escape_twins(Recovery *recovery, uint32_t index)
{
    const Region *own = recovery_region(recovery, index);
    uint32_t address = recovery_word(recovery, index)->address;
    VEC_EACH(const Region, region, recovery->graph->regions) {
        int64_t offset = (int64_t)address - recovery_word(recovery, region->first)->address;
        uint32_t twin = graph_word_at(recovery->graph, region->first, offset);
        if (own->floating || region == own || region->floating || twin == NO_INDEX ||
            !recovery_word(recovery, twin)->starts)
            continue;
        uint32_t item = recovery_word(recovery, twin)->item;
        if (recovery->graph->program->items.at[item - (item > 0)].kind != ITEM_LABEL)
            continue;
        words_pin(recovery, index, PIN_ALWAYS);
        words_pin(recovery, twin, PIN_ALWAYS);
        words_escape(recovery, twin);
    }
}

void words_escape(Recovery *recovery, uint32_t index)
{
    Word *word = recovery_word(recovery, index);
    bool own = recovery->in_main && (recovery->leaving || recovery->notes[index].called);
    bool callable = !own && word->address != chip_maps[recovery_region(recovery, index)->chip].ram;
    if (word->escapes && (word->callable || !callable))
        return;
    word->escapes = true;
    word->callable |= callable;
    words_pin(recovery, index, PIN_LAYOUT);
    if (!word->starts) {
        /* The address of a movei's operand is there to patch it. */
        if (word->code)
            pointers_touch(recovery, index, index + 1, true, NO_INDEX);
        return;
    }
    words_enter(recovery, index);
    if (index != recovery_region(recovery, index)->first)
        escape_twins(recovery, index);
}

void words_hold(Recovery *recovery, uint32_t first, uint32_t end, Held why, uint32_t by)
{
    recovery->work += (end - first) / 16;
    for (uint32_t word = first; word < end; word++)
        graph_hold(recovery->graph, word, why, by, NO_INDEX);
}

void words_hold_region(Recovery *recovery, uint32_t word, Held why, uint32_t by)
{
    const Region *region = recovery_region(recovery, word);
    Held held = recovery_word(recovery, region->end)->held;
    if (held == HELD_NONE || why < held)
        words_hold(recovery, region->first, region->end + 1, why, by);
    words_pin(recovery, region->end, PIN_ALWAYS);
}

uint32_t words_keep_distance(Recovery *recovery, uint32_t word, int64_t bytes, uint32_t by)
{
    uint32_t there = graph_word_at(recovery->graph, word, bytes);
    if (there == NO_INDEX) {
        /* Counted on from the last data, it is free RAM, which may move along with that. */
        const BasicBlock *block =
            graph_block(recovery->graph, recovery_word(recovery, word)->block);
        if (bytes < 0 || !block_is_data(block) || block->end < recovery_region(recovery, word)->end)
            words_pin(recovery, word, PIN_ALWAYS);
        return NO_INDEX;
    }
    uint32_t low = there < word ? there : word, high = there < word ? word : there;
    const BasicBlock *run = graph_block(recovery->graph, recovery_word(recovery, low)->block);
    if (low == high || (block_is_data(run) && high <= run->end))
        return there;
    if (high - low > SHORT_DISTANCE) {
        words_pin(recovery, low, PIN_ALWAYS);
        words_pin(recovery, high, PIN_ALWAYS);
    } else {
        words_hold(recovery, low, high, HELD_DISTANCE, by);
    }
    return there;
}
