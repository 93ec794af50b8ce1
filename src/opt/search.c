/* Simulated annealing over the order of instructions and their places, scored on the model.
 *
 * Stalls come from write ports and alignment as much as from latency, so no list schedule is a
 * reliable guide. The code is worked on a window at a time, in address order, since a piece's
 * alignment depends on all that lies before it. Effort is counted in steps of the model and the
 * random numbers are seeded, so the result is the same everywhere. */
#include "opt/edit.h"
#include "opt/motion.h"
#include "opt/passes.h"
#include "opt/rename.h"
#include "opt/reorder.h"

enum {
    WINDOW_OPS = 96,
    MOST_EMPHASIS = 8,
    COLD_EFFORT = 150, /* work for each unit of demand, when the budget allows */
    HOT_EFFORT = 600,  /* the same, in a window with a busy loop */
    RUN_EFFORT = 150,  /* the same, for one cooling */
    MOVE_OVERHEAD = 6, /* work that any attempt counts as */
    HOTTEST = 85,      /* temperatures, in 256ths of a cycle */
    COOLEST = 24,
};

typedef struct {
    Code *code;
    Window window;
    IndexList lots; /* the window's pieces, each as often as it should be picked */
    uint64_t random;
    uint32_t temperature;
    Snapshot best;
} Search;

static uint32_t below(Search *search, uint32_t bound)
{
    search->random = search->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((search->random >> 32) * bound >> 32);
}

/* How much worse a move may be: the temperature times a roughly exponential variate. */
static int64_t allowance(Search *search, uint64_t weight)
{
    uint32_t bits = below(search, 1 << 16) | 1U << 16, sixteenths = below(search, 11);
    for (; !(bits & 1); bits >>= 1)
        sixteenths += 11;
    return (int64_t)(weight * search->temperature * sixteenths / 256 / 16);
}

static uint32_t emphasis(const Piece *piece)
{
    uint32_t root = 1;
    while (root < MOST_EMPHASIS && (uint64_t)(root + 1) * (root + 1) * WEIGHT_ONCE <= piece->weight)
        root++;
    return root;
}

static uint64_t demand(const Piece *piece)
{
    uint64_t count = piece->ops.count;
    return piece->kind == PIECE_OPEN ? (count + 1) * (count + 8) * emphasis(piece) : 0;
}

/* An index near another, or anywhere. */
static uint32_t pick_index(Search *search, uint32_t near, uint32_t count)
{
    uint32_t index = near + below(search, 9) - 4;
    return index < count && below(search, 2) ? index : below(search, count);
}

/* Where an instruction would be if it were in its first order. */
static uint32_t home_index(const Piece *piece, uint32_t from)
{
    uint32_t index = 0;
    VEC_EACH(const Op, op, piece->ops)
        index += op->home == piece->ops.at[from].home && op->rank < piece->ops.at[from].rank;
    return index;
}

static void try_reorder(Search *search, uint32_t index, int64_t allowed)
{
    Code *code = search->code;
    Piece *piece = code_piece(code, index);
    uint32_t count = piece->ops.count, from = below(search, count), kind = below(search, 16);
    uint32_t to = kind == 0   ? count - 1
                  : kind == 1 ? home_index(piece, from)
                              : pick_index(search, from, count);
    if (!code_allows(code, RULE_SCHEDULE) && (from + 2 != count || to + 1 != count))
        return;
    if (from == to || reorder_move(code, edit_piece(code, index), from, to) == from) {
        edit_cancel(code);
        return;
    }
    if (kind >= 12) { /* a second move into the gap, as it takes two to interleave chains */
        uint32_t other = pick_index(search, to, count);
        if (other != from && code_allows(code, RULE_SCHEDULE))
            reorder_move(code, piece, other, from);
    }
    reorder_commit(code, index, allowed);
}

static void try_nop(Search *search, uint32_t index, int64_t allowed)
{
    Code *code = search->code;
    Piece *piece = code_piece(code, index);
    uint32_t count = piece->ops.count, at = below(search, count + 1);
    const Edge *fall = piece_fall(piece);
    /* A nop in front of a loop is there for the loop's alignment. */
    if (fall && code_piece(code, fall->to)->weight > piece->weight && below(search, 2))
        allowed = allowance(search, code_piece(code, fall->to)->weight);
    for (uint32_t k = 0, drop = below(search, 4); drop && k < count; k++) {
        const Op *op = &piece->ops.at[(at + k) % count];
        if (op->insn.op == RISC_NOP && (op->site == NO_INDEX || code_allows(code, RULE_DROP_NOP))) {
            code_remove_op(edit_piece(code, index), (at + k) % count);
            reorder_commit(code, index, allowed);
            return;
        }
    }
    if (!code_allows(code, RULE_INSERT_NOP) || at > piece_jump(piece) ||
        (at && op_is_glued(&piece->ops.at[at - 1])))
        return;
    code_insert_op(code, edit_piece(code, index), at,
                   op_make(&code->facts, (RiscInsn){RISC_NOP, 0, 0, 0}, NULL));
    reorder_commit(code, index, allowed);
}

/* The piece whose twin this one is, if it lies close behind. */
static uint32_t join_of(const Code *code, uint32_t index)
{
    const Piece *piece = code_piece(code, index);
    for (int hops = 0; hops < 8 && piece->out.count; hops++) {
        uint32_t next = piece->out.at[0].to;
        piece = code_piece(code, next);
        if (piece->twin == index)
            return next;
    }
    return NO_INDEX;
}

static void try_motion(Search *search, uint32_t index, int64_t allowed)
{
    Code *code = search->code;
    const Piece *piece = code_piece(code, index);
    Motion motion = {index, below(search, piece->ops.count), 0, allowed};
    uint32_t kind = below(search, 6);
    motion.depth = below(search, 2) ? 0 : below(search, 2) ? below(search, 4) : below(search, 64);
    if (piece->ops.at[motion.index].insn.op == RISC_NOP ||
        !code_allows(code, kind < 3 ? RULE_HOIST : RULE_SINK))
        return;
    uint32_t join = kind == 5 ? join_of(code, index) : NO_INDEX;
    if (kind == 0 && piece->twin != NO_INDEX)
        motion_cross_arms(code, motion, index);
    else if (kind < 3)
        motion_hoist(code, motion);
    else if (join != NO_INDEX)
        motion_cross_arms(code, motion, join);
    else if (piece->out.count)
        motion_sink(code, motion, piece->out.at[below(search, piece->out.count)].to);
}

/* A new register is of no use in itself, so the instruction also moves up. */
static void try_rename(Search *search, uint32_t index, int64_t allowed)
{
    Code *code = search->code;
    Piece *piece = code_piece(code, index);
    Web web = rename_find_web(code, piece, below(search, piece->ops.count));
    RegSet free = rename_free_registers(code, piece, web);
    if (!free)
        return;
    unsigned reg = below(search, 32),
             own = code->flow->sites.at[piece->ops.at[web.first].site].insn.dst;
    if (free >> own & 1 && below(search, 2))
        reg = own;
    while (!(free >> reg & 1))
        reg = (reg + 1) % 32;
    rename_web(code, edit_piece(code, index), web, reg);
    if (web.first && below(search, 4))
        reorder_move(code, piece, web.first,
                     web.first - 1 - below(search, web.first < 16 ? web.first : 16));
    reorder_commit(code, index, allowed);
}

static void try_any(Search *search)
{
    Code *code = search->code;
    uint32_t index = search->lots.at[below(search, search->lots.count)];
    const Piece *piece = code_piece(code, index);
    int64_t allowed = allowance(search, piece->weight);
    uint32_t kind = below(search, 32), count = piece->ops.count;
    code->work += MOVE_OVERHEAD;
    if (kind == 0 || (kind == 1 && !search->temperature))
        try_nop(search, index, allowed);
    else if (kind >= 28 && count > 1 && code_allows(code, RULE_RENAME) &&
             !code->plain[piece->first])
        try_rename(search, index, allowed);
    else if (count && code->options->level > 1 && (count < 2 || kind < (count < 6 ? 20 : 12)))
        try_motion(search, index, allowed);
    else if (count > 1)
        try_reorder(search, index, allowed);
}

/* The last part of each run takes only what is no worse. */
static void cool(Search *search, uint64_t effort, uint32_t hottest)
{
    uint64_t start = search->code->work, warm = effort - effort / 6;
    for (uint64_t spent = 0; spent < effort; spent = search->code->work - start) {
        search->temperature =
            spent < warm && hottest ? (uint32_t)(hottest - (hottest - COOLEST) * spent / warm) : 0;
        try_any(search);
    }
}

static void search_window(Search *search, uint64_t demanded, uint64_t effort)
{
    Code *code = search->code;
    const IndexList *pieces = &code->spans[search->window.block].pieces;
    search->lots.count = 0;
    for (uint32_t i = search->window.first; i < search->window.end; i++) {
        const Piece *piece = code_piece(code, pieces->at[i]);
        for (uint32_t k = 0;
             piece->kind == PIECE_OPEN && k < (piece->ops.count + 2) * emphasis(piece); k++)
            VEC_PUSH(code->arena, search->lots, pieces->at[i]);
    }
    edit_focus(code, search->window);
    search->random = code_piece(code, pieces->at[search->window.first])->first;

    uint64_t runs = effort > demanded * RUN_EFFORT ? effort / (demanded * RUN_EFFORT) : 1;
    cool(search, effort / 10, 0);
    snapshot_take(&search->best, code);
    for (uint64_t run = 0; run < runs; run++) {
        cool(search, effort * 8 / 10 / runs, HOTTEST);
        if (code->cost < search->best.code.cost)
            snapshot_take(&search->best, code);
        else if (run + 1 == runs)
            snapshot_restore(&search->best, code);
    }
    cool(search, effort / 10, 0);
}

/* A window ends where the weight is low, so that it holds a loop together with what leads in. */
static uint32_t window_end(const Code *code, const IndexList *pieces, uint32_t first)
{
    uint32_t ops = 0, end = first;
    for (; end < pieces->count && ops < 2 * WINDOW_OPS; end++) {
        const Piece *piece = code_piece(code, pieces->at[end]);
        const Piece *last = end > first ? code_piece(code, pieces->at[end - 1]) : piece;
        if (ops >= WINDOW_OPS && (!piece_falls(last) || piece->weight * 4 <= last->weight))
            break;
        ops += piece->kind == PIECE_OPEN ? piece->ops.count : 0;
    }
    return end;
}

void search_schedule(Code *code, uint64_t budget)
{
    Search search = {.code = code};
    uint64_t total = 0;
    VEC_EACH(const Piece, piece, code->pieces)
        total += demand(piece);

    for (uint32_t block = 0; block < code->flow->program->blocks.count; block++) {
        const IndexList *pieces = &code->spans[block].pieces;
        for (uint32_t first = 0; first < pieces->count; first = search.window.end) {
            uint64_t demanded = 0;
            search.window = (Window){block, first, window_end(code, pieces, first)};
            bool hot = false;
            for (uint32_t i = first; i < search.window.end; i++) {
                demanded += demand(code_piece(code, pieces->at[i]));
                hot |= emphasis(code_piece(code, pieces->at[i])) > 2;
            }
            uint64_t enough = demanded * (hot ? HOT_EFFORT : COLD_EFFORT);
            uint64_t share = demanded ? budget * demanded / total : 0;
            if (share)
                search_window(&search, demanded, share < enough ? share : enough);
        }
    }
    snapshot_free(&search.best);
}
