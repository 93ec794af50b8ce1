/* What the dependences need to know about the program as a whole. */
#include "opt/op.h"

static void note_site(Facts *facts, uint32_t index)
{
    const Site *site = &facts->flow->sites.at[index];
    const Access *access = &site->access;
    facts->has_sat32s |= site->insn.op == RISC_SAT32S;
    facts->has_mmult |= site->insn.op == RISC_MMULT;
    facts->has_hidata |= risc_info(site->insn)->width == 8 ||
                         (flow_chip(facts->flow, index) == CHIP_GPU && access->may_be_control &&
                          access->control == CONTROL_HIDATA);
    facts->symbolic[index] |= facts->flow->program->items.at[site->item].relocated;
    facts->reaches[index] = (Reach){access->low, access->high};
    /* Without an origin, the addresses of labels are only assumed. */
    if (access->address.traits & TRAIT_MOVES &&
        !facts->flow->program->blocks.at[site->block].has_origin)
        facts->reaches[index] = (Reach){0, UINT32_MAX};
}

void facts_gather(Arena *arena, const Flow *flow, Facts *facts)
{
    *facts = (Facts){.flow = flow,
                     .reaches = ARENA_NEW(arena, Reach, flow->sites.count),
                     .symbolic = ARENA_NEW(arena, bool, flow->sites.count)};
    VEC_EACH(const Ref, ref, flow->program->refs)
        if (ref->use == USE_OPERAND && ref->shape != SHAPE_NUMBER)
            facts->symbolic[flow->item_sites[ref->user]] = true;
    for (uint32_t site = 0; site < flow->sites.count; site++)
        if (flow->sites.at[site].runs)
            note_site(facts, site);
}
