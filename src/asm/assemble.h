/* The assembler: from sources and rmac's options to sections, symbols and the RISC program. */
#ifndef JAGAS_ASM_ASSEMBLE_H
#define JAGAS_ASM_ASSEMBLE_H

#include "asm/dialect.h"
#include "object/object.h"
#include "program/plan.h"
#include "source/files.h"

/* The arguments that act in order: each reaches only the sources after it. */
typedef enum {
    ARGUMENT_SOURCE,       /* a path, or STDIN_NAME */
    ARGUMENT_DEFINE,       /* -d: "NAME" or "NAME=VALUE" */
    ARGUMENT_INCLUDE,      /* -i: folders between semicolons or colons */
    ARGUMENT_C_PRECEDENCE, /* -4 */
    ARGUMENT_PROCESSOR,    /* -m: "68000", "tom" or "jerry" */
    ARGUMENT_SWITCH,       /* "+o2", "~oall" */
    ARGUMENT_NO_SLOT_NOP,  /* -n */
    ARGUMENT_DEBUG,        /* -g */
    /* For lyxass and GASM. */
    ARGUMENT_HEADER,            /* raw output begins with the dialect's header */
    ARGUMENT_ORIGIN,            /* lyxass's -x: a decimal number */
    ARGUMENT_NO_BLOCK_COMMENTS, /* lyxass's -nc */
    ARGUMENT_EQUATES,           /* lyxass's -s: "" or "h" */
    ARGUMENT_PRINT_EQUATES,     /* lyxass's -r */
    ARGUMENT_SWAPPED_LONGS,     /* GASM without -S */
    ARGUMENT_BOUNDS,            /* the NAME of the symbols NAME_S and NAME_E of a GASM object */
    ARGUMENT_KINDS,
} AsmArgumentKind;

typedef struct AsmArgument {
    AsmArgumentKind kind;
    const char *text;
} AsmArgument;

/* Zeroed, these are rmac's defaults. */
typedef struct AsmOptions {
    const Dialect *dialect; /* never NULL in an Assembly's options */
    VEC(AsmArgument) arguments;
    VEC(const char *) assumptions; /* --assume: each is a hint, without its "jagas:" */
    ObjectFormat format;
    uint32_t section_padding; /* -r, in bytes; 0 means 2 */
    const char *default_path; /* the value of the dialect's path_variable, or NULL */
    bool undefined_external;  /* -u */
    bool note_optimizations;  /* -s */
    bool listing;             /* -l */
    bool unpaged_listing;     /* -l* */
    uint32_t page_length;     /* -y; 0 means 61 */
    uint16_t date, time;      /* of ^^date, ^^time and the listing, in the form of MS-DOS */
    bool record_program;      /* fill in Assembly.program */
    /* Fill in Assembly.source. What is unique to a macro call is then spelled with MX, and to a
     * repeat with RX, so that an expansion that is written out cannot collide with other calls. */
    bool record_lines;
    bool keep_going; /* for an editor: read on after a missing include, and after the last error
                        shown */
    bool quiet;      /* report only errors */
    bool suggests_dialect; /* a source that seems to be in another gets one error that says so */
    bool lint_follows;     /* leave the warnings of hardware hazards to the lint */
} AsmOptions;

typedef struct Assembly {
    bool failed; /* then the rest holds what could be assembled, and nothing may be written */
    Object object;
    Bytes header;           /* goes before raw output */
    Bytes equates;          /* what ARGUMENT_EQUATES asks for */
    bool is_void;           /* it begins no code, so the dialect's own assembler writes no file */
    bool is_foreign;        /* it seems to be in another dialect: it has no org or run, say */
    const Program *program; /* NULL unless it was asked for */
    const char *listing;    /* NULL unless it was asked for */
    const char *printed;    /* what .print wrote, for standard output; never NULL */
    SourceRecord source;    /* empty without record_lines; filled in even after errors */

    /* What assemble_plan repeats, and compares itself with. */
    const AsmOptions *options;
    Files *files;
    uint64_t fingerprint;            /* of the sequence of statements */
    const uint32_t *item_statements; /* the number of the statement that made each item */
} Assembly;

/* The result lives in `arena`, and points into `files` and `options`. */
const Assembly *assemble(Arena *arena, const AsmOptions *options, Files *files,
                         Diagnostics *diagnostics);

/* The same again under a plan, reporting nothing; it always records the program. NULL when there
 * is an error, or the statements differ from those of the plan's source. */
const Assembly *assemble_plan(Arena *arena, const Assembly *source, const Plan *plan);

/* The contents of the output file. */
Bytes assembly_output(Arena *arena, const Assembly *assembly);

/* Whether the text is a list of optimization switches, such as "+o0,~o2". */
bool assemble_valid_switches(const char *text);

#endif
