/* Unrolls innermost loops. With a constant count the tests between the copies go, and the passes
 * that do not fill a whole round are peeled off. With any other, each copy keeps its test, turned
 * round so that the loop's own path falls through. */
#include "expand/rewrites.h"

enum { MOST_FACTOR = 16, MOST_BRANCHY_OPS = 320, MOST_TESTED_FACTOR = 4, LONGEST_STEP = 32 };

typedef struct {
    Stretch body;
    uint32_t trips;       /* 0 if not constant */
    uint32_t counter;     /* the site of its step */
    bool private_counter; /* nothing but the test depends on it */
    RiscInsn step;
} Loop;

static uint32_t find_site(const Piece *piece, uint32_t site)
{
    for (uint32_t i = 0; i < piece->ops.count; i++)
        if (piece->ops.at[i].site == site)
            return i;
    return NO_INDEX;
}

static bool is_private(const Code *code, const Loop *loop)
{
    RegSet counter = risc_writes(loop->step);
    const Piece *head = stretch_piece(code, loop->body, loop->body.first);
    const Piece *latch = stretch_piece(code, loop->body, loop->body.last);
    for (uint32_t i = loop->body.first; i <= loop->body.last; i++) {
        const Piece *piece = stretch_piece(code, loop->body, i);
        VEC_EACH(const Op, op, piece->ops)
            if (op->site != loop->counter &&
                (op->reads & counter ||
                 (piece == latch && op->uses & STATE_FLAGS && !risc_is_jump(op->insn))))
                return false;
        VEC_EACH(const Edge, edge, piece->out)
            if (piece != latch && !stretch_has(code, loop->body, edge->to))
                return false;
        if (piece->leaves)
            return false;
    }
    /* The last step of a count down to zero borrows nothing, however large it is. */
    return !head->derived.live.flags && latch->ops.at[piece_jump(latch)].insn.dst == 1;
}

static void find_count(const Code *code, Loop *loop)
{
    const Flow *flow = code->flow;
    const Piece *latch = stretch_piece(code, loop->body, loop->body.last);
    const Op *jump = &latch->ops.at[piece_jump(latch)];
    const FlowNode *node = &flow->nodes.at[flow->sites.at[jump->site].node];
    const FlowLoop *source = node->loop == NO_INDEX ? NULL : &flow->loops.at[node->loop];
    if (!source || !source->trips || flow->nodes.at[source->latches.at[0]].jump != jump->site ||
        flow->sites.at[jump->site].insn.dst != jump->insn.dst)
        return;
    uint32_t steps = 0, step = find_site(latch, source->counter);
    loop->step = flow->sites.at[source->counter].insn;
    for (uint32_t i = loop->body.first; i <= loop->body.last; i++)
        VEC_EACH(const Op, op, stretch_piece(code, loop->body, i)->ops)
            steps += (op->writes & risc_writes(loop->step)) != 0;
    if (steps != 1 || step == NO_INDEX || latch->ops.at[step].insn.src != loop->step.src)
        return;
    loop->trips = source->trips;
    loop->counter = source->counter;
    loop->private_counter = is_private(code, loop);
}

static bool find_loop(const Code *code, uint32_t latch, Loop *loop)
{
    *loop = (Loop){0};
    const Piece *piece = code_piece(code, latch);
    if (!stretch_find_loop(code, latch, &loop->body) || !stretch_can_be_copied(code, loop->body) ||
        !piece_fall(piece) || piece->polls || piece->unrolled)
        return false;
    for (uint32_t i = loop->body.first; i < loop->body.last; i++)
        VEC_EACH(const Edge, edge, stretch_piece(code, loop->body, i)->out)
            if (stretch_has(code, (Stretch){loop->body.block, loop->body.first, i}, edge->to))
                return false;
    find_count(code, loop);
    return loop->trips ||
           jumps_opposite(piece->ops.at[piece_jump(piece)].insn.dst) != CONDITION_ALWAYS;
}

/* Puts a pass without its test behind a piece that falls through, with a share of the body's
 * weight. Returns the pass's last piece. */
static uint32_t add_pass(Code *code, const Loop *loop, uint32_t behind, uint64_t share, uint64_t of)
{
    Stretch body = loop->body;
    uint32_t next = piece_fall(code_piece(code, behind))->to;
    Stretch copy = stretch_copy(code, body, behind);
    stretch_scale(code, copy, share, of);
    piece_fall(code_piece(code, behind))->to = stretch_index(code, copy, copy.first);
    shape_fall_instead(code, stretch_index(code, copy, copy.last), next);
    return stretch_index(code, copy, copy.last);
}

static void shift(Loop *loop, uint32_t pieces)
{
    loop->body.first += pieces;
    loop->body.last += pieces;
}

static void add_step(Code *code, uint32_t index, const Loop *loop, RiscOp op, uint32_t passes)
{
    RiscInsn insn = {(uint8_t)op, 0, loop->step.dst, 0};
    risc_set_quick(&insn, (int64_t)passes * risc_quick(loop->step));
    Piece *piece = code_piece(code, index);
    code_insert_op(code, piece, piece->ops.count,
                   op_make(&code->facts, insn, &(Op){.site = loop->counter}));
}

/* The counter starts lower, so that the loop ends early, and is put right for the passes behind. */
static void peel_last(Code *code, Loop *loop, uint32_t passes)
{
    add_step(code, stretch_preheader(code, &loop->body), loop, RISC_SUBQT, passes);
    uint32_t behind = code_split_fall(code, stretch_index(code, loop->body, loop->body.last));
    add_step(code, behind, loop, RISC_ADDQT, passes);
    for (uint32_t pass = 0; pass < passes; pass++)
        behind = add_pass(code, loop, behind, 1, loop->trips);
}

static void peel_first(Code *code, Loop *loop, uint32_t passes)
{
    uint32_t behind = stretch_preheader(code, &loop->body);
    for (uint32_t pass = 0; pass < passes; pass++) {
        behind = add_pass(code, loop, behind, 1, loop->trips);
        shift(loop, loop->body.last - loop->body.first + 1);
    }
}

/* Leaves the loop's label in front of its body, where the copies go. Returns the label's piece. */
static uint32_t open_head(Code *code, Loop *loop)
{
    uint32_t label = stretch_index(code, loop->body, loop->body.first);
    code_split_label(code, label);

    shift(loop, 1);
    return label;
}

static uint32_t peeled_passes(const Loop *loop, uint32_t factor, bool pipeline)
{
    return pipeline ? (loop->trips - 1) % factor + 1 : loop->trips % factor;
}

static void unroll_counted(Code *code, Loop *loop, uint32_t factor, bool pipeline)
{
    uint32_t peeled = peeled_passes(loop, factor, pipeline),
             rounds = (loop->trips - peeled) / factor;
    bool merges =
        loop->private_counter && factor * (uint32_t)risc_quick(loop->step) <= LONGEST_STEP;
    (pipeline ? peel_last : peel_first)(code, loop, peeled);
    uint32_t label = open_head(code, loop), behind = label;
    stretch_scale(code, (Stretch){loop->body.block, loop->body.first - 1, loop->body.last}, rounds,
                  loop->trips);
    for (uint32_t pass = 1; pass < factor; pass++) {
        behind = add_pass(code, loop, behind, 1, 1);
        shift(loop, loop->body.last - loop->body.first + 1);
        if (merges)
            code_remove_op(code_piece(code, behind),
                           find_site(code_piece(code, behind), loop->counter));
    }
    uint32_t last = stretch_index(code, loop->body, loop->body.last);
    Piece *latch = code_piece(code, last);
    if (merges) {
        Op *step = &latch->ops.at[find_site(latch, loop->counter)];
        risc_set_quick(&step->insn, (int64_t)factor * risc_quick(loop->step));
        step->traits &= (uint16_t)~OP_SYMBOLIC;
    }
    latch->out.at[0].weight = latch->weight / rounds + 1;
    latch->out.at[1].weight = latch->weight - latch->weight / rounds + 1;
    latch->unrolled = true;
    if (rounds == 1)
        shape_fall_instead(code, last, latch->out.at[0].to);
}

static void unroll_tested(Code *code, Loop *loop, uint32_t factor)
{
    uint32_t behind = open_head(code, loop), body = piece_fall(code_piece(code, behind))->to;
    stretch_scale(code, (Stretch){loop->body.block, loop->body.first - 1, loop->body.last}, 1,
                  factor);
    for (uint32_t pass = 1; pass < factor; pass++) {
        Stretch copy = stretch_copy(code, loop->body, behind);
        shift(loop, copy.last - copy.first + 1);
        piece_fall(code_piece(code, behind))->to = stretch_index(code, copy, copy.first);
        behind = stretch_index(code, copy, copy.last);
        Piece *test = code_piece(code, behind);
        Edge exit = test->out.at[0], back = test->out.at[1];
        shape_make_jr(test, jumps_opposite(test->ops.at[piece_jump(test)].insn.dst));
        test->out.at[0] = (Edge){body, false, -1, back.weight};
        test->out.at[1] = (Edge){exit.to, true, -1, exit.weight};
    }
    stretch_piece(code, loop->body, loop->body.last)->unrolled = true;
}

static bool apply(Code *code, const Rewrite *rewrite)
{
    Loop loop;
    if (!find_loop(code, rewrite->piece, &loop))
        return false;
    if (loop.trips)
        unroll_counted(code, &loop, rewrite->amount, rewrite->rule == RULE_PIPELINE_LOOP);
    else
        unroll_tested(code, &loop, rewrite->amount);
    return true;
}

/* Only a load or a divide is worth starting a pass early. */
static bool has_slow_work(const Code *code, Stretch body)
{
    for (uint32_t i = body.first; i <= body.last; i++)
        VEC_EACH(const Op, op, stretch_piece(code, body, i)->ops)
            if (op->traits & OP_LOAD || op->insn.op == RISC_DIV)
                return true;
    return false;
}

static void offer_factors(const Code *code, Strategy strategy, const Loop *loop, RewriteList *found)
{
    uint32_t index = stretch_index(code, loop->body, loop->body.last);
    const Piece *latch = code_piece(code, index);
    uint32_t ops = stretch_ops(code, loop->body), bytes = stretch_bytes(code, loop->body);
    uint32_t most_ops = loop->body.first == loop->body.last ? strategy.most_ops : MOST_BRANCHY_OPS;
    bool pipeline = strategy.pipeline && code_allows(code, RULE_PIPELINE_LOOP) &&
                    loop->private_counter && has_slow_work(code, loop->body);
    uint64_t best = 0;
    for (uint32_t factor = 1; factor <= (loop->trips ? MOST_FACTOR : MOST_TESTED_FACTOR);
         factor++) {
        bool peels = pipeline && loop->trips > 2 * factor;
        uint32_t peeled = loop->trips ? peeled_passes(loop, factor, peels) : 0;
        if ((factor > 1 && (factor * ops > most_ops || !code_allows(code, RULE_UNROLL_LOOP))) ||
            (loop->trips && factor > loop->trips))
            break;
        if (peels && peeled * (uint32_t)risc_quick(loop->step) > LONGEST_STEP)
            continue;
        uint64_t saved = loop->trips ? JUMP_CYCLES + 1 : JUMP_CYCLES - 1;
        uint64_t gain =
            latch->out.at[1].weight * saved * (factor - 1) / factor + (peels ? latch->weight : 0);
        gain += factor == loop->trips ? latch->weight * saved / factor : 0;
        /* A long remainder takes as much room as a larger factor, and gains less. */
        if (gain <= best || peeled > (factor + 1) / 2 + peels)
            continue;
        best = gain;
        VEC_PUSH(code->arena, *found,
                 (Rewrite){peels ? RULE_PIPELINE_LOOP : RULE_UNROLL_LOOP, index,
                           latch->ops.at[piece_jump(latch)].site, factor,
                           (factor - 1 + peeled) * bytes, latch->weight, gain, apply});
    }
}

void unroll_find(const Code *code, Strategy strategy, RewriteList *found)
{
    for (uint32_t latch = 0; latch < code->pieces.count; latch++) {
        Loop loop;
        if (find_loop(code, latch, &loop))
            offer_factors(code, strategy, &loop, found);
    }
}
