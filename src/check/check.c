/* Runs the parts of the proof in order, and collects their refusals. proof.h explains them. */
#include "check/check.h"

#include <string.h>

#include "check/proof.h"

enum { MAX_WORK = 20000000, MAX_NODES = 6000, MAX_TERMS = 1500000, MAX_REFUSALS = 256 };

void check_refuse(Proof *proof, uint32_t item, const char *reason)
{
    VEC_EACH(Refusal, refusal, proof->verdict.refusals)
        if (refusal->item == item)
            return;
    if (proof->verdict.refusals.count < MAX_REFUSALS)
        VEC_PUSH(proof->results, proof->verdict.refusals, (Refusal){item, reason});
}

bool check_exhausted(const Proof *proof)
{
    return proof->work + proof->terms.work > MAX_WORK || proof->nodes.count > MAX_NODES ||
           proof->terms.nodes.count > MAX_TERMS || proof->terms.too_deep;
}

static bool same_item(const Item *a, const Item *b)
{
    return a->kind == b->kind && a->address == b->address && a->size == b->size &&
           a->relocated == b->relocated;
}

static bool is_unchanged(const Proof *proof)
{
    const Code *old = &proof->code[OLD], *now = &proof->code[NEW];
    for (uint32_t n = 0; n < old->program->blocks.count; n++) {
        const Block *a = &old->program->blocks.at[n], *b = &now->program->blocks.at[n];
        if (a->size != b->size || (a->bytes && memcmp(a->bytes, b->bytes, a->size) != 0))
            return false;
    }
    for (uint32_t n = 0; n < old->program->items.count; n++) {
        const Item *item = &old->items[n];
        uint32_t image = old->about[n].image;
        if (item->kind == ITEM_INSN)
            image = check_item_at(now, old->about[n].position);
        if (image != NO_INDEX && (!same_item(item, &now->items[image]) ||
                                  (item->relocated && now->about[image].source != n)))
            return false;
    }
    return true;
}

/* Keeps which registers need splitting: that is as true as before, and slow to find. */
static void start_round(Proof *proof)
{
    arena_free(proof->round);
    memset(&proof->nodes, 0, sizeof proof->nodes);
    memset(&proof->misplaced, 0, sizeof proof->misplaced);
    proof->node = NULL;
    proof->restart = false;
    for (uint32_t item = 0; item < proof->code[OLD].program->items.count; item++) {
        Place *place = &proof->places[item];
        *place = (Place){.split = {place->split[OLD], place->split[NEW]}};
    }
    for (Code *code = proof->code; code < proof->code + SIDES; code++)
        for (uint32_t item = 0; item < code->program->items.count; item++)
            code->about[item].executed = false;
}

static void explore_all(Proof *proof)
{
    do {
        start_round(proof);
        check_static_places(proof);
        check_explore(proof);
        check_add_handlers(proof);
        check_explore(proof);
        check_enter_orphans(proof);
        check_explore(proof);
    } while (proof->restart && !check_exhausted(proof));
}

/* Solving can show where an address went or what an entry needs, and so lead to more work. */
static void prove(Proof *proof)
{
    uint32_t settled = proof->verdict.refusals.count, nodes;
    check_survey_world(proof);
    proof->restart = true;
    do {
        proof->verdict.refusals.count = settled;
        check_explore(proof);
        if (proof->restart)
            explore_all(proof);
        nodes = proof->nodes.count;
        if (check_exhausted(proof))
            return;
        check_solve(proof);
    } while (proof->nodes.count > nodes || proof->restart);
    VEC_EACH(Node *, node, proof->nodes)
        if ((*node)->reached && (*node)->failure.reason)
            check_refuse(proof, (*node)->failure.item, (*node)->failure.reason);
    VEC_EACH(Refusal, refusal, proof->misplaced)
        check_refuse(proof, refusal->item, refusal->reason);
    check_hazards(proof);
}

Verdict check_program(Arena *arena, const Program *before, const Program *after,
                      const CheckOptions *options)
{
    Arena lasting = {0}, round = {0};
    Proof proof = {.arena = &lasting, .round = &round, .results = arena, .options = options};
    check_read_code(&lasting, &proof.code[OLD], before, NULL);
    check_read_code(&lasting, &proof.code[NEW], after, &proof.code[OLD]);
    if (check_layout(&proof) && !is_unchanged(&proof)) {
        term_init(&proof.terms, &lasting, SLOT_COUNT);
        proof.space.arena = &round;
        proof.places = ARENA_NEW(&lasting, Place, before->items.count);
        proof.surplus = ARENA_NEW(&lasting, int32_t, before->items.count);
        prove(&proof);
        if (check_exhausted(&proof))
            check_refuse(&proof, NO_INDEX, "the proof takes too much work");
    }
    arena_free(&round);
    arena_free(&lasting);
    return proof.verdict;
}
