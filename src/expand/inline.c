/* Copies a leaf routine in place of a call. The return address is still loaded, and dropped later
 * if nothing else reads it. */
#include "expand/rewrites.h"

enum { MOST_PIECES = 24, MOST_BYTES = 256 };

/* From the call's target to the first jump that does not come back within the routine. */
static bool find_routine(const Code *code, uint32_t call, Stretch *routine)
{
    const Piece *caller = code_piece(code, call);
    const Edge *edge =
        caller->kind == PIECE_OPEN && !piece_falls(caller) ? piece_taken(caller) : NULL;
    uint32_t first = edge ? code_position(code, edge->to) : NO_INDEX;
    if (first == NO_INDEX || code_piece(code, edge->to)->block != caller->block)
        return false;
    *routine = (Stretch){caller->block, first, first};
    for (;; routine->last++) {
        const Piece *piece = stretch_piece(code, *routine, routine->last);
        uint32_t jump = piece_jump(piece);
        if (piece->kind != PIECE_OPEN || routine->last - first >= MOST_PIECES)
            return false;
        if (jump != NO_INDEX && piece->ops.at[jump].insn.op == RISC_JUMP && !piece_falls(piece))
            break;
    }
    for (uint32_t i = first; i < routine->last; i++) {
        const Piece *piece = stretch_piece(code, *routine, i);
        VEC_EACH(const Edge, out, piece->out)
            if (!stretch_has(code, *routine, out->to))
                return false;
        if (piece->leaves)
            return false;
    }
    return stretch_can_be_copied(code, *routine) && stretch_bytes(code, *routine) <= MOST_BYTES &&
           !stretch_has(code, *routine, call);
}

/* What is left of a piece that was joined to the one above. */
static bool is_abandoned(const Piece *piece)
{
    return piece->kind == PIECE_OPEN && !piece->in.count && !piece->ops.count && !piece->entry;
}

/* The piece behind the call, if the routine returns there; else NO_INDEX. */
static uint32_t find_return(const Code *code, uint32_t call, Stretch routine)
{
    Arena scratch = {0};
    Constants *starts = constants_compute(&scratch, code);
    Constants known = constants_before(code, starts, call, code_piece(code, call)->ops.count);
    arena_free(&scratch);
    RegSet changed = stretch_writes(code, routine);
    const Piece *last = stretch_piece(code, routine, routine.last);
    for (int n = 0; routine.last > routine.first && n < 64; n++)
        known.regs[n] = changed >> n & 1 ? CONSTANT_UNKNOWN : known.regs[n];
    for (uint32_t i = 0; i < piece_jump(last); i++)
        constants_step(code, &known, &last->ops.at[i]);
    const Op *jump = &last->ops.at[piece_jump(last)];
    uint32_t position = code_position(code, call) + 1;
    while (is_abandoned(stretch_piece(code, routine, position)))
        position++;
    uint32_t resume = stretch_index(code, routine, position);
    return known.regs[jump->insn.src] == constant_address(resume) && !(jump->changes & STATE_SHARED)
               ? resume
               : NO_INDEX;
}

/* Whether the address is loaded by one instruction only, which is the call's own. */
static bool is_named_once(const Code *code, uint32_t resume, uint32_t call)
{
    uint32_t names = 0;
    VEC_EACH(const Piece, piece, code->pieces)
        VEC_EACH(const Op, op, piece->ops)
            names += op->target == resume;
    bool own = false;
    VEC_EACH(const Op, op, code_piece(code, call)->ops)
        own |= op->target == resume;
    return names == 1 && own && !code_piece(code, resume)->entry;
}

static bool apply(Code *code, const Rewrite *rewrite)
{
    Stretch routine;
    uint32_t call = rewrite->piece;
    uint32_t resume =
        find_routine(code, call, &routine) ? find_return(code, call, routine) : NO_INDEX;
    if (resume == NO_INDEX)
        return false;
    uint32_t head = stretch_index(code, routine, routine.first);
    uint32_t tail = stretch_index(code, routine, routine.last);
    uint64_t calls = code_piece(code, call)->weight, all = 0;
    VEC_EACH(const uint32_t, from, code_piece(code, head)->in)
        VEC_EACH(const Edge, edge, code_piece(code, *from)->out)
            all += edge->to == head && !stretch_has(code, routine, *from) ? edge->weight : 0;
    all = all > calls ? all : calls;
    bool only_way_back = is_named_once(code, resume, call);

    Stretch copy = stretch_copy(code, routine, call);
    routine = (Stretch){routine.block, code_position(code, head), code_position(code, tail)};
    stretch_scale(code, copy, calls, all);
    stretch_scale(code, routine, all - calls, all);
    shape_fall_instead(code, call, stretch_index(code, copy, copy.first));
    for (uint32_t i = copy.last; stretch_index(code, copy, i) != resume; i++) {
        stretch_piece(code, copy, i)->weight = calls;
        shape_fall_instead(code, stretch_index(code, copy, i), stretch_index(code, copy, i + 1));
    }
    Piece *exit = code_piece(code, tail);
    for (uint32_t i = 0; only_way_back && exit->out.count > 1 && i < exit->out.count; i++)
        if (exit->out.at[i].to == resume)
            exit->out.at[i] = exit->out.at[--exit->out.count];
    return true;
}

void inline_find(const Code *code, RewriteList *found)
{
    for (uint32_t index = 0; index < code->pieces.count; index++) {
        const Piece *piece = code_piece(code, index);
        Stretch routine;
        if (piece->kind != PIECE_OPEN || piece_jump(piece) == NO_INDEX ||
            !find_routine(code, index, &routine))
            continue;
        uint32_t site = piece->ops.at[piece_jump(piece)].site;
        if (code->flow->nodes.at[code->flow->sites.at[site].node].resume != NO_INDEX)
            VEC_PUSH(code->arena, *found,
                     (Rewrite){RULE_INLINE, index, site, 0, stretch_bytes(code, routine),
                               piece->weight, piece->weight * 2 * JUMP_CYCLES, apply});
    }
}
