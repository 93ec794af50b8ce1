#include "source/files.h"

#include <errno.h>
#include <string.h>

#include "base/bytes.h"
#include "base/system.h"

enum { FIRST_READ_BYTES = 8192 };

static const SourceFile *remember(Files *files, const char *path, SourceFile contents)
{
    contents.path = arena_string(files->arena, path, strlen(path));
    const SourceFile *file = arena_copy(files->arena, &contents, sizeof contents);
    VEC_PUSH(files->arena, files->list, file);
    return file;
}

const SourceFile *files_add(Files *files, const char *path, const char *bytes, size_t size)
{
    SourceFile contents = {.bytes = arena_string(files->arena, bytes, size), .size = size};
    return remember(files, path, contents);
}

/* A guess only: a pipe has no size, and a folder claims any. */
static uint32_t expected_size(FILE *stream)
{
    if (fseek(stream, 0, SEEK_END) != 0)
        return FIRST_READ_BYTES;
    long size = ftell(stream);
    rewind(stream);
    return size > 0 && size <= MAX_FILE_BYTES ? (uint32_t)size : FIRST_READ_BYTES;
}

static const SourceFile *read_stream(Files *files, const char *path, FILE *stream, bool on_disk)
{
    Bytes bytes = {0};
    uint32_t wanted = (on_disk ? expected_size(stream) : FIRST_READ_BYTES) + 1;
    do {
        VEC_RESERVE(files->arena, bytes, wanted);
        bytes.count +=
            (uint32_t)fread(bytes.at + bytes.count, 1, bytes.capacity - bytes.count, stream);
        wanted = bytes.capacity + 1;
    } while (bytes.count == bytes.capacity && bytes.count <= MAX_FILE_BYTES);
    if (ferror(stream))
        return NULL;
    if (bytes.count > MAX_FILE_BYTES) {
        errno = EFBIG;
        return NULL;
    }
    SourceFile contents = {.bytes = (char *)bytes.at, .size = bytes.count, .on_disk = on_disk};
    return remember(files, path, contents);
}

const SourceFile *files_read(Files *files, const char *path)
{
    for (uint32_t i = files->list.count; i--;)
        if (strcmp(files->list.at[i]->path, path) == 0)
            return files->list.at[i];
    if (files->input && strcmp(path, STDIN_NAME) == 0)
        return read_stream(files, path, files->input, false);

    errno = ENOENT;
    FILE *stream = files->memory_only ? NULL : fopen(path, "rb");
    if (!stream)
        return NULL;
    const SourceFile *file = read_stream(files, path, stream, true);
    int cause = errno;
    fclose(stream);
    errno = cause;
    return file;
}

const char *files_join(Arena *arena, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    bool separate = length && !strchr(FOLDER_SEPARATORS, folder[length - 1]);
    return arena_printf(arena, "%s%s%s", folder, separate ? "/" : "", name);
}

const SourceFile *files_read_loosely(Files *files, const char *folder, const char *name)
{
    static const char separators[] = "/\\";
    Arena *arena = files->arena;
    const char *path = !*folder && *name == '/' ? "/" : folder;
    while (!files->memory_only && *(name += strspn(name, separators))) {
        size_t length = strcspn(name, separators);
        const char *part = arena_string(arena, name, length);
        if (system_path_kind(files_join(arena, path, part)) == PATH_MISSING)
            part = system_find_entry(arena, *path ? path : ".", part);
        if (!part)
            break;
        path = files_join(arena, path, part);
        name += length;
        if (!*name)
            return files_read(files, path);
    }
    errno = ENOENT;
    return NULL;
}

const char *files_base_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (strchr(FOLDER_SEPARATORS, *at))
            path = at + 1;
    return path;
}

const char *files_with_extension(Arena *arena, const char *path, const char *extension)
{
    return strchr(files_base_name(path), '.') ? path : arena_printf(arena, "%s%s", path, extension);
}
