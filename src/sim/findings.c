#include "sim/findings.h"

/* The places are as many as the words of the larger local RAM, so there each is its own class. */
enum { PLACES = 4096, MOST_FINDINGS = 1000 };

void sim_findings_add(Arena *arena, SimFindings *findings, SimFinding finding, const char *format,
                      ...)
{
    uint64_t bit = (uint64_t)1 << finding.id;
    if (!findings->places)
        findings->places = ARENA_NEW(arena, uint64_t, PLACES);
    uint64_t *place = &findings->places[finding.address / 2 % PLACES];
    if (*place & bit || (findings->list.count >= MOST_FINDINGS && findings->ids & bit))
        return;
    *place |= bit;
    findings->ids |= bit;
    va_list arguments;
    va_start(arguments, format);
    finding.message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    VEC_PUSH(arena, findings->list, finding);
}
