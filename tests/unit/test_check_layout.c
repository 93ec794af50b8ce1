/* The checker holds new code to the source's layout, and to whatever the source can observe of its
 * own addresses. */
#include "support/harness.h"
#include "support/rewrite.h"

#define END " | cmp r0,r1 | stop"
/* Moves what follows by a phrase. */
#define SHRINK "-nop | -nop | -nop | -nop |"
#define GROW "+nop | +nop | +nop | +nop |"
#define SWAP "-not r1 | not r2 | +not r1"

static void sizes_stay(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, SHRINK "stop");
    assert_refused(UNPADDED, "shrunk", SHRINK "stop");
    assert_refused(UNPADDED, "grown", GROW "stop");
    assert_proven(SHRINKING, SHRINK "stop");
    assert_refused(SHRINKING, "part of a phrase", "-nop | stop");
    assert_refused(SHRINKING, "grown", GROW "stop");
    assert_proven(LEVEL_3, "+nop | stop");
    assert_refused(LEVEL_3, "grown", "+nop | stop | ds.b 2034");
}

static void growth_keeps_clear(void **state)
{
    (void)state;
    assert_refused(LEVEL_3, "in use", GROW "movei #$F03018,r1 | store r2,(r1) | stop");
    assert_refused(LEVEL_3, "in use", GROW "movei #$F03000,r1 | addq #24,r1 | load (r1),r2 | stop");
    assert_refused(LEVEL_3, "in use", GROW "stop | .68000 | move.l d0,$F03010");
    assert_refused(LEVEL_3, "in use", GROW "stop | .68000 | dc.l $F03010");
    assert_refused(LEVEL_3, "in use", GROW "stop | .org $F03010 | stop");
    assert_refused(LEVEL_3, "in use", ".gpu | .org $F03FF0 |" GROW "stop");
    assert_proven(LEVEL_3, GROW "stop | .68000 | move.l d0,$F03018");
    assert_refused(LEVEL_3, "buffer", GROW "movei #end,r1 | store r2,(r1) | stop | end:");
    assert_refused(SHRINKING, "runs off its end", SHRINK "not r1 | .org $F0300A | stop");
}

static void data_stays(void **state)
{
    (void)state;
#define TABLE "movei #x,r14 | load (r14+1),r2 | stop"
    assert_refused(LEVEL_2, "data has moved", SHRINK TABLE "| x: | dc.l 1,2");
    assert_proven(LEVEL_2, SHRINK TABLE "| pad | x: | dc.l 1,2");
    assert_proven(SHRINKING, SHRINK TABLE "| x: | dc.l 1,2");
    assert_refused(LEVEL_3, "alignment", "+nop |" TABLE "| x: | dc.l 1,2");
    assert_refused(LEVEL_3, "come apart", TABLE "| x: | dc.l 1 |" GROW "dc.l 2");
    assert_refused(LEVEL_2, "data has changed", TABLE "| x: | -dc.l 1,2 | +dc.l 1,3");
#undef TABLE
    assert_refused(SHRINKING, "as data",
                   "movei #p,r14 | load (r14),r14 | load (r14+5),r6 | stop | .long | p: | dc.l x |"
                   "x: | dc.l 1 | f:: |" SHRINK "not r1 | not r2 | jump (r9) | nop | dc.l 77");
}

static void labels_that_others_know_stay(void **state)
{
    (void)state;
#define MOVED(label, user) user "| -nop | cmp r0,r1 |" label "| not r3" END
    assert_proven(LEVEL_2, MOVED("x:", "not r4"));
    assert_refused(LEVEL_1, "a label has moved", MOVED("x:", "not r4"));
    assert_refused(LEVEL_2, "may know", MOVED("x::", "not r4"));
    assert_refused(LEVEL_2, "may know", MOVED("x:", "movei #x,r9 | store r9,(r5)"));
    assert_refused(LEVEL_2, "may know", MOVED("x:", "movei #x,r9 | jump eq,(r5) | nop"));
    assert_refused(LEVEL_2, "may know", MOVED("x:", "not r4") "| pad | dc.l x");
    assert_refused(LEVEL_2, "may know", MOVED("x:", "not r4") "| pad | .68000 | move.l #x,d0");
    assert_proven(LEVEL_3, GROW "x:: | movei #x,r9 | store r9,(r5)" END "| dc.l x");
#undef MOVED
}

static void entries_stay_entries(void **state)
{
    (void)state;
#define CROSS(label, user) user "| -not r2 |" label "| +not r2 | not r3" END
    assert_proven(LEVEL_3, GROW CROSS("x:", "nop"));
    assert_refused(LEVEL_3, "registers", GROW CROSS("x::", "nop"));
    assert_refused(LEVEL_3, "registers", GROW CROSS("x:", "movei #x,r9 | store r9,(r5)"));
    assert_refused(LEVEL_3, "registers", GROW CROSS("x:", "movei #x,r9 | jump eq,(r5) | nop"));
    assert_refused(LEVEL_3, "registers", GROW CROSS("x:", "nop") "| dc.l x");
#undef CROSS
    assert_refused(LEVEL_2, "",
                   "movei #$F03010,r9 | jump (r9) | nop | nop | nop | -nop | not r1 | not r2" END);
    assert_refused(LEVEL_2, "registers",
                   "movei #$F03400,r9 | addq #2,r9 | jump (r9) | nop | .org $F03400 |" SWAP END);
    assert_refused(SHRINKING, "left its block", SHRINK "not r1 | not r2 | .68000 | dc.l $F0300A");
}

static void code_behind_a_stop_is_an_entry(void **state)
{
    (void)state;
    assert_refused(LEVEL_2, "registers", "stop | -not r2 | +neg r2" END);
#define CALL(between)                                                                              \
    "moveq #1,r2 | jr f | nop | back: | stop |" between "f: | -moveq #1,r2 | jr back | nop"
    assert_proven(LEVEL_2, CALL("dc.w 0 |"));
    assert_refused(LEVEL_2, "registers", CALL(""));
#undef CALL
    assert_refused(LEVEL_2, "behind a stop",
                   "movei #CTRL,r1 | moveq #0,r2 | store r2,(r1) | -nop | not r3");
    assert_refused(LEVEL_2, "behind a stop",
                   "movei #CTRL,r1 | moveq #0,r2 | jr x | store r2,(r1) | x: | -nop | not r3");
}

static void registers_survive_a_stop(void **state)
{
    (void)state;
#define KEPT(frame)                                                                                \
    "movei #f,r20 | jump (r20) | nop | f: | -nop | not r2 | stop | pad | dc.w 0 | frame:: |" frame
#define OTHER(frame)                                                                               \
    "-movei #a,r20 | +movei #b,r20 | a: | not r2 | b: | stop | dc.w 0 | frame:: |" frame END
    assert_proven(LEVEL_2, OTHER("moveq #0,r20 | add r20,r3"));
    assert_proven(LEVEL_2, "moveq #0,r20 | jr eq,c | nop | -movei #a,r20 | +movei #b,r20 | c: | jr "
                           "cs,a | nop | a: | not r2 | b:" END);
    assert_refused(LEVEL_2, "at the stop", OTHER("add r20,r3"));
    assert_refused(LEVEL_2, "at the stop", OTHER("movefa r20,r3"));
    assert_proven(LEVEL_2, "not r7 | -nop |" KEPT("not r1" END));
    assert_refused(LEVEL_2, "may know", "not r7 | -nop |" KEPT("jump (r20) | nop"));
#undef KEPT
#undef OTHER
    assert_refused(LEVEL_2, "as data",
                   "movei #x,r20 | stop | dc.w 0 | frame:: | store r5,(r20) | nop | x: |" SWAP END);
    assert_refused(LEVEL_2, "",
                   "movei #FLAGS,r20 | stop | dc.w 0 | frame:: | moveq #5,r6 | store r5,(r20) |"
                   "nop | nop | -moveq #5,r6" END);
}

static void unreached_code_stays(void **state)
{
    (void)state;
#define UNREACHED(first, second) first "| jump (r9) | nop |" second "| not r3 | jump (r9) | nop"
    assert_assumed(LEVEL_2, "unreached-code", UNREACHED("-nop | not r1", "| pad"));
    assert_refused(LEVEL_2, "", UNREACHED("-nop | not r1", "not r2"));
    assert_refused(SHRINKING, "", UNREACHED(SHRINK "not r1", "x: | not r2"));
    assert_refused(LEVEL_2, "", UNREACHED("not r1", "-not r2 | y: | not r4 | +not r2"));
    assert_proven(LEVEL_2, UNREACHED("not r1", "-not r2 | not r4 | +not r2"));
#undef UNREACHED
    /* An arm that is never taken is still in plain sight. */
    assert_assumed(LEVEL_2, "",
                   "-nop | moveq #0,r1 | cmpq #0,r1 | jr eq,x | nop | not r2 | x:" END);
}

static void tables_in_disguise(void **state)
{
    (void)state;
#define DISGUISED(table) "not r4 | -not r1 | not r2 | +not r1" END "| .long |" table
    assert_proven(LEVEL_2, DISGUISED("dc.w $00F0,$3002"));
    assert_refused(LEVEL_2, "registers", DISGUISED("dc.w $00F0,$3004"));
    assert_refused(LEVEL_2, "registers", DISGUISED("dc.b 0,0,0,$F0,$30,4"));
    assert_refused(LEVEL_2, "registers", DISGUISED("dc.w 0 | add r7,r16 | not r4"));
#undef DISGUISED
}

static void overlays(void **state)
{
    (void)state;
#define TWINS(name)                                                                                \
    "movei #a,r9 | jump (r9) | nop | .org $F03400 | not r1 | a: | jump (r20) | nop |"              \
    ".org $F03400 | -not r1 |" name "| not r2 | +not r1 | cmp r0,r1 | jump (r20) | nop"
    assert_proven(LEVEL_2, TWINS(""));
    assert_refused(LEVEL_2, "", TWINS("b:"));
#undef TWINS
#define COPIED(place)                                                                              \
    "movei #d,r14 | load (r14),r3 | cp: | store r6,(r3) | subq #1,r4 | jr ne,cp | addqt #4,r3 |"   \
    "jr x | nop | .long | d: | dc.l " place                                                        \
    "| buffer: | dc.l 0 | x: | not r5 | not r6 | y: |" SWAP END
    assert_proven(LEVEL_2, COPIED("buffer"));
    assert_refused(LEVEL_2, "as data", COPIED("x"));
#undef COPIED
    assert_refused(LEVEL_1, "main RAM", ".gpu | .org $4000 |" SWAP END);
    assert_proven(LEVEL_1, ".gpu | .org $4000 | nop ; jagas: runs-at $F03000 |" SWAP END);
    assert_proven(LEVEL_1, ".gpu | .org 0 | addq #4,r5 |" SWAP END);
    assert_proven(LEVEL_1, ".gpu |" SWAP END);
}

static void distances_stay(void **state)
{
    (void)state;
#define BY_PC(step)                                                                                \
    "move pc,r20 |" step "| -nop | not r1 | not r2 | store r20,(r5) | cmp r0,r1 | jump (r6) | nop"
    assert_refused(SHRINKING, "", SHRINK "+nop |" BY_PC("addq #8,r20"));
    assert_proven(SHRINKING, SHRINK "+nop |" BY_PC("-addq #8,r20 | +addq #6,r20"));
    assert_refused(LEVEL_2, "", BY_PC("-addq #8,r20 | +addq #6,r20"));
    assert_proven(LEVEL_2, "+nop |" BY_PC("-addq #8,r20 | +addq #6,r20"));
#undef BY_PC
    assert_refused(LEVEL_2, "",
                   "movei #x+4,r9 | jump (r9) | nop | x: | -nop | not r1 | not r2" END);
    assert_refused(LEVEL_2, "registers", "movei #y-x,r9 | x: | -nop | not r1 | y:" END);
    assert_refused(LEVEL_2, "expression", "movei #y>>2,r9 | -nop | not r1 | y:" END);
    assert_refused(LEVEL_3, "expression", "x: |" GROW "not r1 | y:" END "| .68000 | dc.l y-x");
    assert_proven(SHRINKING, "x: |" SHRINK "stop | y: | .68000 | dc.l y-x");
    assert_proven(SHRINKING, "x: |" SHRINK "movei #(y-x)/4,r1 | stop | y:");
    assert_refused(LEVEL_3, "no longer covers", GROW "x: |" GROW "stop | y: | .68000 | dc.l y-x");
#define FRAGMENTS(first)                                                                           \
    SHRINK "movei #x,r9 | shrq #31,r3 | shlq #3,r3 | add r3,r9 | jump (r9) | nop | x: | not r1 |"  \
           "jump (r21) | nop |" first "| not r2 | jump (r21) | nop"
    assert_proven(SHRINKING, FRAGMENTS("nop"));
    assert_refused(SHRINKING, "", FRAGMENTS("-nop") "| +nop");
#undef FRAGMENTS
    assert_assumed(LEVEL_2, "computed-jump",
                   SWAP "| movei #x,r9 | add r3,r9 | jump (r9) | nop | x: | not r1" END);
    assert_refused(
        LEVEL_2, "registers",
        "movei #p,r9 | load (r9),r9 | add r3,r9 | jump (r9) | nop | .long | p: | dc.l x |"
        "x: | not r5 |" SWAP END);
    assert_refused(LEVEL_2, "registers",
                   "movei #x,r9 | sub r3,r9 | jump (r9) | nop | not r5 |" SWAP "| x: | not r1" END);
    assert_refused(LEVEL_3, "run off",
                   "movei #x,r2 | a: | load (r2),r3 | add r3,r6 | subq #1,r9 | jr ne,a | addqt "
                   "#4,r2 | moveq #0,r2 | x: | stop | +nop");
}

static void addresses_that_are_more_than_places(void **state)
{
    (void)state;
    assert_proven(LEVEL_2, "movei #x,r2 | -nop | x: | or r2,r2 | addq #2,r2" END);
    assert_refused(LEVEL_2, "bits count", "movei #x,r3 | -nop | x: | moveq #31,r2 | and r3,r2" END);
    assert_refused(LEVEL_2, "bits count", "movei #x,r1 | -nop | x: | btst #1,r1 | stop");
    assert_refused(LEVEL_2, "", "-nop | move pc,r2 | shrq #1,r2" END);
    /* An address that has moved is no more zero than it was. */
    assert_proven(
        LEVEL_2,
        "-nop | cmp r0,r1 | move pc,r2 | -addq #4,r2 | +addq #8,r2 | move r2,r3 | nop | moveq "
        "#0,r2 | moveq #0,r3 | jump (r6) | nop");
    assert_refused(LEVEL_2, "bits count",
                   "movei #x,r2 | load (r5),r3 | -nop | x: | cmp r2,r3 | stop");
    assert_proven(
        LEVEL_2, "movei #x,r1 | jump (r1) | nop | -nop | x: | or r2,r1 | not r2 | moveq #0,r1" END);
#define EITHER(use, gap)                                                                           \
    "movei #x,r9 | jr eq,a | nop | movei #y,r9 | a: | jr cs,b | nop | b: | movei #y,r8 |" use      \
    "| jr eq,x | move r8,r7 | moveq #0,r8 | x: |" gap "| -nop | y: | moveq #0,r8" END
    assert_proven(LEVEL_2, EITHER("cmp r8,r9", "not r1"));
    assert_refused(LEVEL_2, "moved apart", EITHER("cmp r8,r9", ""));
    assert_refused(LEVEL_2, "moved apart", EITHER("sub r8,r9", "not r1"));
#undef EITHER
}

static void return_addresses_on_a_stack(void **state)
{
    (void)state;
#define CALL(change)                                                                               \
    "movei #work,r9 | move pc,r20 | store r20,(r25) | jump (r9) | nop |" change END                \
    "| pad | work: | load (r25),r20 | addq #8,r20 | jump (r20) | nop"
    assert_proven(LEVEL_2, CALL("-nop | not r1"));
    assert_refused(LEVEL_2, "registers", CALL("-not r1 | +neg r1"));
#undef CALL
    /* Two callers have moved, and the flags are those of their return addresses. */
#define CALL "| move pc,r20 | jump (r9) | addq #6,r20"
    assert_proven(SHRINKING, "movei #work,r9 | -nop | -nop | -nop | -nop" CALL "| not r1" CALL END
                             "| work: | jr eq,x | nop | x: | store r20,(r25) | jump (r20) | nop");
    assert_proven(SHRINKING,
                  "-nop | -nop | -nop | -nop | move pc,r20 | jump (r9) | addq #6,r20 | not r1" END);
#undef CALL
}

static void code_as_data(void **state)
{
    (void)state;
#define STAMP(access) "movei #x,r9 |" access "| x: |" SWAP END
    assert_proven(LEVEL_1, STAMP("nop"));
    assert_refused(LEVEL_1, "as data", STAMP("load (r9),r5"));
    assert_refused(LEVEL_1, "as data", STAMP("store r5,(r9)"));
    assert_refused(LEVEL_1, "as data", STAMP("add r3,r9 | store r5,(r9) | jr x | nop | dc.l 0"));
    assert_refused(LEVEL_1, "as data",
                   STAMP("nop") "| .68000 | image: | move.w d0,image+(x-$F03000)");
    assert_refused(LEVEL_1, "as data", STAMP("nop") "| .68000 | image: | lea image+(x-$F03000),a0");
    assert_refused(LEVEL_1, "as data", STAMP("store r9,(r13) | load (r13),r8 | load (r8),r5"));
    assert_refused(LEVEL_1, "as data", STAMP("movei #$F02200,r8 | store r9,(r8)"));
    assert_refused(LEVEL_1, "as data", STAMP("store r9,(r5) | movei #$F03010,r8 | store r5,(r8)"));
    assert_refused(LEVEL_1, "as data", STAMP("nop") "| .68000 | move.w d0,x");
    assert_refused(LEVEL_1, "as data", STAMP("nop") "| .68000 | lea x,a0 | move.w d0,2(a0)");
    assert_refused(LEVEL_1, "as data",
                   STAMP("nop") "| .org $F03400 | movei #$F03008,r8 | store r5,(r8)" END);
#undef STAMP
    /* An address that looks like a return address goes through a stack. */
#define PUSHED(between, lead)                                                                      \
    "movei #x,r9 | store r9,(r13) |" between                                                       \
    "| load (r13),r8 | store r5,(r8) | jr y | nop | y: |" lead "| x: |" SWAP END
    assert_refused(LEVEL_1, "as data", PUSHED("nop", ""));
    assert_refused(LEVEL_1, "as data", PUSHED("jr eq,a | nop | not r6 | a:", "nop"));
#undef PUSHED
#define PATCH(how, use)                                                                            \
    how "| store r5,(r9) | jr x | nop | .long | nop | x: | movei #3,r2 |" use END
#define BY_TABLE "movei #t,r9 | load (r9),r9 | addq #2,r9"
    assert_proven(LEVEL_2, PATCH("movei #x+2,r9", "-nop | add r2,r3"));
    assert_refused(LEVEL_2, "registers", PATCH("movei #x+2,r9", "-add r2,r3 | +addq #3,r3"));
    assert_refused(LEVEL_2, "registers",
                   PATCH(BY_TABLE, "-add r2,r3 | +addq #3,r3") "| .long | t: | dc.l x");
    assert_refused(
        LEVEL_2, "registers",
        PATCH("movei #x,r8 | movei #$F03800,r9 | store r8,(r9) | load (r9),r9 | addq #2,r9",
              "-add r2,r3 | +addq #3,r3"));
#undef BY_TABLE
#undef PATCH
    assert_refused(
        LEVEL_2, "patched at run time",
        "movei #x+2,r9 | store r5,(r9) | -jr x | +jr y | nop | x: | movei #3,r2 | y:" END);
    /* Where the pointer is unset, the target of the jump is left in it. */
    assert_assumed(
        LEVEL_2, "leftover-address",
        "movei #x,r9 | jump (r9) | nop | x: |" SWAP
        "| cmp r0,r1 | jr eq,y | nop | move r4,r9 | y: | jr cs,z | nop | z: | store r5,(r9)" END);
    assert_assumed(LEVEL_2, "index-in-data",
                   "jr a | nop | d: | dc.l 0 | a: |" SWAP
                   "| movei #d,r14 | shrq #29,r4 | load (r14+r4),r6" END);
    /* A loop that counts through data and on into code, and a stack that grows down over code. */
    assert_refused(LEVEL_2, "as data",
                   "jr a | nop | d: | dc.l 0 | a: |" SWAP "| movei #d,r3 | moveq #2,r4 | cp: |"
                   "load (r3),r6 | add r6,r7 | subq #1,r4 | jr ne,cp | addqt #4,r3" END);
    assert_refused(LEVEL_2, "as data",
                   SWAP "| top: | movei #top,r3 | push: | subq #4,r3 | subq #1,r4 | jr ne,push |"
                        "store r6,(r3)" END);
}

/* Only the linker knows the operand, so it must be the very same expression. */
static void relocated_operands(void **state)
{
    (void)state;
#define LINKED(change) ".extern p,q | .gpu | .org $F03000 |" change "| store r2,(r3)" END
    assert_proven(LEVEL_2, LINKED("-movei #p,r3 | not r2 | +movei #p,r3"));
    assert_refused(LEVEL_2, "registers", LINKED("-movei #p,r3 | not r2 | +movei #0,r3"));
    assert_refused(LEVEL_2, "",
                   LINKED("-movei #p,r3 | -movei #q,r4 | +movei #q,r4 | +movei #p,r3 |"
                          "-move r3,r2 | +move r4,r2"));
    assert_proven(LEVEL_2, ".gpu | movei #x,r9 | jump (r9) | nop | -nop | x: | not r1" END);
#undef LINKED
}

static void frozen_code_stays(void **state)
{
    (void)state;
    assert_refused(LEVEL_1, "frozen code", "; jagas: off |" SWAP "| ; jagas: on" END);
    assert_refused(LEVEL_2, "frozen code", "; jagas: off | -nop | ; jagas: on" END);
    assert_refused(LEVEL_1, "passes frozen",
                   "movei #$F03800,r9 | +load (r9),r3 | ; jagas: off | not r1 | ; jagas: on |"
                   "-load (r9),r3" END);
}

static void other_sources_are_refused(void **state)
{
    (void)state;
    assert_refused(UNPADDED, "number of origins", "not r1 | -.org $F03100 | not r2");
    assert_refused(UNPADDED, "origin has moved", "not r1 | -.org $F03100 | +.org $F03200 | not r2");
    assert_refused(UNPADDED, "label is missing", "not r1 | -x: | not r2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_stay),
        cmocka_unit_test(growth_keeps_clear),
        cmocka_unit_test(data_stays),
        cmocka_unit_test(labels_that_others_know_stay),
        cmocka_unit_test(entries_stay_entries),
        cmocka_unit_test(code_behind_a_stop_is_an_entry),
        cmocka_unit_test(registers_survive_a_stop),
        cmocka_unit_test(unreached_code_stays),
        cmocka_unit_test(tables_in_disguise),
        cmocka_unit_test(overlays),
        cmocka_unit_test(distances_stay),
        cmocka_unit_test(addresses_that_are_more_than_places),
        cmocka_unit_test(return_addresses_on_a_stack),
        cmocka_unit_test(code_as_data),
        cmocka_unit_test(relocated_operands),
        cmocka_unit_test(frozen_code_stays),
        cmocka_unit_test(other_sources_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
