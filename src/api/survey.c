/* jagas_survey and jagas_lint: a survey's files, places and problems. */
#include <string.h>

#include "api/surveyor.h"
#include "lint/findings.h"

_Static_assert((int)JAGAS_WARNING == SEVERITY_WARNING && (int)JAGAS_ERROR == SEVERITY_ERROR,
               "severities are passed on as they are");

uint32_t survey_file(Surveyor *surveyor, const char *path)
{
    const JagasFile *files = surveyor->survey.files.at;
    uint32_t count = surveyor->survey.files.count;
    for (uint32_t i = 0; path && i < count; i++) {
        uint32_t file = (surveyor->last_file + i) % count;
        if (files[file].path == path || strcmp(files[file].path, path) == 0)
            return surveyor->last_file = file;
    }
    return JAGAS_NONE;
}

JagasSpan survey_span(Surveyor *surveyor, const Location *where)
{
    if (!where)
        return (JagasSpan){.file = JAGAS_NONE};
    return (JagasSpan){survey_file(surveyor, where->file), where->line, where->column, 0};
}

/* A call's own column is 1. The name of the macro is the better place. */
static uint32_t column_of_call(const Location *call, const char *macro)
{
    size_t length = strlen(macro);
    for (uint32_t at = 0; at + length <= call->length; at++)
        if (memcmp(call->text + at, macro, length) == 0)
            return at + 1;
    return call->column;
}

JagasSpan survey_site(Surveyor *surveyor, const Location *where)
{
    const Location *body = NULL;
    for (const Location *at = where; at && at->via != VIA_INCLUDE; at = at->parent)
        body = at->via == VIA_MACRO ? at : body;
    JagasSpan span = survey_span(surveyor, body ? body->parent : where);
    if (body)
        span.column = column_of_call(body->parent, body->macro);
    return span;
}

static void survey_files(Surveyor *surveyor)
{
    const Files *read = surveyor->driver->files;
    JagasFile *file = SURVEY_LIST(surveyor, files, JagasFile, read->list.count);
    VEC_EACH(const SourceFile *, source, read->list)
        *file++ = (JagasFile){(*source)->path, (*source)->bytes, (*source)->size};
}

static JagasProblem problem_of(Surveyor *surveyor, const Diagnostic *diagnostic)
{
    const Location *outermost = &diagnostic->where;
    while (outermost->parent)
        outermost = outermost->parent;
    return (JagasProblem){.id = diagnostic->id,
                          .message = diagnostic->message,
                          .fix = diagnostic->fix,
                          .severity = (JagasSeverity)diagnostic->severity,
                          .possible = diagnostic->possible,
                          .written = survey_span(surveyor, &diagnostic->where),
                          .site = survey_site(surveyor, &diagnostic->where),
                          .include = survey_span(surveyor, outermost),
                          .related = survey_site(surveyor, &diagnostic->related),
                          .related_message = diagnostic->related_message,
                          .instruction = JAGAS_NONE,
                          .related_instruction = JAGAS_NONE};
}

static void survey_problems(Surveyor *surveyor, Findings findings)
{
    const Driver *driver = surveyor->driver;
    JagasProblem *first = SURVEY_LIST(surveyor, problems, JagasProblem,
                                      driver->diagnostics->list.count + findings.count);
    JagasProblem *problem = first;
    VEC_EACH(const Diagnostic, diagnostic, driver->diagnostics->list)
        *problem++ = problem_of(surveyor, diagnostic);
    VEC_EACH(const Finding, finding, findings) {
        if (finding->certainty == UNCONFIRMED)
            continue;
        *problem = problem_of(surveyor, &finding->diagnostic);
        problem->instruction = cycles_index_of(surveyor->cycles, finding->item);
        problem->related_instruction = cycles_index_of(surveyor->cycles, finding->related);
        problem++;
    }
    surveyor->survey.problems.count = (uint32_t)(problem - first);
}

static void make_survey(JagasSession *session, void *result)
{
    Driver *driver = &session->driver;
    Surveyor *surveyor = ARENA_NEW(driver->arena, Surveyor, 1);
    surveyor->driver = driver;
    survey_files(surveyor);
    if (driver->source)
        survey_names(surveyor);
    survey_problems(surveyor, (Findings){0});
    *(const JagasSurvey **)result = &surveyor->survey;
}

const JagasSurvey *jagas_survey(JagasSession *session)
{
    static const JagasProblem no_memory = {.id = "out-of-memory",
                                           .message = "out of memory",
                                           .severity = JAGAS_ERROR,
                                           .written.file = JAGAS_NONE,
                                           .site.file = JAGAS_NONE,
                                           .include.file = JAGAS_NONE,
                                           .related.file = JAGAS_NONE,
                                           .instruction = JAGAS_NONE,
                                           .related_instruction = JAGAS_NONE};
    static const JagasSurvey exhausted = {.problems = {&no_memory, 1}};
    const JagasSurvey *survey = &exhausted;
    session->driver.assembler.lint_follows = true;
    session->driver.assembler.record_lines = true;
    session->driver.assembler.quiet = false;
    session->driver.assembler.keep_going = true;
    session->driver.assembler.listing = false;
    jagas_assemble(session);
    session_guard(session, make_survey, &survey);
    return survey;
}

static void lint(JagasSession *session, void *context)
{
    Surveyor *surveyor = context, whole = *surveyor;
    const Assembly *source = session->driver.source;
    if (surveyor->cycles || !source || !source->program)
        return;
    survey_timing(&whole);
    survey_problems(&whole, findings_collect(&session->arena, whole.cycles, NULL));
    *surveyor = whole; /* only now, so that want of memory leaves it as it was */
}

void jagas_lint(JagasSession *session, const JagasSurvey *survey)
{
    session_guard(session, lint, (JagasSurvey *)survey);
}
