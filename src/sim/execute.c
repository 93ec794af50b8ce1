/* One instruction at a time, in order. */
#include "sim/machine.h"

#include "isa/alu.h"
#include "sim/memory.h"

#define ACCUMULATOR_MASK ((UINT64_C(1) << 40) - 1)
#define ACCUMULATOR_TOP (UINT64_C(0xFF) << 32)

enum { BANK_SIZE = 32, FLAGS_FIRST_ENABLE = 4, FLAGS_ENABLE_5 = 16, MTXC_BY_COLUMN = 16 };

RiscInsn machine_fetch(const Machine *machine)
{
    RiscInsn insn = risc_decode(machine->chip, machine_read_word(machine, machine->pc));
    if (insn.op == RISC_MOVEI)
        insn.immediate = machine_read_word(machine, machine->pc + 2) |
                         (uint32_t)machine_read_word(machine, machine->pc + 4) << 16;
    return insn;
}

/* The accumulator's low long is the ALU's ordinary result register. */
static uint32_t run_alu(Machine *machine, RiscInsn insn, uint32_t s, uint32_t d)
{
    const RiscInfo *info = risc_info(insn);
    if (insn.op == RISC_IMACN) {
        machine->accumulator += (uint64_t)(int64_t)((int16_t)s * (int16_t)d);
        machine->accumulator &= ACCUMULATOR_MASK;
    } else if (insn.op != RISC_RESMAC) {
        AluInput input = {s, d, machine->flags & FLAG_C, machine->high,
                          (uint8_t)(machine->accumulator >> 32)};
        AluResult result = alu_compute(insn, input);
        uint64_t top = machine->accumulator & ACCUMULATOR_TOP;
        if (info->effects & EFFECT_WACC)
            top = result.value >> 31 ? ACCUMULATOR_TOP : 0;
        machine->accumulator = top | result.value;
        if (info->sets & FLAG_ALL)
            machine->flags = (machine->flags & ~(uint32_t)FLAG_ALL) | result.flags;
    }
    return (uint32_t)machine->accumulator;
}

/* The flags come from the first product alone, as on the netlist simulation. */
static uint32_t run_mmult(Machine *machine, RiscInsn insn)
{
    unsigned width = machine->matrix_control & 15 ? machine->matrix_control & 15 : 16;
    unsigned stride = machine->matrix_control & MTXC_BY_COLUMN ? 4 * width : 4;
    for (unsigned k = 0; k < width; k++) {
        uint32_t pair = machine->regs[BANK_SIZE + (insn.src + k / 2) % BANK_SIZE];
        uint32_t address = chip_maps[machine->chip].ram + machine->matrix_address;
        run_alu(machine, (RiscInsn){.op = k ? RISC_IMACN : RISC_IMULTN},
                (pair >> 16 * (k % 2)) & 0xFFFF, machine_read_long(machine, address));
        machine->matrix_address = (machine->matrix_address + stride) & 0xFFC;
    }
    return (uint32_t)machine->accumulator;
}

static uint32_t address_of(Machine *machine, RiscInsn insn, uint32_t s)
{
    if (!risc_is_indexed(insn))
        return s & ADDRESS_MASK;
    uint32_t offset = risc_info(insn)->effects & EFFECT_RS ? s : 4 * (uint32_t)risc_quick(insn);
    uint32_t base = machine->regs[BANK_SIZE * machine_bank(machine) + risc_base(insn)];
    uint32_t address = (base + offset) & ADDRESS_MASK;
    /* The ALU does the addition. */
    machine->accumulator = (machine->accumulator & ACCUMULATOR_TOP) | address;
    return address;
}

static uint32_t run_access(Machine *machine, RiscInsn insn, uint32_t s, uint32_t d,
                           MachineAccess *access)
{
    *access = (MachineAccess){.address = address_of(machine, insn, s),
                              .value = d,
                              .width = risc_info(insn)->width,
                              .store = risc_info(insn)->unit == UNIT_STORE};
    if (access->store)
        machine_store(machine, access);
    else
        machine_load(machine, access);
    return access->value;
}

static uint32_t result_of(Machine *machine, RiscInsn insn, uint32_t s, uint32_t d,
                          MachineAccess *access)
{
    switch (risc_info(insn)->unit) {
    case UNIT_ALU:
        return run_alu(machine, insn, s, d);
    case UNIT_MOVE:
        return insn.op == RISC_MOVEQ ? insn.src : insn.op == RISC_MOVEPC ? machine->pc : s;
    case UNIT_MOVEI:
        return insn.immediate;
    case UNIT_DIV:
        return alu_divide(d, s, machine->fixed_point, &machine->remainder);
    case UNIT_LOAD:
    case UNIT_STORE:
        return run_access(machine, insn, s, d, access);
    case UNIT_MMULT:
        return run_mmult(machine, insn);
    default:
        return 0;
    }
}

bool machine_execute(Machine *machine, RiscInsn insn, MachineAccess *access)
{
    unsigned effects = risc_info(insn)->effects;
    unsigned bank = BANK_SIZE * machine_bank(machine);
    uint32_t s = machine->regs[(insn.src | bank) ^ (effects & EFFECT_OTHER_S ? BANK_SIZE : 0)];
    uint32_t *d = &machine->regs[(insn.dst | bank) ^ (effects & EFFECT_OTHER_D ? BANK_SIZE : 0)];
    *access = (MachineAccess){0};
    uint32_t result = result_of(machine, insn, s, *d, access);
    if (effects & EFFECT_WD)
        *d = result;

    uint32_t next = machine->pc + risc_size(insn);
    machine->pc = (machine->target == NO_INDEX ? next : machine->target) & ADDRESS_MASK;
    machine->target = NO_INDEX;
    machine->indivisible = risc_is_jump(insn) || insn.op == RISC_IMULTN || insn.op == RISC_IMACN;
    if (!risc_is_jump(insn) || !risc_condition_holds(insn.dst, machine->flags & FLAG_ALL))
        return false;
    uint32_t target = insn.op == RISC_JUMP ? s : next + 2 * (uint32_t)risc_quick(insn);
    machine->target = target & ADDRESS_MASK & ~1U;
    return true;
}

int machine_pending_interrupt(const Machine *machine)
{
    if (!machine->latches || machine->indivisible || machine->flags & FLAGS_IMASK)
        return -1;
    uint32_t enables =
        (machine->flags >> FLAGS_FIRST_ENABLE & 31) | (machine->flags >> FLAGS_ENABLE_5 & 1) << 5;
    int vector = -1; /* the highest number goes first */
    for (uint32_t due = machine->latches & enables; due; due >>= 1)
        vector++;
    return vector;
}

void machine_interrupt(Machine *machine, int vector)
{
    machine->flags |= FLAGS_IMASK;
    machine->regs[31] -= 4;
    MachineAccess push = {
        .address = machine->regs[31] & ADDRESS_MASK, .value = machine->pc - 2, .width = 4};
    machine_store(machine, &push);
    machine->pc = chip_maps[machine->chip].ram + VECTOR_BYTES * (uint32_t)vector;
    machine->regs[30] = machine->pc;
}
