/* Why a stall is still there: the optimizer's hold on it, or else what the dependency graph says.
 * An instruction could fill the stall only if it does not depend on the one that waits, or the one
 * that is waited for does not depend on it. */
#include "diff/build.h"

#include <string.h>

#include "ir/depend.h"

enum { REACH = 64 }; /* the bits of a set of ancestors */

/* Which arcs count: all, or all but those that a promise or a renaming would remove. */
typedef enum { ALL_ARCS, WITHOUT_MEMORY, WITHOUT_REUSE, ARC_SETS } ArcSet;

/* For each instruction of a basic block, those from which a path leads to it: bit n stands for the
 * one n + 1 places above. */
typedef uint64_t Ancestors[ARC_SETS];

typedef struct Finder {
    Diff *diff;
    const Cycles *cycles; /* after */
    Arena scratch;
    Ancestors **ancestors; /* for each block, when first needed */
    bool *optimal;         /* for each block */
} Finder;

static const Ancestors *ancestors_in(Finder *finder, uint32_t block)
{
    if (finder->ancestors[block])
        return (const Ancestors *)finder->ancestors[block];
    Arena arcs = arena_scratch(&finder->scratch);
    DepGraph deps = depend_of_block(&arcs, finder->cycles->graph, block);
    Ancestors *sets = finder->ancestors[block] = ARENA_NEW(&finder->scratch, Ancestors, deps.count);
    VEC_EACH(const Arc, arc, deps.arcs) {
        uint32_t gap = arc->to - arc->from;
        ArcSet lacking = arc->kind == ARC_MEMORY                            ? WITHOUT_MEMORY
                         : arc->kind == ARC_ANTI || arc->kind == ARC_OUTPUT ? WITHOUT_REUSE
                                                                            : ARC_SETS;
        for (ArcSet set = ALL_ARCS; set < ARC_SETS && gap <= REACH; set++)
            if (set != lacking)
                sets[arc->to][set] |= (sets[arc->from][set] << 1 | 1) << (gap - 1);
    }
    arena_free(&arcs);
    return (const Ancestors *)sets;
}

static bool is_work(const BasicBlock *block, uint32_t node)
{
    return node < block_jump(block) && block->insns.at[node].code.op != RISC_NOP &&
           !insn_is_glued(&block->insns.at[node]);
}

static bool could_be_covered(Finder *finder, uint32_t index, const LeftStall *left, ArcSet set)
{
    const BasicBlock *block = graph_block(finder->cycles->graph, index);
    const Ancestors *ancestors = ancestors_in(finder, index);
    uint32_t waiter = cycles_node_of(finder->cycles, block, left->item);
    uint32_t culprit = cycles_node_of(finder->cycles, block, left->stall.culprit);
    for (uint32_t gap = 1; gap <= REACH && waiter != NO_INDEX; gap++) {
        if (waiter + gap < block->insns.count && is_work(block, waiter + gap) &&
            !(ancestors[waiter + gap][set] >> (gap - 1) & 1))
            return true;
        if (culprit < waiter && gap <= culprit && is_work(block, culprit - gap) &&
            !(ancestors[culprit][set] >> (gap - 1) & 1))
            return true;
    }
    return false;
}

static void conclude(LeftStall *left, const char *held, const char *reason)
{
    left->held = held;
    left->reason = reason;
}

/* The hint that a remedy quotes, if any. */
static const char *hint_in(Arena *arena, const char *remedy)
{
    static const char lead[] = "`; jagas: ";
    const char *hint = remedy ? strstr(remedy, lead) : NULL;
    return hint ? arena_string(arena, hint + strlen(lead), strcspn(hint + strlen(lead), "`"))
                : NULL;
}

/* The names are those of rules/waits.def. */
static void explain(Finder *finder, LeftStall *left)
{
    const Diff *diff = finder->diff;
    uint32_t block = cycles_word_of(finder->cycles, left->item)->block;
    uint32_t held = diff->sides[AFTER].lines[left->item].hold;
    StallCause cause = left->stall.cause;
    bool structural =
        cause == STALL_DOUBLE_WRITE || cause == STALL_WRITE_PORT || cause == STALL_FETCH;
    if (cause == STALL_INDEXED_STORE) {
        conclude(left, "inherent", "an indexed store always takes this cycle");
    } else if (held != NO_INDEX) {
        const Hold *hold = &diff->optimized->holds.at[held];
        conclude(left, hold->id, hold->reason);
        left->hint = hint_in(diff->arena, hold->remedy);
    } else if (structural || could_be_covered(finder, block, left, ALL_ARCS)) {
        if (finder->optimal[block])
            conclude(left, "optimal", "no order is faster");
        else
            conclude(left, "no-gain", "no faster order found");
    } else if (could_be_covered(finder, block, left, WITHOUT_MEMORY)) {
        conclude(left, "memory-order", "work could go between if accesses could change order");
    } else if (could_be_covered(finder, block, left, WITHOUT_REUSE)) {
        conclude(left, "register-reuse", "work could go between if a register were not reused");
        left->hint = "scratch rN";
    } else {
        conclude(left, "dependence", "nothing may go between");
    }
}

/* The optimizer names a block by its first instruction, which may have left it. */
static void find_optimal_blocks(Finder *finder)
{
    const DiffSide *before = &finder->diff->sides[BEFORE];
    const Graph *old = before->cycles->graph;
    VEC_EACH(const uint32_t, first, finder->diff->optimized->optimal) {
        VEC_EACH(const Insn, insn,
                 graph_block(old, cycles_word_of(before->cycles, *first)->block)->insns) {
            const DiffLine *line = &before->lines[graph_item(old, insn)];
            if (line->partner != NO_INDEX && !(line->marks & MARK_MOVED)) {
                finder->optimal[cycles_word_of(finder->cycles, line->partner)->block] = true;
                break;
            }
        }
    }
}

static void add_left_stalls(Finder *finder, const TimedInsn *timed, bool looping)
{
    for (unsigned i = 0; i < timed->count; i++) {
        LeftStall left = {.item = timed->item, .stall = timed->stalls[i], .looping = looping};
        if (left.stall.cause == STALL_JUMP ||
            (left.stall.cause == STALL_FETCH && timed->estimate & ESTIMATE_FETCH))
            continue;
        explain(finder, &left);
        VEC_PUSH(finder->diff->arena, finder->diff->left_stalls, left);
    }
}

void diff_find_left_stalls(Diff *diff)
{
    const Cycles *cycles = diff->sides[AFTER].cycles;
    Finder finder = {diff, cycles, .scratch = arena_scratch(diff->arena)};
    finder.ancestors = ARENA_NEW(&finder.scratch, Ancestors *, cycles->graph->blocks.count);
    finder.optimal = ARENA_NEW(&finder.scratch, bool, cycles->graph->blocks.count);
    find_optimal_blocks(&finder);

    VEC_EACH(const TimedInsn, timed, cycles->insns) {
        uint32_t count = diff->left_stalls.count;
        if (cycles->items[timed->item].steady)
            add_left_stalls(&finder, cycles->items[timed->item].steady, true);
        if (diff->left_stalls.count == count)
            add_left_stalls(&finder, timed, false);
    }
    arena_free(&finder.scratch);
}
