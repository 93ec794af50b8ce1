/* Each open edit saves a block when it is first touched, so undoing costs what the edit did. */
#include "edit/journal.h"

#include <assert.h>
#include <string.h>

#define APPEND(arena, list, more)                                                                  \
    (VEC_RESERVE(arena, list, (list).count + (more).count),                                        \
     copy((list).at, (list).count, (more).at, 0, (more).count, sizeof *(more).at),                 \
     (list).count += (more).count, (list).count - (more).count)

static void copy(void *into, size_t at, const void *from, size_t first, size_t count, size_t size)
{
    if (count)
        memcpy((char *)into + at * size, (const char *)from + first * size, count * size);
}

static void cover_new_blocks(Editor *editor)
{
    Journal *journal = editor->journal;
    while (editor->states.count < editor->graph->blocks.count) {
        uint32_t address = editor_block(editor, editor->states.count)->address;
        VEC_PUSH(editor->arena, editor->states,
                 (BlockState){.placement.hosts = true, .timed_at = address & 3});
        VEC_PUSH(editor->arena, journal->marks, (JournalMark){0});
    }
}

void journal_open(Editor *editor)
{
    editor->journal = editor->journal ? editor->journal : ARENA_NEW(editor->arena, Journal, 1);
    cover_new_blocks(editor);
}

void edit_begin(Editor *editor)
{
    Journal *journal = editor->journal;
    assert(journal->depth < MOST_OPEN_EDITS && !journal->dirty.count);
    OpenEdit *edit = &journal->edits[journal->depth++];
    edit->stamp = ++journal->stamp;
    edit->cost = editor->cost;
    edit->blocks = editor->graph->blocks.count;
    edit->words = editor->graph->words.count;
    edit->logged = editor->log.count;
    edit->saved.count = edit->insns.count = edit->edges.count = edit->ins.count = 0;
}

static void save(Editor *editor, uint32_t index, bool whole)
{
    Journal *journal = editor->journal;
    JournalMark *mark = &journal->marks.at[index];
    const BasicBlock *block = editor_block(editor, index);
    for (uint32_t depth = 0; depth < journal->depth; depth++) {
        OpenEdit *edit = &journal->edits[depth];
        if (index >= edit->blocks)
            continue;
        if (mark->stamps[depth] != edit->stamp) {
            mark->stamps[depth] = edit->stamp;
            mark->slots[depth] = edit->saved.count;
            VEC_RESERVE(editor->arena, edit->saved, edit->saved.count + 1);
            Saved *saved = &edit->saved.at[edit->saved.count++];
            saved->index = index;
            saved->block = *block;
            saved->state = *editor_state(editor, index);
            saved->whole = false;
        }
        Saved *saved = &edit->saved.at[mark->slots[depth]];
        if (whole && !saved->whole) {
            saved->whole = true;
            saved->insns = APPEND(editor->arena, edit->insns, block->insns);
            saved->edges = APPEND(editor->arena, edit->edges, block->out);
            saved->ins = APPEND(editor->arena, edit->ins, block->in);
        }
    }
}

void journal_touch(Editor *editor, uint32_t block)
{
    save(editor, block, false);
}

void journal_save(Editor *editor, uint32_t block)
{
    save(editor, block, true);
}

void journal_enqueue(Editor *editor, uint32_t block)
{
    Journal *journal = editor->journal;
    if (!journal->marks.at[block].queued)
        VEC_PUSH(editor->arena, journal->queue, block);
    journal->marks.at[block].queued = true;
}

void journal_clean(Editor *editor)
{
    Journal *journal = editor->journal;
    VEC_EACH(const uint32_t, index, journal->dirty)
        journal->marks.at[*index].dirty = false;
    VEC_EACH(const uint32_t, index, journal->queue)
        journal->marks.at[*index].queued = false;
    journal->dirty.count = journal->queue.count = journal->spans.count = 0;
    journal->rewired = false;
}

BasicBlock *edit_block(Editor *editor, uint32_t block)
{
    Journal *journal = editor->journal;
    assert(journal->depth);
    if (!journal->marks.at[block].dirty) {
        journal_save(editor, block);
        journal->marks.at[block].dirty = true;
        VEC_PUSH(editor->arena, journal->dirty, block);
    }
    return editor_block(editor, block);
}

static void edit_successors(Editor *editor, uint32_t block)
{
    editor->journal->rewired = true;
    VEC_EACH(const Edge, edge, edit_block(editor, block)->out)
        edit_block(editor, edge->to);
}

void edit_add_edge(Editor *editor, uint32_t from, Edge edge)
{
    editor->journal->rewired = true;
    edit_block(editor, from);
    edit_block(editor, edge.to);
    graph_add_edge(editor->graph, from, edge);
}

void edit_remove_edges(Editor *editor, uint32_t from)
{
    edit_successors(editor, from);
    while (editor_block(editor, from)->out.count)
        graph_remove_edge(editor->graph, from, 0);
}

static uint32_t adopt(Editor *editor, uint32_t block)
{
    cover_new_blocks(editor);
    edit_block(editor, block);
    editor->journal->rewired = true;
    if (editor->focus == editor_block(editor, block)->prev)
        editor->focus = block;
    return block;
}

uint32_t edit_add_block(Editor *editor, uint32_t above)
{
    journal_touch(editor, edit_block(editor, above)->next);
    return adopt(editor, graph_add_block(editor->graph, above));
}

uint32_t edit_split_block(Editor *editor, uint32_t block, uint32_t index)
{
    edit_successors(editor, block);
    journal_touch(editor, editor_block(editor, block)->next);
    return adopt(editor, graph_split_block(editor->graph, block, index));
}

void edit_merge_blocks(Editor *editor, uint32_t block)
{
    uint32_t below = edit_block(editor, block)->next;
    edit_successors(editor, below);
    journal_touch(editor, editor_block(editor, below)->next);
    graph_merge_blocks(editor->graph, block);
    editor->focus = editor->focus == below ? block : editor->focus;
}

void edit_realign(Editor *editor, uint32_t block)
{
    edit_block(editor, block);
    editor_state(editor, block)->placement.phase ^= 2;
    editor->journal->rewired = true;
}

void edit_keep(Editor *editor)
{
    assert(editor->journal->depth && !editor->journal->dirty.count);
    editor->journal->depth--;
}

/* The lists keep the room that they have grown to. */
static void restore(Editor *editor, const OpenEdit *edit, const Saved *saved)
{
    BasicBlock *block = editor_block(editor, saved->index), now = *block;
    *editor_state(editor, saved->index) = saved->state;
    *block = saved->block;
    now.insns.count = block->insns.count;
    now.out.count = block->out.count;
    now.in.count = block->in.count;
    block->insns = now.insns;
    block->out = now.out;
    block->in = now.in;
    if (!saved->whole)
        return;
    copy(block->insns.at, 0, edit->insns.at, saved->insns, block->insns.count, sizeof(Insn));
    copy(block->out.at, 0, edit->edges.at, saved->edges, block->out.count, sizeof(Edge));
    copy(block->in.at, 0, edit->ins.at, saved->ins, block->in.count, sizeof(uint32_t));
}

bool edit_cancel(Editor *editor)
{
    Journal *journal = editor->journal;
    assert(journal->depth);
    const OpenEdit *edit = &journal->edits[--journal->depth];
    journal_clean(editor);
    while (editor->focus != NO_INDEX && editor->focus >= edit->blocks)
        editor->focus = editor_block(editor, editor->focus)->prev;
    VEC_EACH(const Saved, saved, edit->saved)
        restore(editor, edit, saved);
    editor->graph->blocks.count = editor->states.count = journal->marks.count = edit->blocks;
    editor->graph->words.count = edit->words;
    editor->log.count = edit->logged;
    editor->cost = edit->cost;
    return false;
}

int64_t edit_rise(const Editor *editor)
{
    const Journal *journal = editor->journal;
    return score_total(editor, editor->cost) -
           score_total(editor, journal->edits[journal->depth - 1].cost);
}
