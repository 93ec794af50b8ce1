/* One run of an example through the command line: data goes in with --load, and results come back
 * with --dump and --log-devices. Any fault fails the test. */
#ifndef JAGAS_TESTS_EXAMPLES_JOB_H
#define JAGAS_TESTS_EXAMPLES_JOB_H

#include "support/harness.h"

#define EXAMPLES PROJECT_DIR "/examples/"

enum { MAIN_RAM = 0x100000, GPU_DATA = 0xF03800, GPU_RESULTS = 0xF03C00 };

typedef struct DeviceStore {
    uint32_t address, value;
} DeviceStore;

typedef struct Job {
    Sandbox *sandbox;
    const char *source;  /* within examples/ */
    const char *options; /* definitions and the optimization level */
    int amount;          /* which data the case wants, if it has several kinds */

    /* Set by job_run. */
    uint64_t cycles;
    VEC(DeviceStore) stores;
    const char *remark; /* a case's own figure for the table, or NULL */

    /* The job's own. */
    uint32_t seed;
    const char *loads;
    uint32_t dump_address, dump_size;
    const uint8_t *dump;
} Job;

/* The same numbers for every run, from `least` to `most`. */
int32_t job_random(Job *job, int32_t least, int32_t most);

/* Puts data in memory for the run. Longs are of 32 bits, signed or not. */
void job_load_bytes(Job *job, uint32_t address, const void *bytes, size_t size);
void job_load_longs(Job *job, uint32_t address, const void *longs, size_t size);

/* Runs it with further options, and keeps `size` bytes of memory from `address`. */
void job_run(Job *job, const char *options, uint32_t address, uint32_t size);

/* A number of `size` bytes from the memory that was kept. */
uint64_t job_read(const Job *job, uint32_t address, unsigned size);
void job_expect_longs(const Job *job, uint32_t address, const void *longs, size_t size);
/* The store to a device at *index must be this one. Steps *index. */
void job_expect_store(const Job *job, uint32_t *index, uint32_t address, uint32_t value);

/* Runs jagas on the example with the job's options and these, and expects success. */
void job_command(const Job *job, const char *options);

#endif
