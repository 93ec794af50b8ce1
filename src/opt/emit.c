/* Writes the code out as a plan. A piece's instructions are spread over the statements that it came
 * from, so that labels which nothing uses stay about where they were. */
#include "opt/passes.h"

typedef struct {
    Arena *arena;
    const Code *code;
    const Program *program;
    Plan *plan;
    uint32_t *first_step; /* for each piece */
    uint32_t *item_step;  /* for each item in a fixed piece */
    uint32_t before;
} Emitter;

static const RiscInsn nop = {RISC_NOP, 0, 0, 0};

static uint32_t item_at(const Emitter *emitter, uint32_t site)
{
    return site == NO_INDEX ? NO_INDEX : emitter->code->flow->sites.at[site].item;
}

static void add(Emitter *emitter, Step step)
{
    emitter->before = step.before = step.before > emitter->before ? step.before : emitter->before;
    VEC_PUSH(emitter->arena, emitter->plan->steps, step);
}

/* Whether a jr's expression in the source still names the place that it goes to. */
static bool keeps_its_aim(const Code *code, const Op *op, uint32_t to)
{
    const Site *site = op->site == NO_INDEX ? NULL : &code->flow->sites.at[op->site];
    if (!site || site->insn.op != RISC_JR)
        return false;
    uint32_t named = code->piece_at[op->site + 1 + (uint32_t)risc_quick(site->insn)];
    return code_piece(code, named)->address == code_piece(code, to)->address;
}

/* A STEP_TARGET holds a piece until all the steps are there. */
static Step step_for(const Emitter *emitter, const Piece *piece, const Op *op)
{
    Step step = {op->traits & OP_SYMBOLIC ? STEP_EXPRESSION : STEP_LITERAL, 0,
                 item_at(emitter, op->site), NO_INDEX, op->insn};
    if (op->insn.op == RISC_JR) {
        const Edge *taken = piece_taken(piece);
        step.kind =
            !taken || keeps_its_aim(emitter->code, op, taken->to) ? STEP_EXPRESSION : STEP_TARGET;
        step.target = step.kind == STEP_TARGET ? taken->to : NO_INDEX;
    } else if (op->traits & OP_RETARGETED) {
        step.kind = STEP_TARGET;
        step.target = op->target;
    }
    return step;
}

static void emit_open(Emitter *emitter, const Piece *piece)
{
    const Flow *flow = emitter->code->flow;
    uint32_t site = piece->first, before = piece->before;
    for (uint32_t i = 0; i < piece->ops.count + piece_has_empty_slot(piece); i++) {
        Step step =
            i < piece->ops.count
                ? step_for(emitter, piece, &piece->ops.at[i])
                : (Step){STEP_LITERAL, 0, item_at(emitter, piece->slot_site), NO_INDEX, nop};
        if (site < piece->end) {
            before = item_at(emitter, site);
            site = flow_next(flow, site);
        }
        step.before = before;
        add(emitter, step);
    }
}

static void emit_fixed(Emitter *emitter, const Piece *piece, uint32_t *item)
{
    const Flow *flow = emitter->code->flow;
    const Block *block = &emitter->program->blocks.at[piece->block];
    bool last = piece->end == flow->item_sites[block->end];
    for (; *item < block->end && (last || flow->item_sites[*item] < piece->end); ++*item) {
        const Item *source = &emitter->program->items.at[*item];
        if (source->kind != ITEM_INSN || flow->item_sites[*item] < piece->first)
            continue;
        bool symbolic = source->relocated || source->insn.op == RISC_JR ||
                        (source->insn.op == RISC_MOVEI &&
                         emitter->code->facts.symbolic[flow->item_sites[*item]]);
        emitter->item_step[*item] = emitter->plan->steps.count;
        add(emitter, (Step){symbolic ? STEP_EXPRESSION : STEP_LITERAL, *item, *item, NO_INDEX,
                            source->insn});
    }
}

static void emit_block(Emitter *emitter, uint32_t block)
{
    uint32_t item = emitter->program->blocks.at[block].first;
    VEC_EACH(const uint32_t, index, emitter->code->spans[block].pieces) {
        const Piece *piece = code_piece(emitter->code, *index);
        emitter->first_step[*index] = emitter->plan->steps.count;
        if (piece->kind == PIECE_FIXED)
            emit_fixed(emitter, piece, &item);
        else
            emit_open(emitter, piece);
        uint32_t behind =
            piece->end > piece->first ? item_at(emitter, piece->end - 1) + 1 : piece->before;
        for (uint32_t word = 0; word < piece->filler; word++)
            add(emitter, (Step){piece_falls(piece) ? STEP_LITERAL : STEP_PADDING, behind, NO_INDEX,
                                NO_INDEX, nop});
    }
}

static bool is_the_source(const Emitter *emitter)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < emitter->program->items.count; i++) {
        const Item *item = &emitter->program->items.at[i];
        if (item->kind != ITEM_INSN)
            continue;
        const Step *step =
            next < emitter->plan->steps.count ? &emitter->plan->steps.at[next++] : NULL;
        if (!step || step->origin != i || step->before != i || step->kind == STEP_TARGET ||
            risc_encode(step->insn) != risc_encode(item->insn))
            return false;
    }
    return next == emitter->plan->steps.count;
}

const Plan *emit_plan(Arena *arena, const Code *code)
{
    const Program *program = code->flow->program;
    Emitter emitter = {.arena = arena,
                       .code = code,
                       .program = program,
                       .plan = ARENA_NEW(arena, Plan, 1),
                       .first_step = ARENA_NEW(code->arena, uint32_t, code->pieces.count),
                       .item_step = ARENA_NEW(code->arena, uint32_t, program->items.count)};
    emitter.plan->source = program;
    for (uint32_t block = 0; block < program->blocks.count; block++)
        emit_block(&emitter, block);
    VEC_EACH(Step, step, emitter.plan->steps) {
        if (step->kind != STEP_TARGET)
            continue;
        const Piece *target = code_piece(code, step->target);
        step->target = target->kind == PIECE_OPEN
                           ? emitter.first_step[step->target]
                           : emitter.item_step[item_at(&emitter, target->first)];
    }
    return is_the_source(&emitter) ? NULL : emitter.plan;
}
