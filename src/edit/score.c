/* The cost of the code: each block's cycles on the pipeline model, times its weight. */
#include "edit/journal.h"

enum {
    WHOLE = 256,      /* as a share */
    SAMPLE_RATIO = 8, /* a way in that is this many times rarer than the likeliest is not timed */
    MOST_FED = 8,     /* edges of a block along which its exit is passed on */
    /* Ties go to the smaller code, and then to the order that the programmer wrote. */
    WORD_COST = WEIGHT_ONCE / 4,
    DISORDER_SHARE = 128,
    /* Unknown pointers are mostly local, but code may never get slower where they are not. */
    EXTERNAL_SHARE = 4,
    EXTERNAL_PENALTY = 2,
};

#define SIZE_FIRST_WORD_COST ((int64_t)1 << 44)

static const RiscInsn nop = {RISC_NOP, 0, 0, 0};

int64_t editor_word_cost(const Editor *editor)
{
    return editor->options->prefer_size ? SIZE_FIRST_WORD_COST : WORD_COST;
}

int64_t score_total(const Editor *editor, Cost cost)
{
    int64_t local = cost.cycles[IF_LOCAL], external = cost.cycles[IF_EXTERNAL];
    int64_t excess = external > editor->external_limit ? external - editor->external_limit : 0;
    return local + (external - local) / EXTERNAL_SHARE + excess * EXTERNAL_PENALTY + cost.ties +
           cost.overdraft * SIZE_FIRST_WORD_COST;
}

void score_sample(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    BlockState *state = editor_state(editor, index);
    uint64_t weights[FEEDERS] = {0};
    state->feeders[0] = state->feeders[1] = (Feeder){NO_INDEX, false};
    for (uint32_t i = 0; i < block->in.count; i++) {
        const BasicBlock *above = editor_block(editor, block->in.at[i]);
        for (uint32_t k = 0; above->region == block->region && k < above->out.count && k < MOST_FED;
             k++) {
            const Edge *edge = &above->out.at[k];
            Feeder feeder = {block->in.at[i], edge->kind != GOES_ON};
            bool known =
                feeder.block == state->feeders[0].block && feeder.taken == state->feeders[0].taken;
            /* A routine is timed alike for all its callers, so an edit of theirs leaves it be. */
            if (edge->to != index || edge->kind > GOES_BY_JUMP || known ||
                edge->weight <= weights[1])
                continue;
            int rank = edge->weight <= weights[0];
            state->feeders[1] = state->feeders[rank];
            weights[1] = weights[rank];
            state->feeders[rank] = feeder;
            weights[rank] = edge->weight;
        }
    }
    state->second_share = weights[1] * SAMPLE_RATIO >= weights[0] && weights[1]
                              ? (uint32_t)(weights[1] * WHOLE / (weights[0] + weights[1]))
                              : 0;
    const Edge *fall = block_fall(block);
    uint64_t share =
        fall && fall->weight < block->weight ? WHOLE - fall->weight * WHOLE / block->weight : 1;
    state->taken_share = block_jump(block) == NO_INDEX ? 0
                         : !block_falls(block)         ? WHOLE
                         : share < WHOLE               ? (uint32_t)share
                                                       : WHOLE - 1;
}

Pipeline editor_start(const Editor *editor, uint32_t index, int feeder, int scenario)
{
    Feeder from = editor_state(editor, index)->feeders[feeder];
    Pipeline pipeline;
    if (from.block != NO_INDEX)
        return editor_state(editor, from.block)->exits[scenario][from.taken];
    pipeline_start(&pipeline, graph_chip(editor->graph, editor_block(editor, index)->region),
                   editor->bus);
    return pipeline;
}

/* One pass of a block on the model. */
typedef struct {
    int feeder, scenario;
    Pipeline exits[2];
    uint64_t idle; /* as in a BlockState */
} Passage;

static unsigned step(const Editor *editor, Passage *passage, Pipeline *pipeline,
                     const BasicBlock *block, uint32_t at, uint32_t address, bool taken)
{
    const Insn *insn = &block->insns.at[at];
    PipelineOp op = insn_timed(editor->graph, insn, address);
    op.external |= passage->scenario == IF_EXTERNAL && insn->traits & INSN_FAR;
    op.taken = taken;
    unsigned least = 1 + pipeline_owed(pipeline), cycles = pipeline_step(pipeline, &op);
    passage->idle |= (uint64_t)(cycles > least || insn->code.op == RISC_NOP) << at % 64;
    return cycles;
}

static unsigned time_padding(const Editor *editor, const BasicBlock *block, Pipeline *pipeline,
                             uint32_t address)
{
    Crossing crossing = editor_cross_padding(editor, block);
    uint32_t cycles = 0;
    for (uint32_t i = 0; i < crossing.nops + 2 * crossing.hops; i++) {
        PipelineOp op = {.insn = nop, .address = address + 2 * i, .following = RISC_NOP_WORD};
        op.taken = i >= crossing.nops && (i - crossing.nops) % 2 == 0;
        op.insn.op = op.taken ? RISC_JR : RISC_NOP;
        cycles += pipeline_step(pipeline, &op);
    }
    return cycles;
}

/* In 256ths of a cycle, from the block's first issue to the next block's. */
static int64_t time_passage(Editor *editor, uint32_t index, Passage *passage)
{
    const BasicBlock *block = editor_block(editor, index);
    const BlockState *state = editor_state(editor, index);
    Pipeline pipeline = editor_start(editor, index, passage->feeder, passage->scenario);
    uint32_t jump = block_jump(block), body = jump == NO_INDEX ? block->insns.count : jump;
    uint32_t address = state->timed_at;
    int64_t pace = -(int64_t)pipeline_owed(&pipeline) * WHOLE;
    for (uint32_t i = 0; i < body; i++) {
        pace += (int64_t)step(editor, passage, &pipeline, block, i, address, false) * WHOLE;
        address += risc_size(block->insns.at[i].code);
    }
    for (int taken = 0; taken < 2; taken++) {
        uint32_t share = taken ? state->taken_share : WHOLE - state->taken_share, at = address,
                 tail = 0;
        Pipeline *exit = &passage->exits[taken];
        *exit = pipeline;
        for (uint32_t i = body; share && i < block->insns.count; i++, at += 2)
            tail += step(editor, passage, exit, block, i, at, taken && i == body);
        if (share && !taken && block->padding && block_falls(block))
            tail += time_padding(editor, block, exit, at);
        pace += (int64_t)(tail + pipeline_owed(exit)) * share;
    }
    editor->work += block->insns.count + 4;
    return pace;
}

static int64_t tie_breakers(const Editor *editor, uint32_t index, bool *has_unknown)
{
    const BasicBlock *block = editor_block(editor, index);
    uint32_t disorder = 0, rank = 0;
    VEC_EACH(const Insn, insn, block->insns) {
        *has_unknown |= insn->traits & INSN_FAR && !insn_is_timed_external(insn);
        if (insn->traits & INSN_SLOT_NOP)
            continue;
        disorder += insn->moved_by == RULE_RENAME + 1;
        disorder += insn->home != index ? 2 : insn->rank < rank;
        rank = insn->home == index ? insn->rank : rank;
    }
    return block->size / 2 * editor_word_cost(editor) +
           (int64_t)(disorder * block->weight / DISORDER_SHARE);
}

/* Returns whether its exits have changed. */
static bool time_block(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    BlockState *state = editor_state(editor, index);
    Passage passages[SCENARIOS] = {{.scenario = IF_LOCAL}, {.scenario = IF_EXTERNAL}};
    bool differs = false, changed = false;
    Cost cost = {.ties = block->frozen ? 0 : tie_breakers(editor, index, &differs)};
    int64_t paces[SCENARIOS];
    paces[IF_LOCAL] = paces[IF_EXTERNAL] = time_passage(editor, index, &passages[IF_LOCAL]);
    Pipeline local = editor_start(editor, index, 0, IF_LOCAL),
             external = editor_start(editor, index, 0, IF_EXTERNAL);
    if (differs || !pipeline_equal(&local, &external))
        paces[IF_EXTERNAL] = time_passage(editor, index, &passages[IF_EXTERNAL]);
    else
        passages[IF_EXTERNAL] = passages[IF_LOCAL];
    int64_t second = state->second_share
                         ? time_passage(editor, index, &(Passage){.feeder = 1}) - paces[IF_LOCAL]
                         : 0;
    journal_touch(editor, index);
    for (int scenario = 0; scenario < SCENARIOS; scenario++) {
        int64_t pace = paces[scenario] + second * state->second_share / WHOLE;
        cost.cycles[scenario] = pace * (int64_t)block->weight / WHOLE;
        editor->cost.cycles[scenario] += cost.cycles[scenario] - state->cost.cycles[scenario];
        for (int taken = 0; taken < 2; taken++) {
            changed |=
                !pipeline_equal(&state->exits[scenario][taken], &passages[scenario].exits[taken]);
            state->exits[scenario][taken] = passages[scenario].exits[taken];
        }
    }
    editor->cost.ties += cost.ties - state->cost.ties;
    state->cost = cost;
    state->pace = paces[IF_LOCAL];
    state->idle = passages[IF_LOCAL].idle | passages[IF_EXTERNAL].idle;
    return changed;
}

bool edit_is_promising(Editor *editor, int64_t allowance)
{
    int64_t rise = 0;
    if (allowance == INT64_MAX || editor->cost.overdraft)
        return true;
    VEC_EACH(const uint32_t, index, editor->journal->dirty)
        if (editor_state(editor, *index)->feeders[0].block == *index)
            return true; /* what it leaves to its own next pass may outweigh the rest */
    VEC_EACH(const uint32_t, index, editor->journal->dirty)
        rise += (time_passage(editor, *index, &(Passage){0}) - editor_state(editor, *index)->pace) *
                (int64_t)editor_block(editor, *index)->weight / WHOLE;
    return rise <= 0 || rise <= allowance;
}

void score_queue(Editor *editor, uint32_t followers)
{
    Journal *journal = editor->journal;
    uint32_t limit = 2 * journal->queue.count + followers;
    for (uint32_t next = 0; next < journal->queue.count; next++) {
        uint32_t index = journal->queue.at[next];
        const BasicBlock *block = editor_block(editor, index);
        journal->marks.at[index].queued = false;
        if (!time_block(editor, index))
            continue;
        for (uint32_t i = 0; i < block->out.count && i < MOST_FED && journal->queue.count < limit;
             i++) {
            const BlockState *below = editor_state(editor, block->out.at[i].to);
            if (below->feeders[0].block == index ||
                (below->second_share && below->feeders[1].block == index))
                journal_enqueue(editor, block->out.at[i].to);
        }
    }
    journal->queue.count = 0;
}
