#include "opt/reorder.h"

#include "opt/edit.h"
#include "opt/liveness.h"

enum { MOST_CARRIED = 24 };

static bool holds_back(const Facts *facts, const Op *op, const Op *carried, uint32_t count, bool up)
{
    for (uint32_t k = 0; k < count; k++)
        if (!(up ? op_commutes(facts, op, &carried[k]) : op_commutes(facts, &carried[k], op)))
            return true;
    return false;
}

/* The end of the multiply group that starts or ends at `index`, walking by `step`. */
static uint32_t unit_end(const Piece *piece, uint32_t index, int step)
{
    const Op *ops = piece->ops.at;
    while (step < 0 ? index && op_is_glued(&ops[index - 1])
                    : index + 1 < piece->ops.count && op_is_glued(&ops[index]))
        index += (uint32_t)step;
    return index;
}

uint32_t reorder_move(const Code *code, Piece *piece, uint32_t from, uint32_t to)
{
    Op carried[MOST_CARRIED], *ops = piece->ops.at;
    bool up = to < from;
    int step = up ? -1 : 1;
    uint32_t stride = (uint32_t)step, count = 0;
    uint32_t next = unit_end(piece, from, -step), gap = next;
    uint32_t lead = up ? next - from : from - next;
    /* `next` walks towards `to`. What is passed closes up behind it, at `gap`. */
    while (next < piece->ops.count && (up ? next >= to : next <= to)) {
        uint32_t last = unit_end(piece, next, step), length = (up ? next - last : last - next) + 1;
        bool carry = !count;
        for (uint32_t k = 0; k < length && !carry; k++)
            carry = holds_back(&code->facts, &ops[next + k * stride], carried, count, up);
        if (carry && count + length > MOST_CARRIED)
            break;
        for (uint32_t k = 0; k < length; k++, next += stride) {
            if (carry) {
                carried[count++] = ops[next];
            } else {
                ops[gap] = ops[next];
                gap += stride;
            }
        }
    }
    for (uint32_t k = 0; k < count; k++)
        ops[gap + k * stride] = carried[k];
    return count ? gap + lead * stride : from;
}

static bool lower_jump(const Code *code, Piece *piece)
{
    Op *ops = piece->ops.at;
    for (uint32_t i = 0; i + 2 < piece->ops.count; i++) {
        if (!risc_is_jump(ops[i].insn))
            continue;
        if (!op_commutes(&code->facts, &ops[i], &ops[i + 1]))
            return false;
        Op jump = ops[i];
        ops[i] = ops[i + 1];
        ops[i + 1] = jump;
    }
    /* What no slot may hold goes in front of the jump. */
    uint32_t jump = piece_jump(piece);
    if (jump == NO_INDEX || jump + 1 == piece->ops.count)
        return true;
    Op slot = ops[jump + 1];
    if (slot.insn.op == RISC_NOP) {
        piece->ops.count--;
        return slot.site == NO_INDEX || code_allows(code, RULE_DROP_NOP);
    }
    if (slot.insn.op != RISC_RESMAC &&
        (code_allows(code, RULE_FILL_SLOT) || code->flow->sites.at[slot.site].slot) &&
        hazard_fits_slot(&code->facts, piece_chip(code, piece), &slot))
        return true;
    ops[jump + 1] = ops[jump];
    ops[jump] = slot;
    return op_commutes(&code->facts, &ops[jump + 1], &slot);
}

static bool make_transparent(const Code *code, Op *op)
{
    RiscInsn insn = op->insn;
    if ((insn.op != RISC_ADDQ && insn.op != RISC_SUBQ) ||
        !code_allows(code, RULE_TRANSPARENT_QUICK))
        return false;
    insn.op = insn.op == RISC_ADDQ ? RISC_ADDQT : RISC_SUBQT;
    op_rewrite(op, insn);
    return true;
}

bool reorder_settle(const Code *code, Piece *piece, bool flags_live)
{
    if (!lower_jump(code, piece))
        return false;
    for (uint32_t i = piece->ops.count; i-- > 0;) {
        Op *op = &piece->ops.at[i];
        if (op->changes & STATE_FLAGS)
            flags_live = risc_info(op->insn)->sets == SETS_DISPUTED;
        else if (flags_live && op_sets_flags(op) && !make_transparent(code, op))
            return false;
        flags_live |= op->uses & STATE_FLAGS;
    }
    return true;
}

static bool stands_alone(const Op *op)
{
    return !op_is_glued(op) && op->insn.op != RISC_RESMAC && !risc_is_jump(op->insn);
}

bool reorder_reaches_start(const Code *code, const Piece *piece, uint32_t index)
{
    const Op *op = &piece->ops.at[index];
    return stands_alone(op) && !holds_back(&code->facts, op, piece->ops.at, index, false);
}

bool reorder_reaches_end(const Code *code, const Piece *piece, uint32_t index)
{
    const Op *op = &piece->ops.at[index];
    return stands_alone(op) &&
           !holds_back(&code->facts, op, op + 1, piece->ops.count - index - 1, true);
}

bool reorder_commit(Code *code, uint32_t index, int64_t allowance)
{
    Piece *piece = code_piece(code, index);
    if (!reorder_settle(code, piece, liveness_at_end(code, piece).flags))
        return edit_cancel(code);
    return edit_commit(code, allowance);
}
