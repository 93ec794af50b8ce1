/* What the files of GASM's dialect share. */
#ifndef JAGAS_ASM_GASM_GASM_H
#define JAGAS_ASM_GASM_GASM_H

#include "asm/directives.h"

/* An equate whose value needs a later symbol. */
typedef struct LateEquate {
    Symbol *symbol;
    const Formula *formula;
    Site site;
} LateEquate;

typedef struct Gasm {
    /* Each is a name space in which case does not count. */
    Names registers, conditions, macros;
    Names folded; /* its symbols are the first that were defined under each spelling */
    VEC(LateEquate) late;
    bool has_origin;
    uint32_t origin; /* the first */
} Gasm;

static inline Gasm *gasm_of(const Assembler *as)
{
    return as->dialect_state;
}

/* directives.c */
DirectiveFunction gasm_org, gasm_align, gasm_long, gasm_section;
DirectiveFunction gasm_register, gasm_condition;
void gasm_close(Assembler *as);

/* symbols.c */
DirectiveFunction gasm_equate;
/* The name in lower case, in one of the name spaces. */
Name *gasm_fold(Assembler *as, Names *space, const Name *name);
/* Notes a name that the current statement defines. */
void gasm_note_definition(Assembler *as, Token *token);
/* Redirects an undefined name to a defined one that differs only in case. Unless `now`, that must
 * be a variable, since the exact name may yet be defined. */
void gasm_match_case(Assembler *as, Token *token, bool now);
/* Gives the late equates the values that they can have by now. */
void gasm_settle(Assembler *as);
/* After the last line: the rest of them, and the names that still match only in another case. */
void gasm_settle_all(Assembler *as);

#endif
