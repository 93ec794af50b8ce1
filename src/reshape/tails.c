/* Rewrites that save a jump by copying or moving a few instructions. */
#include "reshape/row.h"

enum {
    MOST_TAIL_BYTES = 48,
    USUALLY_TAKEN = 208, /* of 256: above this, moving the arm aside pays for its two jumps */
    MOST_DETOUR = 6,     /* blocks that lie between an arm and its new place */
};

static const Insn *jump_of(const BasicBlock *block)
{
    return &block->insns.at[block_jump(block)];
}

/* Whether a test can be turned round, so that one of its ways comes right behind a block. */
static bool rotates(const BasicBlock *block, const BasicBlock *test)
{
    return block_falls(test) && block->next == block_taken(test)->to &&
           !(jump_of(test)->traits & INSN_SHARED) &&
           shape_opposite(jump_of(test)->code.dst) != CONDITION_ALWAYS;
}

/* The small block that a jump always or usually leads to, if that ends in a jump itself. */
static uint32_t find_tail(const Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    const Edge *edge = block->frozen ? NULL : block_taken(block);
    const BasicBlock *tail = edge ? editor_block(editor, edge->to) : NULL;
    if (!tail || edge->to == index || edge->kind != GOES_BY_JUMP || tail->region != block->region ||
        block->stops || tail->size > MOST_TAIL_BYTES || block_jump(tail) == NO_INDEX ||
        jump_of(block)->traits & INSN_SHARED ||
        !row_can_be_copied(editor, (Row){edge->to, edge->to}))
        return NO_INDEX;
    if (block_falls(block))
        return !block_falls(tail) && block_fall(block) && block->resume == NO_INDEX &&
                       editor_state(editor, index)->taken_share > USUALLY_TAKEN &&
                       shape_can_aim(editor, block, block->next) &&
                       shape_opposite(jump_of(block)->code.dst) != CONDITION_ALWAYS
                   ? edge->to
                   : NO_INDEX;
    /* The way out of a test that is copied takes a jump of its own, so it must be the rarer one. */
    bool tests = block_taken(tail) && block_fall(tail) && tail->resume == NO_INDEX &&
                 shape_can_aim(editor, block, tail->next);
    return !block_falls(tail) || (tests && (rotates(block, tail) ||
                                            block_taken(tail)->weight > block_fall(tail)->weight))
               ? edge->to
               : NO_INDEX;
}

static bool copy_tail(Editor *editor, const Trial *trial)
{
    uint32_t index = trial->block, tail = find_tail(editor, index);
    if (tail == NO_INDEX)
        return false;
    uint64_t all = editor_block(editor, tail)->weight,
             own = block_taken(editor_block(editor, index))->weight;
    own = own < all ? own : all;
    bool turns = rotates(editor_block(editor, index), editor_block(editor, tail));
    Row copy = row_copy(editor, (Row){tail, tail}, index);
    if (!turns && block_falls(editor_block(editor, tail)))
        copy.last = edit_add_block(editor, copy.first);
    const BasicBlock *original = editor_block(editor, tail);
    if (copy.last != copy.first) {
        editor_block(editor, copy.last)->weight = block_fall(original)->weight;
        shape_add_jr(editor, copy.last, original->next, jump_of(original));
        shape_route(editor, copy.first, block_fall(original)->weight, *block_taken(original));
    } else if (turns) {
        Edge out = {original->next, GOES_BY_JUMP, block_fall(original)->weight};
        shape_make_jr(editor, copy.first, shape_opposite(jump_of(original)->code.dst));
        shape_route(editor, copy.first, block_taken(original)->weight, out);
    }
    for (uint32_t i = 0; !block_falls(original) && i < original->out.count; i++)
        edit_add_edge(editor, copy.first, original->out.at[i]);
    editor_block(editor, copy.first)->resumes = original->resumes;
    row_scale(editor, copy, own, all);
    row_scale(editor, (Row){tail, tail}, all - own, all);
    const BasicBlock *block = editor_block(editor, index);
    if (block_falls(block)) { /* the rare way now jumps, over the copy */
        shape_make_jr(editor, index, shape_opposite(jump_of(block)->code.dst));
        shape_route(editor, index, own,
                    (Edge){block_fall(block)->to, GOES_BY_JUMP, block_fall(block)->weight});
    } else {
        shape_fall_instead(editor, index);
    }
    shape_prune(editor, tail);
    return true;
}

static bool waits_for_quotient(const Editor *editor, uint32_t index, const BasicBlock *arm)
{
    VEC_EACH(const Insn, insn, arm->insns)
        if (insn->reads & editor_state(editor, index)->pending_out.quotient)
            return true;
    return false;
}

/* Gives the taken path an empty block of its own. The scheduler can then hoist what follows into
 * both paths, and in front of the arm's wait; the arm's extra jump hides in that wait too. */
static bool split_arms(Editor *editor, const Trial *trial)
{
    uint32_t index = trial->block, arm = shape_find_arm(editor, index);
    if (arm == NO_INDEX)
        return false;
    uint32_t other = edit_add_block(editor, arm);
    const BasicBlock *block = editor_block(editor, index);
    Edge taken = *block_taken(block);
    editor_block(editor, other)->weight = taken.weight;
    shape_add_jr(editor, arm, taken.to, jump_of(block));
    shape_fall_instead(editor, other);
    shape_route(editor, index, block_fall(block)->weight,
                (Edge){other, GOES_BY_JUMP, taken.weight});
    return true;
}

/* The first block from a join on that does not fall through, if it is near. */
static uint32_t find_gap(const Editor *editor, uint32_t index)
{
    for (int hops = 0; hops < MOST_DETOUR && !editor_block(editor, index)->frozen; hops++) {
        if (!block_falls(editor_block(editor, index)))
            return editor_block(editor, index)->resume == NO_INDEX ? index : NO_INDEX;
        index = editor_block(editor, index)->next;
    }
    return NO_INDEX;
}

static bool move_arm_aside(Editor *editor, const Trial *trial)
{
    uint32_t index = trial->block, arm = shape_find_arm(editor, index);
    uint32_t gap = arm == NO_INDEX ? NO_INDEX : find_gap(editor, editor_block(editor, arm)->next);
    if (gap == NO_INDEX || !row_can_be_copied(editor, (Row){arm, arm}))
        return false;
    uint32_t aside = row_copy(editor, (Row){arm, arm}, gap).first;
    const BasicBlock *block = editor_block(editor, index);
    Edge fall = *block_fall(block), taken = *block_taken(block);
    shape_add_jr(editor, aside, taken.to, jump_of(block));
    shape_make_jr(editor, index, shape_opposite(jump_of(block)->code.dst));
    BasicBlock *left = edit_block(editor, arm);
    left->insns.count = 0;
    left->weight = left->out.at[0].weight = taken.weight;
    shape_route(editor, index, taken.weight, (Edge){aside, GOES_BY_JUMP, fall.weight});
    return true;
}

/* Whether a back edge leads to the head of an interpreter's loop, which only picks what runs next.
 */
static bool dispatches(const Editor *editor, uint32_t index, uint32_t tail)
{
    const BasicBlock *head = editor_block(editor, tail);
    return !block_falls(head) && head->out.count > 1 && head->out.at[0].kind == GOES_BY_JUMP &&
           head->loop != NO_INDEX && editor->graph->loops.at[head->loop].head == tail &&
           graph_loop_has(editor->graph, head->loop, index);
}

static bool find_trial(const Editor *editor, uint32_t index, Trial *trial)
{
    const BasicBlock *block = editor_block(editor, index);
    uint32_t tail = find_tail(editor, index), arm = shape_find_arm(editor, index);
    if (tail == NO_INDEX && arm == NO_INDEX)
        return false;
    *trial = (Trial){.block = index,
                     .word = jump_of(block)->word,
                     .bytes = 4,
                     .weight = block->weight,
                     .gain = block->weight * JUMP_CYCLES,
                     .row = {index, index}};
    uint32_t join = arm == NO_INDEX ? NO_INDEX : editor_block(editor, arm)->next;
    if (tail != NO_INDEX) {
        trial->rule = dispatches(editor, index, tail)              ? RULE_REPEAT_DISPATCH
                      : rotates(block, editor_block(editor, tail)) ? RULE_ROTATE_LOOP
                                                                   : RULE_DUPLICATE_TAIL;
        trial->bytes = editor_block(editor, tail)->size;
        trial->credit = trial->rule == RULE_REPEAT_DISPATCH ? trial->bytes / 2 : 0;
        trial->row.last = trial->credit && editor_block(editor, block->next)->next != NO_INDEX
                              ? block->next
                              : index;
        trial->apply = copy_tail;
    } else if (editor_state(editor, index)->taken_share > USUALLY_TAKEN &&
               find_gap(editor, join) != NO_INDEX &&
               shape_opposite(jump_of(block)->code.dst) != CONDITION_ALWAYS) {
        trial->rule = RULE_LIKELY_PATH;
        trial->row.last = find_gap(editor, join);
        trial->apply = move_arm_aside;
    } else if (waits_for_quotient(editor, index, editor_block(editor, arm)) &&
               !editor_block(editor, join)->frozen) {
        trial->rule = RULE_SPLIT_ARMS;
        trial->row.last = join;
        trial->apply = split_arms;
    }
    /* Code that runs once is not worth a byte. */
    return trial->apply && block->weight > WEIGHT_ONCE && editor_allows(editor, trial->rule, block);
}

bool reshape_tails(Editor *editor)
{
    TrialList trials = {0};
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++) {
        Trial trial;
        if (find_trial(editor, index, &trial))
            VEC_PUSH(editor->arena, trials, trial);
    }
    return trials_run(editor, &trials);
}
