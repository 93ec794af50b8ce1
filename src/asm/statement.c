#include "asm/statement.h"

#include "asm/control.h"
#include "asm/hints.h"
#include "asm/keywords.h"
#include "asm/listing.h"
#include "asm/m68k.h"
#include "asm/objproc.h"
#include "asm/parse.h"
#include "asm/record.h"
#include "asm/report.h"
#include "asm/risc_statement.h"
#include "asm/section.h"
#include "asm/symbols.h"

enum { HEAD_TOKENS = 4 }; /* `!`, a label, its colon and an operation */

static bool is_colon(const Token *token)
{
    return token->kind == ':' || token->kind == TOKEN_DOUBLE_COLON;
}

/* In the first column `*` begins a comment, and `!` turns optimization off for the line. */
static void scan(Assembler *as, uint32_t limit)
{
    const Line *line = &reader_top(&as->reader)->line;
    bool is_comment = line->length && line->text[0] == '*';
    scanner_scan(&as->scanner, line->text, is_comment ? 0 : line->length, limit);
    as->reader.work += as->scanner.tokens.count * TOKEN_COST;
    syntax_begin_line(&as->parser, &as->scanner);
    as->unoptimized = line->length && line->text[0] == '!' && syntax_accept(&as->parser, '!');
}

const Directive *statement_peek_directive(Assembler *as)
{
    scan(as, HEAD_TOKENS);
    const Token *token = syntax_peek(&as->parser);
    if (token->kind == TOKEN_NAME && is_colon(token + 1))
        token += 2;
    as->operation = token->kind == TOKEN_NAME ? token : NULL;
    return as->operation ? keywords_directive(token->name) : NULL;
}

/* Only the current processor's own registers are reserved, but an alias is one in every mode. */
static void find_registers(Assembler *as)
{
    for (Token *token = &as->parser.tokens[as->parser.next]; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_NAME)
            continue;
        const Keyword *keyword = &token->name->keyword;
        unsigned reserved = as->risc_registers ? keyword->risc_register : keyword->m68k_register;
        const Symbol *symbol = reserved ? NULL : symbols_find(as, token->name);
        if (reserved || (symbol && symbol->meaning == MEANING_REGISTER)) {
            token->kind = TOKEN_REGISTER;
            token->detail = (uint8_t)(reserved ? reserved - 1 : symbol->value.number);
        }
    }
}

static EquateKind equate_kind(const Token *first)
{
    const Token *second = first + 1;
    if (second->kind == '=' || second->kind == TOKEN_DOUBLE_EQUALS)
        return second->kind == '=' ? EQUATE_CONSTANT : EQUATE_GLOBAL;
    if (second->kind != TOKEN_NAME)
        return EQUATE_NONE;
    /* rmac has no `.set`, so `bra .set` goes to a local label. */
    EquateKind kind = second->name->keyword.equate;
    const Keyword *word = &first->name->keyword;
    bool operates =
        word->directive || word->risc || word->m68k || word->object || first->name->macro;
    return kind == EQUATE_SET && name_is_local(second->name) && operates ? EQUATE_NONE : kind;
}

static bool may_define(Assembler *as, const Token *token)
{
    const Keyword *keyword = &token->name->keyword;
    return !(as->risc_registers ? keyword->risc_register : keyword->m68k_register) ||
           report_error(as, token_column(token), "redefined", "'%s' is the name of a register",
                        token->name->text);
}

static void define_label(Assembler *as, const Token *label)
{
    const Token *operation = as->operation;
    as->operation = label;
    if (label && may_define(as, label))
        symbols_define_label(as, label, label[1].kind == TOKEN_DOUBLE_COLON);
    as->operation = operation;
}

static bool run_directive(Assembler *as, const Directive *directive, const Token *label)
{
    if (directive->flags & PADS_ODD && as->size != 'b')
        section_pad_odd(as);
    if (!(directive->flags & DROPS_LABEL))
        define_label(as, label);
    if (directive->flags & NOT_RISC && asm_in_risc(as))
        return report_error(as, token_column(as->operation), "wrong-section",
                            "%s is not allowed under .gpu or .dsp; put .68000 before it",
                            as->operation->name->text);
    if (directive->flags & STORES && !section_require_storage(as))
        return false;
    return directive->run(as);
}

static bool refuse_operation(Assembler *as)
{
    const Token *token = as->operation;
    const Name *name = token->name;
    const char *advice = name->keyword.equate       ? ": the name before it takes no colon"
                         : name->keyword.risc       ? " outside .gpu and .dsp"
                         : name->keyword.object     ? " outside .objproc"
                         : name->keyword.m68k       ? " here; put .68000 before 68000 code"
                         : token_column(token) == 1 ? "; a label needs a colon"
                                                    : "";
    if (as->mode == MODE_68000 && m68k_is_of_later_model(name->text))
        return report_error(as, token_column(token), "unsupported-target",
                            "'%s' needs a 68010, 68020 or later; the Jaguar has a 68000",
                            name->text);
    return report_error(as, token_column(token), "unknown-operation",
                        "'%s' is not an instruction, directive or macro%s", name->text, advice);
}

/* An instruction of the current processor beats a macro of its name. */
static bool run_operation(Assembler *as, const Token *label)
{
    const Name *name = as->operation->name;
    const Directive *directive = keywords_directive(name);
    if (directive)
        return run_directive(as, directive, label);
    bool is_risc = name->keyword.risc && asm_in_risc(as);
    bool is_object = name->keyword.object && as->mode == MODE_OBJECTS;
    bool is_m68k = name->keyword.m68k && as->mode == MODE_68000;
    if (is_m68k)
        section_pad_odd(as);
    define_label(as, label);
    if (is_risc)
        return risc_statement(as);
    if (is_object)
        return objproc_statement(as);
    if (is_m68k)
        return m68k_statement(as);
    return name->macro ? control_call_macro(as, name->macro) : refuse_operation(as);
}

static bool run_statement(Assembler *as)
{
    Parser *parser = &as->parser;
    if (parse_at_end(as))
        return true;
    const Token *first = parse_token(as, TOKEN_NAME, "a label, an instruction or a directive");
    if (!first)
        return false;
    as->operation = first;
    as->size = 0;
    EquateKind equate = equate_kind(first);
    if (equate) {
        parser->next++;
        find_registers(as);
        return may_define(as, first) && declare_equate(as, first, equate);
    }

    const Token *label = is_colon(first + 1) ? first : NULL;
    if (label) {
        parser->next++;
        as->operation = syntax_accept(parser, TOKEN_NAME);
        if (!as->operation) {
            define_label(as, label);
            return parse_at_end(as) ||
                   report_expected(as, syntax_peek(parser), "an instruction or a directive");
        }
    }
    const Token *size = syntax_accept(parser, TOKEN_SIZE);
    as->size = (char)(size ? size->detail : 0);
    find_registers(as);
    return run_operation(as, label);
}

/* After an .iif the rest of the line is a statement of its own, whose first words are no operands.
 */
static void resume_statement(Assembler *as)
{
    for (Token *token = &as->parser.tokens[as->parser.next];
         token->kind != TOKEN_END && token < syntax_peek(&as->parser) + HEAD_TOKENS; token++)
        if (token->kind == TOKEN_REGISTER)
            token->kind = TOKEN_NAME;
    as->reader.work += as->scanner.tokens.count;
    as->statement++;
}

static void check_local_ram(Assembler *as)
{
    if (!as->ram_end || asm_address(as) <= as->ram_end || !as->operation)
        return;
    report_warning(as, token_column(as->operation), "local-ram-overflow",
                   "this runs past the end of local RAM, at $%X", as->ram_end);
    as->ram_end = 0;
}

static void run_line(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    const Line line = frame->line;
    scan(as, UINT32_MAX);
    as->operation = NULL;
    as->frozen = as->unoptimized || frame->frozen;
    uint32_t comment = as->scanner.tokens.at[as->scanner.tokens.count - 1].start;
    bool turns_on = comment < line.length && hints_read(as, &line, comment);
    if (as->reader.bad_escape) {
        control_report_escape(as);
        return;
    }

    uint32_t offset = as->line_start = asm_offset(as);
    do {
        if (as->resumes)
            resume_statement(as);
        as->resumes = false;
        record_begin_statement(as);
        run_statement(as);
    } while (as->resumes && as->reader.work < reader_allowance(&as->reader));
    as->resumes = false;
    check_local_ram(as);
    if (asm_offset(as) != offset)
        as->allowed.count = 0;
    if (turns_on)
        as->hinted_off = false;
}

static void keep_line(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    const Line *line = &frame->line;
    bool in_file = frame->via == VIA_FILE || frame->via == VIA_INCLUDE;
    ReadLine kept = {.text =
                         in_file ? line->text : arena_string(as->lasting, line->text, line->length),
                     .length = line->length,
                     .statement = as->statement,
                     .depth = as->reader.depth,
                     .scope = as->scope,
                     .via = frame->via,
                     .skipped = as->skipping};
    if (report_within_limit(as, as->lines.count, MAX_RECORDS, "lines to keep"))
        VEC_PUSH(as->lasting, as->lines, kept);
}

bool statement_next_line(Assembler *as)
{
    ReadResult result = as->stopped ? READ_FRAME_END : reader_next(&as->reader);
    if (result == READ_TOO_LONG)
        return report_fatal(as, 1, "limit", "the line is longer than %d bytes", MAX_LINE_BYTES);
    if (result == READ_TOO_MUCH)
        return report_fatal(
            as, 1, "limit",
            "macros, repeats and includes expand to too much text; does one of them "
            "never end?");
    if (result == READ_LINE && as->options->record_lines)
        keep_line(as);
    return result == READ_LINE &&
           report_within_limit(as, as->names.count, 2 * MAX_RECORDS, "names");
}

void statement_run_file(Assembler *as, const SourceFile *file)
{
    as->frozen = false;
    control_begin_frame(as, reader_push_file(&as->reader, file));
    while (as->reader.depth && !as->stopped) {
        if (!statement_next_line(as)) {
            control_end_frame(as);
            continue;
        }
        const Line *line = &reader_top(&as->reader)->line;
        as->statement++;
        asm_mix_fingerprint(as, (uint64_t)line->number << 32 | line->length << 1 | as->skipping);
        if (as->listing)
            listing_begin_line(as, 0);
        if (!as->skipping) {
            run_line(as);
        } else {
            const Directive *directive = statement_peek_directive(as);
            if (directive && directive->flags & CONDITIONAL)
                directive->run(as);
        }
        if (as->listing)
            listing_end_line(as);
    }
    as->reader.depth = 0;
    as->operation = NULL;
}
