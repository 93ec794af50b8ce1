/* The examples that turn numbers into numbers. */
#include "examples/cases.h"

#include <stdlib.h>

enum { ONE = 1 << 14 };

/* Rounds down, as an arithmetic shift does. */
static int32_t floor_divide(int32_t number, int32_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

void check_divide(Job *job)
{
    enum { COUNT = 64 };
    int32_t points[COUNT][3], results[COUNT][2];
    for (int i = 0; i < COUNT; i++) {
        int32_t x = points[i][0] = i ? job_random(job, -5000, 5000) : 0;
        int32_t depth = points[i][1] = job_random(job, 1, 4000);
        int32_t brightness = points[i][2] = job_random(job, 0, 400);
        int32_t shade = brightness - depth / 16;
        results[i][0] = x * 256 / depth;
        results[i][1] = shade < 0 ? 0 : shade > 255 ? 255 : shade;
    }
    job_load_longs(job, GPU_DATA, points, sizeof points);
    job_run(job, "", GPU_RESULTS, sizeof results);
    job_expect_longs(job, GPU_RESULTS, results, sizeof results);
}

void check_scale(Job *job)
{
    enum { COUNT = 32, BOXES = GPU_DATA + 32, SHARE = ONE * 7 / 10 };
    const int32_t goal[] = {40, 30, 280, 210, SHARE};
    int32_t boxes[COUNT][4], results[COUNT][4];
    for (int i = 0; i < COUNT; i++)
        for (int edge = 0; edge < 4; edge++) {
            boxes[i][edge] = job_random(job, -500, 800);
            results[i][edge] =
                goal[edge] + floor_divide((boxes[i][edge] - goal[edge]) * SHARE, ONE);
        }
    job_load_longs(job, GPU_DATA, goal, sizeof goal);
    job_load_longs(job, BOXES, boxes, sizeof boxes);
    job_run(job, "", BOXES, sizeof results);
    job_expect_longs(job, BOXES, results, sizeof results);
}

static void normalize(int32_t vector[3])
{
    int32_t largest = 1;
    for (int i = 0; i < 3; i++)
        largest = abs(vector[i]) > largest ? abs(vector[i]) : largest;
    for (; largest >= ONE; largest /= 2)
        for (int i = 0; i < 3; i++)
            vector[i] = floor_divide(vector[i], 2);
    for (; largest < ONE / 2; largest *= 2)
        for (int i = 0; i < 3; i++)
            vector[i] *= 2;
}

void check_normalize(Job *job)
{
    enum { COUNT = 64 };
    int32_t vectors[COUNT][3];
    for (int i = 0; i < COUNT; i++) {
        int32_t limit = (1 << i % 31) - 1;
        for (int part = 0; part < 3; part++)
            vectors[i][part] = job_random(job, -limit, limit);
    }
    job_load_longs(job, GPU_DATA, vectors, sizeof vectors);
    job_run(job, "", GPU_DATA, sizeof vectors);
    for (int i = 0; i < COUNT; i++)
        normalize(vectors[i]);
    job_expect_longs(job, GPU_DATA, vectors, sizeof vectors);
}

void check_backface(Job *job)
{
    enum { FACES = 96, NORMALS = GPU_DATA + 16 };
    const int32_t view[] = {4682, -7021, 14043};
    uint32_t normals[FACES][2];
    int32_t visible[FACES + 1];
    size_t count = 0;
    for (int32_t face = 0; face < FACES; face++) {
        int32_t normal[3], dot = 0;
        for (int i = 0; i < 3; i++) {
            normal[i] = face ? job_random(job, -ONE, ONE) : 0;
            dot += normal[i] * view[i];
        }
        normals[face][0] = (uint32_t)normal[0] << 16 | (uint16_t)normal[1];
        normals[face][1] = (uint32_t)normal[2];
        if (dot < 0)
            visible[count++] = face;
    }
    visible[count++] = -1;
    job_load_longs(job, GPU_DATA, view, sizeof view);
    job_load_longs(job, NORMALS, normals, sizeof normals);
    job_run(job, "", GPU_RESULTS, sizeof visible);
    job_expect_longs(job, GPU_RESULTS, visible, count * sizeof *visible);
}

void check_roots(Job *job)
{
    enum { ROOTS = 256, LAST_ROOT = 4087 /* as main.s expects */ };
    job_run(job, "", MAIN_RAM, 2 * ROOTS);
    uint32_t root = 0;
    for (uint32_t number = 0; number < ROOTS; number++) {
        while ((root + 1) * (root + 1) <= number << 16)
            root++;
        assert_int_equal(job_read(job, MAIN_RAM + 2 * number, 2), root);
    }
    assert_int_equal(root, LAST_ROOT);
}
