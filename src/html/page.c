/* The data that the page's script reads, as script/report.d.ts describes it. */
#include "html/page.h"

#include <string.h>

#include "diff/view.h"
#include "graph/critical.h"
#include "page_assets.inc"
#include "program/register_name.h"
#include "term/data.h"
#include "timing/numbers.h"

typedef struct Page {
    Json json;
    const char *title;
    const Diff *diff;
    int first_side; /* AFTER where there is only one */
    Remarks remarks;
    Findings findings;
    bool of_run; /* those are the diagnostics of a run, in the catalogue or not */
} Page;

static void put_causes(Json *json)
{
    json_begin_array(json, "causes");
    for (const StallWords *cause = stall_words; cause < stall_words + STALL_CAUSE_COUNT; cause++) {
        json_begin_object(json, NULL);
        json_string(json, "name", cause->name);
        json_bytes(json, "letter", &cause->letter, 1);
        json_string(json, "summary", cause->summary);
        json_string(json, "fix", cause->fix);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_index(Json *json, const char *key, uint32_t index)
{
    if (index != NO_INDEX)
        json_integer(json, key, index);
    else if (!key)
        json_null(json, NULL);
}

static void put_text(Json *json, const char *key, const char *text)
{
    if (text && *text)
        json_string(json, key, text);
}

/* The item that waits is NO_INDEX for the sums of a whole run. */
static void put_stall(Page *page, int side, uint32_t item, const Stall *stall, uint64_t cycles)
{
    Json *json = &page->json;
    json_begin_object(json, NULL);
    json_integer(json, "cause", stall->cause);
    json_integer(json, "cycles", (int64_t)cycles);
    put_index(json, "culprit", stall->culprit);
    if (stall->reg != NO_REGISTER)
        json_string(json, "register",
                    register_name_at(json->arena, page->diff->sides[side].spelled, item,
                                     stall->culprit, stall->reg));
    json_end_object(json);
}

static void put_timing(Page *page, const char *key, int side, const TimedInsn *timed)
{
    Json *json = &page->json;
    json_begin_object(json, key);
    json_integer(json, "item", timed->item);
    json_integer(json, "cycle", timed->cycle);
    json_integer(json, "work", timed->work);
    if (timed->estimate)
        json_bool(json, "estimate", true);
    json_begin_array(json, "stalls");
    for (unsigned i = 0; i < timed->count; i++)
        put_stall(page, side, timed->item, &timed->stalls[i], timed->stalls[i].cycles);
    json_end_array(json);
    json_end_object(json);
}

/* Of an item, or of all with NO_INDEX. Only an item's longest stall has a culprit. */
static void put_run(Page *page, uint32_t item)
{
    Json *json = &page->json;
    const Profile *profile = page->diff->profile;
    const ProfileCounts *counts = item == NO_INDEX ? &profile->total : &profile->items[item].counts;
    json_begin_object(json, "run");
    json_integer(json, "runs", (int64_t)counts->runs);
    json_integer(json, "taken", (int64_t)counts->taken);
    json_integer(json, "cycles", (int64_t)counts->cycles);
    json_begin_array(json, "stalls");
    for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
        Stall stall = {.culprit = NO_INDEX, .cause = (uint8_t)cause, .reg = NO_REGISTER};
        if (item != NO_INDEX && profile->items[item].worst.cause == cause)
            stall = profile->items[item].worst;
        if (counts->stalls[cause])
            put_stall(page, page->diff->measured, item, &stall, counts->stalls[cause]);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_line(Page *page, int side, uint32_t index)
{
    Json *json = &page->json;
    const Item *item = &page->diff->sides[side].items[index];
    const DiffLine *line = &page->diff->sides[side].lines[index];
    const TimedInsn *timed = diff_timing(page->diff, side, index);
    json_begin_object(json, NULL);
    json_string(json, "code", line->code);
    put_text(json, "comment", line->comment);
    json_string(json, "file", text_file_name(&item->where));
    json_integer(json, "line", item->where.line);
    put_text(json, "context", text_context(json->arena, &item->where, NULL));
    json_integer(json, "address", item->address);
    json_integer(json, "row", line->row);
    json_integer(json, "marks", line->marks);
    put_index(json, "partner", line->partner);
    put_index(json, "hold", line->hold);
    if (line->marks) {
        put_text(json, "rules", view_rules(json->arena, page->diff, line));
        json_begin_array(json, "edits");
        VEC_EACH(const uint32_t, edit, line->edits)
            json_integer(json, NULL, *edit);
        json_end_array(json);
    }
    if (timed)
        put_timing(page, "timing", side, timed);
    if (timed && page->diff->profile && side == page->diff->measured)
        put_run(page, index);
    json_end_object(json);
}

static void put_lines(Page *page)
{
    Json *json = &page->json;
    json_begin_array(json, "lines");
    for (int side = page->first_side; side < SIDES; side++) {
        const DiffSide *of = &page->diff->sides[side];
        json_begin_array(json, NULL);
        for (uint32_t i = 0; i < of->cycles->program->items.count; i++) {
            if (of->lines[i].row == NO_INDEX)
                json_null(json, NULL);
            else
                put_line(page, side, i);
        }
        json_end_array(json);
    }
    json_end_array(json);

    json_begin_array(json, "rows");
    VEC_EACH(const DiffRow, row, page->diff->rows) {
        json_begin_array(json, NULL);
        for (int side = page->first_side; side < SIDES; side++)
            put_index(json, NULL, row->items[side]);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_totals(Page *page, const CycleTotals *before, const CycleTotals *after,
                       Iteration iteration)
{
    Json *json = &page->json;
    json_begin_array(json, "totals");
    for (int side = page->first_side; side < SIDES; side++) {
        json_begin_object(json, NULL);
        json_decimal(json, "cycles", side == BEFORE ? before->cycles : iteration.cycles);
        json_decimal(json, "stalls", side == BEFORE ? before->stalls : iteration.stalls);
        json_integer(json, "bytes", (side == BEFORE ? before : after)->bytes);
        json_bool(json, "estimate", (side == BEFORE ? before : after)->estimate);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_routines(Page *page)
{
    Json *json = &page->json;
    JSON_EACH(json, "routines", const DiffRoutine, routine, page->diff->routines) {
        json_string(json, "name", routine->name);
        json_string(json, "place",
                    text_place(json->arena, diff_routine_place(page->diff, routine)));
        json_integer(json, "first", routine->first_row);
        json_integer(json, "end", routine->end_row);
        json_decimal(json, "cost", routine->cost);
        json_decimal(json, "gain", routine->gain);
        put_totals(page, &routine->totals[BEFORE], &routine->totals[AFTER], routine->iteration);
    }
}

/* The loop's dependency graph, unless it is too large to read. */
static void put_graph(Page *page, const TimedLoop *loop)
{
    enum { MOST_NODES = 200 };
    Json *json = &page->json;
    const DiffSide *side = &page->diff->sides[AFTER];
    const Graph *graph = side->cycles->graph;
    uint32_t index = (uint32_t)(loop - side->cycles->loops.at), nodes = 0;
    for (uint32_t i = 0; i < graph->loops.at[index].blocks.count && nodes <= MOST_NODES; i++)
        nodes += graph_block(graph, graph->loops.at[index].blocks.at[i])->insns.count;
    if (nodes > MOST_NODES)
        return;
    Arena scratch = arena_scratch(json->arena);
    DepGraph deps = depend_of_loop(&scratch, graph, index);
    CriticalPath path = critical_path(&scratch, &deps);
    json_begin_object(json, "graph");
    json_begin_array(json, "nodes");
    for (uint32_t node = 0; node < deps.count; node++)
        json_integer(json, NULL, graph_item(graph, &deps.nodes[node]));
    json_end_array(json);
    JSON_EACH(json, "arcs", const Arc, arc, deps.arcs) {
        json_integer(json, "from", arc->from);
        json_integer(json, "to", arc->to);
        json_string(json, "kind", depend_kind_name(arc->kind));
        json_string(json, "label", critical_arc_label(&scratch, graph, side->spelled, &deps, arc));
        json_integer(json, "distance", arc->distance);
        json_bool(json, "critical", path.arcs[arc - deps.arcs.at]);
    }
    json_end_object(json);
    arena_free(&scratch);
}

static void put_loop(Page *page, const DiffLoop *loop)
{
    Json *json = &page->json;
    const char *cycles = view_loop_cycles(json->arena, loop);
    json_string(json, "name", loop->title);
    json_string(json, "text", view_loop_figures(json->arena, loop));
    json_string(json, "cycles",
                loop->fate ? arena_printf(json->arena, "%s (%s)", cycles, loop->fate) : cycles);
    json_integer(json, "row", loop->row);
    json_integer(json, "routine", loop->routine);
    json_integer(json, "factor", loop->unrolled);
    json_decimal(json, "lost", loop->lost);
    json_decimal(json, "bound", loop->bound);
    if (loop->sides[AFTER])
        put_graph(page, loop->sides[AFTER]);
    json_begin_array(json, "paths");
    for (int side = page->first_side; side < SIDES; side++) {
        json_begin_array(json, NULL);
        for (uint32_t i = 0; loop->sides[side] && i < loop->sides[side]->path.count; i++)
            put_timing(page, NULL, side, &loop->sides[side]->path.at[i]);
        json_end_array(json);
    }
    json_end_array(json);
}

/* A line that a note is about. One without a row is given by `where`, if at all. */
static void put_mention(Page *page, uint32_t row, const Location *where)
{
    Json *json = &page->json;
    where = where             ? where
            : row == NO_INDEX ? &(Location){0}
                              : &diff_row_item(page->diff, row)->where;
    put_index(json, "row", row);
    json_string(json, "place", where->file ? text_place(json->arena, where) : "");
    json_bytes(json, "source", where->text ? where->text : "", where->length);
}

static void put_others(Page *page, const uint32_t *rows, size_t count, const Location *where)
{
    json_begin_array(&page->json, "others");
    for (size_t i = 0; i < count; i++) {
        if (rows[i] == NO_INDEX && !where)
            continue;
        json_begin_object(&page->json, NULL);
        put_mention(page, rows[i], where);
        json_end_object(&page->json);
    }
    json_end_array(&page->json);
}

static void put_note(Page *page, const DiffNote *note)
{
    static const char *const kinds[] = {
        [NOTE_LOOP] = "loop",     [NOTE_HOLD] = "held",       [NOTE_OPTIMAL] = "optimal",
        [NOTE_CHANGE] = "change", [NOTE_ASSUMED] = "assumed", [NOTE_JUMP] = "jump",
        [NOTE_STALL] = "stall",   [NOTE_OFFER] = "offer",
    };
    Json *json = &page->json;
    put_mention(page, note->row, NULL);
    json_string(json, "kind", kinds[note->kind]);
    json_string(json, "text", note->text);
    put_text(json, "id", note->id);
    put_text(json, "fix", note->fix);
    json_decimal(json, "cycles", note->cycles);
    json_integer(json, "instructions", note->instructions);
    put_others(page, note->others, COUNT_OF(note->others), NULL);
}

static uint32_t finding_row(const Page *page, uint32_t item)
{
    return item == NO_INDEX ? NO_INDEX : diff_row_of(page->diff, AFTER, item);
}

static void put_finding(Page *page, const Finding *finding)
{
    Json *json = &page->json;
    const Diagnostic *diagnostic = &finding->diagnostic;
    bool explained = finding->id < FIRST_FAULT;
    bool is_advice = page->of_run ? diagnostic->severity == SEVERITY_NOTE
                                  : finding_kind(finding->id) == KIND_ADVICE;
    json_begin_object(json, NULL);
    put_mention(page, finding_row(page, finding->item), &diagnostic->where);
    json_string(json, "kind",
                diagnostic->severity == SEVERITY_ERROR ? "error"
                : finding->certainty == UNCONFIRMED    ? "unconfirmed"
                : is_advice                            ? "advice"
                : !explained                           ? "warning"
                                                       : "hazard");
    json_string(json, "text", diagnostic->message);
    json_string(json, "id", diagnostic->id);
    put_text(json, "fix", diagnostic->fix);
    json_integer(json, "cycles", finding->gain);
    if (diagnostic->related.file)
        put_others(page, (uint32_t[]){finding_row(page, finding->related)}, 1,
                   &diagnostic->related);
    if (explained) {
        put_text(json, "cause", hazard_catalogue[finding->id].cause);
        put_text(json, "evidence", hazard_catalogue[finding->id].evidence);
    }
    json_end_object(json);
}

static void put_notes(Page *page)
{
    Json *json = &page->json;
    json_begin_array(json, "notes");
    VEC_EACH(const Finding, finding, page->findings)
        put_finding(page, finding);
    VEC_EACH(const DiffNote, note, page->diff->notes)
        if (note->kind != NOTE_CHANGE && note->kind != NOTE_HOLD) {
            json_begin_object(json, NULL);
            put_note(page, note);
            json_end_object(json);
        }
    json_end_array(json);
    JSON_EACH(json, "edits", const DiffNote, edit, page->diff->edits)
        put_note(page, edit);
    JSON_EACH(json, "holds", const DiffNote, hold, page->diff->holds)
        put_note(page, hold);
}

static void remark_frame(Page *page, const Profile *profile)
{
    static const char *const kinds[SPENT_COUNT] = {"work", "pipeline", "bus", "blitter"};
    Arena *arena = page->json.arena;
    double frame = (double)(profile->elapsed > FRAME_CYCLES ? profile->elapsed : FRAME_CYCLES);
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++)
        if (profile->busy[chip])
            view_remark(arena, &page->remarks, chip_maps[chip].name, "%s%.1f%% of a 60 Hz frame",
                        profile->origin == PROFILE_COUNTED_TRACE ? "at least " : "",
                        100 * (double)profile->busy[chip] / frame);
    for (unsigned kind = 0; kind < SPENT_COUNT; kind++)
        if (profile->total.spent[kind])
            view_remark(arena, &page->remarks, kinds[kind], "%.1f%% of the cycles",
                        100 * (double)profile->total.spent[kind] / (double)profile->total.cycles);
    if (profile->elsewhere.runs)
        view_remark(arena, &page->remarks, "elsewhere",
                    "%.0f cycles in code that is not in the source",
                    (double)profile->elsewhere.cycles);
}

static void put_summary(Page *page)
{
    Json *json = &page->json;
    const Diff *diff = page->diff;
    json_string(json, "title", page->title);
    json_bool(json, "perIteration", diff->has_copies);
    put_totals(page, &diff->sides[BEFORE].cycles->totals, &diff->sides[AFTER].cycles->totals,
               diff->iteration);
    if (diff->profile) {
        put_run(page, NO_INDEX);
        remark_frame(page, diff->profile);
    }
    VEC_PUSH(json->arena, page->remarks, (Remark){"figures", view_method(json->arena, diff)});
    json_begin_array(json, "remarks");
    VEC_EACH(const Remark, remark, page->remarks) {
        json_begin_array(json, NULL);
        json_string(json, NULL, remark->heading);
        json_string(json, NULL, remark->text);
        json_end_array(json);
    }
    json_end_array(json);
}

static Bytes assemble_page(Page *page)
{
    Json *json = &page->json;
    json_begin_object(json, NULL);
    put_summary(page);
    put_causes(json);
    put_routines(page);
    JSON_EACH(json, "loops", const DiffLoop, loop, page->diff->loops)
        put_loop(page, loop);
    put_notes(page);
    put_lines(page);
    json_end_object(json);

    const struct {
        const char *mark, *text;
    } parts[] = {{"{{style}}", (const char *)page_css},
                 {"{{data}}", json_finish(json)},
                 {"{{script}}", (const char *)page_js}};
    const char *markup = (const char *)page_html;
    Bytes bytes = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *mark = strstr(markup, parts[i].mark);
        bytes_append(json->arena, &bytes, markup, (size_t)(mark - markup));
        bytes_append(json->arena, &bytes, parts[i].text, strlen(parts[i].text));
        markup = mark + strlen(parts[i].mark);
    }
    bytes_append(json->arena, &bytes, markup, strlen(markup));
    return bytes;
}

Bytes page_diff(Arena *arena, const Diff *diff)
{
    return assemble_page(&(Page){.json.arena = arena,
                                 .title = view_title(arena, diff),
                                 .diff = diff,
                                 .remarks = view_remarks(arena, diff)});
}

static Page one_sided(Arena *arena, const Cycles *cycles, const Plan *plan, const Profile *profile)
{
    Page page = {
        .json.arena = arena, .diff = diff_alone(arena, cycles, plan, profile), .first_side = AFTER};
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++) {
        const ChipMap *map = &chip_maps[chip];
        if (cycles->ram_used[chip])
            view_remark(arena, &page.remarks, arena_printf(arena, "%s RAM", map->name),
                        "%u of %u bytes", (unsigned)cycles->ram_used[chip],
                        (unsigned)(map->ram_end - map->ram));
    }
    if (plan)
        VEC_PUSH(arena, page.remarks, (Remark){"code", "as --opt has made it"});
    return page;
}

Bytes page_findings(Arena *arena, const char *name, const LintReport *report, const Plan *plan)
{
    Page page = one_sided(arena, report->cycles, plan, plan ? NULL : report->profile);
    Findings findings = report->findings;
    unsigned found = 0, unconfirmed = 0;
    VEC_EACH(const Finding, finding, findings)
        if (finding_kind(finding->id) == KIND_HAZARD)
            *(finding->certainty == UNCONFIRMED ? &unconfirmed : &found) += 1;
    page.title =
        arena_printf(arena, "%s: %u hazard%s%s", name, found, text_plural(found),
                     unconfirmed ? arena_printf(arena, ", and %u unconfirmed", unconfirmed) : "");
    page.findings = findings;
    return assemble_page(&page);
}

/* The instruction on a line, or NO_INDEX. */
static uint32_t item_at(const Cycles *cycles, const Location *where)
{
    VEC_EACH(const TimedInsn, timed, cycles->insns)
        if (where->text && cycles->program->items.at[timed->item].where.text == where->text)
            return timed->item;
    return NO_INDEX;
}

Bytes page_profile(Arena *arena, const char *name, const Cycles *cycles, const Plan *plan,
                   const Profile *profile, const Diagnostics *diagnostics)
{
    Page page = one_sided(arena, cycles, plan, profile);
    page.of_run = true;
    page.title = arena_printf(arena, "%s: profile of a run%s", name,
                              diagnostics->errors ? " that failed" : "");
    VEC_EACH(const Diagnostic, diagnostic, diagnostics->list)
        VEC_PUSH(arena, page.findings,
                 (Finding){.id = finding_named(diagnostic->id),
                           .certainty = CERTAIN,
                           .item = item_at(cycles, &diagnostic->where),
                           .related = item_at(cycles, &diagnostic->related),
                           .diagnostic = *diagnostic});
    return assemble_page(&page);
}
