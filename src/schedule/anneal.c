/* Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) over what the search within one block
 * cannot see: motion between blocks, registers, alignment, and how one block leaves the pipeline to
 * the next. */
#include "base/bits.h"
#include "edit/reorder.h"
#include "ir/liveness.h"
#include "schedule/search.h"

enum {
    MOST_EMPHASIS = 8,
    MOVE_OVERHEAD = 6, /* work that any attempt counts as */
    HOTTEST = 84,      /* temperatures, in 256ths of a cycle */
    COOLEST = 24,
    RUN_EFFORT = 30, /* for one cooling, for each lot and each instruction near it */
};

typedef struct {
    Editor *editor;
    IndexList lots; /* the window's blocks, each as often as it should be picked */
    uint64_t random;
    uint32_t temperature;
} Annealer;

static uint32_t below(Annealer *annealer, uint32_t bound)
{
    annealer->random = annealer->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((annealer->random >> 32) * bound >> 32);
}

/* How much worse a move may be: the temperature times a roughly exponential variate. */
static int64_t allowance(Annealer *annealer, uint64_t weight)
{
    uint32_t bits = below(annealer, 1 << 16) | 1U << 16, sixteenths = below(annealer, 11);
    for (; !(bits & 1); bits >>= 1)
        sixteenths += 11;
    return (int64_t)(weight * annealer->temperature * sixteenths / 256 / 16);
}

uint32_t anneal_emphasis(const BasicBlock *block)
{
    uint32_t root = 1;

    while (root < MOST_EMPHASIS && (uint64_t)(root + 1) * (root + 1) * WEIGHT_ONCE <= block->weight)
        root++;
    return root;
}

/* An index near another, or anywhere. */
static uint32_t pick_index(Annealer *annealer, uint32_t near, uint32_t count)
{
    uint32_t index = near + below(annealer, 9) - 4;
    return index < count && below(annealer, 2) ? index : below(annealer, count);
}

/* Where an instruction would be if it were in its first order. */
static uint32_t home_index(const BasicBlock *block, uint32_t from)
{
    uint32_t index = 0;
    VEC_EACH(const Insn, insn, block->insns)
        index +=
            insn->home == block->insns.at[from].home && insn->rank < block->insns.at[from].rank;
    return index;
}

/* A move that brings work in front of an instruction that waits, or that parts the two there. */
static void aim_at_stall(Annealer *annealer, uint32_t index, uint32_t *from, uint32_t *to)
{
    uint32_t count = editor_block(annealer->editor, index)->insns.count;
    uint64_t idle = editor_state(annealer->editor, index)->idle;
    for (uint32_t skipped = below(annealer, bits_count(idle)); skipped; skipped--)
        idle &= idle - 1;
    uint32_t stall =
        bits_lowest(idle) + 64 * below(annealer, (count + 63 - bits_lowest(idle)) / 64);
    if (below(annealer, 2)) {
        *from = pick_index(annealer, stall, count);
        *to = stall - (*from < stall);
    } else {
        *from = stall - (stall && below(annealer, 2));
        *to = pick_index(annealer, *from, count);
    }
}

static void try_reorder(Annealer *annealer, uint32_t index, int64_t allowed)
{
    Editor *editor = annealer->editor;
    BasicBlock *block = editor_block(editor, index);
    uint32_t count = block->insns.count, from = below(annealer, count), kind = below(annealer, 16);
    uint32_t to = kind == 0   ? count - 1
                  : kind == 1 ? home_index(block, from)
                              : pick_index(annealer, from, count);
    if (kind > 1 && editor_state(editor, index)->idle && below(annealer, 4))
        aim_at_stall(annealer, index, &from, &to);
    bool free = editor_allows(editor, RULE_SCHEDULE, block);
    if (from == to || block->insns.at[from].traits & INSN_SLOT_NOP ||
        (!free &&
         (from + 3 != count || to + 1 != count || !(block->insns.at[to].traits & INSN_SLOT_NOP))))
        return;
    edit_begin(editor);
    if (reorder_move(editor, edit_block(editor, index), from, to) == from) {
        edit_cancel(editor);
        return;
    }
    uint32_t other = pick_index(annealer, to, count);
    if (kind >= 12 && other != from && free) /* it takes two moves to interleave chains */
        reorder_move(editor, block, other, from);
    reorder_commit(editor, index, allowed);
}

static void try_nop(Annealer *annealer, uint32_t index, int64_t allowed)
{
    Editor *editor = annealer->editor;
    BasicBlock *block = editor_block(editor, index);
    uint32_t count = block->insns.count, at = below(annealer, count + 1);
    /* A nop in front of a loop is there for the loop's alignment. */
    if (block_fall(block) && editor_block(editor, block->next)->weight > block->weight &&
        below(annealer, 2))
        allowed = allowance(annealer, editor_block(editor, block->next)->weight);
    for (uint32_t k = 0, drop = below(annealer, 4); drop && k < count; k++) {
        const Insn *insn = &block->insns.at[(at + k) % count];
        if (insn->code.op == RISC_NOP && !(insn->traits & INSN_SLOT_NOP) &&
            (insn->home == NO_INDEX || editor_allows(editor, RULE_DROP_NOP, block))) {
            edit_begin(editor);
            graph_remove_insn(edit_block(editor, index), (at + k) % count);
            reorder_commit(editor, index, allowed);
            return;
        }
    }
    if (!editor_allows(editor, RULE_INSERT_NOP, block) || !count || at > block_jump(block) ||
        (at && insn_is_glued(&block->insns.at[at - 1])))
        return;
    Insn nop = insn_make(editor->graph, (RiscInsn){RISC_NOP, 0, 0, 0},
                         &block->insns.at[at - (at == count)]);
    nop.home = NO_INDEX;
    edit_begin(editor);
    graph_insert_insn(editor->graph, edit_block(editor, index), at, nop);
    reorder_commit(editor, index, allowed);
}

/* Behind a jump, a word of padding aligns a block for nothing. */
static void try_phase(Annealer *annealer, uint32_t index, int64_t allowed)
{
    Editor *editor = annealer->editor;
    edit_begin(editor);
    edit_realign(editor, index);
    edit_commit(editor, allowed - 1);
}

static void try_motion(Annealer *annealer, uint32_t index, int64_t allowed)
{
    Editor *editor = annealer->editor;
    const BasicBlock *block = editor_block(editor, index);
    Motion motion = {index, below(annealer, block->insns.count), 0, allowed, false};
    uint32_t kind = below(annealer, 6);
    motion.depth = below(annealer, 2)   ? 0
                   : below(annealer, 2) ? below(annealer, 4)
                                        : below(annealer, 64);
    if ((kind == 0 || kind == 5) && motion_cross_arms(editor, motion, kind == 0))
        return;
    if (kind < 3)
        motion_hoist(editor, motion);
    else if (block->out.count)
        motion_sink(editor, motion, block->out.at[below(annealer, block->out.count)].to);
}

/* A new register is of no use in itself, so the instruction also moves up. */
static void try_rename(Annealer *annealer, uint32_t index, int64_t allowed)
{
    Editor *editor = annealer->editor;
    BasicBlock *block = editor_block(editor, index);
    uint32_t first = below(annealer, block->insns.count);
    RegSet free = web_free_registers(editor->graph, block, web_find(block, first));
    if (!free)
        return;
    unsigned reg = below(annealer, 32),
             own = graph_word(editor->graph, block->insns.at[first].word)->insn.dst;
    if (free >> own & 1 && below(annealer, 2))
        reg = own;
    while (!(free >> reg & 1))
        reg = (reg + 1) % 32;
    edit_begin(editor);
    rename_web(editor, edit_block(editor, index), first, reg);
    if (first && below(annealer, 4) && editor_allows(editor, RULE_SCHEDULE, block))
        reorder_move(editor, block, first, first - 1 - below(annealer, first < 16 ? first : 16));
    reorder_commit(editor, index, allowed);
}

static void try_any(Annealer *annealer)
{
    Editor *editor = annealer->editor;
    uint32_t index = annealer->lots.at[below(annealer, annealer->lots.count)];
    const BasicBlock *block = editor_block(editor, index);
    const Placement *placement = &editor_state(editor, index)->placement;
    int64_t allowed = allowance(annealer, block->weight);
    uint32_t kind = below(annealer, 32), count = block->insns.count;
    editor->work += MOVE_OVERHEAD;
    if (kind == 1 && placement->phased && !placement->rigid && !placement->modulus)
        try_phase(annealer, index, allowed);
    else if (kind == 0 || (kind == 1 && !annealer->temperature))
        try_nop(annealer, index, allowed);
    else if (kind >= 29 && count > 1 && editor_allows(editor, RULE_RENAME, block))
        try_rename(annealer, index, allowed);
    else if (count && editor_level(editor, block) > 1 &&
             (count < 2 || kind < (count < 6 ? 22 : 16)))
        try_motion(annealer, index, allowed);
    else if (count > 1)
        try_reorder(annealer, index, allowed);
}

/* A run is kept for all its blocks together, so one of them may have ended up worse than it began.
 */
static void try_first_order(Editor *editor, uint32_t index)
{
    BasicBlock *block = editor_block(editor, index);
    if (!editor_allows(editor, RULE_SCHEDULE, block) || !editor_state(editor, index)->idle)
        return;
    edit_begin(editor);
    edit_block(editor, index);
    for (uint32_t i = block->insns.count; i-- > 0;)
        if (block->insns.at[i].code.op == RISC_NOP && block->insns.at[i].home == NO_INDEX)
            graph_remove_insn(block, i);
    for (uint32_t i = 1; i < block->insns.count; i++) {
        uint32_t to = i;
        while (to && block->insns.at[to - 1].home == block->insns.at[i].home &&
               block->insns.at[to - 1].rank > block->insns.at[i].rank)
            to--;
        if (to < i)
            reorder_move(editor, block, i, to);
    }
    reorder_commit(editor, index, -1);
}

/* The last part of each run takes only what is no worse. */
static void cool(Annealer *annealer, uint64_t effort, uint32_t hottest)
{
    uint64_t start = annealer->editor->work, warm = effort - effort / 6;
    for (uint64_t spent = 0; spent < effort; spent = annealer->editor->work - start) {
        annealer->temperature =
            spent < warm && hottest ? (uint32_t)(hottest - (hottest - COOLEST) * spent / warm) : 0;
        try_any(annealer);
    }
}

void anneal_window(Editor *editor, Window window, uint64_t effort, bool warm)
{
    Arena scratch = arena_scratch(editor->arena);
    Annealer annealer = {.editor = editor};
    uint64_t run_effort = 0;
    for (uint32_t index = window.first;; index = editor_block(editor, index)->next) {
        const BasicBlock *block = editor_block(editor, index);
        uint32_t lots = block->frozen || !editor_level(editor, block)
                            ? 0
                            : (block->insns.count + 2) * anneal_emphasis(block);
        for (uint32_t k = 0; k < lots; k++)
            VEC_PUSH(&scratch, annealer.lots, index);
        run_effort += (uint64_t)lots * (block->insns.count + 8) * RUN_EFFORT;
        VEC_EACH(const Insn, insn, block->insns)
            annealer.random = annealer.random * 31 + insn->code.op;
        if (index == window.last)
            break;
    }
    uint64_t runs = annealer.lots.count && warm ? 1 + effort / run_effort : 0;
    bool kept = false;
    for (uint64_t run = 0; run < runs; run++) {
        edit_begin(editor);
        cool(&annealer, effort / runs, HOTTEST);
        kept |= edit_commit(editor, 0);
    }
    /* A run may be too short to win back what its heat undid. */
    if (!kept && annealer.lots.count)
        cool(&annealer, warm ? effort / 4 : effort, 0);
    EACH_IN_WINDOW(index, editor, window) try_first_order(editor, index);
    arena_free(&scratch);
}
