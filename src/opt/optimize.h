/* The optimizer: from a program to a faster one that the checker has confirmed. */
#ifndef JAGAS_OPT_OPTIMIZE_H
#define JAGAS_OPT_OPTIMIZE_H

#include "program/plan.h"
#include "timing/pipeline.h"

typedef struct OptOptions {
    int level; /* 1 to 3 */
    bool prefer_size;
    uint32_t max_size;          /* bytes for each block; 0 when none may grow */
    VEC(const char *) disabled; /* names of rules */
    Bus bus;
    const uint64_t *profile; /* times that each item ran, or NULL */
} OptOptions;

/* Assembles the source again under a plan. Returns NULL if that fails; it reports nothing. */
typedef const Program *Reassemble(void *context, const Plan *plan);

typedef struct Change {
    const char *rule;
    uint32_t item;  /* of the source program */
    int32_t cycles; /* saved on each pass through that place, on the model */
    int32_t bytes;  /* added */
} Change;

/* Why an instruction was left where it is. */
typedef struct Hold {
    uint32_t item, end; /* the items from `item` up to `end`, of the source program */
    const char *id;     /* a short name for the kind of reason */
    const char *reason;
} Hold;

/* A rewrite of level 3 that found no room. */
typedef Change Offer;

typedef struct Optimized {
    const Program *program; /* the source program itself when nothing changed */
    const Plan *plan;       /* NULL when nothing changed */
    VEC(Change) changes;    /* in source order */
    VEC(Hold) holds;
    VEC(Offer) offers;
    VEC(uint32_t) optimal; /* the first items of the basic blocks whose order is proven best */
    uint32_t refusals;     /* changes that the checker did not confirm, and that were undone */
} Optimized;

/* The last call of `reassemble` is for the returned plan, if there is one. */
Optimized optimize(Arena *arena, const Program *program, const OptOptions *options,
                   Reassemble *reassemble, void *context);

#endif
