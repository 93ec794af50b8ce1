/* The carry after an instruction that the manual leaves undefined is whatever the adder or the
 * shifter, which both work all the time, happened to produce. */
#include "isa/alu.h"

typedef struct {
    uint32_t value;
    bool carry;
} Outcome;

static Outcome add(uint32_t d, uint32_t s, bool carry)
{
    uint64_t sum = (uint64_t)d + s + carry;
    return (Outcome){(uint32_t)sum, sum >> 32 & 1};
}

static Outcome subtract(uint32_t d, uint32_t s, bool borrow)
{
    uint64_t difference = (uint64_t)d - s - borrow;
    return (Outcome){(uint32_t)difference, difference >> 32 & 1};
}

/* A positive count shifts right. */
static Outcome shift(uint32_t d, uint32_t count, bool arithmetic)
{
    uint32_t fill = arithmetic && d >> 31 ? UINT32_MAX : 0;
    if ((int32_t)count > 0)
        return (Outcome){count >= 32 ? fill : (d ^ fill) >> count ^ fill, d & 1};
    return 0 - count >= 32 ? (Outcome){0, d & 1} : (Outcome){d << (0 - count), d >> 31};
}

static Outcome saturate(int64_t value, int64_t low, int64_t high)
{
    return (Outcome){(uint32_t)(value < low ? low : value > high ? high : value), false};
}

static Outcome under_modulo(Outcome step, AluInput input)
{
    return (Outcome){(input.d & input.modulo) | (step.value & ~input.modulo), step.carry};
}

static uint32_t mirror(uint32_t d)
{
    uint32_t mirrored = 0;
    for (int bit = 0; bit < 32; bit++)
        mirrored = mirrored << 1 | (d >> bit & 1);
    return mirrored;
}

static uint32_t normalization(uint32_t s)
{
    uint32_t length = 0;
    while (length < 32 && s >> length)
        length++;
    return s ? length - 24 : 0U - 32;
}

static uint32_t source_operand(RiscInsn insn, uint32_t reg)
{
    switch (insn.op) {
    case RISC_BTST:
    case RISC_BSET:
        return 1U << insn.src;
    case RISC_BCLR:
        return ~(1U << insn.src);
    case RISC_NOT:
        return UINT32_MAX;
    case RISC_SHLQ:
        return 0 - (uint32_t)risc_quick(insn);
    default:
        return risc_info(insn)->effects & EFFECT_RS ? reg : (uint32_t)risc_quick(insn);
    }
}

static Outcome operate(RiscInsn insn, AluInput input)
{
    uint32_t s = source_operand(insn, input.s), d = input.d;
    switch (insn.op) {
    case RISC_ADD:
    case RISC_ADDC:
    case RISC_ADDQ:
    case RISC_ADDQT:
        return add(d, s, insn.op == RISC_ADDC && input.carry);
    case RISC_SUB:
    case RISC_SUBC:
    case RISC_SUBQ:
    case RISC_SUBQT:
    case RISC_CMP:
    case RISC_CMPQ:
        return subtract(d, s, insn.op == RISC_SUBC && input.carry);
    case RISC_ADDQMOD:
        return under_modulo(add(d, s, false), input);
    case RISC_SUBQMOD:
        return under_modulo(subtract(d, s, false), input);
    case RISC_NEG:
        return subtract(0, d, false);
    case RISC_ABS:
        return (Outcome){d >> 31 ? 0 - d : d, d >> 31};
    case RISC_AND:
    case RISC_BTST:
    case RISC_BCLR:
        return (Outcome){d & s, add(d, s, false).carry};
    case RISC_OR:
    case RISC_BSET:
        return (Outcome){d | s, add(d, s, false).carry};
    case RISC_XOR:
    case RISC_NOT:
        return (Outcome){d ^ s, add(d, s, false).carry};
    case RISC_SH:
    case RISC_SHLQ:
    case RISC_SHRQ:
        return shift(d, s, false);
    case RISC_SHA:
    case RISC_SHARQ:
        return shift(d, s, true);
    case RISC_ROR:
    case RISC_RORQ:
        return (Outcome){d >> (s & 31) | d << ((0 - s) & 31), d >> 31};
    case RISC_MULT:
        return (Outcome){(d & 0xFFFF) * (s & 0xFFFF), shift(d, s, false).carry};
    case RISC_IMULT:
    case RISC_IMULTN:
        return (Outcome){(uint32_t)((int16_t)d * (int16_t)s), d >> 31};
    case RISC_SAT8: /* it does not look at bits 16-23 */
        return saturate((int32_t)(d & 0xFF00FFFF), 0, 0xFF);
    case RISC_SAT16:
        return saturate((int32_t)d, 0, 0xFFFF);
    case RISC_SAT24:
        return saturate((int32_t)d, 0, 0xFFFFFF);
    case RISC_SAT16S:
        return saturate((int32_t)d, INT16_MIN, INT16_MAX);
    case RISC_SAT32S:
        return saturate((int8_t)input.top * ((int64_t)1 << 32) + d, INT32_MIN, INT32_MAX);
    case RISC_MIRROR:
        return (Outcome){mirror(d), d >> 31};
    case RISC_MTOI: {
        uint32_t mantissa = (s & 0x7FFFFF) | 0x800000;
        return (Outcome){s >> 31 ? 0 - mantissa : mantissa, s >> 31};
    }
    case RISC_NORMI:
        return (Outcome){normalization(s), shift(d, s, false).carry};
    case RISC_PACK:
        return (Outcome){(d & 0xFF) | (d >> 5 & 0xF00) | (d >> 10 & 0xF000), input.carry};
    case RISC_UNPACK:
        return (Outcome){(d & 0xFF) | (d & 0xF00) << 5 | (d & 0xF000) << 10, input.carry};
    default:
        return (Outcome){d, input.carry};
    }
}

AluResult alu_compute(RiscInsn insn, AluInput input)
{
    Outcome outcome = operate(insn, input);
    unsigned flags = (outcome.value ? 0U : FLAG_Z) | (outcome.carry ? FLAG_C : 0U) |
                     (outcome.value >> 31 ? FLAG_N : 0U);
    return (AluResult){outcome.value, flags};
}

/* Non-restoring division, a bit a step. */
uint32_t alu_divide(uint32_t dividend, uint32_t divisor, bool fixed_point, uint32_t *remainder)
{
    uint32_t partial = fixed_point ? dividend >> 16 : 0;
    uint32_t bits = fixed_point ? dividend << 16 : dividend;
    bool negative = false;
    for (int step = 0; step < 32; step++) {
        uint64_t widened = (uint64_t)partial << 1 | bits >> 31;
        widened = negative ? widened + divisor : widened - divisor;
        negative = widened >> 32 & 1;
        partial = (uint32_t)widened;
        bits = bits << 1 | !negative;
    }
    *remainder = partial;
    return bits;
}
