/* Static timing of routines, loops and jumps. */
#include "lint/cycles.h"
#include "recover/recover.h"
#include "sim/sim.h"
#include "support/harness.h"

static const Cycles *measure_on(void **state, Bus bus, const char *body)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    const char *source = arena_printf(arena, " .gpu\n .org $F03000\n%s", body);
    return cycles_of(arena, recover_graph(arena, test_program(arena, source), NULL), bus);
}

static const Cycles *measure(void **state, const char *body)
{
    return measure_on(state, bus_quiet, body);
}

static double loop_cycles(void **state, Bus bus, const char *setup, const char *body)
{
    const char *source =
        arena_printf(&((Sandbox *)*state)->arena, "%s\ntop:\n%s\n jr ne,top\n nop\n", setup, body);
    const Cycles *cycles = measure_on(state, bus, source);
    assert_int_equal(cycles->loops.count, 1);
    return cycles->loops.at[0].cycles;
}

static void a_loop_takes_what_the_console_measured(void **state)
{
    assert_int_equal(loop_cycles(state, bus_quiet, "", " subq #1,r5"), 7);
}

/* Each figure is held against two runs of that loop, which differ by ten iterations. */
static void steady_state_is_what_a_run_adds(void **state)
{
    static const char *const bodies[] = {
        " add r2,r3\n move r4,r2\n div r1,r2",
        " load (r14+1),r2\n store r3,(r14+2)",
        " load (r15),r2\n store r2,(r15)",
        " store r2,(r15)\n store r2,(r15)\n movei #1,r3",
    };
    Arena *arena = &((Sandbox *)*state)->arena;
    for (size_t i = 0; i < 2 * COUNT_OF(bodies); i++) {
        const Cycles *cycles = measure(
            state, arena_printf(arena,
                                " movei #$F03800,r14\n movei #$4000,r15\n%stop:\n%s\n subq #1,r5\n"
                                " jr ne,top\n nop\n",
                                i % 2 ? " nop\n" : "", bodies[i / 2]));
        uint64_t taken[2];
        for (uint32_t k = 0; k < 2; k++) {
            Machine *machine = machine_for_block(arena, cycles->program, 0);
            machine->regs[5] = 5 + 10 * k;
            taken[k] = sim_run(machine, &(SimOptions){0}).cycles;
        }
        assert_int_equal(10 * cycles->loops.at[0].cycles, taken[1] - taken[0]);
    }
}

static void a_polling_68000_slows_each_load(void **state)
{
    const char *setup = " movei #$4000,r1", *body = " load (r1),r2\n or r2,r2";
    assert_int_equal(
        loop_cycles(state, bus_busy, setup, body) - loop_cycles(state, bus_quiet, setup, body), 6);
}

static const char forked_loop[] = "top: btst #0,r5\n jr ne,slow %s\n nop\n"
                                  "back: subq #1,r5\n jr ne,top\n nop\n jump (r9)\n nop\n"
                                  "slow: div r1,r2\n move r2,r3\n jr back\n nop\n";

static void a_loop_has_a_slowest_and_a_quickest_path(void **state)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    const TimedLoop *plain = measure(state, arena_printf(arena, forked_loop, ""))->loops.at;
    const TimedLoop *hinted =
        measure(state, arena_printf(arena, forked_loop, "; jagas: rarely"))->loops.at;
    assert_int_equal(plain->fastest, 11);
    assert_true(plain->cycles >= 11 + 18 + 5 + 3);
    assert_int_equal(hinted->cycles, 11);
}

static void a_jump_has_two_paths(void **state)
{
    const Cycles *cycles = measure(state, " nop\n nop\n jr cs,done\n div r1,r2\n"
                                          " nop\n nop\ndone: jump (r9)\n nop\n");
    assert_int_equal(cycles->jumps.count, 2);
    const TimedJump *divides = &cycles->jumps.at[0], *leaves = &cycles->jumps.at[1];
    assert_int_equal(divides->not_taken, 2);
    assert_int_equal(divides->taken, 1 + 18);
    assert_int_equal(divides->arrival.at[0].stalls[0].cause, STALL_DIVIDE);
    assert_true(divides->arrival.at[0].stalls[0].leftover);
    assert_int_equal(leaves->not_taken, 0);
    assert_int_equal(leaves->taken, 4);
    assert_int_equal(leaves->target, NO_INDEX);
}

static void a_wait_is_carried_over_a_taken_jump(void **state)
{
    const Cycles *cycles = measure(state, " div r1,r2\n jr next\n nop\n move r2,r2\n"
                                          "next: nop\n nop\n add r2,r3\n");
    const TimedJump *jump = &cycles->jumps.at[0];
    const TimedInsn *reader = &jump->arrival.at[jump->arrival.count - 1];
    assert_int_equal(cycles->program->items.at[reader->item].insn.op, RISC_ADD);
    assert_int_equal(reader->cycle, 17 - 1);
}

static void routines_count_from_their_start(void **state)
{
    const Cycles *cycles =
        measure(state, "one: add r1,r2\nfallen: add r2,r3\n jump (r9)\n addq #1,r4\n"
                       "two: add r4,r5\n jump (r9)\n nop\n"
                       ".local: movei #1,r1\nthree:: nop\n dc.l 0\n");
    assert_int_equal(cycles->routines.count, 3);
    assert_string_equal(cycles->routines.at[1].name, "two");
    assert_int_equal(cycles->routines.at[0].totals.cycles, 5);
    assert_int_equal(cycles->routines.at[1].totals.cycles, 6);
    assert_int_equal(cycles->insns.at[cycles->routines.at[1].first].cycle, 0);
    assert_int_equal(cycles->totals.cycles, 12);
    assert_int_equal(cycles->totals.stalls, 1);
    assert_int_equal(cycles->totals.bytes, 26);
}

static void estimates_are_marked(void **state)
{
    const Cycles *cycles = measure(state, " movei #$F03800,r1\n movei #$4000,r2\n load (r1),r4\n"
                                          " load (r3),r5\n load (r2),r6\n nop\n mmult r0,r7\n"
                                          " .org $8000\n nop\n");
    const uint8_t expected[] = {
        0, 0, 0, ESTIMATE_ADDRESS, ESTIMATE_EXTERNAL, 0, ESTIMATE_WIDTH, ESTIMATE_FETCH};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(cycles->insns.at[i].estimate, expected[i]);
    assert_int_equal(cycles->routines.at[1].totals.cycles, 6);
}

static void overlays_count_once_in_local_ram(void **state)
{
    const Cycles *cycles = measure(state, " movei #1,r1\n .org $F03002\n movei #1,r1\n"
                                          " .dsp\n .org $F1B100\n nop\n");
    assert_int_equal(cycles->totals.bytes, 14);
    assert_int_equal(cycles->ram_used[CHIP_GPU], 8);
    assert_int_equal(cycles->ram_used[CHIP_DSP], 2);
}

/* The cycles of a program's one blit of constants, or 0 without one. */
static uint64_t blit_of(const Cycles *cycles)
{
    uint64_t found = 0;
    for (uint32_t i = 0; i < cycles->program->items.count; i++) {
        assert_false(found && cycles->items[i].blit);
        found += cycles->items[i].blit;
    }
    return found;
}

static void a_blit_of_constants_has_a_cost(void **state)
{
    static const char fill[] = " movei #$F02200,r14\n movei #$14220,r0\n store r0,(r14+1)\n"
                               " movei #%s,r1\n jr eq,go\n store r1,(r14+15)\n %s\n"
                               "go: movei #$10200,r0\n store r0,(r14+14)\n";
    Arena *arena = &((Sandbox *)*state)->arena;
    const Cycles *line = measure(state, arena_printf(arena, fill, "$10140", "nop"));
    const Cycles *lines = measure(state, arena_printf(arena, fill, "$20140", "nop"));
    assert_true(blit_of(line) > 0);
    /* 320 more pixels, at 2 cycles each, and a step to their line. */
    assert_int_equal(blit_of(lines) - blit_of(line), 641);
    const char *disputed = arena_printf(arena, fill, "$10140", "store r9,(r14+15)");
    assert_int_equal(blit_of(measure(state, disputed)), 0);
}

static void a_deep_nest_is_summed(void **state)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    const char *nest = " nop\n";
    for (int depth = 0; depth < 18; depth++)
        nest = arena_printf(arena, "l%d: nop\n%s movei #l%d,r1\n jump ne,(r1)\n nop\n", depth, nest,
                            depth);
    const Cycles *cycles = measure(state, nest);
    assert_int_equal(cycles->loops.count, 18);
    assert_int_equal(cycles->loops.at[0].estimate, ESTIMATE_NESTING);
    assert_int_equal(cycles->loops.at[0].cycles, cycles->totals.cycles);
    assert_int_equal(cycles->loops.at[1].path.count, 1 + 17 * 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_loop_takes_what_the_console_measured),
        SANDBOX_TEST(steady_state_is_what_a_run_adds),
        SANDBOX_TEST(a_polling_68000_slows_each_load),
        SANDBOX_TEST(a_loop_has_a_slowest_and_a_quickest_path),
        SANDBOX_TEST(a_jump_has_two_paths),
        SANDBOX_TEST(a_wait_is_carried_over_a_taken_jump),
        SANDBOX_TEST(routines_count_from_their_start),
        SANDBOX_TEST(estimates_are_marked),
        SANDBOX_TEST(a_blit_of_constants_has_a_cost),
        SANDBOX_TEST(a_deep_nest_is_summed),
        SANDBOX_TEST(overlays_count_once_in_local_ram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
