/* Code actions: add a hint, repair a hazard, or optimize a routine. */
#include <stdlib.h>
#include <string.h>

#include "lsp/features.h"
#include "lsp/rpc.h"

enum { USUAL_TRIPS = 10 };

static json_t *workspace_edit(const Unit *unit, uint32_t file, json_t *edit)
{
    return json_pack("{s{s[o]}}", "changes", json_string_value(unit->files[file].uri), edit);
}

static json_t *add_action(json_t *actions, const char *kind, const char *title, json_t *edit)
{
    json_t *action =
        json_pack("{so ss so*}", "title", unicode_string(title), "kind", kind, "edit", edit);
    json_array_append_new(actions, action);
    return action;
}

/* Puts a hint on a line of its own, above an instruction. Frees `hint`. */
static json_t *add_hint(json_t *actions, const Unit *unit, JagasSpan span, const char *kind,
                        const char *purpose, char *hint)
{
    const Lines *text = unit_lines(unit, span.file);
    LineView line = lines_at(text, span.line);
    int indent = 0;
    while (indent < (int)line.length && (line.at[indent] == ' ' || line.at[indent] == '\t'))
        indent++;
    char *title = format_string("%s (%s)", purpose, hint);
    char *comment = format_string("%.*s; jagas: %s%s", indent, line.at, hint, lines_ending(text));
    json_t *edit = json_pack("{so so}", "range", lines_range(text, span.line, 1, span.line, 1),
                             "newText", unicode_string(comment));
    json_t *action = add_action(actions, kind, title, workspace_edit(unit, span.file, edit));
    free(comment);
    free(title);
    free(hint);
    return action;
}

static void add_fixes(json_t *actions, const Request *request, const JagasProblem *problem)
{
    json_t *cause = json_pack("[o]", diagnostics_describe(request->unit, problem));
    Repair repair;
    if (repair_find(request, problem, &repair)) {
        json_t *action = add_action(actions, "quickfix", repair.title,
                                    workspace_edit(request->unit, repair.file, repair.edit));
        json_object_set(action, "diagnostics", cause);
        json_object_set_new(action, "isPreferred", json_true());
        free(repair.title);
    }
    json_t *action = add_hint(actions, request->unit, problem->written, "quickfix", "Silence it",
                              format_string("allow %s", problem->id));
    json_object_set_new(action, "diagnostics", cause);
}

static void add_advice(json_t *actions, const Request *request, JagasSpan span, const char *purpose,
                       char *hint)
{
    add_hint(actions, request->unit, span, "refactor", purpose, hint);
}

static void add_promises(json_t *actions, const Request *request,
                         const JagasInstruction *instruction)
{
    for (unsigned reg = 0; reg < BANK_SIZE; reg++) {
        if (!(instruction->unknown_pointer >> reg & 1))
            continue;
        char *name = unit_register_name(request->unit, instruction->written, reg);
        add_advice(actions, request, instruction->written, "Promise plain local RAM",
                   format_string("local %s", name));
        add_advice(actions, request, instruction->written, "Promise plain main RAM",
                   format_string("external %s", name));
        free(name);
    }
}

static void add_hints(json_t *actions, const Request *request, uint32_t index)
{
    const JagasInstruction *instruction = &request->survey->instructions.at[index];
    JagasSpan span = instruction->written;
    bool heads_loop = false;
    EACH(JagasLoop, loop, request->survey->loops) {
        if (loop->head != index || heads_loop)
            continue;
        heads_loop = true;
        uint32_t whole = (uint32_t)loop->cycles;
        add_advice(actions, request, span, "Hold this loop to its cycles",
                   format_string("budget %u", whole + (whole < loop->cycles)));
        if (!loop->trips)
            add_advice(actions, request, span, "Say how often it runs",
                       format_string("trips %d", USUAL_TRIPS));
    }
    EACH(JagasRoutine, routine, request->survey->routines)
        if (routine->first == index && !heads_loop)
            add_advice(actions, request, span, "Hold this routine to its cycles",
                       format_string("budget %u", routine->cycles));
    if (instruction->not_taken)
        add_advice(actions, request, span, "This jump is seldom taken", format_string("rarely"));
    add_promises(actions, request, instruction);
}

/* The first instruction on the line; or for a label or a comment, the one that follows. */
static uint32_t instruction_from(const Request *request)
{
    const JagasInstruction *instructions = request->survey->instructions.at;
    uint32_t best = JAGAS_NONE;
    for (uint32_t i = 0; i < request->survey->instructions.count; i++)
        if (request_holds(request, instructions[i].site) &&
            instructions[i].site.line >= request->line &&
            (best == JAGAS_NONE || instructions[i].site.line < instructions[best].site.line))
            best = i;
    return best;
}

static const JagasRoutine *routine_at(const Request *request)
{
    uint32_t index = instruction_from(request);
    EACH(JagasRoutine, routine, request->survey->routines)
        if (routine->first <= index && index < routine->end &&
            (index > routine->first || routine->site.line <= request->line))
            return routine;
    return NULL;
}

/* The optimizer is too slow to run at each move of the cursor, so this action is a command. */
static void add_optimize(json_t *actions, const Request *request, const JagasRoutine *routine)
{
    char *title = format_string("Optimize %s", routine->name ? routine->name : "this routine");
    json_t *command =
        json_pack("{so ss s[{s{ss} so}]}", "title", unicode_string(title), "command",
                  OPTIMIZE_COMMAND, "arguments", "textDocument", "uri", request->document->uri,
                  "position", lines_position(request->text, request->line, 1));
    json_object_set_new(add_action(actions, "refactor.rewrite", title, NULL), "command", command);
    free(title);
}

/* Whether an earlier problem has the same id at the same line. */
static bool is_repeat(const JagasSurvey *survey, const JagasProblem *problem)
{
    for (const JagasProblem *other = survey->problems.at; other < problem; other++)
        if (other->site.line == problem->site.line && other->site.file == problem->site.file &&
            strcmp(other->id, problem->id) == 0)
            return true;
    return false;
}

json_t *answer_code_actions(Request *request)
{
    const JagasSurvey *survey = request->survey;
    json_t *actions = json_array();
    EACH(JagasProblem, problem, survey->problems)
        if (problem->instruction != JAGAS_NONE && request_on_line(request, problem->site) &&
            !is_repeat(survey, problem))
            add_fixes(actions, request, problem);
    const JagasRoutine *routine = routine_at(request);
    if (!routine)
        return actions;
    add_optimize(actions, request, routine);
    uint32_t index = instruction_from(request);
    if (request_on_line(request, survey->instructions.at[index].written))
        add_hints(actions, request, index);
    return actions;
}

json_t *answer_optimize_routine(Request *request)
{
    const JagasRoutine *routine = routine_at(request);
    JagasFile result;
    request->failure =
        routine
            ? jagas_optimize_routine(request->unit->session, request->survey,
                                     (uint32_t)(routine - request->survey->routines.at), &result)
            : "there is no GPU or DSP routine here";
    if (request->failure)
        return NULL;
    uint32_t file = request->survey->instructions.at[routine->first].site.file;
    Lines after = lines_split(result.text, result.size);
    json_t *edit = lines_edit(unit_lines(request->unit, file), &after);
    rpc_request("workspace/applyEdit", json_pack("{ss so}", "label", "Optimize a routine", "edit",
                                                 workspace_edit(request->unit, file, edit)));
    free(after.lines);
    return NULL;
}
