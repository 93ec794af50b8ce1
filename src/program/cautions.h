/* What the checker will assume of the source, told to the optimizer beforehand so that it proposes
 * nothing in vain. The optimizer adds these to its own findings, and the checker never reads them
 * back: a fact that either of the two misses is still guarded by the other. The optimizer takes one
 * thing on trust, that an access stays on the chip, since the two must agree on what waits for the
 * bus. */
#ifndef JAGAS_PROGRAM_CAUTIONS_H
#define JAGAS_PROGRAM_CAUTIONS_H

#include "program/program.h"

typedef struct Caution {
    RegSet shared;        /* with handlers, the bank in use first */
    uint16_t controls;    /* that its access may reach: a bit for each long from FLAGS on */
    bool roams;           /* its access may reach other than plain RAM */
    bool external, local; /* it may go over the bus; on some path it surely does not */
    bool flag;            /* others may signal through the cell that it loads */
    bool switches;        /* it may change the bank */
    bool main_entry, handler_entry;
    bool returned_to; /* by code that may leave a load in flight */
    bool stops;       /* it surely clears GO, on some path */
    bool either_bank;
    bool observed; /* its bytes are read or written as data */
    bool written;
    bool buffer;  /* it is the end of an origin, and a buffer starts there */
    bool obscure; /* its origin is too hard to follow */
} Caution;

typedef struct Cautions {
    Caution *items;
    struct {
        bool on;
        RegSet writes, clobbers, watched, channels; /* bank 0 first */
    } handlers[CHIP_COUNT];
    uint32_t loading[CHIP_COUNT]; /* the registers of such loads */
} Cautions;

#endif
