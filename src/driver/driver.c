/* What the driver offers to commands. */
#include <stdlib.h>
#include <string.h>

#include "driver/binary.h"
#include "spell/lines.h"

int driver_usage_error(Driver *driver, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(driver->arena, format, arguments);
    va_end(arguments);
    diag_report(driver->diagnostics, SEVERITY_ERROR, "usage", NULL, "%s", message);
    return STATUS_BAD_USAGE;
}

const char *driver_environment(const Driver *driver, const char *name)
{
    return driver->host.environment ? driver->host.environment(driver->host.context, name) : NULL;
}

bool driver_parse_number(const char *text, uint32_t limit, uint32_t *number)
{
    size_t prefix = text[0] == '$' ? 1 : text[0] == '0' && (text[1] | ' ') == 'x' ? 2 : 0;
    const char *digits = text + prefix;
    if (!*digits || digits[strspn(digits, prefix ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    unsigned long long value = strtoull(digits, NULL, prefix ? 16 : 10);
    if (value <= limit)
        *number = (uint32_t)value;
    return value <= limit;
}

const char *split_at(Arena *arena, const char **text, char separator)
{
    const char *start = *text, *end = strchr(start, separator);
    *text = end ? end + 1 : NULL;
    return end ? arena_string(arena, start, (size_t)(end - start)) : start;
}

static const Program *reassemble(void *context, const Plan *plan)
{
    Driver *driver = context;
    driver->planned = assemble_plan(driver->arena, driver->source, plan);
    return driver->planned ? driver->planned->program : NULL;
}

const Optimized *driver_optimized(Driver *driver)
{
    if (driver->optimized)
        return driver->optimized;
    OptOptions options = driver->opt;
    options.level = driver_level(driver);
    options.bus = driver->bus;
    Optimized result =
        optimize(driver->arena, driver->source->program, &options, reassemble, driver);
    return driver->optimized = arena_copy(driver->arena, &result, sizeof result);
}

const Assembly *driver_result(Driver *driver)
{
    bool changed = driver->opt.level && driver->optimized && driver->optimized->plan;
    return changed ? driver->planned : driver->source;
}

const Plan *driver_plan(Driver *driver)
{
    return driver->opt.level ? driver_optimized(driver)->plan : NULL;
}

const Program *driver_spelled(Driver *driver)
{
    return spell_program(driver->arena, driver_result(driver)->program, driver_plan(driver));
}

/* The other file takes the place of the last source, since options reach only later sources. */
const Assembly *driver_assemble_other(Driver *driver, const char *path)
{
    if (driver->binary && !files_look_like_source(path)) {
        const Assembly *assembly = binary_assemble(driver, path);
        return assembly->failed ? NULL : assembly;
    }
    AsmOptions options = driver->assembler;
    options.arguments.count = options.arguments.capacity = 0;
    options.record_program = true;
    options.listing = false;
    uint32_t end = driver->assembler.arguments.count;
    while (end && driver->assembler.arguments.at[end - 1].kind != ARGUMENT_SOURCE)
        end--;
    for (uint32_t i = 0; i < end; i++)
        if (driver->assembler.arguments.at[i].kind != ARGUMENT_SOURCE)
            VEC_PUSH(driver->arena, options.arguments, driver->assembler.arguments.at[i]);
    VEC_PUSH(driver->arena, options.arguments, (AsmArgument){ARGUMENT_SOURCE, path});
    const Assembly *assembly =
        assemble(driver->arena, &options, driver->files, driver->diagnostics);
    return assembly->failed ? NULL : assembly;
}

void driver_write_file(Driver *driver, const char *path, const void *bytes, size_t size)
{
    VEC_PUSH(driver->arena, driver->pending, (PendingFile){path, bytes, size});
}

void driver_write_page(Driver *driver, Bytes page)
{
    driver_write_file(driver, driver->options.html, page.at, page.count);
}
