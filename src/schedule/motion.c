/* Global code motion, one edge at a time (Bernstein and Rodeh, "Global Instruction Scheduling for
 * Superscalar Machines", 1991): an instruction is duplicated into, or merged from, all the blocks
 * on one side, and is speculated only where that can do no harm. */
#include "edit/reorder.h"
#include "edit/slot.h"
#include "ir/depend.h"
#include "schedule/search.h"

enum { MOST_NEIGHBOURS = 8, MOST_ARM_BLOCKS = 6 };

/* The blocks on one side of the edges that a motion crosses, and where each has the instruction. */
typedef struct {
    uint32_t blocks[MOST_NEIGHBOURS], indices[MOST_NEIGHBOURS];
    uint32_t count;
} Side;

/* Whether flags are live on the crossed edges afterwards. */
typedef enum { FLAGS_AS_BEFORE, FLAGS_LIVE, FLAGS_DEAD } FlagsAcross;

static bool side_has(const Side *side, uint32_t block)
{
    for (uint32_t i = 0; i < side->count; i++)
        if (side->blocks[i] == block)
            return true;
    return false;
}

static bool side_add(Side *side, uint32_t block, uint32_t index)
{
    if (side->count == MOST_NEIGHBOURS || index == NO_INDEX)
        return false;
    side->blocks[side->count] = block;
    side->indices[side->count++] = index;
    return true;
}

bool motion_leaves_routine(const Editor *editor, const BasicBlock *from, const BasicBlock *to)
{
    const Graph *graph = editor->graph;
    return from->out.at[from->out.count - 1].kind > GOES_BY_JUMP ||
           (graph_word(graph, from->label)->routine != graph_word(graph, to->label)->routine &&
            (from->loop == NO_INDEX || from->loop != to->loop));
}

static bool gather_above(const Editor *editor, Motion motion, Rule rule, const BasicBlock *below,
                         Side *above)
{
    if (!editor_allows(editor, rule, below) || below->entry || !below->in.count ||
        below->in.count > MOST_NEIGHBOURS)
        return false;
    VEC_EACH(const uint32_t, from, below->in) {
        const BasicBlock *block = editor_block(editor, *from);

        if (!editor_allows(editor, rule, block) || block->region != below->region ||
            block->out.count > MOST_NEIGHBOURS || graph_exits(editor->graph, block) ||
            block->stops || (!motion.across_calls && motion_leaves_routine(editor, block, below)))
            return false;
        if (!side_has(above, *from))
            side_add(above, *from, 0);
    }
    return true;
}

static bool is_reached_only_from(const Editor *editor, const BasicBlock *block, const Side *above)
{
    if (block->frozen || block->entry || editor_level(editor, block) < 2)
        return false;
    VEC_EACH(const uint32_t, from, block->in)
        if (!side_has(above, *from))
            return false;
    return true;
}

static uint32_t find_like(const Editor *editor, const BasicBlock *block, const Insn *insn,
                          bool at_start)
{
    for (uint32_t i = 0; i < block->insns.count; i++)
        if (insn_same(insn, &block->insns.at[i]) &&
            (at_start ? reorder_reaches_start(editor, block, i)
                      : reorder_reaches_end(editor, block, i)))
            return i;
    return NO_INDEX;
}

static bool is_needed(const Insn *insn, const BasicBlock *block)
{
    return block->live_in.regs & insn->writes ||
           (insn->changes & RESOURCE_FLAGS && block->live_in.flags);
}

/* Nothing sinks past such a loop: work that comes before a wait is hidden in it. */
static bool is_wait(const Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    return block->polls && block_taken(block) && block_taken(block)->to == index;
}

/* Whether it may run on a path that did not have it. Its source's hazards may not. */
static bool may_speculate(const Editor *editor, const Insn *insn)
{
    const Tolerance *tolerance = editor->walk.tolerances[2 * (size_t)insn->word];
    if (tolerance && tolerance->registers & insn->writes)
        return false;
    return (insn_is_pure(insn) && !(insn->uses & RESOURCE_FLAGS)) ||
           (insn->traits & INSN_LOAD && insn->traits & INSN_PLAIN &&
            !(insn->traits & INSN_SHARED) && !insn->changes);
}

static void arrive(Editor *editor, uint32_t index, Insn insn, uint32_t depth, Rule rule)
{
    BasicBlock *block = edit_block(editor, index);
    slot_open(block);
    uint32_t count = block->insns.count, at = rule == RULE_HOIST ? count : 0;
    insn.moved_by = (uint8_t)(rule + 1);
    /* Its rank says nothing of an access's order with those of another iteration. */
    insn.home = insn.traits & INSN_ACCESS ? NO_INDEX : insn.home;
    graph_insert_insn(editor->graph, block, at, insn);
    depth %= count + 1;
    if (depth)
        reorder_move(editor, block, at, rule == RULE_HOIST ? count - depth : depth);
}

static bool commit(Editor *editor, const Side *above, const Side *below, FlagsAcross flags,
                   int64_t allowance)
{
    for (uint32_t i = 0; i < above->count + below->count; i++) {
        bool upper = i < above->count;
        uint32_t index = upper ? above->blocks[i] : below->blocks[i - above->count];
        BasicBlock *block = editor_block(editor, index);
        bool live =
            upper && flags != FLAGS_AS_BEFORE ? flags == FLAGS_LIVE : block->live_out.flags != 0;
        if ((upper || !side_has(above, index)) && !reorder_settle(editor, block, live))
            return edit_cancel(editor);
    }
    return edit_is_promising(editor, allowance) ? edit_commit(editor, allowance)
                                                : edit_cancel(editor);
}

bool motion_hoist(Editor *editor, Motion motion)
{
    const BasicBlock *block = editor_block(editor, motion.block);
    Insn insn = block->insns.at[motion.index];
    Side above = {0}, below = {{motion.block}, {motion.index}, 1};
    if (!reorder_reaches_start(editor, block, motion.index) ||
        !gather_above(editor, motion, RULE_HOIST, block, &above))
        return false;
    for (uint32_t i = 0; i < above.count; i++) {
        const BasicBlock *from = editor_block(editor, above.blocks[i]);
        if (insn.traits & INSN_LOAD && (from->polls || block->polls))
            return false;
        VEC_EACH(const Edge, edge, from->out) {
            const BasicBlock *other = editor_block(editor, edge->to);
            if (side_has(&below, edge->to) ||
                (is_reached_only_from(editor, other, &above) &&
                 side_add(&below, edge->to, find_like(editor, other, &insn, true))))
                continue;
            if (!may_speculate(editor, &insn) || is_needed(&insn, other) ||
                (insn.traits & INSN_LOAD && other->polls))
                return false;
        }
        if (from->out.count > 1 && insn.traits & (INSN_STORE | INSN_SHARED))
            return false;
    }
    edit_begin(editor);
    for (uint32_t i = 0; i < below.count; i++)
        graph_remove_insn(edit_block(editor, below.blocks[i]), below.indices[i]);
    for (uint32_t i = 0; i < above.count; i++)
        arrive(editor, above.blocks[i], insn, motion.depth, RULE_HOIST);
    return commit(editor, &above, &below,
                  insn.changes & RESOURCE_FLAGS ? FLAGS_LIVE : FLAGS_AS_BEFORE, motion.allowance);
}

bool motion_sink(Editor *editor, Motion motion, uint32_t to)
{
    Insn insn = editor_block(editor, motion.block)->insns.at[motion.index];
    Side above = {0}, below = {{to}, {0}, 1};
    if (!gather_above(editor, motion, RULE_SINK, editor_block(editor, to), &above))
        return false;
    for (uint32_t i = 0; i < above.count; i++) {
        const BasicBlock *from = editor_block(editor, above.blocks[i]);
        above.indices[i] = find_like(editor, from, &insn, false);
        if (above.indices[i] == NO_INDEX ||
            (insn.traits & INSN_LOAD && from->polls != editor_block(editor, to)->polls) ||
            (to != above.blocks[i] && is_wait(editor, above.blocks[i])))
            return false;
        VEC_EACH(const Edge, edge, from->out) {
            const BasicBlock *other = editor_block(editor, edge->to);
            if (side_has(&below, edge->to))
                continue;
            if (!insn_is_pure(&insn) ||
                (is_needed(&insn, other) &&
                 !(is_reached_only_from(editor, other, &above) && side_add(&below, edge->to, 0))))
                return false;
        }
    }
    edit_begin(editor);
    for (uint32_t i = 0; i < above.count; i++)
        graph_remove_insn(edit_block(editor, above.blocks[i]), above.indices[i]);
    for (uint32_t i = 0; i < below.count; i++)
        arrive(editor, below.blocks[i], insn, motion.depth, RULE_SINK);
    bool sets = insn.changes & RESOURCE_FLAGS,
         reads = insn.uses & RESOURCE_FLAGS || (sets && !insn_kills_flags(&insn));
    return commit(editor, &above, &below,
                  reads  ? FLAGS_LIVE
                  : sets ? FLAGS_DEAD
                         : FLAGS_AS_BEFORE,
                  motion.allowance);
}

static bool lies_within(const BasicBlock *block, const Side *row, const Graph *graph,
                        uint32_t first, uint32_t last)
{
    for (uint32_t i = first; i <= last; i++)
        if (graph_block(graph, row->blocks[i]) == block)
            return true;
    return false;
}

/* Whether control that enters a row of blocks at its first comes to its last, and no other way:
 * the two are then control equivalent. */
static bool is_hammock(const Editor *editor, const Side *row)
{
    uint32_t last = row->count - 1;
    for (uint32_t i = 0; i <= last; i++) {
        const BasicBlock *block = editor_block(editor, row->blocks[i]);
        if (block->frozen || editor_level(editor, block) < 2 || (i && block->entry) ||
            (i < last && (block->leaves || block->stops || !block->out.count)))
            return false;
        for (uint32_t k = 0; i && k < block->in.count; k++)
            if (!lies_within(editor_block(editor, block->in.at[k]), row, editor->graph, 0,
                             last - 1))
                return false;
        for (uint32_t k = 0; i < last && k < block->out.count; k++)
            if (!lies_within(editor_block(editor, block->out.at[k].to), row, editor->graph, 1,
                             last))
                return false;
    }
    return true;
}

static bool find_hammock(const Editor *editor, uint32_t index, bool up, Side *row)
{
    *row = (Side){{index}, {0}, 1};
    while (row->count < MOST_ARM_BLOCKS + 2) {
        index = up ? editor_block(editor, index)->prev : editor_block(editor, index)->next;
        if (index == NO_INDEX)
            return false;
        for (uint32_t i = row->count; up && i > 0; i--)
            row->blocks[i] = row->blocks[i - 1];
        row->blocks[up ? 0 : row->count] = index;
        if (++row->count > 2 && is_hammock(editor, row))
            return true;
    }
    return false;
}

bool motion_cross_arms(Editor *editor, Motion motion, bool up)
{
    const BasicBlock *block = editor_block(editor, motion.block);
    Insn insn = block->insns.at[motion.index];
    bool load = insn.traits & INSN_LOAD, flags = insn.changes & RESOURCE_FLAGS;
    Side row;
    if (!editor_allows(editor, up ? RULE_HOIST : RULE_SINK, block) ||
        !may_speculate(editor, &insn) || (load && !up) || insn.uses & RESOURCE_FLAGS ||
        (insn_sets_flags(&insn) && !insn_kills_flags(&insn)) ||
        !(up ? reorder_reaches_start : reorder_reaches_end)(editor, block, motion.index) ||
        !find_hammock(editor, motion.block, up, &row))
        return false;
    uint32_t last = row.count - 1;
    for (uint32_t i = 0; i <= last; i++) {
        const BasicBlock *arm = editor_block(editor, row.blocks[i]);
        if (load ? arm->polls : !up && is_wait(editor, row.blocks[i]))
            return false;
        for (uint32_t k = 0; i && i < last && k < arm->insns.count; k++)
            if (!(up ? depend_commutes(editor->graph, &arm->insns.at[k], &insn)
                     : depend_commutes(editor->graph, &insn, &arm->insns.at[k])))
                return false;
    }
    edit_begin(editor);
    for (uint32_t i = 1; i < last; i++) {
        BasicBlock *arm = edit_block(editor, row.blocks[i]);
        if (!reorder_settle(editor, arm, flags ? up : arm->live_out.flags != 0))
            return edit_cancel(editor);
    }
    graph_remove_insn(edit_block(editor, motion.block), motion.index);
    arrive(editor, row.blocks[up ? 0 : last], insn, motion.depth, up ? RULE_HOIST : RULE_SINK);
    return commit(editor, &(Side){{row.blocks[0]}, {0}, 1}, &(Side){{row.blocks[last]}, {0}, 1},
                  !flags ? FLAGS_AS_BEFORE
                  : up   ? FLAGS_LIVE
                         : FLAGS_DEAD,
                  motion.allowance);
}
