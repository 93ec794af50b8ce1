/* Walks forwards and backwards from one instruction. A walk that has entered a routine through a
 * call leaves it only to that caller. */
#include "detect/search.h"

enum { MAX_STEPS_AHEAD = 2000, MAX_STEPS_BEHIND = 1000 };

/* A jump with more guessed targets than this says nothing about any of them. */
enum { MOST_GUESSES = 16 };

typedef struct Walk {
    Search *search;
    unsigned steps; /* left */
    VisitBehind *visit;
} Walk;

void watch_start_at(Watch *watch, const Graph *graph, const Word *word, Bus bus)
{
    watch_start(watch, graph_chip(graph, word->region), bus);
    if (word->bank == IN_BANK_1)
        watch_switch_bank(watch);
}

void step_locally(Watch *watch, const Word *word, bool taken, Issue *issue)
{
    PipelineOp op = {.insn = word->insn,
                     .address = word->address,
                     .taken = taken,
                     .matrix_width = word->matrix_width ? word->matrix_width : NARROWEST_MATRIX,
                     .following = RISC_NOP_WORD};
    watch_step(watch, &op, word->item, issue);
    if (word->switches)
        watch_switch_bank(watch);
}

Finding *walk_report(Search *search, const Ahead *ahead, const Word *word, HazardId id,
                     Certainty certainty, const char *message)
{
    if (ahead->guessed)
        certainty = UNCONFIRMED;
    else if (certainty == CERTAIN && ahead->doubtful)
        certainty = POSSIBLE;
    const char *mnemonic = word_mnemonic(ahead->source);
    Finding *hazard = findings_add(search->findings, id, certainty, word->item, "%s", message);
    findings_relate(search->findings, ahead->source->item,
                    ahead->distance
                        ? arena_printf(search->arena, "the %s, with %u instruction%s between",
                                       mnemonic, ahead->distance, ahead->distance == 1 ? "" : "s")
                        : arena_printf(search->arena, "the %s just before", mnemonic));
    return hazard;
}

static bool may_wait_for_bus(const Search *search, const Ahead *ahead, const Word *word)
{
    return ahead->loads.flying & word_awaits(word) ||
           (risc_is_access(word->insn) && (ahead->bus_used || ahead->loads.flying)) ||
           origin_runs_externally(&search->program->blocks.at[word->region]);
}

static bool step_ahead(Walk *walk, Ahead *ahead, const Word *word, bool taken)
{
    if (!walk->steps)
        return false;
    walk->steps--;
    step_locally(&ahead->watch, word, taken, &ahead->issue);
    if (ahead->started) {
        ahead->elapsed += ahead->issue.cycles;
        ahead->waits = may_wait_for_bus(walk->search, ahead, word);
        if (!word->starts || !ahead->visit(walk->search, ahead, word))
            return false;
        ahead->distance++;
        ahead->bus_delayed |= ahead->waits;
        ahead->doubtful |= word->may_switch && !word->switches;
        if (word->switches)
            ahead->written = regset_swapped(ahead->written);
    } else if (word == ahead->source) {
        ahead->started = true;
        ahead->source_taken = taken;
        ahead->loads = word_incoming(walk->search, word)->loads;
    }
    ahead->loads = loads_after(word, ahead->loads);
    ahead->bus_used |= risc_is_access(word->insn) && !word_is_local(word);
    ahead->previous = word;
    ahead->jumped = false;
    return true;
}

/* Runs the block's instructions from `from` up to `end`. */
static bool run_insns(Walk *walk, Ahead *ahead, const BasicBlock *block, uint32_t from,
                      uint32_t end, bool taken)
{
    for (uint32_t i = from; i < end; i++)
        if (!step_ahead(walk, ahead, graph_word(walk->search->graph, block->insns.at[i].word),
                        taken && i == block_jump(block)))
            return false;
    return true;
}

static uint32_t count_targets(const BasicBlock *block)
{
    return block->out.count - (block_fall(block) != NULL);
}

bool jumps_by_guess(const Graph *graph, const BasicBlock *block)
{
    uint32_t jump = block_jump(block);
    if (jump == NO_INDEX || block->insns.at[jump].code.op == RISC_JR)
        return false;
    const ValueSet *target = graph_value(graph, graph_word(graph, block->insns.at[jump].word)->s);
    return block->leaves && (count_targets(block) > 1 || target->offset_low != target->offset_high);
}

/* Whether the edge needs a result of zero from an instruction that cannot give one. */
static bool is_ruled_out(const Search *search, const BasicBlock *block, const Edge *edge)
{
    uint32_t index = block_jump(block);
    if (index == NO_INDEX)
        return false;
    RiscInsn jump = block->insns.at[index].code;
    if (risc_flags_read(jump) != FLAG_Z ||
        risc_condition_holds(jump.dst, FLAG_Z) != (edge->kind != GOES_ON))
        return false;
    while (index-- > 0) {
        const Word *word = graph_word(search->graph, block->insns.at[index].word);
        if (!insn_kills_flags(&block->insns.at[index]))
            continue;
        if (word_unit(word) != UNIT_ALU || !risc_writes(word->insn))
            return false;
        ValueSet result =
            valueset_operate(search->graph->table, word_chip(search, word), word->insn,
                             *word_s(search, word), *word_d(search, word));
        return result.ones || (result.low && result.low <= result.high);
    }
    return false;
}

/* Two conditional jumps may test the same thing, and a computed jump has fewer targets than the
 * analysis can rule out. */
static void take_edge(const Search *search, Ahead *ahead, const BasicBlock *block, const Edge *edge)
{
    ahead->jumped = edge->kind != GOES_ON;
    ahead->branches += block_fall(block) && count_targets(block);
    ahead->doubtful |= ahead->branches > 1 || is_ruled_out(search, block, edge) ||
                       (edge->kind == GOES_BY_JUMP && count_targets(block) > 1);
    ahead->guessed |=
        ahead->jumped && edge->to != ahead->resume && jumps_by_guess(search->graph, block);
    if (edge->kind == GOES_BY_CALL || edge->kind == GOES_BY_RETURN)
        ahead->resume = edge->kind == GOES_BY_CALL ? block->resume : NO_INDEX;
}

static void continue_ahead(Walk *walk, Ahead *ahead, InsnPlace place);

static void branch_ahead(Walk *walk, Ahead ahead, const BasicBlock *block, const Edge *edge)
{
    if (!run_insns(walk, &ahead, block, block_jump(block), block->insns.count,
                   edge->kind != GOES_ON))
        return;
    take_edge(walk->search, &ahead, block, edge);
    continue_ahead(walk, &ahead, (InsnPlace){edge->to, 0});
}

static void continue_ahead(Walk *walk, Ahead *ahead, InsnPlace place)
{
    const BasicBlock *block = graph_block(walk->search->graph, place.block);
    uint32_t jump = block_jump(block), end = block->insns.count;
    if (!run_insns(walk, ahead, block, place.index, jump < end ? jump : end, false))
        return;
    if (block_fall(block))
        branch_ahead(walk, *ahead, block, block_fall(block));
    uint32_t count = count_targets(block);
    const Edge *targets = count ? block->out.at + (block->out.count - count) : NULL;
    if (count && targets[count - 1].kind == GOES_BY_RETURN && ahead->resume != NO_INDEX)
        branch_ahead(walk, *ahead, block, &(Edge){.to = ahead->resume, .kind = GOES_BY_RETURN});
    else if (count && (count <= MOST_GUESSES || !jumps_by_guess(walk->search->graph, block)))
        for (uint32_t i = 0; i < count && walk->steps; i++)
            branch_ahead(walk, *ahead, block, &targets[i]);
    else
        run_insns(walk, ahead, block, jump, end, true);
}

void walk_ahead(Search *search, InsnPlace from, const Watch *watch, VisitAhead *visit)
{
    const Word *source = place_word(search, from);
    uint32_t jump = block_jump(graph_block(search->graph, from.block));
    Walk walk = {.search = search, .steps = MAX_STEPS_AHEAD};
    Ahead ahead = {.source = source,
                   .written = risc_writes(source->insn),
                   .watch = *watch,
                   .visit = visit,
                   .resume = NO_INDEX};
    continue_ahead(&walk, &ahead, (InsnPlace){from.block, from.index < jump ? from.index : jump});
}

static bool step_behind(Walk *walk, Behind *behind, const Word *word)
{
    if (!walk->steps)
        return false;
    walk->steps--;
    if (word->switches) {
        behind->read = regset_swapped(behind->read);
        behind->tracked = regset_swapped(behind->tracked);
    }
    if (!walk->visit(walk->search, behind, word))
        return false;
    behind->distance++;
    behind->read = (behind->read & ~word_overwrites(word)) | word_awaits(word);
    behind->stored |= word_unit(word) == UNIT_STORE;
    return true;
}

/* Notes that the path enters the block. Returns whether that can show anything new. */
static bool is_new_visit(const Search *search, const Behind *behind, uint32_t block)
{
    Entered *visit = &search->visits[block];
    unsigned state = 1U << (behind->stored + 2 * (behind->seen != NULL));
    if (visit->walk != search->walk)
        *visit = (Entered){search->walk, behind->read, 0};
    bool fresh = visit->read & ~behind->read || !(visit->states & state);
    visit->read &= behind->read;
    visit->states |= state;
    return fresh;
}

static void continue_behind(Walk *walk, Behind behind, InsnPlace place)
{
    Search *search = walk->search;
    const BasicBlock *block = graph_block(search->graph, place.block);
    while (place.index--)
        if (!step_behind(walk, &behind, place_word(search, place)))
            return;
    bool unseen = block->entry || !block->in.count;
    for (uint32_t i = 0; i < block->in.count && walk->steps; i++) {
        const BasicBlock *before = graph_block(search->graph, block->in.at[i]);
        bool falls = block_fall(before) && block_fall(before)->to == place.block;
        bool calls = !falls && before->resume != NO_INDEX && before->resume != place.block;
        bool guesses = !falls && jumps_by_guess(search->graph, before);
        unseen |= guesses;
        walk->steps--;
        if (guesses || (calls && behind.resume != NO_INDEX && before->resume != behind.resume) ||
            !is_new_visit(search, &behind, block->in.at[i]))
            continue;
        Behind branch = behind;
        if (calls)
            branch.resume = NO_INDEX;
        else if (!falls && graph_word(search->graph, block->label)->link)
            branch.resume = place.block;
        continue_behind(walk, branch, (InsnPlace){block->in.at[i], before->insns.count});
    }
    if (unseen)
        walk->visit(search, &behind, NULL);
}

void walk_behind(Search *search, InsnPlace from, RegSet tracked, void *context, VisitBehind *visit)
{
    const Word *source = place_word(search, from);
    Walk walk = {search, MAX_STEPS_BEHIND, visit};
    Behind behind = {.source = source, .tracked = tracked, .context = context, .resume = NO_INDEX};
    behind.read = word_awaits(source);
    search->walk++;
    continue_behind(&walk, behind, from);
}
