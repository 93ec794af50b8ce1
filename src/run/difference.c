/* The words for what a comparison has found. */
#include "run/run.h"

static const char *ending(SimEnd end)
{
    static const char *const endings[] = {
        [SIM_STOPPED] = "stops",         [SIM_PAUSED] = "pauses",
        [SIM_REACHED_END] = "arrives",   [SIM_LEFT] = "leaves the program",
        [SIM_ENDLESS] = "polls forever", [SIM_OUT_OF_CYCLES] = "is still running"};
    return endings[end];
}

const char *run_difference(Arena *arena, const Compared *compared)
{
    const Comparison *result = &compared->result;
    const char *when = result->trials > 1 ? arena_printf(arena, " in random trial %u",
                                                         (unsigned)result->trials - 1)
                                          : "";
    switch (result->kind) {
    case DIFFERENCE_STORE:
        return arena_printf(arena, "store %u differs%s", (unsigned)result->index + 1, when);
    case DIFFERENCE_REGISTER:
        return arena_printf(arena, "r%u%s ends differently%s", (unsigned)result->index % BANK_SIZE,
                            result->index < BANK_SIZE ? "" : " of bank 1", when);
    case DIFFERENCE_FLAGS:
        return arena_printf(arena, "the flags end differently%s", when);
    case DIFFERENCE_HAZARD:
        return arena_printf(arena, "there is a new hazard%s", when);
    default:
        return arena_printf(arena, "the two end in different ways%s", when);
    }
}

const char *run_side(Arena *arena, const Compared *compared, VersionId version)
{
    const Comparison *result = &compared->result;
    const DifferenceSide *side = &result->sides[version];
    const char *name = compared->names[version];
    unsigned value = side->value;
    if (result->kind == DIFFERENCE_HAZARD)
        return arena_printf(arena, "%s %s %s", name, side->present ? "meets" : "never meets",
                            hazard_catalogue[result->index].name);
    if (!side->present)
        return arena_printf(arena, "%s %s%s", name, ending(side->end),
                            result->kind == DIFFERENCE_STORE ? " without it" : "");
    if (result->kind != DIFFERENCE_STORE)
        return arena_printf(arena, "%s leaves $%08X", name, value);
    const char *high = side->width > 4 ? arena_printf(arena, "%08X", (unsigned)side->high) : "";
    return arena_printf(arena, "%s stores $%s%0*X at $%06X", name, high,
                        side->width < 4 ? 2 * side->width : 8, value, (unsigned)side->address);
}
