/* The log of edits. What an edit touched is taken from its journal, so no rule can forget a line.
 */
#include <stdlib.h>

#include "edit/journal.h"

/* An instruction, as it was or as it is. */
typedef struct {
    uint32_t word, block, position;
    uint64_t form;
    uint8_t moved_by;
    bool now, idle, in_slot;
} Sighting;

typedef VEC(Sighting) Sightings;

static void sight(Arena *arena, Sightings *sightings, const BasicBlock *block, const Insn *insns,
                  uint32_t index, bool now)
{
    for (uint32_t i = 0; i < block->insns.count; i++) {
        const Insn *insn = &insns[i];
        uint64_t operand = insn->target != NO_INDEX ? insn->target : insn->code.immediate;
        bool slot = i && insn_is_jump(insn - 1);
        VEC_PUSH(arena, *sightings,
                 (Sighting){insn->word, index, i, operand << 16 | risc_encode(insn->code),
                            insn->moved_by, now, insn->code.op == RISC_NOP, slot});
    }
}

static int by_identity(const void *left, const void *right)
{
    const Sighting *a = left, *b = right;
    if (a->word != b->word || a->block != b->block)
        return a->word != b->word ? (a->word > b->word) - (a->word < b->word)
                                  : (a->block > b->block) - (a->block < b->block);
    if (a->form != b->form)
        return a->form < b->form ? -1 : 1;
    return a->now != b->now ? a->now - b->now
                            : (a->position > b->position) - (a->position < b->position);
}

/* All the instructions of the blocks that the open edit has changed, before and after. */
static Sightings gather(Arena *arena, const Editor *editor, int32_t *bytes)
{
    const OpenEdit *edit = &editor->journal->edits[editor->journal->depth - 1];
    Sightings sightings = {0};
    *bytes = 0;
    VEC_EACH(const Saved, saved, edit->saved) {
        const BasicBlock *block = editor_block(editor, saved->index);
        if (!saved->whole)
            continue;
        if (saved->block.insns.count)
            sight(arena, &sightings, &saved->block, edit->insns.at + saved->insns, saved->index,
                  false);
        sight(arena, &sightings, block, block->insns.at, saved->index, true);
        *bytes += (int32_t)(block->size - saved->block.size);
    }
    for (uint32_t index = edit->blocks; index < editor->graph->blocks.count; index++) {
        const BasicBlock *block = editor_block(editor, index);
        sight(arena, &sightings, block, block->insns.at, index, true);
        *bytes += (int32_t)block->size;
    }
    if (sightings.count)
        qsort(sightings.at, sightings.count, sizeof(Sighting), by_identity);
    return sightings;
}

/* The sighting after this one, if it is the same instruction in the same block afterwards. */
static const Sighting *survivor(const Sightings *sightings, const Sighting *old)
{
    const Sighting *next = old + 1;
    return next < sightings->at + sightings->count && !old->now && next->now &&
                   next->word == old->word && next->block == old->block && next->form == old->form
               ? next
               : NULL;
}

static void add_item(Editor *editor, Edit *edit, uint32_t word)
{
    uint32_t item = graph_word(editor->graph, word)->item;
    if (!edit->items.count || edit->items.at[edit->items.count - 1] != item)
        VEC_PUSH(editor->arena, edit->items, item);
}

static int32_t in_cycles(int64_t cost, uint64_t weight)
{
    int64_t half = (int64_t)weight / 2;
    return (int32_t)((cost + (cost < 0 ? -half : half)) / (int64_t)(weight ? weight : 1));
}

Edit *log_rule(Editor *editor, Rule rule, uint32_t word, uint64_t weight)
{
    const OpenEdit *open = &editor->journal->edits[editor->journal->depth - 1];
    Arena scratch = arena_scratch(editor->arena);
    Edit edit = {
        rule_name(rule), graph_word(editor->graph, word)->item,
        .cycles = in_cycles(open->cost.cycles[IF_LOCAL] - editor->cost.cycles[IF_LOCAL], weight)};
    Sightings sightings = gather(&scratch, editor, &edit.bytes);
    for (uint32_t i = 0; i < sightings.count; i++) {
        const Sighting *old = &sightings.at[i], *now = survivor(&sightings, old);
        /* With no change of size, what has another place was moved. */
        if (!now || old->word == word || (!edit.bytes && now->position != old->position) ||
            now->in_slot != old->in_slot)
            add_item(editor, &edit, old->word);
        i += now != NULL;
    }
    arena_free(&scratch);
    VEC_PUSH(editor->arena, editor->log, edit);
    return &editor->log.at[editor->log.count - 1];
}

/* Whether an instruction has passed another of its block, or been passed. */
static bool is_out_of_order(const BasicBlock *block, uint32_t index, uint32_t position)
{
    const Insn *insn = &block->insns.at[position];
    for (uint32_t i = 0; i < block->insns.count; i++) {
        const Insn *other = &block->insns.at[i];
        bool stayed = other->home == index && other->code.op != RISC_NOP && !other->moved_by &&
                      !insn_is_jump(other) && !(i && insn_is_jump(other - 1));
        if (stayed && other->rank != insn->rank && (other->rank < insn->rank) != (i < position))
            return true;
    }
    return false;
}

/* Whether an instruction has left its block only to be merged with its twin from another. */
static bool is_merged(const Sightings *sightings, const Sighting *seen)
{
    const Sighting *same = seen;
    while (same > sightings->at && same[-1].word == seen->word)
        same--;
    for (; same < sightings->at + sightings->count && same->word == seen->word; same++)
        if (same->now)
            return false;
    return true;
}

/* RULE_COUNT for an instruction that the scheduler has left alone, or that is logged elsewhere. */
static Rule rule_of(const Editor *editor, const Sightings *sightings, const Sighting *seen,
                    const Sighting *now)
{
    const BasicBlock *block = editor_block(editor, seen->block);
    if (!now && !seen->now && !seen->idle)
        return is_merged(sightings, seen) ? RULE_HOIST : RULE_COUNT;
    if (!now && !seen->now)
        return seen->in_slot ? RULE_FILL_SLOT : RULE_DROP_NOP;
    if (!now && seen->idle)
        return seen->in_slot ? RULE_FILL_SLOT : RULE_INSERT_NOP;
    const Insn *insn = &block->insns.at[(now ? now : seen)->position];
    if (!now || (insn->moved_by && insn->home != seen->block))
        return insn->moved_by ? (Rule)(insn->moved_by - 1)
               : insn->code.op == graph_word(editor->graph, insn->word)->insn.op ||
                       (insn->code.op != RISC_ADDQT && insn->code.op != RISC_SUBQT)
                   ? RULE_RENAME
                   : RULE_TRANSPARENT_QUICK;
    if (now->in_slot != seen->in_slot)
        return RULE_FILL_SLOT;
    if (now->in_slot || insn_is_jump(insn) || !is_out_of_order(block, seen->block, now->position))
        return RULE_COUNT;
    return editor_allows(editor, RULE_SCHEDULE, block) ? RULE_SCHEDULE : RULE_FILL_SLOT;
}

/* The edit of a rule at a block, among those that this call has logged. */
static Edit *edit_of(Editor *editor, IndexList *blocks, uint32_t logged, const Sighting *seen,
                     Rule rule)
{
    for (uint32_t i = blocks->count; i-- > 0;)
        if (blocks->at[i] == seen->block && editor->log.at[logged + i].rule == rule_name(rule))
            return &editor->log.at[logged + i];
    VEC_PUSH(editor->arena, *blocks, seen->block);
    VEC_PUSH(editor->arena, editor->log,
             (Edit){.rule = rule_name(rule), .item = graph_word(editor->graph, seen->word)->item});
    return &editor->log.at[editor->log.count - 1];
}

/* A block's cycles go to its reordering, or else to its first edit; its bytes to any other. */
static void share_savings(Editor *editor, const IndexList *blocks, uint32_t logged)
{
    const OpenEdit *open = &editor->journal->edits[editor->journal->depth - 1];
    VEC_EACH(const Saved, saved, open->saved) {
        const BasicBlock *block = editor_block(editor, saved->index);
        Edit *credited = NULL, *resized = NULL;
        for (uint32_t i = 0; i < blocks->count; i++) {
            Edit *edit = &editor->log.at[logged + i];
            bool reorders = edit->rule == rule_name(RULE_SCHEDULE);
            if (blocks->at[i] != saved->index)
                continue;
            credited = !credited || reorders ? edit : credited;
            resized = !resized && !reorders ? edit : resized;
        }
        if (!credited)
            continue;
        int64_t saving = saved->state.cost.cycles[IF_LOCAL] -
                         editor_state(editor, saved->index)->cost.cycles[IF_LOCAL];
        credited->cycles = in_cycles(saving, block->weight);
        (resized ? resized : credited)->bytes = (int32_t)(block->size - saved->block.size);
    }
}

void log_schedule(Editor *editor)
{
    Arena scratch = arena_scratch(editor->arena);
    int32_t bytes;
    Sightings sightings = gather(&scratch, editor, &bytes);
    IndexList blocks = {0};
    uint32_t logged = editor->log.count;
    for (uint32_t i = 0; i < sightings.count; i++) {
        const Sighting *seen = &sightings.at[i], *now = survivor(&sightings, seen);
        Rule rule = rule_of(editor, &sightings, seen, now);
        if (rule != RULE_COUNT)
            add_item(editor, edit_of(editor, &blocks, logged, seen, rule), seen->word);
        i += now != NULL;
    }
    share_savings(editor, &blocks, logged);
    arena_free(&scratch);
}

void log_padding(Editor *editor)
{
    VEC_EACH(const BasicBlock, block, editor->graph->blocks) {

        if (!block->padding || !block_fall(block))
            continue;
        Crossing crossing = editor_cross_padding(editor, block);
        uint32_t word =
            block->insns.count ? block->insns.at[block->insns.count - 1].word : block->label;
        VEC_PUSH(editor->arena, editor->log,
                 (Edit){rule_name(RULE_INSERT_NOP), graph_word(editor->graph, word)->item,
                        .cycles = -(int32_t)(crossing.nops + crossing.hops * JR_TO_TARGET),
                        .bytes = (int32_t)block->padding});
    }
}
