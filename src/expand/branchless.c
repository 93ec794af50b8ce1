/* A jr over one instruction costs three cycles or five. Two such tests have arithmetic forms:
 * negating what is negative is abs, and stepping by one on carry is addc or subc of zero. */
#include "expand/rewrites.h"
#include "opt/liveness.h"

enum { IF_CARRY_CLEAR = 4, IF_PLUS = 20 };

/* Whether N at the jump is the sign of a register. */
static bool tests_sign_of(const Piece *piece, unsigned reg)
{
    for (uint32_t i = piece_jump(piece); i-- > 0;) {
        const Op *op = &piece->ops.at[i];
        bool sets_n = risc_info(op->insn)->sets & FLAG_N;
        if (op_sets_flags(op))
            return sets_n && op->insn.dst == reg &&
                   (op->writes || (op->insn.op == RISC_CMPQ && !op->insn.src));
        if (op->writes >> reg & 1)
            break;
    }
    return false;
}

/* Fills in the instructions that do the arm's work, and returns their count. */
static uint32_t find_arithmetic(const Code *code, uint32_t index, RiscInsn form[2])
{
    uint32_t skipped = shape_find_arm(code, index);
    if (skipped == NO_INDEX)
        return 0;
    const Piece *piece = code_piece(code, index), *arm = code_piece(code, skipped);
    RiscInsn insn = arm->ops.at[0].insn;
    unsigned condition = piece->ops.at[piece_jump(piece)].insn.dst;
    Live after = liveness_at_end(code, arm);
    const Op *slot = piece_has_empty_slot(piece) ? NULL : &piece->ops.at[piece->ops.count - 1];
    if (arm->ops.count != 1 || !op_is_pure(arm->ops.at) || after.flags ||
        (slot && (op_sets_flags(slot) || slot->writes & arm->ops.at[0].writes)))
        return 0;
    if (insn.op == RISC_NEG && condition == IF_PLUS && tests_sign_of(piece, insn.dst)) {
        form[0] = (RiscInsn){RISC_ABS, 0, insn.dst, 0};
        return 1;
    }
    bool adds = insn.op == RISC_ADDQ || insn.op == RISC_ADDQT;
    if (condition != IF_CARRY_CLEAR || insn.src != 1 ||
        !(adds || insn.op == RISC_SUBQ || insn.op == RISC_SUBQT))
        return 0;
    for (uint8_t zero = 0; zero < 32; zero++) {
        if (!(after.regs >> zero & 1) && zero != insn.dst) {
            form[0] = (RiscInsn){RISC_MOVEQ, 0, zero, 0};
            form[1] = (RiscInsn){adds ? RISC_ADDC : RISC_SUBC, zero, insn.dst, 0};
            return 2;
        }
    }
    return 0;
}

static bool apply(Code *code, const Rewrite *rewrite)
{
    RiscInsn form[2];
    uint32_t count = find_arithmetic(code, rewrite->piece, form);
    if (!count)
        return false;
    uint32_t skipped = shape_find_arm(code, rewrite->piece);
    Piece *arm = code_piece(code, skipped);
    Op model = arm->ops.at[0];
    arm->ops.count = 0;
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(code->arena, arm->ops, op_make(&code->facts, form[i], &model));
    arm->weight = arm->out.at[0].weight = code_piece(code, rewrite->piece)->weight;
    shape_fall_instead(code, rewrite->piece, skipped);
    return true;
}

void branchless_find(const Code *code, RewriteList *found)
{
    for (uint32_t index = 0; index < code->pieces.count; index++) {
        const Piece *piece = code_piece(code, index);
        RiscInsn form[2];
        if (find_arithmetic(code, index, form))
            VEC_PUSH(code->arena, *found,
                     (Rewrite){RULE_BRANCH_FREE, index, piece->ops.at[piece_jump(piece)].site, 0, 0,
                               piece->weight, piece->weight * JUMP_CYCLES / 2, apply});
    }
}
