/* How every report names a statement, a place, a register and a stall. */
#ifndef JAGAS_TERM_WORDS_H
#define JAGAS_TERM_WORDS_H

#include "program/program.h"
#include "term/text.h"
#include "timing/stalls.h"

/* An instruction as its line spells it, without the label, and with or without the comment. */
const char *text_statement(Arena *arena, const Item *item, bool with_comment);

/* Its file, without the folder. */
const char *text_file_name(const Location *where);
/* That, a colon and the line. */
const char *text_place(Arena *arena, const Location *where);
/* The same, and in a macro the outermost call: "m.inc:3 in swap at a.s:12". */
const char *text_called_place(Arena *arena, const Location *where);
/* As much of that as a reader at `from` needs: "line 3" in the same file and call. */
const char *text_place_from(Arena *arena, const Location *where, const Location *from);

/* Where a line comes from: "a.inc, in macro NAME from b.s:12". NULL if that is the same as for
 * `last`, the line printed before it, which may be NULL. */
const char *text_context(Arena *arena, const Location *where, const Location *last);

/* A stall in a few words: "divide: x from div, line 12". Its culprit is an item. */
const char *text_stall(Arena *arena, const Program *program, const Stall *stall, uint32_t item);

#endif
