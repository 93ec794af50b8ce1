#include "asm/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "asm/directives.h"
#include "asm/operands.h"
#include "asm/report.h"
#include "asm/section.h"

enum { ADDRESS_COLUMN = 7, DATA_COLUMN = 17, TAG_COLUMN = 38, SOURCE_COLUMN = 40 };
enum { BYTES_PER_ROW = 10, DEFAULT_PAGE_LENGTH = 61, HEADING_LINES = 4, SYMBOL_COLUMNS = 4 };
enum { MAX_LISTING_BYTES = 128 << 20 };

typedef enum { ROW_LINE, ROW_STEP, ROW_TITLE, ROW_SUBTITLE, ROW_EJECT } RowKind;

typedef struct ListingRow {
    const char *text, *file;
    uint32_t length, line;
    uint32_t offset, size;
    uint32_t value;  /* shown after `=`; of a step, its item */
    uint8_t kind;    /* RowKind */
    uint8_t section; /* SectionId */
    char tag;
    bool has_address, has_value;
    bool ejects; /* of a subtitle: unless it is the first */
} ListingRow;

typedef struct Listing {
    VEC(ListingRow) rows;
    ListingRow current;
    bool in_line;
    int level;                /* lines are listed while it is above 0 */
    Bytes marks[SECTION_BSS]; /* not 0 for each byte that a fixup fills */

    Bytes out;
    const char *title, *subtitle, *file;
    uint32_t page, lines;
    bool has_had_subtitle;
} Listing;

void listing_open(Assembler *as)
{
    as->listing = ARENA_NEW(as->arena, Listing, 1);
    as->listing->level = 1;
    as->listing->title = as->listing->subtitle = as->listing->file = "";
}

static void add_row(Assembler *as, ListingRow row)
{
    Listing *listing = as->listing;
    asm_charge(as, sizeof row);
    if (report_within_limit(as, listing->rows.count, MAX_RECORDS, "lines in the listing"))
        VEC_PUSH(as->arena, listing->rows, row);
}

void listing_end_line(Assembler *as)
{
    Listing *listing = as->listing;
    if (!listing || !listing->in_line)
        return;
    ListingRow row = listing->current;
    if (row.section == as->layout.section && row.offset < asm_offset(as))
        row.size = asm_offset(as) - row.offset;
    row.has_address = row.offset != asm_offset(as);
    listing->in_line = false;
    if (listing->level > 0)
        add_row(as, row);
}

void listing_begin_line(Assembler *as, char tag)
{
    Listing *listing = as->listing;
    if (!listing)
        return;
    listing_end_line(as);
    const Frame *frame = reader_top(&as->reader);
    const Line *line = &frame->line, *in_file = &as->reader.frames.at[frame->file_frame].line;
    /* As in rmac, of a call and its expansion only the last row has the number. */
    ListingRow *last = listing->rows.count ? &listing->rows.at[listing->rows.count - 1] : NULL;
    if (last && last->kind == ROW_LINE && last->line == in_file->number && listing->level > 0)
        last->line = 0;
    if (!tag)
        tag = (char)(as->control.skipping       ? '-'
                     : frame->via == VIA_MACRO  ? '@'
                     : frame->via == VIA_REPEAT ? '#'
                                                : ' ');
    listing->current = (ListingRow){
        .text = frame->transient ? arena_string(as->arena, line->text, line->length) : line->text,
        .file = in_file->file,
        .length = line->length,
        .line = in_file->number,
        .offset = asm_offset(as),
        .section = (uint8_t)as->layout.section,
        .tag = tag,
    };
    listing->in_line = true;
}

void listing_show_value(Assembler *as, uint32_t value)
{
    if (as->listing) {
        as->listing->current.value = value;
        as->listing->current.has_value = true;
    }
}

void listing_mark_field(Assembler *as, const Field *field)
{
    static const uint8_t sizes[] = {
        [FIELD_BYTE] = 1,        [FIELD_INDEX_BYTE] = 1,  [FIELD_PC_BYTE] = 1,
        [FIELD_BRANCH_BYTE] = 1, [FIELD_LONG] = 4,        [FIELD_SWAPPED_LONG] = 4,
        [FIELD_QUAD] = 8,        [FIELD_OBJECT_LINK] = 8, [FIELD_OBJECT_DATA] = 8,
    };
    if (!as->listing || as->replay || field->kind == FIELD_QUICK)
        return;
    Bytes *marks = &as->listing->marks[field->section];
    uint32_t size = sizes[field->kind] ? sizes[field->kind] : 2;
    uint32_t first =
        field->offset + (field->kind == FIELD_PC_BYTE || field->kind == FIELD_BRANCH_BYTE);
    VEC_RESERVE(as->arena, *marks, first + size);
    memset(marks->at + first, 1, size);
}

/* If the line has a label, the row is cut to that and kept. */
void listing_drop_line(Assembler *as)
{
    if (!as->listing)
        return;
    if (as->stmt.label) {
        const Token *last = as->stmt.operation - 1;
        as->listing->current.length = last->start + last->length;
        listing_end_line(as);
    }
    as->listing->in_line = false;
}

void listing_add_step(Assembler *as, uint32_t item, uint32_t offset)
{
    Listing *listing = as->listing;
    if (!listing)
        return;
    listing->current.offset = asm_offset(as);
    if (listing->level > 0)
        add_row(as, (ListingRow){.kind = ROW_STEP,
                                 .has_address = true,
                                 .value = item,
                                 .offset = offset,
                                 .size = asm_offset(as) - offset,
                                 .section = (uint8_t)as->layout.section});
}

bool listing_level(Assembler *as)
{
    if (as->listing)
        as->listing->level += as->line.directive->argument;
    return true;
}

bool listing_eject(Assembler *as)
{
    if (as->listing && as->listing->level > 0)
        add_row(as, (ListingRow){.kind = ROW_EJECT});
    return true;
}

/* The row's argument is whether it is a subtitle, where a minus before the text keeps the page. */
bool listing_heading(Assembler *as)
{
    RowKind kind = as->line.directive->argument ? ROW_SUBTITLE : ROW_TITLE;
    bool ejects = kind == ROW_TITLE || operand_at(as, 0)->first->kind != '-';
    const char *text = operand_string(as, operand_at(as, 0)->first + !ejects);
    if (text && as->listing)
        add_row(as, (ListingRow){.kind = (uint8_t)kind,
                                 .text = text,
                                 .ejects = ejects && as->listing->level > 0});
    return text != NULL;
}

static uint32_t page_length(const Assembler *as)
{
    return as->options->page_length ? as->options->page_length : DEFAULT_PAGE_LENGTH;
}

static void eject(Assembler *as)
{
    if (!as->options->unpaged_listing)
        bytes_printf(as->lasting, &as->listing->out, "\f\n");
    as->listing->lines = 0;
}

static void write_heading(Assembler *as)
{
    static const char months[16][4] = {"",    "Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    Listing *listing = as->listing;
    unsigned date = as->options->date, time = as->options->time, hour = time >> 11;
    bytes_printf(as->lasting, &listing->out,
                 "\n%-40s%-20s Page %-4u    %u:%02u:%02u %s %u-%s-%u        jagas %s\n%s\n\n",
                 listing->title, listing->file, ++listing->page, (hour + 11) % 12 + 1,
                 time >> 5 & 63, (time & 31) * 2, hour < 12 ? "am" : "pm", date & 31,
                 months[date >> 5 & 15], 1980 + (date >> 9), JAGAS_VERSION, listing->subtitle);
    listing->lines = HEADING_LINES;
}

static void begin_output_line(Assembler *as)
{
    Listing *listing = as->listing;
    if (as->options->unpaged_listing)
        return;
    if (listing->lines >= page_length(as) - 1)
        eject(as);
    if (!listing->lines)
        write_heading(as);
    listing->lines++;
}

static void put_hex(char *at, uint32_t number, unsigned digits)
{
    for (; digits; number >>= 4)
        at[--digits] = "0123456789ABCDEF"[number & 15];
}

static void write_text(Assembler *as, const char *text, uint32_t length)
{
    Bytes *out = &as->listing->out;
    for (uint32_t i = 0; i < length; i++) {
        uint8_t c = (uint8_t)text[i];
        bool is_control = c < ' ' && c != '\t';
        if (is_control)
            VEC_PUSH(as->lasting, *out, '^');
        VEC_PUSH(as->lasting, *out, is_control ? (uint8_t)(c + '@') : c);
    }
}

static void put_bytes(const Assembler *as, const ListingRow *row, uint32_t done, char *margin)
{
    const Bytes *marks = &as->listing->marks[row->section];
    for (uint32_t i = 0; i < BYTES_PER_ROW && done + i < row->size; i++) {
        uint32_t offset = row->offset + done + i;
        char *digits = margin + DATA_COLUMN + 2 * i;
        if (offset < marks->capacity && marks->at[offset])
            digits[0] = digits[1] = 'x';
        else
            put_hex(digits, *section_bytes(as, row->section, offset), 2);
    }
}

static void write_row(Assembler *as, const ListingRow *row)
{
    Listing *listing = as->listing;
    uint32_t stored = row->section < SECTION_BSS ? row->size : 0, done = 0;
    listing->file = row->file;
    do {
        char margin[SOURCE_COLUMN + 1];
        memset(margin, ' ', sizeof margin);
        if (row->line && !done)
            margin[snprintf(margin, ADDRESS_COLUMN, "%5u", row->line % 1000000)] = ' ';
        if (row->has_address)
            put_hex(margin + ADDRESS_COLUMN, row->offset + done, 8);
        if (stored) {
            put_bytes(as, row, done, margin);
        } else if (row->has_value) {
            margin[DATA_COLUMN - 1] = '=';
            put_hex(margin + DATA_COLUMN, row->value, 8);
        }
        margin[TAG_COLUMN] = (char)(done ? ' ' : row->tag);
        begin_output_line(as);
        bytes_append(as->lasting, &listing->out, margin, SOURCE_COLUMN);
        write_text(as, row->text, done ? 0 : row->length);
        VEC_PUSH(as->lasting, listing->out, '\n');
        done += BYTES_PER_ROW;
    } while (done < stored && listing->out.count < MAX_LISTING_BYTES);
}

static bool is_as_written(const Plan *plan, const Item *item)
{
    if (item->origin == NO_INDEX || item->kind != ITEM_INSN || item->inserted)
        return false;
    RiscInsn old = plan->source->items.at[item->origin].insn, insn = item->insn;
    StepKind kind = plan->steps.at[item->step].kind;
    bool same_value =
        kind == STEP_LITERAL && old.src == insn.src && old.immediate == insn.immediate;
    return old.op == insn.op && old.dst == insn.dst && (same_value || kind == STEP_EXPRESSION);
}

/* A step is listed with its source text if it is unchanged, and else disassembled. */
static void write_step(Assembler *as, ListingRow row, const Program *program)
{
    const Item *item = &program->items.at[row.value];
    const Location *where = &item->where;
    bool in_file = where->via == VIA_FILE || where->via == VIA_INCLUDE;
    row.file = where->file ? where->file : "";
    row.line = in_file ? where->line : 0;
    row.tag = (char)(in_file ? ' ' : where->via == VIA_MACRO ? '@' : '#');
    if (is_as_written(as->plan, item)) {
        row.text = arena_printf(as->arena, "\t%.*s", (int)(where->length - where->column + 1),
                                where->text + where->column - 1);
    } else {
        char text[RISC_TEXT_SIZE];
        risc_format(item->kind == ITEM_INSN ? item->insn : (RiscInsn){.op = RISC_NOP},
                    item->address, text);
        row.text = arena_printf(as->arena, "\t%s", text);
    }
    row.length = (uint32_t)strlen(row.text);
    write_row(as, &row);
}

static void change_heading(Assembler *as, const ListingRow *row)
{
    Listing *listing = as->listing;
    bool ejects = row->ejects && listing->page > 1;
    if (row->kind == ROW_TITLE) {
        listing->title = row->text;
        if (listing->page > 1)
            listing->subtitle = "";
    } else {
        listing->subtitle = row->text;
        ejects |= row->ejects && listing->has_had_subtitle;
        listing->has_had_subtitle = true;
    }
    if (ejects)
        eject(as);
}

static int by_name(const void *a, const void *b)
{
    const Symbol *first = *(const Symbol *const *)a, *second = *(const Symbol *const *)b;
    int order = strcmp(first->name->text, second->name->text);
    return order ? order : (first->scope > second->scope) - (first->scope < second->scope);
}

static void write_symbol(Assembler *as, const Symbol *symbol)
{
    bool external = symbol->global && symbol->meaning == MEANING_NONE;
    bool common = symbol->meaning == MEANING_COMMON;
    char value[17] = "external";
    if (!external)
        snprintf(value, sizeof value, "%016" PRIX64, symbol->value.number);
    bytes_printf(as->lasting, &as->listing->out, "  %16s %s %c%c%c", symbol->name->text, value,
                 symbol->meaning == MEANING_REGISTER ? 'e' : ' ',
                 "tdba"[common ? SECTION_BSS : symbol->object_section],
                 common           ? 'c'
                 : external       ? 'x'
                 : symbol->global ? 'g'
                                  : ' ');
}

static void write_symbols(Assembler *as)
{
    VEC(const Symbol *) symbols = {0};
    for (const Symbol *symbol = as->symbols.first; symbol; symbol = symbol->next_mentioned)
        if (!symbol->hidden || symbol->meaning != MEANING_NONE)
            VEC_PUSH(as->arena, symbols, symbol);
    if (symbols.count)
        qsort((void *)symbols.at, symbols.count, sizeof *symbols.at, by_name);
    eject(as);
    as->listing->subtitle = "Symbol Table";
    uint32_t height = page_length(as) - HEADING_LINES - 1;
    for (uint32_t first = 0; first < symbols.count; first += height * SYMBOL_COLUMNS) {
        for (uint32_t line = first; line < first + height && line < symbols.count; line++) {
            begin_output_line(as);
            for (uint32_t i = 0; i < SYMBOL_COLUMNS && line + i * height < symbols.count; i++)
                write_symbol(as, symbols.at[line + i * height]);
            VEC_PUSH(as->lasting, as->listing->out, '\n');
        }
        eject(as);
    }
}

const char *listing_finish(Assembler *as, const Program *program)
{
    Listing *listing = as->listing;
    if (!listing || as->stopped)
        return NULL;
    VEC_EACH(const ListingRow, row, listing->rows) {
        if (!report_within_limit(as, listing->out.count, MAX_LISTING_BYTES, "bytes of listing"))
            return NULL;
        if (row->kind == ROW_LINE)
            write_row(as, row);
        else if (row->kind == ROW_STEP)
            write_step(as, *row, program);
        else if (row->kind == ROW_EJECT)
            eject(as);
        else
            change_heading(as, row);
    }
    write_symbols(as);
    VEC_PUSH(as->lasting, listing->out, 0);
    return (const char *)listing->out.at;
}
