/* Operands and expressions, for every processor and directive.
 *
 * A parse takes the longest operand list or expression that it can, and leaves the rest of the line
 * to its caller. Expressions are flat lists here: syntax.c applies the precedence, which -4 changes.
 * A terminal's value is the index of its token. */
%require "3.0"
%define api.pure full
%define api.prefix {jagas_parse_}
%define api.token.prefix {TOKEN_}
%define api.value.type {uint32_t}
%param {struct Parser *parser}
%expect 0

%code requires {
#include <stdint.h>
struct Parser;
}

%code {
#include "source/syntax.h"

#define YYINITDEPTH (4 * MAX_EXPRESSION_DEPTH + 16)
#define YYMAXDEPTH YYINITDEPTH
#define jagas_parse_lex(value, parser) syntax_next_token(parser, value)
#define jagas_parse_error(parser, message) ((void)(message))

#define NONE NO_TOKEN
#define OPERAND(kind, base, index) syntax_operand(parser, OPERAND_##kind, base, index)
#define TERM(kind, token) syntax_term(parser, TERM_##kind, token)
}

%token END 0
%token WANT_OPERANDS WANT_EXPRESSION
%token NAME REGISTER NUMBER REAL STRING SIZE BAD
%token DOUBLE_COLON DOUBLE_EQUALS
%token SHIFT_LEFT SHIFT_RIGHT AT_MOST AT_LEAST UNEQUAL
%token DEFINED REFERENCED MACDEF STREQ FILESIZE ABSCOUNT DATE TIME

%%

start
    : WANT_OPERANDS operands                        { YYACCEPT; }
    | WANT_EXPRESSION expression                    { YYACCEPT; }
    ;

operands
    : operand
    | operands ',' operand
    ;

operand
    : REGISTER                                      { OPERAND(REGISTER, $1, NONE); }
    | register_list                                 { OPERAND(REGISTER_LIST, NONE, NONE); }
    | '#' expression                                { OPERAND(IMMEDIATE, NONE, NONE); }
    | expression                                    { OPERAND(EXPRESSION, NONE, NONE); }
    | expression SIZE                               { OPERAND(SIZED, NONE, NONE); }
    | '(' REGISTER ')'                              { OPERAND(INDIRECT, $2, NONE); }

    /* GPU and DSP */
    | '(' REGISTER '+' REGISTER ')'                 { OPERAND(SUM, $2, $4); }
    | '(' REGISTER '+' expression ')'               { OPERAND(SUM, $2, NONE); }

    /* 68000 */
    | '(' REGISTER ')' '+'                          { OPERAND(POSTINCREMENT, $2, NONE); }
    | '-' '(' REGISTER ')'                          { OPERAND(PREDECREMENT, $3, NONE); }
    | expression '(' REGISTER ')'                   { OPERAND(DISPLACED, $3, NONE); }
    | '(' expression ',' REGISTER ')'               { OPERAND(DISPLACED, $4, NONE); }
    | '(' REGISTER ',' index ')'                    { OPERAND(INDEXED, $2, $4); }
    | expression '(' REGISTER ',' index ')'         { OPERAND(INDEXED, $3, $5); }
    | '(' expression ',' REGISTER ',' index ')'     { OPERAND(INDEXED, $4, $6); }
    ;

index
    : REGISTER index_size
    | REGISTER index_size '*' NUMBER
    ;

index_size
    : %empty                                        { $$ = NONE; }
    | SIZE
    ;

register_list
    : REGISTER '-' REGISTER
    | REGISTER '/' register_range
    | register_list '/' register_range
    ;

register_range
    : REGISTER
    | REGISTER '-' REGISTER
    ;

/* The value of a chain is the number of operators that were waiting when it began. */
expression
    : chain                                         { syntax_flush_operators(parser, $1); }
    ;

chain
    : unary                                         { $$ = parser->waiting.count; }
    | chain_and_operator unary
    ;

chain_and_operator
    : chain operator                                { syntax_push_operator(parser, $1, $2); }
    ;

operator
    : '+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | SHIFT_LEFT | SHIFT_RIGHT
    | '=' | '<' | '>' | AT_MOST | AT_LEAST | UNEQUAL
    ;

unary
    : primary
    | '+' primary
    | '-' primary                                   { TERM(UNARY, $1); }
    | '~' primary                                   { TERM(UNARY, $1); }
    | '!' primary                                   { TERM(UNARY, $1); }
    | '<' primary                                   { TERM(UNARY, $1); }
    | '>' primary                                   { TERM(UNARY, $1); }
    ;

primary
    : NUMBER                                        { TERM(NUMBER, $1); }
    | STRING                                        { TERM(NUMBER, $1); }
    | REAL                                          { TERM(REAL, $1); }
    | NAME                                          { TERM(NAME, $1); }
    | '*'                                           { TERM(HERE, $1); }
    | '$'                                           { TERM(HERE, $1); }
    | '(' expression ')'
    | '[' expression ']'
    | query                                         { TERM(QUERY, $1); }
    ;

query
    : DEFINED name
    | REFERENCED name
    | MACDEF name
    | STREQ text ',' text
    | FILESIZE STRING
    | ABSCOUNT
    | DATE
    | TIME
    ;

name
    : NAME
    | REGISTER
    ;

text
    : name
    | STRING
    ;
