/* Spells each step so that it means at its new place what it meant at its old one.
 *
 * A name that would mean something else there is replaced: by a number or a plain register where
 * that says it all, and otherwise by an invented equate that is defined where the old meaning
 * holds. An equate, unlike a label, leaves the scope of dot-local labels as it is. */
#include "emit/draft.h"

#include <inttypes.h>
#include <string.h>

#include "base/search.h"
#include "spell/match.h"

/* A step, with the position of its origin and the one that it is written at. */
typedef struct Move {
    uint32_t piece;
    const Step *step;
    uint32_t from, to; /* positions */
} Move;

enum { FIRST_INVENTED_NUMBER = 9000 }; /* above those that people give to labels */

static uint32_t scope_at(const Draft *draft, uint32_t position)
{
    return draft->transcript->lines.at[(position + 1) / 2].stmt->scope;
}

static bool is_local(const Draft *draft, const char *name)
{
    const Style *style = draft->planned->style;
    return style->numbers_locals ? *name >= '0' && *name <= '9' : *name == *style->local_prefix;
}

const char *draft_invent(Draft *draft, const char *prefix)
{
    return arena_printf(draft->arena, "%s" INVENTED_NAME "%" PRIu64, prefix,
                        draft->transcript->last_invented + ++draft->invented);
}

/* Defines an invented name as `value`, just in front of a piece; with NULL, as a label. */
static const char *equate(Draft *draft, uint32_t index, const char *value)
{
    Piece *piece = &draft->pieces[index];
    const char *name = draft_invent(draft, "");
    piece->symbols = arena_printf(draft->arena, value ? "%s%s\tequ\t%s\n" : "%s%s:%s\n",
                                  piece->symbols ? piece->symbols : "", name, value ? value : "");
    draft_reveal(draft, piece->position / 2);
    return name;
}

static const char *name_address(Draft *draft, uint32_t index, uint32_t user)
{
    Piece *piece = &draft->pieces[index];
    if (scope_at(draft, piece->position) != scope_at(draft, user))
        return piece->global ? piece->global
                             : (piece->global = equate(draft, index, draft->planned->style->here));
    draft_reveal(draft, piece->position / 2);
    const Style *style = draft->planned->style;
    if (!piece->local)
        piece->local = style->numbers_locals
                           ? arena_printf(draft->arena, "%u$",
                                          (unsigned)(FIRST_INVENTED_NUMBER + ++draft->invented))
                           : draft_invent(draft, style->local_prefix);
    return piece->local;
}

/* Whether it has one of lyxass's private labels, which keep apart only while their macro is called.
 */
static bool has_private_label(Slice text)
{
    return memchr(text.at, '\\', text.length) != NULL;
}

static const char *name_target(Draft *draft, const Move *move, uint32_t holder)
{
    for (uint32_t label = holder;
         (label = match_label_before(draft->planned, label)) != NO_INDEX;) {
        const char *name = draft->transcript->program->items.at[draft->stays[label]].name;
        uint32_t position = draft->pieces[label].position;
        if (!has_private_label(slice_of(name)) &&
            (!is_local(draft, name) || scope_at(draft, position) == scope_at(draft, move->to)) &&
            (!transcript_is_unique(name) || draft_is_visible(draft, position / 2)))
            return name;
    }
    return name_address(draft, holder, move->to);
}

/* The piece of the label of that name in the step's old scope, or NO_INDEX. */
static uint32_t find_local(const Draft *draft, const Move *move, const char *name)
{
    const Transcript *transcript = draft->transcript;
    for (uint32_t i = 0; i < transcript->program->items.count; i++) {
        const char *label = transcript->program->items.at[i].name;
        if (label && !strcmp(label, name) &&
            transcript->lines.at[transcript->item_lines[i]].stmt->scope ==
                scope_at(draft, move->from))
            return draft->outcomes[i].successor;
    }
    return NO_INDEX;
}

/* A piece at which a name is bound as at the step's old line, or NO_INDEX. */
static uint32_t find_same_binding(const Draft *draft, const Move *move, const char *name)
{
    const Binding *binding = transcript_binding(draft->transcript, name, move->from / 2);
    for (uint32_t i = 0; binding && i < draft->planned->items.count; i++) {
        uint32_t position = draft->pieces[i].position;
        if (transcript_binding(draft->transcript, name, position / 2) == binding &&
            (!is_local(draft, name) || scope_at(draft, position) == scope_at(draft, move->from)))
            return i;
    }
    return NO_INDEX;
}

/* Whether its value is worth keeping as an expression, in which rmac also resolves names that come
 * later. It does that reliably for no short constant. */
static bool takes_later_names(const Step *step)
{
    return step->kind == STEP_EXPRESSION &&
           (step->insn.op == RISC_MOVEI || step->insn.op == RISC_JR);
}

/* What stands for a name at the new place: NULL for itself, "" if nothing does. */
static const char *carry_name(Draft *draft, const Move *move, const char *name)
{
    const Binding *old = transcript_binding(draft->transcript, name, move->from / 2);
    const Binding *new = transcript_binding(draft->transcript, name, move->to / 2);
    bool leaves_scope =
        is_local(draft, name) && scope_at(draft, move->from) != scope_at(draft, move->to);
    if (transcript_is_unique(name) && move->from != move->to)
        draft_reveal(draft, move->from / 2);
    if (!leaves_scope && old == new)
        return NULL;
    if (!takes_later_names(move->step))
        return "";
    uint32_t label = leaves_scope ? find_local(draft, move, name) : NO_INDEX;
    if (label != NO_INDEX)
        return name_address(draft, label, move->to);
    if (!leaves_scope && (!old || old->kind != MENTION_VARIABLE))
        return NULL;
    uint32_t anchor = find_same_binding(draft, move, name);
    return anchor == NO_INDEX ? "" : equate(draft, anchor, name);
}

/* The same for `*` or `$`, which the source has as a nameless label in front of the instruction. */
static const char *carry_here(Draft *draft, const Move *move, char sign)
{
    const Item *items = draft->transcript->program->items.at, *placed = draft->planned->items.at;
    uint32_t label = move->step->origin;
    while (label && items[--label].inserted)
        continue;
    if (items[label].kind != ITEM_LABEL)
        return "";
    label = draft->outcomes[label].successor;
    /* The assembler reads `*` before it inserts a nop. */
    uint32_t start = move->piece;
    start -= start && placed[start - 1].inserted && !draft->pieces[start - 1].code;
    if (placed[label].address == placed[start].address)
        return NULL;
    if (move->step->insn.op != RISC_MOVEI)
        return "";
    return sign != '$' ? name_address(draft, label, move->to) : equate(draft, label, "$");
}

/* The statement that a step's value is part of. */
static const Stmt *origin_of(const Draft *draft, const Move *move)
{
    return draft->transcript->program->items.at[move->step->origin].stmt;
}

/* An empty result asks for the number. */
static Slice carry_value(Draft *draft, const Move *move, Slice value)
{
    const Stmt *stmt = origin_of(draft, move);
    Bytes text = {0};
    uint32_t copied = 0;
    VEC_EACH(const Mention, mention, stmt->mentions) {
        uint32_t start = mention->span.start - stmt->value.start;
        if (start >= value.length)
            continue;
        const char *other = mention->kind == MENTION_HERE
                                ? carry_here(draft, move, value.at[start])
                                : carry_name(draft, move, mention->symbol->name);
        if (!other)
            continue;
        if (!*other)
            return (Slice){0};
        bytes_printf(draft->arena, &text, "%.*s%s", (int)(start - copied), value.at + copied,
                     other);
        copied = start + mention->span.length;
    }
    if (!copied)
        return value;
    bytes_append(draft->arena, &text, value.at + copied, value.length - copied);
    return (Slice){(const char *)text.at, text.count};
}

/* A label for the instruction that a jr or a movei names, or nothing. */
static Slice label_target(Draft *draft, const Move *move)
{
    const Item *items = draft->planned->items.at, *item = &items[move->piece];
    const Block *block = &draft->planned->blocks.at[item->block];
    uint32_t target = item->insn.op == RISC_MOVEI
                          ? item->insn.immediate
                          : item->address + 2 + 2 * (uint32_t)risc_quick(item->insn);
    uint32_t i;
    LOWER_BOUND(i, block->first, block->end, items[i].address < target);
    while (i < block->end && !items[i].size)
        i++;
    return items[i].kind == ITEM_INSN && items[i].address == target
               ? slice_of(name_target(draft, move, i))
               : (Slice){0};
}

/* rmac takes a later name as a jr's target only when it stands alone, so a jr that has left its
 * line or its distance gets a label of its own in place of a sum. */
static Slice carry_operand(Draft *draft, const Move *move, Slice value)
{
    bool lone = false;
    if (has_private_label(value) && draft_is_visible(draft, move->to / 2))
        return label_target(draft, move);
    if (move->step->insn.op != RISC_JR)
        return carry_value(draft, move, value);
    VEC_EACH(const Mention, mention, origin_of(draft, move)->mentions)
        lone |= mention->symbol && slice_is(value, mention->symbol->name);
    if (lone || move->from == move->to) {
        Slice carried = carry_value(draft, move, value);
        if (lone ? carried.length != 0 : carried.at == value.at)
            return carried;
    }
    return label_target(draft, move);
}

/* A register or a condition keeps its name if that is defined at the new place too, or is built in.
 */
static bool alias_holds(const Draft *draft, const Move *move, Slice alias)
{
    const Transcript *transcript = draft->transcript;
    const char *name = arena_string(draft->arena, alias.at, alias.length);
    const Binding *binding = transcript_binding(transcript, name, move->to / 2);
    return binding ? binding->kind == MENTION_REGISTER
                   : !transcript_binding(transcript, name, NO_INDEX);
}

static void carry_aliases(const Draft *draft, const Move *move, Wording *wording)
{
    bool unmoved = move->from == move->to && wording->code.length;
    Slice *aliases[] = {&wording->source, &wording->destination, &wording->base,
                        &wording->condition};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (aliases[i]->length && (draft->plainness[move->piece] > SPELL_OWN_WORDS ||
                                   (!unmoved && !alias_holds(draft, move, *aliases[i]))))
            wording_replace(wording, aliases[i], (Slice){0});
}

/* Returns whether it differs from what its line holds, but for the names of a macro's arguments. */
static bool spell_step(Draft *draft, const Move *move)
{
    const Step *step = move->step;
    RiscInsn insn = draft->planned->items.at[move->piece].insn;
    Wording wording = speller_step(draft->transcript->speller, step);
    if (draft->plainness[move->piece] == SPELL_PLAIN)
        wording = (Wording){.gap = wording.gap};
    else if (step->kind == STEP_TARGET)
        wording.value = slice_of(name_target(draft, move, draft->holders[step->target]));
    else if (wording.value.length)
        wording_replace(&wording, &wording.value, carry_operand(draft, move, wording.value));
    if (!wording.value.length && insn.op == RISC_RORQ)
        wording.mnemonic = (Slice){0}; /* it may have been rolq */
    if (wording.value.length && step->origin != NO_INDEX)
        draft->outcomes[step->origin].keeps_value = true;
    carry_aliases(draft, move, &wording);
    bool differs = !wording.code.length || draft->stays[move->piece] == NO_INDEX;
    if (step->origin != NO_INDEX)
        speller_name_arguments(draft->transcript->speller, step->origin, insn, &wording);
    carry_aliases(draft, move, &wording);
    draft->pieces[move->piece].code =
        wording_format(draft->arena, draft->planned->style, &wording, insn);
    return differs;
}

/* Whether it is the nop that the assembler still puts between a jump and a movei. */
static bool is_implied(const Draft *draft, uint32_t index, uint32_t last_insn)
{
    const Item *items = draft->planned->items.at;
    return draft->planned->style->pads_slot_movei && items[index].inserted &&
           items[index].insn.op == RISC_NOP && last_insn != NO_INDEX &&
           risc_is_jump(items[last_insn].insn) && items[index + 1].kind == ITEM_INSN &&
           items[index + 1].insn.op == RISC_MOVEI;
}

static bool is_padding(const Item *item)
{
    return item->kind == ITEM_DATA && item->step != NO_INDEX;
}

/* Some words to a line. Returns the last piece that it covers. */
static uint32_t spell_padding(Draft *draft, uint32_t first)
{
    enum { LINE_WORDS = 8 };
    const char *code = "dc.w\t$E400";
    uint32_t last = first;
    for (; last + 1 - first < LINE_WORDS && is_padding(&draft->planned->items.at[last + 1]); last++)
        code = arena_printf(draft->arena, "%s,$E400", code);
    draft->pieces[first].code = arena_printf(draft->arena, "%s\t; padding", code);
    return last;
}

static Move move_of(const Draft *draft, uint32_t piece)
{
    const Step *step = &draft->plan->steps.at[draft->planned->items.at[piece].step];
    uint32_t near = step->origin == NO_INDEX ? step->before : step->origin;
    return (Move){piece, step, 2 * draft->transcript->item_lines[near] + 1,
                  draft->pieces[piece].position};
}

void draft_spell(Draft *draft)
{
    uint32_t last_insn = NO_INDEX;
    for (uint32_t i = 0; i < draft->planned->items.count; i++) {
        if (is_padding(&draft->planned->items.at[i]))
            i = spell_padding(draft, i);
        if (draft->planned->items.at[i].kind != ITEM_INSN)
            continue;
        if (!is_implied(draft, i, last_insn)) {
            Move move = move_of(draft, i);
            if (spell_step(draft, &move))
                draft_reveal(draft, move.to / 2);
        }
        last_insn = i;
    }
}
