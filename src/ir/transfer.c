/* The effect of one instruction on what is known of the registers. */
#include "base/bits.h"
#include "ir/values.h"

/* The key of an operation that is no instruction's. */
#define FORGETTING ((uint64_t)1 << 62)

static Chip chip_of(const Graph *graph, const Insn *insn)
{
    return graph_chip(graph, graph_word(graph, insn->word)->region);
}

static void add_provenance(const Graph *graph, ValueSet *value, uint32_t word)
{
    const Word *at = graph_word(graph, word);
    WordSet *set = at->code && !at->as_data ? &value->places : &value->tables;
    *set = wordset_union(graph->table, *set, wordset_of(graph->table, word));
}

ValueSet values_address(const Graph *graph, Chip chip, uint32_t index)
{
    const Word *word = graph_word(graph, index);
    const Region *region = &graph->regions.at[word->region];
    ValueSet value = valueset_number(chip, word->address);
    if (region->floating) /* only its alignment is known */
        value = (ValueSet){.high = UINT32_MAX, .zeros = value.zeros & 7, .ones = value.ones & 7};
    add_provenance(graph, &value, index);
    value.kinds = VALUE_SYMBOLIC | (value.places ? VALUE_FIRST_HAND : VALUE_OTHER);
    return value;
}

ValueSet values_number(const Graph *graph, Chip chip, uint32_t number)
{
    ValueSet value = valueset_number(chip, number);
    if (!chip_in_either_ram(number))
        return value;
    VEC_EACH(const Region, region, graph->regions) {
        uint32_t word = region->first + (number - graph_word(graph, region->first)->address) / 2;
        if (!region->floating && word >= region->first && word < region->end)
            add_provenance(graph, &value, word);
    }
    /* Other code may have been loaded at that address, so it stays VALUE_OTHER. */
    value.kinds |= value.places ? VALUE_NUMBERED | VALUE_FIRST_HAND : 0;
    return value;
}

static ValueSet immediate(const Graph *graph, const Insn *insn)
{
    const Word *word = graph_word(graph, insn->word);
    Chip chip = chip_of(graph, insn);
    if (insn->target != NO_INDEX)
        return values_address(graph, chip, graph_block(graph, insn->target)->label);
    if (!(insn->traits & INSN_SYMBOLIC))
        return values_number(graph, chip, insn->code.immediate);
    if (word->names != NO_INDEX)
        return valueset_add(graph->table, chip, valueset_number(chip, insn->code.immediate & 1),
                            values_address(graph, chip, word->names));
    bool relocated = graph->program->items.at[word->item].relocated;
    ValueSet value = relocated ? valueset_unknown() : valueset_number(chip, insn->code.immediate);
    value.kinds |= VALUE_SYMBOLIC;
    return value;
}

static bool overlaps(const ValueSet *value, uint32_t start, uint32_t end)
{
    return value->low > value->high || (value->high >= start && value->low < end);
}

bool values_may_point(const Graph *graph, const Values *values, const Insn *insn)
{
    for (RegSet regs = insn->reads; regs; regs &= regs - 1) {
        const ValueSet *value = graph_value(graph, values->regs[bits_lowest(regs)]);
        if (value->places | value->tables | value->controls ||
            (valueset_is_narrow(value) && value->high >= TOM_START))
            return true;
    }
    return false;
}

Footprint values_footprint(const Graph *graph, const Values *values, const Insn *insn)
{
    RiscInsn code = insn->code;
    Chip chip = chip_of(graph, insn);
    const ChipMap *map = &chip_maps[chip];
    ValueSet address = *graph_value(graph, values->regs[risc_base(code)]);
    if (risc_is_indexed(code))
        address = valueset_add(graph->table, chip, address,
                               risc_info(code)->effects & EFFECT_RS
                                   ? *graph_value(graph, values->regs[code.src])
                                   : valueset_number(chip, 4 * (uint32_t)risc_quick(code)));
    ValueSet wired = address; /* only 24 address lines exist */
    bool bounded = address.low <= address.high && (address.low ^ address.high) <= ADDRESS_MASK;
    wired.low = bounded ? address.low & ADDRESS_MASK : 0;
    wired.high = bounded ? address.high & ADDRESS_MASK : ADDRESS_MASK;

    Footprint footprint = {.address = address};
    uint32_t last = chip == CHIP_DSP ? CONTROL_MACHI : CONTROL_DIVIDE;
    if (overlaps(&wired, map->control, map->control + last + 4))
        footprint.controls = address.controls & (2 * CONTROL_BIT(last) - 1);
    footprint.plain = address.ram != RAM_UNKNOWN && !footprint.controls;
    footprint.may_be_local =
        footprint.plain ? address.ram == RAM_LOCAL : overlaps(&wired, map->local, map->local_end);
    footprint.may_be_external = footprint.plain
                                    ? address.ram == RAM_MAIN
                                    : wired.low < map->local || wired.high >= map->local_end;
    return footprint;
}

/* Whether a cell lies in a table that a pointer of unknown bounds was counted from. */
static bool is_in_tables(const Graph *graph, const ValueSet *pointer, uint32_t address)
{
    WordList tables = wordset_list(graph->table, pointer->tables);
    for (uint32_t i = 0; i < tables.count; i++) {
        const Word *start = graph_word(graph, tables.at[i]);
        uint32_t cell = graph_word_at(graph, tables.at[i], (int64_t)address - start->address);
        if (cell != NO_INDEX && graph_word(graph, cell)->object == start->object)
            return true;
    }
    return false;
}

/* Other processors write memory too, so a load never gives a known number. */
static ValueSet recall(const Graph *graph, Chip chip, const ValueSet *address)
{
    const Processor *processor = &graph->processors[chip];
    ValueSet loaded = *graph_value(graph, VALUE_ID_LOADED);
    loaded.controls = processor->heap_controls;
    loaded.kinds |= loaded.controls ? VALUE_AIMED : 0;

    VEC_EACH(const PointerCell, cell, processor->cells) {
        if (!overlaps(address, cell->address, cell->address + 4))
            continue;
        const ValueSet *held = graph_value(graph, cell->value);
        uint32_t controls = loaded.controls;
        if (valueset_is_narrow(address) || is_in_tables(graph, address, cell->address))
            loaded = valueset_join(graph->table, loaded, *held, false);
        bool counts = held->kinds & VALUE_AIMED || valueset_is_exact(address);
        loaded.controls = controls | (counts ? held->controls : 0);
        loaded.kinds |= held->kinds & VALUE_AIMED;
    }
    loaded.kinds |= loaded.places && !valueset_is_exact(address) ? VALUE_LOOSE : 0;
    return loaded;
}

static ValueSet load(const Graph *graph, const Values *values, const Insn *insn)
{
    const Processor *processor = &graph->processors[chip_of(graph, insn)];
    if (risc_info(insn->code)->width == 4 && risc_base(insn->code) != 31 &&
        !processor->cells.count && !processor->heap_controls &&
        !values_may_point(graph, values, insn))
        return *graph_value(graph, VALUE_ID_LOADED);
    Footprint footprint = values_footprint(graph, values, insn);
    bool sure = valueset_is_exact(&footprint.address);
    unsigned width = risc_info(insn->code)->width;
    ValueSet value = valueset_unknown();
    if (sure && footprint.controls == CONTROL_BIT(CONTROL_FLAGS)) {
        /* A handler runs in bank 0 whatever REGPAGE says. */
        value.flag_bits = values->modes == RUNS_IN_MAIN ? UINT32_MAX : ~(uint32_t)FLAGS_REGPAGE;
    } else if (sure && footprint.controls == CONTROL_BIT(CONTROL_CTRL)) {
        value.ones = CTRL_GO;
    } else if (!footprint.may_be_local && width < 4) {
        value.high = (1U << 8 * width) - 1;
        value.zeros = ~value.high;
    } else {
        value = recall(graph, chip_of(graph, insn), &footprint.address);
        value.kinds |= risc_base(insn->code) == 31 ? VALUE_STACKED : 0;
        /* What may have been read from FLAGS enables nothing new when it is stored back. */
        if (footprint.controls & CONTROL_BIT(CONTROL_FLAGS))
            value.flag_bits = chip_maps[chip_of(graph, insn)].enables;
    }
    return value;
}

/* A register that the other bank may or may not bring into use holds only what is left over. */
static ValueId across_switch(const Graph *graph, ValueId id, bool known)
{
    ValueSet value = *graph_value(graph, id);
    bool blurs = !known && (value.controls | value.places | value.tables || value.adjust);
    if (!(value.flag_bits & FLAGS_REGPAGE) && !blurs)
        return id;
    value.flag_bits &= ~(uint32_t)FLAGS_REGPAGE;
    if (blurs) {
        value.kinds &= (uint16_t)~VALUE_AIMED;
        value.kinds |= VALUE_FOREIGN | (value.places ? VALUE_LOOSE : 0);
        value.adjust = (int8_t)(value.adjust == ADJUST_UNKNOWN ? 0 : value.adjust);
    }
    return valuetable_intern(graph->table, value);
}

static void select_bank(const Graph *graph, Values *values, BankInUse bank, Effect *effect)
{
    bool known = bank != IN_EITHER_BANK && values->bank != IN_EITHER_BANK;
    if (known && bank == values->bank)
        return;
    for (int n = 0; n < 32; n++) {
        ValueId here = across_switch(graph, values->regs[n], known);
        ValueId there = across_switch(graph, values->regs[n + 32], known);
        values->regs[n] = known ? there : valuetable_join(graph->table, here, there, false);
        values->regs[n + 32] = known ? here : values->regs[n];
    }
    values->bank = (uint8_t)bank;
    effect->may_switch = true;
    effect->switches = known;
}

static void store_flags(const Graph *graph, Values *values, const ValueSet *value, bool sure,
                        Effect *effect)
{
    BankInUse bank = value->ones & FLAGS_REGPAGE    ? IN_BANK_1
                     : value->zeros & FLAGS_REGPAGE ? IN_BANK_0
                                                    : IN_EITHER_BANK;
    if (values->modes & RUNS_IN_HANDLER) {
        /* A handler stays one, and in bank 0, until IMASK is cleared. */
        bool stays = (value->ones | value->flag_bits) & FLAGS_IMASK;
        if (stays && values->modes == RUNS_IN_HANDLER)
            return;
        bool ends = sure && value->zeros & FLAGS_IMASK;
        values->modes = ends ? RUNS_IN_MAIN : RUNS_IN_MAIN | RUNS_IN_HANDLER;
        sure = ends;
    } else if (value->flag_bits & FLAGS_REGPAGE) {
        return;
    }
    values->unselected = !sure ? values->unselected : bank == IN_EITHER_BANK;
    select_bank(graph, values, sure || bank == values->bank ? bank : IN_EITHER_BANK, effect);
}

static void forget_all(const Graph *graph, Values *values)
{
    for (int n = 0; n < 64; n++) {
        ValueId *lost = valuetable_memo(graph->table, FORGETTING, values->regs[n], 0);
        if (*lost == NO_VALUE) {
            ValueSet left = valueset_provenance(*graph_value(graph, values->regs[n]));
            left.kinds |= left.places ? VALUE_LOOSE : 0;
            *lost = valuetable_intern(graph->table, left);
        }
        values->regs[n] = *lost;
    }
    values->mtxc = VALUE_ID_FOREIGN;
    values->integer = false;
}

static Effect store(const Graph *graph, Values *values, const Insn *insn)
{
    Effect effect = {0};
    if (!values_may_point(graph, values, insn))
        return effect;
    Footprint footprint = values_footprint(graph, values, insn);
    const ValueSet *value = graph_value(graph, values->regs[insn->code.dst]);
    bool sure = valueset_is_exact(&footprint.address);
    if (footprint.controls & CONTROL_BIT(CONTROL_MTXC))
        values->mtxc = sure ? values->regs[insn->code.dst] : VALUE_ID_UNKNOWN;
    if (footprint.controls & CONTROL_BIT(CONTROL_DIVIDE))
        values->integer = sure && value->zeros & DIVCTRL_FIXED;
    if (footprint.controls & CONTROL_BIT(CONTROL_FLAGS))
        store_flags(graph, values, value, sure, &effect);
    effect.may_stop = footprint.controls & CONTROL_BIT(CONTROL_CTRL) && !(value->ones & CTRL_GO);
    effect.stops = effect.may_stop && sure && value->zeros & CTRL_GO;
    /* Other entries may run before this one is started again. */
    if (effect.may_stop && !effect.stops && sure)
        forget_all(graph, values);
    return effect;
}

/* A move pc with a constant added names one word, like a label. */
static ValueSet resolve_pc(const Graph *graph, Chip chip, ValueSet value)
{
    WordList places = wordset_list(graph->table, value.places);
    if (places.count != 1 || value.kinds & VALUE_OTHER || !value.offset_low ||
        value.offset_low != value.offset_high || value.offset_low & 1 ||
        graph_word(graph, places.at[0])->insn.op != RISC_MOVEPC)
        return value;
    uint32_t word = graph_word_at(graph, places.at[0], value.offset_low);
    return word == NO_INDEX ? value : values_address(graph, chip, word);
}

/* A jump's target that may have come into a register by a loose way is no operand of arithmetic. */
static ValueSet as_operand(const Graph *graph, ValueId id)
{
    ValueSet value = *graph_value(graph, id);
    if (!(value.kinds & VALUE_LOOSE))
        return value;
    WordList places = wordset_list(graph->table, value.places);
    value.places = 0;
    for (uint32_t i = 0; i < places.count; i++)
        if (!graph_word(graph, places.at[i])->jumped)
            value.places =
                wordset_union(graph->table, value.places, wordset_of(graph->table, places.at[i]));
    value.kinds |= VALUE_OTHER;
    return value;
}

static ValueSet compute(const Graph *graph, const Values *values, const Insn *insn)
{
    RiscInsn code = insn->code;
    Chip chip = chip_of(graph, insn);
    if (code.op == RISC_MOVEI || insn->target != NO_INDEX)
        return immediate(graph, insn);
    if (code.op == RISC_MOVEPC)
        return values_address(graph, chip, insn->word);
    if (risc_info(code)->unit == UNIT_LOAD)
        return load(graph, values, insn);
    ValueSet value = valueset_unknown();
    if (code.op == RISC_MOVEQ)
        value = valueset_number(chip, code.src);
    else if (risc_info(code)->unit == UNIT_ALU)
        value =
            valueset_operate(graph->table, chip, code, as_operand(graph, values->regs[code.src]),
                             as_operand(graph, values->regs[code.dst]));
    if (valueset_is_constant(&value) && !value.places && !value.tables)
        value = values_number(graph, chip, value.low);
    value.kinds |= insn->traits & INSN_SYMBOLIC ? VALUE_SYMBOLIC : 0;
    return resolve_pc(graph, chip, value);
}

/* Most results depend on nothing but the instruction and its operands, so they are remembered. */
static ValueId result_of(const Graph *graph, const Values *values, const Insn *insn)
{
    const RiscInfo *info = risc_info(insn->code);
    unsigned source = insn->code.src + (info->effects & EFFECT_OTHER_S ? 32U : 0);
    ValueId s = info->effects & EFFECT_RS ? values->regs[source] : 0, none = NO_VALUE;
    ValueId d = info->effects & EFFECT_RD ? values->regs[insn->code.dst] : 0, *result = &none;
    if (info->unit == UNIT_MOVE && info->effects & EFFECT_RS)
        return s;

    uint32_t operand = insn->target != NO_INDEX ? graph_block(graph, insn->target)->label
                       : insn->traits & INSN_SYMBOLIC || insn->code.op == RISC_MOVEPC
                           ? insn->word
                           : insn->code.immediate;
    uint64_t form = (uint64_t)chip_of(graph, insn) << 2 |
                    (uint64_t)(insn->target != NO_INDEX) << 1 |
                    (uint64_t)((insn->traits & INSN_SYMBOLIC) != 0);
    if (info->unit != UNIT_LOAD)
        result = valuetable_memo(graph->table,
                                 (form << 16 | risc_encode(insn->code)) << 32 | operand, s, d);
    if (*result == NO_VALUE)
        *result = valuetable_intern(graph->table, compute(graph, values, insn));
    return *result;
}

Effect values_step(const Graph *graph, Values *values, const Insn *insn)
{
    const RiscInfo *info = risc_info(insn->code);
    const Word *word = graph_word(graph, insn->word);
    Effect effect = {0};
    if (info->unit == UNIT_STORE) {
        effect = store(graph, values, insn);
    } else if (insn->writes) {

        unsigned to = insn->code.dst + (info->effects & EFFECT_OTHER_D ? 32U : 0);
        values->regs[to] = result_of(graph, values, insn);
        values->defined |= insn->writes;
        /* What is patched into a movei is as unknown as what is loaded. */
        if (word->starts && word->insn.op == RISC_MOVEI && (word[1].written || word[2].written))
            values->regs[to] =
                valuetable_join(graph->table, values->regs[to], VALUE_ID_FOREIGN, false);
    }
    /* In a block that an edit has made, the pointer to FLAGS may not be known for one. */
    if (word->written || (insn->classes & CLASS_BANK_STORE && !effect.may_switch))
        forget_all(graph, values);
    return effect;
}

void values_interrupt(const Graph *graph, uint32_t region, Values *values)
{
    const Processor *processor = graph_processor(graph, region);
    if (!processor->handlers.writes || !(values->modes & RUNS_IN_MAIN))
        return;
    for (unsigned n = 0; n < 64; n++) {
        if (!(processor->handlers.writes >> n & 1))
            continue;
        for (unsigned bank = 0; bank < 2; bank++) {
            ValueId *reg = &values->regs[n ^ 32 * bank];
            if (values->bank != (bank ? IN_BANK_0 : IN_BANK_1))
                *reg = valuetable_join(graph->table, *reg, processor->from_handler[n], false);
        }
    }
}
