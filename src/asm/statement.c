#include "asm/statement.h"

#include "asm/control.h"
#include "asm/directives.h"
#include "asm/hints.h"
#include "asm/keep.h"
#include "asm/listing.h"
#include "asm/m68k.h"
#include "asm/memo.h"
#include "asm/objproc.h"
#include "asm/record.h"
#include "asm/report.h"
#include "asm/risc_statement.h"
#include "asm/section.h"
#include "asm/symbols.h"

enum { HEAD_TOKENS = 4 }; /* a mark, a label, its colon and an operation */

static bool refuse_operation(Assembler *as)
{
    const Token *token = as->stmt.operation;
    const Name *name = token->name;
    const char *advice = name->keyword.equate ? ": the name before it takes no colon"
                         : name->keyword.risc
                             ? " outside GPU and DSP code; put .gpu or .dsp before it"
                         : name->keyword.object     ? " outside .objproc"
                         : name->keyword.m68k       ? " here; put .68000 before 68000 code"
                         : token_column(token) == 1 ? "; a label needs a colon"
                                                    : "";
    if (as->layout.mode == MODE_68000 && m68k_is_of_later_model(name->text))
        return report_error(as, token_column(token), "unsupported-target",
                            "'%s' needs a 68010, 68020 or later; the Jaguar has a 68000",
                            name->text);
    return report_error(as, token_column(token), "unknown-operation",
                        "'%s' is not an instruction, directive or macro%s", name->text, advice);
}

const Directive statement_none = {.run = message_nothing};

/* A directive beats an instruction of the current processor, and that a macro of its name. */
static inline const Directive *find_operation(Assembler *as)
{
    static const Directive m68k = {"", STMT_INSTRUCTION, STORES | PADS_ALWAYS, TOKEN_TAKES_OPERANDS,
                                   .run = m68k_statement};
    static const Directive call = {"", STMT_CALL, 0, TOKEN_TAKES_TEXT, .run = control_call};
    static const Directive unknown = {"", STMT_OTHER, 0, TOKEN_TAKES_TEXT, .run = refuse_operation};
    const Directive *directive = as->dialect->find_head(as);
    if (directive && directive->flags & SIZED)
        as->stmt.size = (char)directive->argument;
    if (directive || !as->stmt.operation)
        return directive ? directive : &statement_none;
    const Name *name = as->stmt.operation->name;
    if (name->keyword.risc && asm_in_risc(as))
        return risc_operation(name);
    if (name->keyword.m68k && as->layout.mode == MODE_68000)
        return &m68k;
    if (name->keyword.object && as->layout.mode == MODE_OBJECTS)
        return objproc_operation(name);
    return name->macro ? &call : &unknown;
}

static inline void scan(Assembler *as, const Line *line, uint32_t limit)
{
    as->parser.line = line->text;
    scanner_read(&as->scanner, line->text, line->first, line->length, limit);
    as->parser.tokens = as->scanner.tokens.at;
    asm_charge(as, as->scanner.tokens.count * TOKEN_COST);
}

const Directive *statement_skim(Assembler *as)
{
    scan(as, &reader_top(&as->reader)->line, HEAD_TOKENS);
    syntax_begin(&as->parser, 0);
    return as->line.directive = find_operation(as);
}

static bool ends_value(const Token *token)
{
    return token->kind == ')' || token->kind == ']' || token->kind == TOKEN_HERE ||
           (token->kind >= TOKEN_NAME && token->kind <= TOKEN_SIZE);
}

/* What would have done in place of the token that the grammar could not take. */
static const char *wanted_at(const ParsedStmt *stmt, const Token *fault)
{
    if (!stmt->operation)
        return stmt->label ? "an instruction or a directive"
                           : "a label, an instruction or a directive";
    const Token *last = fault - 1;
    int open = 0, takes = stmt->operation->kind;
    for (const Token *at = stmt->operation; at < fault; at++)
        open += (at->kind == '(' || at->kind == '[') - (at->kind == ')' || at->kind == ']');
    if (last->kind == TOKEN_ASKS_OF_FILE || (last == stmt->operation && takes == TOKEN_TAKES_FILE))
        return "the name of a file, in quotes";
    if (last->kind == TOKEN_ASKS_OF_NAME || last->kind == TOKEN_ASKS_OF_TEXTS ||
        takes == TOKEN_TAKES_NAMES || takes == TOKEN_TAKES_ITEMS || takes == TOKEN_TAKES_DEFINED ||
        takes == TOKEN_TAKES_UNDEFINED)
        return "a name";
    if (!ends_value(last) || (last == stmt->operation + 1 && last->kind == TOKEN_SIZE))
        return "a value";
    if (open > 0)
        return "a closing parenthesis";
    return fault->kind == TOKEN_END       ? "a comma"
           : takes == TOKEN_TAKES_OPERAND ? "the end of the line"
                                          : "a comma or the end of the line";
}

static void report_fault(Assembler *as)
{
    const Token *fault = as->stmt.fault;
    if (as->stmt.too_deep)
        report_error(as, token_column(fault), "limit", "the expression is nested more than %d deep",
                     MAX_EXPRESSION_DEPTH);
    else
        report_expected(as, fault, wanted_at(&as->stmt, fault));
    as->line.faulty = true;
}

static void report_ignored(Assembler *as)
{
    const Token *token = as->stmt.ignored;
    report_warning(as, token_column(token), "ignored-text", "%s",
                   token->kind == TOKEN_DOUBLE_EQUALS
                       ? "'==' does not compare, so the rest of the line is ignored; write '='"
                   : token->kind == '!' && token[1].kind == '='
                       ? "'!=' does not compare, so the rest of the line is ignored; write '<>'"
                       : "the rest of the line is ignored");
}

static bool is_allowed_here(Assembler *as, const Directive *directive)
{
    if (directive->flags & NOT_RISC && asm_in_risc(as))
        return report_error(as, asm_column(as), "wrong-section",
                            "%s is not allowed under .gpu or .dsp; put .68000 before it",
                            as->stmt.operation->name->text);
    return !(directive->flags & STORES) || section_stores(as) || section_require_storage(as);
}

static bool runs_despite_fault(StmtKind kind)
{
    return kind == STMT_IF || kind == STMT_MACRO || kind == STMT_REPEAT || kind >= STMT_CONSTANT;
}

/* Runs the statement that begins at that token. */
static void run_statement(Assembler *as, uint32_t first)
{
    ParsedStmt *stmt = &as->stmt;
    syntax_begin(&as->parser, first);
    const Directive *directive = as->line.directive = find_operation(as);
    if (stmt->operation)
        stmt->operation->kind = (int16_t)directive->takes;
    as->dialect->parse(as);
    directive = as->line.directive;
    as->line.frozen |= stmt->unoptimized;

    record_begin_statement(as);
    if (directive->flags & PADS_ALWAYS || (directive->flags & PADS_WORDS && stmt->size != 'b'))
        section_pad_odd(as);
    if (stmt->label && !(directive->flags & DROPS_LABEL) && directive->kind < STMT_CONSTANT)
        symbols_define_label(as);
    if (!is_allowed_here(as, directive))
        return;
    if (stmt->fault)
        report_fault(as);
    else if (stmt->ignored)
        report_ignored(as);
    if (stmt->uses_here && directive->kind != STMT_PRINT) /* printing ties no code to its address */
        record_here(as);
    if (!stmt->fault || runs_despite_fault(directive->kind))
        directive->run(as);
    as->line.faulty = false;
}

static void check_local_ram(Assembler *as)
{
    if (!as->layout.ram_end || asm_address(as) <= as->layout.ram_end || !as->stmt.operation)
        return;
    report_warning(as, asm_column(as), "local-ram-overflow",
                   "this runs past the end of local RAM, at $%X", as->layout.ram_end);
    as->layout.ram_end = 0;
}

/* Whether a line holds an instruction that is not assembled, or turns to such lines. */
static bool is_dead_code(Assembler *as, uint32_t comment)
{
    if (as->scanner.tokens.count == 1)
        return hints_follow_dead_code(as, &reader_top(&as->reader)->line, comment);
    return as->control.skipping || (as->line.directive->run == control_iif && !as->line.guarded);
}

static void run_line(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    const Line *line = &frame->line;
    if (as->memo && memo_recall(as, line))
        return;
    scan(as, line, UINT32_MAX);
    as->line.frozen = frame->frozen;
    uint32_t comment = as->scanner.tokens.at[as->scanner.tokens.count - 1].start;
    uint32_t hints = as->recorder ? as->recorder->program.hints.count : 0;
    bool turns_on = comment < line->length && hints_read(as, line, comment);
    if (frame->bad_escape) {
        control_report_escape(as);
    } else if (as->scanner.tokens.count > 1) {
        uint32_t offset = as->layout.line_start = asm_offset(as);
        run_statement(as, 0);
        while (as->line.resume && reader_has_allowance(&as->reader)) {
            uint32_t first = as->line.resume;
            as->line.resume = 0;
            as->line.guarded = true;
            as->line.number++;
            asm_charge(as, as->scanner.tokens.count);
            run_statement(as, first);
        }
        as->line.resume = 0;
        check_local_ram(as);
        if (asm_offset(as) != offset)
            as->reports.allowed = NULL;
    }
    if (turns_on)
        hints_turn_on(as);
    if (as->recorder && as->recorder->program.hints.count > hints &&
        as->recorder->first_loose_hint <= hints && is_dead_code(as, comment))
        hints_withdraw(as, hints);
}

static void skip_line(Assembler *as)
{
    const Directive *directive = statement_skim(as);
    if (directive->kind == STMT_CASE && control_reaches_case(as))
        run_line(as);
    else if (directive->kind >= STMT_IF && directive->kind <= STMT_ENDIF)
        directive->run(as);
}

bool statement_next_line(Assembler *as)
{
    Reader *reader = &as->reader;
    if (as->stopped || !reader_next(reader))
        return false;
    Frame *frame = reader_top(reader);
    as->dialect->prepare_line(as, frame);
    asm_charge(as, frame->transient ? frame->line.length : 0);
    if (frame->line.length > MAX_LINE_BYTES)
        return report_fatal(as, 1, "limit", "the line is longer than %d bytes", MAX_LINE_BYTES);
    if (!reader_has_allowance(reader))
        return report_fatal(
            as, 1, "limit",
            "macros, repeats and includes expand to too much text; does one of them "
            "never end?");
    as->stmt.label = as->stmt.operation = NULL;
    as->line.directive = &statement_none;
    as->line.guarded = false;
    if (as->options->record_lines)
        keep_begin(as);
    return report_within_limit(as, as->names.count, 2 * MAX_RECORDS, "names");
}

void statement_run_file(Assembler *as, const SourceFile *file)
{
    as->line.frozen = false;
    control_begin_file(as, file, 1);
    while (as->reader.depth && !as->stopped) {
        if (!statement_next_line(as)) {
            control_end_frame(as);
            continue;
        }
        const Line *line = &reader_top(&as->reader)->line;
        bool skipping = as->control.skipping;
        as->line.number++;
        asm_mix_fingerprint(as, (uint64_t)line->number << 32 | line->length << 1 | skipping);
        if (as->listing)
            listing_begin_line(as, 0);
        (skipping ? skip_line : run_line)(as);
        if (as->line.kept)
            keep_end(as);
        if (as->listing)
            listing_end_line(as);
    }
    as->reader.depth = 0;
    as->stmt.operation = NULL;
}
