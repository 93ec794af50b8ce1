/* Interns value sets and sets of words, so that states copy and compare as arrays of numbers. */
#include <string.h>

#include "ir/valueset.h"

enum { FIRST_SLOTS = 256, REMEMBERED = 2048 };

/* Strings of 32-bit numbers. A slot holds 1 more than a string's index. */
typedef struct {
    VEC(WordList) strings;
    uint32_t *slots, slot_count;
} Interner;

typedef struct {
    uint32_t a, b, result;
} Memo;

struct ValueTable {
    Arena *arena;
    Interner values, sets;
    VEC(uint32_t) merged;
    Memo joins[2][REMEMBERED], unions[REMEMBERED];
    struct {
        uint64_t operation;
        Memo memo;
    } results[4 * REMEMBERED];
};

enum { VALUE_WORDS = sizeof(ValueSet) / sizeof(uint32_t) };
_Static_assert(sizeof(ValueSet) == 44, "a ValueSet is compared as bytes, so it has no padding");

static uint32_t *find_slot(const Interner *interner, const void *numbers, uint32_t count)
{
    uint32_t hash = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number;
        memcpy(&number, (const uint8_t *)numbers + i * sizeof number, sizeof number);
        hash = (hash + number) * 0x9E3779B1U;
        hash ^= hash >> 15;
    }
    for (;; hash++) {
        uint32_t *slot = &interner->slots[hash & (interner->slot_count - 1)];
        const WordList *held = *slot ? &interner->strings.at[*slot - 1] : NULL;
        if (!held || (held->count == count && !memcmp(held->at, numbers, count * sizeof *slot)))
            return slot;
    }
}

static uint32_t intern(Arena *arena, Interner *interner, const void *numbers, uint32_t count)
{
    if (interner->strings.count * 2 >= interner->slot_count) {
        interner->slot_count = interner->slot_count ? interner->slot_count * 4 : FIRST_SLOTS;
        interner->slots = ARENA_NEW(arena, uint32_t, interner->slot_count);
        for (uint32_t i = 0; i < interner->strings.count; i++)
            *find_slot(interner, interner->strings.at[i].at, interner->strings.at[i].count) = i + 1;
    }
    uint32_t *slot = find_slot(interner, numbers, count);
    if (!*slot) {
        WordList copy = {arena_copy(arena, numbers, count * sizeof *slot), count};
        VEC_PUSH(arena, interner->strings, copy);
        *slot = interner->strings.count;
    }
    return *slot - 1;
}

ValueTable *valuetable_create(Arena *arena)
{
    ValueTable *table = ARENA_NEW(arena, ValueTable, 1);
    table->arena = arena;
    valuetable_intern(table, valueset_unknown());
    ValueSet foreign = valueset_provenance(valueset_unknown());
    valuetable_intern(table, foreign);
    foreign.kinds |= VALUE_LOADED;
    valuetable_intern(table, foreign);
    return table;
}

ValueId valuetable_intern(ValueTable *table, ValueSet value)
{
    return intern(table->arena, &table->values, &value, VALUE_WORDS);
}

const ValueSet *valuetable_get(const ValueTable *table, ValueId id)
{
    return (const void *)table->values.strings.at[id].at;
}

static Memo *recall(Memo *memos, uint32_t a, uint32_t b)
{
    return &memos[(a * 0x9E3779B1U + b) * 0x85EBCA6BU >> 16 & (REMEMBERED - 1)];
}

ValueId valuetable_join(ValueTable *table, ValueId first, ValueId second, bool widen)
{
    if (first == second)
        return first;
    Memo *memo = recall(table->joins[widen], first, second);
    if (memo->a != first || memo->b != second) {
        ValueSet both = valueset_join(table, *valuetable_get(table, first),
                                      *valuetable_get(table, second), widen);
        *memo = (Memo){first, second, valuetable_intern(table, both)};
    }
    return memo->result;
}

ValueId *valuetable_memo(ValueTable *table, uint64_t operation, ValueId s, ValueId d)
{
    uint64_t hash = ((operation * 0x9E3779B97F4A7C15U + s) * 0x85EBCA6BU + d) * 0x9E3779B97F4A7C15U;
    size_t at = (size_t)(hash >> 40) % COUNT_OF(table->results);
    Memo *memo = &table->results[at].memo;
    if (table->results[at].operation != operation + 1 || memo->a != s || memo->b != d)
        *memo = (Memo){s, d, NO_VALUE};
    table->results[at].operation = operation + 1;
    return &memo->result;
}

void valuetable_forget(ValueTable *table)
{
    memset(table->results, 0, sizeof table->results);
}

WordSet wordset_from(ValueTable *table, WordList words)
{
    return words.count ? 1 + intern(table->arena, &table->sets, words.at, words.count) : 0;
}

WordSet wordset_of(ValueTable *table, uint32_t word)
{
    return wordset_from(table, (WordList){&word, 1});
}

WordList wordset_list(const ValueTable *table, WordSet set)
{
    return set ? table->sets.strings.at[set - 1] : (WordList){0};
}

static WordSet merge(ValueTable *table, WordList a, WordList b)
{
    VEC_RESERVE(table->arena, table->merged, a.count + b.count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count; count++) {
        uint32_t x = i < a.count ? a.at[i] : UINT32_MAX, y = j < b.count ? b.at[j] : UINT32_MAX;
        table->merged.at[count] = x < y ? x : y;
        i += x <= y;
        j += y <= x;
    }
    return wordset_from(table, (WordList){table->merged.at, count});
}

WordSet wordset_union(ValueTable *table, WordSet a, WordSet b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    Memo *memo = recall(table->unions, a, b);
    if (memo->a != a || memo->b != b)
        *memo = (Memo){a, b, merge(table, wordset_list(table, a), wordset_list(table, b))};
    return memo->result;
}
