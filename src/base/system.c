#ifndef _WIN32
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): POSIX asks for it */
#define _DARWIN_C_SOURCE  /* NOLINT(bugprone-reserved-identifier): for struct winsize */
#endif

#include "base/system.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <sys/ioctl.h>
#endif

static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_equal_folded(const char *a, const char *b)
{
    while (*a && fold(*a) == fold(*b))
        a++, b++;
    return fold(*a) == fold(*b);
}

PathKind system_path_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return PATH_MISSING;
    return S_ISREG(status.st_mode)   ? PATH_FILE
           : S_ISDIR(status.st_mode) ? PATH_FOLDER
                                     : PATH_DEVICE;
}

bool system_may_write(const char *path)
{
    return access(path, W_OK) == 0;
}

/* The caller frees it. */
static char *resolve(const char *path)
{
#ifdef _WIN32
    return system_path_kind(path) == PATH_MISSING ? NULL : _fullpath(NULL, path, 0);
#else
    return realpath(path, NULL);
#endif
}

bool system_same_file(const char *a, const char *b)
{
#ifdef _WIN32 /* its stat has no inode numbers */
    char *first = resolve(a), *second = resolve(b);
    bool same = first && second && text_equal_folded(first, second);
    free(first);
    free(second);
    return same;
#else
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
#endif
}

const char *system_real_path(Arena *arena, const char *path)
{
    char *resolved = resolve(path);
    if (!resolved)
        return path;
    const char *copy = arena_string(arena, resolved, strlen(resolved));
    free(resolved);
    return copy;
}

const char *system_find_entry(Arena *arena, const char *folder, const char *name)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return NULL;
    const char *best = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_equal_folded(entry->d_name, name) && (!best || strcmp(entry->d_name, best) < 0))
            best = arena_string(arena, entry->d_name, strlen(entry->d_name));
    closedir(listing);
    return best;
}

FILE *system_create(const char *path)
{
#ifdef _WIN32 /* its older C library lacks the mode "x" */
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_BINARY, S_IREAD | S_IWRITE);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
#else
    return fopen(path, "wbx");
#endif
}

bool system_replace(const char *from, const char *to)
{
#ifdef _WIN32
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) != 0;
#else
    return rename(from, to) == 0;
#endif
}

bool system_is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) != 0;
}

unsigned system_terminal_columns(FILE *stream)
{
#ifdef _WIN32
    CONSOLE_SCREEN_BUFFER_INFO console;
    HANDLE handle = (HANDLE)_get_osfhandle(fileno(stream));
    return GetConsoleScreenBufferInfo(handle, &console)
               ? (unsigned)(console.srWindow.Right - console.srWindow.Left + 1)
               : 0;
#else
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
#endif
}
