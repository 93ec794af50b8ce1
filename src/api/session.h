/* The inside of a session, for the files of this folder. */
#ifndef JAGAS_API_SESSION_H
#define JAGAS_API_SESSION_H

#include "api/jagas.h"
#include "driver/arguments.h"

struct JagasSession {
    Heap heap;
    Arena arena;
    Files files;
    Diagnostics diagnostics;
    Driver driver; /* its `source` is the assembly, failed or not, once there is one */
    JagasStatus status;
    bool started;   /* it has been run or assembled */
    bool exhausted; /* memory ran out: nothing above may be trusted, and only closing is left */
};

/* Every public function that allocates does so inside `work`. Returns false if memory has run out,
 * in this call or an earlier one. */
bool session_guard(JagasSession *session, void (*work)(JagasSession *session, void *context),
                   void *context);

#endif
