/* Tries every legal order of a piece that has few. Whatever is left then is the best order of those
 * instructions between the neighbours that they have. */
#include <string.h>

#include "opt/edit.h"
#include "opt/passes.h"
#include "opt/reorder.h"

enum { MOST_OPS = 12, MOST_ORDERS = 200 };

typedef struct {
    Code *code;
    uint32_t piece, count;
    Op ops[MOST_OPS], order[MOST_OPS];
    uint32_t after[MOST_OPS]; /* a bit for each instruction that this one must follow */
    uint32_t orders, dead_ends;
    bool trying; /* else counting */
} Orders;

static void try_order(Orders *orders)
{
    Piece *piece = edit_piece(orders->code, orders->piece);
    VEC_RESERVE(orders->code->arena, piece->ops, orders->count);
    memcpy(piece->ops.at, orders->order, orders->count * sizeof(Op));
    piece->ops.count = orders->count;
    reorder_commit(orders->code, orders->piece, -1);
}

/* `forced` is the instruction that must come next, within a multiply group. */
static void extend(Orders *orders, uint32_t placed, uint32_t length, uint32_t forced)
{
    if (length == orders->count) {
        orders->orders++;
        if (orders->trying)
            try_order(orders);
        return;
    }
    orders->dead_ends++;
    for (uint32_t i = 0; i < orders->count; i++) {
        const Op *op = &orders->ops[i];
        if (orders->orders > MOST_ORDERS || orders->dead_ends > MOST_ORDERS * MOST_OPS)
            return;
        if (placed >> i & 1 || orders->after[i] & ~placed || (forced != NO_INDEX && i != forced) ||
            (risc_is_jump(op->insn) && length + 2 < orders->count))
            continue;
        orders->order[length] = *op;
        extend(orders, placed | 1U << i, length + 1, op_is_glued(op) ? i + 1 : NO_INDEX);
    }
}

static bool exhaust_piece(Code *code, uint32_t index)
{
    const Piece *piece = code_piece(code, index);
    Orders orders = {.code = code, .piece = index, .count = piece->ops.count};
    for (uint32_t i = 0; i < orders.count; i++) {
        orders.ops[i] = piece->ops.at[i];
        for (uint32_t k = 0; k < i; k++)
            if (!op_commutes(&code->facts, &orders.ops[k], &orders.ops[i]) ||
                (k + 1 == i && op_is_glued(&orders.ops[k])))
                orders.after[i] |= 1U << k;
    }
    extend(&orders, 0, 0, NO_INDEX);
    if (orders.orders > MOST_ORDERS || orders.dead_ends > MOST_ORDERS * MOST_OPS)
        return false;
    orders.trying = true;
    orders.orders = orders.dead_ends = 0;
    edit_focus(code, (Window){piece->block, 0, code->spans[piece->block].pieces.count});
    extend(&orders, 0, 0, NO_INDEX);
    return true;
}

IndexList exhaust_small_pieces(Code *code, uint64_t budget)
{
    IndexList proven = {0};
    uint64_t end = code->work + budget;
    for (uint32_t index = 0; index < code->pieces.count && code->work < end; index++) {
        const Piece *piece = code_piece(code, index);
        if (piece->kind == PIECE_OPEN && piece->ops.count && piece->ops.count <= MOST_OPS &&
            code_allows(code, RULE_SCHEDULE) && exhaust_piece(code, index))
            VEC_PUSH(code->arena, proven, index);
    }
    return proven;
}
