#include "source/syntax.h"

/* Whether the token is a name or number that the grammar would turn into one term, with no
 * conversion or check of its range. */
static bool is_plain(const Parser *parser, const Token *token)
{
    const ParsedStmt *stmt = parser->stmt;
    if (parser->is_wide)
        return token->kind == TOKEN_NUMBER || token->kind == TOKEN_NAME;
    if (stmt->operation->kind != TOKEN_TAKES_DATA)
        return token->kind == TOKEN_NAME ||
               (token->kind == TOKEN_NUMBER && token->number <= INT32_MAX);
    return token->kind == TOKEN_NUMBER && stmt->size != 's' &&
           !(token->number >> (stmt->size == 'b'   ? 8
                               : stmt->size == 'w' ? 16
                                                   : 32));
}

/* Takes such a value, or with 64-bit arithmetic the sum of two. Returns the token after it, or
 * NULL. */
static Token *take_plain_value(Parser *parser, Token *token)
{
    if (!is_plain(parser, token))
        return NULL;
    syntax_term(parser, token->kind == TOKEN_NAME ? TERM_NAME : TERM_NUMBER, OP_NONE, token);
    if (token[1].kind != '+' || !parser->is_wide || !is_plain(parser, token + 2))
        return token + 1;
    syntax_term(parser, token[2].kind == TOKEN_NAME ? TERM_NAME : TERM_NUMBER, OP_NONE, token + 2);
    syntax_term(parser, TERM_BINARY, OP_ADD, token + 1);
    return token + 3;
}

/* Takes a register, (register), (register+value), #value or value. */
static Token *take_plain_operand(Parser *parser, Token *first, bool only_values)
{
    OperandKind kind = OPERAND_EXPRESSION;
    const Token *base = NULL;
    Token *end;
    if (first->kind == TOKEN_REGISTER) {
        kind = OPERAND_REGISTER;
        base = first;
        end = first + 1;
    } else if (first->kind == '(' && first[1].kind == TOKEN_REGISTER) {
        kind = first[2].kind == '+' && !parser->index_in_bytes ? OPERAND_SUM : OPERAND_INDIRECT;
        base = first + 1;
        end = kind == OPERAND_SUM ? take_plain_value(parser, first + 3) : first + 2;
        end = end && end->kind == ')' ? end + 1 : NULL;
    } else {
        kind = first->kind == '#' ? OPERAND_IMMEDIATE : OPERAND_EXPRESSION;
        end = take_plain_value(parser, first + (first->kind == '#'));
    }
    if (!end || (only_values && kind != OPERAND_EXPRESSION))
        return NULL;
    TokenRange range = {(uint32_t)(first - parser->tokens), (uint32_t)(end - parser->tokens)};
    syntax_operand(parser, kind, range)->base = base;
    return end;
}

/* A fast path for the commonest statements, which every grammar reads alike. It saves about a third
 * of the instructions of an assembly. */
static bool take_plain_statement(Parser *parser)
{
    const ParsedStmt *stmt = parser->stmt;
    if (stmt->label && stmt->label[1].kind == TOKEN_DOUBLE_COLON)
        return false;
    if (!stmt->operation)
        return stmt->label && stmt->label[1].kind == ':' && stmt->label[2].kind == TOKEN_END;
    Token *token = stmt->operation + 1 + (stmt->operation[1].kind == TOKEN_SIZE);
    int takes = stmt->operation->kind;
    if (takes == TOKEN_TAKES_TEXT)
        syntax_take_text(parser, (uint32_t)(token - parser->tokens));
    if (takes == TOKEN_TAKES_TEXT || token->kind == TOKEN_END)
        return takes == TOKEN_TAKES_TEXT || takes == TOKEN_TAKES_NOTHING;
    bool is_list =
        takes == TOKEN_TAKES_OPERANDS || takes == TOKEN_TAKES_TARGET || takes == TOKEN_TAKES_DATA;
    bool only_values = takes == TOKEN_TAKES_VALUE || takes == TOKEN_TAKES_DATA;
    if (!is_list && !only_values && takes != TOKEN_TAKES_OPERAND)
        return false;
    while ((token = take_plain_operand(parser, token, only_values)) && is_list &&
           token->kind == ',')
        token++;
    return token && token->kind == TOKEN_END;
}

void syntax_parse(Parser *parser, Grammar *grammar)
{
    enum { ACCEPTED, UNEXPECTED, EXHAUSTED }; /* what a bison parser returns */
    ParsedStmt *stmt = parser->stmt;
    Token *label = stmt->label;
    if (label)
        label->kind = TOKEN_LABEL;
    if (take_plain_statement(parser))
        return;
    stmt->operands.count = parser->terms.count = parser->operand_term = parser->waiting.count = 0;
    int status = grammar(parser);
    stmt->too_deep = status == EXHAUSTED;
    if (status == ACCEPTED)
        stmt->fault = NULL;
    else
        stmt->operands.count = 0;
}

void syntax_term(Parser *parser, TermKind kind, unsigned operation, Token *token)
{
    VEC_RESERVE(parser->arena, parser->terms, parser->terms.count + 1);
    Term *term = &parser->terms.at[parser->terms.count++];
    term->kind = (uint8_t)kind;
    term->operation = (uint8_t)operation;
    term->column = token_column(token);
    if (kind == TERM_NUMBER || kind == TERM_REAL)
        term->number = token->number; /* the same bits, for a real number */
    else
        term->token = token;
    if (kind == TERM_HERE) {
        token->kind = TOKEN_HERE;
        parser->stmt->uses_here = true;
    }
}

void syntax_limit(Parser *parser, Operator operation, Token *token)
{
    char size = parser->stmt->size;
    if (size != 'b' && size != 'w')
        return;
    syntax_term(parser, TERM_UNARY, operation, token);
    parser->terms.at[parser->terms.count - 1].number = size == 'b' ? 8 : 16;
}

static unsigned level_of(const Parser *parser, uint32_t code)
{
    return parser->one_level ? 0 : code >> 8 & 0xFF;
}

/* Applies the waiting operators from that level up. Returns the one of just that level, or OP_NONE.
 */
static uint8_t release_operators(Parser *parser, uint32_t floor, unsigned weakest)
{
    uint8_t peer = OP_NONE;
    for (; parser->waiting.count > floor; parser->waiting.count--) {
        WaitingOperator last = parser->waiting.at[parser->waiting.count - 1];
        if (level_of(parser, last.code) < weakest)
            break;
        peer = level_of(parser, last.code) == weakest ? (uint8_t)last.code : OP_NONE;
        syntax_term(parser, TERM_BINARY, last.code & 0xFF, last.token);
        if (last.code & OPERATOR_WRAPS)
            syntax_term(parser, TERM_UNARY, OP_WRAP, last.token);
    }
    return peer;
}

void syntax_push_operator(Parser *parser, uint32_t floor, uint32_t code, Token *token)
{
    token->detail = release_operators(parser, floor, level_of(parser, code));
    VEC_PUSH(parser->arena, parser->waiting, (WaitingOperator){code, token});
}

void syntax_flush_operators(Parser *parser, uint32_t floor)
{
    release_operators(parser, floor, 0);
}

void syntax_number(Parser *parser, uint64_t number, TokenRange range)
{
    VEC_PUSH(parser->arena, parser->terms, (Term){.kind = TERM_NUMBER, .number = number});
    syntax_operand(parser, OPERAND_EXPRESSION, range);
}

void syntax_take_text(Parser *parser, uint32_t first)
{
    TokenRange rest = {first, first};
    while (parser->tokens[rest.end].kind != TOKEN_END)
        rest.end++;
    if (rest.end > first)
        syntax_operand(parser, OPERAND_TEXT, rest);
}

void syntax_ignore_rest(Parser *parser, uint32_t first)
{
    if (parser->tokens[first].kind != TOKEN_END)
        parser->stmt->ignored = &parser->tokens[first];
}
