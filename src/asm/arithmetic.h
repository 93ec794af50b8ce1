/* The operators. Each leaves its result in its first operand: VALUE_INVALID after an error. */
#ifndef JAGAS_ASM_ARITHMETIC_H
#define JAGAS_ASM_ARITHMETIC_H

#include "asm/assembler.h"

void arithmetic_unary(Assembler *as, const Term *term, Value *value);
void arithmetic_binary(Assembler *as, const Term *term, Value *left, const Value *right);

static inline double value_as_real(const Value *value)
{
    return value->is_real ? value->real : (double)(int64_t)value->number;
}

#endif
