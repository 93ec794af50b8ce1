#include "asm/control.h"

#include <inttypes.h>

#include <string.h>

#include "asm/directives.h"
#include "asm/includes.h"
#include "asm/keep.h"
#include "asm/listing.h"
#include "asm/operands.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/statement.h"

/* A loop made with .goto leaves one open on every pass. */
enum { MAX_OPEN_CONDITIONALS = 1000000 };

typedef struct Conditional {
    Line line; /* of its .if; the text is valid only if `in_file` */
    const Allowed *allowed;
    uint32_t column;
    bool in_file;
    bool outer_skipping;
    bool is_switch, has_matched;
    uint64_t selector; /* of a switch */
} Conditional;

/* Takes over a frame that the reader has just pushed, or reports that it could not. */
static bool begin_frame(Assembler *as, Frame *frame)
{
    if (!frame)
        return report_fatal(as, asm_column(as), "limit",
                            "includes, macros and repeats nest more than %d deep; does this one "
                            "lead back to itself?",
                            MAX_NESTING);
    frame->conditionals = as->control.conditionals.count;
    frame->frozen = as->line.frozen;
    frame->has_jumped = false;
    return true;
}

bool control_begin_file(Assembler *as, const SourceFile *file, uint32_t column)
{
    if (!file) { /* every use of what it defines would be one more error */
        as->stopped |= !as->options->keep_going;
        return false;
    }
    if (strncmp(file->bytes, "\xFF\xFE", 2) == 0 || strncmp(file->bytes, "\xFE\xFF", 2) == 0) {
        Location start = {.file = file->path, .line = 1};
        report_at(as, &(Site){as->reader.depth ? NULL : &start, NULL}, SEVERITY_ERROR, column,
                  "syntax", "'%s' is saved as UTF-16; save it as UTF-8 or ASCII", file->path);
        return report_stop(as);
    }
    return begin_frame(as, reader_push_file(&as->reader, file));
}

static void leave_frame(Assembler *as)
{
    uint32_t outer = reader_top(&as->reader)->conditionals;
    if (as->control.conditionals.count > outer) {
        as->control.skipping = as->control.conditionals.at[outer].outer_skipping;
        as->control.conditionals.count = outer;
    }
    reader_pop(&as->reader);
}

static void report_unclosed(Assembler *as, const Conditional *conditional)
{
    Location where = *reader_locate(&as->reader);
    where.file = conditional->line.file;
    where.line = conditional->line.number;
    where.text = conditional->in_file ? conditional->line.text : NULL;
    where.length = conditional->in_file ? conditional->line.length : 0;
    report_at(as, &(Site){&where, conditional->allowed},
              conditional->in_file ? as->dialect->strictness : SEVERITY_WARNING,
              conditional->column, "unclosed-block", "this .if has no .endif%s",
              conditional->in_file ? "" : "; it ends with its macro or repeat block");
}

void control_end_frame(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    if (as->control.conditionals.count > frame->conditionals && !frame->has_jumped && !as->stopped)
        report_unclosed(as, &as->control.conditionals.at[as->control.conditionals.count - 1]);
    leave_frame(as);
}

/* The value of the first operand, which decides what is assembled. */
static bool take_selector(Assembler *as, uint64_t *number)
{
    Value value;
    if (!operand_known(as, operand_at(as, 0), &value))
        return false;
    refs_note(as, &value, USE_TEST);
    *number = value.number;
    return true;
}

static bool take_test(Assembler *as)
{
    uint64_t number = 0;
    take_selector(as, &number);
    asm_mix_fingerprint(as, number != 0);
    return number != 0;
}

static Conditional *innermost(const Assembler *as)
{
    uint32_t count = as->control.conditionals.count;
    return count ? &as->control.conditionals.at[count - 1] : NULL;
}

static bool open_conditional(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    Conditional conditional = {.line = frame->line,
                               .allowed = as->reports.allowed,
                               .column = asm_column(as),
                               .in_file = frame_is_file(frame),
                               .outer_skipping = as->control.skipping};
    VEC_PUSH(as->arena, as->control.conditionals, conditional);
    return report_within_limit(as, as->control.conditionals.count - 1, MAX_OPEN_CONDITIONALS,
                               "open conditionals");
}

bool control_if(Assembler *as)
{
    if (!open_conditional(as))
        return false;
    as->control.skipping = as->control.skipping || !take_test(as);
    return true;
}

static bool refuse_unmatched(Assembler *as, const char *missing)
{
    return report_error(as, asm_column(as), "unmatched-directive", "%s %s",
                        as->stmt.operation->name->text, missing);
}

bool control_else(Assembler *as)
{
    if (!innermost(as) || innermost(as)->is_switch)
        return refuse_unmatched(as, "has no .if");
    as->control.skipping = !as->control.skipping || innermost(as)->outer_skipping;
    return true;
}

/* The row's argument is whether it closes a switch. */
bool control_endif(Assembler *as)
{
    bool is_switch = as->line.directive->argument;
    if (as->control.conditionals.count <= reader_top(&as->reader)->conditionals ||
        innermost(as)->is_switch != is_switch)
        return refuse_unmatched(as, is_switch ? "has no switch" : "has no .if");
    as->control.skipping = innermost(as)->outer_skipping;
    as->control.conditionals.count--;
    return true;
}

bool control_iif(Assembler *as)
{
    if (take_test(as) && as->stmt.operands.count > 1)
        as->line.resume = (uint32_t)(operand_at(as, 1)->first - as->parser.tokens);
    return true;
}

bool control_switch(Assembler *as)
{
    if (!open_conditional(as))
        return false;
    bool was_skipping = as->control.skipping;
    as->control.skipping = innermost(as)->is_switch = true;
    return was_skipping || take_selector(as, &innermost(as)->selector);
}

bool control_reaches_case(const Assembler *as)
{
    return innermost(as)->is_switch && !innermost(as)->outer_skipping;
}

/* The row's argument is whether it is the default. In a switch that is skipped, it does nothing. */
bool control_case(Assembler *as)
{
    Conditional *choice = innermost(as);
    uint64_t number = 0;
    if (!choice || !control_reaches_case(as))
        return as->control.skipping || refuse_unmatched(as, "has no switch");
    bool matches = as->line.directive->argument
                       ? !choice->has_matched
                       : take_selector(as, &number) && number == choice->selector;
    choice->has_matched |= matches;
    as->control.skipping = !matches;
    return true;
}

void control_report_escape(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    const Line *written = &frame->body.lines[frame->index - 1];
    uint32_t rest = (uint32_t)(written->text + written->length - frame->bad_escape);
    report_error(as, frame->line.length - rest + 1, "syntax",
                 "this backslash is not followed by a parameter of the macro '%s'",
                 frame->call.macro->name);
}

/* Reads on to the directive that closes the current one's block, and keeps the lines before it. The
 * closing line is kept too if it has a label to define. */
static bool capture(Assembler *as, Body *body)
{
    Site start = report_site(as);
    const Directive *opener = as->line.directive;
    bool is_macro = opener->kind == STMT_MACRO;
    uint32_t column = asm_column(as), depth = 1;
    keep_end(as);
    as->control.captured.count = 0;
    as->control.capturing = opener->kind;
    while (depth && statement_next_line(as)) {
        const Frame *frame = reader_top(&as->reader);
        listing_begin_line(as, is_macro ? '.' : '#');
        if (frame->bad_escape)
            control_report_escape(as);
        const Directive *directive = statement_skim(as);
        depth += directive->kind == opener->kind && opener->flags & NESTS;
        depth -= directive->kind == (is_macro ? STMT_ENDM : STMT_ENDR);
        Line line = frame->line;
        if (frame->transient)
            line.text = arena_string(as->arena, line.text, line.length);
        if (depth || (as->stmt.label && !(directive->flags & DROPS_LABEL)))
            VEC_PUSH(as->arena, as->control.captured, line);
        keep_end(as);
    }
    as->control.capturing = STMT_OTHER;
    as->stmt.operation = NULL;
    if (depth) {
        as->reports.blamed = start;
        return report_fatal(as, column, "unclosed-block", "this %s",
                            is_macro ? ".macro has no .endm" : ".rept has no .endr");
    }
    body->count = as->control.captured.count;
    body->lines = arena_copy(as->arena, as->control.captured.at, body->count * sizeof *body->lines);
    return true;
}

static void take_parameters(Assembler *as, Macro *macro)
{
    for (uint32_t i = 1; i < as->stmt.operands.count; i++) {
        const Token *token = operand_any_name(as, operand_at(as, i), "the name of a parameter");
        if (!token || !report_within_limit(as, macro->parameters.count, MAX_MACRO_PARAMETERS,
                                           "parameters of a macro"))
            return;
        VEC_EACH(const Name *, earlier, macro->parameters)
            if (*earlier == token->name)
                report_error(as, token_column(token), "redefined",
                             "the macro has two parameters named '%s'", token->name->text);
        VEC_PUSH(as->arena, macro->parameters, token->name);
    }
}

/* A second definition has no effect. The body is read even after an error, so that its lines cause
 * no more. */
bool control_macro(Assembler *as)
{
    Macro *macro = ARENA_NEW(as->arena, Macro, 1);
    const Token *token = operand_any_name(as, operand_at(as, 0), "the name of the macro");
    Name *name = token ? token->name : NULL;
    if (name && name->macro) {
        report_as(as, as->dialect->strictness, token_column(token), "redefined",
                  "the macro '%s' is already defined", name->text);
    } else if (name) {
        macro->name = arena_string(as->lasting, as->parser.line + token->start, token->length);
        name->macro = macro;
        take_parameters(as, macro);
    }
    return capture(as, &macro->body);
}

bool control_undefmac(Assembler *as)
{
    for (uint32_t i = 0; !i || i < as->stmt.operands.count; i++) {
        const Token *token = operand_any_name(as, operand_at(as, i), "the name of a macro");
        if (!token)
            return false;
        token->name->macro = NULL;
    }
    return true;
}

/* The new frame is hidden while the arguments are taken, so that errors belong to the calling line.
 */
bool control_call(Assembler *as)
{
    Macro *macro = as->stmt.operation->name->macro;
    Frame *frame = reader_push_macro(&as->reader, macro, as->stmt.size);
    if (!begin_frame(as, frame))
        return false;
    uint32_t errors = as->reports.diagnostics.errors;
    macro->calls++;
    as->reader.depth--;
    as->dialect->take_arguments(as, &frame->call);
    as->reader.depth += as->reports.diagnostics.errors == errors;
    return as->reports.diagnostics.errors == errors;
}

bool control_exitm(Assembler *as)
{
    uint32_t depth = as->reader.depth;
    while (depth && as->reader.frames.at[depth - 1].via != VIA_MACRO)
        depth--;
    if (!depth)
        return refuse_unmatched(as, "is outside any macro");
    while (as->reader.depth >= depth)
        leave_frame(as);
    return true;
}

static bool has_goto_label(const Line *line, const Name *label)
{
    uint32_t length = label->length + 1;
    return line->length >= length && line->text[0] == ':' &&
           (line->length == length || strchr(" \t\f", line->text[length])) &&
           memcmp(line->text + 1, label->text, label->length) == 0;
}

bool control_goto(Assembler *as)
{
    Frame *frame = reader_top(&as->reader);
    if (frame->via != VIA_MACRO)
        return refuse_unmatched(as, "is outside any macro");
    const Token *label = operand_any_name(as, operand_at(as, 0), "a label of the macro");
    if (!label)
        return false;
    uint32_t index = 0;
    while (index < frame->body.count && !has_goto_label(&frame->body.lines[index], label->name))
        index++;
    asm_charge(as, index);
    if (index == frame->body.count)
        return report_error(as, token_column(label), "undefined-symbol",
                            "no line of the macro begins with ':%s'", label->name->text);
    frame->index = index;
    frame->has_jumped = true;
    return true;
}

/* The row's argument is the least count. */
bool control_rept(Assembler *as)
{
    uint64_t count = 0;
    if (operand_constant(as, operand_at(as, 0), &count) &&
        (count > INT32_MAX || (int)count < as->line.directive->argument)) {
        report_error(as, token_column(operand_at(as, 0)->first), "out-of-range",
                     "a block cannot be repeated %" PRId64 " times", (int64_t)count);
        count = 0;
    }
    const Location *start = reader_locate(&as->reader);
    Body body;
    return capture(as, &body) &&
           begin_frame(as, reader_push_repeat(&as->reader, body, (uint32_t)count, start));
}

/* capture() consumes an .endr, unless it has a label: then it runs as the last line of each pass,
 * to define that. */
bool control_endr(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    return (frame->via == VIA_REPEAT && frame->index == frame->body.count && as->stmt.label) ||
           refuse_unmatched(as, "has no .rept");
}

bool control_include(Assembler *as)
{
    const Operand *operand = operand_at(as, 0);
    const Token *name = operand->first;
    if (name->kind != TOKEN_STRING && name->kind != TOKEN_NAME && name->kind != TOKEN_REGISTER)
        return report_expected(as, name, "the name of a file");
    if (operand->end != name + 1)
        return report_error(as, token_column(name), "syntax", "put the name of the file in quotes");
    return control_begin_file(as, includes_find(as, name), token_column(name));
}

bool control_end(Assembler *as)
{
    leave_frame(as);
    return true;
}
