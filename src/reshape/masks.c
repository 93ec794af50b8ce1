/* Cuts a field out with shifts, where its mask would be loaded on every pass. Shifts wait for each
 * other, so this pays only if there is other work to put between them. */
#include "base/bits.h"
#include "ir/liveness.h"
#include "reshape/row.h"

/* Bits `low` up to `high` of the result, which come from `shift` places further up. */
typedef struct {
    int low, high, shift;
    uint32_t load, shifter; /* the movei of the mask, and the shift in front or NO_INDEX */
} Field;

/* The last instruction in front of `index` that reads or writes a register, or NO_INDEX. */
static uint32_t last_use(const BasicBlock *block, uint32_t index, unsigned reg)
{
    while (index-- > 0) {
        const Insn *insn = &block->insns.at[index];
        if (insn->traits & INSN_BARRIER)
            break;
        if ((insn->reads | insn->writes) >> reg & 1)
            return insn_is_pure(insn) && !(insn->traits & INSN_SYMBOLIC) && !insn->changes
                       ? index
                       : NO_INDEX;
    }
    return NO_INDEX;
}

static bool find_field(const Editor *editor, const BasicBlock *block, uint32_t index, Field *field)
{
    const Insn *insns = block->insns.at, *mask = &insns[index];
    if (mask->code.op != RISC_AND || mask->code.src == mask->code.dst || !insn_is_pure(mask) ||
        mask->flags_live & FLAG_C || index > block_jump(block))
        return false;
    *field = (Field){.load = last_use(block, index, mask->code.src),
                     .shifter = last_use(block, index, mask->code.dst)};
    if (field->load == NO_INDEX || insns[field->load].code.op != RISC_MOVEI ||
        liveness_before(editor->graph, block, index + 1).regs >> mask->code.src & 1)
        return false;
    uint64_t bits = insns[field->load].code.immediate, above = bits + (bits & -bits);
    if (!bits || above & (above - 1))
        return false;
    RiscInsn shift = field->shifter == NO_INDEX ? mask->code : insns[field->shifter].code;
    field->shift = shift.op == RISC_SHRQ   ? risc_quick(shift)
                   : shift.op == RISC_SHLQ ? -risc_quick(shift)
                                           : 0;
    field->shifter = field->shift ? field->shifter : NO_INDEX;
    field->low = (int)bits_lowest(bits) > -field->shift ? (int)bits_lowest(bits) : -field->shift;
    field->high =
        (int)bits_lowest(above) < 32 - field->shift ? (int)bits_lowest(above) : 32 - field->shift;
    return field->low + 1 < field->high && field->high - field->low < 32;
}

static void cut_field(const Editor *editor, BasicBlock *block, uint32_t index, const Field *field)
{
    int counts[] = {32 - field->high - field->shift, 32 - field->high + field->low, field->low};
    Insn model = block->insns.at[index];
    if (field->low + field->shift == 0) { /* the field starts at bit 0, so it need not go down */
        counts[1] -= counts[2];
        counts[2] = 0;
    }
    graph_remove_insn(block, index);
    for (int n = 2; n >= 0; n--) {
        RiscInsn code = {n == 1 ? RISC_SHRQ : RISC_SHLQ, 0, model.code.dst, 0};
        if (!risc_set_quick(&code, counts[n]))
            continue;
        graph_insert_insn(editor->graph, block, index, insn_make(editor->graph, code, &model));
        model.flags_live = 0;
    }
    if (field->shifter != NO_INDEX)
        graph_remove_insn(block, field->shifter);
    graph_remove_insn(block, field->load - (field->shifter < field->load));
}

static bool apply(Editor *editor, const Trial *trial)
{
    BasicBlock *block = edit_block(editor, trial->block);
    Field field;
    for (uint32_t i = 0; i < block->insns.count; i++) {
        if (find_field(editor, block, i, &field)) {
            cut_field(editor, block, i, &field);
            i = field.load;
        }
    }
    return true;
}

bool reshape_masks(Editor *editor)
{
    TrialList trials = {0};
    for (uint32_t index = 0; index < editor->graph->blocks.count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        Trial trial = {RULE_MASK_BY_SHIFTS, index, .weight = block->weight, .row = {index, index},
                       .apply = apply};
        Field field;
        if (block->loop == NO_INDEX || !editor_allows(editor, RULE_MASK_BY_SHIFTS, block))
            continue;
        for (uint32_t i = block->insns.count; i-- > 0;) {
            if (find_field(editor, block, i, &field)) {
                trial.word = block->insns.at[i].word;
                trial.gain += block->weight;
            }
        }
        if (trial.gain)
            VEC_PUSH(editor->arena, trials, trial);
    }
    return trials_run(editor, &trials);
}
