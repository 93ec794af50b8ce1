#include "diff/depend.h"

enum { WARM_UP = 4 }; /* nops that fill the prefetch queue */

static unsigned flags_before(RiscInsn insn, unsigned after)
{
    return (risc_info(insn)->sets & FLAG_ALL ? 0 : after) | risc_flags_read(insn);
}

static bool spread_flags(const Flow *flow, uint32_t index, uint8_t *flags_out)
{
    const FlowNode *node = &flow->nodes.at[index];
    unsigned live = flags_out[index] |= node->leaves || node->stops ? FLAG_ALL : 0;
    bool changed = false;
    for (uint32_t k = node->sites.count; k-- > 0;)
        live = flags_before(flow->sites.at[node->sites.at[k]].insn, live);
    VEC_EACH(const FlowEdge, edge, node->in) {
        changed |= (live & ~flags_out[edge->from]) != 0;
        flags_out[edge->from] |= (uint8_t)live;
    }
    return changed;
}

Dependences depend_open(Arena *arena, const Flow *flow)
{
    Dependences dependences = {.flags_out = ARENA_NEW(arena, uint8_t, flow->nodes.count)};
    facts_gather(arena, flow, &dependences.facts);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = flow->nodes.count; i-- > 0;)
            changed |= spread_flags(flow, flow->order[i], dependences.flags_out);
    }
    return dependences;
}

Op *depend_ops(Arena *arena, const Dependences *dependences, uint32_t node)
{
    const FlowNode *block = &dependences->facts.flow->nodes.at[node];
    Op *ops = ARENA_NEW(arena, Op, block->sites.count);
    unsigned live = dependences->flags_out[node];
    for (uint32_t k = block->sites.count; k-- > 0;) {
        ops[k] = op_from_site(&dependences->facts, block->sites.at[k]);
        op_set_flags_live(&ops[k], live);
        live = flags_before(ops[k].insn, live);
    }
    return ops;
}

static bool are_grouped(const Op *first, const Op *second)
{
    return op_is_glued(first) && second->site == first->site + 1;
}

DependKind depend_kind(const Facts *facts, const Op *first, const Op *second)
{
    if (first->writes & second->reads)
        return DEPEND_DATA;
    if (first->changes & second->uses & STATE_FLAGS)
        return DEPEND_FLAGS;
    /* With the registers left out, the optimizer's test tells what else there is. */
    Op a = *first, b = *second;
    a.reads = a.writes = b.reads = b.writes = 0;
    bool barrier = (a.traits | b.traits) & OP_BARRIER;
    if (barrier || are_grouped(first, second) || !op_commutes(facts, &a, &b))
        return !barrier && a.traits & (OP_ACCESS | OP_GUARD) && b.traits & OP_ACCESS ? DEPEND_MEMORY
                                                                                     : DEPEND_STATE;
    if (op_commutes(facts, first, second))
        return DEPEND_NONE;
    return first->writes & second->writes ? DEPEND_OUTPUT : DEPEND_ANTI;
}

unsigned depend_latency(const Flow *flow, Bus bus, const Op *first, const Op *second)
{
    const Op *ops[] = {first, second};
    Pipeline pipeline;
    uint32_t address = 0;
    unsigned cycles = 0;
    pipeline_start(&pipeline, flow_chip(flow, first->site), bus);
    for (; address < 2 * WARM_UP; address += 2)
        pipeline_step(&pipeline, &(PipelineOp){.insn = {.op = RISC_NOP}, .address = address});
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        uint8_t width = flow->sites.at[ops[i]->site].matrix_width;
        cycles = pipeline_step(&pipeline, &(PipelineOp){.insn = ops[i]->insn,
                                                        .address = address,
                                                        .external = ops[i]->traits & OP_EXTERNAL,
                                                        .matrix_width = width ? width : 3});
        address += risc_size(ops[i]->insn);
    }
    return cycles;
}
