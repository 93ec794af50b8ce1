#include "base/bytes.h"

#include <stdio.h>
#include <string.h>

void bytes_append(Arena *arena, Bytes *bytes, const void *more, size_t size)
{
    if (!size)
        return;
    VEC_RESERVE(arena, *bytes, bytes->count + (uint32_t)size);
    memcpy(bytes->at + bytes->count, more, size);
    bytes->count += (uint32_t)size;
}

void bytes_printf(Arena *arena, Bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    VEC_RESERVE(arena, *bytes, bytes->count + (uint32_t)length + 1);
    va_start(arguments, format);
    vsnprintf((char *)bytes->at + bytes->count, (size_t)length + 1, format, arguments);
    va_end(arguments);
    bytes->count += (uint32_t)length;
}

void bytes_append_number(Arena *arena, Bytes *bytes, uint64_t number, unsigned size)
{
    VEC_RESERVE(arena, *bytes, bytes->count + size);
    big_endian_write(bytes->at + bytes->count, number, size);
    bytes->count += size;
}

void bytes_align(Arena *arena, Bytes *bytes, uint32_t alignment)
{
    while (bytes->count % alignment)
        VEC_PUSH(arena, *bytes, 0);
}
