/* Control-flow recovery: from the assembled program to its flow graph.
 *
 * Jumps go through registers, so the graph is found together with the values that they hold. What
 * cannot be followed becomes an entry with unknown registers, or is held or pinned; recovery never
 * fails. Code that nothing reaches is analysed too, as if it were entered from outside. jagas(7)
 * lists the assumptions. */
#ifndef JAGAS_RECOVER_RECOVER_H
#define JAGAS_RECOVER_RECOVER_H

#include "ir/graph.h"
#include "program/cautions.h"

/* A larger region is not analysed: it has no words but its end. */
enum { RECOVER_MOST_REGION_BYTES = 128 * 1024 };

/* The graph comes with its values, liveness, loops and weights. `profile` is the runs of each item,
 * or NULL. */
Graph *recover_graph(Arena *arena, const Program *program, const uint64_t *profile);

/* The same for the optimizer. */
Graph *recover_graph_with_cautions(Arena *arena, const Program *program, const uint64_t *profile,
                                   const Cautions *cautions);

/* The same for a report, which takes a program at the base of local RAM to start in bank 0. */
Graph *recover_graph_after_reset(Arena *arena, const Program *program);

/* Where the graph of a program that was assembled under a plan differs from that of its source
 * about the memory that an access reaches, it takes the source's view. So both are timed alike. */
void recover_inherit_targets(Graph *graph, const Graph *source);

#endif
