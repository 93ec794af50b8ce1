/* What the source's own uses of labels and addresses imply, before any instruction has run. */
#include "base/bytes.h"
#include "recover/recovery.h"

enum { NO_REGISTER = 32 };

static uint32_t word_of(const Recovery *recovery, uint32_t item)
{
    return item == NO_INDEX ? NO_INDEX : recovery->graph->item_words[item];
}

static bool is_operand_of(const Recovery *recovery, const Ref *ref, RiscOp op)
{
    const Word *user =
        ref->use == USE_OPERAND ? recovery_word(recovery, word_of(recovery, ref->user)) : NULL;
    return user && user->starts && user->insn.op == op;
}

/* Under origin 0, every small constant falls among the addresses of the code. */
static bool is_coincidence(const Recovery *recovery, const Ref *ref)
{
    const Program *program = recovery->graph->program;
    const Block *block = &program->blocks.at[program->items.at[ref->label].block];
    if (ref->shape != SHAPE_NUMBER || !block->has_origin || block->address || ref->user == NO_INDEX)
        return false;
    const Item *user = &program->items.at[ref->user];
    return !user->relocated &&
           (!block->runs_at || (user->kind == ITEM_INSN && user->insn.immediate <= block->size));
}

/* A cell is published if the label in front of it is. */
static void publish(Recovery *recovery, uint32_t index)
{
    const Item *items = recovery->graph->program->items.at;
    for (Word *word = recovery_word(recovery, index);; word++) {
        word->published = true;
        if (word->code || items[word->item].kind == ITEM_END ||
            (word[1].item != word->item && items[word[1].item - 1].kind == ITEM_LABEL))
            return;
    }
}

void refs_name(Recovery *recovery)
{
    const Program *program = recovery->graph->program;
    VEC_EACH(const Ref, ref, program->refs) {
        uint32_t named = graph_word_at(recovery->graph, word_of(recovery, ref->label), ref->addend);
        bool address = ref->shape == SHAPE_ADDRESS || ref->shape == SHAPE_NUMBER;
        if (ref->use == USE_TEST || is_coincidence(recovery, ref))
            continue;
        if (ref->use == USE_OPERAND && ref->shape != SHAPE_NUMBER)
            recovery_word(recovery, word_of(recovery, ref->user))->symbolic = true;
        if (ref->shape == SHAPE_ADDRESS && is_operand_of(recovery, ref, RISC_MOVEI))
            recovery_word(recovery, word_of(recovery, ref->user))->names = named;
        if (ref->shape == SHAPE_ADDRESS && !ref->addend && is_operand_of(recovery, ref, RISC_JR))
            recovery_word(recovery, word_of(recovery, ref->user))->aims = named;
        if (!address || named == NO_INDEX || ref->use == USE_LAYOUT)
            continue;
        if (ref->use != USE_ACCESS)
            recovery_word(recovery, named)->leader |= recovery_word(recovery, named)->starts;
        if (ref->user == NO_INDEX)
            publish(recovery, named);
        recovery_word(recovery, word_of(recovery, ref->label))->object = 1;
    }
    for (uint32_t index = 0; index < recovery->graph->words.count; index++) {
        Word *word = recovery_word(recovery, index);
        bool starts = !index || word->code != word[-1].code || (word->object && !word->code);
        word->object = starts ? index : word[-1].object;
    }
    recovery->targets = ARENA_NEW(recovery->arena, const Hint *, recovery->graph->words.count);
    VEC_EACH(const Hint, hint, program->hints) {
        for (uint32_t word = 0;
             hint->kind == HINT_TARGETS && hint->whole_file && word < recovery->graph->words.count;
             word++)
            recovery->targets[word] = recovery->targets[word] ? recovery->targets[word] : hint;
        if (hint->kind == HINT_TARGETS && hint->item != NO_INDEX)
            recovery->targets[word_of(recovery, hint->item)] = hint;
    }
    for (uint32_t i = 0; i < program->items.count; i++) {
        if (program->items.at[i].kind == ITEM_LABEL && program->items.at[i].exported) {
            Word *word = recovery_word(recovery, word_of(recovery, i));
            word->leader |= word->starts;
            publish(recovery, word_of(recovery, i));
        }
    }
}

/* The number that such an expression gives must stay, and anyone may make an address from it. */
static void fix_label(Recovery *recovery, const Ref *ref, uint32_t label)
{
    words_pin(recovery, word_of(recovery, label), PIN_ALWAYS);
    if (ref->use != USE_LAYOUT)
        words_escape(recovery, word_of(recovery, label));
    /* The instruction there may be patched in the image, before that is copied. */
    uint32_t word = word_of(recovery, label);
    if (ref->use == USE_ACCESS && label == ref->label && recovery_word(recovery, word)->starts &&
        word != recovery_region(recovery, word)->first)
        pointers_touch(recovery, word, word + risc_size(recovery_word(recovery, word)->insn) / 2,
                       true, word_of(recovery, ref->user));
}

static void use_difference(Recovery *recovery, const Ref *ref)
{
    uint32_t label = word_of(recovery, ref->label), base = word_of(recovery, ref->base);
    const Region *region = recovery_region(recovery, label);
    const BasicBlock *run =
        graph_block(recovery->graph, recovery_word(recovery, label < base ? label : base)->block);
    bool whole = label == region->end && base == region->first && ref->use != USE_LAYOUT;
    if (whole || (block_is_data(run) && label <= run->end && base <= run->end))
        return;
    fix_label(recovery, ref, ref->label);
    fix_label(recovery, ref, ref->base);
}

static void use_address(Recovery *recovery, const Ref *ref)
{
    const Graph *graph = recovery->graph;
    uint32_t label = word_of(recovery, ref->label), user = word_of(recovery, ref->user);
    bool number = ref->shape == SHAPE_NUMBER;
    if (is_operand_of(recovery, ref, RISC_JR) &&
        recovery_region(recovery, user) == recovery_region(recovery, label))
        return; /* its target is read from its encoding, and it is aimed anew */
    uint32_t named = number ? graph_word_at(graph, label, ref->addend)
                            : words_keep_distance(recovery, label, ref->addend, user);
    if (named == NO_INDEX || ref->use == USE_LAYOUT) {
        if (!number && (ref->use == USE_LAYOUT || graph_word(graph, label)->code))
            fix_label(recovery, ref, ref->label);
        return;
    }
    if (number || (ref->use == USE_OPERAND && !is_operand_of(recovery, ref, RISC_MOVEI)))
        words_pin(recovery, named, PIN_ALWAYS);
    else if (ref->use == USE_OPERAND)
        return; /* the value analysis follows it */
    const Region *region = recovery_region(recovery, named);
    if (ref->use == USE_ACCESS) {
        /* From its first word on, the 68000 copies the region as a whole. */
        if (named != region->first)
            pointers_touch(recovery, named, named + 2 < region->end ? named + 2 : region->end, true,
                           user);
        else
            words_hold(recovery, named, named + (named < region->end), HELD_DATA, user);
        return;
    }
    words_escape(recovery, named);
    recovery->notes[named].stored |= ref->use != USE_OPERAND;
    if (ref->use == USE_DATA && user != NO_INDEX && !recovery_region(recovery, user)->floating)
        pointers_remember(
            recovery, graph_word(graph, user)->address + ref->user_offset,
            valuetable_intern(graph->table, values_address(graph, region->chip, named)),
            NO_REGISTER);
}

void refs_scan(Recovery *recovery, uint32_t first, uint32_t end)
{
    const Graph *graph = recovery->graph;
    const Region *region = recovery_region(recovery, first);
    for (uint32_t word = first; word + 2 <= end; word++) {
        const uint8_t *bytes = words_bytes(recovery, word, 4);
        if (!bytes || bytes[0] || bytes[1] < TOM_START >> 16 || graph_word(graph, word)->symbolic)
            continue;
        ValueSet value = values_number(graph, region->chip, (uint32_t)big_endian_read(bytes, 4));
        WordList places = wordset_list(graph->table, value.places);
        for (uint32_t i = 0; i < places.count; i++) {
            if (!graph_word(graph, places.at[i])->starts)
                continue;
            words_pin(recovery, places.at[i], PIN_ALWAYS);
            words_escape(recovery, places.at[i]);
        }
        if (!region->floating)
            pointers_remember(recovery, graph_word(graph, word)->address,
                              valuetable_intern(graph->table, value), NO_REGISTER);
    }
}

void refs_apply(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    const Program *program = graph->program;
    VEC_EACH(const Ref, ref, program->refs) {
        /* The assembly under a plan fails if a test comes out otherwise. */
        if (ref->use == USE_TEST || is_coincidence(recovery, ref))
            continue;
        if (ref->shape == SHAPE_DIFFERENCE)
            use_difference(recovery, ref);
        else if (ref->shape == SHAPE_OTHER)
            fix_label(recovery, ref, ref->label);
        else
            use_address(recovery, ref);
        if (ref->use == USE_DATA && ref->user != NO_INDEX && ref->shape != SHAPE_NUMBER)
            graph_word(graph, word_of(recovery, ref->user) + ref->user_offset / 2)->symbolic = true;
    }
    for (uint32_t i = 0; i < program->items.count; i++)
        if (program->items.at[i].kind == ITEM_LABEL && program->items.at[i].exported)
            words_escape(recovery, word_of(recovery, i));
    VEC_EACH(const BasicBlock, block, graph->blocks)
        if (block_is_data(block))
            refs_scan(recovery, block->label, block->end);
}
