#include "edit/reorder.h"

#include "edit/slot.h"
#include "ir/depend.h"

enum { MOST_CARRIED = 24 };

static bool holds_back(const Graph *graph, const Insn *insn, const Insn *carried, uint32_t count,
                       bool up)
{
    for (uint32_t k = 0; k < count; k++)
        if (!(up ? depend_commutes(graph, insn, &carried[k])
                 : depend_commutes(graph, &carried[k], insn)))
            return true;
    return false;
}

/* The end of the multiply group that starts or ends at `index`, walking by `step`. */
static uint32_t unit_end(const BasicBlock *block, uint32_t index, int step)
{
    const Insn *insns = block->insns.at;
    while (step < 0 ? index && insn_is_glued(&insns[index - 1])
                    : index + 1 < block->insns.count && insn_is_glued(&insns[index]))
        index += (uint32_t)step;
    return index;
}

uint32_t reorder_move(const Editor *editor, BasicBlock *block, uint32_t from, uint32_t to)
{
    Insn carried[MOST_CARRIED], *insns = block->insns.at;
    bool up = to < from;
    int step = up ? -1 : 1;
    uint32_t stride = (uint32_t)step, count = 0;
    uint32_t next = unit_end(block, from, -step), gap = next;
    uint32_t lead = up ? next - from : from - next;
    /* `next` walks towards `to`. What is passed closes up behind it, at `gap`. */
    while (next < block->insns.count && (up ? next >= to : next <= to)) {
        uint32_t last = unit_end(block, next, step), length = (up ? next - last : last - next) + 1;
        bool carry = !count;
        for (uint32_t k = 0; k < length && !carry; k++)
            carry = holds_back(editor->graph, &insns[next + k * stride], carried, count, up);
        if (carry && count + length > MOST_CARRIED)
            break;
        for (uint32_t k = 0; k < length; k++, next += stride) {
            if (carry) {
                carried[count++] = insns[next];
            } else {
                insns[gap] = insns[next];
                gap += stride;
            }
        }
    }
    for (uint32_t k = 0; k < count; k++)
        insns[gap + k * stride] = carried[k];
    return count ? gap + lead * stride : from;
}

bool reorder_can_be_transparent(const Editor *editor, const BasicBlock *block, const Insn *insn)
{
    return (insn->code.op == RISC_ADDQ || insn->code.op == RISC_SUBQ) &&
           editor_allows(editor, RULE_TRANSPARENT_QUICK, block);
}

bool reorder_settle(const Editor *editor, BasicBlock *block, bool flags_live)
{
    if (!slot_settle(editor, block))
        return false;
    for (uint32_t i = block->insns.count; i-- > 0;) {
        Insn *insn = &block->insns.at[i];
        RiscInsn code = insn->code;
        if (insn->changes & RESOURCE_FLAGS) {
            flags_live = !insn_kills_flags(insn);
        } else if (flags_live && insn_sets_flags(insn)) {
            if (!reorder_can_be_transparent(editor, block, insn))
                return false;
            code.op = code.op == RISC_ADDQ ? RISC_ADDQT : RISC_SUBQT;
            insn_rewrite(editor->graph, insn, code);
        }
        flags_live |= insn->uses & RESOURCE_FLAGS || insn->traits & INSN_BARRIER;
    }
    return true;
}

static bool stands_alone(const Insn *insn)
{
    return !insn_is_glued(insn) && insn->code.op != RISC_RESMAC && !insn_is_jump(insn) &&
           insn->code.op != RISC_NOP && !insn_is_pc_relative(insn) &&
           !(insn->traits & INSN_BARRIER);
}

bool reorder_reaches_start(const Editor *editor, const BasicBlock *block, uint32_t index)
{
    const Insn *insn = &block->insns.at[index];
    return stands_alone(insn) && !holds_back(editor->graph, insn, block->insns.at, index, false);
}

bool reorder_reaches_end(const Editor *editor, const BasicBlock *block, uint32_t index)
{
    const Insn *insn = &block->insns.at[index];
    return stands_alone(insn) &&
           !holds_back(editor->graph, insn, insn + 1, block->insns.count - index - 1, true);
}

bool reorder_commit(Editor *editor, uint32_t index, int64_t allowance)
{
    BasicBlock *block = editor_block(editor, index);
    if (!reorder_settle(editor, block, block->live_out.flags) ||
        !edit_is_promising(editor, allowance))
        return edit_cancel(editor);
    return edit_commit(editor, allowance);
}
