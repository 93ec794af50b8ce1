/* The control-flow graph of a program's GPU and DSP code, for every report and for the optimizer.
 *
 * recover/recover.h builds it. Basic blocks cover every byte of every region, data included, and
 * are linked in address order; so the graph is also the layout. The optimizer edits it in place,
 * and runs the analyses again afterwards. graph_verify states what always holds. */
#ifndef JAGAS_IR_GRAPH_H
#define JAGAS_IR_GRAPH_H

#include "ir/insn.h"
#include "ir/word.h"
#include "program/program.h"

/* The weight of code that runs once. */
enum { WEIGHT_ONCE = 1024 };

typedef VEC(uint32_t) IndexList;

typedef enum { GOES_ON, GOES_BY_JUMP, GOES_BY_CALL, GOES_BY_RETURN } Transfer;

typedef struct Edge {
    uint32_t to;
    uint8_t kind; /* Transfer */
    uint64_t weight;
} Edge;

typedef struct Live {
    RegSet regs;
    unsigned flags;
} Live;

typedef struct BasicBlock {
    InsnList insns;      /* a jump and its slot come last; none in data */
    VEC(Edge) out;       /* the fall-through first */
    IndexList in;        /* a block for each edge that comes here */
    uint32_t region;     /* the index of the program's Block too */
    uint32_t label;      /* the word that stands for its address */
    uint32_t end;        /* it owns the source's words from `label` up to here; none if it is new */
    uint32_t prev, next; /* in address order within the region, or NO_INDEX */
    uint32_t address, size;
    uint32_t padding; /* bytes behind it that only keep a later address */
    uint32_t resume;  /* for a call, the block that it returns to; or NO_INDEX */
    uint32_t loop;    /* the innermost, or NO_INDEX */
    uint32_t factor;  /* for the head of an unrolled loop, the source's passes in one; else 0 */
    uint64_t weight;  /* how often it runs, by a profile or an estimate */
    Live live_in, live_out;
    RegSet shared;  /* with interrupt handlers */
    RegSet scratch; /* by a hint: never live at a stop or in unseen code */
    bool frozen;    /* data, or code that the optimizer may not edit */
    bool entry;     /* unseen code, or an interrupt, may come here */
    bool leaves;    /* control may go on to unseen code; its edges are then only some of the ways */
    bool stops;     /* it ends with a stop and the nops behind it, or idles for ever */
    bool resumes;   /* its jump is the return from an interrupt */
    bool polls;     /* it is in a loop whose exit may depend on a load from an unchanging address */
} BasicBlock;

/* How a counted loop steps a register, at the most, in each pass. */
typedef struct Induction {
    int32_t down, up;
    uint32_t stride; /* a power of two that divides every step */
} Induction;

/* Loops are found within routines: a call counts as a step to the block that it returns to. */
typedef struct Loop {
    uint32_t head;
    uint32_t parent; /* or NO_INDEX */
    uint32_t last;   /* the loops after it up to this one are those inside it */
    uint32_t depth;  /* from 1 */
    struct {
        const uint32_t *at;
        uint32_t count;
    } blocks;          /* its own in reverse postorder, then those of the loops inside it */
    IndexList latches; /* the blocks that go back to the head */
    bool irreducible;  /* it is also entered elsewhere than at its head */
    bool polls;
    RegSet written; /* by it or by what it calls */
    RegSet called;  /* by what it calls, by a handler, or unseen */
    RegSet stepped; /* written only by adding constants in its own blocks */
    uint32_t trips; /* the most passes, when a counter that starts constant fixes it; else 0 */
    bool symbolic;  /* that count follows the layout */
    uint8_t counter;
    uint32_t start;         /* of that register */
    const Induction *steps; /* for each register of the bank in use, where `trips` is known */
    uint32_t hinted_trips;  /* or 0 */
} Loop;

/* An origin: the unit of search, proof and fallback. */
typedef struct Region {
    Chip chip;
    uint32_t first, end; /* words; `end` is one more, which stands for the address behind it */
    uint32_t head, tail; /* basic blocks; the tail is empty data at `end` */
    bool floating;       /* it has no origin, or origin 0: its addresses are only assumed */
    bool interrupts;     /* may be on while it runs */
    bool buffer;         /* the checker has found one behind it */
} Region;

typedef struct Routine {
    const char *name;    /* its label, or NULL */
    uint32_t first, end; /* words */
} Routine;

enum { MOST_VECTORS = 6 };

/* What the interrupt handlers of one processor do. Register sets have bank 0 first. */
typedef struct Handlers {
    bool on;
    bool unseen;      /* handlers that the source does not show may run */
    bool strays;      /* a handler may go to any callable entry */
    bool apart;       /* with interrupts on, the main code selects only bank 1 */
    bool divides;     /* and so overwrites REMAIN */
    uint32_t enables; /* the bits of FLAGS that the source certainly sets somewhere */
    RegSet reads;     /* before writing them */
    RegSet writes;
    RegSet clobbers;   /* those of them that one is seen to write */
    RegSet dispatches; /* those that one jumps through as it finds them */
    RegSet channels;   /* those through which a handler and the main code may signal */
} Handlers;

/* A long of local RAM that may hold a pointer to code, data or control space. */
typedef struct PointerCell {
    uint32_t address;
    ValueId value;
} PointerCell;

/* What holds for all the code of one processor. */
typedef struct Processor {
    Handlers handlers;
    ValueId outside[64];      /* the provenance of registers at an entry */
    ValueId to_handler[64];   /* at a vector; bank 0 first */
    ValueId from_handler[64]; /* after an interrupt; bank 0 first */
    VEC(PointerCell) cells;
    uint32_t heap_controls; /* control pointers that were stored at unknown addresses */
    uint32_t loading;       /* registers that the checker takes to be in flight at an entry */
    bool uses_accumulator;  /* its top bits, outside multiply groups */
    bool uses_hidata;
    bool uses_mmult;
    bool reads_remainder;
    bool shares_divider; /* a handler may read REMAIN or set DIVCTRL */
    bool switches_banks; /* some store may */
} Processor;

typedef struct Values Values;

struct Graph {
    Arena *arena;
    const Program *program;
    VEC(Word) words;        /* those of the regions, then a label for each new basic block */
    VEC(BasicBlock) blocks; /* those of the source in address order, then new ones */
    VEC(Region) regions;
    VEC(Routine) routines;
    VEC(Loop) loops;      /* a loop comes before those inside it */
    IndexList order;      /* reverse postorder within routines; the blocks that have code */
    uint32_t loop_blocks; /* how many blocks there were when the loops were found */
    uint32_t *item_words; /* for each item, the word at its address */
    Processor processors[CHIP_COUNT];
    bool
        after_reset; /* the base of local RAM is entered in bank 0: for reports, never for proofs */
    ValueTable *table;
    VEC(Values *) values; /* at the start of each block; no modes where nothing is known */
};

static inline Word *graph_word(const Graph *graph, uint32_t word)
{
    return &graph->words.at[word];
}

static inline BasicBlock *graph_block(const Graph *graph, uint32_t block)
{
    return &graph->blocks.at[block];
}

static inline const ValueSet *graph_value(const Graph *graph, ValueId id)
{
    return valuetable_get(graph->table, id);
}

static inline Chip graph_chip(const Graph *graph, uint32_t region)
{
    return graph->regions.at[region].chip;
}

static inline const Processor *graph_processor(const Graph *graph, uint32_t region)
{
    return &graph->processors[graph_chip(graph, region)];
}

/* The source's item that an instruction is a form or a copy of. */
static inline uint32_t graph_item(const Graph *graph, const Insn *insn)
{
    return graph_word(graph, insn->word)->item;
}

/* Keeps a word as it is, because of two others. Of several reasons, the first in holds.def stays.
 */
void graph_hold(Graph *graph, uint32_t index, Held why, uint32_t first, uint32_t second);
/* The word `bytes` away in the same region, or NO_INDEX. An odd address names its word. */
uint32_t graph_word_at(const Graph *graph, uint32_t word, int64_t bytes);

/* The number of the vector whose slot a word lies in, if it is that close to the base of RAM. */
static inline uint32_t graph_vector(const Graph *graph, uint32_t word)
{
    const Word *at = graph_word(graph, word);
    return (at->address - chip_maps[graph_chip(graph, at->region)].ram) / VECTOR_BYTES;
}

static inline bool graph_loop_has(const Graph *graph, uint32_t loop, uint32_t block)
{
    uint32_t inner = graph_block(graph, block)->loop;
    return inner >= loop && inner <= graph->loops.at[loop].last;
}

/* The index of its jump, or NO_INDEX. Only in frozen code may the slot be missing. */
static inline uint32_t block_jump(const BasicBlock *block)
{
    uint32_t count = block->insns.count;
    if (count > 1 && insn_is_jump(&block->insns.at[count - 2]))
        return count - 2;
    return count && insn_is_jump(&block->insns.at[count - 1]) ? count - 1 : NO_INDEX;
}

/* Its fall-through edge, or NULL. */
static inline Edge *block_fall(const BasicBlock *block)
{
    return block->out.count && block->out.at[0].kind == GOES_ON ? block->out.at : NULL;
}

/* The edge of a jump that has one known target, or NULL. */
static inline Edge *block_taken(const BasicBlock *block)
{
    uint32_t first = block_fall(block) != NULL;
    return block->out.count == first + 1 && !block->leaves ? &block->out.at[first] : NULL;
}

/* Whether the word behind it runs next, on some path. */
static inline bool block_falls(const BasicBlock *block)
{
    uint32_t jump = block_jump(block);
    return jump == NO_INDEX ? block->out.count || block->leaves
                            : block->insns.at[jump].code.dst != CONDITION_ALWAYS;
}

static inline bool block_is_all_nops(const BasicBlock *block)
{
    VEC_EACH(const Insn, insn, block->insns)
        if (insn->code.op != RISC_NOP)
            return false;
    return true;
}

static inline bool block_is_data(const BasicBlock *block)
{
    return block->frozen && !block->insns.count;
}

/* Whether control may go from its end to code that is not optimized together with it. */
bool graph_exits(const Graph *graph, const BasicBlock *block);

void graph_add_edge(Graph *graph, uint32_t from, Edge edge);
void graph_remove_edge(Graph *graph, uint32_t from, uint32_t index);
/* A new block with no code and no edges, right behind `above` and otherwise like it. Pointers to
 * blocks and words do not survive this. */
uint32_t graph_add_block(Graph *graph, uint32_t above);
/* Moves a block's instructions from `index` on, and its edges, to a new one that it falls into. */
uint32_t graph_split_block(Graph *graph, uint32_t above, uint32_t index);
/* Moves the next block's instructions and edges up into a block that only falls into it. The next
 * one leaves the layout. */
void graph_merge_blocks(Graph *graph, uint32_t above);
void graph_insert_insn(Graph *graph, BasicBlock *block, uint32_t index, Insn insn);
void graph_remove_insn(BasicBlock *block, uint32_t index);

/* Returns NULL, or the first invariant of the graph that does not hold. */
const char *graph_verify(const Graph *graph);
/* The graph as text, in `arena`. */
const char *graph_dump(Arena *arena, const Graph *graph);

#endif
