#include "asm/risc_field.h"

#include "asm/report.h"
#include "asm/section.h"

bool risc_field_takes_value(RiscInsn insn)
{
    RiscForm form = risc_info(insn)->form;
    return (form >= FORM_Q0_31 && form <= FORM_IMMEDIATE) || form == FORM_JR ||
           form == FORM_LOAD_OFFSET || form == FORM_STORE_OFFSET;
}

RiscOp risc_field_access_op(bool stores, RiscForm form, unsigned base)
{
    bool second = base == 15;
    if (form == FORM_LOAD)
        return stores ? RISC_STORE : RISC_LOAD;
    if (form == FORM_LOAD_OFFSET)
        return stores ? (second ? RISC_STORE15N : RISC_STORE14N)
                      : (second ? RISC_LOAD15N : RISC_LOAD14N);
    return stores ? (second ? RISC_STORE15R : RISC_STORE14R)
                  : (second ? RISC_LOAD15R : RISC_LOAD14R);
}

static uint8_t *word_of(const Assembler *as, const Field *field)
{
    return section_bytes(as, field->section, field->offset);
}

static RiscInsn read_insn(const Assembler *as, const Field *field)
{
    unsigned word = (unsigned)big_endian_read(word_of(as, field), 2);
    return (RiscInsn){.op = field->op, .src = word >> 5 & 31, .dst = word & 31};
}

static void write_insn(const Assembler *as, const Field *field, RiscInsn insn)
{
    big_endian_write(word_of(as, field), risc_encode(insn), 2);
}

/* Turns (r14+n) into another way of addressing, with `source` in its source field. */
static void change_addressing(RiscInsn *insn, RiscForm form, unsigned source)
{
    bool stores = risc_info(*insn)->unit == UNIT_STORE;
    insn->op = (uint8_t)risc_field_access_op(stores, form, risc_base(*insn));
    insn->src = (uint8_t)source;
}

static void set_quick(Assembler *as, const Field *field, RiscInsn *insn, int32_t number,
                      uint32_t column)
{
    RiscForm form = risc_info(*insn)->form;
    int least = form == FORM_Q_SIGNED ? -16 : form == FORM_Q0_31 ? 0 : 1;
    if (!field_check_range(as, number, least, least + 31, column))
        return;
    risc_set_quick(insn, field->negated && number != 32 ? 32 - number : number);
}

static void set_target(Assembler *as, const Field *field, RiscInsn *insn, uint32_t target,
                       uint32_t column)
{
    int32_t distance = (int32_t)(target - field->address - 2);
    if (distance % 2)
        report_error(as, column, "jr-range", "the target of this jr is at an odd distance");
    else if (!risc_set_quick(insn, distance / 2))
        report_error(as, column, "jr-range",
                     "the target is %d words from the delay slot, and jr reaches %d to %d; use "
                     "movei and jump",
                     distance / 2, JR_MIN_WORDS, JR_MAX_WORDS);
}

void risc_field_store(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    if (!field_require_own(as, value, column))
        return;
    RiscInsn insn = read_insn(as, field);
    if (field->kind == FIELD_RISC_TARGET)
        set_target(as, field, &insn, (uint32_t)value->number, column);
    else if (field->kind == FIELD_RISC_OFFSET && (uint32_t)value->number == 0)
        change_addressing(&insn, FORM_LOAD, risc_base(insn));
    else
        set_quick(as, field, &insn, (int32_t)value->number, column);
    write_insn(as, field, insn);
}

bool risc_field_resolve_register(Assembler *as, const Field *field, const Formula *formula)
{
    bool required = field->kind == FIELD_RISC_SOURCE || field->kind == FIELD_RISC_DESTINATION;
    if ((!required && field->kind != FIELD_RISC_OFFSET) || formula->count != 1)
        return false;
    const Symbol *symbol = formula->terms->symbol;
    uint64_t number = symbol->value.number;
    if (symbol->meaning != MEANING_REGISTER || number >= REGISTER_D0) {
        if (required)
            report_error(as, formula->column, "bad-operand", "'%s' is not a register",
                         symbol->name->text);
        return required;
    }
    if (required) { /* an earlier fixup may have changed the opcode, which therefore stays */
        uint8_t *word = word_of(as, field);
        unsigned shift = field->kind == FIELD_RISC_SOURCE ? 5 : 0;
        big_endian_write(word, big_endian_read(word, 2) | number << shift, 2);
    } else {
        RiscInsn insn = read_insn(as, field);
        change_addressing(&insn, FORM_LOAD_INDEX, (unsigned)number);
        write_insn(as, field, insn);
    }
    return true;
}
