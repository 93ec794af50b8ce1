/* The steady state of each loop: picks its slowest and quickest paths, and runs them until the
 * pipeline's state repeats. */
#include "lint/stepper.h"

#include <stdlib.h>

enum {
    MAX_PASSES = 12,
    MOST_LEVELS = 16, /* of loops inside one whose paths are timed */
    TAKEN_COST = 3,
    LONGEST_IDLE_LOOP = 12, /* instructions */
    RARE_COST = 1 << 20,    /* outweighs any path */
};

/* A way from one block of a loop to the next. */
typedef struct Hop {
    uint32_t block;
    bool taken;
} Hop;

typedef VEC(Hop) Path;

/* The best way from the head to a block. */
typedef struct Reach {
    uint32_t search; /* the one that this belongs to */
    int64_t score;
    Hop from;
} Reach;

typedef struct Loops {
    Arena *arena;
    Cycles *cycles;
    const Graph *graph;
    uint32_t *rank;  /* of each block in graph->order */
    uint32_t *ranks; /* room for those of one loop */
    uint32_t *cost;  /* of each block, with no jump taken */
    bool *rare;      /* for each item */
    Reach *reach;    /* for each block, and one more for the return to the head */
    uint32_t search;
    int sign; /* 1 for the slowest path, -1 for the quickest */
} Loops;

static void relax(Loops *loops, const Loop *loop, uint32_t from, uint32_t to, bool taken)
{
    const BasicBlock *block = &loops->graph->blocks.at[from];
    if (to == loop->head)
        to = loops->graph->blocks.count;
    else if (loops->rank[to] <= loops->rank[from])
        return;
    int64_t score = loops->reach[from].score;
    score += loops->sign * (int64_t)(loops->cost[from] + (taken ? TAKEN_COST : 0));
    if (taken && loops->rare[graph_item(loops->graph, &block->insns.at[block_jump(block)])])
        score -= RARE_COST;
    Reach *reach = &loops->reach[to];
    if (reach->search != loops->search || score > reach->score)
        *reach = (Reach){loops->search, score, {from, taken}};
}

static void relax_from(Loops *loops, uint32_t index, uint32_t from)
{
    const Loop *loop = &loops->graph->loops.at[index];
    const BasicBlock *block = &loops->graph->blocks.at[from];
    if (loops->reach[from].search != loops->search)
        return;
    if (block->resume != NO_INDEX)
        relax(loops, loop, from, block->resume, true);
    VEC_EACH(const Edge, edge, block->out)
        if (edge->kind == GOES_ON || edge->kind == GOES_BY_JUMP)
            relax(loops, loop, from, edge->to, edge->kind == GOES_BY_JUMP);
}

static int compare_ranks(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The hops come out last first. */
static Path find_path(Loops *loops, uint32_t index, int sign)
{
    const Graph *graph = loops->graph;
    const Loop *loop = &graph->loops.at[index];
    for (uint32_t i = 0; i < loop->blocks.count; i++)
        loops->ranks[i] = loops->rank[loop->blocks.at[i]];
    qsort(loops->ranks, loop->blocks.count, sizeof(uint32_t), compare_ranks);
    loops->sign = sign;
    loops->reach[loop->head] = (Reach){.search = ++loops->search};
    for (uint32_t i = 0; i < loop->blocks.count; i++)
        relax_from(loops, index, graph->order.at[loops->ranks[i]]);

    Path path = {0};
    if (loops->reach[graph->blocks.count].search != loops->search)
        return path;
    for (uint32_t block = graph->blocks.count; block != loop->head;
         block = loops->reach[block].from.block)
        VEC_PUSH(loops->arena, path, loops->reach[block].from);
    return path;
}

typedef struct LoopPass {
    Pipeline start;
    uint32_t cycles, stalls;
} LoopPass;

/* One iteration. With `timed`, it is also recorded there. */
static LoopPass run_pass(Loops *loops, Path path, Watch *watch, TimedLoop *timed)
{
    const Graph *graph = loops->graph;
    LoopPass pass = {.start = watch->pipeline};
    for (uint32_t i = path.count; i-- > 0;) {
        const BasicBlock *block = &graph->blocks.at[path.at[i].block];
        VEC_EACH(const Insn, insn, block->insns) {
            const Word *word = graph_word(graph, insn->word);
            Issue issue;
            bool taken = path.at[i].taken && insn - block->insns.at == block_jump(block);
            unsigned estimate = stepper_step(watch, graph, word, taken, &issue);
            if (timed) {
                uint32_t cycle = pass.cycles + issue.stalled;
                VEC_PUSH(loops->arena, timed->path,
                         stepper_record(loops->arena, word, cycle, &issue, estimate));
                timed->estimate |= (uint8_t)estimate;
            }
            pass.cycles += issue.stalled + issue.work;
            pass.stalls += issue.stalled;
        }
        if (timed && path.at[i].taken && block->resume != NO_INDEX)
            timed->calls = true;
    }
    return pass;
}

/* The mean cycles of the iterations that repeat. With `timed`, also sets its stalls and path. */
static double steady_cycles(Loops *loops, Path path, TimedLoop *timed)
{
    const Graph *graph = loops->graph;
    if (!path.count)
        return 0;
    const BasicBlock *head = &graph->blocks.at[path.at[path.count - 1].block];
    Watch watch;
    watch_start_at(&watch, graph, graph_word(graph, head->label), loops->cycles->bus);
    run_pass(loops, path, &watch, NULL);

    LoopPass passes[MAX_PASSES];
    unsigned count = 0, first;
    do {
        passes[count++] = run_pass(loops, path, &watch, NULL);
        for (first = 0; first < count && !pipeline_equal(&passes[first].start, &watch.pipeline);)
            first++;
    } while (first == count && count < MAX_PASSES);
    if (first == count)
        first = 0;

    uint32_t cycles = 0, stalls = 0;
    for (unsigned i = first; i < count; i++) {
        cycles += passes[i].cycles;
        stalls += passes[i].stalls;
    }
    if (timed) {
        timed->stalls = (double)stalls / (count - first);
        run_pass(loops, path, &watch, timed);
    }
    return (double)cycles / (count - first);
}

static void time_paths(Loops *loops, uint32_t index, TimedLoop *timed)
{
    timed->cycles = steady_cycles(loops, find_path(loops, index, 1), timed);

    /* The paths were chosen by a rough cost, so the other may prove the slower. */
    Path quickest = find_path(loops, index, -1);
    timed->fastest = steady_cycles(loops, quickest, NULL);
    if (timed->fastest > timed->cycles) {
        timed->fastest = timed->cycles;
        timed->path.count = timed->estimate = 0;
        timed->calls = false;
        timed->cycles = steady_cycles(loops, quickest, timed);
    }
}

static TimedLoop describe_loop(const Cycles *cycles, uint32_t index)
{
    const Graph *graph = cycles->graph;
    const Loop *loop = &graph->loops.at[index];
    uint32_t head = graph_word(graph, graph_block(graph, loop->head)->label)->item;
    return (TimedLoop){.head = head,
                       .name = match_label_name(graph->program, head),
                       .routine = cycles_routine_of(cycles, head),
                       .parent = loop->parent,
                       .depth = loop->depth,
                       .trips = loop->hinted_trips ? loop->hinted_trips : loop->trips,
                       .inner = loop->last == index,
                       .polls = loop->polls};
}

/* Inner loops first. Timing every level of a deep nest would take quadratic time, so an outer one
 * there only gets the sum of its blocks. */
static void time_loops(Loops *loops)
{
    const Graph *graph = loops->graph;
    TimedLoop *all = loops->cycles->loops.at;
    uint32_t *levels = ARENA_NEW(loops->arena, uint32_t, graph->loops.count);
    double *sums = ARENA_NEW(loops->arena, double, graph->loops.count);
    VEC_EACH(const uint32_t, block, graph->order)
        if (graph_block(graph, *block)->loop != NO_INDEX)
            sums[graph_block(graph, *block)->loop] += loops->cost[*block];
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        TimedLoop *timed = &all[i];
        if (levels[i] <= MOST_LEVELS) {
            time_paths(loops, i, timed);
            timed->idle = timed->path.count <= LONGEST_IDLE_LOOP &&
                          (timed->polls || graph_block(graph, graph->loops.at[i].head)->stops);
        } else {
            timed->cycles = timed->fastest = sums[i];
            timed->estimate = ESTIMATE_NESTING;
        }
        if (timed->parent == NO_INDEX)
            continue;
        sums[timed->parent] += sums[i];
        if (levels[timed->parent] <= levels[i])
            levels[timed->parent] = levels[i] + 1;
    }
}

void loops_measure(Arena *arena, Cycles *cycles)
{
    const Graph *graph = cycles->graph;
    Loops loops = {.arena = arena,
                   .cycles = cycles,
                   .graph = graph,
                   .rank = ARENA_NEW(arena, uint32_t, graph->blocks.count),
                   .ranks = ARENA_NEW(arena, uint32_t, graph->blocks.count),
                   .cost = ARENA_NEW(arena, uint32_t, graph->blocks.count),
                   .rare = ARENA_NEW(arena, bool, graph->program->items.count),
                   .reach = ARENA_NEW(arena, Reach, graph->blocks.count + 1)};
    for (uint32_t i = 0; i < graph->order.count; i++) {
        uint32_t block = graph->order.at[i];
        loops.rank[block] = i;
        loops.cost[block] = cycles_of_block(cycles, graph_block(graph, block));
    }
    VEC_EACH(const Hint, hint, graph->program->hints)
        if (hint->kind == HINT_RARELY && hint->item != NO_INDEX)
            loops.rare[hint->item] = true;

    for (uint32_t i = 0; i < graph->loops.count; i++)
        VEC_PUSH(arena, cycles->loops, describe_loop(cycles, i));
    time_loops(&loops);
    VEC_EACH(const TimedLoop, loop, cycles->loops) {
        cycles->items[loop->head].loop = loop;
        for (uint32_t i = 0; loop->inner && i < loop->path.count; i++)
            cycles->items[loop->path.at[i].item].steady = &loop->path.at[i];
    }
}
