/* What one stretch of code means for all the others: whether interrupts are on, which registers
 * their handlers use, and where pointers into control space or the code are kept. */
#include "check/proof.h"

enum { FIRST_ENABLE = 4, DSP_LAST_ENABLE = 16, STACK_REGISTER = 31, VECTOR_REGISTER = 30 };

static RegSet other_bank(RegSet registers)
{
    return registers << 32 | registers >> 32;
}

RegSet check_in_bank(Proof *proof, const Run *run, RegSet registers)
{
    Bounds bank = check_bounds(proof, run->slots[SLOT_BANK]);
    return (bank.low <= 0 ? registers : 0) | (bank.high >= 1 ? other_bank(registers) : 0);
}

static void grow(Proof *proof, RegSet *set, RegSet more)
{
    proof->restart |= (more & ~*set) != 0;
    *set |= more;
}

/* Taking an interrupt pushes an address through r30 onto the stack at r31. */
static void enable_interrupts(Proof *proof, World *world)
{
    world->interrupts = true;
    grow(proof, &world->handler_writes, (RegSet)1 << VECTOR_REGISTER);
    grow(proof, &world->handler_reads, (RegSet)1 << STACK_REGISTER);
}

static void add_cell(Proof *proof, World *world, Extent extent, uint8_t reach)
{
    VEC_EACH(ControlCell, cell, world->control_cells)
        if (!(extent.regions & ~cell->extent.regions) && !(reach & ~cell->reach) &&
            cell->extent.start <= extent.start && cell->extent.end >= extent.end)
            return;
    VEC_PUSH(proof->arena, world->control_cells, (ControlCell){extent, reach});
    proof->restart = true;
}

static void find_cells(Proof *proof, const Block *block, const Item *data)
{
    World *world = &proof->worlds[block->chip];
    const uint8_t *bytes = block->bytes + (data->address - block->address);
    for (uint32_t at = 0; at + 4 <= data->size; at += 4) {
        uint32_t value = 0;
        for (uint32_t n = 0; n < 4; n++)
            value = value << 8 | bytes[at + n];
        if (!chip_is_control(block->chip, value))
            continue;
        Bounds where =
            block->has_origin ? bounds_constant(block->chip, data->address + at) : bounds_unknown();
        add_cell(proof, world, check_extent(proof, OLD, &where, 4),
                 bounds_constant(block->chip, value).control);
    }
}

/* Whether no jump lies just above it, so that it is neither a return point nor one of the cases. */
static bool is_in_mid_flow(const Code *code, uint32_t item)
{
    uint32_t first = check_block_of(code, item)->first, above = 0;
    while (item-- > first && above < 2 && code->items[item].kind != ITEM_DATA) {
        const Item *at = &code->items[item];
        if (at->kind == ITEM_INSN && risc_is_jump(at->insn))
            return false;
        above += at->kind == ITEM_INSN;
    }
    return above > 0;
}

static void add_code_cell(Proof *proof, World *world, Extent extent, Spot spot)
{
    const Code *code = &proof->code[OLD];
    uint32_t position = check_position_from(code, spot.base, spot.low);
    if (extent.end == INT64_MAX || spot.low != spot.high || position == NO_INDEX ||
        code->items[spot.base].kind != ITEM_LABEL)
        return;
    uint32_t item = check_item_at(code, position);
    if (code->items[item].kind != ITEM_INSN || !is_in_mid_flow(code, item))
        return;
    VEC_EACH(CodeCell, cell, world->code_cells)
        if (cell->spot.base == spot.base && cell->spot.low == spot.low &&
            cell->extent.start <= extent.start && cell->extent.end >= extent.end)
            return;
    VEC_PUSH(proof->arena, world->code_cells, (CodeCell){extent, spot});
    proof->restart = true;
}

static void find_code_cell(Proof *proof, const Ref *ref)
{
    const Code *code = &proof->code[OLD];
    const Block *block = check_block_of(code, ref->user);
    if (!block->has_origin || ref->addend != (int16_t)ref->addend)
        return;
    Bounds where = bounds_constant(block->chip, code->items[ref->user].address + ref->user_offset);
    add_code_cell(proof, &proof->worlds[block->chip], check_extent(proof, OLD, &where, 4),
                  (Spot){ref->label, (int32_t)ref->addend, (int32_t)ref->addend, 0});
}

void check_survey_world(Proof *proof)
{
    const Program *program = proof->code[OLD].program;
    VEC_EACH(Hint, hint, program->hints)
        for (World *world = proof->worlds;
             hint->kind == HINT_INTERRUPTS && world < proof->worlds + CHIP_COUNT; world++)
            /* A handler that cannot be seen may use all of its bank. */
            *world = (World){
                .interrupts = true, .handler_reads = UINT32_MAX, .handler_writes = UINT32_MAX};
    VEC_EACH(Item, item, program->items)
        if (item->kind == ITEM_DATA && program->blocks.at[item->block].bytes)
            find_cells(proof, &program->blocks.at[item->block], item);
    VEC_EACH(Ref, ref, program->refs)
        if (ref->use == USE_DATA && ref->shape == SHAPE_ADDRESS && ref->user != NO_INDEX)
            find_code_cell(proof, ref);
}

static void learn_from_store(Proof *proof, World *world, const Event *store, const Executed *step)
{
    Bounds data = check_bounds(proof, store->data);
    bool stray = store->where.control & REACH_SURMISED || step->reach == REACH_ALL;
    uint32_t bits = stray ? data.ones : data.enables;
    if (step->reach & REACH_FLAGS)
        world->enables |= bits & chip_maps[proof->space.chip].enables;
    if (world->enables)
        enable_interrupts(proof, world);
    bool in_memory = !step->reach || step->reach & REACH_REST;
    /* One surmise upon another would soon have every pointer reach FLAGS. */
    bool likely = !(data.control & REACH_SURMISED) || bounds_is_single(&store->where);
    if (data.control && likely && in_memory && risc_info(step->insn)->width >= 4)
        add_cell(proof, world, check_extent(proof, OLD, &store->where, 4), data.control);
    for (uint32_t n = 0; data.only_spots && n < data.spots->count; n++)
        add_code_cell(proof, world, check_extent(proof, OLD, &store->where, 4), data.spots->at[n]);
}

/* A handler starts in bank 0, and is taken to stay there until it returns. */
static void learn_from_handler(Proof *proof, World *world, const Node *node)
{
    RegSet defined = node->defined;
    VEC_EACH(Executed, step, node->runs[OLD].trace) {
        grow(proof, &world->handler_reads, risc_reads(step->insn) & ~defined);
        grow(proof, &world->handler_writes, risc_writes(step->insn));
        defined |= risc_writes(step->insn);
    }
}

bool check_resumes(const Proof *proof)
{
    const Run *run = &proof->node->runs[OLD];
    LinearPart part;
    uint32_t skip;
    if (run->end.kind != END_BRANCH ||
        !term_is_affine(&proof->terms, run->end.targets[0], &part, &skip) || skip != 2)
        return false;
    VEC_EACH(Executed, step, run->trace)
        if (step->reach & REACH_FLAGS)
            return true;
    return proof->node->in_handler;
}

/* A routine may step over its caller's jump itself. */
static void learn_from_jump(Proof *proof, World *world, const Run *run)
{
    LinearPart part;
    uint32_t skip;
    if (run->end.kind != END_BRANCH || run->end.next[true] != NO_INDEX ||
        !term_is_affine(&proof->terms, run->end.targets[0], &part, &skip) || part.scale != 1 ||
        skip == 0 || check_bounds(proof, part.atom).only_spots || check_resumes(proof))
        return;
    VEC_EACH(int32_t, known, world->skips)
        if (*known == (int32_t)skip)
            return;
    VEC_PUSH(proof->arena, world->skips, (int32_t)skip);
    proof->restart = true;
}

static void learn_pointers(Proof *proof, World *world, const Run *run)
{
    for (int n = 0; n < REGISTER_COUNT; n++) {
        uint8_t control = check_bounds(proof, run->slots[n]).control;
        RegSet names = control ? check_in_bank(proof, run, (RegSet)1 << n) : 0;
        for (int name = n % 32; name < REGISTER_COUNT; name += 32)
            if (names >> name & 1)
                world->control_anywhere[name] |= control | REACH_SURMISED;
    }
}

void check_learn(Proof *proof)
{
    const Node *node = proof->node;
    const Run *run = &node->runs[OLD];
    World *world = &proof->worlds[proof->space.chip];
    VEC_EACH(Event, event, run->events)
        if (event->kind == EVENT_STORE)
            learn_from_store(proof, world, event, &run->trace.at[event->step]);
    if (node->in_handler)
        learn_from_handler(proof, world, node);
    learn_from_jump(proof, world, run);
    if (world->interrupts)
        learn_pointers(proof, world, run);
}

static bool pops_return_address(const Program *program, Chip chip)
{
    VEC_EACH(Item, item, program->items)
        if (item->kind == ITEM_INSN && program->blocks.at[item->block].chip == chip &&
            item->insn.op == RISC_LOAD && item->insn.src == STACK_REGISTER)
            return true;
    return false;
}

/* Whether a slot holds anything but padding. */
static bool is_stub(const Code *code, uint32_t item)
{
    uint32_t end = code->about[item].position + VECTOR_BYTES;
    for (; code->about[item].position < end; item++)
        if (code->items[item].kind != ITEM_INSN || code->items[item].insn.op != RISC_NOP)
            return code->items[item].kind == ITEM_INSN;
    return false;
}

static void add_vector(Proof *proof, uint32_t index, uint32_t vector, uint32_t item)
{
    const Code *code = &proof->code[OLD], *now = &proof->code[NEW];
    const Block *block = &code->program->blocks.at[index];
    World *world = &proof->worlds[block->chip];
    uint32_t enable = 1U << (vector < 5 ? FIRST_ENABLE + vector : DSP_LAST_ENABLE);
    bool named = world->enables & enable && world->enables != chip_maps[block->chip].enables;
    bool idle = !code->about[item].executed || code->about[item].in_handler ||
                code->items[item].address == block->address;
    bool handler =
        named ||
        (vector && idle && (world->interrupts || pops_return_address(code->program, block->chip)));
    if (!handler && !idle)
        return;
    uint32_t there =
        check_position_in(now, &now->program->blocks.at[index], code->items[item].address);
    if (there == NO_INDEX) {
        VEC_PUSH(proof->round, proof->misplaced, (Refusal){item, "an interrupt vector has moved"});
        return;
    }
    if (handler)
        enable_interrupts(proof, world);
    check_add_entry(proof, code->about[item].position, there, handler);
}

/* The vectors of a block end at the first one that the code above runs into. */
static void add_vectors(Proof *proof, uint32_t index)
{
    const Code *code = &proof->code[OLD];
    const Block *block = &code->program->blocks.at[index];
    const ChipMap *map = &chip_maps[block->chip];
    for (uint32_t vector = 0; vector < map->vectors; vector++) {
        uint32_t position = check_position_in(code, block, map->ram + VECTOR_BYTES * vector);
        if (position == NO_INDEX)
            continue;
        uint32_t item = check_item_at(code, position);
        if (code->items[item].kind != ITEM_INSN)
            continue;
        if (code->about[item].position != position || check_is_fallen_into(code, item))
            return;
        if (is_stub(code, item))
            add_vector(proof, index, vector, item);
    }
}

void check_add_handlers(Proof *proof)
{
    for (uint32_t index = 0; index < proof->code[OLD].program->blocks.count; index++)
        add_vectors(proof, index);
}
