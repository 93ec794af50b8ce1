/* All in integers, so that every machine makes the same choices. */
#include "opt/weights.h"

#include "opt/code.h"

enum {
    USUAL_TRIPS = 10,
    POLLING_TRIPS = 2, /* waiting faster gains nothing */
    MOST_TRIPS = 256,
    CALL_DEPTH = 5,  /* that weights are carried through */
    CERTAIN = 65536, /* as a probability */
    RARE = CERTAIN / 32,
};

#define MOST_WEIGHT ((uint64_t)1 << 34)

uint32_t weights_trips(const FlowLoop *loop)
{
    uint32_t trips = loop->hinted_trips ? loop->hinted_trips : loop->trips;
    if (!trips)
        return loop->polls && loop->nodes.count == 1 ? POLLING_TRIPS : USUAL_TRIPS;
    return trips < MOST_TRIPS ? trips : MOST_TRIPS;
}

static uint64_t bounded(uint64_t weight)
{
    return weight < WEIGHT_ONCE / 8 ? WEIGHT_ONCE / 8 : weight > MOST_WEIGHT ? MOST_WEIGHT : weight;
}

static bool is_rare(const Flow *flow, uint32_t jump)
{
    VEC_EACH(const Hint, hint, flow->program->hints)
        if (hint->kind == HINT_RARELY && hint->item == flow->sites.at[jump].item)
            return true;
    return false;
}

static bool exits(const Flow *flow, const FlowEdge *edge)
{
    uint32_t loop = flow->nodes.at[edge->from].loop;
    return loop != NO_INDEX && edge->kind != EDGE_CALL && !flow_loop_has(flow, loop, edge->to);
}

static uint32_t chance_taken(const Flow *flow, const FlowNode *node)
{
    if (node->jump == NO_INDEX)
        return 0;
    if (!node->out.count || node->out.at[0].kind != EDGE_FALL)
        return CERTAIN;
    if (is_rare(flow, node->jump))
        return RARE;
    bool fall_exits = exits(flow, &node->out.at[0]);
    if (node->out.count == 1 || fall_exits == exits(flow, &node->out.at[1]))
        return CERTAIN / 2;
    uint32_t leaving = CERTAIN / weights_trips(&flow->loops.at[node->loop]);
    return fall_exits ? CERTAIN - leaving : leaving;
}

static void share_out(const Flow *flow, const Weights *weights, uint32_t index, uint32_t chance)
{
    const FlowNode *node = &flow->nodes.at[index];
    uint64_t taken = weights->nodes[index] * chance / CERTAIN, claims = 0;
    VEC_EACH(const FlowEdge, edge, node->out)
        if (edge->kind != EDGE_FALL)
            claims += edge->kind == EDGE_RETURN ? weights->nodes[edge->to] : WEIGHT_ONCE;
    for (uint32_t k = 0; k < node->out.count; k++) {
        const FlowEdge *edge = &node->out.at[k];
        uint64_t claim = edge->kind == EDGE_RETURN ? weights->nodes[edge->to] : WEIGHT_ONCE;
        weights->edges[index][k] =
            1 + (edge->kind == EDGE_FALL ? weights->nodes[index] - taken
                                         : taken * (claim * CERTAIN / (claims + 1)) / CERTAIN);
    }
}

static uint64_t inflow(const Flow *flow, const Weights *weights, uint32_t index)
{
    const FlowNode *node = &flow->nodes.at[index];
    bool head = node->loop != NO_INDEX && flow->loops.at[node->loop].head == index;
    uint64_t sum = flow->sites.at[node->sites.at[0]].entry ? WEIGHT_ONCE : 0;
    VEC_EACH(const FlowEdge, edge, node->in) {
        const FlowNode *from = &flow->nodes.at[edge->from];
        if (edge->kind == EDGE_RETURN ||
            (head && edge->kind != EDGE_CALL && flow_loop_has(flow, node->loop, edge->from)))
            continue;
        for (uint32_t k = 0; k < from->out.count; k++)
            if (from->out.at[k].to == index && from->out.at[k].kind == edge->kind)
                sum += weights->edges[edge->from][k];
    }
    if (index && flow->nodes.at[index - 1].resume == index &&
        !(head && flow_loop_has(flow, node->loop, index - 1)))
        sum += weights->nodes[index - 1];
    return head ? bounded(sum) * weights_trips(&flow->loops.at[node->loop]) : sum;
}

/* Counts of instructions give the edges exactly where one side has no other way in. */
static uint32_t chance_in_profile(const Flow *flow, const Weights *weights, uint32_t index)
{
    const FlowNode *node = &flow->nodes.at[index];
    for (uint32_t k = 0; node->out.count == 2 && node->out.at[0].kind == EDGE_FALL && k < 2; k++) {
        uint32_t to = node->out.at[k].to;
        if (flow->nodes.at[to].in.count == 1 && weights->nodes[to] <= weights->nodes[index]) {
            uint32_t chance = (uint32_t)(weights->nodes[to] * CERTAIN / weights->nodes[index]);
            return k ? chance : CERTAIN - chance;
        }
    }
    return chance_taken(flow, node);
}

Weights weights_estimate(Arena *arena, const Flow *flow, const uint64_t *profile)
{
    uint32_t count = flow->nodes.count;
    Weights weights = {ARENA_NEW(arena, uint64_t, count), ARENA_NEW(arena, uint64_t *, count)};
    for (uint32_t i = 0; i < count; i++) {
        const FlowNode *node = &flow->nodes.at[i];
        uint64_t runs = profile ? profile[flow->sites.at[node->sites.at[0]].item] : 0;
        weights.edges[i] = ARENA_NEW(arena, uint64_t, node->out.count);
        weights.nodes[i] = bounded(runs < MOST_WEIGHT ? runs * WEIGHT_ONCE : runs);
    }
    for (int pass = 0; pass < (profile ? 1 : CALL_DEPTH); pass++) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t node = flow->order[i];
            if (!profile)
                weights.nodes[node] = bounded(inflow(flow, &weights, node));
            share_out(flow, &weights, node,
                      profile ? chance_in_profile(flow, &weights, node)
                              : chance_taken(flow, &flow->nodes.at[node]));
        }
    }
    return weights;
}
