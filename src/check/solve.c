/* Proves the goals by carrying them backwards.
 *
 * An equation at a node is broken down until it says what one variable must be. That is then taken
 * for granted at the node, and must be shown for the values that each edge brings. A variable is
 * settled only once, so this ends, and by induction over the path every goal holds. Each step asks
 * for something sufficient; the exact steps come first, and guesses only when nothing else is
 * left. At an entry nothing can be taken for granted. */
#include <assert.h>

#include "check/sample.h"

enum { MAX_RESIDUES = 48 };

typedef enum { EFFORT_TWINS, EFFORT_EXACT, EFFORT_GUESS, EFFORTS } Effort;

/* The first place on the way back where the two programs were seen to differ. */
typedef struct Suspect {
    const Node *node;
    Term a, b;
} Suspect;

typedef struct Equation {
    Node *node;
    Term a, b;
    const Goal *goal;
    Suspect suspect;
} Equation;

typedef struct Inlet {
    Node *from;
    const Edge *edge;
} Inlet;

typedef struct Invariant {
    Term values[VARIABLE_COUNT]; /* NO_TERM while a variable is open */
    VEC(Inlet) inlets;
    VEC(Term) seen; /* differences that are being proven here */
    uint32_t residues;
} Invariant;

typedef struct Solver {
    Proof *proof;
    Terms *terms;
    Invariant *invariants; /* by node */
    VEC(Equation) queues[EFFORTS];
    Samples *samples; /* NULL until they are first needed */
    Equation current;
    const Node *resolving; /* whose images the terms remember, or NULL */
} Solver;

static Invariant *invariant_of(const Solver *solver, const Node *node)
{
    return &solver->invariants[node->index];
}

static Term resolve_leaf(void *context, Term leaf)
{
    Solver *solver = context;
    const Node *node = solver->resolving;
    uint32_t number = term_node(solver->terms, leaf)->number;
    Term value = term_kind(solver->terms, leaf) == TERM_LOCAL
                     ? node->runs[number % SIDES].events.at[number / SIDES].partner
                     : invariant_of(solver, node)->values[number];
    return value == NO_TERM ? leaf : term_substitute(solver->terms, value, resolve_leaf, solver);
}

/* Puts in all that is known at the node. */
static Term resolve(Solver *solver, const Node *node, Term term)
{
    if (solver->resolving != node)
        term_begin_substitution(solver->terms);
    solver->resolving = node;
    return term_substitute(solver->terms, term, resolve_leaf, solver);
}

static bool contains(Solver *solver, Term term, Term part)
{
    solver->resolving = NULL;
    return term_contains(solver->terms, term, part);
}

static void enqueue(Solver *solver, Effort effort, Node *node, Term a, Term b)
{
    Equation equation = solver->current;
    equation.node = node;
    equation.a = a;
    equation.b = b;
    if (a != b && !node->failure.reason)
        VEC_PUSH(solver->proof->round, solver->queues[effort], equation);
}

static void require(Solver *solver, Term a, Term b)
{
    enqueue(solver, EFFORT_TWINS, solver->current.node, a, b);
}

static uint32_t likeness(const Solver *solver, Term term)
{
    return term_node(solver->terms, term)->likeness;
}

static bool also_computes(const Solver *solver, const Run *run, Term result)
{
    VEC_EACH(Executed, step, run->trace)
        if (likeness(solver, step->result) == likeness(solver, result))
            return true;
    return false;
}

static uint32_t first_change(const Proof *proof, const Node *node)
{
    const Run *old = &node->runs[OLD], *now = &node->runs[NEW];
    for (uint32_t n = 0; n < old->trace.count; n++)
        if (n == now->trace.count || !check_same_form(old->trace.at[n].insn, now->trace.at[n].insn))
            return old->trace.at[n].item;
    return check_item_at(&proof->code[OLD], node->position[OLD]);
}

/* The first instruction that feeds the equation with a value that the other program lacks. */
static uint32_t culprit(Solver *solver, const Suspect *suspect)
{
    for (Side side = OLD; side < SIDES; side++) {
        VEC_EACH(Executed, step, suspect->node->runs[side].trace) {
            Term result = step->result;
            if (result != NO_TERM && !also_computes(solver, &suspect->node->runs[!side], result) &&
                (contains(solver, suspect->a, result) || contains(solver, suspect->b, result)))
                return solver->proof->code[side].about[step->item].near;
        }
    }
    return first_change(solver->proof, suspect->node);
}

static void give_up(Solver *solver)
{
    const Equation *equation = &solver->current;
    Proof *proof = solver->proof;
    const Item *at = &proof->code[OLD].items[equation->goal->item];
    uint32_t item =
        equation->suspect.node ? culprit(solver, &equation->suspect) : equation->goal->item;
    check_refuse(proof, item,
                 arena_printf(proof->results, "cannot prove the same %s, at line %u",
                              equation->goal->what, (unsigned)at->where.line));
}

typedef struct Along {
    const Terms *terms;
    const Edge *edge;
} Along;

static Term edge_value(void *context, Term leaf)
{
    const Along *along = context;
    Term value = along->edge->values[term_node(along->terms, leaf)->number];
    assert(value != NO_TERM);
    return value;
}

static bool is_slot_pair(Solver *solver, Term a, Term b, uint32_t slot)
{
    return a == term_leaf(solver->terms, TERM_VARIABLE, slot) &&
           b == term_leaf(solver->terms, TERM_VARIABLE, SLOT_COUNT + slot);
}

/* Hidden state that an entry uses must be equal wherever control leaves. */
static bool ask_of_exits(Solver *solver, Term a, Term b)
{
    World *world = &solver->proof->worlds[solver->current.node->chip];
    bool *kept = is_slot_pair(solver, a, b, SLOT_TOP)      ? &world->keeps_top
                 : is_slot_pair(solver, a, b, SLOT_HIDATA) ? &world->keeps_hidata
                                                           : NULL;
    if (!kept)
        return false;
    solver->proof->restart |= !*kept;
    *kept = true;
    return true;
}

/* Takes an equation between variables for granted here, and asks it of each path that leads here.
 */
static void carry_back(Solver *solver, Term a, Term b)
{
    const Node *node = solver->current.node;
    if (!node->parent) {
        if (!ask_of_exits(solver, a, b))
            give_up(solver);
        return;
    }
    solver->resolving = NULL;
    VEC_EACH(Inlet, inlet, invariant_of(solver, node)->inlets) {
        Along along = {solver->terms, inlet->edge};
        term_begin_substitution(solver->terms);
        Term x = term_substitute(solver->terms, a, edge_value, &along);
        Term y = term_substitute(solver->terms, b, edge_value, &along);
        if (x == y || !inlet->edge->counted ||
            check_with_counts(solver->proof, inlet->edge, x) !=
                check_with_counts(solver->proof, inlet->edge, y))
            enqueue(solver, EFFORT_TWINS, inlet->from, x, y);
    }
}

static void remove_part(Linear *sum, uint32_t at)
{
    for (sum->count--; at < sum->count; at++)
        sum->parts[at] = sum->parts[at + 1];
}

static bool has_local(const Solver *solver, Term term)
{
    return term_node(solver->terms, term)->traits & HAS_LOCAL;
}

static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    for (int step = 0; step < 4; step++) /* Newton's method doubles the right bits */
        inverse *= 2 - odd * inverse;
    return inverse;
}

static bool stands_alone(Solver *solver, const Linear *sum, uint32_t at)
{
    for (uint32_t n = 0; n < sum->count; n++)
        if (n != at && term_kind(solver->terms, sum->parts[n].atom) != TERM_VARIABLE &&
            contains(solver, sum->parts[n].atom, sum->parts[at].atom))
            return false;
    return true;
}

/* 2x = 0 follows from x = 0. */
static void halve(Linear *sum)
{
    uint32_t bits = sum->constant;
    for (uint32_t n = 0; n < sum->count; n++)
        bits |= sum->parts[n].scale;
    if (bits % 2)
        return;
    int64_t divisor = bits & (0 - bits);
    sum->constant = (uint32_t)((int32_t)sum->constant / divisor);
    for (uint32_t n = 0; n < sum->count; n++)
        sum->parts[n].scale = (uint32_t)((int32_t)sum->parts[n].scale / divisor);
}

/* Solves sum = 0 for a variable: for one of the new program where there is a choice. */
static bool settle(Solver *solver, const Linear *difference)
{
    Linear halved = *difference, *sum = &halved;
    halve(sum);
    uint32_t best = NO_INDEX, best_rank = 0, number = 0;
    for (uint32_t n = 0; n < sum->count; n++) {
        TermNode node = *term_node(solver->terms, sum->parts[n].atom);
        uint32_t rank = node.number >= FIRST_CARRIED ? 1 : 2 + node.number;
        if (node.kind == TERM_VARIABLE && sum->parts[n].scale % 2 && rank > best_rank &&
            stands_alone(solver, sum, n)) {
            best = n;
            best_rank = rank;
            number = node.number;
        }
    }
    if (best == NO_INDEX)
        return false;
    LinearPart part = sum->parts[best];
    uint32_t factor = 0 - inverse_of(part.scale);
    remove_part(sum, best);
    sum->constant *= factor;
    for (uint32_t n = 0; n < sum->count; n++)
        sum->parts[n].scale *= factor;
    Term value = term_close(solver->terms, sum);
    if (solver->current.node->parent)
        invariant_of(solver, solver->current.node)->values[number] = value;
    carry_back(solver, value, part.atom);
    return true;
}

static bool same_head(const Solver *solver, Term a, Term b)
{
    const TermNode *x = term_node(solver->terms, a), *y = term_node(solver->terms, b);
    if (x->kind != y->kind || x->number != y->number || x->kind < TERM_WHOLE)
        return false;
    for (int n = 0; n < TERM_OPERANDS; n++) {
        Term p = x->operand[n], q = y->operand[n];
        if ((p == NO_TERM) != (q == NO_TERM) ||
            (p != q && term_kind(solver->terms, p) == TERM_CONSTANT &&
             term_kind(solver->terms, q) == TERM_CONSTANT))
            return false;
    }
    return true;
}

static bool commutes(const TermNode *node)
{
    if (node->kind == TERM_RESULT)
        return node->number == RISC_MULT || node->number == RISC_IMULT;
    return node->kind == TERM_AND || node->kind == TERM_OR || node->kind == TERM_XOR ||
           node->kind == TERM_CARRY;
}

static bool seem_equal(Solver *solver, Term a, Term b)
{
    if (a == b)
        return true;
    if (!solver->samples)
        solver->samples = sample_nodes(solver->proof);
    const Node *node = solver->current.node;
    return sample_of(solver->samples, node, a) == sample_of(solver->samples, node, b);
}

/* With `cross`, other operands that give the same value, if it has any. */
static TermNode operands_of(Solver *solver, Term term, bool cross)
{
    TermNode node = *term_node(solver->terms, term);
    Term first = node.operand[0];
    if (cross && node.kind == TERM_ZERO) {
        node.operand[0] = term_add(solver->terms, solver->terms->zero, UINT32_MAX, first);
    } else if (cross && commutes(&node)) {
        node.operand[0] = node.operand[1];
        node.operand[1] = first;
    }
    return node;
}

static bool operands_seem_equal(Solver *solver, Term a, Term b, bool cross)
{
    TermNode x = *term_node(solver->terms, a), y = operands_of(solver, b, cross);
    return seem_equal(solver, x.operand[0], y.operand[0]) &&
           seem_equal(solver, x.operand[1], y.operand[1]);
}

static void equate_operands(Solver *solver, Term a, Term b, bool cross)
{
    TermNode x = *term_node(solver->terms, a), y = operands_of(solver, b, cross);
    for (int n = 0; n < TERM_OPERANDS; n++)
        require(solver, x.operand[n], y.operand[n]);
}

/* What two atoms must share to be taken for equal, from the most telling down. */
typedef enum { MATCH_TWIN, MATCH_OPERANDS, MATCH_SAMPLE, MATCH_HEAD, MATCHES } Match;

static bool matches(Solver *solver, Term a, Term b, Match match)
{
    switch (match) {
    case MATCH_TWIN:
        return likeness(solver, a) == likeness(solver, b);
    case MATCH_OPERANDS:
        return same_head(solver, a, b) && (operands_seem_equal(solver, a, b, false) ||
                                           operands_seem_equal(solver, a, b, true));
    case MATCH_SAMPLE:
        return seem_equal(solver, a, b);
    default: /* addresses that correspond have unequal samples */
        return same_head(solver, a, b);
    }
}

typedef struct Pairs {
    uint32_t count;
    Term at[LINEAR_PARTS / 2][2];
} Pairs;

/* An earlier part that would cancel this one if the two were equal, or NO_INDEX. */
static uint32_t partner_of(Solver *solver, const Linear *sum, uint32_t at, Match match)
{
    for (uint32_t n = 0; n < at; n++)
        if (sum->parts[at].scale + sum->parts[n].scale == 0 &&
            matches(solver, sum->parts[at].atom, sum->parts[n].atom, match))
            return n;
    return NO_INDEX;
}

/* Moves such parts from the sum into the pairs. */
static void take_pairs(Solver *solver, Linear *sum, Match match, bool only_locals, Pairs *pairs)
{
    for (uint32_t a = sum->count; a-- > 0;) {
        uint32_t b = partner_of(solver, sum, a, match);
        if (b == NO_INDEX || (only_locals && !has_local(solver, sum->parts[a].atom) &&
                              !has_local(solver, sum->parts[b].atom)))
            continue;
        pairs->at[pairs->count][0] = sum->parts[b].atom;
        pairs->at[pairs->count++][1] = sum->parts[a].atom;
        remove_part(sum, a--);
        remove_part(sum, b);
    }
}

static void require_pairs(Solver *solver, const Pairs *pairs, const Linear *rest)
{
    for (uint32_t n = 0; n < pairs->count; n++)
        require(solver, pairs->at[n][0], pairs->at[n][1]);
    require(solver, term_close(solver->terms, rest), term_constant(solver->terms, 0));
}

static bool is_pair(const Linear *sum)
{
    return sum->count == 2 && sum->constant == 0 && sum->parts[0].scale + sum->parts[1].scale == 0;
}

/* The part of the new program's address that goes with an old one, or NO_INDEX. */
static uint32_t new_address_for(const Solver *solver, const Linear *sum, LinearPart old)
{
    uint32_t found = NO_INDEX, item = term_node(solver->terms, old.atom)->number / SIDES;
    for (uint32_t n = 0; n < sum->count; n++) {
        const TermNode *node = term_node(solver->terms, sum->parts[n].atom);
        if (node->kind == TERM_ADDRESS && node->number % SIDES == NEW &&
            sum->parts[n].scale + old.scale == 0 &&
            (found == NO_INDEX ||
             solver->proof->code[NEW].about[node->number / SIDES].source == item))
            found = n;
    }
    return found;
}

/* Cancels addresses against those that correspond to them. False where they do not. */
static bool cancel_addresses(Solver *solver, Linear *sum)
{
    for (uint32_t a = 0; a < sum->count; a++) {
        LinearPart old = sum->parts[a];
        TermNode node = *term_node(solver->terms, old.atom);
        uint32_t b = node.kind == TERM_ADDRESS && node.number % SIDES == OLD
                         ? new_address_for(solver, sum, old)
                         : NO_INDEX;
        if (b == NO_INDEX)
            continue;
        uint32_t now = term_node(solver->terms, sum->parts[b].atom)->number / SIDES, excess = 0;
        if (sum->count == 2 && (old.scale == 1 || old.scale == UINT32_MAX)) {
            excess = sum->constant * old.scale;
            sum->constant = 0;
        }
        int32_t shift;
        if (!check_shift_between(solver->proof, node.number / SIDES, now, (int32_t)excess,
                                 &shift) ||
            !check_correspond(solver->proof, node.number / SIDES, shift))
            return false;
        remove_part(sum, a > b ? a : b);
        remove_part(sum, a > b ? b : a);
        return cancel_addresses(solver, sum);
    }
    return true;
}

/* An equation that cannot be broken down here may become simpler further back. */
static void keep_residue(Solver *solver, const Linear *sum)
{
    Term difference = term_close(solver->terms, sum);
    Invariant *invariant = invariant_of(solver, solver->current.node);
    if (has_local(solver, difference) || invariant->residues++ >= MAX_RESIDUES)
        give_up(solver);
    else
        carry_back(solver, difference, term_constant(solver->terms, 0));
}

/* Whether the difference is new at this node. Those of settled variables never come twice. */
static bool is_news(Solver *solver, const Linear *sum)
{
    Term difference = term_close(solver->terms, sum);
    Invariant *invariant = invariant_of(solver, solver->current.node);
    VEC_EACH(Term, seen, invariant->seen)
        if (*seen == difference)
            return false;
    solver->proof->work += invariant->seen.count / 16;
    VEC_PUSH(solver->proof->round, invariant->seen, difference);
    return true;
}

static bool solve_pair(Solver *solver, const Linear *sum, Effort effort)
{
    Term a = sum->parts[0].atom, b = sum->parts[1].atom;
    bool twins = matches(solver, a, b, MATCH_TWIN),
         locals = has_local(solver, a) || has_local(solver, b);
    if (effort == EFFORT_TWINS && !twins)
        return false;
    if (!same_head(solver, a, b))
        return !locals && settle(solver, sum);
    bool straight = twins || operands_seem_equal(solver, a, b, false);
    bool cross = !straight && operands_seem_equal(solver, a, b, true);
    if (!straight && !cross && !locals && seem_equal(solver, a, b))
        return false;
    if (is_news(solver, sum))
        equate_operands(solver, a, b, cross);
    return true;
}

static bool solve_sum(Solver *solver, const Linear *sum, Effort effort)
{
    Linear rest = *sum;
    Pairs pairs = {0};
    take_pairs(solver, &rest, MATCH_TWIN, false, &pairs);
    if (rest.count || rest.constant) {
        Term difference = term_close(solver->terms, sum);
        bool locals = has_local(solver, difference);
        if (effort == EFFORT_TWINS)
            return false;
        if (!locals && settle(solver, sum))
            return true;
        if (effort == EFFORT_EXACT)
            return false;
        rest = *sum;
        pairs.count = 0;
        bool sampled = seem_equal(solver, difference, solver->terms->zero);
        for (Match match = sampled ? MATCH_OPERANDS : MATCH_TWIN;
             match < (sampled ? MATCH_HEAD : MATCHES) && (locals || !pairs.count); match++)
            take_pairs(solver, &rest, match, locals, &pairs);
    }
    if (pairs.count && is_news(solver, sum))
        require_pairs(solver, &pairs, &rest);
    return pairs.count;
}

static void solve(Solver *solver, Effort effort)
{
    Equation *equation = &solver->current;
    Term a = resolve(solver, equation->node, equation->a);
    Term b = resolve(solver, equation->node, equation->b);
    if (a == b)
        return;
    if (!equation->suspect.node && likeness(solver, a) != likeness(solver, b))
        equation->suspect = (Suspect){equation->node, equation->a, equation->b};
    Linear sum;
    term_open(solver->terms, a, &sum);
    term_accumulate(solver->terms, &sum, UINT32_MAX, b);
    if (!cancel_addresses(solver, &sum) || (sum.count == 0 && sum.constant != 0)) {
        give_up(solver);
        return;
    }
    if (sum.count == 0)
        return;
    if (is_pair(&sum)) {
        sum.parts[0].scale = 1;
        sum.parts[1].scale = UINT32_MAX;
    }
    if (is_pair(&sum) ? solve_pair(solver, &sum, effort) : solve_sum(solver, &sum, effort))
        return;
    if (effort != EFFORT_GUESS)
        enqueue(solver, effort + 1, equation->node, equation->a, equation->b);
    else if (is_news(solver, &sum))
        keep_residue(solver, &sum);
}

static void prepare(Solver *solver, Node *node)
{
    for (Edge *edge = node->edges; edge < node->edges + node->edge_count; edge++) {
        if (!edge->to)
            continue;
        check_count_edge(solver->proof, edge);
        VEC_PUSH(solver->proof->round, invariant_of(solver, edge->to)->inlets, (Inlet){node, edge});
    }
    VEC_EACH(Goal, goal, node->goals) {
        solver->current = (Equation){.goal = goal};
        enqueue(solver, EFFORT_TWINS, node, goal->old, goal->now);
    }
}

void check_solve(Proof *proof)
{
    Solver solver = {.proof = proof, .terms = &proof->terms};
    solver.invariants = ARENA_NEW(proof->round, Invariant, proof->nodes.count);
    VEC_EACH(Node *, node, proof->nodes)
        if ((*node)->reached)
            prepare(&solver, *node);
    for (Effort effort = EFFORT_TWINS; effort < EFFORTS && !check_exhausted(proof);) {
        if (solver.queues[effort].count == 0) {
            effort++;
            continue;
        }
        solver.current = solver.queues[effort].at[--solver.queues[effort].count];
        proof->work++;
        solve(&solver, effort);
        effort = EFFORT_TWINS;
    }
}
