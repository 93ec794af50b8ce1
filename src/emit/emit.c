#include "emit/emit.h"

#include <string.h>

#include "emit/draft.h"
#include "spell/match.h"

enum { MOST_DRAFTS = 40 };

#define DRAFT_NAME "(emitted source)"

typedef struct Drafter {
    const Assembly *source, *planned;
    const char *name; /* of the file that the text is assembled as */
    uint8_t *plainness;
    bool *unguarded;
    uint32_t fault; /* the last piece that came out wrong, or NO_INDEX */
    bool changed;   /* some piece is now spelled more plainly, or a guard is left out */
} Drafter;

/* The text takes the place of an included file, or of all the sources. */
static const Assembly *assemble_text(const Drafter *drafter, const Draft *draft, Bytes text,
                                     Diagnostics *diagnostics)
{
    Arena *arena = draft->arena;
    const Assembly *source = drafter->source;
    AsmOptions options = *source->options;
    Files *files = arena_copy(arena, source->files, sizeof *files);
    files->arena = arena;
    files->list.capacity = files->list.count = 0;
    VEC_EACH(const SourceFile *, file, source->files->list)
        VEC_PUSH(arena, files->list, *file);
    files_add(files, drafter->name, text.count ? (const char *)text.at : "", text.count);
    options.listing = false;
    if (draft->include != NO_INDEX)
        return assemble(arena, &options, files, diagnostics);

    uint32_t end = options.arguments.count;
    while (end && options.arguments.at[end - 1].kind != ARGUMENT_SOURCE)
        end--;
    options.arguments.count = options.arguments.capacity = 0;
    for (uint32_t i = 0; i < end; i++)
        if (source->options->arguments.at[i].kind != ARGUMENT_SOURCE)
            VEC_PUSH(arena, options.arguments, source->options->arguments.at[i]);
    VEC_PUSH(arena, options.arguments, (AsmArgument){ARGUMENT_SOURCE, DRAFT_NAME});
    return assemble(arena, &options, files, diagnostics);
}

/* Relocations and symbols may come in another order, since a reference may now point forward. But
 * most do not, so each search starts at `*next`, where the last one ended, and wraps round. */
static const Relocation *find_relocation(const ObjectSection *section, uint32_t offset,
                                         uint32_t *next)
{
    uint32_t count = section->relocations.count;
    for (uint32_t tried = 0; tried < count; tried++, *next = (*next + 1) % count)
        if (section->relocations.at[*next].offset == offset)
            return &section->relocations.at[*next];
    return NULL;
}

static const ObjectSymbol *find_export(const Object *object, const char *name, uint32_t *next)
{
    uint32_t count = object->symbols.count;
    for (uint32_t tried = 0; tried < count; tried++, *next = (*next + 1) % count)
        if (object->symbols.at[*next].global && !strcmp(object->symbols.at[*next].name, name))
            return &object->symbols.at[*next];
    return NULL;
}

static bool same_section(const Object *written, const Object *wanted, unsigned id)
{
    const ObjectSection *a = &written->sections[id], *b = &wanted->sections[id];
    if (a->size != b->size || a->relocations.count != b->relocations.count ||
        (a->bytes && a->size && memcmp(a->bytes, b->bytes, a->size) != 0))
        return false;
    uint32_t next = 0;
    VEC_EACH(const Relocation, relocation, b->relocations) {
        const Relocation *found = find_relocation(a, relocation->offset, &next);
        if (!found || found->target != relocation->target || found->flags != relocation->flags)
            return false;
        if (found->target == SECTION_NONE &&
            strcmp(written->symbols.at[found->symbol].name,
                   wanted->symbols.at[relocation->symbol].name) != 0)
            return false;
    }
    return true;
}

static bool same_object(const Object *written, const Object *wanted)
{
    for (unsigned id = 0; id < SECTION_COUNT; id++)
        if (!same_section(written, wanted, id))
            return false;
    uint32_t next = 0;
    VEC_EACH(const ObjectSymbol, symbol, wanted->symbols) {
        if (!symbol->global || symbol->kind != SYMBOL_DEFINED)
            continue;
        const ObjectSymbol *found = find_export(written, symbol->name, &next);
        if (!found || found->value != symbol->value || found->section != symbol->section)
            return false;
    }
    return written->base == wanted->base;
}

static void blame(Drafter *drafter, const Draft *draft, uint32_t piece)
{
    drafter->fault = piece;
    if (drafter->plainness[piece] == draft->plainness[piece] &&
        drafter->plainness[piece] < SPELL_PLAIN) {
        drafter->plainness[piece]++;
        drafter->changed = true;
    }
}

/* Errors, and what rmac would assemble differently, on the lines that the draft has written. One
 * that loses an instruction puts later jumps out of range, so those wait for a later draft. */
static void blame_diagnosed(Drafter *drafter, const Draft *draft, const Diagnostics *diagnostics,
                            bool ranges)
{
    VEC_EACH(const Diagnostic, diagnostic, diagnostics->list) {
        const Location *where = &diagnostic->where;
        if ((diagnostic->severity != SEVERITY_ERROR &&
             strcmp(diagnostic->id, "rmac-differs") != 0) ||
            !where->file || strcmp(where->file, drafter->name) != 0 ||
            (!ranges && !strcmp(diagnostic->id, "jr-range")))
            continue;
        VEC_EACH(const Guard, guard, draft->guards)
            if (guard->line == where->line)
                drafter->unguarded[guard->item] = drafter->changed = true;
        for (uint32_t i = 0; i < draft->planned->items.count; i++)
            if (draft->pieces[i].line == where->line &&
                draft->planned->items.at[i].kind == ITEM_INSN)
                blame(drafter, draft, i);
    }
}

static void blame_different(Drafter *drafter, const Draft *draft, const Program *written)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < draft->planned->items.count; i++) {
        const Item *wanted = &draft->planned->items.at[i];
        if (wanted->kind != ITEM_INSN)
            continue;
        while (next < written->items.count && written->items.at[next].kind != ITEM_INSN)
            next++;
        if (next == written->items.count || written->items.at[next].address != wanted->address)
            return;
        const Item *found = &written->items.at[next++];
        if (risc_encode(found->insn) != risc_encode(wanted->insn) ||
            found->insn.immediate != wanted->insn.immediate ||
            found->relocated != wanted->relocated)
            blame(drafter, draft, i);
    }
}

/* Returns whether the text is right. If not, drafter->changed tells whether to try again. */
static bool check_draft(Drafter *drafter, const Draft *draft, Bytes text)
{
    Diagnostics diagnostics = {.arena = draft->arena};
    const Assembly *written = assemble_text(drafter, draft, text, &diagnostics);
    drafter->changed = false;
    blame_diagnosed(drafter, draft, &diagnostics, false);
    if (!drafter->changed)
        blame_diagnosed(drafter, draft, &diagnostics, true);
    if (drafter->changed)
        return false;
    if (!written->failed && same_object(&written->object, &drafter->planned->object))
        return true;
    blame_different(drafter, draft, written->program);
    return false;
}

static Bytes write_draft(Draft *draft, const Drafter *drafter)
{
    Arena *arena = draft->arena;
    uint32_t count = draft->planned->items.count;
    draft->plainness = arena_copy(arena, drafter->plainness, count);
    draft->pieces = ARENA_NEW(arena, Piece, count);
    draft->outcomes = ARENA_NEW(arena, Outcome, draft->transcript->program->items.count);
    draft->expanded = ARENA_NEW(arena, bool, draft->transcript->lines.count);
    draft_place(draft);
    if (draft->plan) {
        draft_spell(draft);
        draft_guard(draft);
    }
    return draft_write(draft);
}

/* The first line that includes a file, or NO_INDEX. */
static uint32_t find_include(const Transcript *transcript, const char *file)
{
    for (uint32_t i = 0; file && i < transcript->lines.count; i++) {
        const Stmt *stmt = transcript->lines.at[i].stmt;
        if (stmt->kind == STMT_INCLUDE && stmt->path && !strcmp(stmt->path, file))
            return i;
    }
    return NO_INDEX;
}

Emitted emit_source(Arena *arena, const Assembly *source, const Plan *plan, const Assembly *planned,
                    const char *file)
{
    Arena lasting = arena_scratch(arena);
    const Program *program = plan ? planned->program : source->program;
    Transcript transcript = transcript_make(&lasting, source);
    uint32_t include = find_include(&transcript, file), items = source->program->items.count;
    Drafter drafter = {.source = source,
                       .planned = planned,
                       .name = include == NO_INDEX ? DRAFT_NAME : file,
                       .plainness = ARENA_NEW(&lasting, uint8_t, program->items.count),
                       .unguarded = ARENA_NEW(&lasting, bool, items),
                       .fault = NO_INDEX,
                       .changed = transcript.program->items.count == items};
    const Draft blank = {.transcript = &transcript,
                         .include = include,
                         .unguarded = drafter.unguarded,
                         .plan = plan,
                         .planned = program,
                         .stays = match_in_place(&lasting, source->program, program, NULL),
                         .holders = match_steps(&lasting, program, plan ? plan->steps.count : 0)};
    Emitted emitted = {0};
    for (int i = 0; i < MOST_DRAFTS && drafter.changed && !emitted.sound; i++) {
        Arena scratch = arena_scratch(arena);
        Draft draft = blank;
        draft.arena = &scratch;
        Bytes text = write_draft(&draft, &drafter);
        emitted.sound = check_draft(&drafter, &draft, text);
        if (emitted.sound)
            bytes_append(arena, &emitted.text, text.at, text.count);
        arena_free(&scratch);
    }
    if (!emitted.sound && drafter.fault != NO_INDEX)
        emitted.fault = &planned->program->items.at[drafter.fault].where;
    arena_free(&lasting);
    return emitted;
}
