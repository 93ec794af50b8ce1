#include "source/macro.h"

#include <string.h>

static void append_text(Arena *arena, Bytes *out, const char *text)
{
    bytes_append(arena, out, text, strlen(text));
}

/* Macro calls are too frequent for printf. */
static void append_number(Arena *arena, Bytes *out, const char *prefix, uint32_t number,
                          uint32_t base)
{
    char digits[10];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789ABCDEF"[number % base];
    } while (number /= base);
    append_text(arena, out, prefix);
    bytes_append(arena, out, digits + first, sizeof digits - first);
}

/* rmac decodes a string argument and scans it again, so a doubled backslash becomes a single one.
 */
static void append_string(Arena *arena, Bytes *out, const char *at, const char *end)
{
    VEC_PUSH(arena, *out, '"');
    while (at < end) {
        char c = *at++;
        if (c == '\\' && *at == '\\' && at + 1 < end && at[1] != '\\' && at[1] != '"') {
            at++;
        } else if (c == '\\' || c == '"') {
            VEC_PUSH(arena, *out, '\\');
            if (c == '\\')
                c = *at++;
        }
        VEC_PUSH(arena, *out, (uint8_t)c);
    }
    VEC_PUSH(arena, *out, '"');
}

void macro_add_token(Arena *arena, MacroCall *call, const char *line, const Token *token,
                     const char *register_name)
{
    const char *text = line + token->start;
    Bytes *out = &call->text;
    if (token->kind == TOKEN_REGISTER) {
        append_text(arena, out, register_name);
    } else if (token->kind == TOKEN_NUMBER) {
        append_number(arena, out, "$", (uint32_t)token->number, 16);
    } else if (token->kind == TOKEN_STRING) {
        append_string(arena, out, text + 1, text + token->length - 1);
    } else if (token->kind == TOKEN_SIZE) {
        VEC_PUSH(arena, *out, '.');
        VEC_PUSH(arena, *out, token->detail);
    } else {
        bytes_append(arena, out, text, token->length);
        if (token->kind >= TOKEN_DEFINED && token->kind <= TOKEN_STREQ)
            VEC_PUSH(arena, *out, ' ');
    }
}

void macro_end_argument(Arena *arena, MacroCall *call)
{
    VEC_PUSH(arena, call->ends, call->text.count);
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\f';
}

static bool is_name_character(char c)
{
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '?' || c == '$';
}

/* Reads 1, name or {name} into an argument's index. Returns what follows, or NULL. */
static const char *take_parameter(Names *names, const Macro *macro, const char *at, const char *end,
                                  uint32_t *index)
{
    if (*at >= '0' && *at <= '9') {
        *index = *at == '0' ? 9 : (uint32_t)(*at - '1');
        return at + 1;
    }
    bool braced = *at == '{';
    const char *first = at++ + braced;
    while (at < end && (braced ? *at != '}' : is_name_character(*at)))
        at++;
    if (braced && at == end)
        return NULL;
    const Name *name = names_intern(names, first, (size_t)(at - first));
    for (*index = 0; *index < macro->parameters.count; ++*index)
        if (macro->parameters.at[*index] == name)
            return at + braced;
    return NULL;
}

static const char *expand_argument(Names *names, const MacroCall *call, const char *at,
                                   const char *end, Bytes *out)
{
    bool asks_presence = *at == '?';
    uint32_t index = 0;
    if (asks_presence && ++at == end)
        return NULL;
    at = take_parameter(names, call->macro, at, end, &index);
    bool given = at && index < call->ends.count;
    uint32_t first = given && index ? call->ends.at[index - 1] : 0;
    uint32_t length = given ? call->ends.at[index] - first : 0;
    if (asks_presence)
        VEC_PUSH(names->arena, *out, length ? '1' : '0');
    else if (length)
        bytes_append(names->arena, out, call->text.at + first, length);
    return at;
}

/* `at` is just past the backslash. Returns what follows the escape, or NULL. */
static const char *expand_escape(Names *names, const MacroCall *call, const char *at,
                                 const char *end, Bytes *out)
{
    if (at == end)
        return NULL;
    if (*at == '\\')
        VEC_PUSH(names->arena, *out, '\\');
    else if (*at == '#')
        append_number(names->arena, out, "", call->ends.count, 10);
    else if (*at == '~')
        append_number(names->arena, out, call->marks_unique ? "MX" : "M", call->serial, 10);
    else if (*at == '!')
        bytes_append(names->arena, out, (char[]){'.', call->size}, call->size ? 2 : 0);
    else
        return expand_argument(names, call, at, end, out);
    return at + 1;
}

/* Follows the quotes of a line as it grows. */
typedef struct Quoting {
    uint32_t checked;
    uint8_t quote; /* the open one, or 0 */
} Quoting;

static bool ends_in_string(Quoting *quoting, const Bytes *text)
{
    for (; quoting->checked < text->count; quoting->checked++) {
        uint8_t c = text->at[quoting->checked];
        if (quoting->quote && c == '\\')
            quoting->checked++;
        else if (c == quoting->quote)
            quoting->quote = 0;
        else if (!quoting->quote && (c == '"' || c == '\''))
            quoting->quote = c;
    }
    return quoting->quote != 0;
}

static const char *skip_goto_label(const char *at, const char *end)
{
    if (at == end || *at != ':')
        return at;
    while (at < end && !is_space(*at))
        at++;
    return at < end ? at + 1 : at;
}

const char *macro_expand(Names *names, const MacroCall *call, const Line *line, Bytes *out)
{
    const char *end = line->text + line->length;
    const char *at = skip_goto_label(line->text, end), *copied = at, *fault = NULL;
    Quoting quoting = {0};
    out->count = 0;
    for (bool comment = at < end && *at == '*'; at < end && !comment;) {
        if (*at != '\\' && *at != ';' && (*at != '/' || at + 1 == end || at[1] != '/')) {
            at++;
            continue;
        }
        bytes_append(names->arena, out, copied, (size_t)(at - copied));
        copied = at;
        if (out->count > MAX_LINE_BYTES)
            return NULL;
        if (*at++ != '\\') {
            comment = !ends_in_string(&quoting, out);
            continue;
        }
        const char *next = expand_escape(names, call, at, end, out);
        if (!next) {
            fault = at - 1;
            break;
        }
        at = copied = next;
    }
    bytes_append(names->arena, out, copied, (size_t)(end - copied));
    return fault;
}

bool macro_expand_repeat(Arena *arena, const char *prefix, uint32_t serial, const Line *line,
                         Bytes *out)
{
    const char *end = line->text + line->length, *copied = line->text;
    out->count = 0;
    for (const char *at = copied; (at = memchr(at, '\\', (size_t)(end - at))) && ++at < end;) {
        if (*at != '~')
            continue;
        bytes_append(arena, out, copied, (size_t)(at - 1 - copied));
        append_number(arena, out, prefix, serial, 10);
        copied = at + 1;
    }
    if (copied == line->text)
        return false;
    bytes_append(arena, out, copied, (size_t)(end - copied));
    return true;
}

uint32_t macro_find_label(const Macro *macro, const Name *label)
{
    uint32_t index = 0, length = label->length + 1;
    for (; index < macro->body.count; index++) {
        const Line *line = &macro->body.lines[index];
        if (line->length >= length && line->text[0] == ':' &&
            (line->length == length || is_space(line->text[length])) &&
            memcmp(line->text + 1, label->text, label->length) == 0)
            break;
    }
    return index;
}
