/* The diff as JSON: all that the text shows, with nothing folded. */
#include "diff/view.h"

#include "lint/report.h"
#include "profile/json.h"
#include "term/data.h"

static const char *const side_names[SIDES] = {"before", "after"};

static void put_totals(Json *json, int side, const CycleTotals *totals)
{
    json_begin_object(json, side_names[side]);
    cycles_json_totals(json, totals);
    json_bool(json, "exact", !totals->estimate);
    json_end_object(json);
}

static void put_place(Json *json, const Diff *diff, int side, uint32_t item)
{
    json_location(json, &diff->sides[side].items[item].where);
}

static void put_change(Json *json, const Diff *diff, const Edit *change)
{
    put_place(json, diff, BEFORE, change->item);
    json_string(json, "rule", change->rule);
    json_integer(json, "cycles_saved", change->cycles);
    json_integer(json, "bytes_added", change->bytes);
    if (change->factor)
        json_integer(json, "factor", change->factor);
}

static const char *mark_name(unsigned marks)
{
    return marks & MARK_DROPPED     ? "dropped"
           : marks & MARK_ADDED     ? "added"
           : marks == MARK_MOVED    ? "moved"
           : marks & MARK_MOVED     ? "moved-rewritten"
           : marks & MARK_REWRITTEN ? "rewritten"
                                    : "same";
}

/* A user's edit has no rule, so its kind stands in for one. */
static void put_edits(Json *json, const Diff *diff)
{
    json_begin_array(json, "changes");
    VEC_EACH(const DiffRow, row, diff->rows) {
        for (int side = BEFORE; side < SIDES; side++) {
            if (!diff_timing(diff, side, row->items[side]))
                continue;
            unsigned marks = diff->sides[side].lines[row->items[side]].marks;
            if (side == BEFORE ? marks & MARK_DROPPED : marks) {
                json_begin_object(json, NULL);
                put_place(json, diff, side, row->items[side]);
                json_string(json, "rule", mark_name(marks));
                json_end_object(json);
            }
        }
    }
    json_end_array(json);
}

static void put_routines(Json *json, const Diff *diff)
{
    JSON_EACH(json, "routines", const DiffRoutine, routine, diff->routines) {
        json_string(json, "name", routine->name);
        json_location(json, diff_routine_place(diff, routine));
        for (int side = BEFORE; side < SIDES; side++) {
            if (routine->end[side] > routine->first[side])
                put_totals(json, side, &routine->totals[side]);
            else
                json_null(json, side_names[side]);
        }
        json_decimal(json, "cost", routine->cost);
        json_decimal(json, "gain", routine->gain);
        json_bool(json, "slower", diff_routine_slower(routine));
    }
}

static void put_loop_side(Json *json, int side, const TimedLoop *loop)
{
    if (!loop) {
        json_null(json, side_names[side]);
        return;
    }
    json_begin_object(json, side_names[side]);
    cycles_json_loop(json, loop);
    json_bool(json, "exact", !loop->estimate);
    json_end_object(json);
}

static void put_loops(Json *json, const Diff *diff)
{
    JSON_EACH(json, "loops", const DiffLoop, loop, diff->loops) {
        json_string(json, "name", loop->name);
        json_location(json, diff_loop_place(diff, loop));
        json_integer(json, "routine", loop->routine);
        for (int side = BEFORE; side < SIDES; side++)
            put_loop_side(json, side, loop->sides[side]);
        json_integer(json, "unrolled", loop->unrolled);
        if (loop->bound > 0) {
            json_decimal(json, "bound", loop->bound);
            json_string(json, "limit", loop->limit);
        }
        json_string(json, "fate", loop->fate);
        json_bool(json, "slower", diff_loop_slower(loop));
    }
}

static void put_jump_side(Json *json, int side, const TimedJump *jump)
{
    if (!jump) {
        json_null(json, side_names[side]);
        return;
    }
    json_begin_object(json, side_names[side]);
    cycles_json_jump(json, jump);
    json_end_object(json);
}

/* Those after, and then those that are gone. */
static void put_jumps(Json *json, const Diff *diff)
{
    json_begin_array(json, "jumps");
    for (int side = SIDES; side-- > 0;) {
        VEC_EACH(const TimedJump, jump, diff->sides[side].cycles->jumps) {
            const TimedJump *other = diff_other_jump(diff, side, jump);
            if (side == BEFORE && other)
                continue;
            json_begin_object(json, NULL);
            put_place(json, diff, side, jump->item);
            put_jump_side(json, BEFORE, side == BEFORE ? jump : other);
            put_jump_side(json, AFTER, side == AFTER ? jump : NULL);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void put_schedule(Json *json, const Diff *diff, int side)
{
    const DiffSide *of = &diff->sides[side];
    JSON_EACH(json, side == BEFORE ? "instructions_before" : "instructions_after", const TimedInsn,
              timed, of->cycles->insns) {
        const DiffLine *line = &of->lines[timed->item];
        put_place(json, diff, side, timed->item);
        json_string(json, "text", line->code);
        if (*line->comment)
            json_string(json, "comment", line->comment);
        json_integer(json, "address", of->items[timed->item].address);
        json_integer(json, "cycle", timed->cycle);
        stalls_json(json, of->cycles->program, timed->stalls, timed->count);
        json_string(json, "change", mark_name(line->marks));
        if (line->marks && line->edits.count) {
            json_begin_array(json, "changes");
            VEC_EACH(const uint32_t, edit, line->edits)
                json_integer(json, NULL, *edit);
            json_end_array(json);
        }
        if (line->partner != NO_INDEX)
            json_integer(json, "partner",
                         cycles_index_of(diff->sides[!side].cycles, line->partner));
    }
}

static void put_left_stalls(Json *json, const Diff *diff)
{
    JSON_EACH(json, "remaining_stalls", const LeftStall, left, diff->left_stalls) {
        put_place(json, diff, AFTER, left->item);
        json_integer(json, "address", diff->sides[AFTER].items[left->item].address);
        json_string(json, "cause", stall_name((StallCause)left->stall.cause));
        json_integer(json, "cycles", left->stall.cycles);
        json_bool(json, "looping", left->looping);
        json_string(json, "held_by", left->held);
        json_string(json, "reason", left->reason);
        json_string(json, "hint", left->hint);
    }
}

static void put_hold(Json *json, const Diff *diff, const Hold *hold)
{
    const Program *source = diff->sides[BEFORE].cycles->program;
    put_place(json, diff, BEFORE, hold->item);
    json_integer(json, "instructions",
                 diff->holds.at[hold - diff->optimized->holds.at].instructions);
    json_string(json, "id", hold->id);
    json_string(json, "reason", hold->reason);
    json_string(json, "hazard", hold->hazard);
    place_json(json, "first", source, hold->first);
    place_json(json, "second", source, hold->second);
    json_string(json, "remedy", hold->remedy);
    json_integer(json, "cycles", hold->cycles);
}

static void put_optimizer(Json *json, const Diff *diff)
{
    const Optimized *optimized = diff->optimized;
    json_integer(json, "level", diff->level);
    json_integer(json, "refusals", optimized->refusals);
    JSON_EACH(json, "offers", const Offer, offer, optimized->offers)
        put_change(json, diff, offer);
    JSON_EACH(json, "holds", const Hold, hold, optimized->holds)
        put_hold(json, diff, hold);
    JSON_EACH(json, "assumed", const Assumption, assumed, optimized->assumed) {
        put_place(json, diff, BEFORE, assumed->item);
        json_string(json, "kind", assumed->kind);
        json_string(json, "message", assumed->text);
    }
    JSON_EACH(json, "optimal", const uint32_t, item, optimized->optimal)
        put_place(json, diff, BEFORE, *item);
    put_left_stalls(json, diff);
}

static void put_diff(Json *json, const Diff *diff)
{
    for (int side = BEFORE; side < SIDES; side++)
        put_totals(json, side, &diff->sides[side].cycles->totals);
    if (diff->optimized) {
        JSON_EACH(json, "changes", const Edit, change, diff->optimized->changes)
            put_change(json, diff, change);
    } else {
        put_edits(json, diff);
    }
    put_routines(json, diff);
    put_loops(json, diff);
    put_jumps(json, diff);
    if (diff->profile)
        profile_json(json, diff->profile);
    if (diff->optimized)
        put_optimizer(json, diff);
    for (int side = BEFORE; side < SIDES; side++)
        put_schedule(json, diff, side);
}

void view_json(const Diff *diff, const Diagnostics *diagnostics, Json *json)
{
    json_begin_object(json, NULL);
    if (diff)
        put_diff(json, diff);
    JSON_EACH(json, "diagnostics", const Diagnostic, diagnostic, diagnostics->list) {
        json_string(json, "id", diagnostic->id);
        json_string(json, "severity", diag_severity_name(diagnostic->severity));
        json_location(json, &diagnostic->where);
        json_string(json, "message", diagnostic->message);
    }
    json_end_object(json);
}
