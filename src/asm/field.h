/* Putting a value into bytes that have been emitted: at once, or by a fixup after the last line. */
#ifndef JAGAS_ASM_FIELD_H
#define JAGAS_ASM_FIELD_H

#include "asm/assembler.h"

typedef enum {
    /* Data and 68000 operands. */
    FIELD_BYTE,
    FIELD_WORD,
    FIELD_LONG,
    FIELD_SWAPPED_LONG, /* of a movei or dc.i */
    FIELD_QUAD,
    FIELD_INDEX_BYTE,  /* d8(An,Xn) */
    FIELD_SHORT_WORD,  /* d16(An) and address.w */
    FIELD_QUICK,       /* 1 to 8, in bits 9-11 of an opcode */
    FIELD_PC_BYTE,     /* d8(pc,Xn): the low byte of this word */
    FIELD_PC_WORD,     /* d16(pc) */
    FIELD_BRANCH_BYTE, /* the low byte of this opcode */
    FIELD_BRANCH_WORD,
    /* In the word of a RISC instruction. */
    FIELD_RISC_SOURCE, /* a register that an .equr names later */
    FIELD_RISC_DESTINATION,
    FIELD_RISC_QUICK,
    FIELD_RISC_OFFSET, /* (r14+n), which may turn out to be 0 or a register */
    FIELD_RISC_TARGET, /* of a jr */
    /* In the first phrase of an object. */
    FIELD_OBJECT_LINK,
    FIELD_OBJECT_DATA,
} FieldKind;

typedef struct Field {
    uint8_t kind;    /* FieldKind */
    uint8_t use;     /* RefUse */
    uint8_t section; /* SectionId */
    uint8_t op;      /* of a RISC field: the RiscOp */
    bool wraps;      /* the value is cut to 32 bits before its range is checked */
    bool absolute;   /* it is an address that +op forbids */
    uint32_t offset;
    uint32_t address; /* of the instruction, for a jr */
    uint32_t user;    /* the recorded item that holds it, or NO_INDEX */
} Field;

/* A field at an offset of the current section, in the current item. */
Field field_at(const Assembler *as, FieldKind kind, RefUse use, uint32_t offset);

/* Stores the formula's value now, or leaves a fixup if it is pending. */
void field_fill(Assembler *as, const Field *field, const Formula *formula);
/* Leaves a fixup for a formula that lasts for the pass. */
void field_defer(Assembler *as, const Field *field, const Formula *kept);

void field_resolve_all(Assembler *as);

/* For a count that needs a later symbol: takes the value that the last pass ended with. */
bool field_guess_count(Assembler *as, const Formula *formula, uint64_t *count);
/* Returns whether every guess was right; on the last pass a wrong one is an error. */
bool field_settle_guesses(Assembler *as, bool is_last);

/* For the processors' own kinds of field. */
bool field_require_own(Assembler *as, const Value *value, uint32_t column);
bool field_check_range(Assembler *as, int64_t number, int64_t least, int64_t most, uint32_t column);
void field_relocate(Assembler *as, const Field *field, const Value *value, unsigned flags,
                    uint32_t column);

#endif
