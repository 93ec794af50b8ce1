/* The directives. Each function runs one, with the parser just past its name and size suffix. */
#ifndef JAGAS_ASM_DIRECTIVES_H
#define JAGAS_ASM_DIRECTIVES_H

#include "asm/assembler.h"

enum {
    CONDITIONAL = 1 << 0, /* it runs in skipped text too */
    DROPS_LABEL = 1 << 1, /* a label on its line is not defined, as in rmac */
    NOT_RISC = 1 << 2,    /* refused under .gpu and .dsp */
    STORES = 1 << 3,      /* refused in bss and under .abs */
    PADS_ODD = 1 << 4,    /* unless its size is .b, it begins at an even offset */
    ENDS_MACRO = 1 << 5,
    BEGINS_REPEAT = 1 << 6,
    ENDS_REPEAT = 1 << 7,
};

typedef struct Directive {
    bool (*run)(Assembler *as);
    unsigned flags;
} Directive;

/* NOLINTBEGIN(readability-redundant-declaration): synonyms share a function */
#define DIRECTIVE(name, spelling, function, flags) bool function(Assembler *as);
#include "directives.def"
#undef DIRECTIVE
/* NOLINTEND(readability-redundant-declaration) */

/* What may follow the name that a line defines. */
typedef enum {
    EQUATE_NONE,
    EQUATE_CONSTANT, /* = equ */
    EQUATE_GLOBAL,   /* == */
    EQUATE_SET,
    EQUATE_REGISTER,      /* equr regequ */
    EQUATE_REGISTER_LIST, /* reg */
    EQUATE_CONDITION,     /* ccdef */
} EquateKind;

bool declare_equate(Assembler *as, const Token *name, EquateKind kind);

#endif
