/* What the scheduler's searches share. */
#ifndef JAGAS_SCHEDULE_SEARCH_H
#define JAGAS_SCHEDULE_SEARCH_H

#include "schedule/schedule.h"

/* beam.c. Reorders a block, if the best of `width` partial orders at each step leads to a better
 * one. Returns whether no order had to be left out. */
bool beam_schedule(Editor *editor, uint32_t index, uint32_t width);

/* anneal.c. Works on a window for about so many steps of the model. Unless `warm`, it takes no move
 * that loses, which finds less but varies less. */
void anneal_window(Editor *editor, Window window, uint64_t effort, bool warm);
/* How much of the effort a block deserves, from 1 on. */
uint32_t anneal_emphasis(const BasicBlock *block);

/* motion.c. Each tries to move an instruction to other blocks, in an edit of its own. */
typedef struct Motion {
    uint32_t block, index;
    uint32_t depth; /* how far it goes on into its new block, modulo that one's length */
    int64_t allowance;
    bool across_calls;
} Motion;

/* Whether an edge is a call or a return, or goes to another routine and not round a loop. Only a
 * slot is filled across it, so that one routine's code hardly depends on another's. */
bool motion_leaves_routine(const Editor *editor, const BasicBlock *from, const BasicBlock *to);
/* Into every block that leads to its own. */
bool motion_hoist(Editor *editor, Motion motion);
/* Into one successor, and any other that needs it. */
bool motion_sink(Editor *editor, Motion motion, uint32_t to);
/* Past the arms of a test, up to where they part or down to where they join. */
bool motion_cross_arms(Editor *editor, Motion motion, bool up);

/* sweep.c. Makes the motions within a window that pay at once. */
void sweep_window(Editor *editor, Window window);

/* rename.c */
/* Gives the live range that starts at an instruction another register. */
void rename_web(Editor *editor, BasicBlock *block, uint32_t index, unsigned reg);
/* Breaks a block's false dependences with dead registers, if it then schedules better. */
void rename_block(Editor *editor, uint32_t index, uint32_t width);

/* rotate.c. Software pipelining of a loop of one block. */
void rotate_loop(Editor *editor, uint32_t index, uint32_t width);

#endif
