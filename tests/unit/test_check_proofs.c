/* Each kind of rewrite that the checker must prove, beside a near miss that it must refuse. */
#include <string.h>

#include "support/harness.h"
#include "support/rewrite.h"

/* Ends a program with defined flags, so that the earlier ones are dead. */
#define END " | cmp r0,r1 | stop"

static void reordering(void **state)
{
    (void)state;
    assert_proven(LEVEL_1, "-add r1,r2 | sub r3,r4 | +add r1,r2" END);
    assert_proven(LEVEL_1, "-addq #4,r2 | +addqt #4,r2" END);
    assert_refused(LEVEL_1, "registers at the stop", "-add r1,r2 | sub r2,r4 | +add r1,r2" END);
    assert_refused(LEVEL_1, "flags", "-add r1,r2 | sub r3,r4 | +add r1,r2 | stop");
    assert_refused(LEVEL_1, "", "add r1,r2 | -addqt #4,r5 | +addq #4,r5 | addc r3,r4" END);
}

static void disputed_flags(void **state)
{
    (void)state;
    assert_refused(LEVEL_1, "flags", "-pack r1 | add r2,r3 | +pack r1 | stop");
    assert_refused(LEVEL_2, "flags", "-cmp r2,r3 | pack r1 | stop");
}

static void slots_filled_from_before(void **state)
{
    (void)state;
    assert_proven(LEVEL_2,
                  "-addqt #1,r2 | cmp r3,r4 | jr eq,x | -nop | +addqt #1,r2 | neg r2 | x:" END);
    assert_refused(LEVEL_2, "condition",
                   "-addqt #1,r3 | cmp r3,r4 | jr eq,x | -nop | +addqt #1,r3 | neg r2 | x:" END);
    assert_refused(LEVEL_2, "",
                   "jr eq,x | -addqt #1,r2 | +nop | jr y | -nop | +addqt #1,r2 |"
                   "x: | neg r2 | y:" END);
}

static void slots_filled_from_the_target(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "top: | move r3,r2 | +next: | add r2,r3 | subq #1,r4 | -jr ne,top |"
                           "+jr ne,next | -nop | +move r3,r2 | moveq #0,r2" END);
    assert_refused(LEVEL_2, "registers",
                   "top: | shlq #1,r2 | +next: | subq #1,r4 | -jr ne,top | +jr ne,next | -nop |"
                   "+shlq #1,r2" END);
}

static void speculation(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "jr eq,x | -nop | shlq #2,r2 | add r2,r3 | x: | nop | moveq #0,r2" END);
    assert_refused(LEVEL_2, "registers", "jr eq,x | -nop | shlq #2,r2 | add r2,r3 | x:" END);
    assert_proven(LEVEL_2,
                  "jr eq,x | -nop | addqt #4,r2 | jr y | nop | x: | +subqt #4,r2 | y:" END);
    assert_refused(LEVEL_2, "",
                   "jr eq,x | -nop | addqt #4,r2 | jr y | nop | x: | +subqt #2,r2 | y:" END);
}

static void motion_across_branches(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "+xor r5,r6 | cmp r1,r2 | jr eq,x | nop | neg r3 | x: | -xor r5,r6" END);
    assert_proven(LEVEL_2, "-xor r5,r6 | cmp r1,r2 | jr eq,x | nop | neg r3 | x: | +xor r5,r6" END);
    assert_refused(LEVEL_2, "",
                   "+xor r3,r6 | cmp r1,r2 | jr eq,x | nop | neg r3 | x: | -xor r3,r6" END);
    assert_proven(LEVEL_2, "-shrq #2,r6 | cmp r1,r2 | jr eq,x | nop | neg r3 | x: | -shrq #3,r6 |"
                           "+shrq #5,r6" END);
}

static void motion_over_a_back_edge(void **state)
{
    (void)state;
#define LOOP(tail)                                                                                 \
    "moveq #0,r1 | moveq #9,r4 | +move r1,r2 | +shrq #3,r2 | top: | -move r1,r2 | -shrq #3,r2 |"   \
    "add r2,r3 | xor r3,r1 | +move r1,r2 | +shrq #3,r2 | subq #1,r4 | jr ne,top | nop |" tail END
    assert_proven(LEVEL_3, LOOP("moveq #0,r2"));
    assert_refused(LEVEL_3, "", LOOP("nop"));
#undef LOOP
    assert_proven(LEVEL_2,
                  "moveq #12,r3 | +subq #1,r3 | top: | store r1,(r2) | -subq #1,r3 | jr ne,top "
                  "| -nop | +subq #1,r3 | nop | moveq #0,r3" END);
}

static void motion_across_calls(void **state)
{
    (void)state;
#define CALLS(second)                                                                              \
    "movei #work,r9 | movei #a,r20 | jump (r9) | -nop | +shrq #1,r2 | a: | movei #b,r20 |"         \
    "jump (r9) | -nop |" second "| b:" END                                                         \
    "| dc.w 0 | work: | -shrq #1,r2 | jr eq,out | nop | neg r3 |"                                  \
    "out: | jump (r20) | nop"
    assert_proven(LEVEL_2, CALLS("+shrq #1,r2"));
    assert_refused(LEVEL_2, "", CALLS("+nop"));
#undef CALLS
}

static void negation_in_a_slot(void **state)
{
    (void)state;
#define DIVIDE "abs r1 | div r2,r1 | -jr cs,x | +jr cc,x | -neg r1 | +nop | neg r1 | x: |"
    assert_proven(LEVEL_2, DIVIDE "or r1,r1" END);
    assert_refused(LEVEL_2, "", DIVIDE "addc r3,r4" END);
#undef DIVIDE
}

static void a_sign_outlasts_a_shift(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "+sharq #6,r5 | cmp r1,r2 | jr eq,a | nop | not r4 | a: | -sharq #6,r5 "
                           "| abs r5 | jr cc,b | nop | neg r5 | b:" END);
}

/* All that is multiplied here is zero in the samples, so only its form tells what is equal. */
static void products_that_seem_zero(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "cmp r7,r8 | subc r0,r0 | cmp r8,r7 | subc r6,r6 | and r6,r0 | and "
                           "r0,r1 | and r0,r2 | and r0,r3 | sub r3,r2 | move r2,r9 |"
                           "jr eq,x | nop | not r7 | x: | move r1,r4 | shrq #16,r4 | -move r2,r5 | "
                           "+move r9,r5 | shrq #16,r5 | mult r1,r5 | -mult r2,r4 | +mult r9,r4 | "
                           "add r4,r5 | store r5,(r10) | moveq #0,r4" END);
}

static void a_mask_that_shifts_right(void **state)
{
    (void)state;
#define GATHERED(first)                                                                            \
    "movei #" first                                                                                \
    ",r1 | moveq #0,r2 | loop: | load (r5),r3 | btst #0,r3 | jr eq,x | nop | or r1,r2 | x: |"      \
    "shrq #1,r1 | jr ne,loop | nop | movei #$1FFF,r4 | -and r4,r2" END
    assert_proven(LEVEL_2, GATHERED("$1000"));
    assert_refused(LEVEL_2, "registers", GATHERED("$2000"));
#undef GATHERED
}

/* A handler may replace r29, so the bounds do not give the sign of its sum. */
static void flags_of_a_return_address_that_moves(void **state)
{
    (void)state;
    Arena arena = {0};
    for (int nops = 4; nops <= 16; nops += 4)
        assert_proven(
            LEVEL_3,
            arena_printf(
                &arena,
                ".gpu | .org $F03100 | movei #FLAGS,r9 | moveq #16,r3 | store r3,(r9) | nop | nop |"
                "+.rept %d | +nop | +.endr | move pc,r29 | jump (r1) | addq #6,r29" END,
                nops));
    arena_free(&arena);
}

static void peepholes(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "-movei #7,r1 | +moveq #7,r1 | stop");
    assert_proven(LEVEL_2, "movei #99,r1 | jr eq,x | nop | neg r2 | x: | -movei #99,r1 | stop");
    assert_refused(LEVEL_2, "",
                   "movei #99,r2 | jr eq,x | nop | neg r2 | x: | -movei #99,r2 | stop");
    assert_proven(LEVEL_2, "-move r1,r2 | -add r2,r3 | +add r1,r3 | moveq #0,r2 | stop");
    assert_proven(LEVEL_2, "subq #1,r2 | -cmpq #0,r2 | jr mi,x | nop | neg r3 | x:" END);
    assert_refused(LEVEL_2, "", "subq #1,r2 | -cmpq #0,r2 | jr cs,x | nop | neg r3 | x:" END);
    assert_proven(LEVEL_2, "-shlq #1,r2 | +add r2,r2 | stop");
    assert_proven(LEVEL_2, "-rorq #20,r2 | -rorq #15,r2 | +rorq #3,r2" END);
    assert_refused(LEVEL_2, "", "-sharq #2,r2 | -shrq #3,r2 | +shrq #5,r2" END);
    assert_proven(LEVEL_2,
                  "moveq #8,r1 | -or r1,r2 | +bset #3,r2 | -sub r1,r3 | +subq #8,r3 | stop");
}

static void jumps(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "-movei #x,r9 | -jump eq,(r9) | +jr eq,x | nop | neg r2 | x: | nop |"
                           "moveq #0,r9" END);
    assert_proven(LEVEL_2,
                  "movei #x,r9 | -jr eq,a | +jr eq,x | nop | neg r2 | a: | jr x | nop | x:" END);
    assert_proven(LEVEL_2, "-jr eq,a | -nop | -jr x | +jr ne,x | nop | a: | neg r2 | x:" END);
    assert_refused(LEVEL_2, "", "-jr eq,a | -nop | -jr x | +jr eq,x | nop | a: | neg r2 | x:" END);
    assert_proven(LEVEL_2, "-jr eq,a | -nop | a: | neg r2" END);
}

static void different_endings(void **state)
{
    (void)state;
    assert_refused(LEVEL_2, "different ways", "not r1 | -jump (r9) | -nop | +nop | +nop");
    assert_refused(LEVEL_2, "known target", "-jump eq,(r9) | +jr eq,x | nop | x::" END);
}

static void endless_loops(void **state)
{
    (void)state;
    assert_proven(LEVEL_2,
                  "top: | store r1,(r2) | +next: | addq #1,r1 | -jr top | +jr next | -nop |"
                  "+store r1,(r2)");
    assert_refused(LEVEL_2, "", "top: | store r1,(r2) | -addq #1,r1 | jr top | nop");
}

static void unrolling(void **state)
{
    (void)state;
#define TWICE(trips, step)                                                                         \
    "movei #" trips ",r4 | movei #$F03800,r5 | top: | +store r1,(r5) | +addq #4,r5 | +ror r2,r1 |" \
    "store r1,(r5) | addq #4,r5 | ror r2,r1 | -subq #1,r4 | +subq #" step ",r4 | jr ne,top |"      \
    "nop | stop"
    assert_proven(LEVEL_3, TWICE("48", "2"));
    assert_proven(LEVEL_3, TWICE("2", "2"));
    assert_proven(LEVEL_3, TWICE("60000", "2"));
    assert_refused(LEVEL_3, "", TWICE("47", "2"));
    assert_refused(LEVEL_3, "", TWICE("48", "1"));
#undef TWICE
    assert_proven(LEVEL_3,
                  "moveq #9,r4 | top: | +ror r2,r1 | +ror r2,r1 | ror r2,r1 | -subq #1,r4 |"
                  "+subq #3,r4 | jr ne,top | nop | stop");
    assert_proven(LEVEL_3,
                  "-moveq #3,r4 | top: | +ror r2,r1 | +ror r2,r1 | ror r2,r1 | -subq #1,r4 |"
                  "-jr ne,top | -nop | +moveq #0,r4" END);
    assert_proven(LEVEL_3, "top: | +ror r2,r1 | +subq #1,r4 | +jr eq,out | +nop | ror r2,r1 |"
                           "subq #1,r4 | jr ne,top | nop | out: | stop");
    assert_refused(LEVEL_3, "",
                   "top: | +ror r2,r1 | ror r2,r1 | -subq #1,r4 | +subq #2,r4 | jr ne,top |"
                   "nop | stop");
}

static void pipelining(void **state)
{
    (void)state;
#define PIPELINE(trips, target)                                                                    \
    "-moveq #20,r4 | +moveq #" trips ",r4 | movei #$F03800,r5 | movei #" target ",r6 |"            \
    "+load (r5),r1 | top: | -load (r5),r1 | addq #4,r5 | move r1,r2 | not r2 | +load (r5),r1 |"    \
    "store r2,(r6) | addq #4,r6 | subq #1,r4 | jr ne,top | nop | +addq #4,r5 | +move r1,r2 |"      \
    "+not r2 | +store r2,(r6) | +addq #4,r6" END
    assert_proven(LEVEL_3, PIPELINE("19", "$F03850"));
    assert_proven(LEVEL_3, PIPELINE("19", "$F03800"));
    assert_refused(LEVEL_3, "", PIPELINE("20", "$F03850"));
    assert_refused(LEVEL_3, "", PIPELINE("19", "$F03804"));
#undef PIPELINE
#define PEELED(trips)                                                                              \
    "-moveq #12,r4 | +moveq #" trips                                                               \
    ",r4 | top: | not r1 | jr pl,a | -nop | +subq #1,r4 | neg r1 | +cmpq #0,r4 | a: | -subq "      \
    "#1,r4 | jr ne,top | nop | +not r1 | +jr pl,b | +nop | +neg r1 | b:" END
    assert_proven(LEVEL_3, PEELED("11"));
    assert_refused(LEVEL_3, "", PEELED("12"));
#undef PEELED
}

static void invariants_and_renaming(void **state)
{
    (void)state;
#define HOIST(tail)                                                                                \
    "+movefa r1,r7 | +movei #300,r8 | top: | -movefa r1,r2 | -add r2,r3 | +add r7,r3 |"            \
    "-movei #300,r2 | -xor r2,r3 | +xor r8,r3 | subq #1,r4 | jr ne,top | nop | +move r8,r2 |" tail
    assert_proven(LEVEL_3, HOIST("moveq #0,r7 | moveq #0,r8 | stop"));
    assert_refused(LEVEL_3, "registers", HOIST("moveq #0,r7 | stop"));
    assert_proven(LEVEL_3, "nop ; jagas: scratch r7-r8 |" HOIST("stop"));
#undef HOIST
}

static void inlining(void **state)
{
    (void)state;
#define INLINE(copy)                                                                               \
    "movei #work,r9 | movei #a,r20 | -jump (r9) | -nop | +cmp r1,r2 | +jr eq,a | +nop |" copy      \
    "| a: | movei #b,r20 | jump (r9) | nop | b: | stop | work: | cmp r1,r2 | jr eq,out | nop |"    \
    "not r2 | out: | jump (r20) | nop"
    assert_proven(LEVEL_3, INLINE("+not r2"));
    assert_refused(LEVEL_3, "", INLINE("+neg r2"));
#undef INLINE
}

static void branch_free_code(void **state)
{
    (void)state;
    assert_proven(LEVEL_3, "-cmpq #0,r2 | -jr pl,x | -nop | -neg r2 | +abs r2 | x:" END);
    assert_refused(LEVEL_3, "", "-cmpq #0,r2 | -jr mi,x | -nop | -neg r2 | +abs r2 | x:" END);
    assert_proven(LEVEL_3,
                  "moveq #0,r7 | cmp r1,r2 | -jr cc,x | -nop | -addq #1,r3 | +addc r7,r3 | x:" END);
    assert_refused(LEVEL_3, "",
                   "moveq #0,r7 | cmp r1,r2 | -jr cs,x | -nop | -addq #1,r3 | +addc r7,r3 |"
                   "x:" END);
}

static void clamps(void **state)
{
    (void)state;
#define FLOOR "-cmpq #0,r2 | -jr pl,a | -nop | -moveq #0,r2 | a: |"
#define CEILING(limit) "movei #" limit ",r3 | -cmp r2,r3 | -jr pl,b | -nop | -move r3,r2 | b: |"
    assert_proven(LEVEL_2, "sharq #20,r2 |" FLOOR CEILING("255") "+sat8 r2" END);
    assert_proven(LEVEL_2, "sharq #20,r2 |" CEILING("255") FLOOR "+sat8 r2" END);
    assert_proven(LEVEL_2, "shrq #20,r2 |" CEILING("255") "+sat8 r2" END);
    assert_proven(LEVEL_2, FLOOR CEILING("65535") "+sat16 r2" END);
    assert_proven(LEVEL_2, "sharq #20,r2 | movei #255,r3 | -cmpq #0,r2 | -jr pl,a | -nop | -jr b |"
                           "-moveq #0,r2 | a: | -cmp r2,r3 | -jr cc,b | -nop | -move r3,r2 | b: |"
                           "+sat8 r2" END);
    assert_refused(LEVEL_2, "", "sharq #20,r2 |" FLOOR CEILING("254") "+sat8 r2" END);
    assert_refused(LEVEL_2, "", "sharq #20,r2 |" CEILING("255") "+sat8 r2" END);
    assert_refused(LEVEL_2, "", "sharq #8,r2 |" FLOOR CEILING("255") "+sat8 r2" END);
    assert_refused(LEVEL_2, "", CEILING("65535") FLOOR "+sat16 r2" END); /* the cmp may overflow */
#undef FLOOR
#undef CEILING
}

static void bit_fields(void **state)
{
    (void)state;
#define CUT(shift, mask, shifts) "movei #" mask ",r3 |" shift "| -and r3,r2 |" shifts END
    assert_proven(LEVEL_2, CUT("-shrq #10,r2", "$3F", "+shlq #16,r2 | +shrq #26,r2"));
    assert_refused(LEVEL_2, "", CUT("-shrq #10,r2", "$3F", "+shlq #15,r2 | +shrq #25,r2"));
    assert_refused(LEVEL_2, "", CUT("-shrq #10,r2", "$3D", "+shlq #16,r2 | +shrq #26,r2"));
    assert_proven(LEVEL_3, CUT("-shlq #3,r2", "$7C0", "+shlq #24,r2 | +shrq #27,r2 | +shlq #6,r2"));
    assert_proven(LEVEL_2, CUT("-shlq #3,r2", "$FF", "+shlq #27,r2 | +shrq #24,r2"));
    assert_proven(LEVEL_2, CUT("-shrq #28,r2", "$FC", "+shrq #30,r2 | +shlq #2,r2"));
    assert_refused(LEVEL_2, "", CUT("-sharq #28,r2", "$FC", "+shrq #30,r2 | +shlq #2,r2"));
    assert_proven(LEVEL_2, CUT("-sharq #10,r2", "$3F", "+shlq #16,r2 | +shrq #26,r2"));
    assert_proven(LEVEL_2, CUT("shrq #4,r2 | -shrq #2,r2", "$F", "+shlq #26,r2 | +shrq #28,r2"));
#undef CUT
#define STEP(shift, change) "shrq #" shift ",r2 | addq #16,r2 |" change END
    assert_proven(LEVEL_2, STEP("28", "-subq #16,r2 | +bclr #4,r2"));
    assert_proven(LEVEL_2, STEP("28", "-addq #16,r2 | -nop | +bclr #4,r2 | +bset #5,r2"));
    assert_refused(LEVEL_2, "", STEP("27", "-subq #16,r2 | +bclr #4,r2"));
    assert_refused(LEVEL_2, "", STEP("28", "-addq #16,r2 | +bset #4,r2"));
#undef STEP
}

static void value_ranges(void **state)
{
    (void)state;
#define LOADED(shift) "load (r5),r2 |" shift ",r2 | jr eq,x | nop | not r7 | x: |"
#define TIMES_8(multiply) "moveq #8,r3 | -" multiply " r3,r2 | +shlq #3,r2" END
    assert_proven(LEVEL_2, LOADED("sharq #16") TIMES_8("imult"));
    assert_proven(LEVEL_2, LOADED("shrq #16") TIMES_8("mult"));
    assert_refused(LEVEL_2, "", LOADED("shrq #16") TIMES_8("imult"));
    assert_refused(LEVEL_2, "", LOADED("shrq #15") TIMES_8("mult"));
#define EXTENDED(then) "-shlq #16,r2 | -sharq #16,r2 |" then END
    assert_proven(LEVEL_2, LOADED("sharq #16") EXTENDED("nop"));
    assert_refused(LEVEL_2, "", LOADED("sharq #15") EXTENDED("nop"));
    assert_proven(LEVEL_2, EXTENDED("imult r3,r2"));
    assert_proven(LEVEL_2, LOADED("shrq #24") "movei #255,r3 | -and r3,r2" END);
    assert_refused(LEVEL_2, "", LOADED("shrq #23") "movei #255,r3 | -and r3,r2" END);
#define BY_8(mode)                                                                                 \
    "movei #REMAIN,r9 | moveq #" mode ",r3 | store r3,(r9) | moveq #8,r3 | nop | -div r3,r2 |"     \
    "+shrq #3,r2 | not r2" END
    assert_proven(LEVEL_2, BY_8("0"));
    assert_refused(LEVEL_2, "", BY_8("1"));
#undef LOADED
#undef TIMES_8
#undef EXTENDED
#undef BY_8
    assert_proven(LEVEL_2, "-move r1,r7 | -imult r2,r7 | -move r3,r8 | -imult r4,r8 | -add r8,r7 |"
                           "+imultn r1,r2 | +imacn r3,r4 | +resmac r7 | moveq #0,r8" END);
}

static void indices_become_pointers(void **state)
{
    (void)state;
#define WALK(count)                                                                                \
    "moveq #0,r4 | +movei #$F03800,r6 | +moveq #" count ",r7 | top: | -move r4,r6 | -shlq #2,r6 |" \
    "-movei #$F03800,r7 | -add r7,r6 | store r1,(r6) | -addq #1,r4 | -cmpq #9,r4 | +subq #1,r7 |"  \
    "jr ne,top | -nop | +addqt #4,r6 | +moveq #9,r4 | +nop | moveq #0,r6 | moveq #0,r7" END
    assert_proven(LEVEL_3, WALK("9"));
    assert_refused(LEVEL_3, "", WALK("8"));
#undef WALK
#define PUSHES(step)                                                                               \
    "+move r14,r7 | +addqt #4,r7 | -store r1,(r14+1) | +store r1,(r7) | +addqt #" step ",r7 |"     \
    "-store r2,(r14+2) | +store r2,(r7) | moveq #0,r7" END
    assert_proven(LEVEL_3, PUSHES("4"));
    assert_refused(LEVEL_3, "address", PUSHES("8"));
#undef PUSHES
    assert_proven(LEVEL_3,
                  "+movei #top,r7 | +moveta r7,r7 | top: | not r1 | subq #1,r4 |"
                  "-movei #top,r7 | +movefa r7,r7 | jump ne,(r7) | nop | moveta r1,r7" END);
}

static void each_fault_is_reported_at_its_place(void **state)
{
    (void)state;
    Arena arena = {0};
    Rewrite rewrite = rewrite_assemble(&arena, LEVEL_2,
                                       "-not r1 | +neg r1 | jr eq,x | nop | addq #1,r5 | x: |"
                                       "-not r2 | +abs r2 | jr cs,y | nop | neg r6 | y:" END);
    Verdict verdict =
        check_close(check_open(&arena, rewrite.before, &rewrite.options), rewrite.after);
    unsigned blamed = 0;
    VEC_EACH(Refusal, refusal, verdict.refusals) {
        RiscInsn insn = rewrite.before->items.at[refusal->item].insn;
        assert_int_equal(insn.op, RISC_NOT);
        blamed |= 1U << insn.dst;
    }
    assert_int_equal(blamed, 1U << 1 | 1U << 2);
    arena_free(&arena);
}

/* The first exhausts the survey, and the second the solver. */
static void a_hard_origin_costs_the_others_nothing(void **state)
{
    (void)state;
#define EASY END "| pad | .dsp | .org $F1B000 | -not r3 | not r4 | +not r3" END
    static const char *const patches[] = {
        "-nop | .rept 600 | movei #*+8,r2 | store r2,(r14) | jr eq,*+6 | nop | not r6 |"
        "load (r14),r3 | addq #4,r3 | store r3,(r14) | load (r3),r5 | .endr" EASY,
        "nop | .rept 7000 | rorq #1,r2 | xor r3,r2 | .endr | -rorq #1,r2 | +rorq #2,r2" EASY,
    };
#undef EASY
    for (size_t n = 0; n < COUNT_OF(patches); n++) {
        Arena arena = {0};
        Rewrite rewrite = rewrite_assemble(&arena, LEVEL_2, patches[n]);
        Verdict verdict =
            check_close(check_open(&arena, rewrite.before, &rewrite.options), rewrite.after);
        bool exhausted = false;
        VEC_EACH(Refusal, refusal, verdict.refusals) {
            assert_int_equal(rewrite.before->items.at[refusal->item].block, 0);
            exhausted |= strstr(refusal->reason, "too much work") != NULL;
        }
        assert_true(exhausted);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reordering),
        cmocka_unit_test(disputed_flags),
        cmocka_unit_test(slots_filled_from_before),
        cmocka_unit_test(slots_filled_from_the_target),
        cmocka_unit_test(speculation),
        cmocka_unit_test(motion_across_branches),
        cmocka_unit_test(motion_over_a_back_edge),
        cmocka_unit_test(motion_across_calls),
        cmocka_unit_test(negation_in_a_slot),
        cmocka_unit_test(a_sign_outlasts_a_shift),
        cmocka_unit_test(products_that_seem_zero),
        cmocka_unit_test(a_mask_that_shifts_right),
        cmocka_unit_test(flags_of_a_return_address_that_moves),
        cmocka_unit_test(peepholes),
        cmocka_unit_test(jumps),
        cmocka_unit_test(different_endings),
        cmocka_unit_test(endless_loops),
        cmocka_unit_test(unrolling),
        cmocka_unit_test(pipelining),
        cmocka_unit_test(invariants_and_renaming),
        cmocka_unit_test(inlining),
        cmocka_unit_test(branch_free_code),
        cmocka_unit_test(clamps),
        cmocka_unit_test(bit_fields),
        cmocka_unit_test(a_hard_origin_costs_the_others_nothing),
        cmocka_unit_test(value_ranges),
        cmocka_unit_test(indices_become_pointers),
        cmocka_unit_test(each_fault_is_reported_at_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
