/* The scheduler: the order of the instructions, and the blocks that they are in.
 *
 * Stalls come from write ports and alignment as much as from latency, so every order is scored on
 * the pipeline model. The code is worked on a window at a time, in address order, since a block's
 * alignment depends on what lies before it. A window's effort and random numbers depend on nothing
 * but its own code, so the result is the same on any machine, whatever is edited elsewhere. */
#ifndef JAGAS_SCHEDULE_SCHEDULE_H
#define JAGAS_SCHEDULE_SCHEDULE_H

#include "edit/editor.h"

/* The blocks from `first` to `last`, in address order. */
typedef struct Window {
    uint32_t first, last;
} Window;

#define EACH_IN_WINDOW(index, editor, window)                                                      \
    for (uint32_t index = /* NOLINT(bugprone-macro-parentheses) */ (window).first,                 \
                  end_ = editor_block(editor, (window).last)->next;                                \
         (index) != end_; (index) = editor_block(editor, index)->next)

/* Adds the empty blocks that code motion needs. It expects the loops to be solved. */
void schedule_add_landings(Editor *editor);
/* Schedules all the code, and lists the blocks whose order is proven best in editor->optimal. */
void schedule_all(Editor *editor);
/* Schedules one window with little effort and no log, to judge a rewrite by. */
void schedule_roughly(Editor *editor, Window window);
/* Schedules the loops of one block that go over the bus, before they are unrolled: the order that
 * keeps the bus is hard to find again in each copy. */
bool schedule_bus_loops(Editor *editor);
/* Orders one block anew, within an edit that is settled, and logs what it moves. */
void schedule_block(Editor *editor, uint32_t index);
/* Fills empty slots from across calls and returns, which the windows do not cross. */
void schedule_across_calls(Editor *editor);
/* The cycles that a pass of some instructions would save in their best order, hazards aside. */
uint32_t schedule_potential(Editor *editor, uint32_t index, const Insn *insns, uint32_t count);

#endif
