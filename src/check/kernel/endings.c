/* Matches the ways in which the two programs end a segment, and lists where they go on. */
#include <string.h>

#include "check/kernel/proof.h"
#include "timing/numbers.h"

static const Run *new_run(const Proof *proof)
{
    return &proof->node->runs[proof->last];
}

static void same_slots(Proof *proof, const Term *old, const Term *now, uint32_t slots,
                       uint32_t item)
{
    static const char *const names[SLOT_COUNT] = {
        [SLOT_Z] = "flags",          [SLOT_C] = "flags",         [SLOT_N] = "flags",
        [SLOT_REMAIN] = "remainder", [SLOT_TOP] = "accumulator", [SLOT_HIDATA] = "HIDATA"};
    slots |= FLAG_SLOTS | proof->facts[proof->space.chip].entry_reads.rest;
    for (int slot = SLOT_Z; slot < SLOT_COUNT; slot++)
        if (slots & SLOT_BIT(slot) && names[slot])
            check_add_goal(proof, old[slot], now[slot], item, names[slot]);
}

void check_leave(Proof *proof, const Term *old, const Term *now, RegSet dead, uint32_t item)
{
    for (int n = 0; n < REGISTER_COUNT; n++)
        if (!(dead >> n & 1))
            check_add_goal(proof, old[n], now[n], item, "registers where control leaves");
    same_slots(proof, old, now, SLOT_BIT(SLOT_REMAIN), item);
}

void check_stop(Proof *proof, const Event *old, const Event *now)
{
    RegSet read = proof->facts[proof->space.chip].entry_reads.registers;
    for (int n = 0; n < REGISTER_COUNT; n++) {
        Goal goal = {old->state[n], now->state[n], old->item, "registers at the stop",
                     .at_stop = !(read >> n & 1) && check_peek(proof, old->state[n])->points};
        if (goal.old != goal.now && !(old->dead >> n & 1))
            VEC_PUSH(proof->round, proof->node->goals, goal);
    }
    same_slots(proof, old->state, now->state, 0, old->item);
}

static void leave(Proof *proof, int targets)
{
    const Run *old = &proof->node->runs[OLD], *now = new_run(proof);
    proof->node->leaves = true;
    for (int n = 0; n < targets; n++)
        check_add_goal(proof, old->end.targets[n], now->end.targets[n], old->end.item, "target");
    check_leave(proof, old->slots, now->slots, old->dead, old->end.item);
    check_abandon_loads(proof);
}

static bool decode_next(const Code *code, uint32_t *position, RiscInsn *insn)
{
    if (!check_decode(code, check_item_at(code, *position), *position, insn))
        return false;
    *position += risc_size(*insn);
    return true;
}

/* Instructions issue until the store is served, so those stay, and so does a nop behind them. */
static bool same_shadow(const Proof *proof, const Executed *store, uint32_t old, uint32_t now)
{
    const Code *source = &proof->code[OLD];
    uint32_t shadow = risc_is_indexed(store->insn) ? SERVED_INDEXED : SERVED_PLAIN;
    if (old == NO_INDEX || now == NO_INDEX)
        return old == now;
    RiscInsn a, b;
    bool idle = true;
    for (uint32_t n = 0; n <= shadow && !check_is_data(source, check_item_at(source, old)) &&
                         decode_next(source, &old, &a);
         n++) {
        if (n == shadow && (a.op != RISC_NOP || !idle))
            break;
        if (!decode_next(&proof->code[proof->last], &now, &b) ||
            (!check_same_form(a, b) && !(risc_is_jump(a) && b.op == RISC_NOP)))
            return false;
        idle &= a.op == RISC_NOP;
    }
    return true;
}

static void match_stops(Proof *proof)
{
    const Run *old = &proof->node->runs[OLD], *now = new_run(proof);
    const Executed *store = check_last_step(old), *partner = check_last_step(now);
    check_abandon_loads(proof);
    bool same = store->in_slot == partner->in_slot;
    if (same && store->in_slot)
        same = store[-1].insn.dst == partner[-1].insn.dst &&
               same_shadow(proof, store, old->end.next[true], now->end.next[true]);
    if (!store->in_slot || risc_flags_read(store[-1].insn))
        same = same && same_shadow(proof, store, old->position, now->position);
    if (!same)
        check_fail(proof, store->item, "the instructions behind a stop have changed");
}

static void match_block_ends(Proof *proof)
{
    uint32_t item = proof->node->runs[OLD].end.item, new_item = new_run(proof)->end.item;
    const Code *source = &proof->code[OLD], *code = &proof->code[proof->last];
    const Block *old = check_block_of(source, item);
    bool same = source->items[item].block == code->items[new_item].block;
    if (old->size != check_block_of(code, new_item)->size)
        VEC_EACH(Block, next, source->program->blocks)
            same &= !check_is_placed(next) || next->address != old->address + old->size;
    if (!same)
        check_fail(proof, item, "the code runs off its end into another place");
    leave(proof, 0);
}

static void match_obscure_jumps(Proof *proof)
{
    const Run *old = &proof->node->runs[OLD], *now = new_run(proof);
    if (!check_same_form(old->end.jump, now->end.jump) ||
        !check_same_form(check_last_step(old)->insn, check_last_step(now)->insn))
        check_fail(proof, old->end.item, "a jump without a sound delay slot has changed");
    check_add_goal(proof, old->end.condition, now->end.condition, old->end.item, "condition");
    leave(proof, END_TARGETS);
}

/* An edge keeps the certificate that it had when the segment last ran. */
static void add_edge(Proof *proof, const bool taken[SIDES], uint32_t old, uint32_t now,
                     bool one_sided)
{
    Node *node = proof->node;
    if (!node->edges.capacity) /* they are large, and as a rule there are two */
        node->edges.at = ARENA_NEW(proof->round, Edge, node->edges.capacity = 2);
    VEC_RESERVE(proof->round, node->edges, node->edges.count + 1);
    Edge *edge = &node->edges.at[node->edges.count++];
    edge->from = node;
    edge->position[OLD] = old;
    edge->position[NEW] = now;
    memcpy(edge->taken, taken, sizeof edge->taken);
    edge->one_sided = one_sided;
}

/* A hint names the labels that a jump may go to. An offset from some other must still lead there.
 */
static void add_hinted_edges(Proof *proof, const bool taken[SIDES], const Hint *hint)
{
    const Code *source = &proof->code[OLD];
    const Ending *end = &proof->node->runs[OLD].end;
    Bounds target = check_bounds(proof, end->targets[0]);
    check_add_goal(proof, end->targets[0], new_run(proof)->end.targets[0], end->item, "target");
    VEC_EACH(uint32_t, label, hint->targets) {
        const CodeItem *about = &source->about[*label];
        POINTEE_EACH(pointee, target.points)
        {
            const CodeItem *base = &source->about[pointee->base / BASES];
            int32_t shift = pointee->base % BASES == BASE_NUMBER ? 0 : base->shift;
            if (proof->last == NEW && (pointee->low || pointee->high) && shift != about->shift)
                check_fail(proof, *label, "a computed jump's target has moved");
        }
        uint32_t image = proof->last == NEW ? about->image : *label;
        add_edge(proof, taken, about->position, proof->code[proof->last].about[image].position,
                 false);
    }
}

static void go_on(Proof *proof, bool old_taken, bool new_taken, bool one_sided)
{
    const Ending *end = &proof->node->runs[OLD].end;
    const Hint *hint = proof->code[OLD].about[end->item].promises.targets;
    uint32_t old = end->next[old_taken], now = new_run(proof)->end.next[new_taken];
    bool taken[SIDES] = {old_taken, new_taken};
    if ((old == NO_INDEX) != (now == NO_INDEX))
        check_fail(proof, end->item, "only one of the two jumps has a known target");
    else if (old != NO_INDEX)
        add_edge(proof, taken, old, now, one_sided);
    else if (hint)
        add_hinted_edges(proof, taken, hint);
    else
        leave(proof, 1);
}

/* Whether the conditions look like each other's opposite, as `eq` and `ne` are. */
static bool are_opposed(RiscInsn a, RiscInsn b)
{
    enum { WANTS_CLEAR = 5, WANTS_SET = 10 };
    return (!(a.dst & WANTS_CLEAR) && !(b.dst & WANTS_SET)) ||
           (!(a.dst & WANTS_SET) && !(b.dst & WANTS_CLEAR));
}

static bool only_counts(Proof *proof, Term condition)
{
    Term zeros[VARIABLE_COUNT] = {NO_TERM};
    for (int n = FIRST_COUNTER; n < VARIABLE_COUNT; n++)
        zeros[n] = proof->terms.zero;
    Term rest = term_instantiate(&proof->terms, condition, zeros);
    return rest != condition && term_kind(&proof->terms, rest) == TERM_CONSTANT;
}

static void match_branches(Proof *proof)
{
    const Ending *old = &proof->node->runs[OLD].end, *now = &new_run(proof)->end;
    int a = check_outcome(proof, &proof->node->runs[OLD]), b = check_outcome(proof, new_run(proof));
    if (a >= 0 && b >= 0) {
        go_on(proof, a, b, false);
        return;
    }
    /* A loop whose last pass is peeled decides what the source has yet to. */
    if ((a >= 0 || b >= 0) && only_counts(proof, old->condition) &&
        only_counts(proof, now->condition)) {
        for (int taken = 0; taken < 2; taken++)
            go_on(proof, a < 0 ? taken : a, b < 0 ? taken : b, true);
        return;
    }
    bool opposed = are_opposed(old->jump, now->jump);
    Term condition = opposed ? term_not(&proof->terms, now->condition) : now->condition;
    check_add_goal(proof, old->condition, condition, old->item, "condition");
    for (int taken = 0; taken < 2; taken++)
        if (a != !taken && b != !(taken ^ opposed))
            go_on(proof, taken, taken ^ opposed, false);
}

void check_match_endings(Proof *proof)
{
    const Ending *old = &proof->node->runs[OLD].end;
    if (old->kind != new_run(proof)->end.kind)
        check_fail(proof, old->item, "the two programs go different ways");
    else if (old->kind == END_BRANCH)
        match_branches(proof);
    else if (old->kind == END_STOP)
        match_stops(proof);
    else if (old->kind == END_BLOCK)
        match_block_ends(proof);
    else
        match_obscure_jumps(proof);
}

static Term known_count(void *context, Term leaf)
{
    Proof *proof = context;
    if (!check_is_counter(leaf))
        return NO_TERM;
    const Bounds *count = check_peek(proof, leaf);
    return bounds_is_exact(count) ? term_constant(&proof->terms, (uint32_t)count->low) : NO_TERM;
}

Term check_with_counts(Proof *proof, Term term)
{
    term_begin_substitution(&proof->terms);
    return term_substitute(&proof->terms, term, known_count, proof);
}

void check_assume_edge(Proof *proof, const Edge *edge)
{
    const Run *runs = edge->from->runs;
    check_focus(proof, edge->from);
    check_assume(proof, (Term[]){runs[OLD].end.condition, runs[proof->last].end.condition},
                 edge->taken);
}

void check_take_edge(Proof *proof, Edge *edge)
{
    const Node *node = edge->from;
    check_assume_edge(proof, edge);
    memset(edge->values, 0, FIRST_COUNTER * sizeof(Term));
    for (Side side = OLD; side <= proof->last; side++)
        memcpy(edge->values + side * SLOT_COUNT, node->runs[side].slots, SLOT_COUNT * sizeof(Term));
    memcpy(edge->values + FIRST_CARRIED, node->leaving_values,
           2 * node->leaving.count * sizeof(Term));
    for (int n = 0; edge->one_sided && n < FIRST_COUNTER; n++)
        edge->values[n] = check_with_counts(proof, edge->values[n]);
}
