/* Rewrites that save a jump by copying or moving a few instructions. */
#include "expand/rewrites.h"

enum {
    MOST_TAIL_BYTES = 48,
    USUALLY_TAKEN = 208, /* of 256: above this, moving the arm aside pays for its two jumps */
    MOST_DETOUR = 6,     /* pieces that lie between an arm and its new place */
};

static Stretch alone(const Code *code, uint32_t index)
{
    uint32_t position = code_position(code, index);
    return (Stretch){code_piece(code, index)->block, position, position};
}

/* The small piece that an unconditional jump leads to, if that ends in a jump itself. */
static uint32_t find_tail(const Code *code, uint32_t index)
{
    const Piece *piece = code_piece(code, index);
    const Edge *edge = piece->kind == PIECE_OPEN && !piece_falls(piece) ? piece_taken(piece) : NULL;
    const Piece *tail = edge ? code_piece(code, edge->to) : NULL;
    if (!tail || edge->to == index || tail->kind != PIECE_OPEN || tail->block != piece->block ||
        tail->stops || piece->stops || tail->size > MOST_TAIL_BYTES || piece_jump(tail) == NO_INDEX)
        return NO_INDEX;
    if (!piece_falls(tail))
        return edge->to;
    /* A test can be copied where the place that it jumps to comes next: then it is turned round. */
    bool rotates = piece_taken(tail) && piece_fall(tail) &&
                   code_is_behind(code, index, piece_taken(tail)->to) &&
                   jumps_opposite(tail->ops.at[piece_jump(tail)].insn.dst) != CONDITION_ALWAYS;
    return rotates ? edge->to : NO_INDEX;
}

static bool copy_tail(Code *code, const Rewrite *rewrite)
{
    uint32_t index = rewrite->piece, tail = find_tail(code, index);
    if (tail == NO_INDEX)
        return false;
    uint64_t all = code_piece(code, tail)->weight, own = code_piece(code, index)->weight;
    own = own < all ? own : all;
    Stretch stretch = stretch_copy(code, alone(code, tail), index);
    stretch_scale(code, stretch, own, all);
    stretch_scale(code, alone(code, tail), all - own, all);
    shape_fall_instead(code, index, stretch_index(code, stretch, stretch.first));
    Piece *copy = stretch_piece(code, stretch, stretch.first);
    for (uint32_t i = 0; i < copy->out.count; i++) /* a jump to itself still goes to the original */
        copy->out.at[i].to = code_piece(code, tail)->out.at[i].to;
    if (piece_falls(copy)) {
        Edge fall = copy->out.at[0], taken = copy->out.at[1];
        shape_make_jr(copy, jumps_opposite(copy->ops.at[piece_jump(copy)].insn.dst));
        copy->out.at[0] = (Edge){taken.to, false, -1, taken.weight};
        copy->out.at[1] = (Edge){fall.to, true, -1, fall.weight};
    }
    return true;
}

static bool waits_for_quotient(const Piece *piece, const Piece *arm)
{
    RegSet quotient = piece->derived.pending.quotient;
    VEC_EACH(const Op, op, arm->ops)
        if (op->reads & quotient)
            return true;
    return false;
}

/* Gives the taken path an empty piece of its own. The scheduler can then hoist what follows into
 * both paths, and in front of the arm's wait; the arm's extra jump hides in that wait too. */
static bool split_arms(Code *code, const Rewrite *rewrite)
{
    uint32_t index = rewrite->piece, arm = shape_find_arm(code, index);
    if (arm == NO_INDEX)
        return false;
    uint32_t other = code_add_piece(code, index);
    Piece *piece = code_piece(code, index);
    Edge *taken = piece_taken(piece);
    code_piece(code, other)->weight = taken->weight;
    code_add_edge(code, other, taken->to, false, taken->weight);
    shape_add_jr(code, arm, taken->to, &piece->ops.at[piece_jump(piece)]);
    taken->to = other;
    code_place_after(code, other, arm);
    return true;
}

static bool move_arm_aside(Code *code, const Rewrite *rewrite)
{
    uint32_t index = rewrite->piece, arm = shape_find_arm(code, index);
    if (arm == NO_INDEX)
        return false;
    Stretch from = alone(code, arm);
    uint32_t gap = from.first + 1, count = code->spans[from.block].pieces.count;
    while (gap < count && gap <= from.first + MOST_DETOUR &&
           piece_falls(stretch_piece(code, from, gap)))
        gap++;
    if (gap == count || gap > from.first + MOST_DETOUR ||
        stretch_piece(code, from, gap)->kind != PIECE_OPEN)
        return false;
    Stretch to = stretch_copy(code, from, stretch_index(code, from, gap));
    Piece *piece = code_piece(code, index), *left = code_piece(code, arm);
    Edge fall = piece->out.at[0], taken = piece->out.at[1];
    shape_add_jr(code, stretch_index(code, to, to.first), taken.to,
                 &piece->ops.at[piece_jump(piece)]);
    shape_make_jr(piece, rewrite->amount);
    left->ops.count = 0;
    left->weight = left->out.at[0].weight = piece->out.at[0].weight = taken.weight;
    piece->out.at[1] = (Edge){stretch_index(code, to, to.first), true, -1, fall.weight};
    return true;
}

void tails_find(const Code *code, Strategy strategy, RewriteList *found)
{
    for (uint32_t index = 0; index < code->pieces.count; index++) {
        const Piece *piece = code_piece(code, index);
        uint32_t tail = find_tail(code, index), arm = shape_find_arm(code, index);
        if (tail == NO_INDEX && arm == NO_INDEX)
            continue;
        const Op *jump = &piece->ops.at[piece_jump(piece)];
        Rewrite rewrite = {.piece = index,
                           .site = jump->site,
                           .amount = jumps_opposite(jump->insn.dst),
                           .bytes = 4,
                           .weight = piece->weight,
                           .gain = piece->weight * JUMP_CYCLES};
        if (tail != NO_INDEX) {
            rewrite.rule =
                piece_falls(code_piece(code, tail)) ? RULE_ROTATE_LOOP : RULE_DUPLICATE_TAIL;
            rewrite.bytes = code_piece(code, tail)->size;
            rewrite.apply = copy_tail;
        } else if (piece->taken_share > USUALLY_TAKEN && rewrite.amount != CONDITION_ALWAYS) {
            rewrite.rule = RULE_LIKELY_PATH;
            rewrite.apply = move_arm_aside;
        } else if (strategy.split_arms && waits_for_quotient(piece, code_piece(code, arm))) {
            rewrite.rule = RULE_SPLIT_ARMS;
            rewrite.apply = split_arms;
        } else {
            continue;
        }
        VEC_PUSH(code->arena, *found, rewrite);
    }
}
