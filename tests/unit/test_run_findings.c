/* Each hazard and fault that a run can meet, beside a version in which it meets none. */
#include <string.h>

#include "sim/sim.h"
#include "timing/programs.h"

/* `between` is put in place of the %s, to make the text right. */
typedef struct Case {
    const char *id, *text, *between;
} Case;

#define NOPS3 " nop\n nop\n nop\n"
#define ON_GPU(text) GPU " movei #$4000,r10\n movei #$F02100,r14\n moveq #9,r1\n" text HALT
#define ON_DSP(text) DSP " movei #$4000,r10\n movei #$F1A100,r14\n moveq #9,r1\n" text DSP_HALT
#define MATRIX " moveq #3,r2\n movei #$F02104,r3\n store r2,(r3)\n" NOPS3
#define POLL "wait: load (r15+14),r0\n btst #0,r0\n jr eq,wait\n nop\n"

static const Case cases[] = {
    {"waw-pending", ON_GPU(" load (r10),r2\n%s moveq #0,r2\n"), " or r2,r2\n nop\n"},
    {"quotient-late",
     ON_GPU(" load (r10),r3\n or r3,r3\n div r1,r2\n nop\n nop\n nop\n load (r10),r3\n%s shlq "
            "#2,r2\n"),
     " or r2,r2\n"},
    {"dsp-external-write", ON_DSP(" store r1,(r10)\n .rept 24\n nop\n .endr\n%s store r1,(r10)\n"),
     " load (r10),r2\n or r2,r2\n"},
    {"control-store", ON_GPU(" movei #$F0211C,r3\n store r1,(r3)\n%s div r1,r2\n"), " nop\n nop\n"},
    {"control-store", ON_DSP(" store r1,(r14+6)\n nop\n%s addqmod #1,r2\n"), " nop\n"},
    {"flags-store", ON_GPU(" movei #$4000,r2\n store r2,(r14)\n nop\n%s moveq #0,r2\n"), " nop\n"},
    {"mmult-queue", ON_GPU(MATRIX " load (r3),r4\n nop\n nop\n%s mmult r4,r9\n"), " nop\n"},
    {"mmult-operands", ON_GPU("%s nop\n mmult r4,r9\n"), MATRIX},
    {"mmult-movei", WITH_HANDLER("") MATRIX " mmult r4,r9\n%s" HALT, " nop\n"},
    {"slot-indexed-irq",
     WITH_HANDLER("") " movei #$F03800,r14\n jr next\n%s store r1,(r14+1)\nnext:\n" HALT, " nop\n"},
    {"irq-disable",
     WITH_HANDLER("") " moveq #0,r2\n store r2,(r1)\n nop\n nop\n%s load (r1),r2\n" HALT, " nop\n"},
    {"irq-registers",
     WITH_HANDLER("") " moveq #1,r30\n .rept 150\n nop\n .endr\n%s move r30,r2\n" HALT,
     " moveq #1,r30\n"},
    {"mac-sequence", ON_GPU(" imultn r1,r1\n%s nop\n"), " resmac r2\n"},
    {"flags-undefined", ON_GPU(" and r1,r1\n%s addc r1,r2\n"), " cmpq #0,r1\n"},
    {"sat32s-stale", ON_DSP(" movei #-1,r2\n imult r2,r1\n moveq #5,r3\n%s sat32s r3\n"),
     " move r1,r3\n"},
    {"hidata", ON_GPU(" store r1,(r14+6)\n load (r10),r2\n or r2,r2\n%s storep r1,(r10)\n"),
     " store r1,(r14+6)\n"},
    {"hidata", ON_GPU(" loadp (r10),r2\n%s load (r14+6),r3\n"), " or r2,r2\n"},
    {"misaligned-access", ON_GPU(" addq #2,r10\n%s load (r10),r2\n"), " addq #2,r10\n"},
    {"local-narrow-access", ON_GPU(" movei #$F03800,r2\n%s storew r1,(r2)\n"), " move r10,r2\n"},
    {"dmaen", ON_GPU(" movei #$8000,r2\n%s store r2,(r14)\n nop\n nop\n"), " moveq #0,r2\n"},
    {"control-registers", ON_GPU(" movei #$F02110,r2\n%s load (r2),r3\n"), " addq #4,r2\n"},
    {"zero-divisor", ON_GPU(" moveq #0,r2\n%s div r2,r1\n"), " load (r10),r2\n"},
    {"sat8-middle-byte", ON_GPU(" movei #$10008,r2\n%s sat8 r2\n"), " sat16 r2\n"},
    {"unset-pointer", ON_GPU("%s addq #4,r7\n store r7,(r10)\n load (r10),r8\n load (r8),r2\n"),
     " move r10,r7\n"},
    {"no-memory", ON_GPU(" movei #$F04000,r2\n%s store r1,(r2)\n"), " subq #4,r2\n"},
    {"no-memory", ON_GPU(" movei #$802000,r2\n%s store r1,(r2)\n"), " bclr #23,r2\n"},
    {"store-to-code", GPU "top: movei #$F03000,r2\n%s store r2,(r2)\n" HALT, " movei #top,r2\n"},
    {"wave-rom", ON_DSP(" movei #$F1D000,r2\n%s load (r2),r3\n"), " subq #4,r2\n"},
    {"blitter-busy",
     ON_GPU(" movei #$F02200,r15\n movei #$10400,r2\n store r2,(r15+15)\n store r2,(r15+14)\n%s "
            "store r1,(r15+3)\n"),
     POLL},
    {"endless-poll", ON_GPU("%swait: load (r10),r2\n cmpq #0,r2\n jr eq,wait\n nop\n"),
     " store r1,(r10)\n"},
};

static const char *ids_met(Arena *arena, const Case *example, const char *between)
{
    const char *mark = strstr(example->text, "%s");
    const Program *program =
        test_program(arena, arena_printf(arena, "%.*s%s%s", (int)(mark - example->text),
                                         example->text, between, mark + 2));
    SimOptions options = {.masters = {.blitter = true}, .periods = {[1] = 120}};
    SimResult result = sim_run(machine_for_block(arena, program, 0), &options);
    const char *ids = "";
    VEC_EACH(const SimFinding, finding, result.findings.list)
        ids = arena_printf(arena, "%s%s", ids, hazard_catalogue[finding->id].name);
    return ids;
}

static void each_is_met_once_and_only_when_it_is_there(void **state)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    for (const Case *example = cases; example < cases + COUNT_OF(cases); example++) {
        const char *wrong = ids_met(arena, example, ""),
                   *right = ids_met(arena, example, example->between);
        if (strcmp(wrong, example->id) != 0 || *right)
            fail_msg("%s: the wrong version meets '%s', and the right one '%s'", example->id, wrong,
                     right);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(each_is_met_once_and_only_when_it_is_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
