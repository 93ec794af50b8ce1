#include "asm/operands.h"

#include "asm/expression.h"
#include "asm/report.h"

const Operand *operand_at(Assembler *as, uint32_t index)
{
    if (index < as->stmt.operands.count)
        return &as->stmt.operands.at[index];
    Token *end = &as->scanner.tokens.at[as->scanner.tokens.count - 1];
    as->line.absent = (Operand){.first = end, .end = end};
    return &as->line.absent;
}

bool operands_count(Assembler *as, uint32_t least, uint32_t most)
{
    static const char *const counts[] = {"no operand", "one operand", "two operands",
                                         "three operands"};
    uint32_t count = as->stmt.operands.count;
    return (count >= least && count <= most) ||
           report_error(as, token_column(operand_at(as, most)->first), "bad-operand", "%s takes %s",
                        as->stmt.operation->name->text, counts[count > most ? most : least]);
}

Token *operand_name(Assembler *as, const Operand *operand, const char *wanted)
{
    if (syntax_lone_token(operand, TOKEN_NAME))
        return operand->first;
    report_expected(as, operand->first + (operand->first->kind == TOKEN_NAME), wanted);
    return NULL;
}

Token *operand_any_name(Assembler *as, const Operand *operand, const char *wanted)
{
    return syntax_lone_token(operand, TOKEN_REGISTER) ? operand->first
                                                      : operand_name(as, operand, wanted);
}

const char *operand_string(Assembler *as, const Token *token)
{
    if (token->kind != TOKEN_STRING) {
        report_expected(as, token, "a string");
        return NULL;
    }
    Bytes text = {0};
    VEC_RESERVE(as->lasting, text, token->length);
    token_decode_string(as->lasting, &text, as->parser.line, token);
    return (const char *)text.at;
}

bool operand_formula(Assembler *as, const Operand *operand, Formula *formula)
{
    if (operand->kind != OPERAND_EXPRESSION) {
        bool sized = operand->kind == OPERAND_SIZED;
        report_expected(as, sized ? operand->end - 1 : operand->first,
                        sized ? "a comma" : "a value");
        return false;
    }
    *formula = expression_bind(as, operand->expression);
    return formula->value.state != VALUE_INVALID;
}

bool operand_known(Assembler *as, const Operand *operand, Value *value)
{
    Formula formula;
    if (!operand_formula(as, operand, &formula) || !expression_require_known(as, &formula))
        return false;
    *value = formula.value;
    return true;
}

bool operand_constant(Assembler *as, const Operand *operand, uint64_t *number)
{
    Formula formula;
    return operand_formula(as, operand, &formula) && expression_constant(as, &formula, number);
}

bool operand_optional(Assembler *as, uint32_t index, uint64_t *number)
{
    const Operand *operand = operand_at(as, index);
    return operand->kind == OPERAND_NONE || operand_constant(as, operand, number);
}

bool operand_is_general(Assembler *as, const Token *token)
{
    return (token->kind == TOKEN_REGISTER && token->detail >= REGISTER_D0 &&
            token->detail < REGISTER_PC) ||
           report_expected(as, token, "a data or address register");
}

bool operand_register_mask(Assembler *as, const Operand *operand, uint16_t *mask)
{
    const Token *low = operand->first;
    *mask = 0;
    do {
        const Token *high = low + 1 < operand->end && low[1].kind == '-' ? low + 2 : low;
        if (!operand_is_general(as, low) || !operand_is_general(as, high))
            return false;
        if (high->detail < low->detail)
            return report_error(as, token_column(low), "bad-operand",
                                "a range of registers runs upwards, from d0 to a7");
        *mask |=
            (uint16_t)((2U << (high->detail - REGISTER_D0)) - (1U << (low->detail - REGISTER_D0)));
        low = high + 1;
    } while (low++ < operand->end);
    return true;
}
