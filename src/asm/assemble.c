/* A whole assembly. It is one pass, unless a ds takes its count from a later symbol: then the pass
 * is repeated with the counts that it found, until they hold. */
#include "asm/assemble.h"

#include <errno.h>
#include <string.h>

#include "asm/debug.h"
#include "asm/field.h"
#include "asm/hints.h"
#include "asm/includes.h"
#include "asm/keep.h"
#include "asm/listing.h"
#include "asm/m68k.h"
#include "asm/record.h"
#include "asm/replay.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/statement.h"
#include "asm/symbols.h"

enum { MAX_PASSES = 4 };

typedef struct AsmJob {
    Arena *arena;
    const AsmOptions *options;
    Files *files;
    const Assembly *source; /* with `plan`; else NULL */
    const Plan *plan;
    Guesses guesses;
    Diagnostics diagnostics; /* of the last pass */
} AsmJob;

static void open_assembler(Assembler *as, Arena *scratch, AsmJob *job)
{
    const AsmOptions *options = job->options;
    *as = (Assembler){
        .arena = scratch,
        .lasting = job->arena,
        .options = options,
        .plan = job->plan,
        .result = ARENA_NEW(job->arena, Assembly, 1),
        .dialect = options->dialect,
        .names.arena = scratch,
        .reader = {.names = &as->names, .lasting = job->arena},
        .scanner = {.arena = scratch, .names = &as->names, .scan = options->dialect->scan},
        .parser = {.arena = scratch, .stmt = &as->stmt},
        .reports.diagnostics.arena = job->arena,
        .fixups.guesses = &job->guesses,
        .layout.current = &as->layout.sections[SECTION_TEXT],
        .symbols.scope = 1,
        .slot.offset = NO_INDEX};
    *as->result = (Assembly){.options = options, .files = job->files};
    if (options->record_program || job->plan)
        record_open(as);
    if (job->plan)
        replay_open(as, job->source, job->plan);
    if (options->listing)
        listing_open(as);
    as->dialect->open(as);
}

static void run_source(Assembler *as, const char *path)
{
    const SourceFile *file = files_read(as->result->files, path);
    if (!file) {
        report_fatal(as, 1, "missing-file", "cannot read '%s': %s", path, strerror(errno));
        return;
    }
    if (as->debug && !as->reader.file_serial)
        debug_note_main_file(as, file->path);
    statement_run_file(as, file);
}

static void run_argument(Assembler *as, const AsmArgument *argument)
{
    const char *text = argument->text;
    switch (argument->kind) {
    case ARGUMENT_SOURCE:
        run_source(as, text);
        break;
    case ARGUMENT_DEFINE:
        symbols_define_option(as, text);
        break;
    case ARGUMENT_INCLUDE:
        includes_add_option(as, text);
        break;
    case ARGUMENT_DEBUG:
        debug_open(as);
        break;
    default:
        as->dialect->apply(as, argument);
    }
    as->given[argument->kind] = text;
}

static void finish(Assembler *as)
{
    Assembly *assembly = as->result;
    field_resolve_all(as);
    for (unsigned id = 0; id < SECTION_COUNT; id++)
        assembly->object.sections[id] = as->layout.sections[id].object;
    assembly->object.base = as->layout.has_base ? as->layout.base : 0;
    record_finish(as, assembly);
    keep_finish(as);
    assembly->listing = listing_finish(as, assembly->program);
    report_finish(as);
    VEC_PUSH(as->lasting, as->reports.printed, 0);
    assembly->printed = (const char *)as->reports.printed.at;
    assembly->failed = as->reports.diagnostics.errors != 0;
}

/* NULL when the pass must be repeated. */
static Assembly *run_pass(AsmJob *job, bool is_last)
{
    Arena scratch = arena_scratch(job->arena);
    Assembler as;
    open_assembler(&as, &scratch, job);
    hints_assume(&as, false);
    VEC_EACH(const AsmArgument, argument, job->options->arguments)
        if (!as.stopped)
            run_argument(&as, argument);
    record_close(&as);
    if (as.replay)
        replay_close(&as);
    /* Only now has a plan emitted its last steps. */
    if (as.dialect->close && !as.stopped)
        as.dialect->close(&as);
    hints_assume(&as, true);
    section_pad_ends(&as);

    symbols_export(&as, &as.result->object);
    Assembly *assembly = field_settle_guesses(&as, is_last) ? as.result : NULL;
    if (assembly)
        finish(&as);
    job->diagnostics = as.reports.diagnostics;
    arena_free(&scratch);
    return assembly;
}

static const Assembly *run_job(AsmJob *job)
{
    const Assembly *assembly = NULL;
    for (int pass = 1; !assembly; pass++)
        assembly = run_pass(job, pass == MAX_PASSES);
    return assembly;
}

const Assembly *assemble(Arena *arena, const AsmOptions *options, Files *files,
                         Diagnostics *diagnostics)
{
    AsmOptions *own = arena_copy(arena, options, sizeof *options);
    own->dialect = options->dialect ? options->dialect : &dialect_rmac;
    AsmJob job = {.arena = arena, .options = own, .files = files};
    const Assembly *assembly = run_job(&job);
    if (assembly->failed && options->suggests_dialect)
        dialect_suggest(arena, assembly, &job.diagnostics);
    VEC_EACH(const Diagnostic, diagnostic, job.diagnostics.list)
        diag_add(diagnostics, diagnostic);
    return assembly;
}

const Assembly *assemble_plan(Arena *arena, const Assembly *source, const Plan *plan)
{
    AsmJob job = {arena, source->options, source->files, source, plan, {0}, {0}};
    const Assembly *assembly = run_job(&job);
    return assembly->failed ? NULL : assembly;
}

Bytes assembly_output(Arena *arena, const Assembly *assembly)
{
    Bytes body = object_write(arena, &assembly->object, assembly->options->format), whole = {0};
    if (!assembly->header.count)
        return body;
    bytes_append(arena, &whole, assembly->header.at, assembly->header.count);
    bytes_append(arena, &whole, body.at, body.count);
    return whole;
}

bool assemble_valid_switches(const char *text)
{
    uint32_t switches = 0;
    return m68k_apply_switches(text, &switches);
}
