/* Steps the words of a flow graph through the pipeline model. Private to src/lint. */
#ifndef JAGAS_LINT_STEPPER_H
#define JAGAS_LINT_STEPPER_H

#include "detect/find.h"
#include "lint/cycles.h"

static inline bool jump_is_conditional(RiscInsn insn)
{
    return insn.dst != CONDITION_ALWAYS && insn.dst != 16; /* 16 selects N, and tests nothing */
}

/* The word of an instruction's item. For code that the analysis has not reached, a plain word is
 * made in `spare`. */
const Word *stepper_word(const Graph *graph, uint32_t item, Word *spare);

/* Issues the word's instruction under the id of its item. Returns its ESTIMATE_ bits. */
unsigned stepper_step(Watch *watch, const Graph *graph, const Word *word, bool taken, Issue *issue);

/* Keeps an issue. */
TimedInsn stepper_record(Arena *arena, const Word *word, uint32_t cycle, const Issue *issue,
                         unsigned estimate);

void loops_measure(Arena *arena, Cycles *cycles); /* loops.c */
void blits_measure(Arena *arena, Cycles *cycles); /* blits.c */
void loops_entitle(Arena *arena, Cycles *cycles); /* titles.c */

#endif
