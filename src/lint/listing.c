/* The user's own lines, each with its address, issue cycle and stalls. */
#include "lint/report.h"

#include <string.h>

enum { SOURCE_COLUMN = 27, LABEL_COLUMN = SOURCE_COLUMN - 2, NOTE_COLUMN = SOURCE_COLUMN + 2 };

enum { LINES_PER_SCRATCH = 256 };

typedef struct Listing {
    const LintReport *report;
    const Text *text;
    Arena scratch; /* for the words of a line; emptied now and then */
    const Location *last;
    const TimedInsn *explained; /* the stalls before this one have had their note */
} Listing;

const char *report_loop_figures(Arena *arena, const TimedLoop *loop)
{
    const char *words =
        arena_printf(arena, "%s%s cycles an iteration, %s stalled", report_mark(loop->estimate),
                     text_number(arena, loop->cycles), text_number(arena, loop->stalls));
    if (loop->fastest < loop->cycles)
        words = arena_printf(arena, "%s; %s on its quickest path", words,
                             text_number(arena, loop->fastest));
    if (loop->calls || !loop->inner)
        words = arena_printf(arena, "%s; plus %s", words,
                             !loop->calls  ? "repeats of inner loops"
                             : loop->inner ? "the routines it calls"
                                           : "inner loops and calls");
    if (loop->trips)
        words = arena_printf(arena, "%s; %u trips", words, (unsigned)loop->trips);
    return words;
}

void report_routine_heading(const LintReport *report, const Text *text, const TimedRoutine *routine)
{
    const Cycles *cycles = report->cycles;
    const Item *first = &cycles->program->items.at[cycles->insns.at[routine->first].item];
    const CycleTotals *totals = &routine->totals;
    const char *name = routine->name;
    if (!name)
        name = arena_printf(report->arena, "$%06X", (unsigned)first->address);
    fputc('\n', text->out);
    text_wrap_from(text, PAINT_BOLD, 0, 2,
                   arena_printf(report->arena, "%s (%s, %s): %s%u cycles, %u stalled, %u bytes",
                                name, chip_maps[cycles->program->blocks.at[first->block].chip].name,
                                text_called_place(report->arena, &first->where),
                                report_mark(totals->estimate), totals->cycles, totals->stalls,
                                totals->bytes));
}

static void print_note(const Listing *listing, Paint paint, const char *words)
{
    text_item(listing->text, paint, SOURCE_COLUMN, "^ ", words);
}

static const char *cause_words(Listing *listing, const TimedInsn *timed, const Stall *stall)
{
    return arena_printf(
        &listing->scratch, "%s%s",
        text_stall(&listing->scratch, listing->report->cycles->program, stall, timed->item),
        stall->leftover ? " (the word left in decode waits)" : "");
}

static const char *timed_cause_words(Listing *listing, const TimedInsn *timed, const Stall *stall)
{
    bool on_bus = stall->cause == STALL_EXTERNAL_LOAD || stall->cause == STALL_BUS_BUSY ||
                  (stall->cause == STALL_FETCH && timed->estimate & ESTIMATE_FETCH);
    return arena_printf(&listing->scratch, "%s%u %s", report_mark(on_bus), stall->cycles,
                        cause_words(listing, timed, stall));
}

static bool has_stall(const TimedInsn *timed, const Stall *stall)
{
    for (unsigned i = 0; i < timed->count; i++)
        if (timed->stalls[i].cause == stall->cause && timed->stalls[i].cycles == stall->cycles)
            return true;
    return false;
}

static void print_causes(Listing *listing, const TimedInsn *timed)
{
    const Cycles *cycles = listing->report->cycles;
    if (timed < listing->explained)
        return;
    uint32_t run =
        cycles_run_length(timed, (uint32_t)(cycles->insns.at + cycles->insns.count - timed));
    listing->explained = timed + run;
    for (const Stall *stall = timed->stalls; stall < timed->stalls + timed->count; stall++) {
        /* The line itself has the cycles of a sole cause. */
        const char *words =
            (timed->count > 1 ? timed_cause_words : cause_words)(listing, timed, stall);
        if (run > 1)
            words = arena_printf(&listing->scratch, "%s; likewise the next %u", words,
                                 (unsigned)run - 1);
        if (stall->cause != STALL_FETCH || !(timed->estimate & ESTIMATE_FETCH))
            print_note(listing, PAINT_STALL, words);
    }
}

static void print_stalls(Listing *listing, const TimedInsn *timed)
{
    if (timed->count)
        print_causes(listing, timed);

    /* The cost of a jump is shown at the jump. */
    const TimedInsn *steady = listing->report->cycles->items[timed->item].steady;
    for (unsigned i = 0; steady && i < steady->count; i++)
        if (steady->stalls[i].cause != STALL_JUMP && !has_stall(timed, &steady->stalls[i]))
            print_note(listing, PAINT_STALL,
                       arena_printf(&listing->scratch, "looping, %s",
                                    timed_cause_words(listing, steady, &steady->stalls[i])));
    if (steady && timed->stalled && !steady->stalled)
        print_note(listing, PAINT_DIM, "looping, no stall");
}

static void print_jump(Listing *listing, const TimedJump *jump)
{
    Arena *arena = &listing->scratch;
    const Item *items = listing->report->cycles->program->items.at;
    const Location *from = &items[jump->item].where;
    const char *words = arena_printf(arena, "taken: %s%u cycles", report_mark(jump->estimate),
                                     (unsigned)jump->taken);
    if (jump->target != NO_INDEX)
        words = arena_printf(arena, "%s to %s", words,
                             text_place_from(arena, &items[jump->target].where, from));
    if (jump->not_taken)
        words = arena_printf(arena, "%s; not taken: %u", words, (unsigned)jump->not_taken);
    print_note(listing, PAINT_DIM, words);

    VEC_EACH(const TimedInsn, timed, jump->arrival) {
        for (unsigned i = 0; i < timed->count; i++) {
            const Stall *stall = &timed->stalls[i];
            if (stall->cause == STALL_JUMP || (stall->cause == STALL_FETCH && stall->cycles > 1))
                continue;
            const char *place = text_place_from(arena, &items[timed->item].where, from);
            if (stall->cause == STALL_FETCH && stall->culprit == jump->item)
                words = arena_printf(arena, "taken, %s waits 1 fetch: unaligned target", place);
            else
                words = arena_printf(arena, "taken, %s waits %s", place,
                                     timed_cause_words(listing, timed, stall));
            print_note(listing, PAINT_STALL, words);
        }
    }
}

static void print_context(Listing *listing, const Location *where)
{
    const char *context = text_context(&listing->scratch, where, listing->last);
    listing->last = where;
    if (!context)
        return;
    fprintf(listing->text->out, "%*s", LABEL_COLUMN - 6, "");
    text_wrap_from(listing->text, PAINT_DIM, LABEL_COLUMN - 6, LABEL_COLUMN - 3,
                   arena_printf(&listing->scratch, "-- %s", context));
}

/* A comment may be cut short, but not the code. */
static void print_statement(Listing *listing, const Item *item)
{
    enum { ROOM = TEXT_WIDTH - SOURCE_COLUMN, SHORTEST_COMMENT = 6 };
    const char *code = text_statement(&listing->scratch, item, false);
    if (strlen(code) + SHORTEST_COMMENT > ROOM) {
        text_wrap_from(listing->text, PAINT_PLAIN, SOURCE_COLUMN, NOTE_COLUMN, code);
        return;
    }
    const char *line = text_statement(&listing->scratch, item, true);
    text_user(listing->text, line, strlen(line), ROOM);
    fputc('\n', listing->text->out);
}

static void print_instruction(Listing *listing, const TimedInsn *timed)
{
    const Text *text = listing->text;
    const Cycles *cycles = listing->report->cycles;
    const Item *item = &cycles->program->items.at[timed->item];
    const TimedItem *at = &cycles->items[timed->item];
    if (at->loop) {
        fprintf(text->out, "%*s", LABEL_COLUMN, "");
        text_wrap_from(text, PAINT_GOOD, LABEL_COLUMN, SOURCE_COLUMN,
                       arena_printf(&listing->scratch, "loop: %s",
                                    report_loop_figures(&listing->scratch, at->loop)));
    }
    fprintf(text->out, "%06X %6u%1s", (unsigned)item->address, (unsigned)timed->cycle,
            report_mark(timed->estimate));
    if (timed->stalled)
        text_paint(text, PAINT_STALL, "%5u", timed->stalled);
    else
        fputs("     ", text->out);
    fprintf(text->out, "%6u  ", (unsigned)item->where.line);
    print_statement(listing, item);

    print_stalls(listing, timed);
    if (at->jump)
        print_jump(listing, at->jump);
    if (at->blit)
        print_note(listing, PAINT_GOOD,
                   arena_printf(&listing->scratch, "this blit takes ~%.0f cycles of the bus",
                                (double)at->blit));
    if (timed->item % LINES_PER_SCRATCH == 0)
        arena_free(&listing->scratch);
}

/* The data since the last instruction, and the labels of this one. */
static void print_lead_in(Listing *listing, uint32_t index, bool first)
{
    const Program *program = listing->report->cycles->program;
    const Item *items = program->items.at;
    const Text *text = listing->text;
    uint32_t start = program->blocks.at[items[index].block].first, label = index;
    while (label > start && !items[label - 1].size)
        label--;
    uint32_t data = label;
    while (data > start && items[data - 1].kind != ITEM_INSN)
        data--;
    if (data < label && !first)
        fprintf(text->out, "%06X%*s(%u bytes of data)\n", (unsigned)items[data].address,
                SOURCE_COLUMN - 6, "", (unsigned)(items[index].address - items[data].address));
    print_context(listing, &items[index].where);
    for (; label < index; label++) {
        if (items[label].kind != ITEM_LABEL || !items[label].name)
            continue;
        text_wrap(text, LABEL_COLUMN, SOURCE_COLUMN,
                  arena_printf(&listing->scratch, "%s:", items[label].name));
    }
}

void report_listing(const LintReport *report, const Text *text)
{
    const Cycles *cycles = report->cycles;
    Listing listing = {.report = report,
                       .text = text,
                       .explained = cycles->insns.at,
                       .scratch = arena_scratch(report->arena)};
    VEC_EACH(const TimedRoutine, routine, cycles->routines) {
        report_routine_heading(report, text, routine);
        text_titles(text, "address cycle stall  line");
        listing.last = NULL;
        for (uint32_t i = routine->first; i < routine->end; i++) {
            print_lead_in(&listing, cycles->insns.at[i].item, i == routine->first);
            print_instruction(&listing, &cycles->insns.at[i]);
        }
    }
    arena_free(&listing.scratch);
}
