#include "term/text.h"

#include <assert.h>
#include <string.h>

void text_begin_paint(const Text *text, Paint paint)
{
    static const char *const escapes[] = {
        [PAINT_PLAIN] = "",         [PAINT_BOLD] = "\033[1m",  [PAINT_DIM] = "\033[2m",
        [PAINT_STALL] = "\033[33m", [PAINT_GOOD] = "\033[32m",
    };
    if (text->colour)
        fputs(escapes[paint], text->out);
}

void text_end_paint(const Text *text)
{
    if (text->colour)
        fputs("\033[0m", text->out);
}

void text_paint(const Text *text, Paint paint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_begin_paint(text, paint);
    vfprintf(text->out, format, arguments);
    text_end_paint(text);
    va_end(arguments);
}

void text_heading(const Text *text, const char *heading)
{
    fputc('\n', text->out);
    text_paint(text, PAINT_BOLD, "%s", heading);
    fputc('\n', text->out);
}

void text_titles(const Text *text, const char *titles)
{
    text_paint(text, PAINT_DIM, "%s", titles);
    fputc('\n', text->out);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The later bytes of a UTF-8 character take no column. */
static bool takes_column(char c)
{
    return ((unsigned char)c & 0xC0) != 0x80;
}

static void put_safely(const Text *text, char c)
{
    fputc((unsigned char)c < ' ' || c == 0x7F ? '?' : c, text->out);
}

void text_wrap(const Text *text, unsigned first, unsigned rest, const char *words)
{
    fprintf(text->out, "%*s", (int)first, "");
    text_wrap_from(text, PAINT_PLAIN, first, rest, words);
}

void text_item(const Text *text, Paint paint, unsigned indent, const char *lead, const char *words)
{
    unsigned margin = indent + (unsigned)strlen(lead);
    fprintf(text->out, "%*s%s", (int)indent, "", lead);
    text_wrap_from(text, paint, margin, margin, words);
}

void text_wrap_from(const Text *text, Paint paint, size_t column, unsigned rest, const char *words)
{
    unsigned width = text->width;
    assert(rest < width);
    if (column >= width) {
        fprintf(text->out, "\n%*s", (int)rest, "");
        column = rest;
    }
    const Text painter = {text->out, text->colour && paint != PAINT_PLAIN, width};
    text_begin_paint(&painter, paint);
    for (bool starts = true; *(words += strspn(words, " \t")); starts = false) {
        size_t length = strcspn(words, " \t");
        if (length > width - (starts ? column : rest))
            length = width - (starts ? column : rest);
        if (!starts && column + 1 + length > width) {
            text_end_paint(&painter);
            fprintf(text->out, "\n%*s", (int)rest, "");
            text_begin_paint(&painter, paint);
            column = rest;
        } else if (!starts) {
            fputc(' ', text->out);
            column++;
        }
        for (column += length; length; length--)
            put_safely(text, *words++);
    }
    text_end_paint(&painter);
    fputc('\n', text->out);
}

static bool is_repeated_blank(const char *bytes, size_t at)
{
    return is_blank(bytes[at]) && (!at || is_blank(bytes[at - 1]));
}

static size_t columns_of(const char *bytes, size_t size)
{
    size_t columns = 0;
    for (size_t i = 0; i < size; i++)
        columns += takes_column(bytes[i]) && !is_repeated_blank(bytes, i);
    return columns;
}

size_t text_width(const char *words)
{
    return columns_of(words, strlen(words));
}

unsigned text_user(const Text *text, const char *bytes, size_t size, unsigned width)
{
    bool cut = columns_of(bytes, size) > width;
    unsigned room = cut ? width - 2 : width, used = 0;
    for (size_t i = 0; i < size; i++) {
        if (is_repeated_blank(bytes, i))
            continue;
        if (takes_column(bytes[i]) && used++ == room)
            break;
        put_safely(text, (char)(is_blank(bytes[i]) ? ' ' : bytes[i]));
    }
    if (cut)
        fputs("..", text->out);
    return cut ? width : used;
}

void text_column(const Text *text, const char *words, unsigned width)
{
    unsigned used = text_user(text, words, strlen(words), width);
    fprintf(text->out, "%*s", (int)(width - used), "");
}

const char *text_number(Arena *arena, double cycles)
{
    return arena_printf(arena, cycles == (double)(uint64_t)cycles ? "%.0f" : "%.1f", cycles);
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
