/* The hardware hazards that a rewrite could create.
 *
 * No timing is trusted here: an instruction takes at least a cycle, and that is all. So whatever
 * passes is safe at any alignment, with any address local or external, on however slow a bus. */
#ifndef JAGAS_OPT_HAZARD_H
#define JAGAS_OPT_HAZARD_H

#include "opt/op.h"

enum {
    HAZARD_PENDING = 1 << 0,  /* it needs a load or a divide to be over, and does not wait for it */
    HAZARD_ADJACENT = 1 << 1, /* it may not follow the instruction before it */
    HAZARD_MATRIX = 1 << 2,   /* an mmult too close behind something */
    HAZARD_SLOT = 1 << 3,     /* it may not stand in a delay slot */
};

/* What may be in flight between two instructions, over all paths. It has no padding. */
typedef struct Pending {
    RegSet far;  /* loads that may be on the bus */
    RegSet near; /* local loads */
    RegSet quotient;
    RegSet result;                  /* of the ALU instruction just before */
    uint8_t near_left, divide_left; /* cycles until they have certainly landed */
    uint8_t matrix_left;            /* instructions until an mmult is safe */
    uint8_t in_product, outside_product;
    uint8_t unused[3];
} Pending;

/* Nothing in flight, as at an entry. */
Pending pending_none(void);
/* Adds what may hold on another path, which ends in a taken jump or not. */
void pending_join(Pending *into, const Pending *other, bool taken);
bool pending_equal(const Pending *a, const Pending *b);

static inline RegSet pending_registers(const Pending *pending)
{
    return pending->far | pending->near | pending->quotient;
}

/* Passes an instruction. Returns the HAZARD_ bits that it may complete, and in `culprits` the
 * registers in flight that make a HAZARD_PENDING. */
unsigned hazard_step(Pending *pending, const Op *op, RegSet *culprits);
bool hazard_fits_slot(const Facts *facts, Chip chip, const Op *op);

#endif
