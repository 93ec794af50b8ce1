/* --emit-source: the text that it writes, and that this assembles to the optimized code. */
#include <dirent.h>
#include <string.h>

#include "emit/emit.h"
#include "support/harness.h"
#include "support/identity.h"
#include "support/shuffle.h"

#define ORIGIN "\t.gpu\n\t.org\t$F03000\n"

typedef struct Case {
    Arena *arena;
    TestSource *source;
    Plan plan;
} Case;

static Case begin(void **state, const char *text)
{
    Arena *arena = &((Sandbox *)*state)->arena;
    TestSource *source = test_source(arena, text);
    assert_false(source->assembly->failed);
    return (Case){arena, source, identity_plan(arena, source->assembly->program)};
}

static void assert_same_code(const Object *a, const Object *b)
{
    for (unsigned id = 0; id < SECTION_BSS; id++) {
        assert_int_equal(a->sections[id].size, b->sections[id].size);
        assert_int_equal(a->sections[id].relocations.count, b->sections[id].relocations.count);
        if (a->sections[id].size)
            assert_memory_equal(a->sections[id].bytes, b->sections[id].bytes, a->sections[id].size);
    }
}

static const Assembly *assemble_file(Arena *arena, Files *files, const char *path)
{
    AsmOptions options = {.record_program = true};
    Diagnostics diagnostics = {.arena = arena};
    VEC_PUSH(arena, options.arguments,
             (AsmArgument){ARGUMENT_INCLUDE, PROJECT_DIR "/tests/programs/emit"});
    VEC_PUSH(arena, options.arguments, (AsmArgument){ARGUMENT_SOURCE, path});
    const Assembly *assembly = assemble(arena, &options, files, &diagnostics);
    assert_false(assembly->failed);
    return assembly;
}

/* NULL if the plan does not assemble. */
static const char *emit_and_check(Arena *arena, const Assembly *source, const Plan *plan)
{
    const Assembly *planned = assemble_plan(arena, source, plan);
    if (!planned)
        return NULL;
    Emitted emitted = emit_source(arena, source, plan, planned, NULL);
    assert_true(emitted.sound);
    Files files = {.arena = arena};
    const SourceFile *file =
        files_add(&files, "emitted.s", (const char *)emitted.text.at, emitted.text.count);
    assert_same_code(&assemble_file(arena, &files, file->path)->object, &planned->object);
    return file->bytes;
}

static void assert_emits(Case *test, const char *expected)
{
    const char *text = emit_and_check(test->arena, test->source->assembly, &test->plan);
    assert_non_null(text);
    assert_string_equal(text, expected);
}

static void moved_lines_keep_their_words(void **state)
{
    Case test = begin(state, ORIGIN "sum\t.equr\tr4\n"
                                    "top:\tADD\tr1,sum\t; first\n"
                                    "\n"
                                    "; the rest\n"
                                    "\tADDQ\t#2*2,sum ; second\n"
                                    "\tnop\t\t; kept as a remark\n"
                                    "    move   sum , r2  // third\n");
    test.plan.steps.at[1].insn.op = RISC_ADDQT;
    plan_remove(&test.plan, 2);
    plan_move(test.arena, &test.plan, 2, 0);
    assert_emits(&test, ORIGIN "sum\t.equr\tr4\n"
                               "top:\tmove   sum , r2  // third\n"
                               "\tADD\tr1,sum\t; first\n"
                               "\n"
                               "; the rest\n"
                               "\tADDQT\t#2*2,sum ; second\n"
                               "\t; kept as a remark\n");
}

static void only_the_changed_call_is_written_out(void **state)
{
#define PAIR                                                                                       \
    ORIGIN "\t.macro\tPAIR "                                                                       \
           "to\n.at\\~:\tadd\tr1,\\to\n\t.if\t0\n\tnop\n\t.endif\n\tneg\tr3\n\t.endm\n"
    Case test = begin(state, PAIR "\tPAIR\tr7\n\tPAIR\tr8\n\tnot\tr9\n\tPAIR\tr10\n");
    plan_move(test.arena, &test.plan, 3, 2);
    plan_move(test.arena, &test.plan, 4, 2);
    assert_emits(&test, PAIR "\tPAIR\tr7\n"
                             "; written out: PAIR\tr8\n"
                             ".atMX1:\tnot\tr9\n"
                             "\tneg\tr3\n"
                             "\tadd\tr1,r8\n"
                             "; end of: PAIR\tr8\n"
                             "\tPAIR\tr10\n");
}

static void an_instruction_goes_beside_a_call_not_into_it(void **state)
{
#define TWO ORIGIN "\t.macro\tTWO\n\tadd\tr1,r2\n\tneg\tr3\n\t.endm\n"
    Case test = begin(state, TWO "\tTWO\n\tTWO\n\tnot\tr9\n");
    plan_move(test.arena, &test.plan, 4, 2);
    assert_emits(&test, TWO "\tTWO\n\tnot\tr9\n\tTWO\n");
}

static void invented_labels_leave_local_scopes_alone(void **state)
{
    Case test = begin(state, ORIGIN "a:\tjr\tne,.on\n\tnop\n.on:\tjr\t.on\n\tnop\n\tneg\tr0\n"
                                    "b:\tmovei\t#.jagas7,r1\n\tnot\tr1\n.jagas7:\tnot\tr2\n");
    Step *steps = test.plan.steps.at;
    steps[0].kind = steps[2].kind = STEP_TARGET;
    steps[0].target = 4;
    steps[2].target = 6;
    plan_insert(test.arena, &test.plan, 4,
                (Step){STEP_PADDING, 0, NO_INDEX, NO_INDEX, {.op = RISC_NOP}});
    assert_emits(&test, ORIGIN "a:\tjr\tne,.jagas8\n\tnop\n.on:\tjr\tjagas9\n\tnop\n"
                               "\tdc.w\t$E400\t; padding\n.jagas8:\n\tneg\tr0\n"
                               "b:\tmovei\t#.jagas7,r1\njagas9\tequ\t*\n\tnot\tr1\n"
                               ".jagas7:\tnot\tr2\n");
}

static void a_moved_expression_means_what_it_meant(void **state)
{
    Case test = begin(state, ORIGIN "n\tset\t2\nx\t.equr\tr1\n"
                                    "a:\tneg\tr0\n.at:\tneg\tr9\nn\tset\t4\n"
                                    "\t.equrundef x\nx\t.equr\tr2\n"
                                    "b:\tmovei\t#.at+n,x\n.at:\tmoveq\t#n,x\n\tmovei\t#*+2,r3\n");
    for (uint32_t step = 2; step < 5; step++)
        plan_move(test.arena, &test.plan, step, step - 2);
    const char *text = emit_and_check(test.arena, test.source->assembly, &test.plan);
    assert_contains(text, "a:\tmovei\t#jagas1+jagas2,r2\n\tmoveq\t#4,r2\n"
                          "\tmovei\t#jagas3+2,r3\n");
    assert_contains(text, "jagas2\tequ\tn\n");
}

static void a_jr_never_aims_at_a_later_sum(void **state)
{
    Case test = begin(state, ORIGIN "\tneg\tr0\n\tjr\t*+4\n\tnop\n\tnot\tr1\n\tnot\tr2\n");
    plan_move(test.arena, &test.plan, 1, 0);
    assert_emits(&test, ORIGIN "\tjr\t.jagas1\n\tneg\tr0\n\tnop\n\tnot\tr1\n.jagas1:\n\tnot\tr2\n");
}

static void hints_stay_or_follow_as_they_mean(void **state)
{
    Case test = begin(state, ORIGIN "\tneg\tr0\t; jagas: local r1\n\tnot\tr1\n\tnot\tr2\n"
                                    "\tdiv\tr3,r4\t; jagas: allow div-div\n");
    plan_move(test.arena, &test.plan, 0, 3);
    plan_insert(test.arena, &test.plan, 1, test.plan.steps.at[3]);
    assert_emits(
        &test,
        "; jagas: file off ; its promises were made for the code before it was optimized\n" ORIGIN
        "\t; jagas: local r1\n\tnot\tr1\n"
        "\tdiv\tr3,r4\t; jagas: allow div-div\n\tnot\tr2\n\tneg\tr0\n"
        "\tdiv\tr3,r4\t; jagas: allow div-div\n");
}

static void line_ends_are_the_source_s(void **state)
{
    Case test = begin(
        state, "\xEF\xBB\xBF\t.gpu\r\n\t.org\t$F03000\r\n\tneg\tr0\r\n\tnot\tr1\r\n\tnot\tr2");
    plan_move(test.arena, &test.plan, 0, 2);
    VEC_PUSH(test.arena, test.plan.steps, test.plan.steps.at[0]);
    test.plan.steps.at[3].before = test.plan.source->blocks.at[0].end;
    assert_emits(
        &test, "\t.gpu\r\n\t.org\t$F03000\r\n\tnot\tr1\r\n\tneg\tr0\r\n\tnot\tr2\r\n\tnot\tr1\r\n");
}

static void no_end_that_rmac_refuses_is_left(void **state)
{
    static const char *const ends[] = {"\r", "\r\n\x1A", "\x1A", "\r\n\x1A\x1A"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        Case test =
            begin(state, arena_printf(&((Sandbox *)*state)->arena, "\t.gpu\r\n\tnop%s", ends[i]));
        assert_emits(&test, "\t.gpu\r\n\tnop\r\n");
    }
}

static void a_written_out_macro_keeps_register_names(void **state)
{
    Case test =
        begin(state, ORIGIN
              "x\t.equr\tr17\n\t.macro\tTWO a\n\tadd\t\\a,r2\n\tneg\tr3\n\t.endm\n\tTWO\tx\n");
    plan_move(test.arena, &test.plan, 1, 0);
    assert_contains(emit_and_check(test.arena, test.source->assembly, &test.plan),
                    "\tneg\tr3\n\tadd\tx,r2\n");
}

static void an_included_file_is_written_alone(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "b.inc", "\tneg\tr1\r\n\tnot\tr2\r\n");
    sandbox_write(sandbox, "a.s", ORIGIN "\tneg\tr0\n\tinclude\t\"b.inc\"\n\tneg\tr3\n\tnot\tr4\n");
    Arena *arena = &sandbox->arena;
    Files files = {.arena = arena};
    const Assembly *source = assemble_file(arena, &files, "a.s");
    Plan plan = identity_plan(arena, source->program);
    plan_move(arena, &plan, 2, 1);
    Emitted emitted =
        emit_source(arena, source, &plan, assemble_plan(arena, source, &plan), "b.inc");
    assert_true(emitted.sound);
    assert_string_equal(arena_string(arena, (const char *)emitted.text.at, emitted.text.count),
                        "\tnot\tr2\r\n\tneg\tr1\r\n");
    plan_move(arena, &plan, 4, 3);
    assert_false(
        emit_source(arena, source, &plan, assemble_plan(arena, source, &plan), "b.inc").sound);
}

/* Whatever a name's value becomes, the emitted source follows it or refuses it. */
static void assert_guarded(Sandbox *sandbox, const char *options, const char *source)
{
    sandbox_write(sandbox, "a.s", source);
    assert_int_equal(sandbox_run(sandbox, "%s -dN=64 --emit-source=b.s a.s", options), 0);
    assert_int_equal(sandbox_run(sandbox, "-dN=64 b.s"), 0);
    assert_int_equal(sandbox_run(sandbox, "-dN=65 b.s"), 1);
    assert_contains(sandbox->err, "[assertion]");
}

static void a_folded_constant_is_guarded(void **state)
{
#define LEAVE "\tjump\t(r28)\n\tnop\n"
    assert_guarded(*state, "--opt-size", ORIGIN "\tmovei\t#N,r1\n\tcmp\tr2,r3\n" LEAVE);
    assert_guarded(*state, "--opt-size",
                   ORIGIN "\tmovei\t#LATER,r1\n\tcmp\tr2,r3\n" LEAVE "LATER\tequ\tN*2\n");
    assert_guarded(*state, "--opt",
                   ORIGIN "\tmovei\t#N<<25,r1\n\tmovei\t#$80000000,r1\n\tcmp\tr2,r3\n" LEAVE);
    assert_guarded(
        *state, "--opt=3 --max-size=200",
        ORIGIN
        "\tmovei\t#N*1000+8,r9\ntop:\tadd\tr1,r2\n\tsubq\t#1,r9\n\tjr\tne,top\n\tnop\n" LEAVE);
    sandbox_write(*state, "a.s", ORIGIN "N\tequ\t$12345\n\tmovei\t#N,r1\n\tadd\tr1,r2\n" LEAVE);
    assert_int_equal(sandbox_run(*state, "--emit-source=b.s a.s"), 0);
    assert_null(strstr(sandbox_read(*state, "b.s", NULL), ".assert"));
}

static void what_no_source_can_say_is_refused(void **state)
{
    Case test = begin(state, ORIGIN "\tjump\t(r1)\n\tnop\n\tmovei\t#1,r2\n");
    plan_remove(&test.plan, 1);
    const Assembly *planned = assemble_plan(test.arena, test.source->assembly, &test.plan);
    Emitted emitted = emit_source(test.arena, test.source->assembly, &test.plan, planned, NULL);
    assert_false(emitted.sound);
    assert_int_equal(emitted.text.count, 0);
}

static void any_plan_of_an_awkward_source_is_written(void **state)
{
    enum { SEEDS = 200 };
    Arena *lasting = &((Sandbox *)*state)->arena;
    Files files = {.arena = lasting};
    const Assembly *source =
        assemble_file(lasting, &files, PROJECT_DIR "/tests/programs/emit/awkward.s");
    unsigned written = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        Arena arena = {0};
        Plan plan = shuffled_plan(&arena, source->program, seed, seed % 12);
        const char *text = emit_and_check(&arena, source, &plan);
        written += text != NULL;
        if (!(seed % 12))
            assert_string_equal(text, files.list.at[0]->bytes);
        arena_free(&arena);
    }
    assert_true(written > SEEDS * 9 / 10);
}

static const char *round_trip(Sandbox *sandbox, const char *options, const char *level,
                              const char *source)
{
    size_t size, other;
    sandbox_write(sandbox, "in.s", source);
    assert_int_equal(
        sandbox_run(sandbox, "%s %s --emit-source=out.s -o a.bin in.s", options, level), 0);
    assert_int_equal(sandbox_run(sandbox, "%s -o b.bin out.s", options), 0);
    const char *a = sandbox_read(sandbox, "a.bin", &size),
               *b = sandbox_read(sandbox, "b.bin", &other);
    assert_int_equal(size, other);
    assert_memory_equal(a, b, size);
    return sandbox_read(sandbox, "out.s", NULL);
}

static void traps_round_trip(void **state)
{
    static const char folder[] = PROJECT_DIR "/tests/programs/traps";
    Sandbox *sandbox = *state;
    DIR *listing = opendir(folder);
    unsigned count = 0;
    assert_non_null(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        round_trip(sandbox, "-fr", "--opt=2",
                   sandbox_read(sandbox, files_join(&sandbox->arena, folder, entry->d_name), NULL));
        count++;
    }
    closedir(listing);
    assert_true(count > 10);
}

static void unrolled_code_round_trips(void **state)
{
    round_trip(*state, "-fr", "--opt=3 --max-size=400",
               sandbox_read(*state, PROJECT_DIR "/tests/programs/kernels/mandelbrot.s", NULL));
    assert_true(strlen(sandbox_read(*state, "out.s", NULL)) >
                strlen(sandbox_read(*state, "in.s", NULL)) + 500);
}

#define CHAINS "\tadd\tr1,r2\n\tadd\tr2,r3\n\tadd\tr4,r5\n\tadd\tr5,r6\n"

static void lyxass_source_stays_lyxass(void **state)
{
    sandbox_write(*state, "b.inc", ".top\n" CHAINS "\tjr\tne,.top\n\tnop\n");
    const char *text = round_trip(
        *state, "--dialect=lyxass", "",
        "\tgpu\n\trun\t$f03000\n\tmacro\tSKIP\n\tjr\teq,.\\on\n\tnop\n" CHAINS ".\\on\n\tendm\n"
        "\tSKIP\n\tSKIP\n\tinclude\t\"b.inc\"\n\tinclude\t\"b.inc\"\n" LEAVE);
    assert_contains(text, "; written out: SKIP");
    assert_contains(text, "; begins a scope");
    assert_null(strstr(text, "*+"));
}

static void gasm_source_stays_gasm(void **state)
{
    const char *text = round_trip(*state, "--dialect=gasm -mtom -fr", "",
                                  "\torg\t$F03000\nx\tregequ\tr7\nN\tequ\t8\n\tmovei\t#N*8,x\n"
                                  "top:\n" CHAINS "\tsubq\t#1,x\n\tjr\tne,top\n\tnop\n" LEAVE);
    assert_contains(text, "\tadd\tr4,r5\n\tadd\tr2,r3\n");
    text = round_trip(*state, "--dialect=gasm -mtom -fr", "--opt=3",
                      "\torg\t$F03000\n\tmovei\t#1,r22\n3$:\tjr\tcs,4$\n\tnop\n\tstore\tr3,(r14)"
                      "\n\tjr\t3$\n\tnop\n4$:\tstore\tr18,(r19)\n");
    assert_contains(text, "9001$");
}

static void the_command_keeps_its_inputs(void **state)
{
    static const char included[] = "\tadd\tr1,r2\n\tadd\tr2,r3\n\tadd\tr4,r5\n\tadd\tr5,r6\n";
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "names.s", "LIMIT\t.equ\t3");
    sandbox_write(sandbox, "body.inc", included);
    sandbox_write(sandbox, "a.s", ORIGIN "\tinclude\t\"body.inc\"\n\tdc.w\tLIMIT\n");
    assert_int_equal(sandbox_run(sandbox, "--emit-source=./body.inc names.s a.s"), 1);
    assert_contains(sandbox->err, "it is one of the inputs");
    assert_string_equal(sandbox_read(sandbox, "body.inc", NULL), included);

    assert_int_equal(sandbox_run(sandbox, "--emit-source=b.s names.s a.s"), 0);
    assert_contains(sandbox_read(sandbox, "b.s", NULL), "LIMIT\t.equ\t3\n\t.gpu\n");
    assert_null(sandbox_read(sandbox, "names.o", NULL));
    sandbox_write(sandbox, "bad.s", "\tnonsense\n");
    assert_int_equal(sandbox_run(sandbox, "--emit-source=c.s bad.s"), 1);
    assert_null(sandbox_read(sandbox, "c.s", NULL));
    sandbox_write(sandbox, "empty.s", "");
    assert_int_equal(sandbox_run(sandbox, "--emit-source=c.s empty.s"), 0);
    assert_string_equal(sandbox_read(sandbox, "c.s", NULL), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(moved_lines_keep_their_words),
        SANDBOX_TEST(only_the_changed_call_is_written_out),
        SANDBOX_TEST(an_instruction_goes_beside_a_call_not_into_it),
        SANDBOX_TEST(invented_labels_leave_local_scopes_alone),
        SANDBOX_TEST(a_moved_expression_means_what_it_meant),
        SANDBOX_TEST(a_jr_never_aims_at_a_later_sum),
        SANDBOX_TEST(hints_stay_or_follow_as_they_mean),
        SANDBOX_TEST(line_ends_are_the_source_s),
        SANDBOX_TEST(no_end_that_rmac_refuses_is_left),
        SANDBOX_TEST(a_written_out_macro_keeps_register_names),
        SANDBOX_TEST(an_included_file_is_written_alone),
        SANDBOX_TEST(a_folded_constant_is_guarded),
        SANDBOX_TEST(what_no_source_can_say_is_refused),
        SANDBOX_TEST(any_plan_of_an_awkward_source_is_written),
        SANDBOX_TEST(traps_round_trip),
        SANDBOX_TEST(unrolled_code_round_trips),
        SANDBOX_TEST(lyxass_source_stays_lyxass),
        SANDBOX_TEST(gasm_source_stays_gasm),
        SANDBOX_TEST(the_command_keeps_its_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
