/* Times every instruction in source order, and each jump's taken path beside that. */
#include "lint/cycles.h"

#include "base/search.h"
#include "lint/stepper.h"
#include "recover/recover.h"

/* Instructions behind a target; no wait from before the jump lasts longer. */
enum { ARRIVAL_REACH = 24 };

typedef struct Timer {
    Arena *arena;
    Cycles *cycles;
    Watch watch;
    uint32_t graph_routine;
    uint32_t clock;       /* the cycles of the routine so far */
    bool contiguous;      /* the last item with bytes is an instruction of this block */
    unsigned since_leave; /* 2 behind a jump that is always taken, and 1 behind its slot */
} Timer;

const char *cycles_estimate_name(unsigned kind)
{
    static const char *const names[ESTIMATE_KINDS] = {
        "external-memory", "unknown-address", "external-code", "unknown-width", "deep-nest"};
    return names[kind];
}

uint32_t cycles_run_length(const TimedInsn *first, uint32_t count)
{
    uint32_t length = 1;
    while (first->count == 1 && length < count) {
        const TimedInsn *next = &first[length];
        if (next->count != 1 || next->stalls->cause != first->stalls->cause ||
            next->stalls->reg != NO_REGISTER || next->stalls->culprit != next[-1].item)
            break;
        length++;
    }
    return length;
}

uint32_t cycles_routine_of(const Cycles *cycles, uint32_t item)
{
    uint32_t insn = cycles_index_of(cycles, item);
    if (insn == NO_INDEX)
        return NO_INDEX;
    uint32_t routine;
    LOWER_BOUND(routine, 0, cycles->routines.count, cycles->routines.at[routine].end <= insn);
    return routine;
}

static const BasicBlock *block_of(const Cycles *cycles, uint32_t item)
{
    return graph_block(cycles->graph, cycles_word_of(cycles, item)->block);
}

uint32_t cycles_loop_of(const Cycles *cycles, uint32_t item)
{
    return block_of(cycles, item)->loop;
}

double cycles_weight(const Cycles *cycles, uint32_t item)
{
    return (double)block_of(cycles, item)->weight / WEIGHT_ONCE;
}

uint32_t cycles_node_of(const Cycles *cycles, const BasicBlock *block, uint32_t item)
{
    const Insn *insns = block->insns.at;
    uint32_t node;
    LOWER_BOUND(node, 0, block->insns.count, graph_item(cycles->graph, &insns[node]) < item);
    return node < block->insns.count && graph_item(cycles->graph, &insns[node]) == item ? node
                                                                                        : NO_INDEX;
}

uint32_t cycles_of_block(const Cycles *cycles, const BasicBlock *block)
{
    uint32_t sum = 0;
    VEC_EACH(const Insn, insn, block->insns) {
        const TimedInsn *timed = cycles_listed(cycles, graph_item(cycles->graph, insn));
        sum += timed ? timed->work + timed->stalled : 1U;
    }
    return sum;
}

CycleTotals cycles_sum(const Cycles *cycles, uint32_t first, uint32_t end)
{
    CycleTotals totals = {0};
    for (uint32_t i = first; i < end; i++) {
        const TimedInsn *timed = cycles_listed(cycles, i);
        if (!timed)
            continue;
        totals.instructions++;
        totals.nops += cycles->program->items.at[i].insn.op == RISC_NOP;
        totals.cycles += (uint32_t)timed->work + timed->stalled;
        totals.stalls += timed->stalled;
        totals.bytes += cycles->program->items.at[i].size;
        totals.estimate |= timed->estimate;
    }
    return totals;
}

static bool waits_for_outsider(const Issue *issue, const uint32_t *seen, unsigned count)
{
    for (unsigned i = 0; i < issue->count; i++) {
        const Stall *stall = &issue->stalls[i];
        unsigned k = 0;
        while (k < count && seen[k] != stall->culprit)
            k++;
        if (k == count && stall->culprit != NO_CULPRIT)
            return true;
    }
    return false;
}

static void time_arrival(Timer *timer, Watch *watch, const Edge *edge, TimedJump *jump)
{
    const Graph *graph = timer->cycles->graph;
    uint32_t seen[ARRIVAL_REACH], cycle = jump->taken;
    for (unsigned count = 0; edge; edge = block_fall(graph_block(graph, edge->to))) {
        VEC_EACH(const Insn, insn, graph_block(graph, edge->to)->insns) {
            const Word *word = graph_word(graph, insn->word);
            Issue issue;
            unsigned estimate = stepper_step(watch, graph, word, false, &issue);
            cycle += issue.cycles;
            if (!count) {
                jump->target = word->item;
                jump->taken = cycle;
                jump->estimate |= (uint8_t)(estimate & (ESTIMATE_EXTERNAL | ESTIMATE_FETCH));
            }
            if (!count || waits_for_outsider(&issue, seen, count))
                VEC_PUSH(timer->arena, jump->arrival,
                         stepper_record(timer->arena, word, cycle, &issue, estimate));
            seen[count++] = word->item;
            if (count == ARRIVAL_REACH)
                return;
        }
    }
}

/* `not_taken` is filled in once the instructions behind the jump have been timed. */
static void time_jump(Timer *timer, const Word *word)
{
    const Graph *graph = timer->cycles->graph;
    const BasicBlock *block = block_of(timer->cycles, word->item);
    uint32_t index = block_jump(block);
    if (index == NO_INDEX || index + 1 == block->insns.count ||
        graph_word(graph, block->insns.at[index].word) != word)
        return;
    const Word *slot = graph_word(graph, block->insns.at[index + 1].word);
    TimedJump jump = {.item = word->item, .target = NO_INDEX};
    Watch watch = timer->watch;
    Issue issue;
    stepper_step(&watch, graph, word, true, &issue);
    jump.estimate = (uint8_t)stepper_step(&watch, graph, slot, false, &issue);
    jump.taken = issue.cycles;

    if (block_taken(block))
        time_arrival(timer, &watch, block_taken(block), &jump);
    else
        jump.taken += pipeline_step(&watch.pipeline, &(PipelineOp){.insn = {.op = RISC_NOP}});
    VEC_PUSH(timer->arena, timer->cycles->jumps, jump);
}

static void time_fall_throughs(Cycles *cycles)
{
    VEC_EACH(TimedJump, jump, cycles->jumps) {
        const TimedInsn *slot = cycles_listed(cycles, jump->item) + 1;
        cycles->items[jump->item].jump = jump;
        if (!jump_is_conditional(cycles->program->items.at[jump->item].insn))
            continue;
        bool goes_on = cycles_index_of(cycles, jump->item) + 2 < cycles->insns.count;
        jump->not_taken = goes_on ? 1U + slot->stalled + slot->work + slot[1].stalled : 2;
    }
}

static void enter_routine(Timer *timer, const Word *word, bool first_in_block)
{
    Cycles *cycles = timer->cycles;
    const Graph *graph = cycles->graph;
    uint32_t routine = cycles_word_of(cycles, word->item)->routine;
    bool starts = first_in_block || (routine != NO_INDEX && routine != timer->graph_routine);
    if (!timer->contiguous || (starts && timer->since_leave == 1))
        watch_start_at(&timer->watch, graph, word, cycles->bus);
    if (!starts)
        return;
    timer->graph_routine = routine;
    timer->clock = 0;
    const char *name = routine == NO_INDEX ? NULL : graph->routines.at[routine].name;
    VEC_PUSH(timer->arena, cycles->routines,
             (TimedRoutine){.name = name ? name : match_label_name(cycles->program, word->item),
                            .first = cycles->insns.count});
}

static void time_instruction(Timer *timer, uint32_t item, bool first_in_block)
{
    Cycles *cycles = timer->cycles;
    Word spare;
    const Word *word = stepper_word(cycles->graph, item, &spare);
    enter_routine(timer, word, first_in_block);
    if (risc_is_jump(word->insn))
        time_jump(timer, word);

    Issue issue;
    unsigned estimate = stepper_step(&timer->watch, cycles->graph, word, false, &issue);
    cycles->items[item].listed = &cycles->insns.at[cycles->insns.count];
    VEC_PUSH(timer->arena, cycles->insns,
             stepper_record(timer->arena, word, timer->clock + issue.stalled, &issue, estimate));
    cycles->routines.at[cycles->routines.count - 1].end = cycles->insns.count;
    timer->clock += issue.stalled + issue.work;

    timer->contiguous = true;
    if (risc_is_jump(word->insn) && !jump_is_conditional(word->insn))
        timer->since_leave = 2;
    else if (timer->since_leave)
        timer->since_leave--;
}

static void time_block(Timer *timer, const Block *block)
{
    const Item *items = timer->cycles->program->items.at;
    bool first = true;
    timer->contiguous = false;
    for (uint32_t i = block->first; i < block->end; i++) {
        if (items[i].kind == ITEM_INSN) {
            time_instruction(timer, i, first);
            first = false;
        } else if (items[i].size) {
            timer->contiguous = false;
        }
    }
}

/* A block with no origin is taken to be copied to the base of local RAM. */
static uint32_t ram_covered(Arena *arena, const Program *program, Chip chip)
{
    const ChipMap *map = &chip_maps[chip];
    uint32_t size = map->ram_end - map->ram, used = 0, beyond = 0;
    bool *covered = ARENA_NEW(arena, bool, size);
    VEC_EACH(const Block, block, program->blocks) {
        if (block->chip != chip || origin_runs_externally(block))
            continue;
        uint32_t start =
            block->has_origin && chip_in_ram(chip, block->address) ? block->address - map->ram : 0;
        for (uint32_t at = start; at < size && at - start < block->size; at++) {
            used += !covered[at];
            covered[at] = true;
        }
        if (start + block->size > size + beyond)
            beyond = start + block->size - size;
    }
    return used + beyond;
}

const Cycles *cycles_of(Arena *arena, const Graph *graph, Bus bus)
{
    const Program *program = graph->program;
    Cycles *cycles = ARENA_NEW(arena, Cycles, 1);
    *cycles = (Cycles){.program = program, .graph = graph, .bus = bus};
    cycles->items = ARENA_NEW(arena, TimedItem, program->items.count);
    VEC_RESERVE(arena, cycles->insns, program->items.count); /* so that they stay in place */

    Timer timer = {.arena = arena, .cycles = cycles};
    uint32_t bytes = 0;
    VEC_EACH(const Block, block, program->blocks) {
        time_block(&timer, block);
        bytes += block->size;
    }
    cycles->totals = cycles_sum(cycles, 0, program->items.count);
    cycles->totals.bytes = bytes;
    VEC_EACH(TimedRoutine, routine, cycles->routines)
        routine->totals = cycles_sum(cycles, cycles->insns.at[routine->first].item,
                                     cycles->insns.at[routine->end - 1].item + 1);
    for (unsigned chip = 0; chip < CHIP_COUNT; chip++)
        cycles->ram_used[chip] = ram_covered(arena, program, (Chip)chip);
    time_fall_throughs(cycles);
    loops_measure(arena, cycles);
    blits_measure(arena, cycles);
    loops_entitle(arena, cycles);
    return cycles;
}

const Cycles *cycles_of_program(Arena *arena, const Program *program, Bus bus)
{
    return cycles_of(arena, recover_graph(arena, program, NULL), bus);
}

const Cycles *cycles_of_optimized(Arena *arena, const Program *program, const Cycles *source)
{
    if (program == source->program)
        return source;
    Graph *graph = source->graph->after_reset ? recover_graph_after_reset(arena, program)
                                              : recover_graph(arena, program, NULL);
    recover_inherit_targets(graph, source->graph);
    return cycles_of(arena, graph, source->bus);
}
