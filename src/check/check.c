/* Runs the parts of the proof in order: the layout, a survey of the source, the search for a
 * certificate, its verification, the goals and the hazards. kernel/proof.h explains them. */
#include "check/check.h"

#include <stdlib.h>
#include <string.h>

#include "check/contract/contract.h"
#include "check/search/search.h"

enum { MOST_SURVEYS = 32, MOST_REPAIRS = 8 };

struct Checker {
    Arena lasting, round;
    Proof proof;
    Survey survey;
    Search search;
    uint32_t restless; /* the block that first made this round's facts stale, or NO_INDEX */
};

/* Forgets what was worked out from older facts. They only grow, so the nodes are still a start. */
static void refresh(Checker *checker)
{
    memset(checker->proof.recalled, 0, sizeof checker->proof.recalled);
    memset(checker->survey.seen, 0, sizeof checker->survey.seen);
    if (checker->survey.reclassified)
        check_start_survey(&checker->survey);
    else
        check_replay_uses(&checker->survey);
    checker->survey.stale = checker->survey.narrowed;
}

/* Forgets the nodes, and starts again from the entries. */
static void start_round(Checker *checker, Side last)
{
    Proof *proof = &checker->proof;
    arena_free(proof->round);
    memset(&proof->nodes, 0, sizeof proof->nodes);
    memset(&proof->named, 0, sizeof proof->named);
    proof->node = NULL;
    proof->last = last;
    search_restart(&checker->search);
    refresh(checker);
    checker->survey.stale = checker->survey.narrowed = false;
}

static bool must_restart(const Survey *survey)
{
    return survey->reclassified || survey->narrowed;
}

static void learn(Checker *checker, Node *node)
{
    Survey *survey = &checker->survey;
    uint64_t before = checker->proof.terms.work;
    bool stale = survey->stale;
    survey->stale = false;
    check_learn(survey, node);
    if (survey->stale && checker->restless == NO_INDEX)
        checker->restless = node->block;
    survey->stale |= stale;
    checker->search.work[node->block] += checker->proof.terms.work - before;
}

/* Each segment may show further entries. */
static void explore(Checker *checker)
{
    Search *search = &checker->search;
    do {
        search_explore(search);
        VEC_EACH(Node *, node, search->fresh)
            if (checker->proof.last == OLD && !search_notes(search, *node)->superseded)
                check_learn_paths(&checker->survey, *node);
        VEC_EACH(Node *, node, search->fresh) {
            search_notes(search, *node)->fresh = false;
            if (!search_notes(search, *node)->superseded)
                learn(checker, *node);
        }
        search->fresh.count = 0;
    } while (search->notes.count < checker->proof.nodes.count);
}

/* Draws conclusions from a graph that is not verified. Returns whether the entries have news. */
static bool anticipate(Checker *checker)
{
    Survey *survey = &checker->survey;
    uint32_t nodes = checker->proof.nodes.count;
    if (survey->narrowed)
        return false;
    check_trace(&checker->proof);
    survey->stale = true;
    return (check_conclude(survey) || checker->proof.nodes.count > nodes) && !survey->reclassified;
}

/* Lets what is left in registers travel from entry to entry, which needs no verified graph. */
static void hand_on(Checker *checker)
{
    do {
        VEC_EACH(Node *, node, checker->proof.nodes)
            if ((*node)->is_entry)
                search_requeue(&checker->search, *node);
        explore(checker);
    } while (check_inherit(&checker->survey) || anticipate(checker));
}

/* Verification runs each segment with the latest facts. Under the same ones, the search may mend an
 * edge that is not covered a few times; then its node has failed. */
static void explore_and_verify(Checker *checker)
{
    Proof *proof = &checker->proof;
    for (int repairs = 0;;) {
        for (explore(checker); checker->survey.stale && !must_restart(&checker->survey);
             explore(checker)) {
            refresh(checker);
            repairs = 0;
        }
        search_count_edges(&checker->search);
        uint32_t nodes = proof->nodes.count;
        bool covered = check_verify(proof, search_requeue, &checker->search) == 0;
        if (!covered && repairs++ < MOST_REPAIRS)
            continue;
        for (uint32_t n = 0; n < nodes; n++) {
            if (proof->nodes.at[n]->reached && proof->last == OLD)
                check_learn_paths(&checker->survey, proof->nodes.at[n]);
            if (proof->nodes.at[n]->reached)
                learn(checker, proof->nodes.at[n]);
        }
        if (proof->nodes.count == nodes)
            return;
    }
}

/* Runs the source alone until the facts hold for it, and no new entry turns up. */
static void survey_source(Checker *checker)
{
    Proof *proof = &checker->proof;
    Survey *survey = &checker->survey;
    survey->reclassified = true;
    for (int rounds = 1; rounds == 1 || survey->stale; rounds++) {
        checker->restless = NO_INDEX;
        if (must_restart(survey))
            start_round(checker, OLD);
        else
            refresh(checker);
        hand_on(checker);
        if (must_restart(survey) && rounds < MOST_SURVEYS)
            continue;
        uint32_t nodes;
        do {
            explore_and_verify(checker);
            nodes = proof->nodes.count;
            VEC_EACH(Node *, node, proof->nodes)
                if ((*node)->reached && !proof->opaque[(*node)->block] &&
                    ((*node)->failure.reason ||
                     rounds >
                         ((*node)->block == checker->restless ? MOST_SURVEYS : 2 * MOST_SURVEYS)))
                    check_give_up(survey, (*node)->block);
            check_conclude(survey);
        } while (!survey->stale && proof->nodes.count > nodes);
    }
    check_find_flags(survey);
    check_hazards(survey);
}

static void prove(Checker *checker)
{
    Proof *proof = &checker->proof;
    const Program *source = proof->code[OLD].program;
    VEC_EACH(const Block, block, source->blocks)
        if (proof->opaque[block - source->blocks.at] &&
            !checker->survey.unchanged[block - source->blocks.at])
            check_refuse(proof, block->first, "the proof takes too much work");
    check_finish_survey(&checker->survey);
    start_round(checker, NEW);
    explore_and_verify(checker);
    search_equate(&checker->search);
    check_hazards(&checker->survey);
    VEC_EACH(Block, block, source->blocks)
        if (checker->survey.chips[block->chip].unseen)
            check_doubt(proof, block->first, "unseen-handler",
                        "a handler that is not in this file may run, and is taken to use only "
                        "bank 0, and to pass no signal through a register");
}

static int compare_assumed(const void *a, const void *b)
{
    const Assumed *x = a, *y = b;
    return x->item != y->item ? (x->item > y->item) - (x->item < y->item)
                              : strcmp(x->kind, y->kind);
}

/* Sorts them, and keeps one of each kind for each item of a block that has changed. */
static void tidy_assumed(Checker *checker)
{
    Verdict *verdict = &checker->proof.verdict;
    Assumed *list = verdict->assumed.at;
    uint32_t kept = 0;
    if (list)
        qsort(list, verdict->assumed.count, sizeof *list, compare_assumed);
    VEC_EACH(Assumed, each, verdict->assumed)
        if (!checker->survey.unchanged[checker->proof.code[OLD].items[each->item].block] &&
            (!kept || compare_assumed(&list[kept - 1], each)))
            list[kept++] = *each;
    verdict->assumed.count = kept;
}

Checker *check_open(Arena *arena, const Program *source, const CheckOptions *options)
{
    Checker *checker = ARENA_NEW(arena, Checker, 1);
    Proof *proof = checker->survey.proof = checker->search.proof = &checker->proof;
    checker->lasting = arena_scratch(arena);
    checker->round = arena_scratch(arena);
    proof->arena = &checker->lasting;
    proof->round = proof->space.arena = &checker->round;
    proof->results = arena;
    proof->options = options;
    proof->code[OLD] = check_read_code(proof->arena, source, NULL);
    term_init(&proof->terms, proof->arena, VARIABLE_COUNT, SLOT_COUNT);
    checker->survey.items = ARENA_NEW(proof->arena, Surveyed, source->items.count);
    checker->survey.unchanged = ARENA_NEW(proof->arena, bool, source->blocks.count);
    checker->survey.jumps_out = ARENA_NEW(proof->arena, bool, source->blocks.count);
    proof->opaque = ARENA_NEW(proof->arena, bool, source->blocks.count);
    checker->survey.room = ARENA_NEW(proof->arena, int64_t, source->blocks.count);
    for (uint32_t block = 0; block < source->blocks.count; block++)
        checker->survey.room[block] = INT64_MAX;
    if (source->items.count)
        survey_source(checker);
    return checker;
}

Cautions check_cautions(const Checker *checker)
{
    return check_sum_up(checker->proof.results, &checker->survey);
}

Verdict check_close(Checker *checker, const Program *after)
{
    Proof *proof = &checker->proof;
    const Program *source = proof->code[OLD].program;
    if (after && source->items.count) {
        proof->code[NEW] = check_read_code(proof->arena, after, &proof->code[OLD]);
        if (check_layout(&checker->survey) &&
            memchr(checker->survey.unchanged, false, source->blocks.count))
            prove(checker);
        tidy_assumed(checker);
    }
    arena_free(&checker->round);
    arena_free(&checker->lasting);
    return after ? proof->verdict : (Verdict){0};
}
