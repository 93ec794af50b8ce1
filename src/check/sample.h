/* Values that the variables of each node can have together, from random registers and memory.
 *
 * They prove nothing. They tell the solver which parts of an equation are worth trying to prove
 * equal, where renaming has left nothing else to go by. */
#ifndef JAGAS_CHECK_SAMPLE_H
#define JAGAS_CHECK_SAMPLE_H

#include "check/proof.h"

typedef struct Samples Samples;

/* Of the nodes that are reached. The edges must have their counts. */
Samples *sample_nodes(Proof *proof);
uint32_t sample_of(Samples *samples, const Node *node, Term term);

#endif
