/* Matches two versions of a source: routines by name, then labels within them, then the
 * instructions between those. Names and comments do not count, only what is assembled. */
#include "diff/build.h"

#include <stdlib.h>
#include <string.h>

#include "spell/match.h"

/* Two stretches whose product is larger are matched only at their ends, and as moved lines. */
enum { MOST_COMPARISONS = 1 << 24 };

/* The items from a label that starts a routine in either version, or from the start of a block. */
typedef struct Section {
    uint32_t label; /* or NO_INDEX */
    uint32_t first, end;
    uint32_t partner; /* a section of the other side, or NO_INDEX */
} Section;

typedef VEC(Section) Sections;
typedef VEC(uint32_t) ItemList;

/* The text by which a line is compared, and where the number of that text goes. */
typedef struct KeyText {
    const char *text;
    uint32_t *key;
} KeyText;

typedef struct Matcher {
    Diff *diff;
    Arena *arena;
    VEC(KeyText) texts;
    uint32_t *keys[SIDES]; /* for each line; the same for lines that mean the same */
    bool *starts_routine;  /* for each key: it is such a label in either version */
    uint32_t *waiting;     /* for each key: 1 + the index of its next candidate, or 0 */
    Sections sections[SIDES];
} Matcher;

/* An address that moved with the code is no change, so such an operand counts as it is written. */
static void add_texts(Matcher *matcher, int side, const Program *program)
{
    const DiffLine *lines = matcher->diff->sides[side].lines;
    bool *symbolic = ARENA_NEW(matcher->arena, bool, program->items.count);
    matcher->keys[side] = ARENA_NEW(matcher->arena, uint32_t, program->items.count);
    VEC_EACH(const Ref, ref, program->refs)
        if (ref->use == USE_OPERAND && ref->shape != SHAPE_NUMBER)
            symbolic[ref->user] = true;
    for (uint32_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.at[i];
        const char *key = lines[i].code;
        if (item->kind == ITEM_INSN) {
            Wording plain = {0};
            if (symbolic[i] || item->relocated)
                plain.value = wording_of(&matcher->diff->sides[side].spelled->items.at[i]).value;
            key = wording_format(matcher->arena, program->style, &plain, item->insn);
        }
        if (key)
            VEC_PUSH(matcher->arena, matcher->texts, (KeyText){key, &matcher->keys[side][i]});
    }
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(((const KeyText *)left)->text, ((const KeyText *)right)->text);
}

/* Keys count from 1. */
static void make_keys(Matcher *matcher)
{
    const DiffSide *sides = matcher->diff->sides;
    uint32_t key = 0;
    for (int side = BEFORE; side < SIDES; side++)
        add_texts(matcher, side, sides[side].cycles->program);
    if (matcher->texts.count)
        qsort(matcher->texts.at, matcher->texts.count, sizeof(KeyText), compare_texts);
    VEC_EACH(const KeyText, entry, matcher->texts)
        *entry->key = key += !key || compare_texts(entry - 1, entry);
    matcher->starts_routine = ARENA_NEW(matcher->arena, bool, key + 1);
    matcher->waiting = ARENA_NEW(matcher->arena, uint32_t, key + 1);
    for (int side = BEFORE; side < SIDES; side++) {
        VEC_EACH(const TimedRoutine, routine, sides[side].cycles->routines) {
            const Cycles *cycles = sides[side].cycles;
            uint32_t label = cycles->insns.at[routine->first].item;
            while ((label = match_label_before(cycles->program, label)) != NO_INDEX)
                matcher->starts_routine[matcher->keys[side][label]] |=
                    *sides[side].items[label].name != '.';
        }
    }
}

static void cut_block(Matcher *matcher, int side, const Block *block)
{
    const Item *items = matcher->diff->sides[side].items;
    Section section = {NO_INDEX, block->first, block->end, NO_INDEX};
    bool has_code = false;
    for (uint32_t i = block->first; i < block->end; i++) {
        has_code |= items[i].kind == ITEM_INSN;
        if (!items[i].name || !matcher->starts_routine[matcher->keys[side][i]])
            continue;
        if (has_code) {
            VEC_PUSH(matcher->arena, matcher->sections[side],
                     (Section){section.label, section.first, i, NO_INDEX});
            section = (Section){NO_INDEX, i, block->end, NO_INDEX};
            has_code = false;
        }
        section.label = section.label == NO_INDEX ? i : section.label;
    }
    if (has_code)
        VEC_PUSH(matcher->arena, matcher->sections[side], section);
}

static void pair_sections(Matcher *matcher, uint32_t old, uint32_t new)
{
    matcher->sections[BEFORE].at[old].partner = new;
    matcher->sections[AFTER].at[new].partner = old;
}

/* By name first. What is left, nameless or renamed, pairs with what follows the same neighbour. */
static void match_sections(Matcher *matcher)
{
    const Sections *olds = &matcher->sections[BEFORE], *news = &matcher->sections[AFTER];
    for (uint32_t old = 0; old < olds->count; old++)
        if (olds->at[old].label != NO_INDEX)
            matcher->waiting[matcher->keys[BEFORE][olds->at[old].label]] = old + 1;
    for (uint32_t new = 0; new < news->count; new ++) {
        uint32_t label = news->at[new].label,
                 key = label == NO_INDEX ? 0 : matcher->keys[AFTER][label];
        if (matcher->waiting[key])
            pair_sections(matcher, matcher->waiting[key] - 1, new);
        matcher->waiting[key] = 0;
    }
    for (uint32_t new = 0, old = 0; new < news->count; new ++) {
        if (news->at[new].partner == NO_INDEX && old < olds->count &&
            olds->at[old].partner == NO_INDEX &&
            (olds->at[old].label == NO_INDEX || news->at[new].label == NO_INDEX))
            pair_sections(matcher, old, new);
        if (news->at[new].partner != NO_INDEX)
            old = news->at[new].partner + 1;
    }
}

static ItemList unlinked(Matcher *matcher, int side, uint32_t first, uint32_t end)
{
    const DiffLine *lines = matcher->diff->sides[side].lines;
    ItemList list = {0};
    for (uint32_t i = first; i < end; i++)
        if (lines[i].code && lines[i].partner == NO_INDEX)
            VEC_PUSH(matcher->arena, list, i);
    return list;
}

typedef bool Alike(const Matcher *matcher, uint32_t old, uint32_t new);

static bool are_equal(const Matcher *matcher, uint32_t old, uint32_t new)
{
    return matcher->keys[BEFORE][old] == matcher->keys[AFTER][new];
}

static bool are_similar(const Matcher *matcher, uint32_t old, uint32_t new)
{
    const Item *a = &matcher->diff->sides[BEFORE].items[old];
    const Item *b = &matcher->diff->sides[AFTER].items[new];
    if (a->kind != b->kind || a->kind != ITEM_INSN)
        return a->kind == b->kind && a->kind != ITEM_LABEL;
    return a->insn.op == b->insn.op || risc_writes(a->insn) & risc_writes(b->insn);
}

/* Links a longest common subsequence of the two lists. */
static void link_common(Matcher *matcher, ItemList a, ItemList b, Alike *alike, unsigned marks)
{
    for (; a.count && b.count && alike(matcher, *a.at, *b.at); a.count--, b.count--)
        diff_link(matcher->diff, *a.at++, *b.at++, marks);
    while (a.count && b.count && alike(matcher, a.at[a.count - 1], b.at[b.count - 1]))
        diff_link(matcher->diff, a.at[--a.count], b.at[--b.count], marks);
    if (!a.count || !b.count || (uint64_t)a.count * b.count > MOST_COMPARISONS)
        return;
    Arena scratch = arena_scratch(matcher->arena);
    size_t width = b.count + 1;
    uint16_t *lengths = ARENA_NEW(&scratch, uint16_t, (a.count + 1) * width);
    for (uint32_t i = a.count; i-- > 0;) {
        uint16_t *row = lengths + i * width, *below = row + width;
        for (uint32_t k = b.count; k-- > 0;)
            row[k] = alike(matcher, a.at[i], b.at[k]) ? (uint16_t)(below[k + 1] + 1)
                     : below[k] > row[k + 1]          ? below[k]
                                                      : row[k + 1];
    }
    for (uint32_t i = 0, k = 0; i < a.count && k < b.count;) {
        if (alike(matcher, a.at[i], b.at[k]))
            diff_link(matcher->diff, a.at[i++], b.at[k++], marks);
        else if (lengths[(i + 1) * width + k] == lengths[i * width + k])
            i++;
        else
            k++;
    }
    arena_free(&scratch);
}

/* Runs link_common on each stretch between two lines that already stay in place. */
static void link_gaps(Matcher *matcher, const DiffRoutine *routine, Alike *alike, unsigned marks)
{
    const DiffLine *lines = matcher->diff->sides[AFTER].lines;
    uint32_t old = routine->first[BEFORE], new = routine->first[AFTER];
    for (uint32_t end = new; end <= routine->end[AFTER]; end++) {
        bool last = end == routine->end[AFTER];
        if (!last && (lines[end].partner == NO_INDEX || lines[end].marks & MARK_MOVED))
            continue;
        uint32_t old_end = last ? routine->end[BEFORE] : lines[end].partner;
        link_common(matcher, unlinked(matcher, BEFORE, old, old_end),
                    unlinked(matcher, AFTER, new, end), alike, marks);
        old = old_end + 1;
        new = end + 1;
    }
}

static ItemList labels_of(Matcher *matcher, int side, const DiffRoutine *routine)
{
    ItemList list = {0};
    for (uint32_t i = routine->first[side]; i < routine->end[side]; i++)
        if (matcher->diff->sides[side].items[i].name)
            VEC_PUSH(matcher->arena, list, i);
    return list;
}

/* One nop is like another, so a nop is never said to have moved. */
static void link_moved(Matcher *matcher, const DiffRoutine *routine)
{
    const DiffSide *before = &matcher->diff->sides[BEFORE];
    ItemList a = unlinked(matcher, BEFORE, routine->first[BEFORE], routine->end[BEFORE]);
    ItemList b = unlinked(matcher, AFTER, routine->first[AFTER], routine->end[AFTER]);
    uint32_t *next = ARENA_NEW(matcher->arena, uint32_t, a.count), *waiting = matcher->waiting;
    VEC_EACH(const uint32_t, new, b)
        waiting[matcher->keys[AFTER][*new]] = 0;
    for (uint32_t i = a.count; i-- > 0;) {
        const Item *item = &before->items[a.at[i]];
        uint32_t *first = &waiting[matcher->keys[BEFORE][a.at[i]]];
        if (item->name || (item->kind == ITEM_INSN && item->insn.op != RISC_NOP)) {
            next[i] = *first;
            *first = i + 1;
        }
    }
    VEC_EACH(const uint32_t, new, b) {
        uint32_t *first = &waiting[matcher->keys[AFTER][*new]];
        if (*first) {
            diff_link(matcher->diff, a.at[*first - 1], *new, MARK_MOVED);
            *first = next[*first - 1];
        }
    }
}

static void add_sections(Matcher *matcher, const Section *old, const Section *new)
{
    const Section none = {.label = NO_INDEX}, *a = old ? old : &none, *b = new ? new : &none;
    const DiffSide *sides = matcher->diff->sides;
    DiffRoutine routine = {.name = b->label != NO_INDEX   ? sides[AFTER].items[b->label].name
                                   : a->label != NO_INDEX ? sides[BEFORE].items[a->label].name
                                                          : NULL,
                           .first = {a->first, b->first},
                           .end = {a->end, b->end}};
    link_common(matcher, labels_of(matcher, BEFORE, &routine), labels_of(matcher, AFTER, &routine),
                are_equal, 0);
    link_gaps(matcher, &routine, are_equal, 0);
    link_moved(matcher, &routine);
    link_gaps(matcher, &routine, are_similar, MARK_REWRITTEN);
    diff_add_routine(matcher->diff, routine);
}

Diff *diff_versions(Arena *arena, Version before, Version after, Bus bus, const Profile *profile)
{
    Arena scratch = arena_scratch(arena);
    const Cycles *cycles[] = {cycles_of_program(arena, before.program, bus),
                              cycles_of_program(arena, after.program, bus)};
    Diff *diff = diff_open(arena, cycles, (const Plan *[]){before.plan, after.plan});
    Matcher matcher = {.diff = diff, .arena = &scratch};
    make_keys(&matcher);
    for (int side = BEFORE; side < SIDES; side++)
        VEC_EACH(const Block, block, cycles[side]->program->blocks)
            cut_block(&matcher, side, block);
    match_sections(&matcher);
    VEC_EACH(const Section, section, matcher.sections[AFTER])
        add_sections(&matcher,
                     section->partner == NO_INDEX ? NULL
                                                  : &matcher.sections[BEFORE].at[section->partner],
                     section);
    VEC_EACH(const Section, section, matcher.sections[BEFORE])
        if (section->partner == NO_INDEX)
            add_sections(&matcher, section, NULL);
    arena_free(&scratch);
    return diff_finish(diff, profile, AFTER);
}
