/* Runs the cases of tests/lint.
 *
 * A case starts with ";;; ID/NAME", and is GPU code at the base of local RAM unless its first line
 * is a directive. Exactly the lines that hold ";! " must have a finding of that id, with the
 * certainty written there. Under the id "stalls" they must have those stalls instead, each as its
 * cycles, cause, register, and the lines from there to its culprit. */
#include <string.h>

#include "lint/findings.h"
#include "recover/recover.h"
#include "support/harness.h"

static const char prelude[] = "G_FLAGS = $F02100\nG_MTXC = $F02104\nG_MTXA = $F02108\n"
                              "G_PC = $F02110\nG_CTRL = $F02114\nG_HIDATA = $F02118\n"
                              "G_REMAIN = $F0211C\nD_MTXC = $F1A104\nD_MTXA = $F1A108\n"
                              "G_DIVCTRL = $F0211C\nD_FLAGS = $F1A100\nD_MOD = $F1A118\n"
                              "D_CTRL = $F1A114\nLOCAL = $F03800\nMAIN = $4000\n"
                              " .macro nops count\n .rept \\count\n nop\n .endr\n .endm\n"
                              " .macro halt ctrl\n movei #\\ctrl,r28\n moveq #0,r29\n"
                              " store r29,(r28)\n nop\n nop\n .endm\n"
                              " .macro enable bits\n movei #LOCAL,r31\n movei #G_FLAGS,r10\n"
                              " movei #\\bits,r11\n store r11,(r10)\n nop\n nop\n .endm\n"
                              " .macro resume\n movei #G_FLAGS,r30\n load (r30),r26\n bclr #3,r26\n"
                              " load (r31),r25\n addq #2,r25\n addq #4,r31\n jump (r25)\n"
                              " store r26,(r30)\n .endm\n";

static const char marker[] = ";! ";

static uint32_t count_lines(const char *text)
{
    uint32_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static uint32_t outer_line(const Location *where)
{
    while (where->parent)
        where = where->parent;
    return where->line;
}

static void note_findings(Arena *arena, const Cycles *cycles, const char *id, const char **found)
{
    static const char *const certainties[] = {"unconfirmed", "possible", "certain"};
    assert_int_not_equal(finding_named(id), FINDING_COUNT);
    Findings findings = findings_collect(arena, cycles, NULL);
    VEC_EACH(const Finding, finding, findings)
        if (finding->id == finding_named(id))
            found[outer_line(&finding->diagnostic.where)] = certainties[finding->certainty];
}

static void note_stalls(Arena *arena, const Cycles *cycles, const char **found)
{
    const Item *items = cycles->program->items.at;
    VEC_EACH(const TimedInsn, timed, cycles->insns) {
        uint32_t line = outer_line(&items[timed->item].where);
        for (unsigned i = 0; i < timed->count; i++) {
            const Stall *stall = &timed->stalls[i];
            assert_int_not_equal(stall->culprit, NO_INDEX);
            found[line] = arena_printf(
                arena, "%s%s%u %s%s %d", i ? found[line] : "", i ? ", " : "", stall->cycles,
                stall_name((StallCause)stall->cause),
                stall->reg == NO_REGISTER ? "" : arena_printf(arena, " r%u", stall->reg),
                (int)outer_line(&items[stall->culprit].where) - (int)line);
        }
    }
}

/* Takes the markers out, since a hint runs to the end of its line. */
static const char **cut_markers(Arena *arena, char *source, uint32_t lines)
{
    const char **expected = ARENA_NEW(arena, const char *, lines + 1);
    for (char *at = source; (at = strstr(at, marker));) {
        size_t length = strcspn(at, "\r\n");
        expected[lines + 1 - count_lines(at)] =
            arena_string(arena, at + strlen(marker), length - strlen(marker));
        memset(at, ' ', length);
    }
    return expected;
}

static unsigned count_mismatches(Arena *arena, const char *text)
{
    const char *name = arena_string(arena, text, strcspn(text, "\r\n"));
    const char *id = arena_string(arena, name, strcspn(name, "/")), *body = strchr(text, '\n') + 1;
    char *source = arena_printf(arena, "%s%s%s", prelude,
                                body[1] == '.' ? "" : " .gpu\n .org $F03000\n", body);
    uint32_t lines = count_lines(source), first = lines - count_lines(body);
    const char **expected = cut_markers(arena, source, lines);
    const char **found = ARENA_NEW(arena, const char *, lines + 1);

    TestSource *test = test_source(arena, "");
    test->options.lint_follows = true;
    files_add(&test->files, "case.s", source, strlen(source));
    test->options.arguments.count = 0;
    VEC_PUSH(arena, test->options.arguments, (AsmArgument){ARGUMENT_SOURCE, "case.s"});
    const Assembly *assembly = assemble(arena, &test->options, &test->files, &test->diagnostics);
    if (assembly->failed)
        fail_msg("%s: %s", name, test->diagnostics.list.at[0].message);
    const Cycles *cycles =
        cycles_of(arena, recover_graph(arena, assembly->program, NULL), bus_quiet);
    if (!strcmp(id, "stalls"))
        note_stalls(arena, cycles, found);
    else
        note_findings(arena, cycles, id, found);

    unsigned mismatches = 0;
    for (uint32_t line = 1; line <= lines; line++) {
        const char *want = expected[line] ? expected[line] : "nothing";
        const char *got = found[line] ? found[line] : "nothing";
        if (strcmp(want, got) != 0) {
            print_error("%s, line %u: %s, not %s\n", name, (unsigned)(line - first), got, want);
            mismatches++;
        }
    }
    return mismatches;
}

static void run_cases(void **state)
{
    static const char opening[] = "\n;;; ";
    Arena arena = {0};
    Files files = {.arena = &arena};
    const SourceFile *file =
        files_read(&files, arena_printf(&arena, "%s/tests/lint/%s", PROJECT_DIR, (char *)*state));
    assert_non_null(file);
    unsigned cases = 0, mismatches = 0;
    for (const char *at = strstr(file->bytes, opening); at; cases++) {
        const char *start = at + strlen(opening);
        at = strstr(start, opening);
        Arena scratch = {0};
        size_t length = at ? (size_t)(at - start) : strlen(start);
        mismatches += count_mismatches(&scratch, arena_string(&scratch, start, length));
        arena_free(&scratch);
    }
    arena_free(&arena);
    assert_true(cases > 0);
    assert_int_equal(mismatches, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"stalls", run_cases, NULL, NULL, "stalls.cases"},
        {"hazards", run_cases, NULL, NULL, "hazards.cases"},
        {"flow-hazards", run_cases, NULL, NULL, "flow-hazards.cases"},
        {"distances", run_cases, NULL, NULL, "distances.cases"},
        {"bus", run_cases, NULL, NULL, "bus.cases"},
        {"advice", run_cases, NULL, NULL, "advice.cases"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
