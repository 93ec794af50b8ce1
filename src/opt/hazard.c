/* jagas(7) describes each hazard and its evidence; the comments here give their ids. */
#include "opt/hazard.h"

#include <string.h>

/* Cycles after which a write has landed, with one to spare for losing a write port. */
enum { LOAD_CYCLES = 1, INDEXED_LOAD_CYCLES = 4, DIVIDE_CYCLES = 18 };

Pending pending_none(void)
{
    return (Pending){.outside_product = 1};
}

static uint8_t larger(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

void pending_join(Pending *into, const Pending *other, bool taken)
{
    into->far |= other->far;
    into->near |= other->near;
    into->quotient |= other->quotient;
    into->result |= other->result;
    into->near_left = larger(into->near_left, other->near_left);
    into->divide_left = larger(into->divide_left, other->divide_left);
    /* mmult-target */
    into->matrix_left = larger(into->matrix_left, larger(other->matrix_left, taken));
    into->in_product |= other->in_product;
    into->outside_product |= other->outside_product;
}

bool pending_equal(const Pending *a, const Pending *b)
{
    return !memcmp(a, b, sizeof *a);
}

static RegSet find_culprits(const Pending *pending, const Op *op, RegSet waits_for)
{
    RegSet flying = pending_registers(pending) & ~waits_for;
    RegSet quotient = pending->quotient & ~waits_for;
    RegSet culprits = flying & op->writes; /* waw-pending */
    if (op->traits & OP_STORE && risc_is_indexed(op->insn)) {
        culprits |= flying & ~pending->near & op->reads; /* indexed-store */
        culprits |= pending->result ? quotient : 0;      /* indexed-store-ports */
    }
    if (op->insn.op == RISC_DIV)
        culprits |= pending->quotient & op->reads; /* div-div */
    if (op->insn.op == RISC_MMULT || op->traits & OP_CONTROL)
        culprits |= flying & ~pending->near; /* mmult-stall, div-remainder, hidata */
    return culprits;
}

static unsigned find_neighbours(const Pending *pending, const Op *op)
{
    bool continues = op->insn.op == RISC_IMACN || op->insn.op == RISC_RESMAC;
    unsigned hazards = 0;
    if (pending->result & op->writes & ~op->reads) /* waw-adjacent */
        hazards |= HAZARD_ADJACENT;
    if (continues ? pending->outside_product : pending->in_product) /* mac-sequence */
        hazards |= HAZARD_ADJACENT;
    if (op->insn.op == RISC_MMULT && pending->matrix_left) /* the mmult hazards */
        hazards |= HAZARD_MATRIX;
    return hazards;
}

static void age(uint8_t *left, RegSet *registers, unsigned cycles)
{
    *left = *left > cycles && *registers ? (uint8_t)(*left - cycles) : 0;
    if (!*left)
        *registers = 0;
}

static void start(Pending *pending, const Op *op)
{
    unsigned unit = risc_info(op->insn)->unit;
    bool indexed = risc_is_indexed(op->insn);
    if (op->traits & OP_STORE)
        pending->far = 0; /* a store waits until no load is out */
    if (op->traits & OP_LOAD && op->traits & OP_FAR) {
        pending->far |= op->writes;
    } else if (op->traits & OP_LOAD) {
        pending->near = op->writes; /* an access waits until the one before is served */
        pending->near_left = indexed ? INDEXED_LOAD_CYCLES : LOAD_CYCLES;
    } else if (unit == UNIT_DIV) {
        pending->quotient = op->writes;
        pending->divide_left = DIVIDE_CYCLES;
    }
    if (op->traits & OP_STORE && op->traits & OP_BARRIER) /* it may switch banks */
        pending->quotient |= regset_swap_banks(pending->quotient);
    pending->result = unit == UNIT_ALU || unit == UNIT_MMULT ? op->writes : 0;
    pending->in_product = op_is_glued(op);
    pending->outside_product = !pending->in_product;

    uint8_t gap = indexed              ? 3
                  : unit == UNIT_MMULT ? 2
                                       : unit == UNIT_ALU || risc_is_access(op->insn);
    pending->matrix_left = larger(gap, pending->matrix_left ? pending->matrix_left - 1 : 0);
}

unsigned hazard_step(Pending *pending, const Op *op, RegSet *culprits)
{
    RegSet waits_for = op->reads;
    if (op->traits & OP_STORE && risc_is_indexed(op->insn)) { /* not for its data */
        waits_for = (RegSet)1 << risc_base(op->insn);
        waits_for |= risc_info(op->insn)->effects & EFFECT_RS ? (RegSet)1 << op->insn.src : 0;
    }
    *culprits = find_culprits(pending, op, waits_for);
    unsigned hazards = find_neighbours(pending, op) | (*culprits ? HAZARD_PENDING : 0);

    RegSet settled = waits_for | op->writes;
    pending->far &= ~settled;
    pending->near &= ~settled;
    pending->quotient &= ~waits_for;
    age(&pending->near_left, &pending->near, risc_size(op->insn) / 2);
    age(&pending->divide_left, &pending->quotient, risc_size(op->insn) / 2);
    start(pending, op);
    return hazards;
}

bool hazard_fits_slot(const Facts *facts, Chip chip, const Op *op)
{
    RiscInsn insn = op->insn;
    if (insn.op == RISC_MOVEI || insn.op == RISC_MOVEPC || insn.op == RISC_MMULT ||
        risc_is_jump(insn) || op_is_glued(op))
        return false;
    /* slot-indexed-irq. An indexed store there can also start an mmult that follows in memory. */
    return !risc_is_indexed(insn) ||
           !(facts->flow->interrupts[chip].on || (facts->has_mmult && op->traits & OP_STORE));
}
