#include "sim/blitter.h"

enum { PHRASE_BITS = 64, CLIP_MASK = 0x7FFF, READS_AS_ONE = 1 };
enum { SMALL_COUNT = 0x0003001F, ONE_BY_ONE = 0x00010001 };

static uint64_t ones(unsigned bits)
{
    return UINT64_MAX >> (PHRASE_BITS - bits);
}

/* Pixels are big-endian: the leftmost is in a byte's highest bits. */
static uint64_t read_bits(const Memory *memory, uint32_t at, unsigned bits)
{
    uint64_t bytes = memory_read(memory, unmirrored(at / 8), (bits + 7) / 8);
    return bits < 8 ? bytes >> (8 - bits - at % 8) & ones(bits) : bytes;
}

static void write_bits(Memory *memory, uint32_t at, unsigned bits, uint64_t value, unsigned marks)
{
    uint32_t address = unmirrored(at / 8);
    if (bits < 8) {
        unsigned shift = 8 - bits - at % 8;
        value = (memory_read(memory, address, 1) & ~(ones(bits) << shift)) | (value & ones(bits))
                                                                                 << shift;
    }
    memory_write(memory, address, (bits + 7) / 8, value, marks);
}

/* A data register's pixel for that place. In pixel mode it is always the rightmost. */
static uint64_t register_bits(const Blitter *blitter, BlitRegister index, uint32_t at,
                              unsigned bits)
{
    uint64_t phrase = (uint64_t)blitter->registers[index + 1] << 32 | blitter->registers[index];
    bool phrases = blit_destination(&blitter->latest)->phrases;
    return phrase >> (phrases ? PHRASE_BITS - bits - at % PHRASE_BITS : 0) & ones(bits);
}

static uint64_t logic_function(unsigned minterms, uint64_t source, uint64_t destination)
{
    return (minterms & 1 ? ~source & ~destination : 0) |
           (minterms & 2 ? ~source & destination : 0) | (minterms & 4 ? source & ~destination : 0) |
           (minterms & 8 ? source & destination : 0);
}

/* One pixel, or a whole phrase of them; `from` and `to` are in bits. */
static void draw_bits(const Blitter *blitter, Memory *memory, uint32_t from, uint32_t to,
                      unsigned bits)
{
    uint32_t command = blitter->latest.command;
    uint64_t pattern = register_bits(blitter, BLIT_PATTERN, to, bits);
    uint64_t source = command & BLIT_SRCEN ? read_bits(memory, from, bits)
                                           : register_bits(blitter, BLIT_SOURCE_DATA, to, bits);
    uint64_t destination = command & BLIT_DSTEN
                               ? read_bits(memory, to, bits)
                               : register_bits(blitter, BLIT_DESTINATION_DATA, to, bits);
    uint64_t value = command & BLIT_PATDSEL
                         ? pattern
                         : logic_function(command >> BLIT_LFU_SHIFT, source, destination);
    if (command & BLIT_DCOMPEN && pattern == (command & BLIT_CMPDST ? destination : source)) {
        if (!(command & BLIT_BKGWREN) && !blit_destination(&blitter->latest)->phrases)
            return;
        value = destination;
    }
    unsigned marks = command & BLIT_SRCEN ? memory_marks(memory, from / 8, (bits + 7) / 8) : 0;
    write_bits(memory, to, bits, value, marks & MARKS_OF_VALUE);
}

static bool is_clipped(const Blitter *blitter, const BlitUnit *unit)
{
    uint32_t command = blitter->latest.command, clip = blitter->registers[BLIT_A1_CLIP];
    BlitPoint a1 = command & BLIT_DSTA2 ? unit->from : unit->to;
    return command & BLIT_CLIP_A1 &&
           (a1.x >> 16 >= (clip & CLIP_MASK) || a1.y >> 16 >= (clip >> 16 & CLIP_MASK));
}

static void draw_unit(const Blitter *blitter, Memory *memory, BlitUnit unit)
{
    const Blit *blit = &blitter->latest;
    const BlitWindow *to = blit_destination(blit), *from = blit_source(blit);
    unsigned bits = 1U << to->depth;
    uint32_t starts = blit_bit_address(to, unit.to) |
                      (blit->command & BLIT_SRCEN ? blit_bit_address(from, unit.from) : 0);
    if (unit.pixels * bits == PHRASE_BITS && starts % PHRASE_BITS == 0 &&
        !(blit->command & (BLIT_CLIP_A1 | BLIT_DCOMPEN))) {
        bits = PHRASE_BITS;
        unit.pixels = 1;
    }
    for (; unit.pixels; unit.pixels--, unit.from.x += BLIT_PIXEL, unit.to.x += BLIT_PIXEL)
        if (!is_clipped(blitter, &unit))
            draw_bits(blitter, memory, blit_bit_address(from, unit.from),
                      blit_bit_address(to, unit.to), bits);
}

static bool can_draw(const Blit *blit)
{
    const BlitWindow *to = blit_destination(blit), *from = blit_source(blit);
    if (blit->command & (BLIT_GOURD | BLIT_SRCSHADE | BLIT_ADDDSEL | BLIT_ZMODE | BLIT_BCOMPEN))
        return false;
    return !(blit->command & BLIT_SRCEN) ||
           (from->depth == to->depth && from->phrases >= to->phrases);
}

/* A bound on the work of drawing it: its units, with pixels smaller than a byte counted as bytes.
 */
static uint64_t work_of(const Blit *blit)
{
    enum { BYTE_DEPTH = 3 };
    const BlitWindow *to = blit_destination(blit);
    uint32_t each = PHRASE_BITS >> (to->depth > BYTE_DEPTH ? to->depth : BYTE_DEPTH);
    return (uint64_t)blit->lines * ((blit->width - 1) / (to->phrases ? each : 1) + 1);
}

static uint32_t whole_parts(BlitPoint point)
{
    return (point.y & 0xFFFF0000) | point.x >> 16;
}

/* In a random trial, a blit from registers that nobody set is not drawn: it could write anywhere,
 * the code included. */
static void run_blit(Blitter *blitter, Memory *memory)
{
    Blit blit = blitter->latest;
    bool fits = blitter->walked = work_of(&blit) <= blitter->units;
    bool draws = fits && !(memory->seed && blitter->made_up) && can_draw(&blit);
    blitter->blits++;
    blitter->undrawn += !draws;
    if (!fits)
        return;
    blitter->units -= work_of(&blit);
    for (BlitUnit unit; blit_next(&blit, &unit);)
        if (draws)
            draw_unit(blitter, memory, unit);
    BlitPoint a1 = blit.windows[0].at;
    blitter->registers[BLIT_A1_PIXEL] = whole_parts(a1);
    blitter->registers[BLIT_A1_FPIXEL] = a1.y << 16 | (a1.x & 0xFFFF);
    blitter->registers[BLIT_A2_PIXEL] = whole_parts(blit.windows[1].at);
}

bool blitter_write(Blitter *blitter, Memory *memory, unsigned index, uint32_t value, unsigned marks)
{
    if (index >= BLIT_REGISTER_COUNT)
        return false;
    blitter->registers[index] = value;
    blitter->made_up &= ~((uint64_t)1 << index);
    blitter->made_up |= (uint64_t)((marks & MARKS_MADE_UP) != 0) << index;
    blitter->counted |= index == BLIT_COUNT;
    if (index != BLIT_COMMAND || value & BLIT_NOGO)
        return false;
    if (memory->seed && blitter->made_up >> BLIT_COUNT & 1) /* it would outlast a trial */
        blitter->registers[BLIT_COUNT] =
            (blitter->registers[BLIT_COUNT] & SMALL_COUNT) | ONE_BY_ONE;
    uint32_t count = blitter->registers[BLIT_COUNT];
    if ((!blitter->counted || blitter->made_up >> BLIT_COUNT & 1) &&
        (!(count >> 16) || !(count & 0xFFFF))) {
        blitter->skipped++;
        return false;
    }
    blit_start(&blitter->latest, blitter->registers);
    run_blit(blitter, memory);
    return true;
}

/* The pointers are read at other addresses than they are written (the manual's bug 10). */
uint32_t blitter_read(const Blitter *blitter, unsigned index)
{
    switch (index) {
    case BLIT_A1_FLAGS:
        return blitter->registers[BLIT_A1_PIXEL];
    case BLIT_A1_FPIXEL:
        return blitter->registers[BLIT_A1_FPIXEL];
    case BLIT_A2_MASK:
        return blitter->registers[BLIT_A2_PIXEL];
    default:
        return READS_AS_ONE;
    }
}

bool blitter_wrote(const Blitter *blitter, uint32_t address, uint32_t size)
{
    Blit blit = blitter->latest;
    const BlitWindow *to = blit_destination(&blit);
    BlitUnit unit;
    while (blitter->walked && blit_next(&blit, &unit)) {
        uint32_t first = unmirrored(blit_bit_address(to, unit.to) / 8);
        uint32_t bytes = ((unit.pixels << to->depth) + 7) / 8;
        if (first < address + size && address < first + bytes && !is_clipped(blitter, &unit))
            return true;
    }
    return false;
}
