/* What the files of level 3 share. */
#ifndef JAGAS_EXPAND_REWRITES_H
#define JAGAS_EXPAND_REWRITES_H

#include "opt/passes.h"

/* Cycles that a taken jump costs beyond its slot, as an estimate for choosing among rewrites. */
enum { JUMP_CYCLES = 4 };

typedef struct Strategy {
    uint32_t most_ops; /* in an unrolled loop without branches */
    bool pipeline, split_arms;
} Strategy;

typedef struct Rewrite Rewrite;

/* A rewrite that could be made at one place. */
struct Rewrite {
    Rule rule;
    uint32_t piece;
    uint32_t site;   /* for the report */
    uint32_t amount; /* as the rule understands it */
    uint32_t bytes;
    uint64_t weight, gain; /* of the place; the cost that it should save */
    /* May leave the code in any state when it returns false. */
    bool (*apply)(Code *code, const Rewrite *rewrite);
};

typedef VEC(Rewrite) RewriteList;

/* Pieces that lie in a row, by their positions in a block's span. */
typedef struct Stretch {
    uint32_t block, first, last;
} Stretch;

static inline uint32_t stretch_index(const Code *code, Stretch stretch, uint32_t position)
{
    return code->spans[stretch.block].pieces.at[position];
}

static inline Piece *stretch_piece(const Code *code, Stretch stretch, uint32_t position)
{
    return code_piece(code, stretch_index(code, stretch, position));
}

/* stretch.c */
bool stretch_has(const Code *code, Stretch stretch, uint32_t piece);
uint32_t stretch_bytes(const Code *code, Stretch stretch);
uint32_t stretch_ops(const Code *code, Stretch stretch);
/* The registers that its instructions read, and those that they write. */
RegSet stretch_reads(const Code *code, Stretch stretch);
RegSet stretch_writes(const Code *code, Stretch stretch);
/* Whether a copy would work: all is open, and every jump within it but the last one's is a jr. */
bool stretch_can_be_copied(const Code *code, Stretch stretch);
/* Multiplies its weights by a fraction. */
void stretch_scale(Code *code, Stretch stretch, uint64_t numerator, uint64_t denominator);
/* Copies it to right behind a piece. Edges within it go to the copies, and the others stay. */
Stretch stretch_copy(Code *code, Stretch stretch, uint32_t behind);
/* The loop that a piece's jump closes, if it is entered only by falling into its first piece. */
bool stretch_find_loop(const Code *code, uint32_t latch, Stretch *loop);
/* The piece in front of a loop that leads nowhere else, made if need be. */
uint32_t stretch_preheader(Code *code, Stretch *loop);

/* shape.c */
/* The one piece that a piece's conditional jr skips, or NO_INDEX. */
uint32_t shape_find_arm(const Code *code, uint32_t index);
/* Removes a piece's jump and its edges, and lets it fall into `next`. */
void shape_fall_instead(Code *code, uint32_t index, uint32_t next);
/* Ends a piece that has no jump with a jr. */
void shape_add_jr(Code *code, uint32_t index, uint32_t to, const Op *model);
/* Makes a piece's jump a jr on another condition. */
void shape_make_jr(Piece *piece, unsigned condition);
/* Empties what can no longer be reached, joins pieces that simply follow each other, widens the
 * jumps that no longer reach, and refreshes. Returns false if the code is not valid. */
bool shape_repair(Code *code);

/* Each of these adds the rewrites that it finds. */
void inline_find(const Code *code, RewriteList *found);
void tails_find(const Code *code, Strategy strategy, RewriteList *found);
void branchless_find(const Code *code, RewriteList *found);
void invariants_find(const Code *code, RewriteList *found);
/* For each loop, its factors in rising order, next to each other. */
void unroll_find(const Code *code, Strategy strategy, RewriteList *found);

#endif
