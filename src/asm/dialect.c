/* Choosing a dialect: by its name, or by trial. Each other dialect is tried on the whole source,
 * since few single lines belong to one dialect alone. */
#include "asm/dialect.h"

#include <string.h>

#include "asm/assemble.h"
#include "base/system.h"

const Dialect *dialect_find(const char *name)
{
    static const Dialect *const dialects[] = {&dialect_rmac, &dialect_lyxass, &dialect_gasm};
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (text_equal_folded(name, dialects[i]->name))
            return dialects[i];
    return NULL;
}

typedef struct Candidate {
    const Dialect *dialect;
    const char *processor; /* or NULL */
    const char *advice;
} Candidate;

static const Candidate candidates[] = {
    {&dialect_rmac, NULL, "this looks like rmac's dialect; assemble it with --dialect=rmac"},
    {&dialect_rmac, "tom",
     "this looks like GPU or DSP code without .gpu or .dsp; assemble it with -mtom or -mjerry"},
    {&dialect_rmac, "jerry", "this looks like DSP code without .dsp; assemble it with -mjerry"},
    {&dialect_lyxass, NULL, "this looks like lyxass's dialect; assemble it with --dialect=lyxass"},
    {&dialect_gasm, NULL, "this looks like GASM's dialect; assemble it with --dialect=gasm"},
};

/* The first error that shows that a line was not understood. The others need only a file or an
 * option. */
static const Diagnostic *first_misreading(const Diagnostics *diagnostics)
{
    static const char ids[] = "syntax unknown-operation wrong-section bad-operand redefined "
                              "unmatched-directive unsupported-target wrong-chip-opcode";
    VEC_EACH(const Diagnostic, error, diagnostics->list)
        if (error->severity == SEVERITY_ERROR && text_find_folded(error->id, ids) >= 0)
            return error;
    return NULL;
}

static bool fits(Arena *arena, const Assembly *failed, const Candidate *candidate)
{
    Arena scratch = arena_scratch(arena);
    bool is_same = candidate->dialect == failed->options->dialect;
    AsmOptions options = {.dialect = candidate->dialect,
                          .format = is_same ? failed->options->format : FORMAT_BSD,
                          .default_path = is_same ? failed->options->default_path : NULL,
                          .undefined_external = true,
                          .record_program = candidate->processor != NULL};
    if (candidate->processor)
        VEC_PUSH(&scratch, options.arguments,
                 (AsmArgument){ARGUMENT_PROCESSOR, candidate->processor});
    VEC_EACH(const AsmArgument, argument, failed->options->arguments)
        if (argument->kind <= ARGUMENT_PROCESSOR)
            VEC_PUSH(&scratch, options.arguments, *argument);
    Diagnostics diagnostics = {.arena = &scratch};
    const Assembly *trial = assemble(&scratch, &options, failed->files, &diagnostics);
    bool sound = !trial->is_foreign && !first_misreading(&diagnostics);
    if (candidate->processor) /* or any file of data would do */
        sound &= trial->program->blocks.count && trial->program->blocks.at->has_origin;
    arena_free(&scratch);
    return sound;
}

void dialect_suggest(Arena *arena, const Assembly *failed, Diagnostics *diagnostics)
{
    const Diagnostic *first = first_misreading(diagnostics);
    VEC_EACH(const Diagnostic, diagnostic, diagnostics->list)
        if (diagnostic->severity == SEVERITY_ERROR && strcmp(diagnostic->id, "limit") == 0)
            return; /* a runaway would run again in each trial */
    for (size_t i = 0; first && i < COUNT_OF(candidates); i++) {
        const Candidate *candidate = &candidates[i];
        if ((candidate->dialect == failed->options->dialect) == !candidate->processor ||
            !fits(arena, failed, candidate))
            continue;
        Diagnostic advice = {.id = "wrong-dialect",
                             .severity = SEVERITY_ERROR,
                             .where = first->where,
                             .message = arena_printf(arena, "%s (as it is read now: %s)",
                                                     candidate->advice, first->message)};
        *diagnostics = (Diagnostics){.arena = diagnostics->arena};
        diag_add(diagnostics, &advice);
        return;
    }
}
