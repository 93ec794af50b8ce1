/* Prints diagnostics in the form that editors parse, with the source line and how it was reached.
 */
#include "base/diag.h"

#include <string.h>

enum {
    EXCERPT_WIDTH = 160, /* longer lines are cut around the caret */
    CHAIN_ENDS = 5,      /* links printed at each end of a long chain of includes and macros */
};

const char *diag_severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

static const char *paint(const Diagnostics *diagnostics, const char *escape)
{
    return diagnostics->colour ? escape : "";
}

/* Source text may hold anything, and a terminal obeys control characters. */
static void print_text(FILE *stream, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        fputc((c < ' ' && c != '\t') || c == 0x7F ? '?' : c, stream);
    }
}

static void print_heading(const Diagnostics *diagnostics, Severity severity, const Location *where)
{
    static const char *const colours[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
    FILE *stream = diagnostics->stream;
    fputs(paint(diagnostics, "\033[1m"), stream);
    if (where->file) {
        print_text(stream, where->file, strlen(where->file));
        fprintf(stream, ":%u:%u: ", (unsigned)where->line, (unsigned)where->column);
    } else {
        fputs("jagas: ", stream);
    }
    fprintf(stream, "%s%s:%s ", paint(diagnostics, colours[severity]), diag_severity_name(severity),
            paint(diagnostics, "\033[0m"));
}

static void print_excerpt(const Diagnostics *diagnostics, const Location *where)
{
    if (!where->file || !where->text)
        return;
    FILE *stream = diagnostics->stream;
    uint32_t caret = where->column ? where->column - 1 : 0;
    if (caret > where->length)
        caret = where->length;
    uint32_t first = caret > EXCERPT_WIDTH ? caret - EXCERPT_WIDTH / 2 : 0;
    uint32_t length = where->length - first;
    print_text(stream, where->text + first,
               length > 2 * EXCERPT_WIDTH ? 2 * EXCERPT_WIDTH : length);
    fputc('\n', stream);
    for (uint32_t i = first; i < caret; i++) {
        unsigned char c = (unsigned char)where->text[i];
        if ((c & 0xC0) != 0x80) /* the later bytes of a UTF-8 character take no column */
            fputc(c == '\t' ? '\t' : ' ', stream);
    }
    fprintf(stream, "%s^%s\n", paint(diagnostics, "\033[1;32m"), paint(diagnostics, "\033[0m"));
}

static void print_link(const Diagnostics *diagnostics, const Location *inner)
{
    print_heading(diagnostics, SEVERITY_NOTE, inner->parent);
    if (inner->via == VIA_MACRO)
        fprintf(diagnostics->stream, "in macro '%s', called here\n", inner->macro);
    else
        fputs(inner->via == VIA_REPEAT ? "repeated here\n" : "included here\n",
              diagnostics->stream);
}

static void print_chain(const Diagnostics *diagnostics, const Location *where)
{
    unsigned links = 0, index = 0;
    for (const Location *link = where; link->parent; link = link->parent)
        links++;
    for (const Location *link = where; link->parent; link = link->parent, index++) {
        if (index < CHAIN_ENDS || links - index <= CHAIN_ENDS)
            print_link(diagnostics, link);
        else if (index == CHAIN_ENDS)
            fprintf(diagnostics->stream, "  (%u more levels)\n", links - 2 * CHAIN_ENDS);
    }
}

static void print_diagnostic(const Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    FILE *stream = diagnostics->stream;
    print_heading(diagnostics, diagnostic->severity, &diagnostic->where);
    print_text(stream, diagnostic->message, strlen(diagnostic->message));
    fprintf(stream, " [%s]\n", diagnostic->id);
    print_excerpt(diagnostics, &diagnostic->where);
    print_chain(diagnostics, &diagnostic->where);
    if (diagnostic->related.file) {
        print_heading(diagnostics, SEVERITY_NOTE, &diagnostic->related);
        fprintf(stream, "%s\n", diagnostic->related_message);
        print_excerpt(diagnostics, &diagnostic->related);
    }
    if (diagnostic->fix)
        fprintf(stream, "  fix: %s\n", diagnostic->fix);
}

void diag_add(Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    diagnostics->errors += diagnostic->severity == SEVERITY_ERROR;
    diagnostics->warnings += diagnostic->severity == SEVERITY_WARNING;
    VEC_PUSH(diagnostics->arena, diagnostics->list, *diagnostic);
    if (diagnostics->stream)
        print_diagnostic(diagnostics, diagnostic);
}

void diag_report(Diagnostics *diagnostics, Severity severity, const char *id, const Location *where,
                 const char *format, ...)
{
    Diagnostic diagnostic = {.id = id, .severity = severity};
    if (where)
        diagnostic.where = *where;
    va_list arguments;
    va_start(arguments, format);
    diagnostic.message = arena_vprintf(diagnostics->arena, format, arguments);
    va_end(arguments);
    diag_add(diagnostics, &diagnostic);
}
