/* Which of the partitions that a job names will take it, and with what time limit. */
#pragma once

#include "sim/engine/state.h"

/* Gives a pending job a ticket for each partition that it can run in, or else a `barrier`.
 * Returns why the controller would refuse it, if it would. */
Refusal tickets_issue(Engine *engine, Entry *entry);

/* For a job whose tickets no policy has seen. */
void tickets_discard(Engine *engine, Entry *entry);
