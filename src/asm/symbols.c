#include "asm/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "asm/linkable.h"
#include "asm/record.h"
#include "asm/report.h"
#include "asm/section.h"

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
    VEC_RESERVE(as->lasting, object->symbols, as->symbols.declared.count + as->debug.records.count);
    uint32_t next = 0;
    VEC_EACH(const DebugRecord, record, as->debug.records) {
        while (next < record->after)
            export_symbol(as, object, as->symbols.declared.at[next++]);
        VEC_PUSH(as->lasting, object->symbols, record->symbol);
    }
    while (next < as->symbols.declared.count)
        export_symbol(as, object, as->symbols.declared.at[next++]);
}
