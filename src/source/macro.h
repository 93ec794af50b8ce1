/* Macro bodies, and the substitution of arguments into their lines. */
#ifndef JAGAS_SOURCE_MACRO_H
#define JAGAS_SOURCE_MACRO_H

#include "source/token.h"

enum { MAX_MACRO_PARAMETERS = 64 };

typedef struct Line {
    const char *text; /* not terminated, no line end */
    const char *file;
    uint32_t length, number;
} Line;

typedef struct Body {
    const Line *lines;
    uint32_t count;
} Body;

typedef struct Macro {
    const char *name;
    VEC(const Name *) parameters;
    Body body;
} Macro;

typedef struct MacroCall {
    const Macro *macro;
    uint32_t serial;   /* the n of the Mn that \~ becomes */
    bool marks_unique; /* or of MXn */
    char size;         /* the letter of the call's size suffix, or 0 */
    Bytes text;        /* the arguments, one after another */
    VEC(uint32_t) ends;
} MacroCall;

/* Appends a token of `line` to the call's last argument, spelled as rmac rebuilds it. A register
 * takes the spelling given, since its own may be an alias. */
void macro_add_token(Arena *arena, MacroCall *call, const char *line, const Token *token,
                     const char *register_name);
void macro_end_argument(Arena *arena, MacroCall *call);

/* Replaces `out` with a line of the body, expanded; it stops soon after MAX_LINE_BYTES. The comment
 * is copied as it stands. Returns NULL, or the backslash of an escape that means nothing. */
const char *macro_expand(Names *names, const MacroCall *call, const Line *line, Bytes *out);

/* The same for a line of a repeat block, where only \~ is replaced. False if there is none. */
bool macro_expand_repeat(Arena *arena, const char *prefix, uint32_t serial, const Line *line,
                         Bytes *out);

/* The index of the line that begins with a colon and that label, or the body's count. */
uint32_t macro_find_label(const Macro *macro, const Name *label);

#endif
