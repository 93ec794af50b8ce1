/* Pairs the events that keep their order, and turns what each one shows into goals. */
#include "check/proof.h"

void check_fail(Node *node, uint32_t item, const char *reason)
{
    if (!node->failure.reason)
        node->failure = (Refusal){item, reason};
}

void check_add_goal(Proof *proof, Term old, Term now, uint32_t item, const char *what)
{
    if (old == now)
        return;
    if (old == NO_TERM || now == NO_TERM)
        check_fail(proof->node, item, "an instruction that must stay has changed");
    else
        VEC_PUSH(proof->round, proof->node->goals, (Goal){old, now, item, what});
}

static void same_flags(Proof *proof, const Term *old, const Term *now, uint32_t item)
{
    for (int flag = SLOT_Z; flag <= SLOT_N; flag++)
        check_add_goal(proof, old[flag], now[flag], item, "flags");
}

void check_leave(Proof *proof, const Term *old, const Term *now, RegSet scratch, uint32_t item)
{
    World *world = &proof->worlds[proof->space.chip];

    for (int n = 0; n < REGISTER_COUNT; n++) {
        if (scratch >> n & 1)
            continue;
        check_add_goal(proof, old[n], now[n], item, "registers where control leaves");
        check_use(proof, old[n], now[n], PLACE_ESCAPES, 0);
        uint8_t control = check_bounds(proof, old[n]).control;
        if (control && !check_resumes(proof))
            world->control_at_exits[n] |= control | REACH_SURMISED;
    }
    same_flags(proof, old, now, item);
    check_add_goal(proof, old[SLOT_REMAIN], now[SLOT_REMAIN], item, "remainder");
    if (world->keeps_top)
        check_add_goal(proof, old[SLOT_TOP], now[SLOT_TOP], item, "accumulator");
    if (world->keeps_hidata)
        check_add_goal(proof, old[SLOT_HIDATA], now[SLOT_HIDATA], item, "HIDATA");
}

static bool is_private_code(const Code *code, const Spot *spot)
{
    const Item *base = &code->items[spot->base];
    return spot->low == spot->high && !base->exported && !check_is_data(code, spot->base);
}

static bool holds_private_code(Proof *proof, Term term)
{
    Bounds bounds = check_bounds(proof, term);
    for (uint32_t n = 0; bounds.only_spots && n < bounds.spots->count; n++)
        if (!is_private_code(&proof->code[OLD], &bounds.spots->at[n]))
            return false;
    return bounds.only_spots;
}

static bool holds_address(Proof *proof, Term term)
{
    Bounds bounds = check_bounds(proof, term);
    for (uint32_t n = 0; bounds.only_spots && n < bounds.spots->count; n++)
        if (bounds.spots->at[n].low != bounds.spots->at[n].high)
            return false;
    return bounds.only_spots;
}

static void stop(Proof *proof, const Event *old, const Event *now, uint32_t item)
{
    for (int n = 0; n < REGISTER_COUNT; n++) {
        Term a = old->state[n], b = now->state[n];
        if (!(old->scratch >> n & 1) && !(holds_private_code(proof, a) && holds_address(proof, b)))
            check_add_goal(proof, a, b, item, "registers at the stop");
    }
    same_flags(proof, old->state, now->state, item);
}

static void pair_hidden_state(Proof *proof, const Event *old, const Event *now,
                              const Executed *step)
{
    unsigned reads = old->kind == EVENT_CONTROL_LOAD ? step->reach : 0;
    const Term *a = old->state, *b = now->state;
    if (reads & REACH_FLAGS)
        same_flags(proof, a, b, step->item);
    if (reads & REACH_DIVIDE)
        check_add_goal(proof, a[SLOT_REMAIN], b[SLOT_REMAIN], step->item, "remainder");
    if ((reads & REACH_HIDATA && proof->space.chip == CHIP_GPU) || step->insn.op == RISC_STOREP)
        check_add_goal(proof, a[SLOT_HIDATA], b[SLOT_HIDATA], step->item, "HIDATA");
    if (old->may_stop)
        stop(proof, old, now, step->item);
}

static void pair_access(Proof *proof, const Event *old, const Event *now, const Executed *step)
{
    check_add_goal(proof, old->address, now->address, step->item, "address");
    check_add_goal(proof, old->data, now->data, step->item, "stored value");
    PlaceUse use = old->kind == EVENT_STORE ? PLACE_WRITTEN : PLACE_READ;
    check_use(proof, old->address, now->address, use, risc_info(step->insn)->width);
    if (old->state)
        pair_hidden_state(proof, old, now, step);
}

static bool alike(const Event *old, const Executed *a, const Event *now, const Executed *b)
{
    if (old->kind != now->kind || !old->state != !now->state)
        return false;
    switch (old->kind) {
    case EVENT_STORE:
    case EVENT_CONTROL_LOAD:
        return risc_info(a->insn)->width == risc_info(b->insn)->width && a->reach == b->reach &&
               (!(a->reach & REACH_FLAGS) || old->kind != EVENT_STORE || a->in_slot == b->in_slot);
    case EVENT_MMULT:
        return a->insn.src == b->insn.src;
    case EVENT_SHARED:
        return old->touched == now->touched;
    default:
        return check_same_form(a->insn, b->insn);
    }
}

static void pair(Proof *proof, const Event *old, const Event *now, const Executed *step)
{
    if (old->data != NO_TERM)
        check_use(proof, old->data, now->data, PLACE_ESCAPES, 0);
    if (old->kind == EVENT_STORE || old->kind == EVENT_CONTROL_LOAD) {
        pair_access(proof, old, now, step);
    } else if (old->kind == EVENT_SHARED) {
        check_add_goal(proof, old->data, now->data, step->item, "value for an interrupt handler");
    } else if (old->kind == EVENT_MMULT) {
        for (int n = 0; n < REGISTER_COUNT; n++)
            if (old->touched >> n & 1)
                check_add_goal(proof, old->state[n], now->state[n], step->item, "mmult operands");
    } else if (old->state) {
        check_leave(proof, old->state, now->state, 0, step->item);
    }
}

static uint32_t next_ordered(const Run *run, uint32_t event)
{
    while (event < run->events.count && run->events.at[event].kind == EVENT_LOAD)
        event++;
    return event;
}

static void fail_at(Proof *proof, const Run *run, const Event *event)
{
    static const char *const reasons[] = {
        [EVENT_STORE] = "a store is added, dropped or out of order",
        [EVENT_CONTROL_LOAD] = "a load from control space is added, dropped or out of order",
        [EVENT_MMULT] = "an mmult is added, dropped or out of order",
        [EVENT_PATCHED] = "an instruction that is patched at run time has moved or changed",
        [EVENT_SHARED] = "a frozen instruction or a handler's register is used out of order",
    };
    uint32_t item = proof->code[run->side].about[run->trace.at[event->step].item].near;
    check_fail(proof->node, item, reasons[event->kind]);
}

void check_pair_events(Proof *proof)
{
    Run *old = &proof->node->runs[OLD], *now = &proof->node->runs[NEW];
    uint32_t a = next_ordered(old, 0), b = next_ordered(now, 0);
    for (; a < old->events.count && b < now->events.count;
         a = next_ordered(old, a + 1), b = next_ordered(now, b + 1)) {
        Event *x = &old->events.at[a], *y = &now->events.at[b];
        const Executed *step = &old->trace.at[x->step];
        if (!alike(x, step, y, &now->trace.at[y->step]))
            break;
        x->partner = NO_TERM;
        y->partner = term_leaf(&proof->terms, TERM_LOCAL, SIDES * a + OLD);
        pair(proof, x, y, step);
    }
    if (a < old->events.count)
        fail_at(proof, old, &old->events.at[a]);
    else if (b < now->events.count)
        fail_at(proof, now, &now->events.at[b]);
}
