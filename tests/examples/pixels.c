/* The examples that write images to main RAM. */
#include "examples/cases.h"

#include <string.h>

enum { TARGET = 0x180000 };

static void fill_randomly(Job *job, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)job_random(job, 0, UINT8_MAX);
}

/* Changes `amount` per cent of the longs, in runs of up to 16, as moving sprites do. */
static void touch(Job *job, uint32_t *map, int32_t longs)
{
    for (int32_t left = longs * job->amount / 100; left > 0;) {
        int32_t at = job_random(job, 0, longs - 1);
        for (int32_t run = job_random(job, 1, 16); run && left && at < longs; run--, at++) {
            left -= !(map[at / 32] >> at % 32 & 1);
            map[at / 32] |= 1U << at % 32;
        }
    }
}

void check_delta_blit(Job *job)
{
    enum { LONGS = 4096 };
    uint32_t map[LONGS / 32] = {0}, frame[LONGS], screen[LONGS];
    touch(job, map, LONGS);
    /* The two differ everywhere, so that copying too much shows as well. */
    fill_randomly(job, frame, sizeof frame);
    fill_randomly(job, screen, sizeof screen);
    job_load_longs(job, GPU_DATA, map, sizeof map);
    job_load_longs(job, MAIN_RAM, frame, sizeof frame);
    job_load_longs(job, TARGET, screen, sizeof screen);
    job_run(job, "", TARGET, sizeof screen);

    bool full = strstr(job->options, "-dFULL");
    for (int i = 0; i < LONGS; i++)
        if (full || map[i / 32] >> i % 32 & 1)
            screen[i] = frame[i];
    job_expect_longs(job, TARGET, screen, sizeof screen);
}

void check_scale_buffer(Job *job)
{
    enum { WIDTH = 128, HEIGHT = 32 };
    uint8_t image[HEIGHT][WIDTH], half[HEIGHT / 2][WIDTH / 2];
    fill_randomly(job, image, sizeof image);
    for (int y = 0; y < HEIGHT; y += 2)
        for (int x = 0; x < WIDTH; x += 2)
            half[y / 2][x / 2] =
                (uint8_t)((image[y][x] + image[y][x + 1] + image[y + 1][x] + image[y + 1][x + 1]) /
                          4);
    job_load_bytes(job, MAIN_RAM, image, sizeof image);
    job_run(job, "", TARGET, sizeof half);
    assert_memory_equal(job->dump, half, sizeof half);
}

void check_fragments(Job *job)
{
    enum { WIDTH = 128, COUNT = 32 };
    struct {
        int32_t first, last;
        uint32_t colour;
    } lines[COUNT] = {
        {0, WIDTH - 1, 0}, {0, 0, 0}, {5, 6, 0}, {7, 8, 0}, {WIDTH - 1, WIDTH - 1, 0}};
    enum { CHOSEN = 5 };
    uint8_t screen[COUNT][WIDTH];
    fill_randomly(job, screen, sizeof screen);
    job_load_bytes(job, MAIN_RAM, screen, sizeof screen);
    for (int y = 0; y < COUNT; y++) {
        if (y >= CHOSEN) {
            lines[y].first = job_random(job, 0, WIDTH - 1);
            lines[y].last = job_random(job, lines[y].first, WIDTH - 1);
        }
        uint8_t colour = (uint8_t)job_random(job, 0, UINT8_MAX);
        lines[y].colour = colour * 0x01010101U;
        for (int32_t x = lines[y].first; x <= lines[y].last; x++)
            screen[y][x] = colour;
    }
    job_load_longs(job, GPU_DATA, lines, sizeof lines);
    job_run(job, "", MAIN_RAM, sizeof screen);
    assert_memory_equal(job->dump, screen, sizeof screen);
}
