/* What can be checked without running anything: origins, sizes, labels, data and frozen code. */
#include <string.h>

#include "check/proof.h"

enum { PHRASE_BYTES = 8, REF_BYTES = 4 };

typedef struct Layout {
    Proof *proof;
    Code *old, *now;
    const Block *block, *new_block;
} Layout;

int32_t check_shift_of(const Proof *proof, uint32_t item)
{
    const Code *old = &proof->code[OLD], *now = &proof->code[NEW];
    uint32_t image = old->about[item].image;
    return (int32_t)(now->items[image].address - check_block_of(now, image)->address -
                     (old->items[item].address - check_block_of(old, item)->address));
}

/* Whether the block has no instruction or datum from the item up to `limit`, either way. */
static bool is_empty_until(const Code *code, uint32_t item, uint32_t limit)
{
    uint32_t first = item < limit ? item : limit, end = item < limit ? limit : item;
    for (const Item *at = &code->items[first]; at < &code->items[end]; at++)
        if (at->size && at->kind != ITEM_ALIGN)
            return false;
    return true;
}

static bool is_block_size(const Code *code, const Ref *ref)
{
    const Block *block = check_block_of(code, ref->label);
    return ref->shape == SHAPE_DIFFERENCE && check_block_of(code, ref->base) == block &&
           is_empty_until(code, ref->label, block->end) &&
           is_empty_until(code, ref->base, block->first);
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

static bool find_images(const Layout *layout)
{
    Code *old = layout->old;
    uint32_t next = layout->block->first;
    for (uint32_t item = layout->new_block->first; item < layout->new_block->end; item++) {
        uint32_t source = layout->now->about[item].source;
        if (layout->now->items[item].kind == ITEM_INSN || source == NO_INDEX ||
            !is_image(&old->items[source], &layout->now->items[item]))
            continue;
        if (must_have_image(&old->items[source])) {
            if (source < next)
                return false;
            next = source + 1;
        }
        old->about[source].image = item;
    }
    old->about[layout->block->end].image = layout->new_block->end;
    for (uint32_t item = layout->block->first; item < layout->block->end; item++)
        if (must_have_image(&old->items[item]) && old->about[item].image == NO_INDEX)
            return false;
    return true;
}

static bool depends_on_label(const Program *program, uint32_t item, uint32_t offset)
{
    VEC_EACH(Ref, ref, program->refs)
        if (ref->user == item && ref->shape != SHAPE_NUMBER &&
            offset - ref->user_offset < REF_BYTES)
            return true;
    return false;
}

static bool same_data(const Layout *layout, uint32_t index)
{
    const Item *old = &layout->old->items[index];
    const Item *now = &layout->now->items[layout->old->about[index].image];
    if (old->size != now->size)
        return false;
    if (!layout->block->bytes || old->relocated)
        return true;
    const uint8_t *a = layout->block->bytes + (old->address - layout->block->address);
    const uint8_t *b = layout->new_block->bytes + (now->address - layout->new_block->address);
    for (uint32_t at = 0; at < old->size; at++)
        if (a[at] != b[at] && !depends_on_label(layout->old->program, index, at))
            return false;
    return true;
}

/* Data keeps its bytes and its place in a phrase; a run of it keeps its labels and distances. */
static void check_data(const Layout *layout, uint32_t index)
{
    Proof *proof = layout->proof;
    const Item *items = layout->old->items;
    const Item *now = &layout->now->items[layout->old->about[index].image];
    if (!same_data(layout, index))
        check_refuse(proof, index, "data has changed");
    if ((now->address - items[index].address) % PHRASE_BYTES)
        check_refuse(proof, index, "data has lost its alignment");
    for (uint32_t item = index; item-- > layout->block->first;) {
        const Item *above = &items[item];
        if (above->kind == ITEM_INSN || above->alignment > PHRASE_BYTES)
            return;
        bool apart = must_have_image(above) && above->kind != ITEM_ALIGN &&
                     check_shift_of(proof, item) != check_shift_of(proof, index);
        if (apart && (above->kind == ITEM_DATA || above->address == items[index].address))
            check_refuse(proof, index, "a run of data has come apart");
        if (above->kind == ITEM_DATA && above->size)
            return;
    }
}

static void check_label(const Layout *layout, uint32_t index)
{
    const Item *old = &layout->old->items[index];
    const Item *now = &layout->now->items[layout->old->about[index].image];
    if (layout->proof->options->level == 1 && now->address != old->address)
        check_refuse(layout->proof, index, "a label has moved");
}

static uint32_t room_of(const Layout *layout)
{
    const Block *block = layout->block;
    const CheckOptions *options = layout->proof->options;
    uint32_t room = options->level >= 3 ? options->max_size : 0;
    uint32_t end = block->has_origin ? chip_maps[block->chip].ram_end : block->address + room;
    VEC_EACH(Block, other, layout->old->program->blocks)
        if (block->has_origin && other->has_origin && other->address > block->address &&
            other->address < end && other->address >= block->address + block->size)
            end = other->address;
    if (end < block->address + room)
        room = end > block->address ? end - block->address : 0;
    return room > block->size ? room : block->size;
}

static void check_size(const Layout *layout)
{
    const Block *block = layout->block, *now = layout->new_block;
    if (now->size > room_of(layout))
        check_refuse(layout->proof, block->end, "the code has grown past its limit");
    if (block->followed && (now->size - block->size) % PHRASE_BYTES)
        check_refuse(layout->proof, block->end, "what follows the code has lost its alignment");
}

/* Jumps in main RAM work only at certain alignments, so such code stays word for word. */
static bool stays_in_place(const Layout *layout, uint32_t index)
{
    const Item *item = &layout->old->items[index];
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
    Code *old = layout->old;
    const Code *now = layout->now;
    uint32_t source = now->about[index].source;
    if (source == NO_INDEX || old->items[source].kind != ITEM_INSN)
        return;
    const Item *original = &old->items[source], *copy = &now->items[index];

    if (!original->frozen)
        return;
    uint32_t follower = next_instruction(old, source);
    if (!check_same_form(original->insn, copy->insn) ||
        (old->items[follower].kind == ITEM_INSN && old->items[follower].frozen &&
         now->about[next_instruction(now, index)].source != follower))
        check_refuse(layout->proof, source, "frozen code has changed");
    old->about[source].image = index;
}

static void check_block(const Layout *layout)
{
    const Block *block = layout->block;
    bool external = block->has_origin && !chip_in_ram(block->chip, block->address);
    check_size(layout);
    for (uint32_t item = layout->new_block->first; item < layout->new_block->end; item++)
        if (layout->now->items[item].kind == ITEM_INSN)
            check_copy(layout, item);
    for (uint32_t index = block->first; index < block->end; index++) {
        const Item *item = &layout->old->items[index];
        if (item->kind == ITEM_DATA && item->size)
            check_data(layout, index);
        else if (item->kind == ITEM_LABEL && item->name)
            check_label(layout, index);
        else if (item->kind == ITEM_INSN && external && !stays_in_place(layout, index))
            check_refuse(layout->proof, index, "code that runs from main RAM has changed");
        else if (item->kind == ITEM_INSN && item->frozen &&
                 layout->old->about[index].image == NO_INDEX)
            check_refuse(layout->proof, index, "frozen code has changed");
    }
}

/* An operand's value is compared where it is used; nothing compares one in data or 68000 code. */
static void check_difference(Proof *proof, const Ref *ref)
{
    const Code *old = &proof->code[OLD], *now = &proof->code[NEW];
    uint32_t label = old->about[ref->label].image, base = old->about[ref->base].image;
    if (label == NO_INDEX || base == NO_INDEX)
        return;
    uint32_t change =
        (uint32_t)(check_shift_of(proof, ref->label) - check_shift_of(proof, ref->base));
    if (is_block_size(old, ref)) {
        const Block *block = check_block_of(now, label);
        if (!is_empty_until(now, base, block->first) || !is_empty_until(now, label, block->end))
            check_refuse(proof, ref->label, "the size of the code no longer covers all of it");
        else if (change % PHRASE_BYTES)
            check_refuse(proof, ref->label, "the size of the code changes by part of a phrase");
    } else if (change &&
               (ref->use == USE_DATA || ref->use == USE_VALUE || ref->use == USE_ACCESS)) {
        check_refuse(proof, ref->label, "the distance between two labels has changed");
    }
}

/* The value of an expression of labels that have moved can only be had by evaluating it again. */
static void note_expression(Proof *proof, const Ref *ref)
{
    Code *old = &proof->code[OLD];
    uint32_t image = old->about[ref->label].image;
    if (image == NO_INDEX ||
        proof->code[NEW].items[image].address != old->items[ref->label].address)
        old->about[ref->user].afresh = true;
}

static bool same_origin(const Block *a, const Block *b)
{
    return a->chip == b->chip && a->has_origin == b->has_origin && !a->bytes == !b->bytes &&
           (!a->has_origin || a->address == b->address);
}

static Layout layout_of(Proof *proof, uint32_t block)
{
    Code *old = &proof->code[OLD], *now = &proof->code[NEW];
    return (Layout){proof, old, now, &old->program->blocks.at[block],
                    &now->program->blocks.at[block]};
}

bool check_layout(Proof *proof)
{
    const Program *old = proof->code[OLD].program;
    if (old->blocks.count != proof->code[NEW].program->blocks.count) {
        check_refuse(proof, NO_INDEX, "the number of blocks has changed");
        return false;
    }
    for (uint32_t block = 0; block < old->blocks.count; block++) {
        Layout layout = layout_of(proof, block);
        if (!same_origin(layout.block, layout.new_block) || !find_images(&layout)) {
            check_refuse(proof, layout.block->first, "an origin has moved, or a label is missing");
            return false;
        }
    }
    for (uint32_t block = 0; block < old->blocks.count; block++) {
        Layout layout = layout_of(proof, block);
        check_block(&layout);
    }
    VEC_EACH(Ref, ref, old->refs) {
        if (ref->shape == SHAPE_DIFFERENCE)
            check_difference(proof, ref);
        else if (ref->shape == SHAPE_OTHER && ref->use == USE_OPERAND)
            note_expression(proof, ref);
    }
    return true;
}
