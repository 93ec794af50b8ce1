/* A session's life: it binds the driver to a host, and catches the jump that want of memory makes.
 */
#include "api/session.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "driver/invocation.h"

static_assert((int)JAGAS_FAILED == STATUS_BAD_INPUT && (int)JAGAS_BAD_USAGE == STATUS_BAD_USAGE,
              "the driver's statuses are passed on as they are");

static void report_no_memory(FILE *stream)
{
    if (stream)
        fputs("jagas: error: out of memory [out-of-memory]\n", stream);
}

bool session_guard(JagasSession *session, void (*work)(JagasSession *session, void *context),
                   void *context)
{
    if (session->exhausted)
        return false;
    jmp_buf exhausted, *outer = session->heap.exhausted;
    session->heap.exhausted = &exhausted;
    if (setjmp(exhausted)) {
        session->exhausted = true;
        session->status = JAGAS_FAILED;
        report_no_memory(session->driver.err);
    } else {
        work(session, context);
    }
    session->heap.exhausted = outer;
    return !session->exhausted;
}

static const char *process_environment(void *context, const char *name)
{
    (void)context;
    return getenv(name);
}

JagasHost jagas_process_host(void)
{
    return (JagasHost){
        .environment = process_environment, .in = stdin, .out = stdout, .err = stderr};
}

static bool wants_colour(const Driver *driver, FILE *stream)
{
    const char *refusal = driver_environment(driver, "NO_COLOR");
    const char *terminal = driver_environment(driver, "TERM");
    return stream && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           system_is_terminal(stream);
}

typedef struct CommandLine {
    int count;
    const char *const *words;
} CommandLine;

static void parse(JagasSession *session, void *context)
{
    const CommandLine *line = context;
    const char **words = ARENA_NEW(&session->arena, const char *, line->count);
    for (int i = 0; i < line->count; i++)
        words[i] = arena_string(&session->arena, line->words[i], strlen(line->words[i]));
    session->status = (JagasStatus)arguments_parse(&session->driver, line->count, words);
}

JagasSession *jagas_open(const JagasHost *host, int argc, const char *const *argv)
{
    JagasSession *session = calloc(1, sizeof *session);
    if (!session) {
        report_no_memory(host->err);
        return NULL;
    }
    Arena *arena = &session->arena;
    session->heap.limit = host->memory_limit;
    arena->heap = &session->heap;
    session->files = (Files){.arena = arena,
                             .input = host->in,
                             .memory_only = host->no_disk,
                             .overlay = host->read,
                             .context = host->context};
    Driver *driver = &session->driver;
    *driver = (Driver){.arena = arena,
                       .out = host->out,
                       .err = host->err,
                       .diagnostics = &session->diagnostics,
                       .files = &session->files,
                       .bus = bus_quiet,
                       .host = {host->context, host->environment, host->write}};
    driver->colour = wants_colour(driver, host->out);
    session->diagnostics = (Diagnostics){
        .arena = arena, .stream = host->err, .colour = wants_colour(driver, host->err)};
    session_guard(session, parse, &(CommandLine){argc, argv});
    return session;
}

static void run(JagasSession *session, void *context)
{
    (void)context;
    session->status = (JagasStatus)run_invocation(&session->driver);
}

static void assemble_only(JagasSession *session, void *context)
{
    (void)context;
    session->driver.assembler.record_program = true;
    run_assembler(&session->driver);
    session->status = session->driver.source->failed ? JAGAS_FAILED : JAGAS_OK;
}

static JagasStatus start(JagasSession *session, void (*work)(JagasSession *, void *))
{
    if (!session->started && session->status == JAGAS_OK)
        session_guard(session, work, NULL);
    session->started = true;
    return session->status;
}

JagasStatus jagas_run(JagasSession *session)
{
    return session->driver.out ? start(session, run) : JAGAS_BAD_USAGE;
}

JagasStatus jagas_assemble(JagasSession *session)
{
    return start(session, assemble_only);
}

void jagas_close(JagasSession *session)
{
    if (!session)
        return;
    files_close(&session->files);
    heap_free(&session->heap);
    free(session);
}

JagasStatus jagas_main(const JagasHost *host, int argc, const char *const *argv)
{
    JagasSession *session = jagas_open(host, argc, argv);
    JagasStatus status = session ? jagas_run(session) : JAGAS_FAILED;
    jagas_close(session);
    return status;
}
