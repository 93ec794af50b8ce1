/* The proof that optimized code does what the source does, and has no new hazard.
 *
 * It shares no logic with the optimizer: of the rest of jagas it uses only the instruction table,
 * the ALU and the two programs. Item.origin is a suggestion to it, and never trusted. */
#ifndef JAGAS_CHECK_CHECK_H
#define JAGAS_CHECK_CHECK_H

#include "program/cautions.h"

typedef struct CheckOptions {
    int level;         /* at 1, no label may move */
    uint32_t max_size; /* bytes that a block may grow to; 0 when none may grow */
    bool prefer_size;  /* a block may shrink */
} CheckOptions;

typedef struct Refusal {
    uint32_t item; /* of the source program, at or near the difference */
    const char *reason;
} Refusal;

/* A place where the proof rests on an assumption that the source gives reason to doubt. */
typedef struct Assumed {
    const char *kind; /* a stable name, such as "unknown-pointer" */
    uint32_t item;    /* of the source program */
    const char *text; /* one sentence, without a full stop */
} Assumed;

typedef struct Verdict {
    VEC(Refusal) refusals; /* none when `after` is proven */
    VEC(Assumed) assumed;  /* in source order */
} Verdict;

typedef struct Checker Checker;

/* Surveys the source. The checker's results live in `arena`. */
Checker *check_open(Arena *arena, const Program *source, const CheckOptions *options);
Cautions check_cautions(const Checker *checker);
/* Ends it, with the verdict on the source as assembled under a plan; or with none, for NULL. */
Verdict check_close(Checker *checker, const Program *after);

#endif
