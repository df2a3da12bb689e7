/* The jobs that a submit limit keeps outside the queue. Those of one contract face the same limits,
 * so only the first of them need be looked at. */
#pragma once

#include "sim/engine/state.h"

void backlog_add(Engine *engine, Entry *entry);

/* Does nothing if the job is not in it. */
void backlog_remove(Engine *engine, Entry *entry);

/* Takes out the oldest job that its limits would now let in. NULL if there is none. */
Entry *backlog_take(Engine *engine);
