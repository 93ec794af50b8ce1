/* Taking the operands of the current statement, with errors reported. */
#ifndef JAGAS_ASM_OPERANDS_H
#define JAGAS_ASM_OPERANDS_H

#include "asm/assembler.h"

/* Beyond the last it is an OPERAND_NONE at the end of the line, which lasts until the next call. */
const Operand *operand_at(Assembler *as, uint32_t index);
/* Reports an error unless there are so many operands. */
bool operands_count(Assembler *as, uint32_t least, uint32_t most);

/* The operand's only token if that is a name, or else NULL after an error that says what is
 * `wanted`. The first takes no register's name. */
Token *operand_name(Assembler *as, const Operand *operand, const char *wanted);
Token *operand_any_name(Assembler *as, const Operand *operand, const char *wanted);
/* The characters of a string, in the lasting arena; or NULL. */
const char *operand_string(Assembler *as, const Token *token);

/* An expression, bound and evaluated as far as it can be. */
bool operand_formula(Assembler *as, const Operand *operand, Formula *formula);
/* One whose value must be known here. */
bool operand_known(Assembler *as, const Operand *operand, Value *value);
/* One that must be a plain number here, and shapes the assembly. */
bool operand_constant(Assembler *as, const Operand *operand, uint64_t *number);
/* The same for the operand of that index. Where it is left out, `number` stays as it is. */
bool operand_optional(Assembler *as, uint32_t index, uint64_t *number);

/* Reports an error unless the token is one of d0 to a7. */
bool operand_is_general(Assembler *as, const Token *token);
/* The bits of a 68000 register or a list of them, with d0 lowest. */
bool operand_register_mask(Assembler *as, const Operand *operand, uint16_t *mask);

#endif
