/* What the driver does in another way under --binary: the input is disassembled, and that source is
 * assembled, so that every report works on it as on any other. */
#ifndef JAGAS_DRIVER_BINARY_H
#define JAGAS_DRIVER_BINARY_H

#include "driver/driver.h"

/* Each returns NULL or a complaint. The first takes the value of --binary, which may be NULL. The
 * second takes what the other options say of the input, once all are parsed. */
const char *binary_parse(Driver *driver, const char *value);
const char *binary_prepare(Driver *driver);

/* Never NULL. Its lines are those that --disassemble prints, under the path with ".s" added. */
const Assembly *binary_assemble(Driver *driver, const char *path);

/* The input file, with the code of `result` in place of its own. */
Bytes binary_output(Driver *driver, const Assembly *result);

#endif
