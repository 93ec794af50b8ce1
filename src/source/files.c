#include "source/files.h"

#include <errno.h>
#include <string.h>

#include "base/system.h"

enum { FIRST_READ_BYTES = 8192 };

static const SourceFile *remember(Files *files, const char *path, SourceFile contents)
{
    contents.path = arena_string(files->arena, path, strlen(path));
    const SourceFile *file = arena_copy(files->arena, &contents, sizeof contents);
    VEC_PUSH(files->arena, files->list, file);
    return file;
}

static SourceFile copy_of(Files *files, const char *bytes, size_t size, bool on_disk)
{
    return (SourceFile){
        .bytes = arena_string(files->arena, bytes, size), .size = size, .on_disk = on_disk};
}

const SourceFile *files_add(Files *files, const char *path, const char *bytes, size_t size)
{
    return remember(files, path, copy_of(files, bytes, size, false));
}

/* Returns 0 or an errno. Want of memory is one, since a jump would leave the stream open. */
static int read_stream(Arena *arena, FILE *stream, SourceFile *contents)
{
    FileStatus status = system_stream_status(stream);
    uint64_t room = (status.kind == PATH_FILE ? status.size : FIRST_READ_BYTES) + 1;
    for (; room <= MAX_FILE_BYTES + 1;
         room = room > MAX_FILE_BYTES / 2 ? MAX_FILE_BYTES + 1 : 2 * room) {
        char *bytes = arena_try_alloc(arena, (size_t)room);
        if (!bytes)
            return ENOMEM;
        if (contents->size)
            memcpy(bytes, contents->bytes, contents->size);
        contents->bytes = bytes;
        contents->size += fread(bytes + contents->size, 1, (size_t)room - contents->size, stream);
        if (contents->size < room)
            return ferror(stream) ? errno : 0;
        if (contents->size > MAX_FILE_BYTES)
            break;
    }
    return EFBIG;
}

static int read_path(Files *files, const char *path, SourceFile *contents)
{
    if (files->input && strcmp(path, STDIN_NAME) == 0)
        return read_stream(files->arena, files->input, contents);
    size_t size = 0;
    const char *bytes = files->overlay ? files->overlay(files->context, path, &size) : NULL;
    if (bytes && size > MAX_FILE_BYTES)
        return EFBIG;
    if (bytes) {
        *contents = copy_of(files, bytes, size, true);
        return 0;
    }
    if (files->memory_only)
        return ENOENT;
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return errno;
    setvbuf(stream, NULL, _IONBF, 0);
    contents->on_disk = true;
    int cause = read_stream(files->arena, stream, contents);
    fclose(stream);
    return cause;
}

const SourceFile *files_read(Files *files, const char *path)
{
    for (uint32_t i = files->list.count; i--;)
        if (strcmp(files->list.at[i]->path, path) == 0)
            return files->list.at[i];
    SourceFile contents = {0};
    int cause = read_path(files, path, &contents);
    errno = cause;
    return cause ? NULL : remember(files, path, contents);
}

static FILE *open_stream(const Files *files, const char *path)
{
    size_t size = 0;
    const char *bytes = files->overlay ? files->overlay(files->context, path, &size) : NULL;
    errno = ENOENT;
    if (!bytes)
        return files->memory_only ? NULL : fopen(path, "rb");
    FILE *copy = tmpfile();
    if (copy && (fwrite(bytes, 1, size, copy) != size || fseek(copy, 0, SEEK_SET) != 0)) {
        fclose(copy);
        return NULL;
    }
    return copy;
}

FILE *files_open(Files *files, const char *path)
{
    OpenFile file = {.path = arena_string(files->arena, path, strlen(path))};
    VEC_RESERVE(files->arena, files->streams, files->streams.count + 1);
    if ((file.stream = open_stream(files, path)))
        files->streams.at[files->streams.count++] = file;
    return file.stream;
}

void files_close(Files *files)
{
    while (files->streams.count)
        fclose(files->streams.at[--files->streams.count].stream);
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
    while (*(name += strspn(name, separators))) {
        size_t length = strcspn(name, separators);
        const char *part = arena_string(arena, name, length), *found = NULL;
        if (!files->memory_only && system_path_kind(files_join(arena, path, part)) == PATH_MISSING)
            found = system_find_entry(arena, *path ? path : ".", part);
        path = files_join(arena, path, found ? found : part);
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

bool files_look_like_source(const char *path)
{
    const char *dot = strrchr(files_base_name(path), '.');
    return dot && text_find_folded(dot + 1, "s asm gas das inc i equ mac h js reg var") >= 0;
}
