/* Profiles: of a run, of an emulator's trace, and in their file. */
#include <string.h>

#include "profile/file.h"
#include "profile/trace.h"
#include "recover/recover.h"
#include "timing/programs.h"

typedef struct Recording {
    Arena *arena;
    Profile *profile;
    Machine *machine;
    Bytes jagmcp, mame;
} Recording;

/* Writes the traces as the two emulators would, with JagMCP's addresses of the prefetcher. */
static void record(void *context, const SimStep *step)
{
    Recording *recording = context;
    unsigned cycle = (unsigned)step->cycle, address = step->does.address;
    profile_step(recording->profile, step);
    if (step->does.access.starts_blit)
        profile_count_blits(recording->profile, step, recording->machine->arbiter.blit_cycles);
    for (unsigned i = 0; i < 6 && step->entry.vector != NO_VECTOR; i++)
        bytes_printf(recording->arena, &recording->jagmcp, "%u X %x\n", cycle - 8 + i,
                     i < 5 ? (unsigned)step->entry.push.value : address - 2);
    bool redirected = recording->machine->pc != address + risc_size(step->does.insn);
    bytes_printf(recording->arena, &recording->jagmcp, "%u X %x\r\n%u F ---\n", cycle,
                 redirected ? (unsigned)recording->machine->pc - 2 : address, cycle);
    for (unsigned i = 1; i < step->issue.work && step->does.insn.op == RISC_MMULT; i++)
        bytes_printf(recording->arena, &recording->jagmcp, "%u X %x\n", cycle + i, address);
    bytes_printf(recording->arena, &recording->mame, "%06X: %s r1\n", address,
                 risc_info(step->does.insn)->mnemonic);
}

static Recording recorded(void **state, const char *source, uint32_t period)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    const Program *program = test_program(arena, source);
    Recording recording = {.arena = arena,
                           .profile = profile_new(arena, program, 0),
                           .machine = machine_for_block(arena, program, 0)};
    recording.profile->graph = recover_graph(arena, program, NULL);
    SimResult result = sim_run(recording.machine, &(SimOptions){.masters = {.blitter = true},
                                                                .periods = {[1] = period},
                                                                .on_step = record,
                                                                .context = &recording});
    profile_count_blits(recording.profile, NULL, recording.machine->arbiter.blit_cycles);
    assert_int_equal(result.end, SIM_STOPPED);
    assert_int_equal(recording.profile->total.cycles, result.cycles);
    return recording;
}

static const ProfileCounts *sum_of(Arena *arena, const Profile *profile, ScopeKind kind,
                                   const char *name)
{
    Scopes scopes = profile_sums(arena, profile, kind);
    VEC_EACH(const Scope, scope, scopes)
        if (scope->name && !strcmp(scope->name, name))
            return &scope->counts;
    fail_msg("there is no %s", name);
    return NULL;
}

static const char calling[] =
    GPU "main: moveq #10,r5\n movei #$4000,r4\n"
        "again: movei #fetch,r0\n move pc,r9\n jump (r0)\n addqt #6,r9\n subq #1,r5\n jr "
        "ne,again\n nop\n" HALT "fetch: load (r4),r1\n add r1,r2\n jump (r9)\n nop\n";

static void a_caller_has_the_cycles_of_its_calls(void **state)
{
    Recording run = recorded(state, calling, 0);
    const ProfileCounts *caller = sum_of(run.arena, run.profile, SCOPE_ROUTINE, "main");
    const ProfileCounts *callee = sum_of(run.arena, run.profile, SCOPE_ROUTINE, "fetch");
    const ProfileCounts *loop = sum_of(run.arena, run.profile, SCOPE_LOOP, "again");
    assert_int_equal(caller->cycles + caller->called, run.profile->total.cycles);
    assert_int_equal(loop->called, callee->cycles);
    assert_int_equal(loop->runs, 10 * 7);
    assert_int_equal(callee->spent[SPENT_WORK], 10 * 4);
    assert_in_range(callee->spent[SPENT_BUS], 10 * 13, 10 * 14 + 3);
    assert_int_equal(caller->spent[SPENT_BUS], 0);
}

static void a_ring_of_plain_jumps_has_no_calls(void **state)
{
    Recording run =
        recorded(state,
                 GPU " moveq #9,r5\n jr one\n nop\none: movei #two,r0\n jump (r0)\n nop\n"
                     "two: subq #1,r5\n movei #one,r0\n jump ne,(r0)\n nop\n" HALT,
                 0);
    const ProfileCounts *one = sum_of(run.arena, run.profile, SCOPE_ROUTINE, "one");
    assert_int_equal(one->runs, 9 * 3);
    assert_int_equal(one->called, 0);
}

static void a_poll_waits_for_the_blitter(void **state)
{
    static const char source[] =
        GPU " movei #$F02200,r14\n movei #$10020,r0\n store r0,(r14+1)\n movei #$10200,r0\n"
            " store r0,(r14+15)\n movei #$10000,r0\n store r0,(r14+14)\n"
            "wait: load (r14+14),r0\n btst #0,r0\n jr eq,wait\n nop\n" HALT;
    const ProfileCounts *total = &recorded(state, source, 0).profile->total;
    assert_int_equal(total->blit_cycles, 9 + 1 + 3 + 512 * 2);
    assert_in_range(total->spent[SPENT_BLITTER], total->blit_cycles - 11, total->blit_cycles + 11);
    assert_int_equal(total->spent[SPENT_WORK] + total->spent[SPENT_STALLED] +
                         total->spent[SPENT_BLITTER],
                     total->cycles);
    assert_int_equal(sandbox_run(with_source(state, source), "--run --profile a.s"), 0);
    assert_contains(((Sandbox *)*state)->out, "0.2% of a 60 Hz frame");
    assert_contains(((Sandbox *)*state)->out, "1037.0  a.s:9");
}

/* Every other interrupt waits for a divide. */
static const char interrupted[] = WITH_HANDLER(
    " addq #1,r20\n btst #0,r20\n jr eq,.quick\n nop\n div r20,r21\n or "
    "r21,r21\n.quick:\n") " movei #$F02104,r1\n moveq #7,r2\n store r2,(r1)\nspin: addq #1,r3\n "
                          "nop\n mmult r1,r2\n cmpq #6,r20\n jr ne,spin\n nop\n" HALT;

static void a_handler_has_its_worst_case(void **state)
{
    const ProfileHandler *handler =
        &recorded(state, interrupted, 211).profile->handlers[CHIP_GPU][1];
    assert_int_equal(handler->times, 6);
    assert_in_range(handler->worst - handler->cycles / 6, 6, 10);
}

static TraceImport trace_of(void **state, const Program *program, Bytes text)
{
    Sandbox *box = *state;
    sandbox_write_bytes(box, "t", text.at, text.count);
    FILE *stream = fopen("t", "rb");
    assert_non_null(stream);
    TraceImport trace =
        trace_read(&box->arena, program, recover_graph(&box->arena, program, NULL), stream);
    fclose(stream);
    assert_int_equal(trace.mismatched.count + trace.foreign.count + trace.overlaid.count, 0);
    return trace;
}

static void a_trace_gives_the_profile_of_its_run(void **state)
{
    for (uint32_t period = 0; period < 240; period += period ? 1 : 200) {
        Recording run = recorded(state, period ? interrupted : calling, period);
        const Program *program = run.profile->program;
        const Profile *timed = trace_of(state, program, run.jagmcp).profile;
        const Profile *counted = trace_of(state, program, run.mame).profile;
        for (uint32_t i = 0; i < program->items.count; i++) {
            const ProfileCounts *counts = &run.profile->items[i].counts;
            assert_int_equal(timed->items[i].counts.runs, counts->runs);
            assert_int_equal(timed->items[i].counts.taken, counts->taken);
            assert_int_equal(timed->items[i].counts.spent[SPENT_WORK], counts->spent[SPENT_WORK]);
            assert_int_equal(counted->items[i].counts.runs, counts->runs);
            assert_int_equal(timed->items[i].counts.called, counts->called);
        }
        assert_int_equal(timed->total.cycles, run.profile->total.cycles);
        assert_int_equal(timed->handlers[CHIP_GPU][1].worst,
                         run.profile->handlers[CHIP_GPU][1].worst);
    }
}

static void says_what_is_doubtful_in_a_trace(void **state)
{
    Sandbox *box =
        with_source(state, GPU " movei #1,r1\n add r1,r2\n" HALT DSP " moveq #1,r1\n sub r1,r2\n");
    sandbox_write(box, "both",
                  "3 X f03000\n4 dsp:X f1b000\n5 dsp:X f1b002\n7 A(e00008) r fc6\n16 X f03006\n");
    assert_int_equal(sandbox_run(box, "--profile --profile-from=both --save-profile=p a.s"), 0);
    assert_contains(box->out, "The GPU takes 14 cycles");
    assert_contains(box->out, "The DSP takes 2 cycles");
    assert_contains(sandbox_read(box, "p", NULL), "1 4 0 a.s\n1 12 0 a.s\n");
    assert_string_equal(box->err, "");

    sandbox_write(box, "mame",
                  "004000: move.l D0, D1\nF03000: movei\nF03006: sub r1,r2\n\n"
                  "   (loops for 9 instructions)\n\nF03800: nop\n");
    assert_int_equal(sandbox_run(box, "--profile-from=mame a.s"), 0);
    assert_contains(box->err, "mame:5:1: warning: MAME has left out");
    assert_contains(box->err, "mame:3:1: warning: 1 of the trace's instructions do not fit");
    assert_contains(box->err, "mame:7:1: note: 1 of the trace's instructions lie outside");

    with_source(state, GPU " movei #1,r1\n nop\n" GPU " moveq #1,r1\n moveq #2,r2\n nop\n");
    sandbox_write(box, "overlay", "1 X f03000\n2 X f03002\n");
    assert_int_equal(sandbox_run(box, "--profile-from=overlay --save-profile=p a.s"), 0);
    assert_contains(box->err, "[trace-overlay]");
    assert_string_equal(sandbox_read(box, "p", NULL), "jagas-profile 1\n1 7 0 a.s\n1 8 0 a.s\n");

    assert_int_equal(sandbox_run(box, "--profile-from=a.s a.s"), 1);
    assert_int_equal(sandbox_run(box, "--profile-from=missing a.s"), 1);
    assert_contains(box->err, "cannot read missing");
}

static void a_profile_survives_its_file(void **state)
{
    static const char source[] = GPU " moveq #3,r5\ntop: .rept 2\n nop\n .endr\n subq #1,r5\n"
                                     " jr ne,top\n nop\n" HALT;
    Sandbox *box = *state;
    sandbox_write(box, "dir/test.s", source);
    assert_int_equal(sandbox_run(box, "--run --save-profile=p dir/test.s"), 0);
    const char *text = sandbox_read(box, "p", NULL);
    assert_contains(text, "jagas-profile 1\n1 3 0 test.s\n3 5 0 test.s\n3 5 1 test.s\n");

    const Program *program = test_program(&box->arena, source);
    ProfileFile file = profile_parse(&box->arena, program, text);
    uint64_t total = 0;
    for (uint32_t i = 0; i < program->items.count; i++)
        total += file.runs[i];
    assert_int_equal(total, 1 + 3 * 5 + 3);
    assert_int_equal(file.unmatched, 0);

    file = profile_parse(&box->arena, program,
                         "\xEF\xBB\xBFjagas-profile 1\r\n7 3 0 test.s\r\n\r\n1 4 0 test.s");
    Locator locator = locator_new(&box->arena, program, 0);
    assert_int_equal(file.runs[locate_address(&locator, 0xF03000)], 7);
    assert_int_equal(file.unmatched, 1);
    assert_int_equal(profile_parse(&box->arena, program, "jagas-profile 2\n").faulty_line, 1);
    assert_int_equal(profile_parse(&box->arena, program, "jagas-profile 1\n1 -3 0 a\n").faulty_line,
                     2);
}

static void a_stored_profile_of_version_1_opens_whole(void **state)
{
    Sandbox *box = *state;
    const char *stored = sandbox_read(box, PROJECT_DIR "/tests/timing/sample.profile", NULL);
    sandbox_write(box, "sample.s", sandbox_read(box, PROJECT_DIR "/tests/timing/sample.s", NULL));
    sandbox_write(box, "stored", stored);
    assert_int_equal(sandbox_run(box, "--opt --use-profile=stored sample.s"), 0);
    assert_null(strstr(box->err, "profile"));
    assert_int_equal(sandbox_run(box, "--run --save-profile=p sample.s"), 0);
    assert_string_equal(sandbox_read(box, "p", NULL), stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_caller_has_the_cycles_of_its_calls),
        SANDBOX_TEST(a_ring_of_plain_jumps_has_no_calls),
        SANDBOX_TEST(a_poll_waits_for_the_blitter),
        SANDBOX_TEST(a_handler_has_its_worst_case),
        SANDBOX_TEST(a_trace_gives_the_profile_of_its_run),
        SANDBOX_TEST(says_what_is_doubtful_in_a_trace),
        SANDBOX_TEST(a_profile_survives_its_file),
        SANDBOX_TEST(a_stored_profile_of_version_1_opens_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
