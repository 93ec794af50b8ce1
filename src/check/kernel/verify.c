/* Keeps the nodes, and checks the certificate that the search has left in them. */
#include <string.h>

#include "check/kernel/proof.h"

enum { REFUSALS_PER_BLOCK = 256 };

void check_refuse(Proof *proof, uint32_t item, const char *reason)
{
    const Item *items = proof->code[OLD].items;
    uint32_t neighbours = 0;
    VEC_EACH(Refusal, refusal, proof->verdict.refusals)
        if (refusal->item == item ||
            (items[refusal->item].block == items[item].block && ++neighbours == REFUSALS_PER_BLOCK))
            return;
    VEC_PUSH(proof->results, proof->verdict.refusals, (Refusal){item, reason});
}

void check_doubt(Proof *proof, uint32_t item, const char *kind, const char *text)
{
    VEC_PUSH(proof->results, proof->verdict.assumed, (Assumed){kind, item, text});
}

void check_fail(Proof *proof, uint32_t item, const char *reason)
{
    if (!proof->node->failure.reason)
        proof->node->failure = (Refusal){item, reason};
}

void check_add_goal(Proof *proof, Term old, Term now, uint32_t item, const char *what)
{
    if (old == now)
        return;
    if (old == NO_TERM || now == NO_TERM)
        check_fail(proof, item, "an instruction that must stay has changed");
    else
        VEC_PUSH(proof->round, proof->node->goals, (Goal){old, now, item, what, false});
}

Term check_key(Proof *proof, Term list, uint32_t number, Term value)
{
    Terms *terms = &proof->terms;
    return term_make(terms, TERM_OPAQUE, OPAQUE_KEY, list, term_constant(terms, number), value);
}

Node *check_node(Proof *proof, const uint32_t position[SIDES], bool in_handler, Term key,
                 bool create)
{
    key = check_key(proof, key, position[OLD], term_constant(&proof->terms, position[NEW]));
    key = check_key(proof, key, in_handler, NO_TERM);
    VEC_RESERVE(proof->round, proof->named, key + 1);
    if (proof->named.at[key] || !create)
        return proof->named.at[key];
    Node *node = proof->named.at[key] = ARENA_NEW(proof->round, Node, 1);
    node->index = proof->nodes.count;
    memcpy(node->position, position, sizeof node->position);
    node->item = check_item_at(&proof->code[OLD], position[OLD]);
    node->block = proof->code[OLD].items[node->item].block;
    node->chip = check_block_of(&proof->code[OLD], node->item)->chip;
    node->in_handler = in_handler;
    VEC_PUSH(proof->round, proof->nodes, node);
    return node;
}

void check_add_entry(Proof *proof, const uint32_t position[SIDES], bool in_handler, bool in_bank_0)
{
    static const Bounds truth = {
        .high = 1, .zeros = UINT32_MAX - 1, .enables = 1, .regions = REGION_MAIN};
    Node *node = check_node(proof, position, in_handler, NO_TERM, true);
    if (node->is_entry)
        return;
    node->is_entry = true;
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++) {
        node->start[slot] = term_variable(slot);
        node->bounds[slot] = slot < REGISTER_COUNT
                                 ? &proof->facts[node->chip].inherited[in_handler][slot]
                             : slot <= SLOT_ARMED ? &truth
                                                  : &bounds_unknown;
    }
    bool boots = check_address_at(&proof->code[OLD], position[OLD]) == chip_maps[node->chip].ram;
    node->start[SLOT_ARMED] = term_constant(&proof->terms, !boots);
    if (in_bank_0)
        node->start[SLOT_BANK] = proof->terms.zero;
    if (proof->last == NEW)
        memcpy(node->start + SLOT_COUNT, node->start, SLOT_COUNT * sizeof(Term));
}

void check_match(Proof *proof)
{
    Node *node = proof->node;
    node->failure.reason = NULL;
    node->goals.count = node->edges.count = node->leaving.count = 0;
    node->leaves = false;
    if (proof->last == NEW)
        check_match_events(proof);
    check_match_endings(proof);
    if (proof->terms.too_deep)
        check_fail(proof, node->item, "the proof takes too much work");
    proof->terms.too_deep = false;
    if (node->failure.reason) /* it is refused; the search goes on only to find other faults */
        node->leaving.count = 0;
}

static void replay(Proof *proof, Side side)
{
    Run *run = &proof->node->runs[side];
    uint32_t passes = run->passes, length = run->cut ? run->trace.count : UINT32_MAX;
    check_start_run(proof, side);
    while (run->trace.count < length)
        if (!check_step(proof, run) && (run->passes == passes || !check_pass(proof, run)))
            return;
    check_cut(proof, run);
}

static bool same_loads(const CarriedList *a, const CarriedList *b)
{
    return a->count == b->count && !memcmp(a->at, b->at, a->count * sizeof *a->at);
}

/* Whether all that the edge's target takes for granted holds for the values that it brings. */
static bool is_covered(Proof *proof, Edge *edge)
{
    const Node *to = edge->to;
    if (!to || !to->reached || to->is_entry || to->in_handler != edge->from->in_handler ||
        memcmp(to->position, edge->position, sizeof to->position) != 0 ||
        !same_loads(&to->carried, &edge->from->leaving))
        return false;
    check_take_edge(proof, edge);
    for (uint32_t n = 0; n < VARIABLE_COUNT; n++) {
        Term start = to->start[n], value = edge->values[n];
        if (start == NO_TERM || value == NO_TERM) {
            if (start != value)
                return false;
            continue;
        }
        if (start == term_variable(n)
                ? !bounds_cover(to->bounds[n], check_peek(proof, value))
                : term_has_local(&proof->terms, start) ||
                      term_instantiate(&proof->terms, start, edge->values) != value)
            return false;
    }
    return true;
}

/* Each program must take a step, or one could loop for ever while the other waits. Returns false if
 * an edge that is not covered is the node's only fault. */
static bool verify_node(Proof *proof, Node *node)
{
    check_focus(proof, node);
    for (Side side = OLD; side <= proof->last; side++)
        replay(proof, side);
    check_match(proof);
    for (Side side = OLD; side <= proof->last && node->edges.count; side++)
        if (!node->runs[side].trace.count)
            check_fail(proof, node->item, "the two programs go different ways");
    bool failed = node->failure.reason;
    VEC_EACH(Edge, edge, node->edges) {
        if (!is_covered(proof, edge)) {
            edge->to = NULL;
            check_fail(proof, node->runs[OLD].end.item,
                       "the proof takes too much work, or loses its way");
        }
    }
    return failed || !node->failure.reason;
}

/* A load counts as plain RAM by the hint of the one that it claims to be only if it is ever paired.
 */
static void verify_claims(Proof *proof, Node *node)
{
    check_focus(proof, node);
    VEC_EACH(Event, event, node->runs[NEW].events)
        if (event->kind == EVENT_LOAD && (event->hinted != REGION_ANY || event->unshared) &&
            !proof->code[NEW].about[event->item].paired)
            check_fail(proof, proof->code[NEW].about[event->item].near,
                       "a load that may not be plain RAM is added or speculated");
}

void check_trace(Proof *proof)
{
    VEC(Node *) reached = {0};
    VEC_EACH(Node *, node, proof->nodes) {
        (*node)->inlets.count = 0;
        (*node)->reached = (*node)->is_entry;
        if ((*node)->reached)
            VEC_PUSH(proof->round, reached, *node);
    }
    for (uint32_t n = 0; n < reached.count; n++) {
        VEC_EACH(Edge, edge, reached.at[n]->edges) {
            if (!edge->to)
                continue;
            VEC_PUSH(proof->round, edge->to->inlets, edge);
            if (!edge->to->reached)
                VEC_PUSH(proof->round, reached, edge->to);
            edge->to->reached = true;
        }
    }
}

uint32_t check_verify(Proof *proof, void (*loose)(void *context, Node *node), void *context)
{
    uint32_t faults = 0;
    check_trace(proof);
    VEC_EACH(Node *, node, proof->nodes) {
        if ((*node)->reached && !verify_node(proof, *node)) {
            loose(context, *node);
            faults++;
        }
    }
    check_trace(proof); /* it now follows only covered edges, which end at verified nodes */
    VEC_EACH(Node *, node, proof->nodes)
        if ((*node)->reached && proof->last == NEW)
            verify_claims(proof, *node);
    return faults;
}
