/* The name of everything that the lint or a run can find, and the words for it: the hardware's
 * hazards from rules/hazards.rules, then rules/advice.def and rules/faults.def. */
#ifndef JAGAS_HAZARD_CATALOGUE_H
#define JAGAS_HAZARD_CATALOGUE_H

typedef enum {
#define FINDING(id, ...) HAZARD_##id,
#include "hazards.def"
#undef FINDING
    HAZARD_ID_COUNT
} HazardId;

/* A HazardId, or one of these. */
typedef unsigned FindingId;

enum {
    LAST_HAZARD = HAZARD_ID_COUNT - 1,
#define FINDING(id, ...) FINDING_##id,
#include "advice.def"
#undef FINDING
    FIRST_FAULT,
    LAST_ADVICE = FIRST_FAULT - 1,
#define FINDING(id, ...) FAULT_##id,
#include "faults.def"
#undef FINDING
    FINDING_COUNT
};

_Static_assert(FINDING_COUNT < 64, "a set of ids is a uint64_t");

typedef enum { KIND_HAZARD, KIND_ADVICE, KIND_BUDGET, KIND_FAULT } FindingKind;

static inline FindingKind finding_kind(FindingId id)
{
    return id <= LAST_HAZARD      ? KIND_HAZARD
           : id >= FIRST_FAULT    ? KIND_FAULT
           : id == FINDING_BUDGET ? KIND_BUDGET
                                  : KIND_ADVICE;
}

typedef struct Explanation {
    const char *name;
    const char *fix, *cause;
    const char *example; /* lines of source */
    const char *evidence;
} Explanation;

extern const Explanation hazard_catalogue[FINDING_COUNT];

/* The one of that name, in any letter case, or FINDING_COUNT. */
FindingId finding_named(const char *name);

#endif
