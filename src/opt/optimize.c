/* The loop with the checker. Each region is proposed, proven and given up apart from the others.
 * Where the checker refuses, the loop or routine first goes down to level 2; then ever more code
 * around the refusal is held, and the region is optimized again. */
#include "opt/optimize.h"

#include <stdlib.h>
#include <string.h>

#include "check/check.h"
#include "opt/passes.h"
#include "recover/recover.h"

enum {
    MOST_INSTRUCTIONS = 65536, /* sixteen times what the larger local RAM holds */
    FIRST_RADIUS = 2,          /* words that are held on each side of a refused basic block */
    WIDENING = 3,              /* bits by which that grows with each refusal there */
    ROUND = 12,
    MOST_REFUSALS = 8 * ROUND, /* of one region; after so many it is left alone */
};

typedef struct {
    Arena *arena, scratch;
    const Program *program;
    const OptOptions *options;
    CheckOptions promise;
    Checker *checker; /* for the next plan, or NULL */
    Cautions cautions;
    Graph *graph;
    Proposal *proposals; /* for each region */
    uint32_t *refusals;  /* the same: a ROUND for each plan that is refused, and 1 for each further
                            refusal */
    uint8_t *levels;     /* for each word */
    uint8_t *unproven;   /* the same: how many refusals have held it */
    Optimized result;
} Optimizer;

static void propose(Optimizer *optimizer)
{
    Arena *arena = optimizer->arena, work = arena_scratch(arena);
    Graph *graph = optimizer->graph;
    uint8_t *levels = ARENA_NEW(&work, uint8_t, graph->words.count);
    for (uint32_t word = 0; word < graph->words.count; word++) {
        levels[word] = optimizer->proposals[graph_word(graph, word)->region].fresh
                           ? optimizer->levels[word]
                           : 0;
        if (optimizer->unproven[word] && graph_word(graph, word)->code)
            graph_hold(graph, word, HELD_UNPROVEN, NO_INDEX, NO_INDEX);
    }
    Editor *editor = editor_open(&work, graph, optimizer->options, levels);
    for (uint32_t region = 0; region < graph->regions.count; region++)
        if (optimizer->proposals[region].fresh)
            explain_holds(arena, editor, region, &optimizer->proposals[region]);
    const char *dump = passes_run(arena, editor);
    optimizer->result.dump = dump ? dump : optimizer->result.dump;

    VEC_EACH(const Edit, edit, editor->log) {
        Edit kept = *edit;
        kept.items.at = arena_copy(arena, edit->items.at, edit->items.count * sizeof(uint32_t));
        kept.items.capacity = kept.items.count;
        VEC_PUSH(arena, optimizer->proposals[graph->program->items.at[edit->item].block].changes,
                 kept);
    }
    VEC_EACH(const Edit, offer, editor->offers)
        VEC_PUSH(arena, optimizer->proposals[graph->program->items.at[offer->item].block].offers,
                 *offer);
    VEC_EACH(const uint32_t, index, editor->optimal) {
        const BasicBlock *block = graph_block(graph, *index);
        if (block->end > block->label)
            VEC_PUSH(arena, optimizer->proposals[block->region].optimal,
                     graph_word(graph, block->label)->item);
    }
    uint32_t *first_steps = ARENA_NEW(&work, uint32_t, graph->blocks.count);
    for (uint32_t region = 0; region < graph->regions.count; region++)
        if (optimizer->proposals[region].fresh) {
            explain_release(graph, &optimizer->proposals[region]);
            emit_region(arena, editor, region, first_steps, &optimizer->proposals[region]);
        }
    if (optimizer->options->explain)
        explain_loops(arena, editor, first_steps, optimizer->proposals);
    for (uint32_t region = 0; region < graph->regions.count; region++)
        optimizer->proposals[region].fresh = false;
    arena_free(&work);
}

/* NULL if no region has changed. */
static const Plan *join_plan(Optimizer *optimizer)
{
    Plan *plan = ARENA_NEW(optimizer->arena, Plan, 1);
    bool changed = false;
    plan->source = optimizer->program;
    for (uint32_t region = 0; region < optimizer->program->blocks.count; region++) {
        Proposal *proposal = &optimizer->proposals[region];
        proposal->base = plan->steps.count;
        changed |= proposal->changed;
        VEC_EACH(const Step, step, proposal->steps) {
            VEC_PUSH(optimizer->arena, plan->steps, *step);
            plan->steps.at[plan->steps.count - 1].target +=
                step->kind == STEP_TARGET ? proposal->base : 0;
        }
    }
    return changed ? plan : NULL;
}

static void restart(Optimizer *optimizer, uint32_t region)
{
    optimizer->refusals[region] += optimizer->proposals[region].fresh ? 1 : ROUND;
    optimizer->proposals[region] = (Proposal){.fresh = true};
}

/* Lowers the level of some words. Returns whether any had a higher one. */
static bool lower(Optimizer *optimizer, uint32_t first, uint32_t end, uint8_t level)
{
    bool higher = false;
    for (uint32_t word = first; word < end; word++) {
        higher |= optimizer->levels[word] > level;
        optimizer->levels[word] = optimizer->levels[word] > level ? level : optimizer->levels[word];
    }
    return higher;
}

/* The terms on which the refused plan was made, for each word. */
typedef struct {
    const uint8_t *levels, *unproven;
} Tried;

static void lower_routine(Optimizer *optimizer, const Word *word)
{
    if (word->routine != NO_INDEX) {
        const Routine *routine = &optimizer->graph->routines.at[word->routine];
        lower(optimizer, routine->first, routine->end, 2);
    }
}

/* Lowers the outermost loop around a word, or else its routine. */
static void lower_nest(Optimizer *optimizer, const Word *word)
{
    const Graph *graph = optimizer->graph;
    uint32_t loop = graph_block(graph, word->block)->loop;
    if (loop == NO_INDEX) {
        lower_routine(optimizer, word);
        return;
    }
    while (graph->loops.at[loop].parent != NO_INDEX)
        loop = graph->loops.at[loop].parent;
    VEC_EACH(const uint32_t, index, graph->loops.at[loop].blocks)
        lower(optimizer, graph_block(graph, *index)->label, graph_block(graph, *index)->end, 2);
}

/* The graph is that of the source again. */
static void refuse(Optimizer *optimizer, uint32_t item, const Tried *tried)
{
    const Graph *graph = optimizer->graph;
    uint32_t index = graph->item_words[item];
    const Word *word = graph_word(graph, index);
    const Region *region = &graph->regions.at[word->region];
    const BasicBlock *block = graph_block(graph, word->block);
    restart(optimizer, word->region);
    uint32_t times = optimizer->refusals[word->region];
    /* What is refused at an origin's start, or again and again at one place, will not go away. */
    bool whole = times >= MOST_REFUSALS || tried->unproven[index] > 2 ||
                 (item == graph->program->blocks.at[word->region].first &&
                  tried->levels[index] < 3 && graph->program->items.at[item].kind != ITEM_INSN);
    if (times >= MOST_REFUSALS / 2)
        lower(optimizer, region->first, region->end + 1, 2);
    if (tried->levels[index] > 2 && !whole) {
        lower_nest(optimizer, word);
        return;
    }
    lower_routine(optimizer, word);
    uint8_t times_here = tried->unproven[index];
    uint32_t radius = (uint32_t)FIRST_RADIUS << WIDENING * times_here;
    uint32_t first =
        whole || block->label < region->first + radius ? region->first : block->label - radius;
    uint32_t end = whole || block->end + radius > region->end ? region->end : block->end + radius;
    for (uint32_t at = first; at < end; at++)
        if (optimizer->unproven[at] <= times_here)
            optimizer->unproven[at] = (uint8_t)(times_here + 1);
}

/* A fault that no item is named for is laid to every region that has changed. */
static void refuse_changed(Optimizer *optimizer, bool assembles)
{
    for (uint32_t index = 0; index < optimizer->graph->regions.count; index++) {
        const Region *region = &optimizer->graph->regions.at[index];
        if (!optimizer->proposals[index].changed)
            continue;
        restart(optimizer, index);
        /* The source may choose its statements by addresses; at level 1 its labels stay. */
        if (assembles || !lower(optimizer, region->first, region->end + 1, 1))
            memset(&optimizer->unproven[region->first], 1, region->end - region->first);
    }
}

static void recover(Optimizer *optimizer)
{
    arena_free(&optimizer->scratch);
    optimizer->graph = recover_graph_with_cautions(
        &optimizer->scratch, optimizer->program, optimizer->options->profile, &optimizer->cautions);
}

/* Returns whether the plan is confirmed, or there is none. */
static bool prove(Optimizer *optimizer, Reassemble *reassemble, void *context)
{
    Optimized *result = &optimizer->result;
    result->plan = join_plan(optimizer);
    result->program = result->plan ? reassemble(context, result->plan) : optimizer->program;
    if (!result->plan)
        return true;
    Verdict verdict = {0};
    if (result->program) {
        Checker *checker = optimizer->checker ? optimizer->checker
                                              : check_open(optimizer->arena, optimizer->program,
                                                           &optimizer->promise);
        optimizer->checker = NULL;
        verdict = check_close(checker, result->program);
    }
    result->refusals += verdict.refusals.count;
    if (result->program && !verdict.refusals.count) {
        VEC_EACH(const Assumed, assumed, verdict.assumed)
            VEC_PUSH(optimizer->arena, result->assumed,
                     (Assumption){assumed->kind, assumed->item, assumed->text});
        return true;
    }
    recover(optimizer);
    uint32_t words = optimizer->graph->words.count;
    Tried tried = {arena_copy(&optimizer->scratch, optimizer->levels, words),
                   arena_copy(&optimizer->scratch, optimizer->unproven, words)};
    bool placed = result->program;
    VEC_EACH(const Refusal, refusal, verdict.refusals) {
        const Proposal *proposal =
            refusal->item == NO_INDEX
                ? NULL
                : &optimizer->proposals[optimizer->program->items.at[refusal->item].block];
        placed &= proposal && (proposal->changed || proposal->fresh);
        if (proposal && (proposal->changed || proposal->fresh))
            refuse(optimizer, refusal->item, &tried);
    }
    if (!placed)
        refuse_changed(optimizer, result->program);
    return false;
}

static int compare_edits(const void *left, const void *right)
{
    const Edit *a = left, *b = right;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    int order = strcmp(a->rule, b->rule);
    return order ? order : a->cycles != b->cycles ? a->cycles - b->cycles : a->bytes - b->bytes;
}

static void gather(Optimizer *optimizer, const Proposal *proposal)
{
    Arena *arena = optimizer->arena;
    Optimized *result = &optimizer->result;
    VEC_EACH(const Edit, edit, proposal->changes)
        VEC_PUSH(arena, result->changes, *edit);
    VEC_EACH(const Edit, offer, proposal->offers)
        VEC_PUSH(arena, result->offers, *offer);
    VEC_EACH(const Hold, hold, proposal->holds)
        VEC_PUSH(arena, result->holds, *hold);
    VEC_EACH(const uint32_t, item, proposal->optimal)
        VEC_PUSH(arena, result->optimal, *item);
    VEC_EACH(LoopBound, loop, proposal->loops) {
        loop->step = result->plan ? loop->step + proposal->base : NO_INDEX;
        VEC_PUSH(arena, result->loops, *loop);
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
    Optimizer optimizer = {arena, arena_scratch(arena), program, options,
                           .result.program = program};
    if (count_instructions(program) > MOST_INSTRUCTIONS) {
        const HeldText *text = &held_texts[HELD_UNREADABLE];
        VEC_PUSH(arena, optimizer.result.holds,
                 (Hold){0, program->items.count, text->name, text->reason, NULL, NO_INDEX, NO_INDEX,
                        NULL, 0, false});
        return optimizer.result;
    }
    optimizer.promise = (CheckOptions){.level = options->level,
                                       .max_size = options->level > 1 ? options->max_size : 0,
                                       .prefer_size = options->prefer_size && options->level > 1};
    optimizer.checker = check_open(arena, program, &optimizer.promise);
    optimizer.cautions = check_cautions(optimizer.checker);
    recover(&optimizer);
    uint32_t regions = program->blocks.count, words = optimizer.graph->words.count;
    optimizer.proposals = ARENA_NEW(arena, Proposal, regions);
    optimizer.refusals = ARENA_NEW(arena, uint32_t, regions);
    optimizer.levels = memset(ARENA_NEW(arena, uint8_t, words), options->level, words);
    optimizer.unproven = ARENA_NEW(arena, uint8_t, words);
    for (uint32_t region = 0; region < regions; region++)
        optimizer.proposals[region].fresh = true;
    do
        propose(&optimizer);
    while (!prove(&optimizer, reassemble, context));
    if (optimizer.checker)
        check_close(optimizer.checker, NULL);
    for (uint32_t region = 0; region < regions; region++)
        gather(&optimizer, &optimizer.proposals[region]);
    if (optimizer.result.changes.count)
        qsort(optimizer.result.changes.at, optimizer.result.changes.count, sizeof(Edit),
              compare_edits);
    arena_free(&optimizer.scratch);
    return optimizer.result;
}
