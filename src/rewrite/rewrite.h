/* The passes that make code smaller or shorter, before it is scheduled. Each expects the values and
 * liveness of the graph to be solved. */
#ifndef JAGAS_REWRITE_REWRITE_H
#define JAGAS_REWRITE_REWRITE_H

#include "edit/editor.h"

/* Peepholes, dead code and copies. Returns whether anything changed. */
bool rewrite_simplify(Editor *editor);
/* The same for the blocks from `first` up to `end`. */
bool rewrite_simplify_blocks(Editor *editor, uint32_t first, uint32_t end);
/* Threads jumps, drops needless ones, and merges the blocks that they parted. */
bool rewrite_jumps(Editor *editor);
/* This one takes loops apart, so it comes after those that look for loops. */
bool rewrite_advance_tests(Editor *editor);
/* These two need the loops too. */
bool rewrite_counters(Editor *editor);
bool rewrite_hoist_invariants(Editor *editor);
/* The three rewrites of a 1995 memo. */
bool rewrite_memo(Editor *editor);
/* Replaces short branches with arithmetic. */
bool rewrite_branches(Editor *editor);

#endif
