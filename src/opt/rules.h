/* The names of all the rewrites: the passes of rules/passes.def, then the peepholes. */
#ifndef JAGAS_OPT_RULES_H
#define JAGAS_OPT_RULES_H

#include "opt/optimize.h"

typedef enum {
#define PASS(id, ...) RULE_##id,
#include "passes.def"
#undef PASS
#define PEEPHOLE(number, ...) RULE_PEEPHOLE_##number,
#include "peepholes.def"
#undef PEEPHOLE
    RULE_COUNT
} Rule;

typedef struct RuleSet {
    bool on[RULE_COUNT];
} RuleSet;

/* Consecutive peepholes may share a name. */
const char *rule_name(Rule rule);
const char *rule_reason(Rule rule);
int rule_level(Rule rule);
bool rule_exists(const char *name);
/* Those of the level that are not turned off. */
RuleSet rules_select(const OptOptions *options);

#endif
