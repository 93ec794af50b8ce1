/* The data that page.js reads. Lines are indexed by item, so that culprits and partners are too. */
#include "html/page.h"

#include <string.h>

#include "diff/view.h"
#include "lint/report.h"
#include "page_assets.inc"

typedef struct Page {
    Json json;
    const char *kind, *title;
    const Diff *diff;
    int first_side; /* AFTER where there is only one */
    Remarks remarks;
    Findings findings;
    const Profile *profile;
} Page;

static void put_causes(Json *json)
{
    static const struct {
        char letter;
        const char *fix;
    } causes[] = {
#define STALL(id, name, letter, summary, cause, example, fix, evidence) {letter, fix},
#include "stalls.def"
#undef STALL
    };
    json_begin_array(json, "causes");
    for (StallCause cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
        json_begin_object(json, NULL);
        json_string(json, "name", stall_name(cause));
        json_bytes(json, "letter", &causes[cause].letter, 1);
        json_string(json, "summary", stall_summary(cause));
        json_string(json, "fix", causes[cause].fix);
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

static void put_stall(Json *json, const Stall *stall, uint64_t cycles)
{
    json_begin_object(json, NULL);
    json_integer(json, "cause", stall->cause);
    json_integer(json, "cycles", (int64_t)cycles);
    put_index(json, "culprit", stall->culprit);
    if (stall->reg != NO_REGISTER)
        json_string(json, "register", text_register(json->arena, stall->reg));
    json_end_object(json);
}

static void put_timing(Json *json, const TimedInsn *timed)
{
    json_integer(json, "item", timed->item);
    json_integer(json, "cycle", timed->cycle);
    json_integer(json, "work", timed->work);
    if (timed->estimate)
        json_bool(json, "estimate", true);
    json_begin_array(json, "stalls");
    for (unsigned i = 0; i < timed->count; i++)
        put_stall(json, &timed->stalls[i], timed->stalls[i].cycles);
    json_end_array(json);
}

/* Only the longest stall has a culprit. */
static void put_run(Json *json, const ProfileItem *run)
{
    json_begin_object(json, "run");
    json_integer(json, "runs", (int64_t)run->counts.runs);
    json_integer(json, "taken", (int64_t)run->counts.taken);
    json_integer(json, "cycles", (int64_t)run->counts.cycles);
    json_begin_array(json, "stalls");
    for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
        Stall stall = {.culprit = NO_INDEX, .cause = (uint8_t)cause, .reg = NO_REGISTER};
        if (run->counts.stalls[cause])
            put_stall(json, run->worst.cause == cause ? &run->worst : &stall,
                      run->counts.stalls[cause]);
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
    const char *context = text_context(json->arena, &item->where, NULL);
    json_begin_object(json, NULL);
    json_string(json, "code", line->code);
    if (*line->comment)
        json_string(json, "comment", line->comment);
    json_string(json, "file", text_file_name(&item->where));
    json_integer(json, "line", item->where.line);
    if (context)
        json_string(json, "context", context);
    json_integer(json, "address", item->address);
    json_integer(json, "row", line->row);
    json_integer(json, "marks", line->marks);
    put_index(json, "partner", line->partner);
    if (timed)
        put_timing(json, timed);
    if (timed && page->profile)
        put_run(json, &page->profile->items[index]);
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

static void put_totals(Json *json, const CycleTotals *totals)
{
    json_begin_object(json, NULL);
    json_integer(json, "cycles", totals->cycles);
    json_integer(json, "stalls", totals->stalls);
    json_integer(json, "bytes", totals->bytes);
    json_integer(json, "instructions", totals->instructions);
    json_bool(json, "estimate", totals->estimate);
    json_end_object(json);
}

/* The cycles that it took in the run, or else with its loops weighted. */
static double routine_cost(const Page *page, const DiffRoutine *routine)
{
    int side = routine->totals[AFTER].instructions ? AFTER : BEFORE;
    double cost = 0;
    for (uint32_t item = routine->first[side]; item < routine->end[side]; item++) {
        const TimedInsn *timed = diff_timing(page->diff, side, item);
        if (timed && page->profile)
            cost += (double)page->profile->items[item].counts.cycles;
        else if (timed)
            cost += (timed->work + timed->stalled) *
                    cycles_weight(page->diff->sides[side].cycles, item);
    }
    const double most = 1e15; /* loops may nest to any depth */
    return cost < most ? cost : most;
}

static void put_routines(Page *page)
{
    Json *json = &page->json;
    json_begin_array(json, "routines");
    VEC_EACH(const DiffRoutine, routine, page->diff->routines) {
        json_begin_object(json, NULL);
        json_string(json, "name", routine->name);
        json_string(json, "place",
                    text_place(json->arena, diff_routine_place(page->diff, routine)));
        json_integer(json, "first", routine->first_row);
        json_integer(json, "end", routine->end_row);
        json_integer(json, "cost", (int64_t)routine_cost(page, routine));
        json_begin_array(json, "totals");
        for (int side = page->first_side; side < SIDES; side++)
            put_totals(json, &routine->totals[side]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_path(Json *json, const TimedLoop *loop)
{
    json_begin_array(json, NULL);
    for (uint32_t i = 0; loop && i < loop->path.count; i++) {
        json_begin_object(json, NULL);
        put_timing(json, &loop->path.at[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static const char *loop_cycles(Arena *arena, const DiffLoop *loop)
{
    const TimedLoop *old = loop->sides[BEFORE], *new = loop->sides[AFTER];
    return loop->fate ? loop->fate : view_arrow(arena, old->cycles, new->cycles / loop->unrolled);
}

static void put_loops(Page *page)
{
    Json *json = &page->json;
    json_begin_array(json, "loops");
    VEC_EACH(const DiffLoop, loop, page->diff->loops) {
        json_begin_object(json, NULL);
        json_string(json, "name", loop->name);
        json_string(json, "text", view_loop_figures(json->arena, loop));
        json_string(json, "cycles", loop_cycles(json->arena, loop));
        json_integer(json, "routine", loop->routine);
        json_begin_array(json, "paths");
        for (int side = page->first_side; side < SIDES; side++)
            put_path(json, loop->sides[side]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_notes(Page *page)
{
    static const char *const kinds[] = {
        [NOTE_LOOP] = "loop",     [NOTE_HOLD] = "hold",   [NOTE_OPTIMAL] = "optimal",
        [NOTE_CHANGE] = "change", [NOTE_JUMP] = "jump",   [NOTE_STALL] = "stall",
        [NOTE_HINT] = "hint",     [NOTE_OFFER] = "offer",
    };
    Json *json = &page->json;
    json_begin_array(json, "notes");
    VEC_EACH(const DiffNote, note, page->diff->notes) {
        json_begin_object(json, NULL);
        json_integer(json, "row", note->row);
        json_string(json, "kind", kinds[note->kind]);
        json_string(json, "text", note->text);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_findings(Page *page)
{
    Json *json = &page->json;
    json_begin_array(json, "findings");
    VEC_EACH(const Finding, finding, page->findings) {
        const Diagnostic *diagnostic = &finding->diagnostic;
        json_begin_object(json, NULL);
        if (finding->item != NO_INDEX)
            put_index(json, "row", page->diff->sides[AFTER].lines[finding->item].row);
        json_string(json, "kind", diagnostic->severity == SEVERITY_NOTE ? "advice" : "hazard");
        json_string(json, "place", text_place(json->arena, &diagnostic->where));
        json_string(json, "text",
                    arena_printf(json->arena, "%s [%s]", diagnostic->message, diagnostic->id));
        json_string(json, "fix", diagnostic->fix);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_summary(Page *page)
{
    Json *json = &page->json;
    json_string(json, "kind", page->kind);
    json_string(json, "title", page->title);
    json_begin_array(json, "totals");
    for (int side = page->first_side; side < SIDES; side++)
        put_totals(json, &page->diff->sides[side].cycles->totals);
    json_end_array(json);
    if (page->profile)
        put_run(json, &(ProfileItem){page->profile->total, {.cause = STALL_CAUSE_COUNT}});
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
    put_loops(page);
    put_notes(page);
    put_findings(page);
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
                                 .kind = "diff",
                                 .title = view_title(arena, diff),
                                 .diff = diff,
                                 .remarks = view_remarks(arena, diff)});
}

static Page one_sided(Arena *arena, const Cycles *cycles, const Plan *plan)
{
    Page page = {.json.arena = arena, .diff = diff_alone(arena, cycles, plan), .first_side = AFTER};
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++) {
        const ChipMap *map = &chip_maps[chip];
        if (cycles->ram_used[chip])
            VEC_PUSH(
                arena, page.remarks,
                (Remark){arena_printf(arena, "%s RAM", map->name),
                         arena_printf(arena, "%u of %u bytes", (unsigned)cycles->ram_used[chip],
                                      (unsigned)(map->ram_end - map->ram))});
    }
    if (plan)
        VEC_PUSH(arena, page.remarks, (Remark){"code", "as --opt has made it"});
    return page;
}

Bytes page_lint(Arena *arena, const char *name, const Cycles *cycles, const Plan *plan,
                Findings findings)
{
    Page page = one_sided(arena, cycles, plan);
    page.kind = "lint";
    page.title = arena_printf(arena, "%s: stalls and hazards", name);
    page.findings = findings;
    return assemble_page(&page);
}

Bytes page_profile(Arena *arena, const char *name, const Cycles *cycles, const Plan *plan,
                   const Profile *profile, const Diagnostics *diagnostics)
{
    Page page = one_sided(arena, cycles, plan);
    page.kind = "profile";
    page.title = arena_printf(arena, "%s: profile of a run", name);
    page.profile = profile;
    VEC_EACH(const Diagnostic, diagnostic, diagnostics->list) {
        VEC_EACH(const TimedInsn, timed, cycles->insns) {
            if (cycles->program->items.at[timed->item].where.text == diagnostic->where.text) {
                VEC_PUSH(arena, page.findings,
                         (Finding){.item = timed->item, .diagnostic = *diagnostic});
                break;
            }
        }
    }
    if (profile->elsewhere.runs)
        VEC_PUSH(arena, page.remarks,
                 (Remark){"elsewhere",
                          arena_printf(arena, "%llu cycles in code that is not in the source",
                                       (unsigned long long)profile->elsewhere.cycles)});
    return assemble_page(&page);
}
