#include "reshape/row.h"

#include "ir/values.h"

enum { MOST_ROUTINE_BLOCKS = 24, MOST_ROUTINE_BYTES = 256 };

bool row_has(const Editor *editor, Row row, uint32_t block)
{
    EACH_IN_WINDOW(index, editor, row)
    if (index == block)
        return true;
    return false;
}

uint32_t row_bytes(const Editor *editor, Row row)
{
    uint32_t bytes = 0;
    EACH_IN_WINDOW(index, editor, row)
    bytes += editor_block(editor, index)->size;
    return bytes;
}

bool row_can_be_copied(const Editor *editor, Row row)
{
    EACH_IN_WINDOW(index, editor, row)
    {
        const BasicBlock *block = editor_block(editor, index);
        if (block->frozen || editor_level(editor, block) < editor->options->level || block->stops ||
            block->resume != NO_INDEX)
            return false;
        VEC_EACH(const Insn, insn, block->insns)
            if (insn_is_pc_relative(insn))
                return false;
        VEC_EACH(const Edge, edge, block->out)
            if (edge->kind != GOES_ON && index != row.last && row_has(editor, row, edge->to) &&
                block->insns.at[block_jump(block)].code.op != RISC_JR)
                return false;
    }
    return true;
}

static uint64_t scaled(uint64_t weight, uint64_t numerator, uint64_t denominator)
{
    while (numerator >> 24) {
        numerator /= 2;
        denominator /= 2;
    }
    uint64_t product = denominator ? weight * numerator / denominator : weight;
    return product ? product : 1;
}

void row_scale(Editor *editor, Row row, uint64_t numerator, uint64_t denominator)
{
    EACH_IN_WINDOW(index, editor, row)
    {
        BasicBlock *block = edit_block(editor, index);
        block->weight = scaled(block->weight, numerator, denominator);
        VEC_EACH(Edge, edge, block->out)
            edge->weight = scaled(edge->weight, numerator, denominator);
    }
}

Row row_copy(Editor *editor, Row row, uint32_t behind)
{
    Arena scratch = arena_scratch(editor->arena);
    IndexList originals = {0};
    EACH_IN_WINDOW(index, editor, row)
    VEC_PUSH(&scratch, originals, index);
    uint32_t base = editor->graph->blocks.count;
    VEC_EACH(const uint32_t, index, originals) {
        behind = edit_add_block(editor, behind);
        BasicBlock *copy = editor_block(editor, behind);
        const BasicBlock *original = editor_block(editor, *index);
        copy->weight = original->weight;
        copy->shared |= original->shared;
        copy->polls = original->polls;
        copy->leaves = original->leaves;
        copy->live_in = original->live_in;
        copy->live_out = original->live_out;
        VEC_EACH(const Insn, insn, original->insns)
            graph_insert_insn(editor->graph, copy, copy->insns.count, *insn);
        editor_mark_order(editor, behind);
    }
    for (uint32_t i = 0; i + 1 < originals.count; i++) {
        for (uint32_t k = 0; k < editor_block(editor, originals.at[i])->out.count; k++) {
            Edge edge = editor_block(editor, originals.at[i])->out.at[k];
            uint32_t inside = 0;
            while (inside < originals.count && originals.at[inside] != edge.to)
                inside++;
            edge.to = inside < originals.count ? base + inside : edge.to;
            edit_add_edge(editor, base + i, edge);
        }
    }
    arena_free(&scratch);
    return (Row){base, behind};
}

bool row_find_routine(const Editor *editor, uint32_t call, uint32_t first, Row *routine)
{
    const BasicBlock *caller = editor_block(editor, call);
    if (editor_block(editor, first)->region != caller->region ||
        caller->insns.at[block_jump(caller)].traits & INSN_SHARED)
        return false;
    *routine = (Row){first, first};
    for (uint32_t count = 0;; routine->last = editor_block(editor, routine->last)->next) {
        const BasicBlock *block = editor_block(editor, routine->last);
        uint32_t jump = block_jump(block);
        if (block->frozen || count++ == MOST_ROUTINE_BLOCKS)
            return false;
        if (jump != NO_INDEX && block->insns.at[jump].code.op == RISC_JUMP && !block_falls(block))
            break;
    }
    EACH_IN_WINDOW(index, editor, *routine)
    {
        const BasicBlock *block = editor_block(editor, index);
        for (uint32_t i = 0; index != routine->last && i < block->out.count; i++)
            if (block->leaves || !row_has(editor, *routine, block->out.at[i].to))
                return false;
    }
    return row_can_be_copied(editor, *routine) &&
           row_bytes(editor, *routine) <= MOST_ROUTINE_BYTES && !row_has(editor, *routine, call);
}

bool row_jumps_to(const Editor *editor, Row row, Values *values, uint32_t to)
{
    const Graph *graph = editor->graph;
    const BasicBlock *last = editor_block(editor, row.last);
    const Insn *jump = &last->insns.at[block_jump(last)];
    ValueId target = NO_VALUE;
    EACH_IN_WINDOW(index, editor, row)
    {
        VEC_EACH(const Insn, insn, editor_block(editor, index)->insns) {
            target = insn == jump ? values->regs[jump->code.src] : target;
            values_step(graph, values, insn);
            if (insn->writes && index != row.last) /* it may or may not run */
                values->regs[insn->code.dst + (insn->writes >> 32 ? 32 : 0)] = VALUE_ID_UNKNOWN;
        }
    }
    ValueSet address =
        values_address(graph, graph_chip(graph, last->region), editor_block(editor, to)->label);
    return !(jump->traits & INSN_SHARED) && target == valuetable_intern(graph->table, address);
}

void row_inline(Editor *editor, Row routine, uint32_t call, uint64_t all)
{
    uint64_t calls = editor_block(editor, call)->weight;
    all = all > calls ? all : calls;
    Row copy = row_copy(editor, routine, call);
    row_scale(editor, copy, calls, all);
    row_scale(editor, routine, all - calls, all);
    shape_fall_instead(editor, call);
    shape_fall_instead(editor, copy.last);
}
