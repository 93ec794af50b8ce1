/* Two schedules of a program, matched line by line: before and after optimizing, or two versions of
 * a source. The terminal, the JSON and the page only print it. */
#ifndef JAGAS_DIFF_DIFF_H
#define JAGAS_DIFF_DIFF_H

#include "ir/graph.h"
#include "lint/cycles.h"
#include "opt/optimize.h"
#include "profile/profile.h"
#include "spell/lines.h"

enum { BEFORE, AFTER, SIDES };

/* What happened to a line. A line may be both moved and rewritten. */
enum {
    MARK_MOVED = 1 << 0,
    MARK_REWRITTEN = 1 << 1,
    MARK_ADDED = 1 << 2, /* new, or a further copy of its partner */
    MARK_DROPPED = 1 << 3,
};

typedef struct DiffLine {
    const char *code;    /* NULL for an item that has no row */
    const char *comment; /* never NULL where there is code */
    uint32_t partner;    /* the item of the other side, or NO_INDEX */
    uint32_t row;
    uint8_t marks;
    VEC(uint32_t) edits; /* those of Diff.edits that changed it */
    uint32_t hold;       /* in Diff.holds, or NO_INDEX */
} DiffLine;

typedef struct DiffSide {
    const Cycles *cycles;
    const Item *items;
    const Program *spelled; /* see spell_program */
    DiffLine *lines;        /* for each item */
} DiffSide;

/* A line that stays in place, or unrelated lines that lie between the same two that do. */
typedef struct DiffRow {
    uint32_t items[SIDES]; /* either may be NO_INDEX */
    bool stays;
} DiffRow;

/* Cycles and stalls for one iteration of each of the source's loops: however many copies an
 * instruction has after, they count as one. */
typedef struct Iteration {
    double cycles, stalls;
} Iteration;

/* Weighted figures count each instruction as often as it ran in the profile, or else as often as
 * its loops' trips say. */
typedef struct DiffRoutine {
    const char *name;
    uint32_t first[SIDES], end[SIDES]; /* items; none on a side that lacks it */
    CycleTotals totals[SIDES];
    Iteration iteration; /* after */
    double cost, gain;   /* weighted: its cycles, and how many of them are saved */
    uint32_t first_row, end_row;
    uint32_t first_loop, end_loop;
    bool changed; /* some line is marked, or waits longer or less */
} DiffRoutine;

typedef struct DiffLoop {
    const char *name;
    const char *title;             /* unlike that of any other loop */
    const TimedLoop *sides[SIDES]; /* either may be NULL */
    uint32_t routine, row;
    uint32_t unrolled; /* iterations before that one iteration after stands for */
    double bound;      /* the least cycles that an iteration could take; 0 if unknown */
    const char *limit; /* what sets that */
    double lost;       /* weighted: the cycles that it still stalls */
    /* Why its two figures cannot be compared: "new", "gone", "merged" into another loop, "reshaped"
     * when one inside it is, or "inlined" when it now holds the routines that it called. */
    const char *fate;
} DiffLoop;

/* A stall that the optimizer left. */
typedef struct LeftStall {
    uint32_t item; /* after */
    Stall stall;
    bool looping;       /* it is that of the loop's steady state */
    const char *held;   /* the kind of reason: a Hold's id, or one of rules/waits.def */
    const char *reason; /* in words */
    const char *hint;   /* that might free it, as it is written after "jagas:"; or NULL */
} LeftStall;

typedef enum {
    NOTE_LOOP,
    NOTE_HOLD,
    NOTE_OPTIMAL, /* these three introduce their row, and the others follow it */
    NOTE_CHANGE,
    NOTE_ASSUMED,
    NOTE_JUMP,
    NOTE_STALL,
    NOTE_OFFER,
} NoteKind;

typedef struct DiffNote {
    uint32_t row;
    NoteKind kind;
    bool notable; /* else only the full diff shows it */
    const char *text;
    const char *id, *fix;  /* or NULL */
    uint32_t others[2];    /* the rows of the lines that make a hold, or NO_INDEX */
    uint32_t instructions; /* that are held */
    double cycles;         /* that it saves, or that its fix would */
} DiffNote;

typedef VEC(DiffNote) DiffNotes;

typedef struct Diff {
    Arena *arena;
    const char *names[SIDES];   /* of the sources */
    const Optimized *optimized; /* NULL for two versions */
    int level;                  /* of optimization; 0 for two versions as written */
    const Profile *profile;     /* of the side `measured`, or NULL */
    int measured;
    bool has_copies;     /* so that the totals after show its size, and `iteration` its speed */
    Iteration iteration; /* after */
    DiffSide sides[SIDES];
    VEC(DiffRow) rows;
    VEC(DiffRoutine) routines;
    VEC(DiffLoop) loops; /* by routine */
    VEC(LeftStall) left_stalls;
    DiffNotes edits, holds; /* one for each of the optimizer's */
    DiffNotes notes;        /* all, by row and then by kind */
    uint32_t *first_note;   /* for each row, and one more */
} Diff;

/* A source, as written or optimized. */
typedef struct Version {
    const Program *program;
    const Plan *plan; /* that made the program, or NULL */
} Version;

/* The caller fills in the names and the level. A profile may be NULL. It is of the source, of the
 * newer version, and of the one program. */
Diff *diff_optimized(Arena *arena, const Program *source, const Optimized *optimized, Bus bus,
                     const Profile *profile);
Diff *diff_versions(Arena *arena, Version before, Version after, Bus bus, const Profile *profile);
/* A program beside itself: the lines of a report that has only one side. */
Diff *diff_alone(Arena *arena, const Cycles *cycles, const Plan *plan, const Profile *profile);

/* The line of a row: after, or else before. */
const Item *diff_row_item(const Diff *diff, uint32_t row);
/* The row where an item of a side is, or the nearest above it that has one. */
uint32_t diff_row_of(const Diff *diff, int side, uint32_t item);

/* The timing of an item in the listing, or NULL if it is no instruction or is NO_INDEX. */
static inline const TimedInsn *diff_timing(const Diff *diff, int side, uint32_t item)
{
    return cycles_listed(diff->sides[side].cycles, item);
}

/* The same jump on the other side, or NULL. A further copy has none. */
const TimedJump *diff_other_jump(const Diff *diff, int side, const TimedJump *jump);

/* Whether a line of the row is marked, or the two wait for different times. */
bool diff_row_changed(const Diff *diff, const DiffRow *row);

/* Whether it is on both sides and takes longer after. A loop that takes longer for each iteration
 * is let off when its trip counts are known, and show it quicker as a whole. */
bool diff_routine_slower(const DiffRoutine *routine);
bool diff_loop_slower(const DiffLoop *loop);

/* Where it is: after, or else before. */
const Location *diff_routine_place(const Diff *diff, const DiffRoutine *routine);
const Location *diff_loop_place(const Diff *diff, const DiffLoop *loop);

#endif
