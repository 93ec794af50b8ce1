#include "detect/finding.h"

Finding *findings_add(Findings *findings, FindingId id, Certainty certainty, uint32_t item,
                      const char *format, ...)
{
    static const char *const certainties[] = {"unconfirmed", "possible", "certain"};
    static const Severity severities[] = {[KIND_HAZARD] = SEVERITY_WARNING,
                                          [KIND_ADVICE] = SEVERITY_NOTE,
                                          [KIND_BUDGET] = SEVERITY_ERROR};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(findings->arena, format, arguments);
    va_end(arguments);
    if (finding_kind(id) == KIND_HAZARD)
        message = arena_printf(findings->arena, "%s: %s", certainties[certainty], message);
    Diagnostic diagnostic = {
        .id = hazard_catalogue[id].name,
        .severity = certainty == UNCONFIRMED ? SEVERITY_NOTE : severities[finding_kind(id)],
        .possible = certainty != CERTAIN,
        .where = item == NO_INDEX ? (Location){0} : findings->program->items.at[item].where,
        .message = message,
        .fix = hazard_catalogue[id].fix};
    VEC_PUSH(findings->arena, *findings, (Finding){id, certainty, item, NO_INDEX, 0, diagnostic});
    return &findings->at[findings->count - 1];
}

void findings_relate(Findings *findings, uint32_t item, const char *message)
{
    Finding *finding = &findings->at[findings->count - 1];
    finding->related = item;
    finding->diagnostic.related = findings->program->items.at[item].where;
    finding->diagnostic.related_message = message;
}

/* A hint on a nop that the assembler has inserted covers the movei behind it too. */
Allowances allowed_in(Arena *arena, const Program *program)
{
    Allowances allowed = {ARENA_NEW(arena, uint64_t, program->items.count), 0};
    VEC_EACH(const Hint, hint, program->hints) {
        uint64_t bit = hint->kind == HINT_ALLOW ? UINT64_C(1) << finding_named(hint->id) : 0;
        if (hint->whole_file) {
            allowed.everywhere |= bit;
        } else if (hint->item != NO_INDEX) {
            allowed.items[hint->item] |= bit;
            allowed.items[hint->item + program->items.at[hint->item].inserted] |= bit;
        }
    }
    return allowed;
}
