/* A source language: a scanner and a grammar in grammar/, a table in rules/, and a folder here.
 *
 * A dialect turns lines into ParsedStmts, whose operations are rows of tables,
 * and whose expressions name their own arithmetic. The code that runs them is the same for all.
 */
#ifndef JAGAS_ASM_DIALECT_H
#define JAGAS_ASM_DIALECT_H

#include "base/diag.h"
#include "isa/risc.h"
#include "program/statement.h"

struct AsmArgument;
struct Assembler;
struct Assembly;
struct Frame;
struct MacroCall;
struct Name;
struct Scanner;
struct Token;

enum {
    DROPS_LABEL = 1 << 0, /* a label on its line is not defined */
    NOT_RISC = 1 << 1,    /* refused under .gpu and .dsp */
    STORES = 1 << 2,      /* refused in bss and under .abs */
    PADS_WORDS = 1 << 3,  /* unless its size is .b, it begins at an even offset */
    PADS_ALWAYS = 1 << 4, /* whatever its size */
    NESTS = 1 << 5,       /* the block that it begins may hold others of its kind */
    NEEDS_DOT = 1 << 6,
    SIZED = 1 << 7, /* its argument is the letter of its size */
};

/* An operation: a directive, or one kind of instruction. */
typedef struct Directive {
    char name[12]; /* in lower case, without a dot */
    uint8_t kind;  /* StmtKind */
    uint8_t flags;
    uint16_t takes; /* the TOKEN_TAKES_ by which the grammar knows its operands */
    int argument;   /* for a function that serves several rows */
    bool (*run)(struct Assembler *as);
} Directive;

/* The columns of the tables in rules/. */
#define DIRECTIVE(name, kind, takes, function, argument, flags)                                    \
    {name, STMT_##kind, flags, TOKEN_TAKES_##takes, argument, function},

typedef struct Dialect {
    const char *name;
    const char *path_variable; /* the environment variable for AsmOptions.default_path, or NULL */
    Style style;
    const Directive *directives;
    uint32_t directive_count;

    uint32_t end_padding; /* of a section, unless an option says otherwise */
    /* Of an .if that its file leaves open, a macro that is defined again, and an instruction of the
     * other processor. */
    Severity strictness;
    bool late_registers;     /* a register may be named after its use */
    bool folders_come_first; /* an include is sought in the working folder last */

    void (*scan)(struct Scanner *scanner);
    /* Before and after the sources. The second may be NULL. */
    void (*open)(struct Assembler *as);
    void (*close)(struct Assembler *as);
    /* Acts on an option that is no source, definition or folder, if as->given is not enough. */
    void (*apply)(struct Assembler *as, const struct AsmArgument *argument);
    /* Substitutes arguments into the frame's current line, or finds its block comments. */
    void (*prepare_line)(struct Assembler *as, struct Frame *frame);
    /* Finds the label, operation and size among the first four tokens, and has no other effect.
     * Returns the operation's row if it is a directive, and else NULL. */
    const Directive *(*find_head)(struct Assembler *as);
    /* Parses the statement. It may put another row in place of as->line.directive. */
    void (*parse)(struct Assembler *as);
    /* Takes the arguments of a macro from the statement. */
    void (*take_arguments)(struct Assembler *as, struct MacroCall *call);
    /* The number of the register that a name means here, or -1. It may replace token->name. */
    int (*find_register)(struct Assembler *as, struct Token *token);
    bool (*is_local)(const struct Name *name);
    /* Whether a nop goes before an instruction that is a jump or follows one. It may be NULL. */
    bool (*wants_nop)(struct Assembler *as, RiscInsn insn);
} Dialect;

extern const Dialect dialect_rmac, dialect_lyxass, dialect_gasm;

/* NULL unless it is the name of a dialect, in any letter case. */
const Dialect *dialect_find(const char *name);
/* If the sources of a failed assembly are sound under another option, replaces its diagnostics by
 * one error that names that option. */
void dialect_suggest(Arena *arena, const struct Assembly *failed, Diagnostics *diagnostics);

#endif
