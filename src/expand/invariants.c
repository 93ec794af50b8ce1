/* Moves out of a loop what it computes the same on every pass. Where the loop uses the register
 * for other values too, the invariant gets one that the loop leaves alone. */
#include "expand/rewrites.h"
#include "opt/rename.h"

static bool is_invariant(const Op *op, RegSet written)
{
    return op_is_pure(op) && op->writes && !op_sets_flags(op) && !op->uses &&
           !(op->reads & written);
}

static uint32_t count_writers(const Code *code, Stretch loop, RegSet reg)
{
    uint32_t count = 0;
    for (uint32_t i = loop.first; i <= loop.last; i++)
        VEC_EACH(const Op, op, stretch_piece(code, loop, i)->ops)
            count += (op->writes & reg) != 0;
    return count;
}

/* What is live at the loop's head covers every exit that can be reached without the instruction. */
static bool can_leave_as_it_is(const Code *code, Stretch loop, const Op *op)
{
    return count_writers(code, loop, op->writes) == 1 &&
           !(stretch_piece(code, loop, loop.first)->derived.live.regs & op->writes);
}

static unsigned unused_register(const Code *code, Stretch loop)
{
    RegSet taken = stretch_writes(code, loop);
    for (uint32_t i = loop.first; i <= loop.last; i++)
        taken |= stretch_piece(code, loop, i)->derived.live.regs;
    unsigned reg = 0;
    while (reg < 32 && taken >> reg & 1)
        reg++;
    return reg;
}

/* Takes the instruction out of its piece, as it is to stand in front of the loop. */
static bool extract(Code *code, Stretch loop, Piece *piece, uint32_t index, Op *op)
{
    *op = piece->ops.at[index];
    if (!can_leave_as_it_is(code, loop, op)) {
        unsigned reg = unused_register(code, loop);
        Web web = rename_find_web(code, piece, index);
        if (reg == 32 || !code_allows(code, RULE_RENAME))
            return false;
        if (web.last == NO_INDEX || web.rewritten) {
            RiscInsn load = op->insn;
            piece->ops.at[index] =
                op_make(&code->facts, (RiscInsn){RISC_MOVE, (uint8_t)reg, load.dst, 0}, op);
            load.dst = (uint8_t)reg;
            op_rewrite(op, load);
            return load.op == RISC_MOVEI;
        }
        rename_web(code, piece, web, reg);
        *op = piece->ops.at[index];
    }
    code_remove_op(piece, index);
    return true;
}

/* `amount` is the kind of instruction, which with the site tells it from the others. */
static bool apply(Code *code, const Rewrite *rewrite)
{
    Stretch loop;
    if (!stretch_find_loop(code, rewrite->piece, &loop))
        return false;
    RegSet written = stretch_writes(code, loop);
    for (uint32_t position = loop.first; position <= loop.last; position++) {
        Piece *piece = stretch_piece(code, loop, position);
        for (uint32_t i = 0; i < piece->ops.count; i++) {
            Op op = piece->ops.at[i];
            if (op.site != rewrite->site || op.insn.op != rewrite->amount ||
                !is_invariant(&op, written))
                continue;
            if (!extract(code, loop, piece, i, &op))
                return false;
            Piece *preheader = code_piece(code, stretch_preheader(code, &loop));
            code_insert_op(code, preheader, preheader->ops.count, op);
            return true;
        }
    }
    return false;
}

void invariants_find(const Code *code, RewriteList *found)
{
    for (uint32_t latch = 0; latch < code->pieces.count; latch++) {
        Stretch loop;
        if (!stretch_find_loop(code, latch, &loop))
            continue;
        RegSet written = stretch_writes(code, loop);
        uint64_t entries = piece_fall(stretch_piece(code, loop, loop.first - 1))->weight;
        for (uint32_t position = loop.first; position <= loop.last; position++) {
            const Piece *piece = stretch_piece(code, loop, position);
            VEC_EACH(const Op, op, piece->ops)
                if (is_invariant(op, written) && piece->weight > entries)
                    VEC_PUSH(code->arena, *found,
                             (Rewrite){RULE_HOIST_INVARIANT, latch, op->site, op->insn.op, 0,
                                       piece->weight,
                                       (piece->weight - entries) * risc_size(op->insn) / 2, apply});
        }
    }
}
