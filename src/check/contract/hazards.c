/* Looks for hazards that the new code has and the source lacks.
 *
 * From each instruction of the new code it walks every path for as long as that instruction can
 * matter. Where it meets a hazard, it walks again with the source alongside, which on that same
 * path must have the hazard too, and no further apart. A stall may be all that saves such a source,
 * and the checker cannot tell which; then the instructions that time it must all be the same. */
#include <string.h>

#include "base/bits.h"
#include "check/contract/contract.h"
#include "check/contract/watch.h"

enum {
    LEAD_IN = 4, /* instructions before a hazard that can stall it */
    MOST_VISITS = 4096,
    /* These are timed from the first store's request, whatever came before it. */
    BY_BUS = 1 << WATCHED_WRITES_APART | 1 << WATCHED_WRITES_MEET,
    /* Of these, one instruction may start several. */
    COUNTED = 1 << WATCHED_QUOTIENT_LATE | 1 << WATCHED_MMULT_STALL | 1 << WATCHED_STORE_PORTS |
              1 << WATCHED_INDEXED_STORE | 1 << WATCHED_DIV_REMAINDER | 1 << WATCHED_HIDATA,
};

/* A place on a path. Without the source alongside, its watch is all zeros. */
typedef struct Cursor {
    Watch watches[SIDES];
    Node *node;
    uint64_t same; /* whether both programs have run the same instructions since */
} Cursor;

typedef struct Visits {
    uint32_t walk;
    VEC(Cursor) cursors;
} Visits;

typedef struct Walk {
    Survey *survey;
    Proof *proof;
    Side side;      /* that is walked */
    bool alongside; /* the source is too */
    Watcher watchers[SIDES];
    Node *start;
    uint32_t first[SIDES]; /* where the walk starts in each trace */
    const char *met;       /* the name of a hazard that it has met, or NULL */
    const char *fault;     /* of one that the source does not excuse */
    uint32_t far_end;      /* the item of the new code at which it last met one */
    bool differs;          /* the source excuses one, with other instructions between */
    uint32_t number;
    Visits *visits; /* by node */
    VEC(Cursor) stack;
} Walk;

static const char *const names[] = {
#define X(id, name) name,
    WATCHED_HAZARDS(X)
#undef X
};

/* Whether what runs before these steps is the same, as far back as it can make them stall. */
static bool same_lead_in(const Node *node, uint32_t old, uint32_t now, uint32_t left,
                         uint32_t limit)
{
    for (; old && now && left && limit; limit--) {
        const Executed *a = &node->runs[OLD].trace.at[--old], *b = &node->runs[NEW].trace.at[--now];
        bool in_flight = a->marks & MARK_UNDER_DIVIDE; /* a load lands when it will */
        if (a->then_jumps && b->then_jumps && !in_flight && check_unit(a) != UNIT_DIV)
            return true;
        if (!check_same_form(a->insn, b->insn))
            return false;
        left = in_flight ? LEAD_IN : left - 1;
    }
    if (!left || !limit || old || now)
        return !left || !limit;
    VEC_EACH(const Edge *, inlet, node->inlets) {
        const Run *runs = (*inlet)->from->runs;
        if (!((*inlet)->taken[OLD] && (*inlet)->taken[NEW]) &&
            !same_lead_in((*inlet)->from, runs[OLD].trace.count, runs[NEW].trace.count, left,
                          limit / 2))
            return false;
    }
    return true;
}

/* Fetching, and so every stall, also depends on alignment. */
static bool same_timing(const Walk *walk)
{
    const Code *code = walk->proof->code;
    const Executed *old = walk->watchers[OLD].first, *now = walk->watchers[NEW].first;
    return check_same_form(old->insn, now->insn) &&
           (check_address_at(&code[OLD], old->position) -
            check_address_at(&code[NEW], now->position)) %
                   4 ==
               0 &&
           same_lead_in(walk->start, walk->first[OLD] - 1, walk->first[NEW] - 1, LEAD_IN, FAR);
}

/* Judges what was met in one segment. `same`: both programs were the same up to the last of it. */
static void judge(Walk *walk, const Cursor *cursor, bool same)
{
    const Watcher *old = &walk->watchers[OLD], *now = &walk->watchers[NEW];
    const Watch *before = &cursor->watches[OLD], *after = &cursor->watches[NEW];
    if ((old->found | now->found) >> WATCHED_FLAGS_STORE & 1 && !same)
        walk->fault = names[WATCHED_FLAGS_STORE]; /* which bank or flags they use is not known */
    for (Watched hazard = 0; !walk->fault && now->found >> hazard; hazard++) {
        if (!(now->found >> hazard & 1))
            continue;
        bool timed = now->timed >> hazard & 1 && !(before->certain >> hazard & 1);
        if (!before->nearest[hazard] || after->nearest[hazard] < before->nearest[hazard] ||
            (COUNTED >> hazard & 1 &&
             now->counts[hazard] > old->counts[hazard] + !old->counts[hazard]))
            walk->fault = names[hazard];
        else if (timed && !(same && (BY_BUS >> hazard & 1 || same_timing(walk))))
            walk->fault = arena_printf(walk->proof->results, "%s, which only a stall may hold off",
                                       names[hazard]);
        walk->differs |= !same && hazard != WATCHED_UNGUARDED_WRITE &&
                         hazard != WATCHED_UNGUARDED_NEG && hazard != WATCHED_WRITES_APART &&
                         after->nearest[hazard] <= FAR;
    }
}

/* Returns how many steps from `at` on it took to meet the last hazard. */
static uint32_t run_watch(Walk *walk, Cursor *cursor, Side side, uint32_t at)
{
    Watcher *watcher = &walk->watchers[side];
    Watch *watch = &cursor->watches[side];
    const Run *run = &cursor->node->runs[side];
    uint32_t needed = 0;
    watcher->found = watcher->timed = 0;
    memset(watcher->counts, 0, sizeof watcher->counts);
    for (uint32_t n = at; n < run->trace.count && !check_watch_ends(watcher, watch); n++)
        if (check_watch_step(watcher, watch, run, &run->trace.at[n]))
            needed = n + 1 - at;
    if (cursor->node->leaves && !check_watch_ends(watcher, watch) &&
        check_watch_leave(watcher, watch))
        needed = run->trace.count - at;
    return needed;
}

static bool is_news(Walk *walk, const Cursor *cursor)
{
    Visits *visits = &walk->visits[cursor->node->index];
    if (visits->walk != walk->number)
        visits->cursors.count = 0;
    visits->walk = walk->number;
    VEC_EACH(Cursor, earlier, visits->cursors)
        if (!memcmp(earlier, cursor, sizeof *cursor))
            return false;
    VEC_PUSH(walk->proof->round, visits->cursors, *cursor);
    return true;
}

static void branch_out(Walk *walk, const Cursor *cursor)
{
    const Node *node = cursor->node;
    VEC_EACH(Edge, edge, node->edges) {
        Cursor next = *cursor;
        next.node = edge->to;
        next.same &= edge->taken[OLD] == edge->taken[NEW];
        for (Side side = walk->alongside ? OLD : walk->side; side <= walk->side; side++)
            check_watch_cross(&walk->watchers[side], &next.watches[side], &node->runs[side],
                              edge->taken[side]);
        Watch *watch = &next.watches[walk->side];
        if (!walk->alongside && check_unit(walk->watchers[walk->side].first) == UNIT_LOAD &&
            watch->between > LEAD_IN)
            watch->between = FAR; /* only a comparison needs the distance */
        if (edge->to && !edge->to->failure.reason && is_news(walk, &next))
            VEC_PUSH(walk->proof->round, walk->stack, next);
    }
}

static void walk_segment(Walk *walk, Cursor *cursor, const uint32_t at[SIDES])
{
    uint32_t needed = run_watch(walk, cursor, walk->side, at[walk->side]);
    bool over = check_watch_ends(&walk->watchers[walk->side], &cursor->watches[walk->side]);
    if (walk->watchers[walk->side].found)
        walk->met = names[bits_lowest(walk->watchers[walk->side].found)];
    if (needed)
        walk->far_end = cursor->node->runs[walk->side].trace.at[at[walk->side] + needed - 1].item;
    if (walk->side == OLD && walk->watchers[OLD].found >> WATCHED_IN_FLIGHT & 1) {
        const Executed *first = walk->watchers[OLD].first;
        Gathered *gathered = &walk->survey->chips[cursor->node->chip];
        *(check_unit(first) == UNIT_DIV ? &gathered->dividing : &gathered->loading) |=
            cursor->watches[OLD].result;
    }
    if (walk->alongside) {
        const Run *old = &cursor->node->runs[OLD], *now = &cursor->node->runs[NEW];
        uint32_t old_needed = run_watch(walk, cursor, OLD, at[OLD]), common = 0;
        if (walk->watchers[OLD].found >> WATCHED_FLAGS_STORE & 1 && old_needed > needed)
            needed = old_needed;
        uint32_t left[SIDES] = {old->trace.count - at[OLD], now->trace.count - at[NEW]};
        while (cursor->same && common < left[OLD] && common < left[NEW] &&
               (!over || common < needed) &&
               check_same_form(old->trace.at[at[OLD] + common].insn,
                               now->trace.at[at[NEW] + common].insn))
            common++;
        judge(walk, cursor, cursor->same && common >= needed);
        cursor->same &= common == left[OLD] && common == left[NEW];
        if (walk->watchers[OLD].first->reach & REACH_FLAGS)
            over &= check_watch_ends(&walk->watchers[OLD], &cursor->watches[OLD]);
    }
    if (!over)
        branch_out(walk, cursor);
}

static bool has_interrupts(const Proof *proof, Side side, uint32_t item)
{
    const Block *block = check_block_of(&proof->code[side], item);
    return proof->facts[block->chip].interrupts || check_is_overlay(block);
}

/* Walks on from the steps `first`, of which the source's is NULL unless it goes alongside. */
static void walk_from(Walk *walk, Side side, const Executed *const first[SIDES], bool stands_in)
{
    Node *node = walk->start;
    check_focus(walk->proof, node);
    Cursor cursor = {.node = node, .same = walk->alongside = side == NEW && first[OLD]};
    walk->side = side;
    walk->differs = false;
    walk->far_end = stands_in ? check_item_at(&walk->proof->code[side], node->position[side])
                              : first[side]->item;
    walk->met = walk->fault = NULL;
    walk->number++;
    for (Side each = walk->alongside ? OLD : side; each <= side; each++) {
        walk->watchers[each] =
            (Watcher){walk->proof, first[each], each == OLD, stands_in,
                      .interrupts = has_interrupts(walk->proof, OLD, node->item)};
        walk->first[each] = stands_in ? 0 : (uint32_t)(first[each] - node->runs[each].trace.at) + 1;
        cursor.watches[each] = check_watch_start(&walk->watchers[each], &node->runs[each]);
    }
    walk_segment(walk, &cursor, walk->first);
    bool all_same = true;
    for (uint32_t visits = 0; walk->stack.count && !walk->fault; visits++) {
        cursor = walk->stack.at[--walk->stack.count];
        all_same &= cursor.same != 0;
        if (visits == MOST_VISITS) {
            walk->met = "of one of too many paths";
            walk->fault = walk->alongside && !all_same ? walk->met : NULL;
            break;
        }
        walk_segment(walk, &cursor, (uint32_t[]){0, 0});
    }
    walk->stack.count = 0;
}

/* The source's step for the same access, or else the same copy of the same instruction. */
static const Executed *twin_of(const Proof *proof, const Node *node, const Executed *step)
{
    const Run *old = &node->runs[OLD], *now = &node->runs[NEW];
    if (step->event != NO_INDEX) {
        uint32_t partner = now->events.at[step->event].partner;
        partner = partner < PARTNER_LATER ? old->events.at[partner].step : NO_INDEX;
        return partner == NO_INDEX ? NULL : &old->trace.at[partner];
    }
    const CodeItem *about = proof->code[NEW].about;
    uint32_t source = about[step->item].source, earlier = 0;
    for (const Executed *at = now->trace.at; at < step; at++)
        earlier += about[at->item].source == source;
    VEC_EACH(Executed, at, old->trace)
        if (at->item == source && earlier-- == 0)
            return check_unit(at) == check_unit(step) ? at : NULL;
    return NULL;
}

/* A slot's partner is the other slot, whatever has been put there. */
static const Executed *slot_twin_of(const Proof *proof, const Node *node, const Executed *slot)
{
    const Executed *jump = slot->in_slot ? twin_of(proof, node, slot - 1) : NULL;
    return jump && jump < check_last_step(&node->runs[OLD]) ? jump + 1 : NULL;
}

static void watch(Walk *walk, const Executed *first, const Executed *stand_in)
{
    Proof *proof = walk->proof;
    const Node *node = walk->start;
    walk_from(walk, NEW, (const Executed *[]){NULL, first}, stand_in);
    if (!walk->met && !(first->reach & REACH_FLAGS))
        return;
    const Executed *twin = stand_in ? stand_in : twin_of(proof, node, first);
    if (!stand_in && (!twin || !twin->in_slot) && slot_twin_of(proof, node, first) &&
        !risc_is_access(first->insn) && check_unit(first) != UNIT_DIV)
        twin = slot_twin_of(proof, node, first);
    if (twin)
        walk_from(walk, NEW, (const Executed *[]){twin, first}, stand_in);
    else if (walk->met)
        walk->fault = walk->met;
    uint32_t item = stand_in ? node->item : proof->code[NEW].about[first->item].near;
    if (walk->fault) {
        const char *reason =
            arena_printf(proof->results, "it may create the hazard %s", walk->fault);
        check_refuse(proof, item, reason);
        check_refuse(proof, proof->code[NEW].about[walk->far_end].near, reason);
    } else if (walk->differs && !stand_in) {
        check_doubt(proof, item, "source-hazard",
                    "the source may have a hazard that starts here; its two ends are no closer, "
                    "but the instructions between have changed");
    }
}

typedef void Watching(Walk *walk, const Executed *first, const Executed *stand_in);

/* Stands in for the jump to an entry, and for all that may be in flight there. */
static void watch_entry(Walk *walk, const Node *node, Watching *watching)
{
    const Gathered *gathered = &walk->survey->chips[node->chip];
    Executed first = {.insn = {.op = RISC_NOP}, .event = NO_INDEX, .then_jumps = true};
    watching(walk, &first, &first);
    first.external = true;
    first.insn.op = RISC_STORE;
    if (node->chip == CHIP_DSP)
        watching(walk, &first, &first);
    for (uint8_t n = 0; n < 32 && walk->survey->items[node->item].returned_to; n++) {
        first.insn = (RiscInsn){.op = RISC_LOAD, .dst = n};
        first.external = true;
        if (gathered->loading >> n & 1)
            watching(walk, &first, &first);
        first.insn.op = RISC_DIV;
        first.external = false;
        if (gathered->dividing >> n & 1)
            watching(walk, &first, &first);
    }
}

static void watch_interrupt_registers(Proof *proof, uint32_t index)
{
    RegSet written[SIDES] = {0};
    for (Side side = OLD; side < SIDES; side++) {
        const Code *code = &proof->code[side];
        const Block *block = &code->program->blocks.at[index];
        for (uint32_t item = block->first; item < block->end; item++) {
            RegSet writes =
                code->items[item].kind == ITEM_INSN ? risc_writes(code->items[item].insn) : 0;
            written[side] |= writes;
            if (side == NEW && writes & ~written[OLD] && has_interrupts(proof, NEW, item) &&
                code->items[item].insn.dst >= VECTOR_REGISTER)
                check_refuse(proof, code->about[item].near,
                             "it may create the hazard irq-registers");
        }
    }
}

static bool is_walked(const Node *node)
{
    return node->reached && !node->failure.reason;
}

/* Whether the last instruction before a step that set the flags may have left one undefined. */
static bool is_undefined(Walk *walk, const Node *node, Side side, uint32_t at, unsigned flags)
{
    while (at--) {
        const Executed *step = &node->runs[side].trace.at[at];
        unsigned sets = risc_info(step->insn)->sets & FLAG_ALL;
        if (sets || (check_unit(step) == UNIT_STORE && step->reach == REACH_FLAGS))
            return sets && flags & ~sets;
    }
    Visits *visits = &walk->visits[node->index];
    if (visits->walk == walk->number)
        return false;
    visits->walk = walk->number;
    VEC_EACH(const Edge *, inlet, node->inlets)
        if (is_undefined(walk, (*inlet)->from, side, (*inlet)->from->runs[side].trace.count, flags))
            return true;
    return false;
}

/* The first step of a segment that may use an undefined flag, or NULL. */
static const Executed *find_undefined_use(Walk *walk, const Node *node, Side side)
{
    const Run *run = &node->runs[side];
    for (uint32_t at = 0; at < run->trace.count; at++) {
        unsigned flags = risc_flags_read(run->trace.at[at].insn) & ~(unsigned)FLAG_Z;
        walk->number++;
        if (flags && is_undefined(walk, node, side, at, flags))
            return &run->trace.at[at];
    }
    return NULL;
}

static void mark_behind(Walk *walk, const Executed *first, const Executed *stand_in)
{
    const Executed *firsts[SIDES] = {NULL, NULL};
    firsts[walk->side] = first;
    if (check_unit(first) == UNIT_DIV || check_unit(first) == UNIT_LOAD)
        walk_from(walk, walk->side, firsts, stand_in);
}

/* Calls `watching` for each step of one program, and for what stands in at each entry. */
static void watch_all(Walk *walk, Side side, Watching *watching)
{
    walk->side = side;
    VEC_EACH(Node *, node, walk->proof->nodes) {
        if (!is_walked(*node))
            continue;
        walk->start = *node;
        if ((*node)->is_entry && walk->proof->last == NEW)
            watch_entry(walk, *node, watching);
        VEC_EACH(Executed, step, (*node)->runs[side].trace)
            watching(walk, step, NULL);
    }
}

void check_hazards(Survey *survey)
{
    Proof *proof = survey->proof;
    Walk walk = {survey, proof, .visits = ARENA_NEW(proof->round, Visits, proof->nodes.count)};
    for (Side side = OLD; side <= proof->last; side++)
        watch_all(&walk, side, mark_behind); /* where a quotient or a load may be in flight */
    if (proof->last == OLD)
        return;
    for (uint32_t block = 0; block < proof->code[OLD].program->blocks.count; block++)
        watch_interrupt_registers(proof, block);
    watch_all(&walk, NEW, watch);
    VEC_EACH(Node *, node, proof->nodes) {
        const Executed *use = is_walked(*node) ? find_undefined_use(&walk, *node, NEW) : NULL;
        if (use && !find_undefined_use(&walk, *node, OLD))
            check_refuse(proof, proof->code[NEW].about[use->item].near,
                         "it may create the hazard flags-undefined");
    }
}
