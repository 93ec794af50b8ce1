/* Rows of basic blocks, such as a loop or a routine, and trials of copying them. */
#ifndef JAGAS_RESHAPE_ROW_H
#define JAGAS_RESHAPE_ROW_H

#include "edit/shape.h"
#include "reshape/reshape.h"
#include "schedule/schedule.h"

/* Cycles that a taken jump costs beyond its slot, as an estimate for ranking rewrites. */
enum { JUMP_CYCLES = JUMP_TO_TARGET };

typedef Window Row;

bool row_has(const Editor *editor, Row row, uint32_t block);
uint32_t row_bytes(const Editor *editor, Row row);
/* Whether a copy would work: all is open to the level asked for, nothing calls, and every jump
 * within it but the last one's is a jr. */
bool row_can_be_copied(const Editor *editor, Row row);
/* Multiplies its weights by a fraction. */
void row_scale(Editor *editor, Row row, uint64_t numerator, uint64_t denominator);
/* Copies it to right behind a block. Edges within it go to the copies, and the others stay; but the
 * last copy has none. */
Row row_copy(Editor *editor, Row row, uint32_t behind);

/* The leaf routine that a block calls: from `first` to a jump that does not come back within it. */
bool row_find_routine(const Editor *editor, uint32_t call, uint32_t first, Row *routine);
/* Takes `values` through a row, and returns whether its last jump surely goes to a block. */
bool row_jumps_to(const Editor *editor, Row row, Values *values, uint32_t to);
/* Copies a routine in place of a call's jump. `all` is the weight of all its calls. */
void row_inline(Editor *editor, Row routine, uint32_t call, uint64_t all);

/* addresses.c. Makes a block's near addresses from the PC, where that pays. */
bool addresses_shorten(Editor *editor, uint32_t index);

/* A rewrite that could be made at one place. */
typedef struct Trial Trial;

struct Trial {
    Rule rule;
    uint32_t block, word; /* where; the word is for the log */
    uint32_t amount;      /* as the rule understands it */
    uint32_t bytes;       /* an estimate */
    uint64_t weight;      /* of the place */
    uint64_t gain;        /* an estimate of the cost that it saves */
    Row row;              /* all that it changes lies here, with the new blocks behind these */
    /* May leave the open edit in any state when it returns false. */
    bool (*apply)(Editor *editor, const Trial *trial);
    uint32_t credit; /* bytes beyond the room, which scheduling its row must win back */
};

typedef VEC(Trial) TrialList;

/* Makes the trials that pay once their code is scheduled, as far as there is room, with those that
 * save most for a byte first. Of those at one block, at most one is made. */
bool trials_run(Editor *editor, TrialList *trials);

#endif
