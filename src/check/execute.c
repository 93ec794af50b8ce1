/* Runs one program symbolically, an instruction at a time, following the jumps that need no
 * decision. */
#include "check/proof.h"

static Executed *latest(const Run *run)
{
    return &run->trace.at[run->trace.count - 1];
}

/* The item at the run's position, which as a rule follows the last one. */
static uint32_t next_item(const Code *code, const Run *run)
{
    uint32_t item = run->trace.count ? latest(run)->item + 1 : 0;
    if (item < code->program->items.count && code->about[item].position == run->position &&
        code->items[item].size)
        return item;
    return check_item_at(code, run->position);
}

static Term address_of(Proof *proof, const Run *run, uint32_t item, uint32_t offset)
{
    Term base = term_leaf(&proof->terms, TERM_ADDRESS, SIDES * item + run->side);
    return term_offset(&proof->terms, base, offset);
}

/* The address `distance` bytes from an instruction, which may lie inside a data item. */
static Term address_near(Proof *proof, const Run *run, const Executed *step, uint32_t distance)
{
    uint32_t within = step->position - proof->code[run->side].about[step->item].position;
    return address_of(proof, run, step->item, within + distance);
}

static Term immediate_of(Proof *proof, const Run *run, const Executed *step)
{
    const Code *code = &proof->code[run->side];
    const Item *item = &code->items[step->item];
    const CodeItem *about = &code->about[step->item];
    const Ref *ref = about->operand;
    uint32_t value = step->insn.immediate;
    if (item->kind != ITEM_INSN || about->position != step->position)
        return term_constant(&proof->terms, value);
    if (ref && ref->shape == SHAPE_ADDRESS) {
        uint32_t written = value - code->items[ref->label].address;
        return address_of(proof, run, ref->label,
                          item->relocated ? (uint32_t)ref->addend : written);
    }
    bool afresh = ref && about->source != NO_INDEX && proof->code[OLD].about[about->source].afresh;
    if (item->relocated || afresh)
        return term_leaf(&proof->terms, TERM_LINKED, about->source);
    return term_constant(&proof->terms, value);
}

static void havoc(Proof *proof, Run *run, int slot)
{
    Term event = check_yield(proof, run);
    run->slots[slot] =
        term_make(&proof->terms, TERM_HAVOC, (uint32_t)slot, event, run->slots[slot], NO_TERM);
}

/* Whatever was written over an instruction may use and change any register. */
static void run_patch(Proof *proof, Run *run)
{
    Event *event = check_add_event(proof, run, EVENT_PATCHED);
    event->state = arena_copy(proof->round, run->slots, sizeof run->slots);
    for (int slot = 0; slot <= SLOT_N; slot++)
        havoc(proof, run, slot);
}

/* Start-up code uses a handler's registers for addresses, before it enables any interrupt. */
static bool holds_address(const Proof *proof, Term term)
{
    uint32_t value;
    if (term_is_constant(&proof->terms, term, &value))
        return chip_is_local(proof->space.chip, value);
    return check_is_fixed(proof, term);
}

/* Makes an event of an instruction that must stay as it is, or that a handler can tell or change
 * the operands of. Returns its index, or NO_INDEX. */
static uint32_t share(Proof *proof, Run *run, const Executed *step)
{
    const World *world = &proof->worlds[proof->space.chip];
    const CodeItem *about = &proof->code[run->side].about[step->item];
    RegSet changing = 0, watched = 0;
    if (world->interrupts && !about->in_handler) {
        changing = risc_reads(step->insn) & check_in_bank(proof, run, world->handler_writes);
        watched = risc_writes(step->insn) & check_in_bank(proof, run, world->handler_reads);
    }
    bool frozen = about->source != NO_INDEX && proof->code[OLD].items[about->source].frozen;
    if (!changing && !watched && !frozen)
        return NO_INDEX;
    check_add_event(proof, run, EVENT_SHARED)->touched = changing | watched;
    for (int slot = 0; slot < REGISTER_COUNT; slot++)
        if (changing >> slot & 1 && !holds_address(proof, run->slots[slot]))
            havoc(proof, run, slot);
    return watched ? run->events.count - 1 : NO_INDEX;
}

/* Records the instruction; returns the event that watches its result, or NO_INDEX. */
static uint32_t begin(Proof *proof, Run *run, uint32_t item, RiscInsn insn, bool in_slot)
{
    CodeItem *about = &proof->code[run->side].about[item];
    Executed step = {.item = item, .position = run->position, .insn = insn, .in_slot = in_slot};
    VEC_PUSH(proof->round, run->trace, step);
    proof->work++;
    about->executed = true;
    about->in_handler |= proof->node->in_handler;
    run->position += risc_size(insn);
    run->scratch = (run->scratch & ~risc_writes(insn)) | about->scratch;
    if (about->patched & PATCHED_OPCODE)
        run_patch(proof, run);
    return share(proof, run, &step);
}

static void run_movei(Proof *proof, Run *run, const Executed *step)
{
    run->slots[step->insn.dst] = immediate_of(proof, run, step);
    if (proof->code[run->side].about[step->item].patched & PATCHED_IMMEDIATE) {
        check_add_event(proof, run, EVENT_PATCHED);
        havoc(proof, run, step->insn.dst);
    }
}

/* The distance between two addresses in one block is a number, which each program has for
 * itself. */
static Term fold_distance(Proof *proof, const Run *run, Term term)
{
    const Code *code = &proof->code[run->side];
    Linear sum;
    term_open(&proof->terms, term, &sum);
    if (sum.count != 2 || sum.parts[0].scale + sum.parts[1].scale != 0)
        return term;
    const Item *items[2];
    for (int n = 0; n < 2; n++) {
        const TermNode *node = term_node(&proof->terms, sum.parts[n].atom);
        if (node->kind != TERM_ADDRESS)
            return term;
        items[n] = &code->items[node->number / SIDES];
        sum.constant += sum.parts[n].scale * items[n]->address;
    }
    return items[0]->block == items[1]->block ? term_constant(&proof->terms, sum.constant) : term;
}

/* Compiled code waits for a register by an `or` into its scratch one, where a jump's target may
 * be left. */
static bool holds_target(Proof *proof, Term term)
{
    const Code *code = &proof->code[OLD];
    const Spots *spots = check_peek(proof, term)->spots;
    for (uint32_t n = 0; spots && n < spots->count; n++)
        if (code->about[check_item_at(code, code->about[spots->at[n].base].position)].jumped_to)
            return true;
    return false;
}

/* Addresses that correspond can stand for each other only in copies, sums and comparisons. */
static void count_bits(Proof *proof, const Run *run, RiscInsn insn)
{
    bool guard = insn.src == insn.dst && (insn.op == RISC_OR || insn.op == RISC_AND);
    bool clears = insn.src == insn.dst && insn.op == RISC_XOR;
    if (insn.op <= RISC_SUBQT || insn.op == RISC_CMP || insn.op == RISC_CMPQ || guard || clears ||
        risc_info(insn)->unit == UNIT_MOVE)
        return;
    RegSet reads = risc_reads(insn);
    if (insn.op == RISC_OR && holds_target(proof, run->slots[insn.dst]))
        reads &= ~((RegSet)1 << insn.dst);
    for (int n = 0; n < REGISTER_COUNT; n++)
        if (reads >> n & 1 && check_peek(proof, run->slots[n])->only_spots)
            check_use(proof, run->slots[n], NO_TERM, PLACE_COUNTED, 0);
}

static void run_registers(Proof *proof, Run *run, RiscInsn insn)
{
    Term s = run->slots[insn.src], d = run->slots[insn.dst];
    if (run->side == OLD)
        count_bits(proof, run, insn);
    check_compute(&proof->terms, run->slots, insn);
    if (insn.op != RISC_SUB && insn.op != RISC_CMP)
        return;
    if (insn.op == RISC_SUB)
        run->slots[insn.dst] = fold_distance(proof, run, run->slots[insn.dst]);
    Bounds a = check_bounds(proof, s), b = check_bounds(proof, d);
    bool folded = term_kind(&proof->terms, run->slots[insn.dst]) == TERM_CONSTANT;
    if (run->side == OLD && a.only_spots && b.only_spots)
        check_use_distance(proof, &a, &b, insn.op == RISC_SUB && !folded);
}

/* Any instruction but a jump. False when it stops the processor. */
static bool run_plain(Proof *proof, Run *run, uint32_t item, RiscInsn insn, bool in_slot)
{
    uint32_t watcher = begin(proof, run, item, insn, in_slot);
    const RiscInfo *info = risc_info(insn);
    run->end.kind = END_BRANCH;
    if (info->width)
        check_access(proof, run);
    else if (info->unit == UNIT_MMULT)
        check_mmult(proof, run);
    else if (insn.op == RISC_MOVEI)
        run_movei(proof, run, latest(run));
    else if (insn.op == RISC_MOVEPC)
        run->slots[insn.dst] = address_near(proof, run, latest(run), 0);
    else
        run_registers(proof, run, insn);
    if (info->effects & EFFECT_WD)
        latest(run)->result = run->slots[insn.dst + (info->effects & EFFECT_OTHER_D ? 32 : 0)];
    if (watcher != NO_INDEX)
        run->events.at[watcher].data = latest(run)->result;
    return run->end.kind != END_STOP;
}

static Term target_of(Proof *proof, const Run *run, const Executed *jump)
{
    if (jump->insn.op == RISC_JUMP)
        return run->slots[jump->insn.src];
    const Code *code = &proof->code[run->side];
    const Block *block = check_block_of(code, jump->item);
    const Ref *ref = code->about[jump->item].operand;
    uint32_t distance = 2 + 2 * (uint32_t)risc_quick(jump->insn);
    uint32_t address = check_address_at(code, jump->position) + distance;
    if (!block->has_origin || address - block->address < block->size)
        return address_near(proof, run, jump, distance);
    if (ref && ref->shape == SHAPE_ADDRESS)
        return address_of(proof, run, ref->label, address - code->items[ref->label].address);
    return term_constant(&proof->terms, address);
}

/* Zeros are taken for room that code is loaded into. */
static bool is_room(const Code *code, uint32_t position)
{
    uint32_t item = check_item_at(code, position);
    RiscInsn insn;
    return code->items[item].kind == ITEM_DATA &&
           (!check_decode(code, item, position, &insn) || risc_encode(insn) == 0);
}

static uint32_t destination_of(Proof *proof, const Run *run, uint32_t jump, Term target)
{
    const Code *code = &proof->code[run->side];
    Bounds bounds = check_bounds(proof, target);
    const Spot *spot = bounds_exact_spot(&bounds);
    uint32_t position = NO_INDEX;
    if (spot && check_block_of(code, spot->base)->chip == proof->space.chip)
        position = check_position_from(code, spot->base, spot->low);
    else if (bounds_is_exact(&bounds))
        position = check_position_in(code, check_block_of(code, jump), (uint32_t)bounds.low);
    if (position == NO_INDEX || check_address_at(code, position) % 2 || is_room(code, position))
        return NO_INDEX;
    return position;
}

static bool closes_cycle(const Run *run, uint32_t jump, uint32_t destination)
{
    const Executed *trace = run->trace.at;
    for (uint32_t n = 0; n + 2 < run->trace.count; n++)
        if (trace[n].position == jump && trace[n + 2].position == destination)
            return true;
    return false;
}

/* Nobody can say what such a pair does, so all that it might lead to becomes an entry. */
static void end_obscurely(Proof *proof, Run *run, const Executed *jump, uint32_t item)
{
    RiscInsn insn;
    run->end.kind = END_OBSCURE;
    if (!check_decode(&proof->code[run->side], item, run->position, &insn))
        return;
    begin(proof, run, item, insn, true);
    run->end.targets[1] = address_near(proof, run, jump, 2 + risc_size(insn));
    run->end.targets[2] = risc_is_jump(insn) ? target_of(proof, run, latest(run))
                                             : immediate_of(proof, run, latest(run));
}

static bool run_jump(Proof *proof, Run *run, uint32_t item, RiscInsn insn)
{
    const Code *code = &proof->code[run->side];
    begin(proof, run, item, insn, false);
    Executed jump = *latest(run);
    run->end =
        (Ending){.kind = END_BRANCH, .item = item, .jump = insn, .tested = run->slots[SLOT_TESTED]};
    run->end.condition = check_condition(&proof->terms, run->slots, insn);
    run->end.targets[0] = target_of(proof, run, &jump);
    uint32_t slot_item = next_item(code, run);
    RiscInsn slot;
    if (!check_decode(code, slot_item, run->position, &slot) || risc_is_jump(slot) ||
        slot.op == RISC_MOVEI) {
        end_obscurely(proof, run, &jump, slot_item);
        return false;
    }
    bool never = risc_condition_never(insn.dst);
    uint32_t destination = never ? NO_INDEX : destination_of(proof, run, item, run->end.targets[0]);
    bool running = run_plain(proof, run, slot_item, slot, true);
    if (destination != NO_INDEX && insn.op == RISC_JUMP)
        code->about[check_item_at(code, destination)].jumped_to = true;
    run->end.next[false] = run->position;
    run->end.next[true] = destination;
    if (!running || never)
        return running;
    if (risc_flags_read(insn) || destination == NO_INDEX ||
        closes_cycle(run, jump.position, destination))
        return false;
    check_follow(run, true);
    return true;
}

void check_follow(Run *run, bool taken)
{
    latest(run)->then_jumps = taken;
    run->position = run->end.next[taken];
}

bool check_step(Proof *proof, Run *run)
{
    const Code *code = &proof->code[run->side];
    uint32_t item = next_item(code, run);
    RiscInsn insn;
    if (!check_decode(code, item, run->position, &insn)) {
        run->end = (Ending){.kind = END_BLOCK, .item = item};
        return false;
    }
    if (risc_is_jump(insn))
        return run_jump(proof, run, item, insn);
    return run_plain(proof, run, item, insn, false);
}
