/* Binding the names of an expression, and evaluating it by rmac's rules. */
#ifndef JAGAS_ASM_EXPRESSION_H
#define JAGAS_ASM_EXPRESSION_H

#include "asm/assembler.h"

/* Binds and evaluates an expression of the current line, once. The terms last until the next line.
 */
Formula expression_bind(Assembler *as, Expression expression);

/* Makes a term stand for this value from now on. */
void expression_fix_term(Assembler *as, Term *term, Value value);

/* A copy that lasts for the pass, holding the values that its defined symbols have now. */
const Formula *expression_keep(Assembler *as, const Formula *formula);

/* The value of a kept formula after the last line: never pending. */
Value expression_resolve(Assembler *as, const Formula *formula);

/* The value of a pending kept formula, by the symbols as they are now; it may still be pending. */
Value expression_retry(Assembler *as, const Formula *formula);

/* Reports an error unless the value is known already. */
bool expression_require_known(Assembler *as, const Formula *formula);
/* The same for a plain number, which is recorded as one that shapes the assembly. */
bool expression_constant(Assembler *as, const Formula *formula, uint64_t *number);

/* Cuts a real number to an integer, with a warning; any other value stays as it is. */
void expression_make_integer(Assembler *as, Value *value, uint32_t column);

#endif
