/* The tokens of rmac's language. One call scans one line into Scanner.tokens. The reader has dealt
 * with the first column, and the assembler decides which names are registers.
 *
 * Every prefix of a token matches some rule, so the scanner never backs up. */
%option reentrant prefix="jagas_scan_" extra-type="Scanner *"
%option full 8bit batch never-interactive nodefault warn
%option noyywrap nounput noinput nounistd

%{
#include "source/token.h"

static int supply(Scanner *scanner, char *buffer, size_t room);
static Token *add(Scanner *scanner, int kind, size_t length);
static void add_masked(Scanner *scanner, const char *text, size_t length, unsigned base);

#define YY_INPUT(buffer, result, room) ((result) = supply(yyextra, buffer, (size_t)(room)))
#define ADD(kind) add(yyextra, kind, yyleng)
#define YY_BREAK if (yyextra->tokens.count >= yyextra->limit) return 0; break;
%}

SIZE      \.[bwlsdipqxBWLSDIPQX]
MASK      \.[bwlBWL]
DIGIT     [0-9]
IN_DOUBLE ([^"\\\n]|\\.)*
IN_SINGLE ([^'\\\n]|\\.)*

%%

[ \t\f]+                        yyextra->position += (uint32_t)yyleng;
\x1a[\x1a\0]*                   yyextra->position += (uint32_t)yyleng; /* MS-DOS's end of file */
";"|"//"|\n                     return 0;

{SIZE}                          ADD(TOKEN_SIZE)->detail = (uint8_t)(yytext[1] | ' ');
[A-Za-z_?.][A-Za-z0-9_?$]*      ADD(TOKEN_NAME)->name = names_intern(yyextra->names, yytext, yyleng);

{DIGIT}+                        ADD(TOKEN_NUMBER)->number = token_digits(yytext, yyleng, 10);
{DIGIT}+\.                      { yyless(yyleng - 1); ADD(TOKEN_NUMBER)->number = token_digits(yytext, yyleng, 10); }
{DIGIT}+\.{DIGIT}+([eE][-+]?{DIGIT}*)?  ADD(TOKEN_REAL)->real = strtod(yytext, NULL);
\$[0-9A-Fa-f]+                  ADD(TOKEN_NUMBER)->number = token_digits(yytext + 1, yyleng - 1, 16);
%[01]+{MASK}?                   add_masked(yyextra, yytext, yyleng, 2);
@[0-7]+{MASK}?                  add_masked(yyextra, yytext, yyleng, 8);

\"{IN_DOUBLE}\"|'{IN_SINGLE}'   ADD(TOKEN_STRING);
"^^"[A-Za-z0-9_?$]*             ADD(token_query_kind(yytext + 2));

"::"                            ADD(TOKEN_DOUBLE_COLON);
"=="                            ADD(TOKEN_DOUBLE_EQUALS);
"<<"                            ADD(TOKEN_SHIFT_LEFT);
">>"                            ADD(TOKEN_SHIFT_RIGHT);
"<="                            ADD(TOKEN_AT_MOST);
">="                            ADD(TOKEN_AT_LEAST);
"<>"|"!="                       ADD(TOKEN_UNEQUAL);
[-+*/%&|^~!<>=()\[\]{},:#$@\\]  ADD(yytext[0]);

(%[01]+|@[0-7]+)\.              |
\"{IN_DOUBLE}\\?|'{IN_SINGLE}\\? |
.                               ADD(TOKEN_BAD);

%%

/* Hands over the line and then line ends: two, since the scanner looks one character ahead. */
static int supply(Scanner *scanner, char *buffer, size_t room)
{
    size_t count = scanner->length - scanner->supplied;
    if (count > room)
        count = room;
    memcpy(buffer, scanner->text + scanner->supplied, count);
    scanner->supplied += (uint32_t)count;
    for (int i = 0; i < 2 && count < room; i++)
        buffer[count++] = '\n';
    return (int)count;
}

static Token *add(Scanner *scanner, int kind, size_t length)
{
    Token token = {.kind = (int16_t)kind, .start = scanner->position, .length = (uint32_t)length};
    VEC_PUSH(scanner->arena, scanner->tokens, token);
    scanner->position += (uint32_t)length;
    return &scanner->tokens.at[scanner->tokens.count - 1];
}

/* A size after a binary or octal number cuts the number, and is no token. */
static void add_masked(Scanner *scanner, const char *text, size_t length, unsigned base)
{
    bool sized = text[length - 2] == '.';
    int size = sized ? text[length - 1] | ' ' : 0;
    uint64_t mask = size == 'b' ? UINT8_MAX : size == 'w' ? UINT16_MAX : sized ? UINT32_MAX : UINT64_MAX;
    add(scanner, TOKEN_NUMBER, length)->number = token_digits(text + 1, length - (sized ? 3 : 1), base) & mask;
}

void scanner_open(Scanner *scanner, Arena *arena, Names *names)
{
    *scanner = (Scanner){.arena = arena, .names = names};
    if (yylex_init_extra(scanner, &scanner->state) != 0)
        yy_fatal_error("out of memory", NULL);
}

void scanner_close(Scanner *scanner)
{
    yylex_destroy(scanner->state);
}

void scanner_scan(Scanner *scanner, const char *text, uint32_t length, uint32_t limit)
{
    struct yyguts_t *yyg = scanner->state; /* YY_CURRENT_BUFFER reads it */
    scanner->text = text;
    scanner->length = length;
    scanner->limit = limit;
    scanner->supplied = scanner->position = scanner->tokens.count = 0;
    yy_flush_buffer(YY_CURRENT_BUFFER, scanner->state);
    yylex(scanner->state);
    add(scanner, TOKEN_END, 0);
}
