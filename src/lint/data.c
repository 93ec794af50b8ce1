/* The report as JSON: all that the text shows, and every finding. */
#include "lint/report.h"

#include "profile/json.h"
#include "term/data.h"

static void put_estimate(Json *json, unsigned estimate)
{
    json_bool(json, "exact", !estimate);
    if (!estimate)
        return;
    json_begin_array(json, "estimate");
    for (unsigned kind = 0; kind < ESTIMATE_KINDS; kind++)
        if (estimate >> kind & 1)
            json_string(json, NULL, cycles_estimate_name(kind));
    json_end_array(json);
}

static void put_timing(Json *json, const Program *program, const TimedInsn *timed)
{
    json_integer(json, "address", program->items.at[timed->item].address);
    json_integer(json, "cycle", timed->cycle);
    json_integer(json, "work", timed->work);
    stalls_json(json, program, timed->stalls, timed->count);
}

static void put_path(Json *json, const char *key, const Program *program, TimedPath path)
{
    JSON_EACH(json, key, const TimedInsn, timed, path) {
        line_json(json, program, timed->item);
        put_timing(json, program, timed);
    }
}

static void put_instructions(const LintReport *report, Json *json)
{
    const Cycles *cycles = report->cycles;
    JSON_EACH(json, "instructions", const TimedInsn, timed, cycles->insns) {
        const Item *item = &cycles->program->items.at[timed->item];
        const char *label = match_label_name(cycles->program, timed->item);
        json_location(json, &item->where);
        if (label)
            json_string(json, "label", label);
        json_string(json, "text", text_statement(report->arena, item, true));
        json_integer(json, "routine", cycles_routine_of(cycles, timed->item));
        put_timing(json, cycles->program, timed);
        put_estimate(json, timed->estimate);
    }
}

void cycles_json_totals(Json *json, const CycleTotals *totals)
{
    json_integer(json, "cycles", totals->cycles);
    json_integer(json, "stalls", totals->stalls);
    json_integer(json, "bytes", totals->bytes);
    json_integer(json, "instructions", totals->instructions);
    json_integer(json, "nops", totals->nops);
}

static void put_program_totals(Json *json, const char *key, const Cycles *cycles)
{
    if (!cycles)
        return;
    json_begin_object(json, key);
    cycles_json_totals(json, &cycles->totals);
    put_estimate(json, cycles->totals.estimate);
    json_end_object(json);
}

static void put_place(Json *json, const Program *program, uint32_t item)
{
    json_location(json, &program->items.at[item].where);
    json_integer(json, "address", program->items.at[item].address);
}

static void put_routines(const Cycles *cycles, Json *json)
{
    const Program *program = cycles->program;
    JSON_EACH(json, "routines", const TimedRoutine, routine, cycles->routines) {
        uint32_t item = cycles->insns.at[routine->first].item;
        put_place(json, program, item);
        json_string(json, "name", routine->name);
        json_string(json, "processor",
                    chip_maps[program->blocks.at[program->items.at[item].block].chip].name);
        cycles_json_totals(json, &routine->totals);
        put_estimate(json, routine->totals.estimate);
    }
}

void cycles_json_loop(Json *json, const TimedLoop *loop)
{
    json_decimal(json, "cycles", loop->cycles);
    json_decimal(json, "stalls", loop->stalls);
    json_decimal(json, "quickest", loop->fastest);
    if (loop->trips)
        json_integer(json, "trips", loop->trips);
}

static void put_loops(const Cycles *cycles, Json *json)
{
    JSON_EACH(json, "loops", const TimedLoop, loop, cycles->loops) {
        put_place(json, cycles->program, loop->head);
        json_string(json, "name", loop->name);
        json_string(json, "title", loop->title);
        json_integer(json, "depth", loop->depth);
        cycles_json_loop(json, loop);
        json_bool(json, "inner", loop->inner);
        json_bool(json, "calls", loop->calls);
        json_bool(json, "polls", loop->polls);
        put_estimate(json, loop->estimate);
        put_path(json, "path", cycles->program, loop->path);
    }
}

void cycles_json_jump(Json *json, const TimedJump *jump)
{
    json_integer(json, "taken", jump->taken);
    if (jump->not_taken)
        json_integer(json, "not_taken", jump->not_taken);
}

static void put_jumps(const Cycles *cycles, Json *json)
{
    JSON_EACH(json, "jumps", const TimedJump, jump, cycles->jumps) {
        put_place(json, cycles->program, jump->item);
        cycles_json_jump(json, jump);
        put_estimate(json, jump->estimate);
        place_json(json, "target", cycles->program, jump->target);
        put_path(json, "arrival", cycles->program, jump->arrival);
    }
}

static void put_blits(const Cycles *cycles, Json *json)
{
    json_begin_array(json, "blits");
    for (uint32_t i = 0; i < cycles->program->items.count; i++) {
        if (!cycles->items[i].blit)
            continue;
        json_begin_object(json, NULL);
        put_place(json, cycles->program, i);
        json_integer(json, "cycles", (int64_t)cycles->items[i].blit);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_summary(const LintReport *report, Json *json)
{
    const Cycles *cycles = report->cycles;
    put_program_totals(json, "totals", cycles);
    put_program_totals(json, "optimized", report->optimized);
    put_program_totals(json, "original", report->original);

    json_begin_array(json, "memory");
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++) {
        const ChipMap *map = &chip_maps[chip];
        json_begin_object(json, NULL);
        json_string(json, "processor", map->name);
        json_integer(json, "used", cycles->ram_used[chip]);
        json_integer(json, "free", (int64_t)(map->ram_end - map->ram) - cycles->ram_used[chip]);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_object(json, "bus");
    json_integer(json, "grant", cycles->bus.grant);
    json_integer(json, "hold", cycles->bus.hold);
    json_integer(json, "transfer", cycles->bus.transfer);
    json_end_object(json);

    JSON_EACH(json, "worst", const Hotspot, spot, report->hotspots) {
        put_place(json, cycles->program, spot->item);
        if (spot->loop != NO_INDEX)
            json_integer(json, "loop", spot->loop);
        else
            json_integer(json, "instructions", spot->instructions);
        if (spot->optimized > 0)
            json_decimal(json, "optimized", spot->optimized);
        if (report->profile)
            json_integer(json, "measured", (int64_t)spot->rank);
        json_decimal(json, "stalls", spot->stalls);
        json_string(json, "cause", stall_name(spot->cause));
    }
}

/* `finding` is NULL for one of the assembler's. */
static void put_diagnostic(Json *json, const Diagnostic *diagnostic, const Finding *finding)
{
    json_begin_object(json, NULL);
    json_string(json, "id", diagnostic->id);
    json_string(json, "severity", diag_severity_name(diagnostic->severity));
    json_string(json, "certainty", diagnostic->possible ? "possible" : "certain");
    json_location(json, &diagnostic->where);
    json_string(json, "message", diagnostic->message);
    if (diagnostic->fix)
        json_string(json, "fix", diagnostic->fix);
    if (finding && finding->certainty == UNCONFIRMED)
        json_bool(json, "unconfirmed", true);
    if (finding && finding_kind(finding->id) == KIND_ADVICE)
        json_integer(json, "gain", finding->gain);
    if (diagnostic->related.file) {
        json_begin_object(json, "related");
        json_location(json, &diagnostic->related);
        json_string(json, "message", diagnostic->related_message);
        json_end_object(json);
    }
    json_end_object(json);
}

void report_json(const LintReport *report, const Diagnostics *earlier, Json *json)
{
    const Program nothing = {0};
    const Cycles untimed = {.program = &nothing};
    LintReport shown = *report;
    if (!shown.cycles)
        shown.cycles = &untimed;

    json_begin_object(json, NULL);
    if (report->cycles)
        put_summary(report, json);
    else
        put_program_totals(json, "totals", &untimed);
    json_begin_array(json, "diagnostics");
    VEC_EACH(const Diagnostic, diagnostic, earlier->list)
        put_diagnostic(json, diagnostic, NULL);
    VEC_EACH(const Finding, finding, report->findings)
        put_diagnostic(json, &finding->diagnostic, finding);
    json_end_array(json);
    put_routines(shown.cycles, json);
    put_loops(shown.cycles, json);
    put_jumps(shown.cycles, json);
    put_blits(shown.cycles, json);
    put_instructions(&shown, json);
    if (report->profile)
        profile_json(json, report->profile);
    json_end_object(json);
}
