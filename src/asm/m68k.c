/* Encoding a 68000 instruction by its row. */
#include "asm/m68k.h"

#include <string.h>

#include "asm/debug.h"
#include "asm/expression.h"
#include "asm/host.h"
#include "asm/record.h"
#include "asm/report.h"
#include "asm/section.h"

enum { OPCODE_NOP = 0x4E71, OPCODE_BSR = 0x6100 };

static unsigned size_field(const M68kInsn *insn)
{
    static const uint16_t bits[][3] = {
        /* for a byte, a word and a long */
        [SIZING_AT6] = {0, 1 << 6, 2 << 6},
        [SIZING_AT8] = {0, 0, 1 << 8},
        [SIZING_LONG6] = {0, 0, 1 << 6},
        [SIZING_AT12] = {1 << 12, 3 << 12, 2 << 12},
    };
    return bits[insn->row->sizing][insn->size == 'b' ? 0 : insn->size == 'l' ? 2 : 1];
}

static unsigned operand_field(const M68kOperand *operand, M68kPlace place)
{
    unsigned mode = operand->mode < EA_SHORT ? operand->mode : 7;
    unsigned number = operand->mode < EA_SHORT ? operand->bits : operand->mode - EA_SHORT;
    switch (place) {
    case PLACE_LOW:
    case PLACE_LOW_DISPLACED:
        return number;
    case PLACE_HIGH:
        return number << 9;
    case PLACE_BOTH:
        return number << 9 | number;
    case PLACE_EA:
    case PLACE_EA_BYTE:
    case PLACE_EA_ADDRESS:
        return mode << 3 | number;
    case PLACE_EA_HIGH:
        return number << 9 | mode << 6;
    default:
        return 0;
    }
}

/* Fills a field that lies `back` bytes before the current offset. */
static void fill(Assembler *as, FieldKind kind, RefUse use, uint32_t back,
                 const M68kOperand *operand)
{
    Field field = field_at(as, kind, use, asm_offset(as) - back);
    field.wraps = true;
    field.absolute =
        operand->mode == EA_LONG && kind == FIELD_LONG && m68k_switch_on(as, SWITCH_PC_RELATIVE);
    field.address = as->recorder ? as->recorder->program.host.count - 1 : NO_INDEX;
    /* Where the other sections of a raw file begin is known only at the end. */
    const Value *value = &operand->formula.value;
    if (kind >= FIELD_PC_BYTE && value->state == VALUE_KNOWN &&
        value->section != as->layout.section && value->section != SECTION_NONE)
        field_defer(as, &field, expression_keep(as, &operand->formula));
    else
        field_fill(as, &field, &operand->formula);
}

static void append(Assembler *as, FieldKind kind, RefUse use, const M68kOperand *operand)
{
    unsigned size = kind == FIELD_LONG ? 4 : 2;
    bool in_low_byte = kind == FIELD_BYTE || kind == FIELD_INDEX_BYTE;
    if (section_emit(as, operand->index, size))
        fill(as, kind, use, in_low_byte ? 1 : size, operand);
}

static void append_extension(Assembler *as, const M68kOperand *operand, char size, RefUse use)
{
    static const uint8_t kinds[] = {
        [EA_DISPLACED] = FIELD_SHORT_WORD, [EA_INDEXED] = FIELD_INDEX_BYTE,
        [EA_SHORT] = FIELD_SHORT_WORD,     [EA_LONG] = FIELD_LONG,
        [EA_PC_DISPLACED] = FIELD_PC_WORD, [EA_PC_INDEXED] = FIELD_PC_BYTE,
    };
    if (operand->mode == EA_IMMEDIATE)
        append(as,
               size == 'b'   ? FIELD_BYTE
               : size == 'l' ? FIELD_LONG
                             : FIELD_WORD,
               USE_VALUE, operand);
    else if (operand->mode >= EA_DISPLACED)
        append(as, kinds[operand->mode], use, operand);
}

static bool known_number(Assembler *as, const M68kOperand *operand, uint32_t most, uint64_t *number)
{
    return expression_constant(as, &operand->formula, number) &&
           field_check_range(as, (int64_t)*number, 0, most, operand->column);
}

/* -(An) takes its registers in the opposite order. */
static void append_mask(Assembler *as, const M68kOperand *list, const M68kOperand *memory)
{
    uint64_t mask = list->mode == EA_LIST ? list->bits
                    : list->mode == EA_AN ? 0x100U << list->bits
                                          : 1U << list->bits;
    if (list->mode == EA_IMMEDIATE && !known_number(as, list, UINT16_MAX, &mask))
        return;
    uint64_t reversed = 0;
    for (int bit = 0; bit < 16; bit++)
        reversed = reversed << 1 | (mask >> bit & 1);
    section_emit(as, memory->mode == EA_PREDEC ? reversed : mask, 2);
}

static void place_value(Assembler *as, const M68kInsn *insn, const M68kOperand *operand,
                        M68kPlace place)
{
    uint64_t vector;
    switch (place) {
    case PLACE_LOW_DISPLACED:
        append(as, FIELD_SHORT_WORD, USE_ACCESS, operand);
        break;
    case PLACE_EA:
    case PLACE_EA_HIGH:
    case PLACE_AFTER:
        append_extension(as, operand, insn->size, USE_ACCESS);
        break;
    case PLACE_EA_BYTE:
    case PLACE_AFTER_BYTE:
        append_extension(as, operand, 'b', USE_ACCESS);
        break;
    case PLACE_EA_ADDRESS:
        append_extension(as, operand, insn->size, USE_VALUE);
        break;
    case PLACE_QUICK:
        fill(as, FIELD_QUICK, USE_VALUE, 2, operand);
        break;
    case PLACE_LOW_BYTE:
        fill(as, FIELD_BYTE, USE_VALUE, 1, operand);
        break;
    case PLACE_VECTOR:
        if (known_number(as, operand, 15, &vector))
            *section_bytes(as, as->layout.section, asm_offset(as) - 1) |= (uint8_t)vector;
        break;
    case PLACE_BRANCH:
    case PLACE_LOOP:
        if (insn->size == 'b' || insn->size == 's')
            fill(as, FIELD_BRANCH_BYTE, USE_ACCESS, 2, operand);
        else
            append(as, FIELD_BRANCH_WORD, USE_ACCESS, operand);
        break;
    default:
        break;
    }
}

static void encode(Assembler *as, const M68kInsn *insn)
{
    const M68kRow *row = insn->row;
    const M68kOperand *operands = insn->operands;
    unsigned word = row->opcode | size_field(insn) | operand_field(&operands[0], row->places[0]) |
                    operand_field(&operands[1], row->places[1]);
    if (!section_emit(as, word, 2))
        return;
    for (int i = 0; i < 2; i++)
        if (row->places[i] == PLACE_MASK)
            append_mask(as, &operands[i], &operands[!i]);
    for (int i = 0; i < 2; i++)
        place_value(as, insn, &operands[i], row->places[i]);
}

bool m68k_statement(Assembler *as)
{
    M68kInsn insn = {.size = as->stmt.size};
    if (!m68k_match(as, &insn))
        return false;
    if (insn.row->places[1] == PLACE_LOOP && strcmp(insn.row->mnemonic, "dbhs") == 0)
        report_rmac_differs(as, asm_column(as), "assembles dbhs as dbhi");
    if (as->recorder)
        host_record(as, &insn);
    if (as->switches)
        m68k_optimize(as, &insn);
    debug_note_line(as);
    encode(as, &insn);
    return true;
}

/* The distance from the word after the opcode, or from the extension word. A plain number in
 * d(pc) is the distance itself. */
static bool measure(Assembler *as, const Field *field, const Value *value, uint32_t column,
                    int32_t *distance)
{
    bool branches = field->kind >= FIELD_BRANCH_BYTE;
    uint32_t target = (uint32_t)value->number;
    *distance = (int32_t)target;
    if (value->section == SECTION_NONE)
        return !branches ||
               report_error(as, column, "bad-expression",
                            "a branch goes to a label of its own section; use jmp or jsr");
    if (value->section != field->section && as->options->format != FORMAT_RAW)
        return report_error(as, column, "bad-expression",
                            "this label is in another section, out of reach of the pc");
    uint32_t from = field->offset + (field->kind == FIELD_BRANCH_BYTE ? 2 : 0);
    *distance = (int32_t)(section_start(as, value->section) + target -
                          section_start(as, field->section) - from);
    if (branches && as->recorder && value->section == field->section)
        as->recorder->program.host.at[field->address].target = target;
    return true;
}

static void store_distance(Assembler *as, const Field *field, int32_t distance, uint32_t column)
{
    uint8_t *word = section_bytes(as, field->section, field->offset);
    bool is_byte = field->kind == FIELD_PC_BYTE || field->kind == FIELD_BRANCH_BYTE;
    int32_t reach = is_byte ? 128 : 32768;
    if (distance < -reach || distance >= reach) {
        report_error(as, column, "out-of-range",
                     "the target is %d bytes away, and this form reaches %d to %d", distance,
                     -reach, reach - 1);
    } else if (field->kind == FIELD_BRANCH_BYTE && !distance) {
        /* A displacement byte of 0 means that a word of displacement follows. */
        if (word[0] == OPCODE_BSR >> 8)
            report_warning(as, column, "null-branch",
                           "bsr.s cannot call the next word; it becomes a nop");
        else if (!as->reports.blamed.where)
            report_rmac_differs(as, column, "makes this branch take the next word as its distance");
        big_endian_write(word, OPCODE_NOP, 2);
    } else if (is_byte) {
        word[1] = (uint8_t)distance;
    } else {
        big_endian_write(word, (uint32_t)distance, 2);
        bool is_bcc = field->kind == FIELD_BRANCH_WORD && word[-2] >> 4 == OPCODE_BSR >> 12;
        if (as->options->note_optimizations && is_bcc && distance > 2 && distance <= INT8_MAX)
            report_note(as, column, "short-branch", "this branch could be short");
    }
}

void m68k_store_field(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    uint8_t *word = section_bytes(as, field->section, field->offset);
    int32_t distance;
    if (value->external && (field->kind == FIELD_PC_WORD || field->kind == FIELD_BRANCH_WORD)) {
        big_endian_write(word, value->number, 2);
        field_relocate(as, field, value, RELOCATION_WORD | RELOCATION_PC_RELATIVE, column);
    } else if (value->external && field->kind != FIELD_QUICK && as->options->format == FORMAT_ELF) {
        /* The distance is in the second byte, and counts from the start or the end of the word. */
        Field byte = *field;
        Value target = *value;
        byte.offset++;
        target.number += field->kind == FIELD_PC_BYTE ? 1 : UINT64_MAX;
        field_relocate(as, &byte, &target, RELOCATION_BYTE | RELOCATION_PC_RELATIVE, column);
    } else if (!field_require_own(as, value, column)) {
        return;
    } else if (field->kind == FIELD_QUICK) {
        if (field_check_range(as, (int64_t)value->number, 1, 8, column))
            word[0] |= (uint8_t)((value->number & 7) << 1);
    } else if (measure(as, field, value, column, &distance)) {
        store_distance(as, field, distance, column);
    }
}
