/* Turns what the flow analysis knows about an instruction into what the model asks. */
#include "lint/stepper.h"

#include "base/bytes.h"

const Word *stepper_word(const Graph *graph, uint32_t item, Word *spare)
{
    const Word *word = &graph->words.at[graph->item_words[item]];
    if (word->item == item && word->starts && word->runs)
        return word;
    const Item *source = &graph->program->items.at[item];
    *spare = (Word){.item = item,
                    .region = source->block,
                    .address = source->address,
                    .block = NO_INDEX,
                    .insn = source->insn};
    return spare;
}

static uint16_t word_after(const Graph *graph, const Word *word)
{
    const Block *block = &graph->program->blocks.at[word->region];
    uint32_t offset = graph->program->items.at[word->item].address - block->address + 2;
    if (!block->bytes || offset + 2 > block->size)
        return RISC_NOP_WORD;
    return (uint16_t)big_endian_read(block->bytes + offset, 2);
}

static unsigned estimate_of(const Word *word)
{
    const Footprint *footprint = &word->footprint;
    if (word->insn.op == RISC_MMULT)
        return word->matrix_width ? 0 : ESTIMATE_WIDTH;
    if (!risc_is_access(word->insn) || (word->runs && !footprint->may_be_external))
        return 0;
    return word->runs && !footprint->may_be_local ? ESTIMATE_EXTERNAL : ESTIMATE_ADDRESS;
}

unsigned stepper_step(Watch *watch, const Graph *graph, const Word *word, bool taken, Issue *issue)
{
    unsigned estimate = estimate_of(word);
    Insn insn = {.code = word->insn, .word = graph->item_words[word->item]};
    if (word->runs)
        insn.word = (uint32_t)(word - graph->words.at);
    if (risc_is_access(word->insn) || word->insn.op == RISC_MMULT)
        insn.traits = INSN_ACCESS;
    PipelineOp op = insn_timed(graph, &insn, word->address);
    op.taken = taken;
    op.external = estimate == ESTIMATE_EXTERNAL;
    op.following = word_after(graph, word);
    watch_step(watch, &op, word->item, issue);
    if (word->switches)
        watch_switch_bank(watch);
    if (origin_runs_externally(&graph->program->blocks.at[word->region])) {
        watch_fetch_externally(watch, &op, issue);
        estimate |= ESTIMATE_FETCH;
    }
    for (unsigned i = 0; i < issue->count; i++)
        if (issue->stalls[i].cause == STALL_EXTERNAL_LOAD ||
            issue->stalls[i].cause == STALL_BUS_BUSY)
            estimate |= ESTIMATE_EXTERNAL;
    return estimate;
}

TimedInsn stepper_record(Arena *arena, const Word *word, uint32_t cycle, const Issue *issue,
                         unsigned estimate)
{
    size_t size = issue->count * sizeof(Stall);
    return (TimedInsn){.item = word->item,
                       .cycle = cycle,
                       .work = (uint16_t)issue->work,
                       .stalled = (uint16_t)issue->stalled,
                       .estimate = (uint8_t)estimate,
                       .count = (uint8_t)issue->count,
                       .stalls = size ? arena_copy(arena, issue->stalls, size) : NULL};
}
