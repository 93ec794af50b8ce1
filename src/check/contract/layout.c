/* What can be checked without running anything: origins, sizes, labels, data and frozen code. */
#include <string.h>

#include "check/contract/contract.h"

typedef struct Layout {
    Survey *survey;
    Proof *proof;
    const Code *old, *now;
    const Block *block, *new_block;
    const bool *computed; /* by position: a byte of data that is made from a label */
} Layout;

/* Whether the block has no instruction or datum between two items. */
static bool is_empty(const Code *code, uint32_t first, uint32_t end)
{
    for (const Item *at = &code->items[first]; at < &code->items[end]; at++)
        if (at->size && at->kind != ITEM_ALIGN)
            return false;
    return true;
}

static bool spans_block(const Code *code, uint32_t start, uint32_t end)
{
    const Block *block = check_block_of(code, start);
    return check_block_of(code, end) == block && is_empty(code, block->first, start) &&
           is_empty(code, end, block->end);
}

bool check_is_size(const Code *code, const Ref *ref)
{
    if (ref->shape != SHAPE_OTHER)
        return ref->shape == SHAPE_DIFFERENCE && spans_block(code, ref->base, ref->label);
    const Ref *refs = code->program->refs.at; /* those of one expression are neighbours */
    for (const Ref *other = ref > refs ? ref - 1 : ref;
         other <= ref + 1 && other < refs + code->program->refs.count; other++)
        if (other->shape == SHAPE_OTHER && other->user == ref->user && other->use == ref->use &&
            (spans_block(code, other->label, ref->label) ||
             spans_block(code, ref->label, other->label)))
            return true;
    return false;
}

static bool must_have_image(const Item *item)
{
    return item->kind != ITEM_INSN && (item->kind != ITEM_LABEL || item->name);
}

static bool is_image(const Item *old, const Item *now)
{
    if (old->kind != now->kind || old->block != now->block || !old->name != !now->name)
        return false;
    return !old->name || strcmp(old->name, now->name) == 0;
}

static void set_image(const Layout *layout, uint32_t source, uint32_t image)
{
    CodeItem *about = &layout->old->about[source];
    about->image = image;
    about->has_shift = true;
    about->shift = (int32_t)(layout->now->items[image].address - layout->new_block->address -
                             (layout->old->items[source].address - layout->block->address));
}

static bool find_images(const Layout *layout)
{
    const Code *old = layout->old;
    uint32_t next = layout->block->first;
    for (uint32_t item = layout->new_block->first; item < layout->new_block->end; item++) {
        uint32_t source = layout->now->about[item].source;
        if (source == NO_INDEX || !must_have_image(&old->items[source]) ||
            !is_image(&old->items[source], &layout->now->items[item]))
            continue;
        if (source < next)
            return false;
        next = source + 1;
        set_image(layout, source, item);
    }
    set_image(layout, layout->block->end, layout->new_block->end);
    for (uint32_t item = layout->block->first; item < layout->block->end; item++)
        if (must_have_image(&old->items[item]) && old->about[item].image == NO_INDEX)
            return false;
    return true;
}

static bool same_data(const Layout *layout, uint32_t index)
{
    const Item *old = &layout->old->items[index];
    const Item *now = &layout->now->items[layout->old->about[index].image];
    if (old->size != now->size || !layout->block->bytes || old->relocated)
        return old->size == now->size;
    const uint8_t *a = layout->block->bytes + (old->address - layout->block->address);
    const uint8_t *b = layout->new_block->bytes + (now->address - layout->new_block->address);
    for (uint32_t at = 0; at < old->size; at++)
        if (a[at] != b[at] && !layout->computed[layout->old->about[index].position + at])
            return false;
    return true;
}

/* Data that may move keeps its place in a phrase, and a run of it its labels and distances. */
static void check_data(const Layout *layout, uint32_t index)
{
    Proof *proof = layout->proof;
    const Item *items = layout->old->items;
    const CodeItem *about = layout->old->about;
    if (!same_data(layout, index))
        check_refuse(proof, index, "data has changed");
    if (about[index].shift && !check_may_move(proof))
        check_refuse(proof, index, "data has moved");
    if (about[index].shift % PHRASE_BYTES)
        check_refuse(proof, index, "data has lost its alignment");
    for (uint32_t item = index; item-- > layout->block->first;) {
        const Item *above = &items[item];
        if (above->kind == ITEM_INSN || above->alignment > PHRASE_BYTES)
            return;
        bool apart = must_have_image(above) && above->kind != ITEM_ALIGN &&
                     about[item].shift != about[index].shift;
        if (apart && (above->kind == ITEM_DATA || above->address == items[index].address))
            check_refuse(proof, index, "a run of data has come apart");
        if (above->kind == ITEM_DATA && above->size)
            return;
    }
}

void check_keep_clear(Survey *survey, uint32_t index, int64_t start, int64_t end)
{
    const Block *block = &survey->proof->code[OLD].program->blocks.at[index];
    int64_t base = block->runs_at ? block->runs_at : block->address;
    if (end > base + block->size && start - base < survey->room[index])
        survey->room[index] = start - base;
}

static void check_growth(const Layout *layout, uint32_t index)
{
    Survey *survey = layout->survey;
    Proof *proof = layout->proof;
    const Block *block = layout->block;
    if (layout->new_block->size > proof->options->max_size)
        check_refuse(proof, block->end, "the code has grown past its limit");
    if (check_is_placed(block) || block->runs_at) {
        check_keep_clear(survey, index, chip_maps[block->chip].ram_end, INT32_MAX);
        VEC_EACH(Block, other, layout->old->program->blocks)
            if (check_is_placed(other))
                check_keep_clear(survey, index, other->address, (int64_t)other->address + 1);
        VEC_EACH(RamAddress, named, layout->old->program->ram_addresses)
            if (!named->from_label && !named->unused)
                check_keep_clear(survey, index, named->address, (int64_t)named->address + 1);
    }
    if (layout->new_block->size > survey->room[index])
        check_refuse(proof, block->end, "the code grows into an address that is in use");
}

static void check_size(const Layout *layout, uint32_t index)
{
    const Block *block = layout->block, *now = layout->new_block;
    if (now->size != block->size && block->keeps_size)
        check_refuse(layout->proof, block->end, "other code relies on the size of this origin");
    if (now->size > block->size)
        check_growth(layout, index);
    if (now->size < block->size && !layout->proof->options->prefer_size)
        check_refuse(layout->proof, block->end, "the code has shrunk");
    if ((now->size - block->size) % PHRASE_BYTES)
        check_refuse(layout->proof, block->end, "the size changes by part of a phrase");
}

/* Jumps in main RAM work only at certain alignments, so such code stays word for word. */
static bool stays_in_place(const Layout *layout, const Item *item)
{
    uint32_t position = check_position_in(layout->now, layout->new_block, item->address);
    RiscInsn insn;
    return position != NO_INDEX &&
           check_decode(layout->now, check_item_at(layout->now, position), position, &insn) &&
           check_same_form(insn, item->insn);
}

static uint32_t next_instruction(const Code *code, uint32_t item)
{
    do
        item++;
    while (code->items[item].kind == ITEM_LABEL);
    return item;
}

static void check_copy(const Layout *layout, uint32_t index)
{
    const Code *old = layout->old, *now = layout->now;
    uint32_t source = now->about[index].source;
    if (source == NO_INDEX || old->items[source].kind != ITEM_INSN || !old->items[source].frozen)
        return;
    uint32_t follower = next_instruction(old, source);
    if (!check_same_form(old->items[source].insn, now->items[index].insn) ||
        (old->items[follower].kind == ITEM_INSN && old->items[follower].frozen &&
         now->about[next_instruction(now, index)].source != follower))
        check_refuse(layout->proof, source, "frozen code has changed");
    old->about[source].image = index;
}

static void check_items(const Layout *layout)
{
    const Block *block = layout->block;
    bool external = check_is_placed(block) && !chip_in_ram(block->chip, block->address);
    for (uint32_t item = layout->new_block->first; item < layout->new_block->end; item++)
        if (layout->now->items[item].kind == ITEM_INSN)
            check_copy(layout, item);
    for (uint32_t index = block->first; index < block->end; index++) {
        const Item *item = &layout->old->items[index];
        const CodeItem *about = &layout->old->about[index];
        if (item->kind == ITEM_DATA && item->size)
            check_data(layout, index);
        else if (item->kind == ITEM_LABEL && about->shift && layout->proof->options->level == 1)
            check_refuse(layout->proof, index, "a label has moved");
        else if (item->kind == ITEM_INSN && external && !stays_in_place(layout, item))
            check_refuse(layout->proof, index, "code that runs from main RAM has changed");
        else if (item->kind == ITEM_INSN && item->frozen && about->image == NO_INDEX)
            check_refuse(layout->proof, index, "frozen code has changed");
    }
}

/* An operand's value is compared where it is used; nothing compares one in data or 68000 code. */
static void check_expression(Proof *proof, const Ref *ref)
{
    const Code *old = &proof->code[OLD];
    CodeItem *about = old->about;
    int32_t change = about[ref->label].shift;
    if (ref->shape == SHAPE_DIFFERENCE)
        change -= about[ref->base].shift;
    if (!change || ref->use == USE_LAYOUT || ref->use == USE_TEST)
        return;
    if (!check_may_move(proof) || !check_is_size(old, ref)) {
        if (ref->shape == SHAPE_OTHER || ref->use != USE_OPERAND)
            check_refuse(proof, ref->label, "the value of an expression of labels has changed");
    } else if (change != about[check_block_of(old, ref->label)->end].shift) {
        check_refuse(proof, ref->label, "the size of the code no longer covers all of it");
    } else if (ref->use == USE_OPERAND && ref->user != NO_INDEX) {
        about[ref->user].is_size = true;
    }
}

static bool is_unchanged(const Layout *layout)
{
    const Block *a = layout->block, *b = layout->new_block;
    if (a->size != b->size || (a->bytes && memcmp(a->bytes, b->bytes, a->size) != 0))
        return false;
    for (uint32_t item = a->first; item < a->end; item++) {
        const Item *old = &layout->old->items[item];
        uint32_t offset = old->address - a->address;
        if (layout->old->about[item].shift)
            return false;
        if (old->kind != ITEM_INSN)
            continue;
        uint32_t there = check_item_at(layout->now, layout->now->about[b->first].position + offset);
        if (old->relocated != layout->now->items[there].relocated ||
            (old->relocated && layout->now->about[there].source != item))
            return false;
    }
    return true;
}

static bool same_origin(const Block *a, const Block *b)
{
    return a->chip == b->chip && a->has_origin == b->has_origin && !a->bytes == !b->bytes &&
           (!a->has_origin || a->address == b->address);
}

static const bool *find_computed_bytes(Proof *proof)
{
    const Code *code = &proof->code[OLD];
    uint32_t size = code->about[code->program->items.count - 1].position;
    bool *computed = ARENA_NEW(proof->arena, bool, size + LONG_BYTES);
    VEC_EACH(Ref, ref, code->program->refs)
        if (ref->use == USE_DATA && ref->user != NO_INDEX && ref->shape != SHAPE_NUMBER &&
            ref->user_offset < code->items[ref->user].size)
            memset(&computed[code->about[ref->user].position + ref->user_offset], true, LONG_BYTES);
    return computed;
}

bool check_layout(Survey *survey)
{
    Proof *proof = survey->proof;
    const Program *old = proof->code[OLD].program, *now = proof->code[NEW].program;
    if (old->blocks.count != now->blocks.count) {
        check_refuse(proof, 0, "the number of origins has changed");
        return false;
    }
    Layout layout = {survey, proof, &proof->code[OLD], &proof->code[NEW],
                     .computed = find_computed_bytes(proof)};
    for (uint32_t block = 0; block < old->blocks.count; block++) {
        layout.block = &old->blocks.at[block];
        layout.new_block = &now->blocks.at[block];
        if (!same_origin(layout.block, layout.new_block) || !find_images(&layout)) {
            check_refuse(proof, layout.block->first, "an origin has moved, or a label is missing");
            return false;
        }
        check_size(&layout, block);
        check_items(&layout);
        survey->unchanged[block] = is_unchanged(&layout);
    }
    VEC_EACH(Ref, ref, old->refs)
        if (ref->shape == SHAPE_DIFFERENCE || ref->shape == SHAPE_OTHER)
            check_expression(proof, ref);
    return true;
}
