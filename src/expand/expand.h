/* Level 3: the rewrites that spend bytes and registers on speed. */
#ifndef JAGAS_EXPAND_EXPAND_H
#define JAGAS_EXPAND_EXPAND_H

#include "opt/code.h"

/* They differ in how far loops are unrolled, and in the rewrites that pay only on some code. */
enum { EXPAND_STRATEGIES = 3 };

/* Takes the code refreshed and simplified but not yet scheduled, and leaves it so. */
void expand_code(Code *code, int strategy);

#endif
