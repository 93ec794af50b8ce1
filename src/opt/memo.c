/* Three rewrites from a 1995 Atari memo on speeding up a shipped game. Each finds its kind of
 * situation, builds the forms that could help, and lets the model choose. */
#include "opt/edit.h"
#include "opt/liveness.h"
#include "opt/passes.h"
#include "opt/reorder.h"

enum { MOST_CHAINS = 8, CHAINS_AT_A_TIME = 2 };

/* Keeps a move only if it saves a good part of a cycle. */
static bool try_move(Code *code, uint32_t index, uint32_t from, uint32_t to)
{
    Piece *piece = edit_piece(code, index);
    reorder_move(code, piece, from, to);
    return reorder_commit(code, index, -(int64_t)piece->weight / 4);
}

static bool is_store(const Piece *piece, uint32_t i)
{
    return i < piece->ops.count && piece->ops.at[i].traits & OP_STORE;
}

/* Stores in a row wait for each other, and starve the fetch; other work costs nothing there. */
static uint32_t interleave_stores(Code *code, uint32_t index)
{
    const Piece *piece = code_piece(code, index);
    for (uint32_t first = 0; first < piece->ops.count; first++) {
        if (!is_store(piece, first) || !is_store(piece, first + 1))
            continue;
        uint32_t site = piece->ops.at[first].site, last = first + 1;
        while (is_store(piece, last + 1))
            last++;
        bool moved =
            piece_has_empty_slot(piece) && try_move(code, index, last, piece->ops.count - 1);
        for (uint32_t from = first + 1; from < piece->ops.count; from++) {
            const Op *op = &piece->ops.at[from];
            if (op->traits & OP_ACCESS || risc_is_jump(op->insn))
                continue;
            bool placed = false;
            for (uint32_t to = first; to < from && to <= last && !placed; to++)
                placed = try_move(code, index, from, to);
            last += placed;
            moved |= placed;
        }
        if (moved)
            return site;
    }
    return NO_INDEX;
}

/* The registers of the products from `first` on that lie side by side. */
static uint32_t find_chains(const Piece *piece, uint32_t first, RegSet chains[MOST_CHAINS])
{
    uint32_t count = 0;
    RegSet seen = 0;
    for (const Op *op = &piece->ops.at[first];
         first + count < piece->ops.count && count < MOST_CHAINS; op++) {
        if ((op->insn.op != RISC_IMULT && op->insn.op != RISC_MULT) || op->reads & seen)
            break;
        seen |= op->writes;
        chains[count++] = op->writes;
    }
    return count;
}

/* Two chains run without a stall, each write landing as its reader issues; more fight for the
 * write ports. So the work of each later pair moves down behind that of the pair before. */
static uint32_t split_imult_chain(Code *code, uint32_t index)
{
    for (uint32_t product = 0; product < code_piece(code, index)->ops.count; product++) {
        RegSet chains[MOST_CHAINS], all = 0;
        uint32_t count = find_chains(code_piece(code, index), product, chains);
        if (count <= CHAINS_AT_A_TIME)
            continue;
        Piece *piece = edit_piece(code, index);
        uint32_t site = piece->ops.at[product].site, first = product, end = product;
        for (uint32_t k = 0; k < count; k++)
            all |= chains[k];
        while (first && piece->ops.at[first - 1].writes & piece->ops.at[first - 1].reads & all)
            first--;
        while (end < piece->ops.count && piece->ops.at[end].writes & piece->ops.at[end].reads & all)
            end++;
        for (uint32_t k = 0; k + CHAINS_AT_A_TIME < count; k += CHAINS_AT_A_TIME)
            for (uint32_t i = first; i < end; i++)
                if (piece->ops.at[i].writes & (chains[k] | chains[k + 1]))
                    first = (i > first ? reorder_move(code, piece, i, first) : first) + 1;
        if (reorder_commit(code, index, -(int64_t)piece->weight / 4))
            return site;
    }
    return NO_INDEX;
}

static uint32_t find_divide(const Piece *piece, RegSet quotient)
{
    for (uint32_t i = piece_jump(piece); i-- > 0;)
        if ((piece->ops.at[i].reads | piece->ops.at[i].writes) & quotient)
            return piece->ops.at[i].insn.op == RISC_DIV ? i : NO_INDEX;
    return NO_INDEX;
}

/* `div; jr cs,done; neg; neg; done:` waits for the quotient on both paths. With the opposite test
 * one neg is enough, but the other path no longer sets the flags. */
static uint32_t divide_in_slot(Code *code, uint32_t index)
{
    const Piece *piece = code_piece(code, index);
    const Edge *fall = piece_fall(piece), *taken = piece_taken(piece);
    if (!fall || !taken || piece_has_empty_slot(piece))
        return NO_INDEX;
    const Piece *arm = code_piece(code, fall->to);
    const Op *slot = &piece->ops.at[piece->ops.count - 1];
    uint32_t divide = find_divide(piece, slot->writes), site = slot[-1].site;
    unsigned opposite = jumps_opposite(slot[-1].insn.dst);
    if (slot->insn.op != RISC_NEG || !op_is_pure(slot) || divide == NO_INDEX || arm->entry ||
        opposite == CONDITION_ALWAYS || arm->kind != PIECE_OPEN || arm->in.count != 1 ||
        arm->ops.count != 1 || !op_same(slot, arm->ops.at) || !piece_fall(arm) ||
        piece_fall(arm)->to != taken->to || liveness_at_end(code, arm).flags)
        return NO_INDEX;
    Piece *edited = edit_piece(code, index);
    Op *jump = &edited->ops.at[--edited->ops.count - 1];
    op_rewrite(jump, (RiscInsn){jump->insn.op, jump->insn.src, (uint8_t)opposite, 0});
    /* The empty slot is still to be filled, which is worth a cycle. */
    if (!reorder_commit(code, index, (int64_t)edited->weight))
        return NO_INDEX;
    try_move(code, index, divide, edited->ops.count - 1);
    return site;
}

void memo_apply(Code *code)
{
    static const struct {
        Rule rule;
        uint32_t (*apply)(Code *code, uint32_t index); /* returns the site, if it did */
    } rewrites[] = {{RULE_DIVIDE_IN_SLOT, divide_in_slot},
                    {RULE_SPLIT_IMULT_CHAIN, split_imult_chain},
                    {RULE_INTERLEAVE_STORES, interleave_stores}};
    for (uint32_t index = 0; index < code->pieces.count; index++) {
        const Piece *piece = code_piece(code, index);
        if (piece->kind != PIECE_OPEN)
            continue;
        edit_focus_piece(code, index);
        for (size_t i = 0; i < COUNT_OF(rewrites);) {
            uint64_t cost = code->cost;
            uint32_t size = piece->size;
            uint32_t site =
                code_allows(code, rewrites[i].rule) ? rewrites[i].apply(code, index) : NO_INDEX;
            if (site == NO_INDEX)
                i++;
            else
                code_note(code, rewrites[i].rule, site, cost, piece->weight,
                          (int32_t)(piece->size - size));
        }
    }
}
