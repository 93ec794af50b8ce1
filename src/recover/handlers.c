/* Whether interrupts can be on, where their handlers are, and which registers those use. */
#include <string.h>

#include "base/bits.h"
#include "ir/dataflow.h"
#include "recover/recovery.h"

#define BANK_0_REGISTERS ((RegSet)UINT32_MAX)
#define ENTRY_REGISTERS ((RegSet)3 << 30) /* entering a handler uses r30 and r31 */
#define STACK_POINTER ((RegSet)1 << 31)

static uint32_t enable_bit(uint32_t vector)
{
    return vector < 5 ? 0x10U << vector : 0x10000;
}

/* The word at a vector, if the region holds it. */
static uint32_t vector_word(const Graph *graph, const Region *region, uint32_t vector)
{
    const ChipMap *map = &chip_maps[region->chip];
    int64_t offset =
        (int64_t)(map->ram + vector * VECTOR_BYTES) - graph_word(graph, region->first)->address;
    uint32_t word = graph_word_at(graph, region->first, offset);
    return region->floating || word == region->end ? NO_INDEX : word;
}

static bool is_empty_slot(const Graph *graph, uint32_t word)
{
    uint32_t nops = 0;
    while (nops < VECTOR_BYTES / 2 && word_is_nop(graph_word(graph, word + nops)))
        nops++;
    return nops == VECTOR_BYTES / 2;
}

static bool always_jumps(const Graph *graph, uint32_t word)
{
    const Word *at = graph_word(graph, word);
    return at->starts && risc_is_jump(at->insn) && at->insn.dst == CONDITION_ALWAYS;
}

/* Whether a vector has code of its own: none runs into it from above, padding aside. */
static bool stands_apart(const Graph *graph, const Region *region, uint32_t word)
{
    uint32_t above = word;
    if (!graph_word(graph, word)->starts || is_empty_slot(graph, word))
        return false;
    while (above > region->first && word_is_nop(graph_word(graph, above - 1)))
        above--;
    return above == region->first || !graph_word(graph, above - 1)->code || word - above > 2 ||
           (above < word && always_jumps(graph, above - 1)) ||
           (above - 1 > region->first && always_jumps(graph, above - 2));
}

static uint32_t host_enables(const Program *program, Chip chip)
{
    uint32_t flags = 0;
    VEC_EACH(const HostInsn, insn, program->host) {
        const HostOperand *value = &insn->operands[0], *place = &insn->operands[1];
        bool sets = strcmp(insn->mnemonic, "move") == 0 || strncmp(insn->mnemonic, "or", 2) == 0;
        if (sets && insn->size == 4 && value->mode == EA_IMMEDIATE && place->mode == EA_LONG &&
            place->value == chip_maps[chip].control + CONTROL_FLAGS)
            flags |= value->value;
    }
    return flags & chip_maps[chip].enables;
}

void handlers_guess(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    bool pops[CHIP_COUNT] = {false};
    for (Chip chip = 0; chip < CHIP_COUNT; chip++)
        recovery->host_enables[chip] = host_enables(graph->program, chip);
    VEC_EACH(const Word, word, graph->words)
        pops[graph_chip(graph, word->region)] |=
            word->starts && word->insn.op == RISC_LOAD && word->insn.src == 31;
    VEC_EACH(const Region, region, graph->regions) {
        for (uint32_t vector = 0; pops[region->chip] && vector < chip_maps[region->chip].vectors;
             vector++) {
            uint32_t word = vector_word(graph, region, vector);
            if (word != NO_INDEX && stands_apart(graph, region, word))
                graph_word(graph, word)->handler = graph_word(graph, word)->leader = true;
        }
    }
}

static void observe_flags_store(Recovery *recovery, Visitor at, const Insn *insn, Chip chip)
{
    const Graph *graph = recovery->graph;
    Footprint footprint = values_footprint(graph, at.values, insn);
    const ValueSet *value = graph_value(graph, at.values->regs[insn->code.dst]);
    Survey *survey = &recovery->surveys[chip];
    Processor *processor = &recovery->graph->processors[chip];
    if (!(footprint.controls & CONTROL_BIT(CONTROL_FLAGS)))
        return;
    uint32_t enables = chip_maps[chip].enables;
    bool sure = valueset_is_exact(&footprint.address) || value->flag_bits;
    survey->enables |=
        sure || footprint.controls == CONTROL_BIT(CONTROL_FLAGS) ? value->ones & enables : 0;
    survey->may_enable |= sure && at.values->modes & RUNS_IN_MAIN &&
                          ~value->zeros & ~value->flag_bits & ~value->ones & enables;
    if (sure && at.vector == NO_INDEX && ~value->zeros & enables)
        recovery->selected[chip] |= (value->zeros & FLAGS_REGPAGE ? 1 << IN_BANK_0 : 0) |
                                    (value->ones & FLAGS_REGPAGE ? 1 << IN_BANK_1 : 0);
    recovery->unsettled |= !processor->switches_banks;
    processor->switches_banks = true;
}

/* A handler may find a value in these registers. */
static void expose(Recovery *recovery, ValueId id, RegSet registers, uint32_t by)
{
    Chip chip = recovery_region(recovery, by)->chip;
    Processor *processor = &recovery->graph->processors[chip];
    const ValueSet *value = graph_value(recovery->graph, id);
    if (value->kinds & VALUE_FIRST_HAND && bits_lowest(registers) % 32 != 31)
        pointers_escape(recovery, value, by);
    if (!value->places || value->kinds & VALUE_LOADED || value->offset_low != value->offset_high)
        recovery->surveys[chip].loose |= registers;
    for (RegSet left = registers & ~STACK_POINTER; left; left &= left - 1) {
        unsigned n = bits_lowest(left);
        recovery->handed_on |= pointers_pass_on(recovery, &processor->to_handler[n], id, n % 32,
                                                processor->handlers.dispatches >> n & 1);
    }
}

static bool selects_only_bank_1(const Recovery *recovery, Chip chip)
{
    return recovery->selected[chip] == 1 << IN_BANK_1;
}

void handlers_observe(Recovery *recovery, Visitor at, const Insn *insn)
{
    Graph *graph = recovery->graph;
    Chip chip = recovery_region(recovery, insn->word)->chip;
    Processor *processor = &graph->processors[chip];
    Survey *survey = &recovery->surveys[chip];
    const Values *values = at.values;
    if (risc_info(insn->code)->unit == UNIT_STORE && values_may_point(graph, values, insn))
        observe_flags_store(recovery, at, insn, chip);
    if (values->modes & RUNS_IN_HANDLER) {
        BankInUse bank = values->bank;
        survey->abandons |= insn->code.op == RISC_STORE && insn->code.src == 31 &&
                            !(values->defined & STACK_POINTER) &&
                            graph_value(graph, values->regs[insn->code.dst])->places;
        RegSet reads = graph_word(graph, insn->word)->written ? ~(RegSet)0 : insn->reads;
        survey->reads |= regset_seen_from(reads & ~values->defined, bank);
        survey->writes |= regset_seen_from(reads == ~(RegSet)0 ? reads : insn->writes, bank);
    }
    /* A handler may find whatever was ever written to a register that it reads. Code that the
     * source only ever runs in bank 1 is taken to hand it a pointer by moveta alone. */
    bool usual = values->bank == IN_EITHER_BANK && !values->unselected &&
                 values->modes == RUNS_IN_MAIN && selects_only_bank_1(recovery, chip);
    RegSet seen = regset_seen_from(insn->writes, usual ? IN_BANK_1 : values->bank) &
                  processor->handlers.reads;
    if (values->modes == RUNS_IN_HANDLER) /* of the others, only what it leaves behind counts */
        seen &= processor->handlers.dispatches;
    if (!seen)
        return;
    Values after = *values;
    values_step(graph, &after, insn);
    expose(recovery, after.regs[insn->code.dst + (insn->writes >> 32 ? 32 : 0)], seen, insn->word);
}

/* The register that a block's jump takes its target from, by way of any moves. */
static RegSet source_of_target(const BasicBlock *block)
{
    RegSet reg = block->insns.at[block_jump(block)].reads;
    for (const Insn *insn = &block->insns.at[block_jump(block)]; insn-- > block->insns.at;)
        if (insn->writes & reg)
            reg = insn->code.op == RISC_MOVE ? insn->reads : 0;
    return reg;
}

static void leave_handler(Survey *survey, const BasicBlock *block, const Values *values,
                          BlockEnd end)
{
    RegSet reg = end.target && !(end.target->kinds & VALUE_LOADED) && values->bank == IN_BANK_0
                     ? source_of_target(block)
                     : 0;
    survey->leaves = true;
    survey->dispatches |= reg & ~values->defined;
    survey->strays |= !(reg & ~values->defined);
}

/* Whether a register that a handler jumps through as it finds it may hold no known label. */
static bool dispatches_loosely(const Recovery *recovery, Chip chip)
{
    const Graph *graph = recovery->graph;
    const Processor *processor = &graph->processors[chip];
    bool loosely = processor->handlers.dispatches & recovery->surveys[chip].loose;
    for (RegSet left = processor->handlers.dispatches; left; left &= left - 1)
        loosely |= !graph_value(graph, processor->to_handler[bits_lowest(left)])->places;
    return loosely;
}

void handlers_end_block(Recovery *recovery, Visitor at, BlockEnd end)
{
    Graph *graph = recovery->graph;
    const BasicBlock *block = graph_block(graph, at.block);
    Chip chip = graph_chip(graph, block->region);
    Processor *processor = &graph->processors[chip];
    Survey *survey = &recovery->surveys[chip];
    bool ends = block->leaves || end.stopped || at.values->modes & RUNS_IN_MAIN;
    recovery->notes[block->label].handled = true;
    const Handlers *handlers = &processor->handlers;
    RegSet kept = ends ? handlers->reads & handlers->writes & ~handlers->dispatches : 0;
    for (unsigned swap = at.values->bank == IN_BANK_1 ? 32 : 0; kept; kept &= kept - 1)
        expose(recovery, at.values->regs[bits_lowest(kept) ^ swap], kept & -kept, block->label);
    if (!block->resumes) {
        recovery->notes[block->label].exits |= ends;
        survey->abandons |= end.stopped && at.values->modes == RUNS_IN_HANDLER;
        if (block->leaves && at.values->modes & RUNS_IN_HANDLER)
            leave_handler(survey, block, at.values, end);
        return;
    }
    survey->returns |= 1U << at.vector;
    /* The store that ends it has mixed the banks, so a register may be meant in either. */
    for (unsigned n = 0; n < 64; n++) {
        const ValueSet *value = graph_value(graph, at.values->regs[n]);
        if (!(processor->handlers.channels >> n & 1) || n == 31)
            continue;
        if (value->kinds & VALUE_FIRST_HAND)
            pointers_escape(recovery, value, block->label);
        recovery->unsettled |= pointers_pass_on(recovery, &processor->from_handler[n],
                                                at.values->regs[n], n % 32, false);
    }
}

static bool has_hint(const Program *program)
{
    VEC_EACH(const Hint, hint, program->hints)
        if (hint->kind == HINT_INTERRUPTS)
            return true;
    return false;
}

/* Main code that started here would return from an interrupt that it is not in. */
static bool mark_vectored(Graph *graph, const Region *region, uint32_t word)
{
    bool fresh = !graph_word(graph, word)->handler_only;
    do
        graph_word(graph, word)->handler_only = true;
    while (word-- > region->first && word_is_nop(graph_word(graph, word)) &&
           !graph_word(graph, word)->slot);
    return fresh;
}

/* Decides about one vector in each region. Returns whether a handler was taken on or given up. */
static bool conclude_vector(Recovery *recovery, Chip chip, uint32_t vector, Handlers *found)
{
    Graph *graph = recovery->graph;
    const Survey *survey = &recovery->surveys[chip];
    bool enabled = survey->enables & enable_bit(vector), changed = false, shown = false;
    VEC_EACH(const Region, region, graph->regions) {
        uint32_t index = region->chip == chip ? vector_word(graph, region, vector) : NO_INDEX;
        if (index == NO_INDEX)
            continue;
        Word *word = graph_word(graph, index);
        bool patched = false;
        for (uint32_t n = index; n < index + VECTOR_BYTES / 2 && n < region->end; n++)
            patched |= recovery->notes[n].written;
        /* Vector 0 is the origin too: unless its code returns or is asked for, it is no handler. */
        bool likely = (word->handler && survey->returns >> vector & 1) ||
                      (vector && survey->may_enable && stands_apart(graph, region, index));
        bool handler = word->starts && (enabled || likely || recovery->notes[index].confirmed);
        recovery->notes[index].confirmed = handler;
        changed |= handler != word->handler;
        word->handler = handler;
        if (handler)
            words_lead(recovery, index);
        if (handler && enabled && survey->returns >> vector & 1)
            changed |= mark_vectored(graph, region, index);
        shown |= handler && !patched;
        found->on |= handler;
        found->unseen |= handler && patched;
    }
    found->unseen |= enabled && !shown;
    return changed;
}

enum { MAY_RETURN = 1, MAY_EXIT = 2 };

typedef struct {
    const Recovery *recovery;
    uint8_t *ends; /* for each block, how a handler may end from there on */
} Endings;

static void visit_ending(Dataflow *dataflow, uint32_t index)
{
    const Endings *endings = dataflow->problem;
    const BasicBlock *block = graph_block(dataflow->graph, index);
    const Note *note = &endings->recovery->notes[block->label];
    bool exits = note->handled ? note->exits : block->leaves || !block_is_all_nops(block);
    unsigned ends = (block->resumes ? MAY_RETURN : 0) | (exits ? MAY_EXIT : 0);
    VEC_EACH(const Edge, edge, block->out)
        ends |= endings->ends[edge->to];
    if (ends != endings->ends[index])
        dataflow_request_dependents(dataflow, index);
    endings->ends[index] = (uint8_t)ends;
}

/* Finds the entries from which a handler can only return. */
static bool find_continuations(Recovery *recovery, Chip chip)
{
    Graph *graph = recovery->graph;
    Endings endings = {recovery, ARENA_NEW(recovery->arena, uint8_t, graph->blocks.count)};
    Dataflow dataflow = {.arena = recovery->arena,
                         .visit = visit_ending,
                         .problem = &endings,
                         .graph = graph,
                         .backward = true};
    bool found = false;
    dataflow_request_all(&dataflow);
    dataflow_solve(&dataflow);
    for (uint32_t index = 0; index < graph->blocks.count; index++) {
        const BasicBlock *block = graph_block(graph, index);
        Word *label = graph_word(graph, block->label);
        bool origin = label->handler && !graph_vector(graph, block->label);
        if (label->entry && !origin && !label->handler_only && endings.ends[index] == MAY_RETURN &&
            graph_chip(graph, block->region) == chip)
            found = label->handler_only = true;
    }
    return found;
}

static bool conclude(Recovery *recovery, Chip chip)
{
    Survey *survey = &recovery->surveys[chip];
    Handlers *known = &recovery->graph->processors[chip].handlers, found = *known;
    bool changed = false;
    survey->enables |= recovery->host_enables[chip];
    for (uint32_t vector = 0; vector < chip_maps[chip].vectors; vector++)
        changed |= conclude_vector(recovery, chip, vector, &found);
    if (changed || (found.on && find_continuations(recovery, chip)))
        return true; /* the survey was of other handlers, or took them for main code too */
    found.enables |= survey->enables;
    found.apart = selects_only_bank_1(recovery, chip);
    found.unseen |= has_hint(recovery->graph->program) || (survey->may_enable && !found.on);
    found.on |= found.unseen;
    found.strays |= found.on && (survey->strays || dispatches_loosely(recovery, chip));
    if (found.on) {
        found.dispatches |= survey->dispatches;
        /* Some entry may go on with the registers of the code that was interrupted. */
        RegSet handed =
            survey->abandons ? regset_seen_from(recovery->entry_reads[chip], IN_EITHER_BANK) : 0;
        found.reads |= survey->reads | handed | STACK_POINTER;
        found.writes |= survey->writes | ENTRY_REGISTERS |
                        (survey->leaves || found.unseen ? BANK_0_REGISTERS : 0);
        found.clobbers |= survey->writes;
        found.channels |= found.reads | survey->outputs;
    }
    changed = found.on != known->on || found.strays != known->strays ||
              found.reads != known->reads || found.writes != known->writes ||
              found.channels != known->channels || found.dispatches != known->dispatches;
    *known = found;
    return changed;
}

/* A result that a handler does not read itself is meant for the main code. */
static void find_outputs(Recovery *recovery, uint32_t index, const RegSet *exposed)
{
    const Graph *graph = recovery->graph;
    const BasicBlock *block = graph_block(graph, index);
    const Values *values = graph->values.at[index];
    RegSet read = 0, outputs = 0;
    if (!(values->modes & RUNS_IN_HANDLER))
        return;
    VEC_EACH(const Edge, edge, block->out)
        read |= exposed[edge->to];
    for (uint32_t i = block->insns.count; i-- > 0;) {
        outputs |= block->insns.at[i].writes & ~read;
        read = (read & ~block->insns.at[i].writes) | block->insns.at[i].reads;
    }
    recovery->surveys[graph_chip(graph, block->region)].outputs |=
        regset_seen_from(outputs, values->bank);
}

bool handlers_conclude(Recovery *recovery, const RegSet *exposed)
{
    bool changed = false;
    for (uint32_t index = 0; index < recovery->graph->blocks.count; index++)
        find_outputs(recovery, index, exposed);
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        changed |= conclude(recovery, (Chip)chip);
    return changed;
}
