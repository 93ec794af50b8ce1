/* The hints in comments, such as `; jagas: trips 48`. */
#ifndef JAGAS_ASM_HINTS_H
#define JAGAS_ASM_HINTS_H

#include "asm/assembler.h"

/* Reads the hints in the comment that begins at that offset of the line, before its statement
 * runs. Returns whether `on` is among them, which takes effect after the statement. */
bool hints_read(Assembler *as, const Line *line, uint32_t offset);

/* Gives the waiting hints to the instruction that has just been recorded. */
void hints_attach(Assembler *as);

/* Reads the hints of --assume. It is called before the sources, for `allow`, and after them for the
 * rest, which may use their symbols and register names. */
void hints_assume(Assembler *as, bool after_sources);

/* Once the program is complete: finds the labels of `targets`, and applies what covers blocks. */
void hints_finish(Assembler *as);

/* Ends the innermost off. */
void hints_turn_on(Assembler *as);

/* Whether the comment at `offset` starts with a RISC instruction. */
bool hints_follow_dead_code(Assembler *as, const Line *line, uint32_t offset);
/* Drops the promises among the recorded hints from `first` on, which have no instruction yet. */
void hints_withdraw(Assembler *as, uint32_t first);

#endif
