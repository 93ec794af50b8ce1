#include "asm/expression.h"

#include <string.h>

#include "asm/arithmetic.h"
#include "asm/includes.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/symbols.h"

/* `*` is where the line began, but under an .org it moves along the line. `$` is always the current
 * section offset. */
static Value here(Assembler *as, const Term *term)
{
    Value value = section_here(as);
    value.trace = record_here_trace(as);
    value.from_here = as->layout.has_base;
    if (term->operation == OP_OFFSET) {
        value.number = asm_offset(as);
        if (as->layout.has_origin)
            value.trace = trace_nonlinear(as, value.trace, NULL);
    } else if (!as->layout.has_origin) {
        value.number = value.anchor = as->layout.line_start;
    }
    return value;
}

static Bytes comparable_text(Assembler *as, const Token *token)
{
    Bytes text = {0};
    if (token->kind == TOKEN_STRING)
        token_decode_string(as->arena, &text, as->parser.line, token);
    else
        bytes_append(as->arena, &text, token->name->text, token->name->length);
    return text;
}

static bool same_text(Assembler *as, const Token *first, const Token *second)
{
    Bytes a = comparable_text(as, first), b = comparable_text(as, second);
    return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count) == 0);
}

static uint64_t ask_of_name(const Assembler *as, Operator query, const Name *name)
{
    const Symbol *symbol = symbols_find(as, name);
    bool defined = symbol && symbol->meaning != MEANING_NONE && symbol->meaning != MEANING_COMMON;
    if (query == OP_DEFINED || query == OP_UNDEFINED)
        return defined == (query == OP_DEFINED);
    return symbol && (query == OP_DECLARED ? defined || symbol->hidden : symbol->referenced);
}

static bool answer(Assembler *as, Operator query, const Token *subject, uint64_t *number)
{
    if (query < OP_IS_MACRO) {
        *number = ask_of_name(as, query, subject->name);
    } else if (query == OP_IS_MACRO) {
        *number = subject->name->macro != NULL;
    } else if (query == OP_SAME_TEXT) {
        *number = same_text(as, subject, subject + 2);
    } else if (query == OP_FILE_SIZE) {
        const SourceFile *file = includes_find(as, subject);
        *number = file ? file->size : 0;
        return file != NULL;
    } else if (query == OP_ABS_COUNT) {
        *number = as->layout.sections[SECTION_NONE].object.size;
    } else if (query == OP_DATE || query == OP_TIME) {
        *number = query == OP_DATE ? as->options->date : as->options->time;
    } else {
        *number = as->layout.mode == (query == OP_IS_GPU ? MODE_GPU : MODE_DSP);
    }
    return true;
}

void expression_fix_term(Assembler *as, Term *term, Value value)
{
    term->kind = TERM_VALUE;
    term->value = arena_copy(as->arena, &value, sizeof value);
}

static bool bind(Assembler *as, Term *term)
{
    if (term->kind == TERM_NAME) {
        term->kind = TERM_SYMBOL;
        term->symbol = symbols_mention(as, term->token->name);
        term->symbol->referenced = true;
    } else if (term->kind == TERM_HERE) {
        expression_fix_term(as, term, here(as, term));
        return report_within_limit(as, as->symbols.count++, MAX_RECORDS, "symbols and uses of '*'");
    } else if (term->kind == TERM_QUERY) {
        term->kind = TERM_NUMBER;
        return answer(as, term->operation, term->token, &term->number);
    }
    return true;
}

static Value final_value(Assembler *as, const Term *term)
{
    Symbol *symbol = term->symbol;
    const char *name = symbol->name->text;
    if (symbol->meaning == MEANING_REGISTER) {
        report_error(as, term->column, "bad-operand", "'%s' is a register, not a value", name);
    } else if (symbol->global && !symbol->hidden) {
        return (Value){.state = VALUE_EXTERNAL, .section = SECTION_NONE, .external = symbol};
    } else if (!symbol->blamed) {
        symbol->blamed = true;
        report_error(as, term->column, "undefined-symbol", "'%s' is not defined%s", name,
                     symbol->scope ? " in the scope of local labels that holds this line" : "");
    }
    return (Value){.state = VALUE_INVALID};
}

static Value operand_value(Assembler *as, const Term *term, bool final)
{
    if (term->kind == TERM_VALUE)
        return *term->value;
    if (term->kind != TERM_SYMBOL) { /* a real number has the same bits */
        Value value = value_number(term->number);
        value.is_real = term->kind == TERM_REAL;
        return value;
    }
    if (symbol_has_value(term->symbol))
        return term->symbol->value;
    return final ? final_value(as, term) : (Value){.state = VALUE_PENDING};
}

static Value evaluate(Assembler *as, const Term *terms, uint32_t count, bool final)
{
    if (count == 1)
        return operand_value(as, terms, final);
    VEC_RESERVE(as->arena, as->stack, count);
    Value *stack = as->stack.at;
    uint32_t depth = 0;
    for (const Term *term = terms; term < terms + count; term++) {
        if (term->kind == TERM_UNARY) {
            arithmetic_unary(as, term, &stack[depth - 1]);
        } else if (term->kind == TERM_BINARY) {
            depth--;
            arithmetic_binary(as, term, &stack[depth - 1], &stack[depth]);
        } else {
            stack[depth++] = operand_value(as, term, final);
        }
        if (stack[depth - 1].state < VALUE_KNOWN)
            break;
    }
    return stack[depth - 1];
}

Formula expression_bind(Assembler *as, Expression expression)
{
    Term *terms = as->parser.terms.at + expression.first;
    Formula formula = {.terms = terms, .count = expression.count, .column = expression.column};
    for (uint32_t i = 0; i < expression.count; i++)
        if (!bind(as, &terms[i]))
            return formula;
    formula.value = evaluate(as, terms, expression.count, false);
    return formula;
}

const Formula *expression_keep(Assembler *as, const Formula *formula)
{
    Formula *kept = arena_copy(as->arena, formula, sizeof *formula);
    if (formula->value.state != VALUE_PENDING) {
        kept->terms = NULL;
        kept->count = 0;
        return kept;
    }
    Term *terms = arena_copy(as->arena, formula->terms, formula->count * sizeof *terms);
    for (Term *term = terms; term < terms + formula->count; term++)
        if (term->kind == TERM_SYMBOL && symbol_has_value(term->symbol))
            expression_fix_term(as, term, term->symbol->value);
    kept->terms = terms;
    asm_charge(as, formula->count * sizeof *terms);
    return kept;
}

Value expression_resolve(Assembler *as, const Formula *formula)
{
    if (formula->value.state != VALUE_PENDING)
        return formula->value;
    return evaluate(as, formula->terms, formula->count, true);
}

Value expression_retry(Assembler *as, const Formula *formula)
{
    return evaluate(as, formula->terms, formula->count, false);
}

bool expression_require_known(Assembler *as, const Formula *formula)
{
    if (formula->value.state != VALUE_PENDING)
        return formula->value.state == VALUE_KNOWN;
    const Term *term = formula->terms;
    while (term->kind != TERM_SYMBOL || symbol_has_value(term->symbol))
        term++;
    term->symbol->blamed = true;
    return report_error(as, term->column, "undefined-symbol",
                        "'%s' is not defined yet, and its value is needed on this line",
                        term->symbol->name->text);
}

bool expression_constant(Assembler *as, const Formula *formula, uint64_t *number)
{
    if (!expression_require_known(as, formula))
        return false;
    Value value = formula->value;
    expression_make_integer(as, &value, formula->column);
    /* In a raw file with an .org, `*` counts as a number in rmac, as in `dcb.b 512-*,0`. */
    if (value.section != SECTION_NONE && !as->layout.has_base)
        return report_error(as, formula->column, "bad-expression",
                            "a number is needed here, and only the linker knows this address");
    refs_note(as, &value, USE_LAYOUT);
    *number = value.number;
    return true;
}

void expression_make_integer(Assembler *as, Value *value, uint32_t column)
{
    if (!value->is_real)
        return;
    if (value->number)
        report_rmac_differs(as, column, "takes the bits of a real number as an integer");
    bool fits = value->real > (double)INT64_MIN && value->real < (double)INT64_MAX;
    value->number = fits ? (uint64_t)(int64_t)value->real : INT64_MAX;
    value->is_real = false;
}
