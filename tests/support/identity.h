/* The plan that changes nothing. It needs no cmocka, so the fuzzer uses it too. */
#ifndef JAGAS_TESTS_SUPPORT_IDENTITY_H
#define JAGAS_TESTS_SUPPORT_IDENTITY_H

#include "program/plan.h"

/* One step for each instruction, in its place, keeping its expression if it has one. */
Plan identity_plan(Arena *arena, const Program *program);

#endif
