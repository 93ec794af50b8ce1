/* The passes over the code. Each takes it refreshed and leaves it so, but for the timing of pieces
 * that have only shifted. */
#ifndef JAGAS_OPT_PASSES_H
#define JAGAS_OPT_PASSES_H

#include "opt/constants.h"
#include "opt/edit.h"

/* simplify.c: peepholes, dead code and copies, until none applies. */
void simplify_code(Code *code);

/* One place that simplify.c offers to the rewrites below. */
typedef struct Place {
    uint32_t piece, index;
    const Constants *constants; /* in front of it */
} Place;

/* Ends the edit of a place's piece, and notes the rule if the model finds it no slower. */
bool simplify_commit(Code *code, uint32_t piece, Rule rule, uint32_t site);
/* The index of the next instruction that uses the result at `index`, if nothing in between is in
 * the way of moving that instruction down to it; or NO_INDEX. */
uint32_t simplify_next_user(const Code *code, const Piece *piece, uint32_t index);
/* Whether the piece writes these registers in front of `index`. Unseen code may have left any
 * other in flight, so that a read of it which looks useless is a guard. */
bool simplify_is_fresh(const Piece *piece, uint32_t index, RegSet regs);

/* peephole.c */
bool peephole_apply(Code *code, Place place);

/* copies.c */
bool copies_remove(Code *code, Place place);

/* indexing.c */
bool indexing_apply(Code *code, Place place);

/* jumps.c */
bool jumps_exchange(Code *code, Place place);
void jumps_straighten(Code *code);
/* This one takes loops apart, so it comes after the rewrites of level 3. */
void jumps_advance_tests(Code *code);
/* Drops the jumps that the scheduler has left nothing to skip. Returns whether there were any. */
bool jumps_drop_idle(Code *code);
/* The opposite condition, or CONDITION_ALWAYS if it has none. */
unsigned jumps_opposite(unsigned condition);

/* memo.c: the three rewrites of the 1995 memo. */
void memo_apply(Code *code);

/* landings.c: adds the empty pieces that code motion needs, and finds each piece's twin. */
void landings_add(Code *code);

/* search.c: orders and moves instructions, for about `budget` steps of the model. */
void search_schedule(Code *code, uint64_t budget);

/* exhaust.c: tries every order of the small pieces, and lists those for which it got through. */
IndexList exhaust_small_pieces(Code *code, uint64_t budget);

/* changes.c: notes what the scheduler did, given the code as it was before. */
void changes_note_schedule(Code *code, const Snapshot *before);

/* emit.c: the plan that assembles to the code, in `arena`; NULL if that is the source's. */
const Plan *emit_plan(Arena *arena, const Code *code);

#endif
