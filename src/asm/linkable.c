#include "asm/linkable.h"

#include "asm/expression.h"
#include "asm/report.h"
#include "asm/section.h"
#include "isa/chip.h"

enum { RLN_ALIGNMENT = 8 }; /* of each section, unless it is told otherwise */

static bool moves(const Value *value)
{
    return value->section != SECTION_NONE;
}

/* The address bits that placing the section leaves as they are. Raw output promises none. */
static uint32_t fixed_bits(const Assembler *as, unsigned section)
{
    uint32_t alignment = as->options->format == FORMAT_BSD ? RLN_ALIGNMENT
                         : as->options->format == FORMAT_ELF
                             ? as->layout.sections[section].object.alignment
                             : 0;
    return alignment ? alignment - 1 : 0;
}

bool linkable_distorts(const Assembler *as, int operation, const Value *left, const Value *right)
{
    if (operation == OP_SUBTRACT && moves(right))
        return left->section != right->section || left->distorted != right->distorted;
    if (left->distorted || right->distorted)
        return true;
    if (operation == OP_ADD || operation == OP_SUBTRACT || (!moves(left) && !moves(right)))
        return false;
    if (moves(right) || (operation != OP_AND && operation != OP_OR && operation != OP_XOR))
        return true;
    uint32_t changed = (uint32_t)(operation == OP_AND ? ~right->number : right->number);
    return (changed & ADDRESS_MASK & ~fixed_bits(as, left->section)) != 0;
}

static void warn(Assembler *as, uint32_t column, const char *message)
{
    report_warning(as, column, "unlinkable", "%s", message);
}

static void warn_of_distortion(Assembler *as, uint32_t column)
{
    warn(as, column,
         as->options->format == FORMAT_RAW
             ? "this is worked out on a label's offset in its section, not on its address"
             : "a linker can only add an address, so this is worked out on a label's offset in "
               "its section; compute it at run time");
}

/* Whether the field keeps a section offset, with no relocation to make it an address. */
static bool stays_offset(const Field *field, const Value *value)
{
    if (field->kind == FIELD_RISC_TARGET) /* a distance is right if both ends move together */
        return value->section != field->section || field->address != field->offset;
    return field->kind == FIELD_QUICK || field->kind == FIELD_RISC_QUICK ||
           field->kind == FIELD_RISC_OFFSET || field->kind == FIELD_OBJECT_LINK;
}

void linkable_check_field(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    bool at_zero =
        as->options->format == FORMAT_RAW && value->section == SECTION_TEXT && !as->layout.base;
    if (value->distorted && !value->external)
        warn_of_distortion(as, column);
    else if (moves(value) && !at_zero && stays_offset(field, value))
        warn(as, column,
             "this field is never relocated, so it gets the label's offset in its section; give "
             "the label an .org");
}

static bool check_for_elf(Assembler *as, const Field *field, const Relocation *relocation,
                          uint32_t column)
{
    unsigned flags = relocation->flags;
    if (flags & (RELOCATION_SWAPPED | RELOCATION_BITMAP))
        return report_error(
            as, column, "bad-expression",
            "ELF has no relocation for %s; load the address from a dc.l, or use -fb",
            flags & RELOCATION_BITMAP ? "a bitmap's pointer"
                                      : "the swapped words of a movei or dc.i");
    /* A displacement byte of 0 means that a word of displacement follows. */
    if (field->kind == FIELD_BRANCH_BYTE &&
        field->offset + 1 == as->layout.sections[field->section].object.size)
        return report_error(as, column, "bad-expression",
                            "a short branch cannot reach what is linked right behind it; use .w");
    if (flags & RELOCATION_WORD)
        report_rmac_differs(as, column, "gives this word a wrong relocation in ELF");
    return true;
}

/* These are what rln 1.7 does with the records. */
static void check_for_bsd(Assembler *as, const Field *field, const Relocation *relocation,
                          uint32_t column)
{
    bool relative = relocation->flags & RELOCATION_PC_RELATIVE;
    if (relative && relocation->addend)
        warn(as, column, "rln drops what is added to an external that is relative to the pc");
    else if (relative && field->section != SECTION_TEXT)
        warn(as, column, "rln takes a reference that is relative to the pc to lie in .text");
    else if (relocation->flags & RELOCATION_BITMAP && relocation->target == SECTION_TEXT &&
             relocation->addend)
        warn(as, column, "rln misreads a bitmap's pointer into .text; put the pixels in .data");
}

bool linkable_check_relocation(Assembler *as, const Field *field, const Relocation *relocation,
                               uint32_t column)
{
    if (as->options->format == FORMAT_ELF)
        return check_for_elf(as, field, relocation, column);
    if (as->options->format == FORMAT_BSD)
        check_for_bsd(as, field, relocation, column);
    else if (relocation->flags & RELOCATION_WORD && (uint16_t)as->layout.base)
        warn(as, column, "as in rmac, the .org is left out of an address in a word");
    return true;
}

static uint32_t raw_address(const Assembler *as, const Value *value)
{
    return (moves(value) ? section_start(as, value->section) : 0) + (uint32_t)value->number;
}

static void place_operand(Assembler *as, Term *term)
{
    const Value *value = term->kind == TERM_VALUE    ? term->value
                         : term->kind == TERM_SYMBOL ? &term->symbol->value
                                                     : NULL;
    if (!value || !moves(value) || value->distorted)
        return;
    Value placed = *value;
    placed.number = raw_address(as, value);
    placed.section = SECTION_NONE;
    expression_fix_term(as, term, placed);
}

static bool shifts_or_masks(const Term *term)
{
    int operation = term->kind == TERM_BINARY ? term->operation : 0;
    return operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT || operation == OP_AND ||
           operation == OP_OR || operation == OP_XOR;
}

/* Sources rely on rmac's products and differences of section offsets, so only an expression with a
 * shift or a mask takes the result from the final addresses. */
Value linkable_place(Assembler *as, const Formula *formula, Value value)
{
    Term *terms = arena_copy(as->arena, formula->terms, formula->count * sizeof *terms);
    bool mends = false;
    for (Term *term = terms; term < terms + formula->count; term++) {
        place_operand(as, term);
        mends |= shifts_or_masks(term);
    }
    Value placed = expression_resolve(
        as, &(Formula){{.state = VALUE_PENDING}, terms, formula->count, formula->column, false});
    if (placed.state != VALUE_KNOWN || placed.distorted)
        return placed.state == VALUE_INVALID ? placed : value;
    value.distorted = (uint32_t)placed.number != raw_address(as, &value);
    if (!value.distorted || !mends)
        return value;
    report_rmac_differs(as, formula->column, "shifts or masks the label's offset, not its address");
    return placed;
}

void linkable_check_symbol(Assembler *as, const Symbol *symbol)
{
    if (!symbol->global || !symbol->file || as->options->format == FORMAT_RAW)
        return;
    as->reports.blamed =
        (Site){&(Location){.file = symbol->file, .line = symbol->line}, symbol->allowed};
    if (symbol->meaning == MEANING_COMMON)
        report_rmac_differs(as, 1, "writes a .comm block as a bss label, with no room of its own");
    else if (symbol->meaning == MEANING_OFFSET && as->options->format == FORMAT_BSD)
        report_rmac_differs(as, 1, "exports an .abs label as a common block");
    else if (symbol->value.distorted)
        warn_of_distortion(as, 1);
    if (symbol->meaning == MEANING_COMMON && as->options->format == FORMAT_BSD &&
        symbol->value.number % 2)
        warn(as, 1,
             "rln does not align .comm blocks, so an odd size puts the next at an odd address");
    as->reports.blamed = (Site){0};
}
