/* The pipeline model with a record of every idle cycle, and the sharing of those among causes. */
#include "timing/stalls.h"

#include "timing/cycle.h"

struct StallObserver {
    Watch *watch;
    Issue *issue;
    const PipelineOp *op;
    uint32_t id;
    Decoded word;
    bool issuing; /* between observe_issue and the writes of that cycle */
};

#define BIT(cause) (1U << (cause))

/* Once one of these shows, it has held since the last issue, even with nothing in decode to wait.
 */
static const unsigned lasting_causes = BIT(STALL_DIVIDE) | BIT(STALL_DIVIDER_BUSY) |
                                       BIT(STALL_EXTERNAL_LOAD) | BIT(STALL_BUS_BUSY) |
                                       BIT(STALL_LOAD_RESULT) | BIT(STALL_MEMORY_BUSY);

const StallWords stall_words[STALL_CAUSE_COUNT] = {
#define STALL(id, ...) {__VA_ARGS__},
#include "stalls.def"
#undef STALL
};

StallCause stall_main_cause(const uint64_t cycles[STALL_CAUSE_COUNT])
{
    StallCause most = 0;
    for (StallCause cause = 1; cause < STALL_CAUSE_COUNT; cause++)
        if (cycles[cause] > cycles[most])
            most = cause;
    return most;
}

static unsigned blame(Watch *watch, StallCause cause, uint32_t culprit, uint8_t tag, bool leftover)
{
    watch->blame[cause] = (Stall){.culprit = culprit,
                                  .cause = (uint8_t)cause,
                                  .reg = tag & TAG ? (uint8_t)(tag - TAG) : NO_REGISTER,
                                  .leftover = leftover};
    return BIT(cause);
}

static uint32_t loader_of(const Watch *watch, uint8_t tag)
{
    return watch->loaders[watch->loaded[1] == tag];
}

/* Every reason that waits() has. */
static unsigned causes_of(Watch *w, const Pipeline *p, const Decoded *word, bool left)
{
    unsigned causes = 0;
    if (p->landing == TWO_WRITES)
        causes |= blame(w, STALL_DOUBLE_WRITE, w->writer, 0, left);
    else if (lacks_port(p->landing, word))
        causes |= blame(w, STALL_WRITE_PORT, w->writer, p->landing, left);
    if (reads(word, p->alu))
        causes |= blame(w, STALL_ALU_RESULT, w->last, p->alu, left);
    if (p->flags & word->traits)
        causes |= blame(w, STALL_FLAGS, w->last, 0, left);
    if (reads(word, p->access))
        causes |= blame(w, STALL_LOAD_RESULT, w->accessor, p->access, left);
    if (p->access && word->traits & IS_ACCESS)
        causes |= blame(w, STALL_MEMORY_BUSY, w->accessor, 0, left);
    if (reads(word, p->quotient))
        causes |= blame(w, STALL_DIVIDE, w->divider, p->quotient, left);
    if (word->traits & IS_DIV && divider_is_busy(p))
        causes |= blame(w, STALL_DIVIDER_BUSY, w->divider, 0, left);
    for (int i = 0; i < 2; i++)
        if (reads(word, p->loads[i]))
            causes |= blame(w, STALL_EXTERNAL_LOAD, loader_of(w, p->loads[i]), p->loads[i], left);
    if (bus_is_busy(p, word->traits))
        causes |= blame(w, STALL_BUS_BUSY, w->bus_user, 0, left);

    /* A wait for an external access starts before that is served. */
    if (p->access_kind & ACCESS_EXTERNAL && causes & BIT(STALL_MEMORY_BUSY))
        causes |= blame(w, STALL_BUS_BUSY, w->accessor, 0, left);
    if (p->access_kind == (ACCESS_LOAD | ACCESS_EXTERNAL) && causes & BIT(STALL_LOAD_RESULT))
        causes |= blame(w, STALL_EXTERNAL_LOAD, w->accessor, p->access, left);
    return causes;
}

static void note_race(StallObserver *observer, Race race, uint32_t rival)
{
    if (observer->issue->races & BIT(race))
        return;
    observer->issue->races |= BIT(race);
    observer->issue->rivals[race] = rival;
}

/* Notes the race if a load or div will write that register later than now. */
static void race_with_writer(StallObserver *observer, const Pipeline *p, Race race, uint8_t tag)
{
    const Watch *watch = observer->watch;
    if (tag == p->quotient || tag == p->delayed_quotient)
        note_race(observer, race, watch->divider);
    else if (tag == p->loads[1] || (tag == p->loads[0] && !p->retiring))
        note_race(observer, race, loader_of(watch, tag));
    else if (tag == p->delayed_load)
        note_race(observer, race, watch->local_loader);
    else if (tag == p->access && p->access_kind & ACCESS_LOAD && p->access_left > watch->robbed)
        note_race(observer, race, watch->accessor);
}

static void add_cycle(Watch *watch, unsigned causes)
{
    unsigned count = watch->run_count;
    if (count < MAX_STALL_RUNS && (!count || watch->runs[count - 1].causes != causes)) {
        for (unsigned i = 0; i < count; i++)
            watch->runs[i].causes |= (uint16_t)(causes & lasting_causes);
        watch->runs[watch->run_count++] = (StallRun){(uint16_t)causes, 0};
    }
    watch->runs[watch->run_count - 1].cycles++;
}

static void observe_idle(StallObserver *observer, const Pipeline *p, const Decoded *word, Idle idle)
{
    Watch *watch = observer->watch;
    unsigned causes = word ? causes_of(watch, p, word, idle != IDLE_WAITING) : 0;
    if (idle == IDLE_QUEUE && watch->refilling) {
        causes |= blame(watch, STALL_JUMP, watch->jump, 0, false);
    } else if (idle == IDLE_QUEUE) {
        uint32_t culprit = watch->starving ? watch->starver : NO_CULPRIT;
        causes |= blame(watch, STALL_FETCH, culprit, 0, false);
    } else if (idle == IDLE_STORE_DATA) {
        causes |= blame(watch, STALL_INDEXED_STORE, observer->id, 0, false);
        if (p->landing == TWO_WRITES)
            note_race(observer, RACE_STORE_PORTS, watch->writer);
        else
            race_with_writer(observer, p, RACE_STORE_DATA, observer->word.written);
    }
    if (idle == IDLE_PRODUCT)
        for (unsigned cause = 0; cause < STALL_CAUSE_COUNT; cause++)
            if (causes & BIT(cause))
                note_race(observer, RACE_PRODUCT, watch->blame[cause].culprit);
    add_cycle(watch, causes);
}

static void observe_repeat(StallObserver *observer, unsigned cycles)
{
    StallRun *run = &observer->watch->runs[observer->watch->run_count - 1];
    run->cycles = (uint16_t)(run->cycles + cycles);
}

static bool observe_request(StallObserver *observer, unsigned asked, int lead, BusGrant *grant)
{
    Watch *watch = observer->watch;
    bool store = observer->word.traits & IS_STORE;
    if (store && watch->stored && !lead && writes_early(&watch->pipeline))
        note_race(observer, RACE_STALE_WRITE, watch->transferrer);
    watch->stored = store;
    if (watch->arbiter)
        watch->arbiter(watch->context, observer->op, asked, grant);
    return watch->arbiter != NULL;
}

static void add_stall(Issue *issue, Stall stall, unsigned cycles)
{
    unsigned i = 0;
    while (i < issue->count && issue->stalls[i].cause != stall.cause)
        i++;
    if (i == issue->count)
        issue->stalls[issue->count++] = stall;
    issue->stalls[i].cycles = (uint16_t)(issue->stalls[i].cycles + cycles);
    issue->stalled += cycles;
}

/* Gives each run to the cause that outlasts its others. */
static void share_runs(Watch *watch, Issue *issue)
{
    for (unsigned i = 0; i < watch->run_count; i++) {
        unsigned causes = watch->runs[i].causes;
        for (unsigned k = i + 1; k < watch->run_count && causes & watch->runs[k].causes; k++)
            causes &= watch->runs[k].causes;
        unsigned cause = 0;
        while (!(causes & BIT(cause)))
            cause++;
        add_stall(issue, watch->blame[cause], watch->runs[i].cycles);
    }
    watch->run_count = 0;
}

static void observe_issue(StallObserver *observer, const Pipeline *p, const Decoded *word)
{
    Watch *watch = observer->watch;
    share_runs(watch, observer->issue);
    observer->word = *word;
    observer->issuing = true;
    watch->refilling = p->slot != 0;

    if (p->delayed_quotient && risc_reads(observer->op->insn) >> (p->delayed_quotient - TAG) & 1)
        note_race(observer, RACE_LATE_QUOTIENT, watch->divider);
    else if (word->traits & (MAKES_RESULT | IS_MOVE | IS_LOAD | IS_MOVEI))
        race_with_writer(observer, p, RACE_OVERWRITE, word->written);
    if (word->traits & IS_MOVE && word->written == p->alu)
        note_race(observer, RACE_ADJACENT, watch->last);
    if (word->traits & IS_DIV && p->divide_left == 1)
        note_race(observer, RACE_DIVIDER, watch->divider);
    if (word->traits & IS_LOAD &&
        p->divide_left > 1 + (word->traits & IS_INDEXED ? SERVED_INDEXED : SERVED_PLAIN))
        note_race(observer, RACE_REMAINDER, watch->divider);
    if (word->traits & IS_MMULT && p->access_left > 1)
        note_race(observer, RACE_PRODUCT, watch->accessor);
}

/* Records what the instruction that issues now has started. */
static void take_ownership(StallObserver *observer)
{
    Watch *watch = observer->watch;
    unsigned traits = observer->word.traits;
    uint32_t id = watch->last = observer->id;
    watch->starving = (uint8_t)(watch->starving - (watch->starving != 0));
    if (traits & IS_DIV)
        watch->divider = id;
    if (traits & IS_JUMP && observer->op->taken)
        watch->jump = id;
    if (traits & (IS_ACCESS | IS_MMULT) || (traits & IS_JUMP && observer->op->taken)) {
        watch->starver = id;
        watch->starving = 4;
    }
    if (!(traits & IS_ACCESS))
        return;
    watch->accessor = id;
    watch->robbed = false;
    if (observer->op->external) {
        watch->transferrer = watch->bus_user;
        watch->bus_user = id;
    }
    if (traits & IS_LOAD && !observer->op->external) {
        watch->local_loader = id;
    } else if (traits & IS_LOAD) {
        watch->loaders[0] = watch->loaders[1];
        watch->loaded[0] = watch->loaded[1];
        watch->loaders[1] = id;
        watch->loaded[1] = observer->word.written;
    }
}

/* Of two writes, the one of lower priority is blamed: it is the one out of step. */
static void observe_writes(StallObserver *observer, const Pipeline *p, unsigned granted)
{
    Watch *watch = observer->watch;
    if (granted & WRITE_QUOTIENT)
        watch->writer = watch->divider;
    else if (granted & WRITE_EXTERNAL)
        watch->writer = loader_of(watch, p->loads[0]);
    else if (granted & WRITE_LOAD)
        watch->writer = watch->local_loader;
    else if (granted & (WRITE_MOVE | WRITE_MOVEI))
        watch->writer = observer->id;
    else
        watch->writer = watch->last;
    if (observer->issuing)
        take_ownership(observer);
    observer->issuing = false;
}

void watch_start(Watch *watch, Chip chip, Bus bus)
{
    *watch = (Watch){0};
    pipeline_start(&watch->pipeline, chip, bus);
}

void watch_step(Watch *watch, const PipelineOp *op, uint32_t id, Issue *issue)
{
    StallObserver observer = {.watch = watch, .issue = issue, .op = op, .id = id};
    issue->stalled = issue->count = issue->races = 0;
    issue->work =
        op->insn.op == RISC_MMULT ? matrix_width(op) + MMULT_EXTRA_CYCLES : risc_size(op->insn) / 2;
    issue->cycles = step(&watch->pipeline, op, &observer);
}

void watch_fetch_externally(const Watch *watch, const PipelineOp *op, Issue *issue)
{
    unsigned words = risc_size(op->insn) / 2;
    unsigned needed = words * watch->pipeline.bus.grant;
    if (needed <= words + issue->stalled)
        return;
    unsigned extra = needed - words - issue->stalled;
    add_stall(issue, (Stall){NO_CULPRIT, 0, STALL_FETCH, NO_REGISTER, false}, extra);
    issue->cycles += extra;
}

void watch_steal_cycle(Watch *watch)
{
    Pipeline *p = &watch->pipeline;
    if (p->access_left == 1 && !(p->access_kind & ACCESS_EXTERNAL) && !watch->robbed) {
        p->access_left++;
        watch->robbed = true;
    } else if (!p->slot) {
        p->fetch &= (uint8_t)~ARRIVING;
    }
}

void watch_switch_bank(Watch *watch)
{
    pipeline_switch_bank(&watch->pipeline);
    for (int i = 0; i < 2; i++)
        if (watch->loaded[i])
            watch->loaded[i] ^= TAG_BANK;
}
