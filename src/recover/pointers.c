/* What using a value implies for the code that it may name. */
#include "recover/recovery.h"

enum {
    FEW_CELLS = 16,     /* a store that may hit more is one to an unknown address */
    MOST_ENTRIES = 256, /* words that a computed address may name, each as an entry */
    BLITTER_A1_BASE = BLITTER_START,
    BLITTER_A2_BASE = BLITTER_START + 0x24,
};

static WordList places_of(Recovery *recovery, const ValueSet *value)
{
    WordList places = wordset_list(recovery->graph->table, value->places);
    recovery->work += places.count / 4;
    return recovery->work > recovery->budget ? (WordList){0} : places;
}

bool pointers_extent(const Recovery *recovery, const ValueSet *value, uint32_t place,
                     uint32_t extent[2])
{
    const Region *region = recovery_region(recovery, place);
    bool index = value->offset_low == INT32_MIN && value->offset_high == INT32_MAX;
    int64_t low = place + (index ? 0 : ((int64_t)value->offset_low - (value->offset_low & 1)) / 2);
    if (value->offset_low == INT32_MIN && !index && recovery_word(recovery, place)->code)
        low = recovery_word(recovery, place)->object;
    int64_t high = place + (int64_t)value->offset_high / 2 + 1;
    extent[0] = low < region->first ? region->first
                : low > region->end ? region->end
                                    : (uint32_t)low;
    extent[1] = high < extent[0] ? extent[0] : high > region->end ? region->end : (uint32_t)high;
    return value->offset_low != INT32_MIN && value->offset_high != INT32_MAX;
}

/* A label between data and code, with something unknown taken off it, is the end of a table;
 * unless it is written itself, as the start of a buffer. */
static bool ends_table(const Recovery *recovery, const ValueSet *value, uint32_t place)
{
    return value->offset_low == INT32_MIN && place > recovery_region(recovery, place)->first &&
           !recovery_word(recovery, place - 1)->code && !recovery->notes[place].written;
}

/* Keeps a place where its address counts, and at its distance from what is reached from it. */
static void anchor(Recovery *recovery, const ValueSet *value, uint32_t place, uint32_t by)
{
    if (value->kinds & VALUE_NUMBERED)
        words_pin(recovery, place, PIN_ALWAYS);
    if (value->offset_low > 0)
        words_keep_distance(recovery, place, value->offset_low, by);
    if (value->offset_high < 0)
        words_keep_distance(recovery, place, value->offset_high, by);
}

/* The routine that is given a bare move pc adds the length of the call to it. */
static void escape_behind_call(Recovery *recovery, uint32_t pc)
{
    const Graph *graph = recovery->graph;
    const BasicBlock *call = graph_block(graph, graph_word(graph, pc)->block);
    uint32_t next = call->next;
    if (block_jump(call) == NO_INDEX || block_falls(call))
        return;
    for (int padding = 0; padding < 2 && !block_is_data(graph_block(graph, next)); padding++) {
        const BasicBlock *behind = graph_block(graph, next);
        words_keep_distance(recovery, pc, 2 * (int64_t)(behind->label - pc), pc);
        words_escape(recovery, behind->label);
        next = behind->insns.at[0].code.op == RISC_NOP ? behind->next : next;
    }
}

/* A pointer that steps through a buffer is no way into the code that the buffer overlays. Only a
 * later round knows which code that is. */
static bool steps_through_buffer(Recovery *recovery, const ValueSet *value, uint32_t place)
{
    const Word *word = recovery_word(recovery, place);
    bool stepped = (value->offset_low || value->offset_high) && word->insn.op != RISC_MOVEPC;
    recovery->deferred |= stepped && !recovery->buffers_known;
    return stepped && (!recovery->buffers_known || word->written);
}

/* A register that held a jump's target on one path is often put to other use on the next. */
static bool is_stale_target(const Recovery *recovery, const ValueSet *value, uint32_t place)
{
    return value->kinds & VALUE_OTHER && !(value->kinds & VALUE_NUMBERED) &&
           value->kinds & (VALUE_FIRST_HAND | VALUE_LOOSE) &&
           (recovery->notes[place].jumped || !recovery->informed) &&
           !recovery->notes[place].written;
}

void pointers_escape(Recovery *recovery, const ValueSet *value, uint32_t by)
{
    WordList places = places_of(recovery, value);
    for (uint32_t i = 0; i < places.count; i++) {
        uint32_t place = places.at[i], extent[2];
        bool bounded = pointers_extent(recovery, value, place, extent);
        if (steps_through_buffer(recovery, value, place) ||
            (!bounded && is_stale_target(recovery, value, place)))
            continue;
        anchor(recovery, value, place, by);
        if (value->offset_low != value->offset_high && !ends_table(recovery, value, place)) {
            words_pin(recovery, place, PIN_ALWAYS);
            words_hold(recovery, extent[0], extent[1], HELD_COMPUTED, by);
        }
        if (!bounded || extent[1] - extent[0] > MOST_ENTRIES)
            continue;
        for (uint32_t word = extent[0]; word < extent[1]; word++)
            if (recovery_word(recovery, word)->starts || extent[1] == extent[0] + 1)
                words_escape(recovery, word);
        if (recovery_word(recovery, place)->insn.op == RISC_MOVEPC && !value->offset_high &&
            !recovery->notes[place].jump_regs && recovery->informed)
            escape_behind_call(recovery, place);
    }
}

void pointers_touch(Recovery *recovery, uint32_t first, uint32_t end, bool write, uint32_t by)
{
    bool fresh = false;
    recovery->work += (end - first) / 4;
    for (uint32_t index = first; index < end; index++) {
        const Word *word = recovery_word(recovery, index);
        if (write && (word->code || word->decoded) && !recovery->notes[index].written) {
            recovery->notes[index].written = true;
            recovery->notes[index].writer = by;
        }
        if (!word->code)
            continue;
        const Word *start = recovery_word(recovery, recovery->graph->item_words[word->item]);
        fresh |= start->held != HELD_DATA;
        graph_hold(recovery->graph, index, HELD_DATA, by, NO_INDEX);
        /* A copy of a movei may run anywhere. */
        if (!write && start->names != NO_INDEX)
            words_escape(recovery, start->names);
    }
    if (fresh && !write)
        refs_scan(recovery, first, end);
}

/* Local RAM moves whole longs, so an access may touch the word next to the one that it names. */
static void touch_longs(Recovery *recovery, uint32_t first, uint32_t end, bool write, uint32_t by)
{
    const Region *region = recovery_region(recovery, first);
    if (first >= end)
        return;
    first -= first > region->first && recovery_word(recovery, first)->address & 2;
    end += end < region->end && recovery_word(recovery, end)->address & 2;
    pointers_touch(recovery, first, end, write, by);
}

/* A pointer into data is taken to stay there, unless its bounds show otherwise. */
static void access_from_tables(Recovery *recovery, const ValueSet *address, bool write, uint32_t by)
{
    const Graph *graph = recovery->graph;
    WordList tables = wordset_list(graph->table, address->tables);
    if (!valueset_is_narrow(address) || tables.count != 1) {
        for (uint32_t i = 0; i < tables.count; i++) {
            uint32_t end = tables.at[i];
            while (recovery->notes[tables.at[i]].variable &&
                   word_is_nop(recovery_word(recovery, end)))
                end++;
            touch_longs(recovery, tables.at[i], end, write, by);
        }
        return;
    }
    uint32_t table = tables.at[0], extent[2];
    int64_t base = graph_word(graph, table)->address;
    ValueSet offsets = {.offset_low = (int32_t)(address->low - base),
                        .offset_high = (int32_t)(address->high - base)};
    pointers_extent(recovery, &offsets, table, extent);
    anchor(recovery, &offsets, table, by);
    touch_longs(recovery, extent[0], extent[1], write, by);
}

/* A label that may only be left over from a jump is taken for data where it is plainly patched. */
static bool is_left_over(const Recovery *recovery, const ValueSet *address, uint32_t place,
                         bool write)
{
    bool patch = write && address->offset_low == address->offset_high && address->offset_low & 2;
    return !patch && is_stale_target(recovery, address, place);
}

/* Nops that no code runs into may be a variable. Until this round, its address was taken for one of
 * code. */
static void note_variable(Recovery *recovery, const ValueSet *address, uint32_t place)
{
    Note *note = &recovery->notes[place];
    const Word *word = recovery_word(recovery, place);
    if (note->variable || note->jump_regs || address->offset_low || address->offset_high ||
        !word_is_nop(word) || !word_is_nop(word + 1) || word->slot ||
        words_fallen_into(recovery, place))
        return;
    note->variable = recovery->recut = true;
}

static void access(Recovery *recovery, const ValueSet *address, bool write, uint32_t by)
{
    WordList places = places_of(recovery, address);
    for (uint32_t i = 0; i < places.count; i++) {
        uint32_t extent[2];
        if (ends_table(recovery, address, places.at[i]) ||
            is_left_over(recovery, address, places.at[i], write))
            continue;
        note_variable(recovery, address, places.at[i]);
        pointers_extent(recovery, address, places.at[i], extent);
        anchor(recovery, address, places.at[i], by);
        touch_longs(recovery, extent[0], extent[1], write, by);
    }
    access_from_tables(recovery, address, write, by);
    if (places.count || address->tables || !valueset_is_narrow(address))
        return;
    VEC_EACH(const Region, region, recovery->graph->regions) { /* a range of bare numbers */
        int64_t base = recovery_word(recovery, region->first)->address;
        if (region->floating || address->high < base ||
            address->low >= recovery_word(recovery, region->end)->address)
            continue;
        uint32_t extent[2];
        ValueSet offsets = {.offset_low = (int32_t)(address->low - base),
                            .offset_high = (int32_t)(address->high - base)};
        pointers_extent(recovery, &offsets, region->first, extent);
        words_pin(recovery, extent[0], PIN_ALWAYS);
        touch_longs(recovery, extent[0], extent[1], write, by);
    }
}

/* How an address gets from one stretch of code to another. */
typedef enum { IN_CELL, TO_ENTRY, TO_HANDLER } Way;

/* An address that was made for a jump is only left over when it turns up elsewhere. It has escaped,
 * so a jump may still use it; but it is not followed as a pointer to data. `reg` is the register
 * that a cell gets it from. */
static bool is_for_jumping(const Recovery *recovery, uint32_t word, Way way, unsigned reg)
{
    const Note *note = &recovery->notes[word];
    bool returns = note->called || recovery_word(recovery, word)->insn.op == RISC_MOVEPC;
    if (way == TO_HANDLER)
        return returns;
    return reg < 32 && (!recovery->informed || returns || note->jump_regs >> reg & 1 ||
                        (way == TO_ENTRY && note->jumped && !note->written));
}

/* What is left of a value that way. A first-hand address with a constant added is passed on as the
 * word that it makes. One that is stepped keeps its place only in a cell of its own. */
static ValueId pass_on(Recovery *recovery, ValueId id, Way way, unsigned reg)
{
    ValueTable *table = recovery->graph->table;
    const ValueSet *value = valuetable_get(table, id);
    if (!(value->places | value->tables | value->controls) || recovery->work > recovery->budget)
        return VALUE_ID_FOREIGN;
    WordList places = places_of(recovery, value);
    ValueSet left = valueset_provenance(*value);
    bool stepped = value->offset_low || value->offset_high;
    bool resolved = value->kinds & VALUE_FIRST_HAND && value->offset_low == value->offset_high;
    bool loosely = way != IN_CELL || value->kinds & VALUE_LOOSE;
    left.places = 0;
    for (uint32_t i = 0; (resolved || !stepped || !loosely) && i < places.count; i++) {
        uint32_t word =
            graph_word_at(recovery->graph, places.at[i], resolved ? value->offset_low : 0);
        if (word != NO_INDEX && !is_for_jumping(recovery, word, way, reg) &&
            !(resolved && steps_through_buffer(recovery, value, places.at[i])))
            left.places = wordset_union(table, left.places, wordset_of(table, word));
    }
    if (resolved || !left.places)
        left.offset_low = left.offset_high = 0;
    left.kinds = left.places ? left.kinds | (loosely ? VALUE_LOOSE : 0)
                             : left.kinds & (VALUE_OTHER | VALUE_FOREIGN | VALUE_AIMED);
    if (way != IN_CELL)
        left.kinds &= (uint16_t)~VALUE_AIMED;
    return valuetable_intern(table, left);
}

static bool add_to(const Recovery *recovery, ValueId *into, ValueId more)
{
    ValueId before = *into;
    *into = valuetable_join(recovery->graph->table, before, more, true);
    return *into != before;
}

bool pointers_pass_on(Recovery *recovery, ValueId *into, ValueId value, unsigned reg,
                      bool to_handler)
{
    return value != *into &&
           add_to(recovery, into,
                  pass_on(recovery, value, to_handler ? TO_HANDLER : TO_ENTRY, reg));
}

void pointers_remember(Recovery *recovery, uint32_t address, ValueId value, unsigned reg)
{
    ValueId kept = pass_on(recovery, value, IN_CELL, reg);
    for (int chip = 0; kept != VALUE_ID_FOREIGN && chip < CHIP_COUNT; chip++) {
        Processor *processor = &recovery->graph->processors[chip];
        uint32_t i = 0;
        while (i < processor->cells.count && processor->cells.at[i].address != (address & ~3U))
            i++;
        if (i == processor->cells.count)
            VEC_PUSH(recovery->graph->arena, processor->cells,
                     (PointerCell){address & ~3U, VALUE_ID_FOREIGN});
        recovery->unsettled |= add_to(recovery, &processor->cells.at[i].value, kept);
    }
}

static void store(Recovery *recovery, Visitor at, const Insn *insn, const ValueSet *address)
{
    Graph *graph = recovery->graph;
    ValueId id = at.values->regs[insn->code.dst];
    const ValueSet *value = graph_value(graph, id);
    WordList places = places_of(recovery, value);
    if (value->kinds & VALUE_FIRST_HAND)
        pointers_escape(recovery, value, insn->word);
    bool blits = valueset_is_exact(address) && value->kinds & VALUE_FIRST_HAND &&
                 (address->low == BLITTER_A1_BASE || address->low == BLITTER_A2_BASE);
    for (uint32_t i = 0; i < places.count; i++) {
        const Region *region = recovery_region(recovery, places.at[i]);
        recovery->notes[places.at[i]].stored |= value->kinds & VALUE_FIRST_HAND;
        /* The blitter may put an overlay there. A whole region's is another program. */
        if (blits && recovery->settled && places.at[i] != region->first &&
            !is_stale_target(recovery, value, places.at[i]))
            pointers_touch(recovery, places.at[i], region->end, true, insn->word);
    }
    if (valueset_is_narrow(address) && address->high - address->low <= FEW_CELLS * 4) {
        for (uint32_t offset = 0; offset <= address->high - address->low; offset += 4)
            pointers_remember(recovery, address->low + offset, id, insn->code.dst);
        return;
    }
    Processor *processor = &graph->processors[recovery_region(recovery, insn->word)->chip];
    uint32_t controls = value->kinds & VALUE_AIMED ? value->controls : 0;
    recovery->unsettled |= controls & ~processor->heap_controls;
    processor->heap_controls |= controls;
}

/* An address whose bits are compared, masked or shifted must stay the number that it is. */
static void use_bits(Recovery *recovery, const ValueSet *value, bool escapes, uint32_t by)
{
    WordList places = places_of(recovery, value);
    WordList tables = wordset_list(recovery->graph->table, escapes ? value->tables : 0);
    if (value->kinds & VALUE_FOREIGN && !(value->kinds & VALUE_FIRST_HAND))
        return; /* it has escaped already */
    for (uint32_t i = 0; i < places.count + tables.count; i++)
        words_pin(recovery, i < places.count ? places.at[i] : tables.at[i - places.count],
                  PIN_ALWAYS);
    if (escapes || value->offset_low || value->offset_high)
        pointers_escape(recovery, value, by);
}

/* An instruction's offset from its origin leads to it in the stored bytes too. */
static void patch_by_offset(Recovery *recovery, const ValueSet *base, const ValueSet *label,
                            uint32_t by)
{
    WordList places = places_of(recovery, label);
    for (uint32_t i = 0;
         valueset_is_exact(base) && label->kinds & VALUE_FIRST_HAND && i < places.count; i++) {
        const Word *word = recovery_word(recovery, places.at[i]);
        uint32_t first = recovery_region(recovery, places.at[i])->first;
        if (word->starts && places.at[i] != first && word->insn.op != RISC_MOVEPC &&
            base->low == recovery_word(recovery, first)->address)
            pointers_touch(recovery, places.at[i], places.at[i] + risc_size(word->insn) / 2, true,
                           by);
    }
}

/* A lone nop or jr that is patched is a switch: it may become a jr to anything in reach. */
static void enter_from_switch(Recovery *recovery, uint32_t index)
{
    enum { LONGEST_SWITCH = 4 };
    const Region *region = recovery_region(recovery, index);
    uint32_t first = index, end = index;
    while (first > region->first && index - first <= LONGEST_SWITCH &&
           recovery_word(recovery, first - 1)->written)
        first--;
    while (end - index <= LONGEST_SWITCH && recovery_word(recovery, end)->written)
        end++;
    for (int words = JR_MIN_WORDS; end - first <= LONGEST_SWITCH && words <= JR_MAX_WORDS;
         words++) {
        uint32_t there = graph_word_at(recovery->graph, index, 2 + 2 * words);
        if (there != NO_INDEX && recovery_word(recovery, there)->starts &&
            !recovery_word(recovery, there)->slot) {
            words_keep_distance(recovery, index, 2 + 2 * words, index);
            words_enter(recovery, there);
        }
    }
}

static void compute(Recovery *recovery, Visitor at, const Insn *insn)
{
    const Graph *graph = recovery->graph;
    RiscInsn code = insn->code;
    unsigned effects = risc_info(code)->effects;
    const ValueSet *none = graph_value(graph, VALUE_ID_UNKNOWN);
    const ValueSet *s = effects & EFFECT_RS ? graph_value(graph, at.values->regs[code.src]) : none;
    const ValueSet *d = effects & EFFECT_RD ? graph_value(graph, at.values->regs[code.dst]) : none;
    bool idle = s == d && code.src == code.dst && code.op >= RISC_AND && code.op <= RISC_XOR;
    bool compares =
        code.op == RISC_CMP || code.op == RISC_CMPQ || (code.op == RISC_SUB && s->places);
    if (idle || insn->target != NO_INDEX || !(s->places | d->places | s->tables | d->tables))
        return;
    if (code.op == RISC_SUB)
        patch_by_offset(recovery, s, d, insn->word);
    if (compares || !(code.op <= RISC_SUBQT || effects & EFFECT_MODULO)) {
        use_bits(recovery, s, !compares || insn->writes, insn->word);
        use_bits(recovery, d, !compares || (insn->writes && d->places), insn->word);
        return;
    }
    /* A move pc with a constant added is followed as the word that it makes. */
    Values after = *at.values;
    values_step(graph, &after, insn);
    WordList from = wordset_list(graph->table, d->places ? d->places : s->places);
    const ValueSet *sum = graph_value(graph, after.regs[code.dst]);
    WordList to = wordset_list(graph->table, sum->places ? sum->places : sum->tables);
    if (from.count == 1 && to.count == 1 && from.at[0] != to.at[0])
        words_keep_distance(recovery, from.at[0], 2 * ((int64_t)to.at[0] - from.at[0]), insn->word);
}

void pointers_observe(void *context, Visitor at, const Insn *insn, Effect effect)
{
    Recovery *recovery = context;
    const Graph *graph = recovery->graph;
    unsigned unit = risc_info(insn->code)->unit;
    recovery->in_main = at.vector == NO_INDEX;
    recovery->work++;
    graph_word(graph, insn->word)->may_switch |= effect.may_switch;
    handlers_observe(recovery, at, insn);
    if (effect.may_stop)
        edges_stop(recovery, at, insn, effect.stops);
    /* Whatever is patched in may jump through any register. */
    for (int n = 0; graph_word(graph, insn->word)->written && n < 64; n++)
        if (graph_value(graph, at.values->regs[n])->kinds & VALUE_FIRST_HAND)
            pointers_escape(recovery, graph_value(graph, at.values->regs[n]), insn->word);
    if (graph_word(graph, insn->word)->written && !graph_word(graph, insn->word)->as_data &&
        (unit == UNIT_NOP || insn->code.op == RISC_JR) && !graph_word(graph, insn->word)->slot)
        enter_from_switch(recovery, insn->word);
    if (unit == UNIT_MOVE || !values_may_point(graph, at.values, insn))
        return;
    if (unit == UNIT_ALU || unit == UNIT_DIV) {
        compute(recovery, at, insn);
    } else if (risc_is_access(insn->code)) {
        ValueSet address = values_footprint(graph, at.values, insn).address;
        if (recovery->settled)
            access(recovery, &address, unit == UNIT_STORE, insn->word);
        if (unit == UNIT_STORE)
            store(recovery, at, insn, &address);
    }
}
