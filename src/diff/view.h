/* A diff as text and as JSON. Neither says anything that diff.h does not hold. */
#ifndef JAGAS_DIFF_VIEW_H
#define JAGAS_DIFF_VIEW_H

#include "base/diag.h"
#include "base/json.h"
#include "diff/diff.h"
#include "term/words.h"

enum {
    VIEW_LEAST_WIDTH = 40,
    VIEW_TWO_COLUMNS = 100, /* the least width at which the sides stand beside each other */
    VIEW_USUAL_WIDTH = 120, /* where there is no terminal to ask */
    VIEW_MOST_WIDTH = 1000,
};

typedef struct View {
    const Diff *diff;
    Text text;
    bool full; /* nothing is folded */
} View;

/* summary.c */
void view_summary(const View *view);

/* remarks.c */
/* What the summary says below its totals: a heading of one word, and a sentence. */
typedef struct Remark {
    const char *heading, *text;
} Remark;
typedef VEC(Remark) Remarks;
void view_remark(Arena *arena, Remarks *remarks, const char *heading, const char *format, ...)
    PRINTF_LIKE(4, 5);
Remarks view_remarks(Arena *arena, const Diff *diff);
/* The answer in a line, and how its figures are counted. */
const char *view_title(Arena *arena, const Diff *diff);
const char *view_method(Arena *arena, const Diff *diff);

/* table.c */
void view_routines(const View *view);

/* data.c: one object. `diff` is NULL when a source does not assemble. */
void view_json(const Diff *diff, const Diagnostics *diagnostics, Json *json);

/* notes.c: words that the views share. "7 -> 5", or "7" when they are equal. */
const char *view_arrow(Arena *arena, double before, double after);
/* "saves 2 cycles and 4 bytes", for cycles saved and bytes added; "" for neither. */
const char *view_effect(Arena *arena, int64_t cycles, int64_t bytes);
const char *view_loop_cycles(Arena *arena, const DiffLoop *loop);
/* The names of the rules that changed a line, each once; "" if it has none. A line that only
 * keeps or follows an address has "layout". */
const char *view_rules(Arena *arena, const Diff *diff, const DiffLine *line);
const char *view_loop_figures(Arena *arena, const DiffLoop *loop);

#endif
