/* Equates, and the directives that declare symbols. */
#include "asm/directives.h"
#include "asm/listing.h"
#include "asm/parse.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/symbols.h"

/* A bank may follow the register, and is ignored. */
static bool parse_aliased_register(Assembler *as, Value *value)
{
    const Token *token = parse_token(as, TOKEN_REGISTER, "a register");
    if (!token || (syntax_accept(&as->parser, ',') && !parse_token(as, TOKEN_NUMBER, "a bank")))
        return false;
    *value = value_number(token->detail);
    return true;
}

static bool parse_equate_value(Assembler *as, EquateKind kind, Value *value)
{
    uint32_t mask;
    if (kind == EQUATE_REGISTER)
        return parse_aliased_register(as, value);
    if (kind != EQUATE_REGISTER_LIST)
        return parse_known(as, value);
    if (!parse_register_list(as, &mask))
        return false;
    *value = value_number(mask);
    return true;
}

bool declare_equate(Assembler *as, const Token *name, EquateKind kind)
{
    /* As in rmac, == exports only a name that nothing has mentioned. */
    if (kind == EQUATE_GLOBAL && !symbols_find(as, name->name) && !symbols_make_global(as, name))
        return false;
    Symbol *symbol = symbols_mention(as, name->name);
    bool is_variable = kind == EQUATE_SET && symbol_has_value(symbol);
    if (!is_variable && !symbols_claim(as, name))
        return false;
    if (is_variable && symbol->meaning == MEANING_LABEL && symbol->global)
        refs_note(as, &symbol->value, USE_VALUE, NO_INDEX, 0);

    Value value;
    if (!parse_equate_value(as, kind, &value)) {
        symbols_define(as, symbol, MEANING_EQUATE, (Value){.state = VALUE_INVALID});
        return false;
    }
    if (symbol->object_section != SECTION_NONE && value.section != symbol->object_section)
        report_rmac_differs(as, token_column(name),
                            "goes on relocating a symbol that was once set to an address");
    if (kind == EQUATE_CONDITION)
        refs_note(as, &value, USE_LAYOUT, NO_INDEX, 0);
    symbols_define(as, symbol,
                   kind == EQUATE_REGISTER    ? MEANING_REGISTER
                   : kind == EQUATE_CONDITION ? MEANING_CONDITION
                                              : MEANING_EQUATE,
                   value);
    listing_show_value(as, (uint32_t)value.number);
    return parse_end(as);
}

bool declare_global(Assembler *as)
{
    do {
        const Token *name = parse_token(as, TOKEN_NAME, "a symbol");
        if (!name || !symbols_make_global(as, name))
            return false;
    } while (syntax_accept(&as->parser, ','));
    return parse_end(as);
}

bool declare_common(Assembler *as)
{
    const Token *name = parse_token(as, TOKEN_NAME, "a symbol");
    uint64_t size;
    if (!name || !symbols_make_global(as, name))
        return false;
    Symbol *symbol = symbols_mention(as, name->name);
    if ((symbol->meaning != MEANING_COMMON && !symbols_claim(as, name)) || !parse_comma(as) ||
        !parse_constant(as, USE_LAYOUT, &size))
        return false;
    symbols_define(as, symbol, MEANING_COMMON, value_number(size));
    return parse_end(as);
}

/* Moves `offset` past registers that lie on the stack. */
static bool skip_registers(Assembler *as, uint64_t *offset)
{
    const Token *token = syntax_peek(&as->parser);
    uint32_t mask;
    if (token->detail >= REGISTER_PC) {
        as->parser.next++;
        *offset += token->detail == REGISTER_SR || token->detail == REGISTER_CCR ? 2 : 4;
        return true;
    }
    if (!parse_register_list(as, &mask))
        return false;
    for (; mask; mask &= mask - 1)
        *offset += 4;
    return true;
}

/* An argument takes at least a word; a member of a structure has its own size, and must say it. */
static bool declare_member(Assembler *as, bool is_structure, uint64_t *offset)
{
    const Token *name = parse_token(as, TOKEN_NAME, "a symbol or a register");
    Symbol *symbol = name ? symbols_claim(as, name) : NULL;
    if (!symbol)
        return false;
    const Token *suffix = syntax_peek(&as->parser);
    int letter = syntax_accept(&as->parser, TOKEN_SIZE) ? suffix->detail : is_structure ? 0 : 'w';
    if (letter != 'b' && letter != 'w' && letter != 'l')
        return report_expected(as, suffix, ".b, .w or .l");
    unsigned size = letter == 'l' ? 4 : letter == 'w' || !is_structure ? 2 : 1;
    if (is_structure && size > 1)
        *offset += *offset % 2;
    symbols_define(as, symbol, MEANING_EQUATE, value_number(*offset));
    *offset += size;
    return true;
}

static bool declare_members(Assembler *as, bool is_structure, uint64_t offset)
{
    if (syntax_accept(&as->parser, '#')) {
        if (!parse_constant(as, USE_LAYOUT, &offset))
            return false;
        syntax_accept(&as->parser, ',');
    }
    while (!parse_at_end(as)) {
        bool is_register = syntax_peek(&as->parser)->kind == TOKEN_REGISTER;
        if (!(is_register ? skip_registers(as, &offset)
                          : declare_member(as, is_structure, &offset)))
            return false;
        syntax_accept(&as->parser, ',');
    }
    return true;
}

bool declare_cargs(Assembler *as)
{
    return declare_members(as, false, 4); /* past the return address */
}

bool declare_cstruct(Assembler *as)
{
    return declare_members(as, true, 0);
}

/* A name that is no alias is passed over. */
bool declare_equrundef(Assembler *as)
{
    while (!parse_at_end(as)) {
        syntax_accept(&as->parser, ',');
        const Token *name = syntax_accept(&as->parser, TOKEN_REGISTER);
        if (!name && !(name = parse_token(as, TOKEN_NAME, "the name of a register")))
            return false;
        Symbol *symbol = symbols_find(as, name->name);
        if (symbol && symbol->meaning == MEANING_REGISTER)
            symbol->meaning = MEANING_NONE;
    }
    return true;
}

bool declare_ccundef(Assembler *as)
{
    const Token *name = parse_token(as, TOKEN_NAME, "the name of a condition");
    if (!name)
        return false;
    Symbol *symbol = symbols_find(as, name->name);
    if (!symbol || !symbol->hidden || symbol->meaning == MEANING_REGISTER)
        return report_error(as, token_column(name), "undefined-symbol", "no .ccdef defines '%s'",
                            name->name->text);
    symbol->meaning = MEANING_NONE;
    return true;
}
