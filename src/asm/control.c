#include "asm/control.h"

#include <inttypes.h>

#include "asm/includes.h"
#include "asm/keywords.h"
#include "asm/listing.h"
#include "asm/parse.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/statement.h"

/* A loop made with .goto leaves one open on every pass. */
enum { MAX_OPEN_CONDITIONALS = 1000000 };

bool control_begin_frame(Assembler *as, Frame *frame)
{
    if (!frame)
        return report_fatal(as, as->operation ? token_column(as->operation) : 1, "limit",
                            "includes, macros and repeats nest more than %d deep; does this one "
                            "lead back to itself?",
                            MAX_NESTING);
    frame->conditionals = as->conditionals.count;
    frame->frozen = as->frozen;
    frame->has_jumped = false;
    return true;
}

static void leave_frame(Assembler *as)
{
    uint32_t outer = reader_top(&as->reader)->conditionals;
    if (as->conditionals.count > outer) {
        as->skipping = as->conditionals.at[outer].outer_skipping;
        as->conditionals.count = outer;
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
    as->blamed = &where;
    if (conditional->in_file)
        report_error(as, conditional->column, "unclosed-block", "this .if has no .endif");
    else
        report_warning(as, conditional->column, "unclosed-block",
                       "this .if has no .endif; it ends with its macro or repeat block");
    as->blamed = NULL;
}

void control_end_frame(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    if (as->conditionals.count > frame->conditionals && !frame->has_jumped && !as->stopped)
        report_unclosed(as, &as->conditionals.at[as->conditionals.count - 1]);
    leave_frame(as);
}

static bool parse_test(Assembler *as, bool *holds)
{
    Value value;
    if (!parse_known(as, &value))
        return false;
    refs_note(as, &value, USE_TEST, NO_INDEX, 0);
    *holds = value.number != 0;
    asm_mix_fingerprint(as, *holds);
    return true;
}

bool control_if(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    if (!report_within_limit(as, as->conditionals.count, MAX_OPEN_CONDITIONALS,
                             "open conditionals"))
        return false;
    Conditional conditional = {.line = frame->line,
                               .column = token_column(as->operation),
                               .in_file = frame->via == VIA_FILE || frame->via == VIA_INCLUDE,
                               .outer_skipping = as->skipping};
    VEC_PUSH(as->arena, as->conditionals, conditional);
    if (as->skipping)
        return true;
    bool holds = false, sound = parse_test(as, &holds);
    as->skipping = !holds;
    if (sound)
        parse_ignore_rest(as);
    return sound;
}

static bool refuse_unmatched(Assembler *as, const char *missing)
{
    return report_error(as, token_column(as->operation), "unmatched-directive", "%s %s",
                        as->operation->name->text, missing);
}

bool control_else(Assembler *as)
{
    if (!as->conditionals.count)
        return refuse_unmatched(as, "has no .if");
    as->skipping = !as->skipping || as->conditionals.at[as->conditionals.count - 1].outer_skipping;
    return true;
}

bool control_endif(Assembler *as)
{
    if (as->conditionals.count <= reader_top(&as->reader)->conditionals)
        return refuse_unmatched(as, "has no .if");
    as->skipping = as->conditionals.at[--as->conditionals.count].outer_skipping;
    return true;
}

bool control_iif(Assembler *as)
{
    bool holds;
    if (!parse_test(as, &holds) || !parse_comma(as))
        return false;
    as->resumes = holds;
    return true;
}

void control_report_escape(Assembler *as)
{
    const Frame *frame = reader_top(&as->reader);
    const Line *written = &frame->body.lines[frame->index - 1];
    uint32_t rest = (uint32_t)(written->text + written->length - as->reader.bad_escape);
    report_error(as, frame->line.length - rest + 1, "syntax",
                 "this backslash is not followed by a parameter of the macro '%s'",
                 frame->call.macro->name);
}

/* Reads on to the directive that closes the block, and keeps the lines before it. Repeat blocks
 * nest; macro definitions do not. */
static bool capture(Assembler *as, bool is_macro, Body *body)
{
    const Location *start = reader_locate(&as->reader);
    uint32_t column = token_column(as->operation), depth = 1;
    as->captured.count = 0;
    as->reader.keeps_unique = !is_macro;
    while (depth && statement_next_line(as)) {
        listing_begin_line(as, is_macro ? '.' : '#');
        if (as->reader.bad_escape)
            control_report_escape(as);
        const Directive *directive = statement_peek_directive(as);
        unsigned flags = directive ? directive->flags : 0;
        depth += !is_macro && flags & BEGINS_REPEAT;
        depth -= (flags & (is_macro ? ENDS_MACRO : ENDS_REPEAT)) != 0;
        const Frame *frame = reader_top(&as->reader);
        Line line = frame->line;
        if (frame->transient)
            line.text = arena_string(as->arena, line.text, line.length);
        if (depth)
            VEC_PUSH(as->arena, as->captured, line);
    }
    as->reader.keeps_unique = false;
    as->operation = NULL;
    if (depth) {
        as->blamed = start;
        return report_fatal(as, column, "unclosed-block", "this %s",
                            is_macro ? ".macro has no .endm" : ".rept has no .endr");
    }
    body->count = as->captured.count;
    body->lines = arena_copy(as->arena, as->captured.at, body->count * sizeof *body->lines);
    return true;
}

static const Token *parse_any_name(Assembler *as, const char *wanted)
{
    const Token *token = syntax_accept(&as->parser, TOKEN_REGISTER);
    return token ? token : parse_token(as, TOKEN_NAME, wanted);
}

static bool parse_parameters(Assembler *as, Macro *macro)
{
    if (parse_at_end(as))
        return true;
    do {
        const Token *token = parse_any_name(as, "the name of a parameter");
        if (!token || !report_within_limit(as, macro->parameters.count, MAX_MACRO_PARAMETERS,
                                           "parameters of a macro"))
            return false;
        VEC_EACH(const Name *, earlier, macro->parameters)
            if (*earlier == token->name)
                return report_error(as, token_column(token), "redefined",
                                    "the macro has two parameters named '%s'", token->name->text);
        VEC_PUSH(as->arena, macro->parameters, token->name);
    } while (syntax_accept(&as->parser, ','));
    return parse_end(as);
}

/* The body is read even after an error, so that its lines cause no more. */
bool control_macro(Assembler *as)
{
    Macro *macro = ARENA_NEW(as->arena, Macro, 1);
    const Token *token = parse_any_name(as, "the name of the macro");
    Name *name = token ? token->name : NULL;
    if (name && name->macro) {
        report_error(as, token_column(token), "redefined", "the macro '%s' is already defined",
                     name->text);
    } else if (name) {
        macro->name = arena_string(as->lasting, name->text, name->length);
        name->macro = macro;
        parse_parameters(as, macro);
    }
    return capture(as, true, &macro->body);
}

bool control_undefmac(Assembler *as)
{
    do {
        const Token *token = parse_any_name(as, "the name of a macro");
        if (!token)
            return false;
        token->name->macro = NULL;
    } while (syntax_accept(&as->parser, ','));
    return parse_end(as);
}

bool control_call_macro(Assembler *as, const Macro *macro)
{
    const Token *first = syntax_peek(&as->parser), *token;
    for (token = first; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_BAD)
            return report_expected(as, token, "an argument");
    Frame *frame = reader_push_macro(&as->reader, macro, as->size);
    if (!control_begin_frame(as, frame))
        return false;
    for (token = first; token->kind != TOKEN_END; token++) {
        if (token->kind == ',')
            macro_end_argument(as->arena, &frame->call);
        else
            macro_add_token(as->arena, &frame->call, as->parser.line, token,
                            token->kind == TOKEN_REGISTER ? keywords_register_name(token->detail)
                                                          : NULL);
    }
    if (token != first)
        macro_end_argument(as->arena, &frame->call);
    return true;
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

bool control_goto(Assembler *as)
{
    Frame *frame = reader_top(&as->reader);
    if (frame->via != VIA_MACRO)
        return refuse_unmatched(as, "is outside any macro");
    const Token *label = parse_any_name(as, "a label of the macro");
    if (!label)
        return false;
    uint32_t index = macro_find_label(frame->call.macro, label->name);
    as->reader.work += index;
    if (index == frame->body.count)
        return report_error(as, token_column(label), "undefined-symbol",
                            "no line of the macro begins with ':%s'", label->name->text);
    frame->index = index;
    frame->has_jumped = true;
    return true;
}

bool control_rept(Assembler *as)
{
    uint32_t column = token_column(syntax_peek(&as->parser));
    uint64_t count = 0;
    if (parse_constant(as, USE_LAYOUT, &count))
        parse_ignore_rest(as);
    if (count > INT32_MAX) {
        report_error(as, column, "out-of-range", "a block cannot be repeated %" PRId64 " times",
                     (int64_t)count);
        count = 0;
    }
    const Location *start = reader_locate(&as->reader);
    Body body;
    if (!capture(as, false, &body))
        return false;
    return control_begin_frame(as, reader_push_repeat(&as->reader, body, (uint32_t)count, start));
}

bool control_endr(Assembler *as)
{
    return refuse_unmatched(as, "has no .rept");
}

bool control_include(Assembler *as)
{
    const Token *name = syntax_accept(&as->parser, TOKEN_STRING);
    if (!name && !(name = parse_any_name(as, "the name of a file")))
        return false;
    if (!parse_at_end(as))
        return report_error(as, token_column(name), "syntax", "put the name of the file in quotes");
    const SourceFile *file = includes_find(as, name);
    if (!file) /* every use of what it defines would be one more error */
        as->stopped = true;
    return file && control_begin_frame(as, reader_push_file(&as->reader, file));
}

bool control_end(Assembler *as)
{
    leave_frame(as);
    return true;
}
