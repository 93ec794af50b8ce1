/* What the optimizer promises as a whole: the same results, each level's limits, and speed. */
#include <dirent.h>
#include <string.h>

#include "support/harness.h"
#include "support/optimized.h"
#include "support/oracle.h"
#include "support/random_program.h"

static Trial optimized(Arena *arena, const char *sketch, int level)
{
    return trial_run(arena, trial_text(arena, sketch), trial_options(level));
}

static const char *read_program(Arena *arena, const char *folder, const char *name)
{
    Files files = {.arena = arena};
    const SourceFile *file =
        files_read(&files, arena_printf(arena, PROJECT_DIR "/tests/programs/%s/%s", folder, name));
    assert_non_null(file);
    return file->bytes;
}

static uint32_t size_of(const Program *program)
{
    return program->blocks.at[0].size;
}

static void assert_level_kept(const Trial *trial, int level)
{
    const Program *after = trial->result.program;
    assert_in_range(size_of(after), 0, level == 3 ? 2048 : size_of(trial->source));
    VEC_EACH(const Item, item, after->items)
        if (level == 1 && item->name && after != trial->source)
            assert_int_equal(item->address, trial->source->items.at[item->origin].address);
}

static void traps_keep_their_results(void **state)
{
    DIR *folder = opendir(PROJECT_DIR "/tests/programs/traps");
    int count = 0;
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        for (int level = 1; entry->d_name[0] != '.' && level <= 3; level++, count++) {
            Trial trial = trial_run(*state, read_program(*state, "traps", entry->d_name),
                                    trial_options(level));
            assert_level_kept(&trial, level);
        }
        arena_free(*state);
    }
    closedir(folder);
    assert_in_range(count, 100, 1000);
}

static void random_programs_keep_their_results(void **state)
{
    uint32_t refused = 0;
    for (uint32_t seed = 1; seed <= 24; seed++) {
        int level = (int)(seed % 3) + 1;
        Trial trial = trial_attempt(*state, random_program(*state, seed), trial_options(level));
        assert_level_kept(&trial, level);
        refused += trial.result.refusals > 0;
        arena_free(*state);
    }
    assert_in_range(refused, 0, 2);
}

/* The room decides the factor: among these are a loop of two rounds, and one that is only peeled.
 */
static void nested_divides_get_faster_in_any_room(void **state)
{
    static const char *const bodies[] = {
        "add r3,r10 | abs r3 | div r16,r3 | jr cc,x | nop | neg r3 | x: | xor r9,r4 | or r1,r9",
        "sharq #5,r1 | mult r1,r8 | sub r6,r0 | shlq #2,r10 | mult r7,r5 | abs r3 | div r16,r3 | "
        "jr cc,x | nop | neg r3 | x: | subq #4,r3 | or r6,r6 | shlq #4,r10 | and r6,r7",
        "load (r10),r4 | addq #4,r10 | add r4,r3 | abs r3 | div r16,r3 | jr cc,x | nop | neg r3 | "
        "x: | load (r14+1),r2 | add r2,r7"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        for (uint32_t room = 150; room <= 300; room += 50) {
            const char *sketch = arena_printf(
                *state,
                "movei #$F03E00,r14 | movei #$F03C00,r10 | moveq #6,r21 | movei #outer,r22 | "
                "outer: | moveq #8,r20 | movei #inner,r23 | inner: | %s | subq #1,r20 | jump "
                "ne,(r23) | nop | sub r5,r1 | subq #1,r21 | jump ne,(r22) | nop | STOP",
                bodies[i]);
            OptOptions options = trial_options(3);
            options.max_size = room;
            Trial trial = trial_attempt(*state, trial_text(*state, sketch), options);
            assert_false(trial_held(&trial, "unproven"));
            assert_true(trial_cycles(*state, trial.result.program) <
                        trial_cycles(*state, trial.source));
            arena_free(*state);
        }
    }
}

static void loops_of_any_count_keep_their_results(void **state)
{
    static const char *const counts[] = {"moveq #1,r9", "moveq #2,r9", "moveq #7,r9",
                                         "moveq #12,r9", "moveq #7,r9 | and r1,r9 | addq #1,r9"};
    static const char *const bodies[] = {
        "load (r14),r2 | addq #4,r14 | add r2,r3 | store r3,(r15) | addq #4,r15",
        "add r9,r3 | btst #1,r3 | jr eq,x | nop | not r4 | x: | xor r4,r3"};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(bodies); i++) {
        const char *sketch =
            arena_printf(*state,
                         "movei #$4000,r14 | movei #$F03900,r15 | %s | top: | %s | subq #1,r9 | jr "
                         "ne,top | nop | STOP",
                         counts[i / COUNT_OF(bodies)], bodies[i % COUNT_OF(bodies)]);
        Trial trial = optimized(*state, sketch, 3);
        uint64_t cycles = trial_cycles(*state, trial.source);
        if (cycles > 100) /* in this run, the unknown count is 1 */
            assert_in_range(trial_cycles(*state, trial.result.program), 1, cycles * 9 / 10);
        arena_free(*state);
    }
}

static void each_level_beats_the_one_below(void **state)
{
    const char *text = read_program(*state, "kernels", "crc32_table.s");
    uint64_t cycles = trial_cycles(*state, test_program(*state, text));
    for (int level = 1; level <= 3; level++) {
        uint64_t now =
            trial_cycles(*state, trial_run(*state, text, trial_options(level)).result.program);
        assert_in_range(now, 1, level == 2 ? cycles : cycles - 1);
        cycles = now;
    }
}

/* The cycles that the memo's situations take, from a frozen start to a frozen stop. */
static uint64_t saved_in(Arena *arena, const char *before, const char *situation, const char *rule)
{
    Trial trial = optimized(
        arena,
        arena_printf(arena,
                     "; jagas: off | %s | ; jagas: on | %s | ; jagas: off | cmp r0,r1 | STOP",
                     before, situation),
        2);
    assert_true(trial_applied(&trial, rule));
    return trial_cycles(arena, trial.source) - trial_cycles(arena, trial.result.program);
}

static void the_memo_saves_its_cycles(void **state)
{
    assert_in_range(saved_in(*state, "movei #$F03800,r14 | movei #x,r1 | moveta r1,r8 | nop | nop",
                             "store r18,(r14+15) | store r22,(r14+14) | movefa r8,r25 | jump "
                             "t,(r25) | nop | y: | nop | x:",
                             "interleave-stores"),
                    3, 5);
    assert_in_range(saved_in(*state, "moveq #9,r17 | moveq #2,r18 | nop",
                             "abs r17 | div r18,r17 | jr cs,done | neg r17 | neg r17 | done:",
                             "divide-in-slot"),
                    11, 18);
    assert_in_range(
        saved_in(
            *state, "nop",
            "movefa r20,r8 | movefa r21,r9 | movefa r22,r10 | movefa r23,r11 | movefa r24,r12 | "
            "sub r8,r4 | sub r9,r5 | sub r10,r6 | sub r11,r7 | imult r12,r4 | imult r12,r5 | imult "
            "r12,r6 | imult r12,r7 | "
            "sharq #14,r4 | sharq #14,r5 | sharq #14,r6 | sharq #14,r7 | add r8,r4 | add r9,r5 | "
            "add r10,r6 | add r11,r7",
            "split-imult-chain"),
        8, 14);
}

static void the_same_source_gives_the_same_bytes(void **state)
{
    const char *text = random_program(*state, 77);
    const Program *first = trial_run(*state, text, trial_options(2)).result.program;
    const Program *second = trial_run(*state, text, trial_options(2)).result.program;
    assert_int_equal(size_of(first), size_of(second));
    assert_memory_equal(first->blocks.at[0].bytes, second->blocks.at[0].bytes, size_of(first));
}

#define LOOP                                                                                       \
    "moveq #16,r9 | top: | add r1,r2 | rorq #3,r2 | xor r2,r3 | subq #1,r9 | jr ne,top | nop | "

static void growth_stays_within_its_limits(void **state)
{
    const char *text = trial_text(*state, LOOP "END");
    OptOptions options = trial_options(3);
    options.max_size = 0;
    Trial trial = trial_run(*state, text, options);
    assert_in_range(size_of(trial.result.program), 0, size_of(trial.source));
    assert_true(trial.result.offers.count > 0);

    options.max_size = size_of(trial.source) + 30;
    trial = trial_run(*state, text, options);
    assert_in_range(size_of(trial.result.program), size_of(trial.source) + 1, options.max_size);

    trial = optimized(*state, "movei #$F03050,r8 | " LOOP "store r2,(r8) | END", 3);
    assert_in_range(size_of(trial.result.program), 0, 0x50);

    trial = optimized(*state,
                      "movei #buffer,r11 | scan: | addq #4,r11 | load (r11),r12 | btst #0,r12 | "
                      "jr ne,scan | nop | moveq #0,r11 | " LOOP "END | .long | buffer: | dc.l 0",
                      3);
    assert_in_range(size_of(trial.result.program), 0, size_of(trial.source));
}

static void growth_leaves_a_stack_and_a_resident_alone(void **state)
{
    Trial trial = optimized(*state, "movei #$F03100,r31 | " LOOP "END", 3);
    assert_int_equal(size_of(trial.result.program), size_of(trial.source));
    trial = optimized(*state, "movei #$F03FFC,r31 | " LOOP "END", 3);
    assert_true(size_of(trial.result.program) > size_of(trial.source));
    trial =
        optimized(*state, "END | .long | hole: | dcb.l 8,0 | dc.l 1 | .org hole | " LOOP "END", 3);
    assert_int_equal(trial.result.program->blocks.at[1].size, trial.source->blocks.at[1].size);
}

static void size_can_come_first(void **state)
{
    const char *text =
        trial_text(*state, "movei #top,r5 | movei #30,r9 | top: | move r3,r2 | shrq #4,r2 | add "
                           "r2,r3 | subq #1,r9 | jump ne,(r5) | nop | movei #0,r2 | END");
    OptOptions options = trial_options(3);
    uint32_t fast = size_of(trial_run(*state, text, options).result.program);
    options.prefer_size = true;
    Trial small = trial_run(*state, text, options);
    assert_true(size_of(small.result.program) < size_of(small.source));
    assert_true(size_of(small.result.program) < fast);
}

static void what_cannot_be_moved_is_named(void **state)
{
    static const struct {
        const char *id, *sketch;
    } cases[] = {
        {"hint", "; jagas: off | add r1,r2 | ; jagas: on | END"},
        {"code-as-data", "movei #x,r1 | load (r1),r2 | x: | add r2,r3 | END"},
        {"not-local", ".gpu | .org $4000 | add r1,r2 | nop | END"},
        {"address-arithmetic", "movei #x+4,r1 | jump (r1) | nop | x: | not r2 | not r3 | END"},
        {"unreached", "jr x | nop | not r2 | x: | END"},
        {"computed-jump",
         "movei #x,r1 | moveq #2,r2 | and r3,r2 | add r2,r1 | jump (r1) | nop | x: | not r4 | END"},
        {"control", "movei #$F02100,r1 | moveq #0,r2 | store r2,(r1) | nop | END"},
        {"hazard", "div r1,r2 | not r3 | not r3 | moveq #0,r2 | END"},
        {"stop", "END"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = trial_text(*state, cases[i].sketch);
        TestSource *source = test_source(*state, text);
        OptOptions options = trial_options(2);
        Trial trial = {
            text, source->assembly->program,
            optimize(*state, source->assembly->program, &options, test_reassemble, source)};
        if (!trial_held(&trial, cases[i].id))
            fail_msg("nothing is held as %s in\n%s", cases[i].id, text);
    }
}

static const char *remedy_for_stop(Arena *arena, const char *between)
{
    const char *sketch = arena_printf(
        arena, "movei #back,r21 | jr sub | nop | back: | END | %s sub: | not r2 | jump (r21) | nop",
        between);
    Trial trial = trial_run(arena, trial_text(arena, sketch), trial_options(2));
    VEC_EACH(const Hold, hold, trial.result.holds)
        if (strcmp(hold->id, "stop") == 0)
            return hold->remedy;
    fail_msg("no stop is held");
    return NULL;
}

static void a_routine_behind_a_stop_is_pointed_out(void **state)
{
    assert_non_null(remedy_for_stop(*state, ""));
    assert_null(remedy_for_stop(*state, "idle: | jr idle | nop |"));
}

/* One stall kept each of these apart, and came from an instruction further up. */
static void a_stall_that_holds_off_a_hazard_stays(void **state)
{
    optimized(*state,
              "movei #$12345,r5 | add r8,r7 | imultn r3,r25 | imacn r3,r11 | resmac r9 | addq "
              "#9,r7 | move r8,r7 | END",
              2);
    optimized(*state,
              "movei #$F03E10,r15 | movei #$12345,r5 | abs r12 | not r8 | load (r15+25),r12 | "
              "imultn r0,r17 | imacn r17,r8 | resmac r12 | END",
              2);
}

/* Should the load prove local, only the time between the stores keeps them from meeting. */
static void an_unknown_load_does_not_part_two_dsp_stores(void **state)
{
#define STORES_AROUND(load)                                                                        \
    ".dsp | .org $F1B000 | movei #$4000,r7 | store r1,(r7) | " load                                \
    " | .rept 8 | not r3 | .endr | store r3,(r7) | END"
    Trial unknown = optimized(*state, STORES_AROUND("load (r8),r3"), 2);
    Trial external = optimized(*state, STORES_AROUND("load (r7),r3"), 2);
    assert_true(trial_held(&unknown, "hazard"));
    assert_false(trial_held(&external, "hazard"));
}

/* Overwriting a load's register does not wait for it, so it may still land with the quotient. */
static void an_overwritten_load_is_still_in_flight(void **state)
{
    Trial trial = optimized(*state,
                            "movei #$4000,r7 | load (r7),r6 | .rept 45 | not r1 | .endr | moveq "
                            "#1,r6 | div r3,r16 | not r4 | abs r16 | END",
                            2);
    bool held = trial_applied(&trial, "guard-quotient");
    VEC_EACH(const Hold, hold, trial.result.holds)
        held |= hold->hazard && !strcmp(hold->hazard, "quotient-late");
    assert_true(held);
}

/* The first load is over in time only because the stores before it have won the bus. */
static void what_keeps_the_bus_granted_stays(void **state)
{
    Trial trial = optimized(*state,
                            "movei #$4000,r7 | store r2,(r7) | nop | nop | loadw (r7),r5 | .rept 8 "
                            "| not r1 | .endr | loadb (r7),r5 | END",
                            2);
    assert_false(trial_applied(&trial, "drop-nop") || trial_applied(&trial, "constant-by-quick"));
}

static void a_handlers_registers_are_never_dead(void **state)
{
    const char *head = "movei #main,r0 | jump (r0) | nop | nop | nop | nop | "
                       "movei #$F02100,r30 | load (r30),r29 | add r5,r6 | bclr #3,r29 | load "
                       "(r31),r28 | addq #2,r28 | addq #4,r31 | jump (r28) | store r29,(r30) | ";
    for (int reg = 4; reg <= 5; reg++) {
        Trial trial =
            optimized(*state,
                      arena_printf(*state,
                                   "%smain: | moveq #1,r%d | add r1,r2 | moveq #2,r%d | movei "
                                   "#CTRL,r20 | moveq #0,r21 | store r21,(r20) | nop | nop",
                                   head, reg, reg),
                      2);
        assert_int_equal(trial_applied(&trial, "dead-code"), reg != 5);
    }
}

/* Where the first copy of the instruction at a label of the source has gone. */
static uint32_t place_of(const Trial *trial, const char *label)
{
    VEC_EACH(const Item, item, trial->result.program->items) {
        uint32_t origin = trial->result.program == trial->source
                              ? (uint32_t)(item - trial->source->items.at)
                              : item->origin;
        const char *name = item->kind == ITEM_INSN && origin && origin != NO_INDEX
                               ? trial->source->items.at[origin - 1].name
                               : NULL;
        if (name && !strcmp(name, label))
            return item->address;
    }
    fail_msg("nothing is left of %s", label);
    return 0;
}

static void signals_and_locks_keep_their_order(void **state)
{
    static const char *const cases[][2] = {
        {"load (r9),r10 | addq #1,r10 | store r10,(r9)",
         "a: | moveq #0,r10 | b: | store r7,(r3) | w: | cmpq #0,r10 | jr eq,w | nop"},
        {"moveq #9,r8 | store r8,(r13)",
         "not r11 | a: | store r11,(r9) | b: | move r7,r8 | add r8,r5 | store r12,(r9)"},
        {"div r11,r13", "movei #$F0211C,r6 | not r12 | a: | store r12,(r9) | b: | div r3,r4 | or "
                        "r4,r4 | load (r6),r2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trial trial = optimized(
            *state,
            arena_printf(
                *state,
                ".gpu | .org $F03010 | movei #$F02100,r30 | load (r30),r29 | %s | bclr #3,r29 | "
                "load (r31),r28 | addq #2,r28 | addq #4,r31 | jump (r28) | store r29,(r30) | "
                ".org $F03100 | movei #$F02100,r1 | movei #$20,r0 | store r0,(r1) | nop | nop | %s "
                "| END",
                cases[i][0], cases[i][1]),
            2);
        assert_true(place_of(&trial, "a") < place_of(&trial, "b"));
    }
}

static void the_68000_may_hand_over_a_control_register(void **state)
{
    static const char *const hosts[] = {"lea $F0211C,a0 | move.l a0,ptr | ptr: | dc.l 0",
                                        "ptr: | dc.l $F0211C"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        Trial trial =
            optimized(*state,
                      arena_printf(*state,
                                   ".gpu | .org $F03000 | movei #ptr,r1 | load (r1),r1 | div r3,r2 "
                                   "| a: | or r2,r2 | b: | load (r1),r4 | END | .68000 | %s",
                                   hosts[i]),
                      2);
        assert_true(place_of(&trial, "a") < place_of(&trial, "b"));
    }
}

static void an_idle_loop_keeps_its_registers(void **state)
{
    Trial trial = optimized(*state, "movei #$12345,r31 | idle: | jr idle | nop", 2);
    assert_false(trial_applied(&trial, "dead-code"));
}

static void a_test_on_an_address_lowers_the_level(void **state)
{
    Trial trial = optimized(*state,
                            "movei #1,r2 | movei #2,r3 | x: | .if x-$F03000 = 12 | not r4 | .else "
                            "| neg r4 | neg r4 | .endif | add r4,r5 | END",
                            2);
    assert_false(trial_applied(&trial, "small-movei"));
}

/* A way back to the assembler that spoils the first xor of a plan with at least `from` of them. */
typedef struct {
    TestSource *source;
    uint32_t from;
    const Plan *last;
} Saboteur;

static const Program *sabotage(void *context, const Plan *plan)
{
    Saboteur *saboteur = context;
    Plan spoiled = {.source = plan->source};
    uint32_t xors = 0;
    VEC_EACH(const Step, step, plan->steps) {
        VEC_PUSH(saboteur->source->arena, spoiled.steps, *step);
        xors += step->insn.op == RISC_XOR;
    }
    VEC_EACH(Step, step, spoiled.steps) {
        if (step->insn.op == RISC_XOR && xors >= saboteur->from) {
            step->insn.op = RISC_OR;
            break;
        }
    }
    saboteur->last = plan;
    return test_reassemble(saboteur->source,
                           arena_copy(saboteur->source->arena, &spoiled, sizeof spoiled));
}

static uint32_t count_of(const Program *program, RiscOp op)
{
    uint32_t count = 0;
    VEC_EACH(const Item, item, program->items)
        count += item->kind == ITEM_INSN && item->insn.op == op;
    return count;
}

static Trial sabotaged(Arena *arena, const char *sketch, uint32_t from)
{
    const char *text = trial_text(arena, sketch);
    Saboteur saboteur = {test_source(arena, text), from, NULL};
    assert_false(saboteur.source->assembly->failed);
    OptOptions options = trial_options(3);
    Trial trial = {text, saboteur.source->assembly->program, {0}};
    trial.result = optimize(arena, trial.source, &options, sabotage, &saboteur);
    assert_true(trial.result.refusals > 0);
    assert_ptr_equal(trial.result.plan, saboteur.last);
    assert_null(oracle_difference(trial.source, trial.result.program, 8));
    return trial;
}

#define XOR_LOOP "moveq #8,r1 | one: | xor r2,r3 | add r3,r2 | subq #1,r1 | jr ne,one | nop | "
#define MULT_LOOP "moveq #8,r1 | two: | mult r4,r5 | add r5,r4 | subq #1,r1 | jr ne,two | nop | "

static void a_refusal_costs_only_its_own_loop(void **state)
{
    Trial unrolled = sabotaged(*state, XOR_LOOP MULT_LOOP "END", 2);
    assert_int_equal(count_of(unrolled.result.program, RISC_XOR), 1);
    assert_true(count_of(unrolled.result.program, RISC_MULT) > 1);
}

static void level_3_falls_back_on_level_2(void **state)
{
    Trial refused = sabotaged(*state, XOR_LOOP "END", 2);
    assert_false(trial_held(&refused, "unproven") || trial_applied(&refused, "unroll-loop"));
    assert_true(trial_cycles(*state, refused.result.program) <
                trial_cycles(*state, refused.source));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(traps_keep_their_results),
        ARENA_TEST(random_programs_keep_their_results),
        ARENA_TEST(loops_of_any_count_keep_their_results),
        ARENA_TEST(nested_divides_get_faster_in_any_room),
        ARENA_TEST(each_level_beats_the_one_below),
        ARENA_TEST(the_memo_saves_its_cycles),
        ARENA_TEST(the_same_source_gives_the_same_bytes),
        ARENA_TEST(growth_stays_within_its_limits),
        ARENA_TEST(growth_leaves_a_stack_and_a_resident_alone),
        ARENA_TEST(size_can_come_first),
        ARENA_TEST(an_unknown_load_does_not_part_two_dsp_stores),
        ARENA_TEST(what_cannot_be_moved_is_named),
        ARENA_TEST(a_routine_behind_a_stop_is_pointed_out),
        ARENA_TEST(a_stall_that_holds_off_a_hazard_stays),
        ARENA_TEST(an_overwritten_load_is_still_in_flight),
        ARENA_TEST(what_keeps_the_bus_granted_stays),
        ARENA_TEST(a_handlers_registers_are_never_dead),
        ARENA_TEST(signals_and_locks_keep_their_order),
        ARENA_TEST(the_68000_may_hand_over_a_control_register),
        ARENA_TEST(an_idle_loop_keeps_its_registers),
        ARENA_TEST(a_test_on_an_address_lowers_the_level),
        ARENA_TEST(a_refusal_costs_only_its_own_loop),
        ARENA_TEST(level_3_falls_back_on_level_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
