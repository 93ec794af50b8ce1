/* What the lint's checks share. Private to src/lint. */
#ifndef JAGAS_LINT_LINT_H
#define JAGAS_LINT_LINT_H

#include "lint/findings.h"

typedef struct Lint {
    Arena *arena;
    const Cycles *cycles;
    const Graph *graph;
    const Program *program;
    Findings findings;
} Lint;

void lint_advise(Lint *lint);                                      /* advice.c */
void lint_suggest_promises(Lint *lint, const PromiseTrial *trial); /* promises.c */

#endif
