/* Edits of the graph's shape that several passes are made of. All work within an open edit. */
#ifndef JAGAS_EDIT_SHAPE_H
#define JAGAS_EDIT_SHAPE_H

#include "edit/editor.h"

/* The opposite condition, or CONDITION_ALWAYS if it has none. */
unsigned shape_opposite(unsigned condition);
/* Whether a jr or a new movei could be aimed at a block: a plan names only instructions. */
bool shape_can_aim(const Editor *editor, const BasicBlock *from, uint32_t to);
/* The movei that is there only for a block's jump, which has one target; or NO_INDEX. */
uint32_t shape_own_movei(const Editor *editor, const BasicBlock *block);
/* The one block that a block's conditional jr skips, or NO_INDEX. */
uint32_t shape_find_arm(const Editor *editor, uint32_t index);
/* Finds again which blocks' addresses are made by an instruction. Outside any edit. */
void shape_find_names(Editor *editor);

/* Replaces a block's edges: it falls into the next so often, or not at all if that is 0, and jumps
 * along `taken`, unless that is to NO_INDEX. */
void shape_route(Editor *editor, uint32_t index, uint64_t falls, Edge taken);
/* Removes a block's jump, and lets it fall into the next. */
void shape_fall_instead(Editor *editor, uint32_t index);
/* Ends a block that has no jump with a jr. */
void shape_add_jr(Editor *editor, uint32_t index, uint32_t to, const Insn *model);
/* Makes a block's jump a jr on another condition. */
void shape_make_jr(Editor *editor, uint32_t index, unsigned condition);
/* Makes a movei load the address of a block. */
void shape_aim(Editor *editor, Insn *movei, uint32_t to);
/* Puts an empty block on a block's fall-through edge, and returns it. */
uint32_t shape_split_fall(Editor *editor, uint32_t index);
/* A block that runs just before a loop is entered, made if need be; or NO_INDEX. `head` is told if
 * that leaves the label behind and gives the loop a new head. */
uint32_t shape_preheader(Editor *editor, uint32_t loop, uint32_t *head);
/* Empties a block if nothing leads to it any more, and so on from there. */
void shape_prune(Editor *editor, uint32_t index);
/* Merges the blocks that simply follow each other, from `first` up to `end`. Returns whether any
 * did. */
bool shape_merge(Editor *editor, uint32_t first, uint32_t end);
/* edit_settle, after making a jump of each jr that no longer reaches. */
bool shape_settle(Editor *editor);

#endif
