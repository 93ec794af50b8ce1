/* Routines, and the hints that hold to the end of one. */
#include "flow/analysis.h"

static bool is_fallen_into(const Flow *flow, uint32_t site)
{
    uint32_t node = flow->sites.at[site].node;
    if (node == NO_INDEX)
        return false;
    VEC_EACH(const FlowEdge, edge, flow->nodes.at[node].in)
        if (edge->kind == EDGE_FALL)
            return true;
    return flow->nodes.at[node].sites.at[0] != site;
}

static void start_routine(Analysis *analysis, uint32_t site, const char *name)
{
    Flow *flow = analysis->flow;
    FlowRoutine *last = flow->routines.count ? &flow->routines.at[flow->routines.count - 1] : NULL;
    if (last && last->first == site) {
        last->name = last->name ? last->name : name;
        return;
    }
    if (last && last->end > site)
        last->end = site;
    uint32_t end = sites_end(analysis, site_at(analysis, site)->block);
    if (site < end)
        VEC_PUSH(analysis->arena, flow->routines, (FlowRoutine){name, site, end});
}

static void apply_promise(Site *site, const Hint *hint)
{
    bool through = risc_is_access(site->insn) && hint->registers >> risc_base(site->insn) & 1;
    Access *access = &site->access;
    if (hint->kind == HINT_SCRATCH) {
        site->scratch |= hint->registers;
    } else if (through && hint->kind == HINT_NOALIAS) {
        access->apart |= hint->registers & ~(1U << risc_base(site->insn));
    } else if (through && !(access->may_be_control && value_is_narrow(access->address))) {
        access->plain = true;
        access->may_be_control = false;
        access->may_be_local = hint->kind == HINT_LOCAL;
        access->may_be_external = hint->kind == HINT_EXTERNAL;
    }
}

static void apply_promises(Flow *flow)
{
    VEC_EACH(const Hint, hint, flow->program->hints) {
        if (hint->item == NO_INDEX || hint->kind < HINT_LOCAL || hint->kind > HINT_SCRATCH)
            continue;
        uint32_t first = flow->item_sites[hint->item], routine = flow->sites.at[first].routine;
        for (uint32_t site = first; routine != NO_INDEX && site < flow->routines.at[routine].end;
             site++)
            if (flow->sites.at[site].runs)
                apply_promise(&flow->sites.at[site], hint);
    }
}

void routines_find(Analysis *analysis)
{
    Flow *flow = analysis->flow;
    VEC_EACH(const Block, block, flow->program->blocks) {
        uint32_t first = flow->item_sites[block->first];
        start_routine(analysis, first, NULL);
        for (uint32_t i = block->first; i < block->end; i++) {
            const Item *item = &flow->program->items.at[i];
            uint32_t site = flow->item_sites[i];
            if (item->kind != ITEM_LABEL || !item->name || !flow->sites.at[site].starts)
                continue;
            if (item->exported ||
                (item->name[0] != '.' && (site == first || !is_fallen_into(flow, site))))
                start_routine(analysis, site, item->name);
        }
    }
    for (uint32_t i = 0; i < flow->routines.count; i++)
        for (uint32_t site = flow->routines.at[i].first; site < flow->routines.at[i].end; site++)
            flow->sites.at[site].routine = i;
    apply_promises(flow);
}
