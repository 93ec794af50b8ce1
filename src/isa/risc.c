/* The instruction table, and the questions that its rows answer. */
#include "isa/risc.h"

#include <stdio.h>

#include "isa/columns.h"

const RiscInfo risc_table[RISC_OP_COUNT] = {
#define RISC(id, mnemonic, code, chips, form, unit, effects, sets, width)                          \
    {mnemonic, code, chips, FORM_##form, UNIT_##unit, effects, SETS_##sets, width},
#include "risc.def"
#undef RISC
};

RiscInsn risc_decode(Chip chip, uint16_t word)
{
    RiscInsn insn = {RISC_NOP, word >> 5 & 31, word & 31, 0};
    unsigned opcode = word >> 10;
    /* Rows are in opcode order, so the first for an opcode is at or after that index. */
    for (unsigned op = opcode; op < RISC_OP_COUNT && risc_table[op].opcode <= opcode; op++) {
        const RiscInfo *row = &risc_table[op];
        if (row->opcode == opcode && row->chips >> chip & 1 &&
            (row->form != FORM_REG_ONE || insn.src & 1))
            insn.op = (uint8_t)op;
    }
    return insn;
}

int32_t risc_quick(RiscInsn insn)
{
    switch (risc_info(insn)->form) {
    case FORM_Q1_32:
    case FORM_LOAD_OFFSET:
    case FORM_STORE_OFFSET:
        return insn.src ? insn.src : 32;
    case FORM_Q_NEGATED:
        return 32 - insn.src;
    case FORM_Q_SIGNED:
    case FORM_JR:
        return (insn.src ^ 16) - 16;
    default:
        return insn.src;
    }
}

bool risc_set_quick(RiscInsn *insn, int64_t value)
{
    RiscInsn trial = *insn;
    uint64_t bits = (uint64_t)value;
    trial.src = (risc_info(trial)->form == FORM_Q_NEGATED ? 32 - bits : bits) & 31;
    if (risc_quick(trial) != value)
        return false;
    *insn = trial;
    return true;
}

RegSet risc_reads(RiscInsn insn)
{
    unsigned effects = risc_info(insn)->effects;
    RegSet set = 0;
    if (effects & RS)
        set |= (RegSet)1 << (insn.src + (effects & OTHER_S ? 32 : 0));
    if (effects & RD)
        set |= (RegSet)1 << insn.dst;
    if (effects & (R14 | R15))
        set |= (RegSet)1 << risc_base(insn);
    return set;
}

RegSet risc_writes(RiscInsn insn)
{
    unsigned effects = risc_info(insn)->effects;
    return effects & WD ? (RegSet)1 << (insn.dst + (effects & OTHER_D ? 32 : 0)) : 0;
}

unsigned risc_flags_read(RiscInsn insn)
{
    if (!risc_is_jump(insn))
        return risc_info(insn)->effects & CARRY ? FLAG_C : 0;
    unsigned other = insn.dst & 16 ? FLAG_N : FLAG_C;
    return (insn.dst & 3 ? FLAG_Z : 0U) | (insn.dst & 12 ? other : 0U);
}

bool risc_condition_holds(unsigned condition, unsigned flags)
{
    unsigned other = condition & 16 ? FLAG_N : FLAG_C;
    return !(condition & ((flags & FLAG_Z ? 1U : 2U) | (flags & other ? 4U : 8U)));
}

bool risc_condition_never(unsigned condition)
{
    return (condition & 3) == 3 || (condition & 12) == 12;
}

const char *risc_condition_name(ConditionNames column, unsigned condition, unsigned nth)
{
    static const char names[][32][10][6] = {
#define LIST(...)                                                                                  \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define CONDITION(code, rmac, gasm, lyxass)                                                        \
    [CONDITIONS_RMAC][code] = LIST rmac, [CONDITIONS_GASM][code] = LIST gasm,                      \
    [CONDITIONS_LYXASS][code] = LIST lyxass,
#include "conditions.def"
    };
    return *names[column][condition][nth] ? names[column][condition][nth] : NULL;
}

static void format_jump(RiscInsn insn, uint32_t address, char *text, size_t size)
{
    const char *name = risc_condition_name(CONDITIONS_RMAC, insn.dst, 0);
    size_t used = (size_t)(name ? snprintf(text, size, " %s,", name)
                                : snprintf(text, size, " %d,", insn.dst));
    if (insn.op == RISC_JUMP)
        snprintf(text + used, size - used, "(r%d)", insn.src);
    else
        snprintf(text + used, size - used, "$%X", address + 2 + 2 * (uint32_t)risc_quick(insn));
}

void risc_format(RiscInsn insn, uint32_t address, char text[RISC_TEXT_SIZE])
{
    size_t used = (size_t)snprintf(text, RISC_TEXT_SIZE, "%s", risc_info(insn)->mnemonic);
    char *rest = text + used;
    size_t size = RISC_TEXT_SIZE - used;
    int s = insn.src, d = insn.dst, quick = risc_quick(insn);
    switch ((RiscForm)risc_info(insn)->form) {
    case FORM_NONE:
        break;
    case FORM_REG:
    case FORM_REG_ONE:
        snprintf(rest, size, " r%d", d);
        break;
    case FORM_REG_REG:
        snprintf(rest, size, " r%d,r%d", s, d);
        break;
    case FORM_Q0_31:
    case FORM_Q1_32:
    case FORM_Q_NEGATED:
    case FORM_Q_SIGNED:
        snprintf(rest, size, " #%d,r%d", quick, d);
        break;
    case FORM_IMMEDIATE:
        snprintf(rest, size, " #$%X,r%d", insn.immediate, d);
        break;
    case FORM_PC_REG:
        snprintf(rest, size, " pc,r%d", d);
        break;
    case FORM_LOAD:
        snprintf(rest, size, " (r%d),r%d", s, d);
        break;
    case FORM_LOAD_OFFSET:
        snprintf(rest, size, " (r%u+%d),r%d", risc_base(insn), quick, d);
        break;
    case FORM_LOAD_INDEX:
        snprintf(rest, size, " (r%u+r%d),r%d", risc_base(insn), s, d);
        break;
    case FORM_STORE:
        snprintf(rest, size, " r%d,(r%d)", d, s);
        break;
    case FORM_STORE_OFFSET:
        snprintf(rest, size, " r%d,(r%u+%d)", d, risc_base(insn), quick);
        break;
    case FORM_STORE_INDEX:
        snprintf(rest, size, " r%d,(r%u+r%d)", d, risc_base(insn), s);
        break;
    case FORM_JUMP:
    case FORM_JR:
        format_jump(insn, address, rest, size);
        break;
    }
}
