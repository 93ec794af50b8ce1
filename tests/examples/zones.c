/* Reads the list that zones.s builds as the object processor does, line by line, and expects each
 * line to show the rows of the sprites that cover it. */
#include "examples/cases.h"

enum { LINES = 256, COUNT = 48, LIST_BYTES = 4096 };
enum { OBJECT_BITMAP = 0, OBJECT_BRANCH = 3, OBJECT_STOP = 4 };
enum { WHEN_EQUAL = 0, WHEN_BELOW = 2, ANY_LINE = 0x7FF };

typedef struct Sprite {
    uint32_t top, height, pixels, pitch, second[2];
} Sprite;

static uint32_t field(uint64_t phrase, unsigned first, unsigned last)
{
    return (uint32_t)(phrase >> first & ((1ULL << (last - first + 1)) - 1));
}

static bool covers(uint32_t top, uint32_t height, uint32_t line)
{
    return top <= line && line < top + height;
}

static bool is_taken(uint64_t branch, uint32_t half_line)
{
    uint32_t y = field(branch, 3, 13);
    if (field(branch, 14, 16) == WHEN_BELOW)
        return half_line > y;
    assert_int_equal(field(branch, 14, 16), WHEN_EQUAL);
    return y == half_line || y == ANY_LINE;
}

static const Sprite *next_on_line(const Sprite *sprite, const Sprite *end, uint32_t line)
{
    while (sprite < end && !covers(sprite->top, sprite->height, line))
        sprite++;
    return sprite;
}

/* The processor steps an object's data by a row for each line that it draws, from `since`. */
static void expect_row(const Job *job, uint32_t at, const Sprite *sprite, uint32_t line,
                       uint32_t since)
{
    uint64_t phrase = job_read(job, at, 8);
    assert_int_equal(at % 16, 0);
    assert_true(field(phrase, 3, 13) / 2 >= since);
    assert_int_equal(field(phrase, 43, 63) * 8 + (line - field(phrase, 3, 13) / 2) * sprite->pitch,
                     sprite->pixels + (line - sprite->top) * sprite->pitch);
    job_expect_longs(job, at + 8, sprite->second, sizeof sprite->second);
}

/* Returns how many phrases the objects on its way hold. */
static uint32_t draw_line(const Job *job, const Sprite *sprites, uint32_t line)
{
    const Sprite *end = sprites + COUNT, *sprite = next_on_line(sprites, end, line);
    uint32_t zone_top = line - line % (LINES / (uint32_t)job->amount);
    uint32_t phrases = 1;
    for (uint32_t at = MAIN_RAM;; phrases++) {
        assert_true(phrases < LIST_BYTES / 8);
        uint64_t phrase = job_read(job, at, 8);
        uint32_t link = field(phrase, 24, 42) * 8;
        if (field(phrase, 0, 2) == OBJECT_STOP)
            break;
        if (field(phrase, 0, 2) == OBJECT_BRANCH) {
            at = is_taken(phrase, 2 * line) ? link : at + 8;
            continue;
        }
        assert_int_equal(field(phrase, 0, 2), OBJECT_BITMAP);
        if (covers(field(phrase, 3, 13) / 2, field(phrase, 14, 23), line)) {
            assert_true(sprite < end);
            expect_row(job, at, sprite, line, zone_top);
            sprite = next_on_line(sprite + 1, end, line);
        }
        phrases++;
        at = link;
    }
    assert_ptr_equal(sprite, end);
    return phrases;
}

/* `amount` is the number of zones. */
void check_zones(Job *job)
{
    Sprite sprites[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        Sprite *sprite = &sprites[i];
        sprite->top = (uint32_t)job_random(job, 0, LINES - 1);
        sprite->height = (uint32_t)job_random(job, 8, 32);
        sprite->pitch = 8 * (uint32_t)job_random(job, 1, 8);
        sprite->pixels = 0x20000 + 2048 * i;
        sprite->second[0] = i;
        sprite->second[1] = (uint32_t)job_random(job, 0, INT32_MAX);
    }
    job_load_longs(job, GPU_DATA, sprites, sizeof sprites);
    job_run(job, "", MAIN_RAM, LIST_BYTES);

    uint32_t phrases = 0;
    for (uint32_t line = 0; line < LINES; line++)
        phrases += draw_line(job, sprites, line);
    uint32_t flat = LINES * (2 * COUNT + 2);
    if (job->amount == 1)
        assert_int_equal(phrases, flat);
    else
        assert_true(phrases < flat / 3);
    job->remark =
        arena_printf(&job->sandbox->arena, "%u phrases a line", (phrases + LINES / 2) / LINES);
}
