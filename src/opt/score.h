/* What a piece costs on the pipeline model, and whether it is free of new hazards. */
#ifndef JAGAS_OPT_SCORE_H
#define JAGAS_OPT_SCORE_H

#include "opt/code.h"

/* The pipeline as a piece leaves it: [0] falling through, [1] by a taken jump. */
typedef struct Exits {
    Pipeline states[2];
    bool known; /* the likeliest start was timed anew */
} Exits;

/* Times the piece from each stale start, and brings its cost and the code's up to date. */
Exits score_time(Code *code, Piece *piece);
/* What a word of code adds to the cost, whether it runs or not. */
uint64_t score_word_cost(const Code *code);
/* The part of a timed piece's cost that is cycles. */
uint64_t score_cycles(const Piece *piece);
/* The whole cycles that a difference in cost comes to, at a weight. */
int32_t score_round(int64_t cost, uint64_t weight);
/* Whether the layout has moved a piece in a way that changes its timing. */
bool score_is_displaced(const Piece *piece);
/* Sets `after` to what is in flight at the piece's end. Returns false on a new hazard. */
bool score_hazards(const Code *code, const Piece *piece, Pending *after);

/* Both from scratch, for all the code. */
void score_time_all(Code *code);
bool score_hazards_all(Code *code);

#endif
