/* Sections, and the directives that choose, place and align them.
 *
 * Under an .org a section has a second counter, which gives labels their values. In RISC mode the
 * alignment directives test that counter even while no .org is active, as rmac's do. */
#include "asm/section.h"

#include <string.h>

#include "asm/directives.h"
#include "asm/operands.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"

bool section_require_storage(Assembler *as)
{
    return section_stores(as) ||
           report_error(as, asm_column(as), "wrong-section", "%s cannot hold code or data",
                        as->layout.section == SECTION_BSS ? "the bss section" : "an .abs section");
}

bool section_advance(Assembler *as, uint64_t size)
{
    Section *section = as->layout.current;
    uint32_t limit = section_stores(as) ? MAX_SECTION_BYTES : UINT32_MAX;
    uint32_t used = as->layout.section == SECTION_NONE ? 0 : section->object.size;
    if (size > limit - used)
        return report_fatal(as, asm_column(as), "limit", "the section grows past %s",
                            section_stores(as) ? "64 MB" : "4 GB");
    section->object.size += (uint32_t)size;
    if (as->layout.has_origin)
        section->counter += (uint32_t)size;
    if (section_stores(as) && section->object.size > section->capacity)
        section->object.bytes = arena_grow(as->lasting, section->object.bytes, &section->capacity,
                                           section->object.size, 1);
    return true;
}

Value section_here(const Assembler *as)
{
    Value value = value_number(asm_address(as));
    if (!as->layout.has_origin) {
        value.section = (uint8_t)as->layout.section;
        value.anchor = asm_offset(as);
    }
    return value;
}

uint32_t section_start(const Assembler *as, unsigned section)
{
    uint32_t address = as->layout.base;
    while (section--)
        address += as->layout.sections[section].object.size;
    return address;
}

void section_pad_odd(Assembler *as)
{
    if (asm_offset(as) % 2 == 0)
        return;
    record_data(as);
    section_advance(as, 1);
}

static uint32_t padding(const Assembler *as, uint32_t alignment)
{
    uint32_t position = asm_in_risc(as) ? as->layout.current->counter : asm_offset(as);
    return (alignment - position % alignment) % alignment;
}

bool section_align(Assembler *as, uint32_t alignment)
{
    if (as->layout.has_origin)
        record_alignment(as, alignment);
    else if (padding(as, alignment))
        record_data(as);
    return section_advance(as, padding(as, alignment));
}

/* Only the named alignments and -r count towards that of an ELF section. */
static void raise_alignment(Assembler *as, uint32_t alignment)
{
    if (as->layout.current->object.alignment < alignment)
        as->layout.current->object.alignment = alignment;
}

bool layout_pad(Assembler *as)
{
    raise_alignment(as, (uint32_t)as->line.directive->argument);
    return section_align(as, (uint32_t)as->line.directive->argument);
}

/* Notes a gap between the last block and a new origin in the same local RAM. Such blocks are
 * usually uploaded as one. */
static void note_gap(Assembler *as, uint32_t address)
{
    uint32_t end = as->layout.current->counter;
    if (as->layout.has_origin && asm_in_risc(as) && section_stores(as) &&
        asm_offset(as) > as->layout.origin.offset && address > end &&
        chip_in_ram(asm_chip(as), end) && chip_in_ram(asm_chip(as), address)) {
        as->layout.origin.gap = address - end;
        as->layout.origin.column = asm_column(as);
        as->layout.origin.site = report_site(as);
    }
}

/* Warns of the noted gap, unless the block holds only zeros, which may lie anywhere. */
static void report_gap(Assembler *as)
{
    uint32_t gap = as->layout.origin.gap, offset = as->layout.origin.offset;
    as->layout.origin.gap = 0;
    while (gap && offset < asm_offset(as) && !*section_bytes(as, as->layout.section, offset))
        offset++;
    if (gap && offset < asm_offset(as))
        report_at(as, &as->layout.origin.site, SEVERITY_WARNING, as->layout.origin.column,
                  "origin-gap",
                  "the %u bytes before this origin are not stored, so one upload puts what "
                  "follows too low; fill them with ds.b, or upload each block by itself",
                  gap);
}

/* The row's argument is the least alignment. */
bool layout_align(Assembler *as)
{
    const Operand *operand = operand_at(as, 0);
    unsigned least = (unsigned)as->line.directive->argument;
    uint64_t alignment = 2;
    if ((operand->kind != OPERAND_NONE || least > 1) && !operand_constant(as, operand, &alignment))
        return false;
    if (alignment < least || alignment > UINT32_MAX)
        return report_error(as, token_column(operand->first), "out-of-range",
                            "an alignment is from %u to $FFFFFFFF", least);
    return section_align(as, (uint32_t)alignment);
}

static void leave_block(Assembler *as)
{
    report_gap(as);
    record_end_block(as);
    as->slot.offset = NO_INDEX;
    as->layout.ram_end = 0;
}

void section_enter(Assembler *as, SectionId section)
{
    leave_block(as);
    as->layout.section = section;
    as->layout.current = &as->layout.sections[section];
}

void section_pad_ends(Assembler *as)
{
    uint32_t alignment =
        as->options->section_padding ? as->options->section_padding : as->dialect->end_padding;
    for (SectionId section = SECTION_TEXT; section < SECTION_COUNT; section++) {
        section_enter(as, section);
        raise_alignment(as, alignment);
        section_advance(as, padding(as, alignment));
    }
}

bool layout_section(Assembler *as)
{
    section_enter(as, (SectionId)as->line.directive->argument);
    return true;
}

bool layout_offset(Assembler *as)
{
    uint64_t start = 0;
    if (!operand_optional(as, 0, &start))
        return false;
    if (as->layout.has_origin)
        report_rmac_differs(as, asm_column(as),
                            "gives all these labels one value while an .org is active");
    section_enter(as, SECTION_NONE);
    as->layout.current->object.size = (uint32_t)start;
    if (as->layout.has_origin)
        as->layout.current->counter = (uint32_t)start;
    return true;
}

bool section_set_mode(Assembler *as, Mode mode)
{
    if (mode != MODE_68000 && !section_stores(as))
        return report_error(as, asm_column(as), "wrong-section",
                            "GPU, DSP and object processor code belongs in .text or .data");
    if (mode != as->layout.mode) {
        leave_block(as);
        as->layout.has_origin = false;
    }
    as->layout.mode = mode;
    if (mode != MODE_OBJECTS)
        as->layout.risc_registers = asm_in_risc(as);
    if (mode == MODE_68000)
        section_enter(as, SECTION_TEXT);
    return true;
}

Mode section_mode_named(const char *processor)
{
    return strcmp(processor, "tom") == 0     ? MODE_GPU
           : strcmp(processor, "jerry") == 0 ? MODE_DSP
                                             : MODE_68000;
}

bool layout_mode(Assembler *as)
{
    return section_set_mode(as, (Mode)as->line.directive->argument);
}

void section_set_origin(Assembler *as, uint32_t address)
{
    leave_block(as);
    note_gap(as, address);
    as->layout.origin.offset = asm_offset(as);
    as->layout.has_origin = true;
    as->layout.current->counter = address;
    if (!asm_in_risc(as) || !section_stores(as))
        return;
    refs_note_origin(as, address);
    record_begin_block(as);
    for (Chip chip = 0; chip < CHIP_COUNT && !as->options->lint_follows; chip++)
        if (chip_in_ram(chip, address))
            as->layout.ram_end = chip_maps[chip].ram_end;
}

bool layout_org(Assembler *as)
{
    if (as->layout.mode == MODE_68000 && as->options->format != FORMAT_RAW)
        return report_error(as, asm_column(as), "wrong-section",
                            "68000 code takes an .org only in raw output (-fr)");
    uint64_t number;
    if (!operand_constant(as, operand_at(as, 0), &number))
        return false;
    if (as->layout.mode != MODE_68000) {
        section_set_origin(as, (uint32_t)number);
    } else {
        as->layout.has_base = true;
        as->layout.base = (uint32_t)number;
    }
    return true;
}
