/* Basic induction variables, and the trips of the loops that one of them counts. */
#include "ir/dataflow.h"
#include "ir/loops.h"
#include "ir/values.h"
#include "isa/alu.h"

enum { MOST_TRIPS = 1 << 20, MOST_TRIED = 4096, LONGEST_PASS = 1024 };

#define ALL_REGISTERS (~(RegSet)0)

static RegSet writes_of(const Graph *graph, const BasicBlock *block)
{
    RegSet writes = block->shared;
    VEC_EACH(const Insn, insn, block->insns) {
        const Word *word = graph_word(graph, insn->word);
        writes |= word->may_switch || word->written ? ALL_REGISTERS : insn->writes;
    }
    return writes;
}

/* What may be written from a block on, until its routine returns. */
static void visit_callee(Dataflow *dataflow, uint32_t index)
{
    const BasicBlock *block = graph_block(dataflow->graph, index);
    RegSet *clobbers = dataflow->problem, writes = writes_of(dataflow->graph, block);
    bool returns = false;
    VEC_EACH(const Edge, edge, block->out) {
        returns |= edge->kind == GOES_BY_RETURN;
        writes |= edge->kind == GOES_BY_RETURN ? 0 : clobbers[edge->to];
    }
    writes |= block->leaves && !returns ? ALL_REGISTERS : 0;
    writes |= block->resume == NO_INDEX ? 0 : clobbers[block->resume];
    if (writes == clobbers[index])
        return;
    clobbers[index] = writes;
    dataflow_request_dependents(dataflow, index);
    for (uint32_t above = block->prev; above != NO_INDEX;) { /* the call that resumes here */
        const BasicBlock *call = graph_block(dataflow->graph, above);
        if (call->resume == index)
            dataflow_request_block(dataflow, above);
        above = block_jump(call) == NO_INDEX && !call->in.count ? call->prev : NO_INDEX;
    }
}

/* The constant that an instruction adds to its register, or 0. */
static int32_t step_of(const Insn *insn)
{
    RiscOp op = insn->code.op;
    if (insn->traits & INSN_SYMBOLIC || insn->target != NO_INDEX)
        return 0;
    return op == RISC_ADDQ || op == RISC_ADDQT   ? risc_quick(insn->code)
           : op == RISC_SUBQ || op == RISC_SUBQT ? -risc_quick(insn->code)
                                                 : 0;
}

/* The loops inside it have been summarized, and `written` holds what they write. */
static void summarize(const Graph *graph, uint32_t index, const RegSet *clobbers, Induction *steps)
{
    Loop *loop = &graph->loops.at[index];
    RegSet stepped = 0;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        const BasicBlock *block = graph_block(graph, loop->blocks.at[i]);
        if (block->loop != index)
            break;
        VEC_EACH(const Insn, insn, block->insns) {
            int32_t step = step_of(insn);
            Induction *induction = &steps[insn->code.dst];
            *(step ? &stepped : &loop->written) |= insn->writes;
            *(step < 0 ? &induction->down : &induction->up) += step;
            induction->stride |= (uint32_t)step;
            if (induction->up - induction->down > LONGEST_PASS)
                loop->written |= insn->writes;
        }
        loop->called |= block->shared;
        if (writes_of(graph, block) == ALL_REGISTERS || (block->entry && i) ||
            (block->leaves && block->resume != NO_INDEX))
            loop->called = ALL_REGISTERS;
        VEC_EACH(const Edge, edge, block->out)
            loop->called |= edge->kind == GOES_BY_CALL ? clobbers[edge->to] : 0;
    }
    for (int n = 0; n < 32; n++)
        steps[n].stride &= -steps[n].stride;
    loop->written |= loop->called;
    loop->stepped = loop->irreducible ? 0 : stepped & ~loop->written;
    loop->written |= stepped;
    if (loop->parent != NO_INDEX) {
        graph->loops.at[loop->parent].written |= loop->written;
        graph->loops.at[loop->parent].called |= loop->called;
    }
}

/* The test that closes a loop: its counter is `first` there on the first pass. */
typedef struct {
    RiscInsn compare; /* a cmp of s with d */
    bool counter_is_d;
    uint32_t first, step, limit;
    unsigned condition;
} Test;

static uint32_t count_passes(Test test)
{
    enum { NOT_ZERO = 1 };
    if (test.condition == NOT_ZERO) {
        int64_t distance = (int32_t)(test.limit - test.first), step = (int32_t)test.step;
        bool meets = distance % step == 0 && distance / step >= 0 && distance / step < MOST_TRIPS;
        return meets ? (uint32_t)(distance / step) + 1 : 0;
    }
    for (uint32_t passes = 1, counter = test.first; passes <= MOST_TRIED; passes++) {
        AluInput input = {.s = test.counter_is_d ? test.limit : counter,
                          .d = test.counter_is_d ? counter : test.limit};
        if (!risc_condition_holds(test.condition, alu_compute(test.compare, input).flags))
            return passes;
        counter += test.step;
    }
    return 0;
}

/* The one value that a register has on every way into a loop. */
static const ValueSet *value_on_entry(const Graph *graph, uint32_t index, unsigned reg)
{
    const BasicBlock *head = graph_block(graph, graph->loops.at[index].head);
    ValueId id = VALUE_ID_UNKNOWN;
    bool any = false;
    VEC_EACH(const uint32_t, from, head->in) {
        const BasicBlock *above = graph_block(graph, *from);
        if (graph_loop_has(graph, index, *from))
            continue;
        ValueId brought = values_before(graph, *from, above->insns.count).regs[reg];
        id = any ? valuetable_join(graph->table, id, brought, false) : brought;
        any = true;
    }
    return graph_value(graph, head->entry ? VALUE_ID_UNKNOWN : id);
}

/* The steps of a register that come in front of `end` in the latch, and all of them. Only the head
 * and the latch are sure to run on every pass. */
static bool sum_steps(const Graph *graph, const Loop *loop, unsigned reg, uint32_t end, Test *test)
{
    uint32_t blocks[] = {loop->head, loop->latches.at[0]}, count = 0;
    for (int k = blocks[0] == blocks[1]; k < 2; k++) {
        const BasicBlock *block = graph_block(graph, blocks[k]);
        for (uint32_t i = 0; i < block->insns.count; i++) {
            const Insn *insn = &block->insns.at[i];
            uint32_t step = insn->code.dst == reg ? (uint32_t)step_of(insn) : 0;
            test->first += !k || i < end ? step : 0;
            test->step += step;
            count += (uint32_t)((int32_t)step < 0 ? -step : step);
        }
    }
    return test->step && count == (uint32_t)(loop->steps[reg].up - loop->steps[reg].down);
}

static void count_trips(const Graph *graph, uint32_t index)
{
    Loop *loop = &graph->loops.at[index];
    const BasicBlock *latch = graph_block(graph, loop->latches.at[0]);
    if (loop->latches.count != 1 || latch->loop != index || !block_fall(latch) ||
        !block_taken(latch) || block_taken(latch)->to != loop->head ||
        block_fall(latch)->to == loop->head)
        return;
    uint32_t at = block_jump(latch);
    Test test = {.compare = {RISC_CMP, 0, 1, 0}, .condition = latch->insns.at[at].code.dst};
    while (at && !insn_sets_flags(&latch->insns.at[--at]) &&
           !(latch->insns.at[at].traits & INSN_BARRIER))
        continue;
    RiscInsn code = latch->insns.at[at].code;
    bool two_registers = code.op == RISC_CMP;
    if ((!two_registers && code.op != RISC_SUBQ && code.op != RISC_CMPQ) ||
        latch->insns.at[at].traits & INSN_SYMBOLIC)
        return;
    test.counter_is_d = !two_registers || loop->stepped >> code.dst & 1;
    unsigned counter = test.counter_is_d ? code.dst : code.src;
    if (!(loop->stepped >> counter & 1))
        return;
    ValueSet limit = valueset_number(CHIP_GPU, (uint32_t)risc_quick(code));
    if (two_registers)
        limit = *graph_value(graph, values_before(graph, loop->latches.at[0], at)
                                        .regs[test.counter_is_d ? code.src : code.dst]);
    const ValueSet *start = value_on_entry(graph, index, counter);
    loop->start = test.first = start->low;
    test.limit = limit.low;
    if (!valueset_is_exact(start) || !valueset_is_exact(&limit) ||
        !sum_steps(graph, loop, counter, at, &test))
        return;
    loop->trips = count_passes(test);
    loop->symbolic = (start->kinds | limit.kinds) & VALUE_SYMBOLIC;
    loop->counter = (uint8_t)counter;
}

void loops_count(Graph *graph)
{
    Arena scratch = arena_scratch(graph->arena);
    RegSet *clobbers = ARENA_NEW(&scratch, RegSet, graph->blocks.count);
    Dataflow dataflow = {.arena = &scratch,
                         .visit = visit_callee,
                         .problem = clobbers,
                         .graph = graph,
                         .backward = true};
    if (graph->loops.count)
        dataflow_request_all(&dataflow);
    dataflow_solve(&dataflow);
    for (uint32_t index = graph->loops.count; index-- > 0;) {
        Loop *loop = &graph->loops.at[index];
        Induction steps[32] = {0};
        summarize(graph, index, clobbers, steps);
        loop->steps = steps;
        count_trips(graph, index);
        loop->steps = loop->trips ? arena_copy(graph->arena, steps, sizeof steps) : NULL;
    }
    arena_free(&scratch);
}
