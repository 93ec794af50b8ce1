#include "source/names.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_BUCKETS = 2048, LONGEST_KEYWORD = 10 };

/* FNV-1a. */
static uint32_t hash_text(const char *text, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)text[i]) * 16777619U;
    return hash;
}

/* Names are too short for a call of memcmp to pay. */
static bool is_spelled(const Name *name, const char *text, size_t length)
{
    unsigned differences = name->length != length;
    for (size_t i = 0; i < length && !differences; i++)
        differences = name->text[i] != text[i];
    return !differences;
}

static inline Name *find(const Names *names, const char *text, size_t length, uint32_t hash)
{
    Name *name = names->buckets[hash & (names->bucket_count - 1)];
    while (name && (name->hash != hash || !is_spelled(name, text, length)))
        name = name->next;
    return name;
}

static void link_name(Names *names, Name *name)
{
    Name **bucket = &names->buckets[name->hash & (names->bucket_count - 1)];
    name->next = *bucket;
    *bucket = name;
}

static void grow(Names *names)
{
    Name **old = names->buckets;
    uint32_t old_count = names->bucket_count;
    names->bucket_count = old_count ? old_count * 4 : FIRST_BUCKETS;
    names->buckets = ARENA_NEW(names->arena, Name *, names->bucket_count);
    for (uint32_t i = 0; i < old_count; i++) {
        for (Name *name = old[i], *next; name; name = next) {
            next = name->next;
            link_name(names, name);
        }
    }
}

static Keyword folded_keyword(const Names *names, const char *text, size_t length)
{
    char folded[LONGEST_KEYWORD];
    bool changed = false;
    if (length > sizeof folded)
        return (Keyword){0};
    for (size_t i = 0; i < length; i++) {
        bool upper = text[i] >= 'A' && text[i] <= 'Z';
        folded[i] = (char)(upper ? text[i] - 'A' + 'a' : text[i]);
        changed |= upper;
    }
    const Name *plain = changed ? find(names, folded, length, hash_text(folded, length)) : NULL;
    return plain ? plain->keyword : (Keyword){0};
}

Name *names_intern(Names *names, const char *text, size_t length)
{
    if (names->count >= names->bucket_count)
        grow(names);
    uint32_t hash = hash_text(text, length);
    Name *name = find(names, text, length, hash);
    if (name)
        return name;
    name = arena_alloc(names->arena, sizeof *name + length + 1);
    name->hash = hash;
    name->length = (uint32_t)length;
    name->keyword = folded_keyword(names, text, length);
    memcpy(name->text, text, length);
    link_name(names, name);
    names->count++;
    return name;
}
