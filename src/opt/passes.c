/* The order of the passes. */
#include "opt/passes.h"

#include <assert.h>
#include <string.h>

#include "edit/shape.h"
#include "ir/liveness.h"
#include "ir/loops.h"
#include "ir/values.h"
#include "reshape/reshape.h"
#include "rewrite/rewrite.h"
#include "schedule/schedule.h"

typedef struct {
    const char *name;
    int level;                   /* the lowest that runs it */
    bool (*run)(Editor *editor); /* returns whether it changed the code */
    bool needs_values;
} Pass;

static bool schedule(Editor *editor);

static const Pass passes[] = {
    {"recover", 1, NULL, false},
    {"branches", 2, rewrite_branches, true},
    {"jumps", 2, rewrite_jumps, false},
    {"counters", 2, rewrite_counters, true},
    {"invariants", 2, rewrite_hoist_invariants, true},
    {"masks", 2, reshape_masks, true},
    {"simplify", 2, rewrite_simplify, true},
    {"guards", 2, reshape_guards, true},

    {"memo", 1, rewrite_memo, false},
    {"versions", 3, reshape_versions, true},
    {"inline", 3, reshape_inline, true},
    {"tails", 2, reshape_tails, true},
    {"tails", 3, reshape_tails, true}, /* a copy may end in a jump to another tail */
    {"jumps", 2, rewrite_jumps, false},
    {"invariants", 2, rewrite_hoist_invariants, true},
    {"simplify", 2, rewrite_simplify, true},

    {"loops", 3, schedule_bus_loops, true},
    {"loops", 3, reshape_loops, true},
    {"loops", 3, reshape_loops, true}, /* a loop that is unrolled whole uncovers the next */
    {"invariants", 3, rewrite_hoist_invariants, true},
    {"simplify", 3, rewrite_simplify, true},

    {"tests", 2, rewrite_advance_tests, false},
    {"schedule", 1, schedule, false},
    {"jumps", 3, rewrite_jumps, false},
    {"stepping", 2, reshape_stepping, false},
    {"addresses", 2, reshape_addresses, false},
    {"stepping", 2, reshape_stepping, false},
};

static bool schedule(Editor *editor)
{
    schedule_add_landings(editor);
    liveness_solve(editor->graph);
    schedule_all(editor);
    schedule_across_calls(editor);
    return true;
}

const char *optimize_pass_name(uint32_t index)
{
    return index < COUNT_OF(passes) ? passes[index].name : NULL;
}

static void analyse(Editor *editor)
{
    values_solve(editor->graph);
    loops_find(editor->graph);
    loops_count(editor->graph);
    loops_keep_polls(editor->graph);
}

const char *passes_run(Arena *arena, Editor *editor)
{
    const char *dump = NULL, *wanted = editor->options->print_after;
    bool stale = true;
    for (const Pass *pass = passes; pass < passes + COUNT_OF(passes); pass++) {
        if (pass->level > editor->options->level)
            continue;
        if (stale && pass->needs_values)
            analyse(editor);
        stale &= !pass->needs_values;
        if (pass->run && pass->run(editor)) {
            stale = true;
            liveness_solve(editor->graph);
            shape_find_names(editor);
        }
        assert(!graph_verify(editor->graph));
        if (wanted && !strcmp(wanted, pass->name))
            dump = graph_dump(arena, editor->graph);
    }
    log_padding(editor);
    return dump;
}
