/* Symbols, and the directives that define and declare them. */
#include "asm/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "asm/debug.h"
#include "asm/directives.h"
#include "asm/linkable.h"
#include "asm/listing.h"
#include "asm/operands.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/section.h"
#include "base/bits.h"

static const Value invalid = {.state = VALUE_INVALID};

Symbol *symbols_mention(Assembler *as, Name *name)
{
    Symbol *symbol = symbols_find(as, name);
    if (symbol)
        return symbol;
    report_within_limit(as, as->symbols.count++, MAX_RECORDS, "symbols");
    symbol = ARENA_NEW(as->arena, Symbol, 1);
    symbol->name = name;
    symbol->scope = as->dialect->is_local(name) ? as->symbols.scope : 0;
    symbol->object_section = SECTION_NONE;
    *(as->symbols.last ? &as->symbols.last->next_mentioned : &as->symbols.first) = symbol;
    return as->symbols.last = name->symbol = symbol;
}

Symbol *symbols_claim(Assembler *as, const Token *token)
{
    Symbol *symbol = symbols_mention(as, token->name);
    const char *name = token->name->text;
    if (symbol->meaning == MEANING_NONE)
        return symbol;
    if (symbol->file)
        report_error(as, token_column(token), "redefined", "'%s' is already defined, at %s:%u",
                     name, symbol->file, symbol->line);
    else
        report_error(as, token_column(token), "redefined", "'%s' is already defined, by -d", name);
    return NULL;
}

static void declare(Assembler *as, Symbol *symbol)
{
    if (!symbol->declared)
        VEC_PUSH(as->arena, as->symbols.declared, symbol);
    symbol->declared = true;
}

void symbols_define(Assembler *as, Symbol *symbol, SymbolMeaning meaning, Value value)
{
    if (as->reader.depth) {
        symbol->file = reader_top(&as->reader)->line.file;
        symbol->line = reader_top(&as->reader)->line.number;
        symbol->allowed = as->reports.allowed;
    }
    symbol->meaning = (uint8_t)meaning;
    symbol->value = value;
    if (meaning == MEANING_REGISTER)
        record_register_name(as, symbol);
    symbol->hidden |= meaning == MEANING_REGISTER || meaning == MEANING_CONDITION;
    if (value.state == VALUE_KNOWN && value.section != SECTION_NONE)
        symbol->object_section = value.section;
    if (meaning != MEANING_COMMON)
        declare(as, symbol);
}

void symbols_undefine(Assembler *as, Symbol *symbol)
{
    if (symbol->meaning == MEANING_REGISTER)
        record_register_name_end(as, symbol);
    symbol->meaning = MEANING_NONE;
}

bool symbols_make_global(Assembler *as, const Token *token)
{
    if (as->dialect->is_local(token->name))
        return report_error(as, token_column(token), "bad-operand",
                            "'%s' is local, so it cannot be global", token->name->text);
    symbols_mention(as, token->name)->global = true;
    return true;
}

bool symbols_define_label(Assembler *as)
{
    const Token *token = as->stmt.label;
    Symbol *symbol = symbols_claim(as, token);
    if (!symbol)
        return false;
    struct Trace *trace = record_label(as, symbol, token_column(token));
    Value value = section_here(as);
    value.trace = trace;
    bool is_offset = as->layout.section == SECTION_NONE && !as->layout.has_origin;
    symbols_define(as, symbol, is_offset ? MEANING_OFFSET : MEANING_LABEL, value);
    as->symbols.scope += as->stmt.opens_scope;
    return !as->stmt.exports || symbols_make_global(as, token);
}

/* Decimal or $hex; as in rmac, reading stops at the first other character. */
static uint64_t option_value(const char *text)
{
    if (*text == '$')
        return strtoull(text + 1, NULL, 16);
    return (uint64_t)(int64_t)(int32_t)strtoll(text, NULL, 10);
}

void symbols_define_option(Assembler *as, const char *definition)
{
    size_t length = strcspn(definition, "=");
    Symbol *symbol = symbols_mention(as, names_intern(&as->names, definition, length));
    symbol->meaning = MEANING_EQUATE;
    symbol->object_section = SECTION_NONE;
    symbol->value = value_number(definition[length] ? option_value(definition + length + 1) : 0);
}

static void export_symbol(Assembler *as, Object *object, Symbol *symbol)
{
    if (symbol->hidden || (symbol->meaning == MEANING_NONE && !symbol->referenced))
        return;
    ObjectSymbol entry = {
        .name = arena_string(as->lasting, symbol->name->text, symbol->name->length),
        .value = (uint32_t)symbol->value.number,
        .kind = symbol->meaning == MEANING_NONE     ? SYMBOL_EXTERNAL
                : symbol->meaning == MEANING_COMMON ? SYMBOL_COMMON
                : symbol->meaning == MEANING_OFFSET ? SYMBOL_OFFSET
                                                    : SYMBOL_DEFINED,
        .section = symbol->object_section,
        .global = symbol->global,
    };
    if (entry.kind == SYMBOL_COMMON && !entry.value) /* a size of 0 would mean an external */
        entry.value = 1;
    if (symbol->global)
        linkable_check_symbol(as, symbol);
    symbol->index = object->symbols.count;
    VEC_PUSH(as->lasting, object->symbols, entry);
}

/* First what the source defines, with the records of -g among it; then the rest, as mentioned. */
void symbols_export(Assembler *as, Object *object)
{
    for (Symbol *symbol = as->symbols.first; symbol; symbol = symbol->next_mentioned) {
        if (as->options->undefined_external && symbol->meaning == MEANING_NONE && !symbol->scope)
            symbol->global = true;
        declare(as, symbol);
    }
    VEC_RESERVE(as->lasting, object->symbols, as->symbols.declared.count);
    for (uint32_t i = 0; i <= as->symbols.declared.count; i++) {
        if (as->debug)
            debug_export(as, object, i);
        if (i < as->symbols.declared.count)
            export_symbol(as, object, as->symbols.declared.at[i]);
    }
}

static void give_value(Assembler *as, Symbol *symbol, SymbolMeaning meaning, Value value)
{
    if (symbol->object_section != SECTION_NONE && value.state != VALUE_INVALID &&
        value.section != symbol->object_section)
        report_rmac_differs(as, token_column(as->stmt.label),
                            "goes on relocating a symbol that was once set to an address");
    symbols_define(as, symbol, value.state == VALUE_INVALID ? MEANING_EQUATE : meaning, value);
    listing_show_value(as, (uint32_t)value.number);
}

Symbol *declare_name(Assembler *as, SymbolMeaning meaning, Value value)
{
    Symbol *symbol = symbols_claim(as, as->stmt.label);
    if (symbol)
        give_value(as, symbol, meaning, value);
    return symbol;
}

/* The name is mentioned before those in its value, which decides their order in the object. */
static Value take_value(Assembler *as)
{
    Value value;
    symbols_mention(as, as->stmt.label->name);
    return operand_known(as, operand_at(as, 0), &value) ? value : invalid;
}

/* As in rmac, == exports only a name that nothing has mentioned. */
bool declare_constant(Assembler *as)
{
    if (as->line.directive->argument == EQUATE_EXPORTS && !symbols_find(as, as->stmt.label->name) &&
        !symbols_make_global(as, as->stmt.label))
        return false;
    return declare_name(as, MEANING_EQUATE, take_value(as));
}

bool declare_variable(Assembler *as)
{
    Symbol *symbol = symbols_mention(as, as->stmt.label->name);
    if (!symbol_has_value(symbol) && !symbols_claim(as, as->stmt.label))
        return false;
    if (symbol->meaning == MEANING_LABEL && symbol->global)
        refs_note(as, &symbol->value, USE_VALUE);
    give_value(as, symbol, MEANING_EQUATE, take_value(as));
    return symbol->variable = true;
}

bool declare_condition(Assembler *as)
{
    Value value = take_value(as);
    refs_note(as, &value, USE_LAYOUT);
    return declare_name(as, MEANING_CONDITION, value);
}

/* A bank may follow the register, and is ignored. */
bool declare_register(Assembler *as)
{
    const Token *token = operand_at(as, 0)->first;
    bool sound =
        (operand_at(as, 0)->kind == OPERAND_REGISTER || report_expected(as, token, "a register")) &&
        operands_count(as, 1, 2) &&
        (as->stmt.operands.count == 1 || syntax_lone_token(operand_at(as, 1), TOKEN_NUMBER) ||
         report_expected(as, operand_at(as, 1)->first, "a bank"));
    return declare_name(as, MEANING_REGISTER, sound ? value_number(token->detail) : invalid);
}

bool declare_register_list(Assembler *as)
{
    uint16_t mask;
    bool sound = operand_register_mask(as, operand_at(as, 0), &mask);
    return declare_name(as, MEANING_EQUATE, sound ? value_number(mask) : invalid);
}

bool declare_global(Assembler *as)
{
    for (uint32_t i = 0; !i || i < as->stmt.operands.count; i++) {
        const Token *name = operand_name(as, operand_at(as, i), "a symbol");
        if (!name || !symbols_make_global(as, name))
            return false;
    }
    return true;
}

bool declare_common(Assembler *as)
{
    const Token *name = operand_name(as, operand_at(as, 0), "a symbol");
    uint64_t size;
    if (!name || !operands_count(as, 2, 2) || !symbols_make_global(as, name))
        return false;
    Symbol *symbol = symbols_mention(as, name->name);
    if ((symbol->meaning != MEANING_COMMON && !symbols_claim(as, name)) ||
        !operand_constant(as, operand_at(as, 1), &size))
        return false;
    symbols_define(as, symbol, MEANING_COMMON, value_number(size));
    return true;
}

/* Moves `offset` past registers that lie on the stack. */
static bool skip_registers(Assembler *as, const Operand *operand, uint64_t *offset)
{
    unsigned first = operand->first->detail;
    uint16_t mask = 1;
    if (first < REGISTER_PC && !operand_register_mask(as, operand, &mask))
        return false;
    *offset += first == REGISTER_SR || first == REGISTER_CCR ? 2 : 4 * bits_count(mask);
    return true;
}

/* An argument takes at least a word; a member of a structure has its own size, and must say it. */
static bool declare_member(Assembler *as, const Token *name, bool is_structure, uint64_t *offset)
{
    Symbol *symbol = symbols_claim(as, name);
    if (!symbol)
        return false;
    int letter = name[1].kind == TOKEN_SIZE ? name[1].detail : is_structure ? 0 : 'w';
    if (letter != 'b' && letter != 'w' && letter != 'l')
        return report_expected(as, name + 1, ".b, .w or .l");
    unsigned size = letter == 'l' ? 4 : letter == 'w' || !is_structure ? 2 : 1;
    if (is_structure && size > 1)
        *offset += *offset % 2;
    symbols_define(as, symbol, MEANING_EQUATE, value_number(*offset));
    *offset += size;
    return true;
}

bool declare_members(Assembler *as)
{
    bool is_structure = as->line.directive->argument, sound = true;
    uint64_t offset = is_structure ? 0 : 4; /* past the return address */
    for (uint32_t i = 0; sound && i < as->stmt.operands.count; i++) {
        Operand operand = *operand_at(as, i);
        if (operand.kind == OPERAND_IMMEDIATE) {
            operand.kind = OPERAND_EXPRESSION;
            sound = operand_constant(as, &operand, &offset);
        } else if (operand.kind == OPERAND_TEXT) {
            sound = declare_member(as, operand.first, is_structure, &offset);
        } else {
            sound = skip_registers(as, &operand, &offset);
        }
    }
    return sound;
}

/* A name that is no alias is passed over. */
bool declare_equrundef(Assembler *as)
{
    VEC_EACH(const Operand, operand, as->stmt.operands) {
        const Token *name = operand_any_name(as, operand, "the name of a register");
        if (!name)
            return false;
        Symbol *symbol = symbols_find(as, name->name);
        if (symbol && symbol->meaning == MEANING_REGISTER)
            symbols_undefine(as, symbol);
    }
    return true;
}

bool declare_ccundef(Assembler *as)
{
    const Token *name = operand_name(as, operand_at(as, 0), "the name of a condition");
    if (!name)
        return false;
    Symbol *symbol = symbols_find(as, name->name);
    if (!symbol || !symbol->hidden || symbol->meaning == MEANING_REGISTER)
        return report_error(as, token_column(name), "undefined-symbol", "no .ccdef defines '%s'",
                            name->name->text);
    symbols_undefine(as, symbol);
    return true;
}
