/* The directives that speak to the user. */
#include "asm/directives.h"
#include "asm/operands.h"
#include "asm/refs.h"
#include "asm/report.h"

bool message_assert(Assembler *as)
{
    for (uint32_t i = 0; !i || i < as->stmt.operands.count; i++) {
        const Operand *operand = operand_at(as, i);
        Value value;
        if (!operand_known(as, operand, &value))
            return false;
        refs_note(as, &value, USE_TEST);
        if (!value.number)
            return report_error(as, token_column(operand->first), "assertion",
                                "the assertion is false");
    }
    return true;
}

/* The row's argument is whether it is an error. */
bool message_complain(Assembler *as)
{
    const Token *first = operand_at(as, 0)->first;
    const char *text = first->kind == TOKEN_STRING ? operand_string(as, first) : NULL;
    if (as->line.directive->argument)
        return report_error(as, asm_column(as), "user-error", "%s",
                            text ? text : "the source asks for an error here");
    report_warning(as, asm_column(as), "user-warning", "%s",
                   text ? text : "the source asks for a warning here");
    return true;
}

typedef struct PrintFormat {
    char radix; /* x, d or u */
    bool is_long;
} PrintFormat;

static bool take_print_flag(Assembler *as, const Token *flag, PrintFormat *format)
{
    char letter = (char)(flag->name->text[0] | ' ');
    if (letter == 'w' || letter == 'l')
        format->is_long = letter == 'l';
    else if (letter == 'x' || letter == 'd' || letter == 'u')
        format->radix = letter;
    else
        return report_expected(as, flag, "x, d, u, w or l");
    return true;
}

/* A value that is not known yet prints as 0. */
static bool print_value(Assembler *as, const Operand *operand, PrintFormat format)
{
    Formula formula;
    if (!operand_formula(as, operand, &formula))
        return false;
    uint32_t number = (uint32_t)formula.value.number & (format.is_long ? UINT32_MAX : UINT16_MAX);
    if (format.radix == 'd')
        bytes_printf(as->lasting, &as->reports.printed, "%d", (int)number);
    else
        bytes_printf(as->lasting, &as->reports.printed, format.radix == 'u' ? "%u" : "%X", number);
    return true;
}

bool message_print(Assembler *as)
{
    PrintFormat format = {0};
    bool sound = true;
    for (uint32_t i = 0; sound && i < as->stmt.operands.count; i++) {
        const Operand *operand = operand_at(as, i);
        if (operand->kind != OPERAND_TEXT) {
            sound = print_value(as, operand, format);
            format = (PrintFormat){0};
        } else if (operand->first[-1].kind == '/') {
            sound = take_print_flag(as, operand->first, &format);
        } else {
            token_decode_string(as->lasting, &as->reports.printed, as->parser.line, operand->first);
        }
    }
    VEC_PUSH(as->lasting, as->reports.printed, '\n');
    return sound;
}

bool message_nothing(Assembler *as)
{
    (void)as;
    return true;
}

bool message_other_target(Assembler *as)
{
    return report_fatal(as, asm_column(as), "unsupported-target",
                        "jagas assembles for the Jaguar only, not for the %s",
                        as->stmt.operation->name->text + 1);
}
