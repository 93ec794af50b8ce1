/* Gives every block its address. A run is the blocks from one anchor to the next. Code that shrinks
 * leaves slack in its run, which goes behind a jump, where it never runs, or failing that on the
 * coldest path. */
#include "edit/journal.h"

enum {
    WORTH_SKIPPING = JR_TO_TARGET + 2, /* words of padding from which a jr over them is faster */
    JR_REACH = 2 * (2 + JR_MAX_WORDS),
};

static bool is_anchor(const Editor *editor, uint32_t block)
{
    return editor_state(editor, block)->placement.modulus;
}

/* How often padding behind a block would run; UINT64_MAX if none may go there. */
static uint64_t padding_weight(const Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    if (!editor_state(editor, index)->placement.hosts)
        return UINT64_MAX;
    if (!block_falls(block))
        return block->stops && editor_block(editor, block->next)->entry;
    return 2 + (block_fall(block) ? block_fall(block)->weight : block->weight);
}

Crossing editor_cross_padding(const Editor *editor, const BasicBlock *block)
{
    const BasicBlock *next = block->next == NO_INDEX ? NULL : editor_block(editor, block->next);
    uint32_t words = block->padding / 2, rest = words % LONGEST_HOP;
    if (!block_fall(block) || !next || !next->insns.count ||
        next->insns.at[0].code.op == RISC_MMULT ||
        (next->frozen && !graph_word(editor->graph, next->label)->starts) ||
        editor_level(editor, block) < 2)
        return (Crossing){words, 0};
    return (Crossing){rest < WORTH_SKIPPING ? rest : 0,
                      words / LONGEST_HOP + (rest >= WORTH_SKIPPING)};
}

static void set_place(Editor *editor, uint32_t index, uint32_t address, uint32_t padding)
{
    BasicBlock *block = editor_block(editor, index);
    if (block->address == address && block->padding == padding)
        return;
    journal_touch(editor, index);
    if (block->padding != padding && block_falls(block))
        journal_enqueue(editor, index);
    block->address = address;
    block->padding = padding;
}

/* The word that keeps the next block's phase, or 0. UINT32_MAX if it cannot be kept. */
static uint32_t phase_padding(const Editor *editor, uint32_t index, uint32_t end)
{
    const BasicBlock *block = editor_block(editor, index);
    const Placement *next = &editor_state(editor, block->next)->placement;
    if (!next->phased || next->modulus || (end & 3) == next->phase ||
        (!next->rigid && padding_weight(editor, index)))
        return 0;
    return editor_state(editor, index)->placement.hosts ? 2 : UINT32_MAX;
}

typedef struct {
    uint32_t end;       /* the next anchor */
    uint32_t address;   /* that it would have with no slack */
    uint32_t host;      /* of the slack, or NO_INDEX */
    uint32_t late_host; /* of its odd word, which must not shift a rigid block */
} Run;

static bool measure(const Editor *editor, uint32_t start, Run *run)
{
    uint64_t lightest = UINT64_MAX - 1, late = lightest;
    *run = (Run){start, editor_block(editor, start)->address, NO_INDEX, NO_INDEX};
    do {
        const BasicBlock *block = editor_block(editor, run->end);
        uint64_t weight = padding_weight(editor, run->end);
        if (editor_state(editor, run->end)->placement.rigid) {
            late = UINT64_MAX - 1;
            run->late_host = NO_INDEX;
        }
        run->host = weight <= lightest ? run->end : run->host;
        run->late_host = weight <= late ? run->end : run->late_host;
        lightest = weight < lightest ? weight : lightest;
        late = weight < late ? weight : late;
        uint32_t padding = phase_padding(editor, run->end, run->address + block->size);
        if (padding == UINT32_MAX)
            return false;
        run->address += block->size + padding;
        run->end = block->next;
    } while (!is_anchor(editor, run->end));
    return true;
}

/* The lowest address that an anchor may have, from `least` on; below `least` if there is none. */
static uint32_t anchor_address(const Editor *editor, uint32_t index, uint32_t least)
{
    const Placement *placement = &editor_state(editor, index)->placement;
    uint32_t source = graph_word(editor->graph, editor_block(editor, index)->label)->address;
    if ((placement->exact && !editor->elastic) ||
        ((placement->exact || placement->floor) && least < source))
        return source;
    return least + ((source - least) & (placement->modulus - 1));
}

static void overdraw(Editor *editor, uint32_t anchor, uint32_t least)
{
    BlockState *state = editor_state(editor, anchor);
    uint32_t source = graph_word(editor->graph, editor_block(editor, anchor)->label)->address;
    int32_t bytes = state->placement.exact && least > source ? (int32_t)(least - source) : 0;
    journal_touch(editor, anchor);
    editor->cost.overdraft += bytes - state->overdraft;
    state->overdraft = bytes;
}

/* Returns the anchor that ends the run, or NO_INDEX if it does not fit. */
static uint32_t place_run(Editor *editor, uint32_t start, bool *moved)
{
    Run run;
    if (!measure(editor, start, &run))
        return NO_INDEX;
    uint32_t goal = anchor_address(editor, run.end, run.address), slack = goal - run.address;
    if (goal < run.address || (slack && run.host == NO_INDEX) ||
        (slack & 2 && run.late_host == NO_INDEX))
        return NO_INDEX;
    uint32_t address = editor_block(editor, start)->address, packed = address;
    for (uint32_t index = start; index != run.end; index = editor_block(editor, index)->next) {
        uint32_t size = editor_block(editor, index)->size;
        uint32_t padding = phase_padding(editor, index, packed + size);
        packed += size + padding;
        padding += (index == run.host ? slack & ~3U : 0) + (index == run.late_host ? slack & 2 : 0);
        set_place(editor, index, address, padding);
        editor->journal->marks.at[index].placed = editor->journal->stamp;
        address += size + padding;
        editor->work += !(index & 3);
    }
    *moved = editor_block(editor, run.end)->address != goal;
    if (editor->elastic)
        overdraw(editor, run.end, run.address);
    set_place(editor, run.end, goal, editor_block(editor, run.end)->padding);
    return run.end;
}

uint32_t editor_pc_distance(const Editor *editor, const BasicBlock *block, uint32_t index,
                            int64_t *distance)
{
    const Insn *insns = block->insns.at;
    uint32_t pc = index;
    while (pc > 0 && !(insns[--pc].writes & insns[index].writes))
        continue;
    *distance = (int64_t)editor_block(editor, insns[index].target)->address - block->address;
    for (uint32_t i = 0; i < pc; i++)
        *distance -= risc_size(insns[i].code);
    return insns[pc].code.op == RISC_MOVEPC && insns[pc].writes == insns[index].writes ? pc
                                                                                       : NO_INDEX;
}

bool layout_has_relative_address(const BasicBlock *block)
{
    VEC_EACH(const Insn, insn, block->insns)
        if (insn->code.op == RISC_MOVEPC)
            return true;
    return false;
}

/* A step of a register that a handler may replace must stay the step that it is. */
static bool reaches(Editor *editor, uint32_t index)
{
    const BasicBlock *block = editor_block(editor, index);
    for (uint32_t i = 0; !block->frozen && i < block->insns.count; i++) {
        RiscInsn code = block->insns.at[i].code;
        int64_t distance;
        if (block->insns.at[i].target != NO_INDEX && code.op != RISC_MOVEI &&
            (editor_pc_distance(editor, block, i, &distance) == NO_INDEX ||
             !risc_set_quick(&code, distance) ||
             (block->insns.at[i].traits & INSN_SHARED && code.src != block->insns.at[i].code.src)))
            return false;
    }
    uint32_t jump = block_jump(block);
    const Edge *edge = block->out.count ? &block->out.at[block->out.count - 1] : NULL;
    if (jump == NO_INDEX || block->insns.at[jump].code.op != RISC_JR || !edge ||
        edge->kind == GOES_ON)
        return true;
    uint32_t slot =
        block->frozen ? 2 * (block->insns.at[jump].word + 1 - block->label) : block->size - 2;
    int64_t bytes = (int64_t)editor_block(editor, edge->to)->address - block->address - slot;
    bool near = bytes >= 2 * (int64_t)JR_MIN_WORDS && bytes <= 2 * (int64_t)JR_MAX_WORDS;
    editor->short_jump = near ? editor->short_jump : index;
    return near;
}

/* Checks what is aimed from or into the placed blocks, and queues those that have shifted. */
static bool review(Editor *editor, uint32_t first, uint32_t last)
{
    uint32_t low = editor_block(editor, first)->address, high = editor_block(editor, last)->address;
    const BasicBlock *focus =
        editor->focus == NO_INDEX ? NULL : editor_block(editor, editor->focus);
    while (editor_block(editor, first)->prev != NO_INDEX &&
           editor_block(editor, first)->address + JR_REACH > low)
        first = editor_block(editor, first)->prev;
    for (uint32_t index = first; index != NO_INDEX; index = editor_block(editor, index)->next) {
        const BasicBlock *block = editor_block(editor, index);
        BlockState *state = editor_state(editor, index);
        if (block->address > high + JR_REACH)
            break;
        if (!reaches(editor, index))
            return false;
        bool in_turn =
            !focus || block->address <= focus->address || editor->journal->marks.at[index].dirty;
        if (in_turn && state->timed_at != (block->address & 3) && block->insns.count) {
            journal_touch(editor, index);
            state->timed_at = block->address & 3;
            journal_enqueue(editor, index);
        }
    }
    return true;
}

bool layout_place(Editor *editor)
{
    Journal *journal = editor->journal;
    journal->stamp++;
    VEC_EACH(const uint32_t, index, journal->dirty) {
        const BasicBlock *block = editor_block(editor, *index);
        uint32_t start = *index;
        if (block->next == NO_INDEX || journal->marks.at[start].placed == journal->stamp)
            continue;
        while (!is_anchor(editor, start))
            start = editor_block(editor, start)->prev;
        uint32_t end = start;
        for (bool moved = true; moved && editor_block(editor, end)->next != NO_INDEX;)
            if ((end = place_run(editor, end, &moved)) == NO_INDEX)
                return false;
        uint32_t tail = editor->graph->regions.at[block->region].tail;
        if (editor_block(editor, tail)->address > editor->limits[block->region] &&
            !editor_state(editor, tail)->placement.exact)
            return false;
        VEC_PUSH(editor->arena, journal->spans, start);
        VEC_PUSH(editor->arena, journal->spans, end);
    }
    bool fits = true;
    for (uint32_t i = 0; fits && i < journal->spans.count; i += 2)
        fits = review(editor, journal->spans.at[i], journal->spans.at[i + 1]);
    return fits;
}

uint32_t editor_room(const Editor *editor, uint32_t index)
{
    uint32_t room = 0, region = editor_block(editor, index)->region;
    for (uint32_t above = index; !editor_state(editor, above)->placement.exact;) {
        above = editor_block(editor, above)->prev;
        room += editor_block(editor, above)->padding;
    }
    do {
        room += editor_block(editor, index)->padding;
        index = editor_block(editor, index)->next;
    } while (editor_block(editor, index)->next != NO_INDEX &&
             !editor_state(editor, index)->placement.exact);
    const BasicBlock *end = editor_block(editor, index);
    return room + (editor_state(editor, index)->placement.exact
                       ? 0
                       : editor->limits[region] - end->address);
}
