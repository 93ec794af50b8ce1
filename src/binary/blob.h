/* Bare GPU or DSP code, found within a file. */
#ifndef JAGAS_BINARY_BLOB_H
#define JAGAS_BINARY_BLOB_H

#include "base/bytes.h"
#include "isa/chip.h"

enum { MAX_BLOB_BYTES = 128 * 1024 };

/* What the user says of the file. */
typedef struct BlobRequest {
    bool has_address, has_length; /* else a header gives them; the length may be the file's */
    uint32_t address, offset, length;
    Chip chip; /* of code outside both local RAMs */
} BlobRequest;

typedef struct Blob {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t address; /* even */
    uint32_t offset;  /* in the file, past any header */
    Chip chip;
} Blob;

/* Returns NULL, or what is wrong with the file. */
const char *blob_find(Arena *arena, const uint8_t *file, size_t size, const BlobRequest *request,
                      Blob *blob);

static inline bool blob_holds(const Blob *blob, uint32_t address)
{
    return address - blob->address < blob->size;
}

/* A word is named by its index in the blob. */
static inline uint32_t blob_address(const Blob *blob, uint32_t word)
{
    return blob->address + 2 * word;
}

/* The number of so many bytes that begins at a word. */
static inline uint32_t blob_read(const Blob *blob, uint32_t word, unsigned size)
{
    return (uint32_t)big_endian_read(blob->bytes + 2 * word, size);
}

#endif
