#include "asm/arithmetic.h"

#include <inttypes.h>

#include "asm/linkable.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/spans.h"

static bool refuse(Assembler *as, const Term *term, const char *reason)
{
    return report_error(as, term->column, "bad-expression", "%s", reason);
}

static bool refuse_real(Assembler *as, const Term *term)
{
    return refuse(as, term, "this operator does not take a real number");
}

/* Rounded down, by Newton's method. */
static uint64_t square_root(uint64_t n)
{
    uint64_t root = n, next = n / 2 + n % 2;
    while (next < root) {
        root = next;
        next = (root + n / root) / 2;
    }
    return root;
}

static uint64_t compute_unary(Operator operation, uint64_t n)
{
    uint64_t magnitude = (int64_t)n < 0 ? 0 - n : n;
    switch (operation) {
    case OP_NEGATE:
        return 0 - n;
    case OP_INVERT:
        return ~n;
    case OP_NOT:
        return !n;
    case OP_LOW_BYTE:
        return n & 0xFF;
    case OP_HIGH_BYTE:
        return n >> 8 & 0xFF;
    case OP_LOW_WORD:
        return n & 0xFFFF;
    case OP_MAGNITUDE:
        return magnitude;
    case OP_ROOT:
        return square_root(magnitude);
    default:
        return (uint64_t)((int64_t)n / 4);
    }
}

static bool apply_unary(Assembler *as, const Term *term, Value *value)
{
    if (value->section != SECTION_NONE)
        return refuse(as, term, "this operator does not take an address that the linker moves");
    if (value->is_real) {
        value->real = -value->real;
        return term->operation == OP_NEGATE || refuse_real(as, term);
    }
    int64_t number = (int64_t)value->number;
    if (term->operation == OP_BYTES_TO_LONGS && (number % 4 || number < 0 || number > 128))
        return report_error(as, term->column, "out-of-range",
                            "this offset counts bytes: a multiple of 4 up to 128, not %" PRId64,
                            number);
    value->number = compute_unary(term->operation, value->number);
    return true;
}

/* Applies OP_WRAP, OP_NARROW, OP_CUT or OP_FIT. A value that fits keeps its trace. */
static bool limit_width(Assembler *as, const Term *term, Value *value)
{
    int64_t number = (int64_t)value->number;
    unsigned bits = term->operation >= OP_CUT ? (unsigned)term->number : 32;
    bool fits = number >= -(INT64_C(1) << (bits - 1)) && number < INT64_C(1) << bits;
    if (value->is_real)
        return true;
    if (!fits && (term->operation == OP_NARROW || term->operation == OP_FIT))
        return report_error(as, term->column, "out-of-range", "%" PRId64 " needs more than %u bits",
                            number, bits);
    if (term->operation < OP_CUT) {
        value->number = (uint64_t)(int64_t)(int32_t)number;
    } else if (!fits) {
        report_warning(as, term->column, "field-overflow", "%" PRId64 " is cut to %u bits", number,
                       bits);
        value->number &= (UINT64_C(1) << bits) - 1;
        value->trace = trace_nonlinear(as, value->trace, NULL);
    }
    return true;
}

void arithmetic_unary(Assembler *as, const Term *term, Value *value)
{
    bool limits = term->operation >= OP_WRAP;
    if (!(limits ? limit_width : apply_unary)(as, term, value))
        value->state = VALUE_INVALID;
    if (limits)
        return;
    value->trace = trace_nonlinear(as, value->trace, NULL);
    value->distorted |= value->external != NULL;
}

static bool is_comparison(Operator operation)
{
    return operation >= OP_EQUAL;
}

static bool is_less(const Value *left, const Value *right, bool is_signed)
{
    if (left->is_real || right->is_real)
        return value_as_real(left) < value_as_real(right);
    return is_signed ? (int64_t)left->number < (int64_t)right->number
                     : left->number < right->number;
}

static bool compare(Operator operation, const Value *first, const Value *second)
{
    enum { LESS = 1, SAME = 2, MORE = 4 };
    static const uint8_t holds_if[] = {
        [OP_EQUAL] = SAME, [OP_UNEQUAL] = LESS | MORE,
        [OP_BELOW] = LESS, [OP_NOT_BELOW] = SAME | MORE,
        [OP_ABOVE] = MORE, [OP_NOT_ABOVE] = SAME | LESS,
        [OP_LESS] = LESS,  [OP_NOT_LESS] = SAME | MORE,
        [OP_MORE] = MORE,  [OP_NOT_MORE] = SAME | LESS,
    };
    bool is_signed = operation >= OP_LESS;
    return holds_if[operation] & (is_less(first, second, is_signed)   ? LESS
                                  : is_less(second, first, is_signed) ? MORE
                                                                      : SAME);
}

static bool refuse_zero(Assembler *as, const Term *term)
{
    return report_error(as, term->column, "divide-by-zero", "division by zero");
}

static bool compute_real(Assembler *as, const Term *term, Value *left, const Value *right)
{
    double a = value_as_real(left), b = value_as_real(right);
    int operation = term->operation;
    if (operation > OP_DIVIDE_LONGS)
        return refuse_real(as, term);
    if (operation >= OP_DIVIDE && b == 0)
        return refuse_zero(as, term);
    left->real = operation == OP_ADD        ? a + b
                 : operation == OP_SUBTRACT ? a - b
                 : operation == OP_MULTIPLY ? a * b
                                            : a / b;
    left->is_real = true;
    return true;
}

static uint64_t compute_integer(Operator operation, uint64_t a, uint64_t b)
{
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
    case OP_DIVIDE_LONGS:
        return (uint64_t)((int64_t)(int32_t)a / (int32_t)b);
    case OP_REMAINDER:
        return a % b;
    case OP_SHIFT_LEFT: /* the count wraps, as it does in rmac on every 64-bit host */
        return a << b % 64;
    case OP_SHIFT_RIGHT:
        return a >> b % 64;
    case OP_SHIFT_SIGNED:
        return (int64_t)a < 0 ? ~(~a >> b % 64) : a >> b % 64;
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

/* Beyond sums and differences, the result keeps the section of the left side. */
static bool combine_sections(Assembler *as, const Term *term, Value *left, const Value *right)
{
    bool additive = term->operation == OP_ADD || term->operation == OP_SUBTRACT;
    if (is_comparison(term->operation)) {
        if (left->section != right->section)
            return refuse(as, term, "only the linker knows how these two values compare");
        left->section = SECTION_NONE;
    } else if (additive && left->section == SECTION_NONE) {
        left->section = right->section;
        left->anchor = right->anchor;
        left->from_here = right->from_here;
    } else if (additive && right->section != SECTION_NONE) {
        if (term->operation == OP_ADD)
            return refuse(as, term, "two addresses that the linker moves cannot be added");
        left->section = SECTION_NONE;
    }
    return true;
}

static bool combine_externals(Assembler *as, const Term *term, Value *left, const Value *right)
{
    if (left->external && right->external)
        return refuse(as, term, "an expression can hold only one external symbol");
    bool adds = term->operation == OP_ADD || (term->operation == OP_SUBTRACT && left->external);
    left->distorted |= right->distorted || !adds || left->section != SECTION_NONE;
    left->external = left->external ? left->external : right->external;
    left->state = VALUE_EXTERNAL;
    return true;
}

static bool apply_binary(Assembler *as, const Term *term, Value *left, const Value *right)
{
    if (!left->external && !right->external)
        left->distorted =
            !is_comparison(term->operation) && linkable_distorts(as, term->operation, left, right);
    if (!combine_sections(as, term, left, right) ||
        ((left->external || right->external) && !combine_externals(as, term, left, right)))
        return false;
    if (is_comparison(term->operation)) {
        left->number = compare(term->operation, left, right);
        left->is_real = false;
        return true;
    }
    if (left->is_real || right->is_real)
        return compute_real(as, term, left, right);
    uint64_t divisor = term->operation == OP_DIVIDE_LONGS ? (uint32_t)right->number : right->number;
    if (!divisor && term->operation >= OP_DIVIDE && term->operation <= OP_REMAINDER)
        return refuse_zero(as, term);
    left->number = compute_integer(term->operation, left->number, right->number);
    return true;
}

void arithmetic_binary(Assembler *as, const Term *term, Value *left, const Value *right)
{
    if (as->recorder)
        left->span = span_of_result(as, left, right);
    if (!apply_binary(as, term, left, right))
        left->state = VALUE_INVALID;
    if (!left->trace && !right->trace)
        return;
    if (term->operation == OP_ADD || term->operation == OP_SUBTRACT)
        left->trace = trace_add(as, left->trace, right->trace, term->operation == OP_SUBTRACT);
    else
        left->trace = trace_nonlinear(as, left->trace, right->trace);
}
