/* Arrays in the code's arena are never released, so a piece's old pointers are still good when it
 * is put back: only their contents need copying. */
#include <string.h>

#include "opt/edit.h"

#define COPY_OF(arena, vec) arena_copy(arena, (vec).at, (vec).count * sizeof *(vec).at)
#define REFILL(vec, from) refill((vec).at, from, (vec).count * sizeof *(vec).at)

static void refill(void *into, const void *from, size_t size)
{
    if (size)
        memcpy(into, from, size);
}

void snapshot_take(Snapshot *snapshot, const Code *code)
{
    Arena *arena = &snapshot->arena;
    uint32_t count = code->pieces.count, blocks = code->flow->program->blocks.count;
    arena_free(arena);
    snapshot->code = *code;
    snapshot->pieces = COPY_OF(arena, code->pieces);
    snapshot->ops = ARENA_NEW(arena, Op *, count);
    snapshot->edges = ARENA_NEW(arena, Edge *, count);
    snapshot->ins = ARENA_NEW(arena, uint32_t *, count);
    for (uint32_t i = 0; i < count; i++) {
        snapshot->ops[i] = COPY_OF(arena, code_piece(code, i)->ops);
        snapshot->edges[i] = COPY_OF(arena, code_piece(code, i)->out);
        snapshot->ins[i] = COPY_OF(arena, code_piece(code, i)->in);
    }
    snapshot->spans = arena_copy(arena, code->spans, blocks * sizeof(Span));
    snapshot->orders = ARENA_NEW(arena, uint32_t *, blocks);
    for (uint32_t i = 0; i < blocks; i++)
        snapshot->orders[i] = COPY_OF(arena, code->spans[i].pieces);
    snapshot->changes = COPY_OF(arena, code->changes);
    snapshot->offers = COPY_OF(arena, code->offers);
}

void snapshot_restore(const Snapshot *snapshot, Code *code)
{
    code->cost = snapshot->code.cost;
    code->pieces.count = snapshot->code.pieces.count;
    code->offers.count = snapshot->code.offers.count;
    code->changes.count = snapshot->code.changes.count;
    REFILL(code->pieces, snapshot->pieces);
    REFILL(code->changes, snapshot->changes);
    REFILL(code->offers, snapshot->offers);
    for (uint32_t i = 0; i < code->pieces.count; i++) {
        REFILL(code_piece(code, i)->ops, snapshot->ops[i]);
        REFILL(code_piece(code, i)->out, snapshot->edges[i]);
        REFILL(code_piece(code, i)->in, snapshot->ins[i]);
    }
    for (uint32_t i = 0; i < code->flow->program->blocks.count; i++) {
        code->spans[i] = snapshot->spans[i];
        REFILL(code->spans[i].pieces, snapshot->orders[i]);
    }
}

void snapshot_free(Snapshot *snapshot)
{
    arena_free(&snapshot->arena);
}
