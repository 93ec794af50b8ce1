/* The current section: its bytes, its two counters, and the changes of mode that affect them. */
#ifndef JAGAS_ASM_SECTION_H
#define JAGAS_ASM_SECTION_H

#include "asm/assembler.h"

static inline bool section_stores(const Assembler *as)
{
    return as->layout.section < SECTION_BSS;
}

/* Reports an error unless the section holds bytes. */
bool section_require_storage(Assembler *as);

/* Moves on by `size` bytes, which are zeros in a section that stores them. */
bool section_advance(Assembler *as, uint64_t size);
/* Appends the low `size` bytes of a number, to a section that stores. */
static inline bool section_emit(Assembler *as, uint64_t number, unsigned size)
{
    Section *section = as->layout.current;
    uint32_t offset = section->object.size;
    if (offset + size <= section->capacity && offset + size <= MAX_SECTION_BYTES) {
        section->object.size += size;
        section->counter += as->layout.has_origin ? size : 0;
    } else if (!section_advance(as, size)) {
        return false;
    }
    big_endian_write(section->object.bytes + offset, number, size);
    return true;
}

static inline uint8_t *section_bytes(const Assembler *as, SectionId section, uint32_t offset)
{
    return as->layout.sections[section].object.bytes + offset;
}

/* An offset with its section above bit 32, so that places sort by section first. */
static inline uint64_t section_place(unsigned section, uint32_t offset)
{
    return (uint64_t)section << 32 | offset;
}

/* The value of a label here. */
Value section_here(const Assembler *as);

/* The address of a section in raw output, once those before it are complete. */
uint32_t section_start(const Assembler *as, unsigned section);

/* Ends any block, and goes on in that section. */
void section_enter(Assembler *as, SectionId section);

/* Pads an odd offset, as 68000 instructions and word data do by themselves. */
void section_pad_odd(Assembler *as);

/* Pads the end of each section as -r says, in the mode that the source ended in. */
void section_pad_ends(Assembler *as);

/* What .68000, .gpu, .dsp and .objproc do, and -m. */
bool section_set_mode(Assembler *as, Mode mode);
/* The mode of an ARGUMENT_PROCESSOR. */
Mode section_mode_named(const char *processor);

/* Ends any block, and gives what follows addresses from this one on. */
void section_set_origin(Assembler *as, uint32_t address);
bool section_align(Assembler *as, uint32_t alignment);

#endif
