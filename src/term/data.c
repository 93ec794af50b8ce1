#include "term/data.h"

bool json_next_object(Json *json, bool more)
{
    if (more)
        json_begin_object(json, NULL);
    else
        json_end_array(json);
    return more;
}

void line_json(Json *json, const Program *program, uint32_t item)
{
    if (item == NO_INDEX)
        return;
    json_string(json, "file", program->items.at[item].where.file);
    json_integer(json, "line", program->items.at[item].where.line);
}

void place_json(Json *json, const char *key, const Program *program, uint32_t item)
{
    if (item == NO_INDEX)
        return;
    json_begin_object(json, key);
    json_integer(json, "address", program->items.at[item].address);
    line_json(json, program, item);
    json_end_object(json);
}

void stalls_json(Json *json, const Program *program, const Stall *stalls, unsigned count)
{
    json_begin_array(json, "stalls");
    for (const Stall *stall = stalls; count--; stall++) {
        json_begin_object(json, NULL);
        json_string(json, "cause", stall_name((StallCause)stall->cause));
        json_integer(json, "cycles", stall->cycles);
        if (stall->reg != NO_REGISTER)
            json_integer(json, "register", stall->reg);
        if (stall->leftover)
            json_bool(json, "left_in_decode", true);
        place_json(json, "culprit", program, stall->culprit);
        json_end_object(json);
    }
    json_end_array(json);
}
