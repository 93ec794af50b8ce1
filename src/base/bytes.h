/* A growing run of bytes, and big-endian numbers within one. */
#ifndef JAGAS_BASE_BYTES_H
#define JAGAS_BASE_BYTES_H

#include "base/arena.h"

typedef VEC(uint8_t) Bytes;

void bytes_append(Arena *arena, Bytes *bytes, const void *more, size_t size);
void bytes_printf(Arena *arena, Bytes *bytes, const char *format, ...) PRINTF_LIKE(3, 4);
/* Appends the low `size` bytes of the number. */
void bytes_append_number(Arena *arena, Bytes *bytes, uint64_t number, unsigned size);
/* Appends zeros up to a multiple of `alignment`. */
void bytes_align(Arena *arena, Bytes *bytes, uint32_t alignment);

static inline uint64_t big_endian_read(const uint8_t *at, unsigned size)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < size; i++)
        number = number << 8 | at[i];
    return number;
}

static inline void big_endian_write(uint8_t *at, uint64_t number, unsigned size)
{
    for (; size; number >>= 8)
        at[--size] = (uint8_t)number;
}

static inline uint32_t swap_words(uint32_t number)
{
    return number << 16 | number >> 16;
}

#endif
