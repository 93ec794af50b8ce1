/* One instruction at a time, in order. */
#include "sim/machine.h"

#include "base/bytes.h"
#include "isa/alu.h"

#define ACCUMULATOR_MASK ((UINT64_C(1) << 40) - 1)
#define ACCUMULATOR_TOP (UINT64_C(0xFF) << 32)

enum { FLAGS_ENABLE_5 = 16, MTXC_BY_COLUMN = 16 };

static void aim(const Machine *machine, MachineStep *step)
{
    const RiscInfo *info = risc_info(step->insn);
    MachineAccess *access = &step->access;
    bool by_register = info->effects & EFFECT_RS;
    access->address = by_register ? machine->regs[step->s] : 4 * (uint32_t)risc_quick(step->insn);
    access->address_marks = by_register ? machine->marks[step->s] : 0;
    if (risc_is_indexed(step->insn)) {
        unsigned base = machine_register(machine, risc_base(step->insn));
        access->address += machine->regs[base];
        access->address_marks |= machine->marks[base];
    }
    access->address &= ADDRESS_MASK;
    access->width = info->width;
    access->store = info->unit == UNIT_STORE;
    if (access->store) {
        access->value = machine->regs[step->d];
        access->value_marks = machine->marks[step->d];
    }
    machine_classify(machine, access);
}

void machine_decode(const Machine *machine, MachineStep *step)
{
    RiscInsn insn =
        risc_decode(machine->chip, (uint16_t)memory_read(&machine->memory, machine->pc, 2));
    unsigned effects = risc_info(insn)->effects;
    if (insn.op == RISC_MOVEI)
        insn.immediate = swap_words((uint32_t)memory_read(&machine->memory, machine->pc + 2, 4));
    *step = (MachineStep){
        .insn = insn,
        .address = machine->pc,
        .s = (uint8_t)machine_register(machine,
                                       insn.src + (effects & EFFECT_OTHER_S ? BANK_SIZE : 0U)),
        .d = (uint8_t)machine_register(machine,
                                       insn.dst + (effects & EFFECT_OTHER_D ? BANK_SIZE : 0U)),
        .taken = risc_is_jump(insn) && risc_condition_holds(insn.dst, machine->flags & FLAG_ALL)};
    if (risc_is_access(insn))
        aim(machine, step);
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
static uint32_t run_mmult(Machine *machine, RiscInsn insn, unsigned *marks)
{
    unsigned width = machine->matrix_control & 15 ? machine->matrix_control & 15 : 16;
    unsigned stride = machine->matrix_control & MTXC_BY_COLUMN ? 4 * width : 4;
    for (unsigned k = 0; k < width; k++) {
        unsigned reg = BANK_SIZE + (insn.src + k / 2) % BANK_SIZE;
        uint32_t pair = machine->regs[reg];
        uint32_t address = chip_maps[machine->chip].ram + machine->matrix_address;
        run_alu(machine, (RiscInsn){.op = k ? RISC_IMACN : RISC_IMULTN},
                (pair >> 16 * (k % 2)) & 0xFFFF,
                (uint32_t)memory_read(&machine->memory, address, 4));
        *marks |= machine->marks[reg] | memory_marks(&machine->memory, address, 4);
        machine->matrix_address = (machine->matrix_address + stride) & 0xFFC;
    }
    return (uint32_t)machine->accumulator;
}

/* A load through an address that nobody set gives a value that is marked as blank, unless it is an
 * address of code. */
static uint32_t run_access(Machine *machine, MachineStep *step, unsigned *marks)
{
    MachineAccess *access = &step->access;
    if (risc_is_indexed(step->insn)) /* the ALU does the addition */
        machine->accumulator = (machine->accumulator & ACCUMULATOR_TOP) | access->address;
    machine_access(machine, access);
    *marks = access->value_marks | (access->address_marks & MARK_INCIDENTAL);
    if (access->address_marks & MARKS_MADE_UP && !(*marks & MARK_CODE))
        *marks |= MARK_BLANK;
    return access->value;
}

/* `marks` comes as those of the operands, and is left as those of the result. */
static uint32_t result_of(Machine *machine, MachineStep *step, unsigned *marks)
{
    RiscInsn insn = step->insn;
    uint32_t s = machine->regs[step->s], d = machine->regs[step->d];
    switch (risc_info(insn)->unit) {
    case UNIT_ALU:
        return run_alu(machine, insn, s, d);
    case UNIT_MOVE:
        *marks |= insn.op == RISC_MOVEPC ? MARK_CODE : 0;
        return insn.op == RISC_MOVEQ ? insn.src : insn.op == RISC_MOVEPC ? machine->pc : s;
    case UNIT_MOVEI:
        *marks = memory_marks(&machine->memory, machine->pc + 2, 4) & (MARK_CODE | MARKS_MADE_UP);
        return insn.immediate;
    case UNIT_DIV:
        machine->remainder_marks = (uint8_t)*marks;
        return alu_divide(d, s, machine->fixed_point, &machine->remainder);
    case UNIT_LOAD:
    case UNIT_STORE:
        return run_access(machine, step, marks);
    case UNIT_MMULT:
        return run_mmult(machine, insn, marks);
    default:
        return 0;
    }
}

static unsigned operand_marks(const Machine *machine, const MachineStep *step)
{
    unsigned effects = risc_info(step->insn)->effects;
    if (step->s == step->d && (step->insn.op == RISC_XOR || step->insn.op == RISC_SUB))
        return 0;
    return (effects & EFFECT_RS ? machine->marks[step->s] : 0U) |
           (effects & EFFECT_RD ? machine->marks[step->d] : 0U) |
           (effects & EFFECT_CARRY ? machine->flag_marks : 0U) |
           (effects & EFFECT_RACC ? machine->accumulator_marks : 0U);
}

void machine_execute(Machine *machine, MachineStep *step)
{
    RiscInsn insn = step->insn;
    const RiscInfo *info = risc_info(insn);
    unsigned marks = operand_marks(machine, step);
    uint32_t result = result_of(machine, step, &marks);
    marks &= MARKS_OF_VALUE;
    if (info->effects & EFFECT_WD) {
        machine->regs[step->d] = result;
        machine->marks[step->d] = (uint8_t)marks;
    }
    if (info->effects & EFFECT_WACC)
        machine->accumulator_marks = (uint8_t)marks;
    if (info->sets & FLAG_ALL) {
        machine->flag_marks = (uint8_t)marks;
        machine->defined_flags = info->sets;
    }

    uint32_t next = machine->pc + risc_size(insn);
    machine->pc = (machine->target == NO_INDEX ? next : machine->target) & ADDRESS_MASK;
    machine->indivisible = risc_is_jump(insn) || insn.op == RISC_IMULTN || insn.op == RISC_IMACN;
    machine->target = NO_INDEX;
    if (step->taken) {
        uint32_t target =
            insn.op == RISC_JUMP ? machine->regs[step->s] : next + 2 * (uint32_t)risc_quick(insn);
        machine->target = target & ADDRESS_MASK & ~1U;
    }
}

unsigned machine_open_vectors(const Machine *machine)
{
    if (machine->flags & FLAGS_IMASK)
        return 0;
    return (machine->flags >> FLAGS_FIRST_ENABLE & 31) | (machine->flags >> FLAGS_ENABLE_5 & 1)
                                                             << 5;
}

MachineAccess machine_interrupt(Machine *machine, unsigned vector)
{
    machine->flags |= FLAGS_IMASK;
    machine->regs[31] -= 4;
    MachineAccess push = {.address = machine->regs[31] & ADDRESS_MASK,
                          .value = machine->pc - 2,
                          .width = 4,
                          .address_marks = machine->marks[31],
                          .value_marks = MARK_CODE | MARK_INCIDENTAL,
                          .store = true};
    machine_classify(machine, &push);
    machine_access(machine, &push);
    machine->pc = chip_maps[machine->chip].ram + VECTOR_BYTES * vector;
    machine->regs[30] = machine->pc;
    machine->marks[30] = MARK_CODE;
    return push;
}
