/* The kernel trusts nothing that the search gives it. These tests give it false certificates, and a
 * tactic that chooses at random. */
#include <string.h>

#include "check/kernel/equate.h"
#include "support/harness.h"
#include "support/random_program.h"
#include "support/rewrite.h"

typedef struct Bench {
    Arena arena;
    Proof proof;
    Node *entry;
    Dice dice;
} Bench;

/* Runs both programs from their start to their first ending. */
static Bench *start(Bench *bench, const char *patch)
{
    *bench = (Bench){0};
    Arena *arena = &bench->arena;
    Rewrite rewrite = rewrite_assemble(arena, LEVEL_2, patch);
    Proof *proof = &bench->proof;
    proof->arena = proof->round = proof->results = proof->space.arena = arena;
    proof->code[OLD] = check_read_code(arena, rewrite.before, NULL);
    proof->code[NEW] = check_read_code(arena, rewrite.after, &proof->code[OLD]);
    proof->last = NEW;
    proof->opaque = ARENA_NEW(arena, bool, 1);
    for (int n = 0; n < REGISTER_COUNT; n++)
        proof->facts[CHIP_GPU].inherited[false][n] = bounds_unknown;
    term_init(&proof->terms, arena, VARIABLE_COUNT, SLOT_COUNT);
    check_add_entry(proof, (uint32_t[]){0, 0}, false, false);
    bench->entry = proof->nodes.at[0];
    return bench;
}

static void ignore(void *context, Node *node)
{
    (void)context;
    (void)node;
}

static const char *failure_of(Bench *bench)
{
    check_verify(&bench->proof, ignore, NULL);
    return bench->entry->failure.reason ? bench->entry->failure.reason : "";
}

static void assert_partners(const char *patch, uint32_t first, uint32_t second, const char *fault)
{
    Bench bench;
    start(&bench, patch);
    VEC_PUSH(&bench.arena, bench.entry->partners, first);
    VEC_PUSH(&bench.arena, bench.entry->partners, second);
    assert_string_equal(failure_of(&bench), fault);
    arena_free(&bench.arena);
}

static void false_partners_are_refused(void **state)
{
    (void)state;
    const char *stores = "-store r1,(r2) | store r3,(r4) | +store r1,(r2)";
    assert_partners(stores, 1, 0, "stores change order");
    assert_partners(stores, 0, 0, "a store is added, dropped or out of order");
    assert_partners(stores, 0, PARTNER_LATER, "a store is added, dropped or out of order");
    assert_partners(stores, 0, 7, "a store is added, dropped or out of order");
    assert_partners("load (r1),r2 | loadw (r1),r3", 0, 1, "");
    assert_partners("load (r1),r2 | loadw (r1),r3", 1, 0, "a load is added, dropped or changed");
}

/* Gives the entry's one edge a target that knows nothing of the values. */
static Node *add_target(Bench *bench)
{
    Proof *proof = &bench->proof;
    failure_of(bench);
    Edge *edge = &bench->entry->edges.at[0];
    edge->to = check_node(proof, edge->position, false, proof->terms.zero, true);
    for (uint32_t n = 0; n < FIRST_CARRIED; n++) {
        edge->to->start[n] = term_leaf(&proof->terms, TERM_VARIABLE, n);
        edge->to->bounds[n] = &bounds_unknown;
    }
    return edge->to;
}

static void false_invariants_are_refused(void **state)
{
    (void)state;
    Bounds small = bounds_range(CHIP_GPU, 0, 4), large = bounds_range(CHIP_GPU, 0, 5);
    for (int lie = 0; lie <= 5; lie++) {
        Bench bench;
        Node *target = add_target(start(&bench, "moveq #5,r1 | jr x | nop | x: | not r2"));
        target->bounds[1] = lie == 1 ? &small : &large;
        target->start[SLOT_COUNT + 1] = term_constant(&bench.proof.terms, lie == 2 ? 6 : 5);
        target->start[SLOT_COUNT + 2] = target->start[lie == 3 ? 3 : 2];
        target->position[NEW] += lie == 4 ? 2 : 0;
        target->carried.count = lie == 5;
        assert_int_equal(strstr(failure_of(&bench), "loses its way") != NULL, lie != 0);
        arena_free(&bench.arena);
    }
}

static void choose_at_random(void *context, const Equation *equation, const Linear *sum, Move *move)
{
    Dice *dice = context;
    (void)equation;
    *move = (Move){.rule = (Rule)dice_roll(dice, RULE_SIMPLIFY + 1),
                   .part = dice_roll(dice, sum->count + 1),
                   .cross = dice_roll(dice, 2),
                   .pair_count = dice_roll(dice, 3)};
    for (uint32_t n = 0; n < 2 * move->pair_count; n++)
        move->pairs[n / 2][n % 2] = sum->parts[dice_roll(dice, sum->count)].atom;
}

static uint32_t blame_the_goal(void *context, const Equation *equation)
{
    (void)context;
    return equation->goal->item;
}

static bool is_proven_at_random(const char *patch, uint64_t seed)
{
    Bench bench;
    add_target(start(&bench, patch));
    assert_string_equal(failure_of(&bench), "");
    Node *target = bench.proof.nodes.at[1];
    uint32_t kept = 0; /* few enough that chance can prove them */
    VEC_EACH(Goal, goal, target->goals)
        if (term_kind(&bench.proof.terms, goal->old) == TERM_SHR)
            target->goals.at[kept++] = *goal;
    target->goals.count = 1;
    bench.dice = (Dice){seed};
    check_equate(&bench.proof, &(Tactic){&bench.dice, choose_at_random, blame_the_goal});
    bool proven = bench.proof.verdict.refusals.count == 0;
    arena_free(&bench.arena);
    return proven;
}

static void no_tactic_proves_a_falsehood(void **state)
{
    (void)state;
#define SHIFTED(change) change "| jr x | nop | x: | shrq #3,r1"
    unsigned truths = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        truths += is_proven_at_random(SHIFTED("add r2,r1"), seed);
        assert_false(is_proven_at_random(SHIFTED("-add r2,r1 | +add r3,r1"), seed));
    }
    assert_true(truths > 0);
#undef SHIFTED
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_partners_are_refused),
        cmocka_unit_test(false_invariants_are_refused),
        cmocka_unit_test(no_tactic_proves_a_falsehood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
