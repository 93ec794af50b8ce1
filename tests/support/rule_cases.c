#include "support/rule_cases.h"

#include <string.h>

#include "edit/rules.h"
#include "support/harness.h"
#include "support/optimized.h"

#define LOCAL "movei #$F03800,r14 | "
#define COUNT(n) "moveq #" #n ",r9 | top: | "
#define AGAIN " | subq #1,r9 | jr ne,top | nop | "
#define CALL                                                                                       \
    "movei #sub,r20 | " COUNT(8) "movei #back,r21 | jump (r20) | nop | back: | nop" AGAIN          \
                                 "END | dc.w 0 | sub: | "
#define CHAINS(op)                                                                                 \
    "sub r8,r4 | sub r9,r5 | sub r10,r6 | sub r11,r7 | " op " r12,r4 | " op " r12,r5 | " op        \
    " r12,r6 | " op " r12,r7 | sharq #14,r4 | sharq #14,r5 | sharq #14,r6 | sharq #14,r7 | "       \
    "add r8,r4 | add r9,r5 | add r10,r6 | add r11,r7 | END"
#define SIGNED_DIVIDE                                                                              \
    "bset #0,r18 | abs r17 | div r18,r17 | jr cs,done | neg r17 | neg r17 | done: | "
#define SET_DIVCTRL(mode) "movei #$F0211C,r1 | moveq #" mode ",r2 | store r2,(r1) | "
#define DIVIDE(mode) SET_DIVCTRL(mode) "nop | moveq #8,r2 | div r2,r3 | add r3,r6 | "
#define CLAMP                                                                                      \
    "cmpq #0,r2 | jr pl,x | nop | moveq #0,r2 | x: | movei #255,r3 | cmp r2,r3 | jr pl,y | nop | " \
    "move r3,r2 | y: | "
#define OFTEN(body)                                                                                \
    "movei #100,r28 | movei #top,r29 | top: | " body " | subq #1,r28 | jump ne,(r29) | nop | "
#define FIELDS(first, second)                                                                      \
    OFTEN("shrq #10,r2 | movei #" first ",r1 | and r1,r2 | shrq #3,r3 | movei #" second            \
          ",r1 | and r1,r3 | add r2,r4 | add r3,r5 | move r4,r2 | move r5,r3")                     \
    "moveq #0,r1 | END"
#define DISPATCH(test)                                                                             \
    "movei #top,r22 | movei #x,r23 | " COUNT(                                                      \
        31) "add r2,r3 | jump (r23) | nop | dc.w 0 | x:: | rorq #1,r3 | subq #1,r9 | jr " test     \
            ",top | nop | END"
#define CALLS_BEHIND_STOP                                                                          \
    "movei #sub,r20 | movei #top,r22 | " COUNT(                                                    \
        8) "movei #back,r21 | jump (r20) | nop | back: | subq #1,r9 | jump ne,(r22) | nop | END "  \
           "| sub: | "
#define INDEXED(use)                                                                               \
    "moveq #0,r4 | top: | move r4,r1 | shlq #2,r1 | movei #$F03800,r2 | add r2,r1 | load (r1),r2 " \
    "| " use " | addq #1,r4 | moveq #16,r1 | cmp r4,r1 | jr ne,top | nop | moveq #0,r1 | END"
#define DELAY_LINE "add r1,r6 | xor r2,r6 | sub r3,r6 | move r2,r3 | move r1,r2 | movefa r4,r1 | "
#define FLIPPED(second)                                                                            \
    "moveq #15,r3 | and r2,r3 | shlq #2,r3 | movei #$F03800,r1 | add r3,r1 | load (r1),r4 | "      \
    "movei #" second ",r1 | add r3,r1 | store r4,(r1) | END"
#define PUSHES                                                                                     \
    LOCAL OFTEN("store r4,(r14+1) | store r5,(r14+2) | store r6,(r14+3) | store r7,(r14+4) | "     \
                "store r8,(r14+5) | store r9,(r14+6) | store r10,(r14+7)")
#define EIGHT_STEPS                                                                                \
    "rorq #1,r2 | add r2,r3 | rorq #2,r3 | add r3,r4 | rorq #3,r4 | add r4,r5 | rorq #4,r5 | "     \
    "add r5,r2"

#define INTERPRETER(pick)                                                                          \
    "moveq #20,r6 | next: | moveq #4,r0 | and r6,r0 | " pick " | jump (r0) | nop | "               \
    "one: | not r4 | movei #done,r0 | jump (r0) | nop | two: | ror r6,r4 | movei #done,r0 | jump " \
    "(r0) | nop | "                                                                                \
    "done: | subq #1,r6 | movei #next,r0 | jump ne,(r0) | nop | moveq #0,r0 | moveq #0,r1 | STOP " \
    "| .long | table: | dc.l one,two"

const RuleCase rule_cases[] = {
    {"schedule", "add r1,r2 | add r2,r3 | add r4,r5 | add r5,r6 | END",
     "add r1,r2 | add r2,r3 | add r3,r2 | add r2,r1 | ; jagas: off | END"},
    {"fill-slot", "addqt #1,r2 | jr x | nop | x2: | nop | x: | END",
     "add r1,r2 | jr eq,x | nop | neg r3 | x: | END"},
    {"interleave-stores",
     LOCAL "movei #x,r1 | moveta r1,r8 | go: | store r18,(r14+15) | store r22,(r14+14) | movefa "
           "r8,r25 | jump t,(r25) | nop | x: | END",
     LOCAL "store r18,(r14+15) | addqt #1,r3 | addqt #1,r4 | store r22,(r14+14) | END"},
    {"split-imult-chain", CHAINS("imult"), CHAINS("xor")},
    {"drop-nop", "add r1,r2 | nop | nop | nop | add r3,r4 | jr x | nop | x: | END",
     "sub r3,r2 | nop | moveq #0,r2 | addc r2,r2 | jr x | nop | x: | END"},
    {"insert-nop", "cmp r1,r2 | addqt #1,r3 | move r1,r5 | jr eq,x | nop | x: | END",
     "addqt #1,r3 | END"},
    {"divide-in-slot", SIGNED_DIVIDE "addq #1,r2 | END", SIGNED_DIVIDE "addc r2,r3 | END"},
    {"hoist", "cmp r1,r2 | jr eq,x | nop | moveq #1,r3 | add r3,r4 | x: | moveq #0,r3 | END",
     LOCAL "cmp r1,r2 | jr eq,x | nop | store r3,(r14) | x: | addc r3,r4 | move r4,r1 | ; jagas: "
           "off | END"},
    {"sink", "movei #$12345,r3 | jr eq,x | addqt #1,r6 | add r3,r4 | x: | moveq #0,r3 | END",
     "not r3 | cmp r3,r2 | jr eq,x | nop | add r3,r4 | x: | ; jagas: off | END"},
    {"transparent-quick",
     "addq #4,r3 | cmp r1,r2 | jr eq,x | nop | neg r4 | x: | ; jagas: off | END",
     "addq #4,r3 | jr eq,x | nop | neg r4 | x: | END"},
    {"dead-code", "add r1,r2 | nop | moveq #0,r2 | END",
     "add r1,r2 | nop | moveq #0,r2 | addc r2,r3 | END"},
    {"propagate-copy", "move r1,r2 | add r2,r3 | moveq #0,r2 | END",
     "move r1,r2 | add r2,r3 | END"},
    {"coalesce-copy", "move r1,r2 | neg r2 | move r2,r1 | moveq #0,r2 | END",
     "move r1,r2 | neg r2 | add r1,r3 | move r2,r1 | moveq #0,r2 | END"},
    {"coalesce-copy", "movei #$12345,r2 | move r1,r3 | add r2,r3 | addc r4,r5 | moveq #0,r2 | END",
     "movei #$12345,r2 | move r1,r3 | sub r2,r3 | moveq #0,r2 | END"},
    {"indexed-access", LOCAL "go: | move r14,r2 | addq #8,r2 | load (r2),r2 | END",
     LOCAL "go: | move r14,r2 | addq #8,r2 | load (r2),r3 | END"},
    {"indexed-access", LOCAL "moveq #12,r2 | and r1,r2 | add r14,r2 | load (r2),r2 | END",
     LOCAL "moveq #12,r2 | and r1,r2 | add r14,r2 | store r2,(r2) | moveq #0,r2 | END"},
    {"jump-to-jr", "cmp r1,r2 | movei #x,r5 | jump eq,(r5) | nop | neg r3 | x: | moveq #0,r5 | END",
     "cmp r1,r2 | movei #x,r5 | jump eq,(r5) | nop | neg r3 | x: | END"},
    {"jr-to-jump", "movei #top,r5 | " COUNT(4) "add r1,r2" AGAIN "END",
     "movei #top,r5 | " COUNT(4) "move r1,r5" AGAIN "END"},
    {"jump-to-jump",
     "cmp r1,r2 | jr eq,x | nop | neg r3 | x: | jr y | nop | z: | not r3 | y: | END",
     "cmp r1,r2 | jr eq,x | nop | neg r3 | x: | jr y | addqt #1,r4 | z: | not r3 | y: | END"},
    {"jump-over-jump", "cmp r1,r2 | jr eq,x | nop | jr y | nop | x: | not r3 | y: | END",
     "cmp r1,r2 | jr hi,x | nop | jr y | nop | x: | not r3 | y: | END"},
    {"jump-to-next", "jr x | addqt #1,r3 | x: | END",
     "cmp r1,r2 | jr eq,x | nop | addqt #1,r3 | x: | END"},
    {"test-before-jump",
     "movei #sub,r20 | movei #top,r22 | movei #back,r21 | " COUNT(
         8) "jump (r20) | nop | back: | subq #1,r9 | jump ne,(r22) | nop | END | dc.w 0 | sub: | "
            "add r1,r2 "
            "| jump (r21) | nop",
     "movei #sub,r20 | movei #top,r22 | " COUNT(
         8) "movei #back,r21 | jump (r20) | nop | back: | moveq #0,r21 | subq #1,r9 | jump "
            "ne,(r22) | nop | END | dc.w 0 | sub: | add r1,r2 | jump (r21) | nop"},

    {"rename",
     LOCAL "load (r14+1),r2 | add r2,r3 | load (r14+2),r2 | add r2,r4 | load (r14+3),r2 | add "
           "r2,r5 | END",
     LOCAL "load (r14+1),r2 | add r2,r3 | ; jagas: off | END"},
    {"hoist-invariant", COUNT(3) "movei #$12345,r2 | add r2,r3" AGAIN "END",
     COUNT(3) "move r3,r2 | shrq #1,r2 | add r2,r3" AGAIN "END"},
    {"inline", CALL "add r1,r2 | jump (r21) | nop",
     CALL "add r1,r2 | ; jagas: off | jump (r21) | nop"},
    {"duplicate-tail",
     "movei #top,r22 | " COUNT(
         8) "subq #1,r9 | jr eq,out | nop | btst #0,r9 | jr eq,x | nop | neg r2 | jr y | nop | x: "
            "| not r2 | y: | add r2,r3 | jump (r22) | nop | nop | out: | END",
     "btst #0,r9 | jr eq,x | nop | neg r2 | jr y | nop | x: | not r2 | y: | add r2,r3 | jr z | nop "
     "| nop | z: | END"},
    {"duplicate-tail", DISPATCH("ne"), DISPATCH("hi")},
    {"version-loop", CALLS_BEHIND_STOP "add r1,r2 | jump (r21) | nop",
     CALLS_BEHIND_STOP "add r1,r2 | move r22,r20 | jump (r21) | nop"},
    {"index-to-pointer", INDEXED("add r2,r3"), INDEXED("add r4,r3")},
    {"address-from-pc",
     "movei #sub,r20 | movei #back,r21 | jump (r20) | not r3 | back: | END | dc.w 0 | sub: | jump "
     "(r21) | nop",
     "movei #sub,r20 | movei #back,r21 | jump (r20) | not r3 | dcb.w 16,0 | back: | END | dc.w 0 | "
     "sub: | jump (r21) | nop"},
    {"coalesce-copy", DELAY_LINE DELAY_LINE DELAY_LINE "END",
     "move r2,r1 | move r3,r2 | move r1,r3 | END"},
    {"accumulate",
     "imult r1,r2 | imult r3,r4 | add r4,r2 | imult r5,r6 | add r6,r2 | moveq #0,r4 | moveq #0,r6 "
     "| END",
     "imult r1,r2 | imult r3,r4 | add r4,r2 | moveq #0,r4 | END"},
    {"reuse-sum", FLIPPED("$F03904"), FLIPPED("$F03944")},
    {"guard-quotient",
     "add r3,r1 | nop | nop | div r1,r2 | load (r8),r9 | shrq #1,r2 | movei #$123456,r3 | movei "
     "#$654321,r4 | store r9,(r7) | END",
     "div r1,r2 | shrq #1,r2 | load (r8),r9 | store r9,(r7) | END"},
    {"repeat-dispatch", INTERPRETER("movei #table,r1 | add r1,r0 | load (r0),r0"),
     INTERPRETER("movei #one,r0")},
    {"split-arms",
     "movei #top,r22 | " COUNT(30) SIGNED_DIVIDE EIGHT_STEPS
     " | xor r2,r7 | rorq #5,r7 | add r7,r3 | rorq #7,r3 | xor r17,r6 | move r6,r17 | subq #1,r9 | "
     "jump ne,(r22) | nop | END",
     COUNT(7) "btst #0,r9 | jr eq,x | nop | neg r17 | x: | " EIGHT_STEPS AGAIN "END"},
    {"rotate-loop",
     "moveq #15,r9 | and r1,r9 | top: | subq #1,r9 | jr mi,out | nop | add r2,r3 | jr top | nop | "
     "out: | END",
     "moveq #15,r9 | and r1,r9 | top: | cmpq #0,r9 | jr hi,in | nop | jr out | nop | in: | subq "
     "#1,r9 | jr top | nop | nop | out: | END"},
    {"unroll-loop", COUNT(8) "add r1,r2 | rorq #3,r2" AGAIN "END",
     "movei #$F02238,r8 | top: | load (r8),r2 | btst #0,r2 | jr eq,top | nop | END"},
    {"pipeline-loop",
     "movei #$4000,r8 | " COUNT(31) "load (r8),r6 | addqt #4,r8 | xor r6,r2 | " EIGHT_STEPS AGAIN
                                    "END",
     COUNT(31) "xor r2,r3 | rorq #1,r3" AGAIN "END"},
    {"likely-path",
     "movei #top,r22 | " COUNT(31) "cmpq #3,r9 | jr ne,x | nop | neg r2 ; jagas: rarely | x: | "
                                   "subq #1,r9 | jr eq,out | addqt #1,r3 | "
                                   "add r3,r4 | jump (r22) | nop | out: | END",
     COUNT(8) "btst #0,r9 | jr ne,x | nop | neg r2 | x: | nop" AGAIN "END"},
    {"branch-free", "cmpq #0,r2 | jr pl,x | nop | neg r2 | x: | END",
     "cmpq #1,r2 | jr pl,x | nop | neg r2 | x: | END"},
    {"branch-free", "add r1,r2 | jr cc,x | nop | addq #1,r3 | x: | END",
     "add r1,r2 | jr cc,x | nop | addq #2,r3 | x: | END"},
    {"saturate", "sharq #20,r2 | " CLAMP "END", "sharq #8,r2 | " CLAMP "END"},
    {"accumulate",
     "move r1,r5 | imult r2,r5 | move r3,r6 | imult r4,r6 | add r6,r5 | moveq #0,r6 | END",
     "move r1,r5 | imult r2,r5 | move r3,r6 | imult r4,r6 | add r6,r5 | END"},
    {"forward-store",
     LOCAL "; jagas: private r14 | store r2,(r14+1) | nop | nop | load (r14+1),r4 | not r4 | END",
     LOCAL "store r2,(r14+1) | nop | nop | load (r14+1),r4 | not r4 | END"},
    {"reuse-sum",
     "move r3,r2 | addq #8,r2 | load (r2),r4 | move r3,r2 | addq #12,r2 | store r4,(r2) | END",
     "move r3,r2 | addq #8,r2 | load (r2),r3 | move r3,r2 | addq #12,r2 | store r4,(r2) | END"},
    {"mask-by-shifts", FIELDS("$3F", "$7F"), FIELDS("$5F", "$6F")},
    {"step-pointer", PUSHES "moveq #1,r0 | moveq #2,r1 | END", PUSHES "END"},
    {"widen-jump", "movei #200,r9 | top: | " EIGHT_STEPS AGAIN "END",
     COUNT(2) "add r1,r2" AGAIN "END"},

    /* The peepholes, one case for each entry and in the same order. */
    {"constant-in-place", "movei #$1234,r2 | add r2,r3 | movei #$1234,r2 | END",
     "movei #$1234,r2 | add r3,r2 | add r2,r3 | movei #$1234,r2 | END"},
    {"small-movei", "movei #31,r2 | END", "movei #32,r2 | END"},
    {"constant-in-register", "movei #$1235,r2 | movei #$1235,r3 | END",
     "movei #$1235,r2 | movei #$11235,r3 | END"},
    {"constant-in-register", "movei #$1235,r2 | moveta r2,r5 | not r2 | movei #$1235,r3 | END",
     "movei #$1235,r2 | moveta r2,r5 | not r2 | movei #$11235,r3 | END"},
    {"constant-by-step", "movei #$1235,r2 | add r2,r3 | movei #$1255,r2 | END",
     "movei #$1235,r2 | add r2,r3 | movei #$1256,r2 | END"},
    {"constant-by-step", "movei #$1235,r2 | add r2,r3 | movei #$1215,r2 | END",
     "movei #$1235,r2 | add r2,r3 | movei #$1213,r2 | END"},
    {"constant-by-quick", "movei #-32,r2 | END", "movei #-33,r2 | END"},
    {"constant-by-quick", "movei #63,r2 | END", "movei #97,r2 | END"},
    {"constant-by-quick", "movei #$F8000000,r2 | END",
     "cmp r3,r4 | movei #$F8000000,r2 | addc r2,r3 | END"},
    {"constant-by-quick", "movei #$4005,r2 | END", "movei #$6005,r2 | END"},
    {"needless-guard", LOCAL "load (r14),r2 | move r2,r2 | add r2,r3 | END",
     "move r2,r2 | add r2,r3 | END"},
    {"needless-guard", "div r1,r2 | or r2,r2 | add r2,r3 | END",
     LOCAL "div r1,r2 | or r2,r2 | store r2,(r14+1) | END"},
    {"needless-move", "move r1,r2 | move r2,r1 | END",
     "move r1,r2 | addq #1,r2 | move r2,r1 | END"},
    {"needless-move", "movefa r1,r2 | move r2,r3 | moveq #0,r2 | END",
     "movefa r1,r2 | move r2,r3 | END"},
    {"needless-move", "moveq #5,r2 | move r2,r3 | moveq #0,r2 | END",
     "moveq #5,r2 | move r2,r3 | END"},
    {"needless-move", "movei #$12345,r2 | move r2,r3 | moveq #0,r2 | END",
     "movei #$12345,r2 | move r2,r3 | END"},
    {"compare-zero", "sub r1,r2 | cmpq #0,r2 | jr mi,x | nop | not r3 | x: | END",
     "sub r1,r2 | cmpq #0,r2 | jr cs,x | nop | not r3 | x: | END"},
    {"quick-operand", "moveq #7,r2 | add r2,r3 | END", "moveq #0,r2 | add r2,r3 | END"},
    {"quick-operand", "moveq #7,r2 | sub r2,r3 | addc r2,r4 | END",
     "moveq #0,r2 | sub r2,r3 | END"},
    {"quick-operand", "moveq #15,r2 | cmp r2,r3 | addc r5,r4 | END",
     "moveq #16,r2 | cmp r2,r3 | addc r5,r4 | END"},
    {"quick-operand", "moveq #1,r2 | shrq #31,r3 | cmp r3,r2 | jr eq,x | nop | not r4 | x: | END",
     "moveq #1,r2 | shrq #31,r3 | cmp r3,r2 | jr mi,x | nop | not r4 | x: | END"},
    {"quick-operand", "moveq #16,r2 | or r2,r3 | END", "moveq #17,r2 | or r2,r3 | END"},
    {"quick-operand", "movei #$FFFFEFFF,r2 | and r2,r3 | END",
     "movei #$FFFFEFFE,r2 | and r2,r3 | END"},
    {"quick-operand", "moveq #8,r2 | and r2,r3 | jr eq,x | nop | not r4 | x: | moveq #0,r3 | END",
     "moveq #8,r2 | and r2,r3 | jr eq,x | nop | not r4 | x: | END"},
    {"quick-operand", "moveq #9,r2 | sh r2,r3 | addc r5,r4 | END", "moveq #0,r2 | sh r2,r3 | END"},
    {"quick-operand", "moveq #9,r2 | sha r2,r3 | addc r5,r4 | END",
     "moveq #0,r2 | sha r2,r3 | END"},
    {"quick-operand", "movei #-9,r2 | sh r2,r3 | addc r5,r4 | END",
     "movei #-32,r2 | sh r2,r3 | END"},
    {"quick-operand", "moveq #9,r2 | ror r2,r3 | addc r5,r4 | END",
     "moveq #0,r2 | ror r2,r3 | END"},
    {"merge-steps", "addq #16,r2 | addqt #16,r2 | END", "addq #16,r2 | addqt #17,r2 | END"},
    {"merge-steps", "subq #1,r2 | subq #2,r2 | END", "subq #1,r2 | subq #2,r2 | addc r3,r4 | END"},
    {"merge-steps", "addq #5,r2 | subq #2,r2 | END", "addq #5,r2 | add r2,r3 | subq #2,r2 | END"},
    {"merge-steps", "subq #5,r2 | addq #2,r2 | END", "subq #5,r2 | addq #2,r3 | END"},
    {"merge-shifts", "shlq #15,r2 | shlq #16,r2 | END", "shlq #16,r2 | shlq #16,r2 | END"},
    {"merge-shifts", "shrq #1,r2 | shrq #2,r2 | END", "shrq #1,r2 | shrq #2,r2 | addc r3,r4 | END"},
    {"merge-shifts", "sharq #1,r2 | sharq #2,r2 | END", "sharq #1,r2 | shrq #2,r2 | END"},
    {"merge-shifts", "rorq #20,r2 | rorq #20,r2 | END", "rorq #20,r2 | shrq #20,r2 | END"},
    {"shift-for-product", "shrq #17,r3 | moveq #8,r2 | mult r2,r3 | END",
     "shrq #15,r3 | moveq #8,r2 | mult r2,r3 | END"},
    {"shift-for-product", "sharq #16,r3 | moveq #8,r2 | imult r2,r3 | END",
     "sharq #15,r3 | moveq #8,r2 | imult r2,r3 | END"},
    {"shift-for-quotient", DIVIDE("0") "END", DIVIDE("1") "END"},
    {"shift-for-quotient", DIVIDE("2") "END",
     SET_DIVCTRL("0") "moveq #8,r2 | div r2,r3 | add r3,r6 | END"},
    {"shift-for-quotient", "movei #1000,r3 | " DIVIDE("0") "END",
     "movei #1000,r3 | moveq #8,r2 | div r2,r3 | add r3,r6 | END"},
    {"shift-for-quotient", DIVIDE("0") "div r3,r5 | or r5,r5 | load (r1),r4 | END",
     DIVIDE("0") "load (r1),r4 | END"},
    {"shift-for-quotient", DIVIDE("0") "div r3,r5 | or r5,r5 | jump (r9) | nop",
     DIVIDE("0") "jump (r9) | nop"},
    {"needless-extension", "sharq #24,r3 | shlq #16,r3 | sharq #16,r3 | END",
     "sharq #15,r3 | shlq #16,r3 | sharq #16,r3 | END"},
    {"needless-extension", "shrq #24,r3 | shlq #24,r3 | shrq #24,r3 | END",
     "shrq #23,r3 | shlq #24,r3 | shrq #24,r3 | END"},
    {"needless-extension", "shrq #27,r3 | moveq #31,r2 | and r2,r3 | END",
     "shrq #26,r3 | moveq #31,r2 | and r2,r3 | END"},
    {"needless-extension", "shlq #16,r3 | sharq #16,r3 | imult r2,r3 | END",
     "shlq #17,r3 | sharq #17,r3 | imult r2,r3 | END"},
    {"needless-extension", "shlq #16,r3 | shrq #16,r3 | mult r2,r3 | END",
     "shlq #16,r3 | shrq #16,r3 | mult r3,r3 | END"},
    {"fold-constant", "movei #$1234,r2 | bset #16,r2 | END",
     "movei #$1234,r2 | bset #16,r2 | STOP"},
    {"fold-constant", "movei #$1234,r2 | addq #8,r2 | END",
     "movei #$1234,r2 | add r2,r3 | addq #8,r2 | END"},
    {"zero-operand", "moveq #0,r2 | store r2,(r5) | add r3,r2 | END",
     "moveq #0,r2 | add r3,r2 | addc r4,r5 | END"},
    {"zero-operand", "moveq #0,r2 | not r3 | sub r2,r3 | END",
     "moveq #0,r2 | not r3 | sub r3,r2 | END"},
};

const size_t rule_case_count = COUNT_OF(rule_cases);

static int level_of(const char *name)
{
    for (int rule = 0; rule < RULE_COUNT; rule++)
        if (strcmp(rule_name((Rule)rule), name) == 0)
            return rule_level((Rule)rule);
    fail_msg("there is no rule %s", name);
    return 0;
}

OptOptions rule_case_options(const char *rule)
{
    OptOptions options = trial_options(level_of(rule));
    /* With room, a rewrite that takes a word is not kept out by the layout. */
    options.max_size = options.level > 1 ? trial_options(3).max_size : 0;
    return options;
}
