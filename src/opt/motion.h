/* Moving one instruction between pieces. Each function is a whole edit, kept if it is legal and
 * raises the cost by no more than `allowance`. `depth` says how far into the receiving piece the
 * instruction goes on, in instructions. */
#ifndef JAGAS_OPT_MOTION_H
#define JAGAS_OPT_MOTION_H

#include "opt/code.h"

typedef struct Motion {
    uint32_t piece, index; /* the instruction */
    uint32_t depth;
    int64_t allowance;
} Motion;

/* Into every predecessor. On their other paths it is merged with its like, or has no effect. */
bool motion_hoist(Code *code, Motion motion);
/* Into the successor `to`, with its like from the other ways in; and wherever else it is needed. */
bool motion_sink(Code *code, Motion motion, uint32_t to);
/* Over the arms that lie between a piece and its twin: up from `join`, or down to it. */
bool motion_cross_arms(Code *code, Motion motion, uint32_t join);

#endif
