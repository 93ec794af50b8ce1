/* GASM's symbols. It has two passes, so an equate may use later names. It ignores case unless told
 * otherwise, and real sources are built both ways: here an exact match comes first, and one in
 * another case second. */
#include "asm/symbols.h"

#include <ctype.h>

#include "asm/expression.h"
#include "asm/gasm/gasm.h"
#include "asm/operands.h"
#include "asm/report.h"

Name *gasm_fold(Assembler *as, Names *space, const Name *name)
{
    as->text.count = 0;
    for (uint32_t i = 0; i <= name->length; i++)
        VEC_PUSH(as->arena, as->text, (uint8_t)tolower((unsigned char)name->text[i]));
    return names_intern(space, (const char *)as->text.at, name->length);
}

/* The symbol with a value that the name matches in another case, or NULL. */
static const Symbol *find_match(Assembler *as, const Name *name)
{
    const Symbol *match = gasm_fold(as, &gasm_of(as)->folded, name)->symbol;
    return match && symbol_has_value(match) ? match : NULL;
}

void gasm_match_case(Assembler *as, Token *token, bool now)
{
    const Symbol *exact = symbols_find(as, token->name);
    const Symbol *match = exact && exact->file ? NULL : find_match(as, token->name);
    if (match && (now || match->variable))
        token->name = (Name *)match->name;
}

void gasm_note_definition(Assembler *as, Token *token)
{
    Name *folded = gasm_fold(as, &gasm_of(as)->folded, token->name);
    if (as->line.directive->kind == STMT_VARIABLE)
        gasm_match_case(as, token, false);
    if (!folded->symbol && !as->dialect->is_local(token->name))
        folded->symbol = symbols_mention(as, token->name);
}

/* An equate may be repeated with the same value. */
static void give_value(Assembler *as, Symbol *symbol, Value value)
{
    const Value *old = &symbol->value;
    const Location *where = as->reports.blamed.where;
    if (symbol->meaning == MEANING_NONE) {
        symbols_define(as, symbol, MEANING_EQUATE, value);
        symbol->file = where ? where->file : symbol->file;
        symbol->line = where ? where->line : symbol->line;
    } else if (value.state != VALUE_INVALID && old->state != VALUE_INVALID &&
               value.number != old->number) {
        report_error(as, 1, "redefined", "'%s' already has another value, from %s:%u",
                     symbol->name->text, symbol->file ? symbol->file : "-d", symbol->line);
    }
}

bool gasm_equate(Assembler *as)
{
    Symbol *symbol = symbols_mention(as, as->stmt.label->name);
    Formula formula = {0};
    bool sound = operand_formula(as, operand_at(as, 0), &formula);
    if (formula.value.state != VALUE_PENDING) {
        give_value(as, symbol, formula.value);
        return sound;
    }
    LateEquate late = {symbol, expression_keep(as, &formula), report_site(as)};
    symbol->file = symbol->file ? symbol->file : late.site.where->file;
    VEC_PUSH(as->arena, gasm_of(as)->late, late);
    return true;
}

/* Tries the late equates from the last to the first, since each needs later ones. Returns whether
 * any got its value. */
static bool settle_round(Assembler *as)
{
    Gasm *state = gasm_of(as);
    uint32_t before = state->late.count;
    for (uint32_t i = before; i--;) {
        LateEquate *late = &state->late.at[i];
        as->reports.blamed = late->site;
        asm_charge(as, LINE_COST + late->formula->count);
        Value value = expression_retry(as, late->formula);
        if (value.state == VALUE_PENDING)
            continue;
        give_value(as, late->symbol, value);
        late->symbol = NULL;
    }
    as->reports.blamed = (Site){0};
    state->late.count = 0;
    for (uint32_t i = 0; i < before; i++)
        if (state->late.at[i].symbol)
            state->late.at[state->late.count++] = state->late.at[i];
    return state->late.count < before;
}

void gasm_settle(Assembler *as)
{
    while (settle_round(as) && reader_has_allowance(&as->reader))
        continue;
}

/* Returns whether any name that nothing defines has found its match. */
static bool match_cases(Assembler *as)
{
    bool found = false;
    for (Symbol *symbol = as->symbols.first; symbol; symbol = symbol->next_mentioned) {
        const Symbol *match =
            symbol->meaning == MEANING_NONE && !symbol->file ? find_match(as, symbol->name) : NULL;
        asm_charge(as, LINE_COST);
        if (!match)
            continue;
        symbols_define(as, symbol, MEANING_EQUATE, match->value);
        symbol->hidden = !symbol->global;
        found = true;
    }
    return found;
}

void gasm_settle_all(Assembler *as)
{
    do
        gasm_settle(as);
    while (match_cases(as) && reader_has_allowance(&as->reader));
    VEC_EACH(const LateEquate, late, gasm_of(as)->late) {
        as->reports.blamed = late->site;
        Value value = expression_resolve(as, late->formula);
        if (value.state == VALUE_EXTERNAL)
            report_error(as, late->formula->column, "bad-expression",
                         "an equate cannot hold an external symbol");
        give_value(as, late->symbol, value.state == VALUE_KNOWN ? value : (Value){0});
    }
    as->reports.blamed = (Site){0};
}
