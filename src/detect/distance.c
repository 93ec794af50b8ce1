/* The pairs of rules/hazards.rules, on every path. placement.c has those of a delay slot, which
 * need no path. */
#include "detect/search.h"

_Static_assert(HAZARD_PAIR_COUNT < 32, "Ahead.memo has a bit for each pair, and one more");
enum { RESULT_READ = 1 << HAZARD_PAIR_COUNT };

/* A handler runs in bank 0 only while IMASK is set. The return from an interrupt, with its store in
 * the slot, is Atari's own and is accepted. */
static bool may_change_bank(const Search *search, const Word *store, bool main_in_bank_0)
{
    const ValueSet *value = word_d(search, store);
    bool unmasks = store->modes & RUNS_IN_HANDLER && value->zeros & FLAGS_IMASK;
    if (store->modes & RUNS_IN_HANDLER && store->slot)
        return false;
    if (!unmasks)
        return store->may_switch &&
               (!value->flag_bits || (value->ones | value->zeros) & FLAGS_REGPAGE);
    return !(value->zeros & FLAGS_REGPAGE) && (value->ones & FLAGS_REGPAGE || !main_in_bank_0);
}

static bool may_disable(const Search *search, const Word *store)
{
    const Incoming *incoming = word_incoming(search, store);
    return word_d(search, store)->zeros & (incoming->maybe_enabled | incoming->inherited);
}

/* Whether interrupts come, and only ever in bank 0. */
static bool is_interrupted_in_bank_0(const Search *search, Chip chip)
{
    bool interrupted = false;
    VEC_EACH(const Word, word, search->graph->words) {
        if (word_chip(search, word) != chip || !interrupt_certainty(search, word))
            continue;
        if (word->bank != IN_BANK_0)
            return false;
        interrupted = true;
    }
    return interrupted;
}

void search_classify(Search *search)
{
    const Graph *graph = search->graph;
    bool in_bank_0[] = {is_interrupted_in_bank_0(search, CHIP_GPU),
                        is_interrupted_in_bank_0(search, CHIP_DSP)};
    search->classes = ARENA_NEW(search->arena, HazardClasses, graph->words.count);
    VEC_EACH(const Word, word, graph->words) {
        if (!word->starts)
            continue;
        Chip chip = word_chip(search, word);
        unsigned context = CONTEXT_TAKEN | (word->footprint.may_be_local ? CONTEXT_LOCAL : 0U);
        const Footprint *footprint = &word->footprint;
        unsigned controls = valueset_is_narrow(&footprint->address) ? footprint->controls : 0;
        if (word_accesses(word, UNIT_STORE, CONTROL_FLAGS))
            context |= (may_change_bank(search, word, in_bank_0[chip]) ? CONTEXT_SWITCHES : 0U) |
                       (may_disable(search, word) ? CONTEXT_DISABLES : 0U);
        if (!graph->processors[chip].handlers.unseen &&
            word->shared & (risc_reads(word->insn) | risc_writes(word->insn)))
            context |= CONTEXT_SHARED;
        HazardClasses classes = hazard_classes(word->insn, controls, context);
        search->classes[word - graph->words.at] = classes;
        search->all_classes |= classes;
    }
}

/* The distance from which nothing that the program holds can complete a pair with this. */
static unsigned reach_of(const Search *search, const Word *word)
{
    HazardClasses first = word_classes(search, word) & ~(HazardClasses)CLASS_JUMP;
    unsigned reach = 0;
    for (const HazardPair *pair = hazard_pairs; pair < hazard_pairs + HAZARD_PAIR_COUNT; pair++) {
        unsigned reported = hazard_window(pair, first, search->all_classes, ~0U).reported;
        reach = reported > reach ? reported : reach;
    }
    return reach;
}

static Certainty certainty_of(const Search *search, const Ahead *ahead, const HazardPair *pair,
                              HazardWindow window)
{
    const Word *first = ahead->source;
    if (pair->when & WHEN_INTERRUPTS && !interrupt_certainty(search, first))
        return UNCONFIRMED;
    if (first->footprint.controls && !valueset_is_exact(&first->footprint.address) &&
        pair->first != CLASS_ACCESS)
        return POSSIBLE;
    if (pair->first == CLASS_BANK_STORE && !first->switches)
        return word_d(search, first)->zeros & FLAGS_REGPAGE ? UNCONFIRMED : POSSIBLE;
    /* A store takes effect after so many cycles, which stalls and movei's data help to fill. */
    bool in_time = word_unit(first) == UNIT_STORE && ahead->elapsed > ahead->distance + 1 &&
                   ahead->elapsed > cycles_to_serve(first->insn);
    return ahead->distance < window.certain && !in_time ? CERTAIN : POSSIBLE;
}

/* A run of instructions that all come too soon is one fault, reported at the first. */
static bool is_reported_once(const HazardPair *pair)
{
    return pair->id == HAZARD_FLAGS_STORE || pair->id == HAZARD_IRQ_DISABLE ||
           pair->id == HAZARD_WAW_PENDING;
}

/* Ahead.memo has a bit for each pair that is over on this path, and RESULT_READ. */
static bool after_first(Search *search, Ahead *ahead, const Word *word)
{
    HazardClasses first = word_classes(search, ahead->source) & ~(HazardClasses)CLASS_JUMP;
    HazardClasses second = word_classes(search, word);
    if (first & CLASS_TAKEN_JUMP && !ahead->source_taken)
        return false;
    if (first & CLASS_TAKEN_JUMP && !ahead->distance)
        second &= ~(HazardClasses)CLASS_MMULT; /* it is in the slot, and no target */
    if (word_awaits(word) & ahead->written)
        ahead->memo |= RESULT_READ;
    unsigned when =
        hazard_relation(ahead->written, risc_reads(word->insn), risc_writes(word->insn));
    when |= (ahead->memo & RESULT_READ ? 0U : WHEN_UNREAD) |
            (interrupts_may_be_on(search, word) ? WHEN_INTERRUPTS : 0U);

    unsigned over = 0;
    for (unsigned i = 0; i < HAZARD_PAIR_COUNT; i++) {
        const HazardPair *pair = &hazard_pairs[i];
        HazardWindow window = hazard_window(pair, first, second, when);
        if (pair->second == CLASS_FLAGS_USE && second & CLASS_FLAGS_SET)
            over |= 1U << i; /* later uses see this instruction's flags */
        if (ahead->distance >= window.reported || ahead->memo >> i & 1)
            continue;
        Finding *hazard = walk_report(search, ahead, word, pair->id,
                                      certainty_of(search, ahead, pair, window), pair->message);
        if (pair->when & WHEN_INTERRUPTS &&
            !graph_processor(search->graph, word->region)->handlers.on)
            hazard->diagnostic.fix =
                arena_printf(search->arena,
                             "%s; or, if this overlay never runs with interrupts on, say "
                             "`; jagas: file allow %s`",
                             hazard->diagnostic.fix, hazard_catalogue[pair->id].name);
        for (unsigned k = 0; k < HAZARD_PAIR_COUNT && is_reported_once(pair); k++)
            over |= (unsigned)(hazard_pairs[k].id == pair->id) << k;
    }
    ahead->memo |= over;
    return ahead->distance + 1 < reach_of(search, ahead->source);
}

void search_distances(Search *search, InsnPlace place, const Watch *watch)
{
    if (reach_of(search, place_word(search, place)))
        walk_ahead(search, place, watch, after_first);
}
