/* What the command line asks for, besides the options of the assembler and the optimizer. */
#ifndef JAGAS_DRIVER_OPTIONS_H
#define JAGAS_DRIVER_OPTIONS_H

#include <stdio.h>

#include "sim/sim.h"

typedef VEC(const char *) Texts;

/* How much of a report to print. */
typedef enum { PART_NONE, PART_USUAL, PART_SUMMARY, PART_HAZARDS, PART_FULL } Part;

/* Addresses and values may be names, so they stay as text until there is an assembly. */
typedef struct RunOptions {
    bool wanted; /* --run */
    bool compare, trace, profile, log_devices, no_refresh;
    const char *save_profile, *until;
    uint32_t max_cycles, trials;
    Texts entries; /* a run starts at the last; --binary disassembles from each */
    Texts settings, loads, dumps, watches;
    SimOptions sim; /* its video and its periods */
} RunOptions;

/* Zeroed, no option is given. A member is named after its option. */
typedef struct Options {
    const char *output;     /* -o */
    const char *listing;    /* -l: "" for the default name */
    const char *error_file; /* -e: likewise */
    bool verbose;           /* -v */
    bool equates;           /* lyxass's -s */
    const char *input;      /* the last source, as it was typed */
    const char *stem;       /* of default file names: that without its extensions */
    Texts values;           /* of all the long options, some of which name inputs */

    const char *profile_from, *use_profile;
    bool list_rules;
    RunOptions run;
    Part lint;
    bool timeline, all_hazards, no_opt_estimate;
    const char *explain;
    Part diff;
    const char *against;
    uint32_t width;
    const char *emit_source;
    const char *graph; /* "" without a label */
    bool disassemble;
    bool json, werror, help, version;
    const char *html, *deps;
} Options;

struct Driver;

/* The words of the command line that are still to be read. */
typedef struct Words {
    const char *const *next, *const *end;
} Words;

/* Takes one long option, without its dashes. A value that it requires may also be the next word.
 * Returns a STATUS_, having printed any complaint. */
int options_parse(struct Driver *driver, const char *word, Words *rest);

/* Lists the long options, for --help. */
void options_print(FILE *stream);

#endif
