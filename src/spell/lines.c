#include "spell/lines.h"

#include "spell/match.h"

static bool is_same_run(const Item *a, const Item *b)
{
    return a->kind == ITEM_DATA && b->kind == ITEM_DATA &&
           (a->step == NO_INDEX) == (b->step == NO_INDEX);
}

/* A run of data, or of padding, is one line. */
const char *spell_code(Arena *arena, const Program *spelled, uint32_t index)
{
    const Item *item = &spelled->items.at[index];
    unsigned bytes = 0;
    if (item->kind == ITEM_INSN)
        return arena_printf(arena, "%.*s", STMT_TEXT(item->stmt, code));
    if (item->kind == ITEM_LABEL && item->name)
        return arena_printf(arena, "%s:", item->name);
    if (item->kind == ITEM_ALIGN)
        return arena_printf(arena, "(aligned to %u)", (unsigned)item->alignment);
    if (item->kind != ITEM_DATA || (index && is_same_run(item - 1, item)))
        return NULL;
    for (const Item *next = item; is_same_run(item, next); next++)
        bytes += next->size;
    return arena_printf(arena, "(%u bytes of %s)", bytes,
                        item->step == NO_INDEX ? "data" : "padding");
}

static Slice target_name(Arena *arena, const Program *program, uint32_t item)
{
    const char *name = match_label_name(program, item);
    return slice_of(name ? name
                         : arena_printf(arena, "$%06X", (unsigned)program->items.at[item].address));
}

const Program *spell_program(Arena *arena, const Program *program, const Plan *plan)
{
    const Speller *speller = speller_open(arena, plan ? plan->source : program);
    const uint32_t *holders = plan ? match_steps(arena, program, plan->steps.count) : NULL;
    Program *spelled = arena_copy(arena, program, sizeof *program);
    spelled->items.at = arena_copy(arena, program->items.at, program->items.count * sizeof(Item));
    for (uint32_t i = 0; i < program->items.count; i++) {
        Item *item = &spelled->items.at[i];
        if (item->kind != ITEM_INSN)
            continue;
        const Step *step = plan ? &plan->steps.at[item->step] : NULL;
        Wording wording = step ? speller_step(speller, step) : wording_of(item);
        if (step && step->kind == STEP_TARGET)
            wording.value = target_name(arena, program, holders[step->target]);
        if (!step || step->origin != NO_INDEX)
            speller_name_arguments(speller, step ? step->origin : i, item->insn, &wording);
        if (item->inserted && item->insn.op == RISC_NOP)
            wording.tail = slice_of(" ; inserted by the assembler");
        if (!wording.code.length) {
            Stmt stmt = wording_statement(arena, program->style, &wording, item);
            item->stmt = arena_copy(arena, &stmt, sizeof stmt);
            item->where = stmt.where;
        }
    }
    return spelled;
}

const char *spell_comment(Arena *arena, const Item *item)
{
    if (item->kind != ITEM_INSN)
        return "";
    const Stmt *stmt = item->stmt;
    uint32_t end = stmt->code.start + stmt->code.length;
    Slice comment = slice_trimmed((Slice){stmt->where.text + end, stmt->where.length - end});
    return arena_printf(arena, "%.*s", SLICE(comment));
}
