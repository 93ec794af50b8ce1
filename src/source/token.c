#include "source/token.h"

#include <string.h>

#include "base/system.h"

uint64_t token_digits(const char *text, size_t length, unsigned base)
{
    uint64_t number = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned c = (unsigned char)text[i];
        number = number * base + (c <= '9' ? c - '0' : (c | ' ') - 'a' + 10);
    }
    return number;
}

int token_query_kind(const char *word)
{
    static const struct {
        const char *word;
        int kind;
    } queries[] = {
        {"defined", TOKEN_DEFINED},   {"referenced", TOKEN_REFERENCED},
        {"macdef", TOKEN_MACDEF},     {"streq", TOKEN_STREQ},
        {"filesize", TOKEN_FILESIZE}, {"abscount", TOKEN_ABSCOUNT},
        {"date", TOKEN_DATE},         {"time", TOKEN_TIME},
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        if (text_equal_folded(word, queries[i].word))
            return queries[i].kind;
    return TOKEN_BAD;
}

/* Takes one character of a string. As in rmac, an unknown escape stays as it is written, except
 * that \{ and \! lose their second character. */
static uint8_t take_character(const char **cursor)
{
    static const char letters[] = "enbtrf\"'\\{!";
    static const char meanings[] = "\033\n\b\t\r\f\"'\\\\\\";
    char c = *(*cursor)++;
    const char *letter = c == '\\' && **cursor ? strchr(letters, **cursor) : NULL;
    if (!letter)
        return (uint8_t)c;
    ++*cursor;
    return (uint8_t)meanings[letter - letters];
}

void token_decode_string(Arena *arena, Bytes *out, const char *line, const Token *token)
{
    const char *end = line + token->start + token->length - 1;
    for (const char *at = line + token->start + 1; at < end;)
        VEC_PUSH(arena, *out, take_character(&at));
}

uint32_t token_string_value(const char *line, const Token *token)
{
    const char *end = line + token->start + token->length - 1;
    uint32_t value = 0;
    for (const char *at = line + token->start + 1; at < end;)
        value = value << 8 | take_character(&at);
    return value;
}

const char *token_describe(Arena *arena, const char *line, const Token *token)
{
    enum { LONGEST_QUOTE = 40 };
    if (token->kind == TOKEN_END)
        return "the end of the line";
    const char *text = line + token->start;
    unsigned first = (unsigned char)*text;
    if (first < ' ' || first > '~')
        return arena_printf(arena, "the byte $%02X", first);
    if (token->kind == TOKEN_BAD && (first == '"' || first == '\''))
        return "a string without its closing quote";
    int length = token->length < LONGEST_QUOTE ? (int)token->length : LONGEST_QUOTE;
    return arena_printf(arena, "%s'%.*s'", token->kind == TOKEN_REGISTER ? "the register " : "",
                        length, text);
}
