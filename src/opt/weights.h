/* How often each part of the program runs: from a profile, or else from its loops and hints. */
#ifndef JAGAS_OPT_WEIGHTS_H
#define JAGAS_OPT_WEIGHTS_H

#include "flow/flow.h"

typedef struct Weights {
    uint64_t *nodes;
    uint64_t **edges; /* for each node, as its `out` */
} Weights;

/* `profile` has the runs of each item, or is NULL. */
Weights weights_estimate(Arena *arena, const Flow *flow, const uint64_t *profile);
/* The passes that a loop is taken to make. */
uint32_t weights_trips(const FlowLoop *loop);

#endif
