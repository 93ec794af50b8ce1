/* What an expression comes to, and the symbols that hold such values. */
#ifndef JAGAS_ASM_VALUE_H
#define JAGAS_ASM_VALUE_H

#include "object/object.h"
#include "source/syntax.h"

typedef enum {
    VALUE_INVALID,  /* an error has been reported, and its users say no more */
    VALUE_PENDING,  /* it needs a symbol that may be defined later */
    VALUE_KNOWN,    /* a number, or an offset into a section */
    VALUE_EXTERNAL, /* the linker adds the address of `external` to the number */
} ValueState;

typedef struct Value {
    union {
        uint64_t number;
        double real;
    };
    struct Symbol *external;
    struct Trace *trace; /* the labels of RISC blocks behind it; only while a program is recorded */
    uint32_t anchor;     /* with a section: the offset of the label that it was counted from */
    uint32_t span;       /* 1 + the recorder's Span that it measures, or 0 */
    uint8_t state;       /* ValueState */
    uint8_t section;     /* SectionId */
    bool is_real;
    bool from_here; /* it is counted from `*` or `$`, after a 68000 .org */
    bool distorted; /* no relocation can express it: it is not an address plus a constant */
} Value;

static inline Value value_number(uint64_t number)
{
    return (Value){.number = number, .state = VALUE_KNOWN, .section = SECTION_NONE};
}

static inline bool value_is_number(const Value *value)
{
    return value->state == VALUE_KNOWN && value->section == SECTION_NONE && !value->is_real;
}

/* An expression whose names are bound, so that it can be evaluated again at the end. */
typedef struct Formula {
    Value value;
    const Term *terms;
    uint32_t count, column;
    bool rotates_left; /* it is the count of a rolq, which is stored as a rorq */
} Formula;

typedef enum {
    MEANING_NONE, /* mentioned, and not defined */
    MEANING_LABEL,
    MEANING_OFFSET, /* a label under .abs or .offset */
    MEANING_EQUATE,
    MEANING_CONDITION, /* .ccdef */
    MEANING_REGISTER,  /* .equr: the value is the register's number */
    MEANING_COMMON,    /* .comm: the value is the size */
} SymbolMeaning;

typedef struct Symbol {
    const Name *name;
    Value value;
    struct Symbol *next_mentioned;
    struct SourceSymbol *kept;     /* or NULL */
    const char *file;              /* where it is defined; NULL for -d */
    const struct Allowed *allowed; /* there */
    uint32_t line;
    uint32_t scope;         /* of a local; 0 for the others */
    uint32_t index;         /* in the object's symbols; of a register, in the program's names */
    uint8_t meaning;        /* SymbolMeaning */
    uint8_t object_section; /* SectionId: rmac keeps a `set` symbol in a section it once had */
    bool global, referenced;
    bool variable; /* it may be set again */
    bool declared; /* it has its place in the order of the object's symbols */
    bool hidden;   /* it has named a register or a condition, so the object leaves it out */
    bool blamed;   /* it has been reported as undefined */
} Symbol;

static inline bool symbol_has_value(const Symbol *symbol)
{
    return symbol->meaning != MEANING_NONE && symbol->meaning < MEANING_REGISTER;
}

#endif
