#include "ir/liveness.h"

#include "ir/dataflow.h"

Live liveness_behind(const Graph *graph, const BasicBlock *block)
{
    Live live = {block->shared, 0};
    if (block->stops || graph_exits(graph, block))
        live = (Live){~block->scratch | block->shared, FLAG_ALL};
    VEC_EACH(const Edge, edge, block->out) {
        live.regs |= graph_block(graph, edge->to)->live_in.regs;
        live.flags |= graph_block(graph, edge->to)->live_in.flags;
    }
    return live;
}

static Live step_back(const Graph *graph, const BasicBlock *block, const Insn *insn, Live live)
{
    /* A stop reads no more than what is live behind it. */
    if (insn->traits & INSN_BARRIER)
        return (Live){graph_word(graph, insn->word)->stops ? live.regs | insn->reads : ~(RegSet)0,
                      FLAG_ALL};
    live.regs = (live.regs & ~insn->writes) | insn->reads | block->shared;
    if (insn_kills_flags(insn))
        live.flags = 0;
    if (insn->uses & RESOURCE_FLAGS)
        live.flags |= risc_flags_read(insn->code);
    return live;
}

Live liveness_before(const Graph *graph, const BasicBlock *block, uint32_t index)
{
    Live live = block->live_out;
    for (uint32_t i = block->insns.count; i-- > index;)
        live = step_back(graph, block, &block->insns.at[i], live);
    return live;
}

void liveness_update(const Graph *graph, BasicBlock *block)
{
    Live live = block->live_out;
    for (uint32_t i = block->insns.count; i-- > 0;) {
        insn_set_flags_live(&block->insns.at[i], live.flags);
        live = step_back(graph, block, &block->insns.at[i], live);
    }
    block->live_in = live;
}

static void visit(Dataflow *dataflow, uint32_t index)
{
    BasicBlock *block = graph_block(dataflow->graph, index);
    Live before = block->live_in;
    block->live_out = liveness_behind(dataflow->graph, block);
    liveness_update(dataflow->graph, block);
    if (block->live_in.regs != before.regs || block->live_in.flags != before.flags)
        dataflow_request_dependents(dataflow, index);
}

void liveness_solve(Graph *graph)
{
    Arena scratch = arena_scratch(graph->arena);
    Dataflow dataflow = {.arena = &scratch, .visit = visit, .graph = graph, .backward = true};
    VEC_EACH(BasicBlock, block, graph->blocks)
        block->live_in = (Live){0};
    dataflow_request_all(&dataflow);
    dataflow_solve(&dataflow);
    arena_free(&scratch);
}

typedef enum { REMAINDER_PASSES, REMAINDER_READ, REMAINDER_REPLACED } Fate;

static Fate fate_of_remainder(const Graph *graph, const BasicBlock *block, uint32_t index)
{
    for (const Insn *insn = block->insns.at + index; insn < block->insns.at + block->insns.count;
         insn++) {
        const Word *word = graph_word(graph, insn->word);
        if (insn->uses & RESOURCE_REMAINDER || word->written ||
            (insn->traits & INSN_BARRIER && graph_processor(graph, block->region)->reads_remainder))
            return REMAINDER_READ;
        if (insn->changes & RESOURCE_REMAINDER)
            return REMAINDER_REPLACED;
    }
    return graph_exits(graph, block) ? REMAINDER_READ : REMAINDER_PASSES;
}

bool liveness_of_remainder(const Graph *graph, uint32_t block, uint32_t index)
{
    Arena scratch = arena_scratch(graph->arena);
    bool *seen = ARENA_NEW(&scratch, bool, graph->blocks.count);
    IndexList stack = {0};
    Fate fate = REMAINDER_PASSES;
    VEC_PUSH(&scratch, stack, block);
    for (; stack.count && fate != REMAINDER_READ; index = 0) {
        const BasicBlock *next = graph_block(graph, stack.at[--stack.count]);
        fate = fate_of_remainder(graph, next, index);
        VEC_EACH(const Edge, edge, next->out) {
            if (fate == REMAINDER_PASSES && !seen[edge->to]) {
                seen[edge->to] = true;
                VEC_PUSH(&scratch, stack, edge->to);
            }
        }
    }
    arena_free(&scratch);
    return fate == REMAINDER_READ;
}

static void visit_exposed(Dataflow *dataflow, uint32_t index)
{
    const BasicBlock *block = graph_block(dataflow->graph, index);
    RegSet *exposed = dataflow->problem, regs = 0;
    VEC_EACH(const Edge, edge, block->out)
        regs |= exposed[edge->to];
    for (uint32_t i = block->insns.count; i-- > 0;) {
        const Insn *insn = &block->insns.at[i];
        regs |= graph_word(dataflow->graph, insn->word)->may_switch ? regset_swapped(regs) : 0;
        regs = (regs & ~insn->writes) | insn->reads;
    }
    if (regs != exposed[index])
        dataflow_request_dependents(dataflow, index);
    exposed[index] = regs;
}

const RegSet *liveness_exposed(Arena *arena, const Graph *graph)
{
    Dataflow dataflow = {.arena = arena,
                         .visit = visit_exposed,
                         .problem = ARENA_NEW(arena, RegSet, graph->blocks.count),
                         .graph = graph,
                         .backward = true};
    dataflow_request_all(&dataflow);
    dataflow_solve(&dataflow);
    return dataflow.problem;
}

Web web_find(const BasicBlock *block, uint32_t first)
{
    const Insn *insns = block->insns.at;
    const Web none = {first, NO_INDEX, false};
    RegSet reg = insns[first].writes & UINT32_MAX & ~block->shared;
    Web web = {first, first, false};
    if (!reg || risc_info(insns[first].code)->effects & EFFECT_RD)
        return none;
    for (uint32_t i = first + 1; i < block->insns.count; i++) {
        RiscInsn code = insns[i].code;
        bool updates = risc_info(code)->effects & EFFECT_RD;
        if (insns[i].traits & INSN_BARRIER)
            return none;
        if (insns[i].reads & reg) {
            if (code.op == RISC_MMULT ||
                (risc_is_indexed(code) && risc_base(code) == insns[first].code.dst))
                return none;
            web.last = i;
            web.updated |= insns[i].writes & reg && updates;
        }
        if (insns[i].writes & reg && !updates)
            return web;
    }
    return block->live_out.regs & reg ? none : web;
}

RegSet web_free_registers(const Graph *graph, const BasicBlock *block, Web web)
{
    if (web.last == NO_INDEX)
        return 0;
    const Insn *insns = block->insns.at;
    RegSet taken = liveness_before(graph, block, web.first + 1).regs | insns[web.first].writes;
    for (uint32_t i = web.first + 1; i <= web.last; i++) {
        /* The last user may set a register that it does not read from the value. */
        bool hands_over = i == web.last && !(risc_info(insns[i].code)->effects & EFFECT_RD);
        taken |= hands_over ? 0 : insns[i].writes;
    }
    return ~taken & liveness_allocatable(graph, block);
}

void web_rename(const Graph *graph, BasicBlock *block, Web web, unsigned reg)
{
    unsigned old = block->insns.at[web.first].code.dst;
    for (uint32_t i = web.first; i <= web.last; i++) {
        Insn *insn = &block->insns.at[i];
        RiscInsn code = insn->code;
        unsigned effects = risc_info(code)->effects;
        if (i > web.first && effects & EFFECT_RS && !(effects & EFFECT_OTHER_S) && code.src == old)
            code.src = (uint8_t)reg;
        if (i == web.first || (effects & EFFECT_RD && code.dst == old))
            code.dst = (uint8_t)reg;
        if (risc_encode(code) != risc_encode(insn->code))
            insn_rewrite(graph, insn, code);
    }
}
