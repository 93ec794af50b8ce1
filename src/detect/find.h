/* Finds the hardware hazards of a program, on every path of its flow graph. rules/hazards.rules
 * describes each. A wait for the bus has no least or greatest length, so no bus is assumed. */
#ifndef JAGAS_DETECT_FIND_H
#define JAGAS_DETECT_FIND_H

#include "detect/finding.h"
#include "ir/graph.h"
#include "timing/stalls.h"

/* Whether its code is fetched over the bus. */
bool origin_runs_externally(const Block *origin);

/* An idle pipeline for code that starts at that word. */
void watch_start_at(Watch *watch, const Graph *graph, const Word *word, Bus bus);

/* Adds them, in no order. A hazard that several paths lead to is there once for each. */
void hazards_find(Findings *findings, const Graph *graph);

#endif
