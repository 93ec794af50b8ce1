/* lyxass's dialect: its words, its options, and what its grammar needs looked up. */
#include "asm/lyxass/lyxass.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "asm/keywords.h"
#include "asm/report.h"
#include "asm/risc_statement.h"
#include "asm/section.h"
#include "asm/statement.h"
#include "asm/symbols.h"

enum { FIRST_POOL_TOP = 29, BUCKETS = 256, HEADER_MAGIC = 0x42533934 /* "BS94" */ };

static const Directive directives[] = {
#include "lyxass.def"
};

static void begin(Assembler *as)
{
    Lyxass *state = as->dialect_state = ARENA_NEW(as->arena, Lyxass, 1);
    state->path = "";
    state->pools[CHIP_GPU].top = state->pools[CHIP_DSP].top = FIRST_POOL_TOP;
    for (size_t i = 0; i < sizeof state->translation; i++)
        state->translation[i] = (uint8_t)i;
    keywords_enter(as, true);
    symbols_define_option(as, "__LYXASS__=$11401");
    report_allow(as, "rmac-differs", true);
    report_allow(as, "origin-gap", true); /* overlays are stored one after another by design */
    as->scanner.block_comments = as->parser.index_in_bytes = true;
    section_enter(as, SECTION_NONE);
    as->layout.has_origin = true;
    as->result->is_foreign = true;
}

static void apply(Assembler *as, const AsmArgument *argument)
{
    if (argument->kind == ARGUMENT_PROCESSOR)
        lyxass_set_mode(as, section_mode_named(argument->text));
    else if (argument->kind == ARGUMENT_ORIGIN)
        lyxass_run_at(as, (uint32_t)strtoll(argument->text, NULL, 10));
    else if (argument->kind == ARGUMENT_NO_BLOCK_COMMENTS)
        as->scanner.block_comments = false;
}

static bool is_local(const Name *name)
{
    return name->text[0] == '.' && name->text[1] != '\\';
}

/* A label begins in the first column. Without a colon, an operation's name there is the operation.
 */
static bool is_label(const Assembler *as, const Token *token)
{
    if (token->kind != TOKEN_NAME || token->start != as->scanner.first)
        return false;
    const Keyword *word = &token->name->keyword;
    return token->name->text[0] == '.' || token_is_colon(token + 1) ||
           !(word->directive || (word->risc && asm_in_risc(as)));
}

static const Directive *find_head(Assembler *as)
{
    ParsedStmt *stmt = &as->stmt;
    Token *token = as->parser.tokens;
    if (is_label(as, token)) {
        stmt->label = token++;
        stmt->opens_scope = token->kind == TOKEN_DOUBLE_COLON;
        token += token_is_colon(token);
    }
    if (stmt->label && token->kind == '=') {
        token->kind = TOKEN_NAME;
        token->name = names_intern(&as->names, "=", 1);
    }
    if (token->kind != TOKEN_NAME)
        return NULL;
    stmt->operation = token;
    const Directive *directive = stmt->label ? keywords_equate(as, token) : NULL;
    return directive ? directive : keywords_directive(as, token->name);
}

static void become_number(Token *token, int64_t number)
{
    token->kind = TOKEN_NUMBER;
    token->number = (uint64_t)number;
}

/* Makes one string of the tokens of a <name>. */
static void join_bracketed(Assembler *as, Token *first)
{
    Token *last = first, *end = &as->scanner.tokens.at[as->scanner.tokens.count];
    while (last->kind != '>' && last->kind != TOKEN_END)
        last++;
    if (first->kind != '<' || last->kind != '>')
        return;
    first->kind = TOKEN_STRING;
    first->detail = STRING_VERBATIM;
    first->length = last->start + 1 - first->start;
    memmove(first + 1, last + 1, (size_t)(end - last - 1) * sizeof *first);
    as->scanner.tokens.count -= (uint32_t)(last - first);
}

/* Resolves the names among the operands. In an expression, a register's name stands for its number.
 */
static void look_up_operands(Assembler *as, const Directive *directive)
{
    Token *first = as->stmt.operation + 1;
    if (directive->takes == TOKEN_TAKES_TEXT || directive->takes == TOKEN_TAKES_NOTHING)
        return;
    if (directive->takes == TOKEN_TAKES_FILE)
        join_bracketed(as, first);
    for (Token *token = first; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME)
            token->name = lyxass_complete_name(as, token->name);
    if (directive->kind == STMT_INSTRUCTION)
        risc_find_registers(as);
    if (directive->takes == TOKEN_TAKES_REGISTER && first->kind == TOKEN_NAME)
        token_make_register(first, first->name->keyword.risc_register - 1);
    if (directive->takes == TOKEN_TAKES_NAMES || directive->takes == TOKEN_TAKES_DEFINED ||
        directive->takes == TOKEN_TAKES_UNDEFINED)
        return;
    if (directive->flags & STORES)
        lyxass_watch(as);
    bool has_condition =
        directive->kind == STMT_INSTRUCTION && first->kind == TOKEN_NAME && first[1].kind == ',';
    for (Token *token = first + has_condition; token->kind != TOKEN_END; token++) {
        int number = token->kind == TOKEN_NAME ? symbols_find_register(as, token->name) : -1;
        if (token->kind == '@' || number >= 0)
            become_number(token, number >= 0 ? number : lyxass_of(as)->counter);
        else if (token->kind == TOKEN_NAME)
            lyxass_note_private(as, token, false);
    }
}

/* Reports the common mistakes that would otherwise show as an unknown operation. False after one.
 */
static bool check_operation(Assembler *as)
{
    const Token *label = as->stmt.label, *operation = as->stmt.operation;
    if (*as->line.directive->name || as->line.directive->kind != STMT_OTHER)
        return true;
    if (label && label->name->macro && !token_is_colon(label + 1))
        return report_error(as, 1, "syntax", "the call of a macro must be indented");
    if (!label && operation && token_is_colon(operation + 1))
        return report_error(as, token_column(operation), "syntax",
                            "a label must begin in the first column");
    if (operation && operation->name->keyword.equate)
        return report_error(as, token_column(operation), "syntax",
                            "%s needs a name before it, in the first column",
                            operation->name->text);
    return !operation || !operation->name->keyword.risc || lyxass_refuse_6502(as);
}

static void parse(Assembler *as)
{
    static const Directive passed_over = {.run = lyxass_pass_over};
    ParsedStmt *stmt = &as->stmt;
    const Directive *directive = as->line.directive;
    if (stmt->label) {
        stmt->label->name = lyxass_complete_name(as, stmt->label->name);
        if (directive->kind != STMT_VARIABLE)
            lyxass_note_private(as, stmt->label, true);
    }
    if (!check_operation(as)) {
        as->line.directive = &statement_none;
        return;
    }
    if (stmt->operation)
        look_up_operands(as, directive);
    syntax_parse(&as->parser, lyxass_parse);
    if (directive->flags & STORES && !lyxass_of(as)->runs)
        as->line.directive = &passed_over;
    else if (directive->flags & STORES && !asm_in_risc(as))
        lyxass_refuse_6502(as);
}

/* A jump in main RAM must lie on a long. */
static bool wants_nop(Assembler *as, RiscInsn insn)
{
    if (!risc_is_jump(insn) || asm_address(as) >= chip_maps[CHIP_GPU].ram ||
        asm_address(as) % 4 == 0)
        return false;
    report_note(as, asm_column(as), "aligned-jump",
                "a nop goes before this jump, to put it on a long in main RAM");
    return true;
}

/* lyxass lists names by this number, and those that share it in the order of mention. */
static unsigned bucket_of(const Name *name)
{
    unsigned bucket = 0;
    for (unsigned i = 0; i < name->length; i++)
        bucket = (bucket ^ i) + (unsigned char)name->text[i];
    return bucket % BUCKETS;
}

static void write_equates(Assembler *as, Bytes *out, bool in_hex)
{
    VEC(const Symbol *) buckets[BUCKETS] = {0};
    for (const Symbol *symbol = as->symbols.first; symbol; symbol = symbol->next_mentioned)
        if (symbol->global && symbol_has_value(symbol))
            VEC_PUSH(as->arena, buckets[bucket_of(symbol->name)], symbol);
    for (unsigned i = 0; i < BUCKETS; i++)
        VEC_EACH(const Symbol *, symbol, buckets[i])
            bytes_printf(as->lasting, out,
                         in_hex ? "%-24s EQU $%016" PRIx64 "\n" : "%-24s EQU %" PRId64 "\n",
                         (*symbol)->name->text, (*symbol)->value.number);
}

/* Makes what lyxass writes beside the code: its header, and the file of exported names. */
static void finish(Assembler *as)
{
    const Lyxass *state = lyxass_of(as);
    Bytes *header = &as->result->header;
    as->result->is_void = !state->runs;
    if (!state->runs && !as->reports.diagnostics.errors) /* even where other warnings are hidden */
        diag_report(
            &as->reports.diagnostics, SEVERITY_WARNING, "no-origin", NULL,
            "there is no run, so no file is written; a source for rmac needs --dialect=rmac");
    if (as->given[ARGUMENT_EQUATES])
        write_equates(as, &as->result->equates, *as->given[ARGUMENT_EQUATES] == 'h');
    if (as->given[ARGUMENT_PRINT_EQUATES])
        write_equates(as, &as->reports.printed, true);
    if (as->given[ARGUMENT_HEADER]) {
        bytes_append_number(as->lasting, header, HEADER_MAGIC, 4);
        bytes_append_number(as->lasting, header, as->layout.base, 4);
        bytes_append_number(as->lasting, header, as->layout.sections[SECTION_TEXT].object.size, 4);
    }
}

const Dialect dialect_lyxass = {
    .name = "lyxass",
    .path_variable = "BJL_ROOT",
    .style = {.conditions = CONDITIONS_LYXASS, .local_prefix = ".", .here = "*", .index_scale = 4},
    .directives = directives,
    .directive_count = COUNT_OF(directives),
    .end_padding = 1,
    .strictness = SEVERITY_WARNING,
    .scan = lyxass_scan,
    .open = begin,
    .close = finish,
    .apply = apply,
    .prepare_line = lyxass_prepare_line,
    .find_head = find_head,
    .parse = parse,
    .take_arguments = lyxass_take_arguments,
    .find_register = lyxass_find_register,
    .is_local = is_local,
    .wants_nop = wants_nop,
};
