/* Writes a draft out: the lines of the transcript that are visible, with the pieces among them. */
#include "emit/draft.h"

#include <string.h>

typedef struct Writer {
    Draft *draft;
    const ScriptLine *lines;
    Bytes text;
    Slice line_end;  /* as in the first line of the source */
    uint32_t number; /* of the line being written */
    uint32_t piece;  /* the next */
    uint32_t guard;  /* the next */
    uint32_t item;   /* the first of the source that is not above the current line */
    Slice label;     /* of the current line, with the blanks around it, until that is written */
} Writer;

static void put(Writer *writer, Slice text)
{
    bytes_append(writer->draft->arena, &writer->text, text.at, text.length);
}

static void end_line(Writer *writer)
{
    put(writer, writer->line_end);
    writer->number++;
}

static Slice part(Slice text, uint32_t first, uint32_t end)
{
    return (Slice){text.at + first, end - first};
}

/* LF or CR LF, and empty for any other: rmac refuses a lone CR. */
static Slice own_line_end(const ScriptLine *line)
{
    const char *end = line->text.at + line->text.length;
    return (Slice){end, *end == '\r' && end[1] == '\n' ? 2U : *end == '\n'};
}

/* Blanks that reach the column of a line's operation. */
static void put_indent(Writer *writer, const ScriptLine *line)
{
    Slice lead = part(line->text, 0, line->operation);
    bool tabbed = lead.length && memchr(lead.at, '\t', lead.length);
    if (line->stmt->guarded || line->operation == line->text.length) {
        put(writer, slice_of("\t"));
        return;
    }
    if (line->label == line->operation) {
        put(writer, lead);
        return;
    }
    for (uint32_t i = 0; i < lead.length; i++)
        if (!tabbed || lead.at[i] == '\t')
            put(writer, slice_of(tabbed ? "\t" : " "));
}

static void flush_label(Writer *writer)
{
    Slice label = writer->label;
    while (label.length &&
           (label.at[label.length - 1] == ' ' || label.at[label.length - 1] == '\t'))
        label.length--;
    if (label.length) {
        put(writer, label);
        end_line(writer);
    }
    writer->label.length = 0;
}

/* The first statement that a line now holds takes its label. */
static void begin_statement(Writer *writer, const ScriptLine *model)
{
    if (writer->label.length)
        put(writer, writer->label);
    else
        put_indent(writer, model);
    writer->label.length = 0;
}

static void put_names(Writer *writer, const Piece *piece)
{
    if (piece->local || piece->symbols)
        flush_label(writer);
    for (const char *at = piece->symbols; at && *at; at = strchr(at, '\n') + 1) {
        put(writer, (Slice){at, (uint32_t)strcspn(at, "\n")});
        end_line(writer);
    }
    if (piece->local) {
        put(writer, slice_of(piece->local));
        put(writer, slice_of(":"));
        end_line(writer);
    }
}

/* Writes a step that is new, copied or moved from another line. */
static void put_moved(Writer *writer, uint32_t index)
{
    const Draft *draft = writer->draft;
    const Step *step = &draft->plan->steps.at[draft->planned->items.at[index].step];
    uint32_t near = step->origin == NO_INDEX ? step->before : step->origin;
    const Outcome *outcome = &draft->outcomes[near];
    draft->pieces[index].line = writer->number;
    begin_statement(writer, &writer->lines[draft->transcript->item_lines[near]]);
    put(writer, slice_of(draft->pieces[index].code));
    if (step->origin != NO_INDEX && !outcome->placed_hint &&
        (outcome->successor == index || outcome->moving_hint))
        put(writer, wording_of(&draft->transcript->program->items.at[near]).tail);
    end_line(writer);
}

static bool keeps_line(const Draft *draft, uint32_t index)
{
    const Item *item = &draft->planned->items.at[index];
    return item->kind == ITEM_INSN && draft->stays[index] != NO_INDEX && !item->inserted;
}

static bool has_text(const Draft *draft, uint32_t index)
{
    const Piece *piece = &draft->pieces[index];
    return piece->local || piece->symbols || (piece->code && !keeps_line(draft, index));
}

/* The end of the pieces at a position. `*busy` tells whether any of them adds a line. */
static uint32_t pieces_end(const Writer *writer, uint32_t position, bool *busy)
{
    const Draft *draft = writer->draft;
    uint32_t end = writer->piece;
    for (*busy = false;
         end < draft->planned->items.count && draft->pieces[end].position <= position; end++)
        *busy |= has_text(draft, end);
    return end;
}

static void put_pieces(Writer *writer, uint32_t position)
{
    bool busy;
    for (uint32_t end = pieces_end(writer, position, &busy); writer->piece < end; writer->piece++) {
        const Piece *piece = &writer->draft->pieces[writer->piece];
        put_names(writer, piece);
        if (piece->code && !keeps_line(writer->draft, writer->piece))
            put_moved(writer, writer->piece);
    }
}

/* The written instruction of a line, or NO_INDEX. */
static uint32_t instruction_of(Writer *writer, uint32_t line)
{
    const Transcript *transcript = writer->draft->transcript;
    uint32_t found = NO_INDEX;
    for (; writer->item < transcript->program->items.count &&
           transcript->item_lines[writer->item] <= line;
         writer->item++)
        if (transcript->item_lines[writer->item] == line &&
            wording_of(&transcript->program->items.at[writer->item]).code.length)
            found = writer->item;
    return found;
}

/* A macro or repeat that is written out leaves out its conditionals, its jumps and the lines that
 * they skipped. */
static bool is_dropped(const Writer *writer, const ScriptLine *line)
{
    if (line->owner != NO_INDEX)
        return writer->draft->expanded[line->owner];
    StmtKind kind = line->stmt->kind;
    return !line->in_file && (line->stmt->skipped || (kind >= STMT_IF && kind <= STMT_ENDIF) ||
                              kind == STMT_JUMP || kind == STMT_ENDM || kind == STMT_END);
}

/* An .end may stand inside conditionals. Once it is commented out, those must be closed. */
static void close_conditionals(Writer *writer, uint32_t end)
{
    int open = 0;
    for (uint32_t i = end; i-- > 0 && i != writer->lines[end].opener;)
        if (writer->lines[i].opener == writer->lines[end].opener)
            open += (writer->lines[i].stmt->kind == STMT_IF) -
                    (writer->lines[i].stmt->kind == STMT_ENDIF);
    for (; open > 0; open--) {
        put(writer, slice_of("\t.endif"));
        end_line(writer);
    }
}

static void put_as_comment(Writer *writer, const ScriptLine *line, const char *remark)
{
    flush_label(writer);
    put(writer, slice_of(remark));
    put(writer, slice_trimmed(part(line->text, line->operation, line->text.length)));
    end_line(writer);
}

/* In lyxass an include begins a scope of local labels, as only an exported name does otherwise. */
static void begin_scope(Writer *writer)
{
    put(writer, slice_of(draft_invent(writer->draft, "")));
    put(writer, slice_of("::\tequ\t0\t; begins a scope, as the include did"));
    end_line(writer);
}

static void put_unchanged(Writer *writer, uint32_t index)
{
    const ScriptLine *line = &writer->lines[index];
    Slice text = line->text, end = line->in_file ? own_line_end(line) : writer->line_end;
    while (text.length && text.at[text.length - 1] == '\x1A') /* MS-DOS's end of file */
        text.length--;
    if (!text.length && line->text.length)
        return;
    put(writer, text);
    put(writer, end.length ? end : writer->line_end);
    if (line->stmt->kind == STMT_END && index + 2 == writer->draft->transcript->lines.count &&
        line->opener == NO_INDEX && end.length)
        put(writer, (Slice){end.at + end.length, (uint32_t)strcspn(end.at + end.length, "\x1A")});
    writer->number++;
}

static void put_instruction(Writer *writer, const ScriptLine *line, uint32_t item)
{
    Draft *draft = writer->draft;
    const Outcome *outcome = &draft->outcomes[item];
    Slice tail = wording_of(&draft->transcript->program->items.at[item]).tail;
    if (outcome->stays) {
        draft->pieces[outcome->successor].line = writer->number;
        begin_statement(writer, line);
        put(writer, slice_of(draft->pieces[outcome->successor].code));
    } else if (slice_trimmed(tail).length &&
               (outcome->successor == NO_INDEX || outcome->placed_hint)) {
        begin_statement(writer, line);
        tail = slice_trimmed(tail);
    } else {
        flush_label(writer);
        return;
    }
    put(writer, tail);
    end_line(writer);
}

static bool is_untouched(const Draft *draft, uint32_t item)
{
    if (item == NO_INDEX || !draft->plan)
        return true;
    const Outcome *outcome = &draft->outcomes[item];
    return outcome->stays && slice_is(wording_of(&draft->transcript->program->items.at[item]).code,
                                      draft->pieces[outcome->successor].code);
}

static void put_line(Writer *writer, uint32_t index)
{
    const Draft *draft = writer->draft;
    const ScriptLine *line = &writer->lines[index];
    uint32_t item = instruction_of(writer, index);
    bool busy, dropped = is_dropped(writer, line);
    bool ends_early = line->stmt->kind == STMT_END && line->in_file && !line->stmt->skipped &&
                      !(line->stmt->guarded && line[1].opener == line->opener) &&
                      (line->opener != NO_INDEX || index + 2 < draft->transcript->lines.count);
    pieces_end(writer, 2 * index + 1, &busy);
    if (!dropped && !ends_early && !draft->expanded[index] && is_untouched(draft, item) &&
        (!busy || line->operation == line->text.length)) {
        put_unchanged(writer, index);
        put_pieces(writer, 2 * index + 1);
        return;
    }
    if (!dropped && line->label < line->operation)
        writer->label = part(line->text, line->stmt->guarded ? line->label : 0, line->operation);
    put_pieces(writer, 2 * index + 1);
    if (item != NO_INDEX) {
        put_instruction(writer, line, item);
    } else if (draft->expanded[index] || ends_early) {
        put_as_comment(writer, line, ends_early ? "; " : "; written out: ");
        if (ends_early)
            close_conditionals(writer, index);
        else if (line->stmt->kind == STMT_INCLUDE && line[1].stmt->scope != line->stmt->scope &&
                 !line->stmt->label.length)
            begin_scope(writer);
    } else if (!dropped) {
        begin_statement(writer, line);
        put(writer, part(line->text, line->stmt->guarded ? 0 : line->operation, line->text.length));
        end_line(writer);
    }
}

/* Marks where the calls, repeats and includes end that line `index` is the last of. */
static void close_expansions(Writer *writer, uint32_t index)
{
    const ScriptLine *lines = writer->lines;
    for (uint32_t opener = lines[index].opener;
         opener != writer->draft->include && opener != NO_INDEX &&
         lines[opener].stmt->depth >= lines[index + 1].stmt->depth;
         opener = lines[opener].opener)
        if (writer->draft->expanded[opener])
            put_as_comment(writer, &lines[opener], "; end of: ");
}

/* Where the dialect has no assertion, a comment must do. */
static void put_guards(Writer *writer, uint32_t index)
{
    Draft *draft = writer->draft;
    for (; writer->guard < draft->guards.count && draft->guards.at[writer->guard].next <= index;
         writer->guard++) {
        Guard *guard = &draft->guards.at[writer->guard];
        guard->line = writer->number;
        put(writer,
            slice_of(arena_printf(draft->arena,
                                  draft->planned->style->has_assert
                                      ? "\t.assert\t%s\t; the code is optimized for this value"
                                      : "; the code is optimized for %s",
                                  guard->text)));
        end_line(writer);
    }
}

/* A promise about a register may be false of code that was renamed or copied into its reach. */
static void put_warning(Writer *writer)
{
    const Draft *draft = writer->draft;
    bool promised = false;
    VEC_EACH(const Hint, hint, draft->transcript->program->hints)
        promised |= hint->registers && hint->where.file;
    if (!promised || !draft->plan || draft->include != NO_INDEX)
        return;
    put(writer,
        slice_of(
            "; jagas: file off ; its promises were made for the code before it was optimized"));
    end_line(writer);
}

Bytes draft_write(Draft *draft)
{
    uint32_t first = draft->first, end = draft->end;
    Writer writer = {.draft = draft, .lines = draft->transcript->lines.at, .number = 1};
    bool busy;
    writer.piece = first ? pieces_end(&writer, 2 * first - 1, &busy) : 0;
    writer.line_end = first < end ? own_line_end(&writer.lines[first]) : (Slice){0};
    if (!writer.line_end.length)
        writer.line_end = slice_of("\n");
    put_warning(&writer);
    for (uint32_t index = first; index < end; index++) {
        const ScriptLine *line = &writer.lines[index];
        bool visible = draft_is_visible(draft, index);
        put_pieces(&writer, 2 * index);
        if (visible && !line->stmt->skipped && line->owner == NO_INDEX)
            put_guards(&writer, index);
        if (visible)
            put_line(&writer, index);
        close_expansions(&writer, index);
    }
    put_pieces(&writer, draft->include == NO_INDEX ? UINT32_MAX : 2 * end);
    put_guards(&writer, end);
    return writer.text;
}
