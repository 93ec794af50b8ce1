/* Code that has not changed must never be refused, however senseless it is; and a proof that is
 * out of reach must end in a refusal. */
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/random_program.h"
#include "support/rewrite.h"

enum { PROGRAMS = 300, LABELS = 6, PER_LABEL = 4, REGISTERS = 4 };

/* A second block that does change, so that the proof cannot be skipped. */
#define CHANGE "| .dsp | .org $F1B000 | -not r1 | not r2 | +not r1 | cmp r0,r1"

static const char *any_statement(Arena *arena, Dice *dice, unsigned label)
{
    static const char *const addresses[] = {"FLAGS", "CTRL", "REMAIN", "$F03020", "$F03C00", "1"};
    static const char *const conditions[] = {"t", "eq", "cs", "hi"};
    unsigned a = dice_roll(dice, REGISTERS), b = dice_roll(dice, REGISTERS);
    unsigned other = dice_roll(dice, LABELS);
    switch (dice_roll(dice, 12)) {
    case 0:
        return arena_printf(arena, "movei #x%u+%u,r%u", other, 2 * b / 3 * 2, a);
    case 1:
        return arena_printf(arena, "movei #%s,r%u", addresses[other], a);
    case 2:
        return arena_printf(arena, "jump %s,(r%u)", conditions[b], a);
    case 3:
        return arena_printf(arena, "jr %s,x%u", conditions[b],
                            label + (label + 1 < LABELS) * (a % 2));
    case 4:
        return arena_printf(arena, "load (r%u),r%u", a, b);
    case 5:
        return arena_printf(arena, "store r%u,(r%u)", a, b);
    case 6:
        return arena_printf(arena, "move pc,r%u", a);
    case 7:
        return arena_printf(arena, "addq #%u,r%u", 2 + 2 * b, a);
    case 8:
        return arena_printf(arena, "sub r%u,r%u", a, b);
    case 9:
        return a ? "nop" : arena_printf(arena, "dc.l x%u", other);
    default: /* any opcode at all */
        return arena_printf(arena, "dc.w %u", (unsigned)dice_roll(dice, 64) << 10 | a << 5 | b);
    }
}

static void unchanged_code_is_never_refused(void **state)
{
    (void)state;
    const char *scale = getenv("JAGAS_MUTANTS");
    for (uint64_t seed = 0; seed < PROGRAMS * (scale ? strtoul(scale, NULL, 10) : 1); seed++) {
        Arena arena = {0};
        Dice dice = {seed};
        const char *text = "nop";
        for (unsigned label = 0; label < LABELS; label++) {
            text = arena_printf(&arena, "%s | x%u:", text, label);
            for (int n = 0; n < PER_LABEL; n++)
                text = arena_printf(&arena, "%s | %s", text, any_statement(&arena, &dice, label));
        }
        assert_proven(LEVEL_2, arena_printf(&arena, "%s" CHANGE, text));
        arena_free(&arena);
    }
}

/* Ten times a full local RAM. */
static void long_programs_are_proven(void **state)
{
    (void)state;
#define SWAP "-not r1 | not r2 | +not r1 |"
    assert_proven(LEVEL_2, SWAP ".rept 10000 | rorq #1,r1 | xor r1,r2 | .endr | stop");
    assert_proven(LEVEL_2, "movei #f,r20 | .rept 2000 | move pc,r30 | jump (r20) | addqt #6,r30 |"
                           ".endr | stop | dc.w 0 | f: |" SWAP
                           "cmp r1,r2 | jump eq,(r30) | nop | not r3 | jump (r30) | nop");
#undef SWAP
}

static void assert_too_hard(const char *patch)
{
    Arena arena = {0};
    Rewrite rewrite =
        rewrite_assemble(&arena, LEVEL_2, arena_printf(&arena, "%s | pad" CHANGE, patch));
    Verdict verdict =
        check_close(check_open(&arena, rewrite.before, &rewrite.options), rewrite.after);
    assert_int_equal(verdict.refusals.count, 1);
    assert_non_null(strstr(verdict.refusals.at[0].reason, "too m"));
    assert_int_equal(rewrite.before->items.at[verdict.refusals.at[0].item].block, 0);
    arena_free(&arena);
}

/* A pointer is handed through 100 cells, each of which takes another survey to find. */
static void one_hard_origin_costs_the_others_nothing(void **state)
{
    (void)state;
    assert_too_hard(
        "movei #FLAGS,r1 | movei #$F03800,r2 | .rept 100 | store r1,(r2) | load (r2),r1 |"
        "addq #4,r2 | .endr | -not r5 | not r6 | +not r5 | cmp r0,r5 | stop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_code_is_never_refused),
        cmocka_unit_test(long_programs_are_proven),
        cmocka_unit_test(one_hard_origin_costs_the_others_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
