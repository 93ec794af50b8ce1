/* The choice of format, and the raw one: text and then data, as they lie in memory. */
#include "object/image.h"

uint32_t image_section_start(const Object *object, unsigned section)
{
    uint32_t start = 0;
    for (unsigned before = 0; section != SECTION_NONE && before < section; before++)
        start += object->sections[before].size;
    return start;
}

void image_move_field(uint8_t *bytes, const Relocation *relocation, uint32_t distance)
{
    uint8_t *field = bytes + relocation->offset;
    unsigned size = relocation_size(relocation);
    uint32_t value = relocation->addend + distance;
    if (relocation->flags & RELOCATION_SWAPPED)
        value = swap_words(value);
    else if (relocation->flags & RELOCATION_BITMAP)
        value = value >> 3 << BITMAP_POINTER_SHIFT |
                ((uint32_t)big_endian_read(field, 4) & BITMAP_LINK_MASK);
    big_endian_write(field, value, size);
}

static Bytes raw_write(Arena *arena, const Object *object)
{
    const ObjectSection *text = &object->sections[SECTION_TEXT];
    if (!object->sections[SECTION_DATA].size && !text->relocations.count)
        return (Bytes){text->bytes, text->size, text->size};
    Bytes out = {0};
    VEC_RESERVE(arena, out, image_section_start(object, SECTION_BSS));
    for (unsigned id = SECTION_TEXT; id < SECTION_BSS; id++) {
        const ObjectSection *section = &object->sections[id];
        uint32_t start = out.count;
        bytes_append(arena, &out, section->bytes, section->size);
        VEC_EACH(const Relocation, relocation, section->relocations) {
            /* rmac leaves the base out of a word. */
            uint32_t base = relocation->flags & RELOCATION_WORD ? 0 : object->base;
            image_move_field(out.at + start, relocation,
                             base + image_section_start(object, relocation->target));
        }
    }
    return out;
}

Bytes object_write(Arena *arena, const Object *object, ObjectFormat format)
{
    if (format == FORMAT_RAW)
        return raw_write(arena, object);
    return format == FORMAT_ELF ? elf_write(arena, object) : bsd_write(arena, object);
}
