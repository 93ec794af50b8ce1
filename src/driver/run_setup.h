/* Sets a machine up as the options of --run say. */
#ifndef JAGAS_DRIVER_RUN_SETUP_H
#define JAGAS_DRIVER_RUN_SETUP_H

#include "driver/driver.h"
#include "run/run.h"

/* Once an option has been refused, `status` says so and no other is reported. */
typedef struct Setup {
    Driver *driver;
    int status;
    Linked linked;
    Machine *machine;
    SimOptions options;
    uint8_t *named; /* for each of the object's symbols, whether an option names it */
    uint32_t block; /* of the last label looked up, or NO_INDEX */
} Setup;

/* Reports what is wrong. There is a machine only if the status is STATUS_OK. */
Setup setup_run(Driver *driver, const Assembly *assembly);

/* Reads ADDRESS:BYTES from *text, and leaves that at what follows another colon, or NULL. BYTES may
 * be left out unless `usual` is 0. */
MemoryRange setup_range(Setup *setup, const char *option, const char **text, uint32_t usual);

void setup_refuse(Setup *setup, const char *option, const char *what, const char *why);

#endif
