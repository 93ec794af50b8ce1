/* The file that carries a profile's counts to the optimizer. */
#ifndef JAGAS_PROFILE_FILE_H
#define JAGAS_PROFILE_FILE_H

#include "base/bytes.h"
#include "profile/profile.h"

/* The file's text. Its first line is "jagas-profile 1", and each other is "RUNS LINE COPY FILE":
 * COPY counts, from 0, the instructions that one line yields, as in a macro or a repeat, and FILE
 * has no folder. `source` is the program as written, which the profile's is, or was planned from.
 */
Bytes profile_format(Arena *arena, const Profile *profile, const Program *source);

/* The runs of each item of `source`. Those of the copies that a plan made count as the original's.
 */
const uint64_t *profile_runs(Arena *arena, const Profile *profile, const Program *source);

typedef struct ProfileFile {
    const uint64_t *runs; /* for each item; NULL if the text is faulty */
    uint32_t faulty_line; /* then its first wrong line */
    uint32_t unmatched;   /* entries that name no instruction: the source has changed */
} ProfileFile;

/* Reads such a text, which is followed by a zero, against the program as written. */
ProfileFile profile_parse(Arena *arena, const Program *source, const char *text);

#endif
