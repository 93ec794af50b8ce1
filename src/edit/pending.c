/* rules/hazards.rules gives the hazards that are a distance between two instructions. The others
 * depend on what is in flight, and are here; jagas(7) describes each. */
#include "edit/pending.h"

#include <string.h>

#include "base/bits.h"

enum {
    /* As BUS_WINDOW, for a load on the quiet bus. */
    QUIET_WINDOW = 32,
    WORD_TRANSFER = DSP_WORD_CYCLES + DRAM_CYCLES, /* the DSP's fastest */
    LONG_TRANSFER = 2 * WORD_TRANSFER + DSP_BETWEEN_WORDS,
    /* From a DSP store to the latest that can meet it on the quiet bus. */
    MEETING_WINDOW = DSP_TAKES_BUS + 1 + LONG_TRANSFER + DRAM_PAGE_OPENING + SERVED_INDEXED,
    RETURN_WINDOW = 16, /* for which a handler's last store may have to wait for an earlier one */
    DIVIDE_WINDOW = LATENCY_DIVIDE + 1, /* with a cycle to spare for losing a write port */
    LEAD_IN = 4, /* instructions in front of a delicate stretch: they set the pipeline's state */
};

/* One instruction's meeting with what is pending. */
typedef struct {
    const HazardWalk *walk;
    const Pending *pending;
    uint32_t key; /* of its tolerance */
    bool safe, held;
} Meeting;

static Tolerance *tolerance_of(Meeting *meeting)
{
    const HazardWalk *walk = meeting->walk;
    Tolerance **slot = meeting->key < 2 * walk->words ? &walk->tolerances[meeting->key] : NULL;
    if (slot && !*slot && walk->learning)
        *slot = ARENA_NEW(walk->learning, Tolerance, 1);
    meeting->safe &= slot && *slot;
    return slot ? *slot : NULL;
}

static void bear(Meeting *meeting, uint8_t *tolerated, unsigned shortfall)
{
    if (meeting->walk->learning && *tolerated < shortfall)
        *tolerated = (uint8_t)shortfall;
    meeting->safe &= shortfall <= *tolerated;
}

static void fall_short(Meeting *meeting, HazardId id, unsigned instructions, RegSet registers)
{
    Tolerance *tolerance = tolerance_of(meeting);
    if (!tolerance)
        return;
    bear(meeting, &tolerance->instructions[id], instructions);
    tolerance->registers |= meeting->walk->learning ? registers : 0;
    meeting->safe &= !(registers & ~tolerance->registers);
}

/* It would strike if nothing stalled, so keeping a distance is not enough. */
static void be_delicate(Meeting *meeting, HazardId id, unsigned distance, unsigned lead_in)
{
    fall_short(meeting, id, 1, 0);
    Tolerance *tolerance = tolerance_of(meeting);
    meeting->safe &= meeting->held;
    if (!meeting->walk->learning)
        return;
    bool longer = tolerance->delicate < distance + 1 + lead_in;
    /* A guard can rule out quotient-late, so any other hazard counts first. */
    if (!tolerance->delicate ||
        (id != HAZARD_QUOTIENT_LATE && (longer || tolerance->hazard == HAZARD_QUOTIENT_LATE)))
        tolerance->hazard = (uint8_t)id;
    if (longer) {
        tolerance->delicate = (uint8_t)(distance + 1 + lead_in);
        tolerance->distance = (uint8_t)distance;
    }
}

static bool is_delicate(const HazardPair *pair, HazardWindow window, unsigned distance,
                        HazardClasses second)
{
    switch (pair->id) {
    case HAZARD_WAW_ADJACENT:
        return second & CLASS_MOVE;
    case HAZARD_WAW_PENDING:
    case HAZARD_MMULT_STALL:
        return distance < window.reported;
    case HAZARD_DIV_REMAINDER:
    case HAZARD_MACHI_LOAD:
        return true;
    case HAZARD_FLAGS_STORE: /* what follows such a store is held anyway */
        return false;
    default:
        return distance < window.certain;
    }
}

static void meet_pairs(Meeting *meeting, const Insn *insn, HazardClasses second, unsigned when)
{
    const Pending *pending = meeting->pending;
    HazardClasses any = 0;
    RegSet written = 0, writes = insn ? insn->writes & ~insn->reads : 0;
    for (int distance = 0; distance < HAZARD_MAX_DISTANCE; distance++) {
        any |= pending->recent[distance];
        written |= pending->results[distance];
    }
    any &= hazard_firsts(second, written & writes ? ~0U : ~(unsigned)WHEN_OVERWRITTEN);
    if (!any)
        return;
    for (const HazardPair *pair = hazard_pairs; pair < hazard_pairs + HAZARD_PAIR_COUNT; pair++) {
        for (unsigned distance = 0;
             pair->first & any && pair->second & second && distance < HAZARD_MAX_DISTANCE;
             distance++) {
            RegSet results = pending->results[distance];
            unsigned relation = (results ? WHEN_UNREAD : 0) |
                                (results & writes ? WHEN_OVERWRITTEN : 0) |
                                (results != writes ? WHEN_APART : 0);
            HazardWindow window =
                hazard_window(pair, pending->recent[distance], second, when | relation);
            if (distance >= window.safe)
                continue;
            fall_short(meeting, pair->id, window.safe - distance, 0);
            if (insn && is_delicate(pair, window, distance, second))
                be_delicate(meeting, pair->id, distance, LEAD_IN);
        }
    }
}

/* Loads that should be over keep their distance. One that is surely on the bus is held as it is. */
static void meet_loads(Meeting *meeting, HazardId id, RegSet registers, bool timed)
{
    const Pending *pending = meeting->pending;
    for (uint32_t left = (uint32_t)registers & pending->far; left; left &= left - 1) {
        unsigned reg = bits_lowest(left), age = pending->ages[reg];
        Tolerance *tolerance = tolerance_of(meeting);
        if (!tolerance)
            return;
        fall_short(meeting, id, 1, (RegSet)1 << reg);
        bear(meeting, &tolerance->loads[reg], (unsigned)BUS_WINDOW - age);
        if (timed)
            bear(meeting, &tolerance->cycles[reg], (unsigned)BUS_WINDOW - pending->spent[reg]);
        if (timed && pending->slow >> reg & 1 && age < BUS_WINDOW)
            be_delicate(meeting, id, age, LEAD_IN);
    }
}

static void meet_divide(Meeting *meeting, HazardId id, bool applies)
{
    if (applies && meeting->pending->quotient)
        be_delicate(meeting, id, meeting->pending->divide_age, LEAD_IN);
}

/* The oldest load that can still be on the quiet bus. */
static unsigned oldest_load(const Pending *pending)
{
    unsigned oldest = 0;
    for (uint32_t left = pending->far; left; left &= left - 1) {
        unsigned age = pending->ages[bits_lowest(left)];
        oldest = age > oldest && age < QUIET_WINDOW ? age : oldest;
    }
    return oldest;
}

static bool needs_both_ports(RiscInsn code)
{
    const RiscInfo *info = risc_info(code);
    return info->effects & EFFECT_RS &&
           (info->effects & (EFFECT_RD | EFFECT_R14 | EFFECT_R15) || info->unit == UNIT_MOVE);
}

static void meet_mmult(Meeting *meeting)
{
    const Pending *pending = meeting->pending;
    meet_divide(meeting, HAZARD_MMULT_STALL, true);
    meet_loads(meeting, HAZARD_MMULT_STALL, UINT32_MAX, true);
    /* Two writes that land together stall the mmult itself. */
    if (pending->recent[0] & (CLASS_MOVE | CLASS_MOVEI) &&
        pending->recent[1] & (CLASS_RESULT | CLASS_LOCAL_LOAD))
        be_delicate(meeting, HAZARD_MMULT_STALL, 1, LEAD_IN);
}

static void meet_control(Meeting *meeting, const Insn *insn, const Word *word, bool gpu)
{
    const Pending *pending = meeting->pending;
    unsigned controls = word->footprint.controls;
    meet_divide(meeting, HAZARD_DIV_REMAINDER, controls & CONTROL_BIT(CONTROL_DIVIDE));
    if (gpu && controls & CONTROL_BIT(CONTROL_HIDATA)) {
        meet_loads(meeting, HAZARD_HIDATA, insn->traits & INSN_LOAD ? UINT32_MAX : 0, true);
        if (pending->phrase_left)
            fall_short(meeting, HAZARD_HIDATA, pending->phrase_left, 0);
    }
    if (insn->classes & CLASS_FLAGS_STORE && word->modes & RUNS_IN_HANDLER) {
        meet_loads(meeting, HAZARD_IRQ_RETURN, UINT32_MAX, false);
        if (pending->store_left)
            fall_short(meeting, HAZARD_IRQ_RETURN, pending->store_left, 0);
    }
}

/* The most cycles that an instruction can wait, with no load on the bus. */
static unsigned longest_stall(const Pending *pending, const Insn *insn)
{
    if (insn->reads & pending->quotient || (insn->code.op == RISC_DIV && pending->quotient))
        return DIVIDE_WINDOW;
    return pending->recent[0] & CLASS_ACCESS ? 2 : 1;
}

/* Two stores that are close are safe on any bus. Others without a load between may meet. */
static void meet_dsp_store(Meeting *meeting, const Insn *insn)
{
    const Pending *pending = meeting->pending;
    unsigned late = insn->classes & CLASS_INDEXED ? SERVED_INDEXED - SERVED_PLAIN : 0;
    bool may_be_close = pending->meeting_left + LONG_TRANSFER + SERVED_INDEXED > MEETING_WINDOW;
    if (pending->far)
        fall_short(meeting, HAZARD_DSP_EXTERNAL_WRITE, 0, pending->far);
    if (pending->meeting_left && pending->close_left <= longest_stall(pending, insn) + late)
        be_delicate(meeting, HAZARD_DSP_EXTERNAL_WRITE, pending->store_age,
                    may_be_close || insn->traits & INSN_EXTERNAL ? LEAD_IN : 0);
    if (pending->store_sure && meeting->walk->learning)
        tolerance_of(meeting)->store_sure = true;
}

static void meet_flights(Meeting *meeting, const Insn *insn, RegSet waits_for, bool quotient_read)
{
    const Pending *pending = meeting->pending;
    const Word *word = graph_word(meeting->walk->graph, insn->word);
    bool gpu = graph_chip(meeting->walk->graph, word->region) == CHIP_GPU;
    RegSet unawaited = insn->reads & ~waits_for, overwritten = insn->writes & ~waits_for;
    meet_loads(meeting, HAZARD_WAW_PENDING, overwritten, true);
    meet_divide(meeting, HAZARD_WAW_PENDING, pending->quotient & overwritten);
    if (insn->classes & CLASS_INDEXED_STORE) {
        meet_loads(meeting, HAZARD_INDEXED_STORE, unawaited, false);
        meet_divide(meeting, HAZARD_INDEXED_STORE, pending->quotient & unawaited);
        meet_divide(meeting, HAZARD_INDEXED_STORE_PORTS,
                    pending->recent[0] & CLASS_RESULT && !quotient_read);
    }
    meet_divide(meeting, HAZARD_DIV_DIV, insn->code.op == RISC_DIV && quotient_read);
    if (quotient_read && (pending->far || pending->orphaned) && !needs_both_ports(insn->code)) {
        unsigned oldest = oldest_load(pending);
        be_delicate(meeting, HAZARD_QUOTIENT_LATE,
                    oldest > pending->divide_age ? oldest : pending->divide_age, LEAD_IN);
    }
    /* Two consoles gave a wrong neg of a quotient until something else had read it. */
    if (insn->code.op == RISC_NEG && insn->reads & pending->unread)
        fall_short(meeting, HAZARD_QUOTIENT_LATE, 0, insn->reads);
    if (insn->code.op == RISC_MMULT)
        meet_mmult(meeting);
    if (risc_is_access(insn->code) && word->footprint.controls)
        meet_control(meeting, insn, word, gpu);
    if (!gpu && insn->traits & INSN_STORE && insn->traits & INSN_FAR)
        meet_dsp_store(meeting, insn);
}

static void land(Pending *pending, uint32_t registers)
{
    for (uint32_t left = registers & pending->far; left; left &= left - 1)
        pending->ages[bits_lowest(left)] = pending->spent[bits_lowest(left)] = 0;
    pending->far &= ~registers;
    pending->behind &= ~registers;
    pending->slow &= ~registers;
    pending->own &= ~registers;
    if (pending->last && registers >> (pending->last - 1) & 1)
        pending->behind = pending->last = pending->last_base = 0;
}

/* At most two loads are on the bus, and they land in order. */
static void wait(Pending *pending, const Insn *insn, RegSet waits_for)
{
    bool reads_last = pending->last && waits_for >> (pending->last - 1) & 1;
    if (pending->far)
        land(pending, (uint32_t)waits_for |
                          (reads_last || risc_is_access(insn->code) ? pending->behind : 0));
}

static void count_down(uint8_t *left, unsigned by)
{
    *left = (uint8_t)(*left > by ? *left - by : 0);
}

bool pending_parts_stores(const Graph *graph, const Insn *insn, bool sure)
{
    return insn->traits & INSN_FAR && !graph_word(graph, insn->word)->footprint.at_times_local &&
           (!sure || insn_is_timed_external(insn));
}

static void age_dsp_store(const Graph *graph, Pending *pending, const Insn *insn)
{
    unsigned least = risc_size(insn->code) / 2;
    unsigned most = insn->code.op == RISC_MMULT     ? LONG_TRANSFER
                    : insn->classes & CLASS_INDEXED ? 1 + SERVED_INDEXED
                                                    : least;
    count_down(&pending->close_left, longest_stall(pending, insn) + most);
    count_down(&pending->meeting_left, least);
    if (pending->store_age < MEETING_WINDOW)
        pending->store_age++;
    if (!pending->meeting_left || pending_parts_stores(graph, insn, pending->store_sure))
        pending->meeting_left = pending->close_left = pending->store_age = pending->store_sure = 0;
}

static uint8_t larger(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

static uint8_t later(unsigned age, unsigned more)
{
    return (uint8_t)(age + more < BUS_WINDOW ? age + more : BUS_WINDOW);
}

/* What an instruction takes with its likeliest stalls. It only measures how far apart the source
 * has two instructions, so that an edit which removes stalls does not bring them nearer. */
static unsigned likely_cycles(const Pending *pending, const Insn *insn, bool quotient_read)
{
    bool dependent = insn->reads & pending->results[0] || insn->uses & RESOURCE_FLAGS;
    return risc_size(insn->code) / 2 + dependent +
           (insn->classes & CLASS_INDEXED ? SERVED_INDEXED : 0) +
           (quotient_read ? (unsigned)DIVIDE_WINDOW - pending->divide_age : 0);
}

static void grow_older(Pending *pending, const Insn *insn, RegSet waits_for, bool quotient_read)
{
    unsigned cycles = pending->far ? likely_cycles(pending, insn, quotient_read) : 0;
    for (uint32_t left = pending->far; left; left &= left - 1) {
        unsigned reg = bits_lowest(left);
        pending->ages[reg] = later(pending->ages[reg], 1);
        pending->spent[reg] = later(pending->spent[reg], cycles);
    }

    pending->unread &= ~(waits_for | insn->writes);
    pending->quotient &= ++pending->divide_age < DIVIDE_WINDOW ? ~waits_for : 0;
    pending->divide_age = pending->quotient ? pending->divide_age : 0;
    count_down(&pending->store_left, 1);
    count_down(&pending->phrase_left, 1);
    for (int distance = HAZARD_MAX_DISTANCE - 1; distance > 0; distance--) {
        pending->recent[distance] = pending->recent[distance - 1];
        pending->results[distance] = pending->results[distance - 1] & ~waits_for;
    }
    pending->recent[0] = insn->classes;
    pending->results[0] = insn->classes & (CLASS_RESULT | CLASS_ACCESS) ? insn->writes : 0;
}

static void start_load(Pending *pending, const Insn *insn, RiscInsn source, RegSet changing)
{
    /* A pointer that is stepped in place of an offset stays as near to its base. */
    bool stepped = risc_is_indexed(source) && !risc_is_indexed(insn->code);
    uint32_t reg = (uint32_t)insn->writes, base = 1 + risc_base(stepped ? source : insn->code);
    uint32_t last = pending->last ? 1U << (pending->last - 1) : 0;
    bool fixed_offset = risc_has_fixed_offset(insn->code) && !(changing >> (base - 1) & 1);
    pending->behind = insn->traits & INSN_EXTERNAL                 ? pending->far
                      : fixed_offset && base == pending->last_base ? last
                                                                   : 0;
    pending->behind &= ~reg;
    pending->far |= reg;
    pending->own |= reg;
    pending->slow |= insn_is_timed_external(insn) ? reg : 0;
    pending->ages[insn->code.dst] = pending->spent[insn->code.dst] = 0;
    pending->last = (uint8_t)(1 + insn->code.dst);
    pending->last_base = (uint8_t)(fixed_offset && base != pending->last ? base : 0);
}

static void start_dsp_store(Pending *pending, const Insn *insn)
{
    if (!pending->meeting_left) /* else this one may be local, and the last still counts */
        pending->close_left =
            (risc_info(insn->code)->width < 4 ? WORD_TRANSFER : LONG_TRANSFER) - 1;
    pending->meeting_left = MEETING_WINDOW;
    pending->store_sure |= insn_is_timed_external(insn);
}

static void start(const Graph *graph, Pending *pending, const Insn *insn)
{
    const Word *word = graph_word(graph, insn->word);
    RiscOp op = insn->code.op;
    bool steps = op == RISC_ADDQ || op == RISC_ADDQT || op == RISC_SUBQ || op == RISC_SUBQT;
    if (pending->last_base && insn->writes >> (pending->last_base - 1) & 1 && !steps)
        pending->last_base = 0;
    pending->orphaned =
        !(insn->traits & INSN_STORE) && (pending->orphaned || pending->far & insn->writes);
    /* A store waits until no load is out. */
    land(pending, insn->traits & INSN_STORE ? UINT32_MAX : (uint32_t)insn->writes);
    if (insn->traits & INSN_FAR && insn->traits & INSN_LOAD) {
        start_load(pending, insn, word->insn,
                   word->shared &
                       regset_seen_from(graph_processor(graph, word->region)->handlers.writes,
                                        word->bank));
    } else if (insn->traits & INSN_FAR) {
        pending->store_left = RETURN_WINDOW;
        if (graph_chip(graph, word->region) == CHIP_DSP)
            start_dsp_store(pending, insn);
        pending->phrase_left = op == RISC_STOREP ? BUS_WINDOW : pending->phrase_left;
    } else if (op == RISC_DIV) {
        pending->quotient = insn->writes;
        pending->unread |= insn->writes;
        pending->divide_age = 0;
    }
    if (insn->classes & CLASS_BANK_STORE) {
        pending->quotient |= regset_swapped(pending->quotient);
        pending->unread |= regset_swapped(pending->unread);
    }
}

static unsigned when_in(const HazardWalk *walk, uint32_t region)
{
    return walk->graph->regions.at[region].interrupts ? WHEN_INTERRUPTS : 0;
}

bool pending_step(const HazardWalk *walk, Pending *pending, const Insn *insn)
{
    Meeting meeting = {walk, pending, 2 * insn->word, true, insn->traits & INSN_HELD};
    RegSet waits_for = insn->code.op == RISC_MMULT ? 0 : insn->reads;
    if (insn->classes & CLASS_INDEXED_STORE) { /* not for its data */
        waits_for = (RegSet)1 << risc_base(insn->code);
        waits_for |= risc_info(insn->code)->effects & EFFECT_RS ? (RegSet)1 << insn->code.src : 0;
    }
    bool quotient_read = pending->quotient & waits_for;
    uint32_t region = graph_word(walk->graph, insn->word)->region;
    meet_pairs(&meeting, insn, insn->classes, when_in(walk, region));
    /* A load that the reader of a quotient waits for may still land together with that. */
    if (!quotient_read)
        wait(pending, insn, waits_for);
    if (pending->far || pending->unread || pending->quotient || insn->traits & INSN_ACCESS)
        meet_flights(&meeting, insn, waits_for, quotient_read);
    wait(pending, insn, waits_for);

    if (pending->meeting_left)
        age_dsp_store(walk->graph, pending, insn);
    grow_older(pending, insn, waits_for, quotient_read);
    start(walk->graph, pending, insn);
    return meeting.safe;
}

/* Unseen code may use any register and any setting at once. */
static void meet_unseen(Meeting *meeting, uint32_t region)
{
    const HazardClasses users = CLASS_DIV | CLASS_MODULO | CLASS_FLAGS_USE | CLASS_SHARED_USE;
    const Pending *pending = meeting->pending;
    meet_pairs(meeting, NULL, users, when_in(meeting->walk, region));
    if (pending->quotient)
        fall_short(meeting, HAZARD_DIV_DIV, (unsigned)DIVIDE_WINDOW - pending->divide_age,
                   pending->quotient);
    if (pending->meeting_left)
        fall_short(meeting, HAZARD_DSP_EXTERNAL_WRITE, pending->meeting_left, 0);
}

uint8_t pending_age_needed(const HazardWalk *walk, const Pending *pending, const BasicBlock *block,
                           unsigned reg, bool at_joins)
{
    uint8_t needed = pending->own >> reg & 1 && graph_exits(walk->graph, block) ? BUS_WINDOW : 0;
    VEC_EACH(const Edge, edge, block->out) {
        const BasicBlock *to = graph_block(walk->graph, edge->to);
        if (at_joins && to->in.count < 2 && !to->entry)
            continue;
        while (to->label >= walk->words) /* it was split off */
            to = graph_block(walk->graph, to->prev);
        needed = larger(needed, walk->needs[to->label].of[reg]);
    }
    return needed;
}

/* Where paths join, only the youngest load is remembered. So each is measured before that. */
static bool may_leave(const HazardWalk *walk, Pending *pending, const BasicBlock *block)
{
    const Graph *graph = walk->graph;
    bool exits = graph_exits(graph, block);
    if (!exits && !pending->far)
        return true;
    uint32_t jump = block_jump(block);
    uint32_t word =
        jump != NO_INDEX ? block->insns.at[jump].word : graph_block(graph, block->next)->label;
    Meeting meeting = {walk, pending, 2 * word + 1, true, false};
    if (exits && pending->far)
        fall_short(&meeting, HAZARD_WAW_PENDING, 1, pending->far);
    if (exits && !block->resumes)
        meet_unseen(&meeting, block->region);
    for (uint32_t left = pending->far; left; left &= left - 1) {
        unsigned reg = bits_lowest(left),
                 needed = pending_age_needed(walk, pending, block, reg, true);
        const Tolerance *known = word < walk->words ? walk->tolerances[meeting.key] : NULL;
        Tolerance *tolerance = needed > pending->ages[reg] || (known && known->loads[reg])
                                   ? tolerance_of(&meeting)
                                   : NULL;
        if (!tolerance || needed < tolerance->loads[reg])
            continue;
        bear(&meeting, &tolerance->loads[reg],
             needed > pending->ages[reg] ? needed - pending->ages[reg] : 0);
        /* What one path has to spare is of no use to the others. */
        pending->ages[reg] = (uint8_t)(needed - tolerance->loads[reg]);
    }
    return meeting.safe;
}

bool pending_pass(const HazardWalk *walk, Pending *pending, const BasicBlock *block)
{
    bool safe = true;
    VEC_EACH(const Insn, insn, block->insns)
        safe &= pending_step(walk, pending, insn);
    return may_leave(walk, pending, block) && safe;
}

Pending pending_at_entry(void)
{
    return (Pending){.recent = {CLASS_ACCESS, CLASS_TAKEN_JUMP}, .reached = true};
}

static uint8_t younger(uint8_t a, bool has_a, uint8_t b, bool has_b)
{
    return !has_a || (has_b && b < a) ? b : a;
}

static void join_flights(Pending *into, const Pending *other)
{
    for (uint32_t left = other->far; left; left &= left - 1) {
        unsigned reg = bits_lowest(left);
        into->ages[reg] = younger(into->ages[reg], into->far >> reg & 1, other->ages[reg], true);
        into->spent[reg] = younger(into->spent[reg], into->far >> reg & 1, other->spent[reg], true);
    }
    if (!into->far) {
        into->behind = other->behind;
        into->last = other->last;
        into->last_base = other->last_base;
    } else if (other->far && (into->last != other->last || into->last_base != other->last_base)) {
        into->behind = into->last = into->last_base = 0;
    } else if (other->far) {
        into->behind = (into->behind | other->behind) & (into->behind | ~into->far) &
                       (other->behind | ~other->far);
    }
    into->far |= other->far;
    into->slow |= other->slow;
    into->own |= other->own;
    into->divide_age =
        younger(into->divide_age, into->quotient, other->divide_age, other->quotient);
    into->quotient |= other->quotient;
    into->unread |= other->unread;
}

void pending_join(Pending *into, const Pending *other, bool taken)
{
    if (!other->reached)
        return;
    join_flights(into, other);
    for (int distance = 0; distance < HAZARD_MAX_DISTANCE; distance++) {
        into->recent[distance] |= other->recent[distance] &
                                  ~(taken || distance != 1 ? 0 : (HazardClasses)CLASS_TAKEN_JUMP);
        into->results[distance] |= other->results[distance];
    }
    uint8_t close_left = other->close_left;
    count_down(&close_left, taken ? JR_TO_TARGET - 1 : 0);
    into->close_left =
        younger(into->close_left, into->meeting_left, close_left, other->meeting_left);
    into->meeting_left = larger(into->meeting_left, other->meeting_left);
    into->store_age = larger(into->store_age, other->store_age);
    into->store_left = larger(into->store_left, other->store_left);
    into->phrase_left = larger(into->phrase_left, other->phrase_left);
    into->orphaned |= other->orphaned;
    into->store_sure |= other->store_sure;
    into->reached = true;
}

bool pending_equal(const Pending *a, const Pending *b)
{
    _Static_assert(sizeof *a == 160, "a Pending is compared as bytes, so it has no padding");
    return !memcmp((const uint8_t *)a, (const uint8_t *)b, sizeof *a);
}
