/* The optimizer: from a program to a faster one that the checker has confirmed. */
#ifndef JAGAS_OPT_OPTIMIZE_H
#define JAGAS_OPT_OPTIMIZE_H

#include "edit/options.h"
#include "program/plan.h"
#include "timing/pipeline.h"

/* Assembles the source again under a plan. Returns NULL if that fails; it reports nothing. */
typedef const Program *Reassemble(void *context, const Plan *plan);

/* Why instructions were left where they are. Items are those of the source program. */
typedef struct Hold {
    uint32_t item, end; /* from `item` up to `end`; none, where only an order is kept */
    const char *id;     /* a short name for the kind of reason */
    const char *reason;
    const char *hazard;     /* its id, or NULL */
    uint32_t first, second; /* the two items that make it, or NO_INDEX */
    const char *remedy;     /* the hint or edit that would free it, or NULL */
    int32_t cycles;         /* that this would save on each pass; 0 unless OptOptions.explain */
    bool spreads;           /* it costs cycles elsewhere, which are not counted */
} Hold;

/* A rewrite of level 3 that found no room. */
typedef Edit Offer;

/* An innermost loop of the result. */
typedef struct LoopBound {
    uint32_t item;     /* the first instruction of the source's loop */
    uint32_t step;     /* the first of the result's, or NO_INDEX without a plan */
    uint32_t factor;   /* passes of the source's loop in one of these */
    uint32_t cycles;   /* no order of its instructions takes fewer for a pass; 0 if unknown */
    const char *limit; /* what sets that: "issue", "recurrence", "divider" or "memory" */
} LoopBound;

/* A place where the proof rested on an assumption that the source gives reason to doubt. */
typedef struct Assumption {
    const char *kind;
    uint32_t item;
    const char *text;
} Assumption;

typedef struct Optimized {
    const Program *program; /* the source program itself when nothing changed */
    const Plan *plan;       /* NULL when nothing changed */
    VEC(Edit) changes;      /* the log, in source order */
    VEC(Hold) holds;
    VEC(Offer) offers;
    VEC(LoopBound) loops; /* only under OptOptions.explain */
    VEC(Assumption) assumed;
    VEC(uint32_t) optimal; /* the first items of the basic blocks whose order is proven best */
    const char *dump;      /* the flow graph after the pass that the options name, or NULL */
    uint32_t refusals;     /* changes that the checker did not confirm, and that were undone */
} Optimized;

/* The last call of `reassemble` is for the returned plan, if there is one. */
Optimized optimize(Arena *arena, const Program *program, const OptOptions *options,
                   Reassemble *reassemble, void *context);

/* The names of the passes in their order, some more than once; NULL behind the last. */
const char *optimize_pass_name(uint32_t index);

#endif
