/* What lyxass does to text before it parses it: block comments, macro arguments, and the names that
 * hold a counter or belong to a macro. */
#include <string.h>

#include "asm/lyxass/lyxass.h"
#include "asm/report.h"
#include "asm/symbols.h"

static bool has_pair(const char *at, const char *end, const char *pair)
{
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

/* Moves past the end of the block comment that the frame is in, or to the end of the line. */
static const char *leave_comment(Frame *frame, const char *at, const char *end)
{
    while (at < end && !has_pair(at, end, "*/"))
        at++;
    frame->in_comment = at == end;
    return at == end ? end : at + 2;
}

static void follow_comments(Frame *frame)
{
    Line *line = &frame->line;
    const char *at = line->text, *end = at + line->length;
    line->first = 0;
    if (frame->in_comment)
        line->first = (uint32_t)((at = leave_comment(frame, at, end)) - line->text);
    else if (at == end || *at == '*' || *at == '#' || !memchr(at, '*', line->length))
        return;
    while (at < end && *at != ';' && !has_pair(at, end, "//")) {
        const char *quote =
            *at == '"' || *at == '\'' ? memchr(at + 1, *at, (size_t)(end - at - 1)) : NULL;
        at = has_pair(at, end, "/*") ? leave_comment(frame, at + 2, end)
             : quote                 ? quote + 1
                                     : at + 1;
    }
}

static bool is_digit_up_to(const char *at, const char *end, char highest)
{
    return at < end && *at >= '0' && *at <= highest;
}

/* Under `mac`, \1 is the first argument and \0 the tenth. */
static uint32_t argument_index(const Assembler *as, char digit)
{
    return (uint32_t)(lyxass_of(as)->imitates_rmac ? (digit - '0' + 9) % 10 : digit - '0');
}

static void append_serial(Assembler *as, const MacroCall *call, Bytes *out)
{
    bytes_printf(as->arena, out, "%s%04X", lyxass_of(as)->imitates_rmac ? "M" : "", call->serial);
}

/* `at` is just past a backslash. Returns what follows the escape; or NULL if there is none. */
static const char *expand_escape(Assembler *as, const MacroCall *call, const char *at,
                                 const char *end, Bytes *out)
{
    if (is_digit_up_to(at, end, '9')) {
        uint32_t index = argument_index(as, *at++);
        if (is_digit_up_to(at, end, '5'))
            index = 10 * index + (uint32_t)(*at++ - '0');
        macro_append_argument(as->arena, out, call, index);
        return at;
    }
    if (*at == '?' && lyxass_of(as)->imitates_rmac && is_digit_up_to(at + 1, end, '9')) {
        VEC_PUSH(as->arena, *out,
                 macro_argument_length(call, argument_index(as, at[1])) ? '1' : '0');
        return at + 2;
    }
    if (*at == '#')
        macro_append_number(as->arena, out, "", call->ends.count, 10);
    else if (*at == '?' || *at == '^')
        bytes_append(as->arena, out, call->macro->name, strlen(call->macro->name));
    else if (*at == '~')
        append_serial(as, call, out);
    else
        return NULL;
    return at + 1;
}

/* After a dot, a backslash begins a name of the macro's own. */
static void expand_call(Assembler *as, Frame *frame)
{
    const char *first = frame->line.text, *end = first + frame->line.length;
    Bytes *out = &frame->expanded;
    out->count = 0;
    for (const char *at = first, *next; at < end && out->count <= MAX_LINE_BYTES; at = next) {
        bool escapes = *at == '\\' && at + 1 < end && at >= first + frame->line.first;
        bool follows_dot = at > first && at[-1] == '.';
        if (escapes && follows_dot && at[1] == '~')
            bytes_append(as->arena, out, "\\_", 2);
        else if (follows_dot)
            escapes = false;
        next = escapes ? expand_escape(as, &frame->call, at + 1, end, out) : NULL;
        if (!next) {
            VEC_PUSH(as->arena, *out, (uint8_t)*at);
            next = at + 1;
        }
    }
    frame_use_expansion(as->arena, frame);
}

void lyxass_prepare_line(Assembler *as, Frame *frame)
{
    if (frame_is_file(frame) && as->scanner.block_comments)
        follow_comments(frame);
    else if (frame->via == VIA_MACRO && memchr(frame->line.text, '\\', frame->line.length))
        expand_call(as, frame);
}

/* Arguments lose their braces, and their blanks outside those. Each call ends the life of the names
 * that earlier ones have defined for themselves. */
void lyxass_take_arguments(Assembler *as, MacroCall *call)
{
    Lyxass *state = lyxass_of(as);
    uint32_t start = 0;
    int depth = 0;
    for (const Token *token = as->stmt.operation + 1; token->kind != TOKEN_END; token++) {
        if (depth && token->start > token[-1].start + token[-1].length)
            VEC_PUSH(as->arena, call->text, ' ');
        if (token->kind == '{' || token->kind == '}') {
            depth += token->kind == '{' ? 1 : -1;
        } else if (token->kind != ',' || depth) {
            bytes_append(as->arena, &call->text, as->parser.line + token->start, token->length);
        } else {
            macro_end_argument(as->arena, call);
            start = call->text.count;
        }
    }
    if (call->text.count > start)
        macro_end_argument(as->arena, call);
    call->serial = call->macro->calls;
    VEC_EACH(Name *, name, state->privates)
        (*name)->symbol = NULL;
    state->privates.count = 0;
}

Name *lyxass_complete_name(Assembler *as, Name *name)
{
    if (!strpbrk(name->text, "@$"))
        return name;
    as->text.count = 0;
    const char *at = name->text;
    for (; *at && *at != '$'; at++) {
        if (*at == '@')
            bytes_printf(as->arena, &as->text, "%04x", (unsigned)lyxass_of(as)->counter & 0xFFFF);
        else
            VEC_PUSH(as->arena, as->text, (uint8_t)*at);
    }
    if (*at) {
        const Symbol *symbol = symbols_find(as, names_intern(&as->names, at + 1, strlen(at + 1)));
        if (!symbol || !symbol_has_value(symbol))
            return name;
        bytes_printf(as->arena, &as->text, "%08X", (unsigned)symbol->value.number);
    }
    return names_intern(&as->names, (const char *)as->text.at, as->text.count);
}

/* Warns if an enclosing macro call has a forward reference to the name being defined, which this
 * definition captures. */
static void check_capture(Assembler *as, const Token *token)
{
    Lyxass *state = lyxass_of(as);
    uint32_t kept = 0;
    asm_charge(as, state->awaited.count);
    VEC_EACH(const PendingPrivate, awaited, state->awaited) {
        if (awaited->name != token->name)
            state->awaited.at[kept++] = *awaited;
        else if (awaited->depth < as->reader.depth && reader_top(&as->reader)->via == VIA_MACRO &&
                 as->reader.frames.at[awaited->depth - 2].located == awaited->call)
            lyxass_warn(as, token_column(token),
                        "as in lyxass, this also takes the place of the calling macro's '%s'",
                        token->name->text);
    }
    state->awaited.count = kept;
}

void lyxass_note_private(Assembler *as, const Token *token, bool defines)
{
    Lyxass *state = lyxass_of(as);
    Name *name = token->name;
    if (name->text[1] != '\\')
        return;
    if (defines) {
        check_capture(as, token);
        if (name->symbol && name->symbol->meaning != MEANING_NONE)
            name->symbol = NULL;
        VEC_PUSH(as->arena, state->privates, name);
    } else if (!name->symbol && reader_top(&as->reader)->via == VIA_MACRO) {
        VEC_PUSH(as->arena, state->awaited,
                 (PendingPrivate){name, as->reader.depth, reader_locate(&as->reader)->parent});
    }
}

void lyxass_watch(Assembler *as)
{
    const Token *first = as->stmt.operation + 1, *later = NULL;
    for (const Token *token = first; token->kind != TOKEN_END; token++) {
        const Symbol *symbol = token->kind == TOKEN_NAME ? symbols_find(as, token->name) : NULL;
        if (token->kind == TOKEN_NAME && !token->name->keyword.condition &&
            (!symbol || symbol->meaning == MEANING_NONE))
            later = token;
    }
    for (const Token *token = first; later && token->kind != TOKEN_END; token++) {
        const Symbol *symbol = token->kind == TOKEN_NAME ? symbols_find(as, token->name) : NULL;
        if (token->kind == '@' || (symbol && symbol->variable))
            VEC_PUSH(as->arena, lyxass_of(as)->watched,
                     (ForwardLine){later->name, symbol, report_site(as), token_column(token)});
    }
}

void lyxass_note_change(Assembler *as, const Symbol *variable)
{
    Lyxass *state = lyxass_of(as);
    uint32_t kept = 0;
    asm_charge(as, state->watched.count);
    VEC_EACH(const ForwardLine, line, state->watched) {
        const Symbol *later = symbols_find(as, line->later);
        if (!later || later->meaning != MEANING_NONE)
            continue;
        if (line->variable != variable)
            state->watched.at[kept++] = *line;
        else
            report_at(as, &line->site, SEVERITY_WARNING, line->column, "misread",
                      "lyxass takes the value that this has when '%s' is defined; jagas takes "
                      "the one that it has here",
                      line->later->text);
    }
    state->watched.count = kept;
}
