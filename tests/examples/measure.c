/* Rewrites the table in examples/README.md from runs that are checked as in the tests. It is a
 * cmocka program because those checks are. */
#include "examples/cases.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"

#define README PROJECT_DIR "/examples/README.md"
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

int main(void)
{
    const struct CMUnitTest steps[] = {SANDBOX_TEST(rewrite_the_table)};
    return cmocka_run_group_tests(steps, NULL, NULL);
}
