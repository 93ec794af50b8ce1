/* One of the two programs as the checker reads it: bytes at positions.
 *
 * A position numbers the bytes of all blocks in a row, with a gap after each block, so that blocks
 * which share addresses stay apart. Instructions are decoded from the bytes, data included. */
#ifndef JAGAS_CHECK_KERNEL_CODE_H
#define JAGAS_CHECK_KERNEL_CODE_H

#include "program/program.h"

typedef enum { OLD, NEW, SIDES } Side;

enum { PATCHED_OPCODE = 1, PATCHED_IMMEDIATE = 2 };

/* A list of the noalias hints in force. */
typedef struct NoAlias {
    uint32_t registers;
    const struct NoAlias *next;
} NoAlias;

/* What hints promise at an instruction. Bit n of a mask is rn. */
typedef struct Promises {
    uint32_t local, external, scratch, unshared;
    const NoAlias *apart;
    const Hint *targets;
} Promises;

typedef struct CodeItem {
    uint32_t position;
    uint32_t source;    /* the source item that it claims to be, or NO_INDEX */
    uint32_t near;      /* a source item to blame for it */
    const Ref *operand; /* an instruction's first use of an address */
    uint8_t patched;    /* PATCHED_ bits */
    bool paired;        /* a load of the new code that has a partner on some path */

    /* The rest is only set for the source. */
    Promises promises;
    uint32_t image; /* of a label, datum or alignment: its item in the new code */
    int32_t shift;  /* how much further into its block the new code has addresses made from it */
    bool has_shift; /* else nothing observes them, and any shift will do */
    bool is_size;   /* a movei of an expression in the size of a block, which has changed */
    bool is_flag;   /* a load that no other may rise above */
    bool is_polled; /* one that a loop repeats until it reads another value */
    RegSet dead;    /* registers that a scratch hint on some path to here has given up */
} CodeItem;

typedef struct Code {
    const Program *program;
    const Item *items;
    CodeItem *about; /* by item */
    uint32_t *index; /* for each run of 2^`grain` positions, the item at its start */
    unsigned grain;
} Code;

/* `source` is NULL for the source itself. */
Code check_read_code(Arena *arena, const Program *program, const Code *source);

static inline const Block *check_block_of(const Code *code, uint32_t item)
{
    return &code->program->blocks.at[code->items[item].block];
}

/* Whether the block runs at the addresses of its labels. */
static inline bool check_is_placed(const Block *block)
{
    return block->has_origin && block->address && !block->runs_at;
}

/* Whether it runs with the interrupts of whatever loaded it. */
static inline bool check_is_overlay(const Block *block)
{
    return !check_is_placed(block) || block->address != chip_maps[block->chip].ram;
}

static inline bool check_is_named(const Code *code, uint32_t item)
{
    return code->items[item].kind == ITEM_LABEL && code->items[item].name;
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
/* The instruction or datum above an item in its block, or NO_INDEX. */
uint32_t check_item_above(const Code *code, uint32_t item);
/* Whether the item, which may be NO_INDEX, is a jump without a condition. */
bool check_always_jumps(const Code *code, uint32_t item);
/* Whether the instruction above may run on into this item. Nops behind a slot are padding. */
bool check_is_fallen_into(const Code *code, uint32_t item);
/* Whether two instructions are the same but for a jr's distance and a movei's constant. */
bool check_same_form(RiscInsn a, RiscInsn b);

#endif
