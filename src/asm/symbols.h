/* Symbols: their scopes, their definitions, and their order in the object. */
#ifndef JAGAS_ASM_SYMBOLS_H
#define JAGAS_ASM_SYMBOLS_H

#include "asm/assembler.h"

/* The symbol that a name means here, or NULL. A local scope is never entered again, so a name
 * points only at its latest symbol. */
static inline Symbol *symbols_find(const Assembler *as, const Name *name)
{
    Symbol *symbol = name->symbol;
    return symbol && (!symbol->scope || symbol->scope == as->symbols.scope) ? symbol : NULL;
}

/* The register that a name stands for, or -1. */
static inline int symbols_find_register(const Assembler *as, const Name *name)
{
    const Symbol *symbol = symbols_find(as, name);
    return symbol && symbol->meaning == MEANING_REGISTER ? (int)symbol->value.number : -1;
}

/* As symbols_find, but it makes an undefined symbol where there is none. */
Symbol *symbols_mention(Assembler *as, Name *name);

/* The symbol that the token is about to define, or NULL after reporting that it is defined. */
Symbol *symbols_claim(Assembler *as, const Token *token);
void symbols_define(Assembler *as, Symbol *symbol, SymbolMeaning meaning, Value value);
void symbols_undefine(Assembler *as, Symbol *symbol);
bool symbols_make_global(Assembler *as, const Token *token);
/* Defines the label of the current statement. */
bool symbols_define_label(Assembler *as);
/* "NAME" or "NAME=VALUE", from -d. */
void symbols_define_option(Assembler *as, const char *definition);

/* Lists the symbols in rmac's order, and gives each its index. */
void symbols_export(Assembler *as, Object *object);

#endif
