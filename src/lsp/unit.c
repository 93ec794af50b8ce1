#include "lsp/unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lsp/paths.h"

static const char *directory_of(const Unit *unit)
{
    return json_string_value(json_object_get(unit->command, "directory"));
}

Unit *unit_new(json_t *command)
{
    Unit *unit = allocate(1, sizeof(Unit));
    *unit = (Unit){.command = json_incref(command), .stale = true};
    return unit;
}

static void forget_survey(Unit *unit)
{
    if (!unit->session)
        return;
    for (uint32_t i = 0; i < unit->survey->files.count; i++) {
        free(unit->files[i].path);
        json_decref(unit->files[i].uri);
        free(unit->files[i].text.lines);
    }
    free(unit->files);
    jagas_close(unit->session);
}

void unit_free(Unit *unit)
{
    forget_survey(unit);
    json_decref(unit->command);
    free(unit);
}

static const char *read_document(void *context, const char *name, size_t *size)
{
    const Unit *unit = context;
    char *path = path_resolve(directory_of(unit), name);
    const Document *document = documents_at(unit->documents, path);
    free(path);
    if (!document)
        return NULL;
    *size = json_string_length(document->text);
    return json_string_value(document->text);
}

static void name_file(Unit *unit, uint32_t index)
{
    UnitFile *file = &unit->files[index];
    char *path = path_resolve(directory_of(unit), unit->survey->files.at[index].path);
    const Document *document = documents_at(unit->documents, path);
    char *uri = path_to_uri(path);
    file->uri = json_string(document ? document->uri : uri);
    file->path = format_string("%s", document ? document->path : path);
    file->first = unit_file(unit, file->path);
    free(uri);
    free(path);
}

void unit_survey(Unit *unit, Document *documents)
{
    forget_survey(unit);
    const json_t *arguments = json_object_get(unit->command, "arguments");
    size_t count = json_array_size(arguments);
    const char **words = allocate(count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = json_string_value(json_array_get(arguments, i));

    /* The folder of an unsaved file may not exist. Its includes are then found nowhere. */
    if (chdir(directory_of(unit)) != 0 && chdir("/") != 0)
        perror("jagas-lsp");
    unit->documents = documents;
    JagasHost host = {
        .context = unit, .read = read_document, .environment = jagas_process_host().environment};
    unit->session = checked(jagas_open(&host, (int)count, words));
    unit->survey = jagas_survey(unit->session);
    unit->stale = false;
    free(words);

    unit->files = allocate(unit->survey->files.count, sizeof(UnitFile));
    for (uint32_t i = 0; i < unit->survey->files.count; i++)
        name_file(unit, i);
}

uint32_t unit_file(const Unit *unit, const char *path)
{
    for (uint32_t i = 0; unit->session && i < unit->survey->files.count; i++)
        if (strcmp(unit->files[i].path, path) == 0)
            return i;
    return JAGAS_NONE;
}

const Lines *unit_lines(const Unit *unit, uint32_t file)
{
    Lines *text = &unit->files[file].text;
    if (!text->lines)
        *text = lines_split(unit->survey->files.at[file].text, unit->survey->files.at[file].size);
    return text;
}

json_t *unit_range(const Unit *unit, JagasSpan span)
{
    const Lines *text = unit_lines(unit, span.file);
    LineView line = lines_at(text, span.line);
    uint32_t end = span.column + span.length;
    if (!span.length)
        for (end++; end <= line.length && !strchr(" \t,;()", line.at[end - 1]);)
            end++;
    return lines_range(text, span.line, span.column, span.line, end);
}

json_t *unit_location(const Unit *unit, JagasSpan span)
{
    return json_pack("{sO so}", "uri", unit->files[span.file].uri, "range", unit_range(unit, span));
}

char *unit_register_name(const Unit *unit, JagasSpan span, unsigned reg)
{
    EACH(JagasUse, use, unit->survey->uses) {
        const JagasSymbol *symbol = &unit->survey->symbols.at[use->symbol];
        if (use->span.line == span.line && use->span.file == span.file &&
            symbol->kind == JAGAS_REGISTER && symbol->value == reg)
            return format_string("%s", symbol->name);
    }
    return format_string("r%u", reg);
}
