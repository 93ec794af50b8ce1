#include "support/scenario.h"

#include <stdlib.h>
#include <string.h>

#include "sim/sim.h"
#include "support/random_program.h"

enum { RESULTS = 0x4000, RESULT_BYTES = 64, MAIN_DATA_BYTES = 0x1000, MAX_CYCLES = 4000000 };
enum { TRIALS = 4, SOURCE_TRIALS = 200 }; /* the second: in which the source may show a hazard */

typedef struct Check {
    const char *kind;
    VEC(const char *) words;
} Check;

/* One run of a check, through all its stops. */
typedef struct Run {
    Arena *arena;
    Machine *machine;
    Dice dice;
    uint32_t odds; /* against an interrupt, at each instruction */
    bool in_handler, stopped;
    uint64_t hazards;
    VEC(MachineAccess) stores, loads; /* outside handlers */
    VEC(uint32_t) shared;             /* the addresses that handlers store to */
} Run;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool has_word(const Check *check, const char *word)
{
    for (uint32_t i = 0; i < check->words.count; i++)
        if (strcmp(check->words.at[i], word) == 0)
            return true;
    return false;
}

/* The address of the label whose name the text starts with, or NO_INDEX. */
static uint32_t label_address(const Program *program, const char *text)
{
    size_t length = strcspn(text, "+");
    VEC_EACH(const Item, item, program->items)
        if (item->name && strlen(item->name) == length && memcmp(item->name, text, length) == 0)
            return item->address;
    return NO_INDEX;
}

static uint32_t number_after(const char *word, char mark, int base)
{
    return (uint32_t)strtoul(strchr(word, mark) + 1, NULL, base);
}

static bool is_shared(const Run *run, uint32_t address)
{
    VEC_EACH(const uint32_t, cell, run->shared)
        if (*cell == address)
            return true;
    return false;
}

static void note_step(void *context, const SimStep *step)
{
    Run *run = context;
    const MachineAccess *access = &step->does.access;
    run->in_handler |= step->entry.vector != NO_VECTOR;
    if (access->width && !run->in_handler && access->store)
        VEC_PUSH(run->arena, run->stores, *access);
    else if (access->width && !run->in_handler)
        VEC_PUSH(run->arena, run->loads, *access);
    else if (access->width && access->store && !is_shared(run, access->address))
        VEC_PUSH(run->arena, run->shared, access->address);
    run->in_handler &= !step->ends_handler;
}

static int interrupt_at_random(void *context, unsigned open, uint64_t cycle, bool *later)
{
    Run *run = context;
    (void)cycle;
    *later = open & 2;
    return open & 2 && dice_roll(&run->dice, run->odds) == 0 ? 1 : NO_VECTOR;
}

static void fill_at_random(Run *run, uint32_t address, uint32_t size)
{
    uint32_t *data = ARENA_NEW(run->arena, uint32_t, size / 4);
    for (uint32_t n = 0; n < size / 4; n++)
        data[n] = dice_bits(&run->dice);
    machine_write(run->machine, address, data, size);
}

static void set_up(Run *run, const Program *program, const Check *check, uint32_t trial)
{
    Machine *machine = run->machine = machine_for_block(run->arena, program, 0);
    if (strcmp(check->kind, "whole") == 0) {
        for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) /* small values make more tests true */
            machine_set_register(machine, reg, dice_bits(&run->dice) >> (trial % 2 ? 30 : 0));
        machine->flags = dice_bits(&run->dice) & (FLAG_ALL | FLAGS_REGPAGE);
        fill_at_random(run, chip_maps[machine->chip].ram + SCENARIO_CODE_BYTES,
                       SCENARIO_CODE_BYTES);
        fill_at_random(run, RESULTS, MAIN_DATA_BYTES);
    }
    if (has_word(check, "bank1"))
        machine->flags |= FLAGS_REGPAGE;
    for (uint32_t i = 0; i < check->words.count; i++) {
        const char *word = check->words.at[i];
        if (!starts_with(word, "--poke="))
            continue;
        uint32_t value = number_after(word, '$', 16);
        const uint8_t bytes[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16),
                                 (uint8_t)(value >> 8), (uint8_t)value};
        machine_write(machine,
                      label_address(program, strchr(word, '=') + 1) + number_after(word, '+', 10),
                      bytes, sizeof bytes);
    }
}

static Run *run_check(Arena *arena, const Program *program, const Check *check, uint32_t trial)
{
    static const uint32_t odds[] = {40, 2, 12, 5};
    Run *run = ARENA_NEW(arena, Run, 1);
    *run = (Run){.arena = arena, .dice = {trial % TRIALS}, .odds = odds[trial % COUNT_OF(odds)]};
    set_up(run, program, check, trial);
    run->dice.state += trial; /* later trials repeat the first states, at other timings */

    SimOptions options = {
        .masters.noise = trial, .max_cycles = MAX_CYCLES, .on_step = note_step, .context = run};
    if (has_word(check, "interrupts"))
        options.choose_interrupt = interrupt_at_random;
    VEC(const char *) restarts = {0};
    for (uint32_t i = 0; i < check->words.count; i++) {
        const char *word = check->words.at[i];
        if (starts_with(word, "--interrupt="))
            options.periods[number_after(word, '=', 10)] = number_after(word, ':', 10);
        else if (word[0] != '-' && strcmp(word, "bank1") != 0 && strcmp(word, "interrupts") != 0)
            VEC_PUSH(arena, restarts, word);
    }
    for (uint32_t next = 0;; next++) {
        SimResult result = sim_run(run->machine, &options);
        run->hazards |= result.findings.ids & ((UINT64_C(1) << HAZARD_ID_COUNT) - 1);
        run->stopped = result.end == SIM_STOPPED;
        if (!run->stopped || next == restarts.count)
            return run;
        run->machine->pc = strcmp(restarts.at[next], "resume") == 0
                               ? result.last + 6
                               : label_address(program, restarts.at[next]);
        run->machine->running = true;
    }
}

/* Code may move, so any two addresses in it count as the same. */
static bool same_word(const Run *run, uint32_t a, uint32_t b)
{
    uint32_t code = chip_maps[run->machine->chip].ram;
    return a == b || (a - code < SCENARIO_CODE_BYTES && b - code < SCENARIO_CODE_BYTES);
}

static const char *whole_difference(const Run *a, const Run *b)
{
    for (uint32_t n = 0; n < a->stores.count && n < b->stores.count; n++) {
        const MachineAccess *x = &a->stores.at[n], *y = &b->stores.at[n];
        bool timed = is_shared(a, x->address) && machine_control_at(a->machine, x->address) < 0;
        if (x->width != y->width || !same_word(a, x->address, y->address) ||
            !(timed || same_word(a, x->value, y->value)))
            return arena_printf(a->arena, "store %u is $%X to $%X, not $%X to $%X", n, y->value,
                                y->address, x->value, x->address);
    }
    if (a->stores.count != b->stores.count)
        return arena_printf(a->arena, "%u stores, not %u", b->stores.count, a->stores.count);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        if (!same_word(a, a->machine->regs[reg], b->machine->regs[reg]))
            return arena_printf(a->arena, "r%u of bank %u is $%X, not $%X", reg % BANK_SIZE,
                                reg / BANK_SIZE, b->machine->regs[reg], a->machine->regs[reg]);
    return a->machine->flags == b->machine->flags ? NULL : "the flags differ";
}

static const char *result_difference(const Run *a, const Run *b)
{
    uint8_t results[2][RESULT_BYTES];
    machine_read(a->machine, RESULTS, results[0], RESULT_BYTES);
    machine_read(b->machine, RESULTS, results[1], RESULT_BYTES);
    return memcmp(results[0], results[1], RESULT_BYTES) == 0 ? NULL : "the results differ";
}

static const char *runs_difference(Arena *arena, const Program *before, const Program *after,
                                   const Check *check)
{
    uint64_t met = 0, met_by_source = 0;
    const char *difference = NULL;
    for (uint32_t trial = 0; trial < SOURCE_TRIALS && !difference; trial++) {
        if (trial >= TRIALS && !(met & ~met_by_source))
            break;
        Arena scratch = {0};
        const Run *a = run_check(&scratch, before, check, trial);
        met_by_source |= a->hazards;
        if (trial < TRIALS) {
            const Run *b = run_check(&scratch, after, check, trial);
            met |= b->hazards;
            difference = !a->stopped                         ? "the source does not stop"
                         : !b->stopped                       ? "it does not stop"
                         : strcmp(check->kind, "whole") == 0 ? whole_difference(a, b)
                                                             : result_difference(a, b);
        }
        if (difference)
            difference = arena_printf(arena, "%s, in trial %u", difference, trial);
        arena_free(&scratch);
    }
    for (unsigned id = 0; id < HAZARD_ID_COUNT && !difference; id++)
        if ((met & ~met_by_source) >> id & 1)
            difference = arena_printf(arena, "it meets %s", hazard_catalogue[id].name);
    return difference;
}

static const char *load_order(Arena *arena, const Program *program, const Check *check)
{
    const Run *run = run_check(arena, program, &(Check){.kind = "run"}, 0);
    const char *order = "";
    VEC_EACH(const MachineAccess, load, run->loads) {
        for (uint32_t i = 0; i < check->words.count; i++) {
            const char *name = check->words.at[i];
            if (load->address == label_address(program, name) && !strstr(order, name))
                order = arena_printf(arena, "%s %s", order, name);
        }
    }
    return order;
}

/* The answer of a check that needs one program at a time, or NULL if it is no such check. */
static const char *answer(Arena *arena, const Program *program, const Check *check)
{
    const char *const *words = check->words.at;
    const Block *last = &program->blocks.at[program->blocks.count - 1];
    if (strcmp(check->kind, "load-order") == 0)
        return load_order(arena, program, check);
    if (strcmp(check->kind, "distance") == 0)
        return arena_printf(arena, "%u",
                            label_address(program, words[1]) - label_address(program, words[0]));
    if (strcmp(check->kind, "at-most") == 0)
        return last->offset + last->size <= strtoul(words[0], NULL, 10) ? "yes" : "no";
    if (strcmp(check->kind, "same-bytes") != 0)
        return NULL;
    const char *hex = "";
    size_t at = strtoul(words[0], NULL, 10) - last->offset;
    for (size_t end = at + strtoul(words[1], NULL, 10); at < end && at < last->size; at++)
        hex = arena_printf(arena, "%s%02X", hex, last->bytes[at]);
    return hex;
}

static Check parse_check(Arena *arena, const char *text)
{
    Check check = {0};
    for (size_t length; *text == ' '; text += 1 + length) {
        length = strcspn(text + 1, " \n");
        const char *word = arena_string(arena, text + 1, length);
        if (check.kind)
            VEC_PUSH(arena, check.words, word);
        else
            check.kind = word;
    }
    return check;
}

const char *scenario_difference(Arena *arena, const char *text, const Program *before,
                                const Program *after, bool in_place)
{
    const char *line = strstr(text, "; check");
    if (!line)
        return "it has no check";
    for (; line; line = strstr(line + 1, "; check")) {
        if (!in_place && starts_with(line, "; check-in-place"))
            continue;
        Check check = parse_check(arena, strchr(line, ':') + 1);
        const char *wanted = answer(arena, before, &check), *got = answer(arena, after, &check);
        const char *difference = !wanted ? runs_difference(arena, before, after, &check)
                                 : strcmp(wanted, got) != 0
                                     ? arena_printf(arena, "%s, not %s", got, wanted)
                                     : NULL;
        if (difference)
            return arena_printf(arena, "%s: %s", check.kind, difference);
    }
    return NULL;
}
