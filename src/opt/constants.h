/* The constants that registers hold, in the code as it is now. */
#ifndef JAGAS_OPT_CONSTANTS_H
#define JAGAS_OPT_CONSTANTS_H

#include "opt/code.h"

/* A number of 32 bits, the address of a piece (above those), or unknown. */
typedef int64_t Constant;

#define CONSTANT_UNKNOWN ((Constant)-1)

typedef struct Constants {
    Constant regs[64];
} Constants;

static inline Constant constant_address(uint32_t piece)
{
    return ((Constant)piece + 1) << 32;
}

static inline bool constant_is_number(Constant constant)
{
    return constant >= 0 && constant <= UINT32_MAX;
}

/* What a movei loads. */
Constant constant_loaded(const Op *op);

void constants_step(const Code *code, Constants *constants, const Op *op);
/* Returns what holds at the start of each piece, in `arena`. */
Constants *constants_compute(Arena *arena, const Code *code);
/* What holds in front of the instruction at `index`, which may be the count. */
Constants constants_before(const Code *code, const Constants *starts, uint32_t piece,
                           uint32_t index);
/* To be called when a write to these registers, which nothing read, has changed or gone. */
void constants_forget(const Code *code, Constants *starts, RegSet regs);

#endif
