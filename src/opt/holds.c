/* Wherever the source may have a hazard, only the cycles that pass may be holding it off. So the
 * stretch from the load or divide to the instruction that it endangers is frozen, and so are the
 * neighbours of a control register's access. A forward pass finds what is in flight, and how
 * young; a backward pass finds what is endangered. */
#include "opt/holds.h"

enum {
    WINDOW = 40,        /* instructions that are kept behind a load; no bus is that slow */
    PHRASE_WINDOW = 16, /* behind a storep, which reads HIDATA as it goes out */
    PATCH_WINDOW = 6,   /* in front of patched code: a closer store would miss the prefetch */
    LEAD_IN = 6, /* in front of a hazard that one stall decides: they set the pipeline's state */
    BUS_LEAD_IN = 14, /* in front of an external access: whether the bus is still granted */
    CLOSE = 4,        /* a load that proves local is over after this many */
};

typedef struct {
    Pending pending;
    uint8_t youth[64]; /* instructions left of each register's window */
    uint8_t settling;  /* instructions left to keep behind a control access */
} Ahead;

typedef struct {
    RegSet endangered;
    uint8_t keep; /* instructions left to keep in front of a hazard */
    uint8_t bus;  /* those of them that may set the state of the bus */
} Behind;

typedef struct {
    const Facts *facts;
    const Flow *flow;
    Holds holds;
    uint8_t *freezes;
    Ahead *ahead;             /* at the start of each node */
    Behind *behind;           /* the same */
    RegSet *flying;           /* for each site, what stays in flight across it */
    bool *delicate;           /* for each site: one stall may decide its hazard */
    RegSet *young, *culprits; /* before each site */
    uint8_t settling_outside; /* left when control goes to unseen code */
} Finder;

static void freeze(Finder *finder, uint32_t site, Freeze why)
{
    if (finder->freezes[site] == FREEZE_NONE)
        finder->freezes[site] = (uint8_t)why;
}

static uint8_t settling_after(const Op *op)
{
    bool indexed = risc_is_indexed(op->insn);
    if (op->insn.op == RISC_STOREP)
        return PHRASE_WINDOW;
    if (!(op->traits & OP_ACCESS) || !(op->traits & OP_BARRIER))
        return 0;
    if (op->traits & OP_STORE)
        return indexed ? 4 : 2; /* flags-store */
    /* Until the load is served, an ALU result would change FLAGS, and a divide REMAIN. */
    return indexed ? 3 : (op->traits & OP_CONTROL) != 0;
}

static void pass_site(Finder *finder, Ahead *ahead, uint32_t site, bool slot)
{
    Op *op = &finder->holds.ops[site];
    Chip chip = flow_chip(finder->flow, site);
    RegSet flying = pending_registers(&ahead->pending), culprits;
    if (chip == CHIP_DSP && ahead->pending.far & op->reads) /* dsp-external-write */
        op->traits |= OP_GUARD;
    op->tolerated |= (uint8_t)hazard_step(&ahead->pending, op, &culprits);
    if (slot && !hazard_fits_slot(finder->facts, chip, op))
        op->tolerated |= HAZARD_SLOT;
    finder->culprits[site] |= culprits;
    finder->delicate[site] |= op->tolerated & (HAZARD_ADJACENT | HAZARD_MATRIX);
    finder->flying[site] |= flying & pending_registers(&ahead->pending);
    for (int n = 0; flying | op->writes && n < 64; n++) {
        if (flying >> n & 1 && ahead->youth[n])
            finder->young[site] |= (RegSet)1 << n;
        finder->delicate[site] |= culprits >> n & 1 && ahead->youth[n] > WINDOW - CLOSE;
        bool started = (op->writes & pending_registers(&ahead->pending)) >> n & 1;
        ahead->youth[n] = started                              ? WINDOW
                          : ahead->youth[n] && flying >> n & 1 ? ahead->youth[n] - 1
                                                               : 0;
    }
    if (ahead->settling || op->traits & OP_BARRIER || risc_info(op->insn)->width == 8)
        freeze(finder, site, op->insn.op == RISC_MMULT ? FREEZE_HAZARD : FREEZE_CONTROL);
    uint8_t settling = settling_after(op);
    ahead->settling = ahead->settling > settling ? ahead->settling - 1 : settling;
}

static bool at_least(uint8_t *value, uint8_t least)
{
    bool raised = *value < least;
    *value = raised ? least : *value;
    return raised;
}

static bool pass_node(Finder *finder, uint32_t index)
{
    const FlowNode *node = &finder->flow->nodes.at[index];
    Ahead ahead = finder->ahead[index];
    bool changed = false;
    if (finder->flow->sites.at[node->sites.at[0]].entry) {
        ahead.pending.outside_product = 1;
        at_least(&ahead.settling, finder->settling_outside);
    }
    for (uint32_t k = 0; k < node->sites.count; k++)
        pass_site(finder, &ahead, node->sites.at[k],
                  node->jump != NO_INDEX && k + 1 == node->sites.count);
    if (node->leaves) {
        finder->holds.exit_pending[index] = pending_registers(&ahead.pending);
        if (!node->resumes_interrupted)
            changed |= at_least(&finder->settling_outside, ahead.settling < 4 ? ahead.settling : 4);
    }
    if (ahead.pending.in_product) /* a label within a multiply group */
        finder->holds.ops[node->sites.at[node->sites.count - 1]].tolerated |= HAZARD_ADJACENT;
    VEC_EACH(const FlowEdge, edge, node->out) {
        Ahead *next = &finder->ahead[edge->to];
        Pending before = next->pending;
        pending_join(&next->pending, &ahead.pending, edge->kind != EDGE_FALL);
        changed |= !pending_equal(&before, &next->pending);
        changed |= at_least(&next->settling, ahead.settling);
        for (int n = 0; n < 64; n++)
            changed |= at_least(&next->youth[n], ahead.youth[n]);
    }
    return changed;
}

static void return_over_site(Finder *finder, Behind *behind, uint32_t site)
{
    const Op *op = &finder->holds.ops[site];
    bool starts = op->traits & OP_LOAD || op->insn.op == RISC_DIV;
    bool cause = starts && behind->endangered & op->writes;
    bool kept = behind->keep || cause || op->tolerated;
    behind->keep = behind->keep ? behind->keep - 1 : 0;
    if (finder->freezes[site] == FREEZE_DATA)
        at_least(&behind->keep, PATCH_WINDOW);
    behind->bus = op->traits & OP_EXTERNAL && (cause || behind->bus) ? BUS_LEAD_IN
                  : behind->bus                                      ? behind->bus - 1
                                                                     : 0;
    at_least(&behind->keep, behind->bus);
    if (cause && op->insn.op == RISC_DIV)
        at_least(&behind->keep, LEAD_IN);
    if (finder->delicate[site])
        at_least(&behind->keep, LEAD_IN + (op->tolerated & HAZARD_PENDING ? CLOSE : 1));
    if (kept && risc_info(op->insn)->effects & EFFECT_RACC)
        at_least(&behind->keep, 1);
    behind->endangered &= ~op->writes & finder->flying[site];
    behind->endangered |= finder->culprits[site];
    if (behind->keep) /* what is in flight makes stalls too */
        behind->endangered |= finder->young[site];
    if (kept || behind->endangered & finder->young[site])
        freeze(finder, site, FREEZE_HAZARD);
}

static bool return_over_node(Finder *finder, uint32_t index)
{
    const FlowNode *node = &finder->flow->nodes.at[index];
    Behind behind = {finder->holds.exit_pending[index], 0, 0}, *start = &finder->behind[index];
    VEC_EACH(const FlowEdge, edge, node->out) {
        behind.endangered |= finder->behind[edge->to].endangered;
        at_least(&behind.keep, finder->behind[edge->to].keep);
        at_least(&behind.bus, finder->behind[edge->to].bus);
    }
    for (uint32_t k = node->sites.count; k-- > 0;)
        return_over_site(finder, &behind, node->sites.at[k]);
    bool changed = behind.endangered != start->endangered || behind.keep != start->keep ||
                   behind.bus != start->bus;
    *start = behind;
    return changed;
}

/* A jump and its slot, or a multiply group, are frozen together or not at all. */
static void freeze_whole_units(Finder *finder, const FlowNode *node)
{
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t k = 1; k < node->sites.count; k++) {
            uint32_t at = pass ? node->sites.count - k : k;
            uint32_t first = node->sites.at[at - 1], second = node->sites.at[at];
            const Op *op = &finder->holds.ops[first];
            if (op_is_glued(op) || risc_is_jump(op->insn)) {
                freeze(finder, first, finder->freezes[second]);
                freeze(finder, second, finder->freezes[first]);
            }
        }
    }
}

Holds holds_find(Arena *arena, const Facts *facts, uint8_t *freezes)
{
    const Flow *flow = facts->flow;
    uint32_t sites = flow->sites.count, nodes = flow->nodes.count;
    Finder finder = {
        .facts = facts,
        .flow = flow,
        .holds = {ARENA_NEW(arena, Op, sites), ARENA_NEW(arena, RegSet, nodes)},
        .ahead = ARENA_NEW(arena, Ahead, nodes),
        .behind = ARENA_NEW(arena, Behind, nodes),
        .flying = ARENA_NEW(arena, RegSet, sites),
        .delicate = ARENA_NEW(arena, bool, sites),
        .young = ARENA_NEW(arena, RegSet, sites),
        .culprits = ARENA_NEW(arena, RegSet, sites),
    };
    finder.freezes = freezes;
    for (uint32_t site = 0; site < sites; site++)
        if (flow->sites.at[site].runs)
            finder.holds.ops[site] = op_from_site(facts, site);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t node = 0; node < nodes; node++)
            changed |= pass_node(&finder, node);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t node = nodes; node-- > 0;)
            changed |= return_over_node(&finder, node);
    }
    VEC_EACH(const FlowNode, node, flow->nodes)
        freeze_whole_units(&finder, node);
    return finder.holds;
}
