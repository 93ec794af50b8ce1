/* What the checker holds new code to besides its values: the order of accesses, control registers
 * and interrupt handlers. */
#include "support/harness.h"
#include "support/rewrite.h"

#define END " | cmp r0,r1 | stop"
/* r10 and r11 point into local RAM, r12 into main RAM and r13 at the blitter. */
#define POINTERS "movei #$F03800,r10 | movei #$F03804,r11 | movei #$4000,r12 | movei #$F02238,r13 |"
#define RISE(load, other)                                                                          \
    POINTERS "+load (" load "),r2 |" other "| -load (" load "),r2 | not r2" END

static void stores_keep_their_order(void **state)
{
    (void)state;
    assert_refused(LEVEL_1, "address",
                   POINTERS "-store r1,(r10) | store r2,(r12) | +store r1,(r10)" END);
    assert_refused(LEVEL_2, "a store is", POINTERS "-store r1,(r10) | store r1,(r10)" END);
    assert_refused(LEVEL_2, "a store is", POINTERS "jr eq,x | -nop | store r1,(r10) | x:" END);
    assert_refused(LEVEL_2, "stored value", POINTERS "-store r1,(r10) | +store r2,(r10)" END);
}

static void loads_pass_only_plain_ram(void **state)
{
    (void)state;
    assert_proven(LEVEL_1, RISE("r10", "store r1,(r11)"));
    assert_proven(LEVEL_1, RISE("r10", "store r1,(r12)"));
    assert_proven(LEVEL_1, RISE("r10", "load (r12),r3"));
    assert_proven(LEVEL_1, RISE("r10", "storep r1,(r12)"));
    assert_refused(LEVEL_1, "overlap", RISE("r12", "move r12,r6 | addq #4,r6 | storep r1,(r6)"));
    assert_refused(LEVEL_1, "overlap", RISE("r10", "store r1,(r10)"));
    assert_refused(LEVEL_1, "overlap", RISE("r10", "store r1,(r13)"));
    assert_refused(LEVEL_1, "overlap", RISE("r10", "store r1,(r5)"));
    assert_refused(LEVEL_1, "plain", RISE("r10", "load (r13),r3"));
    assert_refused(LEVEL_1, "plain", RISE("r5", "load (r10),r3"));
    assert_proven(LEVEL_1, "nop ; jagas: external r5 |" RISE("r5", "store r1,(r10)"));
    assert_proven(LEVEL_1, RISE("r5", "store r1,(r10)") "| ; jagas: file external r5");
    assert_refused(LEVEL_1, "overlap", "nop ; jagas: local r5 |" RISE("r5", "store r1,(r10)"));
    assert_proven(LEVEL_1, "nop ; jagas: local r5 | nop ; jagas: noalias r5,r10 |" RISE(
                               "r5", "store r1,(r10)"));
    assert_refused(LEVEL_1, "sinks",
                   POINTERS "-load (r10),r2 | store r1,(r12) | +load (r10),r2" END);
}

static void loads_are_not_dropped_or_added(void **state)
{
    (void)state;
    assert_refused(LEVEL_2, "a load is dropped",
                   POINTERS "-load (r10),r2 | nop | nop | moveq #0,r2 | jump (r9) | nop");
    assert_refused(LEVEL_2, "", POINTERS "load (r10),r2 | -load (r10),r3 | +move r2,r3" END);
    assert_refused(LEVEL_2, "dropped or changed",
                   "-movei #REMAIN,r9 | +movei #$F03800,r9 | load (r9),r2" END);
    assert_refused(
        LEVEL_2, "across a jump",
        "movei #REMAIN,r9 | -load (r9),r2 | jr eq,x | nop | not r3 | x: | +load (r9),r2" END);
#define SPECULATE(base)                                                                            \
    POINTERS "jr eq,x | -nop | load (" base                                                        \
             "),r2 | add r2,r3 | x: | or r2,r2 | nop | moveq #0,r2" END
    assert_proven(LEVEL_2, SPECULATE("r10"));
    assert_proven(LEVEL_2, SPECULATE("r12"));
    assert_refused(LEVEL_2, "plain", SPECULATE("r13"));
    assert_refused(LEVEL_2, "plain", SPECULATE("r5"));
    assert_proven(LEVEL_2, "nop ; jagas: local r5 |" SPECULATE("r5"));
#undef SPECULATE
    /* It borrows the hint of the load that it claims to be. */
    assert_refused(LEVEL_2, "plain",
                   "nop ; jagas: local r5 | load (r5),r2 | -nop | +load (r5),r2 | not r2" END);
}

static void loads_pair_by_their_addresses(void **state)
{
    (void)state;
#define TWICE(second)                                                                              \
    "moveq #8,r4 | movei #$F03800,r5 | +movei #$F03804,r6 | top: | +load (r6),r2 | load (r5),r1 |" \
    "-addq #4,r5 | +addq #8,r5 | +addq #8,r6 | ror r1,r3 | +ror " second ",r3 | -subq #1,r4 |"     \
    "+subq #2,r4 | jr ne,top | nop | moveq #0,r6 | moveq #0,r2 | moveq #0,r1" END
    assert_proven(LEVEL_3, TWICE("r2"));
    assert_refused(LEVEL_3, "", TWICE("r1"));
#undef TWICE
}

static void flags_are_read_before_data(void **state)
{
    (void)state;
    assert_refused(LEVEL_2, "polls",
                   POINTERS "wait: | load (r10),r1 | cmpq #0,r1 | jr eq,wait | -nop |"
                            "load (r11),r2" END);
    /* The two loops share their head, and only the outer one steps. */
#define QUEUE(again)                                                                               \
    POINTERS "top: | +load (r11),r2 | load (r10),r1 | cmpq #0,r1 | jr eq," again " | nop |"        \
             "-load (r11),r2 | add r2,r3 | next: | addq #8,r10 | addq #8,r11 | subq #1,r4 |"       \
             "jr ne,top | nop | moveq #0,r2" END
    assert_proven(LEVEL_2, QUEUE("next"));
    assert_refused(LEVEL_2, "", QUEUE("top"));
#undef QUEUE
#define CELL(label, rest)                                                                          \
    "movei #c,r4 |" RISE("r10", "load (r4),r3") "| .long |" label "| dc.l 0 |" rest
    assert_proven(LEVEL_1, CELL("c:", ""));
    assert_refused(LEVEL_1, "flag", CELL("c::", ""));
    assert_refused(LEVEL_1, "flag", CELL("c:", ".68000 | move.l d0,c"));
    assert_refused(
        LEVEL_1, "flag",
        CELL("c:", "f:: | movei #c,r4 | load (r4),r4 | btst #0,r4 | jump eq,(r9) | nop" END));
#undef CELL
    assert_refused(LEVEL_1, "flag", RISE("r10", "load (r12),r3") "| .68000 | move.l d0,$4000");
    assert_refused(LEVEL_1, "flag", RISE("r10", "load (r11),r3") "| .68000 | lea $F03804,a0");
}

static void private_memory(void **state)
{
    (void)state;
#define PRIVATE "nop ; jagas: private r5 |"
#define SPILL "store r1,(r5) | not r1 | -load (r5),r2 | +move r1,r2 | +not r2 | -nop" END
    assert_proven(LEVEL_2, PRIVATE SPILL);
    assert_refused(LEVEL_2, "", SPILL);
    assert_refused(LEVEL_2, "",
                   PRIVATE "store r1,(r5) | store r3,(r6) | -load (r5),r2 | +move r1,r2" END);
    assert_proven(LEVEL_2, PRIVATE "-store r1,(r5) | store r2,(r5)" END);
    assert_refused(LEVEL_2, "a store is",
                   PRIVATE "-store r1,(r5) | load (r6),r3 | store r2,(r5)" END);
#define SWAPPED(first, second)                                                                     \
    "nop ; jagas: private r14 | -" first " |" second "| +" first " | not r1" END
    assert_proven(LEVEL_2, SWAPPED("store r1,(r14+1)", "store r2,(r14+2)"));
    assert_proven(LEVEL_2, SWAPPED("load (r14+1),r1", "store r2,(r14+2)"));
    assert_refused(LEVEL_2, "overlap", SWAPPED("store r1,(r14+1)", "store r2,(r14+r3)"));
#undef SWAPPED
#undef SPILL
#undef PRIVATE
}

static void hinted_targets(void **state)
{
    (void)state;
#define DISPATCH(hint, b)                                                                          \
    "-moveq #1,r2 | +nop | jump (r9) " hint "| nop | a: | moveq #0,r2" END "| dc.w 0 | b: |" b END
    assert_proven(LEVEL_2, DISPATCH("; jagas: targets a,b", "moveq #2,r2"));
    assert_refused(LEVEL_2, "registers", DISPATCH("; jagas: targets a,b", "not r2"));
    assert_refused(LEVEL_2, "registers", DISPATCH("", "moveq #2,r2"));
#undef DISPATCH
    assert_refused(LEVEL_2, "target has moved",
                   "movei #a,r9 | add r3,r9 | jump (r9) ; jagas: targets a,b | nop | a: | -nop |"
                   "not r1 | b: | not r2" END);
}

static void control_registers(void **state)
{
    (void)state;
#define AGAIN(pointer, change)                                                                     \
    "movei #FLAGS,r9 |" pointer "| moveq #5,r6 |" change "| store r1,(r7) | nop | nop |"           \
    "-moveq #5,r6" END
#define BY_BANK "moveta r9,r8 | movefa r8,r7"
    assert_proven(LEVEL_2, AGAIN(BY_BANK, "load (r7),r1 | bclr #2,r1"));
    assert_refused(LEVEL_2, "registers", AGAIN(BY_BANK, "load (r7),r1 | bset #14,r1"));
    assert_refused(LEVEL_2, "registers",
                   AGAIN(BY_BANK, "moveq #0,r1")); /* it may start in bank 1 */
    assert_proven(LEVEL_2, AGAIN("load (r5),r7", "nop"));
    assert_refused(LEVEL_2, "registers", AGAIN("store r9,(r5) | load (r4),r7", "nop"));
    assert_refused(LEVEL_2, "registers",
                   AGAIN("store r9,(r5) | load (r5),r8 | store r8,(r4) | load (r4),r8 |"
                         "movei #$F03800,r3 | store r8,(r3) | load (r3),r7",
                         "nop"));
    assert_refused(LEVEL_2, "registers",
                   AGAIN("load (r5),r7", "nop") "| pad | .long | dc.w $00F0 | dc.w $2100");
    assert_refused(LEVEL_2, "registers",
                   AGAIN("load (r5),r7", "nop") "| pad | .68000 | move.l #FLAGS,$F03800");
#undef BY_BANK
#undef AGAIN
    assert_proven(LEVEL_2,
                  ".gpu | .org $F03100 | movei #FLAGS,r9 | load (r9),r1 | +bset #9,r1 | cmp r2,r3 "
                  "| jr eq,x | nop | not r2 | x: | -bset #9,r1 | jump (r5) | store r1,(r9)");
    assert_assumed(LEVEL_2, "leftover-pointer",
                   "movei #FLAGS,r9 | jump (r5) | nop | f:: | -nop | store r9,(r4)" END);
    assert_refused(LEVEL_2, "flags", "movei #FLAGS,r9 | -cmp r2,r3 | load (r9),r4" END);
    assert_refused(LEVEL_2, "a store is",
                   "movei #FLAGS,r9 | -store r1,(r9) | jump (r5) | -nop | +store r1,(r9)");
}

static void settings_order_only_their_users(void **state)
{
    (void)state;
#define ACROSS(port, work)                                                                         \
    ".dsp | .org $F1B000 | movei #" port ",r9 | -" work "| store r3,(r9) | nop | nop | +" work END
    assert_refused(LEVEL_1, "registers", ACROSS("REMAIN", "div r1,r2"));
    assert_proven(LEVEL_1, ACROSS("HIDATA", "div r4,r2"));
    assert_refused(LEVEL_1, "registers", ACROSS("HIDATA", "addqmod #4,r2"));
    assert_proven(LEVEL_1, ACROSS("REMAIN", "addqmod #4,r2"));
    assert_proven(LEVEL_1, ACROSS("FLAGS+8", "not r2"));
#undef ACROSS
    assert_refused(LEVEL_1, "remainder",
                   "movei #REMAIN,r9 | -div r1,r2 | -not r2 | div r3,r4 | not r4 |"
                   "+div r1,r2 | +not r2 | load (r9),r5" END);
    assert_refused(LEVEL_2, "mmult operands",
                   "-moveta r1,r9 | nop | mmult r8,r4 | nop | moveta r2,r9" END);
    assert_refused(LEVEL_2, "mmult operands", /* it may be in bank 1 itself */
                   "-move r1,r9 | nop | mmult r8,r4 | nop | move r2,r9" END);
    assert_refused(LEVEL_2, "an mmult is", "nop | -mmult r8,r4 | nop | moveq #0,r4" END);
    assert_refused(LEVEL_2, "mmult changes order",
                   "-store r1,(r2) | nop | nop | nop | mmult r8,r4 | +store r1,(r2)" END);
    assert_refused(LEVEL_1, "",
                   ".dsp | .org $F1B000 | -imult r1,r2 | sat32s r3 | +imult r1,r2" END);
    assert_refused(LEVEL_1, "accumulator",
                   ".dsp | .org $F1B000 | movei #FLAGS+$20,r9 | -imult r1,r2 | imult r3,r4 |"
                   "+imult r1,r2 | load (r9),r5" END);
    assert_refused(LEVEL_1, "HIDATA",
                   "movei #HIDATA,r9 | movei #$4000,r5 | store r1,(r9) | -nop | +load (r5),r3 |"
                   "storep r2,(r6) | moveq #0,r3" END);
}

static void hidden_state_outlives_a_return(void **state)
{
    (void)state;
#define SWAPPED(leave, user)                                                                       \
    ".dsp | .org $F1B000 | -imult r1,r2 | imult r3,r4 | +imult r1,r2 | cmp r0,r1 |" leave          \
    "| back:: |" user END
    assert_proven(LEVEL_1, SWAPPED("jump (r9) | nop", "sat16s r4"));
    assert_refused(LEVEL_1, "accumulator", SWAPPED("jump (r9) | nop", "sat32s r4"));
    assert_refused(LEVEL_1, "accumulator", SWAPPED("stop", "sat32s r4"));
#undef SWAPPED
    assert_refused(LEVEL_2, "remainder",
                   "-div r1,r2 | -or r2,r2 | moveq #0,r2 | cmp r0,r1 | jump (r9) | nop");
}

#define RESUME "load (r31),r26 | addq #2,r26 | addq #4,r31 | jump (r26) | store r27,(r25) |"
#define SAVE "movei #FLAGS,r25 | load (r25),r27 |"
#define ENABLE "movei #FLAGS,r1 | load (r1),r2 | bset #5,r2 | store r2,(r1) | nop | nop |"
/* The handler is at vector 1. */
#define SERVED(handler, rest, main)                                                                \
    "movei #main,r9 | jump (r9) | nop | nop | nop | nop | movei #serve,r30 | jump (r30) | nop |"   \
    "serve: |" SAVE handler "|" RESUME rest "| main: |" ENABLE main END
/* The main code waits for a handler to change r6. */
#define WAITS "moveq #0,r6 | nop | -move r6,r7 | +moveq #0,r7"

static void handlers_share_what_they_use(void **state)
{
    (void)state;
#define ADDS(main) SERVED("add r5,r6 | moveq #1,r8 | move r5,r10 | store r10,(r11)", "", main)
    assert_proven(LEVEL_2, ADDS("-moveq #1,r4 | nop | moveq #2,r4"));
    assert_refused(LEVEL_2, "handler", ADDS("-moveq #1,r5 | nop | moveq #2,r5"));
    assert_refused(LEVEL_2, "for an interrupt handler",
                   ADDS("-moveq #1,r5 | +moveq #2,r5 | moveq #2,r5"));
    assert_refused(LEVEL_2, "handler", ADDS(WAITS));
    assert_refused(LEVEL_2, "must stay", ADDS("-addq #1,r6 | +cmpq #1,r6"));
    assert_refused(LEVEL_2, "handler's register",
                   ADDS("-moveq #0,r8 | store r1,(r2) | +moveq #0,r8"));
    assert_refused(LEVEL_2, "handler's register",
                   ADDS("move r31,r3 | -load (r3),r4 | addqt #4,r31 | +load (r3),r4"));
    /* It only borrows r10, so that keeps its order with memory only in bank 0; but it may change.
     */
    assert_proven(LEVEL_2, ADDS("-not r10 | store r1,(r2) | +not r10"));
    assert_refused(
        LEVEL_2, "handler's register",
        ADDS("movei #$20,r2 | store r2,(r1) | nop | nop | -not r10 | store r4,(r5) | +not r10"));
    assert_refused(LEVEL_2, "registers", ADDS("moveq #0,r10 | -move r10,r7 | +moveq #0,r7"));
    assert_refused(LEVEL_2, "registers", ADDS("moveq #0,r30 | -move r30,r7 | +moveq #0,r7"));
    /* In bank 1 it shares nothing. */
    assert_proven(LEVEL_2, ADDS("movei #$4020,r2 | store r2,(r1) | nop | nop |" WAITS));
#undef ADDS
    assert_proven(LEVEL_2, SERVED("-not r3 | not r4 | +not r3", "", "nop"));
    assert_refused(
        LEVEL_1, "flag",
        SERVED("movei #$F03804,r20 | store r20,(r20)", "", RISE("r10", "load (r11),r3")));
}

static void handlers_include_what_they_call(void **state)
{
    (void)state;
#define COUNT(back) "count: | addq #1,r6 |" back "|"
#define TO_BACK "movei #back,r22 | jump (r22) | nop"
    assert_proven(LEVEL_2, SERVED("movei #count,r20 | jump (r20) | nop | back:",
                                  "count: | not r3 |" TO_BACK, WAITS));
    assert_refused(LEVEL_2, "",
                   SERVED("movei #back,r20 | subq #4,r31 | store r20,(r31) | jr f | nop | back: |"
                          "moveq #1,r6",
                          "f: | load (r31),r20 | jump (r20) | addqt #4,r31", WAITS));
    assert_refused(LEVEL_2, "",
                   SERVED("movei #hook,r20 | load (r20),r20 | jump (r20) | nop | back:",
                          COUNT(TO_BACK) ".long | hook: | dc.l count", WAITS));
    assert_refused(LEVEL_2, "",
                   SERVED("jump (r21) | nop | back:", COUNT(TO_BACK), "movei #count,r21 |" WAITS));
    assert_refused(
        LEVEL_2, "",
        SERVED("movei #$F03800,r20 | load (r20),r20 | jump (r20) | nop | back:",
               "count: | moveta r5,r6 |" TO_BACK,
               "movei #$4020,r2 | store r2,(r1) | nop | nop |" WAITS) "| .68000 | move.l "
                                                                      "#count,$F03800");
#undef COUNT
#undef TO_BACK
}

static void handlers_elsewhere(void **state)
{
    (void)state;
#define OVERLAY ".gpu | .org $F03100 |"
#define BANK_1 "movei #FLAGS,r1 | movei #$4020,r2 | store r2,(r1) | nop | nop |"
    assert_proven(LEVEL_2, OVERLAY WAITS END);
    assert_refused(LEVEL_2, "", OVERLAY ENABLE WAITS END);
    assert_assumed(LEVEL_2, "unseen-handler", OVERLAY BANK_1 WAITS END);
    assert_refused(LEVEL_2, "", /* it is copied to its vector */
                   OVERLAY "movei #stub,r3 | load (r3),r4 |" BANK_1 WAITS END "| .long | dc.l 0 |"
                           "stub: | movei #irq,r30 | jump (r30) | nop | irq: |" SAVE
                           "moveta r5,r6 |" RESUME);
    assert_refused(LEVEL_2, "", /* the 68000 enables vector 0, and starts at main */
                   SAVE "moveq #1,r6 |" RESUME "main:: |" WAITS END);
    assert_refused(LEVEL_2, "handler",
                   "; jagas: interrupts | -moveq #1,r4 | nop | moveq #2,r4" END);
    assert_proven(LEVEL_2, "; jagas: interrupts | -not r4 | store r5,(r6) | not r3 | +not r4" END);
#undef OVERLAY
#undef BANK_1
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_keep_their_order),
        cmocka_unit_test(loads_pass_only_plain_ram),
        cmocka_unit_test(loads_are_not_dropped_or_added),
        cmocka_unit_test(loads_pair_by_their_addresses),
        cmocka_unit_test(flags_are_read_before_data),
        cmocka_unit_test(private_memory),
        cmocka_unit_test(hinted_targets),
        cmocka_unit_test(control_registers),
        cmocka_unit_test(settings_order_only_their_users),
        cmocka_unit_test(hidden_state_outlives_a_return),
        cmocka_unit_test(handlers_share_what_they_use),
        cmocka_unit_test(handlers_include_what_they_call),
        cmocka_unit_test(handlers_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
