/* One line at a time: its label, its operation, and who deals with the rest. */
#ifndef JAGAS_ASM_STATEMENT_H
#define JAGAS_ASM_STATEMENT_H

#include "asm/directives.h"

/* Assembles a source, with all that it includes. */
void statement_run_file(Assembler *as, const SourceFile *file);

/* Moves to the next line of the innermost file, macro or repeat block. False at its end, and when
 * assembly has stopped. */
bool statement_next_line(Assembler *as);

/* Scans only the start of the current line, and returns its directive or NULL. */
const Directive *statement_peek_directive(Assembler *as);

#endif
