/* The two stages of the BSP example, on one random tree. */
#include "examples/cases.h"

enum { NODE_COUNT = 128, PLANE_COUNT = 32, VERTEX_COUNT = 256, LARGEST_GROUP = 3 };
enum { FACE_COUNT = 2 * NODE_COUNT * LARGEST_GROUP };
enum { VISIBLE = GPU_DATA + 16, PLANES = GPU_DATA + 32 };
enum { FACES = 0x120000, QUEUE = 0x140000, TRIANGLES = 0x160000 };

typedef struct Node {
    uint32_t plane_offset, children[2], groups[2], unused[3];
} Node;

typedef struct World {
    int32_t eye[3], planes[PLANE_COUNT][4];
    uint32_t visible[NODE_COUNT / 32];
    Node nodes[NODE_COUNT];
    uint32_t queue[NODE_COUNT], queued;
} World;

static void walk(World *world, uint32_t number)
{
    if (!(world->visible[number / 32] >> number % 32 & 1))
        return;
    const Node *node = &world->nodes[number];
    const int32_t *plane = world->planes[node->plane_offset / 4], *eye = world->eye;
    bool behind = plane[0] * eye[0] + plane[1] * eye[1] + plane[2] * eye[2] < plane[3];
    walk(world, node->children[!behind]);
    if (node->groups[behind])
        world->queue[world->queued++] = node->groups[behind];
    walk(world, node->children[behind]);
}

/* A full tree, with the queue that the eye should get from it. */
static World *make_world(Job *job)
{
    enum { ALWAYS_VISIBLE = 8 };
    World *world = ARENA_NEW(&job->sandbox->arena, World, 1);
    for (int i = 0; i < 3; i++)
        world->eye[i] = job_random(job, -2000, 2000);
    for (int i = 0; i < PLANE_COUNT; i++)
        for (int part = 0; part < 4; part++)
            world->planes[i][part] = job_random(job, -16384, 16384) * (part == 3 ? 1000 : 1);
    uint32_t faces = 0;
    for (uint32_t i = 1; i < NODE_COUNT; i++) {
        Node *node = &world->nodes[i];
        node->plane_offset = 4 * (uint32_t)job_random(job, 0, PLANE_COUNT - 1);
        for (uint32_t side = 0; side < 2; side++) {
            uint32_t count = (uint32_t)job_random(job, 0, LARGEST_GROUP);
            node->children[side] = 2 * i + side < NODE_COUNT ? 2 * i + side : 0;
            node->groups[side] = count ? count << 16 | faces : 0;
            faces += count;
        }
        if (i < ALWAYS_VISIBLE || job_random(job, 0, 7))
            world->visible[i / 32] |= 1U << i % 32;
    }
    walk(world, 1);
    assert_true(world->queued > NODE_COUNT / 4);
    world->queue[world->queued++] = 0;
    return world;
}

void check_bsp_walk(Job *job)
{
    const World *world = make_world(job);
    const uint32_t stale = 0xBAD;
    job_load_longs(job, GPU_DATA, world->eye, sizeof world->eye);
    job_load_longs(job, VISIBLE, world->visible, sizeof world->visible);
    job_load_longs(job, PLANES, world->planes, sizeof world->planes);
    job_load_longs(job, MAIN_RAM, world->nodes, sizeof world->nodes);
    /* Something for the closing 0 to overwrite. */
    job_load_longs(job, QUEUE + 4 * (world->queued - 1), &stale, sizeof stale);
    job_run(job, "", QUEUE, sizeof world->queue);
    job_expect_longs(job, QUEUE, world->queue, world->queued * sizeof *world->queue);
}

void check_bsp_faces(Job *job)
{
    const World *world = make_world(job);
    uint32_t vertices[VERTEX_COUNT], triangles[4 * FACE_COUNT + 1];
    uint8_t faces[FACE_COUNT][4];
    for (int i = 0; i < VERTEX_COUNT; i++)
        vertices[i] = (uint32_t)job_random(job, 0, INT32_MAX);
    for (int i = 0; i < FACE_COUNT; i++)
        for (int part = 0; part < 4; part++)
            faces[i][part] = (uint8_t)job_random(job, 0, UINT8_MAX);

    size_t count = 0;
    for (const uint32_t *group = world->queue; *group; group++)
        for (uint32_t i = 0; i < *group >> 16; i++) {
            const uint8_t *face = faces[(*group & 0xFFFF) + i];
            triangles[count++] = face[0];
            for (int corner = 1; corner < 4; corner++)
                triangles[count++] = vertices[face[corner]];
        }
    triangles[count++] = UINT32_MAX;

    job_load_longs(job, GPU_DATA, vertices, sizeof vertices);
    job_load_bytes(job, FACES, faces, sizeof faces);
    job_load_longs(job, QUEUE, world->queue, sizeof world->queue);
    job_run(job, "", TRIANGLES, sizeof triangles);
    job_expect_longs(job, TRIANGLES, triangles, count * sizeof *triangles);
}
