/* Loads, stores and mmult on a symbolic state, with what they do to the control registers. */
#include "check/proof.h"

enum { MATRIX_WIDTH = 15, LONGEST_ROW = 16 };

Event *check_add_event(Proof *proof, Run *run, EventKind kind)
{
    Event event = {.kind = kind, .step = run->trace.count - 1, .scratch = run->scratch};
    event.yield = bounds_unknown();
    VEC_PUSH(proof->round, run->events, event);
    run->ordered += kind != EVENT_LOAD;
    return &run->events.at[run->events.count - 1];
}

Term check_yield(Proof *proof, const Run *run)
{
    return term_leaf(&proof->terms, TERM_LOCAL, SIDES * (run->events.count - 1) + run->side);
}

unsigned check_hinted_regions(const Proof *proof, Side side, uint32_t item)
{
    const Code *code = &proof->code[side], *source = &proof->code[OLD];
    uint32_t origin = code->about[item].source;
    if (origin == NO_INDEX || source->items[origin].kind != ITEM_INSN ||
        risc_info(source->items[origin].insn)->width != risc_info(code->items[item].insn)->width)
        return REGION_ANY;
    uint32_t base = 1U << risc_base(source->items[origin].insn);
    const CodeItem *about = &source->about[origin];
    return about->local & base ? REGION_LOCAL : about->external & base ? REGION_MAIN : REGION_ANY;
}

static void cover_spots(const Proof *proof, Side side, const Spots *spots, Extent *extent)
{
    const Code *source = &proof->code[OLD];
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (const Spot *spot = spots->at; spot < spots->at + spots->count; spot++) {
        uint32_t base = proof->code[side].about[spot->base].source;
        if (base == NO_INDEX || !bounds_spot_is_limited(spot) ||
            source->items[base].kind != ITEM_LABEL)
            return;
        /* Only the linker knows how blocks without an origin lie to numbers. */
        if (!check_block_of(source, base)->has_origin)
            return;
        int64_t address = source->items[base].address;
        start = address + spot->low < start ? address + spot->low : start;
        end = address + spot->high > end ? address + spot->high : end;
    }
    extent->start = start;
    extent->end = end;
}

Extent check_extent(const Proof *proof, Side side, const Bounds *address, uint32_t width)
{
    Extent extent = {address->regions, address->low, address->high};
    if (address->only_spots)
        cover_spots(proof, side, address->spots, &extent);
    if (extent.start < 0 || extent.end > ADDRESS_MASK)
        return (Extent){extent.regions, 0, INT64_MAX};
    /* The low address bits are ignored, and local RAM moves whole longs. */
    int64_t unit = extent.regions == REGION_MAIN || width > 4 ? width : 4;
    extent.start -= extent.start % unit;
    extent.end += unit - extent.end % unit;
    return extent;
}

bool check_apart(const Extent *a, const Extent *b)
{
    return !(a->regions & b->regions) || a->end <= b->start || b->end <= a->start;
}

/* Only an exact address is certain to reach a control register. */
static uint8_t reach_of(const Bounds *address)
{
    uint8_t reach = address->control & REACH_ALL;
    return reach && !bounds_is_exact(address) ? reach | REACH_REST : reach;
}

static Term address_of(Terms *terms, const Term *slots, RiscInsn insn)
{
    Term base = slots[risc_base(insn)];
    if (!risc_is_indexed(insn))
        return base;
    if (risc_info(insn)->effects & EFFECT_RS)
        return term_add(terms, base, 1, slots[insn.src]);
    return term_offset(terms, base, 4 * (uint32_t)risc_quick(insn));
}

static Term after_event(Proof *proof, const Run *run, uint32_t slot)
{
    Term event = check_yield(proof, run);
    return term_make(&proof->terms, TERM_OPAQUE, OPAQUE_AFTER + slot, event, NO_TERM, NO_TERM);
}

static Term page_of(Proof *proof, Term flags)
{
    Bounds bounds = check_bounds(proof, flags);
    if ((bounds.zeros | bounds.ones) & FLAGS_REGPAGE)
        flags = term_constant(&proof->terms, bounds.ones);
    return term_binary(&proof->terms, TERM_PAGE, flags, NO_TERM);
}

static void switch_bank(Proof *proof, Run *run, Term bank)
{
    Terms *terms = &proof->terms;
    Term swap = term_binary(terms, TERM_XOR, run->slots[SLOT_BANK], bank);
    run->slots[SLOT_BANK] = bank;
    if (swap == term_constant(terms, 0))
        return;
    run->scratch = 0;
    for (int n = 0; n < 32; n++) {
        Term here = run->slots[n], there = run->slots[n + 32];
        run->slots[n] = term_make(terms, TERM_BANKED, 0, swap, here, there);
        run->slots[n + 32] = term_make(terms, TERM_BANKED, 0, swap, there, here);
    }
}

static Term stored(Proof *proof, const Event *event, Term before)
{
    return term_make(&proof->terms, TERM_OPAQUE, OPAQUE_STORED, event->address, event->data,
                     before);
}

static void store_flags(Proof *proof, Run *run, const Event *event, bool certain)
{
    Terms *terms = &proof->terms;
    for (uint32_t flag = 0; flag < 3; flag++) {
        Term *slot = &run->slots[SLOT_Z + flag];
        *slot =
            term_bit(terms, certain ? event->data : stored(proof, event, *slot), certain * flag);
    }
    Term bank = page_of(proof, event->data);
    /* While IMASK is set the bank is 0, whatever REGPAGE says. */
    bool masked =
        proof->node->in_handler && !(check_bounds(proof, event->data).zeros & FLAGS_IMASK);
    if (bank != run->slots[SLOT_BANK] && (masked || !certain))
        bank = term_bit(terms, stored(proof, event, run->slots[SLOT_BANK]), 31);
    switch_bank(proof, run, bank);
}

static void store_control(Proof *proof, Run *run, Event *event, unsigned reach)
{
    bool certain = !(reach & REACH_REST);
    Term *slots = run->slots;
    slots[SLOT_MODES] = after_event(proof, run, SLOT_MODES);
    if (reach & REACH_MATRIX)
        slots[SLOT_MATRIX] = certain ? event->data : stored(proof, event, slots[SLOT_MATRIX]);
    if (reach & REACH_HIDATA)
        slots[SLOT_HIDATA] = certain ? event->data : stored(proof, event, slots[SLOT_HIDATA]);
    if (reach & REACH_CTRL) {
        Bounds data = check_bounds(proof, event->data);
        event->may_stop = !(data.ones & CTRL_GO);
        if (certain && data.zeros & CTRL_GO)
            run->end = (Ending){.kind = END_STOP, .item = run->trace.at[event->step].item};
    }
    if (reach & REACH_FLAGS)
        store_flags(proof, run, event, certain);
}

/* Only the source's uses of an address are audited, so only its loads need to know. */
static void recall_code(const Proof *proof, const Extent *extent, Bounds *yield)
{
    VEC_EACH(CodeCell, cell, proof->worlds[proof->space.chip].code_cells) {
        if (check_apart(&cell->extent, extent))
            continue;
        Bounds base = bounds_address(&proof->space, cell->spot.base, REGION_ANY);
        Bounds offset = bounds_constant(proof->space.chip, (uint32_t)cell->spot.low);
        Bounds address = bounds_add(&proof->space, &base, &offset);
        bounds_join(&proof->space, yield, &address, false);
    }
}

static void bound_loaded(const Proof *proof, Side side, Event *event, uint32_t width)
{
    if (width < 4 && event->where.regions == REGION_MAIN)
        event->yield = bounds_range(proof->space.chip, 0, width == 1 ? UINT8_MAX : UINT16_MAX);
    Extent extent = check_extent(proof, side, &event->where, width);
    VEC_EACH(ControlCell, cell, proof->worlds[proof->space.chip].control_cells)
        if (width >= 4 && !check_apart(&cell->extent, &extent) &&
            (!(cell->reach & REACH_SURMISED) || bounds_is_single(&event->where)))
            event->yield.control |= cell->reach | REACH_SURMISED;
    if (side == OLD && width >= 4 && extent.end != INT64_MAX)
        recall_code(proof, &extent, &event->yield);
}

static void load(Proof *proof, Run *run, Event *event, const Executed *step)
{
    Term value = check_yield(proof, run);
    if (!step->reach || step->reach & REACH_REST)
        bound_loaded(proof, run->side, event, risc_info(step->insn)->width);
    if (step->external)
        run->slots[SLOT_HIDATA] = term_make(&proof->terms, TERM_OPAQUE, OPAQUE_AFTER + SLOT_HIDATA,
                                            value, NO_TERM, NO_TERM);
    if (step->reach == REACH_FLAGS) {
        event->yield.enables = 0;
        if (!proof->node->in_handler)
            value = term_binary(&proof->terms, TERM_PAGED, value, run->slots[SLOT_BANK]);
    }
    run->slots[step->insn.dst] = value;
}

void check_access(Proof *proof, Run *run)
{
    Chip chip = proof->space.chip;
    Executed *step = &run->trace.at[run->trace.count - 1];
    Term address = address_of(&proof->terms, run->slots, step->insn);
    Bounds where = check_bounds(proof, address);
    unsigned hinted = check_hinted_regions(proof, run->side, step->item);
    if (hinted != REGION_ANY) {
        where.regions = (uint8_t)hinted;
        where.control = 0;
    }
    step->reach = reach_of(&where);
    step->external = where.regions != REGION_LOCAL && !(chip_is_local(chip, (uint32_t)where.low) &&
                                                        chip_is_local(chip, (uint32_t)where.high));
    bool is_store = risc_info(step->insn)->unit == UNIT_STORE;
    EventKind kind = is_store ? EVENT_STORE : step->reach ? EVENT_CONTROL_LOAD : EVENT_LOAD;
    Event *event = check_add_event(proof, run, kind);
    event->address = address;
    event->where = where;
    if (step->reach || step->insn.op == RISC_STOREP)
        event->state = arena_copy(proof->round, run->slots, sizeof run->slots);
    if (risc_is_indexed(step->insn))
        run->slots[SLOT_SUM] = address;
    if (!is_store) {
        load(proof, run, event, step);
        return;
    }
    event->data = run->slots[step->insn.dst];
    if (step->reach)
        store_control(proof, run, event, step->reach);
}

void check_mmult(Proof *proof, Run *run)
{
    RiscInsn insn = run->trace.at[run->trace.count - 1].insn;
    Bounds control = check_bounds(proof, run->slots[SLOT_MATRIX]);
    uint32_t width = control.ones & MATRIX_WIDTH ? ~control.zeros & MATRIX_WIDTH : LONGEST_ROW;
    RegSet row = 0;
    for (uint32_t element = 0; element < width; element += 2)
        row |= (RegSet)1 << (32 + (insn.src + element / 2) % 32);
    Event *event = check_add_event(proof, run, EVENT_MMULT);
    event->state = arena_copy(proof->round, run->slots, sizeof run->slots);
    event->touched = check_in_bank(proof, run, row);
    run->slots[insn.dst] = run->slots[SLOT_SUM] = check_yield(proof, run);
    for (uint32_t slot = SLOT_Z; slot <= SLOT_N; slot++)
        run->slots[slot] = term_bit(&proof->terms, after_event(proof, run, slot), 31);
    run->slots[SLOT_TOP] = after_event(proof, run, SLOT_TOP);
    run->slots[SLOT_MODES] = after_event(proof, run, SLOT_MODES);
}
