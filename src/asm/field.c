#include "asm/field.h"

#include <inttypes.h>

#include "asm/expression.h"
#include "asm/linkable.h"
#include "asm/listing.h"
#include "asm/m68k.h"
#include "asm/objproc.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/risc_statement.h"
#include "asm/section.h"

typedef struct Fixup {
    struct Fixup *next;
    const Formula *formula;
    Site site;
    Field field;
} Fixup;

typedef struct Guess {
    uint64_t count;
    const Formula *formula;
    Site site;
} Guess;

Field field_at(const Assembler *as, FieldKind kind, RefUse use, uint32_t offset)
{
    return (Field){.kind = (uint8_t)kind,
                   .use = (uint8_t)use,
                   .section = (uint8_t)as->layout.section,
                   .offset = offset,
                   .user = record_current_item(as)};
}

bool field_require_own(Assembler *as, const Value *value, uint32_t column)
{
    return !value->external ||
           report_error(as, column, "bad-expression",
                        "'%s' is external, and the linker cannot fill in a field of this kind",
                        value->external->name->text);
}

bool field_check_range(Assembler *as, int64_t number, int64_t least, int64_t most, uint32_t column)
{
    return (number >= least && number <= most) ||
           report_error(as, column, "out-of-range",
                        "%" PRId64 " is not in the range %" PRId64 " to %" PRId64, number, least,
                        most);
}

static bool check_external(Assembler *as, const Value *value, uint32_t column)
{
    const char *name = value->external->name->text;
    if (as->options->format == FORMAT_RAW)
        return report_error(as, column, "undefined-symbol",
                            "'%s' is external, but raw output (-fr) is never linked", name);
    if (!value->distorted)
        return true;
    if (!value->number)
        return report_error(as, column, "bad-expression",
                            "the linker can only add a constant to the external '%s'", name);
    report_warning(as, column, "external-arithmetic",
                   "the linker can only add a constant: this becomes '%s' plus $%X", name,
                   (unsigned)value->number);
    return true;
}

void field_relocate(Assembler *as, const Field *field, const Value *value, unsigned flags,
                    uint32_t column)
{
    if (value->external ? !check_external(as, value, column) : value->section == SECTION_NONE)
        return;
    if (field->absolute)
        report_error(as, column, "bad-operand", "+op allows only addresses relative to the pc");
    ObjectSection *section = &as->layout.sections[field->section].object;
    Relocation relocation = {.offset = field->offset,
                             .addend = (uint32_t)value->number,
                             .symbol = value->external ? value->external->index : 0,
                             .target = value->external ? SECTION_NONE : value->section,
                             .flags = (uint8_t)flags};
    if (linkable_check_relocation(as, field, &relocation, column) &&
        report_within_limit(as, section->relocations.count, MAX_RECORDS, "relocations"))
        VEC_PUSH(as->lasting, section->relocations, relocation);
    record_relocated(as, field->user);
}

static void store_byte(Assembler *as, const Field *field, const Value *value, uint32_t column,
                       int64_t number)
{
    if (as->options->format == FORMAT_ELF && (value->external || value->section != SECTION_NONE))
        field_relocate(as, field, value, RELOCATION_BYTE, column);
    else if (value->section != SECTION_NONE)
        report_error(as, column, "bad-expression", "the linker cannot put an address in a byte");
    else if (field_require_own(as, value, column) &&
             field_check_range(as, number, field->kind == FIELD_BYTE ? -256 : -128, 255, column))
        *section_bytes(as, field->section, field->offset) = (uint8_t)number;
}

static void store_swapped(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    uint32_t number = (uint32_t)value->number;
    big_endian_write(section_bytes(as, field->section, field->offset), swap_words(number), 4);
    field_relocate(as, field, value, RELOCATION_SWAPPED, column);
    if (value->section == SECTION_NONE || as->options->format == FORMAT_ELF)
        return;
    if (as->options->format == FORMAT_RAW && value->section == SECTION_TEXT && number)
        report_rmac_differs(as, column, "exchanges the halves of this address in raw output");
    else if (field->use == USE_DATA && !as->reports.blamed.where)
        report_rmac_differs(as, column, "relocates this address as if its words were not swapped");
}

static void store_quad(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    big_endian_write(section_bytes(as, field->section, field->offset), value->number, 8);
    if (value->section == SECTION_NONE && !value->external)
        return;
    if ((int64_t)value->number < 0) /* the low long, once relocated, has no sign to extend */
        big_endian_write(section_bytes(as, field->section, field->offset), 0, 4);
    Field low = *field;
    low.offset += 4;
    field_relocate(as, &low, value, 0, column);
    report_rmac_differs(as, column, "does not relocate an address in dc.q");
}

static void store_data(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    uint8_t *bytes = section_bytes(as, field->section, field->offset);
    int64_t number = field->wraps ? (int32_t)value->number : (int64_t)value->number;
    switch (field->kind) {
    case FIELD_BYTE:
    case FIELD_INDEX_BYTE:
        store_byte(as, field, value, column, number);
        break;
    case FIELD_WORD:
    case FIELD_SHORT_WORD:
        if (!value->external)
            field_check_range(as, number, field->kind == FIELD_WORD ? -65536 : -32768, 65535,
                              column);
        big_endian_write(bytes, value->number, 2);
        field_relocate(as, field, value, RELOCATION_WORD, column);
        break;
    case FIELD_LONG:
        big_endian_write(bytes, value->number, 4);
        field_relocate(as, field, value, 0, column);
        if (value->from_here && value->section != SECTION_NONE)
            report_rmac_differs(as, column, "leaves the .org out of '*' and '$' in 68000 code");
        break;
    case FIELD_SWAPPED_LONG:
        store_swapped(as, field, value, column);
        break;
    default:
        store_quad(as, field, value, column);
    }
}

static void store(Assembler *as, const Field *field, const Formula *formula, Value value)
{
    uint32_t column = formula->column;
    if (value.state == VALUE_INVALID || as->stopped)
        return;
    expression_make_integer(as, &value, column);
    if (as->recorder)
        refs_add_use(as, &value, field->use, field->user, field->offset);
    if (value.distorted || value.section != SECTION_NONE)
        linkable_check_field(as, field, &value, column);
    if (formula->rotates_left && (uint32_t)value.number - 1 < 31)
        value.number = 32 - (uint32_t)value.number;
    if (field->kind < FIELD_QUICK)
        store_data(as, field, &value, column);
    else if (field->kind < FIELD_RISC_SOURCE)
        m68k_store_field(as, field, &value, column);
    else if (field->kind < FIELD_OBJECT_LINK)
        risc_store_field(as, field, &value, column);
    else
        objproc_store_field(as, field, &value, column);
}

void field_defer(Assembler *as, const Field *field, const Formula *kept)
{
    if (!report_within_limit(as, as->fixups.count++, MAX_RECORDS, "forward references"))
        return;
    Fixup *fixup = ARENA_NEW(as->arena, Fixup, 1);
    *fixup = (Fixup){.formula = kept, .site = report_site(as), .field = *field};
    *(as->fixups.last ? &as->fixups.last->next : &as->fixups.first) = fixup;
    as->fixups.last = fixup;
    listing_mark_field(as, field);
}

/* Raw output needs no linker: once its sections are placed, any function of a label is known. */
static bool needs_final_address(const Assembler *as, const Value *value)
{
    return value->distorted && value->state == VALUE_KNOWN && as->options->format == FORMAT_RAW;
}

void field_fill(Assembler *as, const Field *field, const Formula *formula)
{
    if (formula->value.state != VALUE_PENDING &&
        !(needs_final_address(as, &formula->value) && formula->count > 1)) {
        store(as, field, formula, formula->value);
        return;
    }
    Formula pending = *formula;
    pending.value.state = VALUE_PENDING;
    field_defer(as, field, expression_keep(as, &pending));
}

void field_resolve_all(Assembler *as)
{
    for (const Fixup *fixup = as->fixups.first; fixup && !as->stopped; fixup = fixup->next) {
        const Field *field = &fixup->field;
        as->reports.blamed = fixup->site;
        if (risc_resolve_register(as, field, fixup->formula))
            continue;
        Value value = expression_resolve(as, fixup->formula);
        if (needs_final_address(as, &value) && fixup->formula->count > 1)
            value = linkable_place(as, fixup->formula, value);
        store(as, field, fixup->formula, value);
    }
    as->reports.blamed = (Site){0};
}

bool field_guess_count(Assembler *as, const Formula *formula, uint64_t *count)
{
    Guesses *guesses = as->fixups.guesses;
    if (!report_within_limit(as, as->fixups.guesses_used, MAX_ITEMS,
                             "counts that use later symbols"))
        return false;
    if (as->fixups.guesses_used == guesses->count)
        VEC_PUSH(as->lasting, *guesses, (Guess){0});
    Guess *guess = &guesses->at[as->fixups.guesses_used++];
    guess->formula = expression_keep(as, formula);
    guess->site = report_site(as);
    *count = guess->count;
    if (*count)
        report_rmac_differs(as, formula->column, "reserves nothing for a count defined later");
    return true;
}

bool field_settle_guesses(Assembler *as, bool is_last)
{
    bool settled = true;
    for (uint32_t i = 0; i < as->fixups.guesses_used && !as->stopped; i++) {
        Guess *guess = &as->fixups.guesses->at[i];
        uint32_t column = guess->formula->column;
        as->reports.blamed = guess->site;
        Value value = expression_resolve(as, guess->formula);
        if (value.state == VALUE_INVALID || !field_require_own(as, &value, column))
            continue;
        expression_make_integer(as, &value, column);
        refs_note(as, &value, USE_LAYOUT);
        if (value.number != guess->count && is_last)
            report_error(as, column, "bad-expression",
                         "this count depends on the room it reserves");
        settled &= value.number == guess->count;
        guess->count = value.number;
    }
    as->reports.blamed = (Site){0};
    return settled || is_last;
}
