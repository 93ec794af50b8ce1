/* What the flow analysis recovers: jumps through registers, calls, loops, pointers and handlers. */
#include <string.h>

#include "flow/flow.h"
#include "support/harness.h"
#include "support/optimized.h"
#include "support/random_program.h"

static const Flow *analyse(void **state, const char *sketch)
{
    return flow_analyse(*state, test_program(*state, trial_text(*state, sketch)));
}

static const Site *at(const Flow *flow, const char *label)
{
    for (uint32_t i = 0; i < flow->program->items.count; i++)
        if (flow->program->items.at[i].name && !strcmp(flow->program->items.at[i].name, label))
            return &flow->sites.at[flow->item_sites[i]];
    fail_msg("there is no label %s", label);
    return NULL;
}

static const FlowNode *node_at(const Flow *flow, const char *label)
{
    return &flow->nodes.at[at(flow, label)->node];
}

static void a_call_returns_through_the_other_bank(void **state)
{
    const Flow *flow =
        analyse(state, "movei #back,r1 | moveta r1,r2 | movei #sub,r3 | call: | jump (r3) | nop | "
                       "back: | END | sub: | movefa r2,r4 | jump (r4) | nop");
    assert_int_equal(node_at(flow, "call")->resume, at(flow, "back")->node);
    assert_int_equal(node_at(flow, "sub")->out.count, 1);
    assert_int_equal(node_at(flow, "sub")->out.at[0].kind, EDGE_RETURN);
    assert_false(node_at(flow, "sub")->leaves || at(flow, "back")->entry);
}

static void a_call_may_have_padding_behind_it(void **state)
{
    const Flow *flow = analyse(state, "movei #back,r1 | movei #sub,r3 | call: | jump (r3) | nop | "
                                      "nop | dc.w $E400 | back: | END | sub: | jump (r1) | nop");
    assert_int_equal(node_at(flow, "call")->resume, at(flow, "back")->node);
}

static void a_return_is_no_call_of_what_follows_it(void **state)
{
    const Flow *flow = analyse(
        state, "movei #sub,r3 | movei #one,r1 | call: | jump (r3) | nop | one: | movei #two,r1 | "
               "jump (r3) | nop | two: | END | sub: | movei #other,r4 | jump eq,(r4) | nop | "
               "exit: | jump (r1) | nop | other: | jump (r1) | nop");
    assert_int_equal(node_at(flow, "exit")->resume, NO_INDEX);
    assert_int_equal(node_at(flow, "call")->resume, at(flow, "one")->node);
}

static void a_stored_address_is_an_entry(void **state)
{
    const Flow *flow =
        analyse(state, "movei #x,r1 | movei #y,r2 | store r1,(r3) | x: | not r4 | y: | END");
    assert_true(at(flow, "x")->entry);
    assert_false(at(flow, "y")->entry);
}

static void a_counted_loop_bounds_its_pointer(void **state)
{
    const Flow *flow = analyse(state, "movei #$4000,r1 | moveq #24,r9 | top: | store r2,(r1) | "
                                      "addq #4,r1 | subq #2,r9 | jr ne,top | nop | END");
    assert_int_equal(flow->loops.count, 1);
    assert_int_equal(flow->loops.at[0].trips, 12);
    assert_true(at(flow, "top")->access.plain && !at(flow, "top")->access.may_be_local);
    assert_int_equal(at(flow, "top")->access.low, 0x4000);
    assert_in_range(at(flow, "top")->access.high, 0x402C, 0x4030);
}

static void a_count_that_misses_zero_is_not_constant(void **state)
{
    const Flow *flow = analyse(state, "moveq #7,r9 | top: | subq #2,r9 | jr ne,top | nop | END");
    assert_int_equal(flow->loops.at[0].trips, 0);
}

static void a_control_pointer_is_followed_through_memory(void **state)
{
    const Flow *flow = analyse(state, "movei #$F02100,r1 | store r1,(r2) | load (r3),r4 | x: | "
                                      "store r5,(r4) | nop | nop | y: | store r5,(r6) | END");
    assert_true(at(flow, "x")->access.may_be_control && at(flow, "x")->may_switch);
    assert_int_equal(at(flow, "x")->bank, BANK_0);
    assert_int_equal(at(flow, "y")->bank, BANK_EITHER);
}

static void a_label_stepped_behind_an_unknown_jump_keeps_its_distance(void **state)
{
    const Flow *flow = analyse(
        state, "movei #sub,r7 | movei #back,r8 | move pc,r9 | load (r1),r2 | jump (r2) | nop | "
               "back: | addq #4,r7 | jump (r7) | nop | sub: | not r3 | not r4 | second: | END");
    assert_true(at(flow, "second")->entry);
    assert_int_equal(at(flow, "sub")->freeze, FREEZE_DISTANCE);
}

static void a_step_on_one_path_to_an_unknown_jump_counts(void **state)
{
    const Flow *flow = analyse(
        state, "movei #sub,r2 | store r2,(r1) | load (r1),r2 | cmp r5,r6 | jr eq,join | nop | addq "
               "#4,r2 | join: | jump (r2) | nop | sub: | not r3 | not r4 | second: | END");
    assert_true(at(flow, "second")->entry);
    assert_int_equal(at(flow, "sub")->freeze, FREEZE_DISTANCE);
}

static Value random_value(Dice *dice)
{
    static const int8_t adjusts[] = {0, 2, 4, ADJUST_UNKNOWN};
    Value value = {.low = dice_roll(dice, 2), .high = UINT32_MAX - dice_roll(dice, 2)};
    value.zeros = dice_roll(dice, 2);
    value.ones = dice_roll(dice, 2) << 4;
    value.traits = (uint16_t)(1U << dice_roll(dice, 12));
    value.region = (uint8_t)dice_roll(dice, 3);
    value.adjust = adjusts[dice_roll(dice, COUNT_OF(adjusts))];
    return value;
}

static void the_quick_test_agrees_with_the_join(void **state)
{
    (void)state;
    Dice dice = {1};
    uint32_t covered = 0;
    for (int i = 0; i < 200000; i++) {
        Value a = random_value(&dice), b = random_value(&dice);
        if (value_plainly_covers(&a, &b)) {
            assert_true(value_equal(value_join(a, b, true), a));
            covered++;
        }
    }
    assert_true(covered > 1000);
}

#define VECTORS                                                                                    \
    "movei #main,r0 | jump (r0) | nop | nop | nop | nop | movei #handler,r30 | jump (r30) | nop "  \
    "| "
#define HANDLER                                                                                    \
    "handler: | add r5,r6 | movei #$F02100,r30 | load (r30),r29 | load (r31),r28 | addq #2,r28 | " \
    "addq #4,r31 | jump (r28) | store r29,(r30)"

static void a_handler_shares_only_its_own_bank(void **state)
{
    const Flow *flow = analyse(state, VECTORS "main: | movei #$F02100,r1 | movei #$4020,r2 | store "
                                              "r2,(r1) | nop | nop | x: | END | " HANDLER);
    assert_true(flow->interrupts[CHIP_GPU].on && !flow->interrupts[CHIP_GPU].unseen);
    assert_int_equal(at(flow, "main")->shared, 0xF0000060);
    assert_int_equal(at(flow, "x")->shared, 0xF000006000000000);
    assert_int_equal(at(flow, "handler")->shared, 0);
}

static void main_code_that_runs_into_a_handler_is_none(void **state)
{
    const Flow *flow = analyse(state, VECTORS "main: | not r9 | " HANDLER);
    assert_int_equal(flow->interrupts[CHIP_GPU].handlers[0], NO_INDEX);
    assert_int_equal(at(flow, "main")->shared, 0xF0000060);
}

static void an_enable_bit_without_a_handler_shares_all_of_bank_0(void **state)
{
    const Flow *flow = analyse(state, ".gpu | .org $F03100 | movei #$F02100,r1 | movei #$20,r2 | "
                                      "store r2,(r1) | nop | nop | x: | END");
    assert_true(flow->interrupts[CHIP_GPU].unseen);
    assert_int_equal(at(flow, "x")->shared, UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_call_returns_through_the_other_bank),
        ARENA_TEST(a_call_may_have_padding_behind_it),
        ARENA_TEST(a_return_is_no_call_of_what_follows_it),
        ARENA_TEST(a_stored_address_is_an_entry),
        ARENA_TEST(a_counted_loop_bounds_its_pointer),
        ARENA_TEST(a_count_that_misses_zero_is_not_constant),
        ARENA_TEST(a_control_pointer_is_followed_through_memory),
        ARENA_TEST(a_label_stepped_behind_an_unknown_jump_keeps_its_distance),
        ARENA_TEST(a_step_on_one_path_to_an_unknown_jump_counts),
        cmocka_unit_test(the_quick_test_agrees_with_the_join),
        ARENA_TEST(a_handler_shares_only_its_own_bank),
        ARENA_TEST(main_code_that_runs_into_a_handler_is_none),
        ARENA_TEST(an_enable_bit_without_a_handler_shares_all_of_bank_0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
