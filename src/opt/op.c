#include "opt/op.h"

void op_rewrite(Op *op, RiscInsn insn)
{
    op->insn = insn;
    op->reads = risc_reads(insn);
    op->writes = risc_writes(insn);
    op->uses = (uint8_t)((op->uses & ~STATE_FLAGS) | (risc_flags_read(insn) ? STATE_FLAGS : 0));
    op_set_flags_live(op, op->flags_live);
}

void op_set_flags_live(Op *op, unsigned flags)
{
    op->flags_live = (uint8_t)flags;
    op->changes = (uint8_t)((op->changes & ~STATE_FLAGS) | (flags && op_sets_flags(op)));
}

Op op_make(const Facts *facts, RiscInsn insn, const Op *model)
{
    Op op = {.site = NO_INDEX, .target = NO_INDEX, .home = NO_INDEX};
    const RiscInfo *info = risc_info(insn);
    if (model) {
        op.site = model->site;
        op.home = model->home;
        op.rank = model->rank;
        op.flags_live = model->flags_live;
    }
    op_rewrite(&op, insn);
    if (facts->has_sat32s && info->effects & EFFECT_RACC)
        op.uses |= STATE_ACCUMULATOR;
    if (facts->has_sat32s && info->effects & EFFECT_WACC)
        op.changes |= STATE_ACCUMULATOR;
    if (info->unit == UNIT_DIV)
        op.changes |= STATE_DIVIDER;
    if (op.site != NO_INDEX && facts->flow->sites.at[op.site].shared & (op.reads | op.writes))
        op.changes |= STATE_SHARED;
    return op;
}

static unsigned access_traits(const Facts *facts, const Site *site)
{
    const Access *access = &site->access;
    bool load = risc_info(site->insn)->unit == UNIT_LOAD;
    unsigned traits = load ? OP_LOAD : OP_STORE;
    if (access->may_be_external)
        traits |= access->may_be_local ? OP_FAR : OP_FAR | OP_EXTERNAL;
    /* Every external load overwrites HIDATA. */
    if (access->plain && !(facts->has_hidata && access->may_be_external))
        traits |= OP_PLAIN;
    if (access->may_be_control)
        traits |= OP_BARRIER;
    if (access->may_be_control && (access->control < 0 || access->control >= CONTROL_HIDATA))
        traits |= OP_CONTROL;
    return traits;
}

Op op_from_site(const Facts *facts, uint32_t site)
{
    const Site *at = &facts->flow->sites.at[site];
    Op op = op_make(facts, at->insn, &(Op){.site = site, .home = NO_INDEX, .rank = site});
    if (risc_is_access(at->insn)) {
        op.traits |= (uint16_t)access_traits(facts, at);
        op.uses |= STATE_SHARED;
    }
    if (at->insn.op == RISC_MMULT || at->freeze == FREEZE_DATA)
        op.traits |= OP_BARRIER;
    if (facts->symbolic[site])
        op.traits |= OP_SYMBOLIC;
    return op;
}

static bool has_fixed_offset(RiscInsn insn)
{
    return !risc_is_indexed(insn) || !(risc_info(insn)->effects & EFFECT_RS);
}

static bool are_apart(const Facts *facts, const Op *a, const Op *b)
{
    const Site *first = &facts->flow->sites.at[a->site], *second = &facts->flow->sites.at[b->site];
    Reach x = facts->reaches[a->site], y = facts->reaches[b->site];
    if (first->access.may_be_local != second->access.may_be_local)
        return true;
    if (first->access.apart >> risc_base(second->insn) & 1 &&
        second->access.apart >> risc_base(first->insn) & 1)
        return true;
    if (risc_base(a->insn) == risc_base(b->insn) && has_fixed_offset(a->insn) &&
        has_fixed_offset(b->insn))
        return (risc_is_indexed(a->insn) ? risc_quick(a->insn) : 0) !=
               (risc_is_indexed(b->insn) ? risc_quick(b->insn) : 0);
    return (x.high | 3) < y.low || (y.high | 3) < x.low;
}

bool op_accesses_commute(const Facts *facts, const Op *first, const Op *second)
{
    bool far_store = second->traits & OP_STORE && second->traits & OP_FAR;
    if (first->traits & OP_GUARD && far_store)
        return false;
    if (!(first->traits & OP_ACCESS))
        return true;
    unsigned both = first->traits & second->traits;
    if (!(both & OP_PLAIN) || both & OP_STORE)
        return false;
    /* Copies of one load keep their order, since the checker has little else to pair them by. */
    if (both & OP_LOAD)
        return first->site != second->site;
    if (both & OP_FAR && flow_chip(facts->flow, first->site) == CHIP_DSP)
        return false;
    /* A load may rise above a store, and so sink back, but no further. */
    bool rose = !((first->traits | second->traits) & OP_ROAMED) && first->home == second->home &&
                first->rank > second->rank;
    if (first->traits & OP_LOAD && !rose)
        return false;
    return are_apart(facts, first, second);
}

bool op_is_pure(const Op *op)
{
    return !(op->traits & (OP_ACCESS | OP_BARRIER | OP_GUARD)) && !(op->changes & ~STATE_FLAGS) &&
           !risc_is_jump(op->insn) && !op_is_glued(op) && op->insn.op != RISC_RESMAC;
}

bool op_same(const Op *a, const Op *b)
{
    if (a->insn.op != b->insn.op || a->insn.src != b->insn.src || a->insn.dst != b->insn.dst ||
        a->insn.immediate != b->insn.immediate || a->target != b->target ||
        (a->traits ^ b->traits) & ~OP_ROAMED || a->changes != b->changes)
        return false;
    return a->site == b->site || a->target != NO_INDEX || !(a->traits & (OP_SYMBOLIC | OP_ACCESS));
}
