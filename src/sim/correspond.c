#include "sim/correspond.h"

#include <stdlib.h>
#include <string.h>

/* A label of a block or of a 68000 section. */
typedef struct Landmark {
    const char *name;
    uint32_t order; /* tells apart the dot-local labels of one name */
    uint32_t address, size;
    bool code, exported;
} Landmark;

typedef VEC(Landmark) Landmarks;

static int compare_landmarks(const void *left, const void *right)
{
    const Landmark *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool is_named(const Item *item)
{
    return item->kind == ITEM_LABEL && item->name;
}

/* What lies from that item up to the next label. */
static Landmark landmark_at(const Program *program, uint32_t index, const char *name)
{
    const Item *item = &program->items.at[index], *end = item;
    Landmark landmark = {name, index, item->address, 0, false, item->exported};
    while (end->kind != ITEM_END && !end->size)
        end++;
    landmark.code = end->kind == ITEM_INSN;
    while (end->kind != ITEM_END && !is_named(end))
        end++;
    landmark.size = end->address - item->address;
    return landmark;
}

static Landmarks landmarks_of(Arena *arena, const Linked *linked)
{
    const Program *program = linked->program;
    const Object *object = linked->object;
    Landmarks landmarks = {0};
    VEC_EACH(const Block, block, program->blocks)
        VEC_PUSH(arena, landmarks, landmark_at(program, block->first, ""));
    for (uint32_t i = 0; i < program->items.count; i++)
        if (is_named(&program->items.at[i]))
            VEC_PUSH(arena, landmarks, landmark_at(program, i, program->items.at[i].name));
    for (uint32_t i = 0; object && i < object->symbols.count; i++) {
        const ObjectSymbol *symbol = &object->symbols.at[i];
        if (symbol->kind == SYMBOL_DEFINED && symbol->section != SECTION_NONE)
            VEC_PUSH(arena, landmarks,
                     (Landmark){symbol->name, program->items.count + i, linked->symbols[i],
                                object->sections[symbol->section].size - symbol->value, false,
                                true});
    }
    if (landmarks.count)
        qsort(landmarks.at, landmarks.count, sizeof(Landmark), compare_landmarks);
    return landmarks;
}

/* Both lists are sorted by name, so the nth label of a name meets the other's nth. */
Correspondence correspondence_of(Arena *arena, const RunVersion versions[VERSION_COUNT],
                                 bool by_names)
{
    Correspondence map = {
        {&versions[0].start->locator, &versions[1].start->locator}, !by_names, {0}};
    Landmarks old = landmarks_of(arena, &versions[0].linked);
    Landmarks new = landmarks_of(arena, &versions[1].linked);
    for (uint32_t i = 0, k = 0; i < old.count && k < new.count;) {
        const Landmark *a = &old.at[i], *b = &new.at[k];
        int order = strcmp(a->name, b->name);
        if (!order)
            VEC_PUSH(arena, map.stretches,
                     (Stretch){{a->address, b->address}, {a->size, b->size}, a->code, a->exported});
        i += order <= 0;
        k += order >= 0;
    }
    return map;
}

/* The end of the code counts, as a return address can. A plan's padding stands for code. */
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
    if (before == after)
        return true;
    bool pinned = false;
    VEC_EACH(const Stretch, stretch, map->stretches) {
        uint32_t old = before - stretch->start[VERSION_OLD];
        uint32_t new = after - stretch->start[VERSION_NEW];
        if (old > stretch->size[VERSION_OLD])
            continue;
        if (old == new || (stretch->code && old && old < stretch->size[VERSION_OLD] &&
                           new &&new < stretch->size[VERSION_NEW]))
            return true;
        pinned |= !old && (stretch->exported || !stretch->code || !at_end);
    }
    return map->planned && !pinned && is_in_code(map->locators[VERSION_OLD], before, false) &&
           is_in_code(map->locators[VERSION_NEW], after, true);
}
