#include "asm/keywords.h"

#include <string.h>

static const char register_names[REGISTER_COUNT][4] = {
    "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
    "r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
    "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31", "d0",
    "d1",  "d2",  "d3",  "d4",  "d5",  "d6",  "d7",  "a0",  "a1",  "a2",  "a3",
    "a4",  "a5",  "a6",  "sp",  "pc",  "sr",  "ccr", "usp", "ssp",
};

const char *keywords_register_name(unsigned number)
{
    return register_names[number];
}

Keyword *keywords_add(Names *names, const char *word)
{
    return &names_intern(names, word, strlen(word))->keyword;
}

static void enter_directive(Names *names, const char *word, const Directive *directive,
                            unsigned row)
{
    Keyword *keyword = keywords_add(names, word);
    *(directive->kind >= STMT_CONSTANT ? &keyword->equate : &keyword->directive) = (uint8_t)row;
}

void keywords_enter(Assembler *as, bool dotted)
{
    const Dialect *dialect = as->dialect;
    Names *names = &as->names;
    for (unsigned i = 0; i < dialect->directive_count; i++) {
        const Directive *directive = &dialect->directives[i];
        char spelled[sizeof directive->name + 1] = ".";
        memcpy(spelled + 1, directive->name, sizeof directive->name);
        if (dotted)
            enter_directive(names, spelled, directive, i + 1);
        if (!(directive->flags & NEEDS_DOT))
            enter_directive(names, spelled + 1, directive, i + 1);
    }
    const char *word;
    for (unsigned code = 0; code < 32; code++)
        for (unsigned i = 0; (word = risc_condition_name(dialect->style.conditions, code, i)); i++)
            keywords_add(names, word)->condition = (uint8_t)(code + 1);
    /* Backwards, so that a mnemonic with several rows keeps its first. */
    for (unsigned op = RISC_OP_COUNT; op--;)
        keywords_add(names, risc_table[op].mnemonic)->risc = (uint8_t)(op + 1);
    for (unsigned number = 0; number < REGISTER_D0; number++)
        keywords_add(names, register_names[number])->risc_register = (uint8_t)(number + 1);
    keywords_add(names, "pc")->risc_register = REGISTER_PC + 1;
}

void keywords_enter_m68k_registers(Names *names)
{
    for (unsigned number = REGISTER_D0; number < REGISTER_COUNT; number++)
        keywords_add(names, register_names[number])->m68k_register = (uint8_t)(number + 1);
    keywords_add(names, "a7")->m68k_register = REGISTER_A0 + 7 + 1;
}
