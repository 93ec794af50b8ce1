/* One of the two programs as the checker reads it: bytes at positions.
 *
 * A position numbers the bytes of all blocks in a row, with a gap after each block, so that blocks
 * which share addresses stay apart. Instructions are decoded from the bytes, data included. */
#ifndef JAGAS_CHECK_CODE_H
#define JAGAS_CHECK_CODE_H

#include "program/program.h"

enum { PATCHED_OPCODE = 1, PATCHED_IMMEDIATE = 2 };

typedef struct CodeItem {
    uint32_t position;
    uint32_t source;    /* the source item that it claims to be, or NO_INDEX */
    uint32_t near;      /* a source item to blame for it */
    uint32_t image;     /* of a source label, datum or alignment: its item in the other program */
    const Ref *operand; /* an instruction's first use of a label */
    uint32_t local, external, scratch; /* registers under such hints */
    uint32_t routine_end;              /* the item at which hints given here end */
    uint8_t patched;                   /* PATCHED_ bits */
    bool executed, in_handler, jumped_to;
    bool tested; /* a conditional jump of the source that the other program claims to keep */
    bool afresh; /* a movei of an expression of labels that have moved */
} CodeItem;

typedef struct Code {
    const Program *program;
    const Item *items;
    CodeItem *about; /* by item */
} Code;

/* `source` is NULL for the source itself. */
void check_read_code(Arena *arena, Code *code, const Program *program, Code *source);

static inline const Block *check_block_of(const Code *code, uint32_t item)
{
    return &code->program->blocks.at[code->items[item].block];
}

/* The item that holds this byte, or the ITEM_END before it. */
uint32_t check_item_at(const Code *code, uint32_t position);
/* The position `offset` bytes from an item, or NO_INDEX outside its block; its end is inside. */
uint32_t check_position_from(const Code *code, uint32_t item, int64_t offset);
/* The position of an address in a block, or NO_INDEX; its end is outside. */
uint32_t check_position_in(const Code *code, const Block *block, uint32_t address);
uint32_t check_address_at(const Code *code, uint32_t position);
/* Decodes at a position within `item`. False when the block ends before the instruction does. */
bool check_decode(const Code *code, uint32_t item, uint32_t position, RiscInsn *insn);
/* Whether the item is data, or only labels and alignment lead from it to data or the end. */
bool check_is_data(const Code *code, uint32_t item);
/* Whether the instruction above may run on into this item. */
bool check_is_fallen_into(const Code *code, uint32_t item);
/* Whether two instructions are the same but for a jr's distance and a movei's constant. */
bool check_same_form(RiscInsn a, RiscInsn b);

#endif
