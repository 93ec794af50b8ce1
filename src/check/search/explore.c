/* Finds the nodes, and runs each again until what is known there holds for every path to it.
 *
 * A routine gets nodes of its own for each return address that it is called with. That need shows
 * at its return, as a jump through a variable, and is passed back from node to node. */
#include <string.h>

#include "base/bits.h"
#include "check/search/search.h"

/* A block's nodes are split until it has its share, and at four times that it is given up. */
enum { NODES_PER_BLOCK = 1024, NODES_PER_ITEM = 2, LAST_SHARE = 4, MAX_STRAYS = 6 };
enum { WORK_PER_BLOCK = 3000000, WORK_PER_ITEM = 3000 }; /* in terms that are made or visited */
enum { WORK_PER_VISIT = 32 };                            /* of a node that need not run */

void search_restart(Search *search)
{
    Proof *proof = search->proof;
    *search = (Search){proof, search->items, search->work, .seeds = search->seeds};
    search->node_counts = ARENA_NEW(proof->round, uint32_t, proof->code[OLD].program->blocks.count);
    if (proof->last == NEW || !search->work)
        search->work = ARENA_NEW(proof->arena, uint64_t, proof->code[OLD].program->blocks.count);
    if (!search->items)
        search->items = ARENA_NEW(proof->arena, ItemNotes, proof->code[OLD].program->items.count);
    if (proof->last == OLD)
        return;
    const Code *code = &proof->code[NEW];
    for (uint32_t item = 0; item < code->program->items.count; item++)
        if (code->about[item].source != NO_INDEX && code->items[item].kind == ITEM_INSN &&
            risc_is_jump(code->items[item].insn) && risc_flags_read(code->items[item].insn))
            search->items[code->about[item].source].tested = true;
}

static void enqueue(Search *search, const Node *node, Change change)
{
    uint32_t word = node->index / 64;
    if (change == UNCHANGED)
        return;
    search_notes(search, node)->settled &= change == GROWN;
    VEC_RESERVE(search->proof->round, search->queue, word + 1);
    search->queue.at[word] |= (uint64_t)1 << node->index % 64;
    search->lowest = word < search->lowest ? word : search->lowest;
}

void search_requeue(void *context, Node *node)
{
    if (node->index < ((Search *)context)->notes.count) /* else it is queued as it is adopted */
        enqueue(context, node, UNSETTLED);
}

/* The oldest node comes first, so a loop comes to rest before what follows it is explored. */
static Node *dequeue(Search *search)
{
    for (; search->lowest < search->queue.capacity; search->lowest++) {
        uint64_t *word = &search->queue.at[search->lowest];
        if (*word) {
            Node *node = search->proof->nodes.at[64 * search->lowest + bits_lowest(*word)];
            *word &= *word - 1;
            return node;
        }
    }
    return NULL;
}

static void adopt_new_nodes(Search *search)
{
    Proof *proof = search->proof;
    while (search->notes.count < proof->nodes.count) {
        Node *node = proof->nodes.at[search->notes.count];
        VEC_PUSH(proof->round, search->notes, ARENA_NEW(proof->round, Notes, 1));
        search->node_counts[node->block] += !node->is_entry;
        search_requeue(search, node);
        if (node->is_entry && proof->last == NEW)
            search_sample_entry(search, node);
    }
}

static uint32_t shares_used(const Search *search, uint32_t block)
{
    const Block *at = &search->proof->code[OLD].program->blocks.at[block];
    return search->node_counts[block] / (NODES_PER_BLOCK + NODES_PER_ITEM * (at->end - at->first));
}

bool search_is_exhausted(const Search *search, uint32_t block)
{
    const Block *at = &search->proof->code[OLD].program->blocks.at[block];
    return search->work[block] > WORK_PER_BLOCK + (uint64_t)WORK_PER_ITEM * (at->end - at->first);
}

/* Asks for separate nodes by the code address in the register that `value` comes from. */
static bool split_on(Search *search, Node *node, Term value)
{
    const Terms *terms = &search->proof->terms;
    Notes *notes = search_notes(search, node);
    LinearPart part;
    uint32_t constant;
    if (node->is_entry || !term_is_affine(terms, value, &part, &constant) ||
        term_kind(terms, part.atom) != TERM_VARIABLE)
        return false;
    uint32_t variable = term_node(terms, part.atom)->number;
    uint32_t side = variable / SLOT_COUNT, slot = variable % SLOT_COUNT;
    if (side >= SIDES || slot >= REGISTER_COUNT || notes->split[side] >> slot & 1 ||
        !check_peek(search->proof, part.atom)->points)
        return false;
    search->items[node->item].split[side] |= (RegSet)1 << slot;
    VEC_EACH(Node *, source, notes->sources)
        search_requeue(search, *source);
    notes->superseded = true;
    return true;
}

static bool split_for_jump(Search *search, Node *node)
{
    bool split = false;
    for (const Run *run = node->runs; run <= &node->runs[search->proof->last]; run++)
        if (run->end.kind == END_BRANCH && run->end.next[true] == NO_INDEX &&
            check_outcome(search->proof, run) != 0)
            split |= split_on(search, node, run->end.targets[0]);
    return split;
}

/* NO_TERM when the node that the edge starts from has to be split first. */
static Term key_by_addresses(Search *search, const Edge *edge, const RegSet split[SIDES], Term key)
{
    Proof *proof = search->proof;
    bool again = false;
    for (Side side = OLD; side <= proof->last; side++) {
        for (RegSet left = split[side]; left; left &= left - 1) {
            uint32_t variable = side * SLOT_COUNT + bits_lowest(left);
            Term value = edge->values[variable];
            bool is_address =
                term_is_fixed(&proof->terms, value) && check_peek(proof, value)->points;
            again |= split_on(search, edge->from, value);
            key = check_key(proof, key, variable, is_address ? value : NO_TERM);
        }
    }
    return again ? NO_TERM : key;
}

static Term key_by_loads(Proof *proof, const Node *node)
{
    Term key = proof->terms.zero;
    for (const Carried *load = node->leaving.at; load < node->leaving.at + node->leaving.count;
         load++) {
        uint32_t rest =
            (uint32_t)(uint16_t)load->distance << 16 | (uint32_t)load->anchor << 8 | load->side;
        key = check_key(proof, key, load->item, term_constant(&proof->terms, rest));
    }
    return key;
}

static Node *target_of(Search *search, const Edge *edge)
{
    Proof *proof = search->proof;
    Node *from = edge->from;
    uint32_t item = check_item_at(&proof->code[OLD], edge->position[OLD]);
    uint32_t shares = shares_used(search, proof->code[OLD].items[item].block);
    RegSet split[SIDES] = {search->items[item].split[OLD], search->items[item].split[NEW]};
    Term shared = key_by_loads(proof, from), key = key_by_addresses(search, edge, split, shared);
    if (key == NO_TERM)
        return NULL;
    Node *node = check_node(proof, edge->position, from->in_handler, key, shares == 0);
    if (!node) {
        key = check_key(proof, shared, VARIABLE_COUNT, NO_TERM);
        node = check_node(proof, edge->position, from->in_handler, key,
                          shares < LAST_SHARE || proof->last == OLD);
        split[OLD] = split[NEW] = UINT64_MAX;
    }
    if (!node || node->index < search->notes.count)
        return node;
    adopt_new_nodes(search);
    Notes *notes = search_notes(search, node);
    notes->parent = from;
    memcpy(notes->split, split, sizeof split);
    node->carried = from->leaving;
    if (node->carried.count)
        notes->carried = arena_copy(proof->round, search_notes(search, from)->leaving,
                                    node->carried.count * sizeof(Usage));
    return node;
}

/* True when the target has changed. */
static bool link(Search *search, Edge *edge)
{
    Notes *notes = search_notes(search, edge->to);
    bool first = notes->sources.count == 0, known = false;
    for (uint32_t n = notes->sources.count; n-- > 0 && !known;)
        known = notes->sources.at[n] == edge->from;
    if (!known)
        VEC_PUSH(search->proof->round, notes->sources, edge->from);
    Change change = search_merge(search, edge, first);
    enqueue(search, edge->to, change);
    if (change == RESHAPED && search->proof->last == NEW) {
        search_count_edge(search, edge);
        search_sample_edge(search, edge, false);
    }
    return change != UNCHANGED;
}

static void freshen(Search *search, Node *node)
{
    if (!search_notes(search, node)->fresh)
        VEC_PUSH(search->proof->round, search->fresh, node);
    search_notes(search, node)->fresh = true;
}

static void run_node(Search *search, Node *node)
{
    Proof *proof = search->proof;
    Notes *notes = search_notes(search, node);
    memset(node->peeked, 0, sizeof node->peeked);
    search_run_segment(search);
    if (split_for_jump(search, node))
        return;
    if (proof->last == NEW)
        search_pair_events(search);
    check_match(proof);
    freshen(search, node);
    VEC_EACH(Edge, edge, node->edges)
        edge->to = NULL;
    /* Past a fault it goes on to find others, unless the programs have lost each other. */
    if (notes->strays > (node->failure.reason ? 0 : MAX_STRAYS))
        return;
    VEC_EACH(Edge, edge, node->edges) {
        check_take_edge(proof, edge);
        edge->to = target_of(search, edge);
        /* If its own variables have changed under the segment, that is about to run again. */
        if (notes->superseded || (edge->to && link(search, edge) && edge->to == node))
            return;
    }
    memcpy(notes->consulted, node->peeked, sizeof notes->consulted);
    notes->settled = !(search->queue.at[node->index / 64] >> node->index % 64 & 1);
}

/* Most changes are to registers that a segment only passes on, and then it need not run. */
static void visit(Search *search, Node *node)
{
    Notes *notes = search_notes(search, node);
    bool grown[VARIABLE_COUNT];
    memcpy(grown, notes->grown, sizeof grown);
    memset(notes->grown, 0, sizeof grown);
    check_focus(search->proof, node);
    if (!notes->settled) {
        run_node(search, node);
        return;
    }
    freshen(search, node);
    VEC_EACH(Edge, edge, node->edges)
        if (edge->to)
            enqueue(search, edge->to, search_forward(search, edge, grown));
    search->proof->terms.work += WORK_PER_VISIT;
}

void search_explore(Search *search)
{
    adopt_new_nodes(search);
    for (Node *node; (node = dequeue(search));) {
        uint64_t before = search->proof->terms.work;
        if (!search_notes(search, node)->superseded && !search_is_exhausted(search, node->block))
            visit(search, node);
        search->work[node->block] += search->proof->terms.work - before;
    }
}

void search_count_edges(Search *search)
{
    VEC_EACH(Node *, node, search->proof->nodes)
        VEC_EACH(Edge, edge, (*node)->edges)
            if (edge->to)
                search_count_edge(search, edge);
}
