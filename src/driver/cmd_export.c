/* --emit-source and --graph: the code as other tools read it. */
#include "driver/commands.h"
#include "emit/emit.h"
#include "graph/dot.h"

int command_emit_source(Driver *driver)
{
    Emitted emitted = emit_source(driver->arena, driver->source, driver_plan(driver),
                                  driver_result(driver), NULL);
    if (!emitted.sound) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, "emit-source", emitted.fault,
                    "found no way to write %s as source that assembles to the same bytes; --opt=1 "
                    "or '; jagas: off' changes less",
                    emitted.fault ? "this instruction" : "the optimized program");
        return STATUS_BAD_INPUT;
    }
    driver_write_file(driver, driver->options.emit_source, emitted.text.at, emitted.text.count);
    return STATUS_OK;
}

int command_graph(Driver *driver)
{
    const char *label = *driver->options.graph ? driver->options.graph : NULL;
    const Cycles *source = cycles_of_program(driver->arena, driver->source->program, driver->bus);
    const Cycles *cycles =
        cycles_of_optimized(driver->arena, driver_result(driver)->program, source);
    if (dot_print(driver->arena, driver->out, cycles, driver_spelled(driver), label))
        return STATUS_OK;
    return driver_usage_error(driver, "--graph: no GPU or DSP code has the label '%s'", label);
}
