/* Follows pointers into control space and into the blocks, through memory and from one entry to
 * another. It has no regard for the order of execution, as in Andersen's analysis. */
#include <string.h>

#include "base/bytes.h"
#include "check/contract/contract.h"

enum { LONGEST_CALL = 24, WORK_PER_POINTEE = 16 };
enum { BLITTER_A1_BASE = BLITTER_START, BLITTER_A2_BASE = BLITTER_START + 0x24 };

/* Going through a set counts against the block's budget. */
static const PointsTo *charge(Survey *survey, const PointsTo *points)
{
    survey->proof->terms.work += points ? (uint64_t)WORK_PER_POINTEE * points->count : 0;
    return points;
}

const PointsTo *check_once(Survey *survey, const PointsTo *points, const void *purpose)
{
    if (!points || points->count < COUNT_OF(survey->seen))
        return charge(survey, points);
    size_t at = 0;
    while (at + 1 < COUNT_OF(survey->seen) && survey->seen[at].points &&
           (survey->seen[at].points != points || survey->seen[at].purpose != purpose))
        at++;
    bool seen = survey->seen[at].points == points && survey->seen[at].purpose == purpose;
    survey->seen[at].points = points;
    survey->seen[at].purpose = purpose;
    return seen ? NULL : charge(survey, points);
}

uint32_t check_instruction_at(const Code *code, const Pointee *pointee)
{
    uint32_t position = check_position_from(code, pointee->base / BASES, pointee->low);
    if (position == NO_INDEX || pointee->low != pointee->high)
        return NO_INDEX;
    uint32_t item = check_item_at(code, position);
    return code->items[item].kind == ITEM_INSN && code->about[item].position == position ? item
                                                                                         : NO_INDEX;
}

/* Whether some nops lead from an earlier label to this instruction. */
static bool follows_labelled_nops(const Code *code, uint32_t item)
{
    uint32_t above = check_item_above(code, item);
    for (; above != NO_INDEX && code->items[above].kind == ITEM_INSN &&
           code->items[above].insn.op == RISC_NOP;
         above = check_item_above(code, above))
        if (above && code->items[above - 1].kind == ITEM_LABEL && code->items[above - 1].name)
            return true;
    return false;
}

/* Whether it is the address behind a jump's slot, which the code that leads to that jump makes. */
static bool is_return_point(const Code *code, const Pointee *pointee)
{
    uint32_t item = check_instruction_at(code, pointee), base = pointee->base / BASES;
    if (item == NO_INDEX || code->items[base].kind == ITEM_INSN)
        return item != NO_INDEX && (!pointee->low || !check_is_fallen_into(code, item));
    if (check_is_fallen_into(code, item) || follows_labelled_nops(code, item))
        return false;
    for (uint32_t n = 0, jumps = 0; n < LONGEST_CALL && item != NO_INDEX && jumps < 2; n++) {
        const Ref *ref = code->about[item].operand;
        if (ref && ref->label == base)
            return jumps;
        jumps += check_always_jumps(code, item);
        item = check_item_above(code, item);
    }
    return !check_is_named(code, base);
}

/* Adds to a set that outlives the nodes. */
static void add_lasting(Survey *survey, Bounds *summary, const PointsTo *points)
{
    BoundsSpace lasting = {survey->proof->arena, survey->proof->space.chip};
    Bounds more = bounds_unknown;
    more.points = points;
    if (!points || !points->count || bounds_cover(summary, &more))
        return;
    more.points =
        arena_copy(lasting.arena, points, sizeof *points + points->count * sizeof(Pointee));
    bounds_join(&lasting, summary, &more, true);
}

static void add_cell(Survey *survey, Cell more)
{
    Proof *proof = survey->proof;
    Bounds extra = bounds_unknown, held = bounds_unknown;
    extra.points = more.points;
    extra.control = more.control & REACH_NAMED ? more.control : 0;
    if (!extra.points && !extra.control)
        return;
    uint32_t at = proof->nodes.count ? 0 : proof->cells.count; /* those of data are all distinct */
    for (const Cell *cell; at < proof->cells.count; at++) {
        cell = &proof->cells.at[at];
        if (cell->extent.start == more.extent.start && cell->extent.end == more.extent.end &&
            cell->extent.space == more.extent.space && cell->chip == more.chip)
            break;
    }
    if (at == proof->cells.count)
        VEC_PUSH(proof->arena, proof->cells, (Cell){more.extent, more.chip, 0, NULL});
    Cell *cell = &proof->cells.at[at];
    held.points = cell->points;
    held.control = cell->control;
    Bounds before = held;
    add_lasting(survey, &held, extra.points);
    extra.points = NULL;
    bounds_join(&proof->space, &held, &extra, true);
    *cell = (Cell){cell->extent, cell->chip, held.control, held.points};
    survey->stale |= !bounds_cover(&before, &held) || more.extent.regions & ~cell->extent.regions;
    cell->extent.regions |= more.extent.regions;
}

static Extent extent_of_data(const Code *code, uint32_t item, uint32_t offset)
{
    const Block *block = check_block_of(code, item);
    int64_t start = (int64_t)code->items[item].address + offset;
    if (!check_is_placed(block))
        return (Extent){REGION_LOCAL | REGION_MAIN, 1 + code->items[item].block, start,
                        start + LONG_BYTES};
    return (Extent){bounds_constant(block->chip, block->address).regions, 0, start,
                    start + LONG_BYTES};
}

static void find_control_cells(Survey *survey, uint32_t item)
{
    const Code *code = &survey->proof->code[OLD];
    const Block *block = check_block_of(code, item);
    uint32_t start = code->items[item].address - block->address;
    for (uint32_t at = start % 2; at < code->items[item].size && start + at + 4 <= block->size;
         at += 2) {
        uint32_t value = (uint32_t)big_endian_read(block->bytes + start + at, LONG_BYTES);
        if (chip_is_control(block->chip, value))
            add_cell(survey, (Cell){extent_of_data(code, item, at), block->chip,
                                    bounds_constant(block->chip, value).control, NULL});
    }
}

static void find_address_cell(Survey *survey, const Ref *ref)
{
    const Code *code = &survey->proof->code[OLD];
    const Block *block = check_block_of(code, ref->label);
    Pointee pointee = bounds_pointee(ref->label, OLD, (int32_t)ref->addend);
    if (ref->shape == SHAPE_NUMBER && !check_is_placed(block))
        return;
    if (ref->shape == SHAPE_NUMBER)
        pointee = check_numbered(code, code->about[ref->label].position + (uint32_t)ref->addend);
    pointee.stored = 1;
    add_cell(survey, (Cell){extent_of_data(code, ref->user, ref->user_offset), block->chip, 0,
                            bounds_point_to(&survey->proof->space, pointee)});
}

static void add_host_cell(Survey *survey, uint32_t value, const HostOperand *place)
{
    for (Chip chip = 0; chip < CHIP_COUNT; chip++) {
        if (!chip_is_control(chip, value))
            continue;
        Bounds where = place->mode == EA_LONG && place->known ? bounds_constant(chip, place->value)
                                                              : bounds_unknown;
        if (where.regions != REGION_ANY || !bounds_is_exact(&where))
            add_cell(survey, (Cell){check_extent(survey->proof, &where, LONG_BYTES), chip,
                                    bounds_constant(chip, value).control, NULL});
    }
}

/* The 68000 may hand over a control register's address. Its registers are followed in source order.
 */
static void find_host_cells(Survey *survey, const Program *program)
{
    uint32_t registers[EA_AN + 1][8] = {{0}};
    VEC_EACH(HostInsn, insn, program->host) {
        const HostOperand *source = &insn->operands[0], *place = &insn->operands[1];
        bool is_constant = source->mode == EA_IMMEDIATE ||
                           (source->mode == EA_LONG && strcmp(insn->mnemonic, "lea") == 0);
        uint32_t value = source->mode <= EA_AN          ? registers[source->mode][source->reg]
                         : is_constant && source->known ? source->value
                                                        : 0;
        if (place->mode <= EA_AN)
            registers[place->mode][place->reg] = value;
        else if (place->mode != EA_PREDEC || place->reg != 7 || is_constant)
            add_host_cell(survey, value, place);
    }
}

void check_find_cells(Survey *survey)
{
    Proof *proof = survey->proof;
    const Program *program = proof->code[OLD].program;
    for (uint32_t item = 0; item < program->items.count; item++)
        if (program->items.at[item].kind == ITEM_DATA &&
            check_block_of(&proof->code[OLD], item)->bytes)
            find_control_cells(survey, item);
    VEC_EACH(Ref, ref, program->refs)
        if (ref->use == USE_DATA && ref->user != NO_INDEX && ref->addend == (int16_t)ref->addend &&
            (ref->shape == SHAPE_ADDRESS || ref->shape == SHAPE_NUMBER))
            find_address_cell(survey, ref);
    find_host_cells(survey, program);
    VEC_EACH(uint32_t, address, program->outer_controls)
        add_host_cell(survey, *address, &(HostOperand){.mode = EA_INDIRECT});
}

static bool is_jumped_through(const Survey *survey, const Pointee *pointee)
{
    const Code *code = &survey->proof->code[OLD];
    uint32_t base = pointee->base / BASES;
    return code->items[base].kind == ITEM_INSN
               ? pointee->base % BASES != BASE_NUMBER || survey->items[base].jumped_through
               : survey->items[check_item_at(code, code->about[base].position)].jumped_through;
}

bool check_is_leftover(const Survey *survey, const Bounds *value, const Pointee *pointee)
{
    bool only_code = value->is_address || bounds_is_exact(value);
    if (pointee->stored || !is_jumped_through(survey, pointee))
        return false;
    for (uint32_t n = 0; only_code && n < value->points->count; n++)
        only_code = !check_is_data(&survey->proof->code[OLD], value->points->at[n].base / BASES);
    return !only_code || (value->points->count > 1 && pointee->low != pointee->high);
}

static bool is_worth_storing(const Survey *survey, const Bounds *value, const Pointee *pointee)
{
    bool lost = pointee->low == INT32_MIN && pointee->high == INT32_MAX && !value->is_address;
    lost |= pointee->stored && check_is_data(&survey->proof->code[OLD], pointee->base / BASES);
    return !lost && !is_return_point(&survey->proof->code[OLD], pointee) &&
           !check_is_leftover(survey, value, pointee);
}

static bool is_kept(const Survey *survey, const Pointee *pointee, Keeping keeping)
{
    const Code *code = &survey->proof->code[OLD];
    uint32_t item = check_instruction_at(code, pointee);
    if (item == NO_INDEX || (keeping == KEEP_PATCHES && (code->items[item].insn.op != RISC_MOVEI ||
                                                         !check_is_fallen_into(code, item))))
        return false;
    return (keeping == KEEP_LABELS || !is_jumped_through(survey, pointee)) &&
           !is_return_point(code, pointee);
}

void check_gather(Survey *survey, Bounds *summary, const Bounds *value, Keeping keeping)
{
    if (value->control & REACH_NAMED && !(value->control & REACH_RELAYED))
        summary->control |= value->control | REACH_INHERITED;
    if (!check_once(survey, value->points, summary))
        return;
    PointsTo *kept = bounds_new_set(&survey->proof->space, value->points->count);
    POINTEE_EACH(pointee, value->points)
    if (is_kept(survey, pointee, keeping))
        kept->at[kept->count++] = *pointee;
    add_lasting(survey, summary, kept);
}

/* The blitter may put an overlay over the code from a label on. At an origin, that is another
 * program. */
static void learn_blit(Survey *survey, const PointsTo *bases)
{
    const Code *code = &survey->proof->code[OLD];
    POINTEE_EACH(base, bases)
    {
        uint32_t item = check_instruction_at(code, base);
        if (item != NO_INDEX && code->items[item].address != check_block_of(code, item)->address)
            check_add_use(survey, (AddressUse){{base->base, base->low, INT32_MAX, .stride = 1},
                                               ADDRESS_WRITTEN,
                                               .width = LONG_BYTES});
    }
}

void check_learn_store(Survey *survey, const Event *store)
{
    Proof *proof = survey->proof;
    Chip chip = proof->space.chip;
    Bounds data = check_bounds(proof, store->data);
    if (store->reach & REACH_FLAGS) {
        /* A handler puts back the enables that it found. */
        bool doubtful =
            store->reach != REACH_FLAGS || proof->node->in_handler || check_resumes(proof, false);
        uint32_t enables =
            (doubtful ? store->yield.ones : store->yield.enables) & chip_maps[chip].enables;
        survey->stale |= enables & ~proof->facts[chip].enables && proof->facts[chip].interrupts;
        proof->facts[chip].enables |= enables;
        unsigned banks = (store->yield.zeros & FLAGS_REGPAGE ? BANK_0 : 0) |
                         (store->yield.ones & FLAGS_REGPAGE ? BANK_1 : 0);
        if (!doubtful && ~store->yield.zeros & chip_maps[chip].enables) {
            survey->stale |= banks & ~survey->chips[chip].banks && proof->facts[chip].interrupts;
            for (int n = 0; banks && !survey->chips[chip].banks && n < REGISTER_COUNT; n++)
                survey->chips[chip].given[n] = bounds_unknown; /* it was gathered for either bank */
            survey->chips[chip].banks |= (uint8_t)banks;
        }
    }
    if (bounds_is_exact(&store->where) && data.is_address &&
        (store->where.low == BLITTER_A1_BASE || store->where.low == BLITTER_A2_BASE))
        learn_blit(survey, data.points);
    if (store->width < LONG_BYTES || (store->reach && !(store->reach & REACH_REST)) ||
        (!data.points && !data.control))
        return;
    Extent object = check_object(proof, &store->where, store->width);
    bool known = object.end != INT64_MAX;
    PointsTo *kept = bounds_new_set(&proof->space, data.points ? data.points->count : 0);
    POINTEE_EACH(pointee, data.points)
    {
        if (proof->node->in_handler && is_return_point(&proof->code[OLD], pointee))
            VEC_PUSH(proof->arena, survey->chips[chip].returns,
                     check_instruction_at(&proof->code[OLD], pointee));
        kept->at[kept->count] = *pointee;
        kept->at[kept->count].stored = known; /* a stack's slots cannot be told apart */
        kept->count += is_worth_storing(survey, &data, pointee) &&
                       (known || (data.is_address && is_kept(survey, pointee, KEEP_LABELS)));
    }
    if (data.control & REACH_INHERITED &&
        (data.control & REACH_RELAYED || !bounds_is_single(&store->where))) {
        check_doubt(proof, store->item, "leftover-pointer",
                    "other code may have left the address of a control register in what is stored "
                    "here, and is taken not to have");
        data.control = 0;
    }
    add_cell(survey, (Cell){object, chip, data.control, NULL});
    if (!known)
        object = check_stack_cell(proof->node->runs[OLD].trace.at[store->step].insn);
    add_cell(survey, (Cell){object, chip, 0, kept->count ? kept : NULL});
}
