/* What the arithmetic instructions compute, as the netlist simulation does it. */
#ifndef JAGAS_ISA_ALU_H
#define JAGAS_ISA_ALU_H

#include "isa/risc.h"

typedef struct AluInput {
    uint32_t s, d; /* the two registers; s is ignored by the quick and one-register forms */
    bool carry;
    uint32_t modulo; /* D_MOD */
    uint8_t top;     /* bits 32-39 of the accumulator */
} AluInput;

typedef struct AluResult {
    uint32_t value;
    unsigned flags; /* FLAG_ bits, the undefined ones included; of no use where they are kept */
} AluResult;

/* Any UNIT_ALU instruction but imacn and resmac, which work on the accumulator. */
AluResult alu_compute(RiscInsn insn, AluInput input);

/* The quotient. The remainder is the divider's raw one: when negative, the divisor is missing. */
uint32_t alu_divide(uint32_t dividend, uint32_t divisor, bool fixed_point, uint32_t *remainder);

#endif
