/* From an address at which code runs to the item that it came from. */
#ifndef JAGAS_SIM_LOCATE_H
#define JAGAS_SIM_LOCATE_H

#include "program/program.h"

/* A block, and a page of addresses that it reaches into. */
typedef struct BlockPage {
    uint32_t page, block;
} BlockPage;

/* Follows a run through a program. Overlays share addresses, so it stays with one block for as long
 * as that has the instructions which run. Zeroed, it has no program and finds nothing. */
typedef struct Locator {
    const Program *program;
    VEC(BlockPage) pages; /* by page, then by block */
    uint32_t block;
    uint32_t item; /* the last that it found, or NO_INDEX */
} Locator;

Locator locator_new(Arena *arena, const Program *program, uint32_t block);

/* The instruction or data item that holds the address in the first block, from `block` on, that has
 * one; or NO_INDEX. */
uint32_t locate_from(const Locator *locator, uint32_t block, uint32_t address);

/* Runs with `item` as that of each block that holds the address. */
#define LOCATE_EACH(item, locator, address) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */       \
    for (uint32_t item = locate_from(locator, 0, address); (item) != NO_INDEX;                     \
         (item) = locate_from(locator, (locator)->program->items.at[item].block + 1, address))

/* The same in any block, the locator's first. */
uint32_t locate_address(const Locator *locator, uint32_t address);

/* Moves on to the instruction that runs there: one that starts at the address and, unless `insn` is
 * NULL, equals that. Failing that, to any item that holds the address. */
uint32_t locate_next(Locator *locator, uint32_t address, const RiscInsn *insn);

#endif
