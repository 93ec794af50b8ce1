#include "asm/replay.h"

#include "asm/debug.h"
#include "asm/expression.h"
#include "asm/listing.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/risc_statement.h"
#include "asm/section.h"

/* The operand of an old instruction, or the address of a step. An earlier step may need it before
 * it is reached, so it is filled in later; until then its value is invalid. */
typedef struct SharedFormula {
    Formula formula;
    bool wanted;
} SharedFormula;

typedef struct Replay {
    const Assembly *source;
    const Plan *plan;
    uint32_t item, step;      /* the next of each */
    SharedFormula *operands;  /* for each item of the source */
    SharedFormula *addresses; /* for each step */
    uint32_t *places; /* for each item of the source: how many new items lie before its steps */
} Replay;

static void report_mismatch(Assembler *as)
{
    report_fatal(as, 1, "plan", "the source does not assemble as it did before");
}

static bool note_step(Replay *replay, const Step *step)
{
    uint32_t items = replay->plan->source->items.count;
    if (step->origin != NO_INDEX && step->origin >= items)
        return false;
    if (step->kind == STEP_EXPRESSION) {
        if (step->origin == NO_INDEX || !risc_has_value(step->insn))
            return false;
        replay->operands[step->origin].wanted = true;
    } else if (step->kind == STEP_TARGET) {
        if (step->target >= replay->plan->steps.count ||
            (step->insn.op != RISC_MOVEI && step->insn.op != RISC_JR))
            return false;
        replay->addresses[step->target].wanted = true;
    }
    return true;
}

void replay_open(Assembler *as, const Assembly *source, const Plan *plan)
{
    uint32_t items = plan->source->items.count;
    Replay *replay = as->replay = ARENA_NEW(as->arena, Replay, 1);
    *replay = (Replay){.source = source,
                       .plan = plan,
                       .operands = ARENA_NEW(as->arena, SharedFormula, items),
                       .addresses = ARENA_NEW(as->arena, SharedFormula, plan->steps.count),
                       .places = ARENA_NEW(as->arena, uint32_t, items)};
    if (items != source->program->items.count)
        report_mismatch(as);
    VEC_EACH(const Step, step, plan->steps)
        if (!note_step(replay, step))
            report_mismatch(as);
}

/* The source's next item, if the current statement made it. */
static const Item *expected_item(const Assembler *as)
{
    const Replay *replay = as->replay;
    const Program *program = replay->plan->source;
    bool made_here = !as->stopped && replay->item < program->items.count &&
                     replay->source->item_statements[replay->item] == as->line.number;
    return made_here ? &program->items.at[replay->item] : NULL;
}

bool replay_expects_label(const Assembler *as)
{
    const Item *item = expected_item(as);
    return item && item->kind == ITEM_LABEL;
}

static Item step_item(const Replay *replay, ItemKind kind)
{
    const Step *step = &replay->plan->steps.at[replay->step];
    const Item *items = replay->plan->source->items.at;
    bool is_new = step->origin == NO_INDEX || kind == ITEM_LABEL;
    return (Item){.kind = kind,
                  .frozen = !is_new && items[step->origin].frozen,
                  .inserted = !is_new && items[step->origin].inserted,
                  .origin = is_new ? NO_INDEX : step->origin,
                  .step = replay->step,
                  .stmt = is_new ? NULL : items[step->origin].stmt,
                  .where = items[step->origin == NO_INDEX ? step->before : step->origin].where};
}

static void label_step(Assembler *as, SharedFormula *address)
{
    Trace *trace = trace_label(as);
    trace->item = record_item(as, step_item(as->replay, ITEM_LABEL));
    address->formula.value = section_here(as);
    address->formula.value.trace = trace;
}

static void emit_instruction(Assembler *as, const Step *step)
{
    const Replay *replay = as->replay;
    Formula literal = {.value = value_number(step->insn.immediate)};
    const Formula *formula = step->kind == STEP_EXPRESSION ? &replay->operands[step->origin].formula
                             : step->kind == STEP_TARGET ? &replay->addresses[step->target].formula
                             : step->insn.op == RISC_MOVEI ? &literal
                                                           : NULL;
    risc_emit(as, step->insn, formula);
}

static void emit_step(Assembler *as)
{
    Replay *replay = as->replay;
    const Step *step = &replay->plan->steps.at[replay->step];
    if (replay->addresses[replay->step].wanted)
        label_step(as, &replay->addresses[replay->step]);
    Item item = step_item(replay, step->kind == STEP_PADDING ? ITEM_DATA : ITEM_INSN);
    uint32_t offset = asm_offset(as);
    if (step->kind != STEP_PADDING)
        item.insn = step->insn;
    as->recorder->current = record_item(as, item);
    as->reports.blamed.where = &replay->plan->source->items.at[step->before].where;
    if (step->kind == STEP_PADDING) {
        section_emit(as, RISC_NOP_WORD, 2);
    } else {
        debug_note_place(as, &item.where);
        emit_instruction(as, step);
    }
    listing_add_step(as, as->recorder->current, offset);
    as->reports.blamed = (Site){0};
    as->recorder->current = NO_INDEX;
    as->layout.line_start = asm_offset(as);
}

/* Returns the source's next item, which must be of that kind, after emitting the steps before it.
 */
static const Item *reach(Assembler *as, ItemKind kind)
{
    Replay *replay = as->replay;
    const Item *item = expected_item(as);
    if (!item || item->kind != kind) {
        report_mismatch(as);
        return NULL;
    }
    replay->places[replay->item] = as->recorder->program.items.count;
    for (; replay->step < replay->plan->steps.count; replay->step++) {
        if (replay->plan->steps.at[replay->step].before != replay->item || as->stopped)
            break;
        emit_step(as);
    }
    replay->item++;
    return item;
}

Item replay_item(Assembler *as, ItemKind kind)
{
    uint32_t origin = as->replay->item;
    const Item *old = reach(as, kind);
    Item item = {.kind = kind, .origin = origin, .step = NO_INDEX};
    if (old) {
        item.frozen = old->frozen;
        item.where = old->where;
        item.stmt = old->stmt;
    }
    return item;
}

void replay_instruction(Assembler *as, const Formula *formula)
{
    Replay *replay = as->replay;
    record_begin_block(as);
    listing_drop_line(as);
    const Item *item = expected_item(as);
    if (item && item->inserted)
        reach(as, ITEM_INSN);
    item = expected_item(as);
    if (item && replay->operands[replay->item].wanted) {
        /* An instruction of the other processor may decode here as one with a quick value. */
        Formula implied = {.value = value_number((uint64_t)risc_quick(item->insn))};
        if (!formula && !risc_has_value(item->insn))
            report_mismatch(as);
        replay->operands[replay->item].formula = *expression_keep(as, formula ? formula : &implied);
    }
    reach(as, ITEM_INSN);
}

void replay_close(Assembler *as)
{
    const Replay *replay = as->replay;
    if (replay->item != replay->plan->source->items.count ||
        replay->step != replay->plan->steps.count ||
        as->result->fingerprint != replay->source->fingerprint)
        report_mismatch(as);
    for (uint32_t i = 0; i < replay->item; i++)
        if (replay->operands[i].wanted && replay->operands[i].formula.value.state == VALUE_INVALID)
            report_mismatch(as);
}

static uint32_t first_insn_from(const Program *program, uint32_t index)
{
    while (program->items.at[index].kind != ITEM_INSN)
        if (program->items.at[index++].kind == ITEM_END)
            return NO_INDEX;
    return index;
}

/* The new items that come from each item of the source, as lists in program order. */
typedef struct Copies {
    uint32_t *first; /* for each item of the source */
    uint32_t *next;  /* for each new item */
} Copies;

static Copies find_copies(Assembler *as)
{
    const Program *program = &as->recorder->program;
    uint32_t old_count = as->plan->source->items.count;
    Copies copies = {ARENA_NEW(as->arena, uint32_t, old_count),
                     ARENA_NEW(as->arena, uint32_t, program->items.count)};
    for (uint32_t i = 0; i < old_count; i++)
        copies.first[i] = NO_INDEX;
    for (uint32_t i = program->items.count; i--;) {
        uint32_t origin = program->items.at[i].origin;
        if (origin != NO_INDEX) {
            copies.next[i] = copies.first[origin];
            copies.first[origin] = i;
        }
    }
    return copies;
}

void replay_finish(Assembler *as)
{
    Program *program = &as->recorder->program;
    if (as->stopped)
        return;
    Copies copies = find_copies(as);
    VEC_EACH(const Hint, old, as->plan->source->hints) {
        Hint hint = *old;
        hint.targets.count = hint.targets.capacity = 0;
        VEC_EACH(const uint32_t, label, old->targets)
            VEC_PUSH(as->lasting, hint.targets, copies.first[*label]);
        if (old->item != NO_INDEX &&
            (old->kind == HINT_ALLOW || old->kind == HINT_RARELY || old->kind == HINT_TARGETS)) {
            for (uint32_t i = copies.first[old->item]; i != NO_INDEX; i = copies.next[i]) {
                hint.item = i;
                if (program->items.at[i].kind == ITEM_INSN)
                    VEC_PUSH(as->arena, program->hints, hint);
            }
            continue;
        }
        if (old->item != NO_INDEX)
            hint.item = first_insn_from(program, as->replay->places[old->item]);
        VEC_PUSH(as->arena, program->hints, hint);
    }
}
