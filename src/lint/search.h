/* What the lint's checks share: their list of findings, and walks along the flow graph's paths.
 * Private to src/lint. */
#ifndef JAGAS_LINT_SEARCH_H
#define JAGAS_LINT_SEARCH_H

#include "lint/findings.h"
#include "lint/stepper.h"

typedef struct Lint {
    Arena *arena;
    const Cycles *cycles;
    const Flow *flow;
    const Program *program;
    Findings findings;
    uint8_t *interruptible; /* for each site: 0, or the Certainty that an interrupt can come */
    const Site *handler_load[CHIP_COUNT]; /* a handler's load that may be external, or NULL */
    uint32_t *visits, walk;               /* for each node, the last walk back that entered it */
} Lint;

/* Adds a finding on an item. The result is valid until the next one. */
Finding *lint_report(Lint *lint, FindingId id, Certainty certainty, uint32_t item,
                     const char *format, ...) PRINTF_LIKE(5, 6);
/* Points it at a second item. */
void lint_relate(const Lint *lint, Finding *finding, uint32_t item, const char *message);

static inline const char *site_mnemonic(const Site *site)
{
    return risc_info(site->insn)->mnemonic;
}

static inline RiscUnit site_unit(const Site *site)
{
    return (RiscUnit)risc_info(site->insn)->unit;
}

static inline Chip site_chip(const Lint *lint, const Site *site)
{
    return lint->program->blocks.at[site->block].chip;
}

/* Whether it is a load or store (`unit`) of exactly that CONTROL_ register. */
static inline bool site_accesses(const Site *site, RiscUnit unit, int control)
{
    return site_unit(site) == unit && site->access.control == control;
}

static inline bool site_is_alu_write(const Site *site)
{
    return site_unit(site) == UNIT_ALU && risc_writes(site->insn);
}

/* The registers that it writes without first waiting for them. */
static inline RegSet site_overwrites(const Site *site)
{
    return risc_writes(site->insn) & ~risc_reads(site->insn);
}

/* An instruction, as one node runs it. */
typedef struct Place {
    uint32_t node, index;
} Place;

static inline const Site *place_site(const Lint *lint, Place place)
{
    return &lint->flow->sites.at[lint->flow->nodes.at[place.node].sites.at[place.index]];
}

/* The analysis gives a jump through a value that it has lost track of every target that it cannot
 * rule out. Most of those edges are never taken. */
bool edge_is_guess(const Flow *flow, const FlowEdge *edge);

/* One path on from an instruction, as far as the one being visited. Each branch has its own copy.
 */
typedef struct Ahead {
    const Site *source, *previous;
    RegSet written;    /* by the source, named in the bank now in use */
    Issue issue;       /* of the visited instruction */
    unsigned distance; /* instructions: 1 for the next */
    unsigned elapsed;  /* cycles since the source issued */
    unsigned bus_wait; /* those of them spent waiting for the bus */
    RegSet loose;      /* registers that loads since the source may bring over the bus */
    bool bus_used;     /* an access since the source may be external */
    bool elastic;      /* a wait before this instruction has an unknown length */
    bool doubtful;     /* the path may not exist, or the bank may have changed */
    bool guessed;      /* it has taken an edge that is a guess */
    bool jumped;       /* this instruction is the target of a taken jump */
    unsigned memo;     /* the visitor's own; starts at 0 */

    /* The walk's own. */
    Watch watch;
    bool (*visit)(Lint *lint, struct Ahead *ahead, const Site *site);
    bool started;
    unsigned branches;
    uint32_t resume;
} Ahead;

/* Returns whether to go on along this path. */
typedef bool VisitAhead(Lint *lint, Ahead *ahead, const Site *site);

/* Visits what follows `from`, on every path, on the pipeline model. `watch` is its state before
 * that instruction, or for a delay slot before the jump. The work is bounded. */
void walk_ahead(Lint *lint, Place from, const Watch *watch, VisitAhead *visit);

/* One path back from an instruction. */
typedef struct Behind {
    const Site *source;
    unsigned distance; /* 1 for the instruction just before */
    RegSet read;       /* by the instructions between, so that their writes have landed */
    RegSet tracked;    /* the visitor's own */
    const Site *seen;  /* the visitor's own; starts as NULL */
    void *context;     /* shared by all paths */
    uint32_t resume;   /* the walk's own */
} Behind;

/* `site` is NULL where the path comes in from unseen code. Returns whether to go on. */
typedef bool VisitBehind(Lint *lint, Behind *behind, const Site *site);

/* Visits what precedes `from`, entering each node once. The work is bounded. */
void walk_behind(Lint *lint, Place from, RegSet tracked, void *context, VisitBehind *visit);

/* The checks. Those that take a Place are called for every instruction of every node. */
void lint_check_layout(Lint *lint);                                 /* placement.c */
void check_placement(Lint *lint, Place place);                      /* placement.c */
void check_scoreboard(Lint *lint, Place place, const Watch *watch); /* scoreboard.c */
void check_hidden_state(Lint *lint, Place place);                   /* hidden.c */
void check_interrupts(Lint *lint); /* interrupts.c; fills in `interruptible` and `handler_load` */
void check_advice(Lint *lint);     /* advice.c */

#endif
