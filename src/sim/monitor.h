/* Watches each instruction of a run for hazards and faults. Private to src/sim. */
#ifndef JAGAS_SIM_MONITOR_H
#define JAGAS_SIM_MONITOR_H

#include "hazard/pairs.h"
#include "sim/sim.h"

/* An instruction that may be the first of a hazard's pair. */
typedef struct Recent {
    HazardClasses classes;
    uint32_t item;
    bool interruptible;
} Recent;

/* The state in which a loop was last seen. */
typedef struct LoopState {
    uint32_t regs[REGISTER_COUNT], flags, pc;
    uint32_t jumps, patience; /* since then; how many until it is taken anew */
    bool tests;               /* it has loaded since, or jumped on a condition */
    SimFinding poll;          /* the latest load, or else such a jump */
    uint32_t polled;          /* the load's address, or NO_INDEX */
} LoopState;

/* Zeroed but for the first two, and then given to monitor_start. */
typedef struct Monitor {
    Machine *machine;
    SimFindings *findings;

    /* hazards.c */
    Recent recent[HAZARD_MAX_DISTANCE]; /* the latest first */
    HazardClasses firsts;               /* of any pair that is reported */
    HazardClasses seconds[32];          /* for each of those, the classes that complete one */
    HazardClasses completing[HAZARD_MAX_DISTANCE]; /* the same for each of `recent` */
    uint64_t handlers_registers;                   /* bank 0 first */
    uint32_t flags_producer;
    uint32_t hidata_spoiler; /* the external load since HIDATA was given a value */
    bool hidata_given, hidata_spoiled, phrase_moving;
    bool r30_in_use, r30_lost, returning;
    uint32_t product; /* the low long of the latest product or sum */
    bool multiplied;

    /* faults.c */
    uint32_t blit_starter;
    LoopState loop;
} Monitor;

void monitor_start(Monitor *monitor);

/* The step has been timed, and is about to be executed. */
void monitor_hazards(Monitor *monitor, const SimStep *step);
void monitor_faults(Monitor *monitor, const SimStep *step);

/* An interrupt has just been taken, and `step` is the handler's first. */
void monitor_interrupt(Monitor *monitor, const SimStep *step);

/* After a step: whether the run is in a poll that only an interrupt can end. */
bool monitor_is_stuck(Monitor *monitor, const SimStep *step);
void monitor_report_stuck(Monitor *monitor);

static inline SimFinding finding_at(const SimStep *step, unsigned id, uint32_t other, bool possible)
{
    return (SimFinding){id, step->cycle, step->does.address, step->item, other, possible, NULL};
}

/* The rest of the arguments are those of printf. */
#define MONITOR_NOTE(monitor, finding, ...)                                                        \
    sim_findings_add((monitor)->machine->memory.arena, (monitor)->findings, finding, __VA_ARGS__)

#endif
