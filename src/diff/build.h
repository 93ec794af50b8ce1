/* The steps that make a Diff, in order. Private to src/diff. */
#ifndef JAGAS_DIFF_BUILD_H
#define JAGAS_DIFF_BUILD_H

#include "diff/diff.h"

/* diff.c */
/* A side's plan is what made its program, or NULL. */
Diff *diff_open(Arena *arena, const Cycles *cycles[SIDES], const Plan *plans[SIDES]);
void diff_link(Diff *diff, uint32_t before, uint32_t after, unsigned marks);
/* Adds a routine and its rows. Its lines are linked by now, and the others become dropped or added.
 * Those that are linked without MARK_MOVED or MARK_ADDED lie within it, in the same order. */
void diff_add_routine(Diff *diff, DiffRoutine routine);
/* Takes the steps below. */
Diff *diff_finish(Diff *diff, const Profile *profile, int measured);

void diff_pair_loops(Diff *diff);       /* pairs.c */
void diff_weigh(Diff *diff);            /* weigh.c */
void diff_read_log(Diff *diff);         /* log.c */
void diff_find_left_stalls(Diff *diff); /* stalls.c */
void diff_write_notes(Diff *diff);      /* notes.c */

/* Adds a note to one of the diff's lists. The result is valid until the next one. */
DiffNote *diff_add_note(Diff *diff, DiffNotes *notes, uint32_t row, NoteKind kind,
                        const char *text);

/* The routine that holds a row. */
uint32_t diff_routine_at(const Diff *diff, uint32_t row);

#endif
