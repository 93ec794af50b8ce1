/* Strength reduction with test replacement (Allen, Cocke and Kennedy, 1981). A counter that serves
 * only as an index becomes the pointer itself, and gets its last value back behind the loop. */
#include "edit/shape.h"
#include "rewrite/place.h"

enum { MOST_USES = 8, IF_NOT_EQUAL = 1 };

/* `move counter,x / shlq #n,x`, and perhaps `movei #base,t / add t,x`. */
typedef struct {
    uint32_t block, shift, load, add;
} Use;

typedef struct {
    const Loop *loop;
    Use uses[MOST_USES];
    uint32_t count;
    Use step, limit; /* only their `block` and `load` */
    int shift;
    bool based; /* every use adds a number */
} Index;

/* The load of a number into a register that only the instruction at `user` reads; or NO_INDEX. */
static uint32_t own_number(const Editor *editor, const BasicBlock *block, uint32_t user,
                           unsigned reg)
{
    uint32_t load = user;
    while (load-- > 0 && !(block->insns.at[load].writes >> reg & 1))
        continue;
    const Insn *insn = load == NO_INDEX ? NULL : &block->insns.at[load];
    bool own = insn && (insn->code.op == RISC_MOVEI || insn->code.op == RISC_MOVEQ) &&
               insn_is_pure(insn) && !(insn->traits & INSN_SYMBOLIC) && insn->target == NO_INDEX &&
               place_next_user(editor, block, load) == user &&
               !(place_live_after(editor, block, user) >> reg & 1);
    return own ? load : NO_INDEX;
}

static bool is_quiet(const BasicBlock *block, uint32_t at, RiscOp op, unsigned reg)
{
    return place_only_makes(block, at, op, reg) && !(block->insns.at[at].traits & INSN_SYMBOLIC);
}

static bool add_use(const Editor *editor, Index *index, uint32_t member, uint32_t move)
{
    const BasicBlock *block = editor_block(editor, member);
    unsigned reg = block->insns.at[move].code.dst;
    Use use = {member, place_next_user(editor, block, move), NO_INDEX, NO_INDEX};
    if (index->count == MOST_USES || !is_quiet(block, use.shift, RISC_SHLQ, reg) ||
        (index->count && risc_quick(block->insns.at[use.shift].code) != index->shift))
        return false;
    index->shift = risc_quick(block->insns.at[use.shift].code);
    use.add = place_next_user(editor, block, use.shift);
    if (is_quiet(block, use.add, RISC_ADD, reg) && block->insns.at[use.add].code.src != reg)
        use.load = own_number(editor, block, use.add, block->insns.at[use.add].code.src);
    index->based &= use.load != NO_INDEX;
    index->uses[index->count++] = use;
    return true;
}

static bool add_reader(const Editor *editor, Index *index, uint32_t member, uint32_t at)
{
    const BasicBlock *block = editor_block(editor, member);
    const Insn *insn = &block->insns.at[at];
    RiscInsn code = insn->code;
    uint8_t counter = index->loop->counter;
    if (!insn_is_pure(insn))
        return false;
    if (code.op == RISC_MOVE)
        return add_use(editor, index, member, at);
    Use *only = insn->writes ? &index->step : &index->limit;
    if (only->block != NO_INDEX ||
        (insn->writes ? insn->changes
                      : code.op != RISC_CMP || member != index->loop->latches.at[0] ||
                            editor_block(editor, index->loop->head)->live_in.flags))
        return false;
    for (uint32_t i = at + 1; !insn->writes && i < block_jump(block); i++)
        if ((block->insns.at[i].uses | block->insns.at[i].changes) & RESOURCE_FLAGS)
            return false;
    *only =
        (Use){member, .load = insn->writes ? at
                                           : own_number(editor, block, at,
                                                        code.src == counter ? code.dst : code.src)};
    return only->load != NO_INDEX;
}

/* The loop is left only by its test, and nothing else can see the counter. */
static bool find_index(const Editor *editor, uint32_t number, Index *index)
{
    const Loop *loop = &editor->graph->loops.at[number];
    *index = (Index){loop, .step.block = NO_INDEX, .limit.block = NO_INDEX, .based = true};
    if (!loop->trips || loop->symbolic || loop->last != number)
        return false;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        uint32_t member = loop->blocks.at[i];
        const BasicBlock *block = editor_block(editor, member);
        if (!editor_allows(editor, RULE_INDEX_TO_POINTER, block) || block->leaves || block->stops ||
            block->resume != NO_INDEX)
            return false;
        VEC_EACH(const Edge, edge, block->out)
            if (member != loop->latches.at[0] && !graph_loop_has(editor->graph, number, edge->to))
                return false;
        for (uint32_t at = 0; at < block->insns.count; at++)
            if (block->insns.at[at].traits & INSN_BARRIER ||
                (block->insns.at[at].reads >> loop->counter & 1 &&
                 !add_reader(editor, index, member, at)))
                return false;
    }
    const BasicBlock *latch = editor_block(editor, loop->latches.at[0]);
    return index->count && index->limit.block != NO_INDEX &&
           latch->insns.at[block_jump(latch)].code.dst == IF_NOT_EQUAL &&
           !(latch->insns.at[latch->insns.count - 1].uses & RESOURCE_FLAGS);
}

static Insn *insn_of(Editor *editor, Use use)
{
    return &edit_block(editor, use.block)->insns.at[use.load];
}

static uint32_t number_in(const Insn *load)
{
    return load->code.op == RISC_MOVEI ? load->code.immediate : load->code.src;
}

static Insn load_of(const Editor *editor, uint32_t number, uint8_t reg, const Insn *model)
{
    return insn_make(editor->graph, (RiscInsn){RISC_MOVEI, 0, reg, number}, model);
}

static void set_number(const Editor *editor, Insn *load, uint32_t number)
{
    *load = load_of(editor, number, load->code.dst, load);
}

static bool make_pointer(Editor *editor, const Index *index)
{
    const Loop *loop = index->loop;
    Insn *step = insn_of(editor, index->step), model = *step,
         *limit = insn_of(editor, index->limit);
    uint32_t base = index->based ? number_in(insn_of(editor, index->uses[0])) : 0;
    uint32_t stride = (uint32_t)(loop->steps[loop->counter].up + loop->steps[loop->counter].down);
    if (!risc_set_quick(&step->code, (int64_t)risc_quick(step->code) << index->shift))
        return false;
    set_number(editor, limit, (number_in(limit) << index->shift) + base);
    for (const Use *use = index->uses; use < index->uses + index->count; use++) {
        BasicBlock *block = edit_block(editor, use->block);
        uint32_t offset = index->based ? number_in(insn_of(editor, *use)) - base : 0;
        Insn nop =
            insn_make(editor->graph, (RiscInsn){RISC_NOP, 0, 0, 0}, &block->insns.at[use->shift]);
        nop.traits = INSN_SLOT_NOP; /* the commit drops these */
        block->insns.at[use->shift] = nop;
        if (offset)
            set_number(editor, insn_of(editor, *use), offset);
        else if (index->based)
            block->insns.at[use->load] = block->insns.at[use->add] = nop;
    }
    uint32_t head = loop->head, latch = loop->latches.at[0];
    uint32_t behind = shape_split_fall(editor, latch);
    graph_insert_insn(editor->graph, editor_block(editor, behind), 0,
                      load_of(editor, loop->start + loop->trips * stride, loop->counter, &model));
    uint32_t above = shape_preheader(editor, (uint32_t)(loop - editor->graph->loops.at), &head);
    if (above == NO_INDEX)
        return false;
    BasicBlock *preheader = edit_block(editor, above);
    graph_insert_insn(editor->graph, preheader, preheader->insns.count,
                      load_of(editor, (loop->start << index->shift) + base, loop->counter, &model));
    return true;
}

bool rewrite_counters(Editor *editor)
{
    bool changed = false;
    for (uint32_t number = 0; number < editor->graph->loops.count; number++) {
        Index index;
        if (!find_index(editor, number, &index))
            continue;
        const BasicBlock *block = editor_block(editor, index.step.block);
        uint32_t word = block->insns.at[index.step.load].word;
        uint64_t weight = block->weight;
        edit_focus(editor, index.step.block, index.step.block);
        edit_begin(editor);
        changed |= make_pointer(editor, &index)
                       ? edit_commit_rule(editor, 0, RULE_INDEX_TO_POINTER, word, weight)
                       : edit_cancel(editor);
    }
    return changed;
}
