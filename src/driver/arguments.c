#include "driver/arguments.h"

#include <string.h>

#include "base/system.h"

int arguments_add(Driver *driver, AsmArgumentKind kind, const char *text)
{
    VEC_PUSH(driver->arena, driver->assembler.arguments, (AsmArgument){kind, text});
    return STATUS_OK;
}

static int add_source(Driver *driver, const char *path)
{
    driver->options.input = strcmp(path, "-") == 0 ? STDIN_NAME : path;
    if (strcmp(path, "-") == 0) {
        driver->options.stem = driver->options.stem ? driver->options.stem : "noname";
        return arguments_add(driver, ARGUMENT_SOURCE, STDIN_NAME);
    }
    const char *base = files_base_name(path);
    driver->options.stem =
        arena_string(driver->arena, path, (size_t)(base - path) + strcspn(base, "."));
    return arguments_add(driver, ARGUMENT_SOURCE, files_with_extension(driver->arena, path, ".s"));
}

static int refuse_target(Driver *driver, const char *argument, const char *target)
{
    return driver_usage_error(driver, "%s is for %s; jagas assembles for the Jaguar only", argument,
                              target);
}

static int set_format(Driver *driver, const char *argument)
{
    switch (argument[2] ? argument[2] | ' ' : 'a') {
    case 'a':
    case 'b':
        driver->assembler.format = FORMAT_BSD;
        return STATUS_OK;
    case 'e':
        driver->assembler.format = FORMAT_ELF;
        return STATUS_OK;
    case 'r':
        driver->assembler.format = FORMAT_RAW;
        return STATUS_OK;
    case 'c':
        return refuse_target(driver, argument, "the Commodore 64's 6502");
    case 'x':
        return refuse_target(driver, argument, "the Atari 800's 6502");
    case 'l':
    case 'p':
        return refuse_target(driver, argument, "the 56001");
    default:
        return driver_usage_error(driver, "%s: the formats are -fb, -fe and -fr", argument);
    }
}

static int set_processor(Driver *driver, const char *argument)
{
    static const char *const others[] = {"6502",  "56001", "68020", "68030",
                                         "68040", "68060", "68881", "68882"};
    const char *name = argument + 2;
    if (strcmp(name, "68000") == 0 || strcmp(name, "tom") == 0 || strcmp(name, "jerry") == 0)
        return arguments_add(driver, ARGUMENT_PROCESSOR, name);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i]) == 0)
            return refuse_target(driver, argument, arena_printf(driver->arena, "the %s", name));
    return driver_usage_error(driver, "%s: the processors are -m68000, -mtom and -mjerry",
                              argument);
}

/* As in rmac, an unknown letter means a word. */
static uint32_t padding_of(char letter)
{
    static const char letters[] = "wlpdq";
    const char *found = strchr(letters, letter | ' ');
    return found ? 2U << (found - letters) : 2;
}

static int set_listing(Driver *driver, const char *value)
{
    driver->assembler.listing = true;
    driver->assembler.unpaged_listing |= *value == '*';
    driver->options.listing = value + (*value == '*');
    return STATUS_OK;
}

static int parse_short(Driver *driver, const char *argument)
{
    AsmOptions *options = &driver->assembler;
    const char *value = argument + 2;
    switch (argument[1] >= 'A' && argument[1] <= 'Z' ? argument[1] | ' ' : argument[1]) {
    case '4':
        return arguments_add(driver, ARGUMENT_C_PRECEDENCE, "");
    case 'd':
        return *value && *value != '='
                   ? arguments_add(driver, ARGUMENT_DEFINE, value)
                   : driver_usage_error(driver, "-d needs a name: -dNAME=VALUE");
    case 'f':
        return set_format(driver, argument);
    case 'g':
        return arguments_add(driver, ARGUMENT_DEBUG, "");
    case 'i':
        return arguments_add(driver, ARGUMENT_INCLUDE, value);
    case 'l':
        return set_listing(driver, value);
    case 'm':
        return set_processor(driver, argument);
    case 'n':
        return arguments_add(driver, ARGUMENT_NO_SLOT_NOP, "");
    case 'p':
        return refuse_target(driver, argument, "Atari ST executables");
    case 'y':
        return driver_parse_number(value, UINT16_MAX, &options->page_length) &&
                       options->page_length >= 10
                   ? STATUS_OK
                   : driver_usage_error(driver, "%s: a page has 10 to 65535 lines", argument);
    case 'e':
        driver->options.error_file = value;
        break;
    case 'o':
        driver->options.output = value;
        break;
    case 'r':
        options->section_padding = padding_of(*value);
        break;
    case 's':
        options->note_optimizations = true;
        break;
    case 'u':
        options->undefined_external = true;
        break;
    case 'v':
        driver->options.verbose = true;
        break;
    case 'h':
    case '?':
        driver->options.help = true;
        break;
    case 'x': /* rmac's trace of itself */
        break;
    default:
        return driver_usage_error(driver, "there is no option %s", argument);
    }
    return STATUS_OK;
}

static int parse_one(Driver *driver, Words *words)
{
    const char *argument = *words->next++;
    if (strncmp(argument, "--", 2) == 0)
        return options_parse(driver, argument + 2, words);
    if (driver->assembler.dialect == &dialect_lyxass)
        return lyxass_arguments_parse(driver, argument, words);
    if (text_equal_folded(argument, "-o")) {
        driver->options.output = words->next < words->end ? *words->next++ : "";
        return *driver->options.output ? STATUS_OK
                                       : driver_usage_error(driver, "-o needs the name of a file");
    }
    if (argument[0] == '+' || argument[0] == '~')
        return assemble_valid_switches(argument)
                   ? arguments_add(driver, ARGUMENT_SWITCH, argument)
                   : driver_usage_error(driver, "%s: the switches are o0 to o9, op and oall",
                                        argument);
    if (argument[0] != '-' || !argument[1])
        return add_source(driver, argument);
    return parse_short(driver, argument);
}

/* The last --dialect decides, and else the name under which the program is called. */
static const Dialect *choose_dialect(Arena *arena, int argc, const char *const *argv)
{
    static const char option[] = "--dialect";
    const char *program = argc && argv[0] ? files_base_name(argv[0]) : "";
    const Dialect *dialect = dialect_find(arena_string(arena, program, strcspn(program, ".")));
    dialect = dialect == &dialect_lyxass ? dialect : NULL;
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], option, strlen(option)) != 0)
            continue;
        const char *rest = argv[i] + strlen(option);
        dialect = dialect_find(*rest ? rest + 1 : i + 1 < argc ? argv[i + 1] : "");
    }
    return dialect ? dialect : &dialect_rmac;
}

int arguments_parse(Driver *driver, int argc, const char *const *argv)
{
    int status = STATUS_OK;
    driver->assembler.dialect = choose_dialect(driver->arena, argc, argv);
    driver->assembler.suggests_dialect = true;
    if (driver->assembler.dialect == &dialect_lyxass)
        lyxass_arguments_begin(driver);
    for (Words words = {argv + 1, argv + (argc ? argc : 1)};
         words.next < words.end && status == STATUS_OK;)
        status = parse_one(driver, &words);
    if (!driver->opt.level && (driver->opt.prefer_size || driver->options.emit_source))
        driver->opt.level = 2;
    driver->options.version |= driver->options.verbose && argc == 2;
    return status;
}
