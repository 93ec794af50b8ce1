/* rmac's dialect: its words, its options, and what its grammar needs looked up. */
#include "asm/rmac/rmac.h"

#include "asm/directives.h"
#include "asm/includes.h"
#include "asm/keywords.h"
#include "asm/m68k.h"
#include "asm/objproc.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/statement.h"
#include "asm/symbols.h"

static const Directive directives[] = {
#include "rmac.def"
};

static void begin(Assembler *as)
{
    keywords_enter(as, true);
    keywords_add(&as->names, "rolq")->risc = KEYWORD_ROLQ;
    keywords_enter_m68k_registers(&as->names);
    m68k_enter_keywords(&as->names);
    objproc_enter_keywords(&as->names);
    as->parser.one_level = as->parser.is_wide = true;
    if (as->options->default_path)
        includes_add_default(as, as->options->default_path);
}

static void apply(Assembler *as, const AsmArgument *argument)
{
    if (argument->kind == ARGUMENT_C_PRECEDENCE)
        as->parser.one_level = false;
    else if (argument->kind == ARGUMENT_PROCESSOR)
        section_set_mode(as, section_mode_named(argument->text));
    else if (argument->kind == ARGUMENT_SWITCH)
        m68k_apply_switches(argument->text, &as->switches);
}

static bool is_local(const Name *name)
{
    return name->text[0] == '.';
}

/* The row that defines the first token, by the word or sign after it; or NULL. */
static const Directive *find_equate(Assembler *as, Token *first)
{
    Token *second = first + 1;
    if (second->kind == '=' || second->kind == TOKEN_DOUBLE_EQUALS)
        second->name = names_intern(&as->names, "==", second->length);
    else if (second->kind != TOKEN_NAME || !second->name->keyword.equate)
        return NULL;
    /* rmac has no `.set`, so `bra .set` goes to a local label. */
    const Directive *equate = &directives[second->name->keyword.equate - 1];
    const Keyword *word = &first->name->keyword;
    bool operates =
        word->directive || word->risc || word->m68k || word->object || first->name->macro;
    return equate->kind == STMT_VARIABLE && is_local(second->name) && operates ? NULL : equate;
}

/* A `!` in the first column turns optimization off for the line. A label needs its colon. */
static const Directive *find_head(Assembler *as)
{
    ParsedStmt *stmt = &as->stmt;
    Token *token = &as->parser.tokens[as->parser.next];
    stmt->unoptimized = *as->parser.line == '!' && as->parser.tokens->kind == '!';
    if (stmt->unoptimized && !as->parser.next)
        token += ++as->parser.next;
    if (token->kind != TOKEN_NAME)
        return NULL;
    const Directive *equate = find_equate(as, token);
    if (equate || token_is_colon(token + 1)) {
        stmt->label = token;
        stmt->opens_scope = !equate && !is_local(token->name);
        token += equate ? 1 : 2;
        if (!equate && token->kind != TOKEN_NAME)
            return NULL;
    }
    stmt->operation = token;
    if (token[1].kind == TOKEN_SIZE)
        stmt->size = (char)token[1].detail;
    return equate ? equate : keywords_directive(as, token->name);
}

static unsigned reserved_register(const Assembler *as, const Name *name)
{
    return as->layout.risc_registers ? name->keyword.risc_register : name->keyword.m68k_register;
}

/* Only the current processor's own registers are reserved, but an alias is one in every mode. */
static int find_register(Assembler *as, Token *token)
{
    unsigned reserved = reserved_register(as, token->name);
    return reserved ? (int)reserved - 1 : symbols_find_register(as, token->name);
}

/* What follows an .iif is a statement of its own, with its own first words. */
static void find_registers(Assembler *as, Token *token)
{
    bool guards = as->line.directive->kind == STMT_GUARD;
    for (; token->kind != TOKEN_END && !(guards && token->kind == ','); token++)
        if (token->kind == TOKEN_NAME)
            token_make_register(token, find_register(as, token));
}

static bool ends_value(int kind)
{
    return kind == ')' || kind == ']' || kind == '$' || kind == TOKEN_ASKS ||
           (kind >= TOKEN_NAME && kind <= TOKEN_STRING);
}

/* The items of a .print need no commas. This marks the strings that are items by themselves, and
 * puts a comma between two values. */
static void separate_items(Assembler *as, Token *token)
{
    Scanner *scanner = &as->scanner;
    const Token *first = token;
    for (bool at_item = true, after_value = false; token->kind != TOKEN_END; token++) {
        bool is_compared = token - first >= 3 && token[-3].kind == TOKEN_ASKS_OF_TEXTS;
        if (token->kind == TOKEN_STRING && (at_item || after_value) && !is_compared) {
            token->kind = TOKEN_QUOTE;
        } else if (after_value && (token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER) &&
                   scanner->tokens.count < scanner->tokens.capacity &&
                   reader_has_allowance(&as->reader)) {
            asm_charge(as, scanner->tokens.count);
            memmove(token + 1, token,
                    (size_t)(scanner->tokens.at + scanner->tokens.count++ - token) * sizeof *token);
            token->kind = ',';
        } else if (at_item && token->kind == '/' && token[1].kind != TOKEN_END) {
            token++;
            continue;
        }
        at_item = token->kind == ',' || token->kind == TOKEN_QUOTE;
        after_value = ends_value(token->kind) || (token->kind == '*' && !after_value);
    }
}

static void parse(Assembler *as)
{
    ParsedStmt *stmt = &as->stmt;
    if (stmt->label && reserved_register(as, stmt->label->name)) {
        report_error(as, token_column(stmt->label), "redefined", "'%s' is the name of a register",
                     stmt->label->name->text);
        as->line.directive = &statement_none;
        stmt->label = NULL;
        return;
    }
    if (stmt->operation) {
        Token *operands = stmt->operation + (stmt->size ? 2 : 1);
        find_registers(as, operands);
        if (stmt->operation->kind == TOKEN_TAKES_PRINTED)
            separate_items(as, operands);
    }
    syntax_parse(&as->parser, rmac_parse);
}

/* rmac puts a nop before a movei whose last RISC instruction was a jump, even if labels, data or
 * 68000 code lie between them. */
static bool wants_nop(Assembler *as, RiscInsn insn)
{
    if (!as->slot.after_jump || insn.op != RISC_MOVEI || as->given[ARGUMENT_NO_SLOT_NOP])
        return false;
    if (!as->options->lint_follows)
        report_note(as, asm_column(as), "slot-movei",
                    "a nop goes before this movei, to fill a delay slot");
    return true;
}

const Dialect dialect_rmac = {
    .name = "rmac",
    .path_variable = "RMACPATH",
    .style = {.conditions = CONDITIONS_RMAC,
              .local_prefix = ".",
              .here = "*",
              .index_scale = 1,
              .pads_slot_movei = true,
              .has_assert = true},
    .directives = directives,
    .directive_count = COUNT_OF(directives),
    .end_padding = 2,
    .strictness = SEVERITY_ERROR,
    .late_registers = true,
    .scan = rmac_scan_line,
    .open = begin,
    .apply = apply,
    .prepare_line = rmac_prepare_line,
    .find_head = find_head,
    .parse = parse,
    .take_arguments = rmac_take_arguments,
    .find_register = find_register,
    .is_local = is_local,
    .wants_nop = wants_nop,
};
