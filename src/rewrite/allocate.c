/* Allocates a basic block's registers anew, as linear scan does (Poletto and Sarkar, 1999), with
 * all its moves taken out. Each value is made where the block's end wants it, if that register is
 * free by then. This finds the rotation of an unrolled delay line, which no one move gives away. */
#include "base/bits.h"
#include "ir/liveness.h"
#include "rewrite/place.h"

enum { REGISTERS = 32, NOWHERE = REGISTERS };

/* The first 32 are those that the block finds; then there is one for each instruction. */
typedef struct {
    uint32_t last;   /* the instruction that reads it last; the count if the block's end does */
    uint32_t wanted; /* the registers in which it, or what is made of it in place, must end up */
    uint32_t s, d;   /* the values that its instruction reads, or NO_INDEX */
} Value;

typedef struct {
    const Graph *graph;
    const Insn *insns;
    uint32_t count, open; /* the registers that may be given other values */
    Value *values;
    uint32_t held[REGISTERS], final[REGISTERS];
    Arena *arena;
    InsnList made;
} Allocation;

static bool is_copy(const Allocation *allocation, const Insn *insn)
{
    RiscInsn source = graph_word(allocation->graph, insn->word)->insn; /* it may be a guard */
    return insn->code.op == RISC_MOVE && source.src != source.dst && insn_is_pure(insn) &&
           !((insn->reads | insn->writes) & ~(RegSet)allocation->open);
}

static uint32_t read_value(Allocation *allocation, bool reads, unsigned reg, uint32_t by)
{
    if (!reads || !(allocation->open >> reg & 1))
        return NO_INDEX;
    allocation->values[allocation->final[reg]].last = by;
    return allocation->final[reg];
}

static void number_values(Allocation *allocation, uint32_t live_out)
{
    Value *values = allocation->values;
    for (uint32_t reg = 0; reg < REGISTERS; reg++)
        allocation->held[reg] = allocation->final[reg] = reg;
    for (uint32_t i = 0; i < allocation->count; i++) {
        const Insn *insn = &allocation->insns[i];
        unsigned effects = risc_info(insn->code)->effects;
        Value *value = &values[REGISTERS + i];
        if (is_copy(allocation, insn)) {
            allocation->final[insn->code.dst] = allocation->final[insn->code.src];
            continue;
        }
        value->s = read_value(allocation, effects & EFFECT_RS && !(effects & EFFECT_OTHER_S),
                              insn->code.src, i + 1);
        value->d = read_value(allocation, effects & EFFECT_RD, insn->code.dst, i + 1);
        if (insn->writes & allocation->open)
            allocation->final[insn->code.dst] = REGISTERS + i;
    }
    for (uint32_t reg = 0; reg < REGISTERS; reg++) {
        if (live_out >> reg & 1) {
            values[allocation->final[reg]].last = UINT32_MAX;
            values[allocation->final[reg]].wanted |= 1U << reg;
        } else {
            allocation->final[reg] = NO_INDEX;
        }
    }
    for (uint32_t i = allocation->count; i-- > 0;) {
        const Value *value = &values[REGISTERS + i];
        if (!is_copy(allocation, &allocation->insns[i]) && value->d != NO_INDEX &&
            values[value->d].last == i + 1)
            values[value->d].wanted = value->wanted;
    }
}

static uint8_t holder_of(const Allocation *allocation, uint32_t value)
{
    uint8_t reg = 0;
    while (reg < REGISTERS && allocation->held[reg] != value)
        reg++;
    return reg;
}

/* A register whose value is dead behind `done` instructions: a wanted one, or else one that nothing
 * will want, and the source's own if that will do. */
static uint8_t choose(const Allocation *allocation, uint32_t done, uint32_t wanted, unsigned own)
{
    uint32_t free = 0, spare = 0;
    for (uint32_t reg = 0; reg < REGISTERS; reg++) {
        free |= (uint32_t)(allocation->values[allocation->held[reg]].last <= done) << reg;
        spare |= (uint32_t)(allocation->final[reg] == NO_INDEX) << reg;
    }
    free &= allocation->open;
    uint32_t best = free & wanted ? free & wanted : free & spare ? free & spare : free;
    return (uint8_t)(best >> own & 1 ? own : best ? bits_lowest(best) : NOWHERE);
}

static void copy(Allocation *allocation, uint8_t from, uint8_t to, const Insn *model)
{
    VEC_PUSH(allocation->arena, allocation->made,
             insn_make(allocation->graph, (RiscInsn){RISC_MOVE, from, to, 0}, model));
    allocation->held[to] = allocation->held[from];
}

static bool assign(Allocation *allocation, uint32_t i, const Insn *model)
{
    Insn insn = allocation->insns[i];
    const Value *value = &allocation->values[REGISTERS + i];
    RiscInsn code = insn.code;
    bool writes = insn.writes & allocation->open;
    code.src = value->s == NO_INDEX ? code.src : holder_of(allocation, value->s);
    code.dst = value->d == NO_INDEX ? code.dst : holder_of(allocation, value->d);
    if (writes && (value->d == NO_INDEX || allocation->values[value->d].last > i + 1)) {
        uint8_t reg = choose(allocation, i + (value->d == NO_INDEX), value->wanted, insn.code.dst);
        if (reg == NOWHERE)
            return false;
        if (value->d != NO_INDEX)
            copy(allocation, code.dst, reg, model);
        code.dst = reg;
    }
    if (writes)
        allocation->held[code.dst] = REGISTERS + i;
    insn_rewrite(allocation->graph, &insn, code);
    VEC_PUSH(allocation->arena, allocation->made, insn);
    return true;
}

/* Moves what is not where it must end up. Returns false if that would take an exchange. */
static bool put_in_place(Allocation *allocation, const Insn *model)
{
    for (;;) {
        uint32_t wrong = 0, needed = 0;
        for (uint32_t reg = 0; reg < REGISTERS; reg++) {
            if (allocation->final[reg] != NO_INDEX &&
                allocation->held[reg] != allocation->final[reg]) {
                wrong |= 1U << reg;
                needed |= 1U << holder_of(allocation, allocation->final[reg]);
            }
        }
        if (!(wrong & ~needed))
            return !wrong;
        uint8_t to = (uint8_t)bits_lowest(wrong & ~needed);
        copy(allocation, holder_of(allocation, allocation->final[to]), to, model);
    }
}

bool allocate_block(Editor *editor, Place place)
{
    const Graph *graph = editor->graph;
    const BasicBlock *block = editor_block(editor, place.block);
    Arena scratch = arena_scratch(editor->arena);
    Allocation allocation = {graph, block->insns.at,
                             block_jump(block) == NO_INDEX ? block->insns.count : block_jump(block),
                             (uint32_t)liveness_allocatable(graph, block), .arena = &scratch};
    const Insn *model = NULL;
    uint32_t copies = 0;
    VEC_EACH(const Insn, insn, block->insns) {
        if (insn->traits & INSN_BARRIER || insn->code.op == RISC_MMULT || insn_is_pc_relative(insn))
            return false;
        allocation.open &=
            risc_is_indexed(insn->code) ? ~(1U << risc_base(insn->code)) : UINT32_MAX;
    }
    for (const Insn *insn = allocation.insns; insn < allocation.insns + allocation.count; insn++) {
        copies += is_copy(&allocation, insn);
        model = is_copy(&allocation, insn) ? insn : model;
    }
    if (copies < 2 || !editor_allows(editor, RULE_COALESCE_COPY, block) ||
        !editor_allows(editor, RULE_RENAME, block))
        return false;
    allocation.values = ARENA_NEW(&scratch, Value, REGISTERS + allocation.count);
    number_values(&allocation,
                  (uint32_t)liveness_before(graph, block, allocation.count).regs & allocation.open);
    bool fits = true;
    for (uint32_t i = 0; fits && i < allocation.count; i++)
        fits = is_copy(&allocation, &allocation.insns[i]) || assign(&allocation, i, model);
    fits = fits && put_in_place(&allocation, model) && allocation.made.count < allocation.count;
    if (fits) {
        uint32_t word = model->word;
        BasicBlock *edited = place_edit(editor, place.block);
        for (uint32_t i = allocation.count; i-- > allocation.made.count;)
            graph_remove_insn(edited, i);
        for (uint32_t i = 0; i < allocation.made.count; i++)
            edited->insns.at[i] = allocation.made.at[i];
        fits = place_commit(editor, place.block, RULE_COALESCE_COPY, word);
    }
    arena_free(&scratch);
    return fits;
}
