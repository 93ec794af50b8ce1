/* Giving a value another register, within one piece. */
#ifndef JAGAS_OPT_RENAME_H
#define JAGAS_OPT_RENAME_H

#include "opt/code.h"

/* The instructions from one that sets a register to the last that uses the value. */
typedef struct Web {
    uint32_t first, last; /* `last` is NO_INDEX if the value cannot be renamed */
    bool rewritten;       /* an instruction after the first changes the value */
} Web;

Web rename_find_web(const Code *code, const Piece *piece, uint32_t first);
/* The registers that could hold it. */
RegSet rename_free_registers(const Code *code, const Piece *piece, Web web);
void rename_web(const Code *code, Piece *piece, Web web, unsigned reg);

#endif
