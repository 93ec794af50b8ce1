/* Loop versioning. Where a return address may be found by other code, that code may enter the loop
 * with any registers, so none of the loop's jumps is known. The way in from above then gets a copy
 * of its own, with its calls inlined, and the loop itself is left to the others. */
#include "base/bits.h"
#include "ir/loops.h"
#include "ir/values.h"
#include "reshape/row.h"

enum { MOST_BLOCKS = 16, RARELY = 64 };

typedef struct {
    Row body;
    Row routines[MOST_BLOCKS]; /* for each of its blocks that calls */
    uint32_t bytes;
    uint64_t calls; /* their weight */
} Version;

static RegSet writes_of(const Editor *editor, Row row)
{
    RegSet writes = 0;
    EACH_IN_WINDOW(index, editor, row)
    VEC_EACH(const Insn, insn, editor_block(editor, index)->insns)
        writes |= insn->traits & INSN_BARRIER ? ~(RegSet)0
                                              : insn->writes | editor_block(editor, index)->shared;
    return writes;
}

static void forget(Values *values, RegSet regs)
{
    for (; regs; regs &= regs - 1)
        values->regs[bits_lowest(regs)] = VALUE_ID_UNKNOWN;
}

/* What is known on every pass: all that neither the loop nor its routines write. */
static bool find_invariants(const Editor *editor, Version *version, Values *values)
{
    uint32_t above = editor_block(editor, version->body.first)->prev, count = 0;
    RegSet written = writes_of(editor, version->body);
    EACH_IN_WINDOW(index, editor, version->body)
    {
        const BasicBlock *block = editor_block(editor, index);
        if (count == MOST_BLOCKS || block->frozen || block->stops ||
            editor_level(editor, block) < 3)
            return false;
        Row *routine = &version->routines[count++];
        if (block->resume == NO_INDEX)
            continue;
        if (block->out.count != 1 || block_falls(block) || block->resume != block->next ||
            index == version->body.last ||
            !row_find_routine(editor, index, block->out.at[0].to, routine))
            return false;
        written |= writes_of(editor, *routine);
        version->bytes += row_bytes(editor, *routine);
        version->calls += block->leaves ? block->weight : 0;
    }
    *values = values_before(editor->graph, above, editor_block(editor, above)->insns.count);
    forget(values, written);
    return true;
}

/* Whether each jump through a register surely goes along its one edge, and each call returns. */
static bool find_version(const Editor *editor, uint32_t head, Version *version)
{
    const BasicBlock *first = editor_block(editor, head);
    const Loop *loop = first->loop == NO_INDEX ? NULL : &editor->graph->loops.at[first->loop];
    if (!loop || loop->head != head || loop->latches.count != 1 || first->prev == NO_INDEX)
        return false;
    const BasicBlock *above = editor_block(editor, first->prev),
                     *latch = editor_block(editor, loop->latches.at[0]);
    Values invariant;
    *version = (Version){.body = {head, loop->latches.at[0]}};
    if (above->frozen || !block_fall(above) || block_jump(above) != NO_INDEX ||
        latch->region != first->region || latch->address < first->address || !block_fall(latch) ||
        !shape_can_aim(editor, latch, latch->next) || !find_invariants(editor, version, &invariant))
        return false;
    const Row *routine = version->routines;
    EACH_IN_WINDOW(index, editor, version->body)
    {
        const BasicBlock *block = editor_block(editor, index);
        uint32_t jump = block_jump(block);
        Values values = invariant;
        bool by_register = jump != NO_INDEX && block->insns.at[jump].code.op == RISC_JUMP;
        if (by_register ? block->out.count != 1U + block_falls(block) ||
                              !row_jumps_to(editor, (Row){index, index}, &values,
                                            block->out.at[block->out.count - 1].to)
                        : block->leaves)
            return false;
        if (block->resume != NO_INDEX &&
            !(by_register && row_jumps_to(editor, *routine, &values, block->resume)))
            return false;
        routine++;
    }
    version->bytes += row_bytes(editor, version->body);
    return version->calls;
}

/* A copy lies elsewhere, so it loads the address that the source counts from the PC. */
static bool load_addresses(Editor *editor, BasicBlock *block)
{
    for (uint32_t i = block->insns.count; i-- > 0;) {
        Insn *step = &block->insns.at[i];
        int64_t distance;
        uint32_t to = step->target;
        if (!insn_is_pc_relative(step))
            continue;
        uint32_t pc = to == NO_INDEX ? NO_INDEX : editor_pc_distance(editor, block, i, &distance);
        if (pc == NO_INDEX || step->changes)
            return false;
        *step = insn_make(editor->graph, (RiscInsn){RISC_MOVEI, 0, step->code.dst, 0}, step);
        shape_aim(editor, step, to);
        graph_remove_insn(block, pc);
    }
    return true;
}

/* Whether nothing in the loop, or on a way out but the last, sees its jump's register. */
static bool is_own_register(const Editor *editor, Row copy, const Insn *back)
{
    EACH_IN_WINDOW(index, editor, copy)
    {
        const BasicBlock *block = editor_block(editor, index);
        VEC_EACH(const Insn, insn, block->insns)
            if (insn != back && (insn->reads | insn->writes) & back->reads)
                return false;
        VEC_EACH(const Edge, edge, block->out)
            if (index != copy.last && !row_has(editor, copy, edge->to))
                return false;
    }
    return back->code.op == RISC_JUMP;
}

static void load_address(Editor *editor, uint32_t index, const Insn *jump, uint32_t to)
{
    Insn load = insn_make(editor->graph, (RiscInsn){RISC_MOVEI, 0, jump->code.src, 0}, jump);
    shape_aim(editor, &load, to);
    BasicBlock *block = edit_block(editor, index);
    graph_insert_insn(editor->graph, block, block->insns.count, load);
}

static bool apply(Editor *editor, const Trial *trial)
{
    Version version;
    if (!find_version(editor, trial->block, &version))
        return false;
    uint32_t above = editor_block(editor, trial->block)->prev, original = trial->block;
    uint64_t entries = block_fall(editor_block(editor, above))->weight;
    Row copy = row_copy(editor, version.body, above);
    uint32_t exit = edit_add_block(editor, copy.last);
    const BasicBlock *latch = editor_block(editor, version.body.last);
    shape_route(editor, above, entries, (Edge){NO_INDEX, GOES_BY_JUMP, 0});
    shape_route(editor, copy.last, block_fall(latch)->weight,
                (Edge){copy.first, GOES_BY_JUMP, latch->out.at[1].weight});
    editor_block(editor, exit)->weight = block_fall(latch)->weight;
    uint32_t behind = latch->next;

    for (uint32_t index = copy.first; index <= copy.last;
         index++, original = editor_block(editor, original)->next) {
        BasicBlock *block = editor_block(editor, index);
        Row routine = version.routines[index - copy.first];
        block->leaves = false;
        if (!load_addresses(editor, block))
            return false;
        if (editor_block(editor, original)->resume != NO_INDEX)
            row_inline(editor, routine, index, editor_block(editor, routine.first)->weight);
        else if (index != copy.last && block_jump(block) != NO_INDEX)
            shape_make_jr(editor, index, block->insns.at[block_jump(block)].code.dst);
    }
    const Insn *back =
        &editor_block(editor, copy.last)->insns.at[block_jump(editor_block(editor, copy.last))];
    if (is_own_register(editor, copy, back)) {
        load_address(editor, above, back, copy.first);
        load_address(editor, exit, back, trial->block);
    } else {
        shape_make_jr(editor, copy.last, back->code.dst);
    }
    shape_add_jr(editor, exit, behind, back);
    row_scale(editor, version.body, 1, RARELY);
    edit_update_liveness(editor); /* the copy may not need the flags that a step sets */
    return load_addresses(editor, edit_block(editor, above));
}

bool reshape_versions(Editor *editor)
{
    Graph *graph = editor->graph;
    TrialList trials = {0};
    VEC_EACH(const Loop, loop, graph->loops) {
        const BasicBlock *head = editor_block(editor, loop->head);
        Version version;
        if (editor_allows(editor, RULE_VERSION_LOOP, head) &&
            find_version(editor, loop->head, &version))
            VEC_PUSH(editor->arena, trials,
                     (Trial){RULE_VERSION_LOOP,
                             loop->head,
                             head->label,
                             0,
                             version.bytes,
                             head->weight,
                             version.calls * 2 * JUMP_CYCLES,
                             {head->prev, version.body.last},
                             .apply = apply});
    }
    if (!trials_run(editor, &trials))
        return false;
    /* A loop that calls is taken to poll, which its copy need not. */
    values_solve(graph);
    loops_find(graph);
    loops_count(graph);
    loops_find_polls(graph);
    return true;
}
