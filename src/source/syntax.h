/* One statement, as the grammar of any dialect parses it: a label, an operation and operands. */
#ifndef JAGAS_SOURCE_SYNTAX_H
#define JAGAS_SOURCE_SYNTAX_H

#include "source/token.h"

enum { MAX_EXPRESSION_DEPTH = 256 }; /* parentheses nest at least this deep */

/* Values are 64 bits wide. A dialect's arithmetic lies in which of these its grammar chooses. */
typedef enum {
    OP_NONE,
    /* Unary. */
    OP_NEGATE,
    OP_INVERT,
    OP_NOT,
    OP_LOW_BYTE,
    OP_HIGH_BYTE,
    OP_LOW_WORD,
    OP_MAGNITUDE,
    OP_ROOT,
    OP_BYTES_TO_LONGS,
    OP_WRAP,   /* to a signed long */
    OP_NARROW, /* the same, but a value that needs more than 32 bits is an error */
    OP_CUT,    /* to the term's number of bits, with a warning if any are lost */
    OP_FIT,    /* it must fit in so many bits, with or without a sign */
    /* Binary. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_DIVIDE_LONGS, /* both sides are first cut to signed longs */
    OP_REMAINDER,    /* unsigned */
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_SHIFT_SIGNED,
    OP_AND,
    OP_OR,
    OP_XOR,
    /* Comparisons: of any sign, unsigned, and signed. */
    OP_EQUAL,
    OP_UNEQUAL,
    OP_BELOW,
    OP_ABOVE,
    OP_NOT_ABOVE,
    OP_NOT_BELOW,
    OP_LESS,
    OP_MORE,
    OP_NOT_MORE,
    OP_NOT_LESS,
    /* Of a TERM_HERE. */
    OP_ADDRESS,
    OP_OFFSET,
    /* Of a TERM_QUERY, whose token is its subject. */
    OP_DEFINED,
    OP_UNDEFINED,
    OP_DECLARED, /* it is defined, or once named a register */
    OP_REFERENCED,
    OP_IS_MACRO,
    OP_SAME_TEXT, /* as the token after the comma */
    OP_FILE_SIZE,
    OP_ABS_COUNT,
    OP_DATE,
    OP_TIME,
    OP_IS_GPU,
    OP_IS_DSP,
} Operator;

typedef enum {
    TERM_NUMBER,
    TERM_REAL,
    TERM_UNARY,
    TERM_BINARY,
    /* These point at their token, until the assembler binds them. */
    TERM_NAME,
    TERM_HERE,
    TERM_QUERY,
    /* What they become. */
    TERM_SYMBOL,
    TERM_VALUE,
} TermKind;

typedef struct Term {
    uint8_t kind;      /* TermKind */
    uint8_t operation; /* Operator */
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
    OPERAND_NONE,          /* it is left out */
    OPERAND_TEXT,          /* words or strings that are no expression: see its tokens */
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
    Expression expression;
    Token *first, *end; /* its tokens */
    const Token *base, *index;
} Operand;

typedef struct ParsedStmt {
    VEC(Operand) operands;
    Token *label;         /* or the name that an equate defines; or NULL */
    Token *operation;     /* or NULL */
    const Token *ignored; /* the first token that the grammar passes over, or NULL */
    const Token *fault;   /* the token that the grammar cannot take, or NULL */
    char size;            /* the letter of its size, or 0 */
    bool exports;         /* the label has two colons */
    bool opens_scope;     /* the label ends the scope of local symbols */
    bool unoptimized;     /* it is marked to stay as written */
    bool uses_here;
    bool too_deep; /* the fault is the nesting */
} ParsedStmt;

/* An operator as a grammar passes it on: its Operator, its level times 256, and perhaps this. */
enum { OPERATOR_WRAPS = 1 << 16 };

typedef struct WaitingOperator {
    uint32_t code;
    Token *token;
} WaitingOperator;

/* Zeroed but for the first two fields, it is ready for a line. */
typedef struct Parser {
    Arena *arena;
    ParsedStmt *stmt;
    bool one_level;      /* all operators bind alike, from left to right */
    bool is_wide;        /* the grammar cuts no value to 32 bits */
    bool index_in_bytes; /* of (r14+n), in a dialect that has the choice */
    const char *line;
    Token *tokens;
    uint32_t next; /* the first token that has not been taken */
    VEC(Term) terms;

    /* The grammar's own. */
    uint32_t operand_term;
    VEC(WaitingOperator) waiting; /* whose right side is incomplete */
} Parser;

typedef int Grammar(Parser *parser);
Grammar rmac_parse, lyxass_parse, gasm_parse;

/* Empties the statement, which is to begin at that token. */
static inline void syntax_begin(Parser *parser, uint32_t first)
{
    ParsedStmt *stmt = parser->stmt;
    stmt->operands.count = 0;
    stmt->label = stmt->operation = NULL;
    stmt->ignored = stmt->fault = NULL;
    stmt->size = 0;
    stmt->exports = stmt->opens_scope = stmt->unoptimized = stmt->uses_here = stmt->too_deep =
        false;
    parser->next = first;
    parser->terms.count = parser->operand_term = 0;
}

/* Parses the statement, whose label and operation have been found. After a fault it has no
 * operands. */
void syntax_parse(Parser *parser, Grammar *grammar);

/* The operand's token if it is just one, of that kind. */
static inline const Token *syntax_lone_token(const Operand *operand, int kind)
{
    return operand->end == operand->first + 1 && operand->first->kind == kind ? operand->first
                                                                              : NULL;
}

/* The operand's term if its expression is one number. */
static inline const Term *syntax_lone_number(const Parser *parser, const Operand *operand)
{
    if (operand->expression.count != 1)
        return NULL;
    const Term *term = &parser->terms.at[operand->expression.first];
    return term->kind == TERM_NUMBER ? term : NULL;
}

/* The rest is what the grammars call. */

static inline int syntax_next_token(Parser *parser, TokenRange *range)
{
    *range = (TokenRange){parser->next, parser->next + 1};
    int kind = parser->tokens[parser->next].kind;
    parser->next += kind != TOKEN_END;
    parser->stmt->fault = &parser->tokens[range->first];
    return kind;
}

void syntax_term(Parser *parser, TermKind kind, unsigned operation, Token *token);
/* Applies OP_CUT or OP_FIT for the statement's size, if that is a byte or a word. */
void syntax_limit(Parser *parser, Operator operation, Token *token);
void syntax_push_operator(Parser *parser, uint32_t floor, uint32_t code, Token *token);
void syntax_flush_operators(Parser *parser, uint32_t floor);

/* Adds an operand, with the terms since the last one. */
static inline Operand *syntax_operand(Parser *parser, OperandKind kind, TokenRange range)
{
    ParsedStmt *stmt = parser->stmt;
    Token *first = &parser->tokens[range.first];
    VEC_RESERVE(parser->arena, stmt->operands, stmt->operands.count + 1);
    Operand *operand = &stmt->operands.at[stmt->operands.count++];
    operand->kind = kind;
    operand->expression.first = parser->operand_term;
    operand->expression.count = parser->terms.count - parser->operand_term;
    operand->expression.column = token_column(first);
    operand->first = first;
    operand->end = &parser->tokens[range.end];
    operand->base = operand->index = NULL;
    parser->operand_term = parser->terms.count;
    return operand;
}

static inline void syntax_registers(Operand *operand, const Token *base, const Token *index)
{
    operand->base = base;
    operand->index = index;
}

/* Adds an operand that is this number, whatever its tokens. */
void syntax_number(Parser *parser, uint64_t number, TokenRange range);
/* The tokens from `first` on, if there are any, become one OPERAND_TEXT; or are marked as ignored.
 */
void syntax_take_text(Parser *parser, uint32_t first);
void syntax_ignore_rest(Parser *parser, uint32_t first);

#endif
