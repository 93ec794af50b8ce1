/* Makes a node's variables cover one more path: abstract interpretation with widening.
 *
 * A variable starts as the constant that the first path brings. Constants that then change in
 * step, as a loop's count and its pointers do, are induction variables: they become multiples of
 * one counter, so that the test which limits the count limits the pointers too. Anything else is
 * free, and only has bounds. */
#include <stdlib.h>

#include "check/search/search.h"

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
    /* The counter as it will be. */
    Shape shape;
    const Bounds *covering;
    int64_t limit;
} Group;

typedef struct Arrival {
    uint32_t index;
    const Bounds *bounds; /* which last as long as the nodes */
    Term base, count;     /* count is NO_TERM unless the value is base + step * count */
    int32_t step;
    Group *group;
} Arrival;

typedef struct Merge {
    Proof *proof;
    Terms *terms;
    const Edge *edge;
    Node *node;
    Notes *notes;
    int64_t limits[MAX_COUNTERS]; /* of the path's own counters */
    bool first, backward;
    Change change;
    Group groups[MAX_COUNTERS];
    uint32_t group_count;
    Arrival *arrivals, *end; /* at the variables that may change */
} Merge;

/* Whether value - base is a constant plus a multiple of a counter of the focused node. */
static bool lead_of(Terms *terms, Term value, Term base, LinearPart *part, int32_t *constant)
{
    uint32_t bits;
    if (!term_is_affine(terms, term_add(terms, value, UINT32_MAX, base), part, &bits))
        return false;
    *constant = (int32_t)bits;
    return (part->atom == NO_TERM || check_is_counter(part->atom)) &&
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
static Term base_of(Terms *terms, Term value)
{
    if (term_kind(terms, value) != TERM_SUM)
        return check_is_counter(value) ? terms->zero : NO_TERM;
    Linear sum;
    term_open(terms, value, &sum);
    for (uint32_t n = 0; n < sum.count; n++) {
        if (check_is_counter(sum.parts[n].atom)) {
            Term base = term_add(terms, value, 0 - sum.parts[n].scale, sum.parts[n].atom);
            return term_is_fixed(terms, base) ? base : NO_TERM;
        }
    }
    return NO_TERM;
}

static void find_count(Merge *merge, Arrival *arrival)
{
    uint32_t index = arrival->index;
    const Shape *shape = &merge->notes->shapes[index];
    Term value = merge->edge->values[index];
    arrival->base = merge->first ? base_of(merge->terms, value) : shape->base;
    arrival->step = shape->step;
    bool in_register = index >= FIRST_CARRIED || index % SLOT_COUNT < REGISTER_COUNT ||
                       index % SLOT_COUNT == SLOT_TESTED;
    if (arrival->base == NO_TERM || !in_register || arrival->bounds->control ||
        check_peek(merge->proof, arrival->base)->control)
        return;
    LinearPart part;
    int32_t constant;
    if (arrival->step == 0 && lead_of(merge->terms, value, arrival->base, &part, &constant))
        arrival->step = part.atom == NO_TERM ? constant : (int32_t)part.scale;
    if (arrival->step == 0 || abs(arrival->step) > LARGEST_STEP)
        return;
    arrival->count = count_of(merge->terms, value, arrival->base, arrival->step);
    if (merge->first && arrival->count != NO_TERM && bounds_is_exact(arrival->bounds))
        arrival->count = NO_TERM; /* the count of a loop that has ended */
}

static void join_group(Merge *merge, Arrival *arrival)
{
    const Shape *shape = &merge->notes->shapes[arrival->index];
    uint8_t former = (uint8_t)(shape->step ? shape->counter : NO_COUNTER);
    Group *group = merge->groups, *end = group + merge->group_count;
    while (group < end && (group->former != former || group->count != arrival->count))
        group++;
    if (group == merge->groups + MAX_COUNTERS)
        return;
    if (group == end) {
        *group = (Group){former, NO_COUNTER, arrival->count,
                         .bounds = check_bounds(merge->proof, arrival->count)};
        merge->group_count++;
    }
    arrival->group = group;
}

/* Whether another variable of its counter goes on counting. In a loop of two passes none does. */
static bool is_left_behind(const Merge *merge, const Shape *shape)
{
    for (const Group *group = merge->groups; group < merge->groups + merge->group_count; group++)
        if (shape->step && group->former == shape->counter &&
            term_kind(merge->terms, group->count) != TERM_CONSTANT)
            return true;
    return false;
}

/* Counts that follow a counter come first: a constant one is often chance. */
static void form_groups(Merge *merge)
{
    for (int constants = 0; constants < 2; constants++) {
        for (Arrival *arrival = merge->arrivals; arrival < merge->end; arrival++) {
            uint32_t value;
            if (arrival->count == NO_TERM)
                continue;
            bool chance = term_is_constant(merge->terms, arrival->count, &value) && value != 0;
            if (chance == constants &&
                !(chance && merge->backward &&
                  is_left_behind(merge, &merge->notes->shapes[arrival->index])))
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

static void note(Merge *merge, Change change)
{
    merge->change = change > merge->change ? change : merge->change;
}

static const Bounds *keep(const Merge *merge, const Bounds *bounds)
{
    if (!bounds->points && bounds_cover(bounds, &bounds_unknown) &&
        bounds_cover(&bounds_unknown, bounds))
        return &bounds_unknown;
    return arena_copy(merge->proof->round, bounds, sizeof *bounds);
}

/* It may return `more` itself: bounds that are shared compare at once. */
static const Bounds *cover(Merge *merge, Shape *shape, const Bounds *old, const Bounds *more,
                           Change change)
{
    if (bounds_cover(old, more))
        return old;
    bool widen = shape->changes >= (merge->backward || more->points ? LOOP_PATIENCE : PATIENCE);
    Bounds both = *old;
    bounds_join(&merge->proof->space, &both, more, widen);
    note(merge, change);
    if (shape->changes < PATIENCE)
        shape->changes++;
    return bounds_cover(more, &both) ? more : keep(merge, &both);
}

static void grow(Merge *merge, uint32_t index, const Bounds *more)
{
    Notes *notes = merge->notes;
    const Bounds *old = merge->node->bounds[index];
    merge->node->bounds[index] =
        cover(merge, &notes->shapes[index], old, more, notes->consulted[index] ? UNSETTLED : GROWN);
    notes->grown[index] |= merge->node->bounds[index] != old;
}

/* The count at which a test of the path's counter turns, in terms of the target's counter. */
static int64_t limit_of(const Merge *merge, const Group *group)
{
    LinearPart part;
    uint32_t constant;
    term_is_affine(merge->terms, group->count, &part, &constant);
    if (part.atom == NO_TERM)
        return 0;
    int64_t limit = merge->limits[term_node(merge->terms, part.atom)->number - FIRST_COUNTER];
    return limit ? limit * (int32_t)part.scale + (int32_t)constant : 0;
}

static void find_counter(Merge *merge, Group *group)
{
    Chip chip = merge->proof->space.chip;
    const Bounds *more = &group->bounds;
    Bounds bounds = merge->first ? *more : bounds_constant(chip, 0);
    group->limit = limit_of(merge, group);
    if (group->former != NO_COUNTER) {
        group->shape = merge->notes->shapes[FIRST_COUNTER + group->former];
        bounds = *merge->node->bounds[FIRST_COUNTER + group->former];
        group->limit = group->limit ? group->limit : merge->notes->limits[group->former];
    }
    /* Leap to where the loop's test turns, rather than count there. */
    if (merge->backward && more->high > bounds.high && more->high <= group->limit + 1 &&
        more->low >= bounds.low && group->shape.leaps < PATIENCE) {
        Bounds leap = bounds_range(chip, bounds.low,
                                   more->high > group->limit - 1 ? more->high : group->limit - 1);
        bounds_join(&merge->proof->space, &bounds, &leap, false);
        group->shape.leaps++;
        note(merge, UNSETTLED);
    }
    group->covering = keep(merge, cover(merge, &group->shape, &bounds, more, UNSETTLED));
}

static const Bounds *bounds_so_far(const Merge *merge, const Shape *shape)
{
    Proof *proof = merge->proof;
    Bounds bounds = check_bounds(proof, shape->base);
    if (shape->step) {
        const Bounds *count = merge->node->bounds[FIRST_COUNTER + shape->counter];
        Bounds steps = bounds_scale(&proof->space, count, shape->step);
        bounds = bounds_add(&proof->space, &bounds, &steps);
    }
    return keep(merge, &bounds);
}

static void update_variable(Merge *merge, const Arrival *arrival)
{
    Shape *shape = &merge->notes->shapes[arrival->index];
    const Bounds **bounds = &merge->node->bounds[arrival->index];
    if (arrival->group) {
        *shape = (Shape){arrival->base, (int16_t)arrival->step, .counter = arrival->group->counter};
    } else if (merge->first) {
        *bounds = arrival->bounds;
    } else {
        if (shape->base != NO_TERM) {
            *bounds = bounds_so_far(merge, shape);
            *shape = (Shape){0};
        }
        grow(merge, arrival->index, arrival->bounds);
    }
}

static void set_start(Merge *merge, uint32_t index, Term start)
{
    note(merge, merge->node->start[index] != start ? RESHAPED : UNCHANGED);
    merge->node->start[index] = start;
}

static Term start_of(const Merge *merge, uint32_t index)
{
    const Shape *shape = &merge->notes->shapes[index];
    if (shape->base == NO_TERM)
        return term_variable(index);
    Term count = term_variable((uint32_t)FIRST_COUNTER + shape->counter);
    return term_add(merge->terms, shape->base, (uint32_t)shape->step, count);
}

static bool leads_back(const Search *search, const Node *from, const Node *to)
{
    while (from && from->index > to->index)
        from = search_notes(search, from)->parent;
    return from == to;
}

/* The bounds of a variable that the path only passes on, which its segment need not consult. */
static const Bounds *passed_on(const Node *from, Term value)
{
    uint32_t variable = value - FIRST_VARIABLE;
    return variable < FIRST_COUNTER && !from->peeked[variable] ? from->bounds[variable] : NULL;
}

/* Reads all that the path brings before anything changes: it may start at its own target. */
static void arrive(Merge *merge, uint32_t index, Term value, const Bounds *passed)
{
    Shape *shape = &merge->notes->shapes[index];
    if (merge->first && term_is_fixed(merge->terms, value))
        merge->node->start[index] = shape->base = value;
    if (value == shape->base && shape->step == 0)
        return;
    const Bounds *bounds = passed ? passed : check_peek(merge->proof, value);
    if (!merge->first && shape->base == NO_TERM && bounds_cover(merge->node->bounds[index], bounds))
        return;
    *merge->end = (Arrival){index, .bounds = passed ? passed : keep(merge, bounds)};
    find_count(merge, merge->end++);
}

/* Z and N follow a count that was tested before the node. */
static void merge_tested(Merge *merge, Side side)
{
    uint32_t first = side * SLOT_COUNT;
    const Term *values = merge->edge->values + first;
    bool *tested = &merge->notes->tested[side];
    Term flags[SLOT_COUNT];
    if (!merge->first && !*tested)
        return;
    check_test(merge->terms, flags, values[SLOT_TESTED]);
    *tested = flags[SLOT_Z] == values[SLOT_Z] && flags[SLOT_N] == values[SLOT_N];
    flags[SLOT_Z] = start_of(merge, first + SLOT_Z);
    flags[SLOT_N] = start_of(merge, first + SLOT_N);
    if (*tested && merge->notes->shapes[first + SLOT_TESTED].step)
        check_test(merge->terms, flags, merge->node->start[first + SLOT_TESTED]);
    set_start(merge, first + SLOT_Z, flags[SLOT_Z]);
    set_start(merge, first + SLOT_N, flags[SLOT_N]);
}

/* Notes the count at which the path's decision turns. */
static void find_limit(Merge *merge, Side side)
{
    Term tested;
    int64_t range[2];
    LinearPart part;
    uint32_t constant;
    if (!check_implied_range(merge->proof, merge->edge->from->runs[side].end.condition, true,
                             &tested, range) ||
        !term_is_affine(merge->terms, tested, &part, &constant) || !check_is_counter(part.atom))
        return;
    int64_t limit = -(int64_t)(int32_t)constant / (int32_t)part.scale;
    if (limit > 0)
        merge->limits[term_node(merge->terms, part.atom)->number - FIRST_COUNTER] = limit;
}

static void set_counters(Merge *merge)
{
    Term starts[MAX_COUNTERS] = {NO_TERM};
    for (const Group *group = merge->groups; group < merge->groups + merge->group_count; group++) {
        uint32_t index = (uint32_t)FIRST_COUNTER + group->counter;
        merge->notes->shapes[index] = group->shape;
        merge->notes->limits[group->counter] = group->limit;
        merge->node->bounds[index] = group->covering;
        starts[group->counter] = term_variable(index);
    }
    for (uint32_t n = 0; n < MAX_COUNTERS; n++)
        set_start(merge, FIRST_COUNTER + n, starts[n]);
}

static Merge start_merge(Search *search, const Edge *edge, bool first)
{
    return (Merge){search->proof,
                   &search->proof->terms,
                   edge,
                   edge->to,
                   search_notes(search, edge->to),
                   .first = first,
                   .backward = !first && leads_back(search, edge->from, edge->to),
                   .change = first ? RESHAPED : UNCHANGED};
}

Change search_forward(Search *search, const Edge *edge, const bool grown[VARIABLE_COUNT])
{
    Merge merge = start_merge(search, edge, false);
    for (uint32_t index = 0; index < FIRST_COUNTER && edge->values[index] != NO_TERM; index++) {
        uint32_t variable = edge->values[index] - FIRST_VARIABLE;
        if (variable < FIRST_COUNTER && grown[variable])
            grow(&merge, index, edge->from->bounds[variable]);
    }
    return merge.change;
}

Change search_merge(Search *search, const Edge *edge, bool first)
{
    Proof *proof = search->proof;
    Arrival arrivals[FIRST_COUNTER];
    Merge merge = start_merge(search, edge, first);
    merge.arrivals = merge.end = arrivals;
    for (uint32_t n = 0; n < MAX_COUNTERS; n++)
        merge.limits[n] = search_notes(search, edge->from)->limits[n];
    for (Side side = OLD; side <= proof->last; side++)
        find_limit(&merge, side);
    for (uint32_t index = 0; index < FIRST_COUNTER && edge->values[index] != NO_TERM; index++) {
        const Bounds *passed = passed_on(edge->from, edge->values[index]);
        if (passed && edge->from->is_entry) /* its bounds grow in place */
            passed = keep(&merge, passed);
        if (passed && first) {
            edge->to->start[index] = term_variable(index);
            edge->to->bounds[index] = passed;
        } else if (!passed || passed != edge->to->bounds[index] ||
                   merge.notes->shapes[index].base != NO_TERM) {
            arrive(&merge, index, edge->values[index], passed);
        }
    }
    form_groups(&merge);
    number_groups(&merge);
    for (uint32_t n = 0; n < merge.group_count; n++)
        find_counter(&merge, &merge.groups[n]);
    for (const Arrival *arrival = arrivals; arrival < merge.end; arrival++) {
        uint32_t index = arrival->index, slot = index % SLOT_COUNT;
        update_variable(&merge, arrival);
        if (index >= FIRST_CARRIED || (slot != SLOT_Z && slot != SLOT_N) ||
            !merge.notes->tested[index / SLOT_COUNT])
            set_start(&merge, index, start_of(&merge, index));
    }
    set_counters(&merge);
    for (Side side = OLD; side <= proof->last; side++)
        merge_tested(&merge, side);
    return merge.change;
}

void search_count_edge(Search *search, Edge *edge)
{
    const Shape *shapes = search_notes(search, edge->to)->shapes;
    for (uint32_t index = FIRST_COUNTER; index < VARIABLE_COUNT; index++)
        edge->values[index] = NO_TERM;
    for (uint32_t index = 0; index < FIRST_COUNTER; index++) {
        Term *count = &edge->values[FIRST_COUNTER + shapes[index].counter];
        if (shapes[index].step && *count == NO_TERM)
            *count = count_of(&search->proof->terms, edge->values[index], shapes[index].base,
                              shapes[index].step);
    }
}
