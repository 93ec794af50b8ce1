/* The flow graph under edit: what every pass of the optimizer works through.
 *
 * A pass opens an edit, changes some basic blocks, and commits. The commit lays the code out, times
 * it on the model and walks it for hazards, each only as far as the change reaches, and undoes the
 * edit if it fails or costs too much. So between edits the code is always valid and its cost known.
 * Edits nest, so that a large trial is undone just as a small one is. */
#ifndef JAGAS_EDIT_EDITOR_H
#define JAGAS_EDIT_EDITOR_H

#include "edit/pending.h"
#include "edit/rules.h"
#include "program/plan.h"

/* An unknown pointer is timed both ways. */
enum { IF_LOCAL, IF_EXTERNAL, SCENARIOS };

/* A block is timed from the pipeline states of its likeliest ways in. */
enum { FEEDERS = 2 };

/* Each is in cycles times weight. */
typedef struct Cost {
    int64_t cycles[SCENARIOS];
    int64_t ties;      /* for size, and for straying from the source's order */
    int32_t overdraft; /* bytes by which code overruns fixed anchors, while the layout is elastic */
} Cost;

typedef struct Feeder {
    uint32_t block; /* or NO_INDEX, for an idle pipeline */
    bool taken;
} Feeder;

/* Where a block may lie. One with a modulus is an anchor: the layout is worked out from each anchor
 * to the next. */
typedef struct Placement {
    uint32_t modulus; /* it may move only by multiples of this; 0 for any distance */
    bool exact;       /* it may not move at all */
    bool floor;       /* nor move down */
    bool phased;      /* it starts at `phase`, modulo 4 */
    bool rigid;       /* timing that holds a hazard off depends on that */
    uint8_t phase;
    bool hosts; /* padding may go behind it */
} Placement;

/* The words that one jr crosses, itself included. */
enum { LONGEST_HOP = 1 + JR_MAX_WORDS };

typedef struct Crossing {
    uint32_t nops, hops;
} Crossing;

/* What the editor keeps beside each basic block. */
typedef struct BlockState {
    Placement placement;
    Pipeline exits[SCENARIOS][2]; /* not taken, and taken */
    Feeder feeders[FEEDERS];
    uint32_t second_share; /* 256ths of its runs that come from the second feeder */
    uint32_t taken_share;  /* and that end in a taken jump */
    bool named;            /* an instruction may make its address */
    int32_t overdraft;     /* of the code in front of it */
    uint8_t timed_at;      /* the address, modulo 4, that it is timed for */
    int64_t pace;  /* 256ths of a cycle, from its first feeder and with unknown pointers local */
    uint64_t idle; /* bit n: an instruction whose index is n, modulo 64, waits or is a nop */
    Cost cost;
    Pending pending_in, pending_out;
} BlockState;

typedef struct Editor {
    Arena *arena;
    Graph *graph;
    const OptOptions *options;
    RuleSet rules;
    const uint8_t *levels; /* for each word of the source: the level that it may have; 0 for none */
    Bus bus;
    VEC(BlockState) states;
    HazardWalk walk;
    Pending outside[CHIP_COUNT]; /* what the source leaves in flight for unseen code */
    uint32_t *limits;            /* for each region, the address that its end may not pass */
    Cost cost;
    int64_t external_limit; /* what the code in focus may cost with unknown pointers external */
    bool elastic;           /* anchors give way to code that does not fit, at a price */
    uint32_t focus;         /* the last block that is timed again when it shifts */
    uint32_t short_jump;    /* after a failed commit, a block whose jr did not reach; or NO_INDEX */
    VEC(Edit) log;
    VEC(Edit) offers;  /* rewrites that found no room */
    IndexList optimal; /* blocks whose order is proven best */
    uint64_t work;     /* instructions stepped on the model */
    struct Journal *journal;
} Editor;

static inline BasicBlock *editor_block(const Editor *editor, uint32_t block)
{
    return graph_block(editor->graph, block);
}

static inline BlockState *editor_state(const Editor *editor, uint32_t block)
{
    return &editor->states.at[block];
}

static inline int editor_level(const Editor *editor, const BasicBlock *block)
{
    return editor->levels[editor->graph->item_words[graph_word(editor->graph, block->label)->item]];
}

/* Whether a rule may change a block. */
static inline bool editor_allows(const Editor *editor, Rule rule, const BasicBlock *block)
{
    return !block->frozen && editor->rules.levels[rule] <= editor_level(editor, block);
}

/* Whether the user lets sizes, data and exported labels change. */
static inline bool editor_moves_data(const Editor *editor)
{
    return editor->options->level > 1 &&
           (editor->options->max_size || editor->options->prefer_size);
}

/* editor.c. Holds what must stay, cuts the blocks there, and measures the code. */
Editor *editor_open(Arena *arena, Graph *graph, const OptOptions *options, const uint8_t *levels);

/* The pipeline as one of a block's feeders leaves it. */
Pipeline editor_start(const Editor *editor, uint32_t index, int feeder, int scenario);
/* Takes a block's present order as the one that the scheduler starts from. */
void editor_mark_order(Editor *editor, uint32_t index);
/* The same for every block, outside any edit; and times them all again. */
void editor_mark_all(Editor *editor);
/* The cost of one word of code. */
int64_t editor_word_cost(const Editor *editor);
/* The bytes that padding and room leave for a block to grow by. */
uint32_t editor_room(const Editor *editor, uint32_t index);
/* How control gets across the padding behind a block: by some nops, and then by some jrs. */
Crossing editor_cross_padding(const Editor *editor, const BasicBlock *block);
/* The move pc that the step at `index` adds to, or NO_INDEX; and the distance that it must add. */
uint32_t editor_pc_distance(const Editor *editor, const BasicBlock *block, uint32_t index,
                            int64_t *distance);

/* journal.c */

void edit_begin(Editor *editor);
/* Returns a block that may now be changed, but for its edges and its place. */
BasicBlock *edit_block(Editor *editor, uint32_t block);
/* The graph's own edits, journalled. Pointers to blocks do not survive the last two. */
void edit_add_edge(Editor *editor, uint32_t from, Edge edge);
void edit_remove_edges(Editor *editor, uint32_t from);
uint32_t edit_add_block(Editor *editor, uint32_t above);
uint32_t edit_split_block(Editor *editor, uint32_t block, uint32_t index);
/* Moves the next block's instructions and edges up into a block, and takes it out of the layout. */
void edit_merge_blocks(Editor *editor, uint32_t block);
/* Lets a block behind a jump start at the other alignment. */
void edit_realign(Editor *editor, uint32_t block);
/* Ends the edit, and keeps what it did. Nothing may have changed since it was last settled. */
void edit_keep(Editor *editor);
/* Ends the edit, and undoes it. Returns false, for the caller to pass on. */
bool edit_cancel(Editor *editor);
/* How much the open edit has raised the cost. */
int64_t edit_rise(const Editor *editor);

/* commit.c */

/* Brings liveness up to date with the open edit. */
void edit_update_liveness(Editor *editor);
/* Brings all else up to date too. Returns false if the code is not valid; the edit must then be
 * cancelled, unless only a jr is too short. */
bool edit_settle(Editor *editor);
/* Settles the edit, and keeps it if it raises the cost by no more than `allowance`, which may be
 * negative; else cancels it. */
bool edit_commit(Editor *editor, int64_t allowance);

/* The same, and logs it as the work of a rule at a word. `weight` is that of the place. */
bool edit_commit_rule(Editor *editor, int64_t allowance, Rule rule, uint32_t word, uint64_t weight);
/* Turns to the blocks from `first` to `last`. Those behind are not timed again when they shift, as
 * their turn is still to come. */
void edit_focus(Editor *editor, uint32_t first, uint32_t last);

/* For the last passes, after which no block has another turn. */
void edit_focus_on_all(Editor *editor);

/* score.c. A forecast that spares a search most of its commits: false if the edited blocks, whose
 * slots must be settled, lose more than `allowance` in themselves. */
bool edit_is_promising(Editor *editor, int64_t allowance);

/* log.c */

/* Logs all that the open edit has changed as the work of one rule. */
Edit *log_rule(Editor *editor, Rule rule, uint32_t word, uint64_t weight);
/* Logs what the scheduler did in the open edit, by the rule that moved each instruction. */
void log_schedule(Editor *editor);
/* Logs the padding that control runs into, once the layout is final. */
void log_padding(Editor *editor);

#endif
