/* The blitter as a program sees it: its registers, and the data that it moves.
 *
 * A blit's pixels are all written as it starts; sim/arbiter.h gives it its time. Copies, fills,
 * logic functions, clipping and the data comparator are drawn. Shading, adding, the bit comparator
 * and Z are not: such a blit leaves memory as it is. */
#ifndef JAGAS_SIM_BLITTER_H
#define JAGAS_SIM_BLITTER_H

#include "sim/memory.h"
#include "timing/blit.h"

typedef struct Blitter {
    uint32_t registers[BLIT_REGISTER_COUNT];
    uint64_t made_up; /* a bit for each that was last written with a value of MARKS_MADE_UP */
    bool counted;     /* B_COUNT has been written */
    Blit latest;      /* as it started */
    bool walked;      /* it was within `units` */
    uint64_t blits, undrawn;
    uint64_t skipped; /* commands whose count nobody gave: as 0 it would mean 65536 */
    uint64_t units;   /* how many more may be walked, which bounds the work of a run */
} Blitter;

/* Returns whether that starts a blit. */
bool blitter_write(Blitter *blitter, Memory *memory, unsigned index, uint32_t value,
                   unsigned marks);
/* Any register but the status. */
uint32_t blitter_read(const Blitter *blitter, unsigned index);

/* Whether the latest blit writes one of those bytes. */
bool blitter_wrote(const Blitter *blitter, uint32_t address, uint32_t size);

/* The place that a write to that address reaches. */
static inline uint32_t unmirrored(uint32_t address)
{
    return address >= TOM_START + WIDE_MIRROR && address < JERRY_START ? address - WIDE_MIRROR
                                                                       : address;
}

#endif
