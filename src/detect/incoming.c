/* A forward dataflow problem: which loads may be in flight, and which interrupts enabled. */
#include "detect/search.h"

#include "ir/dataflow.h"

enum { LOAD_LIKELY_FOR = 24 };

RegSet word_awaits(const Word *word)
{
    RiscInsn insn = word->insn;
    if (word_is_indexed_store(word))
        insn.dst = (uint8_t)risc_base(insn);
    return risc_reads(insn);
}

Loads loads_after(const Word *word, Loads loads)
{
    RegSet awaits = word_awaits(word), writes = risc_writes(word->insn);
    if (word_unit(word) == UNIT_STORE)
        return (Loads){0};
    if (word_may_load_externally(word))
        return (Loads){writes | (word_is_external(word) ? 0 : loads.flying & ~awaits), writes,
                       LOAD_LIKELY_FOR};
    if (loads.latest_for <= 1)
        return (Loads){.flying = loads.flying & ~awaits};
    return (Loads){loads.flying & ~awaits, loads.latest & ~awaits, loads.latest_for - 1};
}

bool origin_runs_externally(const Block *origin)
{
    return block_is_placed(origin) && !origin->runs_at &&
           !chip_in_ram(origin->chip, origin->address);
}

static bool is_overlay(const Graph *graph, const Region *region)
{
    return region->floating ||
           graph_word(graph, region->first)->address != chip_maps[region->chip].ram;
}

Certainty interrupt_certainty(const Search *search, const Word *word)
{
    const Incoming *state = word_incoming(search, word);
    return state->enabled                             ? CERTAIN
           : state->maybe_enabled || state->inherited ? POSSIBLE
                                                      : UNCONFIRMED;
}

static Incoming incoming_after(const Search *search, const Word *word, Incoming state)
{
    uint32_t all = chip_maps[word_chip(search, word)].enables;
    state.loads = loads_after(word, state.loads);
    if (!word_accesses(word, UNIT_STORE, CONTROL_FLAGS) ||
        (word->modes == RUNS_IN_HANDLER &&
         (word->slot || !(word_d(search, word)->zeros & FLAGS_IMASK))))
        return state;
    uint32_t open = all & ~word_d(search, word)->zeros, set = all & word_d(search, word)->ones;
    state.enabled = (state.enabled & open) | set;
    state.maybe_enabled = open & (state.maybe_enabled | ~word_d(search, word)->flag_bits);
    state.inherited &= open;
    return state;
}

static bool join_bits(uint32_t *into, uint32_t other)
{
    bool grows = other & ~*into;
    *into |= other;
    return grows;
}

/* Returns whether `into` has grown. */
static bool join(Incoming *into, Incoming other)
{
    Loads *loads = &into->loads;
    bool grows = other.loads.flying & ~loads->flying || other.loads.latest & ~loads->latest ||
                 other.loads.latest_for > loads->latest_for;
    loads->flying |= other.loads.flying;
    loads->latest |= other.loads.latest;
    if (other.loads.latest_for > loads->latest_for)
        loads->latest_for = other.loads.latest_for;
    grows |= join_bits(&into->enabled, other.enabled);
    grows |= join_bits(&into->maybe_enabled, other.maybe_enabled);
    return join_bits(&into->inherited, other.inherited) || grows;
}

typedef struct Problem {
    Search *search;
    Incoming *starts; /* for each basic block */
    bool handlers_return;
} Problem;

static void flow_into(Dataflow *dataflow, uint32_t block, Incoming state)
{
    if (join(&((Problem *)dataflow->problem)->starts[block], state))
        dataflow_request_block(dataflow, block);
}

/* A handler is never interrupted. But if no handler returns, the code at the vectors is taken for
 * main code. */
static void propagate(Dataflow *dataflow, uint32_t index)
{
    const Problem *problem = dataflow->problem;
    const Graph *graph = dataflow->graph;
    const BasicBlock *block = graph_block(graph, index);
    Incoming state = problem->starts[index];
    VEC_EACH(const Insn, insn, block->insns) {
        const Word *word = graph_word(graph, insn->word);
        if (problem->handlers_return && !(word->modes & RUNS_IN_MAIN))
            state = (Incoming){.loads = state.loads};
        if (!graph_processor(graph, block->region)->handlers.on)
            state.enabled = state.maybe_enabled = 0;
        join(&problem->search->incoming[insn->word], state);
        state = incoming_after(problem->search, word, state);
    }
    Incoming landed = state;
    landed.loads = (Loads){0};
    if (block->leaves && block->resume != NO_INDEX)
        flow_into(dataflow, block->resume, landed);
    bool guesses = jumps_by_guess(graph, block);
    VEC_EACH(const Edge, edge, block->out)
        flow_into(dataflow, edge->to, guesses && edge->kind != GOES_ON ? landed : state);
}

void search_solve_incoming(Search *search)
{
    const Graph *graph = search->graph;
    Problem problem = {search, ARENA_NEW(search->arena, Incoming, graph->blocks.count), false};
    search->incoming = ARENA_NEW(search->arena, Incoming, graph->words.count);

    /* Other code may enable the interrupts if the hint says so, or if the source has handlers but
     * enables none. */
    bool hinted = false, has_handler[CHIP_COUNT] = {false};
    VEC_EACH(const Hint, hint, search->program->hints)
        hinted |= hint->kind == HINT_INTERRUPTS;
    VEC_EACH(const Word, word, graph->words)
        has_handler[word_chip(search, word)] |= word->handler;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const BasicBlock *block = graph_block(graph, i);
        const Region *region = &graph->regions.at[block->region];
        uint32_t all = chip_maps[region->chip].enables;
        problem.handlers_return |= block->resumes;
        if (!graph_word(graph, block->label)->entry)
            continue;
        if (hinted ||
            (has_handler[region->chip] && !graph->processors[region->chip].handlers.enables))
            problem.starts[i].maybe_enabled = all;
        problem.starts[i].inherited = is_overlay(graph, region) ? all : 0;
    }
    Dataflow dataflow = {
        .arena = search->arena, .visit = propagate, .problem = &problem, .graph = graph};
    dataflow_request_all(&dataflow);
    dataflow_solve(&dataflow);
}
