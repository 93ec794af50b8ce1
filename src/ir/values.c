/* Runs the program on value sets until nothing more is learned. A node is a basic block in one
 * calling context. */
#include "ir/values.h"

#include <string.h>

#include "base/bits.h"
#include "base/bytes.h"
#include "base/search.h"
#include "ir/dataflow.h"

enum {
    WIDEN_AFTER = 2,     /* changes that come to a node from behind */
    MOST_DEPTH = 6,      /* of the calls that are told apart */
    NODES_PER_BLOCK = 3, /* on average; beyond, calls make no new contexts */
    SPARE_NODES = 128,
    LONGEST_CALL = 6,                /* words from a move pc to where its call returns */
    MAIN_CONTEXT = MOST_VECTORS + 1, /* the contexts before it are those of the handlers */
};

typedef struct {
    uint32_t caller; /* a context */
    uint32_t link;   /* the word that returns to it, or NO_INDEX */
    uint32_t depth, vector;
} Context;

typedef struct {
    uint32_t block, context;
    uint32_t callee; /* the context that its call makes, or 0 */
    uint32_t changes;
    Values *values;
} Node;

struct ValueSolver {
    Arena *arena;
    Graph *graph;
    const Observer *observer;
    Dataflow dataflow;
    VEC(Context) contexts;
    VEC(Node) nodes;
    uint32_t *slots, slot_count; /* 1 more than each node's index, hashed */
    bool *reached;               /* for each block */
};

static uint32_t *find_slot(const ValueSolver *solver, uint32_t block, uint32_t context)
{
    for (uint32_t hash = (block * 0x9E3779B1U + context) * 0x85EBCA6BU >> 8;; hash++) {
        uint32_t *slot = &solver->slots[hash & (solver->slot_count - 1)];
        const Node *node = *slot ? &solver->nodes.at[*slot - 1] : NULL;
        if (!node || (node->block == block && node->context == context))
            return slot;
    }
}

static void make_room(ValueSolver *solver)
{
    if (solver->nodes.count * 2 < solver->slot_count)
        return;
    solver->slot_count = solver->slot_count ? solver->slot_count * 4 : 256;
    solver->slots = ARENA_NEW(solver->arena, uint32_t, solver->slot_count);
    for (uint32_t i = 0; i < solver->nodes.count; i++)
        *find_slot(solver, solver->nodes.at[i].block, solver->nodes.at[i].context) = i + 1;
}

static bool absorb(const Graph *graph, Values *into, const Values *values, RegSet kept, bool widen)
{
    Values before = *into;
    for (int n = 0; n < 64; n++)
        if (into->regs[n] != values->regs[n] && !(kept >> n & 1))
            into->regs[n] = valuetable_join(graph->table, into->regs[n], values->regs[n], widen);
    into->mtxc = valuetable_join(graph->table, into->mtxc, values->mtxc, widen);
    into->bank = into->bank == values->bank ? into->bank : IN_EITHER_BANK;
    into->modes |= values->modes;
    into->unselected |= values->unselected;
    into->integer &= values->integer;
    into->defined &= values->defined;
    return memcmp(before.regs, into->regs, sizeof before.regs) != 0 || before.mtxc != into->mtxc ||
           before.bank != into->bank || before.modes != into->modes ||
           before.unselected != into->unselected || before.integer != into->integer ||
           before.defined != into->defined;
}

void values_join(const Graph *graph, Values *into, const Values *values)
{
    absorb(graph, into, values, 0, false);
}

static void request(ValueSolver *solver, uint32_t node)
{
    const BasicBlock *block = graph_block(solver->graph, solver->nodes.at[node].block);
    const Region *region = &solver->graph->regions.at[block->region];
    uint32_t base = graph_word(solver->graph, region->first)->address;
    dataflow_request(&solver->dataflow, node, region->first + (block->address - base) / 2);
}

/* A counted loop's stepped registers get all their values on the way in, and so need no widening.
 */
static RegSet cover_steps(const Graph *graph, uint32_t from, uint32_t to, Values *values)
{
    uint32_t index = graph->loops.count ? graph_block(graph, to)->loop : NO_INDEX;
    const Loop *loop = index == NO_INDEX ? NULL : &graph->loops.at[index];
    if (!loop || loop->head != to || !loop->trips || from == NO_INDEX)
        return 0;
    if (graph_loop_has(graph, index, from))
        return loop->stepped;
    for (unsigned n = 0; n < 32; n++) {
        if (!(loop->stepped >> n & 1))
            continue;
        Induction step = loop->steps[n];
        ValueSet passes = valueset_steps((uint32_t)step.down * (loop->trips - 1),
                                         (uint32_t)step.up * (loop->trips - 1), step.stride);
        passes.kinds |= loop->symbolic ? VALUE_SYMBOLIC : 0;
        values->regs[n] = valuetable_intern(
            graph->table,
            valueset_add(graph->table, graph_chip(graph, graph_block(graph, to)->region), passes,
                         *graph_value(graph, values->regs[n])));
    }
    return 0;
}

static void flow_to(ValueSolver *solver, uint32_t from, uint32_t to, uint32_t context,
                    Values values)
{
    const Graph *graph = solver->graph;
    RegSet kept = cover_steps(graph, from, to, &values);
    make_room(solver);
    uint32_t *slot = find_slot(solver, to, context);
    if (!*slot) {
        Node node = {to, context, 0, 0, arena_copy(solver->arena, &values, sizeof values)};
        VEC_PUSH(solver->arena, solver->nodes, node);
        *slot = solver->nodes.count;
        solver->reached[to] = true;
        request(solver, *slot - 1);
        return;
    }
    /* Every cycle has an edge that does not lead to a later block. */
    Node *node = &solver->nodes.at[*slot - 1];
    bool back = from == NO_INDEX || to <= from;
    if (absorb(graph, node->values, &values, kept, back && node->changes >= WIDEN_AFTER)) {
        node->changes += back;
        request(solver, *slot - 1);
    }
}

static bool makes_address(const Graph *graph, const BasicBlock *block, const Values *values,
                          uint32_t word)
{
    VEC_EACH(const Insn, insn, block->insns)
        if (insn->target != NO_INDEX && graph_block(graph, insn->target)->label == word)
            return true;
    RiscInsn jump = block->insns.at[block_jump(block)].code;
    for (int n = 0; n < 64; n++) {
        const ValueSet *value = graph_value(graph, values->regs[n]);
        WordList places =
            wordset_list(graph->table, value->kinds & VALUE_OTHER ? 0 : value->places);
        if (places.count != 1 || (jump.op == RISC_JUMP && jump.src == n))
            continue;
        /* The routine may add the length of the call to a bare move pc. */
        bool own_pc = graph_word(graph, places.at[0])->insn.op == RISC_MOVEPC &&
                      word - places.at[0] <= LONGEST_CALL && jump.dst == CONDITION_ALWAYS;
        if (places.at[0] == word || own_pc)
            return true;
    }
    return false;
}

/* Nops, as instructions or as the words of data that the optimizer pads with. */
static bool is_padding(const Graph *graph, const BasicBlock *block)
{
    const Block *origin = &graph->program->blocks.at[block->region];
    uint32_t first = graph->regions.at[block->region].first;
    for (uint32_t word = block->label; block_is_data(block) && word < block->end; word++)
        if (!origin->bytes || 2 * (word - first + 1) > origin->size ||
            big_endian_read(origin->bytes + 2 * (size_t)(word - first), 2) != RISC_NOP_WORD)
            return false;
    return block_is_all_nops(block);
}

/* A jump is taken for a call if the address behind it, or behind some nops, has just been made. */
static uint32_t find_link(const Graph *graph, const BasicBlock *block, const Values *values)
{
    for (uint32_t next = block->next; next != NO_INDEX; next = graph_block(graph, next)->next) {
        const BasicBlock *behind = graph_block(graph, next);
        if (graph_word(graph, behind->label)->link &&
            makes_address(graph, block, values, behind->label))
            return behind->label;
        if (!is_padding(graph, behind))
            break;
    }
    return NO_INDEX;
}

/* The context that a jump to a word returns to, or NO_INDEX. */
static uint32_t find_caller(const ValueSolver *solver, uint32_t context, uint32_t word)
{
    for (; solver->contexts.at[context].depth; context = solver->contexts.at[context].caller)
        if (solver->contexts.at[context].link == word)
            return solver->contexts.at[context].caller;
    return NO_INDEX;
}

static uint32_t context_of_call(ValueSolver *solver, uint32_t index, uint32_t link)
{
    Node *node = &solver->nodes.at[index];
    Context caller = solver->contexts.at[node->context];
    if (!node->callee && caller.depth < MOST_DEPTH &&
        find_caller(solver, node->context, link) == NO_INDEX &&
        solver->nodes.count < SPARE_NODES + NODES_PER_BLOCK * solver->graph->blocks.count) {
        node->callee = solver->contexts.count;
        VEC_PUSH(solver->arena, solver->contexts,
                 (Context){node->context, link, caller.depth + 1, caller.vector});
    }
    return node->callee ? node->callee : node->context;
}

static void take_jump(ValueSolver *solver, uint32_t index, Visitor at, uint32_t to, uint32_t link)
{
    const Graph *graph = solver->graph;
    const BasicBlock *block = graph_block(graph, at.block);
    uint32_t context = solver->nodes.at[index].context, label = graph_block(graph, to)->label;
    bool by_register = block->insns.at[block_jump(block)].code.op == RISC_JUMP;
    uint32_t caller = by_register ? find_caller(solver, context, label) : NO_INDEX;
    Transfer kind = caller != NO_INDEX                  ? GOES_BY_RETURN
                    : link != NO_INDEX && link != label ? GOES_BY_CALL
                                                        : GOES_BY_JUMP;
    if (kind != GOES_BY_JUMP)
        context = kind == GOES_BY_CALL ? context_of_call(solver, index, link) : caller;
    if (solver->observer)
        solver->observer->jump(solver->observer->context, to, kind);
    flow_to(solver, at.block, to, context, *at.values);
}

/* Whether an edge of a jump to unseen code was found for another context. */
static bool is_others(const Graph *graph, const ValueSet *target, uint32_t label)
{
    WordList places = wordset_list(graph->table, target->places);
    uint32_t at;
    LOWER_BOUND(at, 0, places.count, places.at[at] < label);
    return target->kinds & VALUE_FOREIGN && !target->offset_low && !target->offset_high &&
           !target->adjust && (at == places.count || places.at[at] != label);
}

/* In each context, a jump through a register takes only the edges that the register allows. */
static void take_jumps(ValueSolver *solver, uint32_t index, Visitor at, BlockEnd end)
{
    const Graph *graph = solver->graph;
    const BasicBlock *block = graph_block(graph, at.block);
    const ValueSet *target = end.target;
    if (target && target->offset_low == target->offset_high && !(target->kinds & VALUE_OTHER)) {
        WordList places = wordset_list(graph->table, target->places);
        for (uint32_t i = 0; i < places.count; i++) {
            uint32_t word = target->offset_low
                                ? graph_word_at(graph, places.at[i], target->offset_low)
                                : places.at[i];
            const BasicBlock *to =
                word == NO_INDEX ? NULL : graph_block(graph, graph_word(graph, word)->block);
            if (to && to->label == word && !block_is_data(to) &&
                graph_chip(graph, to->region) == graph_chip(graph, block->region))
                take_jump(solver, index, at, graph_word(graph, word)->block, end.link);
        }
        return;
    }
    /* Unseen code makes an entry of wherever it may go, so in main code a guessed edge adds nothing
     * there. */
    for (uint32_t i = block_fall(block) != NULL; i < block->out.count; i++) {
        uint32_t word = graph_block(graph, block->out.at[i].to)->label;
        const Word *label = graph_word(graph, word);
        bool needless = target && block->leaves && at.vector == NO_INDEX &&
                        (label->escapes ? !label->handler_only : is_others(graph, target, word));
        if (!needless)
            take_jump(solver, index, at, block->out.at[i].to, end.link);
    }
}

static void visit(Dataflow *dataflow, uint32_t index)
{
    ValueSolver *solver = dataflow->problem;
    const Graph *graph = solver->graph;
    const Observer *observer = solver->observer;
    Node node = solver->nodes.at[index];
    const BasicBlock *block = graph_block(graph, node.block);
    Values values = *node.values, before;
    Visitor at = {node.block, solver->contexts.at[node.context].vector, &before};
    BlockEnd end = {.link = NO_INDEX};
    uint32_t jump = block_jump(block);
    values_interrupt(graph, block->region, &values);
    for (uint32_t i = 0; i < block->insns.count; i++) {
        const Insn *insn = &block->insns.at[i];
        if (i == jump && insn->code.op == RISC_JUMP) {
            values_interrupt(graph, block->region, &values);
            end.target = graph_value(graph, values.regs[insn->code.src]);
        }
        if (observer)
            before = values;
        Effect effect = values_step(graph, &values, insn);
        if (observer)
            observer->instruction(observer->context, at, insn, effect);
        end.stopped |= effect.stops && jump == NO_INDEX;
    }
    at.values = &values;
    if (jump != NO_INDEX)
        end.link = find_link(graph, block, &values);
    if (observer)
        observer->block_end(observer->context, at, end);
    if (block_fall(block) && !end.stopped)
        flow_to(solver, node.block, block_fall(block)->to, node.context, values);
    if (jump != NO_INDEX && !risc_condition_never(block->insns.at[jump].code.dst))
        take_jumps(solver, index, at, end);
}

ValueSolver *values_start(Arena *arena, Graph *graph, const Observer *observer)
{
    ValueSolver *solver = ARENA_NEW(arena, ValueSolver, 1);
    *solver = (ValueSolver){.arena = arena,
                            .graph = graph,
                            .observer = observer,
                            .dataflow = {.arena = arena, .visit = visit, .problem = solver},
                            .reached = ARENA_NEW(arena, bool, graph->blocks.count)};
    for (uint32_t root = 0; root <= MAIN_CONTEXT; root++)
        VEC_PUSH(arena, solver->contexts,
                 (Context){root, NO_INDEX, 0, root == MAIN_CONTEXT ? NO_INDEX : root});
    return solver;
}

void values_enter(ValueSolver *solver, uint32_t index)
{
    const Graph *graph = solver->graph;
    const BasicBlock *block = graph_block(graph, index);
    const Word *label = graph_word(graph, block->label);
    const Processor *processor = graph_processor(graph, block->region);
    Values outside = {.mtxc = VALUE_ID_FOREIGN, .bank = IN_EITHER_BANK, .modes = RUNS_IN_MAIN};
    Values handler = {.mtxc = VALUE_ID_FOREIGN, .bank = IN_BANK_0, .modes = RUNS_IN_HANDLER};
    if (!block->entry)
        return;
    memcpy(handler.regs, processor->to_handler, sizeof handler.regs);
    if (label->handler)
        flow_to(solver, NO_INDEX, index, graph_vector(graph, block->label), handler);
    else if (label->handler_only)
        flow_to(solver, NO_INDEX, index, MOST_VECTORS, handler);
    if (!label->entry || label->handler_only)
        return;
    for (int n = 0; n < 64; n++)
        outside.regs[n] = handler.regs[n] =
            label->exposed >> n & 1 ? processor->outside[n] : VALUE_ID_FOREIGN;
    outside.unselected = label->published || block->prev == NO_INDEX;
    if (graph->after_reset && !graph->regions.at[block->region].floating &&
        label->address == chip_maps[graph_chip(graph, block->region)].ram)
        outside.bank = IN_BANK_0;
    flow_to(solver, NO_INDEX, index, MAIN_CONTEXT, outside);
    if (processor->handlers.strays && (label->callable || label->unreached))
        flow_to(solver, NO_INDEX, index, MOST_VECTORS, handler);
}

void values_propagate(ValueSolver *solver)
{
    dataflow_solve(&solver->dataflow);
}

void values_revisit(ValueSolver *solver)
{
    for (uint32_t node = 0; node < solver->nodes.count; node++)
        request(solver, node);
    values_propagate(solver);
}

bool values_reached(const ValueSolver *solver, uint32_t block)
{
    return solver->reached[block];
}

void values_finish(ValueSolver *solver)
{
    Graph *graph = solver->graph;
    while (graph->values.count < graph->blocks.count)
        VEC_PUSH(graph->arena, graph->values, ARENA_NEW(graph->arena, Values, 1));
    VEC_EACH(Values *, values, graph->values)
        (*values)->modes = 0;
    VEC_EACH(const Node, node, solver->nodes) {
        Values *into = graph->values.at[node->block];
        if (into->modes)
            values_join(graph, into, node->values);
        else
            *into = *node->values;
    }
}

void values_solve(Graph *graph)
{
    Arena scratch = arena_scratch(graph->arena);
    ValueSolver *solver = values_start(&scratch, graph, NULL);
    for (uint32_t index = 0; index < graph->blocks.count; index++)
        values_enter(solver, index);
    values_propagate(solver);
    values_finish(solver);
    arena_free(&scratch);
}

typedef struct {
    uint32_t block;
    RegSet regs;
} Lapse;

void values_forget(const Graph *graph, uint32_t block, RegSet regs)
{
    Arena scratch = arena_scratch(graph->arena);
    VEC(Lapse) lapses = {0};
    for (Lapse lapse = {block, regs}; lapse.regs;) {
        VEC_EACH(const Edge, edge, graph_block(graph, lapse.block)->out) {
            Values *values = edge->to < graph->values.count ? graph->values.at[edge->to] : NULL;
            RegSet known = 0;
            for (RegSet left = lapse.regs; values && left; left &= left - 1) {
                ValueId *id = &values->regs[bits_lowest(left)];
                ValueId lost = valuetable_join(graph->table, *id, VALUE_ID_FOREIGN, true);
                known |= lost != *id ? left & ~(left - 1) : 0;
                *id = lost;
            }
            VEC_EACH(const Insn, insn, graph_block(graph, edge->to)->insns)
                known = (insn->classes & CLASS_BANK_STORE ? known | regset_swapped(known) : known) &
                        ~insn->writes;
            if (known)
                VEC_PUSH(&scratch, lapses, (Lapse){edge->to, known});
        }
        lapse = lapses.count ? lapses.at[--lapses.count] : (Lapse){0, 0};
    }
    arena_free(&scratch);
}

Values values_before(const Graph *graph, uint32_t index, uint32_t count)
{
    const BasicBlock *block = graph_block(graph, index);
    Values values = {.bank = IN_EITHER_BANK, .modes = RUNS_IN_MAIN};
    if (index < graph->values.count && graph->values.at[index]->modes)
        values = *graph->values.at[index];
    values_interrupt(graph, block->region, &values);
    for (uint32_t i = 0; i < count; i++)
        values_step(graph, &values, &block->insns.at[i]);
    return values;
}
