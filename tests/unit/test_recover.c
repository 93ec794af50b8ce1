/* What the recovery finds: jumps through registers, calls, loops, pointers and handlers. */
#include <string.h>

#include "ir/depend.h"
#include "isa/alu.h"
#include "recover/recover.h"
#include "support/harness.h"
#include "support/optimized.h"
#include "support/random_program.h"

static const Graph *analyse(void **state, const char *sketch)
{
    return recover_graph(*state, test_program(*state, trial_text(*state, sketch)), NULL);
}

static const Word *at(const Graph *graph, const char *label)
{
    for (uint32_t i = 0; i < graph->program->items.count; i++)
        if (graph->program->items.at[i].name && !strcmp(graph->program->items.at[i].name, label))
            return &graph->words.at[graph->item_words[i]];
    fail_msg("there is no label %s", label);
    return NULL;
}

static const BasicBlock *block_at(const Graph *graph, const char *label)
{
    return &graph->blocks.at[at(graph, label)->block];
}

static void a_call_returns_through_the_other_bank(void **state)
{
    const Graph *graph =
        analyse(state, "movei #back,r1 | moveta r1,r2 | movei #sub,r3 | call: | jump (r3) | nop | "
                       "back: | END | dc.w 0 | sub: | movefa r2,r4 | jump (r4) | nop");
    assert_int_equal(block_at(graph, "call")->resume, at(graph, "back")->block);
    assert_int_equal(block_at(graph, "sub")->out.count, 1);
    assert_int_equal(block_at(graph, "sub")->out.at[0].kind, GOES_BY_RETURN);
    assert_false(block_at(graph, "sub")->leaves || at(graph, "back")->entry);
}

static void a_call_may_have_padding_behind_it(void **state)
{
    const Graph *graph =
        analyse(state, "movei #back,r1 | movei #sub,r3 | call: | jump (r3) | nop | "
                       "nop | dc.w $E400 | back: | END | sub: | jump (r1) | nop");
    assert_int_equal(block_at(graph, "call")->resume, at(graph, "back")->block);
}

static void a_return_is_no_call_of_what_follows_it(void **state)
{
    const Graph *graph = analyse(
        state, "movei #sub,r3 | movei #one,r1 | call: | jump (r3) | nop | one: | movei #two,r1 | "
               "jump (r3) | nop | two: | END | sub: | movei #other,r4 | jump eq,(r4) | nop | "
               "exit: | jump (r1) | nop | other: | jump (r1) | nop");
    assert_int_equal(block_at(graph, "exit")->resume, NO_INDEX);
    assert_int_equal(block_at(graph, "call")->resume, at(graph, "one")->block);
}

static void a_stored_address_is_an_entry(void **state)
{
    const Graph *graph = analyse(
        state, "movei #x,r1 | movei #y,r2 | store r1,(r3) | jr y | nop | x: | not r4 | y: | END");
    assert_true(at(graph, "x")->entry);
    assert_false(at(graph, "y")->entry);
}

static void a_counted_loop_bounds_its_pointer(void **state)
{
    const Graph *graph = analyse(state, "movei #$4000,r1 | moveq #24,r9 | top: | store r2,(r1) | "
                                        "addq #4,r1 | subq #2,r9 | jr ne,top | nop | END");
    assert_int_equal(graph->loops.count, 1);
    assert_int_equal(graph->loops.at[0].trips, 12);
    assert_true(at(graph, "top")->footprint.plain && !at(graph, "top")->footprint.may_be_local);
    assert_int_equal(at(graph, "top")->footprint.address.low, 0x4000);
    assert_in_range(at(graph, "top")->footprint.address.high, 0x402C, 0x4030);
}

static void a_count_that_misses_zero_is_not_constant(void **state)
{
    const Graph *graph = analyse(state, "moveq #7,r9 | top: | subq #2,r9 | jr ne,top | nop | END");
    assert_int_equal(graph->loops.at[0].trips, 0);
}

static void a_control_pointer_is_followed_through_memory(void **state)
{
    const Graph *graph = analyse(state, "movei #$F02100,r1 | store r1,(r2) | load (r3),r4 | x: | "
                                        "store r5,(r4) | nop | nop | y: | store r5,(r6) | END");
    assert_true(at(graph, "x")->footprint.controls && at(graph, "x")->may_switch);
    assert_int_equal(at(graph, "y")->bank, IN_EITHER_BANK);
}

static void a_label_stepped_behind_an_unknown_jump_keeps_its_distance(void **state)
{
    const Graph *graph = analyse(
        state, "movei #sub,r7 | movei #back,r8 | move pc,r9 | load (r1),r2 | jump (r2) | nop | "
               "back: | addq #4,r7 | jump (r7) | nop | sub: | not r3 | not r4 | second: | END");
    assert_int_equal(block_at(graph, "second")->in.count, 2);
    assert_int_equal(at(graph, "sub")->held, HELD_DISTANCE);
}

static void a_step_on_one_path_to_an_unknown_jump_counts(void **state)
{
    const Graph *graph = analyse(
        state, "movei #sub,r2 | store r2,(r1) | load (r1),r2 | cmp r5,r6 | jr eq,join | nop | addq "
               "#4,r2 | join: | jump (r2) | nop | sub: | not r3 | not r4 | second: | END");
    assert_true(at(graph, "second")->entry);
    assert_int_equal(at(graph, "sub")->held, HELD_DISTANCE);
}

static bool holds(const ValueSet *value, uint32_t number)
{
    return number - value->low <= value->high - value->low && !(number & value->zeros) &&
           !(~number & value->ones);
}

static uint32_t random_number(Dice *dice)
{
    static const uint32_t edges[] = {0, 0x80, 0x8000, 0x10000, 0xF03000, 0x80000000};
    uint32_t near = edges[dice_roll(dice, COUNT_OF(edges))] + dice_roll(dice, 64) - 32;
    return dice_roll(dice, 4) ? near : -near;
}

static void every_result_lies_in_its_value_set(void **state)
{
    ValueTable *table = valuetable_create(*state);
    Dice dice = {1};
    uint32_t bounded = 0;
    for (int i = 0; i < 100000; i++) {
        RiscInsn insn = {(uint8_t)dice_roll(&dice, RISC_OP_COUNT), (uint8_t)dice_roll(&dice, 31),
                         31, 0};
        const RiscInfo *info = risc_info(insn);
        if (info->unit != UNIT_ALU || !(info->effects & EFFECT_WD) || info->effects & EFFECT_RACC)
            continue;
        uint32_t numbers[] = {random_number(&dice), random_number(&dice)};
        ValueSet sets[2];
        for (int k = 0; k < 2; k++) {
            uint32_t other =
                dice_roll(&dice, 2) ? random_number(&dice) : numbers[k] + dice_roll(&dice, 9) - 4;
            sets[k] = valueset_join(table, valueset_number(CHIP_GPU, numbers[k]),
                                    valueset_number(CHIP_GPU, other), false);
            assert_true(holds(&sets[k], numbers[k]) && holds(&sets[k], other));
        }
        ValueSet result = valueset_operate(table, CHIP_GPU, insn, sets[0], sets[1]);
        AluInput input = {numbers[0], numbers[1], dice_roll(&dice, 2), random_number(&dice), 0};
        if (!holds(&result, alu_compute(insn, input).value))
            fail_msg("%s of $%X and $%X", info->mnemonic, numbers[0], numbers[1]);
        bounded += result.high - result.low < UINT16_MAX;
    }
    assert_true(bounded > 10000);
}

static void the_callers_of_a_routine_do_not_mix(void **state)
{
    const Graph *graph = analyse(
        state,
        "movei #sub,r3 | movei #$4000,r5 | movei #one,r1 | jump (r3) | nop | one: | load (r5),r6 | "
        "movei #$F03800,r5 | movei #two,r1 | jump (r3) | nop | two: | load (r5),r6 | END | "
        "dc.w 0 | sub: | jump (r1) | nop");
    assert_int_equal(at(graph, "one")->footprint.address.high, 0x4000);
    assert_int_equal(at(graph, "two")->footprint.address.low, 0xF03800);
}

static void code_that_nothing_reaches_stays_in_place(void **state)
{
    const Graph *graph =
        analyse(state, "END | dc.w 0 | lost: | movei #x,r1 | x: | jump (r2) | nop");
    assert_int_equal(at(graph, "lost")->held, HELD_UNREACHED);
    assert_int_equal(at(graph, "lost")->pin, PIN_ALWAYS);
}

static void a_recurrence_bounds_its_loop(void **state)
{
    const Graph *graph =
        analyse(state, "top: | div r1,r2 | add r2,r1 | subq #1,r9 | jr ne,top | nop | END");
    DepGraph loop = depend_of_loop(*state, graph, 0);
    const char *limit;
    assert_int_equal(depend_lower_bound(graph, &loop, &limit), LATENCY_DIVIDE + LATENCY_ALU);
    assert_string_equal(limit, "recurrence");
}

static void the_verifier_finds_a_lost_edge(void **state)
{
    const Graph *graph = analyse(state, "top: | subq #1,r9 | jr ne,top | nop | END");
    assert_null(graph_verify(graph));
    graph_block(graph, at(graph, "top")->block)->in.count = 0;
    assert_contains(graph_verify(graph), "missing");
}

#define VECTORS                                                                                    \
    "movei #main,r0 | jump (r0) | nop | nop | nop | nop | movei #handler,r30 | jump (r30) | nop "  \
    "| "
#define RETURN                                                                                     \
    "movei #$F02100,r30 | load (r30),r29 | load (r31),r28 | addq #2,r28 | addq #4,r31 | jump "     \
    "(r28) | store r29,(r30)"
#define HANDLER "handler: | add r5,r6 | " RETURN

static void a_handler_shares_only_its_own_bank(void **state)
{
    const Graph *graph =
        analyse(state, VECTORS "main: | movei #$F02100,r1 | movei #$4020,r2 | store "
                               "r2,(r1) | nop | nop | x: | END | dc.w 0 | " HANDLER);
    assert_true(graph->processors[CHIP_GPU].handlers.on &&
                !graph->processors[CHIP_GPU].handlers.unseen);
    assert_int_equal(at(graph, "main")->shared, 0xF0000060F0000060);
    assert_int_equal(at(graph, "x")->shared, 0xF000006000000000);
    assert_int_equal(at(graph, "handler")->shared, 0);
}

static void main_code_that_runs_into_a_handler_shares_its_registers(void **state)
{
    const Graph *graph = analyse(state, VECTORS "main: | not r9 | " HANDLER);
    assert_int_equal(at(graph, "main")->shared & 0xF0000060F0000060, 0xF0000060F0000060);
}

static void no_main_code_starts_in_the_nops_above_a_handler(void **state)
{
    const Graph *graph = analyse(state, ".gpu | .org $F03000 | .rept 8 | nop | .endr | " HANDLER
                                        " | dc.w 0 | main:: | movei #$F02100,r1 | movei #$4020,r2 "
                                        "| store r2,(r1) | nop | nop | END");
    assert_int_equal(at(graph, "handler")->modes, RUNS_IN_HANDLER);
    assert_int_equal(at(graph, "handler")->shared, 0);
}

static void a_handler_that_the_68000_enables_is_no_main_code(void **state)
{
    const Graph *graph = analyse(state, ".gpu | .org $F03000 | .rept 8 | nop | .endr | " HANDLER
                                        " | dc.w 0 | main:: | END");
    assert_int_equal(at(graph, "handler")->modes, RUNS_IN_HANDLER);
}

#define ENABLE "movei #$F02100,r1 | movei #$4020,r2 | store r2,(r1) | nop | nop | "

static void a_label_in_a_register_that_a_handler_restores_is_no_entry(void **state)
{
    const Graph *graph =
        analyse(state, VECTORS "main: | " ENABLE
                               "END | dc.w 0 | handler: | store r7,(r8) | movei #x,r7 | x: | subq "
                               "#1,r9 | jump ne,(r7) | nop | load (r8),r7 | " RETURN);
    assert_false(at(graph, "x")->entry);
}

static void a_handler_goes_only_to_the_labels_that_it_is_given(void **state)
{
    const Graph *graph =
        analyse(state, "movei #main,r0 | jump (r0) | nop | nop | nop | nop | move r7,r8 | jump "
                       "(r8) | nop | main: | movei #x,r0 | moveta r0,r7 | " ENABLE
                       "movei #y,r6 | store r6,(r9) | jump (r6) | nop | y: | movei #z,r7 | jump "
                       "(r7) | nop | z: | END | dc.w 0 | x: | " RETURN);
    assert_int_equal(at(graph, "x")->modes, RUNS_IN_HANDLER);
    assert_int_equal(at(graph, "z")->modes, RUNS_IN_MAIN);
}

static void an_unknown_caller_does_not_return_to_a_known_one(void **state)
{
    const Graph *graph =
        analyse(state, "moveq #5,r3 | movei #back,r1 | jr sub | nop | back: | add r3,r4 | moveq "
                       "#0,r1 | END | dc.w 0 | sub:: | jump (r1) | nop");
    assert_true(valueset_is_constant(graph_value(graph, at(graph, "back")->s)));
}

static void the_checkers_cautions_are_added(void **state)
{
    const Program *program = test_program(
        *state,
        trial_text(*state,
                   "movei #$4000,r1 | store r2,(r1) | x: | moveq #1,r3 | y: | add r3,r4 | END"));
    Cautions cautions = {.items = ARENA_NEW(*state, Caution, program->items.count)};
    const Graph *plain = recover_graph(*state, program, NULL);
    cautions.items[at(plain, "x")[-1].item].roams = true;
    cautions.items[at(plain, "y")->item].main_entry = true;
    const Graph *graph = recover_graph_with_cautions(*state, program, NULL, &cautions);
    assert_true(at(plain, "x")[-1].footprint.plain && !at(graph, "x")[-1].footprint.plain);
    assert_true(valueset_is_constant(graph_value(plain, at(plain, "y")->s)));
    assert_false(valueset_is_constant(graph_value(graph, at(graph, "y")->s)));
}

static void an_index_from_a_label_counts_up(void **state)
{
    const Graph *graph = analyse(
        state, "movei #x,r1 | add r2,r1 | above: | load (r1),r3 | nop | x: | not r4 | y: | END");
    assert_int_equal(at(graph, "above")->held, HELD_NONE);
    assert_int_equal(at(graph, "y")->held, HELD_DATA);
}

static void small_numbers_of_the_68000_do_not_name_code_at_origin_0(void **state)
{
    const Graph *graph = analyse(
        state,
        ".68000 | move.l 4(sp),d0 | pea 2 | .gpu | .org 0 | not r1 | x: | not r2 | y: | END");
    assert_false(at(graph, "x")->entry);
    assert_int_equal(at(graph, "y")->held, HELD_NONE);
}

static void an_address_in_the_stored_bytes_may_patch_them(void **state)
{
    static const char *const loaders[] = {
        ".gpu | .org $4000 | movei #x-code+image,r1 | storew r0,(r1) | END | image:",
        ".gpu | .org $4000 | movei #image+2,r1 | storew r0,(r1) | END | image:",
        ".gpu | .org $4000 | movei #x-code,r1 | add r2,r1 | storew r0,(r1) | END",
        ".gpu | .org $F03800 | movei #x-$F03000+$802000,r1 | storew r0,(r1) | END",
        ".68000 | lea x-code+image,a0 | move.w d0,(a0) | image:",
        ".68000 | lea image+2,a0 | move.w d0,(a0) | image:",
        ".68000 | dc.l x-$F03000+image | image:",
    };
    for (size_t i = 0; i < COUNT_OF(loaders); i++) {
        const Graph *graph =
            analyse(state, arena_printf(*state,
                                        "%s | .gpu | .org $F03000 | code: | nop | x: | not r4 | "
                                        "not r5 | y: | not r6 | END",
                                        loaders[i]));
        assert_true(at(graph, "x")->written);
        assert_int_equal(at(graph, "y")->held, HELD_NONE);
    }
}

static void only_a_relocated_label_may_patch_code_at_origin_0(void **state)
{
    const Graph *graph = analyse(
        state, ".68000 | move.l #x-code,d0 | .gpu | .org 0 | code: | END | x: | not r4 | END");
    assert_true(at(graph, "x")->entry);
    assert_false(at(graph, "x")->written);
    graph =
        analyse(state, ".gpu | .org 0 | movei #x+$F03000,r1 | storew r0,(r1) | x: | not r4 | END");
    assert_true(at(graph, "x")->written);
}

#define THREE_LONGS                                                                                \
    "code: | not r1 | not r1 | x: | not r2 | not r2 | not r3 | not r3 | y: | not r4 | not r4 | "   \
    "z: | END"

static void a_68000_pointer_that_moves_may_patch_all_that_it_passes(void **state)
{
    static const char *const patchers[] = {
        "lea x,a0 | move.l d0,(a0)+ | move.l d0,(a0)+ | move.l d0,(a0)+",
        "movem.l d0-d2,x",
        "lea x,a0 | move.l d0,0(a0,d1.w)",
        "lea x,a0 | adda.w d1,a0 | move.l d0,(a0)",
        "lea x,a0 | l: | move.w d0,2(a0) | addq.l #4,a0 | dbra d1,l",
        "lea x,a0 | l: | move.w d0,2(a0) | lea 4(a0),a0 | dbra d1,l",
        "lea z,a0 | l: | move.l d0,-(a0) | dbra d1,l",
        "move.l table,a0 | move.l d0,8(a0) | rts | table: | dc.l x",
        "lea table,a1 | move.l (a1)+,a0 | move.l d0,8(a0) | rts | table: | dc.l code,0,x",
    };
    for (size_t i = 0; i < COUNT_OF(patchers); i++)
        assert_true(
            at(analyse(state,
                       arena_printf(*state, ".68000 | %s | .gpu | .org $F03000 | " THREE_LONGS,
                                    patchers[i])),
               "y")
                ->written);
}

static void an_upload_patches_nothing(void **state)
{
    const Graph *graph =
        analyse(state, ".68000 | lea image,a0 | lea code,a1 | l: | move.l (a0)+,(a1) | addq.l "
                       "#4,a1 | dbra d0,l | image: | .gpu | .org $F03000 | " THREE_LONGS);
    assert_int_equal(at(graph, "x")->held, HELD_NONE);
    assert_int_equal(at(graph, "y")->held, HELD_NONE);
}

static void an_origin_inside_another_overwrites_it(void **state)
{
    const Graph *graph = analyse(state, ".gpu | .org $F03000 | " THREE_LONGS
                                        " | .org x | not r8 | not r8 | not r9 | not r9");
    assert_true(at(graph, "x")->written);
    assert_false(at(graph, "code")->written || at(graph, "z")->written);
    assert_true(at(graph, "y")->entry);
    assert_true(graph->program->blocks.at[graph->program->blocks.count - 1].keeps_size);
}

static void an_origin_may_overwrite_the_start_of_a_longer_one(void **state)
{
    static const struct {
        const char *shorter;
        bool overlays;
    } cases[] = {
        {".org code | jump (r9) | nop", true},
        {".org $F03000 | not r8 | not r8", true},
        {".org $F03000 | movei #z,r9 | jump (r9) | nop", true},
        {".org $F03000 | jump (r9) | not r8", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Graph *graph =
            analyse(state, arena_printf(*state, ".gpu | .org $F03000 | " THREE_LONGS " | %s",
                                        cases[i].shorter));
        assert_int_equal(at(graph, "code")->held == HELD_DATA, cases[i].overlays);
        assert_int_equal(graph->program->blocks.at[graph->program->blocks.count - 1].keeps_size,
                         cases[i].overlays);
        assert_false(at(graph, "z")->written);
    }
}

static void data_that_a_shorter_origin_uses_stays_in_place(void **state)
{
    const Graph *graph = analyse(
        state, ".gpu | .org $F03000 | " THREE_LONGS
               " | .long | v: | dc.l 0 | .org $F03000 | movei #v,r1 | jump (r9) | load (r1),r2");
    assert_int_equal(at(graph, "v")->pin, PIN_ALWAYS);
    assert_int_equal(at(graph, "code")->held, HELD_NONE);
}

static void an_operand_that_measures_an_origin_from_outside_fixes_its_size(void **state)
{
    static const char *const users[] = {"movei #b-a,r1",           "moveq #size/4,r1",
                                        "movei #$F03800+(b-a),r1", "movei #(c-b)+(b-a),r1",
                                        "movei #c-b,r1",           "dc.l b-a"};
    for (size_t i = 0; i < COUNT_OF(users); i++) {
        const Graph *graph = analyse(
            state, arena_printf(*state,
                                ".68000 | a: | .gpu | .org $F03400 | not r1 | not r2 | .68000 | b: "
                                "| dc.l 0 | c: | size equ b-a | .gpu | .org $F03000 | %s",
                                users[i]));
        assert_int_equal(graph->program->blocks.at[0].keeps_size, i < 4);
        assert_false(graph->program->blocks.at[1].keeps_size);
    }
}

static void a_label_plus_a_constant_may_name_room_beyond_its_origin(void **state)
{
    const Program *program =
        analyse(state, ".gpu | .org $F03000 | movei #e+48,r1 | movei #e,r2 | e:")->program;
    assert_int_equal(program->ram_addresses.count, 2);
    VEC_EACH(const RamAddress, named, program->ram_addresses)
        assert_int_equal(named->from_label, named->address == 0xF0300C);
}

static void the_68000_may_enable_a_handler_that_never_returns(void **state)
{
    for (int enables = 0; enables <= 0x20; enables += 0x20) {
        const Graph *graph = analyse(
            state,
            arena_printf(
                *state,
                ".68000 | move.l #%d,$F02100 | .gpu | .org $F03010 | x: | store r11,(r10) | END",
                enables));
        assert_int_equal(at(graph, "x")->handler, enables != 0);
    }
}

static void a_handler_may_hand_the_registers_to_an_entry(void **state)
{
    static const char *const ends[] = {"movei #report-2,r28 | store r28,(r31)", "STOP", "nop"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const Graph *graph = analyse(
            state,
            arena_printf(*state,
                         ".gpu | .org $F03010 | %s | load (r31),r28 | addq #2,r28 | jump (r28) | "
                         "addqt #4,r31 | "
                         "main:: | movei #$F02100,r1 | movei #$20,r2 | store r2,(r1) | nop | nop | "
                         "x: | jr x | addq #1,r7 | report:: | store r6,(r7) | jr x | nop",
                         ends[i]));
        assert_int_equal(at(graph, "x")->shared >> 6 & 1, i < 2);
    }
}

static void an_optimized_access_is_timed_on_the_memory_of_its_source(void **state)
{
    Trial trial = trial_run(*state, trial_text(*state, "x: | load (r1),r2 | not r2 | not r3 | END"),
                            trial_options(2));
    Graph *source = recover_graph(*state, trial.source, NULL),
          *graph = recover_graph(*state, trial.result.program, NULL);
    source->words.at[at(source, "x") - source->words.at].footprint.may_be_local = false;
    recover_inherit_targets(graph, source);
    unsigned external = 0;
    VEC_EACH(const Word, word, graph->words)
        external += word->starts && word->insn.op == RISC_LOAD && !word->footprint.may_be_local;
    assert_int_equal(external, 1);
}

static void a_promise_ends_at_a_label_behind_a_stop(void **state)
{
    const Graph *graph = analyse(
        state, "nop ; jagas: noalias r1,r2 | x: | load (r1),r3 | STOP | y: | load (r1),r3 | END");
    assert_int_equal(at(graph, "x")->footprint.apart, 1 << 2);
    assert_int_equal(at(graph, "y")->footprint.apart, 0);
}

static void a_pointer_that_is_tested_is_not_plain_by_a_hint(void **state)
{
    static const char *const tests[] = {"cmpq #0,r1", "or r1,r1", "moveq #0,r4 | cmp r4,r1",
                                        "cmp r4,r1", "cmpq #0,r4"};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        const Footprint *footprint =
            &at(analyse(
                    state,
                    arena_printf(
                        *state,
                        "nop ; jagas: local r1 | %s | jr eq,y | nop | x: | load (r1),r2 | y: | END",
                        tests[i])),
                "x")
                 ->footprint;
        assert_int_equal(footprint->plain, i >= 3);
        assert_false(footprint->may_be_external);
    }
}

static void a_number_may_name_code_that_is_not_placed(void **state)
{
    const Graph *graph =
        analyse(state, ".68000 | move.l #$F0300C,$F02110 | .gpu | .org 0 | " THREE_LONGS);
    assert_true(at(graph, "y")->written);
    assert_int_equal(at(graph, "z")->written, false);
}

static void an_offset_that_is_worked_out_at_run_time_may_patch(void **state)
{
    const Graph *graph =
        analyse(state, ".gpu | .org $F03000 | start: | movei #y,r6 | movei #start,r7 | sub r7,r6 | "
                       "add r8,r6 | storew r0,(r6) | " THREE_LONGS);
    assert_true(at(graph, "y")->written);
    assert_false(at(graph, "x")->written);
}

static void a_patched_nop_may_become_a_jr(void **state)
{
    const Graph *graph = analyse(state, ".68000 | move.w d0,switch | .gpu | .org $F03000 | not r0 "
                                        "| not r0 | switch: | nop | nop | " THREE_LONGS);
    assert_true(at(graph, "y")->entry);
    assert_int_not_equal(at(graph, "y")->held, HELD_NONE);
}

static void an_enable_bit_without_a_handler_shares_all_of_bank_0(void **state)
{
    const Graph *graph = analyse(state, ".gpu | .org $F03100 | movei #$F02100,r1 | movei #$20,r2 | "
                                        "store r2,(r1) | nop | nop | x: | END");
    assert_true(graph->processors[CHIP_GPU].handlers.unseen);
    assert_int_equal(at(graph, "x")->shared, UINT32_MAX);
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
        ARENA_TEST(every_result_lies_in_its_value_set),
        ARENA_TEST(the_callers_of_a_routine_do_not_mix),
        ARENA_TEST(code_that_nothing_reaches_stays_in_place),
        ARENA_TEST(a_recurrence_bounds_its_loop),
        ARENA_TEST(the_verifier_finds_a_lost_edge),
        ARENA_TEST(a_handler_shares_only_its_own_bank),
        ARENA_TEST(main_code_that_runs_into_a_handler_shares_its_registers),
        ARENA_TEST(an_address_in_the_stored_bytes_may_patch_them),
        ARENA_TEST(only_a_relocated_label_may_patch_code_at_origin_0),
        ARENA_TEST(a_68000_pointer_that_moves_may_patch_all_that_it_passes),
        ARENA_TEST(an_upload_patches_nothing),
        ARENA_TEST(an_origin_inside_another_overwrites_it),
        ARENA_TEST(an_origin_may_overwrite_the_start_of_a_longer_one),
        ARENA_TEST(data_that_a_shorter_origin_uses_stays_in_place),
        ARENA_TEST(an_operand_that_measures_an_origin_from_outside_fixes_its_size),
        ARENA_TEST(a_label_plus_a_constant_may_name_room_beyond_its_origin),
        ARENA_TEST(the_68000_may_enable_a_handler_that_never_returns),
        ARENA_TEST(a_handler_may_hand_the_registers_to_an_entry),
        ARENA_TEST(an_optimized_access_is_timed_on_the_memory_of_its_source),
        ARENA_TEST(a_promise_ends_at_a_label_behind_a_stop),
        ARENA_TEST(a_pointer_that_is_tested_is_not_plain_by_a_hint),
        ARENA_TEST(a_number_may_name_code_that_is_not_placed),

        ARENA_TEST(an_offset_that_is_worked_out_at_run_time_may_patch),
        ARENA_TEST(a_patched_nop_may_become_a_jr),
        ARENA_TEST(an_enable_bit_without_a_handler_shares_all_of_bank_0),
        ARENA_TEST(no_main_code_starts_in_the_nops_above_a_handler),
        ARENA_TEST(a_handler_that_the_68000_enables_is_no_main_code),
        ARENA_TEST(a_label_in_a_register_that_a_handler_restores_is_no_entry),
        ARENA_TEST(a_handler_goes_only_to_the_labels_that_it_is_given),
        ARENA_TEST(an_unknown_caller_does_not_return_to_a_known_one),
        ARENA_TEST(the_checkers_cautions_are_added),
        ARENA_TEST(an_index_from_a_label_counts_up),

        ARENA_TEST(small_numbers_of_the_68000_do_not_name_code_at_origin_0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
