/* The assembler's diagnostics. Each is placed at a column of the current line, or of
 * as->reports.blamed. */
#ifndef JAGAS_ASM_REPORT_H
#define JAGAS_ASM_REPORT_H

#include "asm/assembler.h"

/* A place that lasts as long as the results; its file is NULL when no line is being read. */
Location report_location(Assembler *as, uint32_t column);

/* The current line, to be blamed later. */
Site report_site(Assembler *as);

/* An `allow` hint silences all but errors, and only the first few of an id are shown. It returns
 * false, so that a failing function can return its result. */
bool report_at(Assembler *as, const Site *site, Severity severity, uint32_t column, const char *id,
               const char *format, ...) PRINTF_LIKE(6, 7);
#define report_as(as, ...) report_at(as, &(as)->reports.blamed, __VA_ARGS__)
#define report_error(as, ...) report_as(as, SEVERITY_ERROR, __VA_ARGS__)
#define report_warning(as, ...) report_as(as, SEVERITY_WARNING, __VA_ARGS__)
#define report_note(as, ...) report_as(as, SEVERITY_NOTE, __VA_ARGS__)

/* Stops assembly, after an error that leaves no sense in going on. It returns false. */
bool report_stop(Assembler *as);
#define report_fatal(as, ...) (report_error(as, __VA_ARGS__), report_stop(as))

/* "expected `wanted`, found" whatever the token is; nothing after a syntax error. */
bool report_expected(Assembler *as, const Token *token, const char *wanted);
/* Stops assembly when `count` things of some kind have reached `limit`. True while they have not.
 */
static inline bool report_within_limit(Assembler *as, uint32_t count, uint32_t limit,
                                       const char *things)
{
    return count < limit || report_fatal(as, 1, "limit", "more than %u %s", limit, things);
}

/* Warns that the code here is right, where rmac writes other code: "rmac `what_rmac_does`". */
void report_rmac_differs(Assembler *as, uint32_t column, const char *what_rmac_does);

/* Silences an id for the whole assembly, or up to the end of the next statement with bytes. */
void report_allow(Assembler *as, const char *id, bool always);

/* Says how many warnings were held back. */
void report_finish(Assembler *as);

#endif
