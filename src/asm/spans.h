/* Distances between labels outside the RISC blocks, which change with the size of a block between
 * them. Values name a span by a number, which is 0 for none. */
#ifndef JAGAS_ASM_SPANS_H
#define JAGAS_ASM_SPANS_H

#include "asm/assembler.h"

/* What the result of an operation on two values measures. */
uint32_t span_of_result(Assembler *as, const Value *left, const Value *right);

/* Fixes the size of the blocks in a span. */
void span_fix(Assembler *as, uint32_t span);

#endif
