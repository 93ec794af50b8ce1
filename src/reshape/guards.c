/* Frees the code that is held for quotient-late. A move of the quotient to itself reads it on both
 * ports, which rules the hazard out for a cycle and a word. */
#include "base/bits.h"
#include "reshape/reshape.h"
#include "reshape/row.h"

static bool is_guardable(const Editor *editor, const BasicBlock *block)
{
    VEC_EACH(const Insn, insn, block->insns)
        if (!word_is_guardable(graph_word(editor->graph, insn->word)))
            return false;
    return block->frozen && block->insns.count &&
           editor->rules.levels[RULE_GUARD_QUOTIENT] <= editor_level(editor, block);
}

static bool needs_guard(const Editor *editor, const Insn *insn)
{
    const Tolerance *tolerance = editor->walk.tolerances[2 * (size_t)insn->word];
    return tolerance && tolerance->delicate;
}

static bool apply(Editor *editor, const Trial *trial)
{
    EACH_IN_WINDOW(index, editor, trial->row)
    {
        BasicBlock *block = edit_block(editor, index);
        Placement *placement = &editor_state(editor, index)->placement;
        block->frozen = placement->rigid = placement->phased = false;
        placement->hosts = true;
        VEC_EACH(Insn, insn, block->insns)
            insn->traits &= (uint16_t)~INSN_HELD;
        for (uint32_t i = block->insns.count; i-- > 0;) {
            const Insn *reader = &block->insns.at[i];
            if (!needs_guard(editor, reader))
                continue;
            uint8_t quotient = (uint8_t)bits_lowest(reader->reads);
            if (quotient >= 32 || reader->traits & INSN_SHARED)
                return false;
            Insn guard =
                insn_make(editor->graph, (RiscInsn){RISC_MOVE, quotient, quotient, 0}, reader);
            i -= i && insn_is_jump(reader - 1);
            graph_insert_insn(editor->graph, block, i, guard);
        }
        editor_mark_order(editor, index);
    }
    return true;
}

static bool is_timed(const Editor *editor, const BasicBlock *block)
{
    return block->frozen && graph_word(editor->graph, block->label)->held != HELD_NONE &&
           (word_is_guardable(graph_word(editor->graph, block->label)) ||
            editor_state(editor, (uint32_t)(block - editor->graph->blocks.at))
                ->pending_in.quotient);
}

/* A row is freed whole, and only if it does not time a reader elsewhere. */
static bool find_trial(const Editor *editor, Row row, Trial *trial)
{
    *trial = (Trial){RULE_GUARD_QUOTIENT, row.first, .row = row, .apply = apply};
    EACH_IN_WINDOW(index, editor, row)
    {
        const BasicBlock *block = editor_block(editor, index);
        if (block->leaves && editor_state(editor, index)->pending_out.quotient)
            return false;
        VEC_EACH(const Edge, edge, block->out)
            if (!row_has(editor, row, edge->to) && is_timed(editor, editor_block(editor, edge->to)))
                return false;
        VEC_EACH(const Insn, insn, block->insns) {
            if (needs_guard(editor, insn)) {
                trial->word = insn->word;
                trial->weight = block->weight;
                trial->credit = trial->bytes += 2;
            }
        }
    }
    return true;
}

static void release_words(Editor *editor)
{
    VEC_EACH(const BasicBlock, block, editor->graph->blocks)
        for (uint32_t i = 0; !block->frozen && i < block->insns.count; i++)
            graph_word(editor->graph, block->insns.at[i].word)->held = HELD_NONE;
}

static TrialList find_trials(Editor *editor, bool with_readers)
{
    TrialList trials = {0};
    VEC_EACH(const Region, region, editor->graph->regions) {
        for (Row row = {region->head, 0}; row.first != region->tail;
             row.first = editor_block(editor, row.last)->next) {
            Trial trial;
            row.last = row.first;
            if (!is_guardable(editor, editor_block(editor, row.first)))
                continue;
            while (is_guardable(editor, editor_block(editor, editor_block(editor, row.last)->next)))
                row.last = editor_block(editor, row.last)->next;
            if (find_trial(editor, row, &trial) && with_readers == (trial.bytes != 0))
                VEC_PUSH(editor->arena, trials, trial);
        }
    }
    return trials;
}

bool reshape_guards(Editor *editor)
{
    TrialList trials = find_trials(editor, true);
    if (!trials_run(editor, &trials))
        return false;
    trials = find_trials(editor, false); /* these only led to readers that now have a guard */
    VEC_EACH(const Trial, trial, trials) {
        edit_begin(editor);
        apply(editor, trial);
        edit_commit(editor, INT64_MAX);
    }
    release_words(editor);
    return true;
}
