/* Identifiers, each stored once, so that one look-up in the scanner finds all that a name means. */
#ifndef JAGAS_SOURCE_NAMES_H
#define JAGAS_SOURCE_NAMES_H

#include <stdbool.h>
#include <string.h>

#include "base/arena.h"

/* What a word means in any letter case. Each field is 0, or an index in its table plus 1. */
typedef struct Keyword {
    uint8_t directive, equate;
    uint8_t risc, m68k, object;
    uint8_t risc_register, m68k_register;
    uint8_t condition;
} Keyword;

typedef struct Name {
    struct Name *next; /* in its bucket */
    struct Symbol *symbol;
    union {
        struct Macro *macro;
        const void *note; /* in a table of other texts than identifiers */
    };
    uint64_t key;
    Keyword keyword;
    uint32_t length;
    char text[]; /* terminated */
} Name;

/* Zeroed but for the arena, it is empty and ready. */
typedef struct Names {
    Arena *arena;
    Name **buckets;
    uint32_t bucket_count, count;
} Names;

/* A name's key is a polynomial hash. Up to NAME_KEY_DIGITS characters it has no collisions, so the
 * text need not be compared. */
enum { NAME_KEY_BASE = 257, NAME_KEY_DIGITS = 7 };

static inline uint64_t names_extend_key(uint64_t key, char c)
{
    return key * NAME_KEY_BASE + (uint8_t)c;
}

static inline uint64_t names_key(const char *text, size_t length)
{
    uint64_t key = 0;
    for (size_t i = 0; i < length; i++)
        key = names_extend_key(key, text[i]);
    return key;
}

static inline bool name_is(const Name *name, const char *text, size_t length, uint64_t key)
{
    return name->key == key && name->length == length &&
           (length <= NAME_KEY_DIGITS || memcmp(name->text, text, length) == 0);
}

/* Fibonacci hashing: Knuth, The Art of Computer Programming, volume 3, section 6.4. */
static inline Name **names_bucket(const Names *names, uint64_t key)
{
    return &names->buckets[(key * 0x9E3779B97F4A7C15 >> 32) * names->bucket_count >> 32];
}

/* NULL if it is not in the table, which must not be empty. */
static inline Name *names_find(const Names *names, const char *text, size_t length, uint64_t key)
{
    Name *name = *names_bucket(names, key);
    while (name && !name_is(name, text, length, key))
        name = name->next;
    return name;
}

/* Enters a name that is not in the table. It takes the keyword of its lower-case spelling, so
 * keywords are entered first. */
Name *names_add(Names *names, const char *text, size_t length, uint64_t key);

/* Finds it, or else adds it. */
Name *names_intern(Names *names, const char *text, size_t length);

#endif
