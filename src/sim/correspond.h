/* Which addresses in two versions of a program mean the same place. Private to src/sim. */
#ifndef JAGAS_SIM_CORRESPOND_H
#define JAGAS_SIM_CORRESPOND_H

#include "sim/compare.h"

/* What follows a label in both, up to the next such label. */
typedef struct LabelPair {
    uint32_t start[VERSION_COUNT], size[VERSION_COUNT];
    bool code;
    bool exported;
} LabelPair;

typedef struct Correspondence {
    const Locator *locators[VERSION_COUNT];
    bool planned;
    VEC(LabelPair) pairs;
} Correspondence;

Correspondence correspondence_of(Arena *arena, const RunVersion versions[VERSION_COUNT],
                                 bool by_names);

/* For two values that differ. `at_end`: the value is left in a register, where the optimizer may
 * exchange one unexported address of code for another. */
bool values_correspond(const Correspondence *map, uint32_t before, uint32_t after, bool at_end);

#endif
