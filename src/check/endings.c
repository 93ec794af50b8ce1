/* Matches the ways in which the two programs end a segment, and lists where they go on. */
#include <string.h>

#include "check/proof.h"

enum { STOP_SHADOW = 2, INDEXED_STOP_SHADOW = 3 };

static const Executed *last_step(const Run *run)
{
    return &run->trace.at[run->trace.count - 1];
}

static void leave(Proof *proof)
{
    const Run *runs = proof->node->runs;
    check_leave(proof, runs[OLD].slots, runs[NEW].slots, runs[OLD].scratch, runs[OLD].end.item);
    check_settle_loads(proof);
}

static void same_target(Proof *proof, int index)
{
    const Run *runs = proof->node->runs;
    Term old = runs[OLD].end.targets[index], now = runs[NEW].end.targets[index];
    check_add_goal(proof, old, now, runs[OLD].end.item, "target");
    if (old != NO_TERM)
        check_use(proof, old, now, PLACE_JUMPED_TO, 0);
}

static bool decode_next(const Code *code, uint32_t *position, RiscInsn *insn)
{
    uint32_t item = check_item_at(code, *position);
    if (code->items[item].kind != ITEM_INSN || !check_decode(code, item, *position, insn))
        return false;
    *position += risc_size(*insn);
    return true;
}

/* Whether unlabelled code follows the nops from here on. */
static bool code_follows(const Code *code, uint32_t position)
{
    uint32_t item = check_item_at(code, position);
    if (item > 0 && code->items[item - 1].kind == ITEM_LABEL)
        return false;
    while (code->items[item].kind == ITEM_INSN && code->items[item].insn.op == RISC_NOP)
        item++;
    return code->items[item].kind == ITEM_INSN;
}

/* Instructions issue until the store is served, so those up to the first that does anything stay.
 */
static bool same_shadow(const Proof *proof, const Executed *store, uint32_t old, uint32_t now)
{
    uint32_t shadow = risc_is_indexed(store->insn) ? INDEXED_STOP_SHADOW : STOP_SHADOW;
    if (old == NO_INDEX || now == NO_INDEX)
        return old == now;
    RiscInsn a, b;
    for (uint32_t n = 0; n < shadow && decode_next(&proof->code[OLD], &old, &a); n++) {
        if (!decode_next(&proof->code[NEW], &now, &b) || !check_same_form(a, b))
            return false;
        if (a.op != RISC_NOP && !risc_is_indexed(store->insn))
            break;
    }
    return true;
}

static void pair_stops(Proof *proof)
{
    Node *node = proof->node;
    const Run *old = &node->runs[OLD], *now = &node->runs[NEW];
    const Executed *store = last_step(old);
    check_settle_loads(proof);
    bool same = store->in_slot == last_step(now)->in_slot;
    if (same && store->in_slot)
        same = check_same_form(store[-1].insn, last_step(now)[-1].insn) &&
               same_shadow(proof, store, old->end.next[true], now->end.next[true]);
    if (!store->in_slot || risc_flags_read(store[-1].insn))
        same = same && same_shadow(proof, store, old->position, now->position);
    if (!same)
        check_fail(node, store->item, "the instructions behind a stop have changed");
    /* The processor may be started again where it stopped. */
    else if (!store->in_slot && code_follows(&proof->code[OLD], old->position))
        check_add_entry(proof, old->position, now->position, false);
}

static void pair_block_ends(Proof *proof)
{
    const Run *runs = proof->node->runs;
    uint32_t item = runs[OLD].end.item;
    const Block *old = check_block_of(&proof->code[OLD], item);
    const Block *now = check_block_of(&proof->code[NEW], runs[NEW].end.item);
    bool same =
        proof->code[OLD].items[item].block == proof->code[NEW].items[runs[NEW].end.item].block;
    VEC_EACH(Block, next, proof->code[OLD].program->blocks)
        if (old->has_origin && next->has_origin && next->address == old->address + old->size)
            same &= old->size == now->size;
    if (!same)
        check_fail(proof->node, item, "the code runs off its end into another place");
    leave(proof);
}

static void pair_obscure_jumps(Proof *proof)
{
    const Run *runs = proof->node->runs;
    const Ending *old = &runs[OLD].end, *now = &runs[NEW].end;
    if (!check_same_form(old->jump, now->jump) ||
        !check_same_form(last_step(&runs[OLD])->insn, last_step(&runs[NEW])->insn))
        check_fail(proof->node, old->item, "a jump without a sound delay slot has changed");
    check_add_goal(proof, old->condition, now->condition, old->item, "condition");
    for (int n = 0; n < END_TARGETS; n++)
        same_target(proof, n);
    leave(proof);
}

/* Whether the conditions are each other's opposite, as `eq` and `ne` are. */
static bool are_opposed(RiscInsn a, RiscInsn b)
{
    enum { WANTS_CLEAR = 5, WANTS_SET = 10 };
    return (!(a.dst & WANTS_CLEAR) && !(b.dst & WANTS_SET)) ||
           (!(a.dst & WANTS_SET) && !(b.dst & WANTS_CLEAR));
}

static Term not_a_counter(void *context, Term leaf)
{
    Proof *proof = context;
    const TermNode *node = term_node(&proof->terms, leaf);
    bool counter = node->kind == TERM_VARIABLE && node->number >= FIRST_COUNTER;
    return counter ? term_constant(&proof->terms, 0) : leaf;
}

static bool only_counts(Proof *proof, Term condition)
{
    term_begin_substitution(&proof->terms);
    Term rest = term_substitute(&proof->terms, condition, not_a_counter, proof);
    return rest != condition && term_kind(&proof->terms, rest) == TERM_CONSTANT;
}

static void add_edge(Proof *proof, bool old, bool now, bool one_sided)
{
    Node *node = proof->node;
    Edge *edge = &node->edges[node->edge_count];
    edge->to = NULL;
    edge->taken[OLD] = old;
    edge->taken[NEW] = now;
    edge->one_sided = one_sided;
    bool leaves = node->runs[OLD].end.next[old] == NO_INDEX;
    if (leaves != (node->runs[NEW].end.next[now] == NO_INDEX)) {
        check_fail(node, node->runs[OLD].end.item, "only one of the two jumps has a known target");
        return;
    }
    node->edge_count++;
    if (leaves) {
        same_target(proof, 0);
        leave(proof);
    }
}

static void pair_branches(Proof *proof)
{
    const Run *runs = proof->node->runs;
    const Ending *old = &runs[OLD].end, *now = &runs[NEW].end;
    int a = check_outcome(proof, &runs[OLD]), b = check_outcome(proof, &runs[NEW]);
    if (a >= 0 && b >= 0) {
        add_edge(proof, a, b, false);
        return;
    }
    /* A loop whose last turn is peeled decides what the source has yet to. */
    if ((a >= 0 || b >= 0) && only_counts(proof, old->condition) &&
        only_counts(proof, now->condition)) {
        for (int taken = 0; taken < 2; taken++)
            add_edge(proof, a < 0 ? taken : a, b < 0 ? taken : b, true);
        return;
    }
    bool opposed = are_opposed(old->jump, now->jump);
    Term condition = opposed ? term_not(&proof->terms, now->condition) : now->condition;
    check_add_goal(proof, old->condition, condition, old->item, "condition");
    for (int taken = 0; taken < 2; taken++)
        if (a != !taken && b != !(taken ^ opposed))
            add_edge(proof, taken, taken ^ opposed, false);
}

void check_pair_endings(Proof *proof)
{
    Node *node = proof->node;
    const Ending *old = &node->runs[OLD].end;
    if (old->kind != node->runs[NEW].end.kind)
        check_fail(node, old->item, "the two programs go different ways");
    else if (old->kind == END_BRANCH)
        pair_branches(proof);
    else if (old->kind == END_STOP)
        pair_stops(proof);
    else if (old->kind == END_BLOCK)
        pair_block_ends(proof);
    else
        pair_obscure_jumps(proof);
}

typedef struct Counting {
    const Terms *terms;
    const Edge *edge;
} Counting;

static Term known_count(void *context, Term leaf)
{
    const Counting *counting = context;
    const TermNode *node = term_node(counting->terms, leaf);
    if (node->kind != TERM_VARIABLE || node->number < FIRST_COUNTER)
        return leaf;
    return counting->edge->counts[node->number - FIRST_COUNTER];
}

Term check_with_counts(Proof *proof, const Edge *edge, Term term)
{
    Counting counting = {&proof->terms, edge};
    term_begin_substitution(&proof->terms);
    return term_substitute(&proof->terms, term, known_count, &counting);
}

static void find_counts(Proof *proof, Edge *edge)
{
    memset(edge->counts, 0, sizeof edge->counts);
    edge->counted = false;
    for (uint32_t n = 0; n < MAX_COUNTERS; n++) {
        Bounds count =
            check_bounds(proof, term_leaf(&proof->terms, TERM_VARIABLE, FIRST_COUNTER + n));
        if (bounds_is_exact(&count) && count.regions) { /* an unused counter is all zeros */
            edge->counts[n] = term_constant(&proof->terms, (uint32_t)count.low);
            edge->counted = true;
        }
    }
}

void check_take_edge(Proof *proof, Edge *edge, int64_t limits[MAX_COUNTERS])
{
    Node *node = proof->node;
    Term conditions[SIDES] = {node->runs[OLD].end.condition, node->runs[NEW].end.condition};
    memcpy(limits, node->limits, sizeof node->limits);
    check_focus(proof, node);
    check_assume(proof, conditions, edge->taken, limits);
    memset(edge->values, 0, sizeof edge->values);
    for (Side side = OLD; side < SIDES; side++)
        memcpy(edge->values + side * SLOT_COUNT, node->runs[side].slots, SLOT_COUNT * sizeof(Term));
    memcpy(edge->values + FIRST_CARRIED, node->leaving_values,
           2 * node->leaving.count * sizeof(Term));
    find_counts(proof, edge);
    for (int n = 0; edge->one_sided && edge->counted && n < FIRST_COUNTER; n++)
        edge->values[n] = check_with_counts(proof, edge, edge->values[n]);
}
