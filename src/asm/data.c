/* The directives that store or reserve data. */
#include <inttypes.h>
#include <string.h>

#include "asm/arithmetic.h"
#include "asm/directives.h"
#include "asm/expression.h"
#include "asm/field.h"
#include "asm/includes.h"
#include "asm/listing.h"
#include "asm/parse.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/section.h"

static unsigned size_in_bytes(char letter)
{
    switch (letter) {
    case 'b':
        return 1;
    case 'l':
    case 'i':
    case 's':
        return 4;
    case 'q':
    case 'd':
        return 8;
    case 'x':
    case 'p':
        return 12;
    default:
        return 2;
    }
}

static Field data_field(const Assembler *as, char letter)
{
    FieldKind kind = letter == 'b'   ? FIELD_BYTE
                     : letter == 'l' ? FIELD_LONG
                     : letter == 'i' ? FIELD_SWAPPED_LONG
                     : letter == 'q' ? FIELD_QUAD
                                     : FIELD_WORD;
    return field_at(as, kind, USE_DATA, asm_offset(as));
}

/* The 68881's format: a 15-bit exponent, a spare word, and a mantissa with its leading bit. */
static bool emit_extended(Assembler *as, uint64_t bits)
{
    uint64_t exponent = bits >> 52 & 0x7FF;
    uint64_t head = (bits >> 48 & 0x8000) | (exponent ? exponent - 1023 + 16383 : 0);
    return section_emit(as, head << 16, 4) &&
           section_emit(as, exponent ? bits << 11 | 1ULL << 63 : 0, 8);
}

static bool emit_real(Assembler *as, const Formula *formula)
{
    if (!expression_require_known(as, formula))
        return false;
    refs_note(as, &formula->value, USE_LAYOUT, NO_INDEX, 0);
    if (!formula->value.is_real && formula->value.number)
        report_rmac_differs(as, formula->column, "takes the bits of an integer as a real number");
    union {
        double real;
        uint64_t bits;
    } wide = {value_as_real(&formula->value)};
    if (as->size != 's')
        return as->size == 'd' ? section_emit(as, wide.bits, 8) : emit_extended(as, wide.bits);
    union {
        float real;
        uint32_t bits;
    } narrow = {(float)wide.real};
    return section_emit(as, narrow.bits, 4);
}

static bool emit_bytes(Assembler *as, const void *bytes, size_t size)
{
    uint32_t offset = asm_offset(as);
    if (!section_advance(as, size))
        return false;
    if (size)
        memcpy(section_bytes(as, as->section, offset), bytes, size);
    return true;
}

static bool require_expression(Assembler *as, const Operand *operand)
{
    return operand->kind == OPERAND_EXPRESSION ||
           report_expected(as, operand->kind == OPERAND_SIZED ? operand->end - 1 : operand->first,
                           operand->kind == OPERAND_SIZED ? "a comma" : "a value");
}

static bool emit_constant(Assembler *as, const Operand *operand)
{
    if (as->size == 'b' && syntax_lone_token(operand, TOKEN_STRING)) {
        as->text.count = 0;
        token_decode_string(as->arena, &as->text, as->parser.line, operand->first);
        return emit_bytes(as, as->text.at, as->text.count);
    }
    if (!require_expression(as, operand))
        return false;
    Formula formula = expression_bind(as, operand->expression);
    if (as->size == 's' || as->size == 'd' || as->size == 'x')
        return emit_real(as, &formula);
    return field_emit(as, data_field(as, as->size), size_in_bytes(as->size), &formula);
}

static bool refuse_size(Assembler *as)
{
    return report_error(as, token_column(as->operation + 1), "bad-operand",
                        "%s does not take the size .%c", as->operation->name->text, as->size);
}

bool data_dc(Assembler *as)
{
    if (as->size == 'p')
        return refuse_size(as);
    if (parse_at_end(as))
        return report_expected(as, syntax_peek(&as->parser), "a value");
    if (!parse_operands(as) || !parse_end(as))
        return false;
    if (as->size == 'i' && as->parser.operands.count > 1)
        report_rmac_differs(as, token_column(as->parser.operands.at[1].first),
                            "swaps the words of only the first value of dc.i");
    record_data(as);
    VEC_EACH(const Operand, operand, as->parser.operands)
        if (!emit_constant(as, operand))
            return false;
    return true;
}

static bool check_count(Assembler *as, uint64_t count, uint32_t column)
{
    return count <= UINT32_MAX ||
           report_error(as, column, "out-of-range", "%" PRId64 " is not a possible count",
                        (int64_t)count);
}

/* Copies of a plain number are alike, so only the first is a field. */
static bool emit_block(Assembler *as, uint64_t count, char letter, const Formula *formula)
{
    unsigned size = size_in_bytes(letter);
    uint32_t start = asm_offset(as), errors = as->diagnostics.errors;
    if (!section_advance(as, count * size))
        return false;
    const Value *value = &formula->value;
    bool alike = value->state == VALUE_KNOWN && value->section == SECTION_NONE && !value->trace &&
                 !(as->recorder && value->number > UINT16_MAX && count <= MAX_ITEMS);
    Field field = data_field(as, letter);
    field.wraps = true;
    for (uint64_t i = 0; i < count && as->diagnostics.errors == errors; i++) {
        field.offset = start + (uint32_t)i * size;
        if (alike && i) {
            uint8_t *bytes = section_bytes(as, as->section, field.offset);
            for (uint8_t *end = bytes + (count - 1) * size; bytes < end; bytes++)
                *bytes = *(bytes - size);
            break;
        }
        field_fill(as, &field, formula);
    }
    return as->diagnostics.errors == errors;
}

bool data_dcb(Assembler *as)
{
    if (as->size && !strchr("bwlq", as->size))
        return refuse_size(as);
    if (!parse_operands(as) || !parse_count_operands(as, 2, 2) || !parse_end(as))
        return false;
    const Operand *operands = as->parser.operands.at;
    if (!require_expression(as, &operands[0]) || !require_expression(as, &operands[1]))
        return false;
    if (as->size == 'q')
        report_rmac_differs(as, token_column(as->operation), "stores nothing for dcb.q");
    Formula count = expression_bind(as, operands[0].expression);
    Formula value = expression_bind(as, operands[1].expression);
    uint64_t number;
    if (!expression_constant(as, &count, USE_LAYOUT, &number) ||
        !check_count(as, number, count.column))
        return false;
    record_data(as);
    return emit_block(as, number, as->size, &value);
}

/* Takes the count that the last pass ended with. */
static bool guess_count(Assembler *as, const Formula *formula, uint64_t *count)
{
    Guesses *guesses = as->guesses;
    if (!report_within_limit(as, as->guesses_used, MAX_ITEMS, "counts that use later symbols"))
        return false;
    if (as->guesses_used == guesses->count)
        VEC_PUSH(as->lasting, *guesses, (Guess){0});
    Guess *guess = &guesses->at[as->guesses_used++];
    guess->formula = expression_keep(as, formula);
    guess->where = reader_locate(&as->reader);
    *count = guess->count;
    if (*count)
        report_rmac_differs(as, formula->column, "reserves nothing for a count defined later");
    return true;
}

/* Where nothing is stored, rmac multiplies by its own code for the size. That reserves too much for
 * some sizes, and programs are laid out by it. */
static unsigned reserved_unit(const Assembler *as)
{
    static const char letters[] = "bwl\0dsxpq";
    const char *letter = memchr(letters, as->size, sizeof letters - 1);
    return section_stores(as) || !letter ? size_in_bytes(as->size) : 1U << (letter - letters);
}

bool data_ds(Assembler *as)
{
    Formula formula;
    if (as->size == 'i')
        return refuse_size(as);
    if (!parse_formula(as, &formula) || !parse_end(as))
        return false;
    expression_make_integer(as, &formula.value, formula.column);
    uint64_t count = formula.value.number;
    if (formula.value.state == VALUE_KNOWN)
        refs_note(as, &formula.value, USE_LAYOUT, NO_INDEX, 0);
    else if (!guess_count(as, &formula, &count))
        return false;
    if (!check_count(as, count, formula.column))
        return false;
    if (count && as->has_origin && as->section == SECTION_BSS)
        report_rmac_differs(as, token_column(as->operation), "does not advance an .org in bss");
    if (!section_stores(as))
        listing_show_value(as, (uint32_t)count);
    else if (count && as->size && !strchr("bwl", as->size))
        report_rmac_differs(as, token_column(as->operation), "reserves nothing for this size");
    record_data(as);
    return section_advance(as, count * reserved_unit(as));
}

/* .init [#count,] value[.size], ... */
bool data_init(Assembler *as)
{
    Parser *parser = &as->parser;
    do {
        uint64_t count = 1;
        uint32_t column = token_column(syntax_peek(parser));
        Formula value;
        if (syntax_accept(parser, '#') && (!parse_constant(as, USE_LAYOUT, &count) ||
                                           !check_count(as, count, column) || !parse_comma(as)))
            return false;
        if (!parse_formula(as, &value))
            return false;
        const Token *suffix = syntax_accept(parser, TOKEN_SIZE);
        char letter = (char)(suffix ? suffix->detail : as->size);
        if (letter && !strchr("bwl", letter))
            return report_expected(as, suffix ? suffix : as->operation + 1, ".b, .w or .l");
        if (suffix && letter == 'w')
            report_rmac_differs(as, token_column(suffix), "takes this .w for .b");
        if (!emit_block(as, count, letter, &value))
            return false;
    } while (syntax_accept(parser, ','));
    return parse_end(as);
}

/* Leaves `number` as it is where the operand is left out. */
static bool parse_optional(Assembler *as, uint64_t *number)
{
    if (!syntax_accept(&as->parser, ',') || parse_at_end(as) ||
        syntax_peek(&as->parser)->kind == ',')
        return true;
    return parse_constant(as, USE_LAYOUT, number);
}

/* .incbin "file"[,size[,start]] */
bool data_incbin(Assembler *as)
{
    const Token *name = parse_token(as, TOKEN_STRING, "the name of a file, in quotes");
    const SourceFile *file = name ? includes_find(as, name) : NULL;
    if (!file)
        return false;
    const Token *after = syntax_peek(&as->parser);
    bool has_size = after->kind == ',' && after[1].kind != ',' && after[1].kind != TOKEN_END;
    uint64_t size = 0, start = 0;
    if (!parse_optional(as, &size) || !parse_optional(as, &start) || !parse_end(as))
        return false;
    if (!has_size)
        size = file->size - start;
    if (start > file->size || size > file->size - start)
        return report_error(as, token_column(after) + 1, "out-of-range",
                            "the file has only %" PRIu64 " bytes", (uint64_t)file->size);
    record_data(as);
    return emit_bytes(as, file->bytes + start, (size_t)size);
}
