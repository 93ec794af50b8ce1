/* What a linker can and cannot do with a value: it adds one address to a field, and no more. */
#ifndef JAGAS_ASM_LINKABLE_H
#define JAGAS_ASM_LINKABLE_H

#include "asm/field.h"

/* Whether `left OPERATION right`, worked out on section offsets, is wrong once they are placed. */
bool linkable_distorts(const Assembler *as, int operation, const Value *left, const Value *right);

/* Warns if the field cannot come to hold what the value means. */
void linkable_check_field(Assembler *as, const Field *field, const Value *value, uint32_t column);

/* Checks a relocation against the output format. False after an error. */
bool linkable_check_relocation(Assembler *as, const Field *field, const Relocation *relocation,
                               uint32_t column);

/* In raw output, after the last line: evaluates a distorted value again, with the final addresses
 * of its labels. The formula must have been kept with its terms. */
Value linkable_place(Assembler *as, const Formula *formula, Value value);

/* Warns of a symbol that will not link as written, or that rmac writes otherwise. */
void linkable_check_symbol(Assembler *as, const Symbol *symbol);

#endif
