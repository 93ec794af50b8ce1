#include "ir/insn.h"

#include "ir/graph.h"

enum { USUAL_MATRIX_WIDTH = 3 };

/* The control registers whose effect is a plain dependence. Any other makes a barrier. */
#define SETTINGS                                                                                   \
    (CONTROL_BIT(CONTROL_MTXC) | CONTROL_BIT(CONTROL_MTXA) | CONTROL_BIT(CONTROL_HIDATA) |         \
     CONTROL_BIT(CONTROL_DIVIDE) | CONTROL_BIT(CONTROL_MACHI))

static uint8_t resource_if(bool applies, unsigned resource)
{
    return (uint8_t)(applies ? resource : 0);
}

static void describe_access(const Graph *graph, const Word *word, Insn *insn)
{
    const Footprint *footprint = &word->footprint;
    const Processor *processor = graph_processor(graph, word->region);
    bool load = risc_info(insn->code)->unit == UNIT_LOAD;
    bool gpu = graph->regions.at[word->region].chip == CHIP_GPU;
    unsigned controls = footprint->controls;
    insn->traits |= load ? INSN_LOAD : INSN_STORE;
    if (footprint->may_be_external)
        insn->traits |= footprint->may_be_local ? INSN_FAR : INSN_FAR | INSN_EXTERNAL;
    if (footprint->is_private || (footprint->plain && !footprint->flag))
        insn->traits |= INSN_PLAIN;
    if (controls & ~SETTINGS)
        insn->traits |= INSN_BARRIER;
    insn->uses |= resource_if(!footprint->is_private, RESOURCE_CHANNEL);

    *(load ? &insn->uses : &insn->changes) |=
        resource_if(controls & (CONTROL_BIT(CONTROL_MTXC) | CONTROL_BIT(CONTROL_MTXA)),
                    RESOURCE_MATRIX) |
        resource_if(controls & CONTROL_BIT(CONTROL_HIDATA),
                    gpu ? RESOURCE_HIDATA : RESOURCE_MODULO) |
        resource_if(controls & CONTROL_BIT(CONTROL_DIVIDE),
                    load ? RESOURCE_REMAINDER : RESOURCE_DIVCTRL) |
        resource_if(controls & CONTROL_BIT(CONTROL_MACHI), RESOURCE_ACCUMULATOR);
    /* Every external load overwrites HIDATA. */
    insn->changes |=
        resource_if(load && processor->uses_hidata && footprint->may_be_external, RESOURCE_HIDATA);
    insn->uses |= resource_if(insn->code.op == RISC_STOREP, RESOURCE_HIDATA);
}

/* The vector is in bank 1, whichever is in use; the matrix is loaded from local RAM. */
static void describe_mmult(const Word *word, Insn *insn)
{
    unsigned registers = word->matrix_width ? (word->matrix_width + 1U) / 2 : 8;
    RegSet vector = 0;
    for (unsigned n = 0; n < registers; n++)
        vector |= (RegSet)1 << (32 + (insn->code.src + n) % 32);
    insn->reads |= regset_seen_from(vector, word->bank);
    insn->traits |= INSN_LOAD;
    insn->uses |= RESOURCE_CHANNEL;
    insn->changes |= RESOURCE_MATRIX;
}

static unsigned describe_sharing(const Graph *graph, const Word *word, Insn *insn)
{
    const Processor *processor = graph_processor(graph, word->region);
    const Handlers *handlers = &processor->handlers;
    if (!word->shared)
        return 0;
    RegSet touched = (insn->reads & regset_seen_from(handlers->writes, word->bank)) |
                     (insn->writes & word->shared);
    insn->traits |= touched ? INSN_SHARED : 0;
    /* In a handler's own bank, the registers that it writes carry signals or are used under a lock.
     */
    BankInUse usual = word->bank == IN_EITHER_BANK && handlers->apart ? IN_BANK_1 : word->bank;
    RegSet ordered = regset_seen_from(handlers->channels, word->bank) |
                     regset_seen_from(handlers->clobbers, usual);
    bool leaves_remainder =
        insn->code.op == RISC_DIV && handlers->divides && processor->reads_remainder;
    insn->changes |= resource_if(touched & ordered || leaves_remainder, RESOURCE_CHANNEL);
    return (insn->reads | insn->writes) & word->shared ? CONTEXT_SHARED : 0;
}

void insn_rewrite(const Graph *graph, Insn *insn, RiscInsn code)
{
    const Word *word = graph_word(graph, insn->word);
    const Processor *processor = graph_processor(graph, word->region);
    const RiscInfo *info = risc_info(code);
    bool accumulates = processor->uses_accumulator, access = risc_is_access(code);
    insn->code = code;
    insn->reads = risc_reads(code);
    insn->writes = risc_writes(code);
    insn->traits &= INSN_SYMBOLIC | INSN_SLOT_NOP | INSN_HELD;
    insn->uses = resource_if(risc_flags_read(code), RESOURCE_FLAGS) |
                 resource_if(accumulates && info->effects & EFFECT_RACC, RESOURCE_ACCUMULATOR) |
                 resource_if(info->effects & EFFECT_MODULO, RESOURCE_MODULO) |
                 resource_if(code.op == RISC_DIV, RESOURCE_DIVCTRL);
    insn->changes = resource_if(accumulates && info->effects & EFFECT_WACC, RESOURCE_ACCUMULATOR) |
                    resource_if(code.op == RISC_DIV, RESOURCE_REMAINDER);
    if (access)
        describe_access(graph, word, insn);
    if (code.op == RISC_MMULT)
        describe_mmult(word, insn);
    if (word->written)
        insn->traits |= INSN_BARRIER;

    unsigned context = describe_sharing(graph, word, insn) | CONTEXT_TAKEN;
    unsigned enables = chip_maps[graph->regions.at[word->region].chip].enables;
    context |= word->footprint.may_be_local ? CONTEXT_LOCAL : 0;
    context |= word->may_switch ? CONTEXT_SWITCHES : 0;
    if (access && word->modes & RUNS_IN_MAIN && ~graph_value(graph, word->d)->ones & enables)
        context |= CONTEXT_DISABLES;
    insn->classes = hazard_classes(code, access ? word->footprint.controls : 0, context);
    insn_set_flags_live(insn, insn->flags_live);
}

void insn_set_flags_live(Insn *insn, unsigned flags)
{
    insn->flags_live = (uint8_t)flags;
    insn->changes = (uint8_t)(insn->changes & ~RESOURCE_FLAGS) |
                    resource_if(flags && insn_sets_flags(insn), RESOURCE_FLAGS);
}

Insn insn_make(const Graph *graph, RiscInsn code, const Insn *model)
{
    Insn insn = *model;
    insn.target = NO_INDEX;
    insn.traits = 0;
    insn_rewrite(graph, &insn, code);
    return insn;
}

Insn insn_from_word(const Graph *graph, uint32_t index)
{
    const Word *word = graph_word(graph, index);
    Insn insn = {.word = index, .target = NO_INDEX, .home = NO_INDEX};
    insn.traits = word->symbolic ? INSN_SYMBOLIC : 0;
    insn.traits |= word->slot && word->insn.op == RISC_NOP ? INSN_SLOT_NOP : 0;
    insn_rewrite(graph, &insn, word->insn);
    const Word *named = word->names == NO_INDEX ? NULL : graph_word(graph, word->names);
    if (named && named->starts && named->leader)
        insn.target = named->block;
    return insn;
}

PipelineOp insn_timed(const Graph *graph, const Insn *insn, uint32_t address)
{
    PipelineOp op = {.insn = insn->code, .address = address, .following = RISC_NOP_WORD};
    if (!(insn->traits & INSN_ACCESS))
        return op;
    const Word *word = graph_word(graph, insn->word);
    const ValueSet *target = &word->footprint.address;
    op.matrix_width = word->matrix_width ? word->matrix_width : USUAL_MATRIX_WIDTH;
    op.external = insn_is_timed_external(insn);
    /* An unknown address gets a page by the source's base or index register, so that renaming keeps
     * the page. */
    op.has_target = true;
    op.target =
        target->high - target->low < MAIN_RAM_END && target->low <= target->high
            ? target->low & ADDRESS_MASK
            : MAIN_RAM_END - (1 + (risc_has_fixed_offset(word->insn) ? risc_base(word->insn)
                                                                     : 32U + word->insn.src)) *
                                 DRAM_PAGE_BYTES;
    return op;
}

bool insn_is_pure(const Insn *insn)
{
    return !(insn->traits & (INSN_ACCESS | INSN_BARRIER | INSN_SHARED)) &&
           !(insn->changes & ~RESOURCE_FLAGS) && !insn_is_jump(insn) && !insn_is_glued(insn) &&
           insn->code.op != RISC_RESMAC;
}

bool insn_same(const Insn *a, const Insn *b)
{
    if (risc_encode(a->code) != risc_encode(b->code) || a->target != b->target ||
        a->changes != b->changes || insn_is_pc_relative(a))
        return false;
    return a->target != NO_INDEX ||
           (a->code.immediate == b->code.immediate && a->traits == b->traits &&
            (a->word == b->word || !(a->traits & (INSN_SYMBOLIC | INSN_ACCESS))));
}
