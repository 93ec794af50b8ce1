#include "support/shuffle.h"

#include <string.h>

#include "support/identity.h"
#include "support/random_program.h"

enum { REACH = 10 }; /* steps */

void plan_insert(Arena *arena, Plan *plan, uint32_t index, Step step)
{
    step.before = plan->steps.at[index].before;
    VEC_PUSH(arena, plan->steps, step);
    memmove(plan->steps.at + index + 1, plan->steps.at + index,
            (plan->steps.count - 1 - index) * sizeof step);
    plan->steps.at[index] = step;
    VEC_EACH(Step, other, plan->steps)
        other->target += other->kind == STEP_TARGET && other->target >= index;
}

void plan_remove(Plan *plan, uint32_t index)
{
    memmove(plan->steps.at + index, plan->steps.at + index + 1,
            (--plan->steps.count - index) * sizeof(Step));
    VEC_EACH(Step, other, plan->steps)
        other->target -= other->kind == STEP_TARGET && other->target >= index && other->target;
}

void plan_move(Arena *arena, Plan *plan, uint32_t from, uint32_t to)
{
    plan_insert(arena, plan, to, plan->steps.at[from]);
    plan_remove(plan, from + (to <= from));
}

static void edit(Arena *arena, Plan *plan, Dice *dice)
{
    const Item *items = plan->source->items.at;
    uint32_t at = dice_roll(dice, plan->steps.count),
             near = at + dice_roll(dice, 2 * REACH) - REACH;
    Step *step = &plan->steps.at[at];
    if (near >= plan->steps.count ||
        items[plan->steps.at[near].before].block != items[step->before].block)
        return;
    uint32_t kind = dice_roll(dice, 8);
    if (kind < 3) {
        plan_move(arena, plan, at, near);
    } else if (kind == 3) {
        plan_insert(arena, plan, near, *step);
    } else if (kind == 4 && plan->steps.count > 1) {
        plan_remove(plan, at);
    } else if (kind == 5) {
        plan_insert(
            arena, plan, at,
            (Step){
                near % 2 ? STEP_PADDING : STEP_LITERAL, 0, NO_INDEX, NO_INDEX, {.op = RISC_NOP}});
    } else if (step->insn.op == RISC_JR || step->insn.op == RISC_MOVEI) {
        step->kind = STEP_TARGET;
        step->target = near;
    } else if (risc_writes(step->insn)) {
        step->insn.dst = (uint8_t)dice_roll(dice, 32);
    }
}

Plan shuffled_plan(Arena *arena, const Program *program, uint32_t seed, unsigned edits)
{
    Plan plan = identity_plan(arena, program);
    Dice dice = {seed};
    while (edits-- && plan.steps.count)
        edit(arena, &plan, &dice);
    /* No source can have a movei behind a jump: the assembler would put a nop between. */
    bool jumped = false;
    for (uint32_t i = 0; i < plan.steps.count; i++) {
        if (jumped && plan.steps.at[i].insn.op == RISC_MOVEI)
            plan_insert(arena, &plan, i,
                        (Step){STEP_LITERAL, 0, NO_INDEX, NO_INDEX, {.op = RISC_NOP}});
        if (plan.steps.at[i].kind != STEP_PADDING)
            jumped = risc_is_jump(plan.steps.at[i].insn);
    }
    return plan;
}
