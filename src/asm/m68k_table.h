/* The columns of rules/m68k.def, and a 68000 instruction on its way to a row of it. */
#ifndef JAGAS_ASM_M68K_TABLE_H
#define JAGAS_ASM_M68K_TABLE_H

#include "asm/assembler.h"

/* Where an operand goes. */
typedef enum {
    PLACE_NOWHERE,
    PLACE_LOW,  /* its register, in bits 0-2 */
    PLACE_HIGH, /* in bits 9-11 */
    PLACE_BOTH,
    PLACE_LOW_DISPLACED, /* as PLACE_LOW, and a displacement follows, even 0 */
    PLACE_EA,            /* bits 0-5, and any extension words */
    PLACE_EA_BYTE,       /* the same, where an immediate is a byte */
    PLACE_EA_ADDRESS,    /* the same, where memory is not touched */
    PLACE_EA_HIGH,       /* bits 6-11: the destination of a move */
    PLACE_AFTER,         /* an immediate, in extension words */
    PLACE_AFTER_BYTE,
    PLACE_QUICK,    /* 1 to 8, in bits 9-11 */
    PLACE_LOW_BYTE, /* bits 0-7 */
    PLACE_VECTOR,   /* bits 0-3 */
    PLACE_MASK,     /* a word of registers, before any other extension */
    PLACE_BRANCH,   /* a distance, in the low byte or in a word */
    PLACE_LOOP,     /* a distance, in a word */
} M68kPlace;

/* Where the size goes. */
typedef enum {
    SIZING_NO,
    SIZING_AT6,   /* 0, 1, 2 in bits 6-7 */
    SIZING_AT8,   /* bit 8 for a long */
    SIZING_LONG6, /* bit 6 for a long */
    SIZING_AT12,  /* 1, 3, 2 in bits 12-13 */
} Sizing;

typedef struct M68kRow {
    const char *mnemonic;
    uint32_t modes[2]; /* a bit for each AddressMode */
    uint16_t opcode;
    uint8_t sizes;
    uint8_t sizing;    /* Sizing */
    uint8_t places[2]; /* M68kPlace */
} M68kRow;

typedef struct M68kOperand {
    AddressMode mode;
    uint16_t bits;  /* the register's number; for a list, its mask */
    uint16_t index; /* of an indexed mode: its extension word, without the displacement */
    uint32_t column;
    Formula formula; /* 0 where the mode has none */
} M68kOperand;

typedef struct M68kInsn {
    const M68kRow *row;
    char size; /* the letter of its suffix, or 0 */
    M68kOperand operands[2];
} M68kInsn;

/* The row that fits among those of the mnemonic, or NULL. */
const M68kRow *m68k_find_row(const Name *mnemonic, const M68kInsn *insn);
/* Gives an instruction, zeroed but for its size, the operands and the row of the statement. */
bool m68k_match(Assembler *as, M68kInsn *insn);
/* Applies the +o switches that are on, to an instruction that has its row. */
void m68k_optimize(Assembler *as, M68kInsn *insn);

enum {
    SWITCH_SHORT_ADDRESS,
    SWITCH_MOVEQ,
    SWITCH_SHORT_BRANCH,
    SWITCH_ZERO_DISPLACEMENT,
    SWITCH_LEA_TO_ADDQ,
    SWITCH_NULL_BRANCH = 6, /* always on, whatever it says */
    SWITCH_CLR_TO_MOVEQ,
    SWITCH_ADDA_TO_ADDQ,
    SWITCH_ADDA_TO_LEA,
    SWITCH_PC_RELATIVE = 30,
    SWITCH_FROM_ALL, /* no switch: +oall was the last to set o6 */
};

static inline bool m68k_switch_on(const Assembler *as, unsigned number)
{
    return as->switches >> number & 1 && !as->stmt.unoptimized;
}

#endif
