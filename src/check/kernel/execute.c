/* Runs one program symbolically, an instruction at a time. */
#include "base/bits.h"
#include "check/kernel/proof.h"

enum { LONGEST_ARM = 10 };

/* The item at the run's position, which as a rule follows the last one. */
static uint32_t next_item(const Code *code, const Run *run)
{
    uint32_t item = run->trace.count ? check_last_step(run)->item + 1 : 0;
    if (item < code->program->items.count && code->about[item].position == run->position &&
        code->items[item].size)
        return item;
    return check_item_at(code, run->position);
}

static Term address_of(Proof *proof, const Run *run, uint32_t item, uint32_t offset)
{
    Term base = term_leaf(&proof->terms, TERM_ADDRESS, BASES * item + run->side);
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
    bool is_size =
        ref && about->source != NO_INDEX && proof->code[OLD].about[about->source].is_size;
    if (item->relocated || is_size)
        return term_leaf(&proof->terms, TERM_LINKED, about->source);
    return term_constant(&proof->terms, value);
}

static void havoc(Proof *proof, Run *run, uint32_t number, Term cause)
{
    Term *slot = &run->slots[number % HAVOC_BORROWED];
    *slot = term_make(&proof->terms, TERM_HAVOC, number, *slot, cause, NO_TERM);
}

static bool is_patched(const Proof *proof, const Run *run, uint32_t item)
{
    return proof->code[run->side].about[item].patched & PATCHED_OPCODE;
}

/* Whatever was written over a row of instructions may use any register where that starts, and has
 * changed any where it ends. */
static Term show_state(Proof *proof, Run *run)
{
    Event *event = check_add_event(proof, run, EVENT_PATCHED);
    event->state = arena_copy(proof->round, run->slots, sizeof run->slots);
    return event->value;
}

static void end_patch(Proof *proof, Run *run)
{
    Term cause = show_state(proof, run);
    for (uint32_t slot = 0; slot <= SLOT_N; slot++)
        havoc(proof, run, slot, cause);
}

/* In a handler's own bank, the registers that it writes carry signals or are used under a lock. */
static RegSet channels_of(const Facts *facts, const Executed *step)
{
    bool sure = step->banks != (BANK_0 | BANK_1);
    return check_in_banks(step->banks, facts->channels | (sure ? facts->clobbers : 0));
}

/* Each read of a register that a handler writes may find another value. Start-up code keeps its
 * constants, though, until it has enabled an interrupt. Returns the watched ones it uses. */
static RegSet share(Proof *proof, Run *run, Executed *step)
{
    const Facts *facts = &proof->facts[proof->space.chip];
    if (!facts->interrupts || proof->node->in_handler)
        return 0;
    RegSet reads = risc_reads(step->insn), writes = risc_writes(step->insn);
    RegSet changing = check_in_banks(step->banks, facts->handler_writes);
    RegSet channels = channels_of(facts, step);
    RegSet watched = check_in_banks(step->banks, facts->watched) | channels;
    step->armed = !facts->enables || check_peek(proof, run->slots[SLOT_ARMED])->high;
    step->shared = (reads | writes) & (changing | watched);
    for (RegSet left = reads & changing; left; left &= left - 1) {
        unsigned slot = bits_lowest(left);
        if (step->armed || !term_is_fixed(&proof->terms, run->slots[slot]))
            havoc(proof, run, slot + (channels >> slot & 1 ? 0 : HAVOC_BORROWED), NO_TERM);
    }
    return (reads & changing & channels) | (writes & watched);
}

/* Records the instruction; returns the event that shows its result, or NO_INDEX. */
static uint32_t begin(Proof *proof, Run *run, uint32_t item, RiscInsn insn, bool in_slot)
{
    const CodeItem *about = &proof->code[run->side].about[item];
    const Bounds *bank = check_peek(proof, run->slots[SLOT_BANK]);
    VEC_PUSH(proof->round, run->trace,
             (Executed){.item = item,
                        .position = run->position,
                        .insn = insn,
                        .event = NO_INDEX,
                        .banks = (bank->low <= 0 ? BANK_0 : 0) | (bank->high >= 1 ? BANK_1 : 0),
                        .in_slot = in_slot});
    Executed *step = check_last_step(run);
    run->position += risc_size(insn);
    run->dead = ((run->dead | about->dead) & ~risc_writes(insn)) | about->promises.scratch;
    if (is_patched(proof, run, item) &&
        (run->trace.count == 1 || !is_patched(proof, run, step[-1].item)))
        show_state(proof, run);
    RegSet watched = share(proof, run, step);
    step->s = run->slots[insn.src];
    step->d = run->slots[insn.dst];
    bool frozen = about->source != NO_INDEX && proof->code[OLD].items[about->source].frozen;
    if (!watched && !frozen)
        return NO_INDEX;
    Event *event = check_add_event(proof, run, EVENT_SHARED);
    event->touched = watched;
    event->loose = !frozen && !(watched & channels_of(&proof->facts[proof->space.chip], step));
    return watched & risc_writes(insn) ? run->events.count - 1 : NO_INDEX;
}

static void run_movei(Proof *proof, Run *run, const Executed *step)
{
    run->slots[step->insn.dst] = immediate_of(proof, run, step);
    if (proof->code[run->side].about[step->item].patched & PATCHED_IMMEDIATE)
        havoc(proof, run, step->insn.dst, check_add_event(proof, run, EVENT_PATCHED)->value);
}

/* The distance between two addresses in one block is a number, which each program has for itself.
 * Where the block is not placed, a label and the PC may count from different starts. */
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
        items[n] = &code->items[node->number / BASES];
        sum.constant += sum.parts[n].scale * items[n]->address;
    }
    bool alike = items[0]->kind == items[1]->kind ||
                 check_is_placed(&code->program->blocks.at[items[0]->block]);
    return items[0]->block == items[1]->block && alike ? term_constant(&proof->terms, sum.constant)
                                                       : term;
}

/* Any instruction but a jump. False when it stops the processor. */
static bool run_plain(Proof *proof, Run *run, uint32_t item, RiscInsn insn, bool in_slot)
{
    uint32_t shown = begin(proof, run, item, insn, in_slot);
    Executed *step = check_last_step(run);
    const RiscInfo *info = risc_info(insn);
    run->end.kind = END_BRANCH;
    if (info->width)
        check_access(proof, run);
    else if (info->unit == UNIT_MMULT)
        check_mmult(proof, run);
    else if (insn.op == RISC_MOVEI)
        run_movei(proof, run, step);
    else if (insn.op == RISC_MOVEPC)
        run->slots[insn.dst] = address_near(proof, run, step, 0);
    else
        check_compute(&proof->terms, run->slots, insn);
    if (insn.op == RISC_SUB)
        run->slots[insn.dst] = fold_distance(proof, run, run->slots[insn.dst]);
    if (info->effects & EFFECT_WD)
        step->result = run->slots[insn.dst + (info->effects & EFFECT_OTHER_D ? 32 : 0)];
    if (shown != NO_INDEX)
        run->events.at[shown].data = step->result;
    bool patched =
        is_patched(proof, run, item) || (in_slot && is_patched(proof, run, step[-1].item));
    if (patched && (in_slot || !is_patched(proof, run, next_item(&proof->code[run->side], run))))
        end_patch(proof, run);
    return run->end.kind != END_STOP;
}

static Term target_of(Proof *proof, const Run *run, const Executed *jump)
{
    if (jump->insn.op == RISC_JUMP)
        return jump->s;
    const Code *code = &proof->code[run->side];
    const Block *block = check_block_of(code, jump->item);
    const Ref *ref = code->about[jump->item].operand;
    uint32_t distance = 2 + 2 * (uint32_t)risc_quick(jump->insn);
    uint32_t address = check_address_at(code, jump->position) + distance;
    if (!check_is_placed(block) || address - block->address < block->size)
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

/* A jump into another block is followed only if no third one may be loaded there. */
static bool is_resident(const Code *code, const Block *block, uint32_t address)
{
    VEC_EACH(Block, other, code->program->blocks)
        if (other != block && check_is_placed(block) &&
            check_position_in(code, other, address) != NO_INDEX)
            return false;
    return true;
}

static uint32_t destination_of(Proof *proof, const Run *run, uint32_t jump, Term target)
{
    const Code *code = &proof->code[run->side];
    const Block *here = check_block_of(code, jump), *there = here;
    Bounds bounds = check_bounds(proof, target);
    const Pointee *pointee = bounds_exact_pointee(&bounds);
    uint32_t position = NO_INDEX;
    if (pointee) {
        there = check_block_of(code, pointee->base / BASES);
        position = check_position_from(code, pointee->base / BASES, pointee->low);
    } else if (bounds_is_exact(&bounds)) {
        position = check_position_in(code, here, (uint32_t)bounds.low);
    }
    if (position == NO_INDEX || there->chip != here->chip || is_room(code, position) ||
        proof->opaque[there - code->program->blocks.at])
        return NO_INDEX;
    uint32_t address = check_address_at(code, position);
    return address % 2 == 0 && (there == here || is_resident(code, there, address)) ? position
                                                                                    : NO_INDEX;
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
    run->end.targets[2] = risc_is_jump(insn) ? target_of(proof, run, check_last_step(run))
                                             : immediate_of(proof, run, check_last_step(run));
}

static void run_jump(Proof *proof, Run *run, uint32_t item, RiscInsn insn)
{
    const Code *code = &proof->code[run->side];
    begin(proof, run, item, insn, false);
    Executed jump = *check_last_step(run);
    run->end =
        (Ending){.kind = END_BRANCH, .item = item, .jump = insn, .tested = run->slots[SLOT_TESTED]};
    run->end.condition = check_condition(&proof->terms, run->slots, insn);
    run->end.targets[0] = target_of(proof, run, &jump);
    uint32_t slot_item = next_item(code, run);
    RiscInsn slot;
    if (!check_decode(code, slot_item, run->position, &slot) || risc_is_jump(slot) ||
        slot.op == RISC_MOVEI) {
        end_obscurely(proof, run, &jump, slot_item);
        return;
    }
    run->end.next[true] = destination_of(proof, run, item, run->end.targets[0]);
    run_plain(proof, run, slot_item, slot, true);
    run->end.next[false] = run->position;
}

Run *check_start_run(Proof *proof, Side side)
{
    Node *node = proof->node;
    Run *run = &node->runs[side];
    run->side = side;
    run->position = node->position[side];
    run->trace.count = run->events.count = run->serial = run->passes = 0;
    run->cut = false;
    run->dead = 0;
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        run->slots[slot] = node->start[side * SLOT_COUNT + slot];
    for (uint32_t n = 0; n < node->carried.count; n++)
        if (node->carried.at[n].side == side)
            check_recall_load(proof, run, n);
    return run;
}

bool check_step(Proof *proof, Run *run)
{
    const Code *code = &proof->code[run->side];
    uint32_t item = next_item(code, run);
    RiscInsn insn;
    if (!check_decode(code, item, run->position, &insn)) {
        run->dead |= code->about[item].dead;
        run->end = (Ending){.kind = END_BLOCK, .item = item};
        return false;
    }
    if (!risc_is_jump(insn))
        return run_plain(proof, run, item, insn, false);
    run_jump(proof, run, item, insn);
    return false;
}

int check_outcome(Proof *proof, const Run *run)
{
    const Bounds *bounds = check_peek(proof, run->end.condition);
    return bounds_is_exact(bounds) ? bounds->low != 0 : -1;
}

void check_cut(Proof *proof, Run *run)
{
    run->cut = true;
    run->end = (Ending){.kind = END_BRANCH,
                        .item = next_item(&proof->code[run->side], run),
                        .jump = {.op = RISC_NOP},
                        .condition = proof->terms.zero,
                        .tested = proof->terms.zero,
                        .next = {run->position, NO_INDEX}};
}

void check_put_back(Proof *proof, Run *run, const Run *saved)
{
    Run later = *run; /* whose arrays may have moved, and have the same start */
    *run = *saved;
    run->trace.at = later.trace.at;
    run->trace.capacity = later.trace.capacity;
    run->events.at = later.events.at;
    run->events.capacity = later.events.capacity;
    if (run->trace.count && run->end.next[false] == run->position)
        check_last_step(run)->then_jumps = false;
    check_focus(proof, proof->node); /* the events after this point get other meanings */
}

static void follow(Run *run, bool taken)
{
    check_last_step(run)->then_jumps = taken;
    run->position = run->end.next[taken];
}

/* One way out of a branch. */
typedef struct Arm {
    Term condition;
    bool taken;
    const struct Arm *outer; /* the arm that the branch lies in, or NULL */
} Arm;

static bool pass(Proof *proof, Run *run, const Arm *within);

/* Runs an arm while it does nothing but compute, and lists the places that it passes. It stops at
 * `goal`. */
static uint32_t run_arm(Proof *proof, Run *run, Arm arm, uint32_t goal,
                        uint32_t places[LONGEST_ARM])
{
    uint32_t events = run->events.count, count = 0;
    follow(run, arm.taken);
    do
        places[count++] = run->position;
    while (count < LONGEST_ARM && run->position != goal &&
           (check_step(proof, run) || pass(proof, run, &arm)) && run->events.count == events);
    return count;
}

static uint32_t meeting_place(Proof *proof, Run *run, const Arm *within)
{
    Run fork = *run;
    uint32_t places[2][LONGEST_ARM], counts[2];
    for (int taken = 0; taken < 2; taken++) {
        counts[taken] =
            run_arm(proof, run, (Arm){fork.end.condition, taken, within}, NO_INDEX, places[taken]);
        check_put_back(proof, run, &fork);
    }
    for (uint32_t a = 0; a < counts[true]; a++)
        for (uint32_t b = 0; b < counts[false]; b++)
            if (places[true][a] == places[false][b])
                return places[true][a];
    return NO_INDEX;
}

/* If-conversion: runs both arms of a short branch, and makes each result a choice between theirs.
 */
static bool merge_arms(Proof *proof, Run *run, const Arm *within)
{
    uint32_t meeting = meeting_place(proof, run, within), places[LONGEST_ARM];
    if (meeting == NO_INDEX)
        return false;
    Run fork = *run;
    run_arm(proof, run, (Arm){fork.end.condition, true, within}, meeting, places);
    Run taken = *run;
    check_put_back(proof, run, &fork);
    run_arm(proof, run, (Arm){fork.end.condition, false, within}, meeting, places);
    if (within)
        check_assume(proof, (Term[]){within->condition, within->condition},
                     (bool[]){within->taken, within->taken});
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (run->slots[slot] != taken.slots[slot])
            run->slots[slot] =
                check_choose(proof, fork.end.condition, taken.slots[slot], run->slots[slot]);
    check_focus(proof, proof->node);
    return true;
}

static bool pass(Proof *proof, Run *run, const Arm *within)
{
    if (run->end.kind != END_BRANCH || run->cut)
        return false;
    int outcome = check_outcome(proof, run);
    if (outcome != 0 && run->end.next[true] == NO_INDEX)
        return false;
    if (outcome < 0) /* each path of the new code must be walked for hazards */
        return run->side == OLD &&
               (!within || (!within->outer && run->end.next[true] > run->position)) &&
               merge_arms(proof, run, within);
    follow(run, outcome);
    return true;
}

bool check_pass(Proof *proof, Run *run)
{
    bool passed = pass(proof, run, NULL);
    run->passes += passed;
    return passed;
}
