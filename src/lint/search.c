/* Walks forwards and backwards from one instruction. A walk that has entered a routine through a
 * call leaves it only to that caller. */
#include "lint/search.h"

enum { MAX_STEPS_AHEAD = 2000, MAX_STEPS_BEHIND = 1000 };

/* A jump with more guessed targets than this says nothing about any of them. */
enum { MOST_GUESSES = 16 };

typedef struct Walk {
    Lint *lint;
    unsigned steps; /* left */
    VisitBehind *visit;
} Walk;

static void note_waits(Ahead *ahead, const Site *site)
{
    for (unsigned i = 0; i < ahead->issue.count; i++) {
        const Stall *stall = &ahead->issue.stalls[i];
        if (stall->cause == STALL_EXTERNAL_LOAD || stall->cause == STALL_BUS_BUSY)
            ahead->bus_wait += stall->cycles;
    }
    bool is_access = risc_is_access(site->insn);
    ahead->elastic |=
        ahead->bus_wait || ahead->loose & risc_reads(site->insn) || (is_access && ahead->bus_used);
    if (is_access && !access_is_local(&site->access)) {
        ahead->bus_used = true;
        ahead->loose |= risc_writes(site->insn);
    }
}

static bool step_ahead(Walk *walk, Ahead *ahead, const Site *site, bool taken)
{
    if (!walk->steps)
        return false;
    walk->steps--;
    stepper_step(&ahead->watch, walk->lint->flow, site, taken, &ahead->issue);
    if (ahead->started) {
        ahead->distance++;
        ahead->elapsed += ahead->issue.cycles;
        if (!site->starts || !ahead->visit(walk->lint, ahead, site))
            return false;
        note_waits(ahead, site);
        ahead->doubtful |= site->may_switch && !site->switches;
        if (site->switches)
            ahead->written = regset_swap_banks(ahead->written);
    }
    ahead->started |= site == ahead->source;
    ahead->previous = site;
    ahead->jumped = false;
    return true;
}

static bool run_sites(Walk *walk, Ahead *ahead, const FlowNode *node, uint32_t from, uint32_t end,
                      bool taken)
{
    for (uint32_t i = from; i < end; i++) {
        uint32_t site = node->sites.at[i];
        if (!step_ahead(walk, ahead, &walk->lint->flow->sites.at[site],
                        taken && site == node->jump))
            return false;
    }
    return true;
}

static uint32_t jump_index(const FlowNode *node)
{
    uint32_t index = node->sites.count;
    while (node->jump != NO_INDEX && index && node->sites.at[--index] != node->jump)
        continue;
    return index;
}

bool edge_is_guess(const Flow *flow, const FlowEdge *edge)
{
    const FlowNode *node = &flow->nodes.at[edge->from];
    if (edge->kind == EDGE_FALL || node->jump == NO_INDEX)
        return false;
    const Site *jump = &flow->sites.at[node->jump];
    if (jump->insn.op == RISC_JR)
        return false;
    unsigned targets = node->out.count - jump_is_conditional(jump->insn);
    return jump->s.traits & TRAIT_OFFSET || (targets > 1 && !(jump->s.traits & TRAIT_PLACED));
}

/* Whether the edge needs a result of zero from an instruction that cannot give one. */
static bool is_ruled_out(const Flow *flow, const FlowNode *node, const FlowEdge *edge)
{
    if (node->jump == NO_INDEX)
        return false;
    RiscInsn jump = flow->sites.at[node->jump].insn;
    if (risc_flags_read(jump) != FLAG_Z ||
        risc_condition_holds(jump.dst, FLAG_Z) != (edge->kind != EDGE_FALL))
        return false;
    for (uint32_t i = jump_index(node); i-- > 0;) {
        const Site *site = &flow->sites.at[node->sites.at[i]];
        if (!(risc_info(site->insn)->sets & FLAG_ALL))
            continue;
        if (!site_is_alu_write(site))
            return false;
        Value result = value_operate(flow_chip(flow, node->jump), site->insn, site->s, site->d);
        return result.low || result.ones;
    }
    return false;
}

/* Two conditional jumps may test the same thing, and a computed jump has fewer targets than the
 * analysis can rule out. */
static void take_edge(const Flow *flow, Ahead *ahead, const FlowNode *node, const FlowEdge *edge)
{
    unsigned falls = 0;
    VEC_EACH(const FlowEdge, other, node->out)
        falls += other->kind == EDGE_FALL;
    ahead->branches += falls && node->out.count > 1;
    ahead->doubtful |=
        ahead->branches > 1 || (edge->kind == EDGE_JUMP && node->out.count > falls + 1);
    ahead->doubtful |= is_ruled_out(flow, node, edge);
    ahead->guessed |= edge_is_guess(flow, edge) && edge->to != ahead->resume;
    ahead->jumped = edge->kind != EDGE_FALL;
    if (edge->kind == EDGE_CALL || edge->kind == EDGE_RETURN)
        ahead->resume = edge->kind == EDGE_CALL ? node->resume : NO_INDEX;
}

static void continue_ahead(Walk *walk, Ahead *ahead, uint32_t index, uint32_t from)
{
    const FlowNode *node = &walk->lint->flow->nodes.at[index];
    uint32_t jump = jump_index(node), end = node->sites.count;
    if (!run_sites(walk, ahead, node, from, jump, false))
        return;
    bool forked = false;
    VEC_EACH(const FlowEdge, edge, node->out) {
        bool elsewhere = edge->kind == EDGE_RETURN && ahead->resume != NO_INDEX;
        bool wild = node->out.count > MOST_GUESSES && edge_is_guess(walk->lint->flow, edge);
        if ((elsewhere || wild) && edge->to != ahead->resume)
            continue;
        Ahead branch = *ahead;
        forked = true;
        if (!run_sites(walk, &branch, node, jump, end, edge->kind != EDGE_FALL))
            continue;
        take_edge(walk->lint->flow, &branch, node, edge);
        continue_ahead(walk, &branch, edge->to, 0);
    }
    if (!forked)
        run_sites(walk, ahead, node, jump, end, true);
}

void walk_ahead(Lint *lint, Place from, const Watch *watch, VisitAhead *visit)
{
    const Site *source = place_site(lint, from);
    uint32_t jump = jump_index(&lint->flow->nodes.at[from.node]);
    Walk walk = {.lint = lint, .steps = MAX_STEPS_AHEAD};
    Ahead ahead = {.source = source,
                   .written = risc_writes(source->insn),
                   .watch = *watch,
                   .visit = visit,
                   .resume = NO_INDEX};
    continue_ahead(&walk, &ahead, from.node, from.index < jump ? from.index : jump);
}

static bool step_behind(Walk *walk, Behind *behind, const Site *site)
{
    if (!walk->steps)
        return false;
    walk->steps--;
    behind->distance++;
    if (site->switches) {
        behind->read = regset_swap_banks(behind->read);
        behind->tracked = regset_swap_banks(behind->tracked);
    }
    if (!walk->visit(walk->lint, behind, site))
        return false;
    RegSet reads = risc_reads(site->insn);
    if (site_unit(site) == UNIT_STORE && risc_is_indexed(site->insn))
        reads &= ~((RegSet)1 << site->insn.dst); /* it does not wait for its data */
    behind->read = (behind->read & ~site_overwrites(site)) | reads;
    return true;
}

static void continue_behind(Walk *walk, Behind behind, Place place)
{
    Lint *lint = walk->lint;
    const FlowNode *node = &lint->flow->nodes.at[place.node];
    while (place.index--)
        if (!step_behind(walk, &behind, place_site(lint, place)))
            return;
    bool unseen = lint->flow->sites.at[node->sites.at[0]].entry || !node->in.count;
    VEC_EACH(const FlowEdge, edge, node->in)
        unseen |= edge_is_guess(lint->flow, edge);
    if (unseen) {
        Behind outside = behind;
        walk->visit(lint, &outside, NULL);
    }
    VEC_EACH(const FlowEdge, edge, node->in) {
        const FlowNode *before = &lint->flow->nodes.at[edge->from];
        if (lint->visits[edge->from] == lint->walk || edge_is_guess(lint->flow, edge) ||
            (edge->kind == EDGE_CALL && behind.resume != NO_INDEX &&
             before->resume != behind.resume))
            continue;
        lint->visits[edge->from] = lint->walk;
        Behind branch = behind;
        if (edge->kind == EDGE_CALL || edge->kind == EDGE_RETURN)
            branch.resume = edge->kind == EDGE_RETURN ? place.node : NO_INDEX;
        continue_behind(walk, branch, (Place){edge->from, before->sites.count});
    }
}

void walk_behind(Lint *lint, Place from, RegSet tracked, void *context, VisitBehind *visit)
{
    const Site *source = place_site(lint, from);
    Walk walk = {lint, MAX_STEPS_BEHIND, visit};
    Behind behind = {.source = source, .tracked = tracked, .context = context, .resume = NO_INDEX};
    if (!risc_is_indexed(source->insn))
        behind.read = risc_reads(source->insn);
    lint->walk++;
    continue_behind(&walk, behind, from);
}
