/* What standard C cannot say about files and terminals, on POSIX and on Windows. */
#ifndef JAGAS_BASE_SYSTEM_H
#define JAGAS_BASE_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

#ifdef _WIN32
#define PATH_LIST_SEPARATORS ";"
#define FOLDER_SEPARATORS "/\\"
#else
#define PATH_LIST_SEPARATORS ";:"
#define FOLDER_SEPARATORS "/"
#endif

typedef enum { PATH_MISSING, PATH_FILE, PATH_FOLDER, PATH_DEVICE } PathKind;

PathKind system_path_kind(const char *path);
bool system_may_write(const char *path);
/* Whether both exist and are one file, under whatever names or links. */
bool system_same_file(const char *a, const char *b);
/* The absolute path without links, or `path` itself when there is no such file. */
const char *system_real_path(Arena *arena, const char *path);
/* The entry of `folder` that equals `name` but for letter case: the first in byte order, or NULL.
 */
const char *system_find_entry(Arena *arena, const char *folder, const char *name);
/* Opens a new binary file for writing. NULL with errno, which is EEXIST if the name is taken. */
FILE *system_create(const char *path);
/* Gives `from` the name `to`, in one step where the system can, replacing any file of that name. */
bool system_replace(const char *from, const char *to);
bool system_is_terminal(FILE *stream);
/* The width of the terminal, or 0 when the stream is none. */
unsigned system_terminal_columns(FILE *stream);

/* Compares ASCII letters without their case, whatever the locale. */
bool text_equal_folded(const char *a, const char *b);

#endif
