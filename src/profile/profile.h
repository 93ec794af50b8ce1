/* What a run, or an emulator's trace, spent on each instruction of a program. */
#ifndef JAGAS_PROFILE_PROFILE_H
#define JAGAS_PROFILE_PROFILE_H

#include "ir/graph.h"
#include "sim/sim.h"

/* Every cycle is one of these. */
typedef enum {
    SPENT_WORK,
    SPENT_STALLED, /* in the pipeline */
    SPENT_BUS,
    SPENT_BLITTER, /* in passes of a loop that found it busy and did nothing else */
    SPENT_COUNT
} Spent;

typedef struct ProfileCounts {
    uint64_t runs;    /* instructions executed */
    uint64_t taken;   /* of them, jumps taken */
    uint64_t cycles;  /* their own, and those that they waited */
    uint64_t stalled; /* the sum of the stalls */
    uint64_t stalls[STALL_CAUSE_COUNT];
    uint64_t spent[SPENT_COUNT]; /* the cycles again */
    uint64_t called;             /* further cycles, in the routines that they called */
    uint64_t blits, blit_cycles; /* that they started; for which those kept the blitter busy */
} ProfileCounts;

typedef struct ProfileItem {
    ProfileCounts counts;
    Stall worst;     /* its longest stall, if it has any; the culprit is an item, or NO_INDEX */
    uint32_t callee; /* if it has called, the item that it last did, or NO_INDEX */
} ProfileItem;

/* From the entry sequence to the slot of the jump back. */
typedef struct ProfileHandler {
    uint64_t times, cycles, worst;
} ProfileHandler;

typedef enum {
    PROFILE_RUN,
    PROFILE_TIMED_TRACE,   /* what the pipeline model does not explain counts as the bus's */
    PROFILE_COUNTED_TRACE, /* the cycles are the model's, with every access taken as local */
} ProfileOrigin;

typedef struct Profile {
    const Program *program;
    ProfileOrigin origin;
    const Graph *graph; /* or NULL; set it before the first step to have calls followed */
    Chip chip;          /* of the steps that come next */

    ProfileItem *items;      /* one for each item */
    ProfileCounts elsewhere; /* code that is not in the source: loaded, or written by the program */
    ProfileCounts total;     /* the entries into handlers too */
    ProfileHandler handlers[CHIP_COUNT][SIM_VECTORS];
    uint64_t busy[CHIP_COUNT]; /* total.cycles, by processor */
    uint64_t elapsed;          /* from a timed trace's first instruction to its last; else 0 */

    struct ProfileTrack *tracks; /* private: one for each processor */
} Profile;

/* `block` is the one that is entered. */
Profile *profile_new(Arena *arena, const Program *program, uint32_t block);

/* A SimOptions.on_step whose context is a Profile. */
void profile_step(void *profile, const SimStep *step);

/* Call it after a step that starts a blit, and after the run, with the arbiter's blit_cycles. */
void profile_count_blits(Profile *profile, const SimStep *starter, uint64_t blit_cycles);

typedef enum { SCOPE_ROUTINE, SCOPE_LOOP } ScopeKind;

/* A routine, or a loop with those inside it. */
typedef struct Scope {
    const char *name; /* its label, or NULL */
    uint32_t item;    /* its first instruction; of a loop, the head */
    uint32_t parent;  /* the loop around a loop, or NO_INDEX */
    ProfileCounts counts;
} Scope;

typedef VEC(Scope) Scopes;

/* The sums for each routine or loop of the profile's graph. */
Scopes profile_sums(Arena *arena, const Profile *profile, ScopeKind kind);

#endif
