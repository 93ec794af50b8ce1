/* Counts steps by item. The processors have no call instruction, so a call is known by its return:
 * it is a jump to another routine from which control comes back, through an address that the
 * returning routine has not spelled out itself. */
#include "profile/profile.h"

#include "spell/match.h"

enum { DEEPEST_CALLS = 64, LONGEST_POLL = 16 };

/* A jump to another routine. */
typedef struct Call {
    uint32_t item, routine; /* of the jump */
    uint32_t resume;        /* the address behind its slot */
    uint32_t callee;        /* the item that it reached */
    uint64_t clock;
} Call;

/* The main program, or a handler. */
typedef struct Thread {
    uint64_t clock;     /* its own cycles */
    Call jump;          /* the latest taken */
    unsigned to_target; /* steps from now to that one's; 0 once it is reached */
    bool may_return;    /* that jump */
    RegSet spelled;     /* the registers that a movei has set since the last change of routine */
    unsigned depth;
    Call calls[DEEPEST_CALLS];
} Thread;

/* A step since a read of B_CMD found the blitter busy. */
typedef struct Idled {
    ProfileCounts *counts;
    uint32_t spent[SPENT_BLITTER];
} Idled;

struct ProfileTrack {
    Thread main, handler;
    ProfileHandler *serving; /* or NULL */
    bool leaving;            /* it has cleared IMASK */
    uint32_t poll;           /* the address of that read */
    unsigned idled_count;
    Idled idled[LONGEST_POLL];
    ProfileCounts *blit_starter;
};

Profile *profile_new(Arena *arena, const Program *program, uint32_t block)
{
    Profile *profile = ARENA_NEW(arena, Profile, 1);
    profile->program = program;
    profile->chip = program->blocks.at[block].chip;
    profile->items = ARENA_NEW(arena, ProfileItem, program->items.count);
    profile->tracks = ARENA_NEW(arena, struct ProfileTrack, CHIP_COUNT);
    return profile;
}

static ProfileCounts *counts_of(Profile *profile, const SimStep *step)
{
    return step->item == NO_INDEX ? &profile->elsewhere : &profile->items[step->item].counts;
}

static uint32_t bus_cycles(const SimStep *step)
{
    uint32_t cycles = 0;
    for (const Stall *stall = step->issue.stalls; stall < step->issue.stalls + step->issue.count;
         stall++)
        if (stall->cause == STALL_EXTERNAL_LOAD || stall->cause == STALL_BUS_BUSY ||
            (stall->cause == STALL_FETCH && step->fetched_externally))
            cycles += stall->cycles;
    return cycles;
}

static void count_step(ProfileCounts *counts, const SimStep *step, const Idled *split)
{
    const Issue *issue = &step->issue;
    counts->runs++;
    counts->taken += step->does.taken;
    counts->cycles += issue->work + issue->stalled;
    counts->stalled += issue->stalled;
    for (unsigned i = 0; i < issue->count; i++)
        counts->stalls[issue->stalls[i].cause] += issue->stalls[i].cycles;
    for (unsigned kind = 0; kind < SPENT_BLITTER; kind++)
        counts->spent[kind] += split->spent[kind];
}

static void blame_blitter(ProfileCounts *counts, const Idled *idled)
{
    for (unsigned kind = 0; kind < SPENT_BLITTER; kind++) {
        counts->spent[kind] -= idled->spent[kind];
        counts->spent[SPENT_BLITTER] += idled->spent[kind];
    }
}

/* Only when the same read comes again is it known that the steps since were a wait. */
static void follow_polls(Profile *profile, const SimStep *step, Idled split)
{
    struct ProfileTrack *track = &profile->tracks[profile->chip];
    const MachineAccess *access = &step->does.access;
    if (access->store || track->idled_count == LONGEST_POLL)
        track->idled_count = 0;
    if (track->idled_count)
        track->idled[track->idled_count++] = split;
    if (!access->width || access->store || (access->address & ~3U) != BLITTER_COMMAND)
        return;
    for (unsigned i = 1; i < track->idled_count && track->poll == step->does.address; i++) {
        blame_blitter(track->idled[i].counts, &track->idled[i]);
        blame_blitter(&profile->total, &track->idled[i]);
    }
    track->poll = step->does.address;
    track->idled_count = access->varies;
}

/* The routine or the innermost loop that holds an item; NO_INDEX for none. */
static uint32_t scope_of(const Graph *graph, ScopeKind kind, uint32_t item)
{
    if (!graph || item == NO_INDEX)
        return NO_INDEX;
    const Word *word = graph_word(graph, graph->item_words[item]);
    if (kind == SCOPE_ROUTINE)
        return word->routine;
    return word->block == NO_INDEX ? NO_INDEX : graph_block(graph, word->block)->loop;
}

static void reach_target(Profile *profile, Thread *thread, const SimStep *step)
{
    uint32_t routine = scope_of(profile->graph, SCOPE_ROUTINE, step->item);
    if (routine == thread->jump.routine)
        return;
    thread->spelled = 0;
    for (unsigned depth = thread->depth; depth-- > 0;) {
        const Call *call = &thread->calls[depth];
        if (step->does.address != call->resume && routine != call->routine)
            continue;
        if (thread->may_return) {
            profile->items[call->item].counts.called += thread->clock - call->clock;
            profile->items[call->item].callee = call->callee;
        }
        thread->depth = depth;
        return;
    }
    thread->jump.clock = thread->clock;
    thread->jump.callee = step->item;
    if (thread->jump.routine != NO_INDEX && thread->depth < DEEPEST_CALLS)
        thread->calls[thread->depth++] = thread->jump;
}

static void follow_jumps(Profile *profile, Thread *thread, const SimStep *step)
{
    if (thread->to_target && !--thread->to_target)
        reach_target(profile, thread, step);
    thread->clock += step->issue.work + step->issue.stalled;
    RiscInsn insn = step->does.insn;
    RegSet written = risc_writes(insn);
    thread->spelled = (thread->spelled & ~written) | (insn.op == RISC_MOVEI ? written : 0);
    if (!step->does.taken)
        return;
    thread->may_return = insn.op == RISC_JUMP && !(thread->spelled >> insn.src & 1);
    thread->jump = (Call){step->item, scope_of(profile->graph, SCOPE_ROUTINE, step->item),
                          step->does.address + 4, NO_INDEX, 0};
    thread->to_target = 2;
}

static void leave_handler(struct ProfileTrack *track)
{
    ProfileHandler *handler = track->serving;
    handler->times++;
    handler->cycles += track->handler.clock;
    if (track->handler.clock > handler->worst)
        handler->worst = track->handler.clock;
    track->serving = NULL;
}

static void enter_handler(Profile *profile, const SimStep *step)
{
    struct ProfileTrack *track = &profile->tracks[profile->chip];
    if (track->serving && track->leaving)
        leave_handler(track);
    track->serving = &profile->handlers[profile->chip][step->entry.vector];
    track->leaving = false;
    track->idled_count = 0;
    track->handler.clock = step->entry.cycles;
    track->handler.depth = track->handler.to_target = 0;
    profile->total.cycles += step->entry.cycles;
    profile->total.spent[SPENT_WORK] += step->entry.cycles;
    profile->busy[profile->chip] += step->entry.cycles;
}

void profile_step(void *profile, const SimStep *step)
{
    Profile *self = profile;
    struct ProfileTrack *track = &self->tracks[self->chip];
    const Issue *issue = &step->issue;
    uint32_t bus = bus_cycles(step);
    Idled split = {counts_of(self, step), {issue->work, issue->stalled - bus, bus}};
    count_step(&self->total, step, &split);
    count_step(split.counts, step, &split);
    self->busy[self->chip] += issue->work + issue->stalled;
    for (unsigned i = 0; i < issue->count && step->item != NO_INDEX; i++)
        if (issue->stalls[i].cycles > self->items[step->item].worst.cycles)
            self->items[step->item].worst = issue->stalls[i];

    if (step->entry.vector != NO_VECTOR)
        enter_handler(self, step);
    follow_jumps(self, track->serving ? &track->handler : &track->main, step);
    follow_polls(self, step, split);
    track->leaving |= step->ends_handler;
    if (track->serving && track->leaving && track->handler.to_target == 1)
        leave_handler(track);
}

void profile_count_blits(Profile *profile, const SimStep *starter, uint64_t blit_cycles)
{
    struct ProfileTrack *track = &profile->tracks[profile->chip];
    if (track->blit_starter)
        track->blit_starter->blit_cycles += blit_cycles - profile->total.blit_cycles;
    profile->total.blit_cycles = blit_cycles;
    if (!starter)
        return;
    track->blit_starter = counts_of(profile, starter);
    track->blit_starter->blits++;
    profile->total.blits++;
}

static void add_counts(ProfileCounts *sum, const ProfileCounts *counts)
{
    sum->runs += counts->runs;
    sum->taken += counts->taken;
    sum->cycles += counts->cycles;
    sum->stalled += counts->stalled;
    sum->blits += counts->blits;
    sum->blit_cycles += counts->blit_cycles;
    for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++)
        sum->stalls[cause] += counts->stalls[cause];
    for (unsigned kind = 0; kind < SPENT_COUNT; kind++)
        sum->spent[kind] += counts->spent[kind];
}

static Scopes list_scopes(Arena *arena, const Graph *graph, ScopeKind kind)
{
    Scopes scopes = {0};
    if (kind == SCOPE_ROUTINE) {
        VEC_EACH(const Routine, routine, graph->routines)
            VEC_PUSH(arena, scopes,
                     (Scope){routine->name, graph_word(graph, routine->first)->item,
                             .parent = NO_INDEX});
        return scopes;
    }
    VEC_EACH(const Loop, loop, graph->loops) {
        uint32_t head = graph_word(graph, graph_block(graph, loop->head)->label)->item;
        VEC_PUSH(arena, scopes,
                 (Scope){match_label_name(graph->program, head), head, .parent = loop->parent});
    }
    return scopes;
}

/* A scope comes before those inside it. One that holds the callee too has its cycles already. */
Scopes profile_sums(Arena *arena, const Profile *profile, ScopeKind kind)
{
    const Graph *graph = profile->graph;
    Scopes scopes = list_scopes(arena, graph, kind);
    for (uint32_t item = 0; item < profile->program->items.count; item++) {
        const ProfileCounts *counts = &profile->items[item].counts;
        uint32_t scope = scope_of(graph, kind, item);
        uint32_t callee = scope_of(graph, kind, profile->items[item].callee);
        if (scope != NO_INDEX)
            add_counts(&scopes.at[scope].counts, counts);
        for (; counts->called && scope != NO_INDEX; scope = scopes.at[scope].parent) {
            uint32_t last = kind == SCOPE_LOOP ? graph->loops.at[scope].last : scope;
            if (callee < scope || callee > last)
                scopes.at[scope].counts.called += counts->called;
        }
    }
    for (uint32_t i = scopes.count; i-- > 0;)
        if (scopes.at[i].parent != NO_INDEX)
            add_counts(&scopes.at[scopes.at[i].parent].counts, &scopes.at[i].counts);
    return scopes;
}
