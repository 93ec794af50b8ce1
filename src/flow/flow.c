/* The order of the analysis. Handlers are found from the flow and then change it, so a program
 * that has them is analysed again until they stay the same. */
#include <string.h>

#include "flow/analysis.h"

/* A vector that only unseen code could enter keeps its address, handler or not. */
static void pin_orphans(Analysis *analysis)
{
    for (uint32_t index = 0; index < analysis->flow->sites.count; index++) {
        Site *site = site_at(analysis, index);
        const ChipMap *map = &chip_maps[flow_chip(analysis->flow, index)];
        uint32_t offset = site->address - map->ram;
        if (site->orphan && offset < map->vectors * VECTOR_BYTES)
            sites_pin(analysis, index);
        if (site->starts && !site->runs)
            sites_freeze(analysis, index, index + 1, FREEZE_PADDING);
        if (site->slot && site->leader)
            sites_freeze(analysis, index - 1, index + 1, FREEZE_SLOT);
    }
}

const Flow *flow_analyse(Arena *arena, const Program *program)
{
    Flow *flow = ARENA_NEW(arena, Flow, 1);
    flow->program = program;
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        memset(flow->interrupts[chip].handlers, 0xFF, sizeof flow->interrupts[chip].handlers);
    Analysis analysis;
    do {
        analysis = (Analysis){.arena = arena, .flow = flow};
        flow->sites.count = flow->nodes.count = 0;
        sites_build(&analysis);
        interrupts_enter(&analysis);
        refs_apply(&analysis);
        memory_seed(&analysis);
        solve_states(&analysis);
        graph_build(&analysis);
    } while (interrupts_find(&analysis));
    pin_orphans(&analysis);
    loops_find(&analysis);
    routines_find(&analysis);
    return flow;
}
