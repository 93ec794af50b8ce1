/* Hazards of where an instruction lies and where it points: delay slots, the bounds of local RAM,
 * and addresses that the flow analysis knows. */
#include "detect/search.h"

#include "base/bytes.h"

/* The next item that has bytes, or the block's end. */
static uint32_t next_filled(const Program *program, uint32_t item)
{
    do
        item++;
    while (program->items.at[item].kind != ITEM_END && !program->items.at[item].size);
    return item;
}

static bool holds_nop(const Program *program, uint32_t index)
{
    const Item *item = &program->items.at[index];
    const Block *block = &program->blocks.at[item->block];
    if (item->kind == ITEM_INSN)
        return item->insn.op == RISC_NOP;
    if (item->size < 2 || !block->bytes)
        return false;
    const uint8_t *bytes = block->bytes + (item->address - block->address);
    return big_endian_read(bytes, 2) == RISC_NOP_WORD;
}

static void check_slot(Search *search, uint32_t jump)
{
    uint32_t index = next_filled(search->program, jump);
    const Item *slot = &search->program->items.at[index];
    if (slot->kind != ITEM_INSN) {
        /* Data of two bytes is an instruction that the programmer has encoded. */
        if (!holds_nop(search->program, index) && (slot->kind != ITEM_DATA || slot->size != 2))
            findings_add(search->findings, HAZARD_SLOT_MISSING, POSSIBLE, jump,
                         "no instruction follows, so %s runs in the delay slot",
                         slot->kind == ITEM_END ? "whatever comes next in memory" : "data");
        return;
    }
    const HazardPair *pair =
        hazard_certain_pair(CLASS_JUMP, hazard_classes(slot->insn, 0, 0), 0, 0);
    if (pair) {
        findings_add(search->findings, pair->id, CERTAIN, index, "%s", pair->message);
    } else if (slot->inserted) {
        /* The assembler has inserted a nop, which the programmer should know of. */
        const char *message = "a nop was put in the delay slot, so a taken jump skips this movei";
        Finding *mended = findings_add(search->findings, HAZARD_SLOT_MOVEI, CERTAIN,
                                       next_filled(search->program, index), "%s", message);
        mended->diagnostic.severity = SEVERITY_NOTE;
        mended->diagnostic.message = message; /* with no certainty in front */
    } else {
        return;
    }
    findings_relate(search->findings, jump, "the jump");
}

static void check_external_jump(Search *search, uint32_t jump, Certainty certainty)
{
    const Program *program = search->program;
    uint32_t slot = next_filled(program, jump), address = program->items.at[jump].address;
    bool padded = holds_nop(program, slot) && (program->items.at[slot].size > 2 ||
                                               holds_nop(program, next_filled(program, slot)));
    if (address % 4 || !padded)
        findings_add(search->findings, HAZARD_JUMP_EXTERNAL, certainty, jump,
                     "a jump outside local RAM, %s",
                     address % 4 ? "and not at a multiple of 4" : "without two nops after it");
}

/* Code in the other processor's RAM is more likely meant for that one than to run over the bus. */
static bool check_origin(Search *search, const Block *block)
{
    Chip other = chip_other(block->chip);
    if (!block->has_origin || block->runs_at || !chip_in_ram(other, block->address))
        return false;
    for (uint32_t i = block->first; i < block->end; i++) {
        if (search->program->items.at[i].kind == ITEM_INSN) {
            findings_add(search->findings, HAZARD_WRONG_CHIP_ORIGIN, POSSIBLE, i,
                         "this is %s code, but its origin is in the %s's RAM",
                         chip_maps[block->chip].name, chip_maps[other].name);
            break;
        }
    }
    return true;
}

static void check_block(Search *search, const Block *block)
{
    const ChipMap *map = &chip_maps[block->chip];
    bool placed = block->has_origin && chip_in_ram(block->chip, block->address);
    uint32_t limit = placed ? map->ram_end : block->address + map->ram_end - map->ram;
    bool misplaced = check_origin(search, block);
    bool overflows = !origin_runs_externally(block) && block->address + block->size > limit;
    for (uint32_t i = block->first; i < block->end; i++) {
        const Item *item = &search->program->items.at[i];
        if (overflows && item->address + item->size > limit) {
            uint32_t excess = block->address + block->size - limit;
            findings_add(search->findings, HAZARD_LOCAL_RAM_OVERFLOW, placed ? CERTAIN : POSSIBLE,
                         i, "from here on, %u byte%s past the end of %s RAM", (unsigned)excess,
                         excess == 1 ? " lies" : "s lie", map->name);
            overflows = false;
        }
        if (item->kind != ITEM_INSN || !risc_is_jump(item->insn))
            continue;
        check_slot(search, i);
        if (origin_runs_externally(block))
            check_external_jump(search, i, misplaced ? UNCONFIRMED : POSSIBLE);
    }
}

void search_layout(Search *search)
{
    VEC_EACH(const Block, block, search->program->blocks)
        check_block(search, block);
}

static const char *address_text(const Search *search, const ValueSet *address,
                                const char *otherwise)
{
    if (!valueset_is_exact(address))
        return otherwise;
    return arena_printf(search->arena, "$%06X", (unsigned)(address->low & ADDRESS_MASK));
}

static void check_size(Search *search, const Word *word)
{
    const ValueSet *address = &word->footprint.address;
    unsigned width = risc_info(word->insn)->width;
    bool placed =
        !search->graph->regions.at[word->region].floating || !(address->kinds & VALUE_SYMBOLIC);
    Certainty certainty = placed && valueset_is_narrow(address) ? CERTAIN : POSSIBLE;
    if (width != 4 && word_is_local(word))
        findings_add(search->findings, HAZARD_LOCAL_NARROW_ACCESS, certainty, word->item,
                     "%s %s a whole long, because %s is on the chip", word_mnemonic(word),
                     word_unit(word) == UNIT_STORE ? "overwrites" : "reads",
                     address_text(search, address, "its address"));
    if ((valueset_is_exact(address) ? address->low : address->ones) & (width - 1))
        findings_add(search->findings, HAZARD_MISALIGNED_ACCESS, placed ? CERTAIN : POSSIBLE,
                     word->item, "%s is not a multiple of %u",
                     address_text(search, address, "the address"), width);
}

static void check_control(Search *search, const Word *word)
{
    const ChipMap *other = &chip_maps[chip_other(word_chip(search, word))];
    const ValueSet *address = &word->footprint.address;
    if (word_accesses(word, UNIT_STORE, CONTROL_FLAGS) && word_d(search, word)->ones & FLAGS_DMAEN)
        findings_add(
            search->findings, HAZARD_DMAEN, CERTAIN, word->item, "this sets DMAEN, which %s",
            word_chip(search, word) == CHIP_DSP ? "hangs the DSP" : "disturbs the display");
    if (word_accesses(word, UNIT_LOAD, CONTROL_PC))
        findings_add(search->findings, HAZARD_CONTROL_REGISTERS, CERTAIN, word->item,
                     "a processor cannot load its own PC register")
            ->diagnostic.fix = "use move pc";
    if (word_unit(word) == UNIT_STORE && valueset_is_exact(address) &&
        word_d(search, word)->zeros & CTRL_GO &&
        (address->low & ADDRESS_MASK) == other->control + CONTROL_CTRL)
        findings_add(search->findings, HAZARD_CONTROL_REGISTERS, CERTAIN, word->item,
                     "this clears the GO bit of the %s, which only it may do", other->name)
            ->diagnostic.fix = "signal it to stop itself";
}

void search_operands(Search *search, const Word *word)
{
    if (word->insn.op == RISC_DIV && valueset_is_constant(word_s(search, word)) &&
        !word_s(search, word)->low)
        findings_add(search->findings, HAZARD_ZERO_DIVISOR, CERTAIN, word->item,
                     "the divisor, %s, is 0", search_register(search, word, word->insn.src));
    if (!risc_is_access(word->insn))
        return;
    check_size(search, word);
    check_control(search, word);
}
