/* Taking a statement's operands from the current line, with errors reported. */
#ifndef JAGAS_ASM_PARSE_H
#define JAGAS_ASM_PARSE_H

#include "asm/assembler.h"

static inline bool parse_at_end(const Assembler *as)
{
    return syntax_peek(&as->parser)->kind == TOKEN_END;
}

/* Requires the end of the line. */
bool parse_end(Assembler *as);
/* Warns of text that rmac passes over without a word, as it does the `== 1` of `.if a == 1`. */
void parse_ignore_rest(Assembler *as);

/* The next token if it is of that kind, or else NULL after an error that names what was `wanted`.
 */
const Token *parse_token(Assembler *as, int kind, const char *wanted);
bool parse_comma(Assembler *as);
/* The characters of the next token, which must be a string, in the lasting arena; else NULL. */
const char *parse_string(Assembler *as);

/* Fills as->parser.operands. The line may go on after them. */
bool parse_operands(Assembler *as);
/* Reports an error unless there are so many operands. */
bool parse_count_operands(Assembler *as, uint32_t least, uint32_t most);

/* An expression, bound and evaluated as far as it can be. */
bool parse_formula(Assembler *as, Formula *formula);
/* One whose value must be known here. */
bool parse_known(Assembler *as, Value *value);
/* One that must be a plain number here. Its use is recorded. */
bool parse_constant(Assembler *as, RefUse use, uint64_t *number);

/* The bits of an operand that lists 68000 registers, with d0 lowest. */
bool parse_register_mask(Assembler *as, const Token *first, const Token *end, uint32_t *mask);
/* Takes such a list from the line. */
bool parse_register_list(Assembler *as, uint32_t *mask);

#endif
