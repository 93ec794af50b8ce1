/* The tokens of rmac's language. One call scans one line into Scanner.tokens. The reader has dealt
 * with the first column, and the assembler decides which names are registers.
 *
 * Every prefix of a token matches some rule, so the scanner never backs up. */
%option reentrant prefix="jagas_scan_" extra-type="Scanner *"
%option full 8bit batch never-interactive nodefault warn
%option noyywrap nounput noinput nounistd

%{
#include "source/token.h"

static inline Token *add(Scanner *scanner, int kind, size_t length);
static void add_masked(Scanner *scanner, const char *text, size_t length, unsigned base);
static inline void add_name(Scanner *scanner, const char *text, size_t length);

#define YY_INPUT(buffer, result, room) ((result) = 0) /* the buffer is never refilled */
#define ADD(kind) add(yyextra, kind, yyleng)
#define YY_BREAK if (yyextra->tokens.count >= yyextra->limit) return 0; break;
%}

SIZE      \.[bwlsdipqxBWLSDIPQX]
MASK      \.[bwlBWL]
DIGIT     [0-9]
WORD      [A-Za-z_?][A-Za-z0-9_?$]*
IN_DOUBLE ([^"\\\n]|\\.)*
IN_SINGLE ([^'\\\n]|\\.)*

%%

[ \t\f]+                        yyextra->position += (uint32_t)yyleng;
\x1a[\x1a\0]*                   yyextra->position += (uint32_t)yyleng; /* MS-DOS's end of file */
";"|"//"|\n                     return 0;

    /* Most names take the character after them along, which saves a match. */
{WORD}[,)+]                     { add_name(yyextra, yytext, yyleng - 1); add(yyextra, yytext[yyleng - 1], 1); }
{WORD}\n                        { add_name(yyextra, yytext, yyleng - 1); return 0; }
{WORD}[ \t]                     { add_name(yyextra, yytext, yyleng - 1); yyextra->position++; }

{SIZE}                          ADD(TOKEN_SIZE)->detail = (uint8_t)(yytext[1] | ' ');
[A-Za-z_?.][A-Za-z0-9_?$]*      add_name(yyextra, yytext, yyleng);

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

/* scanner_scan has made the room. */
static inline Token *add(Scanner *scanner, int kind, size_t length)
{
    Token *token = &scanner->tokens.at[scanner->tokens.count++];
    token->kind = (int16_t)kind;
    token->start = scanner->position;
    token->length = (uint32_t)length;
    scanner->position += (uint32_t)length;
    return token;
}

/* A short name fits in one number, by which the recent ones are found without a loop. */
static inline void add_name(Scanner *scanner, const char *text, size_t length)
{
    static const uint8_t mask_bytes[16] = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};
    uint64_t key, mask;
    if (length > sizeof key) {
        add(scanner, TOKEN_NAME, length)->name = names_intern(scanner->names, text, length);
        return;
    }
    memcpy(&key, text, sizeof key);
    memcpy(&mask, mask_bytes + sizeof mask - length, sizeof mask);
    key &= mask;
    RecentName *recent = &scanner->recent[key * 0x9E3779B97F4A7C15 >> (64 - RECENT_NAME_BITS)];
    if (recent->key != key)
        *recent = (RecentName){key, names_intern(scanner->names, text, length)};
    add(scanner, TOKEN_NAME, length)->name = recent->name;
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
    /* Room for a line, and for the eight bytes that add_name reads at its last character. */
    scanner->buffer = calloc(MAX_LINE_BYTES + 8, 1);
    if (!scanner->buffer)
        yy_fatal_error("out of memory", NULL);
    yy_scan_buffer(scanner->buffer, MAX_LINE_BYTES + 8, scanner->state);
}

void scanner_close(Scanner *scanner)
{
    yylex_destroy(scanner->state);
    free(scanner->buffer);
}

void scanner_scan(Scanner *scanner, const char *text, uint32_t length, uint32_t limit)
{
    struct yyguts_t *yyg = scanner->state; 
    scanner->text = text;
    scanner->limit = limit;
    scanner->tokens.count = 0;
    VEC_RESERVE(scanner->arena, scanner->tokens, length + 1);
    uint32_t indent = 0;
    while (indent < length && (text[indent] == '\t' || text[indent] == ' '))
        indent++;
    scanner->position = indent;
    if (indent < length && text[indent] != ';') { /* many lines have no token */
        /* Rewinding the one buffer costs far less than any of flex's own ways to restart. */
        memcpy(scanner->buffer, text + indent, length - indent);
        memcpy(scanner->buffer + length - indent, "\n\n", 2);
        yyg->yy_c_buf_p = scanner->buffer;
        yyg->yy_hold_char = scanner->buffer[0];
        yylex(scanner->state);
    }
    add(scanner, TOKEN_END, 0);
}
