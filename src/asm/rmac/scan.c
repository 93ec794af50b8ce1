/* A fast path for the commonest of the tokens in grammar/rmac.l. At any other character, the
 * generated scanner takes over for the rest of the line. */
#include "asm/rmac/rmac.h"

/* The classes of characters. Up to DOLLAR they may lie within a name. */
enum { OTHER = 0, LETTER, DIGIT, DOLLAR, DOT, BLANK, SIGN, COLON };

/* clang-format off */
#define SIX(first, class) \
    [first] = (class), (class), (class), (class), (class), (class)
#define TEN(first, class) SIX(first, class), (class), (class), (class), (class)
#define ALPHABET(first) TEN(first, LETTER), TEN((first) + 10, LETTER), SIX((first) + 20, LETTER)
static const uint8_t classes[256] = {
    ALPHABET('A'), ALPHABET('a'), ['_'] = LETTER, ['?'] = LETTER,
    TEN('0', DIGIT), ['$'] = DOLLAR, ['.'] = DOT, [' '] = BLANK, ['\t'] = BLANK,
    [','] = SIGN, ['('] = SIGN, [')'] = SIGN, ['#'] = SIGN, ['+'] = SIGN, ['-'] = SIGN,
    [':'] = COLON,
};
/* clang-format on */

static unsigned class_of(const char *at)
{
    return classes[(uint8_t)*at];
}

static unsigned hex_digit(char c)
{
    unsigned letter = (unsigned)(c | ' ') - 'a';
    return (unsigned)c - '0' < 10 ? (unsigned)c - '0' : letter < 6 ? letter + 10 : 16;
}

/* Each of these fills in a token's kind and value, and returns its end; or NULL to give up. */

static const char *take_name(Names *names, const char *first, Token *token)
{
    const char *at = first;
    uint64_t key = 0;
    do
        key = names_extend_key(key, *at++);
    while (class_of(at) - LETTER <= DOLLAR - LETTER);
    size_t length = (size_t)(at - first);
    if (*first == '.' && length == 2 && class_of(first + 1) == LETTER &&
        strchr("bwlsdipqx", first[1] | ' ')) {
        token->kind = TOKEN_SIZE;
        token->detail = (uint8_t)(first[1] | ' ');
        return at;
    }
    token->kind = TOKEN_NAME;
    token->name = names_find(names, first, length, key);
    if (!token->name)
        token->name = names_add(names, first, length, key);
    return at;
}

static const char *take_decimal(const char *at, Token *token)
{
    uint64_t number = 0;
    for (; class_of(at) == DIGIT; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    token->kind = TOKEN_NUMBER;
    token->number = number;
    return *at == '.' ? NULL : at;
}

static const char *take_hex(const char *dollar, Token *token)
{
    const char *at = dollar + 1;
    uint64_t number = 0;
    for (unsigned digit; (digit = hex_digit(*at)) < 16; at++)
        number = number * 16 + digit;
    token->kind = TOKEN_NUMBER;
    token->number = number;
    return at > dollar + 1 ? at : NULL;
}

void rmac_scan_line(Scanner *scanner)
{
    const char *text = scanner->text, *at = text, *end;
    Token *token = scanner->tokens.at;
    for (uint32_t room = scanner->limit; room; room--, token++, at = end) {
        unsigned class;
        while ((class = class_of(at)) == BLANK)
            at++;
        if (class == LETTER || class == DOT) {
            end = take_name(scanner->names, at, token);
        } else if (class == SIGN || (class == COLON && at[1] != ':')) {
            token->kind = (uint8_t)*at;
            end = at + 1;
        } else {
            end = class == DIGIT    ? take_decimal(at, token)
                  : class == DOLLAR ? take_hex(at, token)
                                    : NULL;
            if (!end)
                break;
        }
        token->start = (uint32_t)(at - text);
        token->length = (uint32_t)(end - at);
    }
    scanner->tokens.count = (uint32_t)(token - scanner->tokens.at);
    scanner->position = (uint32_t)(at - text);
    if (scanner->position < scanner->length && *at != ';' && scanner->tokens.count < scanner->limit)
        rmac_scan(scanner);
}
