/* Turns a run of indexed accesses, as of a call's pushes and pops, into plain ones through stepped
 * pointers. An indexed access holds the memory port twice as long as a plain one. Each step takes a
 * word, so this comes last, and spends what the other passes have saved. */
#include <stdlib.h>

#include "base/bits.h"
#include "ir/liveness.h"
#include "reshape/row.h"

enum { MOST_POINTERS = 2, MOST_RUN = 32, SHORTEST_RUN = 3 };

/* Accesses at constant offsets from one base, which stays as it is. */
typedef struct {
    uint32_t at[MOST_RUN], count;
} Run;

static bool is_member(const Editor *editor, const Insn *insn)
{
    return risc_is_indexed(insn->code) && risc_has_fixed_offset(insn->code) &&
           !(insn->traits & (INSN_SYMBOLIC | INSN_SHARED)) &&
           !graph_word(editor->graph, insn->word)->footprint.controls;
}

/* It ends before it has no pointer left. `free` is told the registers that are dead throughout. */
static Run find_run(const Editor *editor, const BasicBlock *block, uint32_t first, RegSet *free)
{
    const Insn *insns = block->insns.at;
    unsigned base = risc_base(insns[first].code);
    Run run = {0};
    RegSet left = liveness_allocatable(editor->graph, block) &
                  ~liveness_before(editor->graph, block, first).regs;
    for (uint32_t i = first; left && i < block->insns.count && run.count < MOST_RUN; i++) {
        if (is_member(editor, &insns[i]) && risc_base(insns[i].code) == base) {
            run.at[run.count++] = i;
            *free = left;
        }
        if (insns[i].writes >> base & 1 || insns[i].traits & INSN_BARRIER)
            break;
        left &= ~insns[i].writes;
    }
    return run;
}

/* Puts an instruction in front of an access, and of the jump whose slot it is in. */
static void prepare(const Editor *editor, BasicBlock *block, uint32_t at, RiscInsn code)
{
    Insn insn = insn_make(editor->graph, code, &block->insns.at[at]);
    at -= at && insn_is_jump(&block->insns.at[at - 1]);
    insn.flags_live = 0;
    graph_insert_insn(editor->graph, block, at, insn);
}

/* Two pointers take all but the first access in turn; one takes every second. Returns whether any
 * access has changed, within so many new words. */
static bool step_through(const Editor *editor, BasicBlock *block, const Run *run, RegSet free,
                         uint32_t pointers, uint32_t words)
{
    uint8_t regs[MOST_POINTERS] = {(uint8_t)bits_lowest(free),
                                   (uint8_t)bits_lowest(free & (free - 1))};
    int offsets[MOST_POINTERS] = {0};
    uint32_t added = 0;
    for (uint32_t n = 1, turn = 0; n < run->count; n++) {
        RiscInsn code = block->insns.at[run->at[n] + added].code;
        int offset = 4 * risc_quick(code), step = offset - offsets[turn];
        uint32_t needed = (uint32_t)!offsets[turn] + (step != 0);
        if (abs(step) > RISC_LONGEST_STEP || added + needed > words)
            continue;
        RiscInsn steps = {step > 0 ? RISC_ADDQT : RISC_SUBQT, 0, regs[turn], 0};
        if (!offsets[turn])
            prepare(editor, block, run->at[n] + added++,
                    (RiscInsn){RISC_MOVE, (uint8_t)risc_base(code), regs[turn], 0});
        if (risc_set_quick(&steps, abs(step)))
            prepare(editor, block, run->at[n] + added++, steps);
        Insn *access = &block->insns.at[run->at[n] + added];
        insn_rewrite(editor->graph, access,
                     (RiscInsn){access->traits & INSN_LOAD ? RISC_LOAD : RISC_STORE, regs[turn],
                                code.dst, 0});
        offsets[turn] = offset;
        turn = (turn + 1) % pointers;
        n += pointers == 1;
    }
    return added;
}

/* Frees the words that only align a block behind a jump, from one anchor to the next. */
static void give_up_alignments(Editor *editor, uint32_t index)
{
    while (!editor_state(editor, index)->placement.modulus)
        index = editor_block(editor, index)->prev;
    while (!editor_state(editor, index = editor_block(editor, index)->next)->placement.modulus) {
        if (editor_state(editor, index)->placement.phased &&
            !editor_state(editor, index)->placement.rigid) {
            edit_block(editor, index);
            editor_state(editor, index)->placement.phased = false;
        }
    }
}

static bool try_run(Editor *editor, uint32_t index, const Run *run, RegSet free, uint32_t pointers)
{
    uint32_t word = editor_block(editor, index)->insns.at[run->at[0]].word;
    uint32_t words = editor_room(editor, index) / 2;
    if (words < 2 * pointers || (pointers > 1 && words <= run->count))
        return false;
    editor->external_limit = editor->cost.cycles[IF_EXTERNAL];
    for (bool tight = false;; tight = true) {
        edit_begin(editor);
        if (!step_through(editor, edit_block(editor, index), run, free, pointers, words))
            return edit_cancel(editor);
        if (tight)
            give_up_alignments(editor, index);
        if (edit_settle(editor))
            break;
        edit_cancel(editor);
        if (tight)
            return false;
    }
    schedule_block(editor, index);
    return edit_commit_rule(editor, -1, RULE_STEP_POINTER, word,
                            editor_block(editor, index)->weight);
}

static bool step_block(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    bool changed = false;
    for (uint32_t i = 0; i < block->insns.count; i++) {
        RegSet free = 0;
        Run run =
            is_member(editor, &block->insns.at[i]) ? find_run(editor, block, i, &free) : (Run){0};
        if (run.count < SHORTEST_RUN)
            continue;
        changed |= (free & (free - 1) && try_run(editor, index, &run, free, MOST_POINTERS)) ||
                   try_run(editor, index, &run, free, 1);
        i = run.at[run.count - 1];
    }
    return changed;
}

bool reshape_stepping(Editor *editor)
{
    bool changed = false;
    edit_focus_on_all(editor);
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++)
        if (editor_allows(editor, RULE_STEP_POINTER, editor_block(editor, index)))
            changed |= step_block(editor, index);
    return changed;
}
