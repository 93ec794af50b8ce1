/* Sums up the survey for the optimizer. No proof depends on this. */
#include "check/contract/contract.h"

static void caution_steps(const Proof *proof, const Node *node, Caution *items)
{
    const Run *run = &node->runs[OLD];
    const Facts *facts = &proof->facts[node->chip];
    VEC_EACH(const Executed, step, run->trace) {
        Caution *caution = &items[step->item];
        const Event *event = step->event == NO_INDEX ? NULL : &run->events.at[step->event];
        if (facts->interrupts && !node->in_handler)
            caution->shared |= check_in_banks(step->banks, facts->handler_writes | facts->watched);
        caution->controls |= step->reach & REACH_NAMED;
        caution->roams |= event && event->kind < EVENT_MMULT && event->where.regions & REGION_OTHER;
        caution->either_bank |= step->banks == (BANK_0 | BANK_1);
        caution->local |= !step->external;
        caution->external |= step->external;
        caution->switches |= step->switches;
    }
    if (run->end.kind == END_STOP)
        items[run->end.item].stops = true;
}

Cautions check_sum_up(Arena *arena, const Survey *survey)
{
    const Proof *proof = survey->proof;
    const Code *code = &proof->code[OLD];
    Cautions cautions = {.items = ARENA_NEW(arena, Caution, code->program->items.count)};
    VEC_EACH(Node *const, each, proof->nodes) {
        const Node *node = *each;
        Caution *start = &cautions.items[node->item];
        if (node->is_entry && node->position[OLD] == code->about[node->item].position)
            *(node->in_handler ? &start->handler_entry : &start->main_entry) = true;
        if (node->reached)
            caution_steps(proof, node, cautions.items);
    }
    for (uint32_t item = 0; item < code->program->items.count; item++) {
        cautions.items[item].flag = code->about[item].is_flag;
        cautions.items[item].observed = survey->items[item].observed;
        cautions.items[item].returned_to = survey->items[item].returned_to;
        cautions.items[item].buffer = survey->items[item].buffer;
        cautions.items[item].written = code->about[item].patched & PATCHED_OPCODE;
        cautions.items[item].obscure = proof->opaque[code->items[item].block];
    }
    for (Chip chip = 0; chip < CHIP_COUNT; chip++) {
        const Facts *facts = &proof->facts[chip];
        cautions.loading[chip] = (uint32_t)survey->chips[chip].loading;
        cautions.handlers[chip].on = facts->interrupts;
        cautions.handlers[chip].writes = facts->handler_writes;
        cautions.handlers[chip].clobbers = facts->clobbers;
        cautions.handlers[chip].watched = facts->watched;
        cautions.handlers[chip].channels = facts->channels;
    }
    return cautions;
}
