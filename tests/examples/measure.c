/* Rewrites the table in examples/README.md from runs that are checked as in the tests, and the
 * sources in examples/optimized. It is a cmocka program because those checks are. */
#include "examples/cases.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"

#define README EXAMPLES "README.md"
#define HEADING "| Source | Work | Cycles | Level 2 | Level 3 | Bytes | Level 2 | Level 3 |\n"

static void append_row(Sandbox *sandbox, Bytes *text, const Case *example)
{
    Arena *arena = &sandbox->arena;
    Job jobs[LEVEL_COUNT];
    size_t sizes[LEVEL_COUNT];
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        jobs[level] = case_job(example, sandbox, level_options[level]);
        example->check(&jobs[level]);
        job_command(&jobs[level], "-fr -o code.bin");
        assert_non_null(sandbox_read(sandbox, "code.bin", &sizes[level]));
    }
    bytes_printf(arena, text, "| `%s%s%s` | %s", example->definitions,
                 *example->definitions ? " " : "", example->source, example->work);
    if (jobs->remark)
        bytes_printf(arena, text, "; %s", jobs->remark);
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        bytes_printf(arena, text, " | %" PRIu64, jobs[level].cycles);
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        bytes_printf(arena, text, " | %zu", sizes[level]);
    bytes_printf(arena, text, " |\n");
}

static void rewrite_the_table(void **state)
{
    Sandbox *sandbox = *state;
    const char *old = sandbox_read(sandbox, README, NULL);
    assert_contains(old, HEADING);
    const char *start = strstr(old, HEADING), *end = strstr(start, "\n\n");
    assert_non_null(end);

    Bytes text = {0};
    bytes_append(&sandbox->arena, &text, old, (size_t)(start - old));
    bytes_printf(&sandbox->arena, &text, HEADING "|---|---|--:|--:|--:|--:|--:|--:|\n");
    for (const Case *example = cases; example < cases + case_count; example++)
        if (example->work)
            append_row(sandbox, &text, example);
    bytes_printf(&sandbox->arena, &text, "%s", end + 1);
    sandbox_write_bytes(sandbox, README, text.at, text.count);
}

static void rewrite_the_optimized_copies(void **state)
{
    static const char *const sources[] = {"stores.s", "divide.s", "scale.s"};
    Sandbox *sandbox = *state;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        job_command(&(Job){.sandbox = sandbox, .source = sources[i], .options = ""},
                    "--emit-source=optimized.s");
        const char *text = sandbox_read(sandbox, "optimized.s", NULL);
        assert_contains(text, "\n\n");
        /* The comment at the top describes the code as written. */
        sandbox_write(sandbox, arena_printf(&sandbox->arena, EXAMPLES "optimized/%s", sources[i]),
                      arena_printf(&sandbox->arena, "; What jagas --emit-source makes of ../%s.%s",
                                   sources[i], strstr(text, "\n\n")));
    }
}

int main(void)
{
    const struct CMUnitTest steps[] = {SANDBOX_TEST(rewrite_the_table),
                                       SANDBOX_TEST(rewrite_the_optimized_copies)};
    return cmocka_run_group_tests(steps, NULL, NULL);
}
