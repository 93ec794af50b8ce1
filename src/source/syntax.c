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
    Term term = {.kind = (uint8_t)kind, .operation = source->kind, .column = source->start + 1};
    if (source->kind == TOKEN_STRING)
        term.number = token_string_value(parser->line, source);
    else if (kind == TERM_NUMBER)
        term.number = source->number;
    else if (kind == TERM_REAL)
        term.real = source->real;
    else
        term.token = source;
    parser->uses_here |= kind == TERM_HERE;
    VEC_PUSH(parser->arena, parser->terms, term);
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

void syntax_operand(Parser *parser, OperandKind kind, uint32_t base, uint32_t index)
{
    /* These forms end in a token that nothing can extend, so the parser has not looked past it. */
    bool closed = kind == OPERAND_SIZED || kind > OPERAND_INDIRECT;
    uint32_t end = closed ? parser->next : parser->next - 1;
    Operand operand = {.kind = kind,
                       .first = &parser->tokens[parser->operand_token],
                       .end = &parser->tokens[end],
                       .base = base == NO_TOKEN ? NULL : &parser->tokens[base],
                       .index = index == NO_TOKEN ? NULL : &parser->tokens[index],
                       .expression = latest_expression(parser)};
    VEC_PUSH(parser->arena, parser->operands, operand);
    parser->operand_token = end + 1;
    parser->operand_term = parser->terms.count;
}

static ParseResult parse(Parser *parser, int goal)
{
    parser->goal = goal;
    parser->uses_here = false;
    parser->operand_token = parser->next;
    parser->operand_term = parser->terms.count;
    parser->waiting.count = 0;
    int status = jagas_parse_parse(parser);
    parser->next--; /* the token that ended the parse */
    return status == 0 ? PARSE_OK : status == 1 ? PARSE_UNEXPECTED : PARSE_TOO_DEEP;
}

ParseResult syntax_parse_operands(Parser *parser)
{
    parser->operands.count = 0;
    parser->uses_here = false;
    return syntax_peek(parser)->kind == TOKEN_END ? PARSE_OK : parse(parser, TOKEN_WANT_OPERANDS);
}

ParseResult syntax_parse_expression(Parser *parser, Expression *expression)
{
    ParseResult result = parse(parser, TOKEN_WANT_EXPRESSION);
    *expression = latest_expression(parser);
    return result;
}
