/* What the source's own timing protects.
 *
 * A forward walk finds how near each instruction is to each hazard; an edit may bring it no nearer.
 * Where only stalls can be holding a hazard off, that is not enough, and the stretch between its
 * two ends is held. So is whatever issues while an access to FLAGS or CTRL takes effect. */
#include <string.h>

#include "base/bits.h"
#include "edit/journal.h"
#include "ir/dataflow.h"

enum { PATCH_WINDOW = 6 }; /* in front of patched code: a closer store would miss the prefetch */

Pending holds_pending_at_entry(const Editor *editor, const BasicBlock *block)
{
    const Word *label = graph_word(editor->graph, block->label);
    Pending pending = pending_at_entry();
    if (label->escapes)
        pending_join(&pending, &editor->outside[graph_chip(editor->graph, block->region)], true);
    return pending;
}

static void flow_into(Dataflow *dataflow, uint32_t to, const Pending *pending, bool taken)
{
    Pending *into = &editor_state(dataflow->problem, to)->pending_in, before = *into;
    pending_join(into, pending, taken);
    if (!pending_equal(&before, into))
        dataflow_request_block(dataflow, to);
}

/* Of what is pending at an exit, only what is in flight reaches an entry. */
static void visit(Dataflow *dataflow, uint32_t index)
{
    Editor *editor = dataflow->problem;
    const BasicBlock *block = editor_block(editor, index);
    BlockState *state = editor_state(editor, index);
    Pending *outside = &editor->outside[graph_chip(editor->graph, block->region)];
    state->pending_out = state->pending_in;
    if (!state->pending_in.reached)
        return;
    pending_pass(&editor->walk, &state->pending_out, block);
    VEC_EACH(const Edge, edge, block->out)
        if (editor_block(editor, edge->to)->region == block->region)
            flow_into(dataflow, edge->to, &state->pending_out, edge->kind != GOES_ON);
    if (block->resumes || !graph_exits(editor->graph, block))
        return;
    Pending flights = state->pending_out;
    for (int distance = 0; distance < HAZARD_MAX_DISTANCE; distance++) {
        flights.results[distance] = 0;
        flights.recent[distance] &=
            CLASS_DIVCTRL_STORE | CLASS_MTXC_STORE | CLASS_MTXA_STORE | CLASS_MOD_STORE;
    }
    memset(flights.ages, 0, sizeof flights.ages); /* an edit may bring them as near as that */
    flights.own = flights.slow = 0;               /* no timing that can be seen holds those off */
    flights.meeting_left = flights.close_left = flights.store_age = flights.store_sure =
        flights.store_left = 0;
    pending_join(outside, &flights, true);
}

void holds_walk(Editor *editor)
{
    Arena scratch = arena_scratch(editor->arena);
    Dataflow dataflow = {
        .arena = &scratch, .visit = visit, .problem = editor, .graph = editor->graph};
    Pending before[CHIP_COUNT];
    VEC_EACH(BlockState, state, editor->states)
        state->pending_in = state->pending_out = (Pending){0};
    do {
        for (int chip = 0; chip < CHIP_COUNT; chip++) {
            Pending entry = pending_at_entry();
            entry.far = editor->graph->processors[chip].loading;
            pending_join(&editor->outside[chip], &entry, true);
            before[chip] = editor->outside[chip];
        }
        for (uint32_t index = 0; index < editor->graph->blocks.count; index++) {
            const BasicBlock *block = editor_block(editor, index);
            Pending entry = holds_pending_at_entry(editor, block);
            if (block->entry)
                flow_into(&dataflow, index, &entry, true);
            VEC_EACH(const uint32_t, from, block->in)
                if (editor_block(editor, *from)->region != block->region)
                    flow_into(&dataflow, index, &before[graph_chip(editor->graph, block->region)],
                              true);
        }
        dataflow_solve(&dataflow);
    } while (!pending_equal(&before[CHIP_GPU], &editor->outside[CHIP_GPU]) ||
             !pending_equal(&before[CHIP_DSP], &editor->outside[CHIP_DSP]));
    arena_free(&scratch);
}

/* Finds how soon the source overwrites a load in flight, or hands it to unseen code. */
static void visit_needs(Dataflow *dataflow, uint32_t index)
{
    const Editor *editor = dataflow->problem;
    const BasicBlock *block = editor_block(editor, index);
    LoadAges *known = &editor->walk.needs[block->label], needs = {{0}};
    const Pending *pending = &editor_state(editor, index)->pending_out;
    for (uint32_t left = pending->far; left; left &= left - 1)
        needs.of[bits_lowest(left)] =
            pending_age_needed(&editor->walk, pending, block, bits_lowest(left), false);
    for (uint32_t i = block->insns.count; i-- > 0;) {
        const Insn *insn = &block->insns.at[i];
        const Tolerance *tolerance = editor->walk.tolerances[2 * (size_t)insn->word];
        for (unsigned reg = 0; reg < 32; reg++)
            needs.of[reg] = tolerance && tolerance->loads[reg] ? BUS_WINDOW
                            : needs.of[reg] && !(insn->writes >> reg & 1)
                                ? (uint8_t)(needs.of[reg] - 1)
                                : 0;
    }
    if (memcmp(&needs, known, sizeof needs) != 0)
        dataflow_request_dependents(dataflow, index);
    *known = needs;
}

/* So many instructions are still to be held, on the way from or to a word. */
typedef struct {
    uint32_t word;
    uint8_t left, held, hazard;
    uint8_t lead_in; /* of those, the ones beyond the hazard's other end */
    uint32_t loads;  /* the registers of the loads that are that end, if any are */
} Stretch;

typedef struct {
    Editor *editor;
    Stretch *stretches;          /* for each block, at its start */
    Stretch outside[CHIP_COUNT]; /* across unseen code */
    bool crossed;                /* that has grown */
    bool guardable; /* the stretches of quotient-late, which come last, so that no other needs the
                       words that they hold */
} Holder;

static bool lengthen(Stretch *stretch, Stretch other)
{
    bool longer = other.left > stretch->left;
    *stretch = longer ? other : *stretch;
    return longer;
}

static void hold(Graph *graph, uint32_t word, Stretch stretch)
{
    bool fresh = graph_word(graph, word)->held == HELD_NONE;
    graph_hold(graph, word, (Held)stretch.held,
               stretch.held == HELD_HAZARD ? NO_INDEX : stretch.word,
               stretch.held == HELD_HAZARD ? stretch.word : NO_INDEX);
    if (fresh)
        graph_word(graph, word)->hazard = stretch.hazard;
}

/* Whether the other end of a stretch may lie on the way to a point. */
static bool is_in_flight(Stretch stretch, const Pending *pending)
{
    if (stretch.hazard == HAZARD_DSP_EXTERNAL_WRITE)
        return pending->meeting_left;
    if (stretch.hazard == HAZARD_WAW_PENDING)
        return pending->slow & stretch.loads || pending->quotient;
    return pending->far || pending->quotient;
}

static bool is_other_end(const Editor *editor, Stretch stretch, const Insn *insn)
{
    if (stretch.held != HELD_HAZARD || insn->word == stretch.word || !(insn->traits & INSN_FAR))
        return false;
    return (stretch.hazard == HAZARD_DSP_EXTERNAL_WRITE &&
            pending_parts_stores(editor->graph, insn,
                                 editor->walk.tolerances[2 * (size_t)stretch.word]->store_sure)) ||
           (stretch.hazard == HAZARD_WAW_PENDING && insn->writes & stretch.loads);
}

static void visit_backward(Dataflow *dataflow, uint32_t index)
{
    Holder *holder = dataflow->problem;
    Graph *graph = holder->editor->graph;
    const BasicBlock *block = graph_block(graph, index);
    const Pending *pending = &editor_state(holder->editor, index)->pending_out;
    Stretch stretch = {0}, *outside = &holder->outside[graph_chip(graph, block->region)];
    VEC_EACH(const Edge, edge, block->out) {
        Stretch next = holder->stretches[edge->to];
        if (next.left <= next.lead_in + HAZARD_MAX_DISTANCE || is_in_flight(next, pending))
            lengthen(&stretch, next);
    }
    if (block->leaves && pending->quotient && !block->resumes && is_in_flight(*outside, pending))
        lengthen(&stretch, *outside);
    for (uint32_t i = block->insns.count; i-- > 0;) {
        uint32_t word = block->insns.at[i].word;
        const Tolerance *tolerance = holder->editor->walk.tolerances[2 * (size_t)word];
        if (stretch.left > stretch.lead_in + 1 &&
            is_other_end(holder->editor, stretch, &block->insns.at[i]))
            stretch.left = (uint8_t)(stretch.lead_in + 1);
        if (tolerance && tolerance->delicate &&
            holder->guardable == (tolerance->hazard == HAZARD_QUOTIENT_LATE))
            lengthen(&stretch, (Stretch){word, (uint8_t)(tolerance->delicate + 1), HELD_HAZARD,
                                         tolerance->hazard,
                                         (uint8_t)(tolerance->delicate - tolerance->distance - 1),
                                         (uint32_t)tolerance->registers});
        if (graph_word(graph, word)->written ||
            (block->insns.at[i].code.op == RISC_MOVEI && graph_word(graph, word + 1)->written))
            lengthen(&stretch, (Stretch){word, PATCH_WINDOW + 1, HELD_DATA, 0, PATCH_WINDOW, 0});
        if (!stretch.left)
            continue;
        hold(graph, word, stretch);
        if (--stretch.left == stretch.lead_in && stretch.held == HELD_HAZARD)
            graph_word(graph, stretch.word)->held_by[0] = word;
    }
    if (graph_word(graph, block->label)->escapes && stretch.left > stretch.lead_in)
        holder->crossed |= lengthen(outside, stretch);
    if (lengthen(&holder->stretches[index], stretch))
        dataflow_request_dependents(dataflow, index);
}

/* The instructions behind an access that issue before it has taken effect. */
static uint8_t settling_after(const Graph *graph, const Insn *insn)
{
    HazardId why;
    if (!(insn->traits & INSN_BARRIER) || !risc_is_access(insn->code) ||
        graph_word(graph, insn->word)->stops)
        return 0;
    if (insn->traits & INSN_LOAD)
        return insn->classes & CLASS_INDEXED ? SERVED_INDEXED : 0;
    return (uint8_t)hazard_safe_distance(CLASS_FLAGS_STORE | (insn->classes & CLASS_INDEXED),
                                         CLASS_FLAGS_USE, 0, &why);
}

static void visit_forward(Dataflow *dataflow, uint32_t index)
{
    Holder *holder = dataflow->problem;
    Graph *graph = holder->editor->graph;
    const BasicBlock *block = graph_block(graph, index);
    Stretch stretch = holder->stretches[index],
            *outside = &holder->outside[graph_chip(graph, block->region)];
    if (graph_word(graph, block->label)->escapes)
        lengthen(&stretch, *outside);
    VEC_EACH(const Insn, insn, block->insns) {
        uint8_t settling = settling_after(graph, insn);
        if (settling)
            lengthen(&stretch,
                     (Stretch){insn->word, (uint8_t)(settling + 1), HELD_CONTROL, 0, 0, 0});
        if (stretch.left) {
            hold(graph, insn->word, stretch);
            stretch.left--;
        }
    }
    if (block->leaves && !block->resumes)
        holder->crossed |= lengthen(outside, stretch);
    VEC_EACH(const Edge, edge, block->out)
        if (lengthen(&holder->stretches[edge->to], stretch))
            dataflow_request_block(dataflow, edge->to);
}

/* A multiply group that a label parts, or a resmac with no product, depends on every neighbour. */
static void find_broken_groups(Editor *editor, const BasicBlock *block)
{
    for (uint32_t i = 0; i < block->insns.count; i++) {
        const Insn *insn = &block->insns.at[i];
        bool continues = !(insn->classes & CLASS_OUTSIDE_SUM);
        if ((continues && !(i && insn_is_glued(insn - 1))) ||
            (insn_is_glued(insn) && i + 1 == block->insns.count)) {
            Tolerance **tolerance = &editor->walk.tolerances[2 * (size_t)insn->word];
            *tolerance = *tolerance ? *tolerance : ARENA_NEW(editor->arena, Tolerance, 1);
            (*tolerance)->hazard =
                (*tolerance)->delicate ? (*tolerance)->hazard : HAZARD_MAC_SEQUENCE;
            (*tolerance)->delicate =
                (*tolerance)->delicate ? (*tolerance)->delicate : HAZARD_MAX_DISTANCE;
        }
    }
}

void holds_find(Editor *editor)
{
    Graph *graph = editor->graph;
    Arena scratch = arena_scratch(editor->arena);
    editor->walk = (HazardWalk){
        graph, ARENA_NEW(editor->arena, Tolerance *, 2 * graph->words.count),
        ARENA_NEW(editor->arena, LoadAges, graph->words.count), graph->words.count, editor->arena};
    holds_walk(editor);
    Dataflow needs = {.arena = &scratch,
                      .visit = visit_needs,
                      .problem = editor,
                      .graph = graph,
                      .backward = true};
    dataflow_request_all(&needs);
    dataflow_solve(&needs);
    VEC_EACH(const BasicBlock, block, graph->blocks)
        find_broken_groups(editor, block);
    for (int pass = 0; pass < 3; pass++) {
        bool backward = pass > 0;
        Holder holder = {editor, ARENA_NEW(&scratch, Stretch, graph->blocks.count), .crossed = true,
                         .guardable = pass == 2};
        Dataflow dataflow = {.arena = &scratch,
                             .visit = backward ? visit_backward : visit_forward,
                             .problem = &holder,
                             .graph = graph,
                             .backward = backward};
        while (holder.crossed) {
            holder.crossed = false;
            dataflow_request_all(&dataflow);
            dataflow_solve(&dataflow);
        }
    }
    arena_free(&scratch);
}
