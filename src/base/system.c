#ifndef _WIN32
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): POSIX asks for it */
#define _DARWIN_C_SOURCE  /* NOLINT(bugprone-reserved-identifier): for struct winsize */
#endif

#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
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

int text_find_folded(const char *word, const char *list)
{
    for (int index = 0; *list; index++) {
        size_t length = strcspn(list, " "), same = 0;
        while (same < length && fold(word[same]) == fold(list[same]))
            same++;
        if (same == length && !word[same])
            return index;
        list += length + (list[length] == ' ');
    }
    return -1;
}

static FileStatus describe(const struct stat *status)
{
    PathKind kind = S_ISREG(status->st_mode)   ? PATH_FILE
                    : S_ISDIR(status->st_mode) ? PATH_FOLDER
                                               : PATH_DEVICE;
    return (FileStatus){kind, (uint64_t)status->st_dev, (uint64_t)status->st_ino,
                        (uint64_t)status->st_size};
}

#ifdef _WIN32 /* its stat has no inode numbers */
static void identify(FileStatus *file, HANDLE handle)
{
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileInformationByHandle(handle, &facts)) {
        file->device = facts.dwVolumeSerialNumber;
        file->number = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow;
    }
}
#endif

FileStatus system_status(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (FileStatus){.kind = PATH_MISSING};
    FileStatus file = describe(&status);
#ifdef _WIN32
    HANDLE handle = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                NULL, OPEN_EXISTING, 0, NULL);
    if (handle != INVALID_HANDLE_VALUE) {
        identify(&file, handle);
        CloseHandle(handle);
    }
#endif
    return file;
}

FileStatus system_stream_status(FILE *stream)
{
    struct stat status;
    int descriptor = fileno(stream);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return (FileStatus){.kind = PATH_MISSING};
    FileStatus file = describe(&status);
#ifdef _WIN32
    identify(&file, (HANDLE)_get_osfhandle(descriptor));
#endif
    return file;
}

PathKind system_path_kind(const char *path)
{
    return system_status(path).kind;
}

static bool is_same(FileStatus a, const FileStatus *b)
{
    return a.kind != PATH_MISSING && a.kind == b->kind && a.device == b->device &&
           a.number == b->number;
}

bool system_names_file(const char *path, const FileStatus *file)
{
    return is_same(system_status(path), file);
}

bool system_is_open_on(FILE *stream, const FileStatus *file)
{
    return is_same(system_stream_status(stream), file);
}

bool system_may_write(const char *path)
{
    return access(path, W_OK) == 0;
}

bool system_is_descriptor(const char *path)
{
    const char *folder = strstr(path, "/fd/");
    return folder && (strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
                      strncmp(path, "/proc/", strlen("/proc/")) == 0);
}

const char *system_follow_links(Arena *arena, const char *path)
{
#ifdef _WIN32
    (void)arena;
    return path;
#else
    enum { MAX_LINKS = 40 };
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = system_is_descriptor(path) ? -1 : readlink(path, target, sizeof target);
        if (length <= 0)
            return path;
        const char *slash = *target == '/' ? NULL : strrchr(path, '/');
        path = arena_printf(arena, "%.*s%.*s", slash ? (int)(slash + 1 - path) : 0, path,
                            (int)length, target);
    }
    errno = ELOOP;
    return NULL;
#endif
}

const char *system_real_path(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
#ifdef _WIN32
    bool found =
        system_path_kind(path) != PATH_MISSING && _fullpath(resolved, path, sizeof resolved);
#else
    bool found = realpath(path, resolved);
#endif
    return found ? arena_string(arena, resolved, strlen(resolved)) : path;
}

const char *system_find_entry(Arena *arena, const char *folder, const char *name)
{
    size_t size = strlen(name) + 1;
    char *best = arena_alloc(arena, size);
    DIR *listing = opendir(folder);
    if (!listing)
        return NULL;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_equal_folded(entry->d_name, name) && (!*best || strcmp(entry->d_name, best) < 0))
            memcpy(best, entry->d_name, size);
    closedir(listing);
    return *best ? best : NULL;
}

FILE *system_create(const char *path, const char *model)
{
#ifdef _WIN32 /* its older C library lacks the mode "x" */
    (void)model;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_BINARY, S_IREAD | S_IWRITE);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
#else
    struct stat status;
    FILE *stream = fopen(path, "wbx");
    if (stream && stat(model, &status) == 0) /* some file systems keep none */
        (void)fchmod(fileno(stream), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    return stream;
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

#ifdef _WIN32
static BOOL WINAPI ignore_event(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

HeldSignals system_hold_signals(void)
{
    return SetConsoleCtrlHandler(ignore_event, TRUE) != 0;
}

void system_release_signals(HeldSignals held)
{
    if (held)
        SetConsoleCtrlHandler(ignore_event, FALSE);
}
#else
static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM,
                                    SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

/* Bit n stands for fatal_signals[n]. Returns those that were not blocked before. */
static HeldSignals mask_signals(int how, HeldSignals chosen)
{
    sigset_t set, old;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (chosen >> i & 1)
            sigaddset(&set, fatal_signals[i]);
    HeldSignals were_free = 0;
    if (sigprocmask(how, &set, &old) == 0)
        for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
            were_free |= (HeldSignals)!sigismember(&old, fatal_signals[i]) << i;
    return were_free;
}

HeldSignals system_hold_signals(void)
{
    return mask_signals(SIG_BLOCK, UINT32_MAX);
}

void system_release_signals(HeldSignals held)
{
    mask_signals(SIG_UNBLOCK, held);
}
#endif

bool system_calendar(time_t moment, bool local, struct tm *parts)
{
#ifdef _WIN32
    return (local ? localtime_s(parts, &moment) : gmtime_s(parts, &moment)) == 0;
#else
    return (local ? localtime_r(&moment, parts) : gmtime_r(&moment, parts)) != NULL;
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
