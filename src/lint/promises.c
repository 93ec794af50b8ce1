/* Advice on the hints that would let the optimizer speed up a loop. Only the programmer knows
 * whether a promise is true, but what it is worth is measured: the optimizer is run again with the
 * promises that suit the costliest loops, and then without each kind in turn. */
#include "lint/lint.h"

#include "base/bits.h"
#include "program/register_name.h"
#include "term/text.h"

enum { MOST_LOOPS = 3, MOST_POINTERS = 4, MOST_SCRATCH = 4 };
enum { LEAST_GAIN = 2, WORTHWHILE_SHARE = 10 };

/* In the order in which they are left out. Loops share the scratch registers, so those come last.
 */
enum { PROMISE_PRIVATE = 1, PROMISE_MEMORY = 2, PROMISE_SCRATCH = 4, ALL_PROMISES = 7 };

/* What could be promised of one loop. Bit n is rn. */
typedef struct Candidate {
    uint32_t loop;
    uint32_t bases;         /* of all its accesses */
    uint32_t loads, stores; /* those of its loads and of its stores to unknown addresses */
    uint32_t narrow;        /* of those, the ones that move bytes or words, and so are external */
    uint32_t spills;        /* unchanging base registers that it both stores and loads through */
    uint32_t scratch;       /* some that its origin never names */
    uint32_t users[32];     /* an access through each */
    unsigned kinds;         /* the PROMISE_ bits that its gain needs; 0 without a gain */
    double before, after;   /* its cycles under --opt, without and with those */
} Candidate;

typedef VEC(Candidate) Candidates;

static uint32_t unnamed_registers(const Graph *graph, const Region *region)
{
    uint32_t named = (uint32_t)3 << 30, found = 0; /* interrupts use r30 and r31 */
    for (uint32_t i = region->first; i < region->end; i++) {
        const Word *word = graph_word(graph, i);
        RegSet used = word->starts ? risc_reads(word->insn) | risc_writes(word->insn) : 0;
        named |= (uint32_t)(used | used >> 32 | word->scratch | word->shared);
    }
    for (unsigned reg = 32; reg-- > 0 && bits_count(found) < MOST_SCRATCH;)
        found |= ~named & 1U << reg;
    return found;
}

static Candidate candidate_of(const Graph *graph, uint32_t index)
{
    const Loop *loop = &graph->loops.at[index];
    Candidate candidate = {.loop = index, .kinds = ALL_PROMISES};
    uint32_t loaded = 0, stored = 0;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        VEC_EACH(const Insn, insn, graph_block(graph, loop->blocks.at[i])->insns) {
            const Footprint *footprint = &graph_word(graph, insn->word)->footprint;
            uint32_t base = 1U << risc_base(insn->code);
            candidate.bases |= risc_is_access(insn->code) ? base : 0;
            if (!risc_is_access(insn->code) || footprint->controls || footprint->is_private)
                continue;
            candidate.users[risc_base(insn->code)] = graph_item(graph, insn);
            *(insn->traits & INSN_LOAD ? &loaded : &stored) |= base;
            if (!footprint->may_be_local || !footprint->may_be_external)
                continue;
            *(insn->traits & INSN_LOAD ? &candidate.loads : &candidate.stores) |= base;
            candidate.narrow |= risc_info(insn->code)->width == 4 ? 0 : base;
        }
    }
    if (bits_count(candidate.loads | candidate.stores) > MOST_POINTERS)
        candidate.loads = candidate.stores = 0;
    candidate.spills = loop->polls ? 0 : loaded & stored & (uint32_t)~loop->written;
    candidate.scratch =
        unnamed_registers(graph, &graph->regions.at[graph_block(graph, loop->head)->region]);
    return candidate;
}

/* Spells hints for the assembler, with numbers, or for the programmer, with names. */
typedef struct HintWriter {
    const Lint *lint;
    const Candidate *candidate;
    bool named;
    Promises *promises;
} HintWriter;

static const char *spell_register(const HintWriter *writer, unsigned reg)
{
    const Candidate *candidate = writer->candidate;
    bool used = (candidate->loads | candidate->stores | candidate->spills) >> reg & 1;
    return register_name_at(writer->lint->arena, writer->lint->program,
                            writer->named && used ? candidate->users[reg] : NO_INDEX, NO_INDEX,
                            reg);
}

static void spell(const HintWriter *writer, const char *hint, uint32_t registers)
{
    const char *separator = " ";
    for (uint32_t rest = registers; rest; rest &= rest - 1, separator = ",")
        hint = arena_printf(writer->lint->arena, "%s%s%s", hint, separator,
                            spell_register(writer, bits_lowest(rest)));
    if (registers)
        VEC_PUSH(writer->lint->arena, *writer->promises, hint);
}

static void spell_promises(const HintWriter *writer, unsigned kinds)
{
    const Candidate *candidate = writer->candidate;
    uint32_t pointers = kinds & PROMISE_MEMORY ? candidate->loads | candidate->stores : 0;
    spell(writer, "local", pointers & ~candidate->narrow);
    spell(writer, "external", pointers & candidate->narrow);
    for (uint32_t first = pointers; first; first &= first - 1) {
        for (uint32_t second = first & (first - 1); second; second &= second - 1) {
            uint32_t pair = 1U << bits_lowest(first) | 1U << bits_lowest(second);
            if (pair & candidate->stores && pair & candidate->loads)
                spell(writer, "noalias", pair);
        }
    }
    spell(writer, "scratch", kinds & PROMISE_SCRATCH ? candidate->scratch : 0);
    spell(writer, "private", kinds & PROMISE_PRIVATE ? candidate->spills : 0);
}

/* The costliest inner loops. A trial's promises hold in the whole file, so no two of them may share
 * a base register. */
static Candidates choose(const Lint *lint, const PromiseTrial *trial)
{
    const Cycles *cycles = lint->cycles;
    BitSet passed = bitset_new(lint->arena, cycles->loops.count);
    Candidates chosen = {0};
    uint32_t bases = 0;
    for (unsigned round = 0; round < MOST_LOOPS; round++) {
        uint32_t best = NO_INDEX;
        double most = 0;
        for (uint32_t i = 0; i < cycles->loops.count; i++) {
            const TimedLoop *loop = &cycles->loops.at[i];
            double cost = loop->stalls * cycles_weight(cycles, loop->head);
            if (loop->inner && !loop->idle && !bitset_has(passed, i) && cost > most)
                best = i, most = cost;
        }
        if (best == NO_INDEX)
            break;
        bitset_add(passed, best);
        Candidate candidate = candidate_of(lint->graph, best);
        const TimedLoop *optimized = cycles_same_loop(cycles, best, trial->optimized);
        if (!optimized || optimized->stalls < LEAST_GAIN || candidate.bases & bases)
            continue;
        candidate.before = optimized->cycles;
        bases |= candidate.bases;
        VEC_PUSH(lint->arena, chosen, candidate);
    }
    return chosen;
}

static uint32_t count_promises(const Lint *lint, const Candidates *candidates, unsigned without,
                               Promises *promises)
{
    VEC_EACH(const Candidate, candidate, *candidates)
        spell_promises(&(HintWriter){lint, candidate, false, promises},
                       candidate->kinds & ~without);
    return promises->count;
}

/* The program under the promises that are still wanted, less one kind. */
static const Cycles *run_without(const Lint *lint, const PromiseTrial *trial,
                                 const Candidates *candidates, unsigned kind)
{
    Promises promises = {0};
    return count_promises(lint, candidates, kind, &promises) ? trial->run(trial->context, promises)
                                                             : trial->optimized;
}

static void report(Lint *lint, const Candidate *candidate)
{
    Promises promises = {0};
    spell_promises(&(HintWriter){lint, candidate, true, &promises}, candidate->kinds);
    if (!promises.count)
        return;
    const TimedLoop *loop = &lint->cycles->loops.at[candidate->loop];
    Finding *finding = findings_add(&lint->findings, FINDING_PROMISE, POSSIBLE, loop->head,
                                    "a promise would let --opt bring loop %s from %s to %s cycles",
                                    loop->title, text_number(lint->arena, candidate->before),
                                    text_number(lint->arena, candidate->after));
    finding->gain = (uint32_t)(candidate->before - candidate->after);
    const char *fix = "if true, say before the loop:";
    VEC_EACH(const char *, promise, promises)
        fix = arena_printf(lint->arena, "%s%s `; jagas: %s`", fix,
                           promise == promises.at ? "" : ",", *promise);
    finding->diagnostic.fix = fix;
}

void lint_suggest_promises(Lint *lint, const PromiseTrial *trial)
{
    Candidates candidates = choose(lint, trial);
    const Cycles *promised = run_without(lint, trial, &candidates, 0);
    VEC_EACH(Candidate, candidate, candidates) {
        const TimedLoop *loop = cycles_same_loop(lint->cycles, candidate->loop, promised);
        double gain = loop ? candidate->before - loop->cycles : 0;
        candidate->after = candidate->before - gain;
        if (gain < LEAST_GAIN || gain * WORTHWHILE_SHARE < candidate->before)
            candidate->kinds = 0;
    }
    for (unsigned kind = 1; kind < ALL_PROMISES; kind <<= 1) {
        if (!count_promises(lint, &candidates, ~kind, &(Promises){0}))
            continue;
        promised = run_without(lint, trial, &candidates, kind);
        VEC_EACH(Candidate, candidate, candidates) {
            const TimedLoop *loop = cycles_same_loop(lint->cycles, candidate->loop, promised);
            if (loop && loop->cycles <= candidate->after)
                candidate->kinds &= ~kind;
        }
    }
    VEC_EACH(const Candidate, candidate, candidates)
        report(lint, candidate);
}
