#include "source/syntax.h"

void syntax_begin_line(Parser *parser, const Scanner *scanner)
{
    parser->line = scanner->text;
    parser->tokens = scanner->tokens.at;
    parser->next = parser->terms.count = 0;
}

void syntax_term(Parser *parser, TermKind kind, uint32_t token)
{
    const Token *source = &parser->tokens[token];
    VEC_RESERVE(parser->arena, parser->terms, parser->terms.count + 1);
    Term *term = &parser->terms.at[parser->terms.count++];
    term->kind = (uint8_t)kind;
    term->operation = source->kind;
    term->column = source->start + 1;
    if (source->kind == TOKEN_STRING)
        term->number = token_string_value(parser->line, source);
    else if (kind == TERM_NUMBER || kind == TERM_REAL)
        term->number = source->number; /* the same bits, for a real number */
    else
        term->token = source;
    parser->uses_here |= kind == TERM_HERE;
}

/* Without -4 all operators bind alike, from left to right. */
static int precedence(const Parser *parser, uint32_t token)
{
    switch (parser->c_precedence ? parser->tokens[token].kind : '|') {
    case '|':
        return 1;
    case '^':
        return 2;
    case '&':
        return 3;
    default: /* the comparisons */
        return 4;
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return 5;
    case '+':
    case '-':
        return 6;
    case '*':
    case '/':
    case '%':
        return 7;
    }
}

static void release_operators(Parser *parser, uint32_t floor, int weakest)
{
    while (parser->waiting.count > floor &&
           precedence(parser, parser->waiting.at[parser->waiting.count - 1]) >= weakest)
        syntax_term(parser, TERM_BINARY, parser->waiting.at[--parser->waiting.count]);
}

void syntax_push_operator(Parser *parser, uint32_t floor, uint32_t token)
{
    release_operators(parser, floor, precedence(parser, token));
    VEC_PUSH(parser->arena, parser->waiting, token);
}

void syntax_flush_operators(Parser *parser, uint32_t floor)
{
    release_operators(parser, floor, 0);
}

/* The terms since the last operand. */
static Expression latest_expression(const Parser *parser)
{
    return (Expression){parser->operand_term, parser->terms.count - parser->operand_term,
                        parser->tokens[parser->operand_token].start + 1};
}

static inline void add_operand(Parser *parser, OperandKind kind, uint32_t base, uint32_t index,
                               uint32_t end)
{
    VEC_RESERVE(parser->arena, parser->operands, parser->operands.count + 1);
    Operand *operand = &parser->operands.at[parser->operands.count++];
    operand->kind = kind;
    operand->first = &parser->tokens[parser->operand_token];
    operand->end = &parser->tokens[end];
    operand->base = base == NO_TOKEN ? NULL : &parser->tokens[base];
    operand->index = index == NO_TOKEN ? NULL : &parser->tokens[index];
    operand->expression = latest_expression(parser);
    parser->operand_token = end + 1;
    parser->operand_term = parser->terms.count;
}

void syntax_operand(Parser *parser, OperandKind kind, uint32_t base, uint32_t index)
{
    /* These forms end in a token that nothing can extend, so the parser has not looked past it. */
    bool closed = kind == OPERAND_SIZED || kind > OPERAND_INDIRECT;
    add_operand(parser, kind, base, index, closed ? parser->next : parser->next - 1);
}

static bool ends_operand(const Token *token)
{
    return token->kind == ',' || token->kind == TOKEN_END;
}

/* Takes an expression that is one number or name. */
static bool take_plain_value(Parser *parser, uint32_t at)
{
    const Token *token = &parser->tokens[at];
    if ((token->kind != TOKEN_NUMBER && token->kind != TOKEN_NAME) || !ends_operand(token + 1))
        return false;
    syntax_term(parser, token->kind == TOKEN_NAME ? TERM_NAME : TERM_NUMBER, at);
    return true;
}

static bool take_plain_address(Parser *parser, uint32_t at)
{
    const Token *token = &parser->tokens[at];
    if (token[1].kind != TOKEN_REGISTER)
        return false;
    if (token[2].kind == ')' && ends_operand(token + 3)) {
        add_operand(parser, OPERAND_INDIRECT, at + 1, NO_TOKEN, at + 3);
        return true;
    }
    if (token[2].kind != '+' || token[3].kind != TOKEN_NUMBER || token[4].kind != ')' ||
        !ends_operand(token + 5))
        return false;
    syntax_term(parser, TERM_NUMBER, at + 3);
    add_operand(parser, OPERAND_SUM, at + 1, NO_TOKEN, at + 5);
    return true;
}

/* Most operands are a register, (register), (register+1), a value or #value. Taking those without
 * the grammar saves a fifth of the time of an assembly. */
static bool take_plain_operand(Parser *parser)
{
    uint32_t at = parser->operand_token;
    const Token *token = &parser->tokens[at];
    if (token->kind == TOKEN_REGISTER && ends_operand(token + 1))
        add_operand(parser, OPERAND_REGISTER, at, NO_TOKEN, at + 1);
    else if (token->kind == '#' && take_plain_value(parser, at + 1))
        add_operand(parser, OPERAND_IMMEDIATE, NO_TOKEN, NO_TOKEN, at + 2);
    else if (token->kind == '(')
        return take_plain_address(parser, at);
    else if (take_plain_value(parser, at))
        add_operand(parser, OPERAND_EXPRESSION, NO_TOKEN, NO_TOKEN, at + 1);
    else
        return false;
    return true;
}

static void begin_parse(Parser *parser)
{
    parser->uses_here = false;
    parser->operand_token = parser->next;
    parser->operand_term = parser->terms.count;
}

static ParseResult parse(Parser *parser, int goal)
{
    parser->goal = goal;
    parser->waiting.count = 0;
    int status = jagas_parse_parse(parser);
    parser->next--; /* the token that ended the parse */
    return status == 0 ? PARSE_OK : status == 1 ? PARSE_UNEXPECTED : PARSE_TOO_DEEP;
}

ParseResult syntax_parse_operands(Parser *parser)
{
    parser->operands.count = 0;
    begin_parse(parser);
    if (syntax_peek(parser)->kind == TOKEN_END)
        return PARSE_OK;
    while (take_plain_operand(parser)) {
        parser->next = parser->operand_token - 1;
        if (!syntax_accept(parser, ','))
            return PARSE_OK;
    }
    return parse(parser, TOKEN_WANT_OPERANDS);
}

ParseResult syntax_parse_expression(Parser *parser, Expression *expression)
{
    ParseResult result = PARSE_OK;
    begin_parse(parser);
    if (take_plain_value(parser, parser->next))
        parser->next++;
    else
        result = parse(parser, TOKEN_WANT_EXPRESSION);
    *expression = latest_expression(parser);
    return result;
}
