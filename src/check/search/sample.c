/* Values that the variables of each node can have together, from random registers and memory. They
 * prove nothing: they tell which loads, and which parts of an equation, are worth pairing. */
#include <string.h>

#include "check/search/search.h"
#include "isa/alu.h"

enum { ALL_PATHS = (1 << PATHS) - 1 };

static uint32_t scramble(uint32_t a, uint32_t b)
{
    uint32_t bits = (a * 0x9E3779B1U ^ b) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 15) * 0xC2B2AE35U;
    return bits ^ bits >> 13;
}

static uint32_t of_operation(const TermNode *at, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t remainder;
    switch (at->kind) {
    case TERM_SUM:
        return at->number * a + b;
    case TERM_WHOLE:
    case TERM_PAGED:
        return a;
    case TERM_AND:
        return a & b;
    case TERM_OR:
        return a | b;
    case TERM_XOR:
        return a ^ b;
    case TERM_SHR:
        return a >> at->number;
    case TERM_SAR:
    case TERM_ROR:
        return a >> at->number | (at->kind == TERM_ROR ? a : 0 - (a >> 31)) << (32 - at->number);
    case TERM_ZERO:
        return a == 0;
    case TERM_CARRY:
        return ((uint64_t)a + b + c) >> 32 & 1;
    case TERM_BORROW:
        return ((uint64_t)a - b - c) >> 32 & 1;
    case TERM_GATE:
        return a * b;
    case TERM_BANKED:
        return a & 1 ? c : b;
    case TERM_CLAMP:
        return (int32_t)a < (int32_t)b ? b : (int32_t)a > (int32_t)c ? c : a;
    case TERM_RESULT:
    case TERM_SPILL: { /* A shift by a random count would leave nothing to tell values apart by. */
        if ((at->number == RISC_SH || at->number == RISC_SHA) && b + 32 > 64)
            b = (uint32_t)((int32_t)b % 8);
        AluResult result = alu_compute((RiscInsn){.op = (uint8_t)at->number},
                                       (AluInput){b, a, false, c, (uint8_t)c});
        return at->kind == TERM_RESULT ? result.value : (result.flags & FLAG_C) != 0;
    }
    default:
        /* A true quotient of random numbers is mostly 0. Only a shift has to agree with it. */
        if (at->kind == TERM_OPAQUE && at->number == OPAQUE_QUOTIENT && b && !(b & (b - 1)))
            return alu_divide(a, b, c & 1, &remainder);
        return scramble(scramble(scramble(at->number, a), b), c) >>
               (at->kind == TERM_PAGE ? 31 : 0);
    }
}

static Sample sample_of_term(Search *search, const Node *node, Term term);

static inline Sample sample_of(Search *search, const Node *node, Term term)
{
    uint32_t variable = term - FIRST_VARIABLE;
    if (variable < VARIABLE_COUNT)
        return search_notes(search, node)->sample[variable];
    return term == NO_TERM ? (Sample){0} : sample_of_term(search, node, term);
}

/* Memory is a function of the address, within what is known of its values. */
static Sample of_event(Search *search, const Node *node, const Event *event)
{
    Sample sample = sample_of(search, node, event->kind == EVENT_LOAD ? event->address : NO_TERM);
    uint32_t salt =
        event->kind == EVENT_LOAD ? 2 : search_notes(search, node)->seed + event->serial;
    uint32_t mask = event->kind == EVENT_LOAD && bounds_is_limited(&event->yield)
                        ? (uint32_t)event->yield.high
                        : UINT32_MAX;
    for (uint32_t path = 0; path < PATHS; path++)
        sample.on[path] = scramble(scramble(sample.on[path], path), salt) & mask;
    return sample;
}

/* As the source has it, where that is known. */
static uint32_t of_address(const Proof *proof, uint32_t base)
{
    const Code *code = &proof->code[base % BASES];
    uint32_t item = base / BASES, source = code->about[item].source;
    bool follows = source != NO_INDEX && check_is_named(code, item);
    return follows ? proof->code[OLD].items[source].address : code->items[item].address;
}

static Sample evaluate(Search *search, const Node *node, Term term)
{
    TermNode at = *term_node(&search->proof->terms, term);
    if (at.kind == TERM_CONSTANT || at.kind == TERM_ADDRESS) {
        uint32_t value =
            at.kind == TERM_CONSTANT ? at.number : of_address(search->proof, at.number);
        return (Sample){{value, value, value, value}};
    }

    if (at.kind == TERM_LOCAL)
        return of_event(search, node, &node->runs[at.number % SIDES].events.at[at.number / SIDES]);
    Sample sample, operands[TERM_OPERANDS];
    for (int n = 0; n < TERM_OPERANDS; n++)
        operands[n] = sample_of(search, node, at.operand[n]);
    for (int path = 0; path < PATHS; path++)
        sample.on[path] =
            of_operation(&at, operands[0].on[path], operands[1].on[path], operands[2].on[path]);
    return sample;
}

static Sample sample_of_term(Search *search, const Node *node, Term term)
{
    VEC_RESERVE(search->proof->round, search->sampled, term + 1);
    /* What an event yields depends on how its segment last ran. */
    uint32_t stamp = scramble(search_notes(search, node)->seed, search->proof->stamp) | 1;
    if (search->sampled.at[term].seed != stamp) {
        Sample sample = evaluate(search, node, term);
        search->sampled.at[term] = (Sampled){stamp, sample};
    }
    return search->sampled.at[term].sample;
}

uint32_t search_sample(Search *search, const Node *node, Term term)
{
    Sample sample = sample_of(search, node, term);
    uint32_t digest = 0;
    for (int path = 0; path < PATHS; path++)
        digest = scramble(digest, sample.on[path]);
    return digest;
}

static void set_sample(Search *search, const Node *node, const Sample values[VARIABLE_COUNT])
{
    Notes *notes = search_notes(search, node);
    if (!notes->sample)
        notes->sample = ARENA_NEW(search->proof->round, Sample, VARIABLE_COUNT);
    memcpy(notes->sample, values, VARIABLE_COUNT * sizeof *values);
    notes->seed = scramble(notes->seed, node->position[OLD]) + ++search->seeds;
}

void search_sample_entry(Search *search, const Node *node)
{
    Sample values[VARIABLE_COUNT] = {0};
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        for (uint32_t path = 0; path < PATHS; path++)
            values[slot].on[path] =
                scramble(slot, 1 + path) >> (slot >= SLOT_Z && slot <= SLOT_ARMED ? 31 : 0);
    set_sample(search, node, values);
}

void search_sample_edge(Search *search, const Edge *edge, bool final)
{
    Notes *notes = search_notes(search, edge->to);
    Sample values[VARIABLE_COUNT];
    for (uint32_t n = 0; n < VARIABLE_COUNT; n++)
        values[n] = sample_of(search, edge->from, edge->values[n]);
    /* A path that clears or copies a register makes too much look equal, so they part at joins. */
    uint32_t taken = 1 + scramble(notes->seed, edge->from->index) % (ALL_PATHS - 1);
    for (int path = 0; notes->final && edge->to->inlets.count > 1 && path < PATHS; path++)
        for (uint32_t n = 0; !(taken >> path & 1) && n < VARIABLE_COUNT; n++)
            values[n].on[path] = notes->sample[n].on[path];
    set_sample(search, edge->to, values);
    notes->final = final;
}
