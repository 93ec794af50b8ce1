/* Finds the source's code that is safe only as it is timed, and freezes it. */
#ifndef JAGAS_OPT_HOLDS_H
#define JAGAS_OPT_HOLDS_H

#include "opt/hazard.h"

typedef struct Holds {
    Op *ops;              /* for each site that runs, with the hazards that it has already */
    RegSet *exit_pending; /* for each node, what is in flight when it leaves */
} Holds;

/* `freezes` has a Freeze for each site, and gains more. */
Holds holds_find(Arena *arena, const Facts *facts, uint8_t *freezes);

#endif
