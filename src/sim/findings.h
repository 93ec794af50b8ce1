/* What a run has found wrong: hazards of the hardware, and the faults of rules/faults.def. */
#ifndef JAGAS_SIM_FINDINGS_H
#define JAGAS_SIM_FINDINGS_H

#include <stdbool.h>

#include "base/arena.h"
#include "hazard/catalogue.h"

/* The first time that an instruction met it. */
typedef struct SimFinding {
    FindingId id;
    uint64_t cycle;
    uint32_t address, item; /* of the instruction; the item is NO_INDEX outside the source */
    uint32_t other;         /* the item of the other instruction of a pair, or NO_INDEX */
    bool possible;          /* the chip may well get it right */
    const char *message;    /* about the instruction */
} SimFinding;

typedef struct SimFindings {
    VEC(SimFinding) list; /* in order of time */
    uint64_t ids;         /* a bit for each that occurs */
    uint64_t *places;     /* private: the same for each of some classes of address */
} SimFindings;

/* Adds it with that message, unless its place has had its id or the list is full. */
void sim_findings_add(Arena *arena, SimFindings *findings, SimFinding finding, const char *format,
                      ...) PRINTF_LIKE(4, 5);

#endif
