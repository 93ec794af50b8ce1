/* What the checker holds new code to besides its values: the order of accesses, addresses, control
 * registers, interrupts and hazards. */
#include "support/harness.h"
#include "support/rewrite.h"

#define END " | cmp r0,r1 | stop"
/* r10 and r11 point into local RAM, r12 into main RAM and r13 at the blitter. */
#define POINTERS "movei #$F03800,r10 | movei #$F03804,r11 | movei #$4000,r12 | movei #$F02238,r13 |"
/* Makes the new code differ, and moves what follows by a phrase. */
#define SHRINK "-nop | -nop | -nop | -nop |"

static void stores_keep_their_order(void **state)
{
    (void)state;
    assert_refused(1, "", POINTERS "-store r1,(r10) | store r2,(r12) | +store r1,(r10)" END);
    assert_refused(2, "store", POINTERS "-store r1,(r10) | store r1,(r10)" END);
    assert_refused(2, "store", POINTERS "jr eq,x | -nop | store r1,(r10) | x:" END);
}

static void loads_pass_only_plain_ram(void **state)
{
    (void)state;
#define RISE(load, other)                                                                          \
    POINTERS "+load (" load "),r2 |" other "| -load (" load "),r2 | not r2" END
    assert_proven(1, RISE("r10", "store r1,(r11)"));
    assert_proven(1, RISE("r10", "store r1,(r12)"));
    assert_proven(1, RISE("r10", "load (r12),r3"));
    assert_refused(1, "overlap", RISE("r10", "store r1,(r10)"));
    assert_refused(1, "overlap", RISE("r10", "store r1,(r13)"));
    assert_refused(1, "overlap", RISE("r10", "store r1,(r5)"));
    assert_refused(1, "plain", RISE("r10", "load (r13),r3"));
    assert_refused(1, "plain", RISE("r5", "load (r10),r3"));
    assert_proven(1, "nop ; jagas: external r5 |" RISE("r5", "store r1,(r10)"));
    assert_refused(1, "overlap", "nop ; jagas: local r5 |" RISE("r5", "store r1,(r10)"));
    assert_proven(
        1, "nop ; jagas: local r5 | nop ; jagas: noalias r5,r10 |" RISE("r5", "store r1,(r10)"));
#undef RISE
    assert_refused(1, "sinks", POINTERS "-load (r10),r2 | store r1,(r12) | +load (r10),r2" END);
}

static void loads_are_not_dropped_or_added(void **state)
{
    (void)state;
    assert_refused(2, "dropped", POINTERS "-load (r10),r2 | nop | moveq #0,r2" END);
    assert_refused(2, "", POINTERS "load (r10),r2 | -load (r10),r3 | +move r2,r3" END);
#define SPECULATE(base)                                                                            \
    POINTERS "jr eq,x | -nop | load (" base                                                        \
             "),r2 | add r2,r3 | x: | or r2,r2 | nop | moveq #0,r2" END
    assert_proven(2, SPECULATE("r10"));
    assert_proven(2, SPECULATE("r12"));
    assert_refused(2, "plain", SPECULATE("r13"));
    assert_refused(2, "plain", SPECULATE("r5"));
#undef SPECULATE
    assert_refused(2, "polls",
                   POINTERS "wait: | load (r10),r1 | cmpq #0,r1 | jr eq,wait | -nop |"
                            "load (r11),r2" END);
}

static void entries_stay_entries(void **state)
{
    (void)state;
#define CROSS(label, user) user "| -not r2 |" label "| +not r2 | not r3" END
    assert_proven(2, CROSS("x:", "nop"));
    assert_refused(2, "", CROSS("x::", "nop"));
    assert_refused(2, "", CROSS("x:", "movei #x,r9 | store r9,(r5)"));
    assert_refused(2, "", CROSS("x:", "movei #x,r9 | jump eq,(r5) | nop"));
    assert_refused(2, "", CROSS("x:", "nop") "| dc.l x");
    assert_refused(2, "", CROSS("x:", "nop") "| .68000 | move.l #x,d0");
#undef CROSS
    assert_refused(2, "",
                   "movei #$F03010,r9 | jump (r9) | nop | nop | nop | -nop | not r1 | not r2" END);
    assert_refused(2, "", "stop | -not r2 | +neg r2" END);
    assert_refused(2, "", "stop | unused: | -not r2 | +neg r2" END);
}

static void distances_stay(void **state)
{
    (void)state;
#define BY_PC(step)                                                                                \
    "move pc,r20 |" step "| -nop | not r1 | not r2 | store r20,(r5) | jump (r6) | nop"
    assert_refused(2, "", BY_PC("addq #8,r20"));
    assert_proven(2, BY_PC("-addq #8,r20 | +addq #6,r20"));
#undef BY_PC
    assert_refused(2, "", "movei #x+4,r9 | jump (r9) | nop | x: | -nop | not r1 | not r2" END);
    assert_refused(2, "", "movei #y-x,r9 | x: | -nop | not r1 | y:" END);
    assert_refused(2, "distance", "x: | -nop | not r1 | y:" END "| .68000 | dc.l y-x");
    assert_proven(2, "x: |" SHRINK "stop | y: | .68000 | dc.l y-x");
#define FRAGMENTS(first)                                                                           \
    SHRINK "movei #x,r9 | shrq #31,r3 | shlq #3,r3 | add r3,r9 | jump (r9) | nop | x: | not r1 |"  \
           "jump (r21) | nop |" first "| not r2 | jump (r21) | nop"
    assert_proven(2, FRAGMENTS("nop"));
    assert_refused(2, "", FRAGMENTS("-nop"));
#undef FRAGMENTS
#define EITHER(use)                                                                                \
    "movei #x,r9 | jr eq,a | nop | movei #y,r9 | a: | jr cs,b | nop | b: | movei #y,r8 |" use      \
    "| moveq #0,r8 |"                                                                              \
    "x: | not r1 | -nop | y:" END
    assert_proven(2, EITHER("cmp r8,r9"));
    assert_refused(2, "moved apart", EITHER("sub r8,r9"));
#undef EITHER
    assert_refused(2, "", "stop | t: | dc.l 0 | -not r1 | +neg r1" END "| .68000 | dc.l t+4");
}

static void return_addresses_on_a_stack(void **state)
{
    (void)state;
#define CALL(change)                                                                               \
    "movei #work,r9 | move pc,r20 | store r20,(r25) | jump (r9) | nop |" change END                \
    "| work: | load (r25),r20 | addq #8,r20 | jump (r20) | nop"
    assert_proven(2, CALL("-nop | not r1"));
    assert_refused(2, "", CALL("-not r1 | +neg r1"));
#undef CALL
}

static void layout(void **state)
{
    (void)state;
    assert_refused(1, "label", "-nop | not r1 | x:" END "| +nop");
    assert_refused(2, "grown", "+nop | stop");
    assert_proven(3, "+nop | stop");
    assert_refused(3, "used as data", "+nop | movei #$F03016,r1 | store r2,(r1) | stop");
    assert_refused(3, "used as data", "+movei #1,r28 | +nop | stop | .68000 | move.l d0,$F03010");
    assert_refused(2, "alignment", "-nop | stop | dc.l 1");
    assert_proven(2, SHRINK "movei #x,r14 | load (r14+1),r2 | stop | x: | dc.l 1,2");
    assert_refused(2, "",
                   "movei #x,r14 | -addq #4,r14 | load (r14),r2" END "| +nop | x: | dc.l 1,2");
    assert_refused(1, "frozen", "; jagas: off | -not r1 | not r2 | +not r1 | ; jagas: on" END);
    assert_refused(1, "main RAM", ".gpu | .org $4000 | -not r1 | not r2 | +not r1" END);
}

static void code_as_data(void **state)
{
    (void)state;
#define STAMP(access) "movei #x,r9 |" access "| x: | -not r1 | not r2 | +not r1" END
    assert_proven(1, STAMP("nop"));
    assert_refused(1, "as data", STAMP("load (r9),r5"));
    assert_refused(1, "", STAMP("store r5,(r9)"));
#undef STAMP
#define PATCH(use) "movei #x+2,r9 | store r5,(r9) | nop | x: | movei #3,r2 |" use END
    assert_proven(2, PATCH("-nop | add r2,r3"));
    assert_refused(2, "", PATCH("-add r2,r3 | +addq #3,r3"));
#undef PATCH
}

static void control_registers(void **state)
{
    (void)state;
#define AGAIN(change)                                                                              \
    "movei #FLAGS,r9 | moveta r9,r8 | moveq #5,r6 | movefa r8,r7 | load (r7),r1 |" change          \
    "| store r1,(r7) | nop | nop | -moveq #5,r6" END
    assert_proven(2, AGAIN("bclr #2,r1"));
    assert_refused(2, "registers", AGAIN("bset #14,r1"));
#undef AGAIN
    assert_proven(2,
                  ".gpu | .org $F03100 | movei #FLAGS,r9 | load (r9),r1 | +bset #9,r1 | cmp r2,r3 "
                  "| jr eq,x | nop | not r2 | x: | -bset #9,r1 | jump (r5) | store r1,(r9)");
    assert_refused(2, "",
                   "movei #FLAGS,r9 | store r9,(r5) | moveq #5,r6 | load (r5),r7 |"
                   "store r1,(r7) | nop | nop | -moveq #5,r6" END);
    assert_refused(2, "flags", "movei #FLAGS,r9 | -cmp r2,r3 | load (r9),r4" END);
    assert_refused(2, "control space", "movei #FLAGS,r9 | store r1,(r9) | nop | -nop | not r2" END);
    assert_refused(2, "behind a stop",
                   "movei #CTRL,r1 | moveq #0,r2 | store r2,(r1) | -nop | not r3");
    assert_refused(1, "",
                   "movei #REMAIN,r9 | -div r1,r2 | store r3,(r9) | nop | nop | +div r1,r2" END);
    assert_refused(1, "remainder",
                   "movei #REMAIN,r9 | -div r1,r2 | -not r2 | div r3,r4 | not r4 |"
                   "+div r1,r2 | +not r2 | load (r9),r5" END);
    assert_refused(2, "mmult", "-moveta r1,r9 | nop | mmult r8,r4 | nop | moveta r2,r9" END);
    assert_refused(1, "", ".dsp | .org $F1B000 | -imult r1,r2 | sat32s r3 | +imult r1,r2" END);
}

static void hidden_state_outlives_a_return(void **state)
{
    (void)state;
#define SWAPPED(user)                                                                              \
    ".dsp | .org $F1B000 | -imult r1,r2 | imult r3,r4 | +imult r1,r2 | cmp r0,r1 | jump (r9) | "   \
    "nop | back:: |" user END
    assert_proven(1, SWAPPED("sat16s r4"));
    assert_refused(1, "accumulator", SWAPPED("sat32s r4"));
#undef SWAPPED
    assert_refused(2, "remainder",
                   "-div r1,r2 | -or r2,r2 | moveq #0,r2 | cmp r0,r1 | jump (r9) | nop");
    assert_refused(2, "behind a stop",
                   "movei #CTRL,r1 | moveq #0,r2 | jr x | store r2,(r1) | x: | -nop | not r3");
}

static void interrupts(void **state)
{
    (void)state;
#define SERVED(main)                                                                               \
    "movei #main,r9 | jump (r9) | nop | nop | nop | nop | movei #serve,r30 | jump (r30) | nop |"   \
    "serve: | add r5,r6 | movei #FLAGS,r30 | load (r30),r27 | load (r31),r26 | addq #2,r26 |"      \
    "addq #4,r31 | jump (r26) | store r27,(r30) | main: |" main END
    assert_proven(2, SERVED("-moveq #1,r4 | nop | moveq #2,r4"));
    assert_refused(2, "handler", SERVED("-moveq #1,r5 | nop | moveq #2,r5"));
    assert_refused(2, "", SERVED("moveq #0,r6 | wait: | cmpq #0,r6 | jr eq,wait | nop | -not r2"));
    assert_refused(2, "slot-indexed-irq",
                   SERVED("-store r1,(r14+1) | jr x | -nop | +store r1,(r14+1) | x:"));
#undef SERVED
    assert_refused(2, "handler", "; jagas: interrupts | -moveq #1,r4 | nop | moveq #2,r4" END);
    assert_proven(2, "-store r1,(r14+1) | jr x | -nop | +store r1,(r14+1) | x:" END);
}

static void guards_stay(void **state)
{
    (void)state;
    assert_refused(2, "waw-pending", "load (r5),r2 | -or r2,r2 | nop | moveq #0,r2" END);
    assert_proven(2, POINTERS "load (r10),r2 | -or r2,r2 | nop | moveq #0,r2" END);
    assert_proven(2, "load (r5),r2 | -or r2,r2 | store r1,(r6) | moveq #0,r2" END);
    assert_refused(2, "waw-pending",
                   "div r1,r2 | jr eq,x | nop | -or r2,r2 | nop | moveq #0,r2 | x:" END);
    assert_refused(2, "waw-pending", "load (r5),r2 | -or r2,r2 | cmp r0,r1 | jump (r9) | nop");
    assert_refused(2, "waw-adjacent", "sub r1,r2 | -nop | moveq #0,r2 | stop");
    assert_refused(2, "indexed-store", "div r1,r2 | -or r2,r2 | nop | store r2,(r14+1)" END);
    assert_refused(2, "indexed-store-ports", "div r1,r2 | not r3 | -nop | store r4,(r14+1)" END);
    assert_refused(2, "div-div", "div r1,r2 | -or r2,r2 | div r3,r2" END);
    assert_refused(2, "div-remainder",
                   "movei #REMAIN,r9 | div r1,r2 | -or r2,r2 | load (r9),r3" END);
    assert_refused(2, "div-remainder", "movei #REMAIN,r9 | load (r9),r3 | -nop | div r1,r2" END);
    assert_refused(2, "hidata", "movei #HIDATA,r9 | loadp (r5),r2 | -or r2,r2 | load (r9),r3" END);
    assert_refused(2, "dsp-external-write",
                   ".dsp | .org $F1B000 | load (r5),r2 | -or r2,r2 | store r3,(r6)" END);
}

static void forbidden_neighbours(void **state)
{
    (void)state;
    assert_refused(2, "slot-move-pc",
                   "-move pc,r2 | jr x | -nop | +move pc,r2 | x: | moveq #0,r2" END);
    assert_refused(1, "mac-sequence", "-move r5,r6 | imultn r1,r2 | +move r5,r6 | resmac r3" END);
    assert_refused(2, "mmult-after-mem", POINTERS "store r1,(r10) | -nop | mmult r8,r3" END);
    assert_refused(2, "mmult-stall", "not r1 | -nop | mmult r8,r3" END);
    assert_refused(2, "mmult-mmult", "mmult r8,r3 | nop | -nop | mmult r8,r4" END);
    assert_refused(2, "mmult-target", "jr x | nop | x: | -nop | mmult r8,r3" END);
}

static void the_source_may_keep_its_own_hazards(void **state)
{
    (void)state;
    assert_proven(2, "-nop | -nop | not r6 | not r7 | not r8 | not r9 | load (r5),r2 | not r3 | "
                     "moveq #0,r2 | -nop" END);
    assert_refused(2, "waw-pending", "load (r5),r2 | -nop | moveq #0,r2" END);
    assert_proven(2, "or r0,r0 | rorq #28,r3 | move r2,r3 | -nop" END);
    assert_refused(2, "held off",
                   "-nop | not r5 | not r6 | not r7 | not r8 | rorq #28,r3 | move r2,r3" END);
    assert_refused(2, "held off", "-or r0,r0 | +nop | rorq #28,r3 | move r2,r3" END);
    assert_proven(2, "-nop | jr eq,x | jr mi,y | nop | x: | not r1 | y: | -nop | jump (r9)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_keep_their_order),
        cmocka_unit_test(loads_pass_only_plain_ram),
        cmocka_unit_test(loads_are_not_dropped_or_added),
        cmocka_unit_test(entries_stay_entries),
        cmocka_unit_test(distances_stay),
        cmocka_unit_test(return_addresses_on_a_stack),
        cmocka_unit_test(layout),
        cmocka_unit_test(code_as_data),
        cmocka_unit_test(control_registers),
        cmocka_unit_test(hidden_state_outlives_a_return),
        cmocka_unit_test(interrupts),
        cmocka_unit_test(guards_stay),
        cmocka_unit_test(forbidden_neighbours),
        cmocka_unit_test(the_source_may_keep_its_own_hazards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
