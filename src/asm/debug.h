/* The source and line records of -g: stabs among the symbols of a BSD object. */
#ifndef JAGAS_ASM_DEBUG_H
#define JAGAS_ASM_DEBUG_H

#include "asm/assembler.h"

void debug_open(Assembler *as);
void debug_note_main_file(Assembler *as, const char *path);
void debug_add_line(Assembler *as);

/* Says that an instruction of the current statement comes next. */
static inline void debug_note_line(Assembler *as)
{
    if (as->debug)
        debug_add_line(as);
}

/* The same for a step of a plan, which comes from another place. */
void debug_note_place(Assembler *as, const Location *where);

/* Adds to the object the records from before that symbol, by the order of declaration. */
void debug_export(Assembler *as, Object *object, uint32_t declared);

#endif
