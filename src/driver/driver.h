/* The state of one command line, and what the commands that it asks for may use.
 *
 * The driver parses the arguments, assembles once, and runs the commands. Then it writes the
 * object: always when no command is a report, and otherwise only under -o. Any error in
 * `diagnostics`, or a warning under --werror, fails the run; a failed run writes no file but the
 * page of --html and the diagnostics of -e. */
#ifndef JAGAS_DRIVER_DRIVER_H
#define JAGAS_DRIVER_DRIVER_H

#include "asm/assemble.h"
#include "driver/options.h"
#include "lint/cycles.h"
#include "opt/optimize.h"
#include "term/words.h"

enum { STATUS_OK = 0, STATUS_BAD_INPUT = 1, STATUS_BAD_USAGE = 2 };

typedef struct PendingFile {
    const char *path;
    const void *bytes;
    size_t size;
} PendingFile;

/* The functions of the library's host; either may be NULL. */
typedef struct DriverHost {
    void *context;
    const char *(*environment)(void *context, const char *name);
    bool (*write)(void *context, const char *path, const void *bytes, size_t size);
} DriverHost;

typedef struct Driver {
    Arena *arena;
    FILE *out, *err;          /* `err` may be NULL */
    FILE *chatter;            /* for .print and -v: `out`, unless a report has that to itself */
    bool colour;              /* `out` is a terminal, and NO_COLOR is not set */
    Diagnostics *diagnostics; /* printed on `err` as they are added */
    Files *files;             /* files_read gives the text of any Location's file */

    Options options;
    AsmOptions assembler;
    OptOptions opt; /* level 0 unless optimizing is asked for; its bus is taken from the next */
    Bus bus;
    struct BinaryInput *binary; /* under --binary; else NULL */

    const Assembly *source;        /* as written; its program is recorded whenever a command runs */
    const struct Profile *profile; /* of --profile-from, over the source's program; or NULL */

    /* The driver's own. */
    const Assembly *planned; /* the last assembly under a plan */
    const Optimized *optimized;
    VEC(PendingFile) pending;
    DriverHost host;
} Driver;

/* Prints a complaint about the command line. Returns STATUS_BAD_USAGE. */
int driver_usage_error(Driver *driver, const char *format, ...) PRINTF_LIKE(2, 3);

/* The value of an environment variable, or NULL. */
const char *driver_environment(const Driver *driver, const char *name);

/* Parses a decimal, $hex or 0x number of at most `limit`. */
bool driver_parse_number(const char *text, uint32_t limit, uint32_t *number);

/* Cuts the text at the first separator. Returns what was before it; *text becomes what is after it,
 * or NULL if there is none. */
const char *split_at(Arena *arena, const char **text, char separator);

/* The level of driver->opt, or else the one at which reports show what optimizing would do. */
static inline int driver_level(const Driver *driver)
{
    return driver->opt.level ? driver->opt.level : driver->binary ? 1 : 2;
}

/* Optimizes on the first call, with driver->opt, at driver_level. */
const Optimized *driver_optimized(Driver *driver);

/* The assembly that goes into the object: the optimized one when driver->opt.level is not 0. */
const Assembly *driver_result(Driver *driver);
/* What made that from the source, or NULL. */
const Plan *driver_plan(Driver *driver);
/* Its program for printing, as spell_program gives it. */
const Program *driver_spelled(Driver *driver);

/* Assembles another file in place of the sources, with the same options, recording its program.
 * Returns NULL after reporting its errors. */
const Assembly *driver_assemble_other(Driver *driver, const char *path);

/* Has the file written at the end of the run, if the run succeeds: whole or not at all, and never
 * over an input. The bytes must live as long as the arena. */
void driver_write_file(Driver *driver, const char *path, const void *bytes, size_t size);
/* The same for the page of --html. */
void driver_write_page(Driver *driver, Bytes page);

#endif
