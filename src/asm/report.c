#include "asm/report.h"

#include <string.h>

enum { REPEATS_SHOWN = 10, USER_WARNINGS_SHOWN = 100, MAX_ALLOWED = 64 };

typedef struct WarningCount {
    const char *id;
    uint32_t count;
} WarningCount;

static Location locate(Assembler *as, const Site *site, uint32_t column)
{
    if (!site->where && !as->reader.depth)
        return (Location){0};
    Location where = site->where ? *site->where : *reader_locate(&as->reader);
    where.column = column;
    return where;
}

Location report_location(Assembler *as, uint32_t column)
{
    return locate(as, &as->reports.blamed, column);
}

Site report_site(Assembler *as)
{
    return as->reports.blamed.where ? as->reports.blamed
                                    : (Site){reader_locate(&as->reader), as->reports.allowed};
}

static uint32_t repeats_shown(const char *id)
{
    return strcmp(id, "user-warning") == 0 ? USER_WARNINGS_SHOWN : REPEATS_SHOWN;
}

void report_allow(Assembler *as, const char *id, bool always)
{
    const Allowed **list = always ? &as->reports.always_allowed : &as->reports.allowed;
    Allowed longer = {*list, id, *list ? (*list)->count + 1 : 1};
    if (longer.count <= MAX_ALLOWED)
        *list = arena_copy(as->arena, &longer, sizeof longer);
}

static bool is_listed(const Allowed *list, const char *id)
{
    while (list && strcmp(list->id, id) != 0)
        list = list->next;
    return list != NULL;
}

static bool is_shown(Assembler *as, const Site *site, const char *id)
{
    if (as->options->quiet || is_listed(as->reports.always_allowed, id) ||
        is_listed(site->where ? site->allowed : as->reports.allowed, id))
        return false;
    VEC_EACH(WarningCount, seen, as->reports.warning_counts)
        if (strcmp(seen->id, id) == 0)
            return ++seen->count <= repeats_shown(id);
    VEC_PUSH(as->arena, as->reports.warning_counts, (WarningCount){id, 1});
    return true;
}

bool report_at(Assembler *as, const Site *site, Severity severity, uint32_t column, const char *id,
               const char *format, ...)
{
    Diagnostics *diagnostics = &as->reports.diagnostics;
    if ((severity != SEVERITY_ERROR && !is_shown(as, site, id)) || as->stopped)
        return false;
    if (diagnostics->errors >= MAX_ERRORS) { /* only an editor gets so far */
        diagnostics->errors += severity == SEVERITY_ERROR;
        return false;
    }
    Diagnostic diagnostic = {.id = id, .severity = severity, .where = locate(as, site, column)};
    va_list arguments;
    va_start(arguments, format);
    diagnostic.message = arena_vprintf(as->lasting, format, arguments);
    va_end(arguments);
    diag_add(diagnostics, &diagnostic);
    if (diagnostics->errors < MAX_ERRORS || as->options->keep_going)
        return false;
    diag_report(diagnostics, SEVERITY_NOTE, "limit", NULL, "stopping after %d errors", MAX_ERRORS);
    return report_stop(as);
}

bool report_stop(Assembler *as)
{
    as->stopped = true;
    return false;
}

bool report_expected(Assembler *as, const Token *token, const char *wanted)
{
    return !as->line.faulty &&
           report_error(as, token_column(token), "syntax", "expected %s, found %s", wanted,
                        token_describe(as->arena, as->parser.line, token));
}

void report_rmac_differs(Assembler *as, uint32_t column, const char *what_rmac_does)
{
    report_warning(as, column, "rmac-differs", "rmac %s; jagas assembles what the source says",
                   what_rmac_does);
}

void report_finish(Assembler *as)
{
    VEC_EACH(const WarningCount, seen, as->reports.warning_counts)
        if (seen->count > repeats_shown(seen->id))
            diag_report(&as->reports.diagnostics, SEVERITY_NOTE, seen->id, NULL,
                        "%u more of this kind are not shown",
                        seen->count - repeats_shown(seen->id));
}
