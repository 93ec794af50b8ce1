/* Colour, wrapping and columns for reports on a terminal. They fit 80 columns, and say nothing by
 * colour alone. */
#ifndef JAGAS_TERM_TEXT_H
#define JAGAS_TERM_TEXT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

enum { TEXT_WIDTH = 79 };

typedef struct Text {
    FILE *out;
    bool colour;
    unsigned width; /* at which paragraphs wrap */
} Text;

typedef enum { PAINT_PLAIN, PAINT_BOLD, PAINT_DIM, PAINT_STALL, PAINT_GOOD } Paint;

void text_begin_paint(const Text *text, Paint paint);
void text_end_paint(const Text *text);
void text_paint(const Text *text, Paint paint, const char *format, ...) PRINTF_LIKE(3, 4);

/* A blank line, and the heading. */
void text_heading(const Text *text, const char *heading);

/* The titles of a table's columns, as a line. */
void text_titles(const Text *text, const char *titles);

/* A paragraph, with its first line indented by `first` and the others by `rest`. */
void text_wrap(const Text *text, unsigned first, unsigned rest, const char *words);
/* The same in a paint, on a line that has reached `column`. No paint runs past the end of a line,
 * where a pager would lose it or leave it on. */
void text_wrap_from(const Text *text, Paint paint, size_t column, unsigned rest, const char *words);
/* A paragraph behind a `lead` that is indented so far. Its other lines align with the first. */
void text_item(const Text *text, Paint paint, unsigned indent, const char *lead, const char *words);

/* Text from a source, made safe for a terminal: control characters become '?', and each run of
 * blanks one space. Beyond `width` columns it is cut, and ends in "..". Returns the columns used.
 */
unsigned text_user(const Text *text, const char *bytes, size_t size, unsigned width);
/* The columns that a terminated text needs there. */
size_t text_width(const char *words);
/* text_user() for a terminated text, padded to exactly that width. */
void text_column(const Text *text, const char *words, unsigned width);

/* A number of cycles, with a decimal only if it needs one. */
const char *text_number(Arena *arena, double cycles);

/* "" for 1, and otherwise "s". */
const char *text_plural(uint64_t count);

#endif
