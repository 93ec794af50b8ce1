/* The files that a run writes: all of them whole, or none, and never over an input. */
#ifndef JAGAS_DRIVER_OUTPUTS_H
#define JAGAS_DRIVER_OUTPUTS_H

#include "driver/driver.h"

/* Writes the driver's pending files, or reports why not. */
bool outputs_commit(Driver *driver);

#endif
