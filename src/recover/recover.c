/* The order of the recovery. A round cuts the basic blocks and solves the values on them. What it
 * learns of leaders, handlers and patched code changes the problem, so rounds are repeated until
 * one learns nothing. */
#include <string.h>

#include "ir/liveness.h"
#include "ir/loops.h"
#include "recover/recovery.h"

enum { MOST_ROUNDS = 20, WORK_PER_WORD = 330, SPARE_WORK = 100000 };

static void settle(Recovery *recovery)
{
    do {
        recovery->unsettled = recovery->handed_on = false;
        for (uint32_t block = 0; block < recovery->graph->blocks.count; block++)
            values_enter(recovery->solver, block);
        values_propagate(recovery->solver);
        edges_adjusted_jumps(recovery);
        values_propagate(recovery->solver);
        if (recovery->unsettled)
            values_revisit(recovery->solver);
    } while (recovery->unsettled || recovery->handed_on);
}

/* Code that nothing visible reaches may be a table, or be called by number from another file. So
 * it stays as it is and where it is, and so does all that it names. */
static void keep_unreached(Recovery *recovery, const BasicBlock *block)
{
    Graph *graph = recovery->graph;
    bool padding = block_is_all_nops(block);
    recovery->in_main = false;
    words_hold(recovery, block->label, block->end, padding ? HELD_PADDING : HELD_UNREACHED,
               NO_INDEX);
    for (uint32_t index = block->label; index < block->end; index++) {
        Word *word = graph_word(graph, index);
        bool labelled = word->starts && word->item && graph->program->items.at[word->item - 1].name;
        word->unreached = true;
        if (labelled || (!padding && index == block->label))
            words_pin(recovery, index, PIN_ALWAYS);
        if (word->names != NO_INDEX)
            words_pin(recovery, word->names, PIN_ALWAYS);
    }
    if (!padding)
        refs_scan(recovery, block->label, block->end);
}

/* Those that no instruction names go first, as they may be what reaches the others. */
static void adopt_unreached(Recovery *recovery, Arena *scratch)
{
    Graph *graph = recovery->graph;
    IndexList unreached = {0};
    bool *named = ARENA_NEW(scratch, bool, graph->words.count);
    for (uint32_t index = 0; index < graph->blocks.count; index++)
        if (graph_block(graph, index)->insns.count && !values_reached(recovery->solver, index) &&
            !graph_word(graph, graph_block(graph, index)->label)->slot)
            VEC_PUSH(scratch, unreached, index);
    VEC_EACH(const Word, word, graph->words)
        if (word->names != NO_INDEX)
            named[word->names] = true;
    VEC_EACH(const uint32_t, index, unreached)
        keep_unreached(recovery, graph_block(graph, *index));
    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH(const uint32_t, index, unreached) {
            const BasicBlock *block = graph_block(graph, *index);
            if (values_reached(recovery->solver, *index) ||
                (block_is_all_nops(block) && !graph_word(graph, block->label)->pin) ||
                (!pass && named[block->label]) ||
                graph_word(graph, block->label)->held == HELD_DATA)
                continue;
            words_enter(recovery, block->label);
            values_propagate(recovery->solver);
        }
    }
    if (unreached.count)
        settle(recovery);
}

/* The address of an instruction in mid-flow, known outside and never seen to be jumped to, may be
 * there to patch it. So may that of a movei which the 68000 takes. */
static void keep_patch_points(Recovery *recovery)
{
    const Graph *graph = recovery->graph;
    VEC_EACH(const BasicBlock, block, graph->blocks) {
        const Word *word = graph_word(graph, block->label);
        const Note *note = &recovery->notes[block->label];
        if (!block->insns.count || block->prev == NO_INDEX || note->called || note->jump_regs)
            continue;
        const BasicBlock *above = graph_block(graph, block->prev);
        bool mid_flow = block_fall(above) && block->in.count == 1;
        if (word->insn.op == RISC_MOVEI && word->starts &&
            (note->stored ? mid_flow || word->published : mid_flow && word->published))
            pointers_touch(recovery, block->label + 1, block->label + 3, true, NO_INDEX);
        else if (note->stored && mid_flow)
            pointers_touch(recovery, block->label, block->label + 2 - (word->address >> 1 & 1),
                           true, NO_INDEX);
    }
}

static void solve(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    Arena scratch = arena_scratch(recovery->arena);
    Observer observer = {recovery, pointers_observe, edges_find, edges_note_jump};
    memset(recovery->surveys, 0, sizeof recovery->surveys);
    for (Processor *processor = graph->processors; processor < graph->processors + CHIP_COUNT;
         processor++) {
        processor->cells.count = processor->heap_controls = 0;
        for (int n = 0; n < 64; n++)
            processor->outside[n] = processor->to_handler[n] = processor->from_handler[n] =
                VALUE_ID_FOREIGN;
    }
    recovery->in_main = false;
    words_reset(recovery);
    refs_apply(recovery);
    recovery->solver = values_start(&scratch, graph, &observer);
    recovery->settled = false;
    settle(recovery);
    recovery->settled = recovery->informed;
    if (recovery->settled) {
        values_revisit(recovery->solver);
        settle(recovery);
    }
    adopt_unreached(recovery, &scratch);
    cautions_enter(recovery);
    settle(recovery);
    values_finish(recovery->solver);
    recovery->solver = NULL;
    arena_free(&scratch);
    edges_classify(recovery);
}

/* Returns whether a counted loop may bound some pointer, which spares the code behind it. */
static bool bound_loops(Graph *graph)
{
    loops_find(graph);
    loops_count(graph);
    VEC_EACH(const Loop, loop, graph->loops)
        if (loop->trips)
            return true;
    return false;
}

/* What is read before it is set, from any entry on. Unseen code and stops read nothing here. */
static bool find_entry_reads(Recovery *recovery, const RegSet *exposed)
{
    Graph *graph = recovery->graph;
    bool grown = false;
    for (uint32_t index = 0; index < graph->blocks.count; index++) {
        const BasicBlock *block = graph_block(graph, index);
        Word *label = graph_word(graph, block->label);
        RegSet reads = label->entry || label->unreached ? exposed[index] : 0;
        uint32_t *all = &recovery->entry_reads[graph_chip(graph, block->region)];
        grown |= reads & ~label->exposed;
        label->exposed |= exposed[index];
        /* Any label in unreached code may be an entry. */
        bool labelled = false;
        for (uint32_t i = 1; label->unreached && i < block->insns.count; i++) {
            labelled |= graph_word(graph, block->insns.at[i].word)->pin;
            reads |= labelled ? block->insns.at[i].reads : 0;
        }
        grown |= (uint32_t)(reads | reads >> 32) & ~*all;
        *all |= (uint32_t)(reads | reads >> 32);
    }
    return grown;
}

/* Returns whether a word has proved to be written. */
static bool take_over_notes(Recovery *recovery, bool patches)
{
    Graph *graph = recovery->graph;
    bool patched = false, buffer = false;
    for (uint32_t index = graph->words.count; index-- > 0;) {
        Word *word = graph_word(graph, index);
        const Note *note = &recovery->notes[index];
        patched |= patches && note->written && !word->written;
        word->written |= patches && note->written;
        buffer = index == graph->regions.at[word->region].end ||
                 (buffer && (word->written || !word->code));
        word->as_data = (buffer && word->code) || note->variable;
        word->jumped = note->jumped && !note->written;
    }
    valuetable_forget(graph->table);
    return patched;
}

/* Returns whether the round has learned nothing that calls for another. */
static bool run_round(Recovery *recovery)
{
    bool informed = recovery->informed, bounded = !recovery->recut; /* by the last round's loops */
    if (recovery->recut)
        blocks_cut(recovery);
    recovery->mistaken = recovery->deferred = false;
    solve(recovery);
    recovery->informed = true;
    if (recovery->work > recovery->budget)
        return !recovery->recut;
    const RegSet *exposed = liveness_exposed(recovery->arena, recovery->graph);
    bool learned = find_entry_reads(recovery, exposed) || !informed;
    recovery->recut |= recovery->mistaken;
    if (informed && !recovery->mistaken && handlers_conclude(recovery, exposed))
        recovery->recut = true;
    bool firm = !recovery->recut && (!bound_loops(recovery->graph) || bounded) && informed;
    if (firm && !learned)
        keep_patch_points(recovery);
    recovery->buffers_known |= firm;
    learned |= take_over_notes(recovery, firm);
    return firm && !learned && !recovery->recut && !recovery->deferred;
}

/* A loop that never ends and stores nothing is waiting to be stopped or interrupted from outside,
 * so its registers count as they do at a stop. */
static void mark_idle_loops(Graph *graph)
{
    for (uint32_t index = 0; index < graph->loops.count; index++) {
        const Loop *loop = &graph->loops.at[index];
        bool idle = true;
        for (uint32_t i = 0; idle && i < loop->blocks.count; i++) {
            const BasicBlock *block = graph_block(graph, loop->blocks.at[i]);
            idle = !block->leaves;
            VEC_EACH(const Edge, edge, block->out)
                idle &= graph_loop_has(graph, index, edge->to);
            VEC_EACH(const Insn, insn, block->insns)
                idle &= !(insn->traits & INSN_STORE);
        }
        for (uint32_t i = 0; idle && i < loop->blocks.count; i++)
            graph_block(graph, loop->blocks.at[i])->stops = true;
    }
}

/* The instructions were made before the facts of their words were known. */
static void describe_blocks(Graph *graph)
{
    VEC_EACH(BasicBlock, block, graph->blocks) {
        VEC_EACH(Insn, insn, block->insns) {
            *insn = insn_from_word(graph, insn->word);
            block->shared |= graph_word(graph, insn->word)->shared;
            block->scratch = graph_word(graph, insn->word)->scratch;
        }
    }
}

static Graph *recover(Arena *arena, const Program *program, const uint64_t *profile,
                      const Cautions *cautions, bool after_reset)
{
    Arena scratch = arena_scratch(arena);
    Graph *graph = ARENA_NEW(arena, Graph, 1);
    *graph = (Graph){.arena = arena,
                     .program = program,
                     .after_reset = after_reset,
                     .table = valuetable_create(arena)};
    Recovery recovery = {.arena = &scratch, .graph = graph, .cautions = cautions, .recut = true};
    words_build(&recovery);
    recovery.budget = SPARE_WORK + (uint64_t)WORK_PER_WORD * graph->words.count;
    refs_name(&recovery);
    handlers_guess(&recovery);
    int rounds = 1;
    while (!run_round(&recovery) && rounds < MOST_ROUNDS)
        rounds++;
    for (uint32_t index = 0; index < graph->words.count; index++) {
        Word *word = graph_word(graph, index);
        word->link &= recovery.notes[index].called;
        if (word->handler)
            words_pin(&recovery, index, PIN_ALWAYS);
        if (rounds == MOST_ROUNDS || recovery.work > recovery.budget)
            words_hold_region(&recovery, index, HELD_UNREADABLE, NO_INDEX);
    }
    facts_record(&recovery);
    arena_free(&scratch);

    describe_blocks(graph);
    loops_find(graph);
    loops_count(graph);
    loops_find_polls(graph);
    describe_blocks(graph);
    mark_idle_loops(graph);
    loops_weigh(graph, profile);
    liveness_solve(graph);
    return graph;
}

Graph *recover_graph(Arena *arena, const Program *program, const uint64_t *profile)
{
    return recover(arena, program, profile, NULL, false);
}

Graph *recover_graph_with_cautions(Arena *arena, const Program *program, const uint64_t *profile,
                                   const Cautions *cautions)
{
    return recover(arena, program, profile, cautions, false);
}

Graph *recover_graph_after_reset(Arena *arena, const Program *program)
{
    return recover(arena, program, NULL, NULL, true);
}

void recover_inherit_targets(Graph *graph, const Graph *source)
{
    VEC_EACH(Word, word, graph->words) {
        uint32_t origin = word->starts && risc_is_access(word->insn)
                              ? graph->program->items.at[word->item].origin
                              : NO_INDEX;
        const Word *model =
            origin == NO_INDEX ? NULL : graph_word(source, source->item_words[origin]);
        if (model && model->runs && risc_is_access(model->insn) &&
            (model->footprint.may_be_local != word->footprint.may_be_local ||
             model->footprint.may_be_external != word->footprint.may_be_external)) {
            const ValueSet *address = &model->footprint.address;
            word->footprint.may_be_local = model->footprint.may_be_local;
            word->footprint.may_be_external = model->footprint.may_be_external;
            word->footprint.address.low = address->low;
            word->footprint.address.high = address->high;
        }
    }
    describe_blocks(graph);
}
