/* What one stretch of code means for all the others: where control and addresses leave it, and what
 * the next entry may find in the registers. */
#include "base/bits.h"
#include "check/contract/contract.h"

void check_start_survey(Survey *survey)
{
    Proof *proof = survey->proof;
    const Code *code = &proof->code[OLD];
    for (Chip chip = 0; chip < CHIP_COUNT; chip++) {
        Gathered *gathered = &survey->chips[chip];
        Facts *facts = &proof->facts[chip];
        *gathered = (Gathered){0};
        *facts = (Facts){.interrupts = facts->interrupts};
        for (int n = 0; n < REGISTER_COUNT; n++)
            gathered->left[false][n] = gathered->left[true][n] = gathered->given[n] =
                facts->inherited[false][n] = facts->inherited[true][n] = bounds_unknown;
        VEC_EACH(Hint, hint, code->program->hints)
            gathered->unseen |= hint->kind == HINT_INTERRUPTS;
    }
    for (uint32_t item = 0; item < code->program->items.count; item++) {
        Surveyed *known = &survey->items[item];
        *known =
            (Surveyed){.vector = known->vector, .handler = known->handler, .callee = known->callee};
        code->about[item].patched = 0;
    }
    proof->cells.count = 0;
    survey->reclassified = false;
    check_find_cells(survey);
    check_find_entries(survey);
}

static void leave_registers(Survey *survey, const Term *old, const Term *now, RegSet dead)
{
    Proof *proof = survey->proof;
    for (int n = 0; n < REGISTER_COUNT; n++) {
        if (dead >> n & 1)
            continue;
        check_use(survey, old[n], now[n], ADDRESS_ESCAPES, 0);
        if (proof->last == OLD)
            check_gather(survey, &survey->chips[proof->space.chip].left[proof->node->in_handler][n],
                         (Bounds[]){check_bounds(proof, old[n])}, KEEP_PATCHES);
    }
}

/* Registers survive a stop, and the next entry may find them in either bank. */
static void stop(Survey *survey, const Event *old, const Term *now)
{
    Proof *proof = survey->proof;
    RegSet read = proof->facts[proof->space.chip].entry_reads.registers & ~old->dead;
    for (int n = 0; n < REGISTER_COUNT; n++) {
        Bounds value = check_bounds(proof, old->state[n]);
        if (read >> n & 1)
            check_use(survey, old->state[n], now[n], ADDRESS_ESCAPES, 0);
        for (int name = n % 32; proof->last == OLD && name < REGISTER_COUNT; name += 32)
            check_gather(survey, &survey->chips[proof->space.chip].left[false][name], &value,
                         KEEP_POINTERS);
    }
}

/* The processor may be started again where it stopped. */
static void restart(Survey *survey, const Run *old, const Run *now)
{
    const Code *code = &survey->proof->code[OLD];
    const Executed *store = check_last_step(old);
    for (int taken = 0; taken <= store->in_slot; taken++) {
        uint32_t position = taken ? old->end.next[true] : old->position;
        uint32_t there = taken ? now->end.next[true] : now->position;
        if (position == NO_INDEX || there == NO_INDEX ||
            (!taken && store->in_slot && !risc_flags_read(store[-1].insn)))
            continue;
        uint32_t item = check_item_at(code, position);
        while (code->items[item].kind == ITEM_LABEL ||
               (code->items[item].kind == ITEM_INSN && code->items[item].insn.op == RISC_NOP))
            item++;
        if (code->items[item].kind == ITEM_INSN)
            check_enter(survey, position, there);
    }
}

/* A routine may step over its caller's jump itself. */
static void learn_skip(Survey *survey, Term target)
{
    Proof *proof = survey->proof;
    Gathered *gathered = &survey->chips[proof->space.chip];
    LinearPart part;
    uint32_t skip;
    if (!term_is_affine(&proof->terms, target, &part, &skip) || part.scale != 1 || skip == 0 ||
        check_peek(proof, part.atom)->is_address)
        return;
    VEC_EACH(int32_t, known, gathered->skips)
        if (*known == (int32_t)skip)
            return;
    VEC_PUSH(proof->arena, gathered->skips, (int32_t)skip);
    survey->stale = true;
}

static void learn_ending(Survey *survey, const Run *old, const Run *now)
{
    Proof *proof = survey->proof;
    if (old->end.kind == END_STOP && now->end.kind == END_STOP)
        restart(survey, old, now);
    if (!proof->node->leaves)
        return;
    for (int n = 0; n < END_TARGETS && old->end.targets[n] != NO_TERM; n++)
        check_use(survey, old->end.targets[n], now->end.targets[n], ADDRESS_ENTERED, 0);
    if (check_resumes(proof, false)) { /* the main code can use only what is in a channel */
        for (RegSet left = proof->facts[proof->space.chip].channels; left; left &= left - 1)
            check_use(survey, old->slots[bits_lowest(left)], now->slots[bits_lowest(left)],
                      ADDRESS_ESCAPES, 0);
        return;
    }
    leave_registers(survey, old->slots, now->slots, old->dead);
    if (proof->last == OLD && old->end.kind == END_BRANCH)
        learn_skip(survey, old->end.targets[0]);
}

static void learn_event(Survey *survey, const Event *event, const Event *partner)
{
    if (event->data != NO_TERM)
        check_use(survey, event->data, partner->data, ADDRESS_ESCAPES, 0);
    if (event->may_stop && partner->state)
        stop(survey, event, partner->state);
    if (event->kind == EVENT_PATCHED && event->state && partner->state)
        leave_registers(survey, event->state, partner->state, 0);
    if (survey->proof->last == NEW || !event->width)
        return;
    check_use(survey, event->address, NO_TERM,
              event->kind == EVENT_STORE ? ADDRESS_WRITTEN : ADDRESS_READ, event->width);
    if (event->kind == EVENT_STORE)
        check_learn_store(survey, event);
}

/* A handler may find this value in a register. Once interrupts are on, code that the source only
 * ever runs in bank 1 is taken to hand it a pointer by moveta alone. */
static void expose(Survey *survey, const Executed *step, RegSet name, Term term)
{
    Gathered *gathered = &survey->chips[survey->proof->space.chip];
    Bounds value = check_bounds(survey->proof, term);
    bool usual = step->armed && step->banks & BANK_1 && gathered->banks == BANK_1;
    for (RegSet names = check_in_banks(usual ? BANK_1 : step->banks, name); names;
         names &= names - 1)
        check_gather(survey, &gathered->given[bits_lowest(names)], &value, KEEP_LABELS);
}

void check_learn_paths(Survey *survey, Node *node)
{
    Proof *proof = survey->proof;
    check_focus(proof, node);
    const Code *code = &proof->code[OLD];
    RegSet dead = 0;
    bool jumped = false;
    VEC_EACH(Executed, step, node->runs[OLD].trace) {
        CodeItem *about = &code->about[step->item];
        Surveyed *known = &survey->items[step->item];
        known->executed = true;
        known->in_main |= !node->in_handler;
        known->jumped_to |= jumped;
        known->jumped_through |= jumped && step[-2].insn.op == RISC_JUMP;
        jumped = step->then_jumps;
        about->dead |= dead;
        dead = (about->dead & ~risc_writes(step->insn)) | about->promises.scratch;
        dead = step->switches ? 0 : dead;
        survey->jumps_out[node->block] |= code->items[step->item].block != node->block;
        if (step->insn.op >= RISC_SH && step->insn.op <= RISC_RORQ &&
            check_peek(proof, step->d)->is_address)
            check_use(survey, step->d, NO_TERM, ADDRESS_ESCAPES, 0); /* it is put together again */
        if (step->armed && step->result != NO_TERM)
            expose(survey, step, risc_writes(step->insn), step->result);
        if (check_unit(step) == UNIT_STORE && step->reach & REACH_FLAGS && !step->armed &&
            !node->in_handler &&
            node->runs[OLD].events.at[step->event].yield.enables & chip_maps[node->chip].enables)
            for (int n = 0; n < REGISTER_COUNT; n++)
                expose(survey, step, (RegSet)1 << n,
                       node->runs[OLD].events.at[step->event].state[n]);
    }
    VEC_EACH(Edge, edge, node->edges) {
        uint32_t item = check_item_at(code, edge->position[OLD]);
        survey->items[item].jumped_to |= edge->taken[OLD];
        survey->items[item].jumped_through |=
            edge->taken[OLD] && node->runs[OLD].end.jump.op == RISC_JUMP;
        survey->jumps_out[node->block] |= code->items[item].block != node->block;
        check_grow(survey, &code->about[item].dead, dead);
    }
    const Ending *end = &node->runs[OLD].end;
    const PointsTo *targets =
        end->kind == END_BRANCH && node->leaves ? check_peek(proof, end->targets[0])->points : NULL;
    targets = check_once(survey, targets, survey);
    POINTEE_EACH(target, targets)
    if (!target->stored && check_instruction_at(code, target) != NO_INDEX)
        survey->items[check_instruction_at(code, target)].jumped_through = true;
}

void check_learn(Survey *survey, Node *node)
{
    Proof *proof = survey->proof;
    const Run *old = &node->runs[OLD], *now = &node->runs[proof->last];
    check_focus(proof, node);
    VEC_EACH(Event, event, old->events) {
        if (proof->last == OLD)
            learn_event(survey, event, event);
        else if (event->partner < PARTNER_LATER)
            learn_event(survey, event, &now->events.at[event->partner]);
    }
    learn_ending(survey, old, now);
    if (proof->last == OLD && node->in_handler)
        check_learn_handler(survey);
}

/* Only what an entry reads can matter to it. */
static bool inherit(Survey *survey, const Node *entry)
{
    const Gathered *gathered = &survey->chips[entry->chip];
    const Surveyed *known = &survey->items[entry->item];
    Bounds *inherited = survey->proof->facts[entry->chip].inherited[entry->in_handler];
    bool grown = false;
    survey->proof->space.chip = entry->chip;
    for (int n = 0; n < REGISTER_COUNT; n++) {
        if (!(known->reads[entry->in_handler] >> n & 1) ||
            (entry->in_handler && n == STACK_REGISTER))
            continue;
        Bounds before = inherited[n];
        if (!entry->in_handler || !known->vector)
            check_gather(survey, &inherited[n], &gathered->left[true][n], KEEP_LABELS);
        if (entry->in_handler)
            check_gather(survey, &inherited[n], &gathered->given[n], KEEP_PATCHES);
        else
            check_gather(survey, &inherited[n], &gathered->left[false][n], KEEP_LABELS);
        grown |= !bounds_cover(&before, &inherited[n]);
    }
    return grown;
}

bool check_inherit(Survey *survey)
{
    bool grown = false;
    VEC_EACH(Node *, node, survey->proof->nodes)
        grown |= (*node)->is_entry && inherit(survey, *node);
    survey->stale |= grown;
    return grown;
}

bool check_conclude(Survey *survey)
{
    Proof *proof = survey->proof;
    uint32_t nodes = proof->nodes.count;
    const Slots *used = check_solve_liveness(proof, LIVE_USED);
    check_find_handlers(survey, used);
    if (survey->reclassified)
        return false;
    for (uint32_t n = 0; n < nodes; n++) {
        const Node *node = proof->nodes.at[n];
        Slots *reads = &proof->facts[node->chip].entry_reads;
        if (!node->is_entry || (survey->items[node->item].handler && !node->in_handler))
            continue;
        reads->registers |= used[n].registers | check_other_bank(used[n].registers);
        reads->rest |= used[n].rest;
        survey->items[node->item].reads[node->in_handler] |= used[n].registers;
    }
    for (uint32_t n = 0; n < nodes; n++) {
        check_focus(proof, proof->nodes.at[n]);
        VEC_EACH(Event, event, proof->node->runs[OLD].events)
            if (proof->node->reached && event->may_stop)
                stop(survey, event, event->state);
    }
    bool grown = check_inherit(survey);
    if (proof->nodes.count == nodes && !survey->stale)
        check_enter_unreached(survey);
    return grown;
}

static void observe(Survey *survey, const Executed *step, Slots live)
{
    bool flags = live.rest & FLAG_SLOTS && risc_info(step->insn)->sets != SETS_KEPT;
    if (flags || live.registers & risc_writes(step->insn) || !risc_writes(step->insn))
        check_observe(survey, step, flags);
}

void check_finish_survey(Survey *survey)
{
    check_visit_steps(survey, LIVE_NEEDED, check_solve_liveness(survey->proof, LIVE_NEEDED),
                      observe);
    for (uint32_t item = 0; item < survey->proof->code[OLD].program->items.count; item++)
        if (survey->items[item].unreached && !survey->items[item].vector)
            check_doubt(survey->proof, item, "unreached-code",
                        "nothing here leads to this code, so it is taken to be entered only at its "
                        "start and its labels");
}
