/* Carrying out a parsed command line. */
#ifndef JAGAS_DRIVER_INVOCATION_H
#define JAGAS_DRIVER_INVOCATION_H

#include "driver/arguments.h"

/* Sets driver->source. */
void run_assembler(Driver *driver);
/* Assembles, runs the commands and writes the files. Returns a STATUS_. */
int run_invocation(Driver *driver);

#endif
