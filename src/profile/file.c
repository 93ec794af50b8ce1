#include "profile/file.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "term/words.h"

static const char header[] = "jagas-profile 1";

/* How the file names an instruction. */
typedef struct Key {
    const char *file;
    size_t length;
    uint32_t line;
    uint32_t item;
    uint32_t copy;
} Key;

typedef VEC(Key) Keys;

static int compare_lines(const Key *a, const Key *b)
{
    int order = memcmp(a->file, b->file, a->length < b->length ? a->length : b->length);
    if (order || a->length != b->length)
        return order ? order : a->length < b->length ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static int compare_by_item(const void *left, const void *right)
{
    const Key *a = left, *b = right;
    int order = compare_lines(a, b);
    return order ? order : (a->item > b->item) - (a->item < b->item);
}

static int compare_by_copy(const void *left, const void *right)
{
    const Key *a = left, *b = right;
    int order = compare_lines(a, b);
    return order ? order : (a->copy > b->copy) - (a->copy < b->copy);
}

/* The keys of all instructions, sorted. */
static Keys keys_of(Arena *arena, const Program *program)
{
    Keys keys = {0};
    for (uint32_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.at[i];
        if (item->kind != ITEM_INSN)
            continue;
        const char *name = text_file_name(&item->where);
        VEC_PUSH(arena, keys, (Key){name, strcspn(name, "\r\n"), item->where.line, i, 0});
    }
    if (keys.count)
        qsort(keys.at, keys.count, sizeof(Key), compare_by_item);
    for (uint32_t i = 1; i < keys.count; i++)
        if (!compare_lines(&keys.at[i - 1], &keys.at[i]))
            keys.at[i].copy = keys.at[i - 1].copy + 1;
    return keys;
}

const uint64_t *profile_runs(Arena *arena, const Profile *profile, const Program *source)
{
    uint64_t *runs = ARENA_NEW(arena, uint64_t, source->items.count);
    for (uint32_t i = 0; i < profile->program->items.count; i++) {
        uint32_t origin = profile->program == source ? i : profile->program->items.at[i].origin;
        if (origin != NO_INDEX)
            runs[origin] += profile->items[i].counts.runs;
    }
    return runs;
}

Bytes profile_format(Arena *arena, const Profile *profile, const Program *source)
{
    const uint64_t *runs = profile_runs(arena, profile, source);
    Keys keys = keys_of(arena, source);
    Bytes text = {0};
    bytes_printf(arena, &text, "%s\n", header);
    VEC_EACH(Key, key, keys)
        if (runs[key->item])
            bytes_printf(arena, &text, "%" PRIu64 " %u %u %.*s\n", runs[key->item],
                         (unsigned)key->line, (unsigned)key->copy, (int)key->length, key->file);
    return text;
}

/* A decimal number and the space after it. */
static bool read_field(const char **text, uint64_t limit, uint64_t *number)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, &end, 10);
    *text = end + (*end == ' ');
    return *end == ' ' && *number <= limit;
}

static bool read_entry(const char *text, Key *key, uint64_t *runs)
{
    uint64_t line, copy;
    if (!read_field(&text, INT64_MAX, runs) || !read_field(&text, UINT32_MAX, &line) ||
        !read_field(&text, UINT32_MAX, &copy))
        return false;
    *key = (Key){text, strcspn(text, "\r\n"), (uint32_t)line, 0, (uint32_t)copy};
    return key->length != 0;
}

ProfileFile profile_parse(Arena *arena, const Program *source, const char *text)
{
    if (!strncmp(text, "\xEF\xBB\xBF", 3))
        text += 3;
    if (strcspn(text, "\r\n") != strlen(header) || strncmp(text, header, strlen(header)) != 0)
        return (ProfileFile){.faulty_line = 1};

    Keys keys = keys_of(arena, source);
    uint64_t *runs = ARENA_NEW(arena, uint64_t, source->items.count);
    ProfileFile file = {.runs = runs};
    for (uint32_t line = 2; (text = strchr(text, '\n')); line++) {
        if (!strcspn(++text, "\r\n"))
            continue;
        Key wanted;
        uint64_t count;
        if (!read_entry(text, &wanted, &count))
            return (ProfileFile){.faulty_line = line};
        const Key *key =
            keys.count ? bsearch(&wanted, keys.at, keys.count, sizeof(Key), compare_by_copy) : NULL;
        if (key)
            runs[key->item] = count;
        else
            file.unmatched++;
    }
    return file;
}
