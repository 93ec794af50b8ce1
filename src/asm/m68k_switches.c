/* rmac's +o switches: each trades a 68000 instruction for a shorter or quicker one. Only values
 * that are known on the line are considered. */
#include <stdlib.h>
#include <string.h>

#include "asm/directives.h"
#include "asm/m68k.h"
#include "asm/m68k_table.h"
#include "asm/operands.h"
#include "asm/refs.h"
#include "asm/report.h"

enum { ALL_SWITCHES = 0x3FF, LAST_SWITCH = 11 }; /* +o10 and +o11 are for the 56001 */
enum { OPCODE_LEA = 0x41C0, OPCODE_CLR = 0x4200, OPCODE_ADDA = 0xD0C0, OPCODE_CMPA = 0xB0C0 };

/* Reads what follows "+o". Returns the bits that it names, or 0. */
static uint32_t take_switch(const char **text)
{
    const char *at = *text;
    if ((at[0] | ' ') == 'a' && (at[1] | ' ') == 'l' && (at[2] | ' ') == 'l') {
        *text += 3;
        return ALL_SWITCHES;
    }
    if ((*at | ' ') == 'p') {
        ++*text;
        return 1U << SWITCH_PC_RELATIVE;
    }
    *text += strspn(at, "0123456789");
    unsigned long number = strtoul(at, NULL, 10);
    return *text != at && (number <= LAST_SWITCH || number == SWITCH_PC_RELATIVE) ? 1U << number
                                                                                  : 0;
}

bool m68k_apply_switches(const char *text, uint32_t *switches)
{
    while (*text) {
        bool on = *text == '+';
        if ((!on && *text != '~') || (text[1] | ' ') != 'o')
            return false;
        text += 2;
        uint32_t bits = take_switch(&text);
        if (!bits)
            return false;
        if (bits >> SWITCH_NULL_BRANCH & 1)
            *switches = (*switches & ~(1U << SWITCH_FROM_ALL)) |
                        (on && bits == ALL_SWITCHES ? 1U << SWITCH_FROM_ALL : 0);
        *switches = on ? *switches | bits : *switches & ~bits;
        text += *text == ',';
    }
    return true;
}

bool m68k_opt_directive(Assembler *as)
{
    VEC_EACH(const Operand, operand, as->stmt.operands) {
        const char *text = operand_string(as, operand->first);
        if (!text)
            return false;
        if (!m68k_apply_switches(text, &as->switches))
            return report_error(as, token_column(operand->first), "bad-operand",
                                "expected switches such as \"+o2\" or \"~oall\"");
    }
    return true;
}

static void note(Assembler *as, unsigned number, const char *result)
{
    if (as->options->note_optimizations)
        report_note(as, asm_column(as), "optimized", "+o%u makes this %s", number, result);
}

static void become(Assembler *as, M68kInsn *insn, unsigned number, const char *mnemonic, char size)
{
    insn->size = size;
    insn->row = m68k_find_row(names_intern(&as->names, mnemonic, strlen(mnemonic)), insn);
    note(as, number, mnemonic);
}

static bool is_between(const M68kOperand *operand, int64_t least, int64_t most)
{
    const Value *value = &operand->formula.value;
    return value_is_number(value) && (int64_t)value->number >= least &&
           (int64_t)value->number <= most;
}

static void lea_to_addq(Assembler *as, M68kInsn *insn)
{
    M68kOperand *source = &insn->operands[0];
    if (source->mode == EA_DISPLACED && source->bits == insn->operands[1].bits &&
        is_between(source, 1, 8)) {
        source->mode = EA_IMMEDIATE;
        become(as, insn, SWITCH_LEA_TO_ADDQ, "addq", 'w');
    }
}

static void optimize_address_arithmetic(Assembler *as, M68kInsn *insn)
{
    M68kOperand *source = &insn->operands[0];
    bool adds = insn->row->opcode == OPCODE_ADDA, compares = insn->row->opcode == OPCODE_CMPA;
    bool quick = m68k_switch_on(as, SWITCH_ADDA_TO_ADDQ) && is_between(source, 2, 8);
    bool displaces = m68k_switch_on(as, SWITCH_ADDA_TO_LEA) &&
                     is_between(source, INT16_MIN, INT16_MAX) && !is_between(source, 0, 8);
    bool overflows = !adds && is_between(source, INT16_MIN, INT16_MIN);
    if ((quick && !adds) || (displaces && (compares || overflows)))
        report_rmac_differs(as, asm_column(as),
                            quick ? "turns this into addq under +o8"
                                  : "turns this into lea under +o9");
    if (compares || overflows)
        return;
    if (quick) {
        become(as, insn, SWITCH_ADDA_TO_ADDQ, adds ? "addq" : "subq", insn->size);
    } else if (displaces) {
        if (!adds) {
            source->formula.value.number = 0 - source->formula.value.number;
            source->formula.value.trace = trace_nonlinear(as, source->formula.value.trace, NULL);
        }
        source->mode = EA_DISPLACED;
        source->bits = insn->operands[1].bits;
        become(as, insn, SWITCH_ADDA_TO_LEA, "lea", 0);
        lea_to_addq(as, insn);
    }
}

static void drop_zero_displacements(Assembler *as, M68kInsn *insn)
{
    for (int i = 0; i < 2; i++) {
        M68kOperand *operand = &insn->operands[i];
        const Value *value = &operand->formula.value;
        if (operand->mode != EA_DISPLACED || insn->row->places[i] == PLACE_LOW_DISPLACED ||
            !value_is_number(value) || (uint32_t)value->number)
            continue;
        operand->mode = EA_INDIRECT;
        refs_note(as, value, USE_LAYOUT);
        note(as, SWITCH_ZERO_DISPLACEMENT, "(An)");
        if (insn->row->places[!i] == PLACE_MASK)
            report_rmac_differs(as, operand->column, "changes the instruction before under +o3");
    }
}

static void shorten_branch(Assembler *as, M68kInsn *insn)
{
    const Value *target = &insn->operands[0].formula.value;
    int32_t distance = (int32_t)((uint32_t)target->number - asm_offset(as) - 2);
    if (target->state == VALUE_KNOWN && distance && distance >= INT8_MIN && distance <= INT8_MAX) {
        insn->size = 's';
        note(as, SWITCH_SHORT_BRANCH, "a short branch");
    }
}

void m68k_optimize(Assembler *as, M68kInsn *insn)
{
    const M68kRow *row = insn->row;
    M68kOperand *first = &insn->operands[0], *second = &insn->operands[1];
    const Value *value = &first->formula.value;
    if (row->places[0] == PLACE_BRANCH) {
        if (m68k_switch_on(as, SWITCH_SHORT_BRANCH) && !insn->size)
            shorten_branch(as, insn);
        else if (as->switches >> SWITCH_FROM_ALL && (insn->size == 's' || insn->size == 'b') &&
                 value->state == VALUE_PENDING && !(row->opcode & 0x100))
            report_rmac_differs(as, asm_column(as),
                                "changes the condition of this forward short branch under +oall");
    } else if (row->sizing == SIZING_AT12) {
        if (m68k_switch_on(as, SWITCH_MOVEQ) && insn->size == 'l' && first->mode == EA_IMMEDIATE &&
            second->mode == EA_DN && value_is_number(value) && (uint32_t)value->number + 128 < 256)
            become(as, insn, SWITCH_MOVEQ, "moveq", 0);
    } else if (row->sizing == SIZING_AT8) {
        if (first->mode == EA_IMMEDIATE)
            optimize_address_arithmetic(as, insn);
    } else if (row->opcode == OPCODE_LEA) {
        if (m68k_switch_on(as, SWITCH_LEA_TO_ADDQ))
            lea_to_addq(as, insn);
    } else if (row->opcode == OPCODE_CLR && m68k_switch_on(as, SWITCH_CLR_TO_MOVEQ) &&
               insn->size == 'l' && first->mode == EA_DN) {
        *second = *first;
        first->mode = EA_IMMEDIATE;
        become(as, insn, SWITCH_CLR_TO_MOVEQ, "moveq", 0);
    }
    if (m68k_switch_on(as, SWITCH_ZERO_DISPLACEMENT))
        drop_zero_displacements(as, insn);
}
