#include "driver/run_setup.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/system.h"
#include "isa/devices.h"

enum { ADDRESS_SPACE = ADDRESS_MASK + 1, TRACED_MAX_CYCLES = 1000000 };

void setup_refuse(Setup *setup, const char *option, const char *what, const char *why)
{
    if (setup->status == STATUS_OK)
        setup->status = driver_usage_error(setup->driver, "--%s: '%s' %s", option, what, why);
}

static bool is_file(const Location *where, const char *name)
{
    return where->file &&
           (!strcmp(where->file, name) || !strcmp(files_base_name(where->file), name));
}

/* The first code or data at or after that line, or in a macro that it calls. Line 0 is before all.
 */
static const Item *item_at_line(const Program *program, const char *file, uint32_t line)
{
    const Item *best = NULL;
    uint32_t best_line = UINT32_MAX;
    VEC_EACH(const Item, item, program->items)
        for (const Location *where = &item->where; where && item->size; where = where->parent)
            if (where->line >= line && where->line < best_line && is_file(where, file)) {
                best = item;
                best_line = where->line;
            }
    return best;
}

static const Item *find_item(Setup *setup, const char *name)
{
    const Program *program = setup->linked.program;
    const char *rest = name, *file = split_at(setup->driver->arena, &rest, ':');
    uint32_t line;
    if (rest)
        return driver_parse_number(rest, UINT32_MAX, &line) ? item_at_line(program, file, line)
                                                            : NULL;
    VEC_EACH(const Item, item, program->items)
        if (item->kind == ITEM_LABEL && item->name && !strcmp(item->name, name))
            return item;
    return NULL;
}

static bool find_name(Setup *setup, const char *name, uint32_t *value)
{
    const Item *item = find_item(setup, name);
    if (item) {
        setup->block = item->block;
        *value = item->address;
        return true;
    }
    const Object *object = setup->linked.object;
    for (uint32_t i = 0; i < object->symbols.count; i++)
        if (object->symbols.at[i].kind != SYMBOL_DEBUG &&
            !strcmp(object->symbols.at[i].name, name)) {
            setup->named[i] = true;
            *value = setup->linked.symbols[i];
            return true;
        }
    return device_address(name, value);
}

/* A sum of numbers and names, perhaps negated. */
static uint32_t evaluate(Setup *setup, const char *option, const char *text)
{
    bool negative = *text == '-';
    uint32_t sum = 0;
    setup->block = NO_INDEX;
    for (text += negative; text;) {
        const char *term = split_at(setup->driver->arena, &text, '+');
        uint32_t value = 0;
        if (!driver_parse_number(term, UINT32_MAX, &value) && !find_name(setup, term, &value))
            setup_refuse(
                setup, option, term,
                "is not a number, a symbol, a register of the hardware, or the FILE:LINE of "
                "GPU or DSP code");
        sum += negative ? 0 - value : value;
        negative = false;
    }
    return sum;
}

static uint32_t evaluate_address(Setup *setup, const char *option, const char *text)
{
    uint32_t address = evaluate(setup, option, text);
    if (address > ADDRESS_MASK)
        setup_refuse(setup, option, text, "is beyond $FFFFFF");
    return address & ADDRESS_MASK;
}

/* Reads an address up to a colon, unless that is the one of FILE:LINE. */
static uint32_t take_address(Setup *setup, const char *option, const char **text)
{
    Arena *arena = setup->driver->arena;
    const char *address = split_at(arena, text, ':'), *last = strrchr(address, '+');
    if (*text && item_at_line(setup->linked.program, last ? last + 1 : address, 0))
        address = arena_printf(arena, "%s:%s", address, split_at(arena, text, ':'));
    return evaluate_address(setup, option, address);
}

MemoryRange setup_range(Setup *setup, const char *option, const char **text, uint32_t usual)
{
    MemoryRange range = {take_address(setup, option, text), usual};
    if (!*text && usual)
        return range;
    const char *size = *text ? split_at(setup->driver->arena, text, ':') : "";
    if (!driver_parse_number(size, ADDRESS_SPACE - range.address, &range.size) || !range.size)
        setup_refuse(setup, option, size, "is not a number of bytes that fits in memory there");
    return range;
}

static uint32_t first_block_with_code(const Program *program)
{
    uint32_t filled = NO_INDEX; /* a program may be all encoded as data */
    VEC_EACH(const Item, item, program->items) {
        if (item->kind == ITEM_INSN)
            return item->block;
        if (item->size && filled == NO_INDEX)
            filled = item->block;
    }
    return filled;
}

static void create_machine(Setup *setup, const char *start, uint32_t block)
{
    const Program *program = setup->linked.program;
    uint32_t entry = start ? evaluate_address(setup, "entry", start) : 0;
    Locator locator = locator_new(setup->driver->arena, program, block);
    uint32_t item = locate_address(&locator, entry);
    if (start && setup->block != NO_INDEX)
        block = setup->block;
    else if (start && item != NO_INDEX)
        block = program->items.at[item].block;
    if (entry % 2)
        setup_refuse(setup, "entry", start, "is an odd address");
    setup->machine = link_machine(setup->driver->arena, &setup->linked, block);
    if (start)
        setup->machine->pc = entry;
}

/* A name from .equr means what it does at the entry, in the bank that the run starts in. */
static bool find_register(Setup *setup, const char *name, uint32_t *reg)
{
    if (tolower((unsigned char)name[0]) == 'r' && name[1] &&
        !name[1 + strspn(name + 1, "0123456789")]) {
        if (!driver_parse_number(name + 1, REGISTER_COUNT - 1, reg))
            setup_refuse(setup, "set", name,
                         "is not a register: bank 0 is r0-r31, and bank 1 r32-r63");
        return true;
    }
    const Machine *machine = setup->machine;
    uint32_t entry = locate_address(&machine->locator, machine->pc);
    const RegisterName *found = NULL;
    VEC_EACH(const RegisterName, alias, setup->linked.program->register_names)
        if (!strcmp(alias->name, name) && (!found || alias->first <= entry))
            found = alias;
    if (found)
        *reg = machine_register(machine, found->reg);
    return found;
}

/* A register of the processor or the blitter takes it as it would a store. */
static void set_long(Machine *machine, uint32_t address, uint32_t value)
{
    MachineAccess access = {.address = address, .value = value, .width = 4, .store = true};
    machine_classify(machine, &access);
    if (machine_control_at(machine, address) >= 0 ||
        (address >= BLITTER_START && address < BLITTER_END))
        machine_access(machine, &access);
    else
        memory_write(&machine->memory, address, 4, value, 0);
}

static void apply_setting(Setup *setup, const char *setting)
{
    Machine *machine = setup->machine;
    const char *name = split_at(setup->driver->arena, &setting, '=');
    uint32_t value = evaluate(setup, "set", setting), reg = 0;
    if (text_equal_folded(name, "flags"))
        machine->flags = value & (FLAG_ALL | FLAGS_REGPAGE | chip_maps[machine->chip].enables);
    else if (find_register(setup, name, &reg))
        machine_set_register(machine, reg, value);
    else
        set_long(machine, evaluate_address(setup, "set", name), value);
}

static void apply_load(Setup *setup, const char *path)
{
    Driver *driver = setup->driver;
    const char *whole = path;
    uint32_t address = take_address(setup, "load", &path);
    if (!path)
        setup_refuse(setup, "load", whole, "names no file to load");
    if (setup->status != STATUS_OK)
        return;
    const SourceFile *file = files_read(driver->files, path);
    if (file && file->size <= ADDRESS_SPACE - address) {
        machine_write(setup->machine, address, file->bytes, file->size);
        return;
    }
    diag_report(driver->diagnostics, SEVERITY_ERROR, "run-load", NULL, "cannot load '%s': %s", path,
                file ? "it would pass the end of memory" : strerror(errno));
    setup->status = STATUS_BAD_INPUT;
}

/* The three-figure bus has neither refresh nor blits. */
static SimOptions sim_options(const Driver *driver)
{
    const RunOptions *request = &driver->options.run;
    SimOptions options = request->sim;
    options.bus = &driver->bus;
    options.masters.blitter = driver->bus.model != BUS_FIGURES;
    options.masters.refresh = options.masters.blitter && !request->no_refresh;
    options.max_cycles = request->max_cycles ? request->max_cycles
                         : request->trace    ? TRACED_MAX_CYCLES
                                             : SIM_DEFAULT_MAX_CYCLES;
    return options;
}

Setup setup_run(Driver *driver, const Assembly *assembly)
{
    const RunOptions *request = &driver->options.run;
    Setup setup = {.driver = driver,
                   .linked = link_program(driver->arena, assembly->program, &assembly->object),
                   .options = sim_options(driver),
                   .named = ARENA_NEW(driver->arena, uint8_t, assembly->object.symbols.count)};
    uint32_t block = first_block_with_code(assembly->program);
    if (block == NO_INDEX) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "run-nothing", NULL,
                    "the source has no GPU or DSP code to run");
        setup.status = STATUS_BAD_INPUT;
        return setup;
    }
    Texts entries = request->entries;
    create_machine(&setup, entries.count ? entries.at[entries.count - 1] : NULL, block);
    VEC_EACH(const char *const, load, request->loads)
        apply_load(&setup, *load);
    VEC_EACH(const char *const, setting, request->settings)
        apply_setting(&setup, *setting);
    setup.options.has_end = request->until;
    if (request->until)
        setup.options.end = evaluate_address(&setup, "until", request->until);
    if (setup.options.periods[SIM_VECTORS - 1] &&
        chip_maps[setup.machine->chip].vectors < SIM_VECTORS)
        setup_refuse(&setup, "interrupt", "5", "is not a vector of the GPU");
    return setup;
}
