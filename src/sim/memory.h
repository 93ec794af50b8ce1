/* Loads and stores as a program makes them, side effects included. Private to src/sim. */
#ifndef JAGAS_SIM_MEMORY_H
#define JAGAS_SIM_MEMORY_H

#include "sim/machine.h"

/* `access` comes with its address and width, and for a store its value; the rest is filled in. */
void machine_load(Machine *machine, MachineAccess *access);
void machine_store(Machine *machine, MachineAccess *access);

#endif
