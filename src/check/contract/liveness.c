/* Backward liveness over the verified nodes of the source, by Kildall's worklist algorithm. The
 * kinds other than LIVE_USED are strong liveness: an instruction reads only if it is live itself.
 */
#include "check/contract/contract.h"

static const Slots everything = {UINT64_MAX, SLOT_BIT(SLOT_COUNT) - 1};

static Slots defined_by(const Executed *step)
{
    const RiscInfo *info = risc_info(step->insn);
    Slots slots = {risc_writes(step->insn), 0};
    if (info->sets != SETS_KEPT || (info->unit == UNIT_STORE && step->reach == REACH_FLAGS))
        slots.rest |= FLAG_SLOTS;
    if (info->unit == UNIT_DIV)
        slots.rest |= SLOT_BIT(SLOT_REMAIN);
    if (info->effects & EFFECT_WACC)
        slots.rest |= SLOT_BIT(SLOT_TOP) | SLOT_BIT(SLOT_SUM);
    if (step->insn.op == RISC_LOADP || (info->unit == UNIT_STORE && step->reach == REACH_HIDATA))
        slots.rest |= SLOT_BIT(SLOT_HIDATA);
    return slots;
}

static Slots read_by(const Run *run, const Executed *step)
{
    const RiscInfo *info = risc_info(step->insn);
    unsigned loads = info->unit == UNIT_LOAD ? step->reach : 0;
    Slots slots = {risc_reads(step->insn), risc_flags_read(step->insn)};
    if (info->unit == UNIT_MMULT)
        slots.registers |= run->events.at[step->event].touched;
    if (info->sets == SETS_DISPUTED || loads & REACH_FLAGS)
        slots.rest |= FLAG_SLOTS;
    if (loads & REACH_DIVIDE)
        slots.rest |= SLOT_BIT(SLOT_REMAIN);
    if (info->effects & EFFECT_RACC || loads & REACH_MACHI)
        slots.rest |= step->insn.op == RISC_RESMAC ? SLOT_BIT(SLOT_SUM)
                                                   : SLOT_BIT(SLOT_TOP) | SLOT_BIT(SLOT_SUM);
    if (step->insn.op == RISC_STOREP || loads & REACH_HIDATA)
        slots.rest |= SLOT_BIT(SLOT_HIDATA);
    return slots;
}

static void add(Slots *slots, Slots more)
{
    slots->registers |= more.registers;
    slots->rest |= more.rest;
}

static Slots before_step(Proof *proof, Liveness kind, const Executed *step, Slots live)
{
    const Run *run = &proof->node->runs[OLD];
    Slots defined = defined_by(step), read = read_by(run, step);
    bool accesses = risc_is_access(step->insn), jumps = risc_is_jump(step->insn);
    bool stops = step->event != NO_INDEX && run->events.at[step->event].may_stop;
    if (step->switches)
        live.registers |= check_other_bank(live.registers);
    bool counts = live.registers & defined.registers || live.rest & defined.rest;
    if (kind == LIVE_DECIDING && jumps)
        read.registers = 0;
    counts = kind == LIVE_DECIDING ? jumps || (counts && !accesses)
                                   : kind == LIVE_USED || counts || accesses || jumps;
    live.registers &= ~defined.registers;
    live.rest &= ~defined.rest;
    if (counts)
        add(&live, read);
    if (kind == LIVE_NEEDED && stops)
        add(&live, everything);
    if (kind == LIVE_USED && check_unit(step) == UNIT_STORE &&
        ((stops && step->reach == REACH_CTRL) ||
         (step->reach & REACH_FLAGS &&
          run->events.at[step->event].yield.ones & chip_maps[proof->space.chip].enables &&
          !check_resumes(proof, false))))
        live.rest |= LIVE_OTHER_EXIT;
    return live;
}

static Slots run_backwards(Proof *proof, Node *node, Liveness kind, const Slots *live_in,
                           Survey *survey, StepVisitor *visit)
{
    const Run *run = &node->runs[OLD];
    Slots live = {0};
    check_focus(proof, node);
    VEC_EACH(Edge, edge, node->edges)
        if (edge->to)
            add(&live, live_in[edge->to->index]);
    if (node->leaves && kind == LIVE_NEEDED)
        live = everything;
    if (node->leaves && kind == LIVE_USED)
        live.rest |= check_resumes(proof, true) ? LIVE_RESUME : LIVE_OTHER_EXIT;
    for (uint32_t n = run->trace.count; n-- > 0;) {
        if (visit)
            visit(survey, &run->trace.at[n], live);
        live = before_step(proof, kind, &run->trace.at[n], live);
    }
    return live;
}

Slots *check_solve_liveness(Proof *proof, Liveness kind)
{
    Slots *live_in = ARENA_NEW(proof->round, Slots, proof->nodes.count);
    bool *queued = ARENA_NEW(proof->round, bool, proof->nodes.count);
    VEC(Node *) stack = {0};
    VEC_EACH(Node *, node, proof->nodes) {
        queued[(*node)->index] = (*node)->reached;
        if ((*node)->reached)
            VEC_PUSH(proof->round, stack, *node);
    }
    while (stack.count) {
        Node *node = stack.at[--stack.count];
        Slots live = run_backwards(proof, node, kind, live_in, NULL, NULL);
        bool grew = live.registers != live_in[node->index].registers ||
                    live.rest != live_in[node->index].rest;
        live_in[node->index] = live;
        queued[node->index] = false;
        VEC_EACH(const Edge *, inlet, node->inlets) {
            Node *from = (*inlet)->from;
            if (grew && !queued[from->index])
                VEC_PUSH(proof->round, stack, from);
            queued[from->index] |= grew;
        }
    }
    return live_in;
}

void check_visit_steps(Survey *survey, Liveness kind, const Slots *live_in, StepVisitor *visit)
{
    VEC_EACH(Node *, node, survey->proof->nodes)
        if ((*node)->reached)
            run_backwards(survey->proof, *node, kind, live_in, survey, visit);
}
