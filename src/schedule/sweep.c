/* Tries each motion between blocks in turn. A motion seldom pays until the blocks that it touches
 * are ordered anew, which the annealer would have to hit upon. */
#include "edit/reorder.h"
#include "schedule/search.h"

enum {
    ROUNDS = 2,
    WIDTH = 2,    /* of the beam */
    MOST_LOSS = 3 /* cycles that a motion may cost before that */
};

/* The ways down from FIRST_EDGE on are the block's edges. */
enum { HOIST, UP_PAST_ARMS, DOWN_PAST_ARMS, FIRST_EDGE, WAYS = FIRST_EDGE + 2 };

static bool try_way(Editor *editor, uint32_t index, uint32_t at, uint32_t way)
{
    const BasicBlock *block = editor_block(editor, index);
    Motion motion = {index, at, 0, (int64_t)block->weight * MOST_LOSS, false};
    uint32_t below = way < FIRST_EDGE ? index : block->out.at[way - FIRST_EDGE].to;
    edit_begin(editor);
    if (!(way == HOIST       ? motion_hoist(editor, motion)
          : way < FIRST_EDGE ? motion_cross_arms(editor, motion, way == UP_PAST_ARMS)
                             : motion_sink(editor, motion, below)))
        return edit_cancel(editor);
    VEC_EACH(const uint32_t, above, editor_block(editor, below)->in)
        if (*above != below)
            beam_schedule(editor, *above, WIDTH);
    beam_schedule(editor, below, WIDTH);
    return edit_commit(editor, -1);
}

static bool try_ways(Editor *editor, uint32_t index, uint32_t at)
{
    const BasicBlock *block = editor_block(editor, index);
    bool rises = reorder_reaches_start(editor, block, at),
         sinks = reorder_reaches_end(editor, block, at);
    for (uint32_t way = 0; way < WAYS && way < FIRST_EDGE + block->out.count; way++)
        if ((way < DOWN_PAST_ARMS ? rises : sinks) && try_way(editor, index, at, way))
            return true;
    return false;
}

void sweep_window(Editor *editor, Window window)
{
    bool moved = true;
    for (int round = 0; moved && round < ROUNDS; round++) {
        moved = false;
        EACH_IN_WINDOW(index, editor, window)
        {
            const BasicBlock *block = editor_block(editor, index);
            if (block->frozen || editor_level(editor, block) < 2)
                continue;
            for (uint32_t at = 0; at < block->insns.count; at++) {
                uint32_t count = block->insns.count;
                moved |= try_ways(editor, index, at);
                at -= block->insns.count < count;
            }
        }
    }
}
