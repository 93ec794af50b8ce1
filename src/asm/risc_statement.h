/* GPU and DSP instructions, from their operands to their bytes. */
#ifndef JAGAS_ASM_RISC_STATEMENT_H
#define JAGAS_ASM_RISC_STATEMENT_H

#include "asm/field.h"
#include "asm/section.h"

/* The row that assembles a RISC mnemonic. */
const Directive *risc_operation(const Name *mnemonic);
/* Whether its first operand is an immediate or a quick value. */
bool risc_begins_with_value(const Name *mnemonic);
/* For a dialect that reserves no names: makes those of the current instruction TOKEN_REGISTERs
 * where its form has a register. */
void risc_find_registers(Assembler *as);

static inline bool risc_emit_words(Assembler *as, RiscInsn insn)
{
    return section_emit(as, risc_encode(insn), 2) &&
           (insn.op != RISC_MOVEI || section_emit(as, swap_words(insn.immediate), 4));
}

/* Emits an instruction, for which an item has been recorded. If there is a formula, it gives the
 * immediate, quick value, offset or target. */
bool risc_emit(Assembler *as, RiscInsn insn, const Formula *formula);

void risc_store_field(Assembler *as, const Field *field, const Value *value, uint32_t column);
/* After the last line: deals with a field that takes a register named by a later .equr. False if it
 * is no such field. */
bool risc_resolve_register(Assembler *as, const Field *field, const Formula *formula);

#endif
