/* Makes a node's variables cover one more path.
 *
 * A variable starts as the constant that the first path brings. Constants that then change in
 * step, as a loop's count and its pointers do, become multiples of one counter, so that the test
 * which limits the count limits the pointers too. Anything else is free, and only has bounds. */
#include <stdlib.h>

#include "check/proof.h"

enum {
    LARGEST_STEP = 4096,
    LARGEST_LEAP = 1 << 16, /* of a constant from the base of its variable */
    LOOP_PATIENCE = 2,      /* changes before bounds widen on a back edge */
    PATIENCE = 5,           /* and on any edge */
    NO_COUNTER = MAX_COUNTERS,
};

/* The variables of one former counter, or constants, to which the path gives the same count. */
typedef struct Group {
    uint8_t former, counter;
    Term count;
    Bounds bounds;
} Group;

typedef struct Arrival {
    uint32_t index;
    Bounds bounds;
    Term base, count; /* count is NO_TERM unless the value is base + step * count */
    int32_t step;
    Group *group;
} Arrival;

typedef struct Merge {
    Proof *proof;
    const Edge *edge;
    const int64_t *limits;
    bool first, backward, changed;
    Group groups[MAX_COUNTERS];
    uint32_t group_count;
    Arrival *arrivals, *end; /* at the variables that may change */
} Merge;

static bool is_counter(const Terms *terms, Term term)
{
    const TermNode *node = term_node(terms, term);
    return node->kind == TERM_VARIABLE && node->number >= FIRST_COUNTER;
}

/* Whether value - base is a constant plus a multiple of a counter of the focused node. */
static bool lead_of(Terms *terms, Term value, Term base, LinearPart *part, int32_t *constant)
{
    uint32_t bits;
    if (!term_is_affine(terms, term_add(terms, value, UINT32_MAX, base), part, &bits))
        return false;
    *constant = (int32_t)bits;
    return (part->atom == NO_TERM || is_counter(terms, part->atom)) &&
           llabs(*constant) <= LARGEST_LEAP && llabs((int32_t)part->scale) <= LARGEST_LEAP;
}

/* The count for which base + step * count is the value, or NO_TERM. */
static Term count_of(Terms *terms, Term value, Term base, int32_t step)
{
    LinearPart part;
    int32_t constant;
    if (!lead_of(terms, value, base, &part, &constant) || constant % step ||
        (int32_t)part.scale % step)
        return NO_TERM;
    Term count = term_constant(terms, (uint32_t)(constant / step));
    if (part.atom == NO_TERM)
        return count;
    return term_add(terms, count, (uint32_t)((int32_t)part.scale / step), part.atom);
}

/* The value without its multiple of a counter, if that leaves it fixed. */
static Term base_of(Proof *proof, Term value)
{
    if (term_kind(&proof->terms, value) != TERM_SUM)
        return is_counter(&proof->terms, value) ? term_constant(&proof->terms, 0) : NO_TERM;
    Linear sum;
    term_open(&proof->terms, value, &sum);
    for (uint32_t n = 0; n < sum.count; n++) {
        if (is_counter(&proof->terms, sum.parts[n].atom)) {
            Term base = term_add(&proof->terms, value, 0 - sum.parts[n].scale, sum.parts[n].atom);
            return check_is_fixed(proof, base) ? base : NO_TERM;
        }
    }
    return NO_TERM;
}

static void find_count(Merge *merge, Arrival *arrival)
{
    uint32_t index = arrival->index;
    Terms *terms = &merge->proof->terms;
    const Variable *variable = &merge->edge->to->variables[index];
    Term value = merge->edge->values[index];
    arrival->base = merge->first ? base_of(merge->proof, value) : variable->base;
    arrival->step = variable->step;
    bool in_register = index >= FIRST_CARRIED || index % SLOT_COUNT < REGISTER_COUNT ||
                       index % SLOT_COUNT == SLOT_TESTED;
    if (arrival->base == NO_TERM || !in_register || arrival->bounds.control ||
        check_bounds(merge->proof, arrival->base).control)
        return;
    LinearPart part;
    int32_t constant;
    if (arrival->step == 0 && lead_of(terms, value, arrival->base, &part, &constant))
        arrival->step = part.atom == NO_TERM ? constant : (int32_t)part.scale;
    if (arrival->step == 0 || abs(arrival->step) > LARGEST_STEP)
        return;
    arrival->count = count_of(terms, value, arrival->base, arrival->step);
    if (merge->first && arrival->count != NO_TERM && bounds_is_exact(&arrival->bounds))
        arrival->count = NO_TERM; /* the count of a loop that has ended */
}

static void join_group(Merge *merge, Arrival *arrival)
{
    uint32_t index = arrival->index;
    const Variable *variable = &merge->edge->to->variables[index];
    uint8_t former = (uint8_t)(variable->step ? variable->counter : NO_COUNTER);
    Group *group = merge->groups, *end = group + merge->group_count;
    while (group < end && (group->former != former || group->count != arrival->count))
        group++;
    if (group == merge->groups + MAX_COUNTERS)
        return;
    if (group == end) {
        *group =
            (Group){former, NO_COUNTER, arrival->count, check_bounds(merge->proof, arrival->count)};
        merge->group_count++;
    }
    arrival->group = group;
}

/* Whether another variable of its counter goes on counting. In a loop of two turns none does. */
static bool is_left_behind(const Merge *merge, const Variable *variable)
{
    for (const Group *group = merge->groups; group < merge->groups + merge->group_count; group++)
        if (variable->step && group->former == variable->counter &&
            term_kind(&merge->proof->terms, group->count) != TERM_CONSTANT)
            return true;
    return false;
}

/* Counts that follow a counter come first: a constant one is often chance. */
static void form_groups(Merge *merge)
{
    for (int constants = 0; constants < 2; constants++) {
        for (Arrival *arrival = merge->arrivals; arrival < merge->end; arrival++) {
            Term count = arrival->count;
            uint32_t value;
            if (count == NO_TERM)
                continue;
            bool chance = term_is_constant(&merge->proof->terms, count, &value) && value != 0;
            if (chance == constants &&
                !(chance && merge->backward &&
                  is_left_behind(merge, &merge->edge->to->variables[arrival->index])))
                join_group(merge, arrival);
        }
    }
}

static void number_groups(Merge *merge)
{
    bool taken[MAX_COUNTERS + 1] = {[NO_COUNTER] = true};
    Group *end = merge->groups + merge->group_count;
    for (Group *group = merge->groups; group < end; group++) {
        if (!taken[group->former])
            group->counter = group->former;
        taken[group->former] = true;
    }
    uint8_t counter = 0;
    for (Group *group = merge->groups; group < end; group++) {
        if (group->counter != NO_COUNTER)
            continue;
        while (taken[counter])
            counter++;
        group->counter = counter++;
    }
}

static void cover(Merge *merge, Variable *variable, const Bounds *bounds)
{
    bool widen = variable->changes >= (merge->backward || bounds->spots ? LOOP_PATIENCE : PATIENCE);
    if (bounds_join(&merge->proof->space, &variable->bounds, bounds, widen)) {
        merge->changed = true;
        if (variable->changes < PATIENCE)
            variable->changes++;
    }
}

/* The count at which a test of the path's counter turns, in terms of the target's counter. */
static int64_t limit_of(const Merge *merge, const Group *group)
{
    LinearPart part;
    uint32_t constant;
    term_is_affine(&merge->proof->terms, group->count, &part, &constant);
    if (part.atom == NO_TERM)
        return 0;
    int64_t limit =
        merge->limits[term_node(&merge->proof->terms, part.atom)->number - FIRST_COUNTER];
    return limit ? limit * (int32_t)part.scale + (int32_t)constant : 0;
}

static Variable counter_after(Merge *merge, const Group *group, int64_t *limit)
{
    const Node *node = merge->edge->to;
    Chip chip = merge->proof->space.chip;
    Variable counter = {.bounds = merge->first ? group->bounds : bounds_constant(chip, 0)};
    *limit = limit_of(merge, group);
    if (group->former != NO_COUNTER) {
        counter = node->variables[FIRST_COUNTER + group->former];
        *limit = *limit ? *limit : node->limits[group->former];
    }
    /* Leap to where the loop's test turns, rather than count there. */
    Bounds bounds = group->bounds;
    if (merge->backward && bounds.high > counter.bounds.high && bounds.high <= *limit + 1 &&
        bounds.low >= counter.bounds.low && counter.leaps < PATIENCE) {
        Bounds leap = bounds_range(chip, counter.bounds.low,
                                   bounds.high > *limit - 1 ? bounds.high : *limit - 1);
        bounds_join(&merge->proof->space, &counter.bounds, &leap, false);
        counter.leaps++;
        merge->changed = true;
    }
    cover(merge, &counter, &bounds);
    return counter;
}

static Bounds bounds_so_far(Proof *proof, const Node *node, const Variable *variable)
{
    Bounds base = check_bounds(proof, variable->base);
    if (variable->step == 0)
        return base;
    const Bounds *count = &node->variables[FIRST_COUNTER + variable->counter].bounds;
    Bounds steps = bounds_scale(&proof->space, count, variable->step);
    return bounds_add(&proof->space, &base, &steps);
}

static void update_variable(Merge *merge, const Arrival *arrival)
{
    uint32_t index = arrival->index;
    Proof *proof = merge->proof;
    Node *node = merge->edge->to;
    Variable *variable = &node->variables[index];
    Term start = variable->start;
    if (arrival->group) {
        uint8_t counter = arrival->group->counter;
        Term count = term_leaf(&proof->terms, TERM_VARIABLE, FIRST_COUNTER + counter);
        start = term_add(&proof->terms, arrival->base, (uint32_t)arrival->step, count);
        merge->changed |= start != variable->start;
        *variable = (Variable){
            .start = start, .base = arrival->base, .step = arrival->step, .counter = counter};
        return;
    }
    if (merge->first || variable->base != NO_TERM) {
        Bounds bounds = merge->first ? arrival->bounds : bounds_so_far(proof, node, variable);
        *variable =
            (Variable){.start = term_leaf(&proof->terms, TERM_VARIABLE, index), .bounds = bounds};
        merge->changed = true;
    }
    cover(merge, variable, &arrival->bounds);
}

static bool leads_back(const Node *from, const Node *to)
{
    while (from && from->index > to->index)
        from = from->parent;
    return from == to;
}

/* Reads all that the path brings before anything changes: it may start at its own target. */
static void arrive(Merge *merge, uint32_t index)
{
    Term value = merge->edge->values[index];
    Variable *variable = &merge->edge->to->variables[index];
    if (merge->first && check_is_fixed(merge->proof, value))
        variable->start = variable->base = value;
    if (value == variable->base && variable->step == 0)
        return;
    const Bounds *bounds = check_peek(merge->proof, value);
    if (!merge->first && variable->base == NO_TERM && bounds_cover(&variable->bounds, bounds))
        return;
    *merge->end = (Arrival){.index = index, .bounds = *bounds};
    find_count(merge, merge->end++);
}

static void merge_tested(Merge *merge, Side side)
{
    Node *node = merge->edge->to;
    const Term *values = merge->edge->values + side * SLOT_COUNT;
    Term flags[SLOT_COUNT];
    if (!merge->first && !node->tested[side])
        return;
    check_test(&merge->proof->terms, flags, values[SLOT_TESTED]);
    node->tested[side] = flags[SLOT_Z] == values[SLOT_Z] && flags[SLOT_N] == values[SLOT_N];
    merge->changed |= !node->tested[side] && node->variables[side * SLOT_COUNT + SLOT_TESTED].step;
}

bool check_merge(Proof *proof, const Edge *edge, const int64_t limits[MAX_COUNTERS], bool first)
{
    Node *node = edge->to;
    Merge merge = {
        .proof = proof, .edge = edge, .limits = limits, .first = first, .changed = first};
    merge.backward = !first && leads_back(proof->node, node);
    Arrival arrivals[FIRST_COUNTER];
    merge.arrivals = merge.end = arrivals;
    for (uint32_t index = 0; index < FIRST_COUNTER && edge->values[index] != NO_TERM; index++)
        arrive(&merge, index);
    merge_tested(&merge, OLD);
    merge_tested(&merge, NEW);
    form_groups(&merge);
    number_groups(&merge);
    Variable counters[MAX_COUNTERS];
    int64_t new_limits[MAX_COUNTERS];
    for (uint32_t n = 0; n < merge.group_count; n++)
        counters[n] = counter_after(&merge, &merge.groups[n], &new_limits[n]);
    for (const Arrival *arrival = arrivals; arrival < merge.end; arrival++)
        update_variable(&merge, arrival);
    for (uint32_t n = 0; n < merge.group_count; n++) {
        node->variables[FIRST_COUNTER + merge.groups[n].counter] = counters[n];
        node->limits[merge.groups[n].counter] = new_limits[n];
    }
    proof->work += FIRST_COUNTER / 4;
    return merge.changed;
}

void check_count_edge(Proof *proof, Edge *edge)
{
    for (uint32_t index = FIRST_COUNTER; index < VARIABLE_COUNT; index++)
        edge->values[index] = NO_TERM;
    for (uint32_t index = 0; index < FIRST_COUNTER; index++) {
        const Variable *variable = &edge->to->variables[index];
        Term *count = &edge->values[FIRST_COUNTER + variable->counter];
        if (variable->step && *count == NO_TERM)
            *count = count_of(&proof->terms, edge->values[index], variable->base, variable->step);
    }
}
