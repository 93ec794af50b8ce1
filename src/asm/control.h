/* What decides which lines are read: conditionals, macros, repeat blocks and includes. */
#ifndef JAGAS_ASM_CONTROL_H
#define JAGAS_ASM_CONTROL_H

#include "asm/assembler.h"

/* Takes over a frame that the reader has just pushed, or reports that it could not. */
bool control_begin_frame(Assembler *as, Frame *frame);
/* Leaves the innermost frame, whose lines have run out. */
void control_end_frame(Assembler *as);

/* Calls a macro, with the rest of the line as its arguments. */
bool control_call_macro(Assembler *as, const Macro *macro);
/* Reports the reader's bad_escape. */
void control_report_escape(Assembler *as);

#endif
