#include "opt/score.h"

enum {
    PACE_UNIT = 256,
    ALL_STARTS = (1 << SAMPLED_STARTS) - 1,
    /* Ties go to the smaller code, and then to the order that the programmer wrote. */
    WORD_COST = WEIGHT_ONCE / 4,
    DISORDER_SHARE = 128,
};

#define SIZE_FIRST_WORD_COST ((uint64_t)1 << 44)

static const RiscInsn nop = {RISC_NOP, 0, 0, 0};

static unsigned step(Code *code, Pipeline *pipeline, const Op *op, uint32_t address, bool taken)
{
    PipelineOp timed = {.insn = op->insn,
                        .address = address,
                        .taken = taken,
                        .external = (op->traits & OP_EXTERNAL) != 0,
                        .following = RISC_NOP_WORD};
    if (op->insn.op == RISC_MMULT) {
        uint8_t width = code->flow->sites.at[op->site].matrix_width;
        timed.matrix_width = width ? width : 3;
    }
    return pipeline_step(pipeline, &timed);
}

/* From the jump, or the end, to the next piece. */
static unsigned time_tail(Code *code, const Piece *piece, Pipeline *pipeline, bool taken)
{
    uint32_t jump = piece_jump(piece), end = piece->address + piece->size;
    Op idle = {.insn = nop};
    unsigned cycles = 0;
    if (jump != NO_INDEX) {
        const Op *slot = jump + 1 < piece->ops.count ? &piece->ops.at[jump + 1] : &idle;
        cycles += step(code, pipeline, &piece->ops.at[jump], end - 4, taken);
        cycles += step(code, pipeline, slot, end - 2, false);
    }
    for (uint32_t word = 0; !taken && word < piece->filler; word++)
        cycles += step(code, pipeline, &idle, end + 2 * word, false);
    return cycles + pipeline_owed(pipeline);
}

static uint32_t time_from(Code *code, const Piece *piece, Pipeline pipeline, Pipeline exits[2])
{
    uint32_t jump = piece_jump(piece), body = jump == NO_INDEX ? piece->ops.count : jump;
    uint32_t address = piece->address, owed = pipeline_owed(&pipeline), cycles = 0, pace = 0;
    for (uint32_t i = 0; i < body; i++) {
        cycles += step(code, &pipeline, &piece->ops.at[i], address, false);
        address += risc_size(piece->ops.at[i].insn);
    }
    exits[0] = exits[1] = pipeline;
    if (piece->taken_share < PACE_UNIT)
        pace += time_tail(code, piece, &exits[0], false) * (PACE_UNIT - piece->taken_share);
    if (piece->taken_share)
        pace += time_tail(code, piece, &exits[1], true) * piece->taken_share;
    code->work += piece->ops.count + 4;
    return pace + cycles * PACE_UNIT - owed * PACE_UNIT;
}

uint64_t score_word_cost(const Code *code)
{
    return code->options->prefer_size ? SIZE_FIRST_WORD_COST : WORD_COST;
}

static uint64_t tie_breakers(const Code *code, const Piece *piece)
{
    uint32_t index = (uint32_t)(piece - code->pieces.at), disorder = 0, rank = 0;
    for (uint32_t i = 0; i < piece->ops.count; i++) {
        const Op *op = &piece->ops.at[i];
        disorder += op->traits & OP_RENAMED ? 1 : 0;
        if (op->home == index) {
            disorder += op->rank < rank;
            rank = op->rank;
        } else {
            disorder += 2;
        }
    }
    return piece->size / 2 * score_word_cost(code) + disorder * piece->weight / DISORDER_SHARE;
}

uint64_t score_cycles(const Piece *piece)
{
    uint64_t cost = 0;
    for (int k = 0; k < SAMPLED_STARTS; k++)
        cost += piece->shares[k] * piece->derived.paces[k] / PACE_UNIT;
    return cost;
}

int32_t score_round(int64_t cost, uint64_t weight)
{
    int64_t half = (int64_t)weight / 2;
    return (int32_t)((cost + (cost < 0 ? -half : half)) / (int64_t)weight);
}

bool score_is_displaced(const Piece *piece)
{
    return piece->derived.timed_at != (piece->address & 3) ||
           (piece->derived.timed_filler != piece->filler && piece_falls(piece));
}

Exits score_time(Code *code, Piece *piece)
{
    Derived *derived = &piece->derived;
    Exits exits = {0};
    Pipeline unused[2];
    if (score_is_displaced(piece))
        derived->stale = ALL_STARTS;
    derived->timed_at = piece->address & 3;
    derived->timed_filler = piece->filler;
    exits.known = derived->stale & 1;
    code->cost -= derived->cost;
    for (int k = 0; k < SAMPLED_STARTS && piece->shares[k]; k++)
        if (derived->stale >> k & 1)
            derived->paces[k] =
                time_from(code, piece, derived->starts[k], k ? unused : exits.states);
    derived->cost = score_cycles(piece) + tie_breakers(code, piece);
    derived->stale = 0;
    code->cost += derived->cost;
    return exits;
}

void score_time_all(Code *code)
{
    enum { ROUNDS = 4 };
    code->cost = 0;
    VEC_EACH(Piece, piece, code->pieces) {
        piece->derived.cost = 0;
        piece->derived.stale = ALL_STARTS;
        for (int k = 0; k < SAMPLED_STARTS; k++)
            pipeline_start(&piece->derived.starts[k], piece_chip(code, piece), code->options->bus);
    }
    for (int round = 0; round < ROUNDS; round++) {
        VEC_EACH(Piece, piece, code->pieces) {
            if (piece->kind == PIECE_FIXED || !piece->derived.stale)
                continue;
            Exits exits = score_time(code, piece);
            for (uint32_t i = 0; exits.known && round + 1 < ROUNDS && i < piece->out.count; i++) {
                const Edge *edge = &piece->out.at[i];
                Derived *next = &code_piece(code, edge->to)->derived;
                if (edge->feeds < 0 ||
                    pipeline_equal(&next->starts[edge->feeds], &exits.states[edge->taken]))
                    continue;
                next->starts[edge->feeds] = exits.states[edge->taken];
                next->stale |= (uint8_t)(1 << edge->feeds);
            }
        }
    }
}

static Pending pending_at_start(const Code *code, const Piece *piece)
{
    uint32_t index = (uint32_t)(piece - code->pieces.at);
    Pending pending = piece->entry ? pending_none() : (Pending){0};
    for (uint32_t i = 0; i < piece->in.count; i++) {
        const Piece *from = code_piece(code, piece->in.at[i]);
        const Edge *fall = piece_fall(from);
        pending_join(&pending, &from->derived.pending, !fall || fall->to != index);
    }
    return pending;
}

bool score_hazards(const Code *code, const Piece *piece, Pending *after)
{
    uint32_t jump = piece_jump(piece);
    unsigned hazards = 0;
    RegSet culprits;
    *after = pending_at_start(code, piece);
    for (uint32_t i = 0; i < piece->ops.count; i++)
        hazards |= hazard_step(after, &piece->ops.at[i], &culprits) & ~piece->ops.at[i].tolerated;
    if (piece_has_empty_slot(piece))
        hazard_step(after, &(Op){.insn = nop}, &culprits);
    else if (jump != NO_INDEX && piece->kind == PIECE_OPEN &&
             !hazard_fits_slot(&code->facts, piece_chip(code, piece), &piece->ops.at[jump + 1]))
        return false;
    return !hazards && !(piece->leaves && pending_registers(after) & ~piece->exit_pending);
}

bool score_hazards_all(Code *code)
{
    bool safe = true;
    VEC_EACH(Piece, piece, code->pieces)
        piece->derived.pending = (Pending){0};
    for (bool changed = true; changed;) {
        changed = false;
        safe = true;
        VEC_EACH(Piece, piece, code->pieces) {
            Pending after;
            safe &= score_hazards(code, piece, &after);
            pending_join(&after, &piece->derived.pending, false);
            changed |= !pending_equal(&after, &piece->derived.pending);
            piece->derived.pending = after;
        }
    }
    return safe;
}
