/* The command line: sources, and the short options of rmac or lyxass. options.h has the long ones.
 */
#ifndef JAGAS_DRIVER_ARGUMENTS_H
#define JAGAS_DRIVER_ARGUMENTS_H

#include "driver/driver.h"

/* Returns a STATUS_, having printed any complaint. */
int arguments_parse(Driver *driver, int argc, const char *const *argv);

/* Appends an argument for the assembler. Returns STATUS_OK. */
int arguments_add(Driver *driver, AsmArgumentKind kind, const char *text);

/* lyxass's command line: its defaults, and one word that is no long option, with any value. */
void lyxass_arguments_begin(Driver *driver);
int lyxass_arguments_parse(Driver *driver, const char *word, Words *rest);
/* The name of the file of equates that goes with an output. */
const char *lyxass_equates_name(Arena *arena, const char *output);

void help_print(FILE *stream);

#endif
