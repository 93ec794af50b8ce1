#include "edit/shape.h"

#include "base/bits.h"
#include "edit/slot.h"
#include "ir/liveness.h"

enum { MOST_MERGED = 200, MOST_WIDENINGS = 16 };

static const Edge no_edge = {NO_INDEX, GOES_BY_JUMP, 0};

unsigned shape_opposite(unsigned condition)
{
    unsigned tests = condition & 15;
    if (tests == 1 || tests == 2)
        return condition ^ 3;
    return tests == 4 || tests == 8 ? condition ^ 12 : CONDITION_ALWAYS;
}

bool shape_can_aim(const Editor *editor, const BasicBlock *from, uint32_t to)
{
    const BasicBlock *target = editor_block(editor, to);
    return target->region == from->region &&
           (!target->frozen || graph_word(editor->graph, target->label)->starts);
}

uint32_t shape_own_movei(const Editor *editor, const BasicBlock *block)
{
    uint32_t at = block_jump(block), index = at;
    const Insn *insns = block->insns.at, *jump = &insns[at];
    if (jump->code.op != RISC_JUMP || jump->traits & INSN_SHARED)
        return NO_INDEX;
    for (bool found = false; index > 0 && !found;) {
        index--;
        found = (insns[index].writes | insns[index].reads) & jump->reads ||
                insns[index].traits & INSN_BARRIER;
    }
    const Insn *load = &insns[index];
    bool own = load->code.op == RISC_MOVEI && load->target == block_taken(block)->to &&
               insn_is_pure(load) && load->writes == jump->reads &&
               !(liveness_before(editor->graph, block, at + 1).regs & load->writes);
    return own ? index : NO_INDEX;
}

uint32_t shape_find_arm(const Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    if (block->frozen || !block_fall(block) || !block_taken(block) ||
        block->insns.at[block_jump(block)].code.op != RISC_JR)
        return NO_INDEX;
    const BasicBlock *arm = editor_block(editor, block->next);
    bool skipped = !arm->frozen && !arm->entry && arm->in.count == 1 && arm->insns.count &&
                   block_jump(arm) == NO_INDEX && block_fall(arm) &&
                   arm->next == block_taken(block)->to;
    return skipped ? block->next : NO_INDEX;
}

void shape_find_names(Editor *editor)
{
    VEC_EACH(BlockState, state, editor->states)
        state->named = false;
    VEC_EACH(const BasicBlock, block, editor->graph->blocks) {
        VEC_EACH(const Insn, insn, block->insns)
            if (insn->target != NO_INDEX)
                editor_state(editor, insn->target)->named = true;
        if (block->resume != NO_INDEX)
            editor_state(editor, block->resume)->named = true;
    }
}

void shape_route(Editor *editor, uint32_t index, uint64_t falls, Edge taken)
{
    edit_remove_edges(editor, index);
    if (falls)
        edit_add_edge(editor, index, (Edge){editor_block(editor, index)->next, GOES_ON, falls});
    if (taken.to != NO_INDEX)
        edit_add_edge(editor, index, taken);
}

void shape_fall_instead(Editor *editor, uint32_t index)
{
    BasicBlock *block = edit_block(editor, index);
    slot_open(block);
    if (block_jump(block) != NO_INDEX)
        graph_remove_insn(block, block_jump(block));
    block->leaves = false;
    block->resume = NO_INDEX;
    shape_route(editor, index, block->weight + !block->weight, no_edge);
}

void shape_add_jr(Editor *editor, uint32_t index, uint32_t to, const Insn *model)
{
    BasicBlock *block = edit_block(editor, index);
    graph_insert_insn(editor->graph, block, block->insns.count,
                      insn_make(editor->graph, (RiscInsn){RISC_JR, 0, CONDITION_ALWAYS, 0}, model));
    shape_route(editor, index, 0, (Edge){to, GOES_BY_JUMP, block->weight});
}

void shape_make_jr(Editor *editor, uint32_t index, unsigned condition)
{
    BasicBlock *block = edit_block(editor, index);
    insn_rewrite(editor->graph, &block->insns.at[block_jump(block)],
                 (RiscInsn){RISC_JR, 0, (uint8_t)condition, 0});
}

void shape_aim(Editor *editor, Insn *movei, uint32_t to)
{
    movei->target = to;
    movei->traits &= (uint16_t)~INSN_SYMBOLIC;
    edit_block(editor, to);
    editor_state(editor, to)->named = true;
}

uint32_t shape_split_fall(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    Edge fall = *block_fall(block);
    uint32_t landing = edit_add_block(editor, index);
    BasicBlock *made = editor_block(editor, landing);
    made->weight = fall.weight;
    made->polls &= editor_block(editor, fall.to)->polls;
    if (made->loop != NO_INDEX && !graph_loop_has(editor->graph, made->loop, fall.to))
        made->loop = editor->graph->loops.at[made->loop].parent;
    edit_block(editor, fall.to);
    graph_remove_edge(editor->graph, index, 0);
    edit_add_edge(editor, index, (Edge){landing, GOES_ON, fall.weight});
    edit_add_edge(editor, landing, fall);
    return landing;
}

/* Aims the back edges past the label, which is left to those who enter. */
static uint32_t split_label(Editor *editor, uint32_t loop, uint32_t label)
{
    const Graph *graph = editor->graph;
    uint64_t back = 0;
    VEC_EACH(const uint32_t, from, editor_block(editor, label)->in) {
        const BasicBlock *latch = editor_block(editor, *from);
        if (graph_loop_has(graph, loop, *from) &&
            (latch->frozen || !block_taken(latch) || block_taken(latch)->to != label ||
             latch->insns.at[block_jump(latch)].code.op != RISC_JR))
            return NO_INDEX;
    }
    uint32_t head = edit_split_block(editor, label, 0);
    for (uint32_t i = editor_block(editor, label)->in.count; i-- > 0;) {
        uint32_t from = editor_block(editor, label)->in.at[i];
        const BasicBlock *latch = editor_block(editor, from);
        if (!graph_loop_has(graph, loop, from))
            continue;
        Edge edge = *block_taken(latch);
        back += edge.weight;
        edge.to = head;
        shape_route(editor, from, block_fall(latch) ? block_fall(latch)->weight : 0, edge);
    }
    BasicBlock *entrance = editor_block(editor, label);
    entrance->weight =
        entrance->weight > back + WEIGHT_ONCE / 8 ? entrance->weight - back : WEIGHT_ONCE / 8;
    entrance->out.at[0].weight = entrance->weight;
    entrance->loop = graph->loops.at[loop].parent;
    return head;
}

uint32_t shape_preheader(Editor *editor, uint32_t loop, uint32_t *head)
{
    uint32_t label = *head, entrances = 0;
    const BasicBlock *block = editor_block(editor, label);
    if (block->frozen)
        return NO_INDEX;
    VEC_EACH(const uint32_t, from, block->in)
        entrances += !graph_loop_has(editor->graph, loop, *from);
    const BasicBlock *above = block->prev == NO_INDEX ? NULL : editor_block(editor, block->prev);
    if (entrances == 1 && !block->entry && above && block_fall(above) &&
        !graph_loop_has(editor->graph, loop, block->prev)) {
        if (!above->frozen && block_jump(above) == NO_INDEX)
            return block->prev;
        if (editor_state(editor, block->prev)->placement.hosts)
            return shape_split_fall(editor, block->prev);
    }
    uint32_t inner = split_label(editor, loop, label);
    *head = inner == NO_INDEX ? label : inner;
    return inner == NO_INDEX ? NO_INDEX : label;
}

void shape_prune(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    if (block->in.count || block->entry || block->frozen ||
        (!block->insns.count && !block->out.count))
        return;
    BasicBlock *dead = edit_block(editor, index);
    dead->insns.count = 0;
    dead->leaves = dead->stops = false;
    dead->resume = NO_INDEX;
    dead->weight = 1;
    uint32_t count = dead->out.count, next[2] = {count ? dead->out.at[0].to : index,
                                                 count ? dead->out.at[count - 1].to : index};
    edit_remove_edges(editor, index);
    shape_prune(editor, next[0]);
    shape_prune(editor, next[1]);
}

static bool can_merge(const Editor *editor, const BasicBlock *upper)
{
    const BasicBlock *lower = editor_block(editor, upper->next);
    const BlockState *state = editor_state(editor, upper->next);
    return !upper->frozen && block_jump(upper) == NO_INDEX && block_fall(upper) && !upper->leaves &&
           upper->stops == lower->stops && !lower->frozen && !lower->entry &&
           lower->in.count == 1 && !state->named && !state->placement.modulus &&
           editor_level(editor, upper) == editor_level(editor, lower) &&
           upper->insns.count + lower->insns.count <= MOST_MERGED;
}

bool shape_merge(Editor *editor, uint32_t first, uint32_t end)
{
    bool merged = false;
    for (uint32_t index = first; index != end; index = editor_block(editor, index)->next) {
        while (editor_block(editor, index)->next != end &&
               can_merge(editor, editor_block(editor, index))) {
            edit_merge_blocks(editor, index);
            editor_mark_order(editor, index);
            merged = true;
        }
    }
    return merged;
}

/* A register that the whole loop leaves alone need be loaded only once. */
static unsigned register_for_jump(const Editor *editor, const BasicBlock *block)
{
    RegSet free = liveness_allocatable(editor->graph, block) & ~block->live_out.regs;
    uint32_t jump = block_jump(block);
    free &= ~liveness_before(editor->graph, block, jump).regs;
    RegSet quiet = free;
    for (const BasicBlock *in = editor_block(editor, block_taken(block)->to);
         in->address <= block->address && in->next != NO_INDEX; in = editor_block(editor, in->next))
        VEC_EACH(const Insn, insn, in->insns)
            quiet &= ~insn->writes;
    return bits_lowest(quiet ? quiet : free);
}

static bool widen_jump(Editor *editor, uint32_t index)
{
    BasicBlock *block = editor_block(editor, index);
    if (!editor_allows(editor, RULE_WIDEN_JUMP, block) || !block_taken(block))
        return false;
    edit_block(editor, index);
    edit_update_liveness(editor);
    unsigned reg = register_for_jump(editor, block);
    if (reg >= 32)
        return false;
    uint32_t at = block_jump(block);
    Insn *jump = &block->insns.at[at];
    Insn load = insn_make(editor->graph, (RiscInsn){RISC_MOVEI, 0, (uint8_t)reg, 0}, jump);
    shape_aim(editor, &load, block_taken(block)->to);
    *jump = insn_make(editor->graph, (RiscInsn){RISC_JUMP, (uint8_t)reg, jump->code.dst, 0}, jump);
    graph_insert_insn(editor->graph, block, at, load);
    Edit edit = {rule_name(RULE_WIDEN_JUMP), graph_item(editor->graph, &load), .bytes = 0};
    VEC_PUSH(editor->arena, edit.items, edit.item);
    VEC_PUSH(editor->arena, editor->log, edit);
    return true;
}

bool shape_settle(Editor *editor)
{
    for (int widened = 0; !edit_settle(editor); widened++)
        if (widened == MOST_WIDENINGS || editor->short_jump == NO_INDEX ||
            !widen_jump(editor, editor->short_jump))
            return false;
    return true;
}
