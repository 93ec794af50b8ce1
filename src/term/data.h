/* What the reports' JSON shares. */
#ifndef JAGAS_TERM_DATA_H
#define JAGAS_TERM_DATA_H

#include "base/json.h"
#include "program/program.h"
#include "timing/stalls.h"

/* Begins the next object of an array, or without `more` ends the array. Returns `more`. */
bool json_next_object(Json *json, bool more);

/* An array with an object for each element of a VEC. The body writes its members, and may not
 * break. */
#define JSON_EACH(json, key, type, name, vec) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */     \
    for (type *name = (json_begin_array(json, key), (vec).at);                                     \
         json_next_object(json, (name) && (name) < (vec).at + (vec).count);                        \
         json_end_object(json), (name)++)

/* The members "file" and "line" of an item; nothing for NO_INDEX. */
void line_json(Json *json, const Program *program, uint32_t item);
/* A member with its address, file and line; nothing for NO_INDEX. */
void place_json(Json *json, const char *key, const Program *program, uint32_t item);
/* The member "stalls" of an instruction. Culprits are items. */
void stalls_json(Json *json, const Program *program, const Stall *stalls, unsigned count);

#endif
