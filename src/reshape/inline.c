/* Copies a leaf routine in place of a call. The return address is still made, and dropped later if
 * nothing else reads it. */
#include "ir/values.h"
#include "reshape/row.h"

/* Whether a block calls a routine that can be copied, and that surely returns behind the call. */
static bool find_call(const Editor *editor, uint32_t call, Row *routine)
{
    const BasicBlock *caller = editor_block(editor, call);
    const Edge *edge = !caller->frozen && !block_falls(caller) ? block_taken(caller) : NULL;
    if (!edge || caller->resume != caller->next ||
        !row_find_routine(editor, call, edge->to, routine))
        return false;
    Values values = values_before(editor->graph, call, caller->insns.count);
    return row_jumps_to(editor, *routine, &values, caller->resume);
}

/* The routine no longer returns to a block whose address only this call made. */
static void drop_return(Editor *editor, uint32_t exit, uint32_t resume, uint32_t call)
{
    uint32_t names = 0, own = 0;
    VEC_EACH(const BasicBlock, block, editor->graph->blocks) {
        VEC_EACH(const Insn, insn, block->insns) {
            names += insn->target == resume;
            own += insn->target == resume && block == editor_block(editor, call);
        }
    }
    const BasicBlock *block = editor_block(editor, exit);
    for (uint32_t i = 0; names == 1 && own && i < block->out.count; i++) {
        if (block->out.at[i].to == resume && (block->out.count > 1 || !block->in.count)) {
            edit_block(editor, exit);
            edit_block(editor, resume);
            graph_remove_edge(editor->graph, exit, i);
        }
    }
}

static bool apply(Editor *editor, const Trial *trial)
{
    Row routine;
    uint32_t call = trial->block;
    if (!find_call(editor, call, &routine))
        return false;
    uint32_t resume = editor_block(editor, call)->resume;
    uint64_t all = 0;
    VEC_EACH(const uint32_t, from, editor_block(editor, routine.first)->in)
        all += row_has(editor, routine, *from) ? 0 : editor_block(editor, *from)->weight;
    row_inline(editor, routine, call, all);
    shape_prune(editor, routine.first);
    drop_return(editor, routine.last, resume, call);
    return true;
}

bool reshape_inline(Editor *editor)
{
    TrialList trials = {0};
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        Row routine;
        if (editor_allows(editor, RULE_INLINE, block) && block->weight > WEIGHT_ONCE &&
            find_call(editor, index, &routine))
            VEC_PUSH(editor->arena, trials,
                     (Trial){RULE_INLINE,
                             index,
                             block->insns.at[block_jump(block)].word,
                             0,
                             row_bytes(editor, routine),
                             block->weight,
                             block->weight * 2 * JUMP_CYCLES,
                             {index, index},
                             .apply = apply});
    }
    return trials_run(editor, &trials);
}
