#include "asm/keywords.h"

#include <string.h>

#include "asm/m68k.h"
#include "asm/objproc.h"

static const Directive directives[] = {
#define DIRECTIVE(name, spelling, function, flags) {function, flags},
#include "directives.def"
#undef DIRECTIVE
};

static const char *const register_names[REGISTER_COUNT] = {
    "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
    "r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
    "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31", "d0",
    "d1",  "d2",  "d3",  "d4",  "d5",  "d6",  "d7",  "a0",  "a1",  "a2",  "a3",
    "a4",  "a5",  "a6",  "sp",  "pc",  "sr",  "ccr", "usp", "ssp",
};

const Directive *keywords_directive(const Name *name)
{
    return name->keyword.directive ? &directives[name->keyword.directive - 1] : NULL;
}

const char *keywords_register_name(unsigned number)
{
    return register_names[number];
}

Keyword *keywords_add(Names *names, const char *word)
{
    return &names_intern(names, word, strlen(word))->keyword;
}

static void enter_directives(Names *names)
{
    enum { DOTTED, EITHER };
    static const struct {
        const char *dotted;
        uint8_t spelling;
    } words[] = {
#define DIRECTIVE(name, spelling, function, flags) {"." name, spelling},
#include "directives.def"
#undef DIRECTIVE
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        keywords_add(names, words[i].dotted)->directive = (uint8_t)(i + 1);
        if (words[i].spelling == EITHER)
            keywords_add(names, words[i].dotted + 1)->directive = (uint8_t)(i + 1);
    }
}

static void enter_equates(Names *names)
{
    static const struct {
        const char *dotted;
        uint8_t kind;
    } words[] = {
        {".equ", EQUATE_CONSTANT},    {".set", EQUATE_SET},           {".equr", EQUATE_REGISTER},
        {".regequ", EQUATE_REGISTER}, {".reg", EQUATE_REGISTER_LIST}, {".ccdef", EQUATE_CONDITION},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        keywords_add(names, words[i].dotted)->equate = words[i].kind;
        keywords_add(names, words[i].dotted + 1)->equate = words[i].kind;
    }
}

static void enter_registers(Names *names)
{
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        Keyword *keyword = keywords_add(names, register_names[number]);
        if (number < REGISTER_D0 || number == REGISTER_PC)
            keyword->risc_register = (uint8_t)(number + 1);
        if (number >= REGISTER_D0)
            keyword->m68k_register = (uint8_t)(number + 1);
    }
    keywords_add(names, "a7")->m68k_register = REGISTER_A0 + 7 + 1;
}

static void enter_risc(Names *names)
{
    /* Backwards, so that a mnemonic with several rows keeps its first. */
    for (unsigned op = RISC_OP_COUNT; op--;)
        keywords_add(names, risc_table[op].mnemonic)->risc = (uint8_t)(op + 1);
    keywords_add(names, "rolq")->risc = KEYWORD_ROLQ;
#define CONDITION(name, code) keywords_add(names, name)->condition = (code) + 1;
#include "conditions.def"
#undef CONDITION
}

void keywords_enter(Names *names)
{
    enter_directives(names);
    enter_equates(names);
    enter_registers(names);
    enter_risc(names);
    m68k_enter_keywords(names);
    objproc_enter_keywords(names);
}
