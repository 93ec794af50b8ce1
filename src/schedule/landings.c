/* An instruction can leave the top of a block only by going into every way in. An empty block on
 * the ways that cannot take it lets the others do so; if it stays empty, it costs nothing. */
#include "edit/shape.h"
#include "schedule/schedule.h"

static bool can_receive(const Editor *editor, const BasicBlock *from, const BasicBlock *to)
{
    return !from->frozen && from->region == to->region && !graph_exits(editor->graph, from);
}

/* The edge of a jump that could be aimed past a label. */
static const Edge *aimable_edge(const Editor *editor, uint32_t from, uint32_t to)
{
    const BasicBlock *block = editor_block(editor, from);
    const Edge *taken = block_taken(block);
    return can_receive(editor, block, editor_block(editor, to)) && taken && taken->to == to &&
                   (block->insns.at[block_jump(block)].code.op == RISC_JR ||
                    (taken->kind == GOES_BY_JUMP && shape_own_movei(editor, block) != NO_INDEX))
               ? taken
               : NULL;
}

/* Leaves the label to most ways in, and aims past it the unconditional jumps, or the busiest one.
 */
static bool aim_past_label(Editor *editor, uint32_t index)
{
    uint32_t best = NO_INDEX;
    uint64_t most = 0;
    VEC_EACH(const uint32_t, from, editor_block(editor, index)->in) {
        const Edge *edge = aimable_edge(editor, *from, index);
        if (edge && edge->weight > most) {
            most = edge->weight;
            best = *from;
        }
    }
    if (best == NO_INDEX)
        return false;
    uint32_t body = edit_split_block(editor, index, 0);
    BasicBlock *label = editor_block(editor, index);
    for (uint32_t i = label->in.count; i-- > 0;) {
        uint32_t from = label->in.at[i];
        const BasicBlock *above = editor_block(editor, from);
        const Edge *edge = aimable_edge(editor, from, index);
        if (!edge || (from != (best == index ? body : best) && block_falls(above)))
            continue;
        label->weight = label->weight > edge->weight + WEIGHT_ONCE / 8
                            ? label->weight - edge->weight
                            : WEIGHT_ONCE / 8;
        label->out.at[0].weight = label->weight;
        uint32_t load = shape_own_movei(editor, above);
        if (load != NO_INDEX)
            shape_aim(editor, &edit_block(editor, from)->insns.at[load], body);
        shape_route(editor, from, block_fall(above) ? block_fall(above)->weight : 0,
                    (Edge){body, GOES_BY_JUMP, edge->weight});
    }
    return true;
}

static void add_landing(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    uint32_t tests = 0, above = NO_INDEX;
    bool closed = block->entry;
    VEC_EACH(const uint32_t, from, block->in) {
        const BasicBlock *source = editor_block(editor, *from);
        closed |= !can_receive(editor, source, block);
        if (block_fall(source) && source->next == index)
            above = source->out.count > 1 ? *from : NO_INDEX;
        else
            tests += source->out.count > 1;
    }
    if ((closed || tests > 1) && aim_past_label(editor, index))
        return;
    if (!closed && above != NO_INDEX && editor_block(editor, index)->in.count > 1)
        shape_split_fall(editor, above);
}

void schedule_add_landings(Editor *editor)
{
    enum { MOST_WAYS_IN = 8 };
    for (uint32_t index = 0, count = editor->graph->blocks.count; index < count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        if (!editor_allows(editor, RULE_HOIST, block) || !block->insns.count ||
            block->in.count > MOST_WAYS_IN)
            continue;
        edit_begin(editor);
        add_landing(editor, index);
        edit_commit(editor, INT64_MAX);
    }
}
