/* The steady state of each loop: picks its slowest and quickest paths, and runs them until the
 * pipeline's state repeats. */
#include "lint/stepper.h"

enum {
    MAX_PASSES = 12,
    TAKEN_COST = 3,
    LONGEST_IDLE_LOOP = 12, /* instructions */
    RARE_COST = 1 << 20,    /* outweighs any path */
};

/* A way from one node of a loop to the next. */
typedef struct Hop {
    uint32_t node;
    bool taken;
} Hop;

typedef VEC(Hop) Path;

/* The best way from the head to a node. */
typedef struct Reach {
    uint32_t search; /* the one that this belongs to */
    int64_t score;
    Hop from;
} Reach;

typedef struct Loops {
    Arena *arena;
    Cycles *cycles;
    const Flow *flow;
    uint32_t *rank; /* of each node in flow->order */
    uint32_t *cost; /* of each node, with no jump taken */
    bool *rare;     /* for each item */
    Reach *reach;   /* for each node, and one more for the return to the head */
    uint32_t search;
    int sign; /* 1 for the slowest path, -1 for the quickest */
} Loops;

static void relax(Loops *loops, const FlowLoop *loop, uint32_t from, uint32_t to, bool taken)
{
    const FlowNode *node = &loops->flow->nodes.at[from];
    if (to == loop->head)
        to = loops->flow->nodes.count;
    else if (loops->rank[to] <= loops->rank[from])
        return;
    int64_t score = loops->reach[from].score;
    score += loops->sign * (int64_t)(loops->cost[from] + (taken ? TAKEN_COST : 0));
    if (taken && loops->rare[loops->flow->sites.at[node->jump].item])
        score -= RARE_COST;
    Reach *reach = &loops->reach[to];
    if (reach->search != loops->search || score > reach->score)
        *reach = (Reach){loops->search, score, {from, taken}};
}

static void relax_from(Loops *loops, uint32_t index, uint32_t from)
{
    const FlowLoop *loop = &loops->flow->loops.at[index];
    const FlowNode *node = &loops->flow->nodes.at[from];
    if (loops->reach[from].search != loops->search || !flow_loop_has(loops->flow, index, from))
        return;
    if (node->resume != NO_INDEX)
        relax(loops, loop, from, node->resume, true);
    VEC_EACH(const FlowEdge, edge, node->out)
        if (edge->kind == EDGE_FALL || edge->kind == EDGE_JUMP)
            relax(loops, loop, from, edge->to, edge->kind == EDGE_JUMP);
}

/* The hops come out last first. */
static Path find_path(Loops *loops, uint32_t index, int sign)
{
    const Flow *flow = loops->flow;
    const FlowLoop *loop = &flow->loops.at[index];
    uint32_t last = 0;
    VEC_EACH(const uint32_t, node, loop->nodes)
        last = loops->rank[*node] > last ? loops->rank[*node] : last;
    loops->sign = sign;
    loops->reach[loop->head] = (Reach){.search = ++loops->search};
    for (uint32_t rank = loops->rank[loop->head]; rank <= last; rank++)
        relax_from(loops, index, flow->order[rank]);

    Path path = {0};
    if (loops->reach[flow->nodes.count].search != loops->search)
        return path;
    for (uint32_t node = flow->nodes.count; node != loop->head; node = loops->reach[node].from.node)
        VEC_PUSH(loops->arena, path, loops->reach[node].from);
    return path;
}

typedef struct Pass {
    Pipeline start;
    uint32_t cycles, stalls;
} Pass;

/* One iteration. With `timed`, it is also recorded there. */
static Pass run_pass(Loops *loops, Path path, Watch *watch, TimedLoop *timed)
{
    const Flow *flow = loops->flow;
    Pass pass = {.start = watch->pipeline};
    for (uint32_t i = path.count; i-- > 0;) {
        const FlowNode *node = &flow->nodes.at[path.at[i].node];
        VEC_EACH(const uint32_t, index, node->sites) {
            const Site *site = &flow->sites.at[*index];
            Issue issue;
            bool taken = path.at[i].taken && *index == node->jump;
            unsigned estimate = stepper_step(watch, flow, site, taken, &issue);
            if (timed) {
                uint32_t cycle = pass.cycles + issue.stalled;
                VEC_PUSH(loops->arena, timed->path,
                         stepper_record(loops->arena, site, cycle, &issue, estimate));
                timed->estimate |= (uint8_t)estimate;
            }
            pass.cycles += issue.stalled + issue.work;
            pass.stalls += issue.stalled;
        }
        if (timed && path.at[i].taken && node->resume != NO_INDEX)
            timed->calls = true;
    }
    return pass;
}

/* The mean cycles of the iterations that repeat. With `timed`, also sets its stalls and path. */
static double steady_cycles(Loops *loops, Path path, TimedLoop *timed)
{
    const Flow *flow = loops->flow;
    if (!path.count)
        return 0;
    const FlowNode *head = &flow->nodes.at[path.at[path.count - 1].node];
    Watch watch;
    stepper_start(&watch, flow, &flow->sites.at[head->sites.at[0]], loops->cycles->bus);
    run_pass(loops, path, &watch, NULL);

    Pass passes[MAX_PASSES];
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

static bool has_exit(const Flow *flow, uint32_t loop)
{
    VEC_EACH(const uint32_t, index, flow->loops.at[loop].nodes) {
        const FlowNode *node = &flow->nodes.at[*index];
        VEC_EACH(const FlowEdge, edge, node->out)
            if (!flow_loop_has(flow, loop, edge->to))
                return true;
        if (node->leaves)
            return true;
    }
    return false;
}

static TimedLoop measure_loop(Loops *loops, uint32_t index)
{
    const Flow *flow = loops->flow;
    const FlowLoop *loop = &flow->loops.at[index];
    uint32_t head = flow->sites.at[flow->nodes.at[loop->head].sites.at[0]].item;
    TimedLoop timed = {.head = head,
                       .name = cycles_label_of(flow->program, head),
                       .routine = cycles_routine_of(loops->cycles, head),
                       .parent = loop->parent,
                       .depth = loop->depth,
                       .trips = loop->hinted_trips ? loop->hinted_trips : loop->trips,
                       .inner = true,
                       .polls = loop->polls};
    timed.cycles = steady_cycles(loops, find_path(loops, index, 1), &timed);

    /* The paths were chosen by a rough cost, so the other may prove the slower. */
    Path quickest = find_path(loops, index, -1);
    timed.fastest = steady_cycles(loops, quickest, NULL);
    if (timed.fastest > timed.cycles) {
        timed.fastest = timed.cycles;
        timed.path.count = timed.estimate = 0;
        timed.calls = false;
        timed.cycles = steady_cycles(loops, quickest, &timed);
    }
    timed.idle = timed.path.count <= LONGEST_IDLE_LOOP && (loop->polls || !has_exit(flow, index));
    return timed;
}

static uint32_t node_cost(const Cycles *cycles, const FlowNode *node)
{
    uint32_t cost = 0;
    VEC_EACH(const uint32_t, site, node->sites) {
        uint32_t at = cycles->item_insns[cycles->flow->sites.at[*site].item];
        cost += at == NO_INDEX ? 1U : cycles->insns.at[at].work + cycles->insns.at[at].stalled;
    }
    return cost;
}

void loops_measure(Arena *arena, Cycles *cycles)
{
    const Flow *flow = cycles->flow;
    Loops loops = {.arena = arena,
                   .cycles = cycles,
                   .flow = flow,
                   .rank = ARENA_NEW(arena, uint32_t, flow->nodes.count),
                   .cost = ARENA_NEW(arena, uint32_t, flow->nodes.count),
                   .rare = ARENA_NEW(arena, bool, flow->program->items.count),
                   .reach = ARENA_NEW(arena, Reach, flow->nodes.count + 1)};
    for (uint32_t i = 0; i < flow->nodes.count; i++) {
        loops.rank[flow->order[i]] = i;
        loops.cost[i] = node_cost(cycles, &flow->nodes.at[i]);
    }
    VEC_EACH(const Hint, hint, flow->program->hints)
        if (hint->kind == HINT_RARELY && hint->item != NO_INDEX)
            loops.rare[hint->item] = true;

    for (uint32_t i = 0; i < flow->loops.count; i++) {
        TimedLoop timed = measure_loop(&loops, i);
        VEC_PUSH(arena, cycles->loops, timed);
        if (timed.parent != NO_INDEX)
            cycles->loops.at[timed.parent].inner = false;
    }
}
