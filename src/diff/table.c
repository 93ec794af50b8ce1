/* The rows of the text diff: side by side, or in one column where the terminal is narrow. */
#include "diff/view.h"

#include <string.h>

#include "lint/report.h"

enum {
    CONTEXT = 2,        /* rows that are shown on each side of a change */
    SHORTEST_FOLD = 3,  /* rows */
    PLACE_WIDTH = 7,    /* the marks and the line number */
    TIMING_WIDTH = 9,   /* the cycle and the stall */
    MNEMONIC_WIDTH = 7, /* with the blank behind it */
    NOTE_INDENT = 8,
};

typedef struct Table {
    const View *view;
    const Diff *diff;
    const Text *text;
    Arena scratch;
    bool *shown;               /* for each row */
    const Location *last;      /* of the last instruction that was printed */
    const DiffNote *last_hold; /* that was printed */
} Table;

static const char *marks_text(const DiffLine *line, int side)
{
    if (line->marks & (MARK_ADDED | MARK_DROPPED))
        return side == BEFORE ? "-" : "+";
    if (line->marks & MARK_MOVED)
        return line->marks & MARK_REWRITTEN ? (side == BEFORE ? "<!" : ">!")
                                            : (side == BEFORE ? "<" : ">");
    return line->marks ? "!" : "";
}

static void print_place(const Table *table, int side, uint32_t item)
{
    const DiffSide *of = &table->diff->sides[side];
    const DiffLine *line = &of->lines[item];
    text_paint(table->text, PAINT_BOLD, "%-2s", marks_text(line, side));
    if (table->diff->optimized && line->partner == NO_INDEX && side == AFTER)
        fprintf(table->text->out, "%*s", PLACE_WIDTH - 2, "");
    else
        text_paint(table->text, PAINT_DIM, "%*u", PLACE_WIDTH - 2,
                   (unsigned)of->items[item].where.line);
}

static void print_timing(Table *table, int side, uint32_t item)
{
    const TimedInsn *timed = diff_timing(table->diff, side, item);
    if (!timed) {
        fprintf(table->text->out, "%*s", TIMING_WIDTH, "");
        return;
    }
    fprintf(table->text->out, "%*u", TIMING_WIDTH - 4, (unsigned)timed->cycle);
    if (timed->stalled)
        text_paint(table->text, PAINT_STALL, " %-3s",
                   arena_printf(&table->scratch, "+%u", timed->stalled));
    else
        fputs("    ", table->text->out);
}

static unsigned print_piece(const Table *table, const char *words, size_t length, unsigned room)
{
    return room < 3 ? 0 : text_user(table->text, words, length, room);
}

static bool is_wide(const Table *table)
{
    return table->text->width >= VIEW_TWO_COLUMNS;
}

/* Whether the comment of a line after stands beside it already. */
static bool is_repeated(const Table *table, const DiffLine *line)
{
    return is_wide(table) && !line->marks &&
           !strcmp(line->comment, table->diff->sides[BEFORE].lines[line->partner].comment);
}

static unsigned print_rules(Table *table, const DiffLine *line, unsigned room)
{
    const char *rules = line->marks ? view_rules(&table->scratch, table->diff, line) : "";
    if (!*rules)
        return 0;
    rules = arena_printf(&table->scratch, "[%s]", rules);
    fputs(room ? " " : "", table->text->out);
    return room ? 1 + print_piece(table, rules, strlen(rules), room - 1) : 0;
}

/* Returns the columns used. */
static unsigned print_code(Table *table, int side, uint32_t item, unsigned width)
{
    const DiffLine *line = &table->diff->sides[side].lines[item];
    bool instruction = table->diff->sides[side].items[item].kind == ITEM_INSN;
    size_t head = instruction ? strcspn(line->code, " \t") : strlen(line->code);
    const char *operands = line->code + head + strspn(line->code + head, " \t");
    unsigned used = instruction ? 2 : 1;
    fprintf(table->text->out, "%*s", (int)used, "");
    if (line->marks)
        text_begin_paint(table->text, side == BEFORE ? PAINT_DIM : PAINT_GOOD);
    used += print_piece(table, line->code, head, width - used);
    if (*operands && used + MNEMONIC_WIDTH < width) {
        int pad = head < MNEMONIC_WIDTH ? MNEMONIC_WIDTH - (int)head : 1;
        fprintf(table->text->out, "%*s", pad, "");
        used += (unsigned)pad;
        used += print_piece(table, operands, strlen(operands), width - used);
    }
    if (line->marks)
        text_end_paint(table->text);
    if (side == AFTER || line->partner == NO_INDEX)
        used += print_rules(table, line, width - used);
    if (*line->comment && used + 8 <= width && (side == BEFORE || !is_repeated(table, line))) {
        text_begin_paint(table->text, PAINT_DIM);
        fputc(' ', table->text->out);
        used += 1 + print_piece(table, line->comment, strlen(line->comment), width - used - 1);
        text_end_paint(table->text);
    }
    return used;
}

static unsigned half_width(const Table *table)
{
    enum { WIDEST_HALF = 80 };
    unsigned half = (table->text->width - 3) / 2;
    return half < WIDEST_HALF ? half : WIDEST_HALF;
}

static void print_beside(Table *table, const DiffRow *row)
{
    unsigned width = half_width(table), fixed = PLACE_WIDTH + TIMING_WIDTH;
    for (int side = BEFORE; side < SIDES; side++) {
        uint32_t item = row->items[side];
        unsigned used = 0;
        if (item != NO_INDEX) {
            if (side == AFTER)
                fputc(' ', table->text->out);
            print_place(table, side, item);
            print_timing(table, side, item);
            used = fixed + print_code(table, side, item, width - fixed);
        }
        if (side == BEFORE)
            fprintf(table->text->out, "%*s |", (int)(used < width ? width - used : 0), "");
    }
    fputc('\n', table->text->out);
}

/* One line of the unified form: that of `side`, with the timing of the sides that are given. */
static void print_unified(Table *table, int side, uint32_t before, uint32_t after)
{
    uint32_t item = side == BEFORE ? before : after;
    if (item == NO_INDEX)
        return;
    print_place(table, side, item);
    print_timing(table, BEFORE, before);
    print_timing(table, AFTER, after);
    print_code(table, side, item, table->text->width - PLACE_WIDTH - 2 * TIMING_WIDTH);
    fputc('\n', table->text->out);
}

/* The reason and the remedy are given once for holds in a row that share them. */
static const char *hold_words(Table *table, const DiffNote *note)
{
    Arena *arena = &table->scratch;
    const Location *here = &diff_row_item(table->diff, note->row)->where;
    const char *words = note->instructions ? arena_printf(arena, "%u instruction%s held",
                                                          (unsigned)note->instructions,
                                                          text_plural(note->instructions))
                                           : "order kept";
    for (size_t i = 0, named = 0; i < COUNT_OF(note->others); i++)
        if (note->others[i] != NO_INDEX && (!i || note->others[i] != note->others[0]))
            words = arena_printf(
                arena, "%s %s %s", words, named++ ? "and" : "by",
                text_place_from(arena, &diff_row_item(table->diff, note->others[i])->where, here));
    bool told =
        table->last_hold && !strcmp(table->last_hold->id, note->id) &&
        (!note->fix || (table->last_hold->fix && !strcmp(table->last_hold->fix, note->fix)));
    table->last_hold = note;
    words = arena_printf(arena, "%s%s%s [%s]", words, told ? "" : ": ", told ? "" : note->text,
                         note->id);
    if (note->fix && !told)
        words = arena_printf(arena, "%s. To free it: %s", words, note->fix);
    return note->cycles > 0 ? arena_printf(arena, "%s; freed, it %s", words,
                                           view_effect(arena, (int64_t)note->cycles, 0))
                            : words;
}

static const char *note_words(Table *table, const DiffNote *note)
{
    if (note->kind == NOTE_HOLD)
        return hold_words(table, note);
    return note->id && note->kind != NOTE_CHANGE
               ? arena_printf(&table->scratch, "%s [%s]", note->text, note->id)
               : note->text;
}

static void print_notes(Table *table, uint32_t row, NoteKind first, NoteKind last)
{
    static const struct {
        const char *lead;
        Paint paint;
    } styles[] = {
        [NOTE_LOOP] = {"= loop ", PAINT_BOLD}, [NOTE_HOLD] = {"= ", PAINT_DIM},
        [NOTE_OPTIMAL] = {"= ", PAINT_DIM},    [NOTE_CHANGE] = {"* ", PAINT_GOOD},
        [NOTE_ASSUMED] = {"? ", PAINT_STALL},  [NOTE_JUMP] = {"^ ", PAINT_DIM},
        [NOTE_STALL] = {"^ ", PAINT_STALL},    [NOTE_OFFER] = {"? ", PAINT_BOLD},
    };
    unsigned indent = is_wide(table) ? half_width(table) + 3 : NOTE_INDENT;
    for (uint32_t i = table->diff->first_note[row]; i < table->diff->first_note[row + 1]; i++) {
        const DiffNote *note = &table->diff->notes.at[i];
        if (note->kind < first || note->kind > last || !(note->notable || table->view->full))
            continue;
        text_item(table->text, styles[note->kind].paint,
                  note->kind <= NOTE_OPTIMAL ? NOTE_INDENT : indent, styles[note->kind].lead,
                  note_words(table, note));
    }
}

/* Line numbers mean little until the reader knows which file or macro they are in. */
static void print_context(Table *table, const DiffRow *row)
{
    int side = table->diff->optimized || row->items[AFTER] == NO_INDEX ? BEFORE : AFTER;
    if (row->items[side] == NO_INDEX || (side == BEFORE && !table->diff->optimized))
        return;
    const Location *where = &table->diff->sides[side].items[row->items[side]].where;
    const char *context = text_context(&table->scratch, where, table->last);
    table->last = where;
    if (!context)
        return;
    text_item(table->text, PAINT_DIM, NOTE_INDENT, "-- ", context);
}

static void print_row(Table *table, uint32_t index)
{
    const DiffRow *row = &table->diff->rows.at[index];
    uint32_t before = row->items[BEFORE], after = row->items[AFTER];
    print_context(table, row);
    print_notes(table, index, NOTE_LOOP, NOTE_OPTIMAL);
    if (is_wide(table)) {
        print_beside(table, row);
    } else if (row->stays && !table->diff->sides[AFTER].lines[after].marks) {
        print_unified(table, AFTER, before, after);
    } else {
        print_unified(table, BEFORE, before, NO_INDEX);
        print_unified(table, AFTER, NO_INDEX, after);
    }
    print_notes(table, index, NOTE_CHANGE, NOTE_OFFER);
    arena_free(&table->scratch);
}

/* Says how much is left out, and why the optimizer left parts of it alone. */
static void print_fold(Table *table, uint32_t first, uint32_t end)
{
    unsigned stalled = 0;
    for (uint32_t row = first; row < end; row++) {
        const TimedInsn *timed =
            diff_timing(table->diff, AFTER, table->diff->rows.at[row].items[AFTER]);
        stalled += timed ? timed->stalled : 0;
    }
    text_paint(table->text, PAINT_DIM, "%*s... %u unchanged lines%s\n", NOTE_INDENT / 2, "",
               (unsigned)(end - first),
               stalled ? arena_printf(&table->scratch, ", %u stalled", stalled) : "");
    for (uint32_t i = table->diff->first_note[first]; i < table->diff->first_note[end]; i++) {
        const DiffNote *note = &table->diff->notes.at[i];
        if (note->kind != NOTE_HOLD || !note->notable)
            continue;
        text_item(
            table->text, PAINT_DIM, NOTE_INDENT, "= ",
            arena_printf(&table->scratch, "from %s, %s",
                         text_place(&table->scratch, &diff_row_item(table->diff, note->row)->where),
                         note_words(table, note)));
    }
}

static void print_heading(Table *table, const DiffRoutine *routine)
{
    Arena *arena = &table->scratch;
    const CycleTotals *old = &routine->totals[BEFORE], *new = &routine->totals[AFTER];
    fputc('\n', table->text->out);
    text_item(table->text, PAINT_BOLD, 0, "",
              arena_printf(arena, "%s (%s): %s%s cycles, %s stalled, %s bytes", routine->name,
                           text_place(arena, diff_routine_place(table->diff, routine)),
                           report_mark(old->estimate | new->estimate),
                           view_arrow(arena, old->cycles, routine->iteration.cycles),
                           view_arrow(arena, old->stalls, routine->iteration.stalls),
                           view_arrow(arena, old->bytes, new->bytes)));
    table->last = NULL;
}

static void print_column_names(const Table *table)
{
    if (is_wide(table))
        text_paint(table->text, PAINT_DIM, "%-*s |    line cycle     after\n",
                   (int)half_width(table), "   line cycle     before");
    else
        text_paint(table->text, PAINT_DIM, "   line  before   after\n");
}

/* Marks the rows worth showing. Returns whether there is any. */
static bool choose_rows(Table *table, const DiffRoutine *routine)
{
    const Diff *diff = table->diff;
    uint32_t first = routine->first_row, end = routine->end_row, hidden = 0;
    bool any = false;
    for (uint32_t row = first; row < end; row++) {
        bool wanted = table->view->full || diff_row_changed(diff, &diff->rows.at[row]);
        for (uint32_t i = table->diff->first_note[row]; i < table->diff->first_note[row + 1]; i++)
            wanted |= diff->notes.at[i].notable && diff->notes.at[i].kind > NOTE_OPTIMAL;
        for (uint32_t near = row > first + CONTEXT ? row - CONTEXT : first;
             wanted && near <= row + CONTEXT && near < end; near++)
            table->shown[near] = true;
        any |= wanted;
    }
    for (uint32_t row = first; any && row <= end; row++) {
        if (row < end && !table->shown[row]) {
            hidden++;
            continue;
        }
        for (uint32_t back = 1; hidden < SHORTEST_FOLD && back <= hidden; back++)
            table->shown[row - back] = true;
        hidden = 0;
    }
    return any;
}

static void print_routine(Table *table, const DiffRoutine *routine)
{
    bool any = choose_rows(table, routine), held = false;
    for (uint32_t i = table->diff->first_note[routine->first_row];
         i < table->diff->first_note[routine->end_row]; i++)
        held |= table->diff->notes.at[i].kind == NOTE_HOLD && table->diff->notes.at[i].notable;
    if (!any && !held)
        return;
    print_heading(table, routine);
    if (any)
        print_column_names(table);
    for (uint32_t row = routine->first_row; row < routine->end_row;) {
        uint32_t first = row;
        while (row < routine->end_row && !table->shown[row])
            row++;
        if (row > first)
            print_fold(table, first, row);
        else
            print_row(table, row++);
    }
}

void view_routines(const View *view)
{
    const Diff *diff = view->diff;
    Table table = {.view = view,
                   .diff = diff,
                   .text = &view->text,
                   .scratch = arena_scratch(diff->arena),
                   .shown = ARENA_NEW(diff->arena, bool, diff->rows.count)};
    bool changed = false;
    VEC_EACH(const DiffRoutine, routine, diff->routines)
        changed |= routine->changed;
    if (changed)
        text_item(&view->text, PAINT_DIM, 2, "marks    ",
                  "< moved away, > moved here, ! rewritten, + added, - dropped; +N beside a cycle "
                  "is the stall before it");
    VEC_EACH(const DiffRoutine, routine, diff->routines)
        print_routine(&table, routine);
    arena_free(&table.scratch);
}
