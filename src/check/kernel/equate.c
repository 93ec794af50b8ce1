/* The rules by which equations are proven. equate.h explains them. */
#include "check/kernel/equate.h"

#include "base/bits.h"

enum { MAX_RESIDUES = 48, WORK_PER_BLOCK = 1000000, WORK_PER_NODE = 8000, WORK_PER_STEP = 400 };

typedef struct Invariant {
    Term values[VARIABLE_COUNT]; /* NO_TERM while a variable is open */
    uint32_t visit;              /* of the substitution of these values; 0 after a change */
    uint32_t residues;           /* equations that were carried back unsolved */
} Invariant;

typedef struct Solver {
    Proof *proof;
    Terms *terms;
    const Tactic *tactic;
    Invariant *invariants; /* by node */
    int64_t *budgets;      /* by block */
    VEC(Equation) queues[EFFORTS];
    VEC(bool) seen; /* by key: differences that are being proven at a node */
    Equation current;
} Solver;

static Term resolve_leaf(void *context, Term leaf)
{
    Solver *solver = context;
    const Node *node = solver->current.node;
    uint32_t number = term_node(solver->terms, leaf)->number;
    Term value = term_kind(solver->terms, leaf) == TERM_LOCAL
                     ? node->runs[number % SIDES].events.at[number / SIDES].alias
                     : solver->invariants[node->index].values[number];
    return value == NO_TERM ? leaf : term_substitute(solver->terms, value, resolve_leaf, solver);
}

static void enqueue(Solver *solver, Equation equation)
{
    if (equation.a != equation.b && !equation.node->failure.reason)
        VEC_PUSH(solver->proof->round, solver->queues[equation.effort], equation);
}

static void require(Solver *solver, Term a, Term b)
{
    Equation equation = solver->current;
    equation.a = a;
    equation.b = b;
    equation.effort = 0;
    enqueue(solver, equation);
}

static void give_up(Solver *solver)
{
    const Goal *goal = solver->current.goal;
    Proof *proof = solver->proof;
    check_refuse(proof, solver->tactic->blame(solver->tactic->context, &solver->current),
                 arena_printf(proof->results, "cannot prove the same %s, at line %u", goal->what,
                              (unsigned)proof->code[OLD].items[goal->item].where.line));
}

/* Asks each edge that leads here for an equation between variables. */
static void carry_back(Solver *solver, Term a, Term b)
{
    Proof *proof = solver->proof;
    const Node *node = solver->current.node;
    if (node->is_entry || term_has_local(solver->terms, a) || term_has_local(solver->terms, b)) {
        give_up(solver);
        return;
    }
    VEC_EACH(const Edge *, inlet, node->inlets) {
        Equation equation = solver->current;
        equation.node = (*inlet)->from;
        equation.edge = *inlet;
        equation.effort = 0;
        equation.a = term_instantiate(solver->terms, a, (*inlet)->values);
        equation.b = term_instantiate(solver->terms, b, (*inlet)->values);
        if (term_node(solver->terms, equation.a)->likeness !=
            term_node(solver->terms, equation.b)->likeness) {
            check_assume_edge(proof, *inlet); /* the last pass of a loop fixes its count */
            if (check_with_counts(proof, equation.a) == check_with_counts(proof, equation.b))
                continue;
        }
        enqueue(solver, equation);
    }
}

static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    for (int step = 0; step < 4; step++) /* Newton's method doubles the right bits */
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* How many times 2 divides all of the sum. */
static unsigned twos_in(const Linear *sum)
{
    uint32_t bits = sum->constant;
    for (uint32_t n = 0; n < sum->count; n++)
        bits |= sum->parts[n].scale;
    return bits_lowest(bits);
}

bool check_is_solvable(Terms *terms, const Linear *sum, uint32_t at)
{
    if (at >= sum->count || term_kind(terms, sum->parts[at].atom) != TERM_VARIABLE ||
        bits_lowest(sum->parts[at].scale) != twos_in(sum))
        return false;
    for (uint32_t n = 0; n < sum->count; n++)
        if (n != at && (term_has_local(terms, sum->parts[n].atom) ||
                        (term_kind(terms, sum->parts[n].atom) != TERM_VARIABLE &&
                         term_contains(terms, sum->parts[n].atom, sum->parts[at].atom))))
            return false;
    return true;
}

/* 2x = 0 follows from x = 0, and an odd factor has an inverse. */
static bool solve(Solver *solver, Linear *sum, uint32_t at)
{
    if (!check_is_solvable(solver->terms, sum, at))
        return false;
    int64_t divisor = (int64_t)1 << twos_in(sum);
    LinearPart part = sum->parts[at];
    uint32_t factor = 0 - inverse_of((uint32_t)((int32_t)part.scale / divisor));
    term_remove_part(sum, at);
    sum->constant = factor * (uint32_t)((int32_t)sum->constant / divisor);
    for (uint32_t n = 0; n < sum->count; n++)
        sum->parts[n].scale = factor * (uint32_t)((int32_t)sum->parts[n].scale / divisor);
    Term value = term_close(solver->terms, sum);
    const Node *node = solver->current.node;
    Invariant *invariant = &solver->invariants[node->index];
    if (!node->is_entry)
        invariant->values[term_node(solver->terms, part.atom)->number] = value;
    invariant->visit = 0;
    carry_back(solver, value, part.atom);
    return true;
}

bool check_same_head(const Terms *terms, Term a, Term b)
{
    const TermNode *x = term_node(terms, a), *y = term_node(terms, b);
    if (x->kind != y->kind || x->number != y->number || x->kind < TERM_WHOLE)
        return false;
    for (int n = 0; n < TERM_OPERANDS; n++) {
        Term p = x->operand[n], q = y->operand[n];
        if ((p == NO_TERM) != (q == NO_TERM) || (p != q && term_kind(terms, p) == TERM_CONSTANT &&
                                                 term_kind(terms, q) == TERM_CONSTANT))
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

TermNode check_operands(Terms *terms, Term term, bool cross)
{
    TermNode node = *term_node(terms, term);
    Term first = node.operand[0];
    if (cross && node.kind == TERM_ZERO) {
        node.operand[0] = term_add(terms, terms->zero, UINT32_MAX, first);
    } else if (cross && commutes(&node)) {
        node.operand[0] = node.operand[1];
        node.operand[1] = first;
    }
    return node;
}

static bool is_pair(const Linear *sum)
{
    return sum->count == 2 && sum->constant == 0 && sum->parts[0].scale + sum->parts[1].scale == 0;
}

static bool use_congruence(Solver *solver, const Linear *sum, bool cross)
{
    if (!is_pair(sum) || !check_same_head(solver->terms, sum->parts[0].atom, sum->parts[1].atom))
        return false;
    TermNode x = *term_node(solver->terms, sum->parts[0].atom);
    TermNode y = check_operands(solver->terms, sum->parts[1].atom, cross);
    for (int n = 0; n < TERM_OPERANDS; n++)
        require(solver, x.operand[n], y.operand[n]);
    return true;
}

static uint32_t part_of(const Linear *sum, Term atom)
{
    uint32_t at = 0;
    while (at < sum->count && sum->parts[at].atom != atom)
        at++;
    return at;
}

/* Each equation that it asks for is smaller than the sum, so none can rest on the sum itself. */
static bool split(Solver *solver, Linear *sum, const Move *move)
{
    if (is_pair(sum) || !move->pair_count)
        return false;
    for (uint32_t n = 0; n < move->pair_count; n++) {
        uint32_t a = part_of(sum, move->pairs[n][0]), b = part_of(sum, move->pairs[n][1]);
        if (a >= b || b == sum->count || sum->parts[a].scale + sum->parts[b].scale != 0)
            return false;
        term_remove_part(sum, b);
        term_remove_part(sum, a);
        require(solver, move->pairs[n][0], move->pairs[n][1]);
    }
    require(solver, term_close(solver->terms, sum), solver->terms->zero);
    return true;
}

static bool simplify(Solver *solver, Linear *sum, uint32_t at)
{
    if (at >= sum->count)
        return false;
    LinearPart part = sum->parts[at];
    Term simpler = check_simplify(solver->proof, part.atom);
    term_remove_part(sum, at);
    term_accumulate(solver->terms, sum, part.scale, simpler);
    require(solver, term_close(solver->terms, sum), solver->terms->zero);
    return simpler != part.atom;
}

static int32_t offset_in_block(const Code *code, uint32_t item)
{
    return (int32_t)(code->items[item].address - check_block_of(code, item)->address);
}

/* Whether the new item's address corresponds to the old one's plus `excess`. A move pc whose
 * address nothing observes may be stepped by another distance. */
static bool corresponds(const Proof *proof, uint32_t old, uint32_t now, uint32_t excess)
{
    const Code *source = &proof->code[OLD], *code = &proof->code[NEW];
    uint32_t shift = (uint32_t)(offset_in_block(code, now) - offset_in_block(source, old)) - excess;
    if (source->items[old].block != code->items[now].block)
        return false;
    return source->about[old].has_shift ? (int32_t)shift == source->about[old].shift
                                        : code->about[now].source == old &&
                                              (!excess || source->items[old].kind == ITEM_INSN);
}

/* Cancels the source's addresses against those of the new code that correspond to them. */
static void cancel_addresses(Solver *solver, Linear *sum)
{
    for (uint32_t a = 0; a < sum->count; a++) {
        const TermNode *old = term_node(solver->terms, sum->parts[a].atom);
        for (uint32_t b = 0;
             old->kind == TERM_ADDRESS && old->number % BASES == OLD && b < sum->count; b++) {
            const TermNode *now = term_node(solver->terms, sum->parts[b].atom);
            uint32_t scale = sum->parts[a].scale;
            bool alone = sum->count == 2 && (scale == 1 || scale == UINT32_MAX);
            if (now->kind != TERM_ADDRESS || now->number % BASES != NEW ||
                scale + sum->parts[b].scale != 0 ||
                !corresponds(solver->proof, old->number / BASES, now->number / BASES,
                             alone ? sum->constant * scale : 0))
                continue;
            sum->constant = alone ? 0 : sum->constant;
            term_remove_part(sum, a > b ? a : b);
            term_remove_part(sum, a > b ? b : a);
            cancel_addresses(solver, sum);
            return;
        }
    }
}

/* Whether the difference is new at this node, on this edge. */
static bool is_news(Solver *solver, Term difference)
{
    const Equation *equation = &solver->current;
    uint32_t edge =
        equation->edge ? (uint32_t)(equation->edge - equation->node->edges.at) : NO_INDEX;
    Term place = check_key(solver->proof, NO_TERM, equation->node->index,
                           term_constant(solver->terms, edge));
    Term key = check_key(solver->proof, place, 0, difference);
    VEC_RESERVE(solver->proof->round, solver->seen, key + 1);
    bool news = !solver->seen.at[key];
    solver->seen.at[key] = true;
    return news;
}

static bool apply(Solver *solver, Linear *sum, const Move *move)
{
    Equation *equation = &solver->current;
    if (move->rule == RULE_SOLVE)
        return solve(solver, sum, move->part);
    if (move->rule == RULE_SIMPLIFY)
        return simplify(solver, sum, move->part);
    if (move->rule == RULE_DEFER && ++equation->effort < EFFORTS) {
        enqueue(solver, *equation);
        return true;
    }
    if (!is_news(solver, term_close(solver->terms, sum)))
        return true;
    if (move->rule == RULE_CONGRUENCE)
        return use_congruence(solver, sum, move->cross);
    if (move->rule == RULE_SPLIT)
        return split(solver, sum, move);
    if (solver->invariants[equation->node->index].residues++ >= MAX_RESIDUES)
        return false;
    carry_back(solver, term_close(solver->terms, sum), solver->terms->zero);
    return true;
}

/* Whether it is certainly an address in code; in the source, that of no exported label. */
static bool holds_code(Proof *proof, Side side, Term term)
{
    const Code *code = &proof->code[side];
    Bounds bounds = check_bounds(proof, term);
    POINTEE_EACH(pointee, bounds.points)
    {
        uint32_t item = pointee->base / BASES;
        if (!bounds.is_address || pointee->low != pointee->high ||
            (side == OLD && (code->items[item].exported || check_is_data(code, item))))
            return false;
    }
    return bounds.is_address;
}

/* Follows a register back from a stop, for as long as it may hold a code address on some path. */
static bool excuse(Solver *solver)
{
    Equation *equation = &solver->current;
    check_focus(solver->proof, equation->node);
    if (holds_code(solver->proof, OLD, equation->a) && holds_code(solver->proof, NEW, equation->b))
        return true;
    equation->at_stop = term_kind(solver->terms, equation->a) == TERM_VARIABLE &&
                        !term_has_local(solver->terms, equation->b) && !equation->node->is_entry &&
                        check_peek(solver->proof, equation->a)->points;
    if (equation->at_stop && is_news(solver, check_key(solver->proof, equation->a, 0, equation->b)))
        carry_back(solver, equation->a, equation->b);
    return equation->at_stop;
}

static bool prove(Solver *solver)
{
    Equation *equation = &solver->current;
    Terms *terms = solver->terms;
    if (equation->at_stop && excuse(solver))
        return true;
    uint32_t *visit = &solver->invariants[equation->node->index].visit;
    terms->visit = *visit = *visit ? *visit : term_begin_substitution(terms);
    Term a = term_substitute(terms, equation->a, resolve_leaf, solver);
    Term b = term_substitute(terms, equation->b, resolve_leaf, solver);
    if (a == b)
        return true;
    if (!equation->suspect && term_node(terms, a)->likeness != term_node(terms, b)->likeness) {
        equation->suspect = equation->node;
        equation->suspected[0] = equation->a;
        equation->suspected[1] = equation->b;
    }
    Linear sum;
    term_open(terms, a, &sum);
    term_accumulate(terms, &sum, UINT32_MAX, b);
    cancel_addresses(solver, &sum);
    if (sum.count == 0)
        return sum.constant == 0;
    if (is_pair(&sum)) {
        sum.parts[0].scale = 1;
        sum.parts[1].scale = UINT32_MAX;
    }
    if (equation->edge && equation->effort)
        check_assume_edge(solver->proof, equation->edge);
    else
        check_focus(solver->proof, equation->node);
    Move move;
    solver->tactic->choose(solver->tactic->context, equation, &sum, &move);
    return apply(solver, &sum, &move);
}

static void prove_within_budget(Solver *solver)
{
    Proof *proof = solver->proof;
    uint32_t item = solver->current.goal->item;
    int64_t *budget = &solver->budgets[proof->code[OLD].items[item].block];
    if (*budget < 0)
        return; /* the block has been refused */
    uint64_t work = solver->terms->work++;
    if (!prove(solver))
        give_up(solver);
    *budget -= (int64_t)(solver->terms->work - work);
    if (*budget < 0 || solver->terms->too_deep)
        check_refuse(proof, item, "the proof takes too much work");
    solver->terms->too_deep = false;
}

void check_equate(Proof *proof, const Tactic *tactic)
{
    Solver solver = {.proof = proof, .terms = &proof->terms, .tactic = tactic};
    uint32_t blocks = proof->code[OLD].program->blocks.count;
    solver.invariants = ARENA_NEW(proof->round, Invariant, proof->nodes.count);
    solver.budgets = ARENA_NEW(proof->round, int64_t, blocks);
    for (uint32_t block = 0; block < blocks; block++)
        solver.budgets[block] = WORK_PER_BLOCK;
    VEC_EACH(Node *, each, proof->nodes) {
        Node *node = *each;
        if (!node->reached)
            continue;
        solver.budgets[node->block] += WORK_PER_NODE + WORK_PER_STEP * node->runs[OLD].trace.count;
        if (node->failure.reason)
            check_refuse(proof, node->failure.item, node->failure.reason);
        VEC_EACH(Goal, goal, node->goals)
            enqueue(&solver, (Equation){.node = node,
                                        .a = goal->old,
                                        .b = goal->now,
                                        .goal = goal,
                                        .at_stop = goal->at_stop});
    }
    for (unsigned effort = 0; effort < EFFORTS;) {
        if (solver.queues[effort].count == 0) {
            effort++;
            continue;
        }
        solver.current = solver.queues[effort].at[--solver.queues[effort].count];
        prove_within_budget(&solver);
        effort = 0;
    }
}
