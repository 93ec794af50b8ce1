/* --deps: what an output depends on, in the syntax of GNU make. */
#ifndef JAGAS_DRIVER_MAKE_RULE_H
#define JAGAS_DRIVER_MAKE_RULE_H

#include "driver/driver.h"

/* A rule by which `target` depends on every file that was read. A name that make cannot be told is
 * reported as an error. */
Bytes make_rule(Driver *driver, const char *target);

#endif
