/* Repairs a hazard by trial: changes the text, and asks the lint again. A change inserts a guard or
 * nops, or takes a store out of a delay slot. None alters a register or a flag, so the code still
 * means what it did. */
#include <stdlib.h>
#include <string.h>

#include "lsp/features.h"

enum {
    MOST_NOPS = 4,
    CALL_LENGTH = 4, /* the instructions over which a return address may be counted from move pc */
};

typedef struct Attempt {
    const Request *request;
    const JagasProblem *problem;
    JagasSpan place;   /* the insertion goes in front of it */
    bool behind;       /* or else on a line below */
    JagasSpan vacated; /* if it has a length: a later instruction, which becomes a nop */
    Repair *repair;
} Attempt;

/* Blanks that reach as far as the first bytes of a line. */
static void print_indent(FILE *out, LineView line, uint32_t bytes)
{
    bool tabbed = memchr(line.at, '\t', bytes) != NULL;
    for (uint32_t i = 0; i < bytes; i++)
        if (!tabbed || line.at[i] == '\t')
            fputc(tabbed ? '\t' : ' ', out);
}

/* A label stays in front of the insertion, so that jumps to it meet that too. */
static void print_changed(FILE *out, const Attempt *trial, const char *statement, int count)
{
    const JagasFile *file = &trial->request->survey->files.at[trial->place.file];
    const Lines *text = unit_lines(trial->request->unit, trial->place.file);
    LineView line = lines_at(text, trial->place.line);
    uint32_t lead = trial->place.column - 1;
    const char *rest = line.at + (trial->behind ? line.length : lead);
    fwrite(file->text, 1, (size_t)(rest - file->text), out);
    for (int i = 0; i < count; i++) {
        if (!trial->behind)
            fprintf(out, "%s%s", lead ? "" : "\t", statement);
        fputs(lines_ending(text), out);
        print_indent(out, line, lead);
        if (trial->behind)
            fprintf(out, "%s%s", lead ? "" : "\t", statement);
    }
    if (trial->vacated.length) {
        const char *code = lines_at(text, trial->vacated.line).at + trial->vacated.column - 1;
        fwrite(rest, 1, (size_t)(code - rest), out);
        fputs("nop", out);
        rest = code + trial->vacated.length;
    }
    fwrite(rest, 1, (size_t)(file->text + file->size - rest), out);
}

static uint32_t count_problems(const JagasSurvey *survey, const char *id)
{
    uint32_t count = 0;
    EACH(JagasProblem, problem, survey->problems)
        count += strcmp(problem->id, id) == 0;
    return count;
}

static bool improves(const JagasSurvey *before, const JagasSurvey *after, const char *id)
{
    EACH(JagasProblem, problem, after->problems)
        if (problem->severity != JAGAS_NOTE &&
            count_problems(after, problem->id) > count_problems(before, problem->id))
            return false;
    return count_problems(after, id) < count_problems(before, id);
}

static bool succeeds(const Attempt *trial, const Buffer *changed)
{
    const Unit *unit = trial->request->unit;
    Document stand_in = {.next = trial->request->workspace->documents,
                         .uri = trial->request->document->uri,
                         .path = unit->files[trial->place.file].path,
                         .text = json_stringn_nocheck(changed->text, changed->size)};
    Unit *other = unit_new(unit->command);
    unit_survey(other, &stand_in);
    jagas_lint(other->session, other->survey);
    bool better = improves(unit->survey, other->survey, trial->problem->id);
    unit_free(other);
    json_decref(stand_in.text);
    return better;
}

static char *title_of(const Attempt *trial, const char *statement, int count)
{
    if (trial->vacated.length)
        return format_string("Fix it: move it before the jump");
    if (count > 1)
        return format_string("Fix it: insert %d nops", count);
    char *title = format_string("Fix it: insert %s", statement), *tab = strchr(title, '\t');
    if (tab)
        *tab = ' ';
    return title;
}

/* On success, replaces what the repair holds. */
static bool attempt(const Attempt *trial, const char *statement, int count)
{
    Buffer changed;
    print_changed(buffer_open(&changed), trial, statement, count);
    buffer_close(&changed);
    bool works = succeeds(trial, &changed);
    if (works) {
        Repair *repair = trial->repair;
        Lines after = lines_split(changed.text, changed.size);
        free(repair->title);
        json_decref(repair->edit);
        repair->title = title_of(trial, statement, count);
        repair->edit = lines_edit(unit_lines(trial->request->unit, repair->file), &after);
        free(after.lines);
    }
    free(changed.text);
    return works;
}

/* A move of a register to itself waits until the earlier instruction has written it. */
static bool attempt_guard(const Attempt *trial, const JagasInstruction *earlier)
{
    unsigned reg = 0;
    while (reg < BANK_SIZE && !(earlier->writes >> reg & 1))
        reg++;
    if (reg == BANK_SIZE)
        return false;
    char *name = unit_register_name(trial->request->unit, earlier->written, reg);
    char *guard = format_string("move\t%s,%s", name, name);
    free(name);
    bool works = attempt(trial, guard, 1);
    free(guard);
    return works;
}

/* From the cheapest on. Where no nops help, the first trial of several shows that. */
static bool attempt_waits(const Attempt *trial, const JagasInstruction *earlier)
{
    if (attempt(trial, "nop", 1) || attempt_guard(trial, earlier))
        return true;
    if (!attempt(trial, "nop", MOST_NOPS))
        return false;
    for (int count = 2; count < MOST_NOPS && !attempt(trial, "nop", count);)
        count++;
    return true;
}

/* Unless the store has a label of its own, or a name changes its meaning between the two. */
static bool attempt_hoist(Attempt *trial, JagasSpan store)
{
    if (!store.length || store.file != trial->place.file || store.line <= trial->place.line)
        return false;
    EACH(JagasUse, use, trial->request->survey->uses)
        if (use->defines && use->span.file == store.file && use->span.line > trial->place.line &&
            use->span.line <= store.line)
            return false;
    LineView line = lines_at(unit_lines(trial->request->unit, store.file), store.line);
    char *code = copy_bytes(line.at + store.column - 1, store.length);
    trial->vacated = store;
    bool works = attempt(trial, code, 1);
    free(code);
    return works;
}

/* Whether a line holds nothing before a column but blanks and a label: no `.iif`, say. */
static bool starts_statement(const Unit *unit, JagasSpan span)
{
    LineView line = lines_at(unit_lines(unit, span.file), span.line);
    return span.column <= line.length && !memchr(line.at, ',', span.column - 1) && *line.at != '!';
}

static bool follows_move_pc(const JagasSurvey *survey, uint32_t index)
{
    for (uint32_t back = 1; back <= CALL_LENGTH && back <= index; back++)
        if (survey->instructions.at[index - back].reads_pc)
            return true;
    return false;
}

bool repair_find(const Request *request, const JagasProblem *problem, Repair *repair)
{
    const JagasInstruction *instructions = request->survey->instructions.at;
    const JagasInstruction *faulty = &instructions[problem->instruction];
    bool lacks_slot = strcmp(problem->id, "slot-missing") == 0;
    bool misplaced = faulty->in_slot && !faulty->fits_slot;
    /* What belongs in a delay slot is not pushed out of it. */
    uint32_t index = problem->instruction - (faulty->in_slot && !misplaced);
    Attempt trial = {request, problem, instructions[index].written, lacks_slot, .repair = repair};
    *repair = (Repair){.file = trial.place.file};
    if (!starts_statement(request->unit, trial.place))
        return false;
    if (lacks_slot || misplaced)
        return attempt(&trial, "nop", 1);
    if (follows_move_pc(request->survey, index))
        return false;
    if (strcmp(problem->id, "slot-indexed-irq") == 0)
        return starts_statement(request->unit, faulty->written) &&
               attempt_hoist(&trial, faulty->written);
    return problem->related_instruction != JAGAS_NONE &&
           attempt_waits(&trial, &instructions[problem->related_instruction]);
}
