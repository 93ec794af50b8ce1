/* The new version must refine the old: each of its runs must be a possible run of the old one. So
 * where timing matters the new one runs first, and the old one replays its interrupts between the
 * same stores. If they still differ, other timings of the old one are tried before a difference is
 * reported. */
#include "sim/compare.h"

#include "sim/correspond.h"
#include "sim/random.h"
#include "sim/trial.h"

enum { RETRIES = 48 };
/* The new version hangs if it takes so many times as long as the old, and so many cycles more. */
enum { PATIENCE = 4, GRACE = 20000 };
enum { LONGEST_OPEN_TRIAL = 1000000 }; /* cycles, when the program never stops */

typedef struct Comparer {
    Arena *arena;
    const RunVersion *versions;
    Correspondence map;
    uint32_t scratch; /* registers of either bank that a hint gives up */
    bool promises, has_private;
    Comparison result;
} Comparer;

typedef struct Mismatch {
    DifferenceKind kind;
    uint32_t index;
    uint32_t stores; /* that agree */
    bool partial;
} Mismatch;

/* Without a map, both values are the old version's. */
static bool agree(const Correspondence *map, uint32_t before, uint32_t after, bool at_end)
{
    return before == after || (map && values_correspond(map, before, after, at_end));
}

/* A value that depends on timing (MARK_INCIDENTAL) in the old version may be anything. If it does
 * so only in the new one, that is a fault, such as a handler's register taken for other work;
 * except in a handler, which sees the new version's unfinished work. Values are also compared with
 * their words swapped, as the patch of a movei holds them. */
static bool stores_agree(const Correspondence *map, const StoreMade *a, const StoreMade *b)
{
    bool any_place = a->incidental_address || (b->incidental_address && b->in_handler);
    bool any_value = a->incidental_value || (b->incidental_value && b->in_handler);
    bool same_value = agree(map, a->value, b->value, false) ||
                      agree(map, swap_words(a->value), swap_words(b->value), false);
    return a->width == b->width && (any_place || agree(map, a->address, b->address, false)) &&
           (any_value || (same_value && agree(map, a->high, b->high, false)));
}

static Mismatch final_mismatch(const Comparer *comparer, const Correspondence *map,
                               const Machine *a, const Machine *b)
{
    for (uint32_t reg = 0; reg < REGISTER_COUNT; reg++)
        if (!(a->marks[reg] & MARK_INCIDENTAL) && !(comparer->scratch >> reg % BANK_SIZE & 1) &&
            !agree(map, a->regs[reg], b->regs[reg], true))
            return (Mismatch){.kind = DIFFERENCE_REGISTER, .index = reg};
    bool of_addresses = a->flag_marks & (MARK_INCIDENTAL | MARK_CODE);
    uint32_t ignored = FLAG_ALL & (of_addresses ? FLAG_ALL : ~(uint32_t)a->defined_flags);
    return (Mismatch){.kind =
                          (a->flags ^ b->flags) & ~ignored ? DIFFERENCE_FLAGS : DIFFERENCE_NONE};
}

/* The optimizer moves work across the label of --until, so that is no end at which to compare. */
static bool is_unfinished(const TrialRun *trial)
{
    return trial->cut || trial->result.end == SIM_OUT_OF_CYCLES ||
           trial->result.end == SIM_REACHED_END;
}

static bool hangs(const TrialRun *a, const TrialRun *b)
{
    return !is_unfinished(a) && a->result.end != SIM_ENDLESS && !b->cut &&
           b->result.end == SIM_OUT_OF_CYCLES &&
           b->max_cycles >= PATIENCE * a->result.cycles + GRACE;
}

static Mismatch first_mismatch(const Comparer *comparer, const Correspondence *map,
                               const TrialRun *a, const TrialRun *b)
{
    uint32_t same = 0;
    while (same < a->stores.count && same < b->stores.count &&
           stores_agree(map, &a->stores.at[same], &b->stores.at[same]))
        same++;
    bool a_goes_on = same < a->stores.count, b_goes_on = same < b->stores.count;
    Mismatch mismatch = {.kind = DIFFERENCE_NONE};
    if ((a_goes_on && (b_goes_on || !is_unfinished(b))) || (b_goes_on && !is_unfinished(a)))
        mismatch = (Mismatch){.kind = DIFFERENCE_STORE, .index = same};
    else if (is_unfinished(a) || is_unfinished(b))
        mismatch =
            (Mismatch){.kind = hangs(a, b) ? DIFFERENCE_END : DIFFERENCE_NONE, .partial = true};
    else if (a->result.end != b->result.end ||
             (a->result.end == SIM_LEFT && !agree(map, a->machine->pc, b->machine->pc, false)))
        mismatch.kind = DIFFERENCE_END;
    else if (a->result.end != SIM_ENDLESS)
        mismatch = final_mismatch(comparer, map, a->machine, b->machine);
    mismatch.stores = same;
    return mismatch;
}

/* How far two runs agree. */
static uint64_t agreement(Mismatch mismatch)
{
    switch (mismatch.kind) {
    case DIFFERENCE_NONE:
        return UINT64_MAX;
    case DIFFERENCE_REGISTER:
        return (uint64_t)mismatch.stores + 1 + mismatch.index;
    case DIFFERENCE_FLAGS:
        return (uint64_t)mismatch.stores + 1 + REGISTER_COUNT;
    default:
        return mismatch.stores;
    }
}

/* Shifts some interrupts between their stores, more often those just before the mismatch. */
static Schedule perturbed(Arena *arena, const Schedule *schedule, uint32_t stores, uint64_t *random)
{
    Schedule result = {0};
    VEC_EACH(const InterruptTime, arrival, *schedule)
        VEC_PUSH(arena, result, *arrival);
    uint32_t left = 1U << random_below(random, 6), way = random_below(random, 4);
    for (uint32_t i = result.count; left && i-- > 0;) {
        uint32_t *instructions = &result.at[i].instructions;
        if (result.at[i].stores > stores)
            continue;
        left--;
        uint32_t span = *instructions < UINT16_MAX ? 2 * *instructions + 16 : UINT16_MAX;
        *instructions = way == 0 ? 0 : way == 1 ? UINT16_MAX : random_below(random, span);
    }
    return result;
}

/* Looks for a timing under which the old version agrees further, and leaves `a` at the best. A
 * mismatch stands only if the old version gives the same result there under every timing tried. */
static Mismatch retime(Comparer *comparer, TrialPlan plan, TrialRun *a, const TrialRun *b,
                       Mismatch best)
{
    uint64_t random = (uint64_t)plan.noise << 32 | 1;
    Arena scratch = arena_scratch(comparer->arena);
    Schedule schedule = b->arrivals;
    bool unsteady = false;
    for (unsigned retry = 0; retry < RETRIES && best.kind != DIFFERENCE_NONE; retry++) {
        Schedule tried = perturbed(&scratch, &schedule, best.stores, &random);
        TrialRun other;
        plan.schedule = &tried;
        plan.noise = random_hash(++random) | 1;
        sim_run_trial(&other, comparer->arena, &comparer->versions[VERSION_OLD], &plan);
        Mismatch mismatch = first_mismatch(comparer, &comparer->map, &other, b);
        if (agreement(mismatch) > agreement(best) &&
            (!mismatch.partial || mismatch.stores > best.stores)) {
            arena_free(&a->arena);
            sim_run_trial(a, comparer->arena, &comparer->versions[VERSION_OLD], &plan);
            schedule = tried;
            best = mismatch;
            unsteady = false;
        } else {
            unsteady |= agreement(first_mismatch(comparer, NULL, a, &other)) == agreement(best);
        }
        arena_free(&other.arena);
    }
    arena_free(&scratch);
    bool spoiled = a->result.findings.ids >> HAZARD_IRQ_REGISTERS & 1;
    return unsteady || spoiled ? (Mismatch){.stores = best.stores, .partial = true} : best;
}

/* A hazard that the old version meets under some timing is not new. */
static Mismatch new_hazard(Comparer *comparer, TrialPlan plan, const TrialRun *a, const TrialRun *b)
{
    uint64_t random = (uint64_t)plan.noise << 32 | 1;
    uint64_t ids = b->result.findings.ids & ~a->result.findings.ids;
    ids &= ((uint64_t)1 << HAZARD_ID_COUNT) - 1;
    plan.schedule = NULL;
    for (unsigned retry = 0; retry < 4 * RETRIES && ids; retry++) {
        TrialRun other;
        plan.noise = random_hash(++random) | 1;
        sim_run_trial(&other, comparer->arena, &comparer->versions[VERSION_OLD], &plan);
        ids &= ~other.result.findings.ids;
        arena_free(&other.arena);
    }
    return (Mismatch){ids ? DIFFERENCE_HAZARD : DIFFERENCE_NONE, ids ? bits_lowest(ids) : 0,
                      a->stores.count, false};
}

static DifferenceSide side_of(const TrialRun *trial, Mismatch mismatch)
{
    const Machine *machine = trial->machine;
    DifferenceSide side = {.item = locate_address(&machine->locator, trial->result.last),
                           .end = trial->result.end};
    if (mismatch.kind == DIFFERENCE_STORE && mismatch.index < trial->stores.count) {
        const StoreMade *store = &trial->stores.at[mismatch.index];
        side = (DifferenceSide){true,        store->item,  store->address, store->value,
                                store->high, store->width, side.end};
    } else if (mismatch.kind == DIFFERENCE_REGISTER || mismatch.kind == DIFFERENCE_FLAGS) {
        bool flags = mismatch.kind == DIFFERENCE_FLAGS;
        side.present = true;
        side.item = flags ? trial->flags_writer : trial->writers[mismatch.index];
        side.value = flags ? machine->flags : machine->regs[mismatch.index];
    }
    VEC_EACH(const SimFinding, finding, trial->result.findings.list)
        if (mismatch.kind == DIFFERENCE_HAZARD && finding->id == mismatch.index && !side.present)
            side = (DifferenceSide){.present = true, .item = finding->item, .end = side.end};
    return side;
}

static uint64_t limit_of(const RunVersion *version)
{
    return version->options.max_cycles ? version->options.max_cycles : SIM_DEFAULT_MAX_CYCLES;
}

static void run_both(Comparer *comparer, TrialPlan *plan, TrialRun *a, TrialRun *b)
{
    const RunVersion *versions = comparer->versions;
    Comparison *result = &comparer->result;
    plan->find_private = comparer->has_private;
    sim_run_trial(a, comparer->arena, &versions[VERSION_OLD], plan);
    plan->find_private = false;
    if (comparer->has_private) { /* again, now that all of them are known */
        arena_free(&a->arena);
        sim_run_trial(a, comparer->arena, &versions[VERSION_OLD], plan);
    }
    if (plan->state && a->result.end != SIM_OUT_OF_CYCLES)
        plan->max_cycles = PATIENCE * a->result.cycles + GRACE;
    sim_run_trial(b, comparer->arena, &versions[VERSION_NEW], plan);
    if (!plan->state) {
        result->cycles[VERSION_OLD] = a->result.cycles;
        result->cycles[VERSION_NEW] = b->result.cycles;
        result->ends[VERSION_OLD] = a->result.end;
        result->ends[VERSION_NEW] = b->result.end;
    }
    if (a->arrivals.count || b->arrivals.count) {
        plan->schedule = &b->arrivals;
        plan->max_cycles = PATIENCE * b->result.cycles + GRACE + a->result.cycles;
        arena_free(&a->arena);
        sim_run_trial(a, comparer->arena, &versions[VERSION_OLD], plan);
    }
}

static void compare_once(Comparer *comparer, uint32_t seed, uint64_t max_cycles)
{
    Comparison *result = &comparer->result;
    Arena scratch = arena_scratch(comparer->arena);
    TrialPlan plan = {.state = seed,
                      .noise = seed,
                      .max_cycles = max_cycles,
                      .only_pointers = comparer->promises};
    if (comparer->has_private)
        plan.private_words = bitset_new(&scratch, ADDRESS_MASK / 2 + 1);
    TrialRun a, b;
    run_both(comparer, &plan, &a, &b);
    Mismatch mismatch = first_mismatch(comparer, &comparer->map, &a, &b);
    if (mismatch.kind != DIFFERENCE_NONE && (a.timed || b.timed))
        mismatch = retime(comparer, plan, &a, &b, mismatch);
    if (mismatch.kind == DIFFERENCE_NONE && !mismatch.partial)
        mismatch = new_hazard(comparer, plan, &a, &b);

    result->trials++;
    result->partial += mismatch.partial;
    result->stores += mismatch.stores;
    result->interrupts += b.arrivals.count;
    result->kind = mismatch.kind;
    result->index = mismatch.index;
    result->sides[VERSION_OLD] = side_of(&a, mismatch);
    result->sides[VERSION_NEW] = side_of(&b, mismatch);
    arena_free(&a.arena);
    arena_free(&b.arena);
    arena_free(&scratch);
}

Comparison compare_runs(Arena *arena, const RunVersion versions[VERSION_COUNT],
                        const CompareOptions *options)
{
    Arena scratch = arena_scratch(arena);
    Comparer comparer = {.arena = arena,
                         .versions = versions,
                         .map = correspondence_of(&scratch, versions, options->by_names)};
    VEC_EACH(const Hint, hint, versions[VERSION_OLD].linked.program->hints) {
        comparer.scratch |= hint->kind == HINT_SCRATCH ? hint->registers : 0;
        comparer.has_private |= hint->kind == HINT_PRIVATE;
        comparer.promises |= hint->registers && hint->kind != HINT_SCRATCH;
    }
    const Comparison *result = &comparer.result;
    uint64_t limit = limit_of(&versions[VERSION_OLD]);
    compare_once(&comparer, 0, limit);
    uint64_t enough = result->ends[VERSION_OLD] == SIM_OUT_OF_CYCLES
                          ? LONGEST_OPEN_TRIAL
                          : PATIENCE * (result->cycles[VERSION_OLD] + GRACE);
    for (uint32_t i = 1; i <= options->trials && result->kind == DIFFERENCE_NONE; i++)
        compare_once(&comparer, random_hash(i) | 1, enough < limit ? enough : limit);
    arena_free(&scratch);
    return *result;
}

Comparison compare_programs(Arena *arena, const Program *before, const Program *after,
                            const CompareOptions *options)
{
    Arena scratch = arena_scratch(arena);
    SimOptions run = {.masters = {.refresh = true, .blitter = true},
                      .max_cycles = options->max_cycles};
    RunVersion versions[] = {{{.program = before}, machine_for_block(&scratch, before, 0), run},
                             {{.program = after}, machine_for_block(&scratch, after, 0), run}};
    Comparison result = compare_runs(arena, versions, options);
    arena_free(&scratch);
    return result;
}
