/* Which registers and flags may still be read, and the def-use webs that follow from that. */
#ifndef JAGAS_IR_LIVENESS_H
#define JAGAS_IR_LIVENESS_H

#include "ir/graph.h"

/* Fills in `live_in` and `live_out` of every block, and `flags_live` of every instruction. */
void liveness_solve(Graph *graph);
/* What is live behind a block, from its successors. */
Live liveness_behind(const Graph *graph, const BasicBlock *block);
/* Brings one block up to date with its instructions and its `live_out`. */
void liveness_update(const Graph *graph, BasicBlock *block);
/* What is live in front of the instruction at `index`, which may be the count. */
Live liveness_before(const Graph *graph, const BasicBlock *block, uint32_t index);
/* Whether the remainder may be read from `index` on, before another divide replaces it. */
bool liveness_of_remainder(const Graph *graph, uint32_t block, uint32_t index);

/* For each block, the registers that visible instructions may read from there on before they set
 * them. Unseen code and stops read nothing here. */
const RegSet *liveness_exposed(Arena *arena, const Graph *graph);

/* A live range within one block: from an instruction that sets a register to the last that uses
 * the value, or any value that is computed from it in place. */
typedef struct Web {
    uint32_t first, last; /* `last` is NO_INDEX if the register cannot be changed for another */
    bool updated;         /* an instruction after the first writes the register */
} Web;

Web web_find(const BasicBlock *block, uint32_t first);
/* The registers that could hold it instead. */
RegSet web_free_registers(const Graph *graph, const BasicBlock *block, Web web);
void web_rename(const Graph *graph, BasicBlock *block, Web web, unsigned reg);

/* The registers of the bank in use that new code may take, where they are dead. An overlay runs
 * under the interrupts of whatever loaded it, and those take r30 and r31. */
static inline RegSet liveness_allocatable(const Graph *graph, const BasicBlock *block)
{
    return (graph->regions.at[block->region].interrupts ? UINT32_MAX >> 2 : UINT32_MAX) &
           ~block->shared;
}

#endif
