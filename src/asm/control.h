/* What decides which lines are read: conditionals, macros, repeat blocks and includes. */
#ifndef JAGAS_ASM_CONTROL_H
#define JAGAS_ASM_CONTROL_H

#include "asm/assembler.h"

/* Begins to read a file, named at that column. NULL stands for one that was not found. */
bool control_begin_file(Assembler *as, const SourceFile *file, uint32_t column);
/* Leaves the innermost frame, whose lines have run out. */
void control_end_frame(Assembler *as);

/* Whether the cases of the innermost conditional, which must exist, are to be tested. */
bool control_reaches_case(const Assembler *as);
/* Reports the innermost frame's bad_escape. */
void control_report_escape(Assembler *as);

#endif
