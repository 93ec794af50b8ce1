/* The long options: one table, for the parser and for --help. */
#include <string.h>

#include "base/system.h"
#include "diff/view.h"
#include "driver/binary.h"
#include "edit/rules.h"

enum { MOST_TRIALS = 100000 };

static const char *parse_level(Driver *driver, const char *value)
{
    uint32_t level = 2;
    if (value && (!driver_parse_number(value, 3, &level) || !level))
        return "the level is 1, 2 or 3";
    driver->opt.level = (int)level;
    return NULL;
}

static const char *parse_max_size(Driver *driver, const char *value)
{
    bool valid = driver_parse_number(value, ADDRESS_MASK, &driver->opt.max_size);
    return valid ? NULL : "it takes a number of bytes";
}

static const char *check_pass(Driver *driver, const char *value)
{
    const char *names = "";
    for (uint32_t i = 0; optimize_pass_name(i); i++) {
        if (!strcmp(optimize_pass_name(i), value))
            return NULL;
        if (!strstr(names, optimize_pass_name(i)))
            names = arena_printf(driver->arena, "%s %s", names, optimize_pass_name(i));
    }
    return arena_printf(driver->arena, "the passes are%s", names);
}

static const char *disable_rule(Driver *driver, const char *value)
{
    VEC_PUSH(driver->arena, driver->opt.disabled, value);
    return rule_exists(value) ? NULL : "there is no such rule; --list-rules names them";
}

static const char *parse_trials(Driver *driver, const char *value)
{
    bool valid = !value || driver_parse_number(value, MOST_TRIALS, &driver->options.run.trials);
    return valid ? NULL : "expected a number of random trials up to 100000";
}

static const char *parse_settings(Driver *driver, const char *value)
{
    while (value) {
        const char *setting = split_at(driver->arena, &value, ',');
        if (!strchr(setting, '='))
            return "expected rN=VALUE, flags=VALUE or ADDRESS=VALUE";
        VEC_PUSH(driver->arena, driver->options.run.settings, setting);
    }
    return NULL;
}

static const char *check_load(Driver *driver, const char *value)
{
    (void)driver;
    return strchr(value, ':') ? NULL : "expected ADDRESS:FILE";
}

static const char *check_dump(Driver *driver, const char *value)
{
    (void)driver;
    return strchr(value, ':') ? NULL : "expected ADDRESS:BYTES or ADDRESS:BYTES:FILE";
}

static const char *parse_interrupt(Driver *driver, const char *value)
{
    uint32_t vector, period;
    const char *number = split_at(driver->arena, &value, ':');
    if (!value || !driver_parse_number(number, SIM_VECTORS - 1, &vector) ||
        !driver_parse_number(value, UINT32_MAX, &period) || !period)
        return "expected VECTOR:CYCLES, with a vector from 0 to 5";
    driver->options.run.sim.periods[vector] = period;
    return NULL;
}

static const char *parse_max_cycles(Driver *driver, const char *value)
{
    uint32_t *cycles = &driver->options.run.max_cycles;
    bool valid = driver_parse_number(value, UINT32_MAX, cycles) && *cycles;
    return valid ? NULL : "expected a number of cycles from 1 to 4294967295";
}

static const char *parse_bus(Driver *driver, const char *value)
{
    Bus bus = {.model = BUS_FIGURES};
    uint8_t *figures[] = {&bus.grant, &bus.hold, &bus.transfer};
    if (text_equal_folded(value, "quiet") || !strcmp(value, "68000"))
        bus = *value == '6' ? bus_busy : bus_quiet;
    for (size_t i = 0; i < COUNT_OF(figures) && bus.model == BUS_FIGURES; i++) {
        uint32_t figure = 0;
        driver_parse_number(split_at(driver->arena, &value, ','), BUS_MAX_CYCLES, &figure);
        if (!figure || !value != (i + 1 == COUNT_OF(figures)))
            return "expected quiet, 68000, or GRANT,HOLD,TRANSFER in cycles from 1 to 250";
        *figures[i] = (uint8_t)figure;
    }
    bus.phase = driver->bus.phase;
    driver->bus = bus;
    return NULL;
}

static const char *parse_video(Driver *driver, const char *value)
{
    uint32_t *cycles = &driver->options.run.sim.masters.line;
    bool valid = driver_parse_number(value, MOST_VIDEO_CYCLES, cycles);
    return valid ? NULL : "expected up to 1600 of a line's 1690 cycles";
}

static const char *parse_bus_phase(Driver *driver, const char *value)
{
    uint32_t phase;
    if (!driver_parse_number(value, 1, &phase))
        return "expected 0 or 1";
    driver->bus.phase = (uint8_t)phase;
    return NULL;
}

static Part part_named(const char *name)
{
    static const char *const names[] = {
        [PART_SUMMARY] = "summary", [PART_HAZARDS] = "hazards", [PART_FULL] = "full"};
    for (Part part = PART_SUMMARY; name && part <= PART_FULL; part++)
        if (!strcmp(name, names[part]))
            return part;
    return name ? PART_NONE : PART_USUAL;
}

static const char *parse_lint(Driver *driver, const char *value)
{
    Part part = driver->options.lint = part_named(value);
    return part && part != PART_FULL ? NULL : "the parts are 'summary' and 'hazards'";
}

static const char *parse_diff(Driver *driver, const char *value)
{
    Part part = driver->options.diff = part_named(value);
    return part && part != PART_HAZARDS ? NULL : "the parts are 'summary' and 'full'";
}

static const char *parse_width(Driver *driver, const char *value)
{
    uint32_t *width = &driver->options.width;
    bool valid = driver_parse_number(value, VIEW_MOST_WIDTH, width) && *width >= VIEW_LEAST_WIDTH;
    return valid ? NULL : "it takes a number of columns from 40 to 1000";
}

/* It has been chosen already, since it decides what the short options mean. */
static const char *check_dialect(Driver *driver, const char *value)
{
    (void)driver;
    return dialect_find(value) ? NULL : "the dialects are rmac, lyxass and gasm";
}

/* It goes before the sources, wherever it stands. */
static const char *add_for_gasm(Driver *driver, AsmArgumentKind kind, const char *text)
{
    AsmOptions *options = &driver->assembler;
    VEC_RESERVE(driver->arena, options->arguments, options->arguments.count + 1);
    AsmArgument *first = options->arguments.at;
    memmove(first + 1, first, options->arguments.count++ * sizeof *first);
    *first = (AsmArgument){kind, text};
    return options->dialect == &dialect_gasm ? NULL : "it needs --dialect=gasm";
}

static const char *add_header(Driver *driver, const char *value)
{
    (void)value;
    driver->assembler.format = FORMAT_RAW;
    return add_for_gasm(driver, ARGUMENT_HEADER, "");
}

static const char *add_bounds(Driver *driver, const char *value)
{
    return add_for_gasm(driver, ARGUMENT_BOUNDS, value);
}

static const char *add_swapped_longs(Driver *driver, const char *value)
{
    (void)value;
    return add_for_gasm(driver, ARGUMENT_SWAPPED_LONGS, "");
}

static const char *add_assumption(Driver *driver, const char *value)
{
    VEC_PUSH(driver->arena, driver->assembler.assumptions, value);
    return NULL;
}

/* A flag is set, a text gets the value or else "", and a list gets the value added. */
typedef enum { FIELD_NONE, FIELD_FLAG, FIELD_TEXT, FIELD_LIST } OptionKind;

typedef struct LongOption {
    const char *name;     /* without the dashes; NULL in a row that is only a heading */
    const char *argument; /* NULL for none, "=FILE" when required, "[=LABEL]" when optional */
    const char *help;     /* at most 54 characters */
    OptionKind kind;
    size_t offset; /* of the field, in the Driver */
    /* If not NULL, it is given the value, or NULL. Returns NULL, or why the value is wrong. */
    const char *(*parse)(Driver *driver, const char *value);
} LongOption;

#define KIND_OF(field)                                                                             \
    _Generic(field, bool : FIELD_FLAG, const char * : FIELD_TEXT, Texts : FIELD_LIST)
/* The field that an option sets; its type decides how. */
#define FIELD(member) .kind = KIND_OF(((Driver *)NULL)->member), .offset = offsetof(Driver, member)

static const LongOption table[] = {
    {.help = "Traces of emulators"},
    {"profile-from", "=TRACE", "take counts and cycles from JagMCP's or MAME's trace",
     FIELD(options.profile_from)},

    {.help = "Optimizing"},
    {"opt", "[=1,2,3]", "optimize the GPU and DSP code; 2 by default", .parse = parse_level},
    {"opt-size", NULL, "the same, for fewer bytes; each origin may shrink", FIELD(opt.prefer_size)},
    {"max-size", "=BYTES", "let each origin grow to this size", .parse = parse_max_size},
    {"use-profile", "=FILE", "weigh the code by what --save-profile wrote",
     FIELD(options.use_profile)},
    {"print-after", "=PASS", "print the flow graph after a pass of the optimizer",
     FIELD(opt.print_after), check_pass},
    {"list-rules", NULL, "name every rewrite", FIELD(options.list_rules)},
    {"no-rule", "=NAME", "turn one off", .parse = disable_rule},

    {.help = "Running on the model"},
    {"run", NULL, "run the first RISC block until it clears GO", FIELD(options.run.wanted)},
    {"compare", "[=N]", "hold the optimized code against it; N random tries",
     FIELD(options.run.compare), parse_trials},
    {"trace", NULL, "list each instruction as it runs", FIELD(options.run.trace)},
    {"profile", NULL, "say where the cycles go, and their share of a frame",
     FIELD(options.run.profile)},
    {"save-profile", "=FILE", "write the counts, for --use-profile",
     FIELD(options.run.save_profile)},
    {"entry", "=LABEL", "start there; leaving the program ends the run",
     FIELD(options.run.entries)},
    {"until", "=LABEL", "end the run on reaching it", FIELD(options.run.until)},
    {"set", "=rN=VALUE", "set a register, the flags or a long first", .parse = parse_settings},
    {"load", "=ADDRESS:FILE", "copy a file into memory first", FIELD(options.run.loads),
     check_load},
    {"dump", "=ADDRESS:BYTES", "show memory afterwards; add :FILE to save it",
     FIELD(options.run.dumps), check_dump},
    {"watch", "=ADDRESS", "say who writes there; add :BYTES for a range",
     FIELD(options.run.watches)},
    {"interrupt", "=N:CYCLES", "raise interrupt N every so many cycles", .parse = parse_interrupt},
    {"log-devices", NULL, "list the writes to the blitter and other devices",
     FIELD(options.run.log_devices)},
    {"max-cycles", "=N", "the limit: 25000000, or 1000000 with --trace", .parse = parse_max_cycles},
    {"bus", "=BUS", "quiet (default), 68000, or GRANT,HOLD,TRANSFER", .parse = parse_bus},
    {"video", "=CYCLES", "the object processor's part of each line",
     FIELD(options.run.sim.masters.video), parse_video},
    {"no-refresh", NULL, "leave DRAM refresh out", FIELD(options.run.no_refresh)},
    {"bus-phase", "=0|1", "the phase of the 68000's clock", .parse = parse_bus_phase},

    {.help = "Stalls and hazards"},
    {"lint", "[=PART]", "list stalls and hazards; PART: summary or hazards", .parse = parse_lint},
    {"timeline", NULL, "draw instructions against cycles", FIELD(options.timeline)},
    {"all-hazards", NULL, "show unconfirmed hazards, and every repeat", FIELD(options.all_hazards)},
    {"no-opt-estimate", NULL, "do not work out what --opt would save",
     FIELD(options.no_opt_estimate)},
    {"explain", "=ID", "describe a word in brackets; 'list' names them all",
     FIELD(options.explain)},

    {.help = "Comparing schedules"},
    {"diff", "[=PART]", "show what --opt changes; PART: summary or full", .parse = parse_diff},
    {"against", "=FILE", "compare with this older version", FIELD(options.against)},
    {"width", "=COLUMNS", "of the diff; below 100 it takes one column", .parse = parse_width},

    {.help = "For other tools"},
    {"emit-source", "=FILE", "write the optimized program as source", FIELD(options.emit_source)},
    {"graph", "[=LABEL]", "print the dependency graph, in DOT", FIELD(options.graph)},

    {.help = "Bare binaries"},
    {"binary", "[=ADDRESS]", "the input is bare code; add ,OFFSET,LENGTH in a ROM",
     .parse = binary_parse},
    {"disassemble", NULL, "print it as source that gives the same bytes",
     FIELD(options.disassemble)},

    {.help = "General"},
    {"dialect", "=NAME", "read rmac's (the default), lyxass's or gasm's language",
     .parse = check_dialect},
    {"header", NULL, "gasm: write raw bytes behind their address and length", .parse = add_header},
    {"bounds", "=NAME", "gasm: call an object's two ends NAME_S and NAME_E", .parse = add_bounds},
    {"swap-longs", NULL, "gasm: swap the words of dc.l, as GASM does without -S",
     .parse = add_swapped_longs},
    {"assume", "=HINT", "apply a hint to the whole assembly", .parse = add_assumption},
    {"json", NULL, "print the report as JSON", FIELD(options.json)},
    {"html", "=FILE", "write the report as one self-contained page", FIELD(options.html)},
    {"deps", "=FILE", "write a make rule that names every file read", FIELD(options.deps)},
    {"werror", NULL, "fail on warnings", FIELD(options.werror)},
    {"help", NULL, "print this text", FIELD(options.help)},
    {"version", NULL, "print the version", FIELD(options.version)},
};

static const LongOption *find_option(const char *name)
{
    for (const LongOption *option = table; option < table + COUNT_OF(table); option++)
        if (option->name && !strcmp(option->name, name))
            return option;
    return NULL;
}

static void set_field(Driver *driver, const LongOption *option, const char *value)
{
    void *field = (char *)driver + option->offset;
    if (option->kind == FIELD_FLAG)
        *(bool *)field = true;
    else if (option->kind == FIELD_TEXT)
        *(const char **)field = value ? value : "";
    else if (option->kind == FIELD_LIST)
        VEC_PUSH(driver->arena, *(Texts *)field, value);
}

int options_parse(Driver *driver, const char *word, Words *rest)
{
    const char *value = word, *name = split_at(driver->arena, &value, '=');
    const LongOption *option = find_option(name);
    if (!option)
        return driver_usage_error(driver, "there is no option --%s", name);
    if (value && !option->argument)
        return driver_usage_error(driver, "--%s takes no value", name);
    bool required = option->argument && option->argument[0] == '=';
    if (!value && required && rest->next < rest->end && **rest->next != '-')
        value = *rest->next++;
    if (value ? !*value : required)
        return driver_usage_error(driver, "--%s needs a value: --%s%s", name, name,
                                  option->argument);
    driver->assembler.quiet &= option->parse == check_dialect; /* lyxass knows no long option */
    if (value)
        VEC_PUSH(driver->arena, driver->options.values, value);
    set_field(driver, option, value);
    const char *fault = option->parse ? option->parse(driver, value) : NULL;
    return fault ? driver_usage_error(driver, "--%s: %s", word, fault) : STATUS_OK;
}

void options_print(FILE *stream)
{
    enum { HELP_COLUMN = 24 };
    for (const LongOption *option = table; option < table + COUNT_OF(table); option++) {
        if (!option->name) {
            fprintf(stream, "\n%s:\n", option->help);
            continue;
        }
        int width =
            fprintf(stream, "  --%s%s", option->name, option->argument ? option->argument : "");
        fprintf(stream, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "",
                option->help);
    }
}
