/* Instructions that may be overwritten although no value of the source is their address. Each gets
 * a Ref of USE_ACCESS, as if one were. */
#ifndef JAGAS_ASM_PATCHES_H
#define JAGAS_ASM_PATCHES_H

#include "program/program.h"

typedef struct Patches Patches;

Patches *patches_start(Arena *arena, Program *program);
/* The access that has made the Refs from `first` on may go on through the code, up or down. Those
 * at either end of it are dropped, as that is an upload. */
void patches_sweep(Patches *patches, uint32_t first, bool rises, bool falls);
/* The source names this number. Code that is not placed may run from the base of its local RAM. */
void patches_name(Patches *patches, uint32_t address);
/* Adds the code that an origin is loaded over, and makes the Refs. */
void patches_finish(Patches *patches);

#endif
