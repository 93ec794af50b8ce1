/* One instruction that simplify.c offers to the rewrites. */
#ifndef JAGAS_REWRITE_PLACE_H
#define JAGAS_REWRITE_PLACE_H

#include "ir/values.h"
#include "rewrite/rewrite.h"

typedef struct Place {
    uint32_t block, index;
    const Values *values; /* in front of it */
} Place;

/* Opens an edit of a block. */
BasicBlock *place_edit(Editor *editor, uint32_t block);
/* Ends it, and logs the rule if the model finds it no slower. */
bool place_commit(Editor *editor, uint32_t index, Rule rule, uint32_t word);
/* The index of the next instruction that uses the result at `index`, if nothing in between is in
 * the way of moving that instruction down to it; or NO_INDEX. */
uint32_t place_next_user(const Editor *editor, const BasicBlock *block, uint32_t index);
/* Whether the block writes, or computes with, these registers in front of `index`. Unseen code may
 * have left any other in flight, so that a read of it which looks useless is a guard. */
bool place_is_fresh(const BasicBlock *block, uint32_t index, RegSet regs);
/* Whether the instruction at `index`, which may be NO_INDEX, is that operation on a register, with
 * no other effect. */
bool place_only_makes(const BasicBlock *block, uint32_t index, RiscOp op, unsigned reg);
/* The registers that are live behind the instruction at `index`. */
RegSet place_live_after(const Editor *editor, const BasicBlock *block, uint32_t index);

/* Each tries its rules at the place, and returns whether one applied. */
bool peephole_apply(Editor *editor, Place place);
bool copies_remove(Editor *editor, Place place);
bool indexing_apply(Editor *editor, Place place);
bool jumps_exchange(Editor *editor, Place place);
bool memory_forward(Editor *editor, Place place);
bool products_accumulate(Editor *editor, Place place);
bool sums_reuse(Editor *editor, Place place);
/* This one works on the whole block. */
bool allocate_block(Editor *editor, Place place);

#endif
