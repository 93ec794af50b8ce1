#include "opt/constants.h"

#include "isa/alu.h"

Constant constant_loaded(const Op *op)
{
    if (op->target != NO_INDEX)
        return constant_address(op->target);
    return op->traits & (OP_SYMBOLIC | OP_BARRIER) ? CONSTANT_UNKNOWN : op->insn.immediate;
}

static void forget(Constants *constants, RegSet regs)
{
    for (int n = 0; n < 64 && regs >> n; n++)
        if (regs >> n & 1)
            constants->regs[n] = CONSTANT_UNKNOWN;
}

static Constant result_of(const Op *op, const Constants *constants)
{
    const RiscInfo *info = risc_info(op->insn);
    Constant s = constants->regs[op->insn.src + (info->effects & EFFECT_OTHER_S ? 32 : 0)];
    Constant d = constants->regs[op->insn.dst];
    if (op->insn.op == RISC_MOVEI)
        return constant_loaded(op);
    if (op->insn.op == RISC_MOVEQ)
        return op->insn.src;
    if (info->unit == UNIT_MOVE && info->effects & EFFECT_RS)
        return s;
    if (info->unit != UNIT_ALU || info->effects & (EFFECT_CARRY | EFFECT_RACC | EFFECT_MODULO) ||
        (info->effects & EFFECT_RS && !constant_is_number(s)) || !constant_is_number(d))
        return CONSTANT_UNKNOWN;
    return alu_compute(op->insn, (AluInput){.s = (uint32_t)s, .d = (uint32_t)d}).value;
}

void constants_step(const Code *code, Constants *constants, const Op *op)
{
    const Site *site = op->traits & OP_BARRIER ? &code->flow->sites.at[op->site] : NULL;
    if (site && (site->may_switch || site->freeze == FREEZE_DATA))
        forget(constants, ~(RegSet)0);
    else if (op->changes & STATE_SHARED)
        forget(constants, op->writes);
    else if (op->writes)
        constants->regs[op->insn.dst + (op->writes >> 32 ? 32 : 0)] = result_of(op, constants);
}

Constants constants_before(const Code *code, const Constants *starts, uint32_t piece,
                           uint32_t index)
{
    const Piece *at = code_piece(code, piece);
    Constants constants = starts[piece];
    for (uint32_t i = 0; i < index; i++)
        constants_step(code, &constants, &at->ops.at[i]);
    forget(&constants, at->shared);
    return constants;
}

Constants *constants_compute(Arena *arena, const Code *code)
{
    enum { UNREACHED, CHANGED, SETTLED };
    uint32_t count = code->pieces.count;
    Constants *starts = ARENA_NEW(arena, Constants, count);
    uint8_t *states = ARENA_NEW(arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++) {
        forget(&starts[i], ~(RegSet)0);
        states[i] = code_piece(code, i)->entry ? CHANGED : UNREACHED;
    }
    for (bool busy = true; busy;) {
        busy = false;
        for (uint32_t i = 0; i < count; i++) {
            if (states[i] != CHANGED)
                continue;
            Constants end = constants_before(code, starts, i, code_piece(code, i)->ops.count);
            states[i] = SETTLED;
            busy = true;
            VEC_EACH(const Edge, edge, code_piece(code, i)->out) {
                Constant *next = starts[edge->to].regs;
                bool first = states[edge->to] == UNREACHED, changed = first;
                for (int n = 0; n < 64; n++) {
                    Constant both =
                        first || next[n] == end.regs[n] ? end.regs[n] : CONSTANT_UNKNOWN;
                    changed |= both != next[n];
                    next[n] = both;
                }
                states[edge->to] = changed ? CHANGED : states[edge->to];
            }
        }
    }
    return starts;
}

void constants_forget(const Code *code, Constants *starts, RegSet regs)
{
    for (uint32_t i = 0; regs && i < code->pieces.count; i++)
        forget(&starts[i], regs);
}
