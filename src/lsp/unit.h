/* A translation unit: one command, and the library's survey of what it assembles. */
#ifndef JAGAS_LSP_UNIT_H
#define JAGAS_LSP_UNIT_H

#include "api/jagas.h"
#include "lsp/documents.h"
#include "lsp/lines.h"

typedef struct UnitFile {
    char *path;     /* resolved */
    json_t *uri;    /* as the client spells it, if it is open */
    uint32_t first; /* the first file of the same path: a source may spell it in several ways */
    Lines text;     /* split when first needed */
} UnitFile;

typedef struct Unit {
    struct Unit *next;
    json_t *command; /* see database.h */
    bool stale;      /* a text has changed since the survey */
    Document *documents;
    JagasSession *session;
    const JagasSurvey *survey;
    UnitFile *files; /* one for each of the survey's */
} Unit;

/* It is stale until it is surveyed. */
Unit *unit_new(json_t *command);
void unit_free(Unit *unit);
void unit_survey(Unit *unit, Document *documents);

/* The first file of that resolved path, or JAGAS_NONE if the unit did not read it. */
uint32_t unit_file(const Unit *unit, const char *path);
const Lines *unit_lines(const Unit *unit, uint32_t file);

/* Whether a span lies in a file that unit_file has given. */
static inline bool unit_holds(const Unit *unit, uint32_t file, JagasSpan span)
{
    return span.file != JAGAS_NONE && unit->files[span.file].first == file;
}

/* A span of no length is taken to reach to the end of its word. */
json_t *unit_range(const Unit *unit, JagasSpan span);
json_t *unit_location(const Unit *unit, JagasSpan span);

enum { BANK_SIZE = 32 };

/* The name that the line of `span` gives to register number `reg`, or else "rN". The caller frees
 * it. */
char *unit_register_name(const Unit *unit, JagasSpan span, unsigned reg);

#endif
