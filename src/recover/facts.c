/* Records what the settled graph says of each instruction, and applies the hints to that. */
#include "recover/recovery.h"

static void record(Graph *graph, const Values *values, const Insn *insn, Effect effect)
{
    Word *word = graph_word(graph, insn->word);
    Processor *processor = &graph->processors[graph_chip(graph, word->region)];
    bool other_s = risc_info(insn->code)->effects & EFFECT_OTHER_S;
    const ValueSet *mtxc = graph_value(graph, values->mtxc);
    word->s = values->regs[insn->code.src + (other_s ? 32 : 0)];
    word->d = values->regs[insn->code.dst];
    word->runs = true;
    word->bank = values->bank;
    word->modes = values->modes;
    word->matrix_width = (uint8_t)(((mtxc->ones | mtxc->zeros) & 15) == 15 ? mtxc->ones & 15 : 0);
    word->stops = effect.stops && !word->slot;
    word->may_switch = effect.may_switch;
    word->switches = effect.switches;
    if (values->modes & RUNS_IN_MAIN)
        word->shared =
            regset_seen_from(processor->handlers.reads | processor->handlers.writes, values->bank);
    if (risc_is_access(insn->code))
        word->footprint = values_footprint(graph, values, insn);
    unsigned controls = word->footprint.controls;
    processor->uses_accumulator |=
        insn->code.op == RISC_SAT32S || controls & CONTROL_BIT(CONTROL_MACHI);
    if (controls & CONTROL_BIT(CONTROL_DIVIDE)) {
        processor->reads_remainder |= risc_info(insn->code)->unit == UNIT_LOAD;
        processor->shares_divider |= values->modes & RUNS_IN_HANDLER;
    }
    processor->handlers.divides |= insn->code.op == RISC_DIV && values->modes & RUNS_IN_HANDLER;
    processor->uses_mmult |= insn->code.op == RISC_MMULT;
    processor->uses_hidata |=
        graph_chip(graph, word->region) == CHIP_GPU &&
        (risc_info(insn->code)->width == 8 || controls & CONTROL_BIT(CONTROL_HIDATA));
}

/* A slot that another block owns is recorded there, for both ways into it. */
static void record_block(Graph *graph, uint32_t index)
{
    BasicBlock *block = graph_block(graph, index);
    if (!block->insns.count || !graph->values.at[index]->modes)
        return;
    Values values = values_before(graph, index, 0);
    VEC_EACH(const Insn, insn, block->insns) {
        if (insn->word >= block->end && graph->values.at[block->next]->modes) {
            values_join(graph, graph->values.at[block->next], &values);
            break;
        }
        Values before = values;
        record(graph, &before, insn, values_step(graph, &values, insn));
    }
}

static bool follows_stop(const Graph *graph, uint32_t word)
{
    uint32_t first = graph->regions.at[graph_word(graph, word)->region].first;
    while (word > first && word_is_nop(graph_word(graph, word - 1)))
        word--;
    return word > first && graph_word(graph, word - 1)->stops;
}

static bool is_fallen_into(const Graph *graph, uint32_t word)
{
    const BasicBlock *block = graph_block(graph, graph_word(graph, word)->block);
    if (!word_is_nop(graph_word(graph, word)) && follows_stop(graph, word))
        return false;
    if (block->label != word)
        return graph_word(graph, word)->runs;
    VEC_EACH(const uint32_t, from, block->in)
        if (block_fall(graph_block(graph, *from)) &&
            graph_block(graph, block_fall(graph_block(graph, *from))->to) == block)
            return true;
    return false;
}

static void start_routine(Graph *graph, const Region *region, uint32_t word, const char *name)
{
    Routine *last = graph->routines.count ? &graph->routines.at[graph->routines.count - 1] : NULL;
    if (last && last->first == word) {
        last->name = last->name ? last->name : name;
        return;
    }
    if (last && last->end > word)
        last->end = word;
    if (word < region->end)
        VEC_PUSH(graph->arena, graph->routines, (Routine){name, word, region->end});
}

static void find_routines(Graph *graph)
{
    for (uint32_t index = 0; index < graph->regions.count; index++) {
        const Region *region = &graph->regions.at[index];
        const Block *origin = &graph->program->blocks.at[index];
        start_routine(graph, region, region->first, NULL);
        for (uint32_t i = origin->first; i < origin->end; i++) {
            const Item *item = &graph->program->items.at[i];
            uint32_t word = graph->item_words[i];
            if (item->kind != ITEM_LABEL || !item->name || !graph_word(graph, word)->starts)
                continue;
            if (item->exported ||
                (item->name[0] != '.' && (word == region->first || !is_fallen_into(graph, word))))
                start_routine(graph, region, word, item->name);
        }
    }
    for (uint32_t i = 0; i < graph->routines.count; i++)
        for (uint32_t word = graph->routines.at[i].first; word < graph->routines.at[i].end; word++)
            graph_word(graph, word)->routine = i;
}

/* The registers that some words compare with a sentinel such as null. */
static uint32_t find_tested(const Graph *graph, uint32_t first, uint32_t end)
{
    uint32_t tested = 0;
    for (const Word *word = graph_word(graph, first); word < graph_word(graph, end); word++) {
        RiscInsn insn = word->insn;
        const ValueSet *other = word->runs ? graph_value(graph, word->s) : NULL;
        if (!other)
            continue;
        bool with_itself = (insn.op == RISC_OR || insn.op == RISC_AND) && insn.src == insn.dst &&
                           word[1].starts && risc_is_jump(word[1].insn) &&
                           word[1].insn.dst != CONDITION_ALWAYS;
        if (insn.op == RISC_CMPQ || with_itself ||
            (insn.op == RISC_CMP && valueset_is_exact(other) && !other->low))
            tested |= 1U << insn.dst;
    }
    return tested;
}

static void apply_promise(Word *word, const Hint *hint, uint32_t tested)
{
    Footprint *footprint = &word->footprint;
    bool through = risc_is_access(word->insn) && hint->registers >> risc_base(word->insn) & 1 &&
                   !(footprint->controls && valueset_is_narrow(&footprint->address));
    if (hint->kind == HINT_SCRATCH) {
        word->scratch |= hint->registers;
    } else if (through && hint->kind == HINT_NOALIAS) {
        footprint->apart |= hint->registers & ~(1U << risc_base(word->insn));
    } else if (through && hint->kind == HINT_PRIVATE) {
        footprint->is_private = true;
    } else if (through && (hint->kind == HINT_LOCAL || hint->kind == HINT_EXTERNAL)) {
        /* On a path that skips the access, a tested pointer may lead anywhere. */
        footprint->plain |= !(tested >> risc_base(word->insn) & 1);
        footprint->controls = 0;
        footprint->may_be_local = hint->kind == HINT_LOCAL;
        footprint->may_be_external = hint->kind == HINT_EXTERNAL;
    }
}

static void apply_promises(Arena *arena, Graph *graph)
{
    uint32_t *tested = ARENA_NEW(arena, uint32_t, graph->routines.count);
    for (uint32_t i = 0; graph->program->hints.count && i < graph->routines.count; i++)
        tested[i] = find_tested(graph, graph->routines.at[i].first, graph->routines.at[i].end);
    VEC_EACH(const Hint, hint, graph->program->hints) {
        uint32_t first = hint->item == NO_INDEX ? 0 : graph->item_words[hint->item];
        uint32_t routine = hint->item == NO_INDEX ? NO_INDEX : graph_word(graph, first)->routine;
        uint32_t end = hint->whole_file      ? graph->words.count
                       : routine == NO_INDEX ? 0
                                             : graph->routines.at[routine].end;
        for (uint32_t index = first; hint->registers && index < end; index++) {
            Word *word = graph_word(graph, index);
            if (word->runs)
                apply_promise(word, hint, word->routine == NO_INDEX ? 0 : tested[word->routine]);
        }
    }
}

/* Whether the 68000 or a handler may signal through a fixed cell. polls.c adds those that decide a
 * jump. */
static bool may_be_flag(const Graph *graph, const Word *load)
{
    const ValueSet *address = &load->footprint.address;
    WordList tables = wordset_list(graph->table, address->tables);
    if (!valueset_is_exact(address))
        return !(address->kinds & VALUE_FOREIGN) && tables.count &&
               graph->regions.at[graph_word(graph, tables.at[0])->region].floating;
    if (graph_processor(graph, load->region)->handlers.on)
        return true;
    for (uint32_t i = 0; i < tables.count; i++) {
        int64_t offset = (int64_t)address->low - graph_word(graph, tables.at[i])->address;
        uint32_t cell = graph_word_at(graph, tables.at[i], offset);
        if (cell == NO_INDEX || graph_word(graph, cell)->published)
            return true;
    }
    VEC_EACH(const RamAddress, named, graph->program->ram_addresses)
        if (named->user == NO_INDEX && !named->unused && named->address / 4 == address->low / 4)
            return true;
    return !chip_in_either_ram(address->low) && graph->program->host.count;
}

void facts_record(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    for (uint32_t index = 0; index < graph->blocks.count; index++)
        record_block(graph, index);
    cautions_apply(recovery);
    find_routines(graph);
    apply_promises(recovery->arena, graph);
    VEC_EACH(Word, word, graph->words)
        if (word->runs && risc_info(word->insn)->unit == UNIT_LOAD)
            word->footprint.flag |= may_be_flag(graph, word);
    VEC_EACH(Region, region, graph->regions)
        region->interrupts =
            graph->processors[region->chip].handlers.on || region->floating ||
            graph_word(graph, region->first)->address != chip_maps[region->chip].ram;
}
