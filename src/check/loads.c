/* Pairs the loads of a segment, and checks each change of order.
 *
 * Every load of the source has one partner. A load may pass another, or rise above a store that it
 * cannot overlap, when both are plain RAM; only such a load may be added. One whose partner lies
 * beyond the decision is carried to the next node, with its address and value as variables. */
#include "check/proof.h"

enum { OLDEST_CARRIED = 24, OLDEST_UNWANTED = 3, POLL_SCAN = 16 };

typedef struct Load {
    Carried carried;
    Event *event; /* NULL when it was made before this segment */
    Term address, value;
    Term anchored; /* the address in terms of a register, where it was carried */
    Bounds where;
    uint32_t width;
    uint32_t passed; /* events of memory order before it */
    bool plain;
    struct Load *partner;
} Load;

typedef struct Loads {
    Load *at;
    uint32_t count;
} Loads;

typedef struct Pairing {
    Proof *proof;
    Node *node;
    Loads loads[SIDES];
    const Event **barriers[SIDES]; /* the events of memory order */
    uint32_t barrier_count;
} Pairing;

static const Executed *step_of(const Run *run, const Event *event)
{
    return &run->trace.at[event->step];
}

static bool is_plain(const Bounds *where, uint32_t width)
{
    /* loadp and storep also use HIDATA. */
    return !(where->regions & REGION_OTHER) && width <= 4;
}

/* Follows a load's value through the rest of the segment. */
static void follow_value(const Run *run, uint32_t first, Load *load)
{
    Carried *carried = &load->carried;
    bool in_flags = false;
    for (const Executed *step = run->trace.at + first; step < run->trace.at + run->trace.count;
         step++) {
        const RiscInfo *info = risc_info(step->insn);
        bool depends =
            risc_reads(step->insn) & carried->holders || (in_flags && risc_flags_read(step->insn));
        carried->used |= depends && (info->unit == UNIT_STORE || info->unit == UNIT_JUMP ||
                                     step->insn.op == RISC_IMULTN || step->insn.op == RISC_IMACN);
        carried->holders &= ~risc_writes(step->insn);
        carried->holders |= depends ? risc_writes(step->insn) : 0;
        if (info->sets != SETS_KEPT)
            in_flags = depends;
    }
}

static bool is_wanted(const Load *load)
{
    return load->carried.used || load->carried.holders;
}

static void add_carried(Pairing *pairing, Side side)
{
    Node *node = pairing->node;
    for (uint32_t n = 0; n < node->carried.count; n++) {
        Load load = {.carried = node->carried.at[n]};
        if (load.carried.side != side)
            continue;
        load.address = load.anchored = node->variables[FIRST_CARRIED + 2 * n].start;
        load.value = node->variables[FIRST_CARRIED + 2 * n + 1].start;
        if (load.carried.anchor) {
            Term base = node->variables[side * SLOT_COUNT + load.carried.anchor - 1].start;
            load.anchored = term_offset(&pairing->proof->terms, base, load.carried.distance);
        }
        load.where = check_bounds(pairing->proof, load.address);
        unsigned hinted = check_hinted_regions(pairing->proof, OLD, load.carried.item);
        if (hinted != REGION_ANY)
            load.where.regions = (uint8_t)hinted;
        load.width = risc_table[load.carried.op].width;
        load.plain = is_plain(&load.where, load.width);
        load.carried.age++;
        follow_value(&node->runs[side], 0, &load);
        pairing->loads[side].at[pairing->loads[side].count++] = load;
    }
}

static Load describe(Pairing *pairing, const Run *run, uint32_t index)
{
    Event *event = &run->events.at[index];
    const Executed *step = step_of(run, event);
    Load load = {.event = event, .where = event->where, .width = risc_info(step->insn)->width};
    load.carried = (Carried){.side = run->side,
                             .item = pairing->proof->code[run->side].about[step->item].near,
                             .op = (RiscOp)step->insn.op,
                             .holders = risc_writes(step->insn),
                             .anchor = 1 + risc_base(step->insn)};
    load.address = load.anchored = event->address;
    load.value = term_leaf(&pairing->proof->terms, TERM_LOCAL, SIDES * index + run->side);
    load.plain = is_plain(&load.where, load.width);
    event->partner = NO_TERM;
    return load;
}

static void collect(Pairing *pairing, Arena *arena, Side side)
{
    const Run *run = &pairing->node->runs[side];
    Loads *loads = &pairing->loads[side];
    loads->at = ARENA_NEW(arena, Load, run->events.count - run->ordered + MAX_CARRIED);
    pairing->barriers[side] = ARENA_NEW(arena, const Event *, run->ordered);
    pairing->barrier_count = 0;
    add_carried(pairing, side);
    for (uint32_t n = 0; n < run->events.count; n++) {
        const Event *event = &run->events.at[n];
        if (event->kind == EVENT_LOAD) {
            Load *load = &loads->at[loads->count++];
            *load = describe(pairing, run, n);
            load->passed = pairing->barrier_count;
            follow_value(run, event->step + 1, load);
        } else if (event->kind != EVENT_SHARED) {
            pairing->barriers[side][pairing->barrier_count++] = event;
        }
    }
}

static bool hinted_apart(const Code *code, uint32_t load, uint32_t store)
{
    if (code->items[load].kind != ITEM_INSN || code->items[store].kind != ITEM_INSN)
        return false;
    uint32_t a = risc_base(code->items[load].insn), b = risc_base(code->items[store].insn);
    VEC_EACH(Hint, hint, code->program->hints) {
        if (hint->kind != HINT_NOALIAS || hint->item == NO_INDEX || a == b ||
            hint->registers != (1U << a | 1U << b))
            continue;
        uint32_t end = code->about[hint->item].routine_end;
        if (load >= hint->item && load < end && store >= hint->item && store < end)
            return true;
    }
    return false;
}

static bool apart_in(const Pairing *pairing, const Load *load, uint32_t barrier)
{
    Side side = load->carried.side;
    const Event *store = pairing->barriers[side][barrier];
    uint32_t width = risc_info(step_of(&pairing->node->runs[side], store)->insn)->width;
    Extent a = check_extent(pairing->proof, side, &load->where, load->width);
    Extent b = check_extent(pairing->proof, side, &store->where, width);
    if (check_apart(&a, &b))
        return true;
    Term difference = term_add(&pairing->proof->terms, load->anchored, UINT32_MAX, store->address);
    Bounds distance = check_bounds(pairing->proof, difference);
    int32_t unit = (int32_t)(width > load->width ? width : load->width);
    if (a.regions != REGION_MAIN)
        unit = 4;
    return (distance.low >= unit && distance.high < MAIN_RAM_END) ||
           (distance.high <= -unit && distance.low > -MAIN_RAM_END);
}

/* Whether a load of the new code may come before these events, which the source has first. */
static bool may_rise(const Pairing *pairing, const Load *now, uint32_t end)
{
    const Run *run = &pairing->node->runs[OLD];
    for (uint32_t n = now->passed; n < end; n++) {
        const Event *store = pairing->barriers[OLD][n];
        const Executed *step = step_of(run, store);
        uint32_t width = risc_info(step->insn)->width;
        if (store->kind != EVENT_STORE || step->reach || !now->plain ||
            !(is_plain(&store->where, width) || is_plain(&pairing->barriers[NEW][n]->where, width)))
            return false;
        if (!apart_in(pairing, now, n) && !(now->partner && apart_in(pairing, now->partner, n)) &&
            !hinted_apart(&pairing->proof->code[OLD], now->carried.item, step->item))
            return false;
    }
    return true;
}

static bool plainly_elsewhere(const Pairing *pairing, const Load *old, const Load *now)
{
    Terms *terms = &pairing->proof->terms;
    uint32_t distance;
    return term_is_constant(terms, term_add(terms, old->address, UINT32_MAX, now->address),
                            &distance) &&
           distance != 0;
}

static bool same_source(const Pairing *pairing, const Load *old, const Load *now, bool exactly)
{
    if (now->partner || old->width != now->width || (!old->event && !now->event))
        return false;
    if (exactly)
        return old->carried.item == now->carried.item && !plainly_elsewhere(pairing, old, now);
    /* Equal loads in two arms of a branch may have become one. */
    const Item *items = pairing->proof->code[OLD].items;
    return check_same_form(items[old->carried.item].insn, items[now->carried.item].insn);
}

static int unpaired_copies(const Loads *loads, uint32_t item)
{
    int count = 0;
    for (const Load *load = loads->at; load < loads->at + loads->count; load++)
        count += !load->partner && load->carried.item == item;
    return count;
}

static bool is_surplus(const Pairing *pairing, const Load *now)
{
    return unpaired_copies(&pairing->loads[NEW], now->carried.item) >
           unpaired_copies(&pairing->loads[OLD], now->carried.item);
}

/* A copy whose value nothing wants can wait, unless a later one has another address. */
static bool can_wait(const Loads *olds, const Load *old)
{
    for (const Load *later = old + 1; later < olds->at + olds->count; later++)
        if (later->carried.item == old->carried.item &&
            (later->address != old->address || later->passed != old->passed))
            return false;
    return old->plain && !is_wanted(old);
}

/* First come, first paired; but whether its value is wanted shows a load that is speculated. */
static Load *partner_for(const Pairing *pairing, const Load *old, bool exactly)
{
    const Loads *loads = &pairing->loads[NEW];
    Load *best = NULL;
    for (Load *load = loads->at; load < loads->at + loads->count; load++) {
        if (!same_source(pairing, old, load, exactly))
            continue;
        if (!best || (load->passed <= old->passed && !may_rise(pairing, best, old->passed))) {
            best = load;
            continue;
        }
        bool spare =
            is_wanted(old) && !is_wanted(best) && (!best->event || is_surplus(pairing, best));
        if (!best->plain || load->passed > old->passed ||
            (best->address != load->address && !spare))
            break;
        if (is_wanted(best) != is_wanted(old) && is_wanted(load) == is_wanted(old))
            best = load;
    }
    return best;
}

static void join(Pairing *pairing, Load *old, Load *now)
{
    old->partner = now;
    now->partner = old;
    old->plain = now->plain = old->plain || now->plain;
    if (now->event)
        now->event->partner = old->value;
    else
        old->event->partner = now->value;
    check_add_goal(pairing->proof, old->address, now->address, old->carried.item, "address");
}

static void match(Pairing *pairing)
{
    const Loads *olds = &pairing->loads[OLD];
    enum { WANTED, REST, LOOSELY, ROUNDS };
    for (int round = WANTED; round < ROUNDS; round++) {
        for (Load *old = olds->at; old < olds->at + olds->count; old++) {
            if (old->partner || (round == WANTED && can_wait(olds, old)))
                continue;
            Load *now = partner_for(pairing, old, round != LOOSELY);
            if (now)
                join(pairing, old, now);
        }
    }
}

/* Whether a load may come after the later ones of its program that have partners ahead of its
 * own. */
static bool may_be_passed(const Loads *loads, const Load *load)
{
    for (const Load *later = load + 1; later < loads->at + loads->count; later++)
        if (later->partner && (!load->partner || later->partner < load->partner) &&
            !(load->plain && later->plain))
            return false;
    return true;
}

static void carry(Pairing *pairing, Load *load)
{
    Node *node = pairing->node;
    Carried *carried = &load->carried;
    if (node->leaving.count == MAX_CARRIED) {
        check_fail(node, carried->item, "too many loads have moved across one jump");
        return;
    }
    if (carried->anchor) {
        Terms *terms = &pairing->proof->terms;
        Term base = node->runs[carried->side].slots[carried->anchor - 1];
        Term distance = term_add(terms, load->anchored, UINT32_MAX, base);
        if (!term_is_constant(terms, distance, &carried->distance) ||
            carried->distance + UINT8_MAX > 2 * UINT8_MAX)
            carried->anchor = carried->distance = 0;
    }
    carried->plain = load->plain;
    node->leaving_values[2 * node->leaving.count] = load->address;
    node->leaving_values[2 * node->leaving.count + 1] = load->value;
    node->leaving.at[node->leaving.count++] = *carried;
}

static void judge_old(Pairing *pairing, Load *old)
{
    uint32_t item = old->carried.item;
    uint32_t passed = old->partner ? old->partner->passed : pairing->barrier_count;
    if (old->event)
        check_use(pairing->proof, old->address, NO_TERM, PLACE_READ, old->width);
    if (passed > old->passed)
        check_fail(pairing->node, item, "a load is dropped, or sinks below a store");
    else if (!may_be_passed(&pairing->loads[OLD], old))
        check_fail(pairing->node, item, "loads change order, and one may not be plain RAM");
    else if (old->partner && !may_rise(pairing, old->partner, old->passed))
        check_fail(pairing->node, item, "a load rises above a store that it may overlap");
    else if (!old->partner && old->carried.age > OLDEST_CARRIED)
        check_fail(pairing->node, item, "a load is dropped");
    else if (!old->partner)
        carry(pairing, old);
}

/* The end of the loop that the source's last jump may leave, or NO_INDEX. */
static uint32_t find_loop(const Code *code, const Ending *end, uint32_t load, uint32_t *start)
{
    *start = end->next[true];
    if (*start <= load)
        return end->next[false];
    uint32_t last = check_block_of(code, end->item)->end;
    for (uint32_t item = end->item + 1; item < last && item < end->item + POLL_SCAN; item++) {
        RiscInsn insn = code->items[item].insn;
        uint32_t position = code->about[item].position;
        if (position >= end->next[true])
            break;
        *start = position + 2 + 2 * (uint32_t)risc_quick(insn);
        if (code->items[item].kind == ITEM_INSN && insn.op == RISC_JR && *start <= load)
            return position + 4;
    }
    return NO_INDEX;
}

/* Whether only constants are written to the registers within these positions. */
static bool stays_fixed(const Code *code, uint32_t start, uint32_t end, RegSet registers)
{
    for (uint32_t item = check_item_at(code, start); code->about[item].position < end; item++) {
        const Item *at = &code->items[item];
        if (at->kind == ITEM_END)
            return false;
        if (at->kind == ITEM_INSN && at->insn.op != RISC_MOVEI && risc_writes(at->insn) & registers)
            return false;
    }
    return true;
}

/* Whether the source's decision leaves a loop on the value of a load from a fixed address. */
static bool polls(const Pairing *pairing)
{
    const Run *run = &pairing->node->runs[OLD];
    const Code *code = &pairing->proof->code[OLD];
    const Loads *loads = &pairing->loads[OLD];
    for (const Load *load = loads->at; load < loads->at + loads->count; load++) {
        if (run->end.kind != END_BRANCH || !load->event ||
            !term_contains(&pairing->proof->terms, run->end.condition, load->value))
            continue;
        const Executed *step = step_of(run, load->event);
        uint32_t start, end = find_loop(code, &run->end, step->position, &start);
        if (end != NO_INDEX && step->position < end &&
            stays_fixed(code, start, end, risc_reads(step->insn)))
            return true;
    }
    return false;
}

/* One that cannot be carried any further is a speculated load that nothing will claim. */
static void judge_new(Pairing *pairing, Load *now)
{
    uint32_t age = now->carried.age;
    bool carried = may_be_passed(&pairing->loads[NEW], now) &&
                   may_rise(pairing, now, pairing->barrier_count) &&
                   age < (is_wanted(now) ? OLDEST_CARRIED : OLDEST_UNWANTED);
    if (!carried && !now->plain)
        check_fail(pairing->node, now->carried.item,
                   "a load that may not be plain RAM is added or out of order");
    else if (is_wanted(now) && polls(pairing))
        check_fail(pairing->node, now->carried.item, "a load moves above a loop that polls");
    else if (carried)
        carry(pairing, now);
}

void check_pair_loads(Proof *proof)
{
    Node *node = proof->node;
    const Run *runs = node->runs;
    if (!node->carried.count && runs[OLD].events.count == runs[OLD].ordered &&
        runs[NEW].events.count == runs[NEW].ordered)
        return;
    Pairing pairing = {.proof = proof, .node = node};
    for (Side side = OLD; side < SIDES; side++)
        collect(&pairing, proof->round, side);
    match(&pairing);
    for (uint32_t n = 0; n < pairing.loads[OLD].count; n++)
        judge_old(&pairing, &pairing.loads[OLD].at[n]);
    for (uint32_t n = 0; n < pairing.loads[NEW].count; n++)
        if (!pairing.loads[NEW].at[n].partner)
            judge_new(&pairing, &pairing.loads[NEW].at[n]);
    proof->work += pairing.loads[OLD].count * pairing.loads[NEW].count;
}

void check_settle_loads(Proof *proof)
{
    Node *node = proof->node;
    for (const Carried *load = node->leaving.at; load < node->leaving.at + node->leaving.count;
         load++) {
        if (load->side == OLD)
            check_fail(node, load->item, "a load is dropped");
        else if (!load->plain)
            check_fail(node, load->item, "a load that may not be plain RAM is speculated");
    }
}
