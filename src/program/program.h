/* The GPU and DSP code of one assembly: what every analysis starts from.
 *
 * The assembler records it, only when asked. Items are in source order, and a block's items are
 * consecutive and cover its bytes without a gap. Everything refers to items by index. */
#ifndef JAGAS_PROGRAM_PROGRAM_H
#define JAGAS_PROGRAM_PROGRAM_H

#include "base/arena.h"
#include "base/location.h"
#include "isa/risc.h"
#include "program/statement.h"

#define NO_INDEX UINT32_MAX

typedef enum {
    ITEM_INSN,
    ITEM_DATA,  /* one dc, dcb, ds, .init or .incbin statement, or the padding of a plan */
    ITEM_ALIGN, /* an alignment directive, even one that pads nothing */
    ITEM_LABEL, /* a label, or with no name a use of `*` or `$`, or the target of a plan's step */
    ITEM_END,   /* closes every block */
} ItemKind;

typedef struct Item {
    ItemKind kind;
    uint32_t block;
    uint32_t address;   /* the value of a label here: without an origin, the section offset */
    uint32_t size;      /* bytes */
    RiscInsn insn;      /* ITEM_INSN, with its final operands */
    uint32_t alignment; /* ITEM_ALIGN, in bytes */
    const char *name;   /* ITEM_LABEL */
    bool exported;      /* ITEM_LABEL */
    bool frozen;        /* under `!`, or between the hints off and on */
    bool inserted;      /* the nop that the assembler puts before a movei in a delay slot */
    bool relocated;     /* the linker changes its bytes, so they are not its value */
    uint32_t origin;    /* under a plan: the unplanned program's item, or NO_INDEX if new */
    uint32_t step;      /* under a plan: the step that it came from, or NO_INDEX */
    Location where;     /* under a plan: the origin's, or that of the item it was put before */
    const Stmt
        *stmt; /* that made it, or its origin; NULL for a new item, and after the last line */
} Item;

/* The bytes from one .org, or from a .gpu or .dsp without one, up to the next or to 68000 code. */
typedef struct Block {
    Chip chip;
    bool has_origin;
    uint32_t address, size;
    uint32_t runs_at;         /* by the hint, the place in a local RAM that it is copied to; or 0 */
    uint32_t section, offset; /* where its bytes are stored: 0 text, 1 data, 2 bss */
    bool followed;            /* the section holds more bytes or labels after it */
    bool keeps_size;     /* it is loaded into another, or an operand measures it from outside */
    uint32_t first, end; /* its first item, and its ITEM_END */
    const uint8_t *bytes;
} Block;

/* Origin 0 is for code that is copied elsewhere. */
static inline bool block_is_placed(const Block *block)
{
    return block->has_origin && block->address;
}

/* Where a block runs, by its hint or its origin; 0 if neither tells. */
static inline uint32_t block_run_address(const Block *block)
{
    return block->runs_at ? block->runs_at : block->has_origin ? block->address : 0;
}

/* Who uses a value. An equate is no use in itself: it passes its labels on to its own users. */
typedef enum {
    USE_OPERAND, /* a RISC instruction, jr included */
    USE_DATA,    /* dc and the like, in any section; an object processor field */
    USE_VALUE,   /* a 68000 immediate, lea or pea; an exported equate */
    USE_ACCESS,  /* the 68000 reads or writes there; or it may lead into a copy of the code */
    USE_LAYOUT,  /* it shapes the assembly: .org, .rept, .align, a ds or dcb count, .offset */
    USE_TEST,    /* .if, .iif or .assert */
} RefUse;

typedef enum {
    SHAPE_ADDRESS,    /* label + addend */
    SHAPE_DIFFERENCE, /* label - base + addend */
    SHAPE_OTHER,      /* any other function of labels: there is one Ref for each of them */
    SHAPE_NUMBER,     /* no label of a block, yet it points into one: `label` is the block's first
                         item, and `addend` the distance from it. It is a number within the block's
                         addresses, or an outer label plus a constant within its stored bytes. */
} RefShape;

/* A value that depends on where something in a block lies. */
typedef struct Ref {
    RefUse use;
    RefShape shape;
    uint32_t user;        /* the item that holds the value, or NO_INDEX outside the blocks */
    uint32_t user_offset; /* of the value within a data item */
    uint32_t label, base; /* items */
    int64_t addend;
} Ref;

/* An address in either local RAM that the source names, within a block or not. */
typedef struct RamAddress {
    uint32_t address; /* 24 bits; the GPU's 32-bit window at +$8000 is folded onto its RAM */
    RefUse use;
    uint32_t user;   /* as in a Ref */
    bool from_label; /* it lies in the block of its label, and no other block uses it */
    bool unused;     /* it is only the value of an equate that nothing here uses or exports */
} RamAddress;

typedef enum {
    HINT_OFF,
    HINT_ON,
    HINT_ALLOW,  /* id */
    HINT_BUDGET, /* number */
    HINT_TRIPS,  /* number */
    HINT_RARELY,
    HINT_LOCAL,    /* registers */
    HINT_EXTERNAL, /* registers */
    HINT_NOALIAS,  /* registers: two of them */
    HINT_SCRATCH,  /* registers */
    HINT_INTERRUPTS,
    HINT_PRIVATE, /* registers */
    HINT_TARGETS, /* targets */
    HINT_RUNS_AT, /* number; its Block has it too */
} HintKind;

typedef struct Hint {
    HintKind kind;
    uint32_t item;   /* the instruction on its line or else the next; NO_INDEX if there is none.
                        Under a plan: the first instruction at that place, but allow, rarely and
                        targets go to every copy of their instruction. */
    bool whole_file; /* from `file` or --assume; then `item` is NO_INDEX */
    uint32_t number;
    uint32_t registers; /* bit n is rn */
    const char *id;
    VEC(uint32_t) targets; /* label items; at least one */
    Location where;        /* its file is NULL for --assume */
} Hint;

/* The 68000's addressing modes. The first seven are the values of its mode field; the next five
 * follow it in the register field. */
typedef enum {
    EA_DN,
    EA_AN,
    EA_INDIRECT,
    EA_POSTINC,
    EA_PREDEC,
    EA_DISPLACED,
    EA_INDEXED,
    EA_SHORT,
    EA_LONG,
    EA_PC_DISPLACED,
    EA_PC_INDEXED,
    EA_IMMEDIATE,
    EA_LIST,
    EA_SR,
    EA_CCR,
    EA_USP,
    EA_NONE,
} AddressMode;

typedef struct HostOperand {
    uint8_t mode;   /* AddressMode */
    uint8_t reg;    /* 0 to 7 */
    bool known;     /* `value` is a plain number, which the linker leaves alone */
    uint32_t value; /* the address, immediate or displacement; 0 where the mode has none */
} HostOperand;

/* A 68000 instruction as written, before any +o switch. */
typedef struct HostInsn {
    const char *mnemonic; /* in lower case, without a size */
    uint8_t size;         /* 1, 2 or 4 by its suffix; 0 without one */
    bool labelled;
    HostOperand operands[2]; /* source and destination; a sole operand is the second */
    uint32_t offset;         /* in its section */
    uint32_t target;         /* the section offset that it branches to, or NO_INDEX */
    Location where;
} HostInsn;

/* A name for a register, which holds for the items from `first` up to `end`. */
typedef struct RegisterName {
    const char *name;
    uint32_t reg; /* from 32 where the source says that it is of the other bank */
    uint32_t first, end;
} RegisterName;

typedef struct Program {
    const Style *style;
    VEC(Item) items;
    VEC(Block) blocks;
    VEC(Ref) refs;
    VEC(RamAddress) ram_addresses;
    VEC(uint32_t) outer_controls; /* control addresses in data outside the blocks */
    VEC(Hint) hints;              /* in source order */
    VEC(HostInsn) host;
    VEC(RegisterName) register_names; /* in the order defined */
} Program;

#endif
