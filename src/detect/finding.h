/* A hazard, a piece of advice or a broken budget, at its place in a program. */
#ifndef JAGAS_DETECT_FINDING_H
#define JAGAS_DETECT_FINDING_H

#include "base/diag.h"
#include "hazard/catalogue.h"
#include "program/program.h"

/* Reports call the first two "possible". */
typedef enum {
    UNCONFIRMED, /* rumoured, not seen on the netlist simulation, or far-fetched */
    POSSIBLE,    /* it depends on an address, a path, the bus, a stolen cycle or an interrupt */
    CERTAIN,     /* it goes wrong whenever these instructions run in this order */
} Certainty;

typedef struct Finding {
    FindingId id;
    Certainty certainty;
    uint32_t item;    /* that completes the pattern; NO_INDEX in 68000 code */
    uint32_t related; /* the item that begins it, or NO_INDEX */
    uint32_t gain;    /* of advice: the cycles that it would save, each time */
    Diagnostic diagnostic;
} Finding;

/* A VEC, with what it needs to grow. */
typedef struct Findings {
    Finding *at;
    uint32_t count, capacity;
    Arena *arena;
    const Program *program;
} Findings;

/* Adds one, with the severity and the fix of its id. A hazard's message gets its certainty in
 * front. The result is valid until the next one. */
Finding *findings_add(Findings *findings, FindingId id, Certainty certainty, uint32_t item,
                      const char *format, ...) PRINTF_LIKE(5, 6);
/* Points the last one at a second item. */
void findings_relate(Findings *findings, uint32_t item, const char *message);

/* What the `allow` hints silence: a bit for each FindingId. */
typedef struct Allowances {
    uint64_t *items, everywhere;
} Allowances;

Allowances allowed_in(Arena *arena, const Program *program);

/* The item may be NO_INDEX. */
static inline bool is_allowed(Allowances allowed, FindingId id, uint32_t item)
{
    return (allowed.everywhere | (item == NO_INDEX ? 0 : allowed.items[item])) >> id & 1;
}

#endif
