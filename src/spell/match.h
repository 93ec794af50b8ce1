/* Which lines of two sequences stay in place, so that as few as possible count as moved. */
#ifndef JAGAS_SPELL_MATCH_H
#define JAGAS_SPELL_MATCH_H

#include "program/program.h"

/* For each item of a program assembled under a plan: the source's item whose line it stays on, or
 * NO_INDEX if it is new there. Whatever is not a step stays, and no step passes it. An item that
 * is `edited`, if that is not NULL, moves rather than one that is not. */
uint32_t *match_in_place(Arena *arena, const Program *source, const Program *planned,
                         const bool *edited);

/* For each step of the plan, the item that holds its bytes. */
uint32_t *match_steps(Arena *arena, const Program *planned, uint32_t steps);

/* The nearest named label in front of an item and at its address, or NO_INDEX. */
uint32_t match_label_before(const Program *program, uint32_t item);
/* Its name, or NULL. */
const char *match_label_name(const Program *program, uint32_t item);

#endif
