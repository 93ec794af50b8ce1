/* Recording the Program. Everything here does nothing unless that was asked for.
 *
 * A statement records its item before it emits its bytes. Under a plan, that is also the moment
 * when the steps before the item are emitted. */
#ifndef JAGAS_ASM_RECORD_H
#define JAGAS_ASM_RECORD_H

#include "asm/assembler.h"

enum { MAX_ITEMS = 1000000 };

/* A label of RISC mode, while no block is open. It joins the block without an origin that bytes
 * open next, but stays outside one that an .org opens. */
typedef struct WaitingLabel {
    const Symbol *symbol;
    struct Trace *trace;
    Item item;
    uint32_t statement;
} WaitingLabel;

/* A name in a `targets` hint. */
typedef struct HintedLabel {
    const Name *name;
    uint32_t scope; /* these two as at the hint's instruction */
    const Allowed *allowed;
} HintedLabel;

typedef struct Recorder {
    Program program;             /* in the pass's own arena, until it is finished */
    VEC(uint32_t) statements;    /* for each item */
    VEC(const Symbol *) symbols; /* for each item: a label's, or NULL */
    VEC(WaitingLabel) waiting;
    bool in_block;
    uint32_t current;   /* the item that the statement is filling, or NO_INDEX */
    struct Trace *here; /* of the statement's `*` */
    uint32_t followed_blocks[SECTION_COUNT + 1]; /* how many blocks a label came after */
    uint32_t first_loose_hint;                   /* those from here on wait for an instruction */
    VEC(HintedLabel) hinted_labels;
    struct Host *host; /* NULL before the first 68000 instruction */
    bool labelled;     /* since the last 68000 instruction */
    uint32_t steps;    /* in following labels */
    VEC(struct Use) uses;

    VEC(uint32_t) label_cells; /* those of them that are data, and made from a label */
    VEC(struct Span) spans;
    uint32_t trace_count, walk;
} Recorder;

void record_open(Assembler *as);

void record_begin_block(Assembler *as);
void record_end_block(Assembler *as);
/* The trace for the label's value, or NULL. */
struct Trace *record_label(Assembler *as, const Symbol *symbol, uint32_t column);
/* Marks the place of a statement that uses `*` or `$`. */
void record_here(Assembler *as);
void record_data(Assembler *as);
void record_alignment(Assembler *as, uint32_t alignment);
void record_insn(Assembler *as, RiscInsn insn, bool inserted);
void record_relocated(Assembler *as, uint32_t item);
/* A symbol has become a register's name, or stops being one. */
void record_register_name(Assembler *as, Symbol *symbol);
void record_register_name_end(Assembler *as, const Symbol *symbol);
/* Its record, or NULL. */
RegisterName *record_find_register_name(const Assembler *as, const Symbol *symbol);

/* Appends an item here, whatever any plan says. Returns its index. */
uint32_t record_item(Assembler *as, Item item);

static inline uint32_t record_current_item(const Assembler *as)
{
    return as->recorder ? as->recorder->current : NO_INDEX;
}

static inline struct Trace *record_here_trace(const Assembler *as)
{
    return as->recorder ? as->recorder->here : NULL;
}

static inline void record_begin_statement(Assembler *as)
{
    if (as->recorder) {
        as->recorder->current = NO_INDEX;
        as->recorder->here = NULL;
    }
}

/* Closes the last block; before the sections get their final padding. */
void record_close(Assembler *as);
/* After the fixups: puts the finished program into the assembly. */
void record_finish(Assembler *as, Assembly *assembly);

#endif
