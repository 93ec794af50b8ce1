/* Settling an edit: layout, timing, hazards and liveness, each spread from the edited blocks along
 * the edges for as long as it differs from before. The dearer steps come last, since the search
 * rejects most edits for their cost. */
#include <assert.h>

#include "edit/journal.h"
#include "edit/slot.h"
#include "ir/liveness.h"

enum {
    MOST_FOLLOWERS = 8, /* blocks timed again for a changed start; beyond, it is ignored */
    MOST_JOINED = 8,    /* ways in that are joined afresh; with more, what is pending only grows */
    MOST_VISITS = 4096, /* of the hazard walk in one edit */
};

static uint32_t dequeue(Editor *editor, uint32_t *next)
{
    uint32_t index = editor->journal->queue.at[(*next)++];
    editor->journal->marks.at[index].queued = false;
    return index;
}

static void enqueue_dirty(Editor *editor)
{
    VEC_EACH(const uint32_t, index, editor->journal->dirty)
        if (!block_is_data(editor_block(editor, *index)))
            journal_enqueue(editor, *index);
}

static bool covers(Live a, Live b)
{
    return !(b.regs & ~a.regs) && !(b.flags & ~a.flags);
}

/* The edited blocks are worked out afresh, twice for a loop. Elsewhere liveness only grows. */
void edit_update_liveness(Editor *editor)
{
    Journal *journal = editor->journal;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = journal->dirty.count; i-- > 0;) {
            BasicBlock *block = editor_block(editor, journal->dirty.at[i]);
            block->live_out = liveness_behind(editor->graph, block);
            liveness_update(editor->graph, block);
        }
    }
    enqueue_dirty(editor);
    for (uint32_t next = 0; next < journal->queue.count;) {
        const BasicBlock *block = editor_block(editor, dequeue(editor, &next));
        VEC_EACH(const uint32_t, from, block->in) {
            BasicBlock *above = editor_block(editor, *from);
            if (covers(above->live_out, block->live_in))
                continue;
            journal_save(editor, *from);
            above->live_out.regs |= block->live_in.regs;
            above->live_out.flags |= block->live_in.flags;
            liveness_update(editor->graph, above);
            journal_enqueue(editor, *from);
        }
    }
    journal->queue.count = 0;
}

static Pending pending_before(const Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    Pending pending = {0};
    if (block->in.count > MOST_JOINED)
        return editor_state(editor, index)->pending_in;
    if (block->entry)
        pending = holds_pending_at_entry(editor, block);
    VEC_EACH(const uint32_t, from, block->in) {
        const BasicBlock *above = editor_block(editor, *from);
        bool taken = above->next != index || !block_fall(above) ||
                     (block_taken(above) && block_taken(above)->to == index);
        if (above->region == block->region)
            pending_join(&pending, &editor_state(editor, *from)->pending_out, taken);
        else
            pending_join(&pending, &editor->outside[graph_chip(editor->graph, block->region)],
                         true);
    }
    return pending;
}

static bool is_safe(Editor *editor)
{
    Journal *journal = editor->journal;
    enqueue_dirty(editor);
    for (uint32_t next = 0; next < journal->queue.count;) {
        uint32_t index = dequeue(editor, &next);
        const BasicBlock *block = editor_block(editor, index);
        BlockState *state = editor_state(editor, index);
        Pending before = pending_before(editor, index), after = before;
        if ((after.reached && !pending_pass(&editor->walk, &after, block)) || next > MOST_VISITS)
            return false;
        editor->work += block->insns.count;
        journal_touch(editor, index);
        state->pending_in = before;
        if (pending_equal(&after, &state->pending_out))
            continue;
        state->pending_out = after;
        VEC_EACH(const Edge, edge, block->out) {
            const BasicBlock *below = editor_block(editor, edge->to);
            if (below->region != block->region)
                continue;
            if (below->in.count > MOST_JOINED) {
                journal_touch(editor, edge->to);
                pending_join(&editor_state(editor, edge->to)->pending_in, &after,
                             edge->kind != GOES_ON);
            }
            journal_enqueue(editor, edge->to);
        }
    }
    journal->queue.count = 0;
    return true;
}

static bool place_and_time(Editor *editor)
{
    Journal *journal = editor->journal;
    bool resized = journal->rewired;
    editor->short_jump = NO_INDEX;
    VEC_EACH(const uint32_t, index, journal->dirty) {
        BasicBlock *block = editor_block(editor, *index);

        if (!block->frozen && !slot_settle(editor, block))
            return false;
        resized |= (block->next != NO_INDEX && block->address + block->size + block->padding !=
                                                   editor_block(editor, block->next)->address) ||
                   layout_has_relative_address(block);
        if (journal->rewired)
            score_sample(editor, *index);
    }
    if (resized && !layout_place(editor))
        return false;
    VEC_EACH(const uint32_t, index, journal->dirty)
        journal_enqueue(editor, *index);
    score_queue(editor, MOST_FOLLOWERS);
    return true;
}

static bool finish(Editor *editor)
{
    if (!is_safe(editor))
        return false;
    edit_update_liveness(editor);
    journal_clean(editor);
    return true;
}

bool edit_settle(Editor *editor)
{
    Journal *journal = editor->journal;
    if (place_and_time(editor) && finish(editor))
        return true;
    VEC_EACH(const uint32_t, index, journal->queue)
        journal->marks.at[*index].queued = false;
    journal->queue.count = 0;
    return false;
}

static bool pays(Editor *editor, int64_t allowance)
{
    return place_and_time(editor) && edit_rise(editor) <= allowance && finish(editor);
}

bool edit_commit(Editor *editor, int64_t allowance)
{
    if (!pays(editor, allowance))
        return edit_cancel(editor);
    edit_keep(editor);
    return true;
}

bool edit_commit_rule(Editor *editor, int64_t allowance, Rule rule, uint32_t word, uint64_t weight)
{
    if (!pays(editor, allowance))
        return edit_cancel(editor);
    log_rule(editor, rule, word, weight);
    edit_keep(editor);
    return true;
}

void edit_focus_on_all(Editor *editor)
{
    VEC_EACH(const Region, region, editor->graph->regions)
        edit_focus(editor, region->head, region->tail);
    editor->focus = NO_INDEX;
}

void edit_focus(Editor *editor, uint32_t first, uint32_t last)
{
    assert(!editor->journal->dirty.count);
    editor->focus = last;
    for (uint32_t index = first;; index = editor_block(editor, index)->next) {
        const BasicBlock *block = editor_block(editor, index);
        if (editor_state(editor, index)->timed_at != (block->address & 3)) {
            journal_touch(editor, index);
            editor_state(editor, index)->timed_at = block->address & 3;
            journal_enqueue(editor, index);
        }
        if (index == last)
            break;
    }
    score_queue(editor, MOST_FOLLOWERS);
    editor->external_limit = editor->cost.cycles[IF_EXTERNAL];
}
