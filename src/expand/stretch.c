/* Rows of pieces: loops and routines, and copies of them. */
#include "expand/rewrites.h"

bool stretch_has(const Code *code, Stretch stretch, uint32_t piece)
{
    for (uint32_t i = stretch.first; i <= stretch.last; i++)
        if (stretch_index(code, stretch, i) == piece)
            return true;
    return false;
}

uint32_t stretch_bytes(const Code *code, Stretch stretch)
{
    uint32_t bytes = 0;
    for (uint32_t i = stretch.first; i <= stretch.last; i++)
        bytes += stretch_piece(code, stretch, i)->size;
    return bytes;
}

uint32_t stretch_ops(const Code *code, Stretch stretch)
{
    uint32_t ops = 0;
    for (uint32_t i = stretch.first; i <= stretch.last; i++)
        ops += stretch_piece(code, stretch, i)->ops.count;
    return ops;
}

RegSet stretch_reads(const Code *code, Stretch stretch)
{
    RegSet regs = 0;
    for (uint32_t i = stretch.first; i <= stretch.last; i++)
        VEC_EACH(const Op, op, stretch_piece(code, stretch, i)->ops)
            regs |= op->reads;
    return regs;
}

RegSet stretch_writes(const Code *code, Stretch stretch)
{
    RegSet regs = 0;
    for (uint32_t i = stretch.first; i <= stretch.last; i++)
        VEC_EACH(const Op, op, stretch_piece(code, stretch, i)->ops)
            regs |= op->writes;
    return regs;
}

bool stretch_can_be_copied(const Code *code, Stretch stretch)
{
    for (uint32_t i = stretch.first; i <= stretch.last; i++) {
        const Piece *piece = stretch_piece(code, stretch, i);
        if (piece->kind != PIECE_OPEN || piece->stops || (i > stretch.first && piece->modulus))
            return false;
        VEC_EACH(const Edge, edge, piece->out)
            if (edge->taken && i < stretch.last && stretch_has(code, stretch, edge->to) &&
                piece->ops.at[piece_jump(piece)].insn.op != RISC_JR)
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

void stretch_scale(Code *code, Stretch stretch, uint64_t numerator, uint64_t denominator)
{
    for (uint32_t i = stretch.first; i <= stretch.last; i++) {
        Piece *piece = stretch_piece(code, stretch, i);
        piece->weight = scaled(piece->weight, numerator, denominator);
        VEC_EACH(Edge, edge, piece->out)
            edge->weight = scaled(edge->weight, numerator, denominator);
    }
}

Stretch stretch_copy(Code *code, Stretch stretch, uint32_t behind)
{
    uint32_t count = stretch.last - stretch.first + 1, base = code->pieces.count;
    const uint32_t *originals =
        arena_copy(code->arena, &code->spans[stretch.block].pieces.at[stretch.first],
                   count * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        Piece *copy = code_piece(code, code_add_piece(code, originals[i]));
        const Piece *original = code_piece(code, originals[i]);
        copy->block = code_piece(code, behind)->block;
        copy->leaves = original->leaves;
        copy->unrolled = original->unrolled;
        copy->exit_pending = original->exit_pending;
        VEC_EACH(const Op, op, original->ops)
            VEC_PUSH(code->arena, copy->ops, *op);
        VEC_EACH(const Edge, edge, original->out) {
            Edge aimed = *edge;
            for (uint32_t k = 0; k < count; k++)
                aimed.to = edge->to == originals[k] ? base + k : aimed.to;
            VEC_PUSH(code->arena, copy->out, aimed);
        }
        code_place_after(code, base + i, i ? base + i - 1 : behind);
    }
    uint32_t first = code_position(code, base);
    return (Stretch){code_piece(code, behind)->block, first, first + count - 1};
}

bool stretch_find_loop(const Code *code, uint32_t latch, Stretch *loop)
{
    const Piece *piece = code_piece(code, latch);
    const Edge *back = piece->kind == PIECE_OPEN ? piece_taken(piece) : NULL;
    if (!back || code_piece(code, back->to)->block != piece->block)
        return false;
    *loop = (Stretch){piece->block, code_position(code, back->to), code_position(code, latch)};
    if (loop->first > loop->last || !loop->first)
        return false;
    const Piece *above = stretch_piece(code, *loop, loop->first - 1);
    if (above->kind != PIECE_OPEN || !piece_fall(above) || piece_fall(above)->to != back->to ||
        (piece_taken(above) && piece_taken(above)->to == back->to))
        return false;
    for (uint32_t i = loop->first; i <= loop->last; i++) {
        const Piece *member = stretch_piece(code, *loop, i);
        if (member->kind != PIECE_OPEN || member->entry)
            return false;
        VEC_EACH(const uint32_t, from, member->in)
            if (!stretch_has(code, *loop, *from) &&
                (i > loop->first || code_piece(code, *from) != above))
                return false;
    }
    return true;
}

uint32_t stretch_preheader(Code *code, Stretch *loop)
{
    uint32_t above = stretch_index(code, *loop, loop->first - 1);
    if (piece_jump(code_piece(code, above)) == NO_INDEX)
        return above;
    loop->first++;
    loop->last++;
    return code_split_fall(code, above);
}
