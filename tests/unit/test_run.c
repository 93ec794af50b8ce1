/* --run and its options. */
#include <string.h>

#include "timing/programs.h"

/* Adds up r2 longs from r1 into `total`, and returns through r28. */
static const char summing[] = GPU HALT "sum: moveq #0,r3\n"
                                       "next: load (r1),r4\n"
                                       " addqt #4,r1\n"
                                       " subq #1,r2\n"
                                       " jr ne,next\n"
                                       " add r4,r3\n"
                                       "done: movei #total,r1\n"
                                       " jump (r28)\n"
                                       " store r3,(r1)\n"
                                       " .long\n"
                                       "total: dc.l 0\n";

static void reports_cycles_registers_and_trace(void **state)
{
    Sandbox *box = with_source(state, GPU " moveq #3,r1\n subq #4,r1\n moveta r1,r2\n" HALT);
    assert_int_equal(sandbox_run(box, "--run --trace a.s"), 0);
    assert_contains(box->out,
                    "3 F03004     5 moveta r1,r2             r34=FFFFFFFF      1 alu-result");
    assert_contains(box->out, "The GPU stopped at a.s:8 after 9 cycles.");
    assert_contains(box->out, "Z=0 C=1 N=1");
    assert_int_equal(sandbox_run(box, "--run --trace --json a.s"), 0);
    assert_contains(box->out, "{\"address\": 15740932, \"cycle\": 3,");
    assert_contains(box->out, "\"cycles\": 9,");
    assert_contains(box->out, "\"registers\": [0, 4294967295, 0,");
    assert_contains(box->out, "\"flags\": 6,");
    assert_null(sandbox_read(box, "a.o", NULL));
}

static void times_one_routine_on_real_data(void **state)
{
    Sandbox *box = with_source(state, summing);
    sandbox_write_bytes(box, "in.bin", "\0\0\0\1\0\0\1\0", 8);
    assert_int_equal(
        sandbox_run(box, "--run --entry=sum --set=r1=$4000,r2=3 --load=$4000:in.bin "
                         "--set=$4008=-2 --dump=total:4 --dump=total+2:2:out.bin --profile a.s"),
        0);
    assert_contains(box->out, "left the program at a.s:16");
    assert_contains(box->out, "F03024  000000FF");
    assert_contains(box->out, "external-load       3    13  add r4,r3");
    size_t size;
    assert_memory_equal(sandbox_read(box, "out.bin", &size), "\0\xFF", 2);
    assert_int_equal(size, 2);

    assert_int_equal(sandbox_run(box, "--run --entry=sum --until=done --set=R2=1 a.s"), 0);
    assert_contains(box->out, "reached a.s:14");
}

static void a_program_that_never_stops_meets_the_limit(void **state)
{
    Sandbox *box = with_source(state, GPU "top: jr top\n div r1,r2\n");
    assert_int_equal(sandbox_run(box, "--run --max-cycles=100 a.s"), 0);
    assert_contains(box->err, "limit of 100 cycles");
    assert_int_equal(sandbox_run(box, "--run --trace --save-profile=p a.s"), 1);
    assert_contains(box->err, "error: still running at the limit of 1000000 cycles");
    assert_null(sandbox_read(box, "p", NULL));
}

static void running_off_the_end_is_an_error(void **state)
{
    Sandbox *box = with_source(state, GPU " nop\n");
    assert_int_equal(sandbox_run(box, "--run a.s"), 1);
    assert_contains(box->err, "a.s:3:2: error: control reached $F03002");
    with_source(state, " nop\n");
    assert_int_equal(sandbox_run(box, "--run a.s"), 1);
    assert_contains(box->err, "no GPU or DSP code");
}

static void refuses_wrong_options(void **state)
{
    static const char *const wrong[] = {
        "--trace",
        "--run --set=r64=1",
        "--run --set=r1",
        "--run --set=r1=nowhere",
        "--run --entry=sum+1",
        "--run --until=$1000000",
        "--run --dump=$FFFFFF:2",
        "--run --dump=0",
        "--run --dump=0:4:",
        "--run --interrupt=5:100",
        "--run --interrupt=1:0",
        "--run --max-cycles=0",
        "--run --bus=1,2",
        "--run --bus=1,2,3,4",
        "--run --bus-phase=2",
        "--run --video=1690",
        "--run --watch=0:4:x",
        "--run --entry=a.s:99",
        "--run --load=a.s:3",
        "--profile",
        "--run --bus=1,2,251",
    };
    Sandbox *box = with_source(state, summing);
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_int_equal(sandbox_run(box, "%s a.s", wrong[i]), 2);
        assert_string_equal(box->out, "");
    }
    assert_int_equal(sandbox_run(box, "--run --load=0:missing a.s"), 1);
    assert_contains(box->err, "cannot load 'missing'");
}

/* The main code works in bank 1, and must come through ten interrupts with its sum intact. */
static void interrupts_enter_and_return(void **state)
{
    Sandbox *box = with_source(
        state, " .dsp\n .org $F1B000\n movei #main,r0\n jump (r0)\n nop\n dc.w 0,0,0\n"
               " movei #$F1A100,r30\n load (r30),r29\n addq #1,r20\n bclr #3,r29\n bset #10,r29\n"
               " load (r31),r28\n addq #2,r28\n addq #4,r31\n jump (r28)\n store r29,(r30)\n"
               "main: movei #$F1C000,r31\n movei #$F1A100,r1\n movei #$4020,r2\n store r2,(r1)\n"
               " nop\n nop\n"
               "wait: addq #1,r3\n imultn r5,r5\n resmac r4\n movefa r20,r1\n cmpq #10,r1\n"
               " jr ne,wait\n subq #1,r3\n movei #$F1A114,r1\n store r0,(r1)\n nop\n nop\n");
    assert_int_equal(sandbox_run(box, "--run --interrupt=1:101 --set=r37=3 --max-cycles=5000 a.s"),
                     0);
    assert_contains(box->out, "The DSP stopped");
    assert_contains(box->out, "10 interrupts");
    assert_contains(box->out, "r31 00F1C000");
    assert_contains(box->out, "r36 00000009");
    assert_null(strstr(box->out, "r35 "));
}

static void logs_devices_and_finds_the_blitter_idle(void **state)
{
    Sandbox *box = with_source(state, GPU " movei #$F02238,r1\nwait: load (r1),r2\n btst #0,r2\n"
                                          " jr eq,wait\n moveq #9,r3\n store r3,(r1)\n" HALT);
    assert_int_equal(sandbox_run(box, "--run --log-devices a.s"), 0);
    assert_contains(box->out, "F02238   00000009  B_CMD      a.s:8");
    assert_null(strstr(box->out, "F02114   "));
}

static void warns_once_of_a_hazard_that_it_meets(void **state)
{
    Sandbox *box =
        with_source(state, GPU " moveq #3,r5\ntop: div r1,r2\n moveq #0,r2\n subq #1,r5\n"
                               " jr ne,top\n move r2,r3\n" HALT);
    assert_int_equal(sandbox_run(box, "--run a.s"), 0);
    assert_contains(box->err, "a.s:5:2: warning: hazard at cycle 3");
    assert_null(strstr(strstr(box->err, "[waw-pending]") + 1, "[waw-pending]"));
}

static void an_allow_hint_silences_only_its_instruction(void **state)
{
    Sandbox *box =
        with_source(state, GPU " moveq #1,r1\n div r1,r2\n moveq #0,r2 ; jagas: allow waw-pending\n"
                               " div r1,r3\n moveq #0,r3\n" HALT);
    assert_int_equal(sandbox_run(box, "--run a.s"), 0);
    assert_null(strstr(box->err, "a.s:5:2: warning"));
    assert_contains(box->err, "a.s:7:2: warning");
}

static void has_the_68000s_data_and_its_names(void **state)
{
    Sandbox *box = with_source(
        state,
        " .extern given\n" GPU "sum .equr r3\n movei #list,r1\n load (r1),r1\n load (r1),r2\n"
        " add r2,sum\n movei #given,r1\n load (r1),r2\n add r2,sum\n movei #result,r1\n"
        " store sum,(r1)\n" HALT
        " .68000\n .data\nlist: dc.l value\nvalue: dc.l $100\n .bss\nresult: ds.l 1\n");
    assert_int_equal(
        sandbox_run(box, "--run --set=sum=1,given=$20 --dump=result:4 --watch=result a.s"), 0);
    assert_contains(box->out, "000  00000121\n");
    assert_contains(box->out, "00000121  a.s:13");
    assert_string_equal(box->err, "");
    assert_int_equal(
        sandbox_run(box, "--run --entry=a.s:9 --until=a.s:12 --dump=a.s:5:2 --dump=G_RAM+2:2 a.s"),
        0);
    assert_contains(box->out, "reached a.s:12");
    assert_contains(box->out, "F03000  9801\n");
    assert_contains(box->err, "'given' is in another file");
}

static void control_registers_read_as_the_manual_says(void **state)
{
    Sandbox *box = with_source(
        state, DSP " movei #$F1A100,r14\n movei #-2,r1\n moveq #3,r2\n imultn r1,r2\n imacn r1,r2\n"
                   " resmac r3\n load (r14+8),r4\n load (r14+5),r5\n moveq #9,r0\n store "
                   "r0,(r14+5)\n nop\n nop\n nop\n" DSP_HALT);
    assert_int_equal(sandbox_run(box, "--run a.s"), 0);
    assert_contains(box->out, "r4  FFFFFFFF");
    assert_contains(box->out, "r5  00002001");
    assert_contains(box->err, "a.s:12:2: note: this sets SINGLE_STEP");
}

static void vc_counts_under_video(void **state)
{
    Sandbox *box = with_source(
        state,
        GPU " movei #$F00006,r1\nwait: loadw (r1),r2\n cmpq #9,r2\n jr ne,wait\n nop\n" HALT);
    assert_int_equal(sandbox_run(box, "--run --video=257 a.s"), 0);
    assert_contains(box->out, "after 7758 cycles"); /* half-line 9 starts at 7605, in a hold */
    assert_int_equal(sandbox_run(box, "--run a.s"), 1);
    assert_contains(
        box->err,
        "a.s:4:7: error: at cycle 24: this loop polls $F00006, which counts only under --video");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(reports_cycles_registers_and_trace),
        SANDBOX_TEST(times_one_routine_on_real_data),
        SANDBOX_TEST(a_program_that_never_stops_meets_the_limit),
        SANDBOX_TEST(running_off_the_end_is_an_error),
        SANDBOX_TEST(refuses_wrong_options),
        SANDBOX_TEST(interrupts_enter_and_return),
        SANDBOX_TEST(logs_devices_and_finds_the_blitter_idle),
        SANDBOX_TEST(warns_once_of_a_hazard_that_it_meets),
        SANDBOX_TEST(an_allow_hint_silences_only_its_instruction),
        SANDBOX_TEST(has_the_68000s_data_and_its_names),
        SANDBOX_TEST(control_registers_read_as_the_manual_says),
        SANDBOX_TEST(vc_counts_under_video),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
