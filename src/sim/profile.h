/* What a run spent on each instruction of a program, and the file that carries the counts to the
 * optimizer. */
#ifndef JAGAS_SIM_PROFILE_H
#define JAGAS_SIM_PROFILE_H

#include "flow/flow.h"
#include "sim/sim.h"

typedef struct ProfileCounts {
    uint64_t runs;    /* instructions executed */
    uint64_t taken;   /* of them, jumps taken */
    uint64_t cycles;  /* their own, and those that they waited */
    uint64_t stalled; /* the sum of the stalls */
    uint64_t stalls[STALL_CAUSE_COUNT];
} ProfileCounts;

typedef struct ProfileItem {
    ProfileCounts counts;
    Stall worst; /* its longest stall, if it has any; the culprit is an item, or NO_INDEX */
} ProfileItem;

typedef struct Profile {
    const Program *program;
    uint32_t block;          /* the one that was entered: it wins where blocks overlap */
    ProfileItem *items;      /* one for each item */
    ProfileCounts elsewhere; /* code that is not in the source: loaded, or written by the program */
    ProfileCounts total;
    uint32_t last_item; /* private */
} Profile;

Profile *profile_new(Arena *arena, const Program *program, uint32_t block);

/* A SimOptions.on_step whose context is a Profile. */
void profile_step(void *profile, const SimStep *step);

/* The instruction or data item that holds an address of the running program, or NO_INDEX. */
uint32_t profile_item_at(const Profile *profile, uint32_t address);

/* The sums for each of flow->routines. */
ProfileCounts *profile_routines(Arena *arena, const Profile *profile, const Flow *flow);

/* The commonest cause among some counts that have a stall. */
StallCause profile_main_cause(const ProfileCounts *counts);

/* The file's text. Its first line is "jagas-profile 1", and each other is "RUNS LINE COPY FILE":
 * COPY counts, from 0, the instructions that one line yields, as in a macro or a repeat, and FILE
 * has no folder. `source` is the program as written, which the profile's is, or was planned from.
 */
const char *profile_format(Arena *arena, const Profile *profile, const Program *source);

typedef struct ProfileFile {
    const uint64_t *runs; /* for each item; NULL if the text is faulty */
    uint32_t faulty_line; /* then its first wrong line */
    uint32_t unmatched;   /* entries that name no instruction: the source has changed */
} ProfileFile;

/* Reads such a text, which is followed by a zero, against the program as written. */
ProfileFile profile_parse(Arena *arena, const Program *source, const char *text);

#endif
