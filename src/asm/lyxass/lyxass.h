/* What the files of lyxass's dialect share. */
#ifndef JAGAS_ASM_LYXASS_LYXASS_H
#define JAGAS_ASM_LYXASS_LYXASS_H

#include "asm/directives.h"

enum { POOL_REGISTERS = 64 }; /* those of the other bank count from 32 */

/* The registers of one processor that have names. */
typedef struct RegisterPool {
    uint32_t names[POOL_REGISTERS];       /* how many each has */
    const Symbol *latest[POOL_REGISTERS]; /* of those */
    uint32_t top;                         /* the first that `reg 99` tries */
} RegisterPool;

/* A `.\name` that a macro has used, and that is not defined yet. */
typedef struct PendingPrivate {
    const Name *name;
    uint32_t depth;
    const Location *call;
} PendingPrivate;

/* A line that uses a later symbol and something that may change before that is defined. */
typedef struct ForwardLine {
    const Name *later;
    const Symbol *variable; /* NULL for the counter */
    Site site;
    uint32_t column;
} ForwardLine;

typedef struct Lyxass {
    bool runs;          /* the first `run` has been met; until then nothing is stored */
    bool imitates_rmac; /* between `mac` and `lyxass` */
    const char *path;   /* goes before the names of files */
    int32_t counter;    /* `@` */
    uint8_t translation[256];
    RegisterPool pools[CHIP_COUNT];
    VEC(Name *) privates; /* the `.\names` defined since the last macro call */
    VEC(PendingPrivate) awaited;
    VEC(ForwardLine) watched;
} Lyxass;

static inline Lyxass *lyxass_of(const Assembler *as)
{
    return as->dialect_state;
}

/* Warns that lyxass reads a line otherwise than it seems meant. */
#define lyxass_warn(as, column, ...) report_warning(as, column, "misread", __VA_ARGS__)

/* directives.c */
DirectiveFunction lyxass_mode, lyxass_run, lyxass_org, lyxass_imitate;
DirectiveFunction lyxass_dc, lyxass_text, lyxass_dcb, lyxass_ds, lyxass_ibytes, lyxass_trans;
DirectiveFunction lyxass_include, lyxass_path, lyxass_equate, lyxass_global, lyxass_count;
DirectiveFunction lyxass_echo;
/* In place of a statement that stores, before the first `run`: moves the address on. */
DirectiveFunction lyxass_pass_over;
void lyxass_set_mode(Assembler *as, Mode mode);
void lyxass_run_at(Assembler *as, uint32_t address);
bool lyxass_refuse_6502(Assembler *as);

/* registers.c */
DirectiveFunction lyxass_reg, lyxass_unreg, lyxass_regtop, lyxass_regmap;
int lyxass_find_register(Assembler *as, Token *token);

/* text.c */
void lyxass_prepare_line(Assembler *as, Frame *frame);
void lyxass_take_arguments(Assembler *as, MacroCall *call);
/* Fills in the counter or the value that a name holds. */
Name *lyxass_complete_name(Assembler *as, Name *name);
/* Keeps the table of the `.\names` that macros share, for a token that defines or uses a name. */
void lyxass_note_private(Assembler *as, const Token *token, bool defines);

/* lyxass assembles a line again when its later symbol is defined, with the variables of that
 * moment. The first of these notes such a statement, before its names become numbers; the second
 * warns when a variable, or for NULL the counter, changes meanwhile. */
void lyxass_watch(Assembler *as);
void lyxass_note_change(Assembler *as, const Symbol *variable);

#endif
