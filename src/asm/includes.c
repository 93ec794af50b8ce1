#include "asm/includes.h"

#include <errno.h>
#include <string.h>

#include "asm/keep.h"
#include "asm/report.h"
#include "base/system.h"

enum { MAX_NAMED_FILES = 10000 };

typedef struct FoundFile {
    const Name *spelling;
    const SourceFile *file;
} FoundFile;

void includes_add_default(Assembler *as, const char *folders)
{
    while (*(folders += strspn(folders, PATH_LIST_SEPARATORS))) {
        size_t length = strcspn(folders, PATH_LIST_SEPARATORS);
        VEC_PUSH(as->arena, as->includes.folders, arena_string(as->arena, folders, length));
        folders += length;
    }
}

bool includes_add_option(Assembler *as, const char *folders)
{
    if (!as->given[ARGUMENT_INCLUDE])
        as->includes.folders.count = as->includes.found.count = 0;
    uint32_t first = as->includes.folders.count;
    includes_add_default(as, folders);
    for (uint32_t i = first; i < as->includes.folders.count; i++)
        if (!as->result->files->memory_only &&
            system_path_kind(as->includes.folders.at[i]) != PATH_FOLDER)
            return report_fatal(as, 1, "missing-file", "the include folder '%s' does not exist",
                                as->includes.folders.at[i]);
    return true;
}

/* Keeps in `cause` a failure that says more than that there is no such file. */
static const SourceFile *search(Assembler *as, const char *name, bool loosely, int *cause)
{
    uint32_t count = as->includes.folders.count;
    for (uint32_t i = 0; i <= count; i++) {
        uint32_t place = as->dialect->folders_come_first ? (i + 1) % (count + 1) : i;
        const char *folder = place ? as->includes.folders.at[place - 1] : "";
        const SourceFile *file =
            loosely ? files_read_loosely(as->result->files, folder, name)
                    : files_read(as->result->files, files_join(as->arena, folder, name));
        if (file)
            return file;
        if (errno != ENOENT && errno != ENOTDIR)
            *cause = errno;
    }
    return NULL;
}

/* Whatever rmac would find comes first. Only then is the name read as MS-DOS would read it, where a
 * backslash is no escape. */
static const SourceFile *look_up(Assembler *as, const char *name, const char *written,
                                 uint32_t column)
{
    int cause = ENOENT;
    const SourceFile *file = *name ? search(as, name, false, &cause) : NULL;
    if (!file)
        file = search(as, written, true, &cause);
    if (!file)
        report_error(as, column, "missing-file", "cannot read '%s': %s", written, strerror(cause));
    return file;
}

const SourceFile *includes_find_path(Assembler *as, const char *path, const char *written,
                                     uint32_t column)
{
    const Name *spelling = names_intern(&as->names, written, strlen(written));
    const SourceFile *file = NULL;
    asm_charge(as, as->includes.found.count / LINE_COST);
    VEC_EACH(const FoundFile, found, as->includes.found)
        if (found->spelling == spelling)
            file = found->file;
    if (!file && report_within_limit(as, as->includes.found.count, MAX_NAMED_FILES, "files") &&
        (file = look_up(as, path, written, column)))
        VEC_PUSH(as->arena, as->includes.found, (FoundFile){spelling, file});
    if (file)
        keep_path(as, file);
    return file;
}

const SourceFile *includes_find(Assembler *as, const Token *token)
{
    const char *path, *written;
    asm_charge(as, 4 * token->length);
    if (token->kind == TOKEN_STRING) {
        as->text.count = 0;
        token_decode_string(as->arena, &as->text, as->parser.line, token);
        VEC_PUSH(as->arena, as->text, 0);
        path = (const char *)as->text.at;
        written = arena_string(as->arena, as->parser.line + token->start + 1, token->length - 2);
    } else {
        path = written = files_with_extension(as->arena, token->name->text, ".s");
    }
    return includes_find_path(as, path, written, token_column(token));
}
