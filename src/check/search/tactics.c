/* Chooses the rule for each equation: the exact ones first, and guesses only when nothing else is
 * left. Where none helps, it looks for the instruction to blame. */
#include "check/kernel/equate.h"
#include "check/search/search.h"

enum { EFFORT_TWINS, EFFORT_EXACT, EFFORT_GUESS };
enum { SWEEPS = 2 }; /* they come round the loops, and leave the zeros that those start from */

typedef struct Choice {
    Search *search;
    Terms *terms;
    const Equation *equation;
    const Linear *sum;
    Move *move;
} Choice;

static uint32_t likeness(const Terms *terms, Term term)
{
    return term_node(terms, term)->likeness;
}

static void sweep(Search *search)
{
    search->swept = true;
    for (int round = 0; round < SWEEPS; round++)
        VEC_EACH(Node *, node, search->proof->nodes)
            VEC_EACH(Edge, edge, (*node)->edges)
                if ((*node)->reached && edge->to && !(*node)->failure.reason)
                    search_sample_edge(search, edge, true);
}

static bool seem_equal(const Choice *choice, Term a, Term b)
{
    if (a == b)
        return true;
    if (!choice->search->swept)
        sweep(choice->search);
    const Node *node = choice->equation->node;
    return search_sample(choice->search, node, a) == search_sample(choice->search, node, b);
}

static bool operands_seem_equal(const Choice *choice, Term a, Term b, bool cross)
{
    TermNode x = *term_node(choice->terms, a), y = check_operands(choice->terms, b, cross);
    return seem_equal(choice, x.operand[0], y.operand[0]) &&
           seem_equal(choice, x.operand[1], y.operand[1]);
}

/* What two atoms must share to be taken for equal, from the most telling down. */
typedef enum {
    MATCH_EQUAL_TWIN,
    MATCH_TWIN,
    MATCH_OPERANDS,
    MATCH_SAMPLE,
    MATCH_HEAD,
    MATCHES
} Match;

static bool matches(const Choice *choice, Term a, Term b, Match match)
{
    switch (match) {
    case MATCH_EQUAL_TWIN:
        return matches(choice, a, b, MATCH_TWIN) && seem_equal(choice, a, b);
    case MATCH_TWIN:
        return likeness(choice->terms, a) == likeness(choice->terms, b);
    case MATCH_OPERANDS:
        return check_same_head(choice->terms, a, b) && (operands_seem_equal(choice, a, b, false) ||
                                                        operands_seem_equal(choice, a, b, true));
    case MATCH_SAMPLE:
        return seem_equal(choice, a, b);
    default: /* addresses that correspond have unequal samples */
        return check_same_head(choice->terms, a, b);
    }
}

static int resemblance(Terms *terms, Term a, Term b, bool cross)
{
    TermNode x = *term_node(terms, a), y = check_operands(terms, b, cross);
    int points = 0;
    for (int n = 0; n < 2; n++)
        points += 2 * (likeness(terms, x.operand[n]) == likeness(terms, y.operand[n])) +
                  (term_kind(terms, x.operand[n]) == term_kind(terms, y.operand[n]));
    return points;
}

/* Samples that are all zero cannot tell the operands apart, but their forms may. */
static bool looks_crossed(Terms *terms, Term a, Term b)
{
    return resemblance(terms, a, b, true) > resemblance(terms, a, b, false);
}

/* An earlier part that would cancel this one if the two were equal, or NO_INDEX. Where the samples
 * fit several, as zeros do, their forms decide. */
static uint32_t partner_of(const Choice *choice, const Linear *sum, uint32_t at, Match match)
{
    uint32_t partner = NO_INDEX;
    int most = -1;
    for (uint32_t n = 0; n < at; n++) {
        Term a = sum->parts[at].atom, b = sum->parts[n].atom;
        if (sum->parts[at].scale + sum->parts[n].scale != 0 || !matches(choice, a, b, match))
            continue;
        int points = resemblance(choice->terms, a, b, looks_crossed(choice->terms, a, b));
        partner = points > most ? n : partner;
        most = points > most ? points : most;
    }
    return partner;
}

/* Moves such parts from the sum into the move's pairs. */
static void take_pairs(const Choice *choice, Linear *sum, Match match, bool only_locals)
{
    Move *move = choice->move;
    for (uint32_t a = sum->count; a-- > 0;) {
        uint32_t b = partner_of(choice, sum, a, match);
        if (b == NO_INDEX || (only_locals && !term_has_local(choice->terms, sum->parts[a].atom) &&
                              !term_has_local(choice->terms, sum->parts[b].atom)))
            continue;
        move->pairs[move->pair_count][0] = sum->parts[b].atom;
        move->pairs[move->pair_count++][1] = sum->parts[a].atom;
        term_remove_part(sum, a--);
        term_remove_part(sum, b);
    }
}

/* Solves for a variable of the new program where there is a choice. */
static bool try_solve(const Choice *choice)
{
    uint32_t best = 0;
    for (uint32_t n = 0; n < choice->sum->count; n++) {
        uint32_t number = term_node(choice->terms, choice->sum->parts[n].atom)->number;
        uint32_t rank = number >= FIRST_CARRIED ? 1 : 2 + number;
        if (rank > best && check_is_solvable(choice->terms, choice->sum, n)) {
            best = rank;
            choice->move->rule = RULE_SOLVE;
            choice->move->part = n;
        }
    }
    return best;
}

/* Simplifies the youngest atom that the other program has no match for. */
static bool try_simplify(const Choice *choice)
{
    const Linear *sum = choice->sum;
    for (uint32_t n = sum->count; n-- > 0;) {
        Term atom = sum->parts[n].atom;
        bool matched = false;
        for (uint32_t other = 0; other < sum->count && !matched; other++)
            matched = sum->parts[n].scale + sum->parts[other].scale == 0 &&
                      (matches(choice, atom, sum->parts[other].atom, MATCH_TWIN) ||
                       matches(choice, atom, sum->parts[other].atom, MATCH_OPERANDS));
        if (!matched && check_simplify(choice->search->proof, atom) != atom) {
            choice->move->rule = RULE_SIMPLIFY;
            choice->move->part = n;
            return true;
        }
    }
    return false;
}

static bool is_known(const Choice *choice, Term atom)
{
    return bounds_is_exact(check_peek(choice->search->proof, atom));
}

static void choose_for_pair(const Choice *choice, bool locals)
{
    Term a = choice->sum->parts[0].atom, b = choice->sum->parts[1].atom;
    unsigned effort = choice->equation->effort;
    TermNode head = *term_node(choice->terms, a);
    bool twins = matches(choice, a, b, MATCH_TWIN);
    if (twins && head.kind == TERM_SHR && head.number == 31) /* a sign outlasts a shift */
        twins = operands_seem_equal(choice, a, b, false);
    if (effort == EFFORT_TWINS && !twins)
        return;
    if (!twins && is_known(choice, a) && is_known(choice, b)) {
        choice->move->rule = RULE_SIMPLIFY;
        choice->move->part = 0;
        return;
    }
    if (!check_same_head(choice->terms, a, b)) {
        if (!try_solve(choice) && effort != EFFORT_TWINS)
            try_simplify(choice);
        return;
    }
    bool straight = twins || operands_seem_equal(choice, a, b, false);
    choice->move->cross =
        (!straight || (!twins && head.kind != TERM_ZERO && looks_crossed(choice->terms, a, b))) &&
        operands_seem_equal(choice, a, b, true);
    bool last_chance = locals || choice->equation->node->is_entry; /* it cannot be carried back */
    if (straight || choice->move->cross ||
        (!try_simplify(choice) && (last_chance || !seem_equal(choice, a, b))))
        choice->move->rule = RULE_CONGRUENCE;
}

static void choose_for_sum(const Choice *choice, bool locals)
{
    unsigned effort = choice->equation->effort;
    Linear rest = *choice->sum;
    take_pairs(choice, &rest, MATCH_TWIN, false);
    if (rest.count || rest.constant) {
        choice->move->pair_count = 0;
        rest = *choice->sum;
        /* What is equal in both programs would only clutter an invariant. */
        if (effort != EFFORT_TWINS)
            take_pairs(choice, &rest, MATCH_EQUAL_TWIN, false);
        if (rest.count < 2) { /* the samples may miss that this is not always zero */
            choice->move->pair_count = 0;
            rest = *choice->sum;
        }
        choice->move->rule = choice->move->pair_count ? RULE_SPLIT : RULE_DEFER;
        if (effort == EFFORT_TWINS || choice->move->pair_count || try_solve(choice) ||
            effort == EFFORT_EXACT || try_simplify(choice))
            return;
        bool sampled = seem_equal(choice, term_close(choice->terms, &rest), choice->terms->zero);
        for (Match match = sampled ? MATCH_OPERANDS : MATCH_TWIN;
             match < (sampled ? MATCH_HEAD : MATCHES) && (locals || !choice->move->pair_count);
             match++)
            take_pairs(choice, &rest, match, locals);
    }
    if (choice->move->pair_count)
        choice->move->rule = RULE_SPLIT;
}

static void choose(void *context, const Equation *equation, const Linear *sum, Move *move)
{
    Search *search = context;
    Choice choice = {search, &search->proof->terms, equation, sum, move};
    bool locals = false;
    for (uint32_t n = 0; n < sum->count; n++)
        locals |= term_has_local(choice.terms, sum->parts[n].atom);
    move->rule = RULE_DEFER;
    move->pair_count = 0;
    if (sum->count == 2 && sum->constant == 0 && sum->parts[0].scale + sum->parts[1].scale == 0)
        choose_for_pair(&choice, locals);
    else
        choose_for_sum(&choice, locals);
}

static bool also_computes(const Terms *terms, const Run *run, Term result)
{
    VEC_EACH(Executed, step, run->trace)
        if (likeness(terms, step->result) == likeness(terms, result))
            return true;
    return false;
}

/* The first instruction that feeds the equation with a value that the other program lacks, or else
 * the first that differs. */
static uint32_t blame(void *context, const Equation *equation)
{
    Proof *proof = ((Search *)context)->proof;
    const Node *node = equation->suspect;
    if (!node)
        return equation->goal->item;
    for (Side side = OLD; side < SIDES; side++)
        VEC_EACH(Executed, step, node->runs[side].trace)
            if (step->result != NO_TERM &&
                (term_contains(&proof->terms, equation->suspected[0], step->result) ||
                 term_contains(&proof->terms, equation->suspected[1], step->result)) &&
                !also_computes(&proof->terms, &node->runs[!side], step->result))
                return proof->code[side].about[step->item].near;
    const Run *old = &node->runs[OLD], *now = &node->runs[NEW];
    for (uint32_t n = 0; n < old->trace.count; n++)
        if (n == now->trace.count || !check_same_form(old->trace.at[n].insn, now->trace.at[n].insn))
            return old->trace.at[n].item;
    return node->item;
}

void search_equate(Search *search)
{
    check_equate(search->proof, &(Tactic){search, choose, blame});
}
