/* What a report says beside the edits: why code was left alone, what would free it, and how fast
 * each inner loop could possibly be. */
#include "hazard/catalogue.h"
#include "ir/depend.h"
#include "ir/loops.h"
#include "opt/passes.h"
#include "schedule/schedule.h"

static uint32_t item_of(const Graph *graph, uint32_t word)
{
    return word == NO_INDEX ? NO_INDEX : graph_word(graph, word)->item;
}

/* Whether setting GO again behind a stop would run a routine that the program also calls. */
static bool restarts_routine(const Graph *graph, const Word *word)
{
    while (word->held == HELD_STOP || word_is_nop(word))
        word++;
    VEC_EACH(const uint32_t, from, graph_block(graph, word->block)->in)
        if (graph_block(graph, *from)->resume != NO_INDEX)
            return word->starts;
    return false;
}

static Hold hold_at(Arena *arena, const Graph *graph, const Word *word)
{
    const HeldText *text = &held_texts[word->held];
    Hold hold = {word->item,
                 word->item + 1,
                 text->name,
                 text->reason,
                 NULL,
                 item_of(graph, word->held_by[0]),
                 item_of(graph, word->held_by[1]),
                 text->remedy,
                 0,
                 false};
    if (word->held == HELD_HAZARD) {
        uint32_t first = graph_word(graph, word->held_by[1])->held_by[0];
        hold.first = item_of(graph, first);
        hold.hazard = hazard_catalogue[word->hazard].name;
        hold.remedy = hazard_catalogue[word->hazard].fix;
    }
    hold.spreads = word->held == HELD_STOP && restarts_routine(graph, word);
    if (hold.spreads)
        hold.remedy = "end the stop with an idle loop, or a restart may run the routine behind it "
                      "and return with any registers";
    /* A hint frees only an access that may just as well go elsewhere. */
    const Word *access = word->held == HELD_CONTROL ? graph_word(graph, word->held_by[0]) : NULL;
    if (access && !valueset_is_narrow(&access->footprint.address))
        hold.remedy = arena_printf(
            arena, "if r%u points to plain RAM, say `; jagas: local r%u` or `external r%u`",
            risc_base(access->insn), risc_base(access->insn), risc_base(access->insn));
    return hold;
}

/* The part of a frozen block that one hold covers, as it would be scheduled. */
static int32_t price(Editor *editor, uint32_t first, uint32_t end)
{
    uint32_t cycles = 0;
    for (uint32_t word = first; word < end;) {
        uint32_t index = graph_word(editor->graph, word)->block, at = 0, count = 0;
        const BasicBlock *block = editor_block(editor, index);
        VEC_EACH(const Insn, insn, block->insns) {
            at += insn->word < first;
            count += insn->word >= first && insn->word < end;
        }
        if (block->frozen && count > 1)
            cycles += schedule_potential(editor, index, &block->insns.at[at], count);
        word = block->end > word ? block->end : word + 1;
    }
    return (int32_t)cycles;
}

void explain_holds(Arena *arena, Editor *editor, uint32_t index, Proposal *proposal)
{
    const Graph *graph = editor->graph;
    const Region *region = &graph->regions.at[index];
    const Block *origin = &graph->program->blocks.at[index];
    const Word *last = NULL;
    if (region->first == region->end && graph_word(graph, region->end)->held) {
        Hold whole = hold_at(arena, graph, graph_word(graph, region->end));
        whole.item = origin->first;
        VEC_PUSH(arena, proposal->holds, whole);
    }
    for (const Word *word = graph_word(graph, region->first); word < graph_word(graph, region->end);
         word++) {
        if (!word->starts)
            continue;
        bool same = last && last->held == word->held && last->hazard == word->hazard &&
                    last->held_by[1] == word->held_by[1];
        if (word->held && !same)
            VEC_PUSH(arena, proposal->holds, hold_at(arena, graph, word));
        if (word->held)
            proposal->holds.at[proposal->holds.count - 1].end = word->item + 1;
        last = word;
    }
    for (uint32_t i = 0; editor->options->explain && i < proposal->holds.count; i++) {
        Hold *hold = &proposal->holds.at[i];
        if (hold->remedy && region->first < region->end && !hold->spreads)
            hold->cycles =
                price(editor, graph->item_words[hold->item], graph->item_words[hold->end]);
    }
}

void explain_release(const Graph *graph, Proposal *proposal)
{
    uint32_t kept = 0;
    VEC_EACH(const Hold, hold, proposal->holds)
        if (graph_word(graph, graph->item_words[hold->item])->held)
            proposal->holds.at[kept++] = *hold;
    proposal->holds.count = kept;
}

/* A load that stays behind an access only for want of a promise about the two pointers. */
static void explain_order(Arena *arena, Editor *editor, uint32_t index, Proposal *proposal)
{
    const Graph *graph = editor->graph;
    const BasicBlock *block = editor_block(editor, index);
    Arena scratch = arena_scratch(arena);
    DepGraph deps = depend_of_block(&scratch, graph, index);
    const Arc *kept = NULL;
    VEC_EACH(const Arc, arc, deps.arcs)
        if (!kept && arc->kind == ARC_MEMORY && deps.nodes[arc->from].traits & INSN_STORE &&
            deps.nodes[arc->to].traits & INSN_LOAD && risc_is_access(deps.nodes[arc->to].code))
            kept = arc;
    if (kept) {
        Insn *freed = arena_copy(&scratch, block->insns.at, block->insns.count * sizeof(Insn));
        const Word *store = graph_word(graph, deps.nodes[kept->from].word),
                   *load = graph_word(graph, deps.nodes[kept->to].word);
        unsigned a = risc_base(store->insn), b = risc_base(load->insn);
        for (uint32_t i = 0; i < block->insns.count; i++)
            if (freed[i].traits & INSN_LOAD &&
                risc_base(graph_word(graph, freed[i].word)->insn) == b)
                freed[i].traits &= (uint16_t)~INSN_LOAD;
        uint32_t cycles = schedule_potential(editor, index, freed, block->insns.count);
        const char *remedy =
            store->footprint.plain && load->footprint.plain
                ? arena_printf(arena, "promise `; jagas: noalias r%u,r%u`", a, b)
                : arena_printf(
                      arena,
                      "promise `; jagas: noalias r%u,r%u`, and `local` or `external` for both", a,
                      b);
        if (cycles && a != b)
            VEC_PUSH(arena, proposal->holds,
                     (Hold){load->item, load->item, "memory-order",
                            "the load may overlap the store above it", NULL, store->item,
                            load->item, remedy, (int32_t)cycles, false});
    }
    arena_free(&scratch);
}

/* A loop with branches is bounded by the blocks that every pass runs, so only others have a bound.
 */
static bool is_straight(const Graph *graph, uint32_t index)
{
    const Loop *loop = &graph->loops.at[index];
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        const BasicBlock *block = graph_block(graph, loop->blocks.at[i]);
        uint32_t inside = 0;
        VEC_EACH(const Edge, edge, block->out)
            inside += graph_loop_has(graph, index, edge->to);
        if (inside != 1)
            return false;
    }
    return true;
}

static uint32_t lower_bound(const Graph *graph, uint32_t index, const char **limit)
{
    const Loop *loop = &graph->loops.at[index];
    Arena scratch = arena_scratch(graph->arena);
    InsnList sure = {0};
    if (!is_straight(graph, index)) {
        uint32_t ends[] = {loop->head, loop->latches.count == 1 ? loop->latches.at[0] : loop->head};
        for (int k = ends[0] == ends[1]; k < 2; k++)
            VEC_EACH(const Insn, insn, graph_block(graph, ends[k])->insns)
                VEC_PUSH(&scratch, sure, *insn);
    }
    /* The other blocks may overwrite any register, which breaks every recurrence. */
    DepGraph deps = is_straight(graph, index) ? depend_of_loop(&scratch, graph, index)
                                              : (DepGraph){sure.at, sure.count, {0}};
    uint32_t cycles = depend_lower_bound(graph, &deps, limit);
    arena_free(&scratch);
    return cycles;
}

void explain_loops(Arena *arena, Editor *editor, const uint32_t *first_steps, Proposal *proposals)
{
    Graph *graph = editor->graph;
    loops_find(graph);
    for (uint32_t index = 0; index < graph->loops.count; index++) {
        const Loop *loop = &graph->loops.at[index];
        uint32_t labelled = loop->head;
        while (graph_block(graph, labelled)->end == graph_block(graph, labelled)->label &&
               !graph_block(graph, labelled)->factor)
            labelled = graph_block(graph, labelled)->prev;
        const BasicBlock *head = graph_block(graph, labelled);
        if (loop->last != index || !proposals[head->region].fresh)
            continue;
        LoopBound bound = {graph_word(graph, head->label)->item, first_steps[loop->head],
                           head->factor ? head->factor : 1, 0, NULL};
        bound.cycles = lower_bound(graph, index, &bound.limit);
        VEC_PUSH(arena, proposals[head->region].loops, bound);
    }
    VEC_EACH(const BasicBlock, block, graph->blocks)
        if (!block->frozen && proposals[block->region].fresh)
            explain_order(arena, editor, (uint32_t)(block - graph->blocks.at),
                          &proposals[block->region]);
}
