#include "asm/parse.h"

#include "asm/expression.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"

bool parse_end(Assembler *as)
{
    return parse_at_end(as) || report_expected(as, syntax_peek(&as->parser), "the end of the line");
}

void parse_ignore_rest(Assembler *as)
{
    const Token *token = syntax_peek(&as->parser);
    if (token->kind == TOKEN_DOUBLE_EQUALS)
        report_warning(as, token_column(token), "ignored-text",
                       "'==' does not compare, so the rest of the line is ignored; write '='");
    else if (token->kind != TOKEN_END)
        report_warning(as, token_column(token), "ignored-text", "the rest of the line is ignored");
}

const Token *parse_token(Assembler *as, int kind, const char *wanted)
{
    const Token *token = syntax_accept(&as->parser, kind);
    if (!token)
        report_expected(as, syntax_peek(&as->parser), wanted);
    return token;
}

bool parse_comma(Assembler *as)
{
    return parse_token(as, ',', "a comma") != NULL;
}

const char *parse_string(Assembler *as)
{
    const Token *token = parse_token(as, TOKEN_STRING, "a string");
    if (!token)
        return NULL;
    Bytes text = {0};
    VEC_RESERVE(as->lasting, text, token->length);
    token_decode_string(as->lasting, &text, as->parser.line, token);
    return (const char *)text.at;
}

static bool report_parse(Assembler *as, ParseResult result, uint32_t first)
{
    const Token *token = syntax_peek(&as->parser);
    if (result == PARSE_TOO_DEEP)
        return report_error(as, token_column(token), "limit",
                            "the expression is nested more than %d deep", MAX_EXPRESSION_DEPTH);
    int open = 0;
    for (const Token *at = &as->parser.tokens[first]; at < token; at++)
        open += (at->kind == '(' || at->kind == '[') - (at->kind == ')' || at->kind == ']');
    int last = as->parser.next > first ? token[-1].kind : ',';
    bool after_value = last == ')' || last == ']' || (last >= TOKEN_NAME && last <= TOKEN_SIZE);
    if (last >= TOKEN_DEFINED && last <= TOKEN_FILESIZE)
        return report_expected(as, token, last == TOKEN_FILESIZE ? "a string" : "a name");
    return report_expected(as, token,
                           !after_value ? "a value"
                           : open > 0   ? "a closing parenthesis"
                                        : "the rest of the operand");
}

static bool finish_parse(Assembler *as, ParseResult result, uint32_t first)
{
    if (result != PARSE_OK)
        return report_parse(as, result, first);
    if (as->parser.uses_here)
        record_here(as);
    return true;
}

bool parse_operands(Assembler *as)
{
    uint32_t first = as->parser.next;
    return finish_parse(as, syntax_parse_operands(&as->parser), first);
}

bool parse_count_operands(Assembler *as, uint32_t least, uint32_t most)
{
    static const char *const counts[] = {"no operand", "one operand", "two operands"};
    const Parser *parser = &as->parser;
    uint32_t count = parser->operands.count;
    if (count >= least && count <= most)
        return true;
    if (count < least && !parse_at_end(as))
        return parse_comma(as);
    const Token *blamed = count > most ? parser->operands.at[most].first : syntax_peek(parser);
    return report_error(as, token_column(blamed), "bad-operand", "%s takes %s",
                        as->operation->name->text, counts[count > most ? most : least]);
}

bool parse_formula(Assembler *as, Formula *formula)
{
    uint32_t first = as->parser.next;
    Expression expression;
    if (!finish_parse(as, syntax_parse_expression(&as->parser, &expression), first))
        return false;
    *formula = expression_bind(as, expression);
    return formula->value.state != VALUE_INVALID;
}

bool parse_known(Assembler *as, Value *value)
{
    Formula formula;
    if (!parse_formula(as, &formula) || !expression_require_known(as, &formula))
        return false;
    *value = formula.value;
    return true;
}

bool parse_constant(Assembler *as, RefUse use, uint64_t *number)
{
    Formula formula;
    return parse_formula(as, &formula) && expression_constant(as, &formula, use, number);
}

static bool is_listable(Assembler *as, const Token *token)
{
    return (token->kind == TOKEN_REGISTER && token->detail >= REGISTER_D0 &&
            token->detail < REGISTER_PC) ||
           report_expected(as, token, "a data or address register");
}

bool parse_register_mask(Assembler *as, const Token *first, const Token *end, uint32_t *mask)
{
    *mask = 0;
    for (const Token *low = first, *high; low < end; low = high + 2) {
        high = low + 1 < end && low[1].kind == '-' ? low + 2 : low;
        if (!is_listable(as, low) || !is_listable(as, high))
            return false;
        if (high->detail < low->detail)
            return report_error(as, token_column(low), "bad-operand",
                                "a range of registers runs upwards, from d0 to a7");
        *mask |= (2U << (high->detail - REGISTER_D0)) - (1U << (low->detail - REGISTER_D0));
    }
    return true;
}

bool parse_register_list(Assembler *as, uint32_t *mask)
{
    Parser *parser = &as->parser;
    const Token *first = syntax_peek(parser);
    do {
        if (!parse_token(as, TOKEN_REGISTER, "a register") ||
            (syntax_accept(parser, '-') && !parse_token(as, TOKEN_REGISTER, "a register")))
            return false;
    } while (syntax_accept(parser, '/'));
    return parse_register_mask(as, first, syntax_peek(parser), mask);
}
