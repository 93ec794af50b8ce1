/* Seeded plans that move, copy, drop, rename and retarget instructions at random. What they make
 * does not run, but it is every kind of thing that a plan may ask of a writer or a diff. */
#ifndef JAGAS_TESTS_SUPPORT_SHUFFLE_H
#define JAGAS_TESTS_SUPPORT_SHUFFLE_H

#include "program/plan.h"

/* It may put a jr out of range, and then does not assemble. */
Plan shuffled_plan(Arena *arena, const Program *program, uint32_t seed, unsigned edits);

/* Puts a step in front of number `index`, at the same place in the source. Targets follow. */
void plan_insert(Arena *arena, Plan *plan, uint32_t index, Step step);
void plan_remove(Plan *plan, uint32_t index);
/* Moves step `from` in front of step `to`. */
void plan_move(Arena *arena, Plan *plan, uint32_t from, uint32_t to);

#endif
