/* --binary and --disassemble. */
#include <assert.h>
#include <errno.h>
#include <string.h>

#include "binary/disassemble.h"
#include "driver/binary.h"
#include "driver/commands.h"

typedef struct BinaryInput {
    BlobRequest request;
    VEC(uint32_t) entries;
    const SourceFile *file; /* once it is read */
    Blob blob;
} BinaryInput;

const char *binary_parse(Driver *driver, const char *value)
{
    driver->binary = ARENA_NEW(driver->arena, BinaryInput, 1);
    BlobRequest *request = &driver->binary->request;
    uint32_t *const numbers[] = {&request->address, &request->offset, &request->length};
    bool given[COUNT_OF(numbers)] = {false};
    for (size_t i = 0; value; i++) {
        const char *number = split_at(driver->arena, &value, ',');
        if (i == COUNT_OF(numbers) ||
            ((given[i] = *number != 0) &&
             !driver_parse_number(number, i ? UINT32_MAX : ADDRESS_MASK, numbers[i])))
            return "expected ADDRESS[,OFFSET[,LENGTH]], in decimal, $hex or 0xhex, with an address "
                   "up to $FFFFFF";
    }
    request->has_address = given[0];
    request->has_length = given[2];
    return request->address % 2 ? "code runs at an even address" : NULL;
}

/* An entry is an address, or the label that the disassembly gives it. */
static bool parse_entry(Driver *driver, const char *text, uint32_t *address)
{
    if (*text == 'L' || *text == 'D')
        text = arena_printf(driver->arena, "$%s", text + 1);
    return driver_parse_number(text, ADDRESS_MASK, address) && *address % 2 == 0;
}

const char *binary_prepare(Driver *driver)
{
    BinaryInput *binary = driver->binary;
    unsigned sources = 0;
    VEC_EACH(const AsmArgument, argument, driver->assembler.arguments) {
        sources += argument->kind == ARGUMENT_SOURCE;
        if (argument->kind == ARGUMENT_PROCESSOR)
            binary->request.chip = strcmp(argument->text, "jerry") == 0 ? CHIP_DSP : CHIP_GPU;
    }
    if (sources > 1)
        return "--binary takes one file";
    if (driver->opt.level > 1 || driver->opt.prefer_size || driver->opt.max_size)
        return "a binary does not say which of its addresses others rely on, so it takes only "
               "--opt=1; for more, optimize what --disassemble prints";
    VEC_EACH(const char *const, entry, driver->options.run.entries) {
        uint32_t address = 0;
        if (parse_entry(driver, *entry, &address))
            VEC_PUSH(driver->arena, binary->entries, address);
        else if (strcmp(*entry, "start") != 0)
            return arena_printf(driver->arena, "--entry: '%s' is not an even address", *entry);
    }
    return NULL;
}

static const BlobWord *find_code(Driver *driver, const Blob *blob)
{
    return traverse(driver->arena, blob, driver->binary->entries.at, driver->binary->entries.count);
}

/* Says that the reports leave out what looks like code but is never reached. */
static void note_unreached(Driver *driver, const char *path, const Blob *blob,
                           const BlobWord *words)
{
    uint32_t count = 0, first = 0;
    for (uint32_t word = 0; word < blob->size / 2; word++)
        if (words[word].resembles_code && !count++)
            first = blob->address + 2 * word;
    if (count)
        diag_report(driver->diagnostics, SEVERITY_NOTE, "unreached-code", NULL,
                    "what reads as code in '%s' is taken as data in %u place%s, as no path leads "
                    "there; if it runs, give --entry=0x%X%s",
                    path, count, count == 1 ? "" : "s", first,
                    count == 1 ? "" : " and the others that --disassemble shows");
}

static const char *find_blob(Driver *driver, const SourceFile *file, Blob *blob)
{
    const BinaryInput *binary = driver->binary;
    const char *fault =
        blob_find(driver->arena, (const uint8_t *)file->bytes, file->size, &binary->request, blob);
    VEC_EACH(const uint32_t, entry, binary->entries)
        if (!fault && !blob_holds(blob, *entry + 1))
            fault = arena_printf(driver->arena, "the entry $%X is not in its code, $%X to $%X",
                                 *entry, blob->address, blob->address + blob->size - 1);
    return fault;
}

static const Assembly *assemble_text(Driver *driver, const char *path, Bytes text)
{
    const char *name = arena_printf(driver->arena, "%s.s", path);
    files_add(driver->files, name, (const char *)text.at, text.count);
    AsmOptions plain = {.format = FORMAT_RAW,
                        .listing = driver->assembler.listing,
                        .unpaged_listing = driver->assembler.unpaged_listing,
                        .page_length = driver->assembler.page_length,
                        .date = driver->assembler.date,
                        .time = driver->assembler.time,
                        .assumptions = driver->assembler.assumptions,
                        .lint_follows = driver->assembler.lint_follows,
                        .record_program = true};
    VEC_PUSH(driver->arena, plain.arguments, (AsmArgument){ARGUMENT_NO_SLOT_NOP, ""});
    VEC_PUSH(driver->arena, plain.arguments, (AsmArgument){ARGUMENT_SOURCE, name});
    return assemble(driver->arena, &plain, driver->files, driver->diagnostics);
}

const Assembly *binary_assemble(Driver *driver, const char *path)
{
    BinaryInput *binary = driver->binary;
    Blob blob = {0};
    const SourceFile *file = files_read(driver->files, path);
    const char *fault = file ? find_blob(driver, file, &blob) : strerror(errno);
    if (fault) {
        diag_report(driver->diagnostics, SEVERITY_ERROR, file ? "bad-binary" : "missing-file", NULL,
                    "cannot read '%s': %s", path, fault);
        const Assembly *empty = assemble_text(driver, path, (Bytes){0});
        Assembly *failed = arena_copy(driver->arena, empty, sizeof *empty);
        failed->failed = true;
        return failed;
    }
    if (!binary->file) {
        binary->file = file;
        binary->blob = blob;
    }
    const BlobWord *words = find_code(driver, &blob);
    if (!driver->options.disassemble)
        note_unreached(driver, path, &blob, words);
    const Assembly *assembly = assemble_text(
        driver, path,
        disassemble(driver->arena, &blob, words,
                    driver->opt.level ? DISASSEMBLY_FOR_OPTIMIZER : DISASSEMBLY_FOR_REPORTS));
    const ObjectSection *text = &assembly->object.sections[SECTION_TEXT];
    assert(assembly->failed ||
           (text->size == blob.size && memcmp(text->bytes, blob.bytes, blob.size) == 0));
    return assembly;
}

static const uint8_t *code_of(const BinaryInput *binary, const Assembly *assembly)
{
    const ObjectSection *text = &assembly->object.sections[SECTION_TEXT];
    assert(text->size == binary->blob.size); /* level 1 keeps the layout */
    return text->bytes;
}

Bytes binary_output(Driver *driver, const Assembly *result)
{
    const BinaryInput *binary = driver->binary;
    Bytes output = {0};
    bytes_append(driver->arena, &output, binary->file->bytes, binary->file->size);
    memcpy(output.at + binary->blob.offset, code_of(binary, result), binary->blob.size);
    return output;
}

int command_disassemble(Driver *driver)
{
    Blob blob = driver->binary->blob;
    blob.bytes = code_of(driver->binary, driver_result(driver));
    Bytes source = disassemble(driver->arena, &blob, find_code(driver, &blob), DISASSEMBLY_PLAIN);
    fwrite(source.at, 1, source.count, driver->out);
    return STATUS_OK;
}
