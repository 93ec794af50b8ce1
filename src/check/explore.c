/* Finds the nodes, and runs each again until what is known there holds for every path to it.
 *
 * A routine gets nodes of its own for each return address that it is called with. That need shows
 * at its return, as a jump through a variable, and is passed back from node to node. */
#include "check/proof.h"

enum { NODES_PER_PLACE = 128, NODES_FOR_SPLITTING = 3000, MAX_STRAYS = 6 };

static Place *place_at(const Proof *proof, uint32_t position)
{
    return &proof->places[check_item_at(&proof->code[OLD], position)];
}

static Node *find_node(const Place *place, const uint32_t position[SIDES], Term context)
{
    Node *node = place->nodes;
    while (node && (node->context != context || node->position[OLD] != position[OLD] ||
                    node->position[NEW] != position[NEW]))
        node = node->sibling;
    return node;
}

static Node *new_node(Proof *proof, Place *place, const uint32_t position[SIDES], Term context)
{
    Node *node = ARENA_NEW(proof->round, Node, 1);
    node->index = proof->nodes.count;
    node->position[OLD] = position[OLD];
    node->position[NEW] = position[NEW];
    node->block = proof->code[OLD].items[place - proof->places].block;
    node->chip = proof->code[OLD].program->blocks.at[node->block].chip;
    node->context = context;
    node->sibling = place->nodes;
    node->queued = true;
    place->nodes = node;
    place->node_count++;
    VEC_PUSH(proof->round, proof->nodes, node);
    return node;
}

static Term extend(Proof *proof, Term context, uint64_t number, Term value)
{
    Term low = term_constant(&proof->terms, (uint32_t)number);
    Term high = term_constant(&proof->terms, (uint32_t)(number >> 32));
    Term both = term_make(&proof->terms, TERM_OPAQUE, OPAQUE_CONTEXT, low, high, NO_TERM);
    return term_make(&proof->terms, TERM_OPAQUE, OPAQUE_CONTEXT, context, both, value);
}

static void taint_entry(const Proof *proof, Node *node)
{
    const World *world = &proof->worlds[node->chip];
    const uint8_t *control = node->in_handler ? world->control_anywhere : world->control_at_exits;
    for (int n = 0; n < REGISTER_COUNT; n++) {
        node->queued |= control[n] != node->variables[n].bounds.control;
        node->variables[n].bounds.control = control[n];
    }
}

void check_add_entry(Proof *proof, uint32_t old_position, uint32_t new_position, bool handler)
{
    uint32_t position[SIDES] = {old_position, new_position};
    Place *place = place_at(proof, old_position);
    Term context = term_constant(&proof->terms, handler);
    if (find_node(place, position, context))
        return;
    Node *node = new_node(proof, place, position, context);
    node->in_handler = handler;
    Chip chip = node->chip;
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++) {
        Variable *variable = &node->variables[slot];
        variable->start = term_leaf(&proof->terms, TERM_VARIABLE, slot);
        variable->bounds =
            slot >= SLOT_Z && slot <= SLOT_BANK ? bounds_range(chip, 0, 1) : bounds_unknown();
        if (slot == SLOT_BANK &&
            (handler || check_address_at(&proof->code[OLD], old_position) == chip_maps[chip].ram))
            variable->start = term_constant(&proof->terms, 0);
        node->variables[SLOT_COUNT + slot] = *variable;
        if (slot == SLOT_TOP || slot == SLOT_HIDATA) /* equal only if the solver asks for it */
            node->variables[SLOT_COUNT + slot].start =
                term_leaf(&proof->terms, TERM_VARIABLE, SLOT_COUNT + slot);
    }
    taint_entry(proof, node);
}

/* Asks for separate nodes by the code address in the register that `value` comes from. */
static bool split_on(Proof *proof, Node *node, Term value)
{
    LinearPart part;
    uint32_t constant;
    if (!term_is_affine(&proof->terms, value, &part, &constant) ||
        term_kind(&proof->terms, part.atom) != TERM_VARIABLE)
        return false;
    uint32_t variable = term_node(&proof->terms, part.atom)->number;
    uint32_t side = variable / SLOT_COUNT, slot = variable % SLOT_COUNT;
    if (side >= SIDES || slot >= REGISTER_COUNT || node->split[side] >> slot & 1)
        return false;
    const Bounds *bounds = &node->variables[variable].bounds;
    if (!bounds->spots && bounds->regions != REGION_LOCAL)
        return false;
    place_at(proof, node->position[OLD])->split[side] |= (RegSet)1 << slot;
    VEC_EACH(Node *, source, node->sources)
        (*source)->queued = true;
    node->superseded = true;
    check_fail(node, node->runs[OLD].end.item, "cannot tell the callers of this code apart");
    return true;
}

static bool split_for_jump(Proof *proof, Node *node)
{
    bool split = false;
    for (const Run *run = node->runs; run < node->runs + SIDES; run++)
        if (run->end.kind == END_BRANCH && run->end.next[true] == NO_INDEX &&
            check_outcome(proof, run) != 0)
            split |= split_on(proof, node, run->end.targets[0]);
    return split;
}

static bool is_code_address(const Proof *proof, Term term)
{
    uint32_t value;
    if (term_is_constant(&proof->terms, term, &value))
        return chip_in_ram(proof->space.chip, value);
    return check_is_fixed(proof, term);
}

/* NO_TERM when the node that the edge starts from has to be split first. */
static Term context_by_addresses(Proof *proof, const Edge *edge, const Place *place, Term context)
{
    bool split = false;
    for (Side side = OLD; side < SIDES; side++) {
        for (uint32_t slot = 0; slot < REGISTER_COUNT && place->split[side] >> slot; slot++) {
            if (!(place->split[side] >> slot & 1))
                continue;
            Term value = edge->values[side * SLOT_COUNT + slot];
            split |= split_on(proof, proof->node, value);
            context = extend(proof, context, side * SLOT_COUNT + slot,
                             is_code_address(proof, value) ? value : NO_TERM);
        }
    }
    return split ? NO_TERM : context;
}

static Term context_by_loads(Proof *proof, const Node *node)
{
    Term context = extend(proof, NO_TERM, node->in_handler, NO_TERM);
    for (uint32_t n = 0; n < node->leaving.count; n++) {
        const Carried *load = &node->leaving.at[n];
        context = extend(proof, context, (uint64_t)load->item << 32 | load->op << 1 | load->side,
                         NO_TERM);
        context = extend(proof, context, (uint64_t)load->anchor << 32 | load->distance, NO_TERM);
    }
    return context;
}

static Node *target_of(Proof *proof, const Edge *edge)
{
    Node *from = proof->node;
    uint32_t position[SIDES];
    for (Side side = OLD; side < SIDES; side++)
        position[side] = from->runs[side].end.next[edge->taken[side]];
    Place *place = place_at(proof, position[OLD]);
    Term shared = context_by_loads(proof, from);
    Term context = context_by_addresses(proof, edge, place, shared);
    if (context == NO_TERM)
        return NULL;
    Node *node = find_node(place, position, context);
    bool crowded = place->node_count > NODES_PER_PLACE || proof->nodes.count > NODES_FOR_SPLITTING;
    if (!node && crowded) {
        context = extend(proof, shared, VARIABLE_COUNT, NO_TERM);
        node = find_node(place, position, context);
    }
    if (node)
        return node;
    node = new_node(proof, place, position, context);
    for (Side side = OLD; side < SIDES; side++)
        node->split[side] = crowded ? UINT64_MAX : place->split[side];
    node->parent = from;
    node->in_handler = from->in_handler;
    node->carried = from->leaving;
    node->scratch = node->defined = UINT64_MAX;
    return node;
}

static RegSet defined_after(const Node *node)
{
    RegSet defined = node->defined;
    VEC_EACH(Executed, step, node->runs[OLD].trace)
        defined |= risc_writes(step->insn);
    return defined;
}

static void link(Proof *proof, const Edge *edge, const int64_t limits[MAX_COUNTERS])
{
    Node *from = proof->node, *to = edge->to;
    bool first = to->sources.count == 0, known = false;
    VEC_EACH(Node *, source, to->sources)
        known |= *source == from;
    if (!known)
        VEC_PUSH(proof->round, to->sources, from);
    /* A hint speaks for the paths through it, and for those that join them. */
    RegSet scratch = (first ? 0 : to->scratch) | from->runs[OLD].scratch;
    RegSet defined = to->defined & (from->in_handler ? defined_after(from) : 0);
    to->queued |= scratch != to->scratch || defined != to->defined;
    to->scratch = scratch;
    to->defined = defined;
    to->queued |= check_merge(proof, edge, limits, first);
}

static void run_node(Proof *proof, Node *node)
{
    node->queued = false;
    if (node->superseded)
        return;
    node->failure.reason = NULL;
    node->goals.count = node->edge_count = node->leaving.count = 0;
    check_focus(proof, node);
    check_run_segment(proof, node);
    if (split_for_jump(proof, node))
        return;
    if (node->strays > MAX_STRAYS)
        check_fail(node, node->runs[OLD].end.item, "the two programs go different ways");
    check_pair_events(proof);
    if (!node->failure.reason)
        check_pair_loads(proof);
    check_pair_endings(proof);
    check_learn(proof);
    if (node->failure.reason) {
        /* Go on to find other faults, unless the programs have lost each other. */
        node->leaving.count = 0;
        node->edge_count = node->strays ? 0 : node->edge_count;
    }
    for (Edge *edge = node->edges; edge < node->edges + node->edge_count; edge++) {
        if (node->runs[OLD].end.next[edge->taken[OLD]] == NO_INDEX)
            continue;
        int64_t limits[MAX_COUNTERS];
        check_take_edge(proof, edge, limits);
        edge->to = target_of(proof, edge);
        if (edge->to)
            link(proof, edge, limits);
        /* Its variables have changed under the segment, which is about to run again. */
        if (!edge->to || (edge->to == node && node->queued))
            return;
    }
}

static void mark_reached(Proof *proof)
{
    VEC(Node *) stack = {0};
    VEC_EACH(Node *, node, proof->nodes) {
        (*node)->reached = !(*node)->parent;
        if ((*node)->reached)
            VEC_PUSH(proof->round, stack, *node);
    }
    while (stack.count) {
        const Node *node = stack.at[--stack.count];
        for (const Edge *edge = node->edges; edge < node->edges + node->edge_count; edge++) {
            if (edge->to && !edge->to->reached) {
                edge->to->reached = true;
                VEC_PUSH(proof->round, stack, edge->to);
            }
        }
    }
}

void check_explore(Proof *proof)
{
    for (bool busy = true; busy && !check_exhausted(proof);) {
        busy = false;
        for (uint32_t n = 0; n < proof->nodes.count && !check_exhausted(proof); n++) {
            Node *node = proof->nodes.at[n];
            if (!node->parent)
                taint_entry(proof, node);
            busy |= node->queued;
            while (node->queued && !check_exhausted(proof))
                run_node(proof, node);
        }
    }
    mark_reached(proof);
}
