/* Finds the certificate that the kernel checks. Nothing here is trusted: a wrong choice leaves a
 * goal that cannot be proven, or an edge that is not covered.
 *
 * It has two guides. One is the optimizer's witness, which is the origin of each instruction. The
 * other is a sample: both programs run on the same random numbers, which shows what is equal. */
#ifndef JAGAS_CHECK_SEARCH_SEARCH_H
#define JAGAS_CHECK_SEARCH_SEARCH_H

#include "check/kernel/proof.h"

/* A variable is free, a constant, or a constant plus a multiple of one of the node's counters. */
typedef struct Shape {
    Term base; /* the constant; NO_TERM when it is free */
    int16_t step;
    uint8_t counter;
    uint8_t changes : 4, leaps : 4;
} Shape;

/* How the value of a carried load has been used so far. */
typedef struct Usage {
    RegSet holders; /* registers that depend on it */
    bool used;      /* it has gone into a store, a product or a jump */
    uint32_t age;   /* in segments */
} Usage;

/* A value on each of a few random paths. */
enum { PATHS = 4 };

typedef struct Sample {
    uint32_t on[PATHS];
} Sample;

/* What the search keeps beside a node. */
typedef struct Notes {
    Node *parent;                   /* the node that first led here; NULL for an entry */
    VEC(Node *) sources;            /* all that ever led here */
    RegSet split[SIDES];            /* registers whose code addresses are part of its key */
    bool superseded;                /* by nodes with longer keys, which its sources now lead to */
    bool fresh;                     /* it is among Search.fresh */
    bool settled;                   /* its segment would run as it last did */
    bool consulted[VARIABLE_COUNT]; /* that run, or an edge, depended on the variable's bounds */
    bool grown[VARIABLE_COUNT];     /* they have grown since, and the edges are yet to tell */
    bool tested[SIDES];             /* Z and N are those of SLOT_TESTED */
    uint32_t strays; /* segments in a row, up to this one, that end at unrelated jumps */
    Shape shapes[VARIABLE_COUNT];
    int64_t limits[MAX_COUNTERS]; /* the count at which some test turns, or 0 */
    Usage *carried, *leaving;
    uint32_t seed; /* of the sample; 0 until there is one */
    Sample *sample;
    bool final; /* that was taken after the variables had come to rest */
} Notes;

/* What it keeps beside a source item. */
typedef struct ItemNotes {
    RegSet split[SIDES];
    int32_t surplus; /* for align.c; zero between its calls */
    bool tested;     /* a conditional jump that the new code claims to keep */
} ItemNotes;

typedef struct Sampled {
    uint32_t seed;
    Sample sample;
} Sampled;

typedef struct Search {
    Proof *proof;
    ItemNotes *items;
    uint64_t *work; /* by block */
    /* These last as long as the nodes. */
    VEC(Notes *) notes;
    VEC(uint64_t) queue;   /* a bit for each node that must run again */
    uint32_t lowest;       /* no word of the queue below this one has a bit */
    VEC(Node *) fresh;     /* those that have run since the caller last emptied this */
    uint32_t *node_counts; /* by block */
    VEC(Sampled) sampled;  /* by term */
    uint32_t seeds;
    bool swept;
} Search;

static inline Notes *search_notes(const Search *search, const Node *node)
{
    return search->notes.at[node->index];
}

/* explore.c */

/* Forgets the nodes, whose memory the caller has released. */
void search_restart(Search *search);
void search_requeue(void *context, Node *node);
/* Runs new entries, and every node that has changed, until none does. */
void search_explore(Search *search);
/* Whether a block has used up its budget, so that its nodes no longer run. */
bool search_is_exhausted(const Search *search, uint32_t block);
/* Gives every edge its counts, which completes the certificate. */
void search_count_edges(Search *search);

/* align.c */

/* Runs both programs from the focused node to endings that belong together. */
void search_run_segment(Search *search);

/* pairing.c */

/* Chooses the partners of the focused segment's events. */
void search_pair_events(Search *search);

/* merge.c */

/* The most that has happened to a node: some bounds have grown, its segment depends on those, or
 * its variables start as other terms. */
typedef enum { UNCHANGED, GROWN, UNSETTLED, RESHAPED } Change;

/* Makes the variables of the edge's target cover its values. */
Change search_merge(Search *search, const Edge *edge, bool first);
/* The same for a settled segment, which only hands on the variables that have `grown`. */
Change search_forward(Search *search, const Edge *edge, const bool grown[VARIABLE_COUNT]);
/* Fills in the values that an edge gives to the counters of its target. */
void search_count_edge(Search *search, Edge *edge);

/* sample.c */

/* A digest of what a term is on all the paths. */
uint32_t search_sample(Search *search, const Node *node, Term term);
void search_sample_entry(Search *search, const Node *node);
/* Takes the sample along an edge that has its counts, whatever its condition says. Once the nodes
 * are `final`, only some of the paths go along each edge into a join. */
void search_sample_edge(Search *search, const Edge *edge, bool final);

/* tactics.c */

/* Has the kernel prove the goals, and chooses its rules. */
void search_equate(Search *search);

#endif
