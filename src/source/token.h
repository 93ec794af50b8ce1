/* The tokens of one line. The scanners in grammar/ find them, and common.y names their kinds. */
#ifndef JAGAS_SOURCE_TOKEN_H
#define JAGAS_SOURCE_TOKEN_H

#include <stdbool.h>

#include "base/bytes.h"
#include "rmac_parser.h"
#include "source/names.h"

enum { MAX_LINE_BYTES = 65536 };

/* As a value, an escaped string is its last four characters, and a verbatim one its first four. */
enum { STRING_ESCAPED, STRING_VERBATIM };

typedef struct Token {
    int16_t kind; /* a TOKEN_, or the character itself */
    /* A register's number, a size's letter in lower case, a STRING_, or the Operator of a function.
     * Of a parsed binary operator: the one of its level that comes just before it, or OP_NONE. */
    uint8_t detail;
    uint32_t start, length; /* within the line */
    union {
        uint64_t number; /* of a string too */
        double real;
        Name *name; /* of a name, a register, a label or an operation */
    };
} Token;

/* Zeroed but for the first three fields, it is ready. */
typedef struct Scanner {
    Arena *arena;
    Names *names;
    void (*scan)(struct Scanner *scanner); /* a dialect's */
    bool block_comments;                   /* in a dialect that has them */
    VEC(Token) tokens; /* the last is TOKEN_END, and it starts where any comment does */
    const char *text;

    uint32_t first, position, length; /* offsets in the text */
    uint32_t limit;                   /* of tokens */

    /* The generated scanner's own. */
    void *state;
    char *buffer;
    uint32_t room;
} Scanner;

/* The generated scanners. Each adds the tokens from the scanner's position on. */
void rmac_scan(Scanner *scanner);
void lyxass_scan(Scanner *scanner);
void gasm_scan(Scanner *scanner);

/* The tokens have room for a whole line. */
static inline Token *scanner_add(Scanner *scanner, int kind, size_t length)
{
    Token *token = &scanner->tokens.at[scanner->tokens.count++];
    token->kind = (int16_t)kind;
    token->detail = 0;
    token->start = scanner->position;
    token->length = (uint32_t)length;
    scanner->position += (uint32_t)length;
    return token;
}

/* Scans a line from the offset `first`: all of it, or about `limit` tokens. What makes no token is
 * one of kind TOKEN_BAD. A line end or a zero must follow the text. */
static inline void scanner_read(Scanner *scanner, const char *text, uint32_t first, uint32_t length,
                                uint32_t limit)
{
    scanner->text = text;
    scanner->position = scanner->first = first;
    scanner->length = length;
    scanner->limit = limit;
    scanner->tokens.count = 0;
    VEC_RESERVE(scanner->arena, scanner->tokens, length + 1);
    scanner->scan(scanner);
    scanner_add(scanner, TOKEN_END, 0);
}

static inline uint32_t token_column(const Token *token)
{
    return token->start + 1;
}

static inline bool token_is_colon(const Token *token)
{
    return token->kind == ':' || token->kind == TOKEN_DOUBLE_COLON;
}

/* Makes a name the register of that number. A negative number leaves it as it is. */
static inline void token_make_register(Token *token, int number)
{
    if (number >= 0) {
        token->kind = TOKEN_REGISTER;
        token->detail = (uint8_t)number;
    }
}

/* The digits at `text`, which are valid in that base, modulo 2^64. */
uint64_t token_digits(const char *text, size_t length, unsigned base);
/* Appends the characters that a string of `line` stands for. */
void token_decode_string(Arena *arena, Bytes *out, const char *line, const Token *token);
/* How a message names the token. */
const char *token_describe(Arena *arena, const char *line, const Token *token);

#endif
