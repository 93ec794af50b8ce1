/* The statements of a source, kept as its grammar parsed them, and the symbols that they name.
 * They look alike in every dialect, so no report scans source text. */
#ifndef JAGAS_PROGRAM_STATEMENT_H
#define JAGAS_PROGRAM_STATEMENT_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/location.h"
#include "isa/risc.h"

/* Part of a statement's text. A part that is absent has no length. */
typedef struct TextSpan {
    uint32_t start, length;
} TextSpan;

typedef enum {
    NAMES_NOTHING, /* it is never defined */
    NAMES_LABEL,
    NAMES_EQUATE,
    NAMES_REGISTER,
    NAMES_CONDITION,
    NAMES_MACRO,
    NAMES_EXTERNAL,
} SymbolRole;

/* A symbol as the assembly left it. A local name has one for each scope. */
typedef struct SourceSymbol {
    const char *name;
    uint32_t index; /* in SourceRecord.symbols */
    SymbolRole role;
    bool local, exported;
    bool known;       /* it has a value: for a register, its number */
    bool relocatable; /* the value is an offset in a section */
    int64_t value;
} SourceSymbol;

typedef enum {
    MENTION_USE,
    MENTION_HERE,     /* the current address or section offset; there is no symbol */
    MENTION_CONSTANT, /* it defines a label, an equate or a macro */
    MENTION_VARIABLE, /* it sets a symbol that may be set again */
    MENTION_REGISTER, /* it names a register or a condition */
    MENTION_UNDEFINE,
} MentionKind;

typedef struct Mention {
    TextSpan span;
    MentionKind kind;
    const SourceSymbol *symbol;
} Mention;

typedef enum {
    STMT_OTHER, /* also a line without an operation */
    STMT_INSTRUCTION,
    STMT_CALL, /* of a macro */
    STMT_INCLUDE,
    STMT_PRINT,
    /* These act in skipped text too. */
    STMT_IF,
    STMT_ELSE,
    STMT_CASE,
    STMT_ENDIF,
    STMT_GUARD, /* an .iif whose condition is false */
    STMT_MACRO,
    STMT_ENDM,
    STMT_REPEAT,
    STMT_ENDR,
    STMT_JUMP, /* .goto, .exitm */
    STMT_END,
    STMT_UNDEFINE,
    /* These give the name before them a value of their own. */
    STMT_CONSTANT,
    STMT_VARIABLE,
    STMT_REGISTER, /* or a condition */
} StmtKind;

/* One line, after expansion. Of a line that is skipped or captured, only `kind`, `label` and
 * `operation` are parsed. */
typedef struct Stmt {
    Location where;      /* has the text, and the chain of calls and includes */
    uint32_t as_written; /* so much of the text is as it stands in `where.file` */
    uint32_t depth;      /* of files, macros and repeat blocks; 1 in a source itself */
    uint32_t scope;      /* of local symbols, before the line */
    StmtKind kind;
    bool skipped;  /* in a false conditional */
    bool captured; /* for the macro or repeat block that the last other statement began */
    bool guarded;  /* it is what follows a true .iif on its line */

    TextSpan label;     /* the name alone; also what an equate defines */
    TextSpan operation; /* with any size suffix. Without one, it starts where the comment would. */
    TextSpan code;      /* from the operation to the last operand; the comment follows */

    /* The operands of a RISC instruction, by the field that holds them. */
    TextSpan source, destination, base;
    TextSpan condition;
    TextSpan value; /* the expression, without a # */

    VEC(Mention) mentions; /* from left to right */
    const char *path;      /* of the file that it read, or NULL */
} Stmt;

/* The arguments of "%.*s". */
#define STMT_TEXT(stmt, span) (int)(stmt)->span.length, (stmt)->where.text + (stmt)->span.start

/* What a writer of source must know of a dialect. */
typedef struct Style {
    ConditionNames conditions;
    const char *local_prefix; /* makes a label local; "" where none does */
    const char *here;         /* the current address, or NULL */
    unsigned index_scale;     /* (r14+n) is written as so many times the number of longs */
    bool numbers_locals;      /* a local label is a number and a `$` */
    bool pads_slot_movei;     /* a movei after a jump gets a nop before it */
    bool has_assert;
} Style;

/* The word for a jump condition, or NULL. */
static inline const char *style_condition_name(const Style *style, unsigned code)
{
    return risc_condition_name(style->conditions, code, 0);
}

/* What only --emit-source and the language server need. */
typedef struct SourceRecord {
    VEC(const Stmt *) lines; /* every line, in the order read */
    VEC(const SourceSymbol *) symbols;
} SourceRecord;

#endif
