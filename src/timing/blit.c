#include "timing/blit.h"

#include "base/bits.h"

/* A1_FLAGS and A2_FLAGS. */
enum {
    FLAGS_MASK_A2 = 1 << 15,
    FLAGS_X_ADD_SHIFT = 16,
    FLAGS_Y_ADD = 1 << 18,
    FLAGS_X_BACK = 1 << 19,
    FLAGS_Y_BACK = 1 << 20,
};

enum { ADD_PHRASE, ADD_PIXEL, ADD_ZERO, ADD_INCREMENT };
enum { PHRASE_BYTES = 8, PHRASE_BITS = 64, DEEPEST = 5, Y_MASK = 0xFFF, MOST_COUNT = 1 << 16 };

/* Registers hold Y in the high word, and X in the low. */
static BlitPoint point_of(uint32_t whole, uint32_t fraction)
{
    return (BlitPoint){whole << 16 | (fraction & 0xFFFF), (whole & 0xFFFF0000) | fraction >> 16};
}

static BlitWindow window_of(uint32_t base, uint32_t flags, BlitPoint increment)
{
    static const uint8_t pitches[] = {1, 2, 4, 3};
    unsigned depth = flags >> 3 & 7, x_add = flags >> FLAGS_X_ADD_SHIFT & 3;
    BlitWindow window = {.base = base & ADDRESS_MASK & ~7U,
                         .width = (4 + (flags >> 9 & 3)) << (flags >> 11 & 15) >> 2,
                         .depth = (uint8_t)(depth < DEEPEST ? depth : DEEPEST),
                         .pitch = (uint8_t)(PHRASE_BYTES * pitches[flags & 3]),
                         .z_offset = (uint8_t)(PHRASE_BYTES * (flags >> 6 & 7)),
                         .phrases = x_add == ADD_PHRASE,
                         .mask = {UINT32_MAX, UINT32_MAX}};
    if (x_add == ADD_PIXEL)
        window.add.x = flags & FLAGS_X_BACK ? 0U - BLIT_PIXEL : BLIT_PIXEL;
    if (flags & FLAGS_Y_ADD)
        window.add.y = flags & FLAGS_Y_BACK ? 0U - BLIT_PIXEL : BLIT_PIXEL;
    if (x_add == ADD_INCREMENT)
        window.add = increment;
    return window;
}

void blit_start(Blit *blit, const uint32_t registers[BLIT_REGISTER_COUNT])
{
    const uint32_t *r = registers;
    uint32_t command = r[BLIT_COMMAND], width = r[BLIT_COUNT] & 0xFFFF, lines = r[BLIT_COUNT] >> 16;
    BlitWindow a1 =
        window_of(r[BLIT_A1_BASE], r[BLIT_A1_FLAGS], point_of(r[BLIT_A1_INC], r[BLIT_A1_FINC]));
    BlitWindow a2 = window_of(r[BLIT_A2_BASE], r[BLIT_A2_FLAGS], (BlitPoint){0, 0});
    a1.at = point_of(r[BLIT_A1_PIXEL], r[BLIT_A1_FPIXEL]);
    a1.step = point_of(command & BLIT_UPDA1 ? r[BLIT_A1_STEP] : 0,
                       command & BLIT_UPDA1F ? r[BLIT_A1_FSTEP] : 0);
    a2.at = point_of(r[BLIT_A2_PIXEL], 0);
    a2.step = point_of(command & BLIT_UPDA2 ? r[BLIT_A2_STEP] : 0, 0);
    if (r[BLIT_A2_FLAGS] & FLAGS_MASK_A2)
        a2.mask = point_of(r[BLIT_A2_MASK], 0);
    *blit = (Blit){.command = command,
                   .windows = {a1, a2},
                   .width = width ? width : MOST_COUNT,
                   .lines = lines ? lines : MOST_COUNT};
}

static uint32_t pixels_to_next_phrase(const BlitWindow *window)
{
    uint32_t each = PHRASE_BITS >> window->depth;
    return each - (window->at.x >> 16 & (each - 1));
}

static void move_on(BlitWindow *window)
{
    window->at.x += window->phrases ? pixels_to_next_phrase(window) << 16 : window->add.x;
    window->at.y += window->add.y;
}

/* With SRCENX the source is read a unit ahead. Phrases are aligned to the destination's, which the
 * chip does only if SRCENX is set as the alignment requires. */
bool blit_next(Blit *blit, BlitUnit *unit)
{
    if (blit->column == blit->width) {
        if (blit->line + 1 == blit->lines)
            return false;
        blit->line++;
        blit->column = 0;
        for (BlitWindow *window = blit->windows; window < blit->windows + 2; window++)
            window->at = (BlitPoint){window->at.x + window->step.x, window->at.y + window->step.y};
    }
    bool swapped = blit->command & BLIT_DSTA2;
    BlitWindow *to = &blit->windows[swapped], *from = &blit->windows[!swapped];
    if (!blit->column) {
        blit->from = from->at;
        if (blit->command & BLIT_SRCENX)
            move_on(from);
    }
    uint32_t pixels = to->phrases ? pixels_to_next_phrase(to) : 1;
    uint32_t left = blit->width - blit->column;
    *unit = (BlitUnit){blit->from, to->at, pixels < left ? pixels : left, !blit->column};
    blit->column += unit->pixels;

    BlitPoint read = from->at;
    move_on(to);
    if (blit->command & BLIT_SRCEN)
        move_on(from);
    if (to->phrases && from->phrases)
        blit->from.x += unit->pixels << 16;
    else
        blit->from = blit->command & BLIT_SRCENX ? read : from->at;
    return true;
}

uint32_t blit_bit_address(const BlitWindow *window, BlitPoint point)
{
    uint32_t x = (point.x & window->mask.x) >> 16, y = (point.y & window->mask.y) >> 16 & Y_MASK;
    uint32_t bits = (y * window->width + x) << window->depth;
    return ((window->base + bits / PHRASE_BITS * window->pitch) & ADDRESS_MASK) * 8 +
           bits % PHRASE_BITS;
}

static void add_step(BlitTimer *timer, bool wanted, uint16_t page, unsigned cycles)
{
    if (wanted)
        timer->steps[timer->count++] = (BlitStep){page, (uint16_t)cycles};
}

static void add_read(BlitTimer *timer, bool wanted, uint32_t address, unsigned width)
{
    if (wanted)
        add_step(timer, true, bus_page(address), bus_transfer(CHIP_GPU, address, width, false));
}

static void add_write(BlitTimer *timer, uint32_t address, unsigned width)
{
    unsigned cycles = bus_transfer(CHIP_GPU, address, width, true);
    bool wide = address >= TOM_START + WIDE_MIRROR && address < JERRY_START;
    add_step(timer, true, bus_page(address),
             wide || cycles < BLIT_LEAST_WRITE ? BLIT_LEAST_WRITE : cycles);
}

static unsigned unit_bytes(const BlitWindow *window)
{
    return window->phrases ? PHRASE_BYTES : ((1U << window->depth) + 7) / 8;
}

static void plan_unit(BlitTimer *timer, const BlitUnit *unit)
{
    const BlitWindow *to = blit_destination(&timer->blit), *from = blit_source(&timer->blit);
    uint32_t command = timer->blit.command, written = blit_bit_address(to, unit->to) / 8;
    timer->count = timer->next = 0;
    if (command & BLIT_SRCEN) {
        uint32_t read = blit_bit_address(from, unit->from) / 8;
        for (int n = unit->starts_line && command & BLIT_SRCENX ? 2 : 1; n > 0; n--) {
            add_read(timer, true, read, unit_bytes(from));
            add_read(timer, command & BLIT_SRCENZ, read + from->z_offset, unit_bytes(from));
        }
    }
    add_read(timer, command & BLIT_DSTEN, written, unit_bytes(to));
    add_read(timer, command & BLIT_DSTENZ, written + to->z_offset, unit_bytes(to));
    add_step(timer, timer->count, NO_PAGE, BLIT_TURN);
    add_step(timer,
             command & BLIT_SRCSHADE || (!to->phrases && command & (BLIT_DCOMPEN | BLIT_ZMODE)),
             NO_PAGE, BLIT_DECIDE);
    add_write(timer, written, unit_bytes(to));
    if (command & BLIT_DSTWRZ)
        add_write(timer, written + to->z_offset, unit_bytes(to));
}

/* The cycles of the pointer updates. They overlap with the opening of a DRAM page. */
static unsigned cycles_between_lines(uint32_t command)
{
    unsigned updates = bits_count(command & (BLIT_UPDA1 | BLIT_UPDA1F | BLIT_UPDA2));
    return BLIT_POINTER_UPDATE * (updates ? updates : 1);
}

unsigned blit_timer_step(BlitTimer *timer, uint16_t *open_page)
{
    unsigned pause = 0;
    if (timer->next == timer->count) {
        BlitUnit unit;
        if (!blit_next(&timer->blit, &unit))
            return 0;
        plan_unit(timer, &unit);
        if (unit.starts_line && timer->blit.line)
            pause = cycles_between_lines(timer->blit.command);
    }
    BlitStep step = timer->steps[timer->next++];
    unsigned opening = bus_open_page(open_page, step.page);
    return step.cycles + (opening ? opening : pause);
}

uint64_t blit_estimate(const uint32_t registers[BLIT_REGISTER_COUNT], uint64_t known)
{
    enum { MOST_STEPS = 1 << 14 }; /* a longer blit is scaled from its start */
    uint32_t values[BLIT_REGISTER_COUNT] = {[BLIT_A2_BASE] = MAIN_RAM_END / 2};
    for (unsigned i = 0; i < BLIT_REGISTER_COUNT; i++)
        values[i] = known >> i & 1 ? registers[i] : values[i];
    uint32_t command = values[BLIT_COMMAND], needed = 1 << BLIT_COMMAND | 1 << BLIT_COUNT;
    needed |= command & BLIT_SRCEN || !(command & BLIT_DSTA2) ? 1 << BLIT_A1_FLAGS : 0;
    needed |= command & (BLIT_SRCEN | BLIT_DSTA2) ? 1 << BLIT_A2_FLAGS : 0;
    if (needed & ~known)
        return 0;

    BlitTimer timer = {0};
    const Blit *blit = &timer.blit;
    blit_start(&timer.blit, values);
    uint16_t page = NO_PAGE;
    uint64_t cycles = 0;
    for (unsigned steps = 0, step = 1; step && (steps < MOST_STEPS || timer.next < timer.count);
         steps++)
        cycles += step = blit_timer_step(&timer, &page);
    uint64_t done = (uint64_t)blit->line * blit->width + blit->column;
    return BLIT_TAKES_BUS + BLIT_START + cycles * blit->width * blit->lines / done;
}
