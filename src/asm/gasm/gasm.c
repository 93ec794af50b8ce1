/* GASM's dialect: its words, its options, its macros, and what its grammar needs looked up. */
#include "asm/gasm/gasm.h"

#include <ctype.h>
#include <string.h>

#include "asm/keywords.h"
#include "asm/report.h"
#include "asm/risc_statement.h"
#include "asm/section.h"
#include "asm/statement.h"
#include "asm/symbols.h"

static const Directive directives[] = {
#include "gasm.def"
};

static void begin(Assembler *as)
{
    Gasm *state = as->dialect_state = ARENA_NEW(as->arena, Gasm, 1);
    state->registers.arena = state->conditions.arena = as->arena;
    state->macros.arena = state->folded.arena = as->arena;
    keywords_enter(as, false);
    keywords_add(&as->names, "sat32")->risc = RISC_SAT32S + 1;
    report_allow(as, "rmac-differs", true);
    section_set_mode(as, MODE_GPU);
}

static void apply(Assembler *as, const AsmArgument *argument)
{
    if (argument->kind == ARGUMENT_PROCESSOR)
        section_set_mode(as, section_mode_named(argument->text) == MODE_DSP ? MODE_DSP : MODE_GPU);
}

static bool is_local(const Name *name)
{
    return isdigit((unsigned char)name->text[0]);
}

/* Substitutes @1 and @@, outside strings and the comment. */
static void prepare_line(Assembler *as, Frame *frame)
{
    const char *at = frame->line.text, *end = at + frame->line.length;
    Bytes *out = &frame->expanded;
    if (frame->via != VIA_MACRO || !memchr(at, '@', frame->line.length))
        return;
    out->count = 0;
    for (char quote = 0; at < end && out->count <= MAX_LINE_BYTES;) {
        char c = *at++;
        if (quote || c != '@' || at == end || (*at != '@' && !isdigit((unsigned char)*at))) {
            if (quote ? c == quote && c != ';' : c == '"' || c == '\'' || c == ';')
                quote = (char)(quote ? 0 : c);
            VEC_PUSH(as->arena, *out, (uint8_t)c);
        } else if (*at == '@') {
            macro_append_number(as->arena, out, as->options->record_lines ? "$MX" : "$M",
                                frame->call.serial, 10);
            at++;
        } else {
            uint32_t number = 0;
            for (; at < end && isdigit((unsigned char)*at) && number < MAX_LINE_BYTES; at++)
                number = 10 * number + (uint32_t)(*at - '0');
            macro_append_argument(as->arena, out, &frame->call, number - 1);
        }
    }
    frame_use_expansion(as->arena, frame);
}

static void take_arguments(Assembler *as, MacroCall *call)
{
    VEC_EACH(const Operand, text, as->stmt.operands) {
        for (const Token *token = text->first, *first = token; token <= text->end; token++) {
            if (token < text->end && token->kind != ',')
                continue;
            if (token > first)
                bytes_append(as->arena, &call->text, as->parser.line + first->start,
                             token[-1].start + token[-1].length - first->start);
            macro_end_argument(as->arena, call);
            first = token + 1;
        }
    }
}

static bool is_operation(const Token *token)
{
    return token->kind == TOKEN_NAME &&
           (token->name->keyword.directive || token->name->keyword.risc);
}

/* A label needs its colon, and the name of an equate must have none. */
static const Directive *find_head(Assembler *as)
{
    ParsedStmt *stmt = &as->stmt;
    Token *token = as->parser.tokens;
    if (token->kind != TOKEN_NAME)
        return NULL;
    const Directive *equate = is_operation(token) ? NULL : keywords_equate(as, token + 1);
    if (equate || token[1].kind == ':') {
        stmt->label = token;
        stmt->opens_scope = !equate && !is_local(token->name);
        token += equate ? 1 : 2;
    }
    if (token->kind != TOKEN_NAME)
        return NULL;
    stmt->operation = token;
    const Directive *directive = equate ? equate : keywords_directive(as, token->name);
    Name *macro =
        directive || is_operation(token) ? NULL : gasm_fold(as, &gasm_of(as)->macros, token->name);
    if (macro && macro->macro)
        token->name = macro;
    return directive;
}

static int find_register(Assembler *as, Token *token)
{
    if (token->name->keyword.risc_register)
        return token->name->keyword.risc_register - 1;
    Name *name = gasm_fold(as, &gasm_of(as)->registers, token->name);
    int number = symbols_find_register(as, name);
    token->name = number < 0 ? token->name : name;
    return number;
}

/* GASM passes over an unknown word that stands alone or before an instruction. */
static void drop_unknown_word(Assembler *as)
{
    ParsedStmt *stmt = &as->stmt;
    Token *word = stmt->operation;
    if (*as->line.directive->name || as->line.directive->kind != STMT_OTHER ||
        (word[1].kind != TOKEN_END && (word[1].kind != TOKEN_NAME || !word[1].name->keyword.risc)))
        return;
    report_warning(as, token_column(word), "ignored-text",
                   "as in GASM, the unknown word '%s' is ignored", word->name->text);
    as->result->is_foreign = true;
    memmove(word, word + 1,
            (size_t)(&as->scanner.tokens.at[--as->scanner.tokens.count] - word) * sizeof *word);
    stmt->operation = word->kind == TOKEN_END ? NULL : word;
    as->line.directive = stmt->operation ? risc_operation(word->name) : &statement_none;
    if (stmt->operation)
        word->kind = (int16_t)as->line.directive->takes;
}

/* Puts each name of the statement into its name space. Returns the first that is a symbol's. */
static Token *look_up_spaces(Assembler *as, const Directive *directive)
{
    Gasm *state = gasm_of(as);
    Token *first = as->stmt.operation + 1, *label = as->stmt.label;
    if (directive->kind == STMT_REGISTER) {
        bool is_register = directive->run == gasm_register;
        if (is_register && first->kind == TOKEN_NAME)
            token_make_register(first, find_register(as, first));
        label->name =
            gasm_fold(as, is_register ? &state->registers : &state->conditions, label->name);
    }
    if (directive->kind == STMT_INSTRUCTION)
        risc_find_registers(as);
    if (first->kind != TOKEN_NAME)
        return first;
    if (directive->kind == STMT_MACRO) /* what follows the name is a comment */
        first[1].kind = TOKEN_END;
    unsigned op = as->stmt.operation->name->keyword.risc - 1U;
    if (directive->kind == STMT_UNDEFINE)
        first->name = gasm_fold(as, &state->registers, first->name);
    else if (directive->kind == STMT_MACRO)
        first->name = gasm_fold(as, &state->macros, first->name);
    else if ((op != RISC_JR && op != RISC_JUMP) || first[1].kind != ',')
        return first;
    else if (!first->name->keyword.condition)
        first->name = gasm_fold(as, &state->conditions, first->name);
    return first + 1;
}

static void look_up_operands(Assembler *as, const Directive *directive)
{
    bool needs_values = directive->kind == STMT_IF || directive->kind >= STMT_VARIABLE ||
                        directive->run == gasm_org || directive->run == data_ds;
    if (needs_values)
        gasm_settle(as);
    Token *token = look_up_spaces(as, directive);
    if (directive->takes == TOKEN_TAKES_TEXT || directive->takes == TOKEN_TAKES_NAMES)
        return;
    for (; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME)
            gasm_match_case(as, token, needs_values);
}

static bool regroups(Operator first, int second)
{
    if (second == TOKEN_SHIFT_LEFT || second == TOKEN_SHIFT_RIGHT || second == '/')
        return first != OP_NONE;
    return (first == OP_SUBTRACT && (second == '+' || second == '-')) ||
           (first == OP_DIVIDE && second == '*');
}

/* GASM groups the operators of one level from the right, so 10-2-3 is 11. */
static void check_grouping(Assembler *as)
{
    for (const Token *token = as->parser.tokens; token->kind != TOKEN_END; token++)
        if (regroups(token->detail, token->kind))
            report_warning(
                as, token_column(token), "misread",
                "GASM works out the right side of this first; jagas goes from left to right");
}

/* The # before a value is optional. */
static void parse(Assembler *as)
{
    ParsedStmt *stmt = &as->stmt;
    if (stmt->operation)
        drop_unknown_word(as);
    const Directive *directive = as->line.directive;
    if (stmt->label && directive->kind != STMT_REGISTER)
        gasm_note_definition(as, stmt->label);
    if (stmt->operation)
        look_up_operands(as, directive);
    syntax_parse(&as->parser, gasm_parse);
    if (!stmt->fault)
        check_grouping(as);
    if (directive->kind == STMT_INSTRUCTION && risc_begins_with_value(stmt->operation->name) &&
        stmt->operands.count && stmt->operands.at->kind == OPERAND_EXPRESSION)
        stmt->operands.at->kind = OPERAND_IMMEDIATE;
}

/* It inserts no nops, as under -R1, for production silicon. */
const Dialect dialect_gasm = {
    .name = "gasm",
    .style = {.conditions = CONDITIONS_GASM,
              .local_prefix = "",
              .numbers_locals = true,
              .index_scale = 1},
    .directives = directives,
    .directive_count = COUNT_OF(directives),
    .end_padding = 1,
    .strictness = SEVERITY_WARNING,
    .folders_come_first = true,
    .scan = gasm_scan,
    .open = begin,
    .close = gasm_close,
    .apply = apply,
    .prepare_line = prepare_line,
    .find_head = find_head,
    .parse = parse,
    .take_arguments = take_arguments,
    .find_register = find_register,
    .is_local = is_local,
};
