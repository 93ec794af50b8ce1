/* The words of the language, entered in the table of names before any source is read. */
#ifndef JAGAS_ASM_KEYWORDS_H
#define JAGAS_ASM_KEYWORDS_H

#include "asm/directives.h"

/* rolq has no row of its own: it is rorq with the count negated. */
enum { KEYWORD_ROLQ = RISC_OP_COUNT + 1 };

void keywords_enter(Names *names);
/* The keyword of a lower-case word, for other tables to fill in. */
Keyword *keywords_add(Names *names, const char *word);
/* NULL unless the name is a directive. */
const Directive *keywords_directive(const Name *name);
const char *keywords_register_name(unsigned number);

#endif
