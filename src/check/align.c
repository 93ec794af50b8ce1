/* Chooses where a segment ends in each program.
 *
 * As a rule that is the next decision in both. But the new code may lack a test whose outcome is
 * known, as in an unrolled loop, or a short branch that it has made into arithmetic; then the
 * source runs on to the decision at which the two have done most nearly the same work. Any choice
 * is sound: a poor one leaves goals that cannot be proven. */
#include <stdlib.h>

#include "check/proof.h"

enum {
    LONGEST_ARM = 8,
    LOOK_AHEAD = 64,     /* instructions beyond twice those of the other program */
    FAR_AHEAD = 1024,    /* and beyond that, while no ending fits */
    EVENT_COST = 1000,   /* of an event without a partner, in instructions without one */
    TURN_COST = 3,       /* which the instructions of a turn outweigh */
    LOOKALIKE_COST = 12, /* of jumps of different origins that seem to ask the same */
    MERGE_COST = 24,     /* of passing an open decision that the new code seems to keep */
    STRANGER_COST = 100, /* of ending at jumps of different origins */
};

int check_outcome(Proof *proof, const Run *run)
{
    Bounds bounds = check_bounds(proof, run->end.condition);
    return bounds_is_exact(&bounds) ? bounds.low != 0 : -1;
}

static void run_to_end(Proof *proof, Run *run)
{
    bool running = true;
    while (running)
        running = check_step(proof, run);
}

static void put_back(Proof *proof, Run *run, const Run *saved)
{
    *run = *saved;
    if (run->trace.count)
        run->trace.at[run->trace.count - 1].then_jumps = false;
    check_focus(proof, proof->node); /* the events after this point get other meanings */
}

/* Runs one arm of a branch while it does nothing but compute, and lists the places that it passes.
 * It stops at `goal`. */
static uint32_t run_arm(Proof *proof, Run *run, uint32_t goal, uint32_t places[LONGEST_ARM])
{
    uint32_t events = run->events.count, count = 0;
    do
        places[count++] = run->position;
    while (count < LONGEST_ARM && run->position != goal && check_step(proof, run) &&
           run->events.count == events);
    return count;
}

static uint32_t meeting_place(Proof *proof, Run *run)
{
    Run fork = *run;
    uint32_t places[2][LONGEST_ARM], counts[2];
    for (int taken = 0; taken < 2; taken++) {
        check_follow(run, taken);
        counts[taken] = run_arm(proof, run, NO_INDEX, places[taken]);
        put_back(proof, run, &fork);
    }
    for (uint32_t a = 0; a < counts[true]; a++)
        for (uint32_t b = 0; b < counts[false]; b++)
            if (places[true][a] == places[false][b])
                return places[true][a];
    return NO_INDEX;
}

/* Runs both arms of a short branch, and makes each result a choice between theirs. */
static bool merge_arms(Proof *proof, Run *run)
{
    uint32_t meeting = meeting_place(proof, run), places[LONGEST_ARM];
    if (meeting == NO_INDEX)
        return false;
    Run fork = *run;
    check_follow(run, true);
    run_arm(proof, run, meeting, places);
    Run taken = *run;
    put_back(proof, run, &fork);
    check_follow(run, false);
    run_arm(proof, run, meeting, places);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (run->slots[slot] != taken.slots[slot])
            run->slots[slot] =
                term_select(&proof->terms, fork.end.condition, taken.slots[slot], run->slots[slot]);
    run->scratch &= taken.scratch;
    return true;
}

/* Runs on to the next ending, where that needs no decision. */
static bool pass_branch(Proof *proof, Run *run)
{
    if (run->end.kind != END_BRANCH)
        return false;
    int outcome = check_outcome(proof, run);
    if (outcome != 0 && run->end.next[true] == NO_INDEX)
        return false;
    if (outcome >= 0)
        check_follow(run, outcome);
    else if (run->side == NEW || !merge_arms(proof, run)) /* new paths must be seen for hazards */
        return false;
    run_to_end(proof, run);
    return true;
}

/* Steps and tests are merged and dropped as loops are unrolled, so they tell nothing. */
static bool is_upkeep(RiscInsn insn)
{
    return insn.op == RISC_NOP || risc_is_jump(insn) || insn.op == RISC_ADDQ ||
           insn.op == RISC_ADDQT || insn.op == RISC_SUBQ || insn.op == RISC_SUBQT ||
           insn.op == RISC_CMP || insn.op == RISC_CMPQ;
}

static uint32_t work_source(const Proof *proof, const Run *run, uint32_t step)
{
    const Executed *executed = &run->trace.at[step];
    if (is_upkeep(executed->insn))
        return NO_INDEX;
    return proof->code[run->side].about[executed->item].source;
}

/* Counts the instructions from `first` on for or against their origins; returns by how many that
 * changes the number that have no partner. */
static int32_t tally(Proof *proof, const Run *run, uint32_t first)
{
    int32_t change = 0;
    for (uint32_t step = first; step < run->trace.count; step++) {
        uint32_t source = work_source(proof, run, step);
        if (source == NO_INDEX)
            continue;
        int32_t *surplus = &proof->surplus[source];
        change -= abs(*surplus);
        *surplus += run->side == OLD ? 1 : -1;
        change += abs(*surplus);
    }
    return change;
}

static void clear_tally(Proof *proof, const Run *run)
{
    for (uint32_t step = 0; step < run->trace.count; step++)
        if (work_source(proof, run, step) != NO_INDEX)
            proof->surplus[work_source(proof, run, step)] = 0;
}

static bool same_origin(const Proof *proof, const Run *runs)
{
    return runs[OLD].end.kind == runs[NEW].end.kind &&
           proof->code[NEW].about[runs[NEW].end.item].source == runs[OLD].end.item;
}

static bool same_question(Proof *proof, const Run *runs)
{
    Term condition = runs[OLD].end.condition, opposite = term_not(&proof->terms, condition);
    uint32_t likeness = term_node(&proof->terms, runs[NEW].end.condition)->likeness;
    return check_outcome(proof, &runs[OLD]) < 0 &&
           (likeness == term_node(&proof->terms, condition)->likeness ||
            likeness == term_node(&proof->terms, opposite)->likeness);
}

/* Whether the two jumps test one count at different turns of a loop. */
static bool turns_apart(Proof *proof, const Run *runs)
{
    Term old = runs[OLD].end.tested, now = runs[NEW].end.tested;
    LinearPart a, b;
    uint32_t x, y;
    return term_is_affine(&proof->terms, old, &a, &x) &&
           term_is_affine(&proof->terms, now, &b, &y) && a.scale == b.scale && x != y &&
           term_node(&proof->terms, a.atom)->likeness == term_node(&proof->terms, b.atom)->likeness;
}

static int32_t ending_cost(Proof *proof, const Run *runs)
{
    int32_t cost = EVENT_COST * abs((int32_t)(runs[OLD].ordered - runs[NEW].ordered));
    if (runs[OLD].end.kind != runs[NEW].end.kind)
        return cost + EVENT_COST;
    if (runs[OLD].end.kind != END_BRANCH)
        return cost;
    if (!same_origin(proof, runs))
        cost += same_question(proof, runs) ? LOOKALIKE_COST : STRANGER_COST;
    if (turns_apart(proof, runs))
        cost += TURN_COST;
    /* A tie goes to endings that are both known or both open. */
    return cost +
           ((check_outcome(proof, &runs[OLD]) < 0) != (check_outcome(proof, &runs[NEW]) < 0));
}

static bool plainly_matched(Proof *proof, const Run *runs)
{
    if (runs[OLD].end.kind != END_BRANCH || runs[NEW].end.kind != END_BRANCH)
        return runs[OLD].end.kind == runs[NEW].end.kind;
    bool open = check_outcome(proof, &runs[OLD]) < 0;
    if (!same_origin(proof, runs) || runs[OLD].ordered != runs[NEW].ordered ||
        open != (check_outcome(proof, &runs[NEW]) < 0))
        return false;
    return open || (!turns_apart(proof, runs) && runs[NEW].trace.count <= runs[OLD].trace.count);
}

/* Lets one program run on to whichever of its endings fits the other's best. */
static void look_ahead(Proof *proof, Run *runs, Side side)
{
    Run *run = &runs[side], best = *run;
    const Run *other = &runs[!side];
    int32_t unmatched = tally(proof, other, 0);
    unmatched += tally(proof, run, 0);
    int32_t least = 2 * unmatched + ending_cost(proof, runs);
    uint32_t horizon = 2 * other->trace.count + LOOK_AHEAD, counted = run->trace.count;
    int32_t merges = 0;
    while (least > 0 && counted < (least < STRANGER_COST ? horizon : horizon + FAR_AHEAD) &&
           run->ordered <= other->ordered) {
        merges += run->end.kind == END_BRANCH && proof->code[side].about[run->end.item].tested &&
                  check_outcome(proof, run) < 0;
        if (!pass_branch(proof, run))
            break;
        unmatched += tally(proof, run, counted);
        counted = run->trace.count;
        int32_t cost = 2 * unmatched + MERGE_COST * merges + ending_cost(proof, runs);
        if (cost < least) {
            least = cost;
            best = *run;
        }
        if (plainly_matched(proof, runs) && run->end.kind == END_BRANCH &&
            check_outcome(proof, run) < 0)
            break; /* further on it could only skip a decision that both programs make */
    }
    clear_tally(proof, run);
    clear_tally(proof, other);
    put_back(proof, run, &best);
}

/* The jump that closes an endless loop decides nothing, so a store may have crossed it. */
static void catch_up(Proof *proof, Run *run, const Run *other)
{
    if (run->end.kind != END_BRANCH || risc_flags_read(run->end.jump) ||
        run->end.next[true] == NO_INDEX || run->ordered >= other->ordered)
        return;
    Run saved = *run;
    check_follow(run, true);
    bool running = true;
    while (running && run->ordered < other->ordered)
        running = check_step(proof, run);
    if (!running) {
        put_back(proof, run, &saved);
        return;
    }
    run->end = saved.end;
    run->end.next[true] = run->position;
}

void check_run_segment(Proof *proof, Node *node)
{
    Run *runs = node->runs;
    for (Side side = OLD; side < SIDES; side++) {
        Run *run = &runs[side];
        run->side = side;
        run->position = node->position[side];
        run->scratch = node->scratch;

        run->trace.count = run->events.count = run->ordered = 0;
        for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
            run->slots[slot] = node->variables[side * SLOT_COUNT + slot].start;
        if (node->tested[side] && node->variables[side * SLOT_COUNT + SLOT_TESTED].step)
            check_test(&proof->terms, run->slots, run->slots[SLOT_TESTED]);
        run_to_end(proof, run);
    }
    node->strays = 0;
    if (plainly_matched(proof, runs))
        return;
    look_ahead(proof, runs, OLD);
    if (!same_origin(proof, runs))
        look_ahead(proof, runs, NEW);
    catch_up(proof, &runs[OLD], &runs[NEW]);
    catch_up(proof, &runs[NEW], &runs[OLD]);
    if (runs[OLD].end.kind == END_BRANCH && runs[NEW].end.kind == END_BRANCH &&
        !same_origin(proof, runs) && !same_question(proof, runs))
        node->strays = 1 + (node->parent ? node->parent->strays : 0);
}
