/* Turns the solved states into nodes and edges, and tells calls and returns from other jumps. */
#include <string.h>

#include "flow/analysis.h"

static void add_edge(Analysis *analysis, EdgeKind kind, uint32_t from, uint32_t to)
{
    VEC_PUSH(analysis->arena, analysis->flow->nodes.at[from].out, (FlowEdge){kind, from, to});
}

/* A leader where no instruction can be read has no node: control that gets there leaves. */
static void build_nodes(Analysis *analysis, uint32_t *node_at, uint32_t *falls_to)
{
    Flow *flow = analysis->flow;
    uint32_t leaders = 0;
    for (uint32_t site = 0; site < flow->sites.count; site++)
        leaders += analysis->work[site].state != NULL;
    analysis->after = ARENA_NEW(analysis->arena, FlowState, leaders);
    analysis->recording = true;
    for (uint32_t site = 0; site < flow->sites.count; site++) {
        uint32_t index = flow->nodes.count;
        FlowNode node = {.state = analysis->work[site].state,
                         .jump = NO_INDEX,
                         .resume = NO_INDEX,
                         .loop = NO_INDEX};
        node_at[site] = NO_INDEX;
        if (node.state)
            falls_to[index] = solve_node(analysis, site, &node, &analysis->after[index]);
        if (!node.sites.count)
            continue;
        node_at[site] = index;
        VEC_EACH(const uint32_t, member, node.sites)
            site_at(analysis, *member)->node = index;
        VEC_PUSH(analysis->arena, flow->nodes, node);
    }
    analysis->recording = false;
}

static void connect(Analysis *analysis, EdgeKind kind, uint32_t from, uint32_t to)
{
    if (to == NO_INDEX)
        analysis->flow->nodes.at[from].leaves = true;
    else
        add_edge(analysis, kind, from, to);
}

void graph_reach(const Flow *flow, uint32_t from, bool *marks, uint32_t *stack)
{
    uint32_t depth = 0;
    stack[depth++] = from;
    marks[from] = true;
    while (depth) {
        const FlowNode *node = &flow->nodes.at[stack[--depth]];
        for (uint32_t i = 0; i <= node->out.count; i++) {
            bool edge = i < node->out.count;
            uint32_t to = edge ? node->out.at[i].to : node->resume;
            if (to != NO_INDEX && !marks[to] && !(edge && node->out.at[i].kind == EDGE_RETURN)) {
                marks[to] = true;
                stack[depth++] = to;
            }
        }
    }
}

/* A jump that leaves the address after it in a register is a call, unless that address is just the
 * way out of a loop or the other arm of a test: then the code before the jump goes there too. */
static bool is_call(const Analysis *analysis, uint32_t caller, bool *marks, uint32_t *stack)
{
    const Flow *flow = analysis->flow;
    const FlowNode *node = &flow->nodes.at[caller];
    memset(marks, 0, flow->nodes.count * sizeof *marks);
    VEC_EACH(const FlowEdge, edge, node->out)
        if (edge->kind != EDGE_FALL && edge->kind != EDGE_RETURN && !marks[edge->to])
            graph_reach(flow, edge->to, marks, stack);
    VEC_EACH(const FlowEdge, edge, flow->nodes.at[node->resume].in) {
        const FlowNode *from = &flow->nodes.at[edge->from];
        bool relative = from->jump != NO_INDEX && site_at(analysis, from->jump)->insn.op == RISC_JR;
        if (edge->kind == EDGE_RETURN && marks[edge->from] && !relative)
            return !marks[caller];
    }
    return !marks[caller] && site_at(analysis, flow->nodes.at[node->resume].sites.at[0])->entry;
}

static void list_predecessors(Analysis *analysis)
{
    Flow *flow = analysis->flow;
    VEC_EACH(FlowNode, node, flow->nodes)
        node->in.count = 0;
    VEC_EACH(const FlowNode, node, flow->nodes)
        VEC_EACH(const FlowEdge, edge, node->out)
            VEC_PUSH(analysis->arena, flow->nodes.at[edge->to].in, *edge);
}

/* Labels the edges from the nodes' present `resume`. A jump to where a call resumes is a return if
 * it goes through a register and does not start a loop there. */
static void label_edges(Analysis *analysis, bool *resumed)
{
    Flow *flow = analysis->flow;
    memset(resumed, 0, flow->nodes.count * sizeof *resumed);
    VEC_EACH(const FlowNode, node, flow->nodes)
        if (node->resume != NO_INDEX)
            resumed[node->resume] = true;
    VEC_EACH(const FlowNode, node, flow->nodes) {
        VEC_EACH(FlowEdge, edge, node->out) {
            if (edge->kind == EDGE_FALL)
                continue;
            RiscInsn jump = site_at(analysis, node->sites.at[node->sites.count - 1])->insn;
            if (node->jump != NO_INDEX)
                jump = site_at(analysis, node->jump)->insn;
            bool loops = risc_flags_read(jump) && edge->to <= edge->from && node->out.count == 2;
            bool returns = resumed[edge->to] && jump.op == RISC_JUMP && !loops;
            edge->kind = node->resume != NO_INDEX ? EDGE_CALL : returns ? EDGE_RETURN : EDGE_JUMP;
        }
    }
    list_predecessors(analysis);
}

/* A jump to where several calls resume is their return, even if a register still names the code
 * behind it. */
static bool returns_to_several(const FlowNode *node, const bool *resumed)
{
    uint32_t returns = 0;
    VEC_EACH(const FlowEdge, edge, node->out)
        returns += edge->kind != EDGE_FALL && resumed[edge->to];
    return returns > 1;
}

static void find_calls(Analysis *analysis, const uint32_t *node_at)
{
    Flow *flow = analysis->flow;
    uint32_t count = flow->nodes.count;
    bool *marks = ARENA_NEW(analysis->arena, bool, count);
    bool *calls = ARENA_NEW(analysis->arena, bool, count);
    uint32_t *stack = ARENA_NEW(analysis->arena, uint32_t, count);
    VEC_EACH(FlowNode, node, flow->nodes)
        if (node->jump != NO_INDEX && analysis->work[node->jump].link)
            node->resume = node_at[analysis->work[node->jump].link];
    label_edges(analysis, marks);
    VEC_EACH(FlowNode, node, flow->nodes)
        if (returns_to_several(node, marks))
            node->resume = NO_INDEX;
    label_edges(analysis, marks);
    for (uint32_t i = 0; i < count; i++)
        calls[i] = flow->nodes.at[i].resume != NO_INDEX && is_call(analysis, i, marks, stack);
    for (uint32_t i = 0; i < count; i++)
        if (!calls[i])
            flow->nodes.at[i].resume = NO_INDEX;
    label_edges(analysis, marks);
}

void graph_build(Analysis *analysis)
{
    Flow *flow = analysis->flow;
    uint32_t *node_at = ARENA_NEW(analysis->arena, uint32_t, flow->sites.count);
    uint32_t *falls_to = ARENA_NEW(analysis->arena, uint32_t, flow->sites.count);
    build_nodes(analysis, node_at, falls_to);
    for (uint32_t i = 0; i < flow->nodes.count; i++) {
        uint32_t jump = flow->nodes.at[i].jump;
        if (falls_to[i] != NO_INDEX)
            connect(analysis, EDGE_FALL, i, node_at[falls_to[i]]);
        if (jump == NO_INDEX)
            continue;
        PlaceSet targets = places_list(analysis, analysis->work[jump].targets);
        for (uint32_t k = 0; k < targets.count; k++)
            connect(analysis, EDGE_JUMP, i, node_at[targets.sites[k]]);
    }
    find_calls(analysis, node_at);
}
