#include "profile/json.h"

void profile_json_stalls(Json *json, const uint64_t stalls[STALL_CAUSE_COUNT])
{
    json_begin_array(json, "stalls");
    for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
        if (!stalls[cause])
            continue;
        json_begin_object(json, NULL);
        json_string(json, "cause", stall_name((StallCause)cause));
        json_integer(json, "cycles", (int64_t)stalls[cause]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_share(Json *json, const char *key, uint64_t part, uint64_t whole)
{
    json_decimal(json, key, whole ? 100.0 * (double)part / (double)whole : 0);
}

static void put_counts(Json *json, const Profile *profile, const ProfileCounts *counts)
{
    json_integer(json, "runs", (int64_t)counts->runs);
    json_integer(json, "taken", (int64_t)counts->taken);
    json_integer(json, "cycles", (int64_t)counts->cycles);
    put_share(json, "share", counts->cycles, profile->total.cycles);
    json_integer(json, "with_calls", (int64_t)(counts->cycles + counts->called));
    json_begin_object(json, "spent");
    json_integer(json, "work", (int64_t)counts->spent[SPENT_WORK]);
    json_integer(json, "pipeline", (int64_t)counts->spent[SPENT_STALLED]);
    json_integer(json, "bus", (int64_t)counts->spent[SPENT_BUS]);
    json_integer(json, "blitter", (int64_t)counts->spent[SPENT_BLITTER]);
    json_end_object(json);
    if (counts->blits) {
        json_integer(json, "blits", (int64_t)counts->blits);
        json_integer(json, "blit_cycles", (int64_t)counts->blit_cycles);
    }
    profile_json_stalls(json, counts->stalls);
}

void profile_json(Json *json, const Profile *profile)
{
    json_begin_array(json, "profile");
    for (uint32_t i = 0; i < profile->program->items.count; i++) {
        if (!profile->items[i].counts.runs)
            continue;
        json_begin_object(json, NULL);
        json_integer(json, "address", profile->program->items.at[i].address);
        json_location(json, &profile->program->items.at[i].where);
        put_counts(json, profile, &profile->items[i].counts);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_scopes(Json *json, const char *key, const Profile *profile, ScopeKind kind)
{
    Scopes scopes = profile_sums(json->arena, profile, kind);
    json_begin_array(json, key);
    VEC_EACH(const Scope, scope, scopes) {
        if (!scope->counts.runs)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "name", scope->name);
        json_location(json, &profile->program->items.at[scope->item].where);
        json_integer(json, "passes", (int64_t)profile->items[scope->item].counts.runs);
        put_counts(json, profile, &scope->counts);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_handlers(Json *json, const Profile *profile, Chip chip)
{
    for (unsigned vector = 0; vector < SIM_VECTORS; vector++) {
        const ProfileHandler *handler = &profile->handlers[chip][vector];
        if (!handler->times)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "processor", chip_maps[chip].name);
        json_integer(json, "vector", vector);
        json_integer(json, "times", (int64_t)handler->times);
        json_integer(json, "cycles", (int64_t)handler->cycles);
        put_share(json, "share", handler->cycles, profile->total.cycles);
        json_integer(json, "worst", (int64_t)handler->worst);
        json_end_object(json);
    }
}

void profile_json_sums(Json *json, const Profile *profile)
{
    static const char *const origins[] = {[PROFILE_RUN] = "run",
                                          [PROFILE_TIMED_TRACE] = "timed-trace",
                                          [PROFILE_COUNTED_TRACE] = "counted-trace"};
    json_begin_object(json, "frame");
    json_string(json, "from", origins[profile->origin]);
    json_integer(json, "length", FRAME_CYCLES);
    put_share(json, "percent", profile->total.cycles, FRAME_CYCLES);
    if (profile->elapsed)
        json_integer(json, "elapsed", (int64_t)profile->elapsed);
    put_counts(json, profile, &profile->total);
    json_end_object(json);
    put_scopes(json, "routines", profile, SCOPE_ROUTINE);
    put_scopes(json, "loops", profile, SCOPE_LOOP);
    json_begin_array(json, "handlers");
    put_handlers(json, profile, CHIP_GPU);
    put_handlers(json, profile, CHIP_DSP);
    json_end_array(json);
    json_begin_object(json, "elsewhere");
    put_counts(json, profile, &profile->elsewhere);
    json_end_object(json);
}
