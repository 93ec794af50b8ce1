/* The directives that only GASM has, or that it runs in a way of its own; and its outputs. */
#include <string.h>

#include "asm/gasm/gasm.h"
#include "asm/operands.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/symbols.h"
#include "base/system.h"

bool gasm_org(Assembler *as)
{
    Gasm *state = gasm_of(as);
    uint64_t address;
    if (!operand_constant(as, operand_at(as, 0), &address))
        return false;
    if (!state->has_origin)
        state->origin = (uint32_t)address;
    state->has_origin = true;
    section_set_origin(as, (uint32_t)address);
    return true;
}

bool gasm_align(Assembler *as)
{
    const Token *word = operand_at(as, 0)->first;
    int power = text_find_folded(word->name->text, "byte word long phrase");
    if (power < 0)
        return report_expected(as, word, "byte, word, long or phrase");
    return operands_count(as, 1, 1) && section_align(as, 1U << power);
}

/* Real numbers have no fixups, so their words can be swapped where they lie. */
bool gasm_long(Assembler *as)
{
    uint32_t offset = asm_offset(as);
    bool swaps = as->given[ARGUMENT_SWAPPED_LONGS];
    if (swaps && as->stmt.size == 'l')
        as->stmt.size = 'i';
    bool sound = data_dc(as);
    for (; sound && swaps && as->stmt.size == 's' && offset < asm_offset(as); offset += 4) {
        uint8_t *bytes = section_bytes(as, as->layout.section, offset);
        big_endian_write(bytes, swap_words((uint32_t)big_endian_read(bytes, 4)), 4);
    }
    return sound;
}

bool gasm_section(Assembler *as)
{
    return report_error(as, asm_column(as), "wrong-section",
                        "a GASM source is one absolute block; use org in place of section");
}

/* The name may be given again with the same value, and with any after a regset. */
static bool declare_again(Assembler *as, bool (*declare)(Assembler *as))
{
    const Token *label = as->stmt.label;
    Symbol *symbol = symbols_mention(as, label->name), old = *symbol;
    if (old.meaning != MEANING_NONE)
        symbols_undefine(as, symbol);
    bool sound = declare(as);
    symbol = symbols_mention(as, label->name);
    symbol->variable = as->line.directive->argument;
    if (!sound || old.meaning == MEANING_NONE || old.variable ||
        old.value.number == symbol->value.number)
        return sound;
    return report_error(as, token_column(label), "redefined",
                        "'%s' already has another value, from %s:%u", label->name->text, old.file,
                        old.line);
}

/* The row's argument is whether it is a regset. */
bool gasm_register(Assembler *as)
{
    return declare_again(as, declare_register);
}

bool gasm_condition(Assembler *as)
{
    const Token *label = as->stmt.label;
    if (names_intern(&as->names, label->name->text, label->name->length)->keyword.condition)
        return report_error(as, token_column(label), "redefined", "'%s' is a built-in condition",
                            label->name->text);
    return declare_again(as, declare_condition);
}

static void define_bound(Assembler *as, const char *name, uint32_t offset)
{
    Symbol *symbol = symbols_mention(as, names_intern(&as->names, name, strlen(name)));
    Value value = value_number(offset);
    value.section = SECTION_TEXT;
    if (symbol->meaning != MEANING_NONE)
        report_error(as, 1, "redefined",
                     "the source defines '%s'; choose other names with --bounds", name);
    else
        symbols_define(as, symbol, MEANING_LABEL, value);
    symbol->global = true;
}

/* What Atari's LTXCONV made of GASM's output: a header of address and length for a loader, or an
 * object with names for the two ends of the code. */
void gasm_close(Assembler *as)
{
    const Gasm *state = gasm_of(as);
    uint32_t size = asm_offset(as);
    gasm_settle_all(as);
    as->result->is_foreign |= !state->has_origin;
    if (!state->has_origin && size)
        report_warning(as, 1, "no-origin", "there is no org, so the code's addresses count from 0");
    if (as->options->format != FORMAT_RAW) {
        const char *name = as->given[ARGUMENT_BOUNDS];
        define_bound(as, name ? arena_printf(as->arena, "%s_S", name) : "GPUSTART", 0);
        define_bound(as, name ? arena_printf(as->arena, "%s_E", name) : "GPUEND", size);
        as->layout.sections[SECTION_TEXT].object.alignment = 4;
        section_advance(as, size % 2);
    } else if (as->given[ARGUMENT_HEADER]) {
        bytes_append_number(as->lasting, &as->result->header, state->origin, 4);
        bytes_append_number(as->lasting, &as->result->header, size, 4);
    }
}
