/* Runs every check on every instruction. */
#include "detect/search.h"

#include "program/register_name.h"
#include "recover/recover.h"

const char *search_register(const Search *search, const Word *word, unsigned reg)
{
    return register_name_at(search->arena, search->program, word->item, NO_INDEX, reg);
}

/* Leaves `watch` at the end of the block, with its jump not taken. */
static void check_timing(Search *search, uint32_t index, Watch *watch)
{
    const BasicBlock *block = graph_block(search->graph, index);
    uint32_t jump = block_jump(block);
    Watch before = *watch;
    for (InsnPlace place = {index, 0}; place.index < block->insns.count; place.index++) {
        const Word *word = place_word(search, place);
        if (place.index <= jump)
            before = *watch;
        Issue issue;
        step_locally(watch, word, false, &issue);
        if (!word->starts)
            continue;
        search_distances(search, place, &before);
        search_scoreboard(search, place, &before);
    }
}

/* Which writes collide depends on what is in flight, so a block is timed both as the code above
 * leaves the pipeline and as a jump does, which is nearly always idle. */
static void check_block(Search *search, uint32_t index, Watch *fallen)
{
    const Graph *graph = search->graph;
    const BasicBlock *block = graph_block(graph, index);
    const Word *first = place_word(search, (InsnPlace){index, 0});
    const Edge *fall = block->prev == NO_INDEX ? NULL : block_fall(graph_block(graph, block->prev));
    Watch jumped;
    watch_start_at(&jumped, graph, first, bus_quiet);
    if (!fall || fall->to != index)
        *fallen = jumped;
    else if (block->in.count > 1)
        check_timing(search, index, &jumped);
    check_timing(search, index, fallen);
    for (InsnPlace place = {index, 0}; place.index < block->insns.count; place.index++) {
        if (!place_word(search, place)->starts)
            continue;
        search_operands(search, place_word(search, place));
        search_hidden_state(search, place);
        search_handler_write(search, place);
    }
}

/* The flow graph lets any origin start in either bank, as the optimizer must. A program that owns
 * the vectors nearly always starts in bank 0, and the lint says what happens then. */
static const Graph *as_after_reset(Arena *arena, const Graph *graph)
{
    bool matters = false, owns_vectors = false;
    VEC_EACH(const Word, word, graph->words) {
        const Region *region = &graph->regions.at[word->region];
        matters |= word->may_switch || graph->processors[region->chip].handlers.on;
        owns_vectors |= word->entry && word->address == chip_maps[region->chip].ram;
    }
    return matters && owns_vectors && !graph->after_reset
               ? recover_graph_after_reset(arena, graph->program)
               : graph;
}

void hazards_find(Findings *findings, const Graph *graph)
{
    Arena *arena = findings->arena;
    graph = as_after_reset(arena, graph);
    Search search = {.arena = arena,
                     .graph = graph,
                     .program = graph->program,
                     .findings = findings,
                     .visits = ARENA_NEW(arena, Entered, graph->blocks.count)};
    search_solve_incoming(&search);
    search_interrupts(&search);
    search_classify(&search);
    search_layout(&search);
    Watch fallen;
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        if (graph_block(graph, i)->insns.count && place_word(&search, (InsnPlace){i, 0})->runs)
            check_block(&search, i, &fallen);
    search_host_writes(&search);
}
