/* Loads, stores and mmult on a symbolic state, with what they do to the control registers. */
#include <string.h>

#include "check/kernel/proof.h"

enum { MATRIX_WIDTH = 15, LONGEST_ROW = 16 };

static Event *new_event(Proof *proof, Run *run, EventKind kind, uint32_t step, uint32_t item)
{
    Term value = term_leaf(&proof->terms, TERM_LOCAL, SIDES * run->events.count + run->side);
    VEC_PUSH(proof->round, run->events,
             (Event){.kind = kind,
                     .step = step,
                     .item = item,
                     .serial = run->serial,
                     .value = value,
                     .dead = run->dead,
                     .yield = bounds_unknown});
    run->serial += kind != EVENT_LOAD;
    return &run->events.at[run->events.count - 1];
}

Event *check_add_event(Proof *proof, Run *run, EventKind kind)
{
    return new_event(proof, run, kind, run->trace.count - 1, check_last_step(run)->item);
}

/* The hints of the access that this one claims to be. Its partner must have the same. */
static void locate(Proof *proof, Side side, Event *event, Term address, uint8_t width)
{
    const Code *source = &proof->code[OLD];
    uint32_t origin = proof->code[side].about[event->item].source;
    event->address = address;
    event->where = check_bounds(proof, address);
    event->width = width;
    event->hinted = REGION_ANY;
    if (origin == NO_INDEX || source->items[origin].kind != ITEM_INSN ||
        !risc_is_access(source->items[origin].insn))
        return;
    uint32_t base = 1U << risc_base(source->items[origin].insn);
    const Promises *promises = &source->about[origin].promises;
    event->unshared = promises->unshared & base;
    if (!((promises->local | promises->external) & base))
        return;
    event->hinted = event->where.regions = promises->local & base ? REGION_LOCAL : REGION_MAIN;
    event->where.control = 0;
}

void check_recall_load(Proof *proof, Run *run, uint32_t index)
{
    const Node *node = proof->node;
    const Carried *load = &node->carried.at[index];
    Event *event = new_event(proof, run, EVENT_LOAD, NO_INDEX, load->item);
    locate(proof, run->side, event, node->start[FIRST_CARRIED + 2 * index],
           risc_info(proof->code[run->side].items[load->item].insn)->width);
    event->value = node->start[FIRST_CARRIED + 2 * index + 1];
    if (load->anchor) /* in terms of a register, it can be told from the addresses of stores */
        event->address =
            term_offset(&proof->terms, run->slots[load->anchor - 1], (uint32_t)load->distance);
}

/* The bytes of the run of data that holds an item. */
static void data_around(const Code *code, uint32_t item, int64_t *start, int64_t *end)
{
    uint32_t first = item, last = item;
    while (first > check_block_of(code, item)->first && code->items[first - 1].kind != ITEM_INSN &&
           !check_is_named(code, first))
        first--;
    while (code->items[last].kind != ITEM_INSN && code->items[last].kind != ITEM_END)
        last++;
    *start = code->items[first].address;
    *end = (int64_t)code->items[last].address - 1;
}

static void cover_pointees(const Proof *proof, const PointsTo *points, bool stays, Extent *extent)
{
    const Code *source = &proof->code[OLD];
    Extent all = {extent->regions, 0, INT64_MAX, INT64_MIN};
    POINTEE_EACH(pointee, points)
    {
        Side side = pointee->base % BASES == NEW ? NEW : OLD;
        uint32_t base = proof->code[side].about[pointee->base / BASES].source;
        if (base == NO_INDEX || (side == NEW && source->about[base].image != pointee->base / BASES))
            return;
        uint32_t space =
            check_is_placed(check_block_of(source, base)) ? 0 : 1 + source->items[base].block;
        int64_t address = source->items[base].address;
        int64_t low = address + pointee->low, high = address + pointee->high;
        bool limited = pointee->low != INT32_MIN && pointee->high != INT32_MAX;
        if (stays && !limited && check_is_data(source, base))
            data_around(source, base, &low, &high);
        else if (!limited)
            return;
        if (pointee > points->at && space != all.space)
            return;
        all = (Extent){all.regions, space, low < all.start ? low : all.start,
                       high > all.end ? high : all.end};
    }
    *extent = all;
}

static Extent extent_of(const Proof *proof, const Bounds *address, uint32_t width, bool stays)
{
    Extent extent = {address->regions, 0, address->low, address->high};
    if (address->is_address || (stays && address->points && !bounds_is_limited(address)))
        cover_pointees(proof, address->points, stays, &extent);
    if (extent.start < 0 || extent.end > ADDRESS_MASK || extent.end < extent.start)
        return (Extent){extent.regions, 0, 0, INT64_MAX};
    /* The low address bits are ignored, and local RAM moves whole longs. */
    int64_t unit = extent.regions == REGION_MAIN || width > 4 ? width : 4;
    extent.start -= extent.start % unit;
    extent.end += unit - extent.end % unit;
    return extent;
}

Extent check_extent(const Proof *proof, const Bounds *address, uint32_t width)
{
    return extent_of(proof, address, width, false);
}

Extent check_object(const Proof *proof, const Bounds *address, uint32_t width)
{
    return extent_of(proof, address, width, true);
}

Extent check_stack_cell(RiscInsn access)
{
    return (Extent){REGION_ANY, UINT32_MAX - risc_base(access), 0, 4};
}

bool check_apart(const Extent *a, const Extent *b)
{
    return !(a->regions & b->regions) ||
           (a->space == b->space && (a->end <= b->start || b->end <= a->start));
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

static Term after_event(Proof *proof, const Event *event, uint32_t slot)
{
    return term_make(&proof->terms, TERM_OPAQUE, OPAQUE_AFTER + slot, event->value, NO_TERM,
                     NO_TERM);
}

/* What a control register holds after a store that may reach it. */
static Term stored(Proof *proof, const Event *event, bool certain, Term before)
{
    return certain ? event->data
                   : term_make(&proof->terms, TERM_OPAQUE, OPAQUE_STORED, event->address,
                               event->data, before);
}

static void switch_bank(Proof *proof, Run *run, Term bank)
{
    Terms *terms = &proof->terms;
    Term swap = term_binary(terms, TERM_XOR, run->slots[SLOT_BANK], bank);
    run->slots[SLOT_BANK] = bank;
    if (swap == terms->zero)
        return;
    check_last_step(run)->switches = true;
    run->dead = 0;
    for (int n = 0; n < 32; n++) {
        Term here = run->slots[n], there = run->slots[n + 32];
        run->slots[n] = term_make(terms, TERM_BANKED, 0, swap, here, there);
        run->slots[n + 32] = term_make(terms, TERM_BANKED, 0, swap, there, here);
    }
}

/* Whether it is FLAGS as read, with none of these bits cleared. */
static bool keeps_bits(Proof *proof, Term flags, uint32_t bits)
{
    TermNode node = *term_node(&proof->terms, flags);
    if (node.kind == TERM_OR ||
        (node.kind == TERM_AND && !(bits & ~check_peek(proof, node.operand[1])->ones)))
        return keeps_bits(proof, node.operand[0], bits);
    return node.kind == TERM_PAGED;
}

/* The source could not stop or switch banks by a constant that a handler may replace. */
static Bounds setting_of(Proof *proof, const Event *store)
{
    Term data = term_undisturbed(&proof->terms, store->data);
    return check_bounds(proof,
                        term_kind(&proof->terms, data) == TERM_CONSTANT ? data : store->data);
}

static void store_flags(Proof *proof, Run *run, const Event *event, bool certain)
{
    Terms *terms = &proof->terms;
    Bounds data = event->yield;
    for (uint32_t flag = 0; flag < 3; flag++) {
        Term *slot = &run->slots[SLOT_Z + flag];
        *slot = term_bit(terms, stored(proof, event, certain, *slot), certain * flag);
    }
    uint32_t enables = chip_maps[proof->space.chip].enables;
    uint32_t on = proof->facts[proof->space.chip].enables;
    if (!on || check_is_overlay(check_block_of(&proof->code[run->side], event->item)))
        on = enables;
    else if (!check_peek(proof, run->slots[SLOT_ARMED])->high)
        on = 0;
    check_last_step(run)->disables =
        on & ~data.ones && !proof->node->in_handler && !keeps_bits(proof, event->data, on);
    if (data.enables & enables)
        run->slots[SLOT_ARMED] = term_constant(terms, 1);
    bool page_known = (data.zeros | data.ones) & FLAGS_REGPAGE;
    Term bank = term_binary(terms, TERM_PAGE,
                            page_known ? term_constant(terms, data.ones) : event->data, NO_TERM);
    /* While IMASK is set the bank is 0, whatever REGPAGE says. */
    bool masked = proof->node->in_handler && !(data.zeros & FLAGS_IMASK);
    if (bank != run->slots[SLOT_BANK] && (masked || !certain))
        bank = term_bit(terms, stored(proof, event, false, run->slots[SLOT_BANK]), 31);
    switch_bank(proof, run, bank);
}

static void store_control(Proof *proof, Run *run, Event *event)
{
    static const struct {
        uint16_t reach, slot;
    } settings[] = {
        {REACH_MTXC, SLOT_MTXC}, {REACH_HIDATA, SLOT_HIDATA}, {REACH_DIVIDE, SLOT_DIVCTRL}};
    bool certain = !(event->reach & REACH_REST);
    event->yield = setting_of(proof, event);
    for (size_t n = 0; n < COUNT_OF(settings); n++) {
        Term *slot = &run->slots[settings[n].slot];
        if (event->reach & settings[n].reach)
            *slot = stored(proof, event, certain, *slot);
    }
    if (event->reach & REACH_CTRL) {
        event->may_stop = !(event->yield.ones & CTRL_GO);
        if (certain && event->yield.zeros & CTRL_GO) {
            run->end.kind = END_STOP;
            run->end.item = event->item;
        }
    }
    if (event->reach & REACH_FLAGS)
        store_flags(proof, run, event, certain);
}

/* What a load may find in the cells from `first` up to `end`. A control pointer comes back through
 * any address that may be its cell's. An address in the blocks comes back only through a known one,
 * or the register that stored it: other unknown pointers are taken not to reach the code. */
static Bounds recall_cells(Proof *proof, const Recalled *load, uint32_t first, uint32_t end)
{
    if (end - first > 1) {
        Bounds held = recall_cells(proof, load, first, (first + end) / 2);
        Bounds more = recall_cells(proof, load, (first + end) / 2, end);
        if (more.points || more.control)
            bounds_join(&proof->space, &held, &more, false);
        return held;
    }
    const Cell *cell = &proof->cells.at[first];
    Bounds held = bounds_unknown;
    bool known = cell->extent.end != INT64_MAX && load->object.space == cell->extent.space &&
                 !check_apart(&cell->extent, &load->object);
    bool inherited = cell->control & REACH_INHERITED;
    bool single = load->extent.end - load->extent.start <= 4;
    held.points = known ? cell->points : NULL;
    if (cell->chip == proof->space.chip &&
        (inherited ? known && single : !check_apart(&cell->extent, &load->extent)))
        held.control = (uint16_t)(cell->control | (inherited ? REACH_RELAYED : 0));
    return held;
}

static Bounds recall(Proof *proof, const Event *event, RiscInsn insn)
{
    Recalled load = {check_extent(proof, &event->where, event->width),
                     check_object(proof, &event->where, event->width), .chip = proof->space.chip};
    if (load.object.end == INT64_MAX)
        load.object = check_stack_cell(insn);
    Recalled *last = &proof->recalled[(uint64_t)load.object.start / 4 % COUNT_OF(proof->recalled)];
    if (memcmp(&last->extent, &load.extent, sizeof(Extent)) != 0 ||
        memcmp(&last->object, &load.object, sizeof(Extent)) != 0 || last->chip != load.chip) {
        load.held = recall_cells(proof, &load, 0, proof->cells.count);
        *last = load;
    }
    return last->held;
}

/* The cells leave out return addresses, but a load may get one back from a store close by. */
static void forward(Proof *proof, const Run *run, Event *load)
{
    const Event *store = load;
    while (store > run->events.at &&
           (store->kind != EVENT_STORE || store->address != load->address))
        store--;
    if (store->kind != EVENT_STORE || store->address != load->address)
        return;
    Bounds held = bounds_unknown;
    held.points = check_bounds(proof, store->data).points;
    bounds_join(&proof->space, &load->yield, &held, false);
}

static void load(Proof *proof, Run *run, Event *event, const Executed *step)
{
    Term value = event->value;
    if (event->width < 4 && event->where.regions == REGION_MAIN)
        event->yield = bounds_range(proof->space.chip, 0, (1 << 8 * event->width) - 1);
    else if (event->width >= 4 && proof->cells.count && (!step->reach || step->reach & REACH_REST))
        event->yield = recall(proof, event, step->insn);
    if (event->width >= 4 && !step->reach)
        forward(proof, run, event);
    if (step->external && proof->space.chip == CHIP_GPU)
        run->slots[SLOT_HIDATA] = after_event(proof, event, SLOT_HIDATA);
    if (step->reach == REACH_FLAGS) {
        event->yield.enables = 0;
        if (!proof->node->in_handler)
            value = term_binary(&proof->terms, TERM_PAGED, value, run->slots[SLOT_BANK]);
    }
    run->slots[step->insn.dst] = value;
}

static bool may_be_external(Chip chip, const Bounds *where)
{
    return where->regions != REGION_LOCAL && !(chip_is_local(chip, (uint32_t)where->low) &&
                                               chip_is_local(chip, (uint32_t)where->high));
}

void check_access(Proof *proof, Run *run)
{
    Executed *step = check_last_step(run);
    bool is_store = check_unit(step) == UNIT_STORE;
    step->event = run->events.count;
    Event *event = check_add_event(proof, run, is_store ? EVENT_STORE : EVENT_LOAD);
    locate(proof, run->side, event, address_of(&proof->terms, run->slots, step->insn),
           risc_info(step->insn)->width);
    event->reach = event->where.control & REACH_ALL;
    if (proof->space.chip == CHIP_GPU && event->reach & REACH_MACHI) /* it has none */
        event->reach = (event->reach ^ REACH_MACHI) | REACH_REST;
    if (event->reach && !bounds_is_exact(&event->where))
        event->reach |= REACH_REST;
    step->reach = event->reach;
    step->external = may_be_external(proof->space.chip, &event->where);
    if (step->reach || step->insn.op == RISC_STOREP)
        event->state = arena_copy(proof->round, run->slots, sizeof run->slots);
    if (risc_is_indexed(step->insn))
        run->slots[SLOT_SUM] = event->address;
    if (!is_store) {
        load(proof, run, event, step);
        return;
    }
    event->data = run->slots[step->insn.dst];
    if (step->reach)
        store_control(proof, run, event);
}

void check_mmult(Proof *proof, Run *run)
{
    Executed *step = check_last_step(run);
    Bounds control = check_bounds(proof, run->slots[SLOT_MTXC]);
    uint32_t width = control.ones & MATRIX_WIDTH ? ~control.zeros & MATRIX_WIDTH : LONGEST_ROW;
    RegSet row = 0;
    for (uint32_t element = 0; element < width; element += 2)
        row |= (RegSet)1 << (32 + (step->insn.src + element / 2) % 32);
    step->event = run->events.count;
    Event *event = check_add_event(proof, run, EVENT_MMULT);
    event->state = arena_copy(proof->round, run->slots, sizeof run->slots);
    event->touched = check_in_banks(step->banks, row);
    run->slots[step->insn.dst] = run->slots[SLOT_SUM] = event->value;
    for (uint32_t slot = SLOT_Z; slot <= SLOT_N; slot++)
        run->slots[slot] = term_bit(&proof->terms, after_event(proof, event, slot), 31);
    run->slots[SLOT_TOP] = after_event(proof, event, SLOT_TOP);
}
