/* The hazards of taking an interrupt: its vector, and the registers that it uses. */
#include "detect/search.h"

enum { R30 = 30, R31 = 31, FIRST_ENABLE = 4, ENABLE_5 = 16 };

static uint32_t enable_bit(unsigned vector)
{
    return 1U << (vector == 5 ? ENABLE_5 : FIRST_ENABLE + vector);
}

/* Whether the value that an instruction gives r31 can serve as the interrupt stack. */
static bool keeps_stack(const Search *search, const Word *word)
{
    Chip chip = word_chip(search, word);
    uint32_t top = word->insn.immediate;
    switch (word->insn.op) {
    case RISC_ADDQ:
    case RISC_ADDQT:
    case RISC_SUBQ:
    case RISC_SUBQT:
        return risc_quick(word->insn) % 4 == 0;
    case RISC_MOVEI:
        return search->program->items.at[word->item].relocated || chip_in_ram(chip, top - 4) ||
               search->graph->regions.at[word->region].floating;
    case RISC_MOVE:
    case RISC_MOVETA:
    case RISC_MOVEFA:
        return !valueset_is_exact(word_s(search, word)) ||
               chip_in_ram(chip, word_s(search, word)->low - 4);
    default:
        return word_unit(word) == UNIT_LOAD;
    }
}

static void check_reserved(Search *search, const Word *word, Certainty enabled)
{
    RegSet reads = regset_seen_from(risc_reads(word->insn), (BankInUse)word->bank);
    RegSet writes = regset_seen_from(risc_writes(word->insn), (BankInUse)word->bank);
    Certainty certainty = word->bank == IN_EITHER_BANK ? UNCONFIRMED : enabled;
    const char *proviso = word->bank == IN_EITHER_BANK ? ", if this is bank 0" : "";
    if (reads >> R30 & 1)
        findings_add(search->findings, HAZARD_IRQ_REGISTERS, certainty, word->item,
                     "any interrupt overwrites r30 before this reads it%s", proviso);
    else if (writes >> R31 & 1 && !keeps_stack(search, word))
        findings_add(search->findings, HAZARD_IRQ_REGISTERS, certainty, word->item,
                     "r31 is given data, and any interrupt stores through it%s", proviso);
}

static bool before_handler_write(Search *search, Behind *behind, const Word *word)
{
    (void)search;
    *(bool *)behind->context |= !word;
    return word && !((risc_reads(word->insn) | risc_writes(word->insn)) & behind->tracked);
}

void search_handler_write(Search *search, InsnPlace place)
{
    const Word *word = place_word(search, place);
    const Word *load = search->interrupted_loads[word_chip(search, word)][word->insn.dst];
    RegSet overwritten = word_overwrites(word) & UINT32_MAX;
    bool first_use = false;
    if (!overwritten || !load || word->modes != RUNS_IN_HANDLER)
        return;
    walk_behind(search, place, overwritten, &first_use, before_handler_write);
    if (!first_use)
        return;
    findings_add(search->findings, HAZARD_IRQ_PENDING_LOAD, UNCONFIRMED, word->item,
                 "the handler overwrites %s, which the main code may be loading",
                 search_register(search, word, word->insn.dst));
    findings_relate(search->findings, load->item, "the load");
}

static void check_registers(Search *search, const Word *word)
{
    Chip chip = word_chip(search, word);
    bool enabled = word_incoming(search, word)->maybe_enabled;
    if (enabled)
        check_reserved(search, word, interrupt_certainty(search, word));
    if (!word_may_load_externally(word))
        return;
    if (enabled && word->bank != IN_BANK_1)
        search->interrupted_loads[chip][word->insn.dst] = word;
    if (word->modes & RUNS_IN_HANDLER && (!search->handler_load[chip] || word_is_external(word)))
        search->handler_load[chip] = word;
}

/* Whether real code, and not just padding, runs on into the instruction at `index`. */
static bool is_run_into(const Program *program, const Block *block, uint32_t index)
{
    const Item *before[2] = {NULL, NULL};
    unsigned count = 0;
    for (uint32_t i = index; count < 2 && i-- > block->first;)
        if (program->items.at[i].size)
            before[count++] = &program->items.at[i];
    if (!count || before[0]->kind != ITEM_INSN)
        return false;
    bool after_jump = count == 2 && before[1]->kind == ITEM_INSN && risc_is_jump(before[1]->insn);
    return after_jump ? risc_flags_read(before[1]->insn) != 0 : before[0]->insn.op != RISC_NOP;
}

static uint32_t vector_address(const Block *block, unsigned vector)
{
    return chip_maps[block->chip].ram + VECTOR_BYTES * vector;
}

static void check_vector(Search *search, const Block *block, unsigned vector, const Word *enabler)
{
    uint32_t address = vector_address(block, vector), index = block->first;
    if (!enabler || !block->has_origin || address - block->address >= block->size)
        return;
    const Item *items = search->program->items.at;
    while (items[index].address + items[index].size <= address)
        index++;
    const char *where = items[index].address != address ? "inside this instruction"
                        : is_run_into(search->program, block, index)
                            ? "here, in the middle of other code"
                            : NULL;
    if (items[index].kind != ITEM_INSN || !where)
        return;
    Certainty certainty =
        block == &search->program->blocks.at[enabler->region] && items[index].address != address
            ? CERTAIN
            : POSSIBLE;
    findings_add(search->findings, HAZARD_IRQ_VECTOR, certainty, index,
                 "interrupt %u enters at $%06X, %s", vector, (unsigned)address, where);
    findings_relate(search->findings, enabler->item, "it is enabled here");
}

/* For each vector, the last store to FLAGS that enables its interrupt, or NULL. */
typedef const Word *Enablers[MOST_VECTORS];

/* A vector is checked in the origin that enables its interrupt. If that origin does not hold the
 * vector, it is checked in every origin that does. */
static void note_enabler(const Search *search, const Word *store, Enablers own, Enablers foreign)
{
    const Block *block = &search->program->blocks.at[store->region];
    for (unsigned vector = 0; vector < chip_maps[block->chip].vectors; vector++) {
        if (!(word_d(search, store)->ones & enable_bit(vector)))
            continue;
        bool holds = vector_address(block, vector) - block->address < block->size;
        (holds ? own : foreign)[vector] = store;
    }
}

void search_interrupts(Search *search)
{
    const Program *program = search->program;
    Enablers *own = ARENA_NEW(search->arena, Enablers, program->blocks.count);
    Enablers foreign[CHIP_COUNT] = {{NULL}};
    VEC_EACH(const Word, word, search->graph->words) {
        if (!word->runs || !word->starts)
            continue;
        if (word_accesses(word, UNIT_STORE, CONTROL_FLAGS))
            note_enabler(search, word, own[word->region], foreign[word_chip(search, word)]);
        check_registers(search, word);
    }
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const Block *block = &program->blocks.at[i];
        for (unsigned vector = 0; vector < MOST_VECTORS; vector++) {
            check_vector(search, block, vector, own[i][vector]);
            check_vector(search, block, vector, foreign[block->chip][vector]);
        }
    }
}
