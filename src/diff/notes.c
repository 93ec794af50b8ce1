/* What there is to say about each row, in words that the terminal and the page share. */
#include "diff/build.h"

#include <stdlib.h>
#include <string.h>

#include "diff/view.h"
#include "lint/report.h"

DiffNote *diff_add_note(Diff *diff, DiffNotes *notes, uint32_t row, NoteKind kind, const char *text)
{
    bool notable = kind == NOTE_LOOP || kind == NOTE_OFFER;
    VEC_PUSH(diff->arena, *notes,
             (DiffNote){row, kind, notable, text, .others = {NO_INDEX, NO_INDEX}});
    return &notes->at[notes->count - 1];
}

const char *view_arrow(Arena *arena, double before, double after)
{
    const char *old = text_number(arena, before), *new = text_number(arena, after);
    return strcmp(old, new) ? arena_printf(arena, "%s -> %s", old, new) : new;
}

const char *view_effect(Arena *arena, int64_t cycles, int64_t bytes)
{
    const char *time = arena_printf(arena, "%s %lld cycle%s", cycles > 0 ? "saves" : "costs",
                                    llabs(cycles), text_plural((uint64_t)llabs(cycles)));
    const char *room =
        arena_printf(arena, "%s %lld bytes", bytes > 0 ? "adds" : "saves", llabs(bytes));
    if (!cycles || !bytes)
        return cycles ? time : bytes ? room : "";
    if (cycles > 0 && bytes < 0)
        return arena_printf(arena, "%s and %lld bytes", time, llabs(bytes));
    return arena_printf(arena, "%s, %s", time, room);
}

const char *view_rules(Arena *arena, const Diff *diff, const DiffLine *line)
{
    const char *rules = "";
    bool follows =
        line->marks == MARK_REWRITTEN || (line->marks == MARK_ADDED && line->partner == NO_INDEX);
    if (diff->optimized && follows && !line->edits.count)
        return "layout";
    VEC_EACH(const uint32_t, edit, line->edits) {
        const uint32_t *same = line->edits.at;
        while (strcmp(diff->edits.at[*same].id, diff->edits.at[*edit].id) != 0)
            same++;
        if (same == edit)
            rules =
                arena_printf(arena, "%s%s%s", rules, *rules ? ", " : "", diff->edits.at[*edit].id);
    }
    return rules;
}

const char *view_loop_cycles(Arena *arena, const DiffLoop *loop)
{
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    old = old ? old : new;
    new = new ? new : old;
    return arena_printf(arena, "%s%s", report_mark(old->estimate | new->estimate),
                        view_arrow(arena, old->cycles, new->cycles / loop->unrolled));
}

const char *view_loop_figures(Arena *arena, const DiffLoop *loop)
{
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    if (!old || !new)
        return arena_printf(arena, "%s; %s", loop->fate,
                            report_loop_figures(arena, old ? old : new));
    if (old == new)
        return report_loop_figures(arena, old);
    const char *words =
        arena_printf(arena, "%s cycles an iteration, %s stalled", view_loop_cycles(arena, loop),
                     view_arrow(arena, old->stalls, new->stalls / loop->unrolled));
    if (old->fastest < old->cycles || new->fastest < new->cycles)
        words = arena_printf(arena, "%s; quickest path %s", words,
                             view_arrow(arena, old->fastest, new->fastest / loop->unrolled));
    if (loop->fate)
        words = arena_printf(arena, "%s; %s, and counted", words,
                             strcmp(loop->fate, "reshaped") == 0
                                 ? "a loop inside it is now unrolled or rotated"
                                 : "code that it called is now part of it");
    if (loop->bound > 0)
        words = arena_printf(arena, "%s; lower bound %s, by %s", words,
                             text_number(arena, loop->bound), loop->limit);
    if (loop->unrolled > 1)
        words = arena_printf(arena, "%s; unrolled %u times", words, (unsigned)loop->unrolled);
    else if (old->trips && new->trips)
        words =
            arena_printf(arena, "%s; %s trips", words, view_arrow(arena, old->trips, new->trips));
    return words;
}

static void note_loop(Diff *diff, const DiffLoop *loop)
{
    uint32_t row = loop->row;
    /* Lines that left the head of the loop come first. */
    while (row && diff->rows.at[row - 1].items[loop->sides[AFTER] ? AFTER : BEFORE] == NO_INDEX)
        row--;
    diff_add_note(
        diff, &diff->notes, row, NOTE_LOOP,
        arena_printf(diff->arena, "%s: %s", loop->title, view_loop_figures(diff->arena, loop)));
}

static void note_jump(Diff *diff, const TimedJump *new)
{
    Arena *arena = diff->arena;
    const TimedJump *other = diff_other_jump(diff, AFTER, new), *old = other ? other : new;
    const char *text = arena_printf(arena, "taken: %s%s cycles", report_mark(new->estimate),
                                    view_arrow(arena, old->taken, new->taken));
    if (new->not_taken)
        text = arena_printf(
            arena, "%s; not taken: %s", text,
            view_arrow(arena, old->not_taken ? old->not_taken : new->not_taken, new->not_taken));
    diff_add_note(diff, &diff->notes, diff->sides[AFTER].lines[new->item].row, NOTE_JUMP, text);
}

static void note_left_stall(Diff *diff, const LeftStall *left)
{
    Arena *arena = diff->arena;
    const DiffSide *after = &diff->sides[AFTER];
    const DiffLine *line = &after->lines[left->item];
    bool differs = diff_timing(diff, AFTER, left->item)->stalled < left->stall.cycles;
    diff_add_note(diff, &diff->notes, line->row, NOTE_STALL,
                  arena_printf(arena, "%s+%u %s; %s", differs ? "looping, " : "",
                               left->stall.cycles,
                               text_stall(arena, after->spelled, &left->stall, left->item),
                               line->hold == NO_INDEX ? left->reason : "held"))
        ->id = left->held;
}

/* A counting sort, which keeps the order within a row and kind. A note on no row is dropped. */
static void sort_notes(Diff *diff)
{
    DiffNote *sorted = ARENA_NEW(diff->arena, DiffNote, diff->notes.count);
    uint32_t *starts = ARENA_NEW(diff->arena, uint32_t, diff->rows.count + 1);
    VEC_EACH(const DiffNote, note, diff->notes)
        if (note->row != NO_INDEX)
            starts[note->row + 1]++;
    for (uint32_t row = 0; row < diff->rows.count; row++)
        starts[row + 1] += starts[row];
    uint32_t count = starts[diff->rows.count];
    diff->first_note = arena_copy(diff->arena, starts, (diff->rows.count + 1) * sizeof *starts);
    for (NoteKind kind = NOTE_LOOP; kind <= NOTE_OFFER; kind++)
        VEC_EACH(const DiffNote, note, diff->notes)
            if (note->kind == kind && note->row != NO_INDEX)
                sorted[starts[note->row]++] = *note;
    diff->notes = (DiffNotes){sorted, count, count};
}

void diff_write_notes(Diff *diff)
{
    VEC_EACH(const DiffLoop, loop, diff->loops)
        note_loop(diff, loop);
    VEC_EACH(const TimedJump, jump, diff->sides[AFTER].cycles->jumps)
        note_jump(diff, jump);
    VEC_EACH(const LeftStall, left, diff->left_stalls)
        note_left_stall(diff, left);
    VEC_EACH(const DiffNote, edit, diff->edits)
        if (edit->notable)
            VEC_PUSH(diff->arena, diff->notes, *edit);
    VEC_EACH(const DiffNote, hold, diff->holds)
        VEC_PUSH(diff->arena, diff->notes, *hold);
    sort_notes(diff);
}
