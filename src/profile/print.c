#include "profile/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "spell/match.h"

enum { MOST_LOOPS = 20 };

typedef struct ProfilePrinter {
    Arena *arena;
    const Text *text;
    const Profile *profile;
    const Program *program;
} ProfilePrinter;

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_cycles(const ProfilePrinter *printer, uint64_t cycles)
{
    fprintf(printer->text->out, "%9" PRIu64 " %5.1f%% ", cycles,
            percent(cycles, printer->profile->total.cycles));
}

static void print_name(const ProfilePrinter *printer, const char *name, unsigned width)
{
    text_user(printer->text, name, strlen(name), width);
    fputc('\n', printer->text->out);
}

static const char *frame_sentence(const ProfilePrinter *printer, Chip chip)
{
    const Profile *profile = printer->profile;
    uint64_t cycles = profile->busy[chip];
    const char *start = arena_printf(
        printer->arena, "The %s takes %s%" PRIu64 " cycle%s", chip_maps[chip].name,
        profile->origin == PROFILE_COUNTED_TRACE ? "at least " : "", cycles, text_plural(cycles));
    if (profile->elapsed > FRAME_CYCLES)
        return arena_printf(printer->arena, "%s in %.1f frames of 60 Hz: %.1f%% of each.", start,
                            (double)profile->elapsed / FRAME_CYCLES,
                            percent(cycles, profile->elapsed));
    return arena_printf(printer->arena, "%s: %.1f%% of a 60 Hz frame.", start,
                        percent(cycles, FRAME_CYCLES));
}

static void print_frame(const ProfilePrinter *printer)
{
    static const char *const kinds[SPENT_COUNT] = {"work", "pipeline stalls", "waiting for the bus",
                                                   "waiting for the blitter"};
    static const char *const caveats[] = {
        [PROFILE_TIMED_TRACE] = "The cycles are the trace's. What the pipeline does not explain is "
                                "counted as the bus's, and a poll of the blitter as work.",
        [PROFILE_COUNTED_TRACE] = "The trace has only counts. The cycles are the model's, with "
                                  "every access taken as local."};
    const Profile *profile = printer->profile;
    text_heading(printer->text, "The frame");
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++)
        if (profile->busy[chip])
            text_wrap(printer->text, 2, 2, frame_sentence(printer, (Chip)chip));
    for (unsigned kind = 0; kind < (profile->origin == PROFILE_RUN ? SPENT_COUNT : SPENT_BLITTER);
         kind++) {
        print_cycles(printer, profile->total.spent[kind]);
        fprintf(printer->text->out, " %s\n", kinds[kind]);
    }
    if (profile->total.blits) {
        print_cycles(printer, profile->total.blit_cycles);
        fprintf(printer->text->out, " meanwhile, the blitter is busy with %" PRIu64 " blit%s\n",
                profile->total.blits, text_plural(profile->total.blits));
    }
    if (caveats[profile->origin])
        text_wrap(printer->text, 2, 2, caveats[profile->origin]);
}

static void print_scope(const ProfilePrinter *printer, const ProfileCounts *counts, uint64_t passes,
                        const char *name)
{
    FILE *out = printer->text->out;
    print_cycles(printer, counts->cycles);
    if (counts->called)
        print_cycles(printer, counts->cycles + counts->called);
    else
        fprintf(out, "%17s", "");
    for (unsigned kind = 0; kind < SPENT_COUNT; kind++)
        if (counts->spent[kind])
            fprintf(out, "%3.0f%% ", percent(counts->spent[kind], counts->cycles));
        else
            fprintf(out, "%5s", "");
    fprintf(out, "%7" PRIu64 " ", passes);
    print_name(printer, name, 17);
}

/* The costliest first, and otherwise in source order. */
static int compare_scopes(const void *left, const void *right)
{
    const Scope *a = *(const Scope *const *)left, *b = *(const Scope *const *)right;
    if (a->counts.cycles != b->counts.cycles)
        return a->counts.cycles > b->counts.cycles ? -1 : 1;
    return (a > b) - (a < b);
}

/* A dot-local label does not say where it is. */
static const char *name_of(const ProfilePrinter *printer, const Scope *scope)
{
    if (scope->name && scope->name[0] != '.')
        return scope->name;
    return text_place(printer->arena, &printer->program->items.at[scope->item].where);
}

static void print_scopes(const ProfilePrinter *printer, ScopeKind kind, const char *heading,
                         uint32_t most, uint64_t fewest_passes)
{
    Scopes scopes = profile_sums(printer->arena, printer->profile, kind);
    VEC(const Scope *) ranked = {0};
    VEC_EACH(const Scope, scope, scopes)
        if (scope->counts.runs && printer->profile->items[scope->item].counts.runs >= fewest_passes)
            VEC_PUSH(printer->arena, ranked, scope);
    if (!ranked.count)
        return;
    qsort(ranked.at, ranked.count, sizeof *ranked.at, compare_scopes);
    text_heading(printer->text, heading);
    text_titles(printer->text, "   cycles  share       with calls work pipe  bus blit  passes");
    for (uint32_t i = 0; i < ranked.count && i < most; i++) {
        const Scope *scope = ranked.at[i];
        print_scope(printer, &scope->counts, printer->profile->items[scope->item].counts.runs,
                    name_of(printer, scope));
    }
    if (ranked.count > most)
        fprintf(printer->text->out, "  and %u more, which --json lists\n",
                (unsigned)(ranked.count - most));
}

static void print_handlers(const ProfilePrinter *printer)
{
    bool titled = false;
    for (unsigned i = 0; i < CHIP_COUNT * SIM_VECTORS; i++) {
        const ProfileHandler *handler =
            &printer->profile->handlers[i / SIM_VECTORS][i % SIM_VECTORS];
        if (!handler->times)
            continue;
        if (!titled) {
            text_heading(printer->text, "Interrupt handlers, with their entry");
            text_titles(printer->text, "   cycles  share     times     mean    worst  vector");
        }
        titled = true;
        print_cycles(printer, handler->cycles);
        fprintf(printer->text->out, "%9" PRIu64 " %8.1f %8" PRIu64 "  %s %u\n", handler->times,
                (double)handler->cycles / (double)handler->times, handler->worst,
                chip_maps[i / SIM_VECTORS].name, i % SIM_VECTORS);
    }
}

static void print_blits(const ProfilePrinter *printer)
{
    text_heading(printer->text, "Blits");
    text_titles(printer->text, "   cycles  share     blits     mean  started at");
    for (uint32_t i = 0; i < printer->program->items.count; i++) {
        const ProfileCounts *counts = &printer->profile->items[i].counts;
        if (!counts->blits)
            continue;
        print_cycles(printer, counts->blit_cycles);
        fprintf(printer->text->out, "%9" PRIu64 " %8.1f  ", counts->blits,
                (double)counts->blit_cycles / (double)counts->blits);
        print_name(printer, text_place(printer->arena, &printer->program->items.at[i].where), 40);
    }
}

static void print_wait(const ProfilePrinter *printer, const ProfileCounts *counts)
{
    bool polls = counts->spent[SPENT_BLITTER] > counts->cycles / 2;
    if (polls || counts->stalled)
        text_paint(printer->text, PAINT_STALL, "%8" PRIu64 " %-13s",
                   polls ? counts->spent[SPENT_BLITTER] : counts->stalled,
                   polls ? "blitter" : stall_name(stall_main_cause(counts->stalls)));
    else
        fprintf(printer->text->out, "%22s", "");
}

static void print_lines(const ProfilePrinter *printer)
{
    const Text *text = printer->text;
    const Location *last = NULL;
    text_heading(text, "Lines");
    text_titles(text, "   cycles  share   waited mostly           runs  line");
    for (uint32_t i = 0; i < printer->program->items.count; i++) {
        const Item *item = &printer->program->items.at[i];
        const ProfileCounts *counts = &printer->profile->items[i].counts;
        if (!counts->runs)
            continue;
        const char *context = text_context(printer->arena, &item->where, last);
        const char *label = match_label_name(printer->program, i);
        if (context)
            text_wrap(text, 2, 5, arena_printf(printer->arena, "-- %s", context));
        if (label)
            fprintf(text->out, "%54s%.24s:\n", "", label);
        last = &item->where;
        print_cycles(printer, counts->cycles);
        print_wait(printer, counts);
        fprintf(text->out, "%8" PRIu64 " %5u  ", counts->runs, (unsigned)item->where.line);
        print_name(printer, text_statement(printer->arena, item, false), 24);
    }
}

void profile_print(Arena *arena, const Text *text, const Profile *profile, const Program *spelled)
{
    const ProfilePrinter printer = {arena, text, profile, spelled};
    print_frame(&printer);
    print_scopes(&printer, SCOPE_ROUTINE, "Routines", UINT32_MAX, 0);
    if (profile->elsewhere.runs)
        print_scope(&printer, &profile->elsewhere, 0, "not in the source");
    print_scopes(&printer, SCOPE_LOOP, "Loops, with those inside them", MOST_LOOPS, 2);
    print_handlers(&printer);
    if (profile->total.blits)
        print_blits(&printer);
    print_lines(&printer);
}
