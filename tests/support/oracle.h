/* Compares two programs by running them on the simulator, from random registers and data.
 *
 * They start at the base of local RAM. Their code lies in its first 2 KB; the rest of it, and main
 * RAM from $4000 to $7FFF, is data. */
#ifndef JAGAS_TESTS_SUPPORT_ORACLE_H
#define JAGAS_TESTS_SUPPORT_ORACLE_H

#include "program/program.h"

/* What `after` does otherwise than `before` in one of that many runs, or NULL. A timing hazard
 * counts when `before` has none of its kind in that run. */
const char *oracle_difference(const Program *before, const Program *after, unsigned runs);

#endif
