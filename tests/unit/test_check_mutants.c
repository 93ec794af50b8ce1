/* Feeds the checker seeded mutants of sources and of their optimized forms. The simulator says
 * which are really wrong, and the checker must refuse every one of those.
 *
 * JAGAS_MUTANTS=N in the environment tries N times as many. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "check/check.h"
#include "opt/optimize.h"
#include "sim/compare.h"
#include "support/harness.h"
#include "support/identity.h"
#include "support/optimized.h"
#include "support/oracle.h"
#include "support/random_program.h"
#include "support/rule_cases.h"

/* One source in STRIDE is taken; a larger campaign comes round to the others. */
enum { STRIDE = 7 };
enum { RANDOM_PROGRAMS = 24, TRIES = 2, ORACLE_RUNS = 6, ROOM = 2048, REACH = 6 };
enum { MAX_CYCLES = 200000 };

typedef struct Mutant {
    Arena *arena;
    Dice *dice;
    Plan plan;
    uint32_t at; /* the step to start from */
} Mutant;

/* False when it does not apply at that step. */
typedef bool Mutation(Mutant *mutant);

static Step *step_at(const Mutant *mutant, uint32_t distance)
{
    uint32_t index = mutant->at + distance;
    return index < mutant->plan.steps.count ? &mutant->plan.steps.at[index] : NULL;
}

static void exchange(Step *a, Step *b)
{
    Step first = *a, second = *b;
    *a = second;
    *b = first;
    a->before = first.before;
    b->before = second.before;
}

static void make_nop(Step *step)
{
    *step = (Step){STEP_LITERAL, step->before, NO_INDEX, NO_INDEX, {.op = RISC_NOP}};
}

static void remove_step(Mutant *mutant, uint32_t index)
{
    Step *steps = mutant->plan.steps.at;
    memmove(steps + index, steps + index + 1, (--mutant->plan.steps.count - index) * sizeof *steps);
    VEC_EACH(Step, step, mutant->plan.steps)
        step->target -= step->kind == STEP_TARGET && step->target > index;
}

static void insert_step(Mutant *mutant, uint32_t index, Step step)
{
    VEC_PUSH(mutant->arena, mutant->plan.steps, step);
    Step *steps = mutant->plan.steps.at;
    step.before = steps[index].before;
    memmove(steps + index + 1, steps + index, (mutant->plan.steps.count - 1 - index) * sizeof step);
    steps[index] = step;
    VEC_EACH(Step, other, mutant->plan.steps)
        other->target += other->kind == STEP_TARGET && other->target > index;
}

static bool is_work(const Step *step)
{
    return step && step->insn.op != RISC_NOP && !risc_is_jump(step->insn);
}

static bool swap_dependent_pair(Mutant *mutant)
{
    Step *a = step_at(mutant, 0), *b = step_at(mutant, 1);
    if (!is_work(a) || !is_work(b))
        return false;
    RegSet conflict = (risc_writes(a->insn) & (risc_reads(b->insn) | risc_writes(b->insn))) |
                      (risc_reads(a->insn) & risc_writes(b->insn));
    exchange(a, b);
    return conflict || (risc_info(a->insn)->sets && risc_info(b->insn)->sets);
}

static bool swap_accesses(Mutant *mutant)
{
    for (uint32_t distance = 1; distance < REACH; distance++) {
        Step *a = step_at(mutant, 0), *b = step_at(mutant, distance);
        if (b && risc_is_access(a->insn) && risc_is_access(b->insn)) {
            exchange(a, b);
            return true;
        }
    }
    return false;
}

/* Fills a slot from just before the jump, from the slot of an earlier one, or from behind. */
static bool steal_slot(Mutant *mutant)
{
    Step *jump = step_at(mutant, 0), *slot = step_at(mutant, 1);
    uint32_t from = mutant->at + 2 + dice_roll(mutant->dice, REACH);
    if (dice_roll(mutant->dice, 2))
        from = mutant->at - 1 - dice_roll(mutant->dice, 3);
    if (!risc_is_jump(jump->insn) || !slot || slot->insn.op != RISC_NOP ||
        from >= mutant->plan.steps.count || !is_work(&mutant->plan.steps.at[from]))
        return false;
    exchange(slot, &mutant->plan.steps.at[from]);
    return true;
}

static bool drop_guard(Mutant *mutant)
{
    RiscInsn insn = step_at(mutant, 0)->insn;
    bool guard = (insn.op == RISC_OR || insn.op == RISC_MOVE) && insn.src == insn.dst;
    if (guard)
        make_nop(step_at(mutant, 0));
    return guard;
}

static bool drop_instruction(Mutant *mutant)
{
    remove_step(mutant, mutant->at);
    return true;
}

static bool repeat_instruction(Mutant *mutant)
{
    Step step = *step_at(mutant, 0);
    if (!is_work(&step) || !step_at(mutant, 2))
        return false;
    insert_step(mutant, mutant->at + dice_roll(mutant->dice, 3), step);
    return true;
}

/* Lets an instruction change sides with a label, data or a place that `move pc` counts to. */
static bool move_label(Mutant *mutant)
{
    Step *a = step_at(mutant, 0), *b = step_at(mutant, 1);
    if (!b)
        return false;
    bool label = false;
    for (uint32_t item = a->before; item < b->before; item++)
        label |= mutant->plan.source->items.at[item].kind != ITEM_INSN;
    if (dice_roll(mutant->dice, 2))
        a->before = b->before;
    else
        b->before = a->before;
    return label;
}

static bool shift_what_follows(Mutant *mutant)
{
    Step nop = *step_at(mutant, 0);
    make_nop(&nop);
    insert_step(mutant, mutant->at, nop);
    return true;
}

static bool move_far(Mutant *mutant)
{
    Step step = *step_at(mutant, 0);
    uint32_t to = mutant->at + dice_roll(mutant->dice, 4 * REACH) - 2 * REACH;
    if (!is_work(&step) || to >= mutant->plan.steps.count - 1)
        return false;
    remove_step(mutant, mutant->at);
    insert_step(mutant, to, step);
    return true;
}

static bool change_operand(Mutant *mutant)
{
    Step *step = step_at(mutant, 0);
    uint8_t bit = (uint8_t)(1U << dice_roll(mutant->dice, 5));
    if (risc_is_jump(step->insn) || step->kind != STEP_LITERAL || dice_roll(mutant->dice, 2))
        step->insn.dst ^= bit;
    else if (step->insn.op == RISC_MOVEI)
        step->insn.immediate ^= bit;
    else
        step->insn.src ^= bit;
    return step->insn.op != RISC_NOP;
}

static bool change_opcode(Mutant *mutant)
{
    static const uint8_t alike[][2] = {
        {RISC_ADDQ, RISC_ADDQT}, {RISC_SUBQ, RISC_SUBQT}, {RISC_ADD, RISC_ADDC},
        {RISC_SUB, RISC_CMP},    {RISC_SHRQ, RISC_SHARQ}, {RISC_NEG, RISC_NOT},
        {RISC_OR, RISC_XOR},     {RISC_MULT, RISC_IMULT}, {RISC_MOVE, RISC_MOVEFA},
        {RISC_BSET, RISC_BTST},  {RISC_SH, RISC_SHA},     {RISC_LOAD, RISC_LOADW}};
    RiscInsn *insn = &step_at(mutant, 0)->insn;
    for (size_t n = 0; n < COUNT_OF(alike); n++) {
        if (insn->op == alike[n][0] || insn->op == alike[n][1]) {
            insn->op = alike[n][insn->op == alike[n][0]];
            return true;
        }
    }
    return false;
}

static bool miss_target(Mutant *mutant)
{
    Step *step = step_at(mutant, 0);
    step->kind = STEP_TARGET;
    step->target = mutant->at + dice_roll(mutant->dice, 2 * REACH) - REACH;
    return step->insn.op == RISC_JR && step->target < mutant->plan.steps.count;
}

/* Origins are only suggestions: false ones must not get a wrong rewrite through. */
static bool lie_about_origins(Mutant *mutant)
{
    Step *a = step_at(mutant, 0), *b = step_at(mutant, 1 + dice_roll(mutant->dice, 3));
    if (!is_work(a) || !is_work(b) || a->kind != STEP_LITERAL || b->kind != STEP_LITERAL)
        return false;
    RiscInsn first = a->insn;
    a->insn = b->insn;
    b->insn = first;
    return true;
}

typedef struct Kind {
    const char *name;
    Mutation *mutate;
} Kind;

static const Kind kinds[] = {
    {"swapped pair", swap_dependent_pair},
    {"swapped accesses", swap_accesses},
    {"stolen slot", steal_slot},
    {"dropped guard", drop_guard},
    {"dropped instruction", drop_instruction},
    {"repeated instruction", repeat_instruction},
    {"moved label", move_label},
    {"shifted code", shift_what_follows},
    {"moved instruction", move_far},
    {"wrong operand", change_operand},
    {"wrong opcode", change_opcode},
    {"wrong target", miss_target},
    {"false origin", lie_about_origins},
};

typedef struct Tally {
    unsigned tried, proven, wrong, missed;
} Tally;

typedef struct Campaign {
    Dice dice;
    unsigned scale, sources;
    Tally tallies[COUNT_OF(kinds)];
} Campaign;

static void print_code(const Program *program)
{
    char text[RISC_TEXT_SIZE];
    VEC_EACH(Item, item, program->items) {
        if (item->kind != ITEM_INSN)
            continue;
        risc_format(item->insn, item->address, text);
        print_error("%06X %s\n", (unsigned)item->address, text);
    }
}

/* The witness is only a suggestion: a damaged one must not get a wrong rewrite through. */
static const Program *damage_origins(Arena *arena, Dice *dice, const Program *program)
{
    Program *copy = arena_copy(arena, program, sizeof *program);
    copy->items.at = arena_copy(arena, program->items.at, program->items.count * sizeof(Item));
    VEC_EACH(Item, item, copy->items)
        if (item->kind == ITEM_INSN && dice_roll(dice, 4) == 0)
            item->origin += dice_roll(dice, 2 * REACH) - REACH;
    return copy;
}

/* A divide whose results are dead may get any operands: dividing by zero does no harm. */
static bool only_divides_by_zero(Arena *arena, const Program *before, const Program *after)
{
    CompareOptions options = {.trials = ORACLE_RUNS, .max_cycles = MAX_CYCLES};
    Comparison comparison = compare_programs(arena, before, after, &options);
    return comparison.kind == DIFFERENCE_HAZARD && comparison.index == HAZARD_ZERO_DIVISOR;
}

static void judge(Tally *tally, Arena *arena, const Program *before, const Program *after)
{
    CheckOptions options = {.level = 3, .max_size = ROOM, .prefer_size = true};
    Verdict verdict = check_close(check_open(arena, before, &options), after);
    /* For one that is refused, the simulator only adds to the count. */
    const char *difference =
        oracle_difference(before, after, verdict.refusals.count ? 1 : ORACLE_RUNS);
    if (difference && !verdict.refusals.count && only_divides_by_zero(arena, before, after))
        difference = NULL;
    tally->tried++;
    tally->proven += !verdict.refusals.count;
    tally->wrong += difference != NULL;
    if (difference && !verdict.refusals.count && tally->missed++ == 0) {
        print_error("proven, but the simulator finds %s. Source:\n", difference);
        print_code(before);
        print_error("Mutant:\n");
        print_code(after);
    }
}

/* A size that changes by part of a phrase would get every such mutant refused for that alone. */
static bool pad(Mutant *mutant, const Program *program)
{
    const Block *block = &mutant->plan.source->blocks.at[program->blocks.count - 1];
    uint32_t missing = (block->size - program->blocks.at[program->blocks.count - 1].size) % 8;
    for (uint32_t bytes = 0; bytes < missing; bytes += 2)
        VEC_PUSH(mutant->arena, mutant->plan.steps,
                 (Step){STEP_PADDING, block->end, NO_INDEX, NO_INDEX, {.op = RISC_NOP}});
    return missing;
}

static void try_mutant(Campaign *campaign, const TestSource *source, const Plan *plan, size_t kind)
{
    Arena arena = {0};
    size_t size = plan->steps.count * sizeof(Step);
    Mutant mutant = {&arena, &campaign->dice, *plan, 0};
    mutant.plan.steps.at = arena_alloc(&arena, size);
    mutant.plan.steps.capacity = plan->steps.count;
    bool mutated = false;
    for (uint32_t attempt = 0; attempt < plan->steps.count && !mutated; attempt++) {
        memcpy(mutant.plan.steps.at, plan->steps.at, size);
        mutant.at = dice_roll(mutant.dice, plan->steps.count);
        mutated = kinds[kind].mutate(&mutant);
    }
    const Assembly *assembly =
        mutated ? assemble_plan(&arena, source->assembly, &mutant.plan) : NULL;
    if (assembly && pad(&mutant, assembly->program))
        assembly = assemble_plan(&arena, source->assembly, &mutant.plan);
    if (assembly)
        judge(&campaign->tallies[kind], &arena, plan->source,
              dice_roll(mutant.dice, 3) ? assembly->program
                                        : damage_origins(&arena, mutant.dice, assembly->program));
    arena_free(&arena);
}

/* Level 0 is the source as it stands. */
static Plan plan_at(Arena *arena, TestSource *source, int level)
{
    const Program *program = source->assembly->program;
    OptOptions options = {.level = level, .max_size = level == 3 ? ROOM : 0, .bus = bus_quiet};
    const Plan *plan =
        level ? optimize(arena, program, &options, test_reassemble, source).plan : NULL;
    return plan ? *plan : identity_plan(arena, program);
}

static void mutate_plan(Campaign *campaign, const TestSource *source, const Plan *plan)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (unsigned n = 0; n < TRIES; n++)
            try_mutant(campaign, source, plan, kind);
}

static unsigned count_wrong(const Campaign *campaign)
{
    unsigned wrong = 0;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        wrong += campaign->tallies[kind].wrong;
    return wrong;
}

/* Spoils what one rewrite made of its own case. */
static void mutate_rewrite(Campaign *campaign, const RuleCase *test)
{
    Arena arena = {0};
    const char *text = trial_text(&arena, test->fires);
    TestSource *source = test_source(&arena, text);
    OptOptions options = rule_case_options(test->rule);
    Optimized result =
        optimize(&arena, source->assembly->program, &options, test_reassemble, source);
    unsigned wrong = count_wrong(campaign);
    assert_non_null(result.plan);
    mutate_plan(campaign, source, result.plan);
    assert_true(count_wrong(campaign) > wrong);
    arena_free(&arena);
}

static void mutate_source(Campaign *campaign, const char *text)
{
    Arena arena = {0};
    TestSource *source = test_source(&arena, text);
    if (!source->assembly->failed) { /* a random branch may be too long */
        static const int levels[] = {0, 0, 2, 2, 3};
        Plan plan = plan_at(&arena, source, levels[campaign->sources++ % COUNT_OF(levels)]);
        mutate_plan(campaign, source, &plan);
    }
    arena_free(&arena);
}

static void every_wrong_mutant_is_refused(void **state)
{
    Sandbox *sandbox = *state;
    const char *scale = getenv("JAGAS_MUTANTS");
    Campaign campaign = {.scale = scale ? (unsigned)strtoul(scale, NULL, 10) : 1};
    glob_t paths;
    assert_int_equal(glob(PROJECT_DIR "/tests/programs/*/*.s", 0, NULL, &paths), 0);
    for (size_t n = 0; n < paths.gl_pathc * campaign.scale; n += STRIDE)
        mutate_source(&campaign, sandbox_read(sandbox, paths.gl_pathv[n % paths.gl_pathc], NULL));
    globfree(&paths);
    for (uint32_t seed = 0; seed < RANDOM_PROGRAMS * campaign.scale; seed++)
        mutate_source(&campaign, random_program(&sandbox->arena, seed));
    for (size_t n = 0; n < rule_case_count * campaign.scale; n++)
        mutate_rewrite(&campaign, &rule_cases[n % rule_case_count]);
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        const Tally *tally = &campaign.tallies[kind];
        print_message("%-22s %6u mutants %6u wrong %6u proven %3u wrong but proven\n",
                      kinds[kind].name, tally->tried, tally->wrong, tally->proven, tally->missed);
    }
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        assert_int_equal(campaign.tallies[kind].missed, 0);
        assert_true(campaign.tallies[kind].wrong > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(every_wrong_mutant_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
