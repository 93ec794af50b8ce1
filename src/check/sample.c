/* Runs the segments on numbers along the edges, whatever their conditions say. */
#include "check/sample.h"

/* The later sweeps come round the loops, and leave behind the zeros that those start from. */
enum { SWEEPS = 3 };

typedef struct NodeSample {
    uint32_t seed; /* of what its events yield; 0 until it has values */
    uint32_t values[VARIABLE_COUNT];
} NodeSample;

typedef struct Remembered {
    uint32_t seed, value;
} Remembered;

struct Samples {
    Proof *proof;
    NodeSample *nodes;
    VEC(Remembered) remembered; /* by term */
    uint32_t seeds;
};

static uint32_t scramble(uint32_t a, uint32_t b)
{
    uint32_t bits = (a * 0x9E3779B1U ^ b) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 15) * 0xC2B2AE35U;
    return bits ^ bits >> 13;
}

static uint32_t of_operation(Samples *samples, const Node *node, TermNode at)
{
    Terms *terms = &samples->proof->terms;
    for (int n = 0; n < TERM_OPERANDS; n++)
        if (at.operand[n] != NO_TERM)
            at.operand[n] = term_constant(terms, sample_of(samples, node, at.operand[n]));
    Term folded =
        term_make(terms, (TermKind)at.kind, at.number, at.operand[0], at.operand[1], at.operand[2]);
    uint32_t value;
    return term_is_constant(terms, folded, &value) ? value : scramble(folded, 0);
}

static uint32_t evaluate(Samples *samples, const Node *node, Term term)
{
    const NodeSample *sample = &samples->nodes[node->index];
    TermNode at = *term_node(&samples->proof->terms, term);
    switch (at.kind) {
    case TERM_CONSTANT:
        return at.number;
    case TERM_VARIABLE:
        return sample->values[at.number];
    case TERM_LOCAL: {
        Term partner = node->runs[at.number % SIDES].events.at[at.number / SIDES].partner;
        return partner == NO_TERM ? scramble(sample->seed, term)
                                  : sample_of(samples, node, partner);
    }
    case TERM_ADDRESS:
        return scramble(samples->proof->code[at.number % SIDES].about[at.number / SIDES].source, 1);
    case TERM_SUM:
        return at.number * sample_of(samples, node, at.operand[0]) +
               sample_of(samples, node, at.operand[1]);
    default:
        return of_operation(samples, node, at);
    }
}

uint32_t sample_of(Samples *samples, const Node *node, Term term)
{
    uint32_t seed = samples->nodes[node->index].seed;
    VEC_RESERVE(samples->proof->round, samples->remembered, term + 1);
    if (samples->remembered.at[term].seed != seed) {
        uint32_t value = evaluate(samples, node, term);
        samples->remembered.at[term] = (Remembered){seed, value};
    }
    return samples->remembered.at[term].value;
}

static void sample_entry(Samples *samples, const Node *node)
{
    NodeSample *sample = &samples->nodes[node->index];
    sample->seed = ++samples->seeds;
    for (uint32_t n = 0; n < FIRST_CARRIED; n++) {
        uint32_t slot = n % SLOT_COUNT;
        sample->values[n] =
            scramble(sample->seed, slot) >> (slot >= SLOT_Z && slot <= SLOT_BANK ? 31 : 0);
    }
}

static void sample_edge(Samples *samples, const Node *node, const Edge *edge)
{
    NodeSample sample = {.seed = ++samples->seeds};
    for (uint32_t n = 0; n < VARIABLE_COUNT; n++)
        if (edge->values[n] != NO_TERM)
            sample.values[n] = sample_of(samples, node, edge->values[n]);
    samples->nodes[edge->to->index] = sample;
    samples->proof->work += VARIABLE_COUNT / 4;
}

Samples *sample_nodes(Proof *proof)
{
    Samples *samples = ARENA_NEW(proof->round, Samples, 1);
    samples->proof = proof;
    samples->nodes = ARENA_NEW(proof->round, NodeSample, proof->nodes.count);
    for (uint32_t sweep = 0, missing = 1; sweep < SWEEPS || missing; sweep++) {
        missing = 0;
        VEC_EACH(Node *, each, proof->nodes) {
            const Node *node = *each;
            if (!node->parent && sweep == 0)
                sample_entry(samples, node);
            bool sampled = samples->nodes[node->index].seed;
            missing += node->reached && !sampled;
            for (const Edge *edge = node->edges; sampled && edge < node->edges + node->edge_count;
                 edge++)
                if (edge->to && (sweep < SWEEPS || !samples->nodes[edge->to->index].seed))
                    sample_edge(samples, node, edge);
        }
    }
    return samples;
}
