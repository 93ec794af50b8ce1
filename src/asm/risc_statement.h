/* GPU and DSP instructions, from their operands to their bytes. */
#ifndef JAGAS_ASM_RISC_STATEMENT_H
#define JAGAS_ASM_RISC_STATEMENT_H

#include "asm/assembler.h"

/* Assembles the current statement, whose operation is a RISC mnemonic. */
bool risc_statement(Assembler *as);

/* Emits an instruction, for which an item has been recorded. If there is a formula, it gives the
 * immediate, quick value, offset or target; `deferred` leaves even a known one for the end. */
bool risc_emit(Assembler *as, RiscInsn insn, const Formula *formula, bool deferred);

#endif
