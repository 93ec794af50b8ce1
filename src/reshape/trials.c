/* Spends the room that there is where it saves the most. A rewrite of level 3 pays only once its
 * code is scheduled, so each is made, scheduled roughly, measured and undone; the best are then
 * made again. */
#include <stdlib.h>

#include "reshape/row.h"
#include "rewrite/rewrite.h"

enum {
    MOST_MEASURED = 96,
    WORTH_A_BYTE = WEIGHT_ONCE / 8, /* cost that a byte must save */
};

/* The row with its neighbours, which take what moves out of it. */
static Window surroundings(const Editor *editor, Row row, uint32_t end)
{
    uint32_t above = editor_block(editor, row.first)->prev;
    bool open_end = editor_block(editor, end)->next != NO_INDEX;
    return (Window){above == NO_INDEX ? row.first : above,
                    open_end ? end : editor_block(editor, end)->prev};
}

static void improve(Editor *editor, Window window)
{
    rewrite_simplify_blocks(editor, window.first, editor_block(editor, window.last)->next);
    schedule_roughly(editor, window);
}

static bool make(Editor *editor, const Trial *trial, Window *window)
{
    uint32_t above = editor_block(editor, trial->row.first)->prev,
             end = editor_block(editor, trial->row.last)->next;
    if (!trial->apply(editor, trial))
        return false;
    uint32_t first = above == NO_INDEX ? trial->row.first : editor_block(editor, above)->next;
    shape_merge(editor, first, end);
    *window = surroundings(editor, (Row){first, first}, end);
    editor->elastic = trial->credit;
    bool valid = shape_settle(editor);
    if (valid && editor->cost.overdraft) {
        uint32_t logged = editor->log.count;
        improve(editor, *window);
        EACH_IN_WINDOW(index, editor, *window)
        if (editor->cost.overdraft)
            addresses_shorten(editor, index);
        editor->log.count = logged; /* it is all the trial's work */
    }
    editor->elastic = false;
    return valid && !editor->cost.overdraft;
}

/* The cost of the code with the trial made, or as it is, once roughly scheduled. */
static bool measure(Editor *editor, const Trial *trial, bool made, int64_t *rise, int64_t *bytes)
{
    uint32_t end = editor_block(editor, trial->row.last)->next;
    Window window = surroundings(editor, trial->row, end);
    edit_focus(editor, window.first, window.last);
    *bytes = -(int64_t)row_bytes(editor, window);
    edit_begin(editor);
    int64_t limit = editor->external_limit;
    bool valid = !made || make(editor, trial, &window);
    if (valid) {
        improve(editor, window);
        editor->external_limit = limit;
        *rise = edit_rise(editor);
        *bytes += row_bytes(editor, window);
    }
    edit_cancel(editor);
    return valid;
}

static void offer(Editor *editor, const Trial *trial)
{
    Edit wish = {rule_name(trial->rule), graph_word(editor->graph, trial->word)->item,
                 (int32_t)((trial->gain + trial->weight / 2) / trial->weight),
                 .bytes = (int32_t)trial->bytes};
    VEC_EACH(const Edit, old, editor->offers)
        if (old->item == wish.item)
            return;
    if (wish.cycles > 0)
        VEC_PUSH(editor->arena, editor->offers, wish);
}

static int by_yield(const void *left, const void *right)
{
    const Trial *a = left, *b = right;
    uint64_t first = a->gain / (a->bytes + 1), second = b->gain / (b->bytes + 1);
    if (first != second)
        return first > second ? -1 : 1;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return a->rule != b->rule ? (int)a->rule - (int)b->rule : (int)a->amount - (int)b->amount;
}

/* Replaces each estimate with what the model finds, or with 0. */
static void measure_all(Editor *editor, TrialList *trials)
{
    uint32_t measured = 0;
    int64_t *plain = ARENA_NEW(editor->arena, int64_t, editor->graph->blocks.count);
    VEC_EACH(Trial, trial, *trials) {
        int64_t rise, bytes;
        bool fits = trial->bytes <= editor_room(editor, trial->block) + trial->credit;
        if (!fits)
            offer(editor, trial);
        trial->gain = 0;
        if (!fits || measured++ >= MOST_MEASURED)
            continue;
        if (!plain[trial->block] && measure(editor, trial, false, &rise, &bytes))
            plain[trial->block] = rise - 1;
        if (measure(editor, trial, true, &rise, &bytes) && rise < plain[trial->block]) {
            trial->gain = (uint64_t)(plain[trial->block] - rise);
            trial->bytes = bytes > 0 ? (uint32_t)bytes : 0;
        }
    }
}

/* Raises one place's choice at a time, wherever a byte then buys the most. */
static void choose(const Editor *editor, const TrialList *trials, uint32_t *chosen)
{
    uint32_t *spent = ARENA_NEW(editor->arena, uint32_t, editor->graph->regions.count);
    for (;;) {
        uint32_t pick = NO_INDEX;
        Trial best = {0};
        for (uint32_t i = 0; i < trials->count && i < MOST_MEASURED * 4; i++) {
            Trial step = trials->at[i];
            const Trial *held = chosen[step.block] ? &trials->at[chosen[step.block] - 1] : NULL;
            step.gain = !held ? step.gain : step.gain > held->gain ? step.gain - held->gain : 0;
            step.bytes = !held                      ? step.bytes
                         : step.bytes > held->bytes ? step.bytes - held->bytes
                                                    : 0;
            if (step.gain > (uint64_t)step.bytes * WORTH_A_BYTE &&
                (pick == NO_INDEX || by_yield(&step, &best) < 0) &&
                spent[editor_block(editor, step.block)->region] + step.bytes <=
                    editor_room(editor, step.block) + step.credit) {
                pick = i;
                best = step;
            }
        }
        if (pick == NO_INDEX)
            return;
        spent[editor_block(editor, best.block)->region] += best.bytes;
        chosen[best.block] = pick + 1;
    }
}

bool trials_run(Editor *editor, TrialList *trials)
{
    bool made = false;
    if (!trials->count)
        return false;
    qsort(trials->at, trials->count, sizeof(Trial), by_yield);
    measure_all(editor, trials);
    uint32_t *chosen = ARENA_NEW(editor->arena, uint32_t, editor->graph->blocks.count);
    choose(editor, trials, chosen);
    for (uint32_t i = 0; i < trials->count; i++) {
        const Trial *trial = &trials->at[i];
        Window window;
        /* An earlier one may have merged its blocks away. */
        if (chosen[trial->block] != i + 1 ||
            editor_block(editor, trial->row.first)->next == NO_INDEX ||
            editor_block(editor, trial->row.last)->next == NO_INDEX)
            continue;
        edit_focus(editor, trial->row.first, trial->row.last);
        edit_begin(editor);
        if (!make(editor, trial, &window)) {
            edit_cancel(editor);
            continue;
        }
        Edit *edit = log_rule(editor, trial->rule, trial->word, trial->weight);
        edit->cycles = (int32_t)((trial->gain + trial->weight / 2) / trial->weight);
        edit->factor = trial->rule == RULE_UNROLL_LOOP || trial->rule == RULE_PIPELINE_LOOP
                           ? trial->amount
                           : trial->rule == RULE_ROTATE_LOOP;
        edit_keep(editor);
        made = true;
    }
    return made;
}
