/* The directives that speak to the user. */
#include "asm/directives.h"
#include "asm/parse.h"
#include "asm/refs.h"
#include "asm/report.h"

bool message_assert(Assembler *as)
{
    do {
        uint32_t column = token_column(syntax_peek(&as->parser));
        Value value;
        if (!parse_known(as, &value))
            return false;
        refs_note(as, &value, USE_TEST, NO_INDEX, 0);
        if (!value.number)
            return report_error(as, column, "assertion", "the assertion is false");
    } while (syntax_accept(&as->parser, ','));
    return parse_end(as);
}

static const char *message_text(Assembler *as, const char *otherwise)
{
    return syntax_peek(&as->parser)->kind == TOKEN_STRING ? parse_string(as) : otherwise;
}

bool message_error(Assembler *as)
{
    return report_error(as, token_column(as->operation), "user-error", "%s",
                        message_text(as, "the source asks for an error here"));
}

bool message_warn(Assembler *as)
{
    report_warning(as, token_column(as->operation), "user-warning", "%s",
                   message_text(as, "the source asks for a warning here"));
    return true;
}

typedef struct PrintFormat {
    char radix; /* x, d or u */
    bool is_long;
} PrintFormat;

static bool parse_print_flag(Assembler *as, PrintFormat *format)
{
    const Token *flag = syntax_peek(&as->parser);
    bool is_name = flag->kind == TOKEN_NAME || flag->kind == TOKEN_REGISTER;
    char letter = (char)(is_name ? flag->name->text[0] | ' ' : 0);
    if (letter == 'w' || letter == 'l')
        format->is_long = letter == 'l';
    else if (letter == 'x' || letter == 'd' || letter == 'u')
        format->radix = letter;
    else
        return report_expected(as, flag, "x, d, u, w or l");
    as->parser.next++;
    return true;
}

/* A value that is not known yet prints as 0. */
static bool print_value(Assembler *as, PrintFormat format)
{
    Formula formula;
    if (!parse_formula(as, &formula))
        return false;
    uint32_t number = (uint32_t)formula.value.number & (format.is_long ? UINT32_MAX : UINT16_MAX);
    if (format.radix == 'd')
        bytes_printf(as->lasting, &as->printed, "%d", (int)number);
    else
        bytes_printf(as->lasting, &as->printed, format.radix == 'u' ? "%u" : "%X", number);
    return true;
}

static bool print_items(Assembler *as)
{
    Parser *parser = &as->parser;
    PrintFormat format = {0};
    while (!parse_at_end(as)) {
        const Token *string = syntax_accept(parser, TOKEN_STRING);
        if (string) {
            token_decode_string(as->lasting, &as->printed, parser->line, string);
        } else if (syntax_accept(parser, '/')) {
            if (!parse_print_flag(as, &format))
                return false;
        } else if (!syntax_accept(parser, ',')) {
            if (!print_value(as, format))
                return false;
            format = (PrintFormat){0};
        }
    }
    return true;
}

bool message_print(Assembler *as)
{
    as->printing = true;
    bool sound = print_items(as);
    as->printing = false;
    VEC_PUSH(as->lasting, as->printed, '\n');
    return sound;
}

bool message_nothing(Assembler *as)
{
    (void)as;
    return true;
}

bool message_other_target(Assembler *as)
{
    return report_fatal(as, token_column(as->operation), "unsupported-target",
                        "jagas assembles for the Jaguar only, not for the %s",
                        as->operation->name->text + 1);
}
