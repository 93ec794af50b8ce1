/* The operands and expressions of one line, as grammar/parser.y builds them. */
#ifndef JAGAS_SOURCE_SYNTAX_H
#define JAGAS_SOURCE_SYNTAX_H

#include "source/token.h"

enum { MAX_EXPRESSION_DEPTH = 256 }; /* parentheses nest at least this deep */

#define NO_TOKEN UINT32_MAX

typedef enum {
    TERM_NUMBER,
    TERM_REAL,
    TERM_UNARY,
    TERM_BINARY,
    /* These point at their token, until the assembler binds them. */
    TERM_NAME,
    TERM_HERE,  /* `*` or `$` */
    TERM_QUERY, /* ^^defined and the like */
    /* What they become. */
    TERM_SYMBOL,
    TERM_VALUE,
} TermKind;

typedef struct Term {
    uint8_t kind;      /* TermKind */
    int16_t operation; /* the kind of its token */
    uint32_t column;
    union {
        uint64_t number;
        double real;
        const Token *token;
        struct Symbol *symbol;
        const struct Value *value;
    };
} Term;

/* A run of Parser.terms, in postfix order. It is empty where the source has no expression. */
typedef struct Expression {
    uint32_t first, count;
    uint32_t column;
} Expression;

typedef enum {
    OPERAND_REGISTER,      /* base */
    OPERAND_REGISTER_LIST, /* d0-d3/a0: see its tokens */
    OPERAND_IMMEDIATE,     /* #expression */
    OPERAND_EXPRESSION,
    OPERAND_SIZED,         /* expression.w */
    OPERAND_INDIRECT,      /* (base) */
    OPERAND_SUM,           /* (base+index) or (base+expression) */
    OPERAND_POSTINCREMENT, /* (base)+ */
    OPERAND_PREDECREMENT,  /* -(base) */
    OPERAND_DISPLACED,     /* expression(base) */
    OPERAND_INDEXED,       /* expression(base,index), where the expression may be empty */
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    const Token *first, *end; /* its tokens */
    const Token *base, *index;
    Expression expression;
} Operand;

/* Zeroed but for the arena, it is ready for a line. */
typedef struct Parser {
    Arena *arena;
    bool c_precedence;
    const char *line;
    Token *tokens;
    uint32_t next; /* the first token that has not been taken */
    VEC(Term) terms;
    VEC(Operand) operands; /* of the last list */
    bool uses_here;        /* the last parse met `*` or `$` */

    /* The grammar's own. */
    int goal;
    uint32_t operand_token, operand_term;
    VEC(uint32_t) waiting; /* the tokens of operators whose right side is incomplete */
} Parser;

typedef enum { PARSE_OK, PARSE_UNEXPECTED, PARSE_TOO_DEEP } ParseResult;

void syntax_begin_line(Parser *parser, const Scanner *scanner);
/* Each takes as many tokens as it can. On failure the next token is the one to blame. */
ParseResult syntax_parse_operands(Parser *parser);
ParseResult syntax_parse_expression(Parser *parser, Expression *expression);

static inline const Token *syntax_peek(const Parser *parser)
{
    return &parser->tokens[parser->next];
}

/* Takes the next token if it is of that kind, which is not TOKEN_END. */
static inline const Token *syntax_accept(Parser *parser, int kind)
{
    return syntax_peek(parser)->kind == kind ? &parser->tokens[parser->next++] : NULL;
}

/* The operand's token if it is just one, of that kind. */
static inline const Token *syntax_lone_token(const Operand *operand, int kind)
{
    return operand->end == operand->first + 1 && operand->first->kind == kind ? operand->first
                                                                              : NULL;
}

/* The rest is what the grammar calls. */

static inline int syntax_next_token(Parser *parser, uint32_t *index)
{
    int goal = parser->goal;
    parser->goal = 0;
    *index = parser->next;
    return goal ? goal : parser->tokens[parser->next++].kind;
}

void syntax_term(Parser *parser, TermKind kind, uint32_t token);
void syntax_push_operator(Parser *parser, uint32_t floor, uint32_t token);
void syntax_flush_operators(Parser *parser, uint32_t floor);
void syntax_operand(Parser *parser, OperandKind kind, uint32_t base, uint32_t index);

#endif
