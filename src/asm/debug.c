#include "asm/debug.h"

#include "asm/report.h"
#include "base/system.h"

enum {
    STAB_LINE = 0x44,
    STAB_ABSOLUTE_LINE = 0x4C, /* under an .org */
    STAB_MAIN_FILE = 0x64,
    STAB_INCLUDED_FILE = 0x84,
};

typedef struct DebugRecord {
    ObjectSymbol symbol;
    uint32_t after; /* how many symbols were declared before it */
} DebugRecord;

typedef struct DebugLines {
    uint32_t address, line, file_serial; /* of the last line record */
    const char *file;
    VEC(DebugRecord) records;
    uint32_t exported; /* how many of them */
} DebugLines;

void debug_open(Assembler *as)
{
    if (as->options->format != FORMAT_BSD)
        report_warning(as, 1, "ignored-option", "-g adds records only to BSD objects (-fb)");
    else if (!as->debug)
        as->debug = ARENA_NEW(as->arena, DebugLines, 1);
}

static void add_record(Assembler *as, ObjectSymbol symbol)
{
    symbol.kind = SYMBOL_DEBUG;
    if (report_within_limit(as, as->debug->records.count, MAX_RECORDS, "line records"))
        VEC_PUSH(as->arena, as->debug->records, (DebugRecord){symbol, as->symbols.declared.count});
}

void debug_note_main_file(Assembler *as, const char *path)
{
    as->debug->file = path;
    add_record(as, (ObjectSymbol){.name = system_real_path(as->lasting, path),
                                  .section = SECTION_TEXT,
                                  .debug_type = STAB_MAIN_FILE});
}

static void note(Assembler *as, const char *file, uint32_t line, bool same_file, uint32_t offset)
{
    ObjectSymbol record = {.value = as->layout.has_origin ? asm_address(as) : offset,
                           .section =
                               as->layout.has_origin ? SECTION_NONE : (uint8_t)as->layout.section};
    if (as->debug->line &&
        (record.value == as->debug->address || (line == as->debug->line && same_file)))
        return;
    if (!same_file) {
        ObjectSymbol name = record;
        name.name = system_real_path(as->lasting, file);
        name.debug_type = STAB_INCLUDED_FILE;
        add_record(as, name);
    }
    record.debug_type = as->layout.has_origin ? STAB_ABSOLUTE_LINE : STAB_LINE;
    record.debug_line = (uint16_t)(line - 1); /* rmac counts these from 0 */
    add_record(as, record);
    as->debug->address = record.value;
    as->debug->line = line;
    as->debug->file = file;
}

/* A macro's lines count as that of the call, and a repeat block's as that of its .endr. */
void debug_add_line(Assembler *as)
{
    const Frame *frame = &as->reader.frames.at[reader_top(&as->reader)->file_frame];
    uint32_t records = as->debug->records.count;
    note(as, frame->line.file, frame->line.number, frame->file_serial == as->debug->file_serial,
         as->layout.line_start);
    if (as->debug->records.count != records)
        as->debug->file_serial = frame->file_serial;
}

void debug_note_place(Assembler *as, const Location *where)
{
    if (!as->debug || !where->file)
        return;
    while (where->via == VIA_MACRO || where->via == VIA_REPEAT)
        where = where->parent;
    bool same_file = where->file == as->debug->file;
    note(as, where->file, where->line, same_file, asm_offset(as));
    if (!same_file)
        as->debug->file_serial = NO_INDEX;
}

void debug_export(Assembler *as, Object *object, uint32_t declared)
{
    DebugLines *debug = as->debug;
    while (debug->exported < debug->records.count &&
           debug->records.at[debug->exported].after <= declared)
        VEC_PUSH(as->lasting, object->symbols, debug->records.at[debug->exported++].symbol);
}
