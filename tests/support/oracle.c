#include "support/oracle.h"

#include "sim/sim.h"
#include "support/random_program.h"

enum { CODE_BYTES = 0x800, MAIN_DATA = 0x4000, DATA_BYTES = 0x4000, MAX_CYCLES = 40000 };

typedef struct Outcome {
    Machine *machine;
    SimResult result;
} Outcome;

static Outcome run(Arena *arena, const Program *program, const uint32_t *data, unsigned seed)
{
    Machine *machine = machine_for_block(arena, program, 0);
    const ChipMap *map = &chip_maps[machine->chip];
    Dice dice = {seed};
    for (size_t n = 0; n < COUNT_OF(machine->regs); n++) /* small values make more tests true */
        machine->regs[n] = dice_bits(&dice) >> (seed % 2 ? 30 : 0);
    machine->flags = dice_roll(&dice, FLAG_ALL + 1);
    machine->blit_polls = seed % 3;
    machine_write(machine, map->ram + CODE_BYTES, data, map->ram_end - map->ram - CODE_BYTES);
    machine_write(machine, MAIN_DATA, data, DATA_BYTES);
    return (Outcome){machine,
                     sim_run(machine, &(SimOptions){.max_cycles = MAX_CYCLES, .log = true})};
}

static bool in_code(const Machine *machine, uint32_t address)
{
    return address - chip_maps[machine->chip].ram < CODE_BYTES;
}

static bool same_word(const Machine *machine, uint32_t a, uint32_t b)
{
    return a == b || (in_code(machine, a) && in_code(machine, b));
}

static bool same_accesses(const Outcome *a, const Outcome *b)
{
    if (a->result.log.count != b->result.log.count)
        return false;
    for (uint32_t n = 0; n < a->result.log.count; n++) {
        const MachineAccess *x = &a->result.log.at[n], *y = &b->result.log.at[n];
        if (x->store != y->store || x->width != y->width ||
            !same_word(a->machine, x->address, y->address) ||
            !same_word(a->machine, x->value, y->value))
            return false;
    }
    return true;
}

static const char *compare(const Outcome *a, const Outcome *b)
{
    if (a->result.end != SIM_STOPPED)
        return NULL;
    if (b->result.end != SIM_STOPPED)
        return "it does not stop";
    if (b->result.races & ~a->result.races)
        return "a hazard";
    for (size_t n = 0; n < COUNT_OF(a->machine->regs); n++)
        if (!same_word(a->machine, a->machine->regs[n], b->machine->regs[n]))
            return "a register";
    if (a->machine->flags != b->machine->flags)
        return "the flags";
    return same_accesses(a, b) ? NULL : "the stores and device reads";
}

const char *oracle_difference(const Program *before, const Program *after, unsigned runs)
{
    const char *difference = NULL;
    for (unsigned seed = 0; seed < runs && !difference; seed++) {
        Arena arena = {0};
        uint32_t *data = ARENA_NEW(&arena, uint32_t, DATA_BYTES / 4);
        Dice dice = {~seed};
        for (size_t n = 0; n < DATA_BYTES / 4; n++)
            data[n] = dice_bits(&dice);
        Outcome a = run(&arena, before, data, seed), b = run(&arena, after, data, seed);
        difference = compare(&a, &b);
        arena_free(&arena);
    }
    return difference;
}
