/* The steps that make a Diff, in order. Private to src/diff. */
#ifndef JAGAS_DIFF_BUILD_H
#define JAGAS_DIFF_BUILD_H

#include "diff/diff.h"

/* diff.c */
Diff *diff_open(Arena *arena, const Cycles *before, const Cycles *after);
/* Gives a side's lines their text. `plan` is what made its program, or NULL. */
void diff_spell_side(Diff *diff, int side, const Plan *plan);
void diff_link(Diff *diff, uint32_t before, uint32_t after, unsigned marks);
/* The item at which a routine starts, with its labels. */
uint32_t diff_routine_start(const Cycles *cycles, const TimedRoutine *routine);
/* Adds a routine and its rows. Its lines are linked by now, and the others become dropped or added.
 * Those that are linked without MARK_MOVED or MARK_ADDED lie within it, in the same order. */
void diff_add_routine(Diff *diff, DiffRoutine routine);

void diff_pair_loops_and_jumps(Diff *diff); /* pairs.c */
void diff_find_remnants(Diff *diff);        /* remnants.c */
void diff_write_notes(Diff *diff);          /* notes.c */

#endif
