/* Rewrites of jumps. */
#include "edit/shape.h"
#include "edit/slot.h"
#include "rewrite/place.h"

static bool jump_to_jr(Editor *editor, Place place)
{
    const BasicBlock *block = editor_block(editor, place.block);
    if (!editor_allows(editor, RULE_JUMP_TO_JR, block) ||
        shape_own_movei(editor, block) != place.index)
        return false;
    BasicBlock *edited = place_edit(editor, place.block);
    Insn jump = edited->insns.at[block_jump(edited)];
    shape_make_jr(editor, place.block, jump.code.dst);
    graph_remove_insn(edited, place.index);
    return place_commit(editor, place.block, RULE_JUMP_TO_JR, jump.word);
}

/* Jumps through a register that holds the target anyway, in place of a jr or of its own movei. */
static bool reuse_register(Editor *editor, Place place)
{
    const Graph *graph = editor->graph;
    const BasicBlock *block = editor_block(editor, place.block);
    Insn jump = block->insns.at[place.index];
    uint32_t load = shape_own_movei(editor, block);
    if ((jump.code.op != RISC_JR && load == NO_INDEX) ||
        !editor_allows(editor, RULE_JR_TO_JUMP, block))
        return false;
    ValueId address = valuetable_intern(
        graph->table, values_address(graph, graph_chip(graph, block->region),
                                     editor_block(editor, block_taken(block)->to)->label));
    for (uint8_t n = 0; n < 32; n++) {
        if (place.values->regs[n] != address || (block->shared | jump.reads) >> n & 1)
            continue;
        BasicBlock *edited = place_edit(editor, place.block);
        edited->insns.at[place.index] =
            insn_make(graph, (RiscInsn){RISC_JUMP, n, jump.code.dst, 0}, &jump);
        if (load != NO_INDEX)
            graph_remove_insn(edited, load);
        return place_commit(editor, place.block, RULE_JR_TO_JUMP, jump.word);
    }
    return false;
}

bool jumps_exchange(Editor *editor, Place place)
{
    const BasicBlock *block = editor_block(editor, place.block);
    const Insn *insn = &block->insns.at[place.index];
    if ((insn->code.op != RISC_MOVEI && !insn_is_jump(insn)) || !block_taken(block) ||
        !shape_can_aim(editor, block, block_taken(block)->to))
        return false;
    return insn->code.op == RISC_MOVEI ? jump_to_jr(editor, place) : reuse_register(editor, place);
}

/* A block that does nothing but go elsewhere. */
static bool is_bare_jump(const Editor *editor, const BasicBlock *block)
{
    return !block->frozen && slot_is_empty(block) && !block_falls(block) && block_taken(block) &&
           !block->stops && block->resume == NO_INDEX &&
           (block->insns.count == 2 ||
            (block->insns.count == 3 && shape_own_movei(editor, block) == 0));
}

static uint64_t fall_weight(const BasicBlock *block)
{
    return block_fall(block) ? block_fall(block)->weight : 0;
}

static bool jump_to_jump(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    Edge taken = *block_taken(block);
    uint32_t skipped = taken.to, load = shape_own_movei(editor, block);
    const BasicBlock *middle = editor_block(editor, skipped);
    if (!is_bare_jump(editor, middle) || middle->region != block->region ||
        block_taken(middle)->to == skipped || block_taken(middle)->kind != GOES_BY_JUMP ||
        !shape_can_aim(editor, block, block_taken(middle)->to) ||
        (load == NO_INDEX && block->insns.at[block_jump(block)].code.op != RISC_JR))
        return false;
    taken.to = block_taken(middle)->to;
    if (load != NO_INDEX)
        shape_aim(editor, &edit_block(editor, index)->insns.at[load], taken.to);
    shape_route(editor, index, fall_weight(block), taken);
    BasicBlock *lighter = edit_block(editor, skipped);
    lighter->weight -= taken.weight < lighter->weight ? taken.weight : lighter->weight - 1;
    shape_prune(editor, skipped);
    return true;
}

/* The first jump takes over the second, whose block is left empty on the other path. */
static bool jump_over_jump(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index),
                     *middle = editor_block(editor, block->next);
    uint32_t at = block_jump(block), load = shape_own_movei(editor, block);
    unsigned opposite = shape_opposite(block->insns.at[at].code.dst);
    if (!block_fall(block) || !is_bare_jump(editor, middle) || middle->entry ||
        middle->in.count != 1 || opposite == CONDITION_ALWAYS ||
        middle->next != block_taken(block)->to)
        return false;
    Insn far = middle->insns.at[block_jump(middle)], far_load = middle->insns.at[0];
    const Insn *slot = &block->insns.at[at + 1];
    bool loads = middle->insns.count == 3;
    if (slot->writes & far.reads || far.traits & INSN_SHARED ||
        (loads && (slot->reads | editor_block(editor, middle->next)->live_in.regs) & far.reads))
        return false;
    Edge skip = *block_taken(block), onward = *block_taken(middle);
    BasicBlock *upper = edit_block(editor, index), *lower = edit_block(editor, upper->next);
    far.code.dst = (uint8_t)opposite;
    insn_rewrite(editor->graph, &far, far.code);
    upper->insns.at[at] = far;
    if (loads)
        graph_insert_insn(editor->graph, upper, at, far_load);
    if (load != NO_INDEX)
        graph_remove_insn(upper, load);
    onward.weight = fall_weight(upper);
    lower->weight = skip.weight;
    shape_route(editor, index, skip.weight, onward);
    lower->insns.count = 0;
    shape_fall_instead(editor, upper->next);
    return true;
}

static bool jump_to_next(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    Edge taken = *block_taken(block);
    uint32_t next = block->next, load = shape_own_movei(editor, block);
    while (next != taken.to && !editor_block(editor, next)->frozen &&
           !editor_block(editor, next)->insns.count)
        next = editor_block(editor, next)->next;
    if (next != taken.to || block->insns.at[block_jump(block)].traits & INSN_SHARED ||
        taken.kind != GOES_BY_JUMP)
        return false;
    for (next = block->next; next != taken.to; next = editor_block(editor, next)->next) {
        edit_block(editor, next)->weight += taken.weight;
        shape_fall_instead(editor, next);
    }
    shape_fall_instead(editor, index);
    if (load != NO_INDEX)
        graph_remove_insn(editor_block(editor, index), load);
    return true;
}

/* A jump to a test that is usually taken, as when a routine returns to the bottom of a loop: the
 * test and its block move in front of the jump, which is left for the other path. */
static bool test_before_jump(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    Edge onward = *block_taken(block);
    const BasicBlock *test = editor_block(editor, onward.to);
    Insn jump = block->insns.at[block_jump(block)];
    if (block_falls(block) || block->stops || block->resume != NO_INDEX || test->frozen ||
        test->entry || test->stops || test->in.count != 1 || test->region != block->region ||
        !block_fall(test) || !block_taken(test) || test->resume != NO_INDEX ||
        block_taken(test)->weight < 2 * block_fall(test)->weight || jump.traits & INSN_SHARED ||
        block->insns.at[block->insns.count - 1].writes & jump.reads)
        return false;
    VEC_EACH(const Insn, insn, test->insns)
        if (insn->writes & jump.reads || insn->traits & INSN_BARRIER)
            return false;
    Edge taken = *block_taken(test);
    onward.weight = block_fall(test)->weight;
    uint32_t rest = edit_add_block(editor, index);
    BasicBlock *upper = editor_block(editor, index), *lower = edit_block(editor, onward.to);
    slot_open(upper);
    graph_remove_insn(upper, block_jump(upper));
    VEC_EACH(const Insn, insn, lower->insns)
        graph_insert_insn(editor->graph, upper, upper->insns.count, *insn);
    editor_mark_order(editor, index);
    upper->polls |= lower->polls;
    upper->shared |= lower->shared;
    lower->insns.count = 0;
    lower->weight = editor_block(editor, rest)->weight = onward.weight;
    shape_fall_instead(editor, onward.to);
    shape_route(editor, index, onward.weight, taken);
    graph_insert_insn(editor->graph, editor_block(editor, rest), 0, jump);
    shape_route(editor, rest, 0, onward);
    return true;
}

static bool apply_everywhere(Editor *editor, Rule rule,
                             bool (*apply)(Editor *editor, uint32_t index))
{
    bool applied = false;
    for (uint32_t index = 0, count = editor->graph->blocks.count; index < count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        if (!editor_allows(editor, rule, block) || !block_taken(block))
            continue;
        uint32_t word = block->insns.at[block_jump(block)].word;
        uint64_t weight = block_taken(block)->weight;
        edit_focus(editor, index, index);
        edit_begin(editor);
        /* Each is a gain wherever it fits, though a stall may hide that until it is scheduled. */
        applied |= apply(editor, index)
                       ? edit_commit_rule(editor, (int64_t)weight, rule, word, weight)
                       : edit_cancel(editor);
    }
    return applied;
}

static bool merge_blocks(Editor *editor)
{
    bool merged = false;
    shape_find_names(editor);
    VEC_EACH(const Region, region, editor->graph->regions) {
        for (uint32_t index = region->head, end; index != region->tail; index = end) {
            for (end = editor_block(editor, index)->next;
                 block_jump(editor_block(editor, editor_block(editor, end)->prev)) == NO_INDEX &&
                 end != region->tail;)
                end = editor_block(editor, end)->next;
            edit_begin(editor);
            merged |= shape_merge(editor, index, end);
            edit_commit(editor, INT64_MAX);
        }
    }
    return merged;
}

bool rewrite_jumps(Editor *editor)
{
    bool applied = apply_everywhere(editor, RULE_JUMP_OVER_JUMP, jump_over_jump);
    applied |= apply_everywhere(editor, RULE_JUMP_TO_JUMP, jump_to_jump);
    applied |= apply_everywhere(editor, RULE_JUMP_TO_NEXT, jump_to_next);
    return merge_blocks(editor) || applied;
}

bool rewrite_advance_tests(Editor *editor)
{
    return apply_everywhere(editor, RULE_TEST_BEFORE_JUMP, test_before_jump);
}
