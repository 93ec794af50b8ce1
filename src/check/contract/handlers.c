/* Finds the interrupt handlers, all that they may call, and the registers that they share. */
#include "check/contract/contract.h"

enum { FIRST_ENABLE = 4, DSP_LAST_ENABLE = 16 };

/* A handler adds 2 to the address that it pops, and clears IMASK. Either tells where a handler is
 * known to run; elsewhere it takes both. */
bool check_resumes(const Proof *proof, bool plainly)
{
    const Run *run = &proof->node->runs[OLD];
    if (run->end.kind != END_BRANCH || !proof->node->leaves)
        return false;
    LinearPart part;
    uint32_t skip;
    Term target = term_undisturbed(&proof->terms, run->end.targets[0]);
    bool adds = term_is_affine(&proof->terms, target, &part, &skip) && skip == 2;
    bool unmasks = adds && check_unit(check_last_step(run)) == UNIT_STORE;
    VEC_EACH(Event, event, run->events)
        unmasks |= event->kind == EVENT_STORE && event->reach & REACH_FLAGS;
    return proof->node->in_handler ? adds || (unmasks && !plainly) : adds && unmasks;
}

static void mark_handler(Survey *survey, uint32_t item)
{
    survey->reclassified |= !survey->items[item].handler && survey->items[item].executed;
    check_set(survey, &survey->items[item].handler);
}

static void mark_callees(Survey *survey, const PointsTo *points)
{
    POINTEE_EACH(pointee, points)
    {
        const Code *code = &survey->proof->code[OLD];
        bool exact = pointee->low == pointee->high;
        uint32_t item = exact ? check_instruction_at(code, pointee) : pointee->base / BASES;
        if (item != NO_INDEX && exact)
            check_set(survey, &survey->items[item].callee);
        /* The entries of a computed jump are those of the code that follows its base. */
        for (; !exact && code->items[item].kind != ITEM_END &&
               code->about[item].position <=
                   (int64_t)code->about[pointee->base / BASES].position + pointee->high;
             item++)
            if (survey->items[item].returned_to)
                check_set(survey, &survey->items[item].callee);
    }
}

static bool is_from_known_cell(Proof *proof, Term target)
{
    const TermNode *node = term_node(&proof->terms, target);
    if (node->kind != TERM_LOCAL)
        return false;
    const Event *load = &proof->node->runs[OLD].events.at[node->number / SIDES];
    return check_object(proof, &load->where, load->width).end != INT64_MAX;
}

/* The register of bank 0 that holds a value since the interrupt came, if any does. */
static RegSet register_as_found(const Survey *survey, Term value)
{
    const Proof *proof = survey->proof;
    const TermNode *node = term_node(&proof->terms, value);
    if (node->kind != TERM_VARIABLE || node->number >= REGISTER_COUNT ||
        proof->node->start[SLOT_BANK] != proof->terms.zero)
        return 0;
    bool first = proof->node->is_entry && survey->items[proof->node->item].vector;
    return (RegSet)1 << node->number &
           (first ? ~(RegSet)0 : ~proof->facts[proof->space.chip].handler_writes);
}

void check_learn_handler(Survey *survey)
{
    Proof *proof = survey->proof;
    const Run *run = &proof->node->runs[OLD];
    Facts *facts = &proof->facts[proof->space.chip];
    Gathered *gathered = &survey->chips[proof->space.chip];
    VEC_EACH(Executed, step, run->trace) {
        RegSet writes = check_in_banks(step->banks, risc_writes(step->insn));
        check_grow(survey, &facts->handler_writes, writes);
        gathered->handler_writes |= writes;
        gathered->handler_reads |= check_in_banks(step->banks, risc_reads(step->insn));
    }
    if (!proof->node->leaves || check_resumes(proof, false))
        return;
    Bounds target =
        run->end.kind == END_BLOCK ? bounds_unknown : check_bounds(proof, run->end.targets[0]);
    bool from_cell = is_from_known_cell(proof, run->end.targets[0]);
    mark_callees(survey, target.points);
    RegSet found = register_as_found(survey, run->end.targets[0]);
    gathered->dispatches |= found;
    gathered->strays |= !target.is_address && !found;
    gathered->calls_host_labels |= from_cell;
    gathered->unseen |=
        !target.points && (from_cell || bounds_is_exact(&target) || run->end.kind == END_BLOCK);
}

/* Whether a slot holds anything but padding. */
static bool is_stub(const Code *code, uint32_t item)
{
    uint32_t end = code->about[item].position + VECTOR_BYTES;
    for (; code->about[item].position < end; item++)
        if (code->items[item].kind != ITEM_LABEL &&
            (code->items[item].kind != ITEM_INSN || code->items[item].insn.op != RISC_NOP))
            return code->items[item].kind == ITEM_INSN;
    return false;
}

/* Whether the source leads here by a label, perhaps through nops. */
static bool is_called(const Survey *survey, uint32_t item)
{
    const Code *code = &survey->proof->code[OLD];
    do {
        if (survey->items[item].jumped_to || survey->items[item].returned_to)
            return true;
        item = check_item_above(code, item);
    } while (item != NO_INDEX && code->items[item].kind == ITEM_INSN &&
             code->items[item].insn.op == RISC_NOP);
    return false;
}

static bool is_operand(const Code *code, uint32_t item)
{
    VEC_EACH(Ref, ref, code->program->refs)
        if (ref->use == USE_OPERAND && ref->shape == SHAPE_ADDRESS && !ref->addend &&
            code->about[ref->label].position == code->about[item].position)
            return true;
    return false;
}

static uint32_t enable_of(uint32_t vector)
{
    return 1U << (vector < 5 ? FIRST_ENABLE + vector : DSP_LAST_ENABLE);
}

/* The vectors of a block end at the first one that the code above runs into, but for those that the
 * source enables by name. Until it is known to have interrupts, a vector is code that nothing
 * reaches. Returns the enables of the vectors that it accounts for. */
static uint32_t find_vectors(Survey *survey, const Block *block)
{
    const Code *code = &survey->proof->code[OLD];
    const ChipMap *map = &chip_maps[block->chip];
    const Facts *facts = &survey->proof->facts[block->chip];
    uint32_t named = facts->enables == map->enables ? 0 : facts->enables, found = 0;
    bool ended = false;
    for (uint32_t vector = 0; vector < map->vectors; vector++) {
        uint32_t position = check_position_in(code, block, map->ram + VECTOR_BYTES * vector);
        if (position == NO_INDEX)
            continue;
        uint32_t item = check_item_at(code, position), enable = enable_of(vector);
        bool starts = code->items[item].kind == ITEM_INSN && code->about[item].position == position;
        ended |= code->items[item].kind == ITEM_INSN &&
                 (!starts || check_is_fallen_into(code, item) ||
                  check_always_jumps(code, check_item_above(code, item)));
        if (!code->about[item].patched && (!(named & enable) || (starts && is_stub(code, item))))
            found |= enable;
        Surveyed *entry = &survey->items[item];
        if (!starts || !is_stub(code, item) || !facts->interrupts || (ended && !(named & enable)))
            continue;
        if (!(named & enable) && !entry->handler && !entry->callee &&
            (is_called(survey, item) || (named && is_operand(code, item))))
            continue; /* a routine that lies there by chance */
        entry->vector = true;
        if (vector && !ended && (named & enable || !named))
            mark_handler(survey, item);
        else if (named & enable && !entry->handler)
            check_set(survey, &entry->callee);
        check_enter_by_number(survey, position, ADDRESS_ENTERED);
    }
    return found;
}

/* A handler's jump to an unknown address may go to a return point that it has stored, to a label
 * that the main code keeps in a register that it reads, or to one that the 68000 has been given. */
static void follow_dispatch(Survey *survey, Chip chip)
{
    const Code *code = &survey->proof->code[OLD];
    Gathered *gathered = &survey->chips[chip];
    RegSet registers =
        gathered->strays ? survey->proof->facts[chip].channels : gathered->dispatches;
    bool found = (gathered->strays && gathered->returns.count) || gathered->calls_host_labels;
    VEC_EACH(uint32_t, item, gathered->returns)
        if (gathered->strays)
            mark_handler(survey, *item);
    for (int n = 0; n < REGISTER_COUNT; n++) {
        if (n == STACK_REGISTER || !(registers >> n & 1))
            continue;
        mark_callees(survey, gathered->given[n].points);
        found |= gathered->given[n].points != NULL;
    }
    VEC_EACH(Ref, ref, code->program->refs) {
        const Block *block = check_block_of(code, ref->label);
        uint32_t item = check_instruction_at(code, &(Pointee){.base = BASES * ref->label});
        if (gathered->calls_host_labels && ref->user == NO_INDEX && ref->shape == SHAPE_ADDRESS &&
            block->chip == chip && item != NO_INDEX && code->items[item].address != block->address)
            check_set(survey, &survey->items[item].callee);
    }
    gathered->unseen |= !found && !survey->stale;
}

static void classify_entry(Survey *survey, const Node *node, Slots used)
{
    Facts *facts = &survey->proof->facts[node->chip];
    Surveyed *entry = &survey->items[node->item];
    if (node->in_handler) {
        check_set(survey, &facts->interrupts);
        check_grow(survey, &facts->channels, used.registers);
    }
    if (used.rest & LIVE_RESUME && !(used.rest & LIVE_OTHER_EXIT))
        mark_handler(survey, node->item);
    else if (used.rest & LIVE_RESUME && !entry->handler && !node->in_handler)
        check_set(survey, &entry->callee);
}

void check_find_handlers(Survey *survey, const Slots *used)
{
    Proof *proof = survey->proof;
    VEC_EACH(Node *, node, proof->nodes)
        if ((*node)->is_entry && (*node)->reached)
            classify_entry(survey, *node, used[(*node)->index]);
    for (Chip chip = 0; chip < CHIP_COUNT; chip++) {
        Facts *facts = &proof->facts[chip];
        Gathered *gathered = &survey->chips[chip];
        if (facts->enables || gathered->unseen)
            check_set(survey, &facts->interrupts);
        uint32_t found = 0;
        VEC_EACH(Block, block, proof->code[OLD].program->blocks)
            found |= block->chip == chip ? find_vectors(survey, block) : 0;
        if (gathered->dispatches || gathered->strays)
            follow_dispatch(survey, chip);
        gathered->unseen |= (facts->enables & ~found) != 0;
        if (!facts->interrupts)
            continue;
        /* A handler that cannot be seen may use all of its bank. */
        RegSet unseen = gathered->unseen ? UINT32_MAX : 0;
        check_grow(survey, &facts->handler_writes, unseen | (RegSet)1 << VECTOR_REGISTER);
        check_grow(survey, &facts->clobbers, gathered->handler_writes);
        /* What a handler writes and never reads is meant for the main code. */
        RegSet outputs = gathered->handler_writes & ~gathered->handler_reads;
        check_grow(survey, &facts->channels, outputs | (RegSet)1 << STACK_REGISTER);
        check_grow(survey, &facts->watched, unseen | facts->channels);
    }
}
