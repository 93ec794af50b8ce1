/* --opt and --list-rules. */
#include <errno.h>
#include <string.h>

#include "driver/commands.h"
#include "edit/rules.h"
#include "lint/cycles.h"
#include "profile/file.h"
#include "recover/recover.h"

int command_list_rules(Driver *driver)
{
    fprintf(driver->out, "%-21s %s\n", "rule", "level");
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (!rule || strcmp(rule_name(rule), rule_name(rule - 1)) != 0)
            fprintf(driver->out, "%-21s %d  %s\n", rule_name(rule), rule_level(rule),
                    rule_reason(rule));
    return STATUS_OK;
}

static int read_profile(Driver *driver, const char *path)
{
    const SourceFile *file = files_read(driver->files, path);
    if (!file) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "bad-profile", NULL, "cannot read %s: %s",
                    path, strerror(errno));
        return STATUS_BAD_INPUT;
    }
    ProfileFile profile = profile_parse(driver->arena, driver->source->program, file->bytes);
    Location where = {.file = file->path, .line = profile.faulty_line, .column = 1};
    if (!profile.runs) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "bad-profile", &where,
                    "this is not a line that --save-profile writes");
        return STATUS_BAD_INPUT;
    }
    if (profile.unmatched)
        diag_report(driver->diagnostics, SEVERITY_WARNING, "stale-profile", NULL,
                    "%u counts in %s match no instruction: the source has changed since",
                    profile.unmatched, path);
    driver->opt.profile = profile.runs;
    return STATUS_OK;
}

/* Says how an origin's size, and the places of its data and exported labels, have changed. */
static void note_moves(Driver *driver, const Optimized *optimized)
{
    const Program *before = driver->source->program, *after = optimized->program;
    for (uint32_t index = 0; optimized->plan && index < after->blocks.count; index++) {
        const Block *old = &before->blocks.at[index], *now = &after->blocks.at[index];
        const Item *named = NULL;
        uint32_t moved = 0;
        for (const Item *item = &after->items.at[now->first]; item < &after->items.at[now->end];
             item++) {
            if (item->kind != ITEM_LABEL || !item->name || item->origin == NO_INDEX ||
                item->address == before->items.at[item->origin].address)
                continue;
            const Item *next = &before->items.at[item->origin];
            while (next->kind == ITEM_LABEL || next->kind == ITEM_ALIGN)
                next++;
            if (item->exported || next->kind == ITEM_DATA) {
                named = named ? named : item;
                moved++;
            }
        }
        if (old->size == now->size && !moved)
            continue;
        const char *what =
            !named ? "no data or exported label has moved"
                   : arena_printf(driver->arena,
                                  "%u data or exported label%s moved, from %s ($%X to $%X) on",
                                  moved, moved == 1 ? " has" : "s have", named->name,
                                  before->items.at[named->origin].address, named->address);
        diag_report(driver->diagnostics, SEVERITY_NOTE, "layout-changed",
                    &before->items.at[old->first].where, "this origin goes from %u to %u bytes; %s",
                    old->size, now->size, what);
    }
}

static void print_summary(Driver *driver, const Optimized *optimized)
{
    const Program *source = driver->source->program;
    const Cycles *cycles =
        cycles_of(driver->arena, recover_graph_after_reset(driver->arena, source), driver->bus);
    CycleTotals before = cycles->totals,
                after = cycles_of_optimized(driver->arena, optimized->program, cycles)->totals;
    uint32_t held = 0;
    VEC_EACH(const Hold, hold, optimized->holds)
        for (uint32_t item = hold->item; item < hold->end; item++)
            held += source->items.at[item].kind == ITEM_INSN;
    fprintf(driver->chatter, "%s: %u cycles become %u, %u bytes become %u, %u%% left alone\n",
            driver->options.input, before.cycles, after.cycles, before.bytes, after.bytes,
            before.instructions ? (100 * held + before.instructions / 2) / before.instructions : 0);
}

int command_optimize(Driver *driver)
{
    const char *profile = driver->options.use_profile;
    if (driver->opt.max_size && driver->opt.level < 2)
        diag_report(driver->diagnostics, SEVERITY_WARNING, "ignored-option", NULL,
                    "--max-size has no effect without --opt=2 or 3");
    int status = profile ? read_profile(driver, profile) : STATUS_OK;
    if (status != STATUS_OK || (!driver->opt.level && !driver->opt.print_after))
        return status;
    const Optimized *optimized = driver_optimized(driver);
    if (optimized->dump)
        fputs(optimized->dump, driver->chatter);
    note_moves(driver, optimized);
    if (driver->options.verbose)
        print_summary(driver, optimized);
    return STATUS_OK;
}
