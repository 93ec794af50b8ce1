#include "asm/m68k_table.h"

#include <string.h>

#include "asm/keywords.h"
#include "asm/m68k.h"
#include "asm/report.h"
#include "base/system.h"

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

bool m68k_refuse(Assembler *as, const M68kInsn *insn)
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
