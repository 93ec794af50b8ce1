/* The GPU and DSP instruction set, as rules/risc.def describes it. */
#ifndef JAGAS_ISA_RISC_H
#define JAGAS_ISA_RISC_H

#include <stddef.h>

#include "isa/chip.h"

/* The most that one addq or subq steps by. */
enum { RISC_LONGEST_STEP = 32 };

typedef enum {
#define RISC(id, ...) RISC_##id,
#include "risc.def"
#undef RISC
    RISC_OP_COUNT
} RiscOp;

/* How the operands are written. s is the source field (bits 5-9), d the destination (bits 0-4). */
typedef enum {
    FORM_NONE,
    FORM_REG,          /* rd */
    FORM_REG_ONE,      /* rd, with s = 1 */
    FORM_REG_REG,      /* rs,rd */
    FORM_Q0_31,        /* #s,rd */
    FORM_Q1_32,        /* #s,rd, with 32 stored as 0 */
    FORM_Q_NEGATED,    /* #n,rd, with s = 32 - n */
    FORM_Q_SIGNED,     /* #s,rd, from -16 to 15 */
    FORM_IMMEDIATE,    /* #long,rd; two more words follow, the low one first */
    FORM_PC_REG,       /* pc,rd */
    FORM_LOAD,         /* (rs),rd */
    FORM_LOAD_OFFSET,  /* (r14+s),rd, in longs from 1 to 32 */
    FORM_LOAD_INDEX,   /* (r14+rs),rd */
    FORM_STORE,        /* rd,(rs) */
    FORM_STORE_OFFSET, /* rd,(r14+s) */
    FORM_STORE_INDEX,  /* rd,(r14+rs) */
    FORM_JUMP,         /* d,(rs), where d is the condition */
    FORM_JR,           /* d,target, where s counts words from the slot, -16 to 15 */
} RiscForm;

typedef enum {
    UNIT_NOP,
    UNIT_ALU,
    UNIT_MOVE,
    UNIT_MOVEI,
    UNIT_DIV,
    UNIT_LOAD,
    UNIT_STORE,
    UNIT_JUMP,
    UNIT_MMULT,
} RiscUnit;

enum {
    EFFECT_RS = 1 << 0,      /* uses the value of register s */
    EFFECT_RD = 1 << 1,      /* uses the value of register d */
    EFFECT_WD = 1 << 2,      /* writes register d */
    EFFECT_OTHER_S = 1 << 3, /* s is in the other bank */
    EFFECT_OTHER_D = 1 << 4, /* d is in the other bank */
    EFFECT_R14 = 1 << 5,     /* indexed from r14 */
    EFFECT_R15 = 1 << 6,     /* indexed from r15 */
    EFFECT_IDLE_S = 1 << 7,  /* waits for register s without using its value */
    EFFECT_CARRY = 1 << 8,   /* uses the carry */
    EFFECT_RACC = 1 << 9,    /* uses the accumulator */
    EFFECT_WACC = 1 << 10,   /* sets all 40 bits of the accumulator */
    EFFECT_MODULO = 1 << 11, /* uses D_MOD */
};

/* The flags that an instruction defines. One that sets any overwrites all three. */
typedef enum {
    SETS_KEPT = 0,
    SETS_Z = FLAG_Z,
    SETS_ZN = FLAG_Z | FLAG_N,
    SETS_ZNC = FLAG_ALL,
    SETS_DISPUTED = 8, /* kept by the manual and the simulation, loaded by the microcode table */
} RiscSets;

typedef struct RiscInfo {
    const char *mnemonic;
    uint8_t opcode;
    uint8_t chips; /* a bit for each Chip */
    uint8_t form;  /* RiscForm */
    uint8_t unit;  /* RiscUnit */
    uint16_t effects;
    uint8_t sets;  /* RiscSets */
    uint8_t width; /* bytes that a load or store moves */
} RiscInfo;

extern const RiscInfo risc_table[RISC_OP_COUNT];

typedef struct RiscInsn {
    uint8_t op;       /* RiscOp */
    uint8_t src, dst; /* the two 5-bit fields, as encoded */
    uint32_t immediate;
} RiscInsn;

/* Bit n is rn of the bank in use, and bit 32 + n is rn of the other. */
typedef uint64_t RegSet;

enum { RISC_NOP_WORD = 0xE400, CONDITION_ALWAYS = 0, JR_MIN_WORDS = -16, JR_MAX_WORDS = 15 };

static inline const RiscInfo *risc_info(RiscInsn insn)
{
    return &risc_table[insn.op];
}

static inline uint32_t risc_size(RiscInsn insn)
{
    return insn.op == RISC_MOVEI ? 6 : 2;
}

static inline bool risc_is_jump(RiscInsn insn)
{
    return insn.op == RISC_JUMP || insn.op == RISC_JR;
}

static inline bool risc_is_access(RiscInsn insn)
{
    return risc_info(insn)->width != 0;
}

static inline bool risc_is_indexed(RiscInsn insn)
{
    return (risc_info(insn)->effects & (EFFECT_R14 | EFFECT_R15)) != 0;
}

/* Whether one of its operands is a constant: a quick value, an immediate, an offset or a target. */
static inline bool risc_has_value(RiscInsn insn)
{
    RiscForm form = risc_info(insn)->form;
    return (form >= FORM_Q0_31 && form <= FORM_IMMEDIATE) || form == FORM_JR ||
           form == FORM_LOAD_OFFSET || form == FORM_STORE_OFFSET;
}

/* Whether an access's address is its base plus a constant, which may be 0. */
static inline bool risc_has_fixed_offset(RiscInsn insn)
{
    return !risc_is_indexed(insn) || !(risc_info(insn)->effects & EFFECT_RS);
}

/* The register that an access takes its address from: r14 or r15 when indexed. */
static inline unsigned risc_base(RiscInsn insn)
{
    unsigned effects = risc_info(insn)->effects;
    return effects & EFFECT_R14 ? 14 : effects & EFFECT_R15 ? 15 : insn.src;
}

static inline uint16_t risc_encode(RiscInsn insn)
{
    return (uint16_t)(risc_info(insn)->opcode << 10 | insn.src << 5 | insn.dst);
}

/* Every word decodes; the DSP's unused opcode 62 is a nop. The immediate is left 0. */
RiscInsn risc_decode(Chip chip, uint16_t word);

/* The constant in the source field as the programmer writes it; words for a jr. */
int32_t risc_quick(RiscInsn insn);
/* Stores such a constant, or returns false when it does not fit the form. */
bool risc_set_quick(RiscInsn *insn, int64_t value);

/* Registers whose values it uses, and those it writes. mmult's bank 1 operands are left out:
 * they depend on MTXC and on the bank in use. */
RegSet risc_reads(RiscInsn insn);
RegSet risc_writes(RiscInsn insn);
/* The FLAG_ bits that it uses. */
unsigned risc_flags_read(RiscInsn insn);

bool risc_condition_holds(unsigned condition, unsigned flags);
/* Whether no value of the flags meets it. */
bool risc_condition_never(unsigned condition);

typedef enum { CONDITIONS_RMAC, CONDITIONS_GASM, CONDITIONS_LYXASS } ConditionNames;
/* A condition's first name in a column of rules/conditions.def, or its nth after that; or NULL. */
const char *risc_condition_name(ConditionNames column, unsigned condition, unsigned nth);

enum { RISC_TEXT_SIZE = 40 };
/* Writes it in rmac's syntax, with a space after the mnemonic; `address` places a jr's target. */
void risc_format(RiscInsn insn, uint32_t address, char text[RISC_TEXT_SIZE]);

#endif
