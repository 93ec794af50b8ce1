/* Makes a near address, such as the one that a call returns to, from the PC. That takes two words
 * and two cycles, where a movei takes three. It ties the code down, so it comes late. */
#include "edit/reorder.h"
#include "reshape/row.h"

enum { SPARE_BYTES = 8 }; /* for what may yet be put between */

/* The block of code or data whose start a movei loads, or NO_INDEX. */
static uint32_t target_of(const Editor *editor, const BasicBlock *block, const Insn *insn)
{
    const Graph *graph = editor->graph;
    if (insn->target != NO_INDEX)
        return shape_can_aim(editor, block, insn->target) ? insn->target : NO_INDEX;
    uint32_t named = insn->traits & INSN_SYMBOLIC && !(insn->code.immediate & 1)
                         ? graph_word(graph, insn->word)->names
                         : NO_INDEX;
    const BasicBlock *data =
        named == NO_INDEX ? NULL : graph_block(graph, graph_word(graph, named)->block);
    return data && block_is_data(data) && data->label == named && data->region == block->region
               ? graph_word(graph, named)->block
               : NO_INDEX;
}

static bool is_near(const Editor *editor, const BasicBlock *block, const Insn *insn)
{
    uint32_t target = insn->code.op == RISC_MOVEI && insn_is_pure(insn)
                          ? target_of(editor, block, insn)
                          : NO_INDEX;
    if (target == NO_INDEX)
        return false;
    uint32_t address = editor_block(editor, target)->address;
    return address >= block->address + block->size &&
           address < block->address + block->size + RISC_LONGEST_STEP;
}

static bool try_pc(Editor *editor, uint32_t index, uint32_t at)
{
    editor->external_limit = editor->cost.cycles[IF_EXTERNAL];
    edit_begin(editor);
    BasicBlock *block = edit_block(editor, index);
    Insn load = block->insns.at[at];
    Insn step = insn_make(editor->graph, (RiscInsn){RISC_ADDQT, 0, load.code.dst, 0}, &load);
    step.target = target_of(editor, block, &load);
    uint32_t to = at, distance = editor_block(editor, step.target)->address - block->address - 2;
    for (uint32_t i = 0; i < to; i++)
        distance -= risc_size(block->insns.at[i].code);
    while (distance > RISC_LONGEST_STEP - SPARE_BYTES && to + 1 < block_jump(block))
        distance -= risc_size(block->insns.at[++to].code);
    at = to == at ? at : reorder_move(editor, block, at, to);
    block->insns.at[at] =
        insn_make(editor->graph, (RiscInsn){RISC_MOVEPC, 0, load.code.dst, 0}, &load);
    graph_insert_insn(editor->graph, block, at + 1, step);
    if (!reorder_settle(editor, block, block->live_out.flags) || !edit_settle(editor))
        return edit_cancel(editor);
    schedule_block(editor, index);
    return edit_commit_rule(editor, -1, RULE_ADDRESS_FROM_PC, load.word, block->weight);
}

bool addresses_shorten(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    bool changed = false;
    if (!editor_allows(editor, RULE_ADDRESS_FROM_PC, block) || block_jump(block) == NO_INDEX ||
        editor->graph->regions.at[block->region].floating)
        return false;
    for (uint32_t at = block_jump(block); at-- > 0;)
        if (is_near(editor, block, &block->insns.at[at]))
            changed |= try_pc(editor, index, at);
    return changed;
}

bool reshape_addresses(Editor *editor)
{
    bool changed = false;
    edit_focus_on_all(editor);
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++)
        changed |= addresses_shorten(editor, index);
    return changed;
}
