/* One attempt at an emitted source. Private to src/emit.
 *
 * Each line of the transcript has two positions: 2n is above line n, and 2n + 1 is between its
 * label and its operation. Every item of the planned program gets one, and they never decrease. */
#ifndef JAGAS_EMIT_DRAFT_H
#define JAGAS_EMIT_DRAFT_H

#include "emit/transcript.h"

/* How an instruction is spelled. Each is tried when the one before it has failed. */
typedef enum { SPELL_OWN_WORDS, SPELL_PLAIN_REGISTERS, SPELL_PLAIN } Plainness;

/* An item of the planned program, as it is written out. */
typedef struct Piece {
    uint32_t position;
    const char *code;    /* of a step; NULL if the assembler inserts it by itself */
    const char *local;   /* an invented dot-local label at its address, or NULL */
    const char *symbols; /* invented equates that go in front of it, a line each; or NULL */
    const char *global;  /* the one of them that is its address, or NULL */
    uint32_t line;       /* of the text that holds it, from 1; 0 if that is as the user wrote it */
} Piece;

/* What becomes of an item of the source. */
typedef struct Outcome {
    uint32_t successor; /* the piece that has its comment, or NO_INDEX */
    bool stays;         /* that piece is on its own line */
    bool keeps_value;   /* some piece has its expression */
    bool placed_hint;   /* its comment has a hint about the place, and so stays there */
    bool moving_hint;   /* one about the instruction, which every copy needs */
} Outcome;

/* An assertion that an expression still has the value that the code was made for. */
typedef struct Guard {
    uint32_t item; /* of the source */
    uint32_t next; /* the first line of the transcript that it may stand above */
    const char *text;
    uint32_t line; /* of the text that holds it, from 1 */
} Guard;

typedef struct Draft {
    Arena *arena;
    const Transcript *transcript;
    const Plan *plan; /* NULL if nothing changes */
    const Program *planned;
    const uint32_t *stays;    /* see match_in_place */
    const uint32_t *holders;  /* see match_steps */
    const uint8_t *plainness; /* for each piece */
    const bool *unguarded;    /* for each item of the source: its guard has failed to assemble */
    uint32_t include;         /* the line whose file alone is written, or NO_INDEX */
    uint32_t first, end;      /* the lines that are written */
    VEC(Guard) guards;        /* by `next` */
    Piece *pieces;
    Outcome *outcomes;
    bool *expanded;    /* for each line: what it calls, repeats or includes is written out */
    uint32_t invented; /* how many names */
} Draft;

/* place.c: fills in the lines to write, the outcomes and the positions. */
void draft_place(Draft *draft);
/* Has a line written out, with all that lead to it. */
void draft_reveal(Draft *draft, uint32_t line);
bool draft_is_visible(const Draft *draft, uint32_t line);

/* respell.c: fills in the code and the invented names. */
void draft_spell(Draft *draft);
const char *draft_invent(Draft *draft, const char *prefix);

/* guard.c: fills in the guards. */
void draft_guard(Draft *draft);

/* write.c: also fills in the pieces' lines. */
Bytes draft_write(Draft *draft);

#endif
