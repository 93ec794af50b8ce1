/* Unrolls innermost loops. With a constant count the tests between the copies go, and the passes
 * that do not fill a whole round are peeled off. With any other, each copy keeps its test, turned
 * round so that the loop's own path falls through. Peeling the last pass too gives the scheduler an
 * epilogue, so that each pass can start the next. */
#include "reshape/row.h"

enum { MOST_INSNS = 128, MOST_BRANCHY_INSNS = 320, MOST_TESTED_FACTOR = 4, LOOP_IF_NOT_ZERO = 1 };

typedef struct {
    uint32_t loop;
    Row body;
    uint32_t trips; /* 0 if not constant */
    uint8_t counter;
    uint32_t step; /* the subq of a counter that nothing but the test depends on; else 0 */
} Shape;

static uint32_t find_step(const BasicBlock *block, unsigned counter)
{
    for (uint32_t i = 0; i < block->insns.count; i++)
        if (block->insns.at[i].writes >> counter & 1)
            return i;
    return NO_INDEX;
}

static uint32_t private_step(const Editor *editor, const Shape *shape)
{
    const BasicBlock *latch = editor_block(editor, shape->body.last);
    uint32_t at = find_step(latch, shape->counter), jump = block_jump(latch);
    /* The last step of a count down to zero borrows nothing, however large it is. */
    if (at >= jump || latch->insns.at[at].code.op != RISC_SUBQ || !latch->insns.at[at].changes ||
        latch->insns.at[jump].code.dst != LOOP_IF_NOT_ZERO ||
        editor_block(editor, shape->body.first)->live_in.flags)
        return 0;
    EACH_IN_WINDOW(index, editor, shape->body)
    {
        const BasicBlock *block = editor_block(editor, index);
        VEC_EACH(const Insn, insn, block->insns) {
            bool reads_test = block == latch && insn > &latch->insns.at[at] &&
                              !insn_is_jump(insn) && (insn->uses | insn->changes) & RESOURCE_FLAGS;
            if (insn != &latch->insns.at[at] &&
                (insn->reads >> shape->counter & 1 || reads_test || insn->traits & INSN_BARRIER))
                return 0;
        }
        VEC_EACH(const Edge, edge, block->out)
            if (block != latch && !row_has(editor, shape->body, edge->to))
                return 0;
        if (block->leaves)
            return 0;
    }
    return (uint32_t)risc_quick(latch->insns.at[at].code);
}

/* The loop must lie in one row, with its only latch last, and be entered only at its head. */
static bool find_shape(const Editor *editor, uint32_t index, Shape *shape)
{
    const Loop *loop = &editor->graph->loops.at[index];
    if (loop->last != index || loop->latches.count != 1 || loop->irreducible || loop->polls)
        return false;
    const BasicBlock *head = editor_block(editor, loop->head),
                     *latch = editor_block(editor, loop->latches.at[0]);
    *shape = (Shape){index,
                     {loop->head, loop->latches.at[0]},
                     loop->symbolic ? 0 : loop->trips,
                     loop->counter,
                     0};
    if (head->frozen || latch->frozen || head->region != latch->region ||
        head->address > latch->address || head->factor || !block_fall(latch) ||
        !block_taken(latch) || block_taken(latch)->to != loop->head)
        return false;
    uint32_t count = 0;
    EACH_IN_WINDOW(member, editor, shape->body)
    {
        const BasicBlock *block = editor_block(editor, member);
        count += block->loop == index;
        if (member != loop->head &&
            (block->entry || editor_state(editor, member)->placement.modulus ||
             (block->loop != index && block->insns.count)))
            return false;
    }
    if (count != loop->blocks.count || !row_can_be_copied(editor, shape->body))
        return false;
    shape->step = shape->trips ? private_step(editor, shape) : 0;
    return shape->trips ||
           shape_opposite(latch->insns.at[block_jump(latch)].code.dst) != CONDITION_ALWAYS;
}

/* Puts a pass without its test behind a block that only falls through, with a share of the body's
 * weight. Returns the pass's last block. */
static uint32_t add_pass(Editor *editor, const Shape *shape, uint32_t behind, uint64_t share,
                         uint64_t of)
{
    uint64_t weight = block_fall(editor_block(editor, behind))->weight;
    edit_remove_edges(editor, behind);
    Row copy = row_copy(editor, shape->body, behind);
    row_scale(editor, copy, share, of);
    edit_add_edge(editor, behind, (Edge){copy.first, GOES_ON, weight});
    shape_fall_instead(editor, copy.last);
    return copy.last;
}

static void add_step(Editor *editor, uint32_t index, const Shape *shape, RiscOp op, uint32_t passes)
{
    const BasicBlock *latch = editor_block(editor, shape->body.last);
    RiscInsn code = {(uint8_t)op, 0, shape->counter, 0};
    risc_set_quick(&code, (int64_t)passes * shape->step);
    Insn step = insn_make(editor->graph, code, &latch->insns.at[find_step(latch, shape->counter)]);
    BasicBlock *block = edit_block(editor, index);
    graph_insert_insn(editor->graph, block, block->insns.count, step);
}

/* The counter starts lower, so that the loop ends early, and is put right for the passes behind. */
static void peel_last(Editor *editor, const Shape *shape, uint32_t preheader, uint32_t passes)
{
    add_step(editor, preheader, shape, RISC_SUBQT, passes);
    uint32_t behind = shape_split_fall(editor, shape->body.last);
    add_step(editor, behind, shape, RISC_ADDQT, passes);
    for (uint32_t pass = 0; pass < passes; pass++)
        behind = add_pass(editor, shape, behind, 1, shape->trips);
}

/* Leaves the loop's label in front of its body, where the copies go. Returns the label's block. */
static uint32_t open_head(Editor *editor, Shape *shape, uint32_t factor)
{
    uint32_t label = shape->body.first;
    shape->body.first = edit_split_block(editor, label, 0);
    shape->body.last = shape->body.last == label ? shape->body.first : shape->body.last;
    editor_block(editor, label)->factor = factor;
    return label;
}

static uint32_t peeled_passes(const Shape *shape, uint32_t factor, bool pipeline)
{
    return pipeline ? (shape->trips - 1) % factor + 1 : shape->trips % factor;
}

static bool unroll_counted(Editor *editor, Shape *shape, uint32_t factor, bool pipeline)
{
    uint32_t peeled = peeled_passes(shape, factor, pipeline),
             rounds = (shape->trips - peeled) / factor;
    uint32_t head = shape->body.first,
             behind = peeled ? shape_preheader(editor, shape->loop, &shape->body.first) : head;
    if (behind == NO_INDEX)
        return false;
    shape->body.last = shape->body.last == head ? shape->body.first : shape->body.last;
    if (pipeline)
        peel_last(editor, shape, behind, peeled);
    for (uint32_t pass = 0; !pipeline && pass < peeled; pass++)
        behind = add_pass(editor, shape, behind, 1, shape->trips);
    uint32_t label = behind = open_head(editor, shape, factor);
    bool merges = shape->step && factor * shape->step <= RISC_LONGEST_STEP;
    row_scale(editor, (Row){label, shape->body.last}, rounds, shape->trips);
    for (uint32_t pass = 1; pass < factor; pass++) {
        behind = add_pass(editor, shape, behind, 1, 1);
        if (merges)
            graph_remove_insn(editor_block(editor, behind),
                              find_step(editor_block(editor, behind), shape->counter));
    }
    BasicBlock *latch = edit_block(editor, shape->body.last);
    if (merges)
        risc_set_quick(&latch->insns.at[find_step(latch, shape->counter)].code,
                       (int64_t)factor * shape->step);
    uint64_t exits = latch->weight / rounds + 1;
    shape_route(editor, shape->body.last, exits,
                (Edge){label, GOES_BY_JUMP, latch->weight + 2 - exits});
    if (rounds == 1)
        shape_fall_instead(editor, shape->body.last);
    return true;
}

static bool unroll_tested(Editor *editor, Shape *shape, uint32_t factor)
{
    uint32_t behind = open_head(editor, shape, factor);
    row_scale(editor, (Row){behind, shape->body.last}, 1, factor);
    const BasicBlock *latch = editor_block(editor, shape->body.last);
    Edge exit = {latch->next, GOES_BY_JUMP, block_fall(latch)->weight};
    uint64_t again = block_taken(latch)->weight;
    unsigned opposite = shape_opposite(latch->insns.at[block_jump(latch)].code.dst);
    if (!shape_can_aim(editor, latch, exit.to))
        return false;
    for (uint32_t pass = 1; pass < factor; pass++) {
        const BasicBlock *above = editor_block(editor, behind);
        uint64_t falls = block_fall(above)->weight;
        Edge taken = pass > 1 ? exit : (Edge){NO_INDEX, GOES_BY_JUMP, 0};
        Row copy = row_copy(editor, shape->body, behind);
        shape_route(editor, behind, falls, taken);
        behind = copy.last;
        shape_make_jr(editor, behind, opposite);
        shape_route(editor, behind, again, exit);
    }
    return true;
}

static bool apply(Editor *editor, const Trial *trial)
{
    Shape shape;
    if (!find_shape(editor, editor_block(editor, trial->block)->loop, &shape))
        return false;
    return shape.trips
               ? unroll_counted(editor, &shape, trial->amount, trial->rule == RULE_PIPELINE_LOOP)
               : unroll_tested(editor, &shape, trial->amount);
}

static void offer_factors(Editor *editor, const Shape *shape, TrialList *trials)
{
    static const uint32_t factors[] = {1, 2, 3, 4, 6, 8, 16};
    const BasicBlock *latch = editor_block(editor, shape->body.last);
    uint32_t bytes = row_bytes(editor, shape->body);
    uint32_t most = 2 * (shape->body.first == shape->body.last ? MOST_INSNS : MOST_BRANCHY_INSNS);
    bool slow = false; /* only a load or a divide is worth starting a pass early */
    EACH_IN_WINDOW(index, editor, shape->body)
    VEC_EACH(const Insn, insn, editor_block(editor, index)->insns)
        slow |= insn->traits & INSN_LOAD || insn->code.op == RISC_DIV;
    for (size_t i = 0; i < 2 * COUNT_OF(factors) + 1; i++) {
        bool pipeline = i % 2, whole = i == 2 * COUNT_OF(factors);
        uint32_t factor = whole ? shape->trips : factors[i / 2];
        uint32_t peeled = shape->trips && factor ? peeled_passes(shape, factor, pipeline) : 0;
        Rule rule = pipeline ? RULE_PIPELINE_LOOP : RULE_UNROLL_LOOP;
        if (!factor || (factor == 1 && !pipeline) || !editor_allows(editor, rule, latch) ||
            (factor > 1 &&
             (factor > most / bytes || !editor_allows(editor, RULE_UNROLL_LOOP, latch))) ||
            (!whole && (shape->trips ? 2 * factor > shape->trips : factor > MOST_TESTED_FACTOR)) ||
            (pipeline ? !slow || !shape->step || shape->trips <= 2 * factor ||
                            peeled * shape->step > RISC_LONGEST_STEP
                      : peeled > (factor + 1) / 2))
            continue;
        uint64_t saved = shape->trips ? JUMP_CYCLES + 1 : JUMP_CYCLES - 1;
        uint64_t gain = block_taken(latch)->weight * saved * (factor - 1) / factor +
                        (pipeline ? 2 * latch->weight : 0);
        VEC_PUSH(editor->arena, *trials,
                 (Trial){rule, shape->body.first, latch->insns.at[block_jump(latch)].word, factor,
                         (factor - 1 + peeled) * bytes, latch->weight, gain, shape->body,
                         .apply = apply});
    }
}

bool reshape_loops(Editor *editor)
{
    TrialList trials = {0};
    for (uint32_t loop = 0; loop < editor->graph->loops.count; loop++) {
        Shape shape;
        if (find_shape(editor, loop, &shape))
            offer_factors(editor, &shape, &trials);
    }
    return trials_run(editor, &trials);
}
