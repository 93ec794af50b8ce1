/* A profile for the terminal. */
#ifndef JAGAS_PROFILE_PRINT_H
#define JAGAS_PROFILE_PRINT_H

#include "profile/profile.h"
#include "term/words.h"

/* The frame, the routines, loops and handlers, and each line. The profile has a graph. `spelled`
 * is its program, or a copy with other words on the lines. */
void profile_print(Arena *arena, const Text *text, const Profile *profile, const Program *spelled);

#endif
