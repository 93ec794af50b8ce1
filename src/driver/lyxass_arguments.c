/* lyxass's command line. A value is always a word of its own. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/arguments.h"

/* The header is the first argument, so that -d can find it. */
void lyxass_arguments_begin(Driver *driver)
{
    driver->assembler.format = FORMAT_RAW;
    driver->assembler.quiet = true;
    arguments_add(driver, ARGUMENT_HEADER, "");
}

static const char *without_extension(Arena *arena, const char *path)
{
    const char *dot = strrchr(files_base_name(path), '.');
    return dot ? arena_string(arena, path, (size_t)(dot - path)) : path;
}

const char *lyxass_equates_name(Arena *arena, const char *output)
{
    return arena_printf(arena, "%s.equ", without_extension(arena, output));
}

/* One number in any of lyxass's notations, as a signed decimal long; or NULL. */
static const char *decimal_of(Driver *driver, const char *text)
{
    bool is_negative = *text == '-';
    const char *digits = text + is_negative;
    uint32_t number;
    if (*digits == '%' && digits[1] && !digits[1 + strspn(digits + 1, "01")] &&
        strlen(digits) <= 33)
        number = (uint32_t)strtoull(digits + 1, NULL, 2);
    else if (!driver_parse_number(digits, UINT32_MAX, &number))
        return NULL;
    return arena_printf(driver->arena, "%" PRId32, (int32_t)(is_negative ? 0 - number : number));
}

/* The source comes last, wherever its name stands. */
static int add_option(Driver *driver, AsmArgumentKind kind, const char *text)
{
    arguments_add(driver, kind, text);
    AsmArgument *last = &driver->assembler.arguments.at[driver->assembler.arguments.count - 1];
    if (driver->options.input) {
        last[0] = last[-1];
        last[-1] = (AsmArgument){kind, text};
    }
    return STATUS_OK;
}

static int define(Driver *driver, const char *definition)
{
    int length = (int)strcspn(definition, "=");
    const char *value = definition[length] ? decimal_of(driver, definition + length + 1) : "1";
    if (!length || !value)
        return driver_usage_error(driver, "-D %s: write -D NAME or -D NAME=NUMBER", definition);
    return add_option(driver, ARGUMENT_DEFINE,
                      arena_printf(driver->arena, "%.*s=%s", length, definition, value));
}

static int take_value(Driver *driver, const char *word, Words *rest)
{
    if (word[2] || rest->next == rest->end)
        return driver_usage_error(driver, "lyxass's -%c takes its value as the next word", word[1]);
    const char *value = *rest->next++;
    if (word[1] == 'D')
        return define(driver, value);
    if (word[1] == 'o') {
        driver->options.output = value;
        return STATUS_OK;
    }
    const char *address = decimal_of(driver, value);
    return address ? add_option(driver, ARGUMENT_ORIGIN, address)
                   : driver_usage_error(driver, "-x %s: that is not an address", value);
}

static int drop_header(Driver *driver)
{
    AsmOptions *options = &driver->assembler;
    AsmArgument *first = options->arguments.at;
    if (options->arguments.count && first->kind == ARGUMENT_HEADER)
        memmove(first, first + 1, --options->arguments.count * sizeof *first);
    return STATUS_OK;
}

static int set_target(Driver *driver, const char *word)
{
    if ((word[2] | ' ') == 'g' || (word[2] | ' ') == 'd')
        return add_option(driver, ARGUMENT_PROCESSOR, (word[2] | ' ') == 'g' ? "tom" : "jerry");
    return driver_usage_error(driver, "%s: jagas assembles for the Jaguar only, with -tg or -tD",
                              word);
}

static int add_source(Driver *driver, const char *path)
{
    if (driver->options.input)
        return driver_usage_error(driver, "lyxass takes one source, and '%s' is a second", path);
    bool is_piped = strcmp(path, "-") == 0;
    driver->options.input = is_piped ? STDIN_NAME : path;
    driver->options.stem = is_piped ? "noname" : without_extension(driver->arena, path);
    return arguments_add(driver, ARGUMENT_SOURCE, driver->options.input);
}

int lyxass_arguments_parse(Driver *driver, const char *word, Words *rest)
{
    if (word[0] != '-' || !word[1])
        return add_source(driver, word);
    if (strchr("Dox", word[1]))
        return take_value(driver, word, rest);
    if (word[1] == 't')
        return set_target(driver, word);
    if (strcmp(word, "-d") == 0)
        return drop_header(driver);
    if (strcmp(word, "-nc") == 0)
        return add_option(driver, ARGUMENT_NO_BLOCK_COMMENTS, "");
    if (strcmp(word, "-r") == 0)
        return add_option(driver, ARGUMENT_PRINT_EQUATES, "");
    if (strcmp(word, "-s") == 0 || strcmp(word, "-sh") == 0) {
        driver->options.equates = true;
        return add_option(driver, ARGUMENT_EQUATES, word + 2);
    }
    if (word[2] || !strchr("wvh", word[1]))
        return driver_usage_error(driver, "lyxass has no option %s", word);
    driver->assembler.quiet &= word[1] != 'w';
    driver->options.verbose |= word[1] == 'v';
    driver->options.help |= word[1] == 'h';
    return STATUS_OK;
}
