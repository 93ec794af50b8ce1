#include "asm/risc_statement.h"

#include "asm/debug.h"
#include "asm/expression.h"
#include "asm/hints.h"
#include "asm/keywords.h"
#include "asm/memo.h"
#include "asm/operands.h"
#include "asm/record.h"
#include "asm/replay.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/symbols.h"
#include "hazard/pairs.h"

/* The row for another way of addressing with the same load or store. `base` is 14 or 15. */
static RiscOp access_op(bool stores, RiscForm form, unsigned base)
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
    insn->op = (uint8_t)access_op(stores, form, risc_base(*insn));
    insn->src = (uint8_t)source;
}

static void set_quick(Assembler *as, RiscInsn *insn, int32_t number, uint32_t column)
{
    RiscForm form = risc_info(*insn)->form;
    int least = form == FORM_Q_SIGNED ? -16 : form == FORM_Q0_31 ? 0 : 1;
    if (field_check_range(as, number, least, least + 31, column))
        risc_set_quick(insn, number);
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

void risc_store_field(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    if (!field_require_own(as, value, column))
        return;
    RiscInsn insn = read_insn(as, field);
    if (field->kind == FIELD_RISC_TARGET)
        set_target(as, field, &insn, (uint32_t)value->number, column);
    else if (field->kind == FIELD_RISC_OFFSET && (uint32_t)value->number == 0)
        change_addressing(&insn, FORM_LOAD, risc_base(insn));
    else
        set_quick(as, &insn, (int32_t)value->number, column);
    write_insn(as, field, insn);
}

bool risc_resolve_register(Assembler *as, const Field *field, const Formula *formula)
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
    if (required) { /* only this field is set, since an earlier fixup may have changed the opcode */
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

typedef struct Parsed {
    RiscInsn insn;
    bool rotates_left;      /* rolq */
    const Operand *value;   /* the one that holds its value, or NULL */
    const Operand *late[2]; /* the source and destination, where a later .equr may name them */
} Parsed;

enum { SOURCE, DESTINATION };

/* Accepts a forward reference to a name that a later .equr may make a register. */
static bool take_late_register(Assembler *as, Parsed *parsed, int which, const Token *token,
                               const Operand *operand)
{
    const Symbol *symbol = token->kind == TOKEN_NAME ? symbols_find(as, token->name) : NULL;
    if (token->kind != TOKEN_NAME || operand->expression.count != 1 ||
        !as->dialect->late_registers || (symbol && symbol_has_value(symbol)))
        return report_expected(as, token, "a register from r0 to r31");
    parsed->late[which] = operand;
    return true;
}

static inline bool take_named_register(Assembler *as, Parsed *parsed, int which, const Token *token,
                                       const Operand *operand)
{
    if (token->kind != TOKEN_REGISTER || token->detail >= REGISTER_D0)
        return take_late_register(as, parsed, which, token, operand);
    *(which == SOURCE ? &parsed->insn.src : &parsed->insn.dst) = token->detail;
    return true;
}

static inline bool take_register(Assembler *as, Parsed *parsed, int which, const Operand *operand)
{
    if (operand->end != operand->first + 1)
        return report_error(as, token_column(operand->first), "bad-operand",
                            "expected a register from r0 to r31");
    return take_named_register(as, parsed, which, operand->first, operand);
}

static bool take_immediate(Assembler *as, Parsed *parsed, const Operand *operand)
{
    parsed->value = operand;
    return operand->kind == OPERAND_IMMEDIATE ||
           report_expected(as, operand->first, "'#' and a value");
}

static bool take_sum(Assembler *as, Parsed *parsed, const Operand *operand)
{
    unsigned base = operand->base->detail;
    if (parsed->insn.op != RISC_LOAD && parsed->insn.op != RISC_STORE)
        return report_error(as, token_column(operand->first), "bad-operand",
                            "only load and store take an offset or an index");
    if (base != 14 && base != 15)
        return report_expected(as, operand->base, "r14 or r15 before an offset or an index");
    parsed->insn.op = (uint8_t)access_op(parsed->insn.op == RISC_STORE,
                                         operand->index ? FORM_LOAD_INDEX : FORM_LOAD_OFFSET, base);
    if (operand->index)
        return take_named_register(as, parsed, SOURCE, operand->index, operand);
    parsed->value = operand;
    return true;
}

static inline bool take_address(Assembler *as, Parsed *parsed, const Operand *operand)
{
    const Token *first = operand->first;
    if (operand->kind == OPERAND_SUM)
        return take_sum(as, parsed, operand);
    if (first->kind != '(' || operand->end != first + 3)
        return report_error(as, token_column(first), "bad-operand",
                            "expected a register in parentheses");
    return take_named_register(as, parsed, SOURCE, first + 1, operand);
}

/* A built-in name wins over a .ccdef. */
static bool take_condition(Assembler *as, Parsed *parsed, const Operand *operand)
{
    const Token *token = operand->first;
    uint64_t code;
    if (syntax_lone_token(operand, TOKEN_NUMBER)) {
        code = token->number;
    } else if (!syntax_lone_token(operand, TOKEN_NAME)) {
        return report_expected(as, token, "a condition");
    } else if (token->name->keyword.condition) {
        code = token->name->keyword.condition - 1U;
    } else {
        const Symbol *symbol = symbols_find(as, token->name);
        if (!symbol || symbol->meaning != MEANING_CONDITION)
            return report_error(as, token_column(token), "bad-operand",
                                "'%s' is neither a built-in condition nor one from .ccdef",
                                token->name->text);
        code = symbol->value.number;
    }
    parsed->insn.dst = code & 31;
    return field_check_range(as, (int64_t)code, 0, 31, token_column(token));
}

static bool take_jump(Assembler *as, Parsed *parsed, const Operand *operands, uint32_t count)
{
    const Operand *target = &operands[count - 1];
    if (count == 2 && !take_condition(as, parsed, operands))
        return false;
    if (parsed->insn.op == RISC_JUMP)
        return take_address(as, parsed, target);
    parsed->value = target;
    return target->kind == OPERAND_EXPRESSION || report_expected(as, target->first, "an address");
}

static bool take_pair(Assembler *as, Parsed *parsed, const Operand *first, const Operand *second)
{
    const Token *lone = syntax_lone_token(first, TOKEN_REGISTER);
    switch (risc_info(parsed->insn)->form) {
    case FORM_STORE:
        return take_register(as, parsed, DESTINATION, first) && take_address(as, parsed, second);
    case FORM_LOAD:
        return take_address(as, parsed, first) && take_register(as, parsed, DESTINATION, second);
    case FORM_REG_REG:
        if (parsed->insn.op == RISC_MOVE && lone && lone->detail == REGISTER_PC)
            parsed->insn.op = RISC_MOVEPC;
        else if (!take_register(as, parsed, SOURCE, first))
            return false;
        return take_register(as, parsed, DESTINATION, second);
    default:
        return take_immediate(as, parsed, first) && take_register(as, parsed, DESTINATION, second);
    }
}

static bool take_operands(Assembler *as, Parsed *parsed)
{
    RiscForm form = risc_info(parsed->insn)->form;
    bool jumps = risc_is_jump(parsed->insn), single = form == FORM_REG || form == FORM_REG_ONE;
    const Operand *operands = as->stmt.operands.at;
    if (form == FORM_NONE)
        return true;
    if ((as->stmt.operands.count != 2 || single) &&
        !operands_count(as, jumps || single ? 1 : 2, single ? 1 : 2))
        return false;
    parsed->insn.src = form == FORM_REG_ONE;
    if (jumps)
        return take_jump(as, parsed, operands, as->stmt.operands.count);
    if (single)
        return take_register(as, parsed, DESTINATION, operands);
    return take_pair(as, parsed, &operands[0], &operands[1]);
}

/* Reports an instruction of the other processor. A lenient dialect accepts it in that processor's
 * RAM. */
static void check_chip(Assembler *as, RiscInsn insn)
{
    Severity severity = as->dialect->strictness;
    Chip chip = asm_chip(as), other = chip_other(chip);
    const RiscInfo *info = risc_info(insn);
    if (info->chips >> chip & 1 ||
        (severity != SEVERITY_ERROR && chip_in_ram(other, asm_address(as))))
        return;
    /* rmac lets sat24 through, and the DSP has no instruction of that code. */
    if (insn.op == RISC_SAT24)
        report_warning(as, asm_column(as), "wrong-chip-opcode",
                       "only the %s has %s; here it does nothing", chip_maps[other].name,
                       info->mnemonic);
    else
        report_as(as, severity, asm_column(as), "wrong-chip-opcode",
                  "only the %s has %s; its opcode is another instruction on the %s",
                  chip_maps[other].name, info->mnemonic, chip_maps[chip].name);
}

static void check_delay_slot(Assembler *as, RiscInsn insn)
{
    const HazardPair *pair = hazard_certain_pair(CLASS_JUMP, hazard_classes(insn, 0, 0), 0, 0);
    if (pair && as->slot.offset == asm_offset(as) && !as->options->lint_follows)
        report_warning(as, asm_column(as), hazard_catalogue[pair->id].name, "%s", pair->message);
}

/* Under a plan the formula may be filled in later, so a fixup keeps its pointer and not a copy. */
bool risc_emit(Assembler *as, RiscInsn insn, const Formula *formula)
{
    if (!risc_emit_words(as, insn))
        return false;
    if (!formula)
        return true;
    FieldKind kind = insn.op == RISC_MOVEI  ? FIELD_SWAPPED_LONG
                     : insn.op == RISC_JR   ? FIELD_RISC_TARGET
                     : risc_is_access(insn) ? FIELD_RISC_OFFSET
                                            : FIELD_RISC_QUICK;
    Field field = field_at(as, kind, USE_OPERAND, asm_offset(as) - (insn.op == RISC_MOVEI ? 4 : 2));
    field.op = insn.op;
    field.address = asm_address(as) - risc_size(insn);
    (as->replay && formula->value.state != VALUE_KNOWN ? field_defer : field_fill)(as, &field,
                                                                                   formula);
    return true;
}

static void fill_late_registers(Assembler *as, const Parsed *parsed, uint32_t offset)
{
    for (int which = SOURCE; which <= DESTINATION; which++) {
        if (!parsed->late[which])
            continue;
        Formula name = expression_bind(as, parsed->late[which]->expression);
        if (as->replay)
            continue; /* the plan has the register's number */
        Field field = field_at(as, which == SOURCE ? FIELD_RISC_SOURCE : FIELD_RISC_DESTINATION,
                               USE_OPERAND, offset);
        field_fill(as, &field, &name);
    }
}

static bool emit_as_written(Assembler *as, const Parsed *parsed, const Formula *formula)
{
    RiscInsn insn = parsed->insn;
    if ((as->slot.after_jump || risc_is_jump(insn)) && as->dialect->wants_nop &&
        as->dialect->wants_nop(as, insn)) {
        RiscInsn nop = {.op = RISC_NOP};
        record_insn(as, nop, true);
        debug_note_line(as);
        if (!risc_emit_words(as, nop))
            return false;
    }
    if (as->slot.after_jump)
        check_delay_slot(as, insn);
    if (as->recorder) {
        record_insn(as, insn, false);
        hints_attach(as);
    }
    debug_note_line(as);
    uint32_t offset = asm_offset(as);
    if (!(formula ? risc_emit(as, insn, formula) : risc_emit_words(as, insn)))
        return false;
    if (parsed->late[SOURCE] || parsed->late[DESTINATION])
        fill_late_registers(as, parsed, offset);
    as->slot.after_jump = risc_is_jump(insn);
    as->slot.offset = asm_offset(as);
    if (!formula)
        memo_offer(as, &parsed->insn);
    return true;
}

/* Puts a value that is one number straight into the instruction, if it fits. Most are. */
static bool take_number(const Assembler *as, Parsed *parsed)
{
    const Term *term = syntax_lone_number(&as->parser, parsed->value);
    if (!term || as->recorder || parsed->rotates_left || parsed->insn.op == RISC_JR)
        return false;
    parsed->insn.immediate = parsed->insn.op == RISC_MOVEI ? (uint32_t)term->number : 0;
    return parsed->insn.op == RISC_MOVEI || risc_set_quick(&parsed->insn, (int64_t)term->number);
}

static bool run_instruction(Assembler *as)
{
    unsigned keyword = as->stmt.operation->name->keyword.risc;
    Parsed parsed = {.rotates_left = keyword == KEYWORD_ROLQ};
    parsed.insn.op = (uint8_t)(parsed.rotates_left ? RISC_RORQ : keyword - 1);
    RiscForm form = risc_info(parsed.insn)->form;
    check_chip(as, parsed.insn);
    if (!take_operands(as, &parsed))
        return false;
    if (as->options->record_lines || (as->recorder && !as->replay))
        as->line.form = form;

    Formula value;
    const Formula *formula = NULL;
    if (parsed.value && !take_number(as, &parsed)) {
        value = expression_bind(as, parsed.value->expression);
        value.rotates_left = parsed.rotates_left;
        formula = &value;
    }
    if (!as->replay)
        return emit_as_written(as, &parsed, formula);
    fill_late_registers(as, &parsed, 0);
    replay_instruction(as, formula);
    return true;
}

static RiscForm form_of(const Name *mnemonic)
{
    unsigned keyword = mnemonic->keyword.risc;
    return risc_table[keyword == KEYWORD_ROLQ ? RISC_RORQ : keyword - 1].form;
}

const Directive *risc_operation(const Name *mnemonic)
{
    static const Directive rows[] = {
        {"", STMT_INSTRUCTION, STORES, TOKEN_TAKES_OPERANDS, .run = run_instruction},
        {"", STMT_INSTRUCTION, STORES, TOKEN_TAKES_TARGET, .run = run_instruction},
        {"", STMT_INSTRUCTION, STORES, TOKEN_TAKES_NOTHING, .run = run_instruction},
    };
    RiscForm form = form_of(mnemonic);
    return &rows[form == FORM_JR ? 1 : form == FORM_NONE ? 2 : 0];
}

bool risc_begins_with_value(const Name *mnemonic)
{
    RiscForm form = form_of(mnemonic);
    return form >= FORM_Q0_31 && form <= FORM_IMMEDIATE;
}

/* Whether the name is a whole operand, a base, or an index. */
static bool is_in_register_place(const Token *token, const Token *operation)
{
    const Token *before = token - 1 - (token[-1].kind == '(');
    return before == operation || before->kind == ',' ||
           (token[-1].kind == '+' && token[-2].kind == TOKEN_REGISTER && token[1].kind == ')');
}

void risc_find_registers(Assembler *as)
{
    Token *operation = as->stmt.operation, *token = operation + 1;
    RiscForm form = form_of(operation->name);
    if (form == FORM_JR)
        return;
    int skipped = risc_begins_with_value(operation->name) ? ',' : form == FORM_JUMP ? '(' : 0;
    while (skipped && token->kind != skipped && token->kind != TOKEN_END)
        token++;
    for (; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME && is_in_register_place(token, operation))
            token_make_register(token, as->dialect->find_register(as, token));
}
