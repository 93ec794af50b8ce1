/* --diff, --against and --graph. */
#include <stdlib.h>
#include <string.h>

#include "diff/diff.h"
#include "support/harness.h"
#include "support/identity.h"
#include "support/random_program.h"
#include "support/shuffle.h"
#include "term/text.h"

#define ORIGIN "\t.gpu\n\t.org\t$F03000\n"
#define STOP "\tmovei\t#$F02114,r30\n\tmoveq\t#0,r29\n\tstore\tr29,(r30)\n\tnop\n\tnop\n"
#define LEAVE "\tjump\t(r28)\n\tnop\n"
#define TWO_CHAINS "\tadd\tr1,sum\t; keep me\n\tadd\tsum,r3\n\tadd\tr4,r5\n\tadd\tr5,r6\n"

static const char chains[] = ORIGIN "sum\t.equr\tr2\nstart::\n" TWO_CHAINS "\tnop\n" LEAVE;

static void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_msg("'%s' is in:\n%s", part, text);
}

static size_t longest_line(const char *text)
{
    size_t longest = 0;
    for (size_t length; *text; text += length + (text[length] != 0)) {
        length = strcspn(text, "\n");
        longest = length > longest ? length : longest;
    }
    return longest;
}

static const char *run_on(Sandbox *sandbox, const char *options, const char *source)
{
    sandbox_write(sandbox, "a.s", source);
    assert_int_equal(sandbox_run(sandbox, "%s a.s", options), 0);
    return sandbox->out;
}

/* The diff of a source and a plan that the test has made. */
static const Diff *diff_of(Arena *arena, TestSource *source, const Plan *plan,
                           const LoopBound *loop)
{
    Optimized *optimized = ARENA_NEW(arena, Optimized, 1);
    *optimized = (Optimized){.program = test_reassemble(source, plan), .plan = plan};
    if (loop)
        VEC_PUSH(arena, optimized->loops, *loop);
    return optimized->program ? diff_optimized(arena, plan->source, optimized, bus_quiet, NULL)
                              : NULL;
}

static const Diff *unchanged(Arena *arena, const char *text)
{
    TestSource *source = test_source(arena, text);
    Plan plan = identity_plan(arena, source->assembly->program);
    return diff_of(arena, source, arena_copy(arena, &plan, sizeof plan), NULL);
}

static void the_terminal_shows_both_sides(void **state)
{
    const char *out = run_on(*state, "--diff --width=120", chains);
    assert_contains(out, "start (a.s:4): 9 -> ");
    assert_contains(out, "      5    0      add    r1,sum ; keep me ");
    assert_contains(out, "| >  ");
    assert_contains(out, "\n<  ");
    assert_contains(out, "\n-  ");
    assert_contains(out, "nop [drop-nop]");
    assert_lacks(out, "^ ");
    assert_contains(run_on(*state, "--diff=full", chains), "^ taken: ");
    assert_contains(out, "every change is confirmed");
    assert_lacks(out, "\033");
    assert_null(sandbox_read(*state, "a.o", NULL));
    assert_lacks(run_on(*state, "--diff=summary", chains), "keep me");
}

static void every_width_is_kept_to(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "a.s",
                  sandbox_read(sandbox, PROJECT_DIR "/tests/programs/kernels/perspective.s", NULL));
    static const unsigned widths[] = {40, 64, 80, 100, 150};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        assert_int_equal(sandbox_run(sandbox, "--diff=full --opt=1 --width=%u a.s", widths[i]), 0);
        assert_in_range(longest_line(sandbox->out), widths[i] / 2, widths[i]);
        assert_int_equal(strstr(sandbox->out, " | ") != NULL, widths[i] >= 100);
    }
    setenv("COLUMNS", "70", 1);
    assert_lacks(run_on(sandbox, "--diff", chains), " | ");
    unsetenv("COLUMNS");
}

static void what_is_left_alone_folds_and_says_why(void **state)
{
    static const char source[] = ORIGIN "sum\t.equr\tr2\n; jagas: off\n" TWO_CHAINS TWO_CHAINS
                                        "; jagas: on\n" TWO_CHAINS STOP;
    const char *out = run_on(*state, "--diff --width=200", source);
    assert_contains(out, " unchanged lines");
    assert_contains(out, "8 instructions held: the source turns optimization off here [hint]");
    assert_lacks(run_on(*state, "--diff=full", source), " unchanged lines");
    assert_contains(run_on(*state, "--diff --json", source),
                    "\"instructions\": 8, \"id\": \"hint\"");
}

static void assert_same_totals(Sandbox *sandbox, const char *diff, const char *side,
                               const char *lint)
{
    const char *totals = strstr(run_on(sandbox, lint, chains), "\"totals\": {");
    assert_non_null(totals);
    totals += strlen("\"totals\"");
    assert_contains(diff, arena_printf(&sandbox->arena, "\n \"%s\"%.*s", side,
                                       (int)(strstr(totals, "\"instructions\"") - totals), totals));
}

static void totals_are_the_lint_s(void **state)
{
    const char *diff = run_on(*state, "--diff --json", chains);
    assert_same_totals(*state, diff, "before", "--lint --json");
    assert_same_totals(*state, diff, "after", "--lint --json --opt");
    assert_contains(diff, "\"line\": 9, \"column\": 2, \"rule\": \"drop-nop\"");
}

static void assert_side_is_whole(const Diff *diff, int side)
{
    const DiffSide *of = &diff->sides[side];
    uint32_t next = 0, cycles = 0;
    VEC_EACH(const DiffRow, row, diff->rows) {
        if (diff_timing(diff, side, row->items[side]))
            assert_int_equal(row->items[side], of->cycles->insns.at[next++].item);
        if (row->stays)
            assert_int_equal(of->lines[row->items[side]].partner, row->items[!side]);
    }
    assert_int_equal(next, of->cycles->insns.count);
    VEC_EACH(const DiffRoutine, routine, diff->routines)
        cycles += routine->totals[side].cycles;
    assert_int_equal(cycles, of->cycles->totals.cycles);
}

static void every_instruction_has_one_row_in_order(void **state)
{
    unsigned compared = 0;
    (void)state;
    for (uint32_t seed = 0; seed < 30; seed++) {
        Arena arena = {0};
        TestSource *source = test_source(&arena, random_program(&arena, seed));
        Plan plan = shuffled_plan(&arena, source->assembly->program, seed, 6);
        const Diff *diff = diff_of(&arena, source, &plan, NULL);
        for (int side = BEFORE; diff && side < SIDES; side++) {
            assert_side_is_whole(diff, side);
            assert_side_is_whole(diff_versions(&arena, (Version){plan.source, NULL},
                                               (Version){diff->optimized->program, &plan},
                                               bus_quiet, NULL),
                                 side);
        }
        compared += diff != NULL;
        arena_free(&arena);
    }
    assert_true(compared > 20);
}

static void an_unrolled_loop_counts_by_source_iterations(void **state)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    TestSource *source = test_source(
        arena,
        ORIGIN "top:\taddqt\t#1,r1\n\tsubq\t#1,r2\n\taddqt\t#1,r3\n\tjr\tne,top\n\tnop\n" STOP);
    Plan plan = identity_plan(arena, source->assembly->program);
    for (uint32_t i = 0; i < 3; i++)
        plan_insert(arena, &plan, 3 + i, plan.steps.at[i]);
    const Diff *diff =
        diff_of(arena, source, &plan, &(LoopBound){plan.steps.at[0].origin, 0, 2, 9, "issue"});
    assert_int_equal(diff->loops.count, 1);
    assert_int_equal(diff->loops.at[0].unrolled, 2);
    assert_true(diff->loops.at[0].bound == 4.5);
    assert_true(diff->iteration.cycles < diff->sides[BEFORE].cycles->totals.cycles);
    assert_false(diff_loop_slower(&diff->loops.at[0]));
}

static void assert_held(void **state, const char *code, const char *held, const char *hint)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    const Diff *diff = unchanged(arena, arena_printf(arena, ORIGIN "%s" LEAVE, code));
    assert_true(diff->left_stalls.count > 0);
    const LeftStall *first = &diff->left_stalls.at[0];
    assert_string_equal(first->held, held);
    assert_string_equal(first->hint ? first->hint : "", hint);
}

#define LOAD_USE_LOAD "\tload\t(r1),r2\n\tstore\tr2,(r3)\n\tload\t(r4),r5\n"

static void a_stall_names_what_holds_it(void **state)
{
    assert_held(state, "\tadd\tr1,r2\n\tadd\tr2,r3\n\tadd\tr3,r4\n", "dependence", "");
    assert_held(state, "\tadd\tr1,r2\n\tadd\tr2,r3\n\tadd\tr4,r5\n", "no-gain", "");
    assert_held(state, "\tadd\tr1,r2\n\tadd\tr2,r3\n\tmoveq\t#1,r2\n", "register-reuse",
                "scratch rN");
    assert_held(state, LOAD_USE_LOAD, "memory-order", "");
    assert_held(state, "; jagas: local r3,r4\n" LOAD_USE_LOAD, "memory-order", "");
    assert_held(state, "; jagas: local r3,r4 ; jagas: noalias r3,r4\n" LOAD_USE_LOAD, "no-gain",
                "");
}

static void the_hint_that_is_named_frees_the_stall(void **state)
{
#define HELD                                                                                       \
    "top:\tdiv\tr1,r2\n\tstore\tr2,(r3)\n\tload\t(r4),r5\n\tadd\tr5,r6\n\tadd\tr6,r7\n\taddq\t#4," \
    "r4\n\tsubq\t#1,r9\n\tjr\tne,top\n\tnop\n" LEAVE
    const char *out = run_on(*state, "--diff --width=300", ORIGIN HELD);
    assert_contains(out, "order kept by line 4 and line 5: the load may overlap the store");
    assert_contains(out, "try      at a.s:5, promise `; jagas: noalias r3,r4`");
    assert_contains(run_on(*state, "--diff --json", ORIGIN HELD), "\"hint\": \"noalias r3,r4\"");
    out =
        run_on(*state, "--diff=full", ORIGIN "; jagas: local r3,r4 ; jagas: noalias r3,r4\n" HELD);
    assert_lacks(out, "+16 divide");
    assert_lacks(out, "memory-order");
}

static void every_changed_line_names_a_rule_that_is_on(void **state)
{
    const char *out = run_on(*state, "--diff --width=200 --no-rule=schedule", chains);
    assert_contains(out, "[fill-slot]");
    assert_contains(out, "padding) [layout]");
    assert_lacks(out, "schedule");
}

static void a_doubtful_assumption_qualifies_the_proof(void **state)
{
    static const char source[] =
        ORIGIN "sum\t.equr\tr7\n\tload\t(r8),r9\n" TWO_CHAINS "\tmoveq\t#1,r9\n" LEAVE;
    const char *out = run_on(*state, "--diff=summary", source);
    assert_contains(out, "confirmed only if what is assumed at 1 place is true");
    assert_contains(out, "assumed  a.s:4: ");
    assert_lacks(out, "every change");
    assert_contains(run_on(*state, "--diff --json", source),
                    "\"line\": 4, \"column\": 2, \"kind\": \"source-hazard\"");
}

static void an_unchanged_source_says_why(void **state)
{
    const char *out = run_on(*state, "--diff=summary --width=200",
                             "\t.gpu\n\t.org\t$4000\nsum\t.equr\tr2\n" TWO_CHAINS LEAVE);
    assert_contains(out, "every instruction is held");
    assert_contains(out, "runs-at");
    assert_contains(run_on(*state, "--diff", ORIGIN "\tjump\t(r28)\n\tneg\tr1\n"),
                    "nothing stalls");
}

static void a_profile_ranks_the_routines(void **state)
{
    sandbox_write(*state, "trace", "F03006: jump\nF03008: neg\nF03006: jump\nF03008: neg\n");
    static const char source[] =
        ORIGIN "cold::\tdiv\tr1,r2\n\tjump\t(r2)\n\tnop\nhot::\tjump\t(r1)\n\tneg\tr3\n";
    const char *out = run_on(*state, "--diff=full --profile-from=trace", source);
    assert_non_null(strstr(out, "hot (100.0% of the run)"));
    assert_true(strstr(out, "hot") < strstr(out, "cold"));
    assert_contains(run_on(*state, "--diff --json --profile-from=trace", source), "\"profile\": [");
}

#define FILL(extra)                                                                                \
    "fill::\n.next:\tstore\tr0,(r1)\n" extra "\tsubq\t#1,r2\n\tjr\tne,.next\n\taddqt\t#4,"         \
    "r1\n" LEAVE
#define MIX "mix::\tmovei\t#fill,r9\n\tadd\tr1,r2\n\tneg\tr7\n\tadd\tr2,r3\n" LEAVE

static void versions_are_matched_by_labels(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "old.s", ORIGIN FILL("") MIX);
    assert_contains(
        run_on(sandbox, "--diff --against=old.s --werror", ORIGIN "; new words\n" MIX FILL("")),
        "no instruction has changed");

    static const char edited[] =
        ORIGIN FILL("") "mix::\tmovei\t#fill,r8\n\tneg\tr7\n\tadd\tr1,r2\n" LEAVE "more::\n" LEAVE;
    const char *out = run_on(sandbox, "--diff --against=old.s --werror", edited);
    assert_contains(out, "2 added, 1 moved, 1 rewritten, 1 dropped");
    assert_lacks(out, "fill (a.s");
    assert_contains(run_on(sandbox, "--diff --against=old.s --json", edited), "\"before\": null");
}

static void a_slower_version_fails_werror(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "old.s", ORIGIN FILL("") MIX);
    run_on(sandbox, "--diff --against=old.s", ORIGIN FILL("\tnop\n\tnop\n") MIX);
    assert_contains(sandbox->err, "a.s:4:8: warning: the loop .next takes 10 cycles an iteration, "
                                  "and took 8 in old.s [slower-loop]");
    assert_contains(sandbox->err, "[slower-routine]");
    assert_int_equal(sandbox_run(sandbox, "--diff --against=old.s --werror a.s"), 1);
    assert_int_equal(sandbox_run(sandbox, "--diff --against=a.s --werror old.s"), 0);
    /* The optimizer drops the nops again. */
    assert_int_equal(sandbox_run(sandbox, "--diff --against=old.s --werror --opt a.s"), 0);
}

static void a_loop_is_not_slower_for_inlining_a_call(void **state)
{
#define WORK "\tadd\tr5,r6\n\tadd\tr6,r7\n\tadd\tr7,r8\n\tadd\tr8,r9\n\tadd\tr9,r5\n\tadd\tr5,r6\n"
    sandbox_write(
        *state, "old.s",
        ORIGIN FILL("\tmovei\t#.back,r27\n\tjr\twork\n\tnop\n.back:\n") "work:\n" WORK
                                                                        "\tjump\t(r27)\n\tnop\n");
    assert_contains(run_on(*state, "--diff --against=old.s", ORIGIN FILL(WORK)),
                    "loop fill.next (inlined)");
    assert_lacks(((Sandbox *)*state)->err, "slower-loop");
}

static void a_loop_is_not_slower_for_unrolling_one_inside_it(void **state)
{
    const char *source = ORIGIN "\tmovei\t#rows,r20\nrows:\n\tmovei\t#64,r1\ncolumns:\n" WORK
                                "\tsubq\t#1,r1\n\tjr\tne,columns\n\tnop\n\tsubq\t#1,r2\n"
                                "\tjump\tne,(r20)\n\tnop\n" STOP;
    const char *report = run_on(*state, "--opt=3 --max-size=200 --diff=summary", source);
    assert_contains(report, "loop rows (reshaped)");
    assert_contains(report, "loop columns (unrolled");
    assert_lacks(run_on(*state, "--opt --diff=summary", source), "reshaped");
    report = run_on(*state, "--opt=3 --max-size=200 --diff", source);
    assert_contains(report, "rotated");
    assert_lacks(report, "called");
}

static void faults_are_reported(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "bad.s", "\tnonsense\n");
    assert_contains(run_on(sandbox, "--diff", "\trts\n"), "no GPU or DSP code");
    assert_int_equal(sandbox_run(sandbox, "--diff --against=bad.s --json a.s"), 1);
    assert_contains(sandbox->out, "\"id\": \"unknown-operation\"");
    assert_int_equal(sandbox_run(sandbox, "--diff --against=none.s a.s"), 1);
    assert_int_equal(sandbox_run(sandbox, "--diff --html=a.html bad.s"), 1);
    assert_null(sandbox_read(sandbox, "a.html", NULL));
    assert_int_equal(sandbox_run(sandbox, "--against=a.s a.s"), 2);
    assert_int_equal(sandbox_run(sandbox, "--diff --lint --json a.s"), 2);
    assert_int_equal(sandbox_run(sandbox, "--diff=some a.s"), 2);
    assert_int_equal(sandbox_run(sandbox, "--diff --width=10 a.s"), 2);
    assert_int_equal(sandbox_run(sandbox, "--graph=nowhere a.s"), 2);
    assert_string_equal(sandbox->out, "");
}

static void the_graph_has_each_kind_of_edge(void **state)
{
    const char *out =
        run_on(*state, "--graph",
               ORIGIN "q\t.equr\tr2\n"
                      "top:\tdiv\tr1,q\n\tstore\tq,(r3)\n\tload\t(r4),r5\n\tmoveq\t#1,r1\n"
                      "\tsubq\t#1,r6\n\tjr\tne,top\n\tnop\n" LEAVE);
    assert_contains(out, "n0_0 -> n0_1 [label=\" q: 17\", class=\"true critical\"");
    assert_contains(out, "n0_1 -> n0_2 [label=\" memory: 2\", class=\"memory critical\"");
    assert_contains(out, "n0_0 -> n0_3 [label=\" anti r1: 1\", class=\"anti\"");
    assert_contains(out, "n0_4 -> n0_5 [label=\" flags: 2\", class=\"flags\"");
    assert_contains(out, "n0_3 -> n0_0 [label=\" next pass, r1: 1\"");
    assert_contains(out, "critical path 20");
    out = run_on(*state, "--graph", ORIGIN "\tadd\tr1,r2\n\tnot\tr3\n\tmoveq\t#1,r2\n" LEAVE);
    assert_contains(out, "n0_0 -> n0_2 [label=\" waw-adjacent");
    assert_contains(out, ": at least 1 between\", class=\"hazard");
}

static void a_label_picks_part_of_the_graph(void **state)
{
    static const char source[] = ORIGIN FILL("") MIX;
    assert_lacks(run_on(*state, "--graph=mix", source), "subq");
    assert_contains(run_on(*state, "--graph=fill", source), "jump (r28)");
    const char *loop = run_on(*state, "--graph=fill.next", source);
    assert_contains(loop, "subq");
    assert_lacks(loop, "jump (r28)");
}

static void the_user_s_bytes_stay_text(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "\"&\\N.s",
                  ORIGIN "\tmovei\t#'\"<\xE9',r1 ; </script>\xFF\033[2J\n" LEAVE);
    assert_int_equal(sandbox_run(sandbox, "--graph \"&\\N.s"), 0);
    assert_contains(sandbox->out, "\"movei #'\\\"&#60;&#233;',r1\\n");
    assert_int_equal(sandbox_run(sandbox, "--diff=full --html=a.html --json \"&\\N.s"), 0);
    assert_contains(sandbox->out, "\"file\": \"\\\"\\u0026\\\\N.s\"");
    assert_contains(sandbox_read(sandbox, "a.html", NULL),
                    "; \\u003c/script\\u003e\\u00ff\\u001b[2J");
    assert_int_equal(sandbox_run(sandbox, "--diff=full \"&\\N.s"), 0);
    assert_lacks(sandbox->out, "\033");
}

static void graphviz_draws_the_graph(void **state)
{
    Sandbox *sandbox = *state;
    if (system("dot -V 2>version") != 0) {
        print_message("Graphviz's dot is not installed\n");
        skip();
    }
    sandbox_write(sandbox, "a.dot",
                  run_on(sandbox, "--graph", ORIGIN "\tmovei\t#'\"&\xE9\\\\',r1\n" FILL("")));
    assert_int_equal(system("dot -Tsvg a.dot -o a.svg 2>complaints"), 0);
    assert_string_equal(sandbox_read(sandbox, "complaints", NULL), "");
    assert_contains(sandbox_read(sandbox, "a.svg", NULL), "&quot;&amp;\xC3\xA9\\\\&#39;,r1<");
}

static void a_stream_that_fails_does_not_upset_the_margins(void **state)
{
    sandbox_write(*state, "closed", "");
    Text text = {fopen("closed", "r"), false, 80};
    assert_non_null(text.out);
    text_item(&text, PAINT_PLAIN, 2, "* ", "one note");
    assert_true(ferror(text.out));
    fclose(text.out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_terminal_shows_both_sides),
        SANDBOX_TEST(every_width_is_kept_to),
        SANDBOX_TEST(what_is_left_alone_folds_and_says_why),
        SANDBOX_TEST(totals_are_the_lint_s),
        SANDBOX_TEST(every_instruction_has_one_row_in_order),
        SANDBOX_TEST(an_unrolled_loop_counts_by_source_iterations),
        SANDBOX_TEST(a_stall_names_what_holds_it),
        SANDBOX_TEST(the_hint_that_is_named_frees_the_stall),
        SANDBOX_TEST(every_changed_line_names_a_rule_that_is_on),
        SANDBOX_TEST(a_doubtful_assumption_qualifies_the_proof),
        SANDBOX_TEST(an_unchanged_source_says_why),
        SANDBOX_TEST(a_profile_ranks_the_routines),
        SANDBOX_TEST(versions_are_matched_by_labels),
        SANDBOX_TEST(a_slower_version_fails_werror),
        SANDBOX_TEST(a_loop_is_not_slower_for_inlining_a_call),
        SANDBOX_TEST(a_loop_is_not_slower_for_unrolling_one_inside_it),
        SANDBOX_TEST(faults_are_reported),
        SANDBOX_TEST(a_stream_that_fails_does_not_upset_the_margins),
        SANDBOX_TEST(the_graph_has_each_kind_of_edge),
        SANDBOX_TEST(a_label_picks_part_of_the_graph),
        SANDBOX_TEST(the_user_s_bytes_stay_text),
        SANDBOX_TEST(graphviz_draws_the_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
