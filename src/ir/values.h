/* What the registers hold at each point: the solver over value sets.
 *
 * A routine is analysed apart for each chain of calls that leads to it (call strings: Sharir and
 * Pnueli, 1981), so that its callers' registers do not mix. Any such partition is sound, so the
 * guess at what is a call only decides how precise the result is. */
#ifndef JAGAS_IR_VALUES_H
#define JAGAS_IR_VALUES_H

#include "ir/graph.h"

struct Values {
    ValueId regs[64]; /* as in a RegSet: the bank in use first */
    ValueId mtxc;     /* as last stored */
    uint8_t bank;     /* BankInUse */
    uint8_t modes;    /* RUNS_IN_ bits */
    bool unselected;  /* on some path, nothing in the source has chosen the bank */
    bool integer;     /* DIVCTRL is known to ask for integer division */
    RegSet defined;   /* what the running handler has written on every path */
};

/* Solves the graph as it is now, and fills in graph->values. */
void values_solve(Graph *graph);
/* What holds in front of the instruction at `count`, which may be the count. */
Values values_before(const Graph *graph, uint32_t index, uint32_t count);

/* To be called when an edit has changed what a block leaves in registers that are dead there. */
void values_forget(const Graph *graph, uint32_t block, RegSet regs);

/* Makes `into` cover `values` too. */
void values_join(const Graph *graph, Values *into, const Values *values);

/* What one instruction did that a caller cannot see from the registers. */
typedef struct Effect {
    bool stops, may_stop;
    bool may_switch, switches;
} Effect;

Effect values_step(const Graph *graph, Values *values, const Insn *insn);
/* Lets the handlers change the registers that they write. */
void values_interrupt(const Graph *graph, uint32_t region, Values *values);
/* A quick test: false if no operand has to do with code, local data or control space. */
bool values_may_point(const Graph *graph, const Values *values, const Insn *insn);
/* The address of a load or store, and what lies there. */
Footprint values_footprint(const Graph *graph, const Values *values, const Insn *insn);
/* The address of a word, as a processor sees it. */
ValueSet values_address(const Graph *graph, Chip chip, uint32_t index);
/* A number, with the code and data that it falls on. */
ValueSet values_number(const Graph *graph, Chip chip, uint32_t number);

/* The rest is for building the graph, which finds edges and entries as it solves. */

typedef struct ValueSolver ValueSolver;

/* Where the solver is. `vector` is the one whose handler it came from, MOST_VECTORS for any, or
 * NO_INDEX. */
typedef struct Visitor {
    uint32_t block, vector;
    const Values *values;
} Visitor;

typedef struct BlockEnd {
    const ValueSet *target; /* the register of its jump, or NULL */
    uint32_t link;          /* the word that it returns to if it is a call, or NO_INDEX */
    bool stopped;
} BlockEnd;

typedef struct Observer {
    void *context;
    /* For each instruction, with the values in front of it. */
    void (*instruction)(void *context, Visitor at, const Insn *insn, Effect effect);
    /* At the end of a block. It may add edges. */
    void (*block_end)(void *context, Visitor at, BlockEnd end);
    /* For each block that a jump goes to. */
    void (*jump)(void *context, uint32_t to, Transfer kind);
} Observer;

ValueSolver *values_start(Arena *arena, Graph *graph, const Observer *observer);
/* Lets control into a block, if it is an entry. Called again, it takes up what has become known. */
void values_enter(ValueSolver *solver, uint32_t index);
void values_propagate(ValueSolver *solver);
/* Visits everything once more, since a fact that holds everywhere has changed. */
void values_revisit(ValueSolver *solver);
bool values_reached(const ValueSolver *solver, uint32_t block);
/* Fills in graph->values. */
void values_finish(ValueSolver *solver);

#endif
