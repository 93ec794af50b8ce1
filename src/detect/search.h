/* What the checks share: what is known at each instruction, and walks along the flow graph's paths.
 * Private to src/detect. */
#ifndef JAGAS_DETECT_SEARCH_H
#define JAGAS_DETECT_SEARCH_H

#include "detect/find.h"
#include "hazard/pairs.h"
#include "timing/numbers.h"
#include "timing/stalls.h"

/* The registers of loads that may be external, and that nothing has waited for. External loads land
 * in order, so a wait for one is a wait for those before it. */
typedef struct Loads {
    RegSet flying;
    RegSet latest;       /* of those, the ones that no other such load has followed */
    unsigned latest_for; /* instructions for which the latest is still likely to be on its way */
} Loads;

/* The facts that hold on some path into an instruction. */
typedef struct Incoming {
    Loads loads;
    /* Interrupt enable bits: that the source sets; that it may set, those included; and that an
     * overlay finds set. */
    uint32_t enabled, maybe_enabled, inherited;
} Incoming;

/* How the current walk back has entered a block. */
typedef struct Entered {
    uint32_t walk;
    RegSet read; /* each time */
    unsigned states;
} Entered;

typedef struct Search {
    Arena *arena;
    const Graph *graph;
    const Program *program;
    Findings *findings;
    Incoming *incoming;                   /* for each word */
    HazardClasses *classes, all_classes;  /* for each word, and their union */
    const Word *handler_load[CHIP_COUNT]; /* a handler's load that may be external, or NULL */
    /* For each register of bank 0, such a load to it that can be interrupted, or NULL. */
    const Word *interrupted_loads[CHIP_COUNT][32];
    Entered *visits; /* for each block */
    uint32_t walk;
} Search;

/* A bit of a RegSet, by the name that the instruction gives it. */
const char *search_register(const Search *search, const Word *word, unsigned reg);

static inline const char *word_mnemonic(const Word *word)
{
    return risc_info(word->insn)->mnemonic;
}

static inline RiscUnit word_unit(const Word *word)
{
    return (RiscUnit)risc_info(word->insn)->unit;
}

static inline Chip word_chip(const Search *search, const Word *word)
{
    return graph_chip(search->graph, word->region);
}

/* What the registers in its two fields hold before it runs. */
static inline const ValueSet *word_s(const Search *search, const Word *word)
{
    return graph_value(search->graph, word->s);
}

static inline const ValueSet *word_d(const Search *search, const Word *word)
{
    return graph_value(search->graph, word->d);
}

/* In a program that has or may enable an interrupt, and in any overlay. */
static inline bool interrupts_may_be_on(const Search *search, const Word *word)
{
    return search->graph->regions.at[word->region].interrupts;
}

static inline const Incoming *word_incoming(const Search *search, const Word *word)
{
    return &search->incoming[word - search->graph->words.at];
}

static inline HazardClasses word_classes(const Search *search, const Word *word)
{
    return search->classes[word - search->graph->words.at];
}

/* Whether it is a load or store (`unit`) of exactly that CONTROL_ register. */
static inline bool word_accesses(const Word *word, RiscUnit unit, unsigned control)
{
    const Footprint *footprint = &word->footprint;
    return word_unit(word) == unit && footprint->controls == CONTROL_BIT(control) &&
           valueset_is_exact(&footprint->address);
}

static inline bool word_is_local(const Word *word)
{
    return !word->footprint.may_be_external;
}

static inline bool word_is_external(const Word *word)
{
    return word->footprint.may_be_external && !word->footprint.may_be_local;
}

static inline bool word_may_load_externally(const Word *word)
{
    return word_unit(word) == UNIT_LOAD && !word_is_local(word);
}

static inline bool word_is_indexed_store(const Word *word)
{
    return word_unit(word) == UNIT_STORE && risc_is_indexed(word->insn);
}

/* The registers that it writes without first waiting for them. */
static inline RegSet word_overwrites(const Word *word)
{
    return risc_writes(word->insn) & ~risc_reads(word->insn);
}

/* The registers that it waits for and reads: an indexed store does not wait for its data. */
RegSet word_awaits(const Word *word);

/* An instruction's place in a basic block. */
typedef struct InsnPlace {
    uint32_t block, index;
} InsnPlace;

static inline const Word *place_word(const Search *search, InsnPlace place)
{
    return graph_word(search->graph,
                      graph_block(search->graph, place.block)->insns.at[place.index].word);
}

/* incoming.c */

void search_solve_incoming(Search *search);
Loads loads_after(const Word *word, Loads loads);
/* How sure it is that one can come at this very instruction. */
Certainty interrupt_certainty(const Search *search, const Word *word);

/* walk.c */

/* Whether its jump goes through a value that the analysis has lost track of. It then has every
 * target that cannot be ruled out, and most of those edges are never taken. */
bool jumps_by_guess(const Graph *graph, const BasicBlock *block);

/* Issues an instruction as soon as it can issue: an external access is timed as a local one. */
void step_locally(Watch *watch, const Word *word, bool taken, Issue *issue);

/* One path on from an instruction, as far as the one being visited. */
typedef struct Ahead {
    const Word *source, *previous;
    RegSet written;    /* by the source, named in the bank now in use */
    Issue issue;       /* of the visited instruction */
    unsigned distance; /* instructions between the two */
    unsigned elapsed;  /* cycles since the source issued, if nothing waits for the bus */
    Loads loads;
    bool bus_delayed;  /* an instruction between may wait for the bus */
    bool waits;        /* the visited one may */
    bool doubtful;     /* the path may not exist, or the bank may have changed */
    bool guessed;      /* it has taken an edge that is a guess */
    bool source_taken; /* the source is a jump, and the path takes it */
    bool jumped;       /* the visited instruction is the target of a taken jump */
    unsigned memo;     /* the visitor's own; 0 at first */
    RegSet marks[2];   /* likewise */

    /* The walk's own. */
    Watch watch;
    bool (*visit)(Search *search, struct Ahead *ahead, const Word *word);
    bool started, bus_used;
    unsigned branches;
    uint32_t resume;
} Ahead;

/* Returns whether to go on along this path. */
typedef bool VisitAhead(Search *search, Ahead *ahead, const Word *word);

/* Visits what follows `from`, on every path, on the pipeline model. `watch` is its state before
 * that instruction, or for a delay slot before the jump. The work is bounded. */
void walk_ahead(Search *search, InsnPlace from, const Watch *watch, VisitAhead *visit);

/* Adds a hazard that the source begins and `word` completes. It is no surer than its path. */
Finding *walk_report(Search *search, const Ahead *ahead, const Word *word, HazardId id,
                     Certainty certainty, const char *message);

/* One path back from an instruction. */
typedef struct Behind {
    const Word *source;
    unsigned distance; /* instructions between the two */
    RegSet read;       /* by those and the source, so that their writes have landed */
    bool stored;       /* one of those between is a store, which waits for every load */
    RegSet tracked;    /* the visitor's own */
    const Word *seen;  /* the visitor's own; starts as NULL */
    void *context;     /* shared by all paths */
    uint32_t resume;   /* the walk's own */
} Behind;

/* `word` is NULL where the path comes in from unseen code. Returns whether to go on. */
typedef bool VisitBehind(Search *search, Behind *behind, const Word *word);

/* Visits what precedes `from`. It enters a block again only on a path that has waited for less, or
 * differs in whether it has `seen` something. The work is bounded. */
void walk_behind(Search *search, InsnPlace from, RegSet tracked, void *context, VisitBehind *visit);

/* The checks. Those that take an InsnPlace or a Word are called for every instruction. */
void search_classify(Search *search);                                        /* distance.c */
void search_distances(Search *search, InsnPlace place, const Watch *watch);  /* distance.c */
void search_scoreboard(Search *search, InsnPlace place, const Watch *watch); /* scoreboard.c */
void search_hidden_state(Search *search, InsnPlace place);                   /* hidden.c */
void search_layout(Search *search);                                          /* placement.c */
void search_operands(Search *search, const Word *word);                      /* placement.c */
void search_interrupts(Search *search);                     /* interrupts.c, before the others */
void search_handler_write(Search *search, InsnPlace place); /* interrupts.c */
void search_host_writes(Search *search);                    /* host.c */

#endif
