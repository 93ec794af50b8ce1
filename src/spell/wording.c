#include "spell/wording.h"

#include <ctype.h>
#include <string.h>

#include "base/bytes.h"
#include "base/search.h"

enum {
    NEIGHBOURS = 24,   /* items on each side that may lend a register its name */
    RECENT_NAMES = 64, /* of a register, among which one that still holds is sought */
};

Slice slice_of(const char *text)
{
    return (Slice){text, (uint32_t)strlen(text)};
}

Slice slice_trimmed(Slice slice)
{
    while (slice.length && isspace((unsigned char)slice.at[slice.length - 1]))
        slice.length--;
    while (slice.length && isspace((unsigned char)*slice.at))
        slice.at++, slice.length--;
    return slice;
}

bool slice_is(Slice slice, const char *text)
{
    return strlen(text) == slice.length && (!slice.length || !memcmp(text, slice.at, slice.length));
}

static Slice part_of(const Stmt *stmt, TextSpan span)
{
    return (Slice){stmt->where.text + span.start, span.length};
}

Wording wording_of(const Item *item)
{
    const Stmt *stmt = item->stmt;
    if (item->kind != ITEM_INSN || item->inserted || !stmt)
        return (Wording){0};
    uint32_t end = stmt->code.start + stmt->code.length;
    Slice gap = part_of(stmt, (TextSpan){stmt->operation.start + stmt->operation.length, 0});
    while (stmt->operation.length + gap.length < stmt->code.length &&
           isblank((unsigned char)gap.at[gap.length]))
        gap.length++;
    return (Wording){.code = part_of(stmt, stmt->code),
                     .mnemonic = part_of(stmt, stmt->operation),
                     .gap = gap,
                     .source = part_of(stmt, stmt->source),
                     .destination = part_of(stmt, stmt->destination),
                     .base = part_of(stmt, stmt->base),
                     .condition = part_of(stmt, stmt->condition),
                     .value = part_of(stmt, stmt->value),
                     .tail = part_of(stmt, (TextSpan){end, stmt->where.length - end})};
}

void wording_replace(Wording *wording, Slice *part, Slice text)
{
    if (part->length != text.length || (text.length && memcmp(part->at, text.at, text.length) != 0))
        wording->code = (Slice){0};
    *part = text;
}

static unsigned destination_of(RiscInsn insn)
{
    return insn.dst + (risc_info(insn)->effects & EFFECT_OTHER_D ? 32U : 0);
}

static unsigned source_of(RiscInsn insn)
{
    return insn.src + (risc_info(insn)->effects & EFFECT_OTHER_S ? 32U : 0);
}

static Slice register_in(const Wording *wording, RiscInsn insn, unsigned reg)
{
    if (wording->destination.length && destination_of(insn) == reg)
        return wording->destination;
    if (wording->source.length && source_of(insn) == reg)
        return wording->source;
    return wording->base.length && risc_base(insn) == reg ? wording->base : (Slice){0};
}

const Speller *speller_open(Arena *arena, const Program *program)
{
    Speller *speller = ARENA_NEW(arena, Speller, 1);
    *speller = (Speller){.arena = arena, .program = program};
    VEC_EACH(const RegisterName, name, program->register_names)
        VEC_PUSH(arena, speller->names[name->reg], name);
    return speller;
}

/* The latest name of a register that holds at an item. */
static Slice name_in_force(const Speller *speller, uint32_t item, unsigned reg)
{
    const RegisterName *const *names = speller->names[reg].at;
    uint32_t end;
    LOWER_BOUND(end, 0, speller->names[reg].count, names[end]->first <= item);
    for (uint32_t back = 1; back <= end && back <= RECENT_NAMES; back++)
        if (item < names[end - back]->end)
            return slice_of(names[end - back]->name);
    return (Slice){0};
}

/* Whether a part of a statement, or with NULL any of it, is the user's name for a register. */
static bool is_register_name(const Stmt *stmt, const char *part)
{
    VEC_EACH(const Mention, mention, stmt->mentions)
        if (mention->symbol && mention->symbol->role == NAMES_REGISTER &&
            (!part || part == stmt->where.text + mention->span.start))
            return true;
    return false;
}

void speller_name_arguments(const Speller *speller, uint32_t item, RiscInsn insn, Wording *wording)
{
    const Stmt *stmt = speller->program->items.at[item].stmt;
    Slice *parts[] = {&wording->destination, &wording->source, &wording->base};
    const unsigned registers[] = {destination_of(insn), source_of(insn), risc_base(insn)};
    if (!stmt || stmt->as_written == stmt->where.length)
        return;
    const TextSpan spans[] = {stmt->destination, stmt->source, stmt->base};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i]->length || spans[i].start + spans[i].length <= stmt->as_written ||
            is_register_name(stmt, parts[i]->at))
            continue;
        Slice name = name_in_force(speller, item, registers[i]);
        if (name.length)
            wording_replace(wording, parts[i], name);
    }
}

static Slice name_in(const Program *program, uint32_t item, unsigned reg)
{
    if (item >= program->items.count)
        return (Slice){0};
    Wording wording = wording_of(&program->items.at[item]);
    return register_in(&wording, program->items.at[item].insn, reg);
}

/* A register may have many names, so the nearest instruction that uses it chooses. */
static Slice name_near(const Speller *speller, uint32_t item, unsigned reg)
{
    const Stmt *stmt = speller->program->items.at[item].stmt;
    Slice name = {0};
    for (uint32_t distance = 0; distance <= NEIGHBOURS && !name.length; distance++) {
        name = name_in(speller->program, item - distance, reg);
        if (!name.length)
            name = name_in(speller->program, item + distance, reg);
    }
    return !name.length && stmt && is_register_name(stmt, NULL) ? name_in_force(speller, item, reg)
                                                                : name;
}

static Slice mnemonic_like(Arena *arena, RiscInsn insn, Slice model)
{
    Slice mnemonic = slice_of(risc_info(insn)->mnemonic);
    if (!model.length || !isupper((unsigned char)*model.at))
        return mnemonic;
    char *upper = arena_string(arena, mnemonic.at, mnemonic.length);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return slice_of(upper);
}

static uint32_t constant_of(RiscInsn insn)
{
    return insn.op == RISC_MOVEI ? insn.immediate : (uint32_t)risc_quick(insn);
}

/* Whether the step has the value that its origin's expression gives. A rolq is recorded as the rorq
 * that it stands for, so its expression suits no other instruction. */
static bool keeps_value(const Step *step, RiscInsn was)
{
    if (step->kind == STEP_TARGET || (was.op == RISC_RORQ && step->insn.op != RISC_RORQ))
        return false;
    return step->kind == STEP_EXPRESSION ||
           (was.op != RISC_JR && constant_of(was) == constant_of(step->insn));
}

static void name_registers(const Speller *speller, uint32_t near, RiscInsn insn, Wording *named)
{
    RiscForm form = risc_info(insn)->form;
    if (form != FORM_NONE && !risc_is_jump(insn))
        named->destination = name_near(speller, near, destination_of(insn));
    if (!risc_has_value(insn) && (form == FORM_REG_REG || form >= FORM_LOAD))
        named->source = name_near(speller, near, source_of(insn));
    if (risc_is_indexed(insn))
        named->base = name_near(speller, near, risc_base(insn));
}

Wording speller_step(const Speller *speller, const Step *step)
{
    uint32_t near = step->origin == NO_INDEX ? step->before : step->origin;
    const Wording model = wording_of(&speller->program->items.at[near]);
    RiscInsn insn = step->insn, was = speller->program->items.at[near].insn;
    bool is_form = step->origin != NO_INDEX && model.code.length;
    bool same_value =
        is_form && risc_has_value(insn) && risc_has_value(was) && keeps_value(step, was);
    if (is_form && insn.op == was.op && insn.dst == was.dst &&
        (risc_has_value(insn) ? same_value : insn.src == was.src))
        return model;

    Wording wording = {.mnemonic = mnemonic_like(speller->arena, insn, model.mnemonic),
                       .gap = model.gap};
    name_registers(speller, near, insn, &wording);
    if (!is_form)
        return wording;
    wording.tail = model.tail;
    if (same_value)
        wording.value = model.value;
    if (same_value && insn.op == was.op)
        wording.mnemonic = model.mnemonic;
    if (risc_is_jump(insn) && risc_is_jump(was) && insn.dst == was.dst)
        wording.condition = model.condition;
    return wording;
}

/* A statement as it is being written. */
typedef struct Scribe {
    Arena *arena;
    const Style *style;
    RiscInsn insn;
    Stmt stmt;
    Bytes text;
} Scribe;

static TextSpan put(Scribe *scribe, Slice text)
{
    bytes_append(scribe->arena, &scribe->text, text.at, text.length);
    return (TextSpan){scribe->text.count - text.length, text.length};
}

static void put_sign(Scribe *scribe, const char *sign)
{
    put(scribe, slice_of(sign));
}

static TextSpan put_register(Scribe *scribe, Slice name, unsigned number)
{
    if (!name.length)
        return put(scribe, slice_of(arena_printf(scribe->arena, "r%u", number)));
    SourceSymbol symbol = {arena_string(scribe->arena, name.at, name.length), NAMES_REGISTER,
                           .known = true, .value = number};
    TextSpan span = put(scribe, name);
    VEC_PUSH(scribe->arena, scribe->stmt.mentions,
             (Mention){span, MENTION_USE, arena_copy(scribe->arena, &symbol, sizeof symbol)});
    return span;
}

static const char *number_text(const Scribe *scribe)
{
    RiscInsn insn = scribe->insn;
    int quick = insn.op == RISC_MOVEI ? 0 : (int)risc_quick(insn);
    if (insn.op == RISC_JR)
        return arena_printf(scribe->arena, "%s%+d", scribe->style->here ? scribe->style->here : "*",
                            2 + 2 * quick);
    if (insn.op == RISC_MOVEI)
        return arena_printf(scribe->arena, insn.immediate < 256 ? "%u" : "$%X",
                            (unsigned)insn.immediate);
    return arena_printf(scribe->arena, "%d",
                        risc_is_indexed(insn) ? quick * (int)scribe->style->index_scale : quick);
}

static void put_condition(Scribe *scribe, Slice written)
{
    unsigned code = scribe->insn.dst;
    const char *name = style_condition_name(scribe->style, code);
    if (!written.length && code == CONDITION_ALWAYS)
        return;
    if (!written.length)
        written = slice_of(name ? name : arena_printf(scribe->arena, "%u", code));
    scribe->stmt.condition = put(scribe, written);
    put_sign(scribe, ",");
}

/* The operand of the source field: a register, a constant or an address. */
static void put_source(Scribe *scribe, const Wording *wording)
{
    RiscInsn insn = scribe->insn;
    bool indirect = risc_info(insn)->form >= FORM_LOAD && insn.op != RISC_JR;
    put_sign(scribe, indirect ? "(" : risc_has_value(insn) && insn.op != RISC_JR ? "#" : "");
    if (risc_is_indexed(insn)) {
        scribe->stmt.base = put_register(scribe, wording->base, risc_base(insn));
        put_sign(scribe, "+");
    }
    if (risc_has_value(insn))
        scribe->stmt.value =
            put(scribe, wording->value.length ? wording->value : slice_of(number_text(scribe)));
    else if (risc_info(insn)->form == FORM_PC_REG)
        put_sign(scribe, "pc");
    else
        scribe->stmt.source = put_register(scribe, wording->source, insn.src);
    put_sign(scribe, indirect ? ")" : "");
}

static void put_operands(Scribe *scribe, const Wording *wording)
{
    RiscForm form = risc_info(scribe->insn)->form;
    if (risc_is_jump(scribe->insn)) {
        put_condition(scribe, wording->condition);
        put_source(scribe, wording);
        return;
    }
    if (form < FORM_STORE && form != FORM_REG && form != FORM_REG_ONE) {
        put_source(scribe, wording);
        put_sign(scribe, ",");
    }
    scribe->stmt.destination = put_register(scribe, wording->destination, scribe->insn.dst);
    if (form >= FORM_STORE) {
        put_sign(scribe, ",");
        put_source(scribe, wording);
    }
}

Stmt wording_statement(Arena *arena, const Style *style, const Wording *wording, const Item *item)
{
    Scribe scribe = {arena, style, item->insn,
                     .stmt = {.where = item->where, .kind = STMT_INSTRUCTION}};
    const RiscInfo *info = risc_info(item->insn);
    uint32_t indent = item->where.column ? item->where.column - 1 : 0;
    put_sign(&scribe, arena_printf(arena, "%*s", (int)indent, ""));
    scribe.stmt.operation =
        put(&scribe, wording->mnemonic.length ? wording->mnemonic : slice_of(info->mnemonic));
    if (info->form != FORM_NONE) {
        put(&scribe, wording->gap.length ? wording->gap : slice_of("\t"));
        put_operands(&scribe, wording);
    }
    scribe.stmt.code = (TextSpan){indent, scribe.text.count - indent};
    put(&scribe, wording->tail);
    scribe.stmt.where.text = (const char *)scribe.text.at;
    scribe.stmt.where.length = scribe.text.count;
    return scribe.stmt;
}

const char *wording_format(Arena *arena, const Style *style, const Wording *wording, RiscInsn insn)
{
    if (wording->code.length)
        return arena_string(arena, wording->code.at, wording->code.length);
    Stmt stmt = wording_statement(arena, style, wording, &(Item){.insn = insn});
    return arena_printf(arena, "%.*s", STMT_TEXT(&stmt, code));
}
