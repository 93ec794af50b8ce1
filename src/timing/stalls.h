/* The pipeline model with its reasons: how long each instruction waited, for what, and whose fault
 * that was. It gives the cycles of pipeline_step, and takes several times as long. */
#ifndef JAGAS_TIMING_STALLS_H
#define JAGAS_TIMING_STALLS_H

#include "timing/pipeline.h"

typedef enum {
#define STALL(id, ...) STALL_##id,
#include "stalls.def"
#undef STALL
    STALL_CAUSE_COUNT
} StallCause;

/* A row of rules/stalls.def. */
typedef struct StallWords {
    const char *name; /* its id in reports, such as "alu-result" */
    char letter;
    const char *summary; /* what the instruction does or is: "reads a quotient that is not ready" */
    const char *cause, *example, *fix, *evidence;
} StallWords;

extern const StallWords stall_words[STALL_CAUSE_COUNT];

static inline const char *stall_name(StallCause cause)
{
    return stall_words[cause].name;
}

/* Of cycles by cause, the cause that has the most; the first of several. */
StallCause stall_main_cause(const uint64_t cycles[STALL_CAUSE_COUNT]);

#define NO_CULPRIT UINT32_MAX
enum { NO_REGISTER = 0xFF };

typedef struct Stall {
    uint32_t culprit; /* the id of the instruction responsible, or NO_CULPRIT */
    uint16_t cycles;
    uint8_t cause; /* StallCause */
    uint8_t reg;   /* as a bit of a RegSet, or NO_REGISTER */
    bool leftover; /* what waited was the word left in decode ahead of the instruction */
} Stall;

/* Hazards that only the timing decides. The chip goes wrong; the model goes on as if it did not. */
typedef enum {
    RACE_OVERWRITE,     /* it writes a register that a load or div has yet to write */
    RACE_ADJACENT,      /* a move whose write lands with the ALU's, in the same register */
    RACE_STORE_DATA,    /* an indexed store of a register that has yet to be written */
    RACE_STORE_PORTS,   /* an indexed store that finds no port to read its data through */
    RACE_DIVIDER,       /* a div that leaves the divider no idle cycle */
    RACE_REMAINDER,     /* a load that is served during a divide: a hazard if it reads REMAIN */
    RACE_PRODUCT,       /* an mmult, one of whose products waits */
    RACE_LATE_QUOTIENT, /* it reads a quotient that has lost its write port */
    RACE_STALE_WRITE,   /* a DSP store that asks for the bus as the last one's transfer ends */
    RACE_COUNT
} Race;

/* What happened to one instruction. */
typedef struct Issue {
    unsigned cycles;  /* since the last issue, as pipeline_step returns */
    unsigned stalled; /* those that were not work: the sum of the stalls */
    unsigned work;    /* its own cycles: 1, 3 for a movei, the width and 2 for an mmult */
    unsigned count;
    Stall stalls[STALL_CAUSE_COUNT]; /* in order of time, one for each cause */
    unsigned races;                  /* a bit for each Race */
    uint32_t rivals[RACE_COUNT];     /* for those, the id of the other instruction, or NO_CULPRIT */
} Issue;

/* Cycles in a row with the same causes. */
typedef struct StallRun {
    uint16_t causes, cycles;
} StallRun;

enum { MAX_STALL_RUNS = 24 };

/* Decides in place of the pipeline when others want the bus too. `grant` comes as it would be for a
 * lone processor with its page open, whose request is `asked` cycles after the last issue. */
typedef void BusArbiter(void *context, const PipelineOp *op, unsigned asked, BusGrant *grant);

/* A Pipeline, and who put what into it. It is copied by assignment. */
typedef struct Watch {
    Pipeline pipeline;
    BusArbiter *arbiter; /* or NULL */
    void *context;

    /* Private. */
    uint32_t last, jump, divider, accessor, local_loader, bus_user, starver;
    uint32_t loaders[2], writer; /* of the last two external loads; of what lands now */
    uint8_t loaded[2];
    uint8_t starving; /* instructions through which `starver` is blamed for an empty queue */
    bool refilling;
    bool stored;          /* the last external access was a store */
    bool robbed;          /* a stolen cycle has delayed the last access */
    uint32_t transferrer; /* the external access before bus_user */
    unsigned run_count;
    StallRun runs[MAX_STALL_RUNS];
    Stall blame[STALL_CAUSE_COUNT];
} Watch;

void watch_start(Watch *watch, Chip chip, Bus bus);

/* Issues the next instruction, which later stalls and races will call `id`. */
void watch_step(Watch *watch, const PipelineOp *op, uint32_t id, Issue *issue);

/* Makes the issue that was just stepped that of an instruction fetched over the bus. An estimate:
 * each word takes as long as winning the bus does. */
void watch_fetch_externally(const Watch *watch, const PipelineOp *op, Issue *issue);

/* Another master has local RAM for the next cycle, which delays a local access or else a fetch. */
void watch_steal_cycle(Watch *watch);

/* See pipeline_switch_bank. */
void watch_switch_bank(Watch *watch);

#endif
