/* An instruction can leave the top of a piece only by going into every way in. An empty piece on
 * the ways that cannot take it lets the others do so; if it stays empty, it costs nothing. */
#include "opt/edit.h"
#include "opt/passes.h"

enum { MOST_ARM_PIECES = 6 };

static bool can_receive(const Piece *from, const Piece *to)
{
    return from->kind == PIECE_OPEN && from->block == to->block && !from->leaves;
}

/* The edge of a jr that could be aimed past a label. */
static Edge *aimable_edge(const Code *code, uint32_t from, uint32_t to)
{
    const Piece *piece = code_piece(code, from);
    Edge *taken = piece_taken(piece);
    return can_receive(piece, code_piece(code, to)) && taken && taken->to == to &&
                   piece->ops.at[piece_jump(piece)].insn.op == RISC_JR
               ? taken
               : NULL;
}

static void lighten(Code *code, uint32_t label, uint64_t weight)
{
    Piece *piece = code_piece(code, label);
    piece->weight =
        piece->weight > weight + WEIGHT_ONCE / 8 ? piece->weight - weight : WEIGHT_ONCE / 8;
    piece->out.at[0].weight = piece->weight;
}

/* Leaves the label to most ways in, and aims past it the unconditional jrs, or the busiest one. */
static bool aim_past_label(Code *code, uint32_t index)
{
    IndexList in = code_piece(code, index)->in;
    uint32_t best = NO_INDEX;
    uint64_t most = 0;
    VEC_EACH(const uint32_t, from, in) {
        const Edge *edge = aimable_edge(code, *from, index);
        if (edge && edge->weight > most) {
            most = edge->weight;
            best = *from;
        }
    }
    if (best == NO_INDEX)
        return false;
    uint32_t body = code_split_label(code, index);
    VEC_EACH(const uint32_t, old, in) {
        uint32_t from = *old == index ? body : *old;
        Edge *edge = aimable_edge(code, from, index);
        if (edge && (*old == best || !piece_falls(code_piece(code, from)))) {
            edge->to = body;
            lighten(code, index, edge->weight);
        }
    }
    return true;
}

static void add_landing(Code *code, uint32_t index)
{
    const Piece *piece = code_piece(code, index);
    uint32_t tests = 0, above = NO_INDEX;
    bool closed = piece->entry;
    VEC_EACH(const uint32_t, from, piece->in) {
        const Piece *source = code_piece(code, *from);
        const Edge *fall = piece_fall(source);
        closed |= !can_receive(source, piece);
        if (fall && fall->to == index)
            above = source->out.count > 1 ? *from : NO_INDEX;
        else
            tests += source->out.count > 1;
    }
    if ((closed || tests > 1) && aim_past_label(code, index))
        return;
    if (!closed && above != NO_INDEX && piece->in.count > 1)
        code_split_fall(code, above);
}

static bool is_among(const IndexList *pieces, uint32_t first, uint32_t last, uint32_t piece)
{
    for (uint32_t i = first; i <= last; i++)
        if (pieces->at[i] == piece)
            return true;
    return false;
}

/* Whether control that enters at the first position comes to the last, and no other way. */
static bool is_closed_region(const Code *code, const IndexList *pieces, uint32_t first,
                             uint32_t last)
{
    for (uint32_t i = first; i <= last; i++) {
        const Piece *piece = code_piece(code, pieces->at[i]);
        if (piece->kind != PIECE_OPEN || (i > first && piece->entry) ||
            (i < last && (piece->leaves || !piece->out.count)))
            return false;
        for (uint32_t k = 0; i > first && k < piece->in.count; k++)
            if (!is_among(pieces, first, last - 1, piece->in.at[k]))
                return false;
        for (uint32_t k = 0; i < last && k < piece->out.count; k++)
            if (!is_among(pieces, first + 1, last, piece->out.at[k].to))
                return false;
    }
    return true;
}

static void find_twins(Code *code, const IndexList *pieces)
{
    for (uint32_t last = 0; last < pieces->count; last++) {
        Piece *piece = code_piece(code, pieces->at[last]);
        piece->twin = NO_INDEX;
        for (uint32_t arms = 1; arms < last && arms <= MOST_ARM_PIECES && piece->twin == NO_INDEX;
             arms++) {
            uint32_t first = last - arms - 1;
            if (is_closed_region(code, pieces, first, last))
                piece->twin = pieces->at[first];
        }
    }
}

void landings_add(Code *code)
{
    Snapshot before = {0};
    snapshot_take(&before, code);
    for (uint32_t index = 0, count = code->pieces.count; index < count; index++) {
        if (code_piece(code, index)->kind == PIECE_OPEN && code_piece(code, index)->ops.count) {
            uint32_t pieces = code->pieces.count;
            add_landing(code, index);
            if (code->pieces.count != pieces)
                code_link(code);
        }
    }
    if (!code_refresh(code))
        snapshot_restore(&before, code);
    snapshot_free(&before);
    for (uint32_t block = 0; block < code->flow->program->blocks.count; block++)
        find_twins(code, &code->spans[block].pieces);
}
