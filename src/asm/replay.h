/* Assembling under a plan: the source's items are met again in order, and the plan's steps are
 * emitted between them. Any difference from the first assembly stops this one. */
#ifndef JAGAS_ASM_REPLAY_H
#define JAGAS_ASM_REPLAY_H

#include "asm/assembler.h"

void replay_open(Assembler *as, const Assembly *source, const Plan *plan);

/* Whether the next item of the source is a label that the current statement made. */
bool replay_expects_label(const Assembler *as);
/* Emits the steps before the source's next item, and returns the new form of that item. */
Item replay_item(Assembler *as, ItemKind kind);
/* Passes an instruction of the source, and keeps its formula (or NULL) for the steps that use it.
 */
void replay_instruction(Assembler *as, const Formula *formula);

/* After the last line: checks that the whole source and plan were met. */
void replay_close(Assembler *as);
/* Carries the source's hints over to the new items. */
void replay_finish(Assembler *as);

#endif
