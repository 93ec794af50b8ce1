/* A run's report for the terminal. */
#include "sim/simulation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STATEMENT_WIDTH = 24, DUMP_ROW = 16, BANK_SIZE = 32, LINES_PER_SCRATCH = 256 };

static const Item *item_at(const Simulation *simulation, uint32_t index)
{
    return index == NO_INDEX ? NULL : &simulation->profile->program->items.at[index];
}

/* The source's own words, unless the program has rewritten the instruction. */
static const char *spell(Arena *arena, const Item *item, const SimStep *step)
{
    if (item && item->kind == ITEM_INSN && item->address == step->address &&
        risc_encode(item->insn) == risc_encode(step->insn))
        return text_statement(arena, item, false);
    char spelled[RISC_TEXT_SIZE];
    risc_format(step->insn, step->address, spelled);
    return arena_printf(arena, "%s", spelled);
}

static const char *effect_of(Arena *arena, const Machine *machine, const SimStep *step)
{
    RegSet writes = regset_in_bank(risc_writes(step->insn), (Bank)machine_bank(machine));
    if (step->access.store)
        return arena_printf(arena, "(%06X)=%08X", (unsigned)step->access.address,
                            (unsigned)step->access.value);
    if (!writes)
        return step->taken ? "taken" : "";
    unsigned reg = step->insn.dst + (writes >> BANK_SIZE ? (unsigned)BANK_SIZE : 0);
    return arena_printf(arena, "r%u=%08X", reg, (unsigned)machine->regs[reg]);
}

void simulation_print_step(Simulation *simulation, const SimStep *step, const Stall *stalls)
{
    const Text *text = &simulation->text;
    const Item *item = item_at(simulation, simulation->profile->last_item);
    Arena *arena = &simulation->scratch;
    if (simulation->profile->total.runs == 1)
        text_titles(text,
                    "  cycle at      line instruction              effect            stalled");
    fprintf(text->out, "%7" PRIu64 " %06X %5s ", step->cycle, (unsigned)step->address,
            item ? arena_printf(arena, "%u", (unsigned)item->where.line) : "");
    const char *statement = spell(arena, item, step);
    const char *effect = effect_of(arena, simulation->machine, step);
    if (*effect || step->issue.count) {
        text_column(text, statement, STATEMENT_WIDTH);
        fprintf(text->out, " %-*s", step->issue.count ? 17 : 0, effect);
    } else {
        text_user(text, statement, strlen(statement), STATEMENT_WIDTH);
    }
    const Stall *longest = stalls;
    for (unsigned i = 1; i < step->issue.count; i++)
        longest = stalls[i].cycles > longest->cycles ? &stalls[i] : longest;
    if (step->issue.count)
        text_paint(text, PAINT_STALL, " %u %s", step->issue.stalled,
                   stall_name((StallCause)longest->cause));
    fputc('\n', text->out);
    if (simulation->profile->total.runs % LINES_PER_SCRATCH == 0)
        arena_free(arena);
}

static const char *place_of(const Simulation *simulation, uint32_t address)
{
    const Item *item = item_at(simulation, profile_item_at(simulation->profile, address));
    return item ? text_place(simulation->arena, &item->where)
                : arena_printf(simulation->arena, "$%06X", (unsigned)address);
}

static const char *ending(const Simulation *simulation)
{
    Arena *arena = simulation->arena;
    const char *last = place_of(simulation, simulation->result.last);
    const char *next = place_of(simulation, simulation->machine->pc);
    switch (simulation->result.end) {
    case SIM_STOPPED:
        return arena_printf(arena, "stopped at %s", last);
    case SIM_REACHED_END:
        return arena_printf(arena, "reached %s", next);
    case SIM_LEFT:
        return arena_printf(arena, "left the program at %s, for %s,", last, next);
    default:
        return arena_printf(arena, "was still running at %s", next);
    }
}

static void print_outcome(const Simulation *simulation)
{
    Arena *arena = simulation->arena;
    const SimResult *result = &simulation->result;
    const Text *text = &simulation->text;
    text_wrap_from(text, PAINT_BOLD, 0, 2,
                   arena_printf(arena, "The %s %s after %" PRIu64 " cycle%s%s.",
                                chip_maps[simulation->machine->chip].name, ending(simulation),
                                result->cycles, text_plural(result->cycles),
                                result->estimate ? " (an estimate)" : ""));

    const char *words = arena_printf(arena, "%" PRIu64 " instruction%s, ", result->instructions,
                                     text_plural(result->instructions));
    if (result->interrupts)
        words = arena_printf(arena, "%s%" PRIu64 " interrupt%s, ", words, result->interrupts,
                             text_plural(result->interrupts));
    words = arena_printf(arena, "%s%" PRIu64 " cycle%s stalled", words, result->stalled,
                         text_plural(result->stalled));
    ProfileCounts left = {0};
    memcpy(left.stalls, result->stalls, sizeof left.stalls);
    for (const char *separator = ":"; left.stalls[profile_main_cause(&left)]; separator = ",") {
        StallCause cause = profile_main_cause(&left);
        words = arena_printf(arena, "%s%s %s %" PRIu64, words, separator, stall_name(cause),
                             left.stalls[cause]);
        left.stalls[cause] = 0;
    }
    text_wrap(text, 2, 2, words);
}

static void print_registers(const Simulation *simulation)
{
    enum { COLUMNS = 5 };
    const Machine *machine = simulation->machine;
    FILE *out = simulation->text.out;
    unsigned shown = 0;
    fputc('\n', out);
    text_paint(&simulation->text, PAINT_BOLD, "Registers");
    fputs(" (hexadecimal; those not shown are 0; r32-r63 are bank 1)\n", out);
    for (unsigned reg = 0; reg < COUNT_OF(machine->regs); reg++)
        if (machine->regs[reg])
            fprintf(out, "  r%-2u %08X%s", reg, (unsigned)machine->regs[reg],
                    ++shown % COLUMNS ? "" : "\n");
    fprintf(out, "%s  Z=%d C=%d N=%d, bank %u in use\n", shown % COLUMNS ? "\n" : "",
            !!(machine->flags & FLAG_Z), !!(machine->flags & FLAG_C), !!(machine->flags & FLAG_N),
            machine_bank(machine));
}

static void print_counts(const Simulation *simulation, const ProfileCounts *counts)
{
    const Text *text = &simulation->text;
    fprintf(text->out, "%9" PRIu64 " %5.1f%% ", counts->cycles,
            100.0 * (double)counts->cycles / (double)simulation->profile->total.cycles);
    if (counts->stalled)
        text_paint(text, PAINT_STALL, "%8" PRIu64 " %-13s", counts->stalled,
                   stall_name(profile_main_cause(counts)));
    else
        fprintf(text->out, "%22s", "");
}

static void print_routine_row(const Simulation *simulation, const ProfileCounts *counts,
                              const char *name)
{
    print_counts(simulation, counts);
    fputc(' ', simulation->text.out);
    text_user(&simulation->text, name, strlen(name), 39);
    fputc('\n', simulation->text.out);
}

/* The costliest first, and otherwise in source order. */
static int compare_sums(const void *left, const void *right)
{
    const ProfileCounts *a = *(const ProfileCounts *const *)left;
    const ProfileCounts *b = *(const ProfileCounts *const *)right;
    if (a->cycles != b->cycles)
        return a->cycles > b->cycles ? -1 : 1;
    return (a > b) - (a < b);
}

static void print_routines(const Simulation *simulation)
{
    Arena *arena = simulation->arena;
    const Flow *flow = flow_analyse(arena, simulation->profile->program);
    const ProfileCounts *sums = profile_routines(arena, simulation->profile, flow);
    VEC(const ProfileCounts *) ranked = {0};
    for (uint32_t i = 0; i < flow->routines.count; i++)
        if (sums[i].runs)
            VEC_PUSH(arena, ranked, &sums[i]);
    if (ranked.count)
        qsort(ranked.at, ranked.count, sizeof *ranked.at, compare_sums);

    text_heading(&simulation->text, "Routines");
    text_titles(&simulation->text, "   cycles  share  stalled mostly        routine");
    VEC_EACH(const ProfileCounts *const, sum, ranked) {
        const FlowRoutine *routine = &flow->routines.at[*sum - sums];
        const Item *first = item_at(simulation, flow->sites.at[routine->first].item);
        print_routine_row(simulation, *sum,
                          routine->name ? routine->name : text_place(arena, &first->where));
    }
    if (simulation->profile->elsewhere.runs)
        print_routine_row(simulation, &simulation->profile->elsewhere, "(not in the source)");
}

static void print_lines(const Simulation *simulation)
{
    const Profile *profile = simulation->profile;
    const Text *text = &simulation->text;
    const Location *last = NULL;
    text_heading(text, "Lines");
    text_titles(text, "   cycles  share  stalled mostly           runs  line");
    for (uint32_t i = 0; i < profile->program->items.count; i++) {
        const Item *item = item_at(simulation, i);
        const ProfileCounts *counts = &profile->items[i].counts;
        if (!counts->runs)
            continue;
        const char *context = text_context(simulation->arena, &item->where, last);
        const char *label = cycles_label_of(profile->program, i);
        if (context)
            text_wrap(text, 2, 5, arena_printf(simulation->arena, "-- %s", context));
        if (label)
            fprintf(text->out, "%54s%.24s:\n", "", label);
        last = &item->where;
        print_counts(simulation, counts);
        fprintf(text->out, "%8" PRIu64 " %5u  ", counts->runs, (unsigned)item->where.line);
        const char *statement = text_statement(simulation->arena, item, false);
        text_user(text, statement, strlen(statement), 24);
        fputc('\n', text->out);
    }
}

static void print_device_writes(const Simulation *simulation)
{
    const Text *text = &simulation->text;
    text_heading(text,
                 simulation->device_writes.count ? "Writes to devices" : "No writes to devices");
    if (simulation->device_writes.count)
        text_titles(text, "    cycle  address  value     register   from");
    VEC_EACH(const DeviceWrite, write, simulation->device_writes) {
        const char *name = simulation_device_name(write->access.address);
        const Item *item = item_at(simulation, write->item);
        fprintf(text->out, "%9" PRIu64 "  %06X   %08X  %-9s  ", write->cycle,
                (unsigned)write->access.address, (unsigned)write->access.value, name ? name : "");
        if (item) {
            const char *file = text_file_name(&item->where);
            text_user(text, file, strlen(file), 28);
            fprintf(text->out, ":%u", (unsigned)item->where.line);
        }
        fputc('\n', text->out);
    }
}

static void print_dump(const Simulation *simulation, MemoryRange range)
{
    FILE *out = simulation->text.out;
    text_heading(&simulation->text,
                 arena_printf(simulation->arena, "Memory at $%06X", (unsigned)range.address));
    for (uint32_t done = 0; done < range.size; done += DUMP_ROW) {
        uint8_t row[DUMP_ROW];
        uint32_t size = range.size - done < DUMP_ROW ? range.size - done : DUMP_ROW;
        machine_read(simulation->machine, range.address + done, row, size);
        fprintf(out, "  %06X ", (unsigned)(range.address + done));
        for (uint32_t i = 0; i < size; i++)
            fprintf(out, "%s%02X", i % 4 ? "" : " ", row[i]);
        fputc('\n', out);
    }
}

void simulation_print(const Simulation *simulation)
{
    if (simulation->trace)
        fputc('\n', simulation->text.out);
    print_outcome(simulation);
    print_registers(simulation);
    VEC_EACH(const MemoryRange, range, simulation->dumps)
        print_dump(simulation, *range);
    if (simulation->log_devices)
        print_device_writes(simulation);
    if (simulation->show_profile && simulation->profile->total.runs) {
        print_routines(simulation);
        print_lines(simulation);
    }
}
