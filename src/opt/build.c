/* Cuts the flow graph into pieces, at every frozen stretch and every address that must be kept. */
#include <string.h>

#include "opt/code.h"
#include "opt/edit.h"
#include "opt/holds.h"
#include "opt/layout.h"
#include "opt/weights.h"

/* Longer runs are cut, since the cost of trying one order grows with the length. */
enum { MOST_OPS = 120 };

typedef struct {
    Code *code;
    const Flow *flow;
    uint8_t *freezes;
    uint32_t *moduli; /* for each site */
    Holds holds;
    Weights weights;
    uint32_t *first_piece, *last_piece; /* for each node */
} Builder;

static void require(Builder *builder, uint32_t site, uint32_t modulus)
{
    if (modulus & (modulus - 1))
        modulus = MODULUS_EXACT;
    if (modulus > 2 && builder->moduli[site] < modulus)
        builder->moduli[site] = modulus;
}

static uint32_t modulus_of(Freeze freeze)
{
    switch (freeze) {
    case FREEZE_DATA:
    case FREEZE_COMPUTED:
    case FREEZE_ENCODED:
        return 8;
    case FREEZE_HINT:
    case FREEZE_HAZARD: /* timing depends on alignment */
    case FREEZE_UNPROVEN:
        return 4;
    default:
        return 0;
    }
}

static void find_moduli(Builder *builder)
{
    const Flow *flow = builder->flow;
    const Program *program = flow->program;
    for (uint32_t site = 0; site < flow->sites.count; site++)
        require(builder, site,
                flow->sites.at[site].pinned ? MODULUS_EXACT : modulus_of(builder->freezes[site]));
    for (uint32_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.at[i];
        uint32_t site = flow->item_sites[i];
        bool variable = builder->freezes[site] == FREEZE_PADDING || !flow->sites.at[site].starts;
        if (item->kind == ITEM_ALIGN)
            require(builder, site, item->alignment);
        else if (item->kind == ITEM_LABEL && builder->code->options->level == 1 && item->name)
            require(builder, site, MODULUS_EXACT);
        else if (item->kind == ITEM_DATA || (item->kind == ITEM_LABEL && variable) ||
                 (item->kind == ITEM_END && program->blocks.at[item->block].followed))
            require(builder, site, 8);
    }
    /* Code that runs off its end goes on in whatever is loaded there. */
    VEC_EACH(const FlowNode, node, flow->nodes) {
        uint32_t last = node->sites.at[node->sites.count - 1], next = flow_next(flow, last);
        bool falls = node->jump == NO_INDEX || risc_flags_read(flow->sites.at[node->jump].insn);
        if (node->leaves && falls && !flow->sites.at[next].runs)
            require(builder, next, MODULUS_EXACT);
    }
}

/* Nothing can be put between a jump and its slot, or into a multiply group, to keep an address. */
static void freeze_inner_boundaries(Builder *builder)
{
    for (uint32_t site = 1; site < builder->flow->sites.count; site++) {
        const Site *at = &builder->flow->sites.at[site];
        bool inner = at->slot || (at->runs && risc_info(at->insn)->effects & EFFECT_RACC);
        if (inner && builder->moduli[site] && builder->freezes[site] == FREEZE_NONE)
            builder->freezes[site] = FREEZE_SLOT;
    }
}

static uint32_t start_piece(Builder *builder, uint32_t node, uint32_t site)
{
    Code *code = builder->code;
    const Flow *flow = builder->flow;
    Piece piece = {
        .kind = builder->freezes[site] == FREEZE_NONE ? PIECE_OPEN : PIECE_FROZEN,
        .node = node,
        .twin = NO_INDEX,
        .weight = builder->weights.nodes[node],
        .block = flow->sites.at[site].block,
        .first = site,
        .before = flow->sites.at[site].item,
        .slot_site = NO_INDEX,
        .host = NO_INDEX,
        .filler_host = NO_INDEX,
    };
    for (uint32_t loop = flow->nodes.at[node].loop; loop != NO_INDEX;
         loop = flow->loops.at[loop].parent)
        piece.polls |= flow->loops.at[loop].polls;
    code->piece_at[site] = code->pieces.count;
    VEC_PUSH(code->arena, code->pieces, piece);
    return code->pieces.count - 1;
}

static bool must_cut(const Builder *builder, const Piece *piece, uint32_t site)
{
    const Op *last = &piece->ops.at[piece->ops.count - 1];
    bool open = builder->freezes[site] == FREEZE_NONE;
    if (risc_is_jump(last->insn) || op_is_glued(last))
        return false;
    return open != (piece->kind == PIECE_OPEN) ||
           (open && (builder->moduli[site] || piece->ops.count >= MOST_OPS));
}

static void add_node(Builder *builder, uint32_t index)
{
    Code *code = builder->code;
    const FlowNode *node = &builder->flow->nodes.at[index];
    uint32_t current = builder->first_piece[index] = start_piece(builder, index, node->sites.at[0]);
    code_piece(code, current)->entry = builder->flow->sites.at[node->sites.at[0]].entry;
    for (uint32_t k = 0; k < node->sites.count; k++) {
        uint32_t site = node->sites.at[k];
        if (k && must_cut(builder, code_piece(code, current), site)) {
            uint32_t next = start_piece(builder, index, site);
            code_add_edge(code, current, next, false, builder->weights.nodes[index]);
            current = next;
        }
        Piece *piece = code_piece(code, current);
        Op op = builder->holds.ops[site];
        op.home = current;
        piece->end = flow_next(builder->flow, site);
        piece->shared |= builder->flow->sites.at[site].shared;
        piece->scratch = builder->flow->sites.at[site].scratch;
        if (op.insn.op == RISC_NOP && piece_has_empty_slot(piece))
            piece->slot_site = site;
        else
            VEC_PUSH(code->arena, piece->ops, op);
    }
    Piece *last = code_piece(code, current);
    last->leaves = node->leaves;
    last->stops = node->stops;
    last->exit_pending = builder->holds.exit_pending[index];
    builder->last_piece[index] = current;
}

/* A loop that never ends and stores nothing is waiting to be stopped or interrupted from outside,
 * so its registers count as they do at a stop. */
static void mark_idle_loops(Builder *builder)
{
    const Flow *flow = builder->flow;
    for (uint32_t i = 0; i < flow->loops.count; i++) {
        bool idle = true;
        VEC_EACH(const uint32_t, member, flow->loops.at[i].nodes) {
            const FlowNode *node = &flow->nodes.at[*member];
            idle &= !node->leaves;
            VEC_EACH(const FlowEdge, edge, node->out)
                idle &= flow_loop_has(flow, i, edge->to);
            VEC_EACH(const uint32_t, site, node->sites)
                idle &= !(builder->holds.ops[*site].traits & OP_STORE);
        }
        VEC_EACH(const uint32_t, member, flow->loops.at[i].nodes)
            code_piece(builder->code, builder->last_piece[*member])->stops |= idle;
    }
}

static void name_targets(Builder *builder)
{
    const Flow *flow = builder->flow;
    Code *code = builder->code;
    uint32_t *targets = ARENA_NEW(code->arena, uint32_t, flow->sites.count);
    memset(targets, 0xFF, flow->sites.count * sizeof *targets);
    VEC_EACH(const Ref, ref, flow->program->refs)
        if (ref->use == USE_OPERAND && ref->shape == SHAPE_ADDRESS && !ref->addend)
            targets[flow->item_sites[ref->user]] = code->piece_at[flow->item_sites[ref->label]];
    VEC_EACH(Piece, piece, code->pieces)
        VEC_EACH(Op, op, piece->ops)
            if (op->insn.op == RISC_MOVEI && !(op->traits & OP_BARRIER))
                op->target = targets[op->site];
}

Code *code_build(Arena *arena, const Flow *flow, const OptOptions *options, uint8_t *freezes)
{
    Code *code = ARENA_NEW(arena, Code, 1);
    uint32_t sites = flow->sites.count, nodes = flow->nodes.count;
    *code =
        (Code){.arena = arena, .flow = flow, .options = options, .rules = rules_select(options)};
    code->piece_at = memset(ARENA_NEW(arena, uint32_t, sites), 0xFF, sites * sizeof(uint32_t));
    code->edit = edit_create(arena);
    facts_gather(arena, flow, &code->facts);
    Builder builder = {.code = code,
                       .flow = flow,
                       .freezes = freezes,
                       .moduli = ARENA_NEW(arena, uint32_t, sites),
                       .weights = weights_estimate(arena, flow, options->profile),
                       .first_piece = ARENA_NEW(arena, uint32_t, nodes),
                       .last_piece = ARENA_NEW(arena, uint32_t, nodes)};
    find_moduli(&builder);
    freeze_inner_boundaries(&builder);
    builder.holds = holds_find(arena, &code->facts, freezes);
    find_moduli(&builder);

    for (uint32_t node = 0; node < nodes; node++)
        add_node(&builder, node);
    for (uint32_t node = 0; node < nodes; node++) {
        for (uint32_t k = 0; k < flow->nodes.at[node].out.count; k++) {
            const FlowEdge *edge = &flow->nodes.at[node].out.at[k];
            code_add_edge(code, builder.last_piece[node], builder.first_piece[edge->to],
                          edge->kind != EDGE_FALL, builder.weights.edges[node][k]);
        }
    }
    mark_idle_loops(&builder);
    name_targets(&builder);
    layout_build(code, freezes, builder.moduli);
    return code;
}
