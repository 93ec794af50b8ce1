/* A run's report for the terminal. */
#include "run/run.h"

#include <inttypes.h>
#include <string.h>

#include "isa/devices.h"
#include "profile/print.h"

enum { STATEMENT_WIDTH = 24, DUMP_ROW = 16, LINES_PER_SCRATCH = 256 };

static const Item *item_at(const RunRecord *run, uint32_t index)
{
    return index == NO_INDEX ? NULL : &run->spelled->items.at[index];
}

/* The source's own words, unless the program has rewritten the instruction. */
static const char *spell(Arena *arena, const Item *item, const MachineStep *does)
{
    if (item && item->kind == ITEM_INSN && item->address == does->address &&
        risc_encode(item->insn) == risc_encode(does->insn))
        return text_statement(arena, item, false);
    char spelled[RISC_TEXT_SIZE];
    risc_format(does->insn, does->address, spelled);
    return arena_printf(arena, "%s", spelled);
}

static const char *effect_of(Arena *arena, const Machine *machine, const MachineStep *does)
{
    if (does->access.store)
        return arena_printf(arena, "(%06X)=%08X", (unsigned)does->access.address,
                            (unsigned)does->access.value);
    if (!risc_writes(does->insn))
        return does->taken ? "taken" : "";
    return arena_printf(arena, "r%d=%08X", does->d, (unsigned)machine->regs[does->d]);
}

void run_print_step(RunRecord *run, const SimStep *step)
{
    const Text *text = &run->text;
    const Item *item = item_at(run, step->item);
    const Stall *stalls = step->issue.stalls;
    Arena *arena = &run->scratch;
    if (run->steps == 1)
        text_titles(text,
                    "  cycle at      line instruction              effect            stalled");
    if (step->entry.vector != NO_VECTOR)
        fprintf(text->out, "%21s(interrupt %d)\n", "", step->entry.vector);
    fprintf(text->out, "%7" PRIu64 " %06X %5s ", step->cycle, (unsigned)step->does.address,
            item ? arena_printf(arena, "%u", (unsigned)item->where.line) : "");
    const char *statement = spell(arena, item, &step->does);
    const char *effect = effect_of(arena, run->machine, &step->does);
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
    if (run->steps % LINES_PER_SCRATCH == 0)
        arena_free(arena);
}

static const char *place_of(const RunRecord *run, uint32_t address)
{
    const Item *item = item_at(run, locate_address(&run->machine->locator, address));
    return item ? text_place(run->arena, &item->where)
                : arena_printf(run->arena, "$%06X", (unsigned)address);
}

static const char *ending(const RunRecord *run)
{
    Arena *arena = run->arena;
    const char *last = place_of(run, run->result.last);
    const char *next = place_of(run, run->machine->pc);
    switch (run->result.end) {
    case SIM_STOPPED:
        return arena_printf(arena, "stopped at %s", last);
    case SIM_PAUSED:
        return arena_printf(arena, "set SINGLE_STEP at %s, and waits for the 68000", last);
    case SIM_ENDLESS:
        return arena_printf(arena, "was in a poll that cannot end, at %s,", last);
    case SIM_REACHED_END:
        return arena_printf(arena, "reached %s", next);
    case SIM_LEFT:
        return arena_printf(arena, "left the program at %s, for %s,", last, next);
    default:
        return arena_printf(arena, "was still running at %s", next);
    }
}

static void print_outcome(const RunRecord *run)
{
    Arena *arena = run->arena;
    const SimResult *result = &run->result;
    const Text *text = &run->text;
    text_wrap_from(text, PAINT_BOLD, 0, 2,
                   arena_printf(arena, "The %s %s after %" PRIu64 " cycle%s%s.",
                                chip_maps[run->machine->chip].name, ending(run), result->cycles,
                                text_plural(result->cycles),
                                result->estimate ? " (an estimate)" : ""));

    const char *words = arena_printf(arena, "%" PRIu64 " instruction%s, ", result->instructions,
                                     text_plural(result->instructions));
    if (result->interrupts)
        words = arena_printf(arena, "%s%" PRIu64 " interrupt%s, ", words, result->interrupts,
                             text_plural(result->interrupts));
    words = arena_printf(arena, "%s%" PRIu64 " cycle%s stalled", words, result->stalled,
                         text_plural(result->stalled));
    uint64_t left[STALL_CAUSE_COUNT];
    memcpy(left, result->stalls, sizeof left);
    for (const char *separator = ":"; left[stall_main_cause(left)]; separator = ",") {
        StallCause cause = stall_main_cause(left);
        words = arena_printf(arena, "%s%s %s %" PRIu64, words, separator, stall_name(cause),
                             left[cause]);
        left[cause] = 0;
    }
    text_wrap(text, 2, 2, words);
}

static void print_blitter(const RunRecord *run)
{
    const Blitter *blitter = &run->machine->blitter;
    Arena *arena = run->arena;
    const char *words =
        arena_printf(arena, "%" PRIu64 " blit%s, for %" PRIu64 " cycles in all", blitter->blits,
                     text_plural(blitter->blits), run->machine->arbiter.blit_cycles);
    if (blitter->undrawn)
        words = arena_printf(
            arena,
            "%s; the pixels of %" PRIu64
            " are not drawn: they shade, add, expand bits or compare Z, or are too many",
            words, blitter->undrawn);
    if (blitter->blits)
        text_wrap(&run->text, 2, 2, words);
    if (blitter->skipped)
        text_wrap(&run->text, 2, 2,
                  arena_printf(arena, "%" PRIu64 " blit%s left out, for want of data for B_COUNT",
                               blitter->skipped, text_plural(blitter->skipped)));
}

static void print_registers(const RunRecord *run)
{
    enum { COLUMNS = 5 };
    const Machine *machine = run->machine;
    FILE *out = run->text.out;
    unsigned shown = 0;
    fputc('\n', out);
    text_paint(&run->text, PAINT_BOLD, "Registers");
    fputs(" (hexadecimal; those not shown are 0; r32-r63 are bank 1)\n", out);
    for (unsigned reg = 0; reg < COUNT_OF(machine->regs); reg++)
        if (machine->regs[reg])
            fprintf(out, "  r%-2u %08X%s", reg, (unsigned)machine->regs[reg],
                    ++shown % COLUMNS ? "" : "\n");
    fprintf(out, "%s  Z=%d C=%d N=%d, bank %u in use\n", shown % COLUMNS ? "\n" : "",
            !!(machine->flags & FLAG_Z), !!(machine->flags & FLAG_C), !!(machine->flags & FLAG_N),
            machine_bank(machine));
}

/* Ends the line. */
static void print_place(const RunRecord *run, uint32_t index)
{
    const Item *item = item_at(run, index);
    if (item) {
        const char *file = text_file_name(&item->where);
        text_user(&run->text, file, strlen(file), 20);
        fprintf(run->text.out, ":%u", (unsigned)item->where.line);
    }
    fputc('\n', run->text.out);
}

static void print_watched(const RunRecord *run, const MemoryWatch *watched)
{
    static const char *const kinds[] = {
        [WRITER_STORE] = "", [WRITER_BLIT] = "blit at ", [WRITER_INTERRUPT] = "entry to "};
    const Text *text = &run->text;
    text_heading(text, arena_printf(run->arena, "%s to $%06X",
                                    watched->writers.count ? "Writes" : "No writes",
                                    (unsigned)watched->range.address));
    if (watched->writers.count)
        text_titles(text, "  times     first  value         last  value     from");
    VEC_EACH(const MemoryWriter, writer, watched->writers) {
        fprintf(text->out, "%7" PRIu64 " %9" PRIu64 "  %08X %9" PRIu64 "  %08X  %s", writer->count,
                writer->first_cycle, (unsigned)writer->first_value, writer->last_cycle,
                (unsigned)writer->last_value, kinds[writer->kind]);
        print_place(run, writer->item);
    }
}

static void print_device_writes(const RunRecord *run)
{
    const Text *text = &run->text;
    text_heading(text, run->device_writes.count ? "Writes to devices" : "No writes to devices");
    if (run->device_writes.count)
        text_titles(text, "    cycle  address  value     register   from");
    VEC_EACH(const DeviceWrite, write, run->device_writes) {
        const char *name = device_name(write->access.address);
        fprintf(text->out, "%9" PRIu64 "  %06X   %08X  %-9s  ", write->cycle,
                (unsigned)write->access.address, (unsigned)write->access.value, name ? name : "");
        print_place(run, write->item);
    }
}

static void print_dump(const RunRecord *run, MemoryRange range)
{
    FILE *out = run->text.out;
    text_heading(&run->text, arena_printf(run->arena, "Memory at $%06X", (unsigned)range.address));
    for (uint32_t done = 0; done < range.size; done += DUMP_ROW) {
        uint8_t row[DUMP_ROW];
        uint32_t size = range.size - done < DUMP_ROW ? range.size - done : DUMP_ROW;
        machine_read(run->machine, range.address + done, row, size);
        fprintf(out, "  %06X ", (unsigned)(range.address + done));
        for (uint32_t i = 0; i < size; i++)
            fprintf(out, "%s%02X", i % 4 ? "" : " ", row[i]);
        fputc('\n', out);
    }
}

static const char *agreement(Arena *arena, const Comparison *result)
{
    const char *words = arena_printf(
        arena, "They agree in %" PRIu64 " store%s%s", result->stores, text_plural(result->stores),
        result->partial < result->trials ? " and in their final registers" : "");
    if (result->trials > 1)
        words = arena_printf(arena, "%s, from the given state and %u random one%s", words,
                             (unsigned)result->trials - 1, text_plural(result->trials - 1));
    if (result->interrupts)
        words = arena_printf(arena, "%s, with %" PRIu64 " interrupt%s", words, result->interrupts,
                             text_plural(result->interrupts));
    if (!result->partial)
        return arena_printf(arena, "%s.", words);
    return arena_printf(
        arena,
        "%s. %u run%s could be compared only up to the cycle limit or --until, to a "
        "random pointer that went astray, or to a result that timing decides.",
        words, (unsigned)result->partial, text_plural(result->partial));
}

static void print_comparison(const RunRecord *run)
{
    const Compared *compared = run->compared;
    const Comparison *result = &compared->result;
    const Text *text = &run->text;
    Arena *arena = run->arena;
    text_heading(text, "Comparison");
    for (unsigned version = 0; version < VERSION_COUNT; version++) {
        const char *name = compared->names[version];
        fprintf(text->out, "%11" PRIu64 " cycles  ", result->cycles[version]);
        text_user(text, name, strlen(name), 40);
        if (version == VERSION_NEW && result->cycles[VERSION_OLD])
            fprintf(text->out, " (%+.1f%%)",
                    100.0 * (double)result->cycles[VERSION_NEW] /
                            (double)result->cycles[VERSION_OLD] -
                        100);
        fputc('\n', text->out);
    }
    if (result->kind == DIFFERENCE_NONE) {
        text_wrap(text, 2, 2, agreement(arena, result));
        return;
    }
    text_wrap(text, 2, 2, arena_printf(arena, "They differ: %s.", run_difference(arena, compared)));
    for (unsigned version = 0; version < VERSION_COUNT; version++) {
        uint32_t item = result->sides[version].item;
        const char *words = run_side(arena, compared, (VersionId)version);
        if (item != NO_INDEX)
            words = arena_printf(
                arena, "%s: %s",
                text_place(arena, &compared->programs[version]->items.at[item].where), words);
        text_wrap(text, 4, 6, words);
    }
}

void run_print(const RunRecord *run)
{
    if (run->trace)
        fputc('\n', run->text.out);
    print_outcome(run);
    print_blitter(run);
    print_registers(run);
    VEC_EACH(const MemoryRange, range, run->dumps)
        print_dump(run, *range);
    VEC_EACH(const MemoryWatch, watched, run->watches)
        print_watched(run, watched);
    if (run->log_devices)
        print_device_writes(run);
    if (run->show_profile && run->steps)
        profile_print(run->arena, &run->text, run->profile, run->spelled);
    if (run->compared)
        print_comparison(run);
}
