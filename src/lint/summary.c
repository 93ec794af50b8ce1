/* The head of the text report: whether anything is wrong, and where the time goes. */
#include "lint/report.h"

#include <stdlib.h>
#include <string.h>

static unsigned percent(uint32_t part, uint32_t whole)
{
    return whole ? (unsigned)((200 * (uint64_t)part + whole) / (2 * (uint64_t)whole)) : 0;
}

static void print_row(const Text *text, const char *label, const char *words)
{
    enum { LABEL_WIDTH = 11 };
    fprintf(text->out, "  %-*s", LABEL_WIDTH - 2, label);
    text_wrap_from(text, PAINT_PLAIN, LABEL_WIDTH, LABEL_WIDTH, words);
}

static void print_memory(const LintReport *report, const Text *text)
{
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++) {
        const ChipMap *map = &chip_maps[chip];
        unsigned size = map->ram_end - map->ram, used = report->cycles->ram_used[chip];
        if (used)
            print_row(text, arena_printf(report->arena, "%s RAM", map->name),
                      arena_printf(report->arena, "%u bytes used, %u %s", used,
                                   used > size ? used - size : size - used,
                                   used > size ? "too many" : "free"));
    }
}

static void print_saving(const LintReport *report, const Text *text, const Cycles *before,
                         const Cycles *after)
{
    bool done = report->original;
    long cycles = (long)before->totals.cycles - (long)after->totals.cycles;
    long bytes = (long)before->totals.bytes - (long)after->totals.bytes;
    const char *words =
        done ? "has left these totals as they were" : "would not lower these totals";
    if (cycles > 0)
        words = arena_printf(
            report->arena, "%s %ld cycle%s (%u%%)", done ? "has saved" : "would save", cycles,
            text_plural((uint64_t)cycles), percent((uint32_t)cycles, before->totals.cycles));
    if (cycles > 0 && bytes)
        words = arena_printf(report->arena, "%s %s %ld bytes", words,
                             bytes > 0 ? "and" : "at a cost of", labs(bytes));
    else if (cycles < 0 && done)
        words = arena_printf(report->arena,
                             "has added %ld cycles of code, to speed up loops or jumps", -cycles);
    print_row(text, "--opt", arena_printf(report->arena, "%s; --diff shows the changes", words));
}

static void print_hazards(const LintReport *report, const Text *text)
{
    Arena *arena = report->arena;
    unsigned counts[CERTAIN + 1] = {0};
    const Finding *worst = NULL;
    VEC_EACH(const Finding, finding, report->findings) {
        bool warns = finding->diagnostic.severity != SEVERITY_NOTE;
        if (finding_kind(finding->id) != KIND_HAZARD ||
            (!warns && finding->certainty != UNCONFIRMED))
            continue;
        counts[finding->certainty]++;
        if (warns && (!worst || finding->certainty > worst->certainty))
            worst = finding;
    }
    const char *words = counts[UNCONFIRMED] ? "none likely" : "none found";
    if (worst)
        words = arena_printf(
            arena, "%u certain, %u possible%s %s [%s]", counts[CERTAIN], counts[POSSIBLE],
            counts[CERTAIN] + counts[POSSIBLE] > 1 ? "; start with" : ":",
            text_called_place(arena, &worst->diagnostic.where), worst->diagnostic.id);
    if (counts[UNCONFIRMED])
        words = arena_printf(arena, "%s; %u unconfirmed%s", words, counts[UNCONFIRMED],
                             report->show_unconfirmed ? "" : ", which --all-hazards shows");
    print_row(text, "hazards", words);
}

static void print_advice(const LintReport *report, const Text *text)
{
    unsigned count = 0;
    VEC_EACH(const Finding, finding, report->findings)
        count += finding_kind(finding->id) == KIND_ADVICE;
    if (count)
        print_row(text, "advice",
                  arena_printf(report->arena, "%u note%s, at the end", count, text_plural(count)));
}

/* The figures come first, so that the place may be of any length. */
static void print_hotspot(const LintReport *report, const Text *text, const Hotspot *spot)
{
    enum { FIGURE = 8, CAUSE = 14 };
    Arena *arena = report->arena;
    const Cycles *cycles = report->cycles;
    const Item *item = &cycles->program->items.at[spot->item];
    const TimedLoop *loop = spot->loop == NO_INDEX ? NULL : &cycles->loops.at[spot->loop];
    const char *mark =
        report_mark(loop ? loop->estimate : cycles_listed(cycles, spot->item)->estimate);
    if (report->profile)
        fprintf(text->out, "%*.1f%%", FIGURE - 1,
                100 * spot->rank / (double)report->profile->total.cycles);
    fprintf(text->out, "%*s", FIGURE,
            loop ? arena_printf(arena, "%s%s", mark, text_number(arena, loop->cycles)) : "");
    if (report->optimized)
        text_paint(text, PAINT_GOOD, "%*s", FIGURE,
                   spot->optimized > 0 ? text_number(arena, spot->optimized) : "");
    text_paint(text, PAINT_STALL, "%*s", FIGURE,
               arena_printf(arena, "%s%s", mark, text_number(arena, spot->stalls)));
    fprintf(text->out, "  %-*s", CAUSE, stall_name(spot->cause));
    unsigned column = FIGURE * (2U + !!report->profile + !!report->optimized) + 2 + CAUSE;
    const char *what =
        loop ? arena_printf(arena, "loop %s", loop->title) : text_statement(arena, item, false);
    if (spot->instructions > 1)
        what = arena_printf(arena, "%s and the next %u", what, (unsigned)spot->instructions - 1);
    text_wrap_from(text, PAINT_PLAIN, column, column + 2,
                   arena_printf(arena, "%s: %s", text_called_place(arena, &item->where), what));
}

static const char *estimate_words(const LintReport *report, unsigned estimate)
{
    static const char *const reasons[ESTIMATE_KINDS] = {
        "external memory", "unknown addresses (timed as local)", "code outside local RAM",
        "an mmult of unknown width", "a deep nest of loops"};
    if (!estimate)
        return "exact";
    const char *words = "~ marks an estimate, for", *separator = " ";
    for (unsigned kind = 0; kind < ESTIMATE_KINDS; kind++) {
        if (estimate >> kind & 1) {
            words = arena_printf(report->arena, "%s%s%s", words, separator, reasons[kind]);
            separator = ", ";
        }
    }
    return words;
}

void report_summary(const LintReport *report, const Text *text)
{
    Arena *arena = report->arena;
    const CycleTotals *totals = &report->cycles->totals;
    if (!totals->instructions) {
        fputs("The source has no GPU or DSP code.\n", text->out);
        return;
    }
    text_paint(text, PAINT_BOLD, "Summary");
    fputs(" (each instruction once, no jump taken)\n", text->out);
    print_hazards(report, text);
    print_row(text, "cycles",
              arena_printf(arena, "%s%u for %u instruction%s; %u (%u%%) stalled, %u in nops",
                           report_mark(totals->estimate), totals->cycles, totals->instructions,
                           text_plural(totals->instructions), totals->stalls,
                           percent(totals->stalls, totals->cycles), totals->nops));
    print_row(text, "timing", estimate_words(report, totals->estimate));
    if (report->optimized)
        print_saving(report, text, report->cycles, report->optimized);
    if (report->original)
        print_saving(report, text, report->original, report->cycles);
    print_memory(report, text);
    print_advice(report, text);
    if (!report->hotspots.count)
        return;
    fputc('\n', text->out);
    text_paint(text, PAINT_BOLD, "Worst places");
    fprintf(text->out, " (loops by iteration%s)\n",
            report->profile ? "; ranked by their share of the profile" : "");
    text_titles(text, arena_printf(arena, "%s  cycles%s stalled  mostly        where",
                                   report->profile ? "   share" : "",
                                   report->optimized ? "   --opt" : ""));
    VEC_EACH(const Hotspot, spot, report->hotspots)
        print_hotspot(report, text, spot);
}
