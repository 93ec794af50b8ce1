/* Each hazard that the checker must not let new code create, beside the nearest safe distance. */
#include "support/harness.h"
#include "support/rewrite.h"

#define END " | cmp r0,r1 | stop"
/* r10, r14 and r15 point into local RAM, r11 and r12 into main RAM. */
#define POINTERS                                                                                   \
    "movei #$F03800,r10 | move r10,r14 | move r10,r15 | movei #$4000,r11 | movei #$5000,r12 |"
#define OVERLAY ".gpu | .org $F03100 |"
#define DSP ".dsp | .org $F1B000 | movei #$4000,r11 | movei #$5000,r12 | movei #$F1B800,r10 |"
#define NOPS(count) "| .rept " #count " | nop | .endr |"

/* With `safe` nops between the two it is proven, and with one fewer it is refused. */
static void assert_distance(const char *hazard, const char *first, unsigned safe,
                            const char *second)
{
    Arena arena = {0};
    const char *format = "%s | .rept %u | nop | .endr | -nop | %s" END;
    assert_proven(LEVEL_2, arena_printf(&arena, format, first, safe, second));
    assert_refused(LEVEL_2, hazard, arena_printf(&arena, format, first, safe - 1, second));
    arena_free(&arena);
}

static void overwrites(void **state)
{
    (void)state;
    assert_distance("waw-adjacent", "sub r1,r2", 1, "moveq #0,r2");
    assert_distance("waw-adjacent", "sub r1,r2", 1, "movei #0,r2");
    assert_distance("waw-pending", POINTERS "load (r10),r2", 2, "moveq #0,r2");
    assert_distance("waw-pending", POINTERS "load (r14+1),r2", 4, "moveq #0,r2");
    assert_distance("waw-pending", "div r1,r2", 16, "moveq #0,r2");
    assert_distance("waw-pending", "load (r5),r2", 40, "moveq #0,r2");
    assert_refused(LEVEL_2, "waw-pending", "load (r5),r2 | -or r2,r2" NOPS(50) "moveq #0,r2" END);
    assert_refused(LEVEL_2, "waw-pending",
                   "div r1,r2 | jr eq,x | nop | -or r2,r2 | nop | moveq #0,r2 | x:" END);
    assert_refused(
        LEVEL_2, "waw-pending",
        "movei #FLAGS,r9 | movei #$4000,r3 | div r1,r2 | -or r2,r2 | store r3,(r9) | nop | nop |"
        "moveta r4,r2" END);
}

static void later_accesses_wait_for_a_load(void **state)
{
    (void)state;
#define THEN(between) POINTERS "load (r5),r2 | -or r2,r2 |" between "| nop | nop | moveq #0,r2" END
    assert_proven(LEVEL_2, THEN("store r1,(r6)"));
    assert_proven(LEVEL_2, THEN("addq #4,r5 | load (r5),r3 | load (r6),r4"));
    assert_proven(LEVEL_2,
                  THEN("not r6 | jr eq,x | addqt #4,r5 | not r7 | x: | load (r5),r3 | not r3"));
    assert_proven(LEVEL_2, THEN("load (r11),r3 | not r3"));
    assert_proven(LEVEL_2, THEN("movei #$F14000,r6 | load (r6),r3 | not r3"));
    assert_refused(LEVEL_2, "waw-pending", THEN("movei #$F02238,r6 | load (r6),r3 | not r3"));
    assert_refused(LEVEL_2, "waw-pending", THEN("addq #4,r5 | load (r5),r3"));
    assert_refused(LEVEL_2, "waw-pending", THEN("load (r6),r3 | load (r6),r4 | not r3"));
#undef THEN
}

static void results_in_flight_at_a_return(void **state)
{
    (void)state;
#define RETURN "| cmp r0,r1 | jump (r9) | nop"
    assert_refused(LEVEL_2, "cannot be seen", "load (r5),r2 | -or r2,r2" RETURN);
    assert_refused(LEVEL_2, "cannot be seen", "div r1,r2 | -nop" RETURN);
    assert_refused(LEVEL_2, "cannot be seen",
                   POINTERS "-load (r14+1),r2 | jump (r9) | -nop | +load (r14+1),r2");
#define CALLER(callee)                                                                             \
    callee RETURN "| back:: | -move r2,r7 | -store r7,(r14+1) | +store r2,(r14+1) | moveq "        \
                  "#0,r7" END
    assert_proven(LEVEL_2, CALLER("div r1,r2 | not r2"));
    assert_refused(LEVEL_2, "indexed-store", CALLER("div r1,r2"));
    assert_refused(LEVEL_2, "indexed-store", CALLER("load (r5),r2"));
#undef CALLER
#undef RETURN
}

static void divides(void **state)
{
    (void)state;
    assert_distance("indexed-store", "div r1,r2", 16, "store r2,(r14+1)");
    assert_distance("div-div", "div r1,r2", 17, "div r3,r2");
    assert_distance("div-remainder", "movei #REMAIN,r9 | div r1,r2", 15, "load (r9),r3");
    assert_distance("div-remainder", "movei #REMAIN,r9 | load (r9),r3", 1, "div r1,r2");
    assert_distance("indexed-store-ports", "div r1,r2" NOPS(14) "not r3", 1, "store r4,(r14+1)");
    assert_proven(LEVEL_2, "div r1,r2 | not r3 | -nop | store r4,(r14+1)" END);
    assert_refused(LEVEL_2, "a neg", "div r1,r2 | -move r2,r5 | neg r2 | moveq #0,r5" END);
    assert_proven(LEVEL_2, "div r1,r2 | -nop | neg r2" END);
#define LATE(load, reader)                                                                         \
    POINTERS "div r1,r2 | +load (" load "),r3 |" reader "| -load (" load "),r3 | not r3" END
    assert_refused(LEVEL_2, "quotient-late", LATE("r11", "shlq #2,r2"));
    assert_proven(LEVEL_2, LATE("r10", "shlq #2,r2"));
    assert_proven(LEVEL_2, LATE("r11", "add r2,r4"));
#undef LATE
    assert_refused(LEVEL_2, "quotient-late",
                   "load (r5),r3 | -not r3 | div r1,r2 | abs r2 | +not r3" END);
    assert_refused(LEVEL_2, "quotient-late", "load (r5),r3 | div r1,r2 | -or r2,r2 | abs r2" END);
}

static void multiplies(void **state)
{
    (void)state;
    assert_refused(LEVEL_1, "mac-sequence",
                   "-move r5,r6 | imultn r1,r2 | +move r5,r6 | resmac r3" END);
    assert_refused(LEVEL_2, "mmult-after-mem", POINTERS "store r1,(r10) | -nop | mmult r8,r3" END);
    assert_distance("mmult-queue", POINTERS "load (r10),r1", 3, "mmult r8,r3");
    assert_distance("mmult-queue", POINTERS "store r1,(r14+1)", 4, "mmult r8,r3");
    assert_distance("mmult-stall", "not r1", 1, "mmult r8,r3");
    assert_distance("mmult-stall", "not r1 | move r4,r5", 1, "mmult r8,r3");
    assert_distance("mmult-stall", "div r1,r2", 17, "mmult r8,r3");
    assert_refused(LEVEL_2, "mmult-stall", "load (r5),r2 | -or r2,r2" NOPS(5) "mmult r8,r3" END);
    assert_distance("mmult-mmult", "nop | mmult r8,r3", 2, "mmult r8,r4");
    assert_distance("mmult-target", "jr x | nop | x:", 1, "mmult r8,r3");
    assert_distance("mmult-target", "x::", 1, "mmult r8,r3");
    assert_distance("mmult-movei", OVERLAY "nop | mmult r8,r3", 1, "movei #1,r4");
    assert_proven(LEVEL_2, "nop | mmult r8,r3 | -nop | movei #1,r4" END);
    assert_distance("too late", DSP "movei #FLAGS+$1C,r14 | load (r14+1),r2", 2, "imult r3,r4");
}

static void slots(void **state)
{
    (void)state;
    assert_refused(LEVEL_2, "slot-move-pc",
                   "-move pc,r2 | jr x | -nop | +move pc,r2 | x: | moveq #0,r2" END);
    assert_refused(LEVEL_2, "slot-mac",
                   "-imultn r1,r2 | jr x | -nop | +imultn r1,r2 | x: | resmac r3" END);
    assert_refused(LEVEL_2, "", "jr x | -nop | jr eq,x | nop | x:" END);
    assert_refused(LEVEL_2, "sound delay slot", "-jr eq,x | +jr ne,x | jr mi,x | nop | x:" END);
#define FILLED(access) "-" access "| jr x | -nop | +" access "| x:" END
    assert_proven(LEVEL_2, FILLED("store r1,(r14+1)"));
    assert_refused(LEVEL_2, "slot-indexed-irq", OVERLAY FILLED("store r1,(r14+1)"));
    assert_refused(LEVEL_2, "slot-indexed-irq", ".gpu |" FILLED("store r1,(r14+1)"));
    assert_proven(LEVEL_2, OVERLAY FILLED("load (r14+1),r2"));
#undef FILLED
}

static void control_stores(void **state)
{
    (void)state;
#define SET(port) "movei #" port ",r9 | store r1,(r9)"
#define SET_INDEXED(port) "movei #" port "-4,r14 | store r1,(r14+1)"
    assert_distance("control-store", SET("REMAIN"), 2, "div r2,r3");
    assert_distance("control-store", SET_INDEXED("REMAIN"), 3, "div r2,r3");
    assert_distance("hazard", SET("FLAGS+4"), 3, "mmult r8,r3");
    assert_distance("hazard", SET_INDEXED("FLAGS+8"), 4, "mmult r8,r3");
    assert_distance("control-store", DSP SET("HIDATA"), 1, "addqmod #4,r3");
    assert_distance("control-store", DSP SET_INDEXED("HIDATA"), 2, "subqmod #4,r3");
    assert_distance("flags-store", SET("FLAGS"), 2, "move r2,r3");
    assert_distance("flags-store", SET_INDEXED("FLAGS"), 4, "move r2,r3");
    /* The source's move runs in the old bank, whatever its author meant. */
    assert_refused(LEVEL_3, "flags-store", SET("FLAGS") "| +nop | +nop | move r2,r3" END);
    assert_refused(LEVEL_2, "hidata",
                   "movei #HIDATA,r9 | loadp (r5),r2 | -or r2,r2 | load (r9),r3" END);
    assert_distance("hidata", "movei #HIDATA,r9 | storep r2,(r5)", 40, "store r3,(r9)");
#undef SET
#undef SET_INDEXED
}

static void interrupts(void **state)
{
    (void)state;
#define CHANGE(how) OVERLAY "movei #FLAGS,r9 | load (r9),r1 |" how "| store r1,(r9)"
    assert_distance("irq-disable", CHANGE("bclr #6,r1"), 3, "load (r4),r5");
    assert_proven(LEVEL_2, CHANGE("bset #9,r1") "| nop | nop | -nop | load (r4),r5" END);
#undef CHANGE
#define RESUME "| moveq #0,r29 | jump (r28) | store r29,(r25)"
    assert_refused(LEVEL_2, "irq-return",
                   OVERLAY "movei #FLAGS,r25 | load (r5),r2 | -or r2,r2 | cmp r0,r1" RESUME);
    assert_refused(LEVEL_2, "irq-return", OVERLAY "movei #FLAGS,r25 | store r2,(r5) | -nop" RESUME);
#undef RESUME
#define RENAMED(to) "-move r1,r2 | -add r2,r3 | +move r1," to "| +add " to ",r3"
    assert_refused(LEVEL_2, "irq-registers",
                   OVERLAY "nop ; jagas: scratch r2-r31 |" RENAMED("r30") "| store r3,(r1)" END);
    assert_proven(LEVEL_2, "nop ; jagas: scratch r2-r31 |" RENAMED("r30") "| store r3,(r1)" END);
#undef RENAMED
}

static void writes_from_the_dsp(void **state)
{
    (void)state;
    assert_refused(LEVEL_2, "for want of a load",
                   DSP "load (r5),r2 | -or r2,r2 | store r3,(r6)" END);
    assert_refused(
        LEVEL_2, "dsp-external-write",
        DSP "+load (r12),r2 | store r1,(r11) | -load (r12),r2 | not r2 | store r3,(r11)" END);
    assert_proven(LEVEL_2, DSP "store r1,(r11) | load (r12),r2 | -or r2,r2 | store r2,(r11)" END);
#define APART(store, work) DSP "-" work "|" store " r1,(r11) | +" work "|" store " r3,(r12)" END
    assert_proven(LEVEL_2, APART("storew", "not r4"));
    assert_refused(LEVEL_2, "no longer close", APART("storew", "movei #1,r4 | movei #2,r5"));
    assert_proven(LEVEL_2, APART("store", "movei #1,r4 | movei #2,r5"));
#undef APART
    assert_distance("may meet", DSP "store r1,(r11)", 26, "store r3,(r12)");
}

static void undefined_flags(void **state)
{
    (void)state;
#define UNUSED_SUM "| addc r1,r6 | nop | nop | moveq #0,r6" END
    assert_refused(LEVEL_2, "flags-undefined", "-or r3,r3 | add r4,r5 | +or r3,r3" UNUSED_SUM);
    assert_refused(
        LEVEL_2, "flags-undefined",
        "-or r3,r3 | add r4,r5 | +or r3,r3 | x: | load (r7),r8 | jr t,y | nop | y:" UNUSED_SUM);
    assert_proven(LEVEL_2, "-add r4,r5 | not r2 | +add r4,r5 | or r3,r3" UNUSED_SUM);
#undef UNUSED_SUM
}

static void the_source_may_keep_its_own_hazards(void **state)
{
    (void)state;
    assert_assumed(LEVEL_2, "source-hazard",
                   "load (r5),r2 | -not r3 | not r4 | +not r3 | moveq #0,r2" END);
    assert_proven(LEVEL_2, "-not r3 | load (r5),r2 | +not r3 | -nop | moveq #0,r2" END);
    /* It is excused on the path that has it, and on no other. */
    assert_refused(LEVEL_2, "waw-pending",
                   "load (r5),r2 | jr eq,x | nop | -or r2,r2 | +nop | x: | nop | moveq #0,r2" END);
    assert_proven(LEVEL_2, "or r0,r0 | rorq #28,r3 | move r2,r3 | -nop" END);
    assert_refused(LEVEL_2, "only a stall",
                   "-nop | not r5 | not r6 | not r7 | not r8 | rorq #28,r3 | move r2,r3" END);
    assert_refused(LEVEL_2, "only a stall", "-or r0,r0 | +nop | rorq #28,r3 | move r2,r3" END);
#define CHAIN "| .rept 5 | not r3 | .endr |"
    assert_refused(LEVEL_2, "only a stall",
                   "div r1,r2" CHAIN "-not r4 | not r3 | +not r4" CHAIN "moveq #0,r2" END);
#undef CHAIN
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overwrites),
        cmocka_unit_test(later_accesses_wait_for_a_load),
        cmocka_unit_test(results_in_flight_at_a_return),
        cmocka_unit_test(divides),
        cmocka_unit_test(multiplies),
        cmocka_unit_test(slots),
        cmocka_unit_test(control_stores),
        cmocka_unit_test(interrupts),
        cmocka_unit_test(writes_from_the_dsp),
        cmocka_unit_test(undefined_flags),
        cmocka_unit_test(the_source_may_keep_its_own_hazards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
