/* What the files that make a survey share. */
#ifndef JAGAS_API_SURVEYOR_H
#define JAGAS_API_SURVEYOR_H

#include "api/session.h"
#include "lint/cycles.h"

_Static_assert(JAGAS_NONE == NO_INDEX, "indices are passed on as they are");

typedef struct Surveyor {
    JagasSurvey survey; /* first, so that a survey leads back to its surveyor */
    Driver *driver;
    const Cycles *cycles; /* has the same instructions and routines; NULL before jagas_lint */
    uint32_t last_file;   /* that was looked up */
} Surveyor;

/* Gives a list of the survey so many zeroed records, and returns them to be filled in. */
#define SURVEY_LIST(surveyor, list, type, size)                                                    \
    ((surveyor)->survey.list.count = (size),                                                       \
     (type *)((surveyor)->survey.list.at = ARENA_NEW((surveyor)->driver->arena, type, size)))

/* The index of a file, or JAGAS_NONE for NULL. */
uint32_t survey_file(Surveyor *surveyor, const char *path);
/* `where` may be NULL. */
JagasSpan survey_span(Surveyor *surveyor, const Location *where);
/* The same; but for a line of a macro, that of the outermost call. */
JagasSpan survey_site(Surveyor *surveyor, const Location *where);

void survey_timing(Surveyor *surveyor); /* instructions, routines and loops */
void survey_names(Surveyor *surveyor);  /* symbols, uses, includes and operations */

#endif
