/* Looks for hazards that the new code has and the source lacks.
 *
 * From each instruction it walks every path for as long as that instruction can matter. Time is
 * bounded from below: a cycle an instruction, three for a movei, two more for a taken jump. A
 * hazard is forgiven only where the source runs the very same instructions up to it. The names are
 * those of the lint; jagas(7) gives the sources. */

#include "check/proof.h"

enum {
    DIVIDE_CYCLES = 16,      /* up to the request of its write */
    INDEXED_LOAD_CYCLES = 3, /* until it is served */
    JUMP_CYCLES = 2,
    LEAD_IN = 4, /* instructions before a hazard that can stall it */
    SHADOW = 2,  /* instructions until a control register has its value */
    INDEXED_SHADOW = 4,
    NEIGHBOURS = 4, /* instructions over which a pattern without a pending result extends */
    WINDOW = 40,    /* instructions of a source's hazard that must stay as they are */
    FOREVER = 1 << 20,
};

/* A place on a path from the instruction that is being watched. */
typedef struct Cursor {
    const Node *node;
    uint32_t at[SIDES];
    const Executed *previous;
    uint32_t between, cycles;
    bool pending;    /* its result may still be on the way */
    bool jumped;     /* the next instruction is a jump's target */
    bool same;       /* both programs have run the same instructions since */
    bool same_start; /* they have for the length of the window */
} Cursor;

typedef struct Visit {
    uint32_t walk, cycles[2]; /* the soonest arrival, by whether the programs were the same */
} Visit;

typedef enum {
    SEEK_HAZARDS, /* in the new code */
    SEEK_SHADOW,  /* the instructions after a control store of the source */
    SEEK_STALLS,  /* the hazards of the source that the instruction may hold off by a stall */
} Seek;

typedef struct Search {
    Proof *proof;
    Side side;
    const Executed *first;
    bool interrupts;
    Seek seek;
    bool *marginal; /* by source item: it starts a forgiven hazard that one stall decides */
    bool any_marginal;
    bool close; /* the walk has met such a hazard */
    const char *found;
    bool found_late; /* it lies beyond a window that is the same */
    uint32_t walk;
    Visit *visits; /* by node */
    VEC(Cursor) stack;
} Search;

static RiscUnit unit_of(const Executed *step)
{
    return (RiscUnit)risc_info(step->insn)->unit;
}

/* The registers that the scoreboard makes it wait for. An indexed store's data is not one. */
static RegSet waits_for(RiscInsn insn)
{
    const RiscInfo *info = risc_info(insn);
    RegSet registers = risc_reads(insn);
    if (info->unit == UNIT_STORE && risc_is_indexed(insn))
        registers = (RegSet)1 << risc_base(insn) | (RegSet)1 << insn.src;
    return registers | (info->effects & EFFECT_IDLE_S ? (RegSet)1 << insn.src : 0);
}

static bool overwrites(RiscInsn insn, RegSet registers)
{
    return risc_writes(insn) & ~risc_reads(insn) & registers;
}

/* The last cycle in which an instruction can issue before the result has landed. */
static uint32_t pending_cycles(const Executed *step)
{
    if (unit_of(step) == UNIT_DIV)
        return DIVIDE_CYCLES + 1;
    if (step->insn.op == RISC_STOREP)
        return WINDOW;
    if (unit_of(step) != UNIT_LOAD)
        return 0;
    return step->external ? FOREVER : risc_is_indexed(step->insn) ? INDEXED_LOAD_CYCLES : 1;
}

static bool collide(const Executed *first, RiscInsn next)
{
    return (unit_of(first) == UNIT_ALU || unit_of(first) == UNIT_MMULT) &&
           overwrites(next, risc_writes(first->insn));
}

static const char *slot_hazard(const Search *search, RiscInsn slot)
{
    if (slot.op == RISC_MOVEI)
        return "slot-movei";
    if (risc_is_jump(slot))
        return "slot-jump";
    if (slot.op == RISC_MOVEPC)
        return "slot-move-pc";
    if (slot.op == RISC_MMULT || slot.op == RISC_IMULTN || slot.op == RISC_IMACN)
        return "slot-mac";
    return risc_is_indexed(slot) && search->interrupts ? "slot-indexed-irq" : NULL;
}

static const char *mmult_hazard(const Executed *first, const Cursor *cursor, RiscInsn mmult)
{
    if (unit_of(first) == UNIT_MMULT && cursor->between < 2)
        return "mmult-mmult";
    if (risc_is_indexed(first->insn) && cursor->between < 3)
        return "mmult-stall";
    if (cursor->between > 0)
        return NULL;
    if (risc_is_access(first->insn))
        return "mmult-after-mem";
    if (unit_of(first) == UNIT_ALU && risc_writes(first->insn) & ~risc_writes(mmult))
        return "mmult-stall";
    return cursor->jumped ? "mmult-target" : NULL;
}

static const char *neighbour_hazard(const Search *search, const Cursor *cursor, RiscInsn next)
{
    const Executed *first = search->first;
    bool adjacent = cursor->between == 0;
    if (adjacent && risc_is_jump(first->insn))
        return slot_hazard(search, next);
    if (adjacent && (first->insn.op == RISC_IMULTN || first->insn.op == RISC_IMACN) &&
        next.op != RISC_IMACN && next.op != RISC_RESMAC)
        return "mac-sequence";
    if (adjacent && collide(first, next))
        return "waw-adjacent";
    if (next.op == RISC_DIV && unit_of(first) == UNIT_LOAD && first->reach & REACH_DIVIDE &&
        cursor->cycles <= pending_cycles(first) && cursor->cycles <= INDEXED_LOAD_CYCLES)
        return "div-remainder"; /* it starts before the load is served */
    return next.op == RISC_MMULT ? mmult_hazard(first, cursor, next) : NULL;
}

static const char *divide_hazard(const Executed *div, const Cursor *cursor, const Executed *next)
{
    bool reads = waits_for(next->insn) & risc_writes(div->insn);
    if (unit_of(next) == UNIT_DIV)
        return reads ? "div-div" : NULL;
    if (reads || cursor->cycles > DIVIDE_CYCLES)
        return NULL;
    if (unit_of(next) == UNIT_LOAD && next->reach & REACH_DIVIDE)
        return "div-remainder";
    bool after_alu = unit_of(cursor->previous) == UNIT_ALU && risc_writes(cursor->previous->insn);
    if (unit_of(next) == UNIT_STORE && risc_is_indexed(next->insn) && after_alu)
        return "indexed-store-ports";
    return NULL;
}

static const char *pending_hazard(const Executed *first, const Cursor *cursor, const Executed *next)
{
    RegSet result = risc_writes(first->insn);
    bool divide = unit_of(first) == UNIT_DIV;
    if (first->insn.op == RISC_STOREP)
        return unit_of(next) == UNIT_STORE && next->reach & REACH_HIDATA ? "hidata" : NULL;
    const char *hazard = divide ? divide_hazard(first, cursor, next) : NULL;
    if (hazard || waits_for(next->insn) & result || (divide && cursor->cycles > DIVIDE_CYCLES))
        return hazard;
    if (overwrites(next->insn, result))
        return "waw-pending";
    if (!divide && !first->external)
        return NULL;
    if (unit_of(next) == UNIT_STORE && risc_reads(next->insn) & result)
        return "indexed-store";
    if (first->insn.op == RISC_LOADP && unit_of(next) == UNIT_LOAD && next->reach & REACH_HIDATA)
        return "hidata";
    return unit_of(next) == UNIT_MMULT ? "mmult-stall" : NULL;
}

static bool waits_it_out(const Executed *first, const Executed *next)
{
    /* Past an overwrite either the result had landed, or the harm is done. */
    if ((waits_for(next->insn) | risc_writes(next->insn)) & risc_writes(first->insn))
        return true;
    if (unit_of(first) == UNIT_DIV)
        return unit_of(next) == UNIT_DIV;
    /* Any access waits until the last is served, and a store until no external load is out. */
    return unit_of(first) == UNIT_LOAD &&
           (first->external ? unit_of(next) == UNIT_STORE : risc_is_access(next->insn));
}

static void report(Search *search, const Cursor *cursor, const char *hazard)
{
    if (!hazard || cursor->same || (search->found && !search->found_late))
        return;
    search->found = hazard;
    search->found_late = cursor->same_start;
}

static void pass_time(const Search *search, Cursor *cursor, uint32_t cycles)
{
    cursor->cycles += cycles;
    cursor->pending &= cursor->cycles <= pending_cycles(search->first);
}

/* Whether the watched instruction can stall a hazard of the source that starts or ends here. */
static bool may_stall(const Search *search, const Cursor *cursor, const Executed *next)
{
    if (search->marginal[next->item] && cursor->between < LEAD_IN)
        return true;
    return search->marginal[cursor->previous->item] && cursor->between > 0 && cursor->pending &&
           collide(cursor->previous, next->insn) &&
           waits_for(next->insn) & risc_writes(search->first->insn);
}

/* Whether a cycle more or less may decide a hazard between the two. */
static bool is_close(const Executed *first, const Cursor *cursor, const Executed *next)
{
    if (unit_of(first) == UNIT_DIV || unit_of(next) == UNIT_MMULT)
        return true;
    if (unit_of(first) == UNIT_LOAD)
        return cursor->between < NEIGHBOURS;
    return collide(first, next->insn) && unit_of(next) == UNIT_MOVE;
}

static void advance(Search *search, Cursor *cursor, const Executed *next)
{
    Side other_side = !search->side;
    const Run *other = &cursor->node->runs[other_side];
    cursor->same = cursor->same && cursor->at[other_side] < other->trace.count &&
                   check_same_form(other->trace.at[cursor->at[other_side]++].insn, next->insn);
    if (search->seek == SEEK_SHADOW) {
        report(search, cursor, "flags-store");
    } else if (search->seek == SEEK_STALLS) {
        report(search, cursor, may_stall(search, cursor, next) ? "a stall" : NULL);
    } else {
        const char *hazard = neighbour_hazard(search, cursor, next->insn);
        if (!hazard && cursor->pending)
            hazard = pending_hazard(search->first, cursor, next);
        search->close |= hazard && is_close(search->first, cursor, next);
        report(search, cursor, hazard);
    }
    cursor->pending &= !waits_it_out(search->first, next);
    cursor->previous = next;
    cursor->jumped = next->then_jumps;
    cursor->between++;
    cursor->same_start |= cursor->same && cursor->between >= WINDOW - 1;
    pass_time(search, cursor, risc_size(next->insn) / 2 + (next->then_jumps ? JUMP_CYCLES : 0));
    search->proof->work++;
}

static bool is_over(const Search *search, const Cursor *cursor)
{
    if (search->seek == SEEK_SHADOW)
        return cursor->between >= (risc_is_indexed(search->first->insn) ? INDEXED_SHADOW : SHADOW);
    return !cursor->pending &&
           cursor->between >= (search->seek == SEEK_STALLS ? LEAD_IN : NEIGHBOURS - 1);
}

static bool is_news(Search *search, const Cursor *cursor)
{
    Visit *visit = &search->visits[cursor->node->index];
    if (cursor->between < NEIGHBOURS)
        return true;
    if (visit->walk != search->walk)
        *visit = (Visit){search->walk, {UINT32_MAX, UINT32_MAX}};
    uint32_t *soonest = &visit->cycles[cursor->same || cursor->same_start];
    uint32_t cycles = cursor->cycles < WINDOW ? cursor->cycles : WINDOW;
    if (*soonest <= cycles)
        return false;
    *soonest = cycles;
    return true;
}

static void leave(Search *search, const Cursor *cursor)
{
    if (search->seek == SEEK_HAZARDS && cursor->pending && search->first->insn.op != RISC_STOREP)
        report(search, cursor, "waw-pending, in code that cannot be seen");
}

static void branch_out(Search *search, Cursor cursor)
{
    const Node *node = cursor.node;
    Side other = !search->side;
    EndKind kind = node->runs[search->side].end.kind;
    cursor.same &= cursor.at[other] == node->runs[other].trace.count;
    if (kind == END_BLOCK || kind == END_OBSCURE)
        leave(search, &cursor);
    for (const Edge *edge = node->edges; edge < node->edges + node->edge_count; edge++) {
        Cursor next = cursor;
        next.node = edge->to;
        next.at[OLD] = next.at[NEW] = 0;
        next.same &= edge->taken[OLD] == edge->taken[NEW];
        next.jumped = edge->taken[search->side] && cursor.previous->in_slot;
        pass_time(search, &next, next.jumped ? JUMP_CYCLES : 0);
        if (!edge->to)
            leave(search, &next);
        else if (is_news(search, &next))
            VEC_PUSH(search->proof->round, search->stack, next);
    }
}

/* Walks on from a step of one program. `twin` is the same step in the other, or NO_INDEX. */
static void walk(Search *search, Side side, const Node *node, uint32_t step, uint32_t twin)
{
    const Executed *first = &node->runs[side].trace.at[step];
    search->side = side;
    search->first = first;
    search->found = NULL;
    search->close = false;
    search->walk++;
    Cursor start = {.node = node, .previous = first, .pending = true, .same = twin != NO_INDEX};
    start.at[side] = step + 1;
    start.at[!side] = twin + 1;
    start.jumped = first->then_jumps;
    pass_time(search, &start, first->then_jumps ? 1 + JUMP_CYCLES : 1);
    VEC_PUSH(search->proof->round, search->stack, start);
    while (search->stack.count) {
        Cursor cursor = search->stack.at[--search->stack.count];
        const Run *run = &cursor.node->runs[side];
        while (!is_over(search, &cursor) && cursor.at[side] < run->trace.count)
            advance(search, &cursor, &run->trace.at[cursor.at[side]++]);
        if (!is_over(search, &cursor))
            branch_out(search, cursor);
    }
}

/* The step of the other program that is the same copy of the same source instruction. */
static uint32_t twin_of(const Proof *proof, const Node *node, Side side, uint32_t step)
{
    const Executed *wanted = &node->runs[side].trace.at[step];
    uint32_t source = proof->code[side].about[wanted->item].source, earlier = 0;
    for (uint32_t n = 0; n < step; n++) {
        const Executed *at = &node->runs[side].trace.at[n];
        earlier += proof->code[side].about[at->item].source == source &&
                   check_same_form(at->insn, wanted->insn);
    }
    const Run *other = &node->runs[!side];
    for (uint32_t n = 0; n < other->trace.count; n++) {
        const Executed *at = &other->trace.at[n];
        if (proof->code[!side].about[at->item].source == source &&
            check_same_form(at->insn, wanted->insn) && earlier-- == 0)
            return n;
    }
    return NO_INDEX;
}

static void refuse(Proof *proof, uint32_t item, const char *hazard)
{
    check_refuse(proof, item, arena_printf(proof->results, "it may create the hazard %s", hazard));
}

/* Fetching, and so every stall, depends on alignment. */
static void keep_timing(Search *search, const Executed *twin)
{
    const Code *code = search->proof->code;
    search->any_marginal = search->marginal[twin->item] = true;
    if ((check_address_at(&code[OLD], twin->position) -
         check_address_at(&code[NEW], search->first->position)) %
        4)
        refuse(search->proof, twin->item, "that a stall held off in the source");
}

static void watch(Search *search, const Node *node, uint32_t step)
{
    search->seek = SEEK_HAZARDS;
    walk(search, NEW, node, step, NO_INDEX);
    uint32_t twin = search->found ? twin_of(search->proof, node, NEW, step) : NO_INDEX;
    if (twin != NO_INDEX)
        walk(search, NEW, node, step, twin);
    if (twin != NO_INDEX && search->close && !search->found)
        keep_timing(search, &node->runs[OLD].trace.at[twin]);
    const char *hazard = search->found;
    uint32_t item = search->proof->code[NEW].about[search->first->item].near;
    if (hazard && search->found_late) {
        walk(search, OLD, node, twin, NO_INDEX);
        hazard = search->found ? NULL : hazard;
    }
    if (hazard)
        refuse(search->proof, item, hazard);
}

/* A control register takes its value late, so the instructions after the store stay as they are. */
static void watch_control_store(Search *search, const Node *node, uint32_t step)
{
    const Executed *store = &node->runs[OLD].trace.at[step];
    search->seek = SEEK_SHADOW;
    walk(search, OLD, node, step, twin_of(search->proof, node, OLD, step));
    if (search->found)
        check_refuse(search->proof, store->item,
                     "the instructions after a store to control space have changed");
}

/* Seen in the simulation: such a store runs the mmult that follows it in memory. */
static bool runs_next_word(const Code *code, const Executed *step)
{
    uint32_t next = step->position + 2;
    RiscInsn insn;
    return step->in_slot && unit_of(step) == UNIT_STORE && risc_is_indexed(step->insn) &&
           check_address_at(code, step->position) % 4 == 2 &&
           check_decode(code, check_item_at(code, next), next, &insn) && insn.op == RISC_MMULT;
}

static void watch_slot_store(Proof *proof, const Node *node, uint32_t step)
{
    const Executed *store = &node->runs[NEW].trace.at[step];
    if (!runs_next_word(&proof->code[NEW], store))
        return;
    uint32_t twin = twin_of(proof, node, NEW, step);
    if (twin == NO_INDEX || !runs_next_word(&proof->code[OLD], &node->runs[OLD].trace.at[twin]))
        refuse(proof, proof->code[NEW].about[store->item].near, "slot-mac");
}

/* Whether an external load has been read since the last external store before this step. */
static bool follows_external_read(const Run *run, uint32_t store)
{
    RegSet read = 0;
    for (const Executed *step = run->trace.at + store; step-- > run->trace.at;) {
        if (step->external && (unit_of(step) == UNIT_STORE || risc_writes(step->insn) & read))
            return unit_of(step) == UNIT_LOAD;
        read |= risc_reads(step->insn);
    }
    return false;
}

static void watch_external_stores(Proof *proof, const Node *node)
{
    const Run *old = &node->runs[OLD], *now = &node->runs[NEW];
    uint32_t b = 0;
    for (uint32_t a = 0; a < old->trace.count; a++) {
        if (unit_of(&old->trace.at[a]) != UNIT_STORE)
            continue;
        while (b < now->trace.count && unit_of(&now->trace.at[b]) != UNIT_STORE)
            b++;
        if (b < now->trace.count && old->trace.at[a].external && follows_external_read(old, a) &&
            !follows_external_read(now, b) && !node->carried.count)
            refuse(proof, old->trace.at[a].item, "dsp-external-write");
        b++;
    }
}

static void search_node(Search *search, const Node *node)
{
    Proof *proof = search->proof;
    search->interrupts = proof->worlds[node->chip].interrupts;
    for (uint32_t step = 0; step < node->runs[NEW].trace.count; step++) {
        watch(search, node, step);
        watch_slot_store(proof, node, step);
    }
    for (uint32_t step = 0; step < node->runs[OLD].trace.count; step++) {
        const Executed *at = &node->runs[OLD].trace.at[step];
        if (unit_of(at) == UNIT_STORE && at->reach)
            watch_control_store(search, node, step);
    }
    if (node->chip == CHIP_DSP)
        watch_external_stores(proof, node);
}

/* The source may be safe only because something earlier stalls it, so that stays too. */
static void watch_stalls(Search *search, const Node *node)
{
    search->seek = SEEK_STALLS;
    for (uint32_t step = 0; step < node->runs[OLD].trace.count; step++) {
        walk(search, OLD, node, step, NO_INDEX);
        if (search->found)
            walk(search, OLD, node, step, twin_of(search->proof, node, OLD, step));
        if (search->found && !search->found_late)
            refuse(search->proof, search->first->item, "that a stall held off in the source");
    }
}

static bool is_searchable(const Proof *proof, const Node *node)
{
    return node->reached && !node->failure.reason && !check_exhausted(proof);
}

void check_hazards(Proof *proof)
{
    Search search = {.proof = proof, .visits = ARENA_NEW(proof->round, Visit, proof->nodes.count)};
    search.marginal = ARENA_NEW(proof->round, bool, proof->code[OLD].program->items.count);
    VEC_EACH(Node *, node, proof->nodes)
        if (is_searchable(proof, *node))
            search_node(&search, *node);
    VEC_EACH(Node *, node, proof->nodes)
        if (search.any_marginal && is_searchable(proof, *node))
            watch_stalls(&search, *node);
}
