/* What an assembly leaves for the linker, and the writers of the three output formats. */
#ifndef JAGAS_OBJECT_OBJECT_H
#define JAGAS_OBJECT_OBJECT_H

#include <stdbool.h>

#include "base/bytes.h"

typedef enum { FORMAT_BSD, FORMAT_ELF, FORMAT_RAW } ObjectFormat;

typedef enum {
    SECTION_TEXT,
    SECTION_DATA,
    SECTION_BSS,
    SECTION_COUNT,
    SECTION_NONE = SECTION_COUNT, /* of a value: absolute, or external */
} SectionId;

enum {
    RELOCATION_WORD = 1 << 0,        /* a long, without this or RELOCATION_BYTE */
    RELOCATION_PC_RELATIVE = 1 << 1, /* always external */
    RELOCATION_SWAPPED = 1 << 2,     /* the low word comes first, as in a movei */
    RELOCATION_BITMAP = 1 << 3,      /* the data pointer of the bitmap object that starts here */
    RELOCATION_BYTE = 1 << 4,        /* in ELF only */
};

/* A bitmap object holds its data pointer, in phrases, above this many bits of its first long. */
enum { BITMAP_POINTER_SHIFT = 11, BITMAP_LINK_MASK = (1 << BITMAP_POINTER_SHIFT) - 1 };

/* The field at `offset` is to get `addend` plus the address of section `target`, or of `symbol`.
 * Until then it holds as much of the addend as fits. */
typedef struct Relocation {
    uint32_t offset;
    uint32_t addend;
    uint32_t symbol; /* index in Object.symbols, when target is SECTION_NONE */
    uint8_t target;  /* SectionId */
    uint8_t flags;
} Relocation;

static inline unsigned relocation_size(const Relocation *relocation)
{
    return relocation->flags & RELOCATION_BYTE ? 1 : relocation->flags & RELOCATION_WORD ? 2 : 4;
}

typedef struct ObjectSection {
    uint8_t *bytes; /* NULL for bss */
    uint32_t size;
    uint32_t alignment;
    VEC(Relocation) relocations;
} ObjectSection;

typedef enum {
    SYMBOL_DEFINED,
    SYMBOL_OFFSET, /* a label under .abs or .offset */
    SYMBOL_EXTERNAL,
    SYMBOL_COMMON, /* the value is its size */
    SYMBOL_DEBUG,  /* a record of -g */
} ObjectSymbolKind;

typedef struct ObjectSymbol {
    const char *name; /* NULL for a line record */
    uint32_t value;   /* counted from the start of its section, if it has one */
    uint8_t kind;     /* ObjectSymbolKind */
    uint8_t section;  /* SectionId */
    bool global;
    uint8_t debug_type; /* SYMBOL_DEBUG: the type of the stab, and its line */
    uint16_t debug_line;
} ObjectSymbol;

typedef struct Object {
    ObjectSection sections[SECTION_COUNT];
    VEC(ObjectSymbol) symbols;
    uint32_t base; /* raw output: the address of its first byte */
} Object;

/* The contents of the output file, which may share memory with the object. */
Bytes object_write(Arena *arena, const Object *object, ObjectFormat format);

#endif
