/* Where control goes from the end of a basic block. */
#include "recover/recovery.h"

enum { MOST_TARGETS = 256, ADJUST_BIAS = 128, INTERRUPT_ADJUST = 2 };

static bool has_edge(const Graph *graph, uint32_t from, uint32_t to)
{
    const BasicBlock *above = graph_block(graph, from), *below = graph_block(graph, to);
    uint32_t falls = block_fall(above) && block_fall(above)->to == to, count = 0;
    if (above->out.count <= below->in.count) {
        VEC_EACH(const Edge, edge, above->out)
            count += edge->to == to;
    } else {
        VEC_EACH(const uint32_t, index, below->in)
            count += *index == from;
    }
    return count > falls;
}

/* The block that starts at a word, or NO_INDEX if there is none yet. */
static uint32_t block_at(Recovery *recovery, uint32_t from, uint32_t word)
{
    const Graph *graph = recovery->graph;
    BasicBlock *source = graph_block(graph, from);
    if (recovery_region(recovery, word)->chip != graph_chip(graph, source->region) ||
        !words_lead(recovery, word)) {
        source->leaves = true;
        words_pin(recovery, word, PIN_ALWAYS);
        if (graph_word(graph, word)->code && !graph_word(graph, word)->starts)
            words_hold_region(recovery, word, HELD_COMPUTED, source->end - 1);
        return NO_INDEX;
    }
    const BasicBlock *block = graph_block(graph, graph_word(graph, word)->block);
    return block->label == word && !block_is_data(block) ? graph_word(graph, word)->block
                                                         : NO_INDEX;
}

/* Whether another overlay may lie at a word when it is reached from another region. */
static bool is_overlaid(const Recovery *recovery, uint32_t word)
{
    uint32_t address = recovery_word(recovery, word)->address, count = 0;
    VEC_EACH(const Region, region, recovery->graph->regions)
        count += !region->floating && address >= recovery_word(recovery, region->first)->address &&
                 address < recovery_word(recovery, region->end)->address;
    return count > 1;
}

static void jump_to(Recovery *recovery, uint32_t from, uint32_t word)
{
    Graph *graph = recovery->graph;
    BasicBlock *block = graph_block(graph, from);
    RiscInsn jump = block->insns.at[block_jump(block)].code;
    uint32_t to = block_at(recovery, from, word);
    recovery->notes[word].jump_regs |= jump.op == RISC_JUMP ? 1U << jump.src : 0;
    if (graph_word(graph, word)->region != block->region) {
        words_pin(recovery, word, PIN_ALWAYS);
        if (is_overlaid(recovery, word)) {
            words_escape(recovery, word);
            block->leaves = true;
        }
    }
    if (to != NO_INDEX && !has_edge(graph, from, to))
        graph_add_edge(graph, from, (Edge){to, GOES_BY_JUMP, 0});
}

static void jump_relative(Recovery *recovery, uint32_t from, const Insn *jump)
{
    int64_t bytes = 2 + 2 * (int64_t)risc_quick(jump->code);
    uint32_t target = graph_word_at(recovery->graph, jump->word, bytes);
    const Word *word = recovery_word(recovery, jump->word);
    bool followed = target != NO_INDEX && recovery_word(recovery, target)->starts;
    if (!followed || !word->starts || word->held == HELD_DATA) {
        words_keep_distance(recovery, jump->word, bytes, jump->word);
        words_hold(recovery, jump->word, jump->word + 1, HELD_DISTANCE, jump->word);
    }
    if (target == NO_INDEX)
        graph_block(recovery->graph, from)->leaves = true;
    else
        jump_to(recovery, from, target);
}

/* An address plus an index lands on any instruction that the index allows. */
static void jump_computed(Recovery *recovery, uint32_t from, const ValueSet *target, uint32_t place,
                          uint32_t by)
{
    uint32_t extent[2];
    graph_block(recovery->graph, from)->leaves = true;
    if (!pointers_extent(recovery, target, place, extent) || extent[1] - extent[0] > MOST_TARGETS) {
        words_hold_region(recovery, place, HELD_COMPUTED, by);
        return;
    }
    words_hold(recovery, extent[0] < place ? extent[0] : place,
               extent[1] > place ? extent[1] : place, HELD_COMPUTED, by);
    for (uint32_t word = extent[0]; word < extent[1]; word++) {
        uint32_t address = recovery_word(recovery, word)->address;
        if (recovery_word(recovery, word)->starts && !(address & target->zeros) &&
            !(~address & target->ones & ~1U))
            jump_to(recovery, from, word);
    }
}

static void jump_by_hint(Recovery *recovery, uint32_t from, const ValueSet *target,
                         const Insn *jump)
{
    WordList places = wordset_list(recovery->graph->table, target->places);
    VEC_EACH(const uint32_t, item, recovery->targets[jump->word]->targets) {
        uint32_t word = recovery->graph->item_words[*item];
        jump_to(recovery, from, word);
        words_pin(recovery, word, PIN_ALWAYS);
    }
    for (uint32_t i = 0; i < places.count; i++)
        words_pin(recovery, places.at[i], PIN_ALWAYS);
}

/* Numbers and data labels may name code too: by a range of them, or as an encoded instruction. */
static void jump_numbered(Recovery *recovery, uint32_t from, const ValueSet *target, uint32_t by)
{
    if (target->places || !valueset_is_narrow(target)) {
        WordList tables = wordset_list(recovery->graph->table, target->tables);
        for (uint32_t i = 0; !(target->kinds & VALUE_FOREIGN) && i < tables.count; i++)
            if (!recovery_word(recovery, tables.at[i])->as_data)
                words_hold_region(recovery, tables.at[i], HELD_COMPUTED, by);
        return;
    }
    VEC_EACH(const Region, region, recovery->graph->regions) {
        int64_t base = recovery_word(recovery, region->first)->address;
        ValueSet offsets = *target;
        uint32_t extent[2];
        offsets.offset_low = (int32_t)(target->low - base);
        offsets.offset_high = (int32_t)(target->high - base);
        if (region->floating || target->high < base ||
            target->low >= recovery_word(recovery, region->end)->address)
            continue;
        pointers_extent(recovery, &offsets, region->first, extent);
        words_pin(recovery, extent[0], PIN_ALWAYS);
        if (valueset_is_exact(target))
            jump_to(recovery, from, extent[0]);
        else
            jump_computed(recovery, from, &offsets, region->first, by);
    }
}

static void jump_through(Recovery *recovery, Visitor at, const ValueSet *target, const Insn *jump)
{
    const Graph *graph = recovery->graph;
    BasicBlock *block = graph_block(graph, at.block);
    WordList places = wordset_list(graph->table, target->places);
    bool other = target->kinds & VALUE_OTHER, computed = target->offset_low != target->offset_high;
    if (other && target->adjust == INTERRUPT_ADJUST &&
        (target->kinds & VALUE_STACKED || at.vector != NO_INDEX)) {
        block->leaves = block->resumes = true;
        return;
    }
    if (recovery->targets[jump->word] && (other || computed)) {
        jump_by_hint(recovery, at.block, target, jump);
        return;
    }
    for (uint32_t i = 0; i < places.count; i++) {
        uint32_t word =
            computed ? NO_INDEX
                     : words_keep_distance(recovery, places.at[i], target->offset_low, jump->word);
        if (target->kinds & VALUE_NUMBERED)
            words_pin(recovery, places.at[i], PIN_ALWAYS);
        if (word == NO_INDEX) {
            jump_computed(recovery, at.block, target, places.at[i], jump->word);
        } else {
            jump_to(recovery, at.block, word);
            recovery->notes[word].jumped = true;
        }
    }
    if (!other)
        return;
    block->leaves = true;
    jump_numbered(recovery, at.block, target, jump->word);
    Survey *survey = &recovery->surveys[graph_chip(graph, block->region)];
    unsigned adjust = (unsigned)(target->adjust + ADJUST_BIAS);
    survey->adjusts[adjust / 64] |= (uint64_t)(target->adjust != 0) << adjust % 64;
    survey->adjusting_jump = target->adjust ? jump->word : survey->adjusting_jump;
}

/* Unseen code may jump to any address in a register, and hand any register on to an entry. */
static void leave(Recovery *recovery, Visitor at, bool stops, uint32_t by)
{
    Graph *graph = recovery->graph;
    Chip chip = recovery_region(recovery, by)->chip;
    Processor *processor = &graph->processors[chip];
    uint32_t escaping = stops ? recovery->entry_reads[chip] : UINT32_MAX;
    recovery->leaving = true;
    for (unsigned n = 0; n < 64; n++) {
        ValueId id = at.values->regs[n];
        const ValueSet *value = graph_value(graph, id);
        if (value->kinds & VALUE_FIRST_HAND && escaping >> n % 32 & 1)
            pointers_escape(recovery, value, by);
        recovery->handed_on |=
            pointers_pass_on(recovery, &processor->outside[n], id, n % 32, false);
        if (processor->switches_banks || stops)
            recovery->handed_on |=
                pointers_pass_on(recovery, &processor->outside[n ^ 32], id, n % 32, false);
    }
    recovery->leaving = false;
}

/* Instructions issue until a stop is served: one more, or three after an indexed store. */
void edges_stop(Recovery *recovery, Visitor at, const Insn *store, bool sure)
{
    const Region *region = recovery_region(recovery, store->word);
    const Word *word = recovery_word(recovery, store->word);
    leave(recovery, at, true, store->word);
    if (!sure || word->slot)
        return;
    uint32_t issued =
        store->word + 1 + (risc_is_indexed(store->code) ? SERVED_INDEXED : SERVED_PLAIN);
    uint32_t next = store->word + 1;
    while (recovery_word(recovery, next)->starts && !recovery_word(recovery, next)->leader &&
           recovery_word(recovery, next)->insn.op == RISC_NOP)
        next++;
    issued = issued < next ? next : issued < region->end ? issued : region->end;
    words_hold(recovery, store->word, issued, HELD_STOP, store->word);
    graph_block(recovery->graph, at.block)->stops = true;
    /* Setting GO again goes on from here. */
    if (recovery_word(recovery, next)->starts)
        words_enter(recovery, next);
}

static bool has_faulty_slot(Recovery *recovery, const BasicBlock *block, uint32_t jump)
{
    uint32_t word = block->insns.at[jump].word;
    if (jump + 1 == block->insns.count) {
        Word *slot = recovery_word(recovery, word + 1);
        bool led = slot->leader;
        words_lead(recovery, word + 1); /* data there is read as an instruction */
        slot->leader = led;
        return true;
    }
    RiscInsn slot = block->insns.at[jump + 1].code;
    if (slot.op != RISC_MOVEI && !risc_is_jump(slot))
        return false;
    if (risc_is_jump(slot))
        words_enter(recovery, word + 1);
    return true;
}

void edges_find(void *context, Visitor at, BlockEnd end)
{
    Recovery *recovery = context;
    Graph *graph = recovery->graph;
    BasicBlock *block = graph_block(graph, at.block);
    uint32_t jump = block_jump(block), last = block->insns.at[block->insns.count - 1].word;
    bool falls = !end.stopped, left = block->leaves, resumed = block->resumes;
    block->leaves = block->resumes = false;
    if (jump != NO_INDEX) {
        const Insn *insn = &block->insns.at[jump];
        bool faulty = has_faulty_slot(recovery, block, jump);
        if (faulty || last >= block->end)
            words_hold(recovery, insn->word, last + 1, HELD_SLOT, insn->word);
        if (risc_condition_never(insn->code.dst))
            words_hold(recovery, insn->word, last + 1, HELD_SLOT, insn->word);
        else if (end.target)
            jump_through(recovery, at, end.target, insn);
        else
            jump_relative(recovery, at.block, insn);
        for (uint32_t i = 0; faulty && i < block->out.count; i++)
            words_enter(recovery, graph_block(graph, block->out.at[i].to)->label);
        block->leaves |= faulty;
        falls = faulty || insn->code.dst != CONDITION_ALWAYS;
    }
    if (end.link != NO_INDEX && !block->resumes) {
        recovery->notes[block->label].link = end.link;
        recovery->notes[end.link].called = true;
    }
    if (falls && !block_fall(block)) {
        /* Data that is run into is read as code, but not what lies behind so much of it. */
        uint32_t next = last + risc_size(graph_word(graph, last)->insn) / 2;
        bool too_far = graph_word(graph, last)->decoded && !word_is_insn(graph_word(graph, next));
        uint32_t to = too_far ? NO_INDEX : block_at(recovery, at.block, next);
        block->leaves |= too_far;
        if (to != NO_INDEX)
            graph_add_edge(graph, at.block, (Edge){to, GOES_ON, 0});
    }
    if (at.vector != NO_INDEX)
        handlers_end_block(recovery, at, end);
    if (block->leaves && !block->resumes)
        leave(recovery, at, false, last);
    block->leaves |= left;
    block->resumes |= resumed;
}

void edges_note_jump(void *context, uint32_t to, Transfer kind)
{
    Recovery *recovery = context;
    uint32_t label = graph_block(recovery->graph, to)->label;
    Word *word = recovery_word(recovery, label);
    recovery->notes[label].returned |= kind == GOES_BY_RETURN;
    /* What is reached without its call is the way out of a loop, or the other arm of a test. */
    if (kind != GOES_BY_RETURN && word->link && !recovery->notes[label].returned) {
        recovery->mistaken |= recovery->notes[label].called;
        word->link = recovery->notes[label].called = false;
    }
}

/* A routine may add to its return address. Any other address is taken to be stepped only over a
 * jump, as in a table of them. */
static bool may_be_skipped_to(const Recovery *recovery, uint32_t from, uint32_t to)
{
    const Word *word = recovery_word(recovery, to);
    return word->starts && (recovery->notes[from].called || !recovery->notes[from].jumped ||
                            recovery_word(recovery, from)->insn.op == RISC_MOVEPC || word[-1].slot);
}

static void jump_past_escaped(Recovery *recovery, Chip chip, int adjust)
{
    const Graph *graph = recovery->graph;
    uint32_t by = recovery->surveys[chip].adjusting_jump;
    bool pc_escapes = false;
    VEC_EACH(const Word, word, graph->words)
        pc_escapes |= word->escapes && word->starts && word->insn.op == RISC_MOVEPC;
    /* From the far end, so that what escapes here is not taken for another base. */
    for (uint32_t n = 0; n < graph->words.count; n++) {
        uint32_t index = adjust > 0 ? graph->words.count - 1 - n : n;
        const Word *word = graph_word(graph, index);
        const Region *region = recovery_region(recovery, index);
        if (!word->escapes || region->chip != chip || index == region->first || !word->starts)
            continue;
        if (adjust == ADJUST_UNKNOWN) {
            words_hold_region(recovery, index, HELD_COMPUTED, by);
        } else if (!pc_escapes || word->insn.op == RISC_MOVEPC) {
            uint32_t there = graph_word_at(graph, index, adjust);
            if (there == NO_INDEX || !may_be_skipped_to(recovery, index, there))
                continue;
            words_keep_distance(recovery, index, adjust, by);
            words_enter(recovery, there);
        }
    }
}

void edges_adjusted_jumps(Recovery *recovery)
{
    recovery->in_main = false;
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        for (int n = 0; n < 2 * ADJUST_BIAS; n++)
            if (recovery->surveys[chip].adjusts[n / 64] >> n % 64 & 1)
                jump_past_escaped(recovery, (Chip)chip, n - ADJUST_BIAS);
}

void edges_classify(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    VEC_EACH(BasicBlock, block, graph->blocks) {
        uint32_t link = recovery->notes[block->label].link;
        bool calls = link != NO_INDEX && graph_word(graph, link)->link &&
                     (recovery->notes[link].returned || graph_word(graph, link)->escapes);
        block->resume = calls ? graph_word(graph, link)->block : NO_INDEX;
        VEC_EACH(Edge, edge, block->out) {
            bool returns = recovery->notes[graph_block(graph, edge->to)->label].returned;
            if (edge->kind != GOES_ON)
                edge->kind = calls && edge->to != block->resume ? GOES_BY_CALL
                             : returns && block->insns.at[block_jump(block)].code.op == RISC_JUMP
                                 ? GOES_BY_RETURN
                                 : GOES_BY_JUMP;
        }
    }
}
