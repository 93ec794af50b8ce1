/* The cost of each blit whose registers are constants: constant propagation over the blitter's
 * registers, and then the bus model. A store through an unknown pointer is taken to miss them. */
#include "lint/stepper.h"

#include "ir/dataflow.h"
#include "timing/blit.h"

typedef struct Registers {
    bool reached;
    uint64_t known; /* a bit for each */
    uint32_t values[BLIT_REGISTER_COUNT];
} Registers;

/* Returns whether it is a store to B_CMD. */
static bool step(const Graph *graph, Registers *registers, const Insn *insn)
{
    const Word *word = graph_word(graph, insn->word);
    const ValueSet *address = &word->footprint.address, *value = graph_value(graph, word->d);
    if (!(insn->traits & INSN_STORE) || !word->runs || !valueset_is_narrow(address))
        return false;
    bool exact = valueset_is_exact(address);
    for (uint32_t n = 0; n < BLIT_REGISTER_COUNT; n++) {
        uint32_t at = BLITTER_START + 4 * n;
        if (at + 3 < address->low || at > address->high)
            continue;
        registers->values[n] = value->low;
        registers->known &= ~((uint64_t)1 << n);
        registers->known |= (uint64_t)(exact && valueset_is_exact(value)) << n;
    }
    return exact && address->low == BLITTER_COMMAND;
}

static void flow_into(Dataflow *dataflow, uint32_t block, const Registers *registers)
{
    Registers *into = (Registers *)dataflow->problem + block;
    uint64_t agreed = into->known & registers->known;
    for (unsigned n = 0; n < BLIT_REGISTER_COUNT; n++)
        agreed &= ~((uint64_t)(into->values[n] != registers->values[n]) << n);
    if (into->reached && agreed == into->known)
        return;
    if (into->reached)
        into->known = agreed;
    else
        *into = *registers;
    dataflow_request_block(dataflow, block);
}

static const Registers unknown = {.reached = true};

static void propagate(Dataflow *dataflow, uint32_t index)
{
    const BasicBlock *block = graph_block(dataflow->graph, index);
    Registers registers = ((const Registers *)dataflow->problem)[index];
    VEC_EACH(const Insn, insn, block->insns)
        step(dataflow->graph, &registers, insn);
    VEC_EACH(const Edge, edge, block->out)
        flow_into(dataflow, edge->to, &registers);
}

void blits_measure(Arena *arena, Cycles *cycles)
{
    const Graph *graph = cycles->graph;
    Arena scratch = arena_scratch(arena);
    Registers *starts = ARENA_NEW(&scratch, Registers, graph->blocks.count);
    Dataflow dataflow = {.arena = &scratch, .visit = propagate, .problem = starts, .graph = graph};
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        if (graph_block(graph, i)->entry)
            flow_into(&dataflow, i, &unknown);
    dataflow_solve(&dataflow);

    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const BasicBlock *block = graph_block(graph, i);
        VEC_EACH(const Insn, insn, block->insns)
            if (step(graph, &starts[i], insn) && insn->word < block->end)
                cycles->items[graph_item(graph, insn)].blit =
                    blit_estimate(starts[i].values, starts[i].known);
    }
    arena_free(&scratch);
}
