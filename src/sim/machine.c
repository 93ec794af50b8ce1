/* Loads and stores as a program makes them: what lies at each address, and the control registers.
 * Those are as in the Jaguar Technical Reference Manual, revision 8, pp. 59-61 and 109-111. */
#include "sim/machine.h"

#include <string.h>

#include "sim/random.h"

enum {
    FLAGS_FIRST_CLEAR = 9,
    FLAGS_CLEAR_5 = 17,
    CTRL_FORCE_INTERRUPT = 1 << 2,
    CTRL_FIRST_LATCH = 6,
    CTRL_BUS_HOG = 1 << 11,
    CTRL_VERSION = 2 << 12, /* the production chips */
    CTRL_LATCH_5 = 16,
    WRITE_ONLY = 1, /* what such a register is taken to read */
};

/* The colour table and the line buffers are the RAM among Tom's registers. */
enum { TOM_RAM = 0xF00400, TOM_RAM_END = 0xF02000 };
enum { HC_SECOND_HALF = 1 << 10, VC_SECOND_FIELD = 1 << 11 };

Machine *machine_new(Arena *arena, Chip chip)
{
    Machine *machine = ARENA_NEW(arena, Machine, 1);
    machine->memory.arena = arena;
    machine->chip = chip;
    machine->pc = chip_maps[chip].ram;
    machine->target = machine->locator.item = NO_INDEX;
    machine->running = true;
    machine->defined_flags = FLAG_ALL;
    memset(machine->marks, MARK_UNSET, sizeof machine->marks);
    return machine;
}

Machine *machine_copy(Arena *arena, const Machine *machine)
{
    Machine *copy = arena_copy(arena, machine, sizeof *machine);
    memory_detach(&copy->memory, arena);
    return copy;
}

void machine_set_register(Machine *machine, unsigned reg, uint32_t value)
{
    machine->regs[reg] = value;
    machine->marks[reg] = 0;
}

void machine_write(Machine *machine, uint32_t address, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        memory_write(&machine->memory, address + (uint32_t)i, 1, ((const uint8_t *)bytes)[i], 0);
}

void machine_read(const Machine *machine, uint32_t address, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)memory_read(&machine->memory, address + (uint32_t)i, 1);
}

int machine_control_at(const Machine *machine, uint32_t address)
{
    uint32_t offset = (address & ~3U) - chip_maps[machine->chip].control;
    return offset <= (machine->chip == CHIP_DSP ? CONTROL_MACHI : CONTROL_DIVIDE) ? (int)offset
                                                                                  : -1;
}

void machine_classify(const Machine *machine, MachineAccess *access)
{
    uint32_t address = access->address;
    access->external = !machine_is_local(machine, address);
    access->device = address >= TOM_START && !chip_in_ram(CHIP_GPU, unmirrored(address)) &&
                     !chip_in_ram(CHIP_DSP, address) && machine_control_at(machine, address) < 0;
}

static void read_control(const Machine *machine, int offset, MachineAccess *access)
{
    switch (offset) {
    case CONTROL_FLAGS:
        access->value = machine->flags;
        access->value_marks = machine->flag_marks & MARK_INCIDENTAL;
        access->value_marks |= machine->defined_flags == FLAG_ALL ? 0 : MARK_INCIDENTAL;
        break;
    case CONTROL_CTRL:
        access->value = CTRL_GO | CTRL_VERSION | machine->control |
                        (machine->latches & 31U) << CTRL_FIRST_LATCH |
                        (machine->latches >> 5 & 1U) << CTRL_LATCH_5;
        break;
    case CONTROL_HIDATA:
        access->value = machine->high;
        access->value_marks = machine->high_marks;
        break;
    case CONTROL_DIVIDE:
        access->value = machine->remainder;
        access->value_marks = machine->remainder_marks;
        break;
    case CONTROL_MACHI:
        access->value = (uint32_t)(int32_t)(int8_t)(machine->accumulator >> 32);
        access->value_marks = machine->accumulator_marks;
        break;
    default:
        access->value = WRITE_ONLY;
    }
}

/* IMASK can be cleared but not set, and the clear bits act without being kept. */
uint32_t machine_flags_after(const Machine *machine, uint32_t value)
{
    uint32_t kept = FLAG_ALL | FLAGS_REGPAGE | FLAGS_DMAEN | chip_maps[machine->chip].enables;
    return (value & kept) | (value & machine->flags & FLAGS_IMASK);
}

static void write_control(Machine *machine, int offset, const MachineAccess *access)
{
    uint32_t value = access->value;
    switch (offset) {
    case CONTROL_FLAGS:
        machine->flags = machine_flags_after(machine, value);
        machine->flag_marks = access->value_marks;
        machine->defined_flags = FLAG_ALL;
        machine->latches &=
            (uint8_t) ~((value >> FLAGS_FIRST_CLEAR & 31) | (value >> FLAGS_CLEAR_5 & 1) << 5);
        break;
    case CONTROL_MTXC:
        machine->matrix_control = value & 31;
        break;
    case CONTROL_MTXA:
        machine->matrix_address = value & 0xFFC;
        break;
    case CONTROL_CTRL:
        machine->control = value & CTRL_GO ? value & (CTRL_SINGLE_STEP | CTRL_BUS_HOG) : 0;
        machine->running = (value & (CTRL_GO | CTRL_SINGLE_STEP)) == CTRL_GO;
        machine->latches |= (value & CTRL_FORCE_INTERRUPT) != 0;
        break;
    case CONTROL_HIDATA:
        machine->high = value;
        machine->high_marks = access->value_marks;
        break;
    case CONTROL_DIVIDE:
        machine->fixed_point = value & 1;
        break;
    default:
        break;
    }
}

/* HC in the high word, and VC in the low. */
static uint32_t video_counters(const Machine *machine)
{
    enum { HALF_LINE = LINE_CYCLES / 2 };
    uint32_t noise = machine->arbiter.masters.noise;
    uint64_t cycle = machine->now + (noise ? random_hash(noise) % FRAME_CYCLES : 0);
    uint64_t half_lines = cycle / HALF_LINE;
    uint64_t hc = cycle % HALF_LINE | (half_lines % 2 ? HC_SECOND_HALF : 0);
    uint64_t vc =
        half_lines % FIELD_HALF_LINES | (half_lines / FIELD_HALF_LINES % 2 ? VC_SECOND_FIELD : 0);
    return (uint32_t)(hc << 16 | vc);
}

/* Returns false where the address is no register that reads as other than memory does. */
static bool read_device(Machine *machine, MachineAccess *access)
{
    uint32_t address = access->address & ~3U, value;
    if (address == BLITTER_COMMAND) {
        access->varies = arbiter_blitter_is_busy(&machine->arbiter, machine->now);
        value = !access->varies;
    } else if (address >= BLITTER_START && address < BLITTER_END) {
        value = blitter_read(&machine->blitter, (address - BLITTER_START) / 4);
    } else if (address == VIDEO_HC && machine->arbiter.masters.video) {
        access->varies = true;
        value = video_counters(machine);
    } else if (address == chip_maps[!machine->chip].control + CONTROL_CTRL) {
        value = CTRL_VERSION; /* the other processor is stopped */
    } else {
        return false;
    }
    if (access->external && access->width < 4) {
        unsigned offset = access->address & 3 & (0U - access->width);
        value = value << 8 * offset >> (32 - 8 * access->width);
    }
    access->value = value;
    access->value_marks = access->varies ? MARK_INCIDENTAL : 0;
    return true;
}

static void load(Machine *machine, MachineAccess *access)
{
    unsigned width = access_width(access);
    uint32_t address = access_start(access);
    uint64_t value = 0;
    if (!access->device || !read_device(machine, access)) {
        value = memory_read(&machine->memory, address, width);
        access->value = (uint32_t)value;
        access->value_marks = memory_marks(&machine->memory, address, width) & MARKS_OF_VALUE;
    }
    if (access->external && machine->chip == CHIP_GPU) {
        machine->high = (uint32_t)(value >> 32);
        machine->high_marks = access->value_marks;
    }
}

static void store(Machine *machine, MachineAccess *access)
{
    unsigned width = access_width(access);
    uint32_t address = access_start(access);
    if (address >= BLITTER_START && address < BLITTER_END) {
        access->starts_blit = width == 4 && blitter_write(&machine->blitter, &machine->memory,
                                                          (address - BLITTER_START) / 4,
                                                          access->value, access->value_marks);
        if (access->starts_blit)
            arbiter_start_blit(&machine->arbiter, &machine->blitter.latest, machine->now);
    } else if (!access->device || (address >= TOM_RAM && address < TOM_RAM_END)) {
        memory_write(&machine->memory, address, width,
                     (uint64_t)machine->high << 32 | access->value,
                     access->value_marks | (width > 4 ? machine->high_marks : 0));
    }
}

void machine_access(Machine *machine, MachineAccess *access)
{
    int control = machine_control_at(machine, access->address);
    if (control >= 0 && access->store)
        write_control(machine, control, access);
    else if (control >= 0)
        read_control(machine, control, access);
    else if (access->store)
        store(machine, access);
    else
        load(machine, access);
}
