/* Moving instructions within one piece, under an edit. A function that returns false leaves the
 * piece in no useful state: the edit must be cancelled. */
#ifndef JAGAS_OPT_REORDER_H
#define JAGAS_OPT_REORDER_H

#include "opt/code.h"

/* Moves the instruction at `from` up to index `to`, or down to it. Those in between that it may
 * not pass go along, and so does the rest of a multiply group. Returns its new index. */
uint32_t reorder_move(const Code *code, Piece *piece, uint32_t from, uint32_t to);

/* Makes a changed order legal: brings the jump back to the end, and deals with unread flags that
 * now fall among live ones. `flags_live` says whether any are at the piece's end. */
bool reorder_settle(const Code *code, Piece *piece, bool flags_live);

/* Whether the instruction can go to the start, or past the end, of its piece on its own. */
bool reorder_reaches_start(const Code *code, const Piece *piece, uint32_t index);
bool reorder_reaches_end(const Code *code, const Piece *piece, uint32_t index);

/* Settles an edited piece whose successors are unchanged, and commits the edit. */
bool reorder_commit(Code *code, uint32_t piece, int64_t allowance);

#endif
