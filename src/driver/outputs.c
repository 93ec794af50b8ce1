/* Each file is written under a temporary name beside its own, and all are renamed at the end.
 * While a temporary file exists, interrupts wait and nothing is allocated, so none is left behind.
 */
#include "driver/outputs.h"

#include <errno.h>
#include <string.h>

#include "base/system.h"

enum { MAX_TEMPORARY_NAMES = 100, SUFFIX_SIZE = sizeof ".tmp99" };

typedef struct Output {
    const PendingFile *file;
    bool in_place;    /* a device or an open descriptor, which cannot be replaced */
    const char *path; /* else: with links followed, so that a link stays one */
    char *temporary;  /* room for the path and a suffix */
    int suffix;       /* of the temporary file, or -1 while there is none */
} Output;

static bool refuse(Driver *driver, const Output *output, const char *cause)
{
    diag_report(driver->diagnostics, SEVERITY_ERROR, "output", NULL, "cannot write '%s': %s",
                output->file->path, cause);
    return false;
}

/* A source counts even if the run stopped before it. */
static bool is_input(const Driver *driver, const FileStatus *status)
{
    const Files *files = driver->files;
    VEC_EACH(const SourceFile *const, file, files->list)
        if ((*file)->on_disk ? system_names_file((*file)->path, status)
                             : files->input && system_is_open_on(files->input, status))
            return true;
    VEC_EACH(const OpenFile, file, files->streams)
        if (system_is_open_on(file->stream, status))
            return true;
    VEC_EACH(const AsmArgument, argument, driver->assembler.arguments)
        if (argument->kind == ARGUMENT_SOURCE && system_names_file(argument->text, status))
            return true;
    return driver->options.input && system_names_file(driver->options.input, status);
}

static bool plan(Driver *driver, Output *output)
{
    const char *path = output->file->path;
    FileStatus status = system_status(path);
    if (status.kind == PATH_FOLDER)
        return refuse(driver, output, "it is a folder");
    if (status.kind == PATH_FILE && is_input(driver, &status))
        return refuse(driver, output, "it is one of the inputs");
    if (status.kind == PATH_FILE && !system_may_write(path)) /* a rename would not ask */
        return refuse(driver, output, strerror(errno));
    output->path = system_follow_links(driver->arena, path);
    if (!output->path)
        return refuse(driver, output, strerror(errno));
    output->in_place = status.kind == PATH_DEVICE || system_is_descriptor(output->path);
    output->temporary = arena_alloc(driver->arena, strlen(output->path) + SUFFIX_SIZE);
    return true;
}

static bool write_bytes(FILE *stream, const PendingFile *file)
{
    return !file->size || fwrite(file->bytes, 1, file->size, stream) == file->size;
}

static bool write_and_close(FILE *stream, const PendingFile *file)
{
    if (!stream)
        return false;
    setvbuf(stream, NULL, _IONBF, 0);
    bool written = write_bytes(stream, file);
    int cause = errno;
    if (fclose(stream) != 0)
        return false;
    errno = cause;
    return written;
}

/* The run's own streams are written at their own position, so that >> appends. */
static bool write_in_place(const Driver *driver, const PendingFile *file)
{
    FileStatus status = system_status(file->path);
    FILE *const streams[] = {driver->out, driver->err};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i] && system_is_open_on(streams[i], &status))
            return write_bytes(streams[i], file) && fflush(streams[i]) == 0;
    return write_and_close(fopen(file->path, status.kind == PATH_FILE ? "ab" : "wb"), file);
}

static const char *temporary_name(const Output *output, int suffix)
{
    snprintf(output->temporary, strlen(output->path) + SUFFIX_SIZE, "%s.tmp%d", output->path,
             suffix);
    return output->temporary;
}

/* Two paths of a file that does not exist yet are known as one by their temporary files. */
static bool is_taken(const Output *outputs, uint32_t index, const char *temporary)
{
    FileStatus status = system_status(temporary);
    for (uint32_t i = 0; i < index; i++)
        if (outputs[i].suffix >= 0 && system_names_file(outputs[i].temporary, &status))
            return true;
    return false;
}

/* Returns NULL, or why it failed. */
static const char *stage(Output *outputs, uint32_t index, bool with_bytes)
{
    Output *output = &outputs[index];
    for (int suffix = 0; suffix < MAX_TEMPORARY_NAMES; suffix++) {
        FILE *stream = system_create(temporary_name(output, suffix), output->path);
        if (stream) {
            output->suffix = suffix;
            const PendingFile *file = with_bytes ? output->file : &(PendingFile){0};
            return write_and_close(stream, file) ? NULL : strerror(errno);
        }
        if (errno != EEXIST)
            return strerror(errno);
        if (is_taken(outputs, index, output->temporary))
            return "two outputs have that name";
    }
    return strerror(EEXIST);
}

/* A rehearsal finds out whether the files can be made, and changes none. */
static bool replace_files(Driver *driver, Output *outputs, uint32_t count, bool rehearsal)
{
    const char *cause = NULL;
    const Output *blamed = NULL;
    HeldSignals held = system_hold_signals();
    for (uint32_t i = 0; i < count && !cause; i++)
        if (!outputs[i].in_place && (cause = stage(outputs, i, !rehearsal)))
            blamed = &outputs[i];
    for (Output *output = outputs; output < outputs + count; output++) {
        if (output->suffix < 0)
            continue;
        if (!cause && !rehearsal && !system_replace(output->temporary, output->path)) {
            cause = strerror(errno);
            blamed = output;
        }
        if (cause || rehearsal)
            remove(output->temporary);
        output->suffix = -1;
    }
    system_release_signals(held);
    return !cause || refuse(driver, blamed, cause);
}

/* A device may block for ever, so it is written while interrupts are allowed: before the files, but
 * only once they are known to be possible. */
static bool write_to_disk(Driver *driver, Output *outputs, uint32_t count)
{
    bool has_device = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!plan(driver, &outputs[i]))
            return false;
        has_device |= outputs[i].in_place;
    }
    if (has_device && !replace_files(driver, outputs, count, true))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (outputs[i].in_place && !write_in_place(driver, outputs[i].file))
            return refuse(driver, &outputs[i], strerror(errno));
    return replace_files(driver, outputs, count, false);
}

bool outputs_commit(Driver *driver)
{
    uint32_t count = driver->pending.count;
    Output *outputs = ARENA_NEW(driver->arena, Output, count);
    for (uint32_t i = 0; i < count; i++)
        outputs[i] = (Output){.file = &driver->pending.at[i], .suffix = -1};
    if (!driver->host.write)
        return write_to_disk(driver, outputs, count);
    for (uint32_t i = 0; i < count; i++) {
        const PendingFile *file = outputs[i].file;
        if (!driver->host.write(driver->host.context, file->path, file->bytes, file->size))
            return refuse(driver, &outputs[i], strerror(errno));
    }
    return true;
}
