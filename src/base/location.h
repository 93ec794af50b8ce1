/* A place in the user's source, with the includes and expansions that led to it. */
#ifndef JAGAS_BASE_LOCATION_H
#define JAGAS_BASE_LOCATION_H

#include <stdint.h>

typedef enum { VIA_FILE, VIA_INCLUDE, VIA_MACRO, VIA_REPEAT } LocationVia;

typedef struct Location {
    const char *file;              /* where the text is written: for a macro, its definition */
    const char *text;              /* the line after expansion; not terminated, no line end */
    uint32_t length;               /* of text */
    uint32_t line, column;         /* from 1 */
    LocationVia via;               /* how `parent` led here */
    const char *macro;             /* its name, for VIA_MACRO */
    const struct Location *parent; /* the include, call or .rept line; NULL for VIA_FILE */
} Location;

#endif
