/* The pipeline model with nothing recorded: the one that searches step. */
#include "timing/pipeline.h"

#include <string.h>

#include "timing/cycle.h"

_Static_assert(sizeof(Pipeline) == 32, "a Pipeline is compared as bytes, so it has no padding");

/* Both are fitted to a GPU on a console (bslop/cobweb, calib/), where `load; or; addqt` from main
 * RAM takes 18.3 cycles with the 68000 stopped and 26.4 with it polling. */
const Bus bus_quiet = {.grant = 6, .hold = 5, .transfer = 4};
const Bus bus_busy = {.grant = 14, .hold = 5, .transfer = 4};

/* The columns of rules/risc.def, as the rows spell them. */
enum {
    RS = EFFECT_RS,
    RD = EFFECT_RD,
    WD = EFFECT_WD,
    OTHER_S = EFFECT_OTHER_S,
    OTHER_D = EFFECT_OTHER_D,
    R14 = EFFECT_R14,
    R15 = EFFECT_R15,
    IDLE_S = EFFECT_IDLE_S,
    CARRY = EFFECT_CARRY,
    RACC = EFFECT_RACC,
    WACC = EFFECT_WACC,
    MODULO = EFFECT_MODULO,
};

enum {
    TRAIT_OF_NOP = 0,
    TRAIT_OF_ALU = 0,
    TRAIT_OF_MOVE = IS_MOVE,
    TRAIT_OF_MOVEI = IS_MOVEI,
    TRAIT_OF_DIV = IS_DIV,
    TRAIT_OF_LOAD = IS_LOAD,
    TRAIT_OF_STORE = IS_STORE,
    TRAIT_OF_JUMP = IS_JUMP,
    TRAIT_OF_MMULT = IS_MMULT,
};

#define WHEN(condition, value) ((condition) ? (value) : 0)
#define TRAITS(unit, effects, sets)                                                                \
    (TRAIT_OF_##unit | WHEN((effects) & (R14 | R15), IS_INDEXED) |                                 \
     WHEN(RS & (effects) && ((effects) & (RD | R14 | R15) || TRAIT_OF_##unit & IS_MOVE),           \
          NEEDS_BOTH_PORTS) |                                                                      \
     WHEN(CARRY & (effects), NEEDS_FLAGS) |                                                        \
     WHEN(1 << UNIT_##unit & 1 << UNIT_ALU,                                                        \
          WHEN(WD & (effects), MAKES_RESULT) | WHEN(SETS_##sets & FLAG_Z, MAKES_FLAGS)))

const OpTiming timing_table[RISC_OP_COUNT] = {
#define RISC(id, mnemonic, code, chips, form, unit, effects, sets, bytes)                          \
    {.traits = TRAITS(unit, effects, sets),                                                        \
     .source_mask = WHEN((effects) & (RS | IDLE_S), 31),                                           \
     .source_fixed =                                                                               \
         (effects) & (RS | IDLE_S) ? TAG | WHEN(OTHER_S & (effects), TAG_BANK) : PORT_UNUSED,      \
     .destination_mask = WHEN(((effects) & (RD | R14 | R15)) == RD, 31),                           \
     .destination_fixed = (effects) & (R14 | R15) ? TAG | 14 | WHEN(R15 & (effects), 1)            \
                          : RD & (effects)        ? TAG                                            \
                                                  : PORT_UNUSED,                                          \
     .written_fixed = TAG | WHEN(OTHER_D & (effects), TAG_BANK)},
#include "risc.def"
#undef RISC
};

static void observe_idle(Observer *observer, const Pipeline *p, const Word *word, Idle idle)
{
    (void)observer, (void)p, (void)word, (void)idle;
}

static void observe_issue(Observer *observer, const Pipeline *p, const Word *word)
{
    (void)observer, (void)p, (void)word;
}

static void observe_writes(Observer *observer, const Pipeline *p, unsigned granted)
{
    (void)observer, (void)p, (void)granted;
}

void pipeline_start(Pipeline *pipeline, Chip chip, Bus bus)
{
    *pipeline = (Pipeline){.fetch = QUEUE_3, .bus = bus, .chip = (uint8_t)chip};
}

unsigned pipeline_step(Pipeline *pipeline, const PipelineOp *op)
{
    return step(pipeline, op, NULL);
}

void pipeline_switch_bank(Pipeline *pipeline)
{
    uint8_t *tags[] = {&pipeline->landing,          &pipeline->alu,      &pipeline->access,
                       &pipeline->delayed_load,     &pipeline->quotient, &pipeline->loads[0],
                       &pipeline->delayed_quotient, &pipeline->loads[1]};
    for (size_t i = 0; i < sizeof tags / sizeof tags[0]; i++)
        if (*tags[i] & TAG)
            *tags[i] ^= TAG_BANK;
    pipeline->bank ^= 1;
}

bool pipeline_equal(const Pipeline *a, const Pipeline *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
