/* One run of all the passes, which the checker has yet to confirm. */
#ifndef JAGAS_OPT_PROPOSE_H
#define JAGAS_OPT_PROPOSE_H

#include "flow/flow.h"
#include "opt/optimize.h"

/* What the passes must leave alone, for each site. */
typedef struct Restraints {
    uint8_t *freezes;
    bool *plain; /* level 3 is to leave it to the rules of level 2 */
} Restraints;

typedef struct Proposal {
    Optimized result; /* its program is still the source's */
    uint64_t cost;    /* on one scale for every level */
} Proposal;

/* Each `round` after the first, which is 0, searches less, so that refusals cost little time. */
Proposal propose(Arena *arena, const Flow *flow, const OptOptions *options,
                 const Restraints *restraints, uint32_t round);

#endif
