/* Cuts the code into windows, and runs the searches on each. */
#include "edit/reorder.h"
#include "edit/shape.h"
#include "edit/slot.h"
#include "ir/loops.h"
#include "schedule/search.h"

enum {
    WINDOW_INSNS = 64,
    MANY_TRIPS = 16,
    HOT = 3, /* the emphasis from which a block is worth the dearer searches */
};

/* By level: the beam for a cold and a hot block, and the annealer's steps for a unit of demand. */
typedef struct {
    uint32_t cold_width, hot_width, cold_effort, hot_effort, most_effort;
    uint32_t sure_bonus; /* times as much again, for a loop that is surely hot */
} Effort;

enum { ROUGH, LAST_TOUCH };

static const Effort efforts[] = {
    [ROUGH] = {4, 8, 0, 6, 60000, 0},
    {8, 24, 6, 12, 90000, 7},
    {8, 20, 18, 20, 90000, 7},
    {16, 64, 40, 120, 1500000, 3},
};

/* An addq that became addqt to pass a test, and came to rest where it need not have. */
static void restore_quick_steps(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    for (uint32_t i = 0; !block->frozen && i < block->insns.count; i++) {
        RiscInsn code = block->insns.at[i].code,
                 source = graph_word(editor->graph, block->insns.at[i].word)->insn;
        if ((code.op != RISC_ADDQT && code.op != RISC_SUBQT) || source.op + 1 != code.op ||
            block->insns.at[i].flags_live)
            continue;
        code.op = source.op;
        edit_begin(editor);
        insn_rewrite(editor->graph, &edit_block(editor, index)->insns.at[i], code);
        edit_commit(editor, 0);
    }
}

static uint32_t width_for(const Editor *editor, uint32_t index, const Effort *effort)
{
    return anneal_emphasis(editor_block(editor, index)) >= HOT ? effort->hot_width
                                                               : effort->cold_width;
}

/* Whether a block is in an innermost loop that is known to run many times. */
static bool is_surely_hot(const Graph *graph, const BasicBlock *block)
{
    const Loop *loop = block->loop == NO_INDEX ? NULL : &graph->loops.at[block->loop];
    return loop && loop->last == block->loop && loops_trips(loop) >= MANY_TRIPS;
}

static uint64_t steps_for(const Editor *editor, Window window, const Effort *effort)
{
    uint64_t all = 0, sure = 0;
    EACH_IN_WINDOW(index, editor, window)
    {
        const BasicBlock *block = editor_block(editor, index);
        uint32_t emphasis = anneal_emphasis(block),
                 count = block->frozen ? 0 : block->insns.count + 1;
        uint64_t steps = (uint64_t)count * (count + 7) * emphasis *
                         (emphasis >= HOT ? effort->hot_effort : effort->cold_effort);
        all += steps;
        sure += is_surely_hot(editor->graph, block) ? steps : 0;
    }
    return (all < effort->most_effort ? all : effort->most_effort) +
           (sure < effort->most_effort ? sure : effort->most_effort) * effort->sure_bonus;
}

static void search_window(Editor *editor, Window window, const Effort *effort, IndexList *optimal)
{
    EACH_IN_WINDOW(index, editor, window)
    {
        beam_schedule(editor, index, width_for(editor, index, effort));
        rename_block(editor, index, width_for(editor, index, effort));
    }
    EACH_IN_WINDOW(index, editor, window)
    rotate_loop(editor, index, width_for(editor, index, effort));
    sweep_window(editor, window);
    anneal_window(editor, window, steps_for(editor, window, effort), effort != &efforts[ROUGH]);
    EACH_IN_WINDOW(index, editor, window)
    {
        if (beam_schedule(editor, index, width_for(editor, index, effort)))
            VEC_PUSH(editor->arena, *optimal, index);
        restore_quick_steps(editor, index);
    }
}

void schedule_roughly(Editor *editor, Window window)
{
    edit_focus(editor, window.first, window.last);
    search_window(editor, window, &efforts[ROUGH], &(IndexList){0});
}

void schedule_block(Editor *editor, uint32_t index)
{
    uint32_t logged = editor->log.count;
    editor_mark_order(editor, index);
    edit_begin(editor);
    beam_schedule(editor, index, width_for(editor, index, &efforts[LAST_TOUCH]));
    /* A slot that takes no time to fill still saves a word. */
    uint32_t count = editor_block(editor, index)->insns.count;
    if (count > 2 && slot_is_empty(editor_block(editor, index))) {
        edit_begin(editor);
        reorder_move(editor, edit_block(editor, index), count - 3, count - 1);
        reorder_commit(editor, index, 0);
    }
    log_schedule(editor);
    edit_keep(editor);
    while (logged < editor->log.count) { /* the rewrite is credited with all that they save */
        Edit *edit = &editor->log.at[logged++];
        edit->cycles = edit->bytes = 0;
    }
}

/* A window ends with its routine, or else where the weight is low, so that it holds a loop together
 * with what leads in. */
static uint32_t window_last(const Editor *editor, uint32_t index)
{
    const Graph *graph = editor->graph;
    for (uint32_t insns = 0;; index = editor_block(editor, index)->next) {
        const BasicBlock *block = editor_block(editor, index),
                         *next = editor_block(editor, block->next);
        bool parts =
            !block_falls(block) && block->loop == NO_INDEX && block->resume == NO_INDEX &&
            graph_word(graph, block->label)->routine != graph_word(graph, next->label)->routine;
        insns += block->frozen ? 0 : block->insns.count + 1;
        if (next->next == NO_INDEX || parts || insns >= 2 * WINDOW_INSNS ||
            (insns >= WINDOW_INSNS && (!block_falls(block) || next->weight * 4 <= block->weight)))
            return index;
    }
}

static void schedule_window(Editor *editor, Window window, IndexList *optimal)
{
    int level = 0;
    uint32_t proven = optimal->count;
    EACH_IN_WINDOW(index, editor, window)
    if (!editor_block(editor, index)->frozen &&
        editor_level(editor, editor_block(editor, index)) > level)
        level = editor_level(editor, editor_block(editor, index));
    if (!level)
        return;
    edit_focus(editor, window.first, window.last);
    edit_begin(editor);
    search_window(editor, window, &efforts[level], optimal);
    if (edit_rise(editor) > 0) {
        edit_cancel(editor);
        optimal->count = proven;
        return;
    }
    log_schedule(editor);
    edit_keep(editor);
}

void schedule_all(Editor *editor)
{
    editor_mark_all(editor);
    VEC_EACH(const Region, region, editor->graph->regions) {
        for (Window window = {region->head, 0}; window.first != region->tail;
             window.first = editor_block(editor, window.last)->next) {
            window.last = window_last(editor, window.first);
            schedule_window(editor, window, &editor->optimal);
        }
    }
}

static bool uses_bus(const BasicBlock *block)
{
    VEC_EACH(const Insn, insn, block->insns)
        if (insn->traits & INSN_ACCESS && insn_is_timed_external(insn))
            return true;
    return false;
}

bool schedule_bus_loops(Editor *editor)
{
    IndexList optimal = {0};
    bool found = false;
    editor_mark_all(editor);
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        if (editor_allows(editor, RULE_UNROLL_LOOP, block) && block_taken(block) &&
            block_taken(block)->to == index && uses_bus(block)) {
            schedule_window(editor, (Window){index, index}, &optimal);
            found = true;
        }
    }
    return found;
}

void schedule_across_calls(Editor *editor)
{
    enum { MOST_TRIED = 6 };
    editor_mark_all(editor);
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        const BasicBlock *from = block->in.count ? editor_block(editor, block->in.at[0]) : NULL;
        if (!from || block->frozen || !slot_is_empty(from) ||
            !motion_leaves_routine(editor, from, block))
            continue;
        edit_focus(editor, index, index);
        edit_begin(editor);
        for (uint32_t i = 0; i < block->insns.count && i < MOST_TRIED; i++)
            if (motion_hoist(editor, (Motion){index, i, 0, -1, true}))
                break;
        log_schedule(editor);
        edit_keep(editor);
    }
}
