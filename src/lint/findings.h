/* What the lint has to say about a program: hardware hazards, advice and broken budgets. */
#ifndef JAGAS_LINT_FINDINGS_H
#define JAGAS_LINT_FINDINGS_H

#include "detect/find.h"
#include "lint/cycles.h"

/* Hints, as --assume takes them. */
typedef VEC(const char *) Promises;

/* A way to learn what --opt would make of the program under further hints. */
typedef struct PromiseTrial {
    const Cycles *optimized; /* without any */
    /* Returns NULL if that fails. The result lasts until the next call. */
    const Cycles *(*run)(void *context, Promises promises);
    void *context;
} PromiseTrial;

/* All of them, in source order, but for those that an `allow` hint silences. Prints nothing.
 * Unless `trial` is NULL there is advice on promises too, which takes up to four runs. */
Findings findings_collect(Arena *arena, const Cycles *cycles, const PromiseTrial *trial);

#endif
