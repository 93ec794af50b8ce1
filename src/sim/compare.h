/* Differential testing: runs two versions of a program from the same state, and finds the first
 * store or final register in which they differ. A trial run is no proof that they agree.
 *
 *     Comparison c = compare_programs(arena, source, optimized, &(CompareOptions){.trials = 8});
 *     if (c.kind != DIFFERENCE_NONE) ...
 *
 * It aims never to blame a right version. Addresses of code and data correspond through their
 * labels. Values that timing decides, such as the flags that a handler saves, are not compared. A
 * trial ends early where a random pointer reaches code or control registers. */
#ifndef JAGAS_SIM_COMPARE_H
#define JAGAS_SIM_COMPARE_H

#include "sim/link.h"
#include "sim/sim.h"

typedef enum { VERSION_OLD, VERSION_NEW, VERSION_COUNT } VersionId;

typedef struct RunVersion {
    Linked linked;
    const Machine *start; /* each run takes a copy */
    SimOptions options;   /* without callbacks */
} RunVersion;

typedef struct CompareOptions {
    /* Trial 0 runs from the given state. In each further one, whatever that leaves unset is random,
     * and so are the times of interrupts, the waits for the bus and the stolen cycles. */
    uint32_t trials;
    bool by_names; /* the new version was not planned from the old, so its items have no origins */
    uint64_t max_cycles; /* for compare_programs; 0 for the default */
} CompareOptions;

typedef enum {
    DIFFERENCE_NONE,
    DIFFERENCE_STORE,    /* `index` counts the stores before it */
    DIFFERENCE_REGISTER, /* `index` is its number, bank 0 first */
    DIFFERENCE_FLAGS,    /* FLAGS, but for those of Z, C and N that are undefined */
    DIFFERENCE_END,      /* they end in different ways */
    DIFFERENCE_HAZARD,   /* `index` is a HazardId that only the new version meets */
} DifferenceKind;

/* One version's side of a difference. */
typedef struct DifferenceSide {
    bool present;  /* false for a store that this version does not make */
    uint32_t item; /* that stored, last wrote the register, or ran last; or NO_INDEX */
    uint32_t address, value, high; /* `high` is the other half of a phrase */
    uint8_t width;
    SimEnd end;
} DifferenceSide;

typedef struct Comparison {
    uint64_t cycles[VERSION_COUNT]; /* in trial 0 */
    SimEnd ends[VERSION_COUNT];
    uint32_t trials;             /* that were run, trial 0 included; a difference is in the last */
    uint32_t partial;            /* of those, how many could be compared only up to some store */
    uint64_t stores, interrupts; /* compared and taken, in all trials */
    DifferenceKind kind;
    uint32_t index;
    DifferenceSide sides[VERSION_COUNT];
} Comparison;

Comparison compare_runs(Arena *arena, const RunVersion versions[VERSION_COUNT],
                        const CompareOptions *options);

/* The same from the start of each one's first block, with the blitter and refresh on the bus. */
Comparison compare_programs(Arena *arena, const Program *before, const Program *after,
                            const CompareOptions *options);

#endif
