/* The short names that the columns of rules/risc.def use, for the files that include that table. */
#ifndef JAGAS_ISA_COLUMNS_H
#define JAGAS_ISA_COLUMNS_H

#include "isa/risc.h"

enum { GPU = 1 << CHIP_GPU, DSP = 1 << CHIP_DSP, BOTH = GPU | DSP };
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

#endif
