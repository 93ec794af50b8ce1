/* The address space: RAM in pages made on demand, and the processor's control registers.
 * The registers are those of the Jaguar Technical Reference Manual, revision 8, pp. 59-61, 109-111.
 */
#include "sim/memory.h"

enum { PAGE_SIZE = 1 << PAGE_BITS };

enum {
    FLAGS_FIRST_CLEAR = 9,
    FLAGS_CLEAR_5 = 17,
    CTRL_FORCE_INTERRUPT = 1 << 2,
    CTRL_FIRST_LATCH = 6,
    CTRL_LATCH_5 = 16,
    READS_AS_IDLE = 1,
};

struct MachinePage {
    uint8_t bytes[PAGE_SIZE];
    uint8_t written[PAGE_SIZE / 8];
};

Machine *machine_new(Arena *arena, Chip chip)
{
    Machine *machine = ARENA_NEW(arena, Machine, 1);
    machine->arena = arena;
    machine->chip = chip;
    machine->pc = chip_maps[chip].ram;
    machine->target = NO_INDEX;
    machine->running = true;
    return machine;
}

static void load_block(Machine *machine, const Block *block)
{
    if (block->bytes)
        machine_write(machine, block->address, block->bytes, block->size);
}

Machine *machine_for_block(Arena *arena, const Program *program, uint32_t block)
{
    const Block *chosen = &program->blocks.at[block];
    Machine *machine = machine_new(arena, chosen->chip);
    for (uint32_t i = program->blocks.count; i-- > 0;)
        load_block(machine, &program->blocks.at[i]);
    load_block(machine, chosen);
    machine->pc = chosen->address & ADDRESS_MASK;
    if (!chosen->has_origin) {
        machine->near_start = chosen->address;
        machine->near_end = chosen->address + chosen->size;
    }
    return machine;
}

static struct MachinePage *page_of(const Machine *machine, uint32_t address)
{
    return machine->pages[(address & ADDRESS_MASK) >> PAGE_BITS];
}

static void write_byte(Machine *machine, uint32_t address, uint8_t value)
{
    struct MachinePage **page = &machine->pages[(address & ADDRESS_MASK) >> PAGE_BITS];
    if (!*page)
        *page = ARENA_NEW(machine->arena, struct MachinePage, 1);
    uint32_t offset = address % PAGE_SIZE;
    (*page)->bytes[offset] = value;
    (*page)->written[offset / 8] |= (uint8_t)(1U << offset % 8);
}

static uint8_t read_byte(const Machine *machine, uint32_t address)
{
    const struct MachinePage *page = page_of(machine, address);
    return page ? page->bytes[address % PAGE_SIZE] : 0;
}

static void write_number(Machine *machine, uint32_t address, uint64_t value, unsigned width)
{
    for (unsigned i = width; i-- > 0; value >>= 8)
        write_byte(machine, address + i, (uint8_t)value);
}

static uint64_t read_number(const Machine *machine, uint32_t address, unsigned width)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < width; i++)
        value = value << 8 | read_byte(machine, address + i);
    return value;
}

void machine_write(Machine *machine, uint32_t address, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        write_byte(machine, address + (uint32_t)i, ((const uint8_t *)bytes)[i]);
}

void machine_read(const Machine *machine, uint32_t address, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = read_byte(machine, address + (uint32_t)i);
}

void machine_write_long(Machine *machine, uint32_t address, uint32_t value)
{
    write_number(machine, address, value, 4);
}

uint32_t machine_read_long(const Machine *machine, uint32_t address)
{
    return (uint32_t)read_number(machine, address, 4);
}

uint16_t machine_read_word(const Machine *machine, uint32_t address)
{
    return (uint16_t)read_number(machine, address, 2);
}

bool machine_holds(const Machine *machine, uint32_t address)
{
    const struct MachinePage *page = page_of(machine, address);
    return page && page->written[address % PAGE_SIZE / 8] >> address % 8 & 1;
}

bool machine_is_local(const Machine *machine, uint32_t address)
{
    return chip_is_local(machine->chip, address) ||
           (address >= machine->near_start && address < machine->near_end);
}

static bool is_own_register(const Machine *machine, uint32_t address)
{
    return (address & ~31U) == chip_maps[machine->chip].control;
}

static void classify(const Machine *machine, MachineAccess *access)
{
    uint32_t address = access->address;
    access->external = !machine_is_local(machine, address);
    access->device = address >= DEVICES_START && !chip_in_ram(CHIP_GPU, address) &&
                     !chip_in_ram(CHIP_DSP, address) && !is_own_register(machine, address);
}

static uint32_t read_register(const Machine *machine, uint32_t offset)
{
    switch (offset) {
    case CONTROL_FLAGS:
        return machine->flags;
    case CONTROL_CTRL:
        return CTRL_GO | (machine->latches & 31U) << CTRL_FIRST_LATCH |
               (machine->latches >> 5 & 1U) << CTRL_LATCH_5;
    case CONTROL_HIDATA:
        return machine->high;
    case CONTROL_DIVIDE:
        return machine->remainder;
    default:
        return READS_AS_IDLE;
    }
}

void machine_load(Machine *machine, MachineAccess *access)
{
    uint32_t address = access->address;
    classify(machine, access);
    if (is_own_register(machine, address)) {
        access->value = read_register(machine, address & 28);
    } else if (address == BLITTER_COMMAND) {
        access->value = machine->polls >= machine->blit_polls;
        machine->polls += !access->value;
    } else if (address >= BLITTER_START && address < BLITTER_END) {
        access->value = READS_AS_IDLE;
    } else if (!access->external) { /* local space has only longs */
        access->value = machine_read_long(machine, address & ~3U);
    } else {
        uint64_t value = read_number(machine, address & (0U - access->width), access->width);
        access->value = (uint32_t)value;
        if (machine->chip == CHIP_GPU)
            machine->high = (uint32_t)(value >> 32);
    }
}

/* IMASK can be cleared but not set, and the clear bits act without being kept. */
static void write_flags(Machine *machine, uint32_t value)
{
    uint32_t kept = FLAG_ALL | FLAGS_REGPAGE | FLAGS_DMAEN | chip_maps[machine->chip].enables;
    uint32_t cleared = (value >> FLAGS_FIRST_CLEAR & 31) | (value >> FLAGS_CLEAR_5 & 1) << 5;
    machine->flags = (value & kept) | (value & machine->flags & FLAGS_IMASK);
    machine->latches &= (uint8_t)~cleared;
}

static void write_register(Machine *machine, uint32_t offset, uint32_t value)
{
    switch (offset) {
    case CONTROL_FLAGS:
        write_flags(machine, value);
        break;
    case CONTROL_MTXC:
        machine->matrix_control = value & 31;
        break;
    case CONTROL_MTXA:
        machine->matrix_address = value & 0xFFC;
        break;
    case CONTROL_CTRL:
        machine->running = value & CTRL_GO;
        machine->latches |= (value & CTRL_FORCE_INTERRUPT) != 0;
        break;
    case CONTROL_HIDATA:
        machine->high = value;
        break;
    case CONTROL_DIVIDE:
        machine->fixed_point = value & 1;
        break;
    default:
        break;
    }
}

void machine_store(Machine *machine, MachineAccess *access)
{
    uint32_t address = access->address;
    classify(machine, access);
    if (is_own_register(machine, address))
        write_register(machine, address & 28, access->value);
    else if (address == BLITTER_COMMAND)
        machine->polls = 0;
    else if (!access->device && !access->external)
        machine_write_long(machine, address & ~3U, access->value);
    else if (!access->device)
        write_number(machine, address & (0U - access->width),
                     (uint64_t)machine->high << 32 | access->value, access->width);
}
