/* The listing of -l, in rmac's columns. Everything here does nothing unless one was asked for. */
#ifndef JAGAS_ASM_LISTING_H
#define JAGAS_ASM_LISTING_H

#include "asm/field.h"

void listing_open(Assembler *as);

/* Starts the row of the current line, ending any other. `tag` marks a line that a macro or a repeat
 * block keeps for later; else it is 0. */
void listing_begin_line(Assembler *as, char tag);
void listing_end_line(Assembler *as);
/* The row shows a value in place of bytes. */
void listing_show_value(Assembler *as, uint32_t value);
/* Bytes that a fixup fills are shown as xx. */
void listing_mark_field(Assembler *as, const Field *field);

/* Under a plan, the source's instructions have no rows, and each step has one. */
void listing_drop_line(Assembler *as);
void listing_add_step(Assembler *as, uint32_t item, uint32_t offset);

/* The whole text, with the table of symbols; NULL without a listing. */
const char *listing_finish(Assembler *as, const Program *program);

#endif
