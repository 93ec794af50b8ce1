#include "support/identity.h"

Plan identity_plan(Arena *arena, const Program *program)
{
    Plan plan = {.source = program};
    for (uint32_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.at[i];
        if (item->kind != ITEM_INSN)
            continue;
        StepKind kind = risc_has_value(item->insn) ? STEP_EXPRESSION : STEP_LITERAL;
        VEC_PUSH(arena, plan.steps, (Step){kind, i, i, NO_INDEX, item->insn});
    }
    return plan;
}
