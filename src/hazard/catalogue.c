#include "hazard/catalogue.h"

#include "base/system.h"

const Explanation hazard_catalogue[FINDING_COUNT] = {
#define FINDING(id, name, fix, cause, example, evidence) {name, fix, cause, example, evidence},
#include "hazards.def" /* in the order of the ids */

#include "advice.def"
#include "faults.def"
#undef FINDING
};

FindingId finding_named(const char *name)
{
    FindingId id = 0;
    while (id < FINDING_COUNT && !text_equal_folded(name, hazard_catalogue[id].name))
        id++;
    return id;
}
