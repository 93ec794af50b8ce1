/* A profile as members of a report's JSON. */
#ifndef JAGAS_PROFILE_JSON_H
#define JAGAS_PROFILE_JSON_H

#include "base/json.h"
#include "profile/profile.h"

/* "profile": the counts of each instruction that ran. */
void profile_json(Json *json, const Profile *profile);

/* "frame", "routines", "loops", "handlers" and "elsewhere". The profile has a graph. */
void profile_json_sums(Json *json, const Profile *profile);

/* "stalls": the causes that have cycles. */
void profile_json_stalls(Json *json, const uint64_t stalls[STALL_CAUSE_COUNT]);

#endif
