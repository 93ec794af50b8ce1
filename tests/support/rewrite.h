/* Puts a rewrite that is written like a patch before the checker.
 *
 * Statements end at a newline or `|`. One that starts with `-` is only in the source, one with `+`
 * only in the new code. An added instruction's origin is the nearest with the same text, or else
 * the nearest removed one with the same mnemonic. Unless the text starts with a directive it is GPU
 * code at the base of local RAM; `stop` stands for the five instructions that halt it. */
#ifndef JAGAS_TESTS_SUPPORT_REWRITE_H
#define JAGAS_TESTS_SUPPORT_REWRITE_H

#include "check/check.h"

typedef struct Rewrite {
    const Program *before, *after;
} Rewrite;

Rewrite rewrite_assemble(Arena *arena, const char *patch);

/* These fail the test, and print the patch. At level 3 a block may have 2 KB. */
void assert_proven(int level, const char *patch);
/* `reason` is part of some refusal's. */
void assert_refused(int level, const char *reason, const char *patch);

#endif
