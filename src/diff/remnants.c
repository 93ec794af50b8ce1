/* Why a stall is still there: the optimizer's hold on it, or else what the dependency graph says.
 * Work can cover a wait only if no path leads to it from the instruction that waits, or from it to
 * the one that is waited for. */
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

static bool could_be_covered(Finder *finder, uint32_t index, const Remnant *remnant, ArcSet set)
{
    const BasicBlock *block = graph_block(finder->cycles->graph, index);
    const Ancestors *ancestors = ancestors_in(finder, index);
    uint32_t waiter = cycles_node_of(finder->cycles, block, remnant->item);
    uint32_t culprit = cycles_node_of(finder->cycles, block, remnant->stall.culprit);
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

static void conclude(Remnant *remnant, const char *held, const char *reason)
{
    remnant->held = held;
    remnant->reason = reason;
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
static void explain(Finder *finder, Remnant *remnant)
{
    const Diff *diff = finder->diff;
    uint32_t block = cycles_word_of(finder->cycles, remnant->item)->block;
    uint32_t held = diff->sides[AFTER].lines[remnant->item].hold;
    StallCause cause = remnant->stall.cause;
    bool structural =
        cause == STALL_DOUBLE_WRITE || cause == STALL_WRITE_PORT || cause == STALL_FETCH;
    if (cause == STALL_INDEXED_STORE) {
        conclude(remnant, "inherent", "an indexed store always takes this cycle");
    } else if (held != NO_INDEX) {
        const Hold *hold = &diff->optimized->holds.at[held];
        conclude(remnant, hold->id, hold->reason);
        remnant->hint = hint_in(diff->arena, hold->remedy);
    } else if (structural || could_be_covered(finder, block, remnant, ALL_ARCS)) {
        if (finder->optimal[block])
            conclude(remnant, "optimal", "no order is faster");
        else
            conclude(remnant, "no-gain", "no faster order found");
    } else if (could_be_covered(finder, block, remnant, WITHOUT_MEMORY)) {
        conclude(remnant, "memory-order", "work could go between if accesses could change order");
    } else if (could_be_covered(finder, block, remnant, WITHOUT_REUSE)) {
        conclude(remnant, "register-reuse", "work could go between if a register were not reused");
        remnant->hint = "scratch rN";
    } else {
        conclude(remnant, "dependence", "nothing may go between");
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

static void add_remnants(Finder *finder, const TimedInsn *timed, bool looping)
{
    for (unsigned i = 0; i < timed->count; i++) {
        Remnant remnant = {.item = timed->item, .stall = timed->stalls[i], .looping = looping};
        if (remnant.stall.cause == STALL_JUMP ||
            (remnant.stall.cause == STALL_FETCH && timed->estimate & ESTIMATE_FETCH))
            continue;
        explain(finder, &remnant);
        VEC_PUSH(finder->diff->arena, finder->diff->remnants, remnant);
    }
}

void diff_find_remnants(Diff *diff)
{
    const Cycles *cycles = diff->sides[AFTER].cycles;
    Finder finder = {diff, cycles, .scratch = arena_scratch(diff->arena)};
    finder.ancestors = ARENA_NEW(&finder.scratch, Ancestors *, cycles->graph->blocks.count);
    finder.optimal = ARENA_NEW(&finder.scratch, bool, cycles->graph->blocks.count);
    find_optimal_blocks(&finder);

    VEC_EACH(const TimedInsn, timed, cycles->insns) {
        uint32_t count = diff->remnants.count;
        if (cycles->items[timed->item].steady)
            add_remnants(&finder, cycles->items[timed->item].steady, true);
        if (diff->remnants.count == count)
            add_remnants(&finder, timed, false);
    }
    arena_free(&finder.scratch);
}
