/* The rewrites that pay only once their code is scheduled, and mostly spend bytes. Each expects the
 * graph's values, liveness and loops to be solved. */
#ifndef JAGAS_RESHAPE_RESHAPE_H
#define JAGAS_RESHAPE_RESHAPE_H

#include "edit/editor.h"

bool reshape_inline(Editor *editor);
bool reshape_versions(Editor *editor);
/* Copies tails, rotates loops, and moves rare arms aside. */
bool reshape_tails(Editor *editor);
/* Unrolls and pipelines the innermost loops. */
bool reshape_loops(Editor *editor);
bool reshape_masks(Editor *editor);
bool reshape_guards(Editor *editor);
/* These two are for code that is scheduled already. They need only liveness. */
bool reshape_addresses(Editor *editor);
bool reshape_stepping(Editor *editor);

#endif
