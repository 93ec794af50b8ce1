/* The tokens of one line. grammar/scanner.l finds them, and grammar/parser.y names their kinds. */
#ifndef JAGAS_SOURCE_TOKEN_H
#define JAGAS_SOURCE_TOKEN_H

#include <stdbool.h>

#include "base/bytes.h"
#include "parser.h"
#include "source/names.h"

enum { MAX_LINE_BYTES = 65536, RECENT_NAME_BITS = 9 };

typedef struct Token {
    int16_t kind;           /* a TOKEN_, or the character itself */
    uint8_t detail;         /* a register's number, or the letter of a size in lower case */
    uint32_t start, length; /* within the line */
    union {
        uint64_t number;
        double real;
        Name *name; /* a name or a register */
    };
} Token;

typedef struct RecentName {
    uint64_t key;
    Name *name;
} RecentName;

typedef struct Scanner {
    Arena *arena;
    Names *names;
    VEC(Token) tokens; /* the last is TOKEN_END, and it starts where any comment does */
    const char *text;

    /* The generated scanner's own. */
    void *state;
    char *buffer;
    uint32_t position, limit;
    RecentName recent[1 << RECENT_NAME_BITS];
} Scanner;

void scanner_open(Scanner *scanner, Arena *arena, Names *names);
void scanner_close(Scanner *scanner);
/* Scans a line of at most MAX_LINE_BYTES, or about its first `limit` tokens. What makes no token is
 * one of kind TOKEN_BAD. */
void scanner_scan(Scanner *scanner, const char *text, uint32_t length, uint32_t limit);

/* The digits at `text`, which are valid in that base, modulo 2^64. */
uint64_t token_digits(const char *text, size_t length, unsigned base);
/* The kind of the operator that is written as ^^ and then `word`, or TOKEN_BAD. */
int token_query_kind(const char *word);
/* Appends the characters that a TOKEN_STRING of `line` stands for. */
void token_decode_string(Arena *arena, Bytes *out, const char *line, const Token *token);
/* The last four of those characters, as a number. */
uint32_t token_string_value(const char *line, const Token *token);
/* How a message names the token. */
const char *token_describe(Arena *arena, const char *line, const Token *token);

#endif
