/* Following the labels of RISC blocks through expressions, to every place that uses them. */
#ifndef JAGAS_ASM_REFS_H
#define JAGAS_ASM_REFS_H

#include "asm/assembler.h"

/* How a value depends on labels. A linear one is `plus` - `minus` + a constant, where each is a
 * label's own trace or NULL. A nonlinear one is some other function of the traces `left` and
 * `right`. */
typedef struct Trace {
    struct Trace *plus, *minus;
    struct Trace *left, *right;
    uint32_t item; /* of a label's own trace; NO_INDEX if it lies outside the blocks */
    uint32_t walk; /* the last walk that came by */
} Trace;

Trace *trace_label(Assembler *as);
/* NULL stands for a value that depends on no label. */
Trace *trace_add(Assembler *as, Trace *left, Trace *right, bool subtracts);
Trace *trace_nonlinear(Assembler *as, Trace *left, Trace *right);

/* Notes a use of a value, by the item `user` at a section offset. */
void refs_add_use(Assembler *as, const Value *value, RefUse use, uint32_t user, uint32_t offset);

/* The same for a use that no item holds, and only while a program is recorded. */
static inline void refs_note(Assembler *as, const Value *value, RefUse use)
{
    if (as->recorder)
        refs_add_use(as, value, use, NO_INDEX, 0);
}

/* Where a 68000 access may go, counted from an address. */
typedef struct HostReach {
    uint32_t offset;
    bool rises, falls; /* from there on, by any distance */
    bool from_table;   /* the address is that of a table, and the access is counted from an entry */
} HostReach;

/* After all the data has been noted. */
void refs_note_host_access(Assembler *as, const Value *address, HostReach reach);
/* An .org that lies inside another block depends on that block's layout. */
void refs_note_origin(Assembler *as, uint32_t address);

/* Turns the uses into the program's Refs, now that the blocks are known. */
void refs_finish(Assembler *as);

#endif
