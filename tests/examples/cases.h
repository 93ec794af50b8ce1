/* Each way of running an example, with the plain C version that checks it. */
#ifndef JAGAS_TESTS_EXAMPLES_CASES_H
#define JAGAS_TESTS_EXAMPLES_CASES_H

#include "examples/job.h"

/* Makes up data, runs the job on it, and compares the results with those of C. */
typedef void Check(Job *job);

Check check_stores, check_divide, check_scale, check_normalize, check_backface, check_pixel_spans,
    check_phrase_spans, check_delta_blit, check_zones, check_scale_buffer, check_bsp_walk,
    check_bsp_faces, check_fragments, check_mixer, check_mixer_block, check_roots;

typedef struct Case {
    const char *source, *definitions;
    Check *check;
    const char *work; /* what it does, for the table; NULL keeps it out */
    int amount;
} Case;

extern const Case cases[];
extern const size_t case_count;

/* The options for code as written, at level 2 and at level 3. */
enum { LEVEL_COUNT = 3 };
extern const char *const level_options[LEVEL_COUNT];

Job case_job(const Case *example, Sandbox *sandbox, const char *options);

#endif
