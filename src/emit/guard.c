/* The optimizer folds constants into other code, where editing their names would do nothing. Each
 * such expression gets an assertion: one that no instruction has kept, and one that a changed
 * instruction takes from a register, as the count of an unrolled loop is. */
#include "emit/draft.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

/* For each item of the source: whether it is dropped, copied or no longer the same instruction. */
static bool *find_changed(const Draft *draft)
{
    const Program *source = draft->transcript->program;
    bool *changed = ARENA_NEW(draft->arena, bool, source->items.count);
    bool *seen = ARENA_NEW(draft->arena, bool, source->items.count);
    VEC_EACH(const Step, step, draft->plan->steps) {
        if (step->origin == NO_INDEX)
            continue;
        RiscInsn was = source->items.at[step->origin].insn, now = step->insn;
        bool quiet = (was.op == RISC_ADDQ && now.op == RISC_ADDQT) ||
                     (was.op == RISC_SUBQ && now.op == RISC_SUBQT);
        bool other_step =
            step->kind == STEP_LITERAL && was.src != now.src && risc_info(was)->form == FORM_Q1_32;
        changed[step->origin] |= seen[step->origin] || other_step || (was.op != now.op && !quiet);
        seen[step->origin] = true;
    }
    for (uint32_t i = 0; i < source->items.count; i++)
        changed[i] |= !seen[i];
    return changed;
}

static bool loads_constant(RiscInsn insn)
{
    return insn.op == RISC_MOVEI || insn.op == RISC_MOVEQ;
}

/* Follows each constant down the source, through copies and steps, to the instructions that read
 * it. */
static bool *find_folded(const Draft *draft)
{
    const Program *source = draft->transcript->program;
    const bool *changed = find_changed(draft);
    bool *folded = ARENA_NEW(draft->arena, bool, source->items.count);
    uint32_t holds[64]; /* the item whose constant each register has */
    memset(holds, 0xFF, sizeof holds);
    for (uint32_t i = 0; i < source->items.count; i++) {
        RiscInsn insn = source->items.at[i].insn;
        if (source->items.at[i].kind != ITEM_INSN)
            continue;
        RegSet reads = risc_reads(insn), used = reads;
        folded[i] = !draft->outcomes[i].keeps_value;
        /* A constant that is no longer loaded comes from its register, or from the new source. */
        if (folded[i] && loads_constant(insn) && draft->outcomes[i].successor == NO_INDEX)
            used |= risc_writes(insn);
        if (changed[i] && draft->outcomes[i].successor != NO_INDEX)
            used |= risc_reads(draft->planned->items.at[draft->outcomes[i].successor].insn);
        for (; changed[i] && used; used &= used - 1)
            if (holds[bits_lowest(used)] != NO_INDEX)
                folded[holds[bits_lowest(used)]] = true;
        if (risc_writes(insn))
            holds[bits_lowest(risc_writes(insn))] =
                loads_constant(insn)                              ? i
                : bits_count(reads) == 1 && !risc_is_access(insn) ? holds[bits_lowest(reads)]
                                                                  : NO_INDEX;
    }
    return folded;
}

/* The first line above which all the names of an item's value are defined, or NO_INDEX if it has
 * none, or is no plain number. */
static uint32_t first_line_for(const Transcript *transcript, uint32_t item)
{
    const Stmt *stmt = transcript->program->items.at[item].stmt;
    uint32_t line = transcript->item_lines[item], first = NO_INDEX;
    VEC_EACH(const Mention, mention, stmt->mentions) {
        if (mention->span.start - stmt->value.start >= stmt->value.length)
            continue;
        if (!mention->symbol || mention->symbol->role != NAMES_EQUATE ||
            mention->symbol->relocatable)
            return NO_INDEX;
        const Binding *last = transcript_binding(transcript, mention->symbol->name, NO_INDEX);
        if (last && !transcript_binding(transcript, mention->symbol->name, line))
            line = last->line + 1;
        first = line;
    }
    return first;
}

static const char *assertion(const Draft *draft, const Item *item)
{
    Wording wording = wording_of(item);
    uint32_t value =
        item->insn.op == RISC_MOVEI ? item->insn.immediate : (uint32_t)risc_quick(item->insn);
    const Mention *name = item->stmt->mentions.at;
    while (name->span.start < item->stmt->value.start)
        name++;
    if (item->insn.op == RISC_RORQ && tolower((unsigned char)wording.mnemonic.at[2]) == 'l')
        value = 32 - value;
    if (risc_is_indexed(item->insn))
        value *= draft->planned->style->index_scale;
    const char *left =
        arena_printf(draft->arena, name->span.length == wording.value.length ? "%.*s" : "(%.*s)",
                     SLICE(wording.value));
    if (value > INT32_MAX)
        left = arena_printf(draft->arena, "(%s&$FFFFFFFF)", left);
    return arena_printf(draft->arena, value < 4096 ? "%s = %u" : "%s = $%X", left, (unsigned)value);
}

static int compare_texts(const void *left, const void *right)
{
    const Guard *a = left, *b = right;
    int order = strcmp(a->text, b->text);
    return order ? order : (a->item > b->item) - (a->item < b->item);
}

static int compare_lines(const void *left, const void *right)
{
    const Guard *a = left, *b = right;
    return a->next != b->next ? (a->next > b->next) - (a->next < b->next) : compare_texts(a, b);
}

void draft_guard(Draft *draft)
{
    const Program *source = draft->transcript->program;
    bool *folded = find_folded(draft);
    uint32_t kept = 0;
    VEC_EACH(const Ref, ref, source->refs)
        if (ref->use == USE_OPERAND && ref->shape != SHAPE_NUMBER)
            folded[ref->user] = false;
    for (uint32_t i = 0; i < source->items.count; i++) {
        const Item *item = &source->items.at[i];
        if (!folded[i] || draft->unguarded[i] || item->inserted || item->insn.op == RISC_JR)
            continue;
        uint32_t next = first_line_for(draft->transcript, i);
        if (next != NO_INDEX)
            VEC_PUSH(draft->arena, draft->guards, (Guard){i, next, .text = assertion(draft, item)});
    }
    if (!draft->guards.count)
        return;
    Guard *guards = draft->guards.at;
    qsort(guards, draft->guards.count, sizeof *guards, compare_texts);
    for (uint32_t i = 0; i < draft->guards.count; i++)
        if (!kept || strcmp(guards[kept - 1].text, guards[i].text) != 0)
            guards[kept++] = guards[i];
    draft->guards.count = kept;
    qsort(guards, kept, sizeof *guards, compare_lines);
}
