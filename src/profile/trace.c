/* JagMCP's addresses are the prefetcher's, so some name no instruction that runs:
 *  - the slot of a taken jump shows another address, the target less 2 in its recorded runs;
 *  - an interrupt's entry shows the resumed address less 2 five times, then the vector less 2;
 *  - each product of an mmult, and its result, shows the mmult again.
 * Each processor's events therefore wait in a short queue, until those behind them are known. */
#include "profile/trace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_REPEATS = 5, ENTRY_EVENTS = 6, WIDEST_MATRIX = 16 };
enum { LOOKAHEAD = WIDEST_MATRIX + 2 + ENTRY_EVENTS + 1 };
enum { LINE_SIZE = 256, STEM = 3 };
enum { UNNAMED = CHIP_COUNT, STREAM_COUNT }; /* the streams: by prefix */

typedef struct TraceEvent {
    uint64_t cycle, line;
    uint32_t address;
    char stem[STEM + 1]; /* the start of MAME's mnemonic; empty for JagMCP */
} TraceEvent;

/* One processor's events. */
typedef struct Stream {
    TraceEvent queue[LOOKAHEAD];
    unsigned queued;
    bool started;
    Locator locator;
    Watch watch;
    SimStep last;    /* the step before */
    bool in_slot;    /* that was one */
    uint32_t resume; /* where the running handler will return to, or NO_INDEX */
    SimEntry entry;  /* for the next step */
} Stream;

typedef struct TraceReader {
    const Program *program;
    TraceImport trace;
    Stream streams[STREAM_COUNT];
    uint64_t first_cycle, last_cycle;
} TraceReader;

static void doubt(TraceDoubt *doubt, const TraceEvent *event)
{
    if (!doubt->count++)
        *doubt = (TraceDoubt){1, event->line, event->address};
}

static void drop_events(Stream *stream, unsigned first, unsigned count)
{
    stream->queued -= count;
    memmove(stream->queue + first, stream->queue + first + count,
            (stream->queued - first) * sizeof(TraceEvent));
}

static Chip chip_at(uint32_t address)
{
    return address >= JERRY_START ? CHIP_DSP : CHIP_GPU;
}

static int vector_at(uint32_t address)
{
    const ChipMap *map = &chip_maps[chip_at(address)];
    uint32_t offset = address - map->ram;
    return offset % VECTOR_BYTES == 0 && offset / VECTOR_BYTES < map->vectors
               ? (int)(offset / VECTOR_BYTES)
               : NO_VECTOR;
}

/* Whether JagMCP's entry sequence starts at that place in the queue. */
static bool is_entry(const Stream *stream, unsigned at)
{
    const TraceEvent *events = stream->queue + at;
    if (stream->queued <= at + ENTRY_EVENTS || vector_at(events[ENTRY_EVENTS].address) == NO_VECTOR)
        return false;
    for (unsigned i = 1; i < ENTRY_REPEATS; i++)
        if (events[i].address != events[0].address)
            return false;
    return events[ENTRY_REPEATS].address != events[0].address ||
           events[0].address + 2 == events[ENTRY_EVENTS].address;
}

/* The address of the instruction that the program runs for that place in the queue. */
static uint32_t address_ahead(const Stream *stream, unsigned at)
{
    if (at >= stream->queued)
        return NO_INDEX;
    return stream->queue[at].address + (is_entry(stream, at) ? 2 : 0);
}

static bool is_insn_at(const Program *program, uint32_t item, uint32_t address)
{
    return item != NO_INDEX && program->items.at[item].kind == ITEM_INSN &&
           program->items.at[item].address == address;
}

/* Whether the item is what the event shows, and can lead to the event behind it. MAME spells
 * unpack as pack. */
static bool fits(const TraceReader *reader, const Stream *stream, uint32_t item, bool in_slot)
{
    const TraceEvent *event = &stream->queue[0];
    if (!is_insn_at(reader->program, item, event->address))
        return false;
    RiscInsn insn = reader->program->items.at[item].insn;
    if (event->stem[0] && insn.op != RISC_UNPACK &&
        strncmp(event->stem, risc_info(insn)->mnemonic, STEM) != 0)
        return false;
    uint32_t next = address_ahead(stream, 1);
    bool may_end = insn.op == RISC_NOP || risc_info(insn)->unit == UNIT_STORE; /* at a stop */
    return in_slot || may_end || risc_is_jump(insn) || insn.op == RISC_MMULT || next == NO_INDEX ||
           next == event->address + risc_size(insn) || vector_at(next) != NO_VECTOR;
}

/* Stays with one of several overlays for as long as it fits. */
static uint32_t identify(TraceReader *reader, Stream *stream, bool in_slot)
{
    const TraceEvent *event = &stream->queue[0];
    uint32_t item = locate_next(&stream->locator, event->address, NULL), holders = 0;
    if (item == NO_INDEX) {
        if (chip_in_ram(chip_at(event->address), event->address))
            doubt(&reader->trace.foreign, event);
        return NO_INDEX;
    }
    bool found = fits(reader, stream, item, in_slot);
    LOCATE_EACH(other, &stream->locator, event->address) {
        if (!found && fits(reader, stream, other, in_slot)) {
            found = true;
            item = stream->locator.item = other;
            stream->locator.block = reader->program->items.at[other].block;
        }
        if (++holders > 1 && found)
            break;
    }
    if (holders > 1)
        doubt(&reader->trace.overlaid, event);
    if (!found && reader->program->items.at[item].kind == ITEM_INSN)
        doubt(&reader->trace.mismatched, event);
    return found || reader->program->items.at[item].kind != ITEM_INSN ? item : NO_INDEX;
}

/* The model's stalls stand as far as the measured wait goes, and the rest is the bus's. A wait that
 * no bus explains is a processor that was stopped. */
static void fit_to_trace(Issue *issue, const SimStep *last, uint64_t cycle, bool follows)
{
    uint64_t free = last->cycle + last->issue.work;
    uint64_t waited = follows && cycle > free && cycle - free <= UINT16_MAX ? cycle - free : 0;
    unsigned left = issue->stalled = (unsigned)waited, count = 0;
    for (; count < issue->count && left; count++) {
        Stall *stall = &issue->stalls[count];
        stall->cycles = stall->cycles < left ? stall->cycles : (uint16_t)left;
        left -= stall->cycles;
    }
    if (left)
        issue->stalls[count++] =
            (Stall){NO_CULPRIT, (uint16_t)left, STALL_EXTERNAL_LOAD, NO_REGISTER, false};
    issue->count = count;
}

/* Drops the events of the first one's products, and returns how many it has. */
static uint8_t take_products(Stream *stream)
{
    unsigned repeats = 0;
    while (repeats + 1 < stream->queued && !is_entry(stream, repeats + 1) &&
           stream->queue[repeats + 1].address == stream->queue[0].address)
        repeats++;
    drop_events(stream, 1, repeats);
    return (uint8_t)(repeats > NARROWEST_MATRIX ? repeats - 1 : NARROWEST_MATRIX);
}

static void count_event(TraceReader *reader, Stream *stream, bool follows, bool in_slot)
{
    Profile *profile = reader->trace.profile;
    const TraceEvent *event = &stream->queue[0];
    SimStep step = {
        .entry = stream->entry, .item = identify(reader, stream, in_slot), .cycle = event->cycle};
    const Item *item = step.item == NO_INDEX ? NULL : &reader->program->items.at[step.item];
    if (!item && !chip_in_ram(chip_at(event->address), event->address))
        return; /* the 68000, or code in main RAM that is none of this source's */
    step.does.address = event->address;
    step.does.insn = item && item->kind == ITEM_INSN ? item->insn : (RiscInsn){.op = RISC_NOP};
    if (risc_is_jump(step.does.insn))
        step.does.taken = step.does.insn.dst == CONDITION_ALWAYS ||
                          (stream->queued > 2 && address_ahead(stream, 2) != event->address + 4);
    step.ends_handler = in_slot && address_ahead(stream, 1) == stream->resume;
    if (step.ends_handler)
        stream->resume = NO_INDEX;

    profile->chip = item ? reader->program->blocks.at[item->block].chip : chip_at(event->address);
    if (!follows)
        watch_start(&stream->watch, profile->chip, bus_quiet);
    PipelineOp op = {.insn = step.does.insn,
                     .address = event->address,
                     .taken = step.does.taken,
                     .matrix_width = step.does.insn.op == RISC_MMULT ? take_products(stream) : 0};
    watch_step(&stream->watch, &op, step.item, &step.issue);
    if (!event->stem[0])
        fit_to_trace(&step.issue, &stream->last, event->cycle, follows);
    profile_step(profile, &step);
    stream->last = step;
    stream->in_slot = in_slot;
    stream->started = true;
    stream->entry.vector = NO_VECTOR;
}

static void take_event(TraceReader *reader, Stream *stream)
{
    TraceEvent *event = &stream->queue[0];
    const MachineStep *last = &stream->last.does;
    uint32_t next = last->address + risc_size(last->insn);
    bool in_slot = stream->started && risc_is_jump(last->insn), timed = !event->stem[0];
    if (timed && in_slot) {
        event->address = next;
    } else if (timed && is_entry(stream, 0)) {
        const TraceEvent *first = &stream->queue[ENTRY_EVENTS];
        uint64_t cycles =
            first->cycle -
            (stream->started ? stream->last.cycle + stream->last.issue.work : event->cycle);
        stream->entry = (SimEntry){.vector = vector_at(first->address),
                                   .cycles = cycles <= UINT16_MAX ? (unsigned)cycles : 0};
        stream->resume = event->address + 2;
        drop_events(stream, 0, ENTRY_EVENTS);
        return;
    }
    bool follows = stream->started && stream->entry.vector == NO_VECTOR &&
                   (event->address == next || stream->in_slot || stream->last.item == NO_INDEX);
    count_event(reader, stream, follows, in_slot);
    drop_events(stream, 0, 1);
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool read_address(const char **text, TraceEvent *event)
{
    enum { FEWEST_DIGITS = 4, MOST_DIGITS = 8 };
    *text += **text == '$';
    size_t digits = strspn(*text, "0123456789abcdefABCDEF");
    event->address = (uint32_t)strtoul(*text, NULL, 16) & ADDRESS_MASK;
    *text += digits;
    return digits >= FEWEST_DIGITS && digits <= MOST_DIGITS;
}

/* Each returns the stream, or -1 for a line of another kind. */
static int parse_jagmcp(const char *text, TraceEvent *event)
{
    char *end;
    event->cycle = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || (*end != ' ' && *end != '\t'))
        return -1;
    text = skip_blanks(end);
    int stream = !strncmp(text, "gpu:", 4)   ? CHIP_GPU
                 : !strncmp(text, "dsp:", 4) ? CHIP_DSP
                                             : UNNAMED;
    text += stream == UNNAMED ? 0 : 4;
    if (*text != 'X' || (text[1] != ' ' && text[1] != '\t'))
        return -1;
    text = skip_blanks(text + 1);
    return read_address(&text, event) && !isgraph((unsigned char)*text) ? stream : -1;
}

static int parse_mame(const char *text, TraceEvent *event)
{
    if (!read_address(&text, event) || *text != ':')
        return -1;
    text = skip_blanks(text + 1);
    for (unsigned i = 0; i < STEM && isalpha((unsigned char)text[i]); i++)
        event->stem[i] = (char)tolower((unsigned char)text[i]);
    return event->stem[0] ? (int)chip_at(event->address) : -1;
}

static void read_line(TraceReader *reader, const char *text, uint64_t line)
{
    TraceEvent event = {.line = line};
    text = skip_blanks(line == 1 && !strncmp(text, "\xEF\xBB\xBF", 3) ? text + 3 : text);
    int index = parse_jagmcp(text, &event);
    if (index >= 0) {
        reader->trace.profile->origin = PROFILE_TIMED_TRACE;
        reader->first_cycle = event.cycle < reader->first_cycle ? event.cycle : reader->first_cycle;
        reader->last_cycle = event.cycle > reader->last_cycle ? event.cycle : reader->last_cycle;
    } else if ((index = parse_mame(text, &event)) < 0) {
        if (!strncmp(text, "(loops for", strlen("(loops for")))
            doubt(&reader->trace.folded, &event);
        return;
    }
    reader->trace.events++;
    Stream *stream = &reader->streams[index];
    stream->queue[stream->queued++] = event;
    if (stream->queued == LOOKAHEAD)
        take_event(reader, stream);
}

TraceImport trace_read(Arena *arena, const Program *program, const Graph *graph, FILE *stream)
{
    TraceReader *reader = ARENA_NEW(arena, TraceReader, 1);
    Profile *profile = reader->trace.profile = profile_new(arena, program, 0);
    profile->origin = PROFILE_COUNTED_TRACE;
    profile->graph = graph;
    reader->program = program;
    reader->first_cycle = UINT64_MAX;
    for (Stream *each = reader->streams; each < reader->streams + STREAM_COUNT; each++) {
        each->locator = locator_new(arena, program, 0);
        each->resume = NO_INDEX;
        each->entry.vector = NO_VECTOR;
    }
    char text[LINE_SIZE];
    bool starts_line = true; /* the rest of a long line is skipped */
    for (uint64_t line = 0; fgets(text, sizeof text, stream); starts_line = strchr(text, '\n'))
        if (starts_line)
            read_line(reader, text, ++line);
    for (Stream *each = reader->streams; each < reader->streams + STREAM_COUNT; each++)
        while (each->queued)
            take_event(reader, each);
    if (profile->origin == PROFILE_TIMED_TRACE)
        profile->elapsed = reader->last_cycle - reader->first_cycle + 1;
    return reader->trace;
}
