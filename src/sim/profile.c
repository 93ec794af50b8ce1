/* Counts a run by item, and writes and reads the counts. */
#include "sim/profile.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char header[] = "jagas-profile 1";

Profile *profile_new(Arena *arena, const Program *program, uint32_t block)
{
    Profile *profile = ARENA_NEW(arena, Profile, 1);
    profile->program = program;
    profile->block = block;
    profile->items = ARENA_NEW(arena, ProfileItem, program->items.count);
    profile->last_item = NO_INDEX;
    return profile;
}

static uint32_t item_in_block(const Program *program, const Block *block, uint32_t address)
{
    if (address - block->address >= block->size)
        return NO_INDEX;
    uint32_t low = block->first, high = block->end;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (program->items.at[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint32_t profile_item_at(const Profile *profile, uint32_t address)
{
    const Program *program = profile->program;
    uint32_t item = item_in_block(program, &program->blocks.at[profile->block], address);
    for (uint32_t i = 0; item == NO_INDEX && i < program->blocks.count; i++)
        item = item_in_block(program, &program->blocks.at[i], address);
    return item;
}

static void count_step(ProfileCounts *counts, const SimStep *step)
{
    const Issue *issue = &step->issue;
    counts->runs++;
    counts->taken += step->taken;
    counts->cycles += issue->work + issue->stalled;
    counts->stalled += issue->stalled;
    for (unsigned i = 0; i < issue->count; i++)
        counts->stalls[issue->stalls[i].cause] += issue->stalls[i].cycles;
}

/* Most often it is the item after the last. */
static uint32_t item_of_step(const Profile *profile, uint32_t address)
{
    if (profile->last_item != NO_INDEX) {
        const Item *next = &profile->program->items.at[profile->last_item + 1];
        if (next->kind == ITEM_INSN && next->address == address)
            return profile->last_item + 1;
    }
    return profile_item_at(profile, address);
}

void profile_step(void *profile, const SimStep *step)
{
    Profile *self = profile;
    count_step(&self->total, step);
    self->last_item = item_of_step(self, step->address);
    if (self->last_item == NO_INDEX) {
        count_step(&self->elsewhere, step);
        return;
    }
    ProfileItem *item = &self->items[self->last_item];
    count_step(&item->counts, step);
    for (unsigned i = 0; i < step->issue.count; i++) {
        Stall stall = step->issue.stalls[i];
        if (stall.cycles <= item->worst.cycles)
            continue;
        item->worst = stall;
        if (stall.culprit != NO_CULPRIT)
            item->worst.culprit = profile_item_at(self, stall.culprit);
    }
}

ProfileCounts *profile_routines(Arena *arena, const Profile *profile, const Flow *flow)
{
    ProfileCounts *sums = ARENA_NEW(arena, ProfileCounts, flow->routines.count);
    for (uint32_t item = 0; item < profile->program->items.count; item++) {
        const ProfileCounts *counts = &profile->items[item].counts;
        uint32_t routine = counts->runs ? flow->sites.at[flow->item_sites[item]].routine : NO_INDEX;
        if (routine == NO_INDEX)
            continue;
        ProfileCounts *sum = &sums[routine];
        sum->runs += counts->runs;
        sum->taken += counts->taken;
        sum->cycles += counts->cycles;
        sum->stalled += counts->stalled;
        for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++)
            sum->stalls[cause] += counts->stalls[cause];
    }
    return sums;
}

StallCause profile_main_cause(const ProfileCounts *counts)
{
    unsigned most = 0;
    for (unsigned cause = 1; cause < STALL_CAUSE_COUNT; cause++)
        if (counts->stalls[cause] > counts->stalls[most])
            most = cause;
    return (StallCause)most;
}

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
        const char *name = item->where.file;
        for (const char *c = name; *c; c++)
            if (*c == '/' || *c == '\\')
                name = c + 1;
        VEC_PUSH(arena, keys, (Key){name, strcspn(name, "\r\n"), item->where.line, i, 0});
    }
    if (keys.count)
        qsort(keys.at, keys.count, sizeof(Key), compare_by_item);
    for (uint32_t i = 1; i < keys.count; i++)
        if (!compare_lines(&keys.at[i - 1], &keys.at[i]))
            keys.at[i].copy = keys.at[i - 1].copy + 1;
    return keys;
}

/* The runs of the copies that a plan made of an instruction count as that instruction's. */
static const uint64_t *source_runs(Arena *arena, const Profile *profile, const Program *source)
{
    uint64_t *runs = ARENA_NEW(arena, uint64_t, source->items.count);
    for (uint32_t i = 0; i < profile->program->items.count; i++) {
        uint32_t origin = profile->program == source ? i : profile->program->items.at[i].origin;
        if (origin != NO_INDEX)
            runs[origin] += profile->items[i].counts.runs;
    }
    return runs;
}

const char *profile_format(Arena *arena, const Profile *profile, const Program *source)
{
    enum { NUMBERS_SIZE = 48 };
    const uint64_t *runs = source_runs(arena, profile, source);
    Keys keys = keys_of(arena, source);
    size_t size = sizeof header + 1;
    VEC_EACH(Key, key, keys)
        size += runs[key->item] ? NUMBERS_SIZE + key->length : 0;
    char *text = arena_alloc(arena, size);
    size_t at = (size_t)snprintf(text, size, "%s\n", header);
    VEC_EACH(Key, key, keys)
        if (runs[key->item])
            at += (size_t)snprintf(text + at, size - at, "%" PRIu64 " %u %u %.*s\n",
                                   runs[key->item], (unsigned)key->line, (unsigned)key->copy,
                                   (int)key->length, key->file);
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
