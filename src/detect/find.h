/* Finds the hardware hazards of a program, on every path of its flow graph. rules/hazards.rules
 * describes each. A wait for the bus has no least or greatest length, so no bus is assumed. */
#ifndef JAGAS_DETECT_FIND_H
#define JAGAS_DETECT_FIND_H

#include "detect/finding.h"
#include "ir/graph.h"

/* Whether its code is fetched over the bus. */
bool origin_runs_externally(const Block *origin);

/* Adds them, in no order. A hazard that several paths lead to is there once for each. */
void hazards_find(Findings *findings, const Graph *graph);

#endif
