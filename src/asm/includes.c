#include "asm/includes.h"

#include <errno.h>
#include <string.h>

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
        VEC_PUSH(as->arena, as->include_folders, arena_string(as->arena, folders, length));
        folders += length;
    }
}

bool includes_add_option(Assembler *as, const char *folders)
{
    if (!as->has_include_option)
        as->include_folders.count = as->found_files.count = 0;
    as->has_include_option = true;
    uint32_t first = as->include_folders.count;
    includes_add_default(as, folders);
    for (uint32_t i = first; i < as->include_folders.count; i++)
        if (!as->files->memory_only && system_path_kind(as->include_folders.at[i]) != PATH_FOLDER)
            return report_fatal(as, 1, "missing-file", "the include folder '%s' does not exist",
                                as->include_folders.at[i]);
    return true;
}

/* Keeps in `cause` a failure that says more than that there is no such file. */
static const SourceFile *search(Assembler *as, const char *name, bool loosely, int *cause)
{
    for (uint32_t i = 0; i <= as->include_folders.count; i++) {
        const char *folder = i ? as->include_folders.at[i - 1] : "";
        const SourceFile *file = loosely
                                     ? files_read_loosely(as->files, folder, name)
                                     : files_read(as->files, files_join(as->arena, folder, name));
        if (file)
            return file;
        if (errno != ENOENT && errno != ENOTDIR)
            *cause = errno;
    }
    return NULL;
}

/* Whatever rmac would find comes first. Only then is the name read as MS-DOS would read it, where a
 * backslash is no escape. */
static const SourceFile *look_up(Assembler *as, const Token *token)
{
    const char *text = as->parser.line + token->start, *name, *written;
    if (token->kind == TOKEN_STRING) {
        Bytes decoded = {0};
        token_decode_string(as->arena, &decoded, as->parser.line, token);
        VEC_PUSH(as->arena, decoded, 0);
        name = (const char *)decoded.at;
        written = arena_string(as->arena, text + 1, token->length - 2);
    } else {
        name = written = files_with_extension(as->arena, token->name->text, ".s");
    }
    int cause = ENOENT;
    const SourceFile *file = *name ? search(as, name, false, &cause) : NULL;
    if (!file)
        file = search(as, written, true, &cause);
    if (!file)
        report_error(as, token_column(token), "missing-file", "cannot read '%s': %s", written,
                     strerror(cause));
    return file;
}

const SourceFile *includes_find(Assembler *as, const Token *token)
{
    const Name *spelling = names_intern(&as->names, as->parser.line + token->start, token->length);
    as->reader.work += as->found_files.count / LINE_COST;
    VEC_EACH(const FoundFile, found, as->found_files)
        if (found->spelling == spelling)
            return found->file;
    if (!report_within_limit(as, as->found_files.count, MAX_NAMED_FILES, "files"))
        return NULL;
    const SourceFile *file = look_up(as, token);
    if (file)
        VEC_PUSH(as->arena, as->found_files, (FoundFile){spelling, file});
    return file;
}
