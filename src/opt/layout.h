/* Gives every piece its address, keeping those that the source can observe. */
#ifndef JAGAS_OPT_LAYOUT_H
#define JAGAS_OPT_LAYOUT_H

#include "opt/code.h"

/* Makes the fixed pieces and the spans. `moduli` says by what each site may move. */
void layout_build(Code *code, const uint8_t *freezes, const uint32_t *moduli);
/* Chooses, for each piece that may not move freely, where the slack in front of it goes. */
void layout_choose_hosts(Code *code);
/* Places a block's pieces from their sizes. Returns false if they do not fit. */
bool layout_place(Code *code, uint32_t block);
/* Whether the jr of a placed piece, if it has one, reaches its target. */
bool layout_jump_reaches(const Code *code, const Piece *piece);
/* Whether every jr in a placed block reaches its target. */
bool layout_jumps_reach(const Code *code, uint32_t block);
/* The bytes of a piece's instructions, with the nop that its jump may need. */
uint32_t layout_measure(const Piece *piece);
/* The bytes of all the pieces that may be edited. */
uint32_t layout_total(const Code *code);
/* The bytes that a block may still grow by. */
uint32_t layout_room(const Code *code, uint32_t block);

#endif
