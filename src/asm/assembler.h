/* The state of one pass over the sources, shared by the files of this folder.
 *
 * The assembler reads each line once. A value that is not known yet leaves a fixup, which is
 * resolved at the end. Functions that return bool have reported an error when it is false. */
#ifndef JAGAS_ASM_ASSEMBLER_H
#define JAGAS_ASM_ASSEMBLER_H

#include "asm/assemble.h"
#include "asm/value.h"
#include "source/reader.h"

enum {
    MAX_RECORDS = 2000000, /* of names, and of each kind of thing that is kept for the end */
    MAX_ERRORS = 100,
};

#ifndef MAX_SECTION_BYTES
#define MAX_SECTION_BYTES (64 << 20) /* of text, and of data */
#endif

typedef enum { MODE_68000, MODE_GPU, MODE_DSP, MODE_OBJECTS } Mode;

/* r0 to r31 are 0 to 31. */
enum {
    REGISTER_D0 = 32,
    REGISTER_A0 = 40,
    REGISTER_PC = 48,
    REGISTER_SR,
    REGISTER_CCR,
    REGISTER_USP,
    REGISTER_SSP,
    REGISTER_COUNT,
};

typedef struct Section {
    ObjectSection object; /* its size is the current offset */
    uint32_t capacity;    /* of its bytes */
    uint32_t counter;     /* the address under an .org; it stands still while none is active */
} Section;

/* The ids of `allow` hints. A list is never changed, so it is kept by its pointer. */
typedef struct Allowed {
    const struct Allowed *next;
    const char *id;
    uint32_t count; /* from here to the end */
} Allowed;

/* A line that may be reported on after it has been left, with the hints that held for it. */
typedef struct Site {
    const Location *where;
    const Allowed *allowed;
} Site;

/* The count of a ds that uses a later symbol: assembly is repeated until the guess is right. */
typedef VEC(struct Guess) Guesses;

/* The files that a source names: includes.c. */
typedef struct Includes {
    VEC(const char *) folders;
    VEC(struct FoundFile) found;
} Includes;

/* Which lines run: control.c. */
typedef struct Control {
    VEC(struct Conditional) conditionals;
    VEC(Line) captured;
    StmtKind capturing; /* that of the statement whose block is being read, or STMT_OTHER */
    bool skipping;      /* in a false conditional */
} Control;

/* The line at hand, beyond what its grammar says: statement.c. */
typedef struct CurrentLine {
    uint32_t number; /* of its statement, among all that have been read */
    const Directive *directive;
    uint32_t resume;     /* the first token of the statement after a true .iif, or 0 */
    bool guarded;        /* the statement follows a true .iif */
    bool faulty;         /* its syntax error has been reported */
    bool frozen;         /* marked to stay as written, itself or through the calls that led to it */
    uint64_t hinted_off; /* bit n: an off at that depth of macros and includes awaits its on */
    RiscForm form;       /* of a kept RISC instruction */
    Stmt *kept;          /* or NULL */
    Operand absent;
} CurrentLine;

/* report.c */
typedef struct Reports {
    Diagnostics diagnostics;
    VEC(struct WarningCount) warning_counts;
    const Allowed *allowed; /* those that wait for a statement with bytes */
    const Allowed *always_allowed;
    Site blamed; /* if it has a place, that stands for the current line */
    Bytes printed;
} Reports;

/* Where the next byte goes: section.c. */
typedef struct SectionState {
    Mode mode;
    bool risc_registers; /* .objproc keeps the register names of the mode before it */
    Section sections[SECTION_COUNT + 1]; /* SECTION_NONE counts for .abs */
    SectionId section;
    Section *current;    /* that one */
    uint32_t line_start; /* the section offset before the current line */
    bool has_origin;
    struct {
        uint32_t offset; /* in its section */
        uint32_t gap;    /* from the end of the block before, if that deserves a warning */
        uint32_t column; /* with a gap */
        Site site;
    } origin;         /* the last one */
    uint32_t ram_end; /* of the local RAM that holds the origin, until it overflows; else 0 */
    bool has_base;    /* a raw file is loaded at `base` */
    uint32_t base;
} SectionState;

/* symbols.c */
typedef struct SymbolTable {
    Symbol *first, *last;   /* in the order of mention */
    VEC(Symbol *) declared; /* in the order of definition */
    uint32_t scope, count;
} SymbolTable;

/* What waits for later symbols: field.c. */
typedef struct Fixups {
    struct Fixup *first, *last;
    uint32_t count;
    Guesses *guesses;
    uint32_t guesses_used;
} Fixups;

/* risc_statement.c */
typedef struct DelaySlot {
    bool after_jump; /* the last RISC instruction was a jump */
    uint32_t offset; /* then: of its delay slot in the section, or NO_INDEX once that is left */
} DelaySlot;

/* objproc.c */
typedef struct ObjectList {
    uint32_t bitmap_ends[SECTION_BSS]; /* in each section: of the last unscaled bitmap, or 0 */
    bool any; /* before the first object, rmac takes offset 0 for a bitmap to relink */
} ObjectList;

typedef struct Assembler {
    Arena *arena;   /* released when the pass ends */
    Arena *lasting; /* holds the results */
    const AsmOptions *options;
    const char *given[ARGUMENT_KINDS]; /* the text of the last such argument so far, or NULL */
    const Plan *plan;                  /* or NULL */
    Assembly *result;
    bool stopped; /* by an error that leaves no sense in going on */

    const Dialect *dialect;
    void *dialect_state;
    Names names;
    Reader reader;
    Scanner scanner;
    Parser parser;
    ParsedStmt stmt;
    CurrentLine line;

    Includes includes;
    Control control;
    Reports reports;
    SectionState layout;
    SymbolTable symbols;
    Fixups fixups;
    DelaySlot slot;
    ObjectList objects;
    uint32_t switches; /* bit n is the 68000 switch +on */
    VEC(struct LateMention) late_mentions;
    uint32_t memo_offers;
    VEC(Value) stack; /* room to evaluate an expression */
    Bytes text;       /* room to build a string */

    /* Each is NULL until it is needed. */
    struct Recorder *recorder;
    struct Replay *replay;
    Names *memo; /* lines, each with its RiscInsn as the note */
    struct Listing *listing;
    struct DebugLines *debug;
} Assembler;

static inline bool asm_in_risc(const Assembler *as)
{
    return as->layout.mode == MODE_GPU || as->layout.mode == MODE_DSP;
}

static inline Chip asm_chip(const Assembler *as)
{
    return as->layout.mode == MODE_DSP ? CHIP_DSP : CHIP_GPU;
}

static inline uint32_t asm_offset(const Assembler *as)
{
    return as->layout.current->object.size;
}

/* The number that a label here gets. */
static inline uint32_t asm_address(const Assembler *as)
{
    return as->layout.has_origin ? as->layout.current->counter : asm_offset(as);
}

/* Of the current operation; 1 where there is none. */
static inline uint32_t asm_column(const Assembler *as)
{
    return as->stmt.operation ? token_column(as->stmt.operation) : 1;
}

/* Counts memory or work against the reader's allowance, which bounds a runaway repeat. */
static inline void asm_charge(Assembler *as, size_t bytes)
{
    as->reader.work += bytes;
}

/* Adds a fact to the hash that tells whether an assembly under a plan read the same statements as
 * its source. */
static inline void asm_mix_fingerprint(Assembler *as, uint64_t fact)
{
    as->result->fingerprint =
        (as->result->fingerprint ^ fact) * 0x100000001B3 + (as->result->fingerprint >> 32);
}

#endif
