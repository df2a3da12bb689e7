/* The jobs that a submit limit keeps outside the queue. Those of one association face the same
 * limits, so only the first of them need be looked at. */
#pragma once

#include "sim/controller/state.h"

void backlog_add(Controller *ctld, JobRecord *record);

/* Does nothing if the job is not in it. */
void backlog_remove(Controller *ctld, JobRecord *record);

/* Takes out the oldest job that its limits would now let in. NULL if there is none. */
JobRecord *backlog_take(Controller *ctld);
