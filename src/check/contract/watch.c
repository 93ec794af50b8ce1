/* The patterns of the hazards. The distances are the safe ones of jagas(7), which has the sources.
 */
#include "check/contract/watch.h"

#include <assert.h>

#include "timing/numbers.h"

static_assert(sizeof(Watch) == offsetof(Watch, unused) + 2, "a Watch must have no padding");

enum {
    LAST_DIVIDING =
        LATENCY_DIVIDE - 1,           /* the last cycle in which a quotient is certainly pending */
    JUMP_CYCLES = JUMP_TO_TARGET - 2, /* the least that a jump loses behind its slot */
    SLOW_JUMP_CYCLES = JR_TO_TARGET - 1,
    SHORTEST_MMULT = 3 + MMULT_EXTRA_CYCLES,
    LONGEST_MMULT = 16 + MMULT_EXTRA_CYCLES,
    NEIGHBOURS = 4, /* the longest safe distance */
    /* The DSP's fastest transfers, and the cycles between two stores that meet on the quiet bus. */
    WORD_TRANSFER = DSP_WORD_CYCLES + DRAM_CYCLES,
    LONG_TRANSFER = 2 * WORD_TRANSFER + DSP_BETWEEN_WORDS,
    FIRST_MEETING = DSP_TAKES_BUS + WORD_TRANSFER,
    LAST_MEETING = DSP_TAKES_BUS + 1 + LONG_TRANSFER + DRAM_PAGE_OPENING,
};

/* One instruction, as it is taken in. */
typedef struct Sight {
    Watcher *watcher;
    Watch *watch;
    const Executed *first;
    Executed *next;
    bool found;
} Sight;

static void meet_at(Sight *sight, Watched hazard, uint8_t distance, bool timed)
{
    uint8_t *nearest = &sight->watch->nearest[hazard];
    if (!*nearest)
        *nearest = (uint8_t)(1 + distance);
    sight->found = true;
    sight->watcher->found |= 1U << hazard;
    sight->watcher->timed |= (uint32_t)(timed && !sight->watcher->stands_in) << hazard;
    sight->watcher->counts[hazard]++;
}

static void meet(Sight *sight, Watched hazard, bool timed)
{
    meet_at(sight, hazard, sight->watch->between, timed);
}

/* A hazard that strikes if the instruction issues no later than `last`. */
static void meet_by(Sight *sight, Watched hazard, unsigned last)
{
    if (sight->watch->least > last)
        return;
    meet_at(sight, hazard, hazard == WATCHED_QUOTIENT_LATE ? 0 : sight->watch->between, true);
    sight->watch->certain |= (uint32_t)(sight->watch->most <= last) << hazard;
}

/* The registers that the scoreboard makes it wait for. An indexed store's data is not one. */
static RegSet waits_for(RiscInsn insn)
{
    const RiscInfo *info = risc_info(insn);
    if (info->unit == UNIT_STORE && risc_is_indexed(insn))
        return (RegSet)1 << risc_base(insn) | (RegSet)1 << insn.src;
    return risc_reads(insn) | (info->effects & EFFECT_IDLE_S ? (RegSet)1 << insn.src : 0);
}

static bool overwrites(RiscInsn insn, RegSet registers)
{
    return risc_writes(insn) & ~waits_for(insn) & registers;
}

static bool needs_both_ports(const Executed *step)
{
    unsigned effects = risc_info(step->insn)->effects;
    return effects & EFFECT_RS &&
           (effects & EFFECT_RD || risc_is_indexed(step->insn) || check_unit(step) == UNIT_MOVE);
}

static bool is_indexed_store(const Executed *step)
{
    return check_unit(step) == UNIT_STORE && risc_is_indexed(step->insn);
}

static bool loads_from(const Executed *step, unsigned reach)
{
    return check_unit(step) == UNIT_LOAD && step->reach & reach;
}

/* Seen in the simulation: such a store runs the mmult that follows it in memory. */
static bool runs_next_word(const Code *code, const Executed *slot)
{
    uint32_t next = slot->position + 2;
    RiscInsn insn;
    return is_indexed_store(slot) && check_address_at(code, slot->position) % 4 == 2 &&
           check_decode(code, check_item_at(code, next), next, &insn) && insn.op == RISC_MMULT;
}

static void see_slot(Sight *sight)
{
    RiscOp op = (RiscOp)sight->next->insn.op;
    if (op == RISC_MOVEPC || op == RISC_MMULT || op == RISC_IMULTN || op == RISC_IMACN ||
        runs_next_word(&sight->watcher->proof->code[!sight->watcher->is_source], sight->next))
        meet(sight, WATCHED_SLOT, true);
    if (is_indexed_store(sight->next) && sight->watcher->interrupts &&
        !risc_condition_never(sight->first->insn.dst))
        meet(sight, WATCHED_SLOT_INDEXED_IRQ, false);
}

static void see_neighbour(Sight *sight)
{
    const Executed *first = sight->first, *next = sight->next;
    RiscOp op = (RiscOp)first->insn.op, next_op = (RiscOp)next->insn.op;
    if (risc_is_jump(first->insn))
        see_slot(sight);
    if ((op == RISC_IMULTN || op == RISC_IMACN) && next_op != RISC_IMACN && next_op != RISC_RESMAC)
        meet(sight, WATCHED_MAC_SEQUENCE, true);
    if ((check_unit(first) == UNIT_ALU || op == RISC_MMULT) &&
        overwrites(next->insn, risc_writes(first->insn)))
        meet(sight, WATCHED_WAW_ADJACENT, check_unit(next) == UNIT_MOVE && !sight->watch->jumped);
    if (op == RISC_MMULT && next_op == RISC_MOVEI && sight->watcher->interrupts)
        meet(sight, WATCHED_MMULT_MOVEI, false);
}

static void see_mmult(Sight *sight)
{
    const Executed *first = sight->first;
    unsigned between = sight->watch->between, indexed = risc_is_indexed(first->insn);
    RegSet other = risc_writes(first->insn) & ~risc_writes(sight->next->insn);
    /* Two writes land together when a move follows an ALU instruction or a load. */
    bool doubled = between == 1 && sight->watch->previous_unit == UNIT_MOVE &&
                   risc_writes(first->insn) && check_unit(first) != UNIT_MOVE &&
                   check_unit(first) != UNIT_MOVEI;
    if (between == 0 && risc_is_access(first->insn))
        meet(sight, WATCHED_MMULT_AFTER_MEM, true);
    if (between == 0 && sight->watch->jumped)
        meet(sight, WATCHED_MMULT_TARGET, false);
    if ((between == 0 && check_unit(first) == UNIT_ALU && other) || doubled ||
        (indexed && between < 3))
        meet(sight, WATCHED_MMULT_STALL, true);
    if (risc_is_access(first->insn) && between < 3 + indexed && !sight->watcher->stands_in)
        meet(sight, WATCHED_MMULT_QUEUE, false);
    if (check_unit(first) == UNIT_MMULT && between < 2)
        meet(sight, WATCHED_MMULT_MMULT, false);
}

static void see_after_control_store(Sight *sight)
{
    static const struct {
        uint16_t reach, op, enough, safe;
    } settings[] = {{REACH_DIVIDE, RISC_DIV, 1, 2},
                    {REACH_MTXC, RISC_MMULT, 2, 3},
                    {REACH_MTXA, RISC_MMULT, 1, 3},
                    {REACH_HIDATA, RISC_ADDQMOD, 0, 1},
                    {REACH_HIDATA, RISC_SUBQMOD, 0, 1}};
    const Executed *store = sight->first, *next = sight->next;
    unsigned between = sight->watch->between, indexed = risc_is_indexed(store->insn);
    for (size_t n = 0; n < COUNT_OF(settings); n++)
        if (store->reach & settings[n].reach && next->insn.op == settings[n].op &&
            between < settings[n].safe + indexed)
            meet(sight, WATCHED_CONTROL_STORE, between < settings[n].enough + indexed);
    bool affected = risc_flags_read(next->insn) || risc_info(next->insn)->sets != SETS_KEPT ||
                    (store->switches && (risc_reads(next->insn) || risc_writes(next->insn)));
    if (store->reach & REACH_FLAGS && affected && between < 2 + 2 * indexed)
        meet(sight, WATCHED_FLAGS_STORE, false);
    if (store->disables && sight->watcher->interrupts && between < 3 + indexed &&
        (risc_is_access(next->insn) || next->shared))
        meet(sight, WATCHED_IRQ_DISABLE, false);
}

static void see_after_divide(Sight *sight)
{
    Watch *watch = sight->watch;
    Executed *next = sight->next;
    bool reads = waits_for(next->insn) & watch->result && !watch->unsure;
    bool contested = next->marks & MARK_UNDER_LOAD; /* the quotient may land a cycle late */
    if (reads && next->insn.op == RISC_NEG && (watch->pending || sight->watcher->is_source))
        meet_at(sight, WATCHED_UNGUARDED_NEG, 0, false);
    if (watch->pending && reads && risc_reads(next->insn) & watch->result &&
        !needs_both_ports(next)) {
        next->marks |= MARK_EARLY_READER;
        if (contested)
            meet_by(sight, WATCHED_QUOTIENT_LATE, LATENCY_DIVIDE);
    }
    if (reads && check_unit(next) == UNIT_DIV)
        meet_by(sight, WATCHED_DIV_DIV, LATENCY_DIVIDE);
    if (watch->pending && !reads) {
        if (overwrites(next->insn, watch->result))
            meet_by(sight, WATCHED_WAW_PENDING, LAST_DIVIDING + contested);
        if (is_indexed_store(next) && risc_reads(next->insn) & watch->result)
            meet_by(sight, WATCHED_INDEXED_STORE, LAST_DIVIDING);
        if (loads_from(next, REACH_DIVIDE))
            meet_by(sight, WATCHED_DIV_REMAINDER,
                    LAST_DIVIDING - (risc_is_indexed(next->insn) ? SERVED_INDEXED : SERVED_PLAIN));
        if (check_unit(next) == UNIT_MMULT)
            meet_by(sight, WATCHED_MMULT_STALL, LATENCY_DIVIDE);
        if (is_indexed_store(next) && watch->previous_unit == UNIT_ALU && watch->previous_writes &&
            watch->least <= LAST_DIVIDING && watch->most >= LAST_DIVIDING)
            meet(sight, WATCHED_STORE_PORTS, true);
    }
    bool waits = reads || check_unit(next) == UNIT_DIV;
    if (watch->pending)
        next->marks |= MARK_UNDER_DIVIDE | (waits ? MARK_AWAITS_DIVIDE : 0);
    /* Past an overwrite either the quotient had landed, or the harm is done. */
    if (waits || (risc_writes(next->insn) & watch->result && !watch->unsure))
        watch->pending = watch->unread = false;
}

static bool is_surely_external(Chip chip, const Bounds *where)
{
    return where->regions == REGION_MAIN || bounds_within(where, 0, chip_maps[chip].local - 1) ||
           bounds_within(where, chip_maps[chip].local_end, ADDRESS_MASK);
}

static bool is_kin(const Watcher *watcher, const Watch *watch, Side side, Term address)
{
    Terms *terms = &watcher->proof->terms;
    LinearPart part;
    uint32_t distance;

    if (watch->address != NO_TERM)
        return term_is_near(terms, address, watch->address, UINT8_MAX, &(int32_t){0});
    if (!term_is_affine(terms, address, &part, &distance) || part.scale != 1)
        return false;
    const TermNode *node = term_node(terms, part.atom);
    uint32_t slot = node->number - side * SLOT_COUNT;
    return node->kind == TERM_VARIABLE && slot < REGISTER_COUNT && watch->kin >> slot & 1 &&
           distance + UINT8_MAX <= 2 * UINT8_MAX;
}

/* A local load lands soon after it is served, and any later access waits for that. */
static void see_after_local_load(Sight *sight)
{
    const Executed *load = sight->first, *next = sight->next;
    unsigned served = risc_is_indexed(load->insn) ? SERVED_INDEXED : SERVED_PLAIN;
    unsigned least = sight->watch->least;
    if (overwrites(next->insn, sight->watch->result) && !risc_is_access(next->insn) &&
        least <= served + (check_unit(next) == UNIT_MOVE))
        meet(sight, WATCHED_WAW_PENDING, least <= served);
    if (loads_from(load, REACH_DIVIDE) && check_unit(next) == UNIT_DIV && least <= served)
        meet(sight, WATCHED_DIV_REMAINDER, true);
    if (least < served &&
        ((loads_from(load, REACH_MACHI) && risc_info(next->insn)->effects & EFFECT_WACC) ||
         (loads_from(load, REACH_FLAGS) && risc_info(next->insn)->sets != SETS_KEPT)))
        meet(sight, WATCHED_LATE_READ, true);
}

/* At most two external loads are out, and they land in order. A store waits for them all. */
static void see_after_external_load(Sight *sight, const Run *run)
{
    Watch *watch = sight->watch;
    Executed *next = sight->next;
    bool awaited = (waits_for(next->insn) & (watch->result | watch->followers)) ||
                   (risc_is_access(next->insn) && watch->loaded);
    if (!awaited) {
        if (overwrites(next->insn, watch->result))
            meet(sight, WATCHED_WAW_PENDING, false);
        if (is_indexed_store(next) && risc_reads(next->insn) & watch->result)
            meet(sight, WATCHED_INDEXED_STORE, false);
        if (sight->first->insn.op == RISC_LOADP && loads_from(next, REACH_HIDATA))
            meet(sight, WATCHED_HIDATA, false);
        if (check_unit(next) == UNIT_MMULT)
            meet(sight, WATCHED_MMULT_STALL, false);
    }
    awaited |= check_unit(next) == UNIT_STORE;
    if (!awaited && next->marks & MARK_EARLY_READER)
        meet_at(sight, WATCHED_QUOTIENT_LATE, 0, false);
    next->marks |= awaited ? MARK_AWAITS_LOAD : MARK_UNDER_LOAD;
    watch->followers &= ~risc_writes(next->insn);
    if (check_unit(next) == UNIT_LOAD && next->external) {
        const Event *event = &run->events.at[next->event];
        if (is_surely_external(sight->watcher->proof->space.chip, &event->where) ||
            is_kin(sight->watcher, watch, run->side, event->address)) {
            watch->followers |= risc_writes(next->insn);
            watch->loaded = true;
        }
    }
    watch->pending = !awaited && !(risc_writes(next->insn) & watch->result);
}

static void see_second_write(Sight *sight, const Run *run)
{
    Watch *watch = sight->watch;
    const Executed *first = sight->first;
    int late = (SERVED_INDEXED - SERVED_PLAIN) *
               (risc_is_indexed(sight->next->insn) - risc_is_indexed(first->insn));
    int least = watch->least + late, most = watch->most + late;
    int transfer = risc_info(first->insn)->width < 4 ? WORD_TRANSFER : LONG_TRANSFER;
    meet_at(sight, WATCHED_UNGUARDED_WRITE, 0, false);
    if (watch->loaded || sight->watcher->stands_in || most < transfer ||
        (watch->between == 0 && !(sight->next->marks & MARK_WAITS)))
        return;
    meet_at(sight, WATCHED_WRITES_APART, 0, true);
    watch->certain |= (uint32_t)(least >= transfer) << WATCHED_WRITES_APART;
    if (most >= FIRST_MEETING && least <= LAST_MEETING)
        meet_at(sight, WATCHED_WRITES_MEET, 0,
                run->events.at[sight->next->event].where.regions == REGION_MAIN);
}

static void see_after_external_store(Sight *sight, const Run *run)
{
    Watch *watch = sight->watch;
    const Executed *next = sight->next;
    bool stores = check_unit(next) == UNIT_STORE;
    if (sight->first->insn.op == RISC_STOREP) {
        if (stores && next->reach & REACH_HIDATA && watch->between < FAR)
            meet(sight, WATCHED_HIDATA, false);
        watch->pending = watch->between < FAR && !(stores && next->reach == REACH_HIDATA);
    } else if (waits_for(next->insn) & watch->result ||
               (watch->loaded && stores && !next->external)) {
        watch->pending = false;
    } else if (stores && next->external) {
        see_second_write(sight, run);
        watch->pending = false;
    } else if (next->external) {
        watch->loaded = true;
        watch->result |= risc_writes(next->insn);
    }
}

static uint8_t up_to_far(unsigned count)
{
    return (uint8_t)(count < FAR ? count : FAR);
}

/* The most cycles that an instruction can wait, in itself and for those just before it. */
static unsigned longest_stall(const Watch *watch, const Executed *next)
{
    if (next->marks & (watch->unread ? MARK_AWAITS_LOAD : MARK_WAITS))
        return FAR;
    bool after_access = watch->previous_unit == UNIT_LOAD || watch->previous_unit == UNIT_STORE;
    unsigned ports = next->insn.op != RISC_NOP || watch->previous_unit == UNIT_MOVE;
    return after_access && watch->between > 0 ? ports + 1 : ports;
}

static void pass_time(const Watcher *watcher, Watch *watch, unsigned least, unsigned most)
{
    watch->least = up_to_far(watch->least + least);
    watch->most = up_to_far(watch->most + most);
    if (check_unit(watcher->first) == UNIT_DIV && watch->least > LATENCY_DIVIDE)
        watch->pending = false;
}

static void issue(const Watcher *watcher, Watch *watch, const Executed *step)
{
    unsigned cycles = step->insn.op == RISC_MOVEI ? MOVEI_CYCLES : 1;
    unsigned most = risc_is_indexed(step->insn) ? 1 + SERVED_INDEXED : cycles;
    if (step->external && step != watcher->first)
        most = FAR;
    if (step->insn.op == RISC_MMULT)
        pass_time(watcher, watch, SHORTEST_MMULT, LONGEST_MMULT);
    else
        pass_time(watcher, watch, cycles, most);
    if (step->then_jumps)
        pass_time(watcher, watch, JUMP_CYCLES, SLOW_JUMP_CYCLES);
    watch->previous_unit = (uint8_t)check_unit(step);
    watch->previous_writes = risc_writes(step->insn);
    watch->jumped = step->then_jumps;
}

Watch check_watch_start(const Watcher *watcher, const Run *run)
{
    const Executed *first = watcher->first;
    RiscUnit unit = check_unit(first);
    bool lingers = first->insn.op == RISC_STOREP || watcher->proof->node->chip == CHIP_DSP;
    Watch watch = {.result = risc_writes(first->insn), .unread = unit == UNIT_DIV};
    watch.pending = unit == UNIT_DIV || (first->external && (unit == UNIT_LOAD || lingers));
    if (unit == UNIT_LOAD && first->external && !watcher->stands_in)
        watch.address = run->events.at[first->event].address;
    issue(watcher, &watch, first);
    return watch;
}

bool check_watch_step(Watcher *watcher, Watch *watch, const Run *run, Executed *next)
{
    const Executed *first = watcher->first;
    RiscUnit unit = check_unit(first);
    Sight sight = {watcher, watch, first, next, false};
    pass_time(watcher, watch, 0, longest_stall(watch, next));
    if (watch->between == 0)
        see_neighbour(&sight);
    if (next->insn.op == RISC_MMULT)
        see_mmult(&sight);
    if (unit == UNIT_STORE && first->reach)
        see_after_control_store(&sight);
    if (first->external && (unit == UNIT_LOAD ? watch->pending : !watch->accessed) &&
        watcher->interrupts && next->in_slot && check_unit(next) == UNIT_STORE &&
        next->reach & REACH_FLAGS && !watcher->stands_in &&
        (unit == UNIT_LOAD || watch->between < FAR))
        meet(&sight, WATCHED_IRQ_RETURN, false);
    if (unit == UNIT_LOAD && !watch->accessed && !watcher->stands_in)
        see_after_local_load(&sight);
    if (unit == UNIT_DIV && watch->unread)
        see_after_divide(&sight);
    else if (unit == UNIT_LOAD && watch->pending)
        see_after_external_load(&sight, run);
    else if (unit == UNIT_STORE && watch->pending)
        see_after_external_store(&sight, run);
    watch->accessed |=
        risc_is_access(next->insn) || (unit == UNIT_LOAD && waits_for(next->insn) & watch->result);
    if (next->switches && unit == UNIT_DIV) {
        watch->result |= check_other_bank(watch->result);
        watch->unsure = true;
    }
    watch->between = up_to_far(watch->between + 1U);
    issue(watcher, watch, next);
    return sight.found;
}

void check_watch_cross(const Watcher *watcher, Watch *watch, const Run *run, bool taken)
{
    if (check_unit(watcher->first) == UNIT_LOAD && watch->pending) {
        RegSet kin = 0;
        for (int n = 0; n < 32; n++)
            kin |= (RegSet)is_kin(watcher, watch, run->side, run->slots[n]) << n;
        watch->kin = kin;
    }
    watch->address = NO_TERM;
    watch->jumped |= taken;
    if (taken)
        pass_time(watcher, watch, JUMP_CYCLES, SLOW_JUMP_CYCLES);
    if (check_unit(watcher->first) == UNIT_LOAD && watch->between > NEIGHBOURS)
        watch->least = watch->most = FAR;
}

bool check_watch_leave(Watcher *watcher, Watch *watch)
{
    const Executed *first = watcher->first;
    unsigned arrival = watch->least + JUMP_CYCLES;
    bool flies = check_unit(first) == UNIT_DIV
                     ? watch->pending && arrival <= LATENCY_DIVIDE
                     : check_unit(first) == UNIT_LOAD &&
                           (watch->pending || (risc_is_indexed(first->insn) && !watch->accessed &&
                                               arrival <= SERVED_INDEXED));
    Sight sight = {watcher, watch, first, NULL, false};
    if (flies && !watcher->stands_in)
        meet(&sight, WATCHED_IN_FLIGHT, false);
    return sight.found;
}

bool check_watch_ends(const Watcher *watcher, const Watch *watch)
{
    const Executed *first = watcher->first;
    if (watch->pending || (watch->between < FAR && watch->unread && watcher->is_source))
        return false;
    if (!risc_is_access(first->insn))
        return watch->between >= 2;
    return watch->between >= NEIGHBOURS &&
           (!first->external || !watcher->interrupts || watch->accessed || watch->between == FAR);
}
