#include "source/reader.h"

#include <string.h>

static Frame *push(Reader *reader, LocationVia via)
{
    if (reader->depth == MAX_NESTING)
        return NULL;
    if (reader->depth == reader->frames.count)
        VEC_PUSH(reader->names->arena, reader->frames, (Frame){0});
    Frame *frame = &reader->frames.at[reader->depth++];
    frame->via = via;
    frame->located = frame->caller = NULL;
    frame->file_frame = reader->depth > 1 ? frame[-1].file_frame : 0;
    frame->index = frame->passes = 0;
    return frame;
}

static void allow_for(Reader *reader, const SourceFile *file)
{
    VEC_EACH(const SourceFile *, opened, reader->opened)
        if (*opened == file)
            return;
    VEC_PUSH(reader->names->arena, reader->opened, file);
    reader->extra_allowance += (uint64_t)file->size * ALLOWANCE_PER_BYTE;
}

Frame *reader_push_file(Reader *reader, const SourceFile *file)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Frame *frame = push(reader, reader->depth ? VIA_INCLUDE : VIA_FILE);
    if (!frame)
        return NULL;
    allow_for(reader, file);
    frame->line = (Line){.text = "", .file = file->path};
    frame->in_comment = false;
    frame->file_serial = reader->file_serial++;
    frame->file_frame = reader->depth - 1;
    frame->line_feed = frame->carriage_return = NULL;
    frame->next = file->bytes;
    frame->end = file->bytes + file->size;
    while (frame->end > frame->next + 1 && !frame->end[-1]) /* old editors pad the last sector */
        frame->end--;
    if (strncmp(frame->next, byte_order_mark, strlen(byte_order_mark)) == 0)
        frame->next += strlen(byte_order_mark);
    return frame;
}

Frame *reader_push_macro(Reader *reader, const Macro *macro, char size)
{
    Frame *frame = push(reader, VIA_MACRO);
    if (!frame)
        return NULL;
    frame->body = macro->body;
    frame->call.macro = macro;
    frame->call.serial = reader->call_serial++;
    frame->call.size = size;
    frame->call.text.count = frame->call.ends.count = 0;
    return frame;
}

Frame *reader_push_repeat(Reader *reader, Body body, uint32_t passes, const Location *caller)
{
    Frame *frame = push(reader, VIA_REPEAT);
    if (!frame)
        return NULL;
    frame->body = body;
    frame->index = body.count;
    frame->passes = body.count ? passes : 0;
    frame->caller = caller;
    return frame;
}

void reader_pop(Reader *reader)
{
    reader->depth--;
}

/* Moves `found` on to the first `c` at or after `start`, or to the end. */
static const char *find_next(const char **found, const char *start, const char *end, char c)
{
    if (!*found || *found < start) {
        const char *at = memchr(start, c, (size_t)(end - start));
        *found = at ? at : end;
    }
    return *found;
}

/* A line ends in LF, CR or both. */
static bool next_in_file(Frame *frame)
{
    const char *start = frame->next;
    if (start == frame->end)
        return false;
    const char *feed = find_next(&frame->line_feed, start, frame->end, '\n');
    const char *carriage = find_next(&frame->carriage_return, start, frame->end, '\r');
    const char *at = feed < carriage ? feed : carriage;
    frame->line.text = start;
    frame->line.as_written = frame->line.length = (uint32_t)(at - start);
    frame->line.number++;
    frame->next = at == frame->end ? at : at + (at + 1 == feed && feed < frame->end ? 2 : 1);
    return true;
}

static bool next_in_body(Reader *reader, Frame *frame)
{
    if (frame->index == frame->body.count) {
        if (!frame->passes)
            return false;
        frame->passes--;
        frame->index = 0;
        reader->pass_serial++;
    }
    frame->line = frame->body.lines[frame->index++];
    return true;
}

bool reader_next(Reader *reader)
{
    Frame *frame = reader_top(reader);
    if (!(frame_is_file(frame) ? next_in_file(frame) : next_in_body(reader, frame)))
        return false;
    frame->located = NULL;
    frame->bad_escape = NULL;
    frame->transient = false;
    reader->work += frame->line.length + LINE_COST;
    return true;
}

static const Location *locate(Reader *reader, Frame *frame)
{
    if (frame->located)
        return frame->located;
    const Line *line = &frame->line;
    Location *where = ARENA_NEW(reader->lasting, Location, 1);
    *where = (Location){
        .file = line->file,
        .text = frame_is_file(frame) ? line->text
                                     : arena_string(reader->lasting, line->text, line->length),
        .length = line->length,
        .line = line->number,
        .column = 1,
        .via = frame->via,
        .macro = frame->via == VIA_MACRO ? frame->call.macro->name : NULL,
        .parent = frame->caller,
    };
    if (frame->via == VIA_INCLUDE || frame->via == VIA_MACRO)
        where->parent = locate(reader, frame - 1);
    /* Locations are never freed, so they count against the allowance. */
    reader->work += sizeof *where;
    return frame->located = where;
}

const Location *reader_locate(Reader *reader)
{
    return locate(reader, reader_top(reader));
}
