/* Instructions against cycles: each routine as listed, then each inner loop's steady state. */
#include "lint/report.h"

#include <string.h>

enum {
    LINE_WIDTH = 6,
    STATEMENT_WIDTH = 22,
    MARGIN = LINE_WIDTH + STATEMENT_WIDTH + 1,
    PANEL = TEXT_WIDTH - MARGIN,
    TICK = 10
};

static void print_ruler(const Text *text, uint32_t start)
{
    text_begin_paint(text, PAINT_DIM);
    fprintf(text->out, "%5s %-*s", "line", STATEMENT_WIDTH + 1, "");
    for (unsigned column = 0; column < PANEL; column += TICK)
        fprintf(text->out, "%-*u", column + TICK < PANEL ? TICK : 0, (unsigned)(start + column));
    text_end_paint(text);
    fputc('\n', text->out);
}

/* `column` follows the bar. One that is longer than a panel is cut, and ends in '>'. */
static void print_bar(const Text *text, char mark, unsigned length, unsigned *column)
{
    for (; length && *column < PANEL; length--, ++*column)
        fputc(*column == PANEL - 1 && length > 1 ? '>' : mark, text->out);
}

static void print_row(const LintReport *report, const Text *text, const TimedInsn *timed,
                      uint32_t start)
{
    const Item *item = &report->cycles->program->items.at[timed->item];
    unsigned column = 0, offset = timed->cycle - timed->stalled - start;
    fprintf(text->out, "%5u ", (unsigned)item->where.line);
    const char *code = text_statement(report->arena, item, false);
    if (text_width(code) > STATEMENT_WIDTH) {
        text_wrap_from(text, PAINT_PLAIN, LINE_WIDTH, LINE_WIDTH, code);
        fprintf(text->out, "%*s", LINE_WIDTH + STATEMENT_WIDTH, "");
    } else {
        text_column(text, code, STATEMENT_WIDTH);
    }
    fputc(timed->estimate ? '~' : ' ', text->out);
    text_begin_paint(text, PAINT_DIM);
    for (; column < offset; column++)
        fputc(column % TICK ? ' ' : '.', text->out);
    text_end_paint(text);
    text_begin_paint(text, PAINT_STALL);
    for (unsigned i = 0; i < timed->count; i++)
        print_bar(text, stall_words[timed->stalls[i].cause].letter, timed->stalls[i].cycles,
                  &column);
    text_end_paint(text);
    print_bar(text, '#', 1, &column);
    print_bar(text, '=', timed->work - 1U, &column);
    fputc('\n', text->out);
}

/* Returns a bit for each cause drawn. */
static unsigned print_panels(const LintReport *report, const Text *text, const TimedInsn *insns,
                             uint32_t count)
{
    unsigned causes = 0;
    uint32_t start = 0;
    for (uint32_t i = 0; i < count; i++) {
        const TimedInsn *timed = &insns[i];
        if (!i || timed->cycle + timed->work > start + PANEL) {
            start = timed->cycle - timed->stalled;
            start -= timed->stalled + timed->work + TICK > PANEL ? 0 : start % TICK;
            print_ruler(text, start);
        }
        print_row(report, text, timed, start);
        for (unsigned k = 0; k < timed->count; k++)
            causes |= 1U << timed->stalls[k].cause;
    }
    return causes;
}

static unsigned print_loop(const LintReport *report, const Text *text, const TimedLoop *loop)
{
    const Location *where = &report->cycles->program->items.at[loop->head].where;
    fputc('\n', text->out);
    text_wrap_from(text, PAINT_GOOD, 0, 2,
                   arena_printf(report->arena, "loop %s (%s): %s", loop->title,
                                text_called_place(report->arena, where),
                                report_loop_figures(report->arena, loop)));
    return print_panels(report, text, loop->path.at, loop->path.count);
}

void report_timeline(const LintReport *report, const Text *text)
{
    const Cycles *cycles = report->cycles;
    unsigned causes = 0;
    if (!cycles->insns.count)
        return;
    /* Lists of each routine's inner loops, in their order. */
    uint32_t *first = ARENA_NEW(report->arena, uint32_t, cycles->routines.count);
    uint32_t *next = ARENA_NEW(report->arena, uint32_t, cycles->loops.count);
    memset(first, 0xFF, cycles->routines.count * sizeof *first);
    for (uint32_t i = cycles->loops.count; i-- > 0;) {
        const TimedLoop *loop = &cycles->loops.at[i];
        if (loop->inner && loop->routine != NO_INDEX) {
            next[i] = first[loop->routine];
            first[loop->routine] = i;
        }
    }
    for (uint32_t i = 0; i < cycles->routines.count; i++) {
        const TimedRoutine *routine = &cycles->routines.at[i];
        report_routine_heading(report, text, routine);
        causes |= print_panels(report, text, cycles->insns.at + routine->first,
                               routine->end - routine->first);
        for (uint32_t loop = first[i]; loop != NO_INDEX; loop = next[loop])
            causes |= print_loop(report, text, &cycles->loops.at[loop]);
    }
    text_heading(text, "Key");
    fputs("  #  issues\n  =  a movei's data words, or an mmult's steps\n", text->out);
    for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
        if (!(causes >> cause & 1))
            continue;
        text_paint(text, PAINT_STALL, "  %c", stall_words[cause].letter);
        fprintf(text->out, "  %s: %s\n", stall_words[cause].name, stall_words[cause].summary);
    }
}
