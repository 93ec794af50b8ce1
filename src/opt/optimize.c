/* The order of the passes, and the loop with the checker: what it does not confirm is frozen, and
 * the rest is optimized again. */
#include "opt/optimize.h"

#include <stdlib.h>
#include <string.h>

#include "check/check.h"
#include "expand/expand.h"
#include "opt/liveness.h"
#include "opt/passes.h"

enum {
    MOST_ATTEMPTS = 5,
    MOST_INSTRUCTIONS = 16384, /* four times what the larger local RAM holds */
    FIRST_RADIUS = 2,          /* words that are frozen on each side of a refused basic block */
};

/* Steps of the model, by level. The default takes about a quarter of a second. */
static const uint64_t budgets[] = {0, 2000000, 5000000, 16000000};

/* An addq that became addqt to pass a test, and came to rest where it need not have. */
static void restore_quick_steps(Code *code, const Snapshot *before)
{
    VEC_EACH(Piece, piece, code->pieces) {
        VEC_EACH(Op, op, piece->ops) {
            if (op->home != NO_INDEX && !op->flags_live &&
                (op->insn.op == RISC_ADDQT || op->insn.op == RISC_SUBQT)) {
                RiscInsn insn = op->insn;
                insn.op = before->ops[op->home][op->rank].insn.op;
                op_rewrite(op, insn);
            }
        }
    }
}

/* Returns the pieces whose order is proven best. */
static IndexList schedule(Code *code, uint64_t budget)
{
    Snapshot before = {0};
    if (code->options->level > 1) {
        jumps_advance_tests(code);
        landings_add(code);
    }
    code_take_order_as_given(code);
    code_refresh(code);
    snapshot_take(&before, code);
    search_schedule(code, budget);
    IndexList proven = exhaust_small_pieces(code, budget / 8);
    liveness_compute(code);
    restore_quick_steps(code, &before);
    if (!code_refresh(code) || code->cost > before.code.cost) {
        snapshot_restore(&before, code);
        proven.count = 0;
    }
    changes_note_schedule(code, &before);
    snapshot_free(&before);
    return proven;
}

static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    int order = strcmp(a->rule, b->rule);
    return order ? order : a->cycles != b->cycles ? a->cycles - b->cycles : a->bytes - b->bytes;
}

static void list_holds(Arena *arena, const Flow *flow, const uint8_t *freezes, Optimized *result)
{
    Hold *last = NULL;
    for (uint32_t i = 0; i < flow->program->items.count; i++) {
        if (flow->program->items.at[i].kind != ITEM_INSN)
            continue;
        Freeze freeze = freezes[flow->item_sites[i]];
        if (freeze != FREEZE_NONE && !(last && last->id == freeze_name(freeze)))
            VEC_PUSH(arena, result->holds,
                     (Hold){i, i, freeze_name(freeze), freeze_reason(freeze)});
        last = freeze == FREEZE_NONE ? NULL : &result->holds.at[result->holds.count - 1];
        if (last)
            last->end = i + 1;
    }
}

static void list_changes(Arena *arena, const Code *code, IndexList proven, Optimized *result)
{
    VEC_EACH(const Change, change, code->changes)
        VEC_PUSH(arena, result->changes, *change);
    VEC_EACH(const Offer, offer, code->offers)
        VEC_PUSH(arena, result->offers, *offer);
    if (result->changes.count)
        qsort(result->changes.at, result->changes.count, sizeof(Change), compare_changes);
    VEC_EACH(const uint32_t, index, proven) {
        const Piece *piece = code_piece(code, *index);
        if (piece->end > piece->first)
            VEC_PUSH(arena, result->optimal, code->flow->sites.at[piece->first].item);
    }
}

static void simplify(Code *code)
{
    jumps_straighten(code);
    simplify_code(code);
    memo_apply(code);
}

static IndexList schedule_as_level_2(Code *code)
{
    const Flow *flow = code->flow;
    RuleSet rules = code->rules;
    code->rules.on[RULE_RENAME] = false;
    for (uint32_t i = 0; i < flow->program->blocks.count; i++) /* a snapshot puts the limits back */
        code->spans[i].limit =
            flow->sites.at[flow->item_sites[flow->program->blocks.at[i].end]].address;
    IndexList proven = schedule(code, budgets[2]);
    code->rules = rules;
    return proven;
}

/* Level 3's rewrites pay only once the code is scheduled, so each strategy that gives other code
 * is scheduled, and so is the code as it stands. Leaves the cheapest. */
static IndexList schedule_expansions(Code *code, uint64_t budget)
{
    Snapshot plain = {0}, best = {0};
    uint64_t tried[EXPAND_STRATEGIES];
    OfferList offers = {0};
    bool expanded = false;
    snapshot_take(&plain, code);
    IndexList proven = schedule_as_level_2(code);
    snapshot_take(&best, code);
    for (int strategy = 0; strategy < EXPAND_STRATEGIES; strategy++) {
        snapshot_restore(&plain, code);
        expand_code(code, strategy);
        if (!strategy) /* they stand even if no strategy pays */
            VEC_EACH(const Offer, offer, code->offers)
                VEC_PUSH(code->arena, offers, *offer);
        bool repeat = false;
        tried[strategy] = code->cost;
        for (int earlier = 0; earlier < strategy; earlier++)
            repeat |= tried[earlier] == code->cost;
        if (repeat)
            continue;
        IndexList also = schedule(code, budget);
        if (code->cost < best.code.cost) {
            snapshot_take(&best, code);
            proven = also;
            expanded = true;
        }
    }
    snapshot_restore(&best, code);
    if (!expanded)
        code->offers = offers;
    snapshot_free(&plain);
    snapshot_free(&best);
    return proven;
}

/* One run of all the passes. The result's program is still the source's. */
static Optimized propose(Arena *arena, const Flow *flow, const OptOptions *options,
                         const uint8_t *given, const bool *plain, uint64_t budget)
{
    Arena scratch = {0};
    Optimized result = {.program = flow->program};
    uint8_t *freezes = arena_copy(&scratch, given, flow->sites.count);
    Code *code = code_build(&scratch, flow, options, freezes);
    code->plain = plain;
    list_holds(arena, flow, freezes, &result);
    if (code_refresh(code)) {
        uint64_t cost = code->cost;
        simplify(code);
        IndexList proven =
            options->level > 2 ? schedule_expansions(code, budget) : schedule(code, budget);
        if (code->cost <= cost) {
            result.plan = emit_plan(arena, code);
            list_changes(arena, code, proven, &result);
        }
    }
    arena_free(&scratch);
    return result;
}

/* Freezes the basic block of a refused item and `radius` words on each side. */
static void freeze_around(const Flow *flow, uint8_t *freezes, uint32_t item, uint32_t radius)
{
    uint32_t first = 0, end = flow->sites.count;
    if (item != NO_INDEX) {
        uint32_t site = flow->item_sites[item], node = flow->sites.at[site].node;
        const FlowNode *around = node == NO_INDEX ? NULL : &flow->nodes.at[node];
        uint32_t low = around ? around->sites.at[0] : site;
        uint32_t high = (around ? around->sites.at[around->sites.count - 1] : site) + 1 + radius;
        first = low > radius ? low - radius : 0;
        end = high < end ? high : end;
    }
    for (uint32_t site = first; site < end; site++)
        if (freezes[site] == FREEZE_NONE && flow->sites.at[site].starts)
            freezes[site] = FREEZE_UNPROVEN;
}

/* Takes level 3 off the routines of the refused items, and off everything if that was tried. */
static void keep_plain(const Flow *flow, bool *plain, const Verdict *verdict, bool everything)
{
    VEC_EACH(const Refusal, refusal, verdict->refusals) {
        uint32_t routine = refusal->item == NO_INDEX
                               ? NO_INDEX
                               : flow->sites.at[flow->item_sites[refusal->item]].routine;
        for (uint32_t site = 0; site < flow->sites.count; site++)
            plain[site] |=
                everything || routine == NO_INDEX || flow->sites.at[site].routine == routine;
    }
}

static uint32_t count_instructions(const Program *program)
{
    uint32_t count = 0;
    VEC_EACH(const Item, item, program->items)
        count += item->kind == ITEM_INSN;
    return count;
}

Optimized optimize(Arena *arena, const Program *program, const OptOptions *options,
                   Reassemble *reassemble, void *context)
{
    if (count_instructions(program) > MOST_INSTRUCTIONS) {
        Optimized untouched = {.program = program};
        VEC_PUSH(arena, untouched.holds,
                 (Hold){0, program->items.count, freeze_name(FREEZE_UNREADABLE),
                        freeze_reason(FREEZE_UNREADABLE)});
        return untouched;
    }
    Arena scratch = {0};
    const Flow *flow = flow_analyse(&scratch, program);
    uint8_t *freezes = ARENA_NEW(&scratch, uint8_t, flow->sites.count);
    for (uint32_t site = 0; site < flow->sites.count; site++)
        freezes[site] = flow->sites.at[site].freeze;

    bool *plain = ARENA_NEW(&scratch, bool, flow->sites.count);
    OptOptions settings = *options;
    CheckOptions promise = {options->level, options->level > 2 ? options->max_size : 0};
    Optimized result;
    uint32_t refusals = 0, retreats = 0, attempts = 0;
    for (;;) {
        /* Each further round has less to spend, so that refusals cost little time. */
        uint64_t budget = budgets[settings.level] / (1 + attempts);
        result = propose(arena, flow, &settings, freezes, plain, budget);
        if (!result.plan)
            break;
        result.program = reassemble(context, result.plan);
        /* The source may choose its statements by addresses; at level 1 its labels stay. */
        if (!result.program && settings.level > 1) {
            settings.level--;
            continue;
        }
        Verdict verdict = {0};
        if (result.program)
            verdict = check_program(&scratch, program, result.program, &promise);
        if (result.program && !verdict.refusals.count)
            break;
        refusals += verdict.refusals.count;
        if (settings.level > 2 && retreats < 2) {
            keep_plain(flow, plain, &verdict, retreats++ > 0);
            continue;
        }
        VEC_EACH(const Refusal, refusal, verdict.refusals)
            freeze_around(flow, freezes, refusal->item, (uint32_t)FIRST_RADIUS << 2 * attempts);
        if (!result.program || ++attempts >= MOST_ATTEMPTS)
            freeze_around(flow, freezes, NO_INDEX, 0);
    }
    result.refusals = refusals;
    arena_free(&scratch);
    return result;
}
