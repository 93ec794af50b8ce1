/* Seeded random GPU and DSP programs for property tests.
 *
 * Each one stops, keeps its code in the first 2 KB of local RAM, and touches only the rest of local
 * RAM and main RAM from $4000 to $7FFF. It has branches, counted loops, calls, divides, multiply
 * groups and guards, and may have hazards of its own. */
#ifndef JAGAS_TESTS_SUPPORT_RANDOM_PROGRAM_H
#define JAGAS_TESTS_SUPPORT_RANDOM_PROGRAM_H

#include "base/arena.h"

/* The same seed gives the same numbers on every machine. */
typedef struct Dice {
    uint64_t state;
} Dice;

uint32_t dice_bits(Dice *dice);
/* From 0 to sides - 1. */
uint32_t dice_roll(Dice *dice, uint32_t sides);

const char *random_program(Arena *arena, uint32_t seed);

#endif
