/* What standard C cannot say about files, signals and terminals, on POSIX and on Windows. */
#ifndef JAGAS_BASE_SYSTEM_H
#define JAGAS_BASE_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "base/arena.h"

#ifdef _WIN32
#define ON_WINDOWS true
#define PATH_LIST_SEPARATORS ";"
#define FOLDER_SEPARATORS "/\\"
#else
#define ON_WINDOWS false
#define PATH_LIST_SEPARATORS ";:"
#define FOLDER_SEPARATORS "/"
#endif

typedef enum { PATH_MISSING, PATH_FILE, PATH_FOLDER, PATH_DEVICE } PathKind;

typedef struct FileStatus {
    PathKind kind;
    uint64_t device, number; /* together, which file it is, under whatever names or links */
    uint64_t size;
} FileStatus;

FileStatus system_status(const char *path);
FileStatus system_stream_status(FILE *stream);
PathKind system_path_kind(const char *path);
/* Whether the path, or the stream, leads to this file, which must exist. */
bool system_names_file(const char *path, const FileStatus *file);
bool system_is_open_on(FILE *stream, const FileStatus *file);
bool system_may_write(const char *path);
/* Whether the path stands for a file that the process has open, as /dev/fd/1 does. */
bool system_is_descriptor(const char *path);
/* Where a chain of symbolic links ends, even at no file. NULL with errno if it does not end. */
const char *system_follow_links(Arena *arena, const char *path);
/* The absolute path without links, or `path` itself when there is no such file. */
const char *system_real_path(Arena *arena, const char *path);
/* The entry of `folder` that equals `name` but for letter case: the first in byte order, or NULL.
 */
const char *system_find_entry(Arena *arena, const char *folder, const char *name);
/* Opens a new binary file for writing, with the permissions of `model` if there is such a file.
 * NULL with errno, which is EEXIST if the name is taken. */
FILE *system_create(const char *path, const char *model);
/* Gives `from` the name `to`, in one step where the system can, replacing any file of that name. */
bool system_replace(const char *from, const char *to);

/* Between these two, the signals that would end the process wait. */
typedef uint32_t HeldSignals;
HeldSignals system_hold_signals(void);
void system_release_signals(HeldSignals held);

/* The date and time of a moment, in the local zone or in UTC. */
bool system_calendar(time_t moment, bool local, struct tm *parts);

bool system_is_terminal(FILE *stream);
/* The width of the terminal, or 0 when the stream is none. */
unsigned system_terminal_columns(FILE *stream);

/* Compares ASCII letters without their case, whatever the locale. */
bool text_equal_folded(const char *a, const char *b);
/* The index of the first word of a list that equals it so, or -1. Spaces part the list. */
int text_find_folded(const char *word, const char *list);

#endif
