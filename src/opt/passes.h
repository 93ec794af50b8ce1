/* One run of the passes over a program, and what it proposes for each region. */
#ifndef JAGAS_OPT_PASSES_H
#define JAGAS_OPT_PASSES_H

#include "edit/editor.h"
#include "opt/optimize.h"

/* A region's part of the result. Steps and loops count steps from the region's first. */
typedef struct Proposal {
    bool fresh; /* it is still to be made */
    bool changed;
    uint32_t base; /* its first step in the plan */
    VEC(Step) steps;
    VEC(Edit) changes, offers;
    VEC(Hold) holds;
    VEC(LoopBound) loops;
    IndexList optimal;
} Proposal;

/* passes.c. Optimizes the editor's code. Returns the graph after the pass that the options name. */
const char *passes_run(Arena *arena, Editor *editor);

/* emit.c. Writes a region as steps, and tells `first_steps` where each of its blocks starts. */
void emit_region(Arena *arena, const Editor *editor, uint32_t index, uint32_t *first_steps,
                 Proposal *proposal);

/* explain.c */
void explain_holds(Arena *arena, Editor *editor, uint32_t index, Proposal *proposal);
/* Drops the holds that a pass has lifted. */
void explain_release(const Graph *graph, Proposal *proposal);
void explain_loops(Arena *arena, Editor *editor, const uint32_t *first_steps, Proposal *proposals);

#endif
