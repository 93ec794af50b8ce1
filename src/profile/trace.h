/* Makes a profile from an emulator's trace, a line at a time.
 *
 * JagMCP writes "CYCLE X ADDRESS" for each issue, with "gpu:" or "dsp:" before the X for the other
 * processor (its docs/spec/trace.md). MAME writes "ADDRESS: instruction". Other lines are skipped.
 */
#ifndef JAGAS_PROFILE_TRACE_H
#define JAGAS_PROFILE_TRACE_H

#include <stdio.h>

#include "profile/profile.h"

/* Something doubtful: how often it occurred, and where first. */
typedef struct TraceDoubt {
    uint64_t count;
    uint64_t line; /* of the trace */
    uint32_t address;
} TraceDoubt;

typedef struct TraceImport {
    Profile *profile;
    uint64_t events;       /* lines of either form */
    TraceDoubt folded;     /* MAME's "(loops for N instructions)" */
    TraceDoubt foreign;    /* instructions in a local RAM, at addresses that no block has */
    TraceDoubt mismatched; /* those in a block that do not fit its code */
    TraceDoubt overlaid;   /* those at addresses that several blocks have */
} TraceImport;

/* The program has a block. `graph` may be NULL. */
TraceImport trace_read(Arena *arena, const Program *program, const Graph *graph, FILE *stream);

#endif
