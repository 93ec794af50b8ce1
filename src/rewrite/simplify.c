/* Offers every instruction to the rewrites that make code smaller. */
#include "edit/reorder.h"
#include "ir/depend.h"
#include "ir/liveness.h"
#include "rewrite/place.h"

BasicBlock *place_edit(Editor *editor, uint32_t block)
{
    edit_begin(editor);
    return edit_block(editor, block);
}

bool place_commit(Editor *editor, uint32_t index, Rule rule, uint32_t word)
{
    BasicBlock *block = editor_block(editor, index);
    uint32_t size = block->size;
    if (!reorder_settle(editor, block, block->live_out.flags))
        return edit_cancel(editor);
    /* Fewer words are worth a stall that the scheduler has yet to cover. */
    uint64_t allowance = block->weight / 16 + (block->size + 2 < size ? block->weight : 0);
    return edit_commit_rule(editor, (int64_t)allowance, rule, word, block->weight);
}

uint32_t place_next_user(const Editor *editor, const BasicBlock *block, uint32_t index)
{
    const Insn *insn = &block->insns.at[index];
    for (uint32_t i = index + 1; i < block->insns.count; i++) {
        if (block->insns.at[i].reads & insn->writes)
            return i;
        if (!depend_commutes(editor->graph, insn, &block->insns.at[i]))
            break;
    }
    return NO_INDEX;
}

bool place_only_makes(const BasicBlock *block, uint32_t index, RiscOp op, unsigned reg)
{
    const Insn *insn = index == NO_INDEX ? NULL : &block->insns.at[index];
    return insn && insn->code.op == op && insn->code.dst == reg && insn_is_pure(insn) &&
           !insn->changes;
}

bool place_is_fresh(const BasicBlock *block, uint32_t index, RegSet regs)
{
    for (uint32_t i = 0; i < index; i++)
        regs &= ~(block->insns.at[i].writes |
                  (insn_is_pure(&block->insns.at[i]) ? block->insns.at[i].reads : 0));
    return !regs;
}

RegSet place_live_after(const Editor *editor, const BasicBlock *block, uint32_t index)
{
    return liveness_before(editor->graph, block, index + 1).regs;
}

static bool drop_dead(Editor *editor, Place place)
{
    const BasicBlock *block = editor_block(editor, place.block);
    Insn insn = block->insns.at[place.index];
    bool idle_load = insn.traits & INSN_LOAD && risc_is_access(insn.code) &&
                     !(insn.traits & INSN_SHARED) &&
                     graph_word(editor->graph, insn.word)->footprint.is_private;
    if (!editor_allows(editor, RULE_DEAD_CODE, block) || !(insn_is_pure(&insn) || idle_load) ||
        insn.changes || insn.code.op == RISC_NOP ||
        place_live_after(editor, block, place.index) & insn.writes)
        return false;
    bool like_guard =
        !(insn.writes & ~insn.reads) && (!insn.writes || insn.code.src == insn.code.dst);
    if (like_guard && !place_is_fresh(block, place.index, insn.reads))
        return false;
    graph_remove_insn(place_edit(editor, place.block), place.index);
    return place_commit(editor, place.block, RULE_DEAD_CODE, insn.word);
}

static bool rewrite_any(Editor *editor, Place place)
{
    return drop_dead(editor, place) || peephole_apply(editor, place) ||
           copies_remove(editor, place) || indexing_apply(editor, place) ||
           jumps_exchange(editor, place) || memory_forward(editor, place) ||
           sums_reuse(editor, place);
}

/* A rewrite may change what a block leaves in registers that nothing reads. */
static bool offer(Editor *editor, Place place, bool (*rewrite)(Editor *, Place), Values *end)
{
    if (!rewrite(editor, place))
        return false;
    const BasicBlock *block = editor_block(editor, place.block);
    Values now = values_before(editor->graph, place.block, block->insns.count);
    RegSet changed = 0;
    for (int n = 0; n < 64; n++)
        changed |= (RegSet)(now.regs[n] != end->regs[n]) << n;
    values_forget(editor->graph, place.block, changed & ~block->live_out.regs);
    *end = values_before(editor->graph, place.block, block->insns.count);
    return true;
}

static bool simplify_block(Editor *editor, uint32_t index)
{
    const Graph *graph = editor->graph;
    const InsnList *insns = &editor_block(editor, index)->insns;
    Values end = values_before(graph, index, insns->count), values = values_before(graph, index, 0);
    bool changed = false;
    edit_focus(editor, index, index);
    for (uint32_t i = 0; i < insns->count;) {
        if (offer(editor, (Place){index, i, &values}, rewrite_any, &end)) {
            changed = true;
            i = i > 2 ? i - 2 : 0;
            values = values_before(graph, index, i);
        } else {
            values_step(graph, &values, &insns->at[i++]);
        }
    }
    /* Once the terms have their last form. */
    for (uint32_t i = 0; i < insns->count; i++)
        changed |= offer(editor, (Place){index, i, NULL}, products_accumulate, &end);
    changed |= offer(editor, (Place){index, 0, NULL}, allocate_block, &end);
    for (uint32_t i = insns->count; changed && i-- > 0;)
        offer(editor, (Place){index, i, NULL}, drop_dead, &end);
    return changed;
}

bool rewrite_simplify_blocks(Editor *editor, uint32_t first, uint32_t end)
{
    bool changed = false;
    for (uint32_t index = first; index != end; index = editor_block(editor, index)->next)
        if (!editor_block(editor, index)->frozen &&
            editor_level(editor, editor_block(editor, index)) > 1)
            changed |= simplify_block(editor, index);
    return changed;
}

bool rewrite_simplify(Editor *editor)
{
    bool changed = false;
    VEC_EACH(const Region, region, editor->graph->regions)
        changed |= rewrite_simplify_blocks(editor, region->head, region->tail);
    return changed;
}
