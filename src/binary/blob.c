/* Two headers are known. lyxass writes "BS94", the address and the length; GASM's LTXCONV writes
 * only the two longs, so they count as a header only where both make sense. */
#include "binary/blob.h"

#include <string.h>

typedef struct Header {
    uint32_t size; /* 0 for none */
    uint32_t address, length;
} Header;

static Header header_at(const uint8_t *longs, uint32_t size)
{
    return (Header){size, (uint32_t)big_endian_read(longs, 4),
                    (uint32_t)big_endian_read(longs + 4, 4)};
}

static Header find_header(const uint8_t *bytes, size_t size, const BlobRequest *request)
{
    enum { MAGIC = 4, LONGS = 8 };
    if (size >= MAGIC + LONGS && memcmp(bytes, "BS94", MAGIC) == 0)
        return header_at(bytes + MAGIC, MAGIC + LONGS);
    if (size < LONGS)
        return (Header){0};
    Header header = header_at(bytes, LONGS);
    bool fills_file = header.length == size - LONGS;
    bool believable =
        request->has_address
            ? header.address == request->address && header.length &&
                  (fills_file || (chip_in_either_ram(header.address) && header.length < size))
            : fills_file || chip_in_either_ram(header.address);
    return believable ? header : (Header){0};
}

const char *blob_find(Arena *arena, const uint8_t *file, size_t size, const BlobRequest *request,
                      Blob *blob)
{
    if (!size)
        return "it is empty";
    if (request->offset >= size)
        return arena_printf(arena, "the offset is past its %u bytes", (unsigned)size);
    Header header = find_header(file + request->offset, size - request->offset, request);
    if (!header.size && !request->has_address)
        return "it has no BS94 or GASM header, so give the address: --binary=ADDRESS";

    uint32_t offset = request->offset + header.size, rest = (uint32_t)(size - offset);
    uint32_t address = request->has_address ? request->address : header.address;
    uint32_t length = request->has_length ? request->length : header.size ? header.length : rest;
    if (length > rest)
        return arena_printf(arena, "%s is %u bytes, but only %u follow",
                            request->has_length ? "the length" : "the length in its header", length,
                            rest);
    if (!length)
        return "it has no code";
    if (length > MAX_BLOB_BYTES)
        return arena_printf(arena,
                            "%u bytes are more than the limit of %d; give the code's place: "
                            "--binary=ADDRESS,OFFSET,LENGTH",
                            length, MAX_BLOB_BYTES);
    if (address % 2 || address > ADDRESS_MASK + 1 - length)
        return arena_printf(arena, "its %u bytes cannot run at $%X", length, address);

    Chip chip = chip_in_ram(CHIP_DSP, address)   ? CHIP_DSP
                : chip_in_ram(CHIP_GPU, address) ? CHIP_GPU
                                                 : request->chip;
    *blob = (Blob){file + offset, length, address, offset, chip};
    return NULL;
}
