/* The object processor's lists (Jaguar Technical Reference Manual, revision 8, pp. 14-19). */
#ifndef JAGAS_ASM_OBJPROC_H
#define JAGAS_ASM_OBJPROC_H

#include "asm/field.h"

void objproc_enter_keywords(Names *names);
/* Assembles the current statement, whose operation is an object. */
bool objproc_statement(Assembler *as);
void objproc_store_field(Assembler *as, const Field *field, const Value *value, uint32_t column);

#endif
