/* One run of a program for a user: what is recorded of the simulation, and its report. */
#ifndef JAGAS_RUN_RUN_H
#define JAGAS_RUN_RUN_H

#include "base/diag.h"
#include "base/json.h"
#include "profile/profile.h"
#include "sim/compare.h"
#include "term/words.h"

typedef struct MemoryRange {
    uint32_t address, size;
} MemoryRange;

typedef struct DeviceWrite {
    uint64_t cycle;
    uint32_t item; /* of the store, or NO_INDEX */
    MachineAccess access;
} DeviceWrite;

typedef enum { WRITER_STORE, WRITER_BLIT, WRITER_INTERRUPT } WriterKind;

/* An instruction that writes to watched memory. A value is the one stored, or else the range's
 * first bytes afterwards. */
typedef struct MemoryWriter {
    WriterKind kind;
    uint32_t item; /* the store, the one to B_CMD, or the handler's first; or NO_INDEX */
    uint64_t count, first_cycle, last_cycle;
    uint32_t first_value, last_value;
} MemoryWriter;

typedef struct MemoryWatch {
    MemoryRange range;
    VEC(MemoryWriter) writers; /* in the order of their first writes */
} MemoryWatch;

/* A comparison, and the words for its two versions. */
typedef struct Compared {
    Comparison result;
    const Program *programs[VERSION_COUNT];
    const char *names[VERSION_COUNT];
} Compared;

typedef struct RunRecord {
    /* The caller's. */
    Arena *arena;
    Machine *machine;
    const Program *spelled; /* the machine's program, or a copy with other words on the lines */
    Profile *profile;       /* or NULL; with `show_profile` it has a graph */
    SimOptions options;
    Text text;
    Json *json; /* takes the report in place of `text`, unless NULL */
    bool trace, show_profile, log_devices;
    VEC(MemoryRange) dumps;
    VEC(MemoryWatch) watches;
    const Compared *compared; /* or NULL */

    SimResult result;
    VEC(DeviceWrite) device_writes;
    uint8_t *ran; /* for each item, whether it did */
    uint64_t steps;
    Arena scratch; /* for the words of the trace; emptied now and then */
} RunRecord;

/* Runs it and prints the report. A trace is printed as it goes, since it can be very long. */
void run_and_report(RunRecord *run);

/* Warns of what the run found, but for what a hint allows, and fails a comparison that differs.
 * `limited`: the user has chosen where a program that never stops is to end. */
void run_diagnose(const RunRecord *run, bool limited, Diagnostics *diagnostics);

/* The views, in print.c and data.c. */
void run_print_step(RunRecord *run, const SimStep *step);
void run_print(const RunRecord *run);
void run_write_step(const RunRecord *run, const SimStep *step);
void run_write(const RunRecord *run);

/* difference.c: a sentence about a comparison's difference, and one version's side of it. */
const char *run_difference(Arena *arena, const Compared *compared);
const char *run_side(Arena *arena, const Compared *compared, VersionId version);

#endif
