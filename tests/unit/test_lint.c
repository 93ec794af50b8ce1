/* --lint, --timeline and --explain, as a user sees them. */
#include <stdlib.h>
#include <string.h>

#include "lint/findings.h"
#include "support/harness.h"

#define GPU " .gpu\n .org $F03000\n"

static const char looping[] = GPU "start: moveq #9,r5\n"
                                  "top: add r2,r3 ; uses the last quotient\n"
                                  " move r4,r2\n"
                                  " div r1,r2\n"
                                  " subq #1,r5\n"
                                  " jr ne,top\n"
                                  " nop\n"
                                  " jump (r28)\n"
                                  " nop\n";

static Sandbox *lint(void **state, const char *options, const char *text, int status)
{
    Sandbox *box = *state;
    sandbox_write(box, "a.s", text);
    assert_int_equal(sandbox_run(box, "%s a.s", options), status);
    return box;
}

static unsigned count_of(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void assert_fits_a_terminal(const char *text)
{
    for (size_t length; *text; text += length + 1) {
        length = strcspn(text, "\n");
        if (length > 80 || memchr(text, '\033', length))
            fail_msg("unfit line: %.*s", (int)length, text);
    }
}

static void lists_stalls_loops_and_jumps(void **state)
{
    Sandbox *box = lint(state, "--lint", looping, 0);
    assert_contains(box->out, "GPU RAM  18 bytes used, 4078 free");
    assert_contains(box->out, "loop: 20 cycles an iteration, 14 stalled");
    assert_contains(box->out, "add r2,r3 ; uses the last quotient");
    assert_contains(box->out, "^ looping, 12 divide: r2 from div, line 6");
    assert_contains(box->out, "^ flags: subq, line 7");
    assert_contains(box->out, "not taken: 2");
    assert_contains(box->out, "--opt ");
    assert_string_equal(box->err, "");
    assert_null(sandbox_read(box, "a.o", NULL));
}

static void parts_can_be_left_out(void **state)
{
    Sandbox *box = lint(state, "--lint=summary --no-opt-estimate", looping, 0);
    assert_contains(box->out, "loop top");
    assert_null(strstr(box->out, "--opt"));
    assert_null(strstr(box->out, "F03000"));
    assert_string_equal(lint(state, "--lint=hazards", looping, 0)->out, "");
    lint(state, "--lint=other", looping, 2);
    lint(state, "--all-hazards", looping, 2);
}

static void says_what_opt_would_save(void **state)
{
    Sandbox *box =
        lint(state, "--lint=summary", GPU "top: addqt #1,r4\n subq #1,r5\n jr ne,top\n nop\n", 0);
    assert_contains(box->out, "       8       7       4  jump          a.s:3: loop top\n");
    assert_contains(lint(state, "--lint=summary", GPU " add r1,r2\n", 0)->out, "would not lower");
}

static void with_opt_it_times_the_optimized_code(void **state)
{
    Sandbox *box = lint(state, "--lint --opt --json",
                        GPU " add r1,r2\n add r2,r3\n addqt #1,r4\n jump (r9)\n nop\n", 0);
    assert_contains(box->out, "\"original\": {\"cycles\": 6,");
    assert_null(strstr(box->out, "\"totals\": {\"cycles\": 6,"));
}

static void a_rewritten_instruction_is_shown_as_it_now_is(void **state)
{
    const char *source = GPU "n .equr r4\n movei #7,n ; seven\n jump (r9)\n nop\n";
    assert_contains(lint(state, "--lint --opt", source, 0)->out, "moveq #7,n ; seven");
    assert_contains(lint(state, "--run --entry=$F03000 --profile --opt", source, 0)->out,
                    "moveq #7,n");
}

static void draws_a_timeline(void **state)
{
    Sandbox *box = lint(state, "--lint --timeline", looping, 0);
    assert_contains(box->out, "add r2,r3              dddddddddddd#\n");
    assert_contains(box->out, "f  flags: needs the flags");
}

static void leads_back_through_macros_and_includes(void **state)
{
    sandbox_write(*state, "m.inc", " .macro twice r\n add \\r,\\r\n add \\r,\\r\n .endm\n");
    const char *source = " .include \"m.inc\"\n" GPU " twice r1\n nop\n";
    Sandbox *box = lint(state, "--lint", source, 0);
    assert_contains(box->out, "-- m.inc, in macro twice from a.s:4\n");
    assert_contains(box->out, "-- a.s\n");
    assert_contains(
        lint(state, "--lint --json", source, 0)->out,
        "\"via\": [{\"kind\": \"macro\", \"macro\": \"twice\", \"file\": \"a.s\", \"line\": 4}]");
}

static void a_culprit_in_a_macro_names_its_call(void **state)
{
    const char *source = " .macro half r\n div r9,\\r\n .endm\n" GPU " half r1\n add r1,r2\n";
    assert_contains(lint(state, "--lint", source, 0)->out, "r1 from div, line 2 in half at line 6");
}

static void loops_of_one_name_are_told_apart(void **state)
{
    const char *source = " .macro wait\n.w\\~: subq #1,r1\n jr ne,.w\\~\n nop\n .endm\n" GPU
                         "a_routine_with_a_long_name: nop\n.row: subq #1,r5\n jr ne,.row\n nop\n"
                         "fill: nop\n.row: subq #1,r5\n jr ne,.row\n nop\n wait\n";
    Sandbox *box = lint(state, "--lint=summary", source, 0);
    assert_contains(box->out, "a_routine_with_a_long_name.row\n");
    assert_contains(box->out, "loop fill.row\n");
    assert_contains(box->out, "a.s:2 in wait at line 16");
}

static void a_row_of_like_stalls_is_explained_once(void **state)
{
    Sandbox *box = lint(state, "--lint",
                        GPU " load (r14+9),r1\n load (r14+10),r2\n"
                            " load (r14+11),r3\n load (r14+12),r4\n",
                        0);
    assert_int_equal(count_of(box->out, "^ memory-busy"), 1);
    assert_contains(box->out, "likewise the next 2");
    assert_contains(box->out, "9  memory-busy   a.s:4: load (r14+10),r2 and the next 2");
}

static void a_profile_decides_the_ranking(void **state)
{
    const char *source = GPU "cold: div r1,r2\n subq #1,r2\n jr ne,cold\n nop\n"
                             "hot: subq #1,r5\n jr ne,hot\n nop\n jump (r9)\n nop\n";
    const char *out = lint(state, "--lint=summary", source, 0)->out;
    assert_true(strstr(out, "loop cold") < strstr(out, "loop hot"));
    Arena *arena = &((Sandbox *)*state)->arena;
    const char *trace = "F03000: div\nF03002: subq\nF03004: jr\nF03006: nop\n";
    for (int pass = 0; pass < 50; pass++)
        trace = arena_printf(arena, "%sF03008: subq\nF0300A: jr\nF0300C: nop\n", trace);
    sandbox_write(*state, "t.txt", trace);
    out = lint(state, "--lint=summary --profile-from=t.txt", source, 0)->out;
    assert_contains(out, "%       7       7       4  jump          a.s:7: loop hot");
    assert_true(strstr(out, "loop hot") < strstr(out, "loop cold"));
    assert_contains(lint(state, "--lint --json --profile-from=t.txt", source, 0)->out,
                    "\"profile\": [");
}

static void registers_have_the_names_of_the_source(void **state)
{
    const char *source = GPU "x .equr r17\n div r1,x\n moveq #0,x\n add x,r2\n .equrundef x\n"
                             "x .equr r3\n add r17,r17\n add r17,x\n";
    Sandbox *box = lint(state, "--lint", source, 0);
    assert_contains(box->out, "^ divide: x from div");
    assert_contains(box->out, "^ alu-result: r17 from add");
    assert_contains(box->err, "will overwrite x after");
}

/* The gain that the note names is the one that its hints then give. */
static void a_promise_is_suggested_with_its_gain(void **state)
{
    static const char loop[] =
        GPU "from .equr r6\n%stop: load (from),r3\n div r9,r3\n store r3,(r7)\n"
            " addq #4,from\n addq #4,r7\n load (from),r4\n mult r4,r4\n"
            " shrq #3,r4\n addq #3,r4\n shrq #3,r4\n add r4,r10\n"
            " subq #1,r5\n jr ne,top\n nop\n jump (r20)\n nop\n";
    Arena *arena = &((Sandbox *)*state)->arena;
    Sandbox *box = lint(state, "--lint=summary", arena_printf(arena, loop, ""), 0);
    assert_contains(box->err, "`; jagas: local from,r7`, `; jagas: noalias from,r7`\n");
    const char *note = strstr(box->err, "would let --opt bring loop top from ");
    assert_non_null(note);
    long promised = strtol(strstr(note, " to ") + strlen(" to "), NULL, 10);

    const char *hinted =
        arena_printf(arena, loop, "; jagas: local from,r7\n; jagas: noalias from,r7\n");
    assert_contains(lint(state, "--lint --opt", hinted, 0)->out,
                    arena_printf(arena, "loop: %ld cycles", promised));
    assert_null(strstr(lint(state, "--lint", hinted, 0)->err, "local from"));
}

static void any_source_fits_80_columns(void **state)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    const char *name = arena_printf(arena, "l%0120d", 0);
    const char *source =
        arena_printf(arena,
                     GPU " movei #$4000,r1\n%s:: load (r1),r2 ; \033[2J %s\n add r2,r3\n"
                         " jr ne,%s\n div r3,r4\n",
                     name, name, name);
    assert_fits_a_terminal(lint(state, "--lint --bus=250,250,250", source, 0)->out);
    assert_fits_a_terminal(lint(state, "--timeline --bus=250,250,250", source, 0)->out);
}

static void a_hazard_points_at_both_instructions(void **state)
{
    const char *source = GPU " div r1,r2\n moveq #0,r2\n";
    Sandbox *box = lint(state, "--lint", source, 0);
    assert_contains(box->err, "a.s:4:2: warning: certain: an earlier div will overwrite r2");
    assert_contains(box->err, "a.s:3:2: note: the div just before");
    assert_contains(box->err, "fix: ");
    assert_contains(box->out, "hazards  1 certain, 0 possible: a.s:4 [waw-pending]");
    lint(state, "--lint --werror", source, 1);
    assert_string_equal(lint(state, "", source, 0)->err, "");
}

static void repeats_and_folklore_are_held_back(void **state)
{
    const char *source = GPU " .rept 8\n load (r1),r2\n nop\n moveq #0,r2\n .endr\n"
                             "row: pack r3\n jr eq,row\n nop\n";
    Sandbox *box = lint(state, "--lint", source, 0);
    assert_int_equal(count_of(box->err, "warning: possible: an earlier load"), 1);
    assert_null(strstr(box->err, "flags-undefined"));
    assert_contains(lint(state, "--lint --all-hazards", source, 0)->err, "[flags-undefined]");
    assert_int_equal(
        count_of(lint(state, "--lint --json", source, 0)->out, "\"id\": \"waw-pending\""), 8);
}

static void one_pair_and_one_fix_are_shown_once(void **state)
{
    const char *source = GPU " store r1,(r2)\n mmult r8,r3\n nop\n store r1,(r2)\n mmult r8,r4\n";
    Sandbox *box = lint(state, "--lint=hazards", source, 0);
    assert_int_equal(count_of(box->err, "warning: "), 2);
    assert_int_equal(count_of(box->err, "fix: "), 1);
    assert_contains(box->err, "2 of this kind, at the places above");
    assert_int_equal(count_of(lint(state, "--lint --all-hazards", source, 0)->err, "warning: "), 4);
}

static void a_store_that_is_listed_as_waiting_is_not_called_unguarded(void **state)
{
    const char *source = GPU " movei #$4000,r8\n div r1,r4\n load (r8),r5\n store r4,(r14+9)\n";
    Sandbox *box = lint(state, "--lint", source, 0);
    assert_contains(box->out, "^ bus-busy");
    assert_contains(box->err, "stores r4 before the div ends, if the wait for the bus is short");
}

static void a_broken_budget_fails_the_build(void **state)
{
    Sandbox *box = lint(state, "--lint=hazards -o a.o",
                        GPU "; jagas: budget 6\ntop: subq #1,r5\n jr ne,top\n nop\n", 1);
    assert_contains(box->err,
                    "error: an iteration of this loop takes 7 cycles, and its budget is 6");
    assert_null(sandbox_read(box, "a.o", NULL));
}

static void a_misspelt_allow_is_a_warning(void **state)
{
    assert_contains(lint(state, "--lint", GPU " nop ; jagas: allow waw\n", 0)->err,
                    "no diagnostic is called 'waw'");
}

static void json_lists_the_errors_of_a_faulty_source(void **state)
{
    Sandbox *box = lint(state, "--lint --json", GPU " jr far\n ds.w 16\nfar: mirror r1\n", 1);
    assert_contains(box->out,
                    "\"id\": \"jr-range\", \"severity\": \"error\", \"certainty\": \"certain\"");
    assert_contains(box->out, "\"id\": \"wrong-chip-opcode\"");
    assert_contains(box->out, "\"instructions\": []");
}

static void every_id_is_explained(void **state)
{
    Sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "--explain list"), 0);
    const char *list = box->out;
    for (unsigned i = 0; i < FINDING_COUNT + STALL_CAUSE_COUNT; i++) {
        const char *id = i < FINDING_COUNT ? hazard_catalogue[i].name
                                           : stall_name((StallCause)(i - FINDING_COUNT));
        assert_contains(list, id);
        assert_int_equal(sandbox_run(box, "--explain %s", id), 0);
        assert_contains(box->out, "Evidence");
        assert_fits_a_terminal(box->out);
    }
    assert_int_equal(sandbox_run(box, "--explain=Indexed-Store"), 0);
    assert_int_equal(count_of(box->out, "Evidence"), 2);
    static const char *const others[] = {"code-as-data",  "fill-slot",    "small-movei",   "syntax",
                                         "unset-pointer", "memory-order", "unseen-handler"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_contains(list, others[i]);
        assert_int_equal(sandbox_run(box, "--explain %s", others[i]), 0);
    }
    assert_int_equal(sandbox_run(box, "--explain nothing"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(lists_stalls_loops_and_jumps),
        SANDBOX_TEST(parts_can_be_left_out),
        SANDBOX_TEST(says_what_opt_would_save),
        SANDBOX_TEST(with_opt_it_times_the_optimized_code),
        SANDBOX_TEST(a_rewritten_instruction_is_shown_as_it_now_is),
        SANDBOX_TEST(draws_a_timeline),
        SANDBOX_TEST(leads_back_through_macros_and_includes),
        SANDBOX_TEST(a_culprit_in_a_macro_names_its_call),
        SANDBOX_TEST(loops_of_one_name_are_told_apart),
        SANDBOX_TEST(a_row_of_like_stalls_is_explained_once),
        SANDBOX_TEST(a_profile_decides_the_ranking),
        SANDBOX_TEST(registers_have_the_names_of_the_source),
        SANDBOX_TEST(a_promise_is_suggested_with_its_gain),
        SANDBOX_TEST(any_source_fits_80_columns),
        SANDBOX_TEST(a_hazard_points_at_both_instructions),
        SANDBOX_TEST(repeats_and_folklore_are_held_back),
        SANDBOX_TEST(one_pair_and_one_fix_are_shown_once),
        SANDBOX_TEST(a_store_that_is_listed_as_waiting_is_not_called_unguarded),
        SANDBOX_TEST(a_broken_budget_fails_the_build),
        SANDBOX_TEST(a_misspelt_allow_is_a_warning),
        SANDBOX_TEST(json_lists_the_errors_of_a_faulty_source),
        SANDBOX_TEST(every_id_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
