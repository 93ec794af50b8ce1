/* The fields of a RISC instruction's word that an expression fills. */
#ifndef JAGAS_ASM_RISC_FIELD_H
#define JAGAS_ASM_RISC_FIELD_H

#include "asm/field.h"

/* Whether an expression gives one of its operands. */
bool risc_field_takes_value(RiscInsn insn);
void risc_field_store(Assembler *as, const Field *field, const Value *value, uint32_t column);

/* After the last line: deals with a field that takes a register named by a later .equr. False if it
 * is no such field. */
bool risc_field_resolve_register(Assembler *as, const Field *field, const Formula *formula);

/* The row for another way of addressing with the same load or store. `base` is 14 or 15. */
RiscOp risc_field_access_op(bool stores, RiscForm form, unsigned base);

#endif
