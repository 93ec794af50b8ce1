/* Holes in the scoreboard. Each check starts at an instruction that leaves a write in flight, and
 * follows every path on the pipeline model until that has landed. */
#include "detect/search.h"

#include "base/bits.h"

enum {
    QUOTIENT_REQUESTED = LATENCY_DIVIDE - 1, /* its write, in cycles after the div */
    /* Cycles after an external load. The bus sets no limit, so these only grade a report. */
    QUICKEST_LOAD = 8,
    QUIET_LOAD = 17,
    FOLLOWED_LOAD = 40,
};

/* The register that the source writes, as the visited instruction names it. */
static const char *written_name(const Search *search, const Ahead *ahead, const Word *word)
{
    return search_register(search, word,
                           ahead->source->insn.dst + (ahead->written >> 32 ? 32U : 0U));
}

static void report_overwrite(Search *search, const Ahead *ahead, const Word *word,
                             Certainty certainty)
{
    const Word *source = ahead->source;
    bool unknown =
        word_may_load_externally(source) && !word_is_external(source) && certainty != CERTAIN;
    Finding *hazard =
        walk_report(search, ahead, word, HAZARD_WAW_PENDING, certainty,
                    arena_printf(search->arena, "an earlier %s %s overwrite %s after this %s%s",
                                 word_mnemonic(source),
                                 certainty == CERTAIN && !ahead->doubtful ? "will" : "can",
                                 written_name(search, ahead, word), word_mnemonic(word),
                                 unknown ? ", if it is external" : ""));
    if (unknown)
        hazard->diagnostic.fix = arena_printf(
            search->arena, "read the register first, or promise `; jagas: local %s` at the load",
            search_register(search, source, risc_base(source->insn)));
}

static bool stores_written(const Ahead *ahead, const Word *word)
{
    return word_is_indexed_store(word) && ahead->written >> word->insn.dst & 1;
}

/* Cycles from its issue until its own result lands, at best. */
static unsigned cycles_to_land(const Word *word)
{
    if (word->insn.op == RISC_MMULT)
        return FOLLOWED_LOAD; /* its products wait for the register, as no other writer does */
    if (word_unit(word) == UNIT_LOAD)
        return cycles_to_serve(word->insn) + 1;
    return word_unit(word) == UNIT_MOVE ? LATENCY_MOVE : LATENCY_ALU;
}

static bool has_race(const Ahead *ahead, Race race)
{
    return ahead->issue.races >> race & 1;
}

static bool is_port_stall(const Stall *stall)
{
    return stall->cause == STALL_WRITE_PORT || stall->cause == STALL_DOUBLE_WRITE;
}

/* An mmult that waits because two writes land at once, one of them the source's. */
static void check_mmult_start(Search *search, const Ahead *ahead, const Word *word)
{
    for (unsigned i = 0; word->insn.op == RISC_MMULT && i < ahead->issue.count; i++)
        if (ahead->issue.stalls[i].cause == STALL_DOUBLE_WRITE)
            walk_report(search, ahead, word, HAZARD_MMULT_STALL, POSSIBLE,
                        "two results land as this mmult starts, which then skips an element");
}

/* A hazard that depends on an exact cycle is certain only if nothing on the path can wait for the
 * bus. */
static Certainty if_on_time(const Ahead *ahead)
{
    return ahead->bus_delayed || ahead->waits ? POSSIBLE : CERTAIN;
}

static void check_store_ports(Search *search, const Ahead *ahead, const Word *word)
{
    bool after_alu = word_classes(search, ahead->previous) & CLASS_RESULT;
    if (has_race(ahead, RACE_STORE_PORTS) && ahead->elapsed == QUOTIENT_REQUESTED)
        walk_report(search, ahead, word, HAZARD_INDEXED_STORE_PORTS, if_on_time(ahead),
                    "a quotient takes this store's register port, so it stores the wrong value");
    else if (ahead->bus_delayed && after_alu && !ahead->issue.stalled &&
             ahead->elapsed <= QUOTIENT_REQUESTED)
        walk_report(
            search, ahead, word, HAZARD_INDEXED_STORE_PORTS, POSSIBLE,
            "if the bus puts this store 16 cycles after the div, it stores the wrong value");
}

/* Such an instruction stalls for a write port in the cycle in which a load lands, so it cannot read
 * the quotient too early. */
static bool needs_both_ports(RiscInsn insn)
{
    const RiscInfo *info = risc_info(insn);
    return info->effects & EFFECT_RS &&
           (info->effects & (EFFECT_RD | EFFECT_R14 | EFFECT_R15) || info->unit == UNIT_MOVE);
}

/* Behind a div, bit 0 of Ahead.memo says that the quotient's register has been overwritten. The
 * bits above count the port stalls that external loads have caused only because they are timed as
 * local ones. */
enum { QUOTIENT_OVERTAKEN = 1, SPARE_CYCLE = 2 };

static unsigned least_elapsed(const Search *search, Ahead *ahead)
{
    for (unsigned i = 0; i < ahead->issue.count; i++) {
        const Stall *stall = &ahead->issue.stalls[i];
        const Graph *graph = search->graph;
        if (is_port_stall(stall) && stall->culprit != NO_CULPRIT && ahead->loads.flying &&
            word_may_load_externally(graph_word(graph, graph->item_words[stall->culprit])))
            ahead->memo += SPARE_CYCLE * stall->cycles;
    }
    return ahead->elapsed - ahead->memo / SPARE_CYCLE;
}

static void check_quotient_reader(Search *search, const Ahead *ahead, const Word *word,
                                  unsigned least)
{
    if (word->insn.op == RISC_DIV && least - ahead->issue.stalled <= LATENCY_DIVIDE)
        walk_report(search, ahead, word, HAZARD_DIV_DIV,
                    has_race(ahead, RACE_DIVIDER) ? if_on_time(ahead) : POSSIBLE,
                    "this div starts as the last one's quotient lands, and goes wrong");
    RegSet flying = ahead->loads.flying & ~word_awaits(word), latest = flying & ahead->loads.latest;
    if (least <= LATENCY_DIVIDE && flying && !needs_both_ports(word->insn) &&
        word_unit(word) != UNIT_STORE)
        walk_report(search, ahead, word, HAZARD_QUOTIENT_LATE, latest ? POSSIBLE : UNCONFIRMED,
                    arena_printf(search->arena,
                                 "if the load to r%u lands with the quotient, this gets the "
                                 "dividend in %s",
                                 bits_lowest(latest ? latest : flying) % 32,
                                 written_name(search, ahead, word)));
}

static bool after_div(Search *search, Ahead *ahead, const Word *word)
{
    unsigned least = least_elapsed(search, ahead), elapsed = ahead->elapsed;
    bool pending = elapsed <= QUOTIENT_REQUESTED, reads = word_awaits(word) & ahead->written;
    bool overwrites = pending && word_overwrites(word) & ahead->written;
    if (overwrites && !(ahead->memo & QUOTIENT_OVERTAKEN))
        report_overwrite(search, ahead, word,
                         elapsed + cycles_to_land(word) <= QUOTIENT_REQUESTED ? if_on_time(ahead)
                                                                              : POSSIBLE);
    if (elapsed < QUOTIENT_REQUESTED && stores_written(ahead, word))
        walk_report(
            search, ahead, word, HAZARD_INDEXED_STORE, if_on_time(ahead),
            arena_printf(
                search->arena,
                if_on_time(ahead) == CERTAIN
                    ? "this stores %s without waiting for the div"
                    : "this stores %s before the div ends, if the wait for the bus is short",
                written_name(search, ahead, word)));
    if (word_is_indexed_store(word))
        check_store_ports(search, ahead, word);
    if (word_accesses(word, UNIT_LOAD, CONTROL_DIVIDE) &&
        elapsed + cycles_to_serve(word->insn) <= QUOTIENT_REQUESTED)
        walk_report(search, ahead, word, HAZARD_DIV_REMAINDER, if_on_time(ahead),
                    "this loads the remainder before the divide has ended");
    if (word->insn.op == RISC_MMULT && pending &&
        (overwrites || ahead->bus_delayed || elapsed + ahead->issue.work > LATENCY_DIVIDE + 1))
        walk_report(search, ahead, word, HAZARD_MMULT_STALL, POSSIBLE,
                    "a quotient lands during this mmult, which then skips an element");
    check_mmult_start(search, ahead, word);
    if (reads)
        check_quotient_reader(search, ahead, word, least);
    if (overwrites)
        ahead->memo |= QUOTIENT_OVERTAKEN;
    return !reads && word->insn.op != RISC_DIV && least <= QUOTIENT_REQUESTED;
}

/* Behind a load, Ahead.marks have the registers of later loads that are, and that may be, external.
 * Ahead.memo reaches LOAD_AWAITED once something has probably waited for the load: a read of one of
 * the latter, an indexed store of its register, or two more loads from the same place. */
enum { LATER_EXTERNAL, LATER_UNKNOWN };
enum { LOAD_AWAITED = 2 };

/* Returns whether the load may still be in flight. */
static bool note_waits(Ahead *ahead, const Word *word)
{
    RegSet awaits = word_awaits(word);
    if (awaits & (ahead->written | ahead->marks[LATER_EXTERNAL]) ||
        (word_unit(word) == UNIT_STORE && !stores_written(ahead, word)))
        return false;
    if (awaits & ahead->marks[LATER_UNKNOWN])
        ahead->memo = LOAD_AWAITED;
    return true;
}

static void note_later_access(Ahead *ahead, const Word *word)
{
    if (stores_written(ahead, word))
        ahead->memo = LOAD_AWAITED;
    if (!word_may_load_externally(word))
        return;
    ahead->marks[word_is_external(word) ? LATER_EXTERNAL : LATER_UNKNOWN] |=
        risc_writes(word->insn);
    if (risc_base(word->insn) == risc_base(ahead->source->insn) && ahead->memo < LOAD_AWAITED)
        ahead->memo++;
}

static Certainty overwrite_certainty(const Ahead *ahead, const Word *word)
{
    const Word *load = ahead->source;
    unsigned lands = ahead->elapsed + cycles_to_land(word);
    if (lands < cycles_to_land(load) && word_unit(word) != UNIT_LOAD)
        return CERTAIN;
    if (ahead->memo == LOAD_AWAITED || (!word_is_external(load) && ahead->elapsed > QUIET_LOAD))
        return UNCONFIRMED;
    /* Two loads from the same kind of memory land in order. */
    if (word_unit(word) == UNIT_LOAD)
        return word_is_local(word) || (word_is_external(load) && !word_is_external(word))
                   ? POSSIBLE
                   : UNCONFIRMED;
    return word_is_external(load) && lands < QUICKEST_LOAD ? if_on_time(ahead) : POSSIBLE;
}

static bool after_load(Search *search, Ahead *ahead, const Word *word)
{
    const Word *load = ahead->source;
    bool local = word_is_local(load);
    if (local)
        check_mmult_start(search, ahead, word);
    if (ahead->elapsed > (local ? cycles_to_serve(load->insn) : FOLLOWED_LOAD) ||
        !note_waits(ahead, word))
        return false;
    bool awaited = ahead->memo == LOAD_AWAITED;
    if (word->insn.op == RISC_MMULT && !local && !awaited)
        walk_report(search, ahead, word, HAZARD_MMULT_STALL, POSSIBLE,
                    "a load can land during this mmult, which then skips an element");
    if (word_overwrites(word) & ahead->written) {
        report_overwrite(search, ahead, word, overwrite_certainty(ahead, word));
        return false;
    }
    if (stores_written(ahead, word) && !local)
        walk_report(search, ahead, word, HAZARD_INDEXED_STORE,
                    awaited || !word_is_external(load) ? UNCONFIRMED : POSSIBLE,
                    arena_printf(search->arena,
                                 "Atari warns that this stores the old %s after an external load, "
                                 "though on the netlist simulation it waits",
                                 written_name(search, ahead, word)));
    note_later_access(ahead, word);
    return true;
}

/* A move straight after a result, to the same register. Only a stall holds that off. */
static void check_adjacent(Search *search, const Ahead *ahead, const Word *word)
{
    Certainty certainty = POSSIBLE;
    const char *condition;
    if (has_race(ahead, RACE_ADJACENT)) {
        certainty = ahead->waits ? POSSIBLE : CERTAIN;
        condition = "";
    } else if (ahead->jumped) {
        certainty = UNCONFIRMED;
        condition = " if it follows the jump's slot at once";
    } else if (word_incoming(search, ahead->source)->loads.latest) {
        condition = " if the bus removes its stall";
    } else if (interrupts_may_be_on(search, word)) {
        certainty = interrupt_certainty(search, word) ? POSSIBLE : UNCONFIRMED;
        condition = " if an interrupt removes its stall";
    } else {
        return;
    }
    walk_report(search, ahead, word, HAZARD_WAW_ADJACENT, certainty,
                arena_printf(search->arena, "this %s is lost%s: the %s writes %s in the same cycle",
                             word_mnemonic(word), condition, word_mnemonic(ahead->source),
                             written_name(search, ahead, word)));
}

static bool after_result(Search *search, Ahead *ahead, const Word *word)
{
    if (ahead->distance)
        check_mmult_start(search, ahead, word);
    if (ahead->distance || word_unit(word) != UNIT_MOVE)
        return false;
    if (word_overwrites(word) & ahead->written)
        check_adjacent(search, ahead, word);
    return search->all_classes & CLASS_MMULT;
}

void search_scoreboard(Search *search, InsnPlace place, const Watch *watch)
{
    const Word *word = place_word(search, place);
    if (word->insn.op == RISC_DIV)
        walk_ahead(search, place, watch, after_div);
    else if (word_unit(word) == UNIT_LOAD)
        walk_ahead(search, place, watch, after_load);
    else if (word_classes(search, word) & CLASS_RESULT)
        walk_ahead(search, place, watch, after_result);
}
