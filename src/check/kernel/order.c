/* Checks that the events of a segment have true partners, and that each change of their order is
 * one that the contract allows.
 *
 * Only a load may have its partner in another segment. Until then it is carried from node to node,
 * with its address and value as variables. Only a load from plain RAM may have none. */
#include "check/kernel/proof.h"

static const Executed *step_of(const Proof *proof, Side side, const Event *event)
{
    return &proof->node->runs[side].trace.at[event->step];
}

static void fail_at(Proof *proof, Side side, const Event *event, const char *reason)
{
    check_fail(proof, proof->code[side].about[event->item].near, reason);
}

static bool is_plain(const Event *event)
{
    /* loadp also sets HIDATA. What storep takes from there is a goal of its own. */
    return event && (!(event->where.regions & REGION_OTHER) || event->unshared) &&
           (event->width <= 4 || event->kind == EVENT_STORE) && !event->reach;
}

static bool is_apart(Proof *proof, const Event *a, const Event *b)
{
    if (!a || !b)
        return false;
    Extent x = check_extent(proof, &a->where, a->width),
           y = check_extent(proof, &b->where, b->width);
    if (check_apart(&x, &y))
        return true;
    const Bounds *distance =
        check_peek(proof, term_add(&proof->terms, a->address, UINT32_MAX, b->address));
    int32_t unit = a->width > b->width ? a->width : b->width;
    unit = x.regions != REGION_MAIN && unit < 4 ? 4 : unit;
    return bounds_within(distance, unit, MAIN_RAM_END) ||
           bounds_within(distance, -MAIN_RAM_END, -unit);
}

/* The source's instruction for an event, as it is or as the new code claims; or NO_INDEX. */
static uint32_t source_of(const Proof *proof, const Event *const event[SIDES])
{
    uint32_t item = event[OLD] ? event[OLD]->item : proof->code[NEW].about[event[NEW]->item].source;
    return item != NO_INDEX && proof->code[OLD].items[item].kind == ITEM_INSN ? item : NO_INDEX;
}

static bool hinted_apart(const Code *code, uint32_t a, uint32_t b)
{
    if (a == NO_INDEX || b == NO_INDEX)
        return false;
    uint32_t x = 1U << risc_base(code->items[a].insn), y = 1U << risc_base(code->items[b].insn);
    for (const NoAlias *p = code->about[a].promises.apart; p && x != y; p = p->next)
        for (const NoAlias *q = code->about[b].promises.apart; q; q = q->next)
            if (p == q && p->registers == (x | y))
                return true;
    return false;
}

const char *check_may_rise(Proof *proof, const Event *const riser[SIDES],
                           const Event *const passed[SIDES])
{
    const Event *a = riser[NEW], *b = passed[OLD] ? passed[OLD] : passed[NEW];
    if ((a->loose || b->loose) && (a->kind != b->kind || !(a->touched & b->touched)))
        return NULL;
    if (a->kind > EVENT_MMULT || b->kind > EVENT_MMULT)
        return "an access passes frozen or patched code, or the use of a handler's register";
    uint32_t item = source_of(proof, passed);
    if (b->kind == EVENT_LOAD && a->kind != EVENT_STORE && item != NO_INDEX &&
        proof->code[OLD].about[item].is_flag)
        return "a load rises above one from a flag";
    if (a->kind == EVENT_MMULT || b->kind == EVENT_MMULT)
        return a->kind == EVENT_LOAD || b->kind == EVENT_LOAD
                   ? NULL
                   : "an mmult changes order with a store or another mmult";
    if (a->kind == EVENT_STORE && !a->unshared && !b->unshared)
        return b->kind == EVENT_LOAD ? "a load sinks below a store" : "stores change order";
    bool plain =
        (is_plain(riser[OLD]) || is_plain(a)) && (is_plain(passed[OLD]) || is_plain(passed[NEW]));
    if (a->kind == EVENT_LOAD && b->kind == EVENT_LOAD)
        return plain ? NULL : "loads change order, and one may not be plain RAM";
    bool apart = is_apart(proof, a, passed[NEW]) || is_apart(proof, riser[OLD], passed[OLD]) ||
                 hinted_apart(&proof->code[OLD], source_of(proof, riser), item);
    return plain && apart ? NULL : "an access passes a store that it may overlap";
}

static void same_hidden_state(Proof *proof, const Event *old, const Event *now)
{
    static const struct {
        uint16_t reach, first, last;
        const char *what;
    } readable[] = {{REACH_FLAGS, SLOT_Z, SLOT_N, "flags"},
                    {REACH_DIVIDE, SLOT_REMAIN, SLOT_REMAIN, "remainder"},
                    {REACH_MACHI, SLOT_TOP, SLOT_TOP, "accumulator"},
                    {REACH_HIDATA, SLOT_HIDATA, SLOT_HIDATA, "HIDATA"}};
    unsigned reads = old->kind == EVENT_LOAD ? old->reach : old->width > 4 ? REACH_HIDATA : 0;
    for (size_t n = 0; n < COUNT_OF(readable); n++)
        for (int slot = readable[n].first; reads & readable[n].reach && slot <= readable[n].last;
             slot++)
            check_add_goal(proof, old->state[slot], now->state[slot], old->item, readable[n].what);
}

static bool is_alike(const Proof *proof, const Event *old, const Event *now)
{
    if (old->kind != now->kind || !old->state != !now->state || old->width != now->width ||
        old->reach != now->reach || old->hinted != now->hinted || old->unshared != now->unshared)
        return false;
    if (old->kind == EVENT_LOAD)
        return old->step != NO_INDEX || now->step != NO_INDEX;
    const Executed *a = step_of(proof, OLD, old), *b = step_of(proof, NEW, now);
    if (old->kind == EVENT_STORE)
        return !(old->reach & REACH_FLAGS) || a->in_slot == b->in_slot;
    if (old->kind == EVENT_SHARED)
        return old->touched == now->touched && old->loose == now->loose;
    return old->kind == EVENT_MMULT ? a->insn.src == b->insn.src
                                    : check_same_form(a->insn, b->insn);
}

static void pair(Proof *proof, Event *old, Event *now)
{
    if (now->step != NO_INDEX)
        now->alias = old->value;
    else
        old->alias = now->value;
    proof->code[NEW].about[now->item].paired = true;
    check_add_goal(proof, old->address, now->address, old->item, "address");
    check_add_goal(proof, old->data, now->data, old->item,
                   old->kind == EVENT_STORE ? "stored value" : "value for an interrupt handler");
    if (old->width && old->step != NO_INDEX && now->step != NO_INDEX) {
        Run *runs = proof->node->runs; /* the addresses are equal, so what either knows is true */
        Executed *a = &runs[OLD].trace.at[old->step], *b = &runs[NEW].trace.at[now->step];
        a->external = b->external = a->external && b->external;
    }
    if (!old->state)
        return;
    same_hidden_state(proof, old, now);
    for (int n = 0; old->kind == EVENT_MMULT && n < REGISTER_COUNT; n++)
        if (old->touched >> n & 1)
            check_add_goal(proof, old->state[n], now->state[n], old->item, "mmult operands");
    if (old->kind == EVENT_PATCHED)
        check_leave(proof, old->state, now->state, 0, old->item);
    if (old->may_stop)
        check_stop(proof, old, now);
}

static const char *const lonely[] = {
    [EVENT_LOAD] = "a load is added, dropped or changed",
    [EVENT_STORE] = "a store is added, dropped or out of order",
    [EVENT_MMULT] = "an mmult is added, dropped or out of order",
    [EVENT_PATCHED] = "an instruction that is patched at run time has moved or changed",
    [EVENT_SHARED] = "a frozen instruction or a handler's register is used out of order",
};

/* Under the hint `private`, a load may take its value from an earlier access to the same long, and
 * a store that a later one overwrites unread may go. */
static bool is_redundant(Proof *proof, Run *run, Event *event)
{
    bool loads = event->kind == EVENT_LOAD;
    if (!event->unshared || event->reach || event->width != 4 || event->step == NO_INDEX)
        return false;
    for (Event *other = event;
         loads ? other > run->events.at : other + 1 < run->events.at + run->events.count;) {
        other += loads ? -1 : 1;
        bool same = other->address == event->address && other->width == 4;
        if (same && loads)
            event->alias = other->kind == EVENT_STORE ? other->data : other->value;
        if (same && (loads || other->kind == EVENT_STORE))
            return true;
        bool conflicts = other->kind == (loads ? EVENT_STORE : EVENT_LOAD);
        bool unpaired_copy = !loads && same && other->partner == PARTNER_NONE;
        if (other->kind > EVENT_STORE ||
            (conflicts && !unpaired_copy && !is_apart(proof, event, other) &&
             !hinted_apart(&proof->code[OLD], event->item, other->item)))
            return false;
    }
    return false;
}

static void carry(Proof *proof, const Run *run, const Event *load)
{
    Node *node = proof->node;
    const Item *item = &proof->code[run->side].items[load->item];
    if (node->leaving.count == MAX_CARRIED || load->reach || item->kind != ITEM_INSN ||
        risc_info(item->insn)->width != load->width) {
        fail_at(proof, run->side, load, "a load has moved across a jump that it cannot");
        return;
    }
    Carried carried = {.item = load->item, .side = (uint8_t)run->side};
    uint32_t base = risc_base(item->insn);
    int32_t distance;
    if (term_is_near(&proof->terms, load->address, run->slots[base], UINT8_MAX, &distance)) {
        carried.anchor = (uint8_t)(1 + base);
        carried.distance = (int16_t)distance;
    }
    node->leaving_values[2 * node->leaving.count] = load->address;
    node->leaving_values[2 * node->leaving.count + 1] = load->value;
    node->leaving.at[node->leaving.count++] = carried;
}

/* Whether the source's decision leaves a loop on the value of a load that the loop repeats. */
static bool polls(Proof *proof)
{
    const Run *run = &proof->node->runs[OLD];
    VEC_EACH(Event, event, run->events)
        if (run->end.kind == END_BRANCH && proof->code[OLD].about[event->item].is_polled &&
            term_contains(&proof->terms, run->end.condition, event->value))
            return true;
    return false;
}

static void speculate(Proof *proof, const Event *load)
{
    if (!is_plain(load))
        fail_at(proof, NEW, load, "a load that may not be plain RAM is added or speculated");
}

static void find_partners(Proof *proof)
{
    Node *node = proof->node;
    Run *old = &node->runs[OLD], *now = &node->runs[NEW];
    VEC_EACH(Event, event, old->events) {
        event->partner = PARTNER_NONE;
        event->alias = NO_TERM;
    }
    for (uint32_t n = 0; n < now->events.count; n++) {
        Event *event = &now->events.at[n];
        uint32_t partner = n < node->partners.count ? node->partners.at[n] : PARTNER_NONE;
        event->partner = partner;
        event->alias = NO_TERM;
        if (partner < old->events.count && old->events.at[partner].partner == PARTNER_NONE &&
            is_alike(proof, &old->events.at[partner], event)) {
            old->events.at[partner].partner = n;
            pair(proof, &old->events.at[partner], event);
        } else if (partner < PARTNER_LATER || event->kind != EVENT_LOAD) {
            fail_at(proof, NEW, event, lonely[event->kind]);
        } else if (event->step != NO_INDEX && polls(proof)) {
            fail_at(proof, NEW, event, "a load moves above a loop that polls");
        } else if (partner == PARTNER_NONE) {
            speculate(proof, event);
        }
    }
    for (uint32_t n = 0; n < old->events.count; n++) {
        Event *event = &old->events.at[n];
        if (event->partner != PARTNER_NONE || is_redundant(proof, old, event))
            continue;
        event->partner = PARTNER_LATER;
        if (event->kind != EVENT_LOAD)
            fail_at(proof, OLD, event, lonely[event->kind]);
    }
}

/* An event as both programs have it. */
typedef struct Pair {
    const Event *of[SIDES];
    uint32_t rank; /* in the source's order */
} Pair;

/* Sorts the new code's order into the source's by insertion, which meets each inversion once. */
static void insert(Proof *proof, Pair *sorted, uint32_t *count, Pair next)
{
    uint32_t at = (*count)++;
    for (; at > 0 && sorted[at - 1].rank > next.rank; at--) {
        const Pair *riser = &sorted[at - 1];
        const char *fault = check_may_rise(proof, riser->of, next.of);
        if (fault)
            fail_at(proof, NEW, riser->of[NEW], fault);
        sorted[at] = *riser;
    }
    sorted[at] = next;
}

/* The source's loads that the new code has yet to make come last in it, in their old order. */
static void check_order(Proof *proof)
{
    const Run *old = &proof->node->runs[OLD], *now = &proof->node->runs[NEW];
    Arena scratch = arena_scratch(proof->arena);
    Pair few[32], *sorted = few;
    uint32_t count = 0;
    if (old->events.count + now->events.count > COUNT_OF(few))
        sorted = ARENA_NEW(&scratch, Pair, old->events.count + now->events.count);
    VEC_EACH(Event, event, now->events) {
        const Event *partner =
            event->partner < PARTNER_LATER ? &old->events.at[event->partner] : NULL;
        if (event->partner != PARTNER_NONE)
            insert(proof, sorted, &count, (Pair){{partner, event}, event->partner});
    }
    for (uint32_t n = 0; n < old->events.count; n++)
        if (old->events.at[n].partner == PARTNER_LATER)
            insert(proof, sorted, &count, (Pair){{&old->events.at[n], NULL}, n});
    arena_free(&scratch);
}

void check_match_events(Proof *proof)
{
    Node *node = proof->node;
    find_partners(proof);
    if (!node->failure.reason)
        check_order(proof);
    for (Side side = OLD; side < SIDES; side++)
        VEC_EACH(Event, event, node->runs[side].events)
            if (event->partner == PARTNER_LATER && !node->failure.reason)
                carry(proof, &node->runs[side], event);
}

void check_abandon_loads(Proof *proof)
{
    for (Side side = OLD; side <= proof->last && proof->node->leaving.count; side++) {
        VEC_EACH(Event, event, proof->node->runs[side].events) {
            if (event->partner == PARTNER_LATER && side == OLD)
                fail_at(proof, OLD, event, "a load is dropped");
            else if (event->partner == PARTNER_LATER)
                speculate(proof, event);
        }
    }
}
