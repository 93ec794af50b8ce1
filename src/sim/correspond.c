#include "sim/correspond.h"

#include <stdlib.h>
#include <string.h>

/* A label of a block or of a 68000 section. */
typedef struct Label {
    const char *name;
    uint32_t order; /* tells apart the dot-local labels of one name */
    uint32_t address, size;
    bool code, exported;
} Label;

typedef VEC(Label) Labels;

static int compare_labels(const void *left, const void *right)
{
    const Label *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool is_named(const Item *item)
{
    return item->kind == ITEM_LABEL && item->name;
}

/* What lies from that item up to the next label. */
static Label label_at(const Program *program, uint32_t index, const char *name)
{
    const Item *item = &program->items.at[index], *end = item;
    Label label = {name, index, item->address, 0, false, item->exported};
    while (end->kind != ITEM_END && !end->size)
        end++;
    label.code = end->kind == ITEM_INSN;
    while (end->kind != ITEM_END && !is_named(end))
        end++;
    label.size = end->address - item->address;
    return label;
}

static Labels labels_of(Arena *arena, const Linked *linked)
{
    const Program *program = linked->program;
    const Object *object = linked->object;
    Labels labels = {0};
    VEC_EACH(const Block, block, program->blocks)
        VEC_PUSH(arena, labels, label_at(program, block->first, ""));
    for (uint32_t i = 0; i < program->items.count; i++)
        if (is_named(&program->items.at[i]))
            VEC_PUSH(arena, labels, label_at(program, i, program->items.at[i].name));
    for (uint32_t i = 0; object && i < object->symbols.count; i++) {
        const ObjectSymbol *symbol = &object->symbols.at[i];
        if (symbol->kind == SYMBOL_DEFINED && symbol->section != SECTION_NONE)
            VEC_PUSH(arena, labels,
                     (Label){symbol->name, program->items.count + i, linked->symbols[i],
                             object->sections[symbol->section].size - symbol->value, false, true});
    }
    if (labels.count)
        qsort(labels.at, labels.count, sizeof(Label), compare_labels);
    return labels;
}

/* Both lists are sorted by name, so the nth label of a name meets the other's nth. */
Correspondence correspondence_of(Arena *arena, const RunVersion versions[VERSION_COUNT],
                                 bool by_names)
{
    Correspondence map = {
        {&versions[0].start->locator, &versions[1].start->locator}, !by_names, {0}};
    Labels old = labels_of(arena, &versions[0].linked);
    Labels new = labels_of(arena, &versions[1].linked);
    for (uint32_t i = 0, k = 0; i < old.count && k < new.count;) {
        const Label *a = &old.at[i], *b = &new.at[k];
        int order = strcmp(a->name, b->name);
        if (!order)
            VEC_PUSH(
                arena, map.pairs,
                (LabelPair){{a->address, b->address}, {a->size, b->size}, a->code, a->exported});
        i += order <= 0;
        k += order >= 0;
    }
    return map;
}

/* The address just behind the code counts too, since a return address may be that. So does a plan's
 * padding. */
static bool is_in_code(const Locator *locator, uint32_t address, bool planned)
{
    for (uint32_t back = 0; back <= 2; back += 2) {
        LOCATE_EACH(index, locator, address - back) {
            const Item *item = &locator->program->items.at[index];
            if (item->kind == ITEM_INSN || (planned && item->origin == NO_INDEX))
                return true;
        }
    }
    return false;
}

/* A label must become that label, and a place in data keep its distance from one. Code between two
 * labels is reordered, so any place in it will do; the optimizer also moves it past labels. */
bool values_correspond(const Correspondence *map, uint32_t before, uint32_t after, bool at_end)
{
    bool pinned = false;
    VEC_EACH(const LabelPair, pair, map->pairs) {
        uint32_t old = before - pair->start[VERSION_OLD];
        uint32_t new = after - pair->start[VERSION_NEW];
        if (old > pair->size[VERSION_OLD])
            continue;
        if (old == new || (pair->code && old && old < pair->size[VERSION_OLD] &&
                           new &&new < pair->size[VERSION_NEW]))
            return true;
        pinned |= !old && (pair->exported || !pair->code || !at_end);
    }
    return map->planned && !pinned && is_in_code(map->locators[VERSION_OLD], before, false) &&
           is_in_code(map->locators[VERSION_NEW], after, true);
}
