/* From the operands of a 68000 statement to their addressing modes, and to a row of the table. */
#include "asm/m68k_table.h"

#include <string.h>

#include "asm/expression.h"
#include "asm/keywords.h"
#include "asm/m68k.h"
#include "asm/operands.h"
#include "asm/report.h"
#include "base/system.h"

enum { INDEX_IS_LONG = 0x0800 };

static bool take_register(Assembler *as, const Token *token, M68kOperand *result)
{
    unsigned number = token->detail;
    result->bits = number % 8;
    result->mode = number == REGISTER_SR    ? EA_SR
                   : number == REGISTER_CCR ? EA_CCR
                   : number == REGISTER_USP ? EA_USP
                   : number < REGISTER_A0   ? EA_DN
                                            : EA_AN;
    return result->mode >= EA_SR || operand_is_general(as, token);
}

/* `pc_mode` is EA_NONE where the pc cannot be the base. */
static bool take_base(Assembler *as, const Token *base, AddressMode mode, AddressMode pc_mode,
                      M68kOperand *result)
{
    bool is_pc = base->detail == REGISTER_PC && pc_mode != EA_NONE;
    result->mode = is_pc ? pc_mode : mode;
    result->bits = base->detail % 8;
    return is_pc || (base->detail >= REGISTER_A0 && base->detail < REGISTER_PC) ||
           report_expected(as, base, "an address register");
}

static bool take_index(Assembler *as, const Token *index, M68kOperand *result)
{
    const Token *next = index + 1;
    if (!operand_is_general(as, index))
        return false;
    result->index = (uint16_t)((index->detail - REGISTER_D0) << 12);
    if (next->kind == TOKEN_SIZE) {
        if (next->detail != 'w' && next->detail != 'l')
            return report_expected(as, next, ".w or .l");
        result->index |= next->detail == 'l' ? INDEX_IS_LONG : 0;
        if (next->detail == 'l' && !index->name->keyword.m68k_register)
            report_rmac_differs(as, token_column(next), "drops the .l after an .equr name");
        next++;
    }
    return next->kind != '*' || next[1].number == 1 ||
           report_error(as, token_column(next), "unsupported-target",
                        "a scaled index needs a 68020 or later; the Jaguar has a 68000");
}

static bool take_address(Assembler *as, const Operand *operand, M68kOperand *result)
{
    const Value *value = &result->formula.value;
    result->mode = EA_LONG;
    if (operand->kind == OPERAND_SIZED) {
        const Token *size = operand->end - 1;
        result->mode = size->detail == 'w' ? EA_SHORT : EA_LONG;
        return size->detail == 'w' || size->detail == 'l' || report_expected(as, size, ".w or .l");
    }
    if (m68k_switch_on(as, SWITCH_SHORT_ADDRESS) && value_is_number(value) &&
        (uint32_t)value->number + 0x8000 < 0x10000) {
        result->mode = EA_SHORT;
        if (as->options->note_optimizations)
            report_note(as, result->column, "optimized", "+o0 makes this address a word");
    }
    return true;
}

static bool take_operand(Assembler *as, const Operand *operand, M68kOperand *result)
{
    result->formula = operand->expression.count
                          ? expression_bind(as, operand->expression)
                          : (Formula){.value = value_number(0), .column = result->column};
    if (result->formula.value.state == VALUE_INVALID)
        return false;
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return take_register(as, operand->base, result);
    case OPERAND_REGISTER_LIST:
        result->mode = EA_LIST;
        return operand_register_mask(as, operand, &result->bits);
    case OPERAND_IMMEDIATE:
        result->mode = EA_IMMEDIATE;
        return true;
    case OPERAND_EXPRESSION:
    case OPERAND_SIZED:
        return take_address(as, operand, result);
    case OPERAND_INDIRECT:
        return take_base(as, operand->base, EA_INDIRECT, EA_NONE, result);
    case OPERAND_POSTINCREMENT:
        return take_base(as, operand->base, EA_POSTINC, EA_NONE, result);
    case OPERAND_PREDECREMENT:
        return take_base(as, operand->base, EA_PREDEC, EA_NONE, result);
    case OPERAND_DISPLACED:
        return take_base(as, operand->base, EA_DISPLACED, EA_PC_DISPLACED, result);
    case OPERAND_INDEXED:
        return take_base(as, operand->base, EA_INDEXED, EA_PC_INDEXED, result) &&
               take_index(as, operand->index, result);
    default:
        return report_expected(as, operand->base + 1, "a comma or a closing parenthesis");
    }
}

enum { SIZES_N = 1, BYTE = 2, WORD = 4, LONG = 8, SHORT = 16 };
enum {
    SIZES_NB = SIZES_N | BYTE,
    SIZES_NW = SIZES_N | WORD,
    SIZES_NL = SIZES_N | LONG,
    SIZES_NWL = SIZES_NW | LONG,
    SIZES_NBWL = SIZES_NWL | BYTE,
    SIZES_NBWS = SIZES_NB | WORD | SHORT,
};

enum {
    MODES_NONE = 1 << EA_NONE,
    MODES_DN = 1 << EA_DN,
    MODES_AN = 1 << EA_AN,
    MODES_POSTINC = 1 << EA_POSTINC,
    MODES_PREDEC = 1 << EA_PREDEC,
    MODES_IMM = 1 << EA_IMMEDIATE,
    MODES_SR = 1 << EA_SR,
    MODES_CCR = 1 << EA_CCR,
    MODES_USP = 1 << EA_USP,
    MODES_ABSOLUTE = 1 << EA_SHORT | 1 << EA_LONG,
    MODES_PC = 1 << EA_PC_DISPLACED | 1 << EA_PC_INDEXED,
    MODES_PERIPHERAL = 1 << EA_INDIRECT | 1 << EA_DISPLACED,
    MODES_CONTROL = MODES_PERIPHERAL | 1 << EA_INDEXED | MODES_ABSOLUTE | MODES_PC,
    MODES_STORED = MODES_CONTROL | MODES_POSTINC | MODES_PREDEC,
    MODES_MEM = MODES_STORED | MODES_IMM,
    MODES_DATA = MODES_MEM | MODES_DN,
    MODES_ALL = MODES_DATA | MODES_AN,
    MODES_ALT_MEM = MODES_STORED & ~MODES_PC,
    MODES_ALT_DATA = MODES_ALT_MEM | MODES_DN,
    MODES_ALT = MODES_ALT_DATA | MODES_AN,
    MODES_SAVES = MODES_ALT_MEM & ~MODES_POSTINC,
    MODES_RESTORES = MODES_CONTROL | MODES_POSTINC,
    MODES_LIST = 1 << EA_LIST | MODES_DN | MODES_AN | MODES_IMM,
};

static const M68kRow rows[] = {
#define M68K(mnemonic, sizes, opcode, sizing, modes0, place0, modes1, place1)                      \
    {mnemonic,        {MODES_##modes0, MODES_##modes1}, opcode, SIZES_##sizes,                     \
     SIZING_##sizing, {PLACE_##place0, PLACE_##place1}},
#include "m68k.def"
#undef M68K
};

_Static_assert(COUNT_OF(rows) < UINT8_MAX, "a Keyword holds a row's number in a byte");

void m68k_enter_keywords(Names *names)
{
    for (size_t i = COUNT_OF(rows); i--;)
        keywords_add(names, rows[i].mnemonic)->m68k = (uint8_t)(i + 1);
}

bool m68k_is_of_later_model(const char *mnemonic)
{
    static const char later[] =
        "bfchg bfclr bfexts bfextu bfffo bfins bfset bftst bkpt callm cas cas2 chk2 cmp2 divsl "
        "divul extb move16 movec moves rtd rtm unpk trapf trapt pmove pflush fabs fadd fcmp fdiv "
        "fmove fmovem fmul fneg fnop fsqrt fsub ftst fsin fcos fint fsave frestore";
    return text_find_folded(mnemonic, later) >= 0;
}

static unsigned size_bit(char letter)
{
    static const char letters[] = "\0bwls";
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return found ? 1U << (found - letters) : 0;
}

static bool takes(const M68kRow *row, const M68kInsn *insn, int which)
{
    return row->modes[which] >> insn->operands[which].mode & 1;
}

static const M68kRow *first_row(const Name *mnemonic)
{
    return &rows[mnemonic->keyword.m68k - 1];
}

static const M68kRow *next_row(const M68kRow *row)
{
    bool continues = row + 1 < rows + COUNT_OF(rows) && strcmp(row[1].mnemonic, row->mnemonic) == 0;
    return continues ? row + 1 : NULL;
}

const M68kRow *m68k_find_row(const Name *mnemonic, const M68kInsn *insn)
{
    unsigned size = size_bit(insn->size);
    if (size == BYTE && (insn->operands[0].mode == EA_AN || insn->operands[1].mode == EA_AN))
        return NULL;
    const M68kRow *row = first_row(mnemonic);
    while (row && !(row->sizes & size && takes(row, insn, 0) && takes(row, insn, 1)))
        row = next_row(row);
    return row;
}

/* Says why no row fits. */
static bool refuse(Assembler *as, const M68kInsn *insn)
{
    static const char *const descriptions[] = {
        "a data register",
        "an address register",
        "(An)",
        "(An)+",
        "-(An)",
        "d(An)",
        "d(An,Xn)",
        "an address",
        "an address",
        "d(pc)",
        "d(pc,Xn)",
        "an immediate",
        "a list of registers",
        "sr",
        "ccr",
        "usp",
    };
    const char *mnemonic = as->stmt.operation->name->text;
    int blamed = 0;
    for (const M68kRow *row = first_row(as->stmt.operation->name); row; row = next_row(row)) {
        if (takes(row, insn, 0) && takes(row, insn, 1))
            return report_error(as, token_column(as->stmt.operation + 1), "bad-operand",
                                "on the 68000, %s does not take the size .%c with these operands",
                                mnemonic, insn->size);
        blamed |= takes(row, insn, 0);
    }
    const M68kOperand *operand = &insn->operands[blamed];
    if (operand->mode == EA_NONE)
        return report_error(as, operand->column, "bad-operand", "%s needs %s operand", mnemonic,
                            blamed ? "a second" : "an");
    return report_error(as, operand->column, "bad-operand", "%s does not take %s here", mnemonic,
                        descriptions[operand->mode]);
}

bool m68k_match(Assembler *as, M68kInsn *insn)
{
    if (!operands_count(as, 0, 2))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const Operand *operand = operand_at(as, i);
        insn->operands[i].mode = EA_NONE;
        insn->operands[i].column = token_column(operand->first);
        if (operand->kind != OPERAND_NONE && !take_operand(as, operand, &insn->operands[i]))
            return false;
    }
    insn->row = m68k_find_row(as->stmt.operation->name, insn);
    return insn->row || refuse(as, insn);
}
