/* The directives that store or reserve data. */
#include <inttypes.h>
#include <string.h>

#include "asm/arithmetic.h"
#include "asm/directives.h"
#include "asm/expression.h"
#include "asm/field.h"
#include "asm/includes.h"
#include "asm/listing.h"
#include "asm/operands.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/symbols.h"

/* By the letter of a size, or 0 for none. Where nothing is stored, rmac's ds multiplies by its own
 * code for the size. That reserves too much for some sizes, and programs are laid out by it. */
static const struct {
    uint8_t bytes;
    uint8_t field; /* FieldKind, of the integers */
    uint16_t reserved;
} sizes['z'] = {
    [0] = {2, FIELD_WORD, 8},      ['b'] = {1, FIELD_BYTE, 1},         ['w'] = {2, FIELD_WORD, 2},
    ['l'] = {4, FIELD_LONG, 4},    ['i'] = {4, FIELD_SWAPPED_LONG, 4}, ['q'] = {8, FIELD_QUAD, 256},
    ['s'] = {4, .reserved = 32},   ['d'] = {8, .reserved = 16},        ['x'] = {12, .reserved = 64},
    ['p'] = {12, .reserved = 128},
};

unsigned data_size_in_bytes(char letter)
{
    return sizes[(uint8_t)letter].bytes;
}

static Field data_field(const Assembler *as, char letter)
{
    return field_at(as, sizes[(uint8_t)letter].field, USE_DATA, asm_offset(as));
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
    refs_note(as, &formula->value, USE_LAYOUT);
    if (!formula->value.is_real && formula->value.number)
        report_rmac_differs(as, formula->column, "takes the bits of an integer as a real number");
    union {
        double real;
        uint64_t bits;
    } wide = {value_as_real(&formula->value)};
    if (as->stmt.size != 's')
        return as->stmt.size == 'd' ? section_emit(as, wide.bits, 8) : emit_extended(as, wide.bits);
    union {
        float real;
        uint32_t bits;
    } narrow = {(float)wide.real};
    return section_emit(as, narrow.bits, 4);
}

bool data_store_bytes(Assembler *as, const void *bytes, size_t size)
{
    uint32_t offset = asm_offset(as);
    if (!section_advance(as, size))
        return false;
    if (size)
        memcpy(section_bytes(as, as->layout.section, offset), bytes, size);
    return true;
}

bool data_store(Assembler *as, const Operand *operand)
{
    char size = as->stmt.size;
    if (size == 'b' && syntax_lone_token(operand, TOKEN_STRING)) {
        as->text.count = 0;
        token_decode_string(as->arena, &as->text, as->parser.line, operand->first);
        return data_store_bytes(as, as->text.at, as->text.count);
    }
    Formula formula = {0};
    if (!operand_formula(as, operand, &formula) && operand->kind != OPERAND_EXPRESSION)
        return false;
    if (size == 's' || size == 'd' || size == 'x')
        return emit_real(as, &formula);
    Field field = data_field(as, size);
    if (!section_advance(as, data_size_in_bytes(size)))
        return false;
    field_fill(as, &field, &formula);
    return !as->stopped;
}

static bool refuse_size(Assembler *as)
{
    return report_error(as, token_column(as->stmt.operation + 1), "bad-operand",
                        "%s does not take the size .%c", as->stmt.operation->name->text,
                        as->stmt.size);
}

bool data_dc(Assembler *as)
{
    if (as->stmt.size == 'p')
        return refuse_size(as);
    if (!as->stmt.operands.count)
        return report_expected(as, operand_at(as, 0)->first, "a value");
    if (as->stmt.size == 'i' && as->stmt.operands.count > 1)
        report_rmac_differs(as, token_column(operand_at(as, 1)->first),
                            "swaps the words of only the first value of dc.i");
    record_data(as);
    /* A fast path for tables: a literal that fits is stored without a field. */
    unsigned size = data_size_in_bytes(as->stmt.size);
    bool is_plain = !as->recorder && size <= 4 && as->stmt.size != 'i' && as->stmt.size != 's';
    VEC_EACH(const Operand, operand, as->stmt.operands) {
        const Term *term =
            is_plain && operand->kind == OPERAND_EXPRESSION && operand->first->kind == TOKEN_NUMBER
                ? syntax_lone_number(&as->parser, operand)
                : NULL;
        if (!(term && !(term->number >> 8 * size) ? section_emit(as, term->number, size)
                                                  : data_store(as, operand)))
            return false;
    }
    return true;
}

static bool check_count(Assembler *as, uint64_t count, uint32_t column)
{
    return count <= UINT32_MAX ||
           report_error(as, column, "out-of-range", "%" PRId64 " is not a possible count",
                        (int64_t)count);
}

static bool take_count(Assembler *as, const Operand *operand, uint64_t *count)
{
    return operand_constant(as, operand, count) &&
           check_count(as, *count, token_column(operand->first));
}

/* Stores `count` copies of a value. A plain number is stored once and its bytes are copied; any
 * other value needs a field for each copy. */
static bool emit_block(Assembler *as, uint64_t count, char letter, const Formula *formula)
{
    unsigned size = data_size_in_bytes(letter);
    uint32_t start = asm_offset(as), errors = as->reports.diagnostics.errors;
    if (!section_advance(as, count * size))
        return false;
    const Value *value = &formula->value;
    bool alike = value->state == VALUE_KNOWN && value->section == SECTION_NONE && !value->trace &&
                 !(as->recorder && value->number > UINT16_MAX && count <= MAX_ITEMS);
    Field field = data_field(as, letter);
    field.wraps = true;
    for (uint64_t i = 0; i < count && as->reports.diagnostics.errors == errors; i++) {
        field.offset = start + (uint32_t)i * size;
        if (alike && i) {
            uint8_t *bytes = section_bytes(as, as->layout.section, field.offset);
            for (uint8_t *end = bytes + (count - 1) * size; bytes < end; bytes++)
                *bytes = *(bytes - size);
            break;
        }
        field_fill(as, &field, formula);
    }
    return as->reports.diagnostics.errors == errors;
}

bool data_dcb(Assembler *as)
{
    if (as->stmt.size && !strchr("bwlq", as->stmt.size))
        return refuse_size(as);
    if (as->stmt.size == 'q')
        report_rmac_differs(as, asm_column(as), "stores nothing for dcb.q");
    uint64_t count;
    Formula value;
    if (!operands_count(as, 2, 2) || !take_count(as, operand_at(as, 0), &count) ||
        !operand_formula(as, operand_at(as, 1), &value))
        return false;
    record_data(as);
    return emit_block(as, count, as->stmt.size, &value);
}

bool data_reserve(Assembler *as, uint64_t count, unsigned unit, uint32_t column)
{
    if (!check_count(as, count, column))
        return false;
    if (!section_stores(as))
        listing_show_value(as, (uint32_t)count);
    record_data(as);
    return section_advance(as, count * unit);
}

static bool reserve_units(Assembler *as, uint64_t count, uint32_t column)
{
    char size = as->stmt.size;
    if (count && as->layout.has_origin && as->layout.section == SECTION_BSS)
        report_rmac_differs(as, asm_column(as), "does not advance an .org in bss");
    if (count && section_stores(as) && size && !strchr("bwl", size))
        report_rmac_differs(as, asm_column(as), "reserves nothing for this size");
    unsigned unit = section_stores(as) ? data_size_in_bytes(size) : sizes[(uint8_t)size].reserved;
    return size == 'i' ? refuse_size(as) : data_reserve(as, count, unit, column);
}

bool data_ds(Assembler *as)
{
    Formula formula;
    if (!operand_formula(as, operand_at(as, 0), &formula))
        return false;
    expression_make_integer(as, &formula.value, formula.column);
    uint64_t count = formula.value.number;
    if (formula.value.state == VALUE_KNOWN)
        refs_note(as, &formula.value, USE_LAYOUT);
    else if (!field_guess_count(as, &formula, &count))
        return false;
    return reserve_units(as, count, formula.column);
}

/* A ring buffer: a ds at a multiple of the least power of two that holds its count. As in rmac,
 * that is never the section's very start. */
bool data_dsm(Assembler *as)
{
    uint64_t count = 0, ring = 1, offset = asm_offset(as);
    bool sound = take_count(as, operand_at(as, 0), &count);
    while (sound && ring < count)
        ring *= 2;
    uint64_t start = offset <= ring ? ring : (offset + ring - 1) / ring * ring;
    if (sound && start != offset && (section_stores(as) || offset > ring))
        report_rmac_differs(as, asm_column(as), "loses its place in the section at this .dsm");
    sound = sound && data_reserve(as, start - offset, 1, asm_column(as));
    if (as->stmt.size != 'b')
        section_pad_odd(as);
    if (as->stmt.label)
        symbols_define_label(as);
    return sound && reserve_units(as, count, asm_column(as));
}

/* .init [#count,] value[.size], ... */
bool data_init(Assembler *as)
{
    for (uint32_t i = 0; !i || i < as->stmt.operands.count; i++) {
        Operand operand = *operand_at(as, i);
        uint64_t count = 1;
        if (operand.kind == OPERAND_IMMEDIATE) {
            operand.kind = OPERAND_EXPRESSION;
            if (!take_count(as, &operand, &count))
                return false;
            operand = *operand_at(as, ++i);
        }
        const Token *suffix = operand.kind == OPERAND_SIZED ? operand.end - 1 : NULL;
        char letter = (char)(suffix ? suffix->detail : as->stmt.size);
        operand.kind = suffix ? OPERAND_EXPRESSION : operand.kind;
        if (letter && !strchr("bwl", letter))
            return report_expected(as, suffix ? suffix : as->stmt.operation + 1, ".b, .w or .l");
        if (suffix && letter == 'w')
            report_rmac_differs(as, token_column(suffix), "takes this .w for .b");
        Formula value;
        if (!operand_formula(as, &operand, &value) || !emit_block(as, count, letter, &value))
            return false;
    }
    return true;
}

/* .incbin "file"[,size[,start]] */
bool data_incbin(Assembler *as)
{
    const Token *name = operand_at(as, 0)->first;
    if (name->kind != TOKEN_STRING)
        return report_expected(as, name, "the name of a file, in quotes");
    const SourceFile *file = includes_find(as, name);
    uint64_t size = 0, start = 0;
    if (!file || !operands_count(as, 1, 3) || !operand_optional(as, 1, &size) ||
        !operand_optional(as, 2, &start))
        return false;
    if (operand_at(as, 1)->kind == OPERAND_NONE)
        size = file->size - start;
    if (start > file->size || size > file->size - start)
        return report_error(as, token_column(name + 1) + 1, "out-of-range",
                            "the file has only %" PRIu64 " bytes", (uint64_t)file->size);
    record_data(as);
    return data_store_bytes(as, file->bytes + start, (size_t)size);
}
