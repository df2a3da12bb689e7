/* What the controller checks when a job is submitted. */
#pragma once

#include "sim/engine/state.h"

/* One submission. Each job is rejected, or left pending. Returns the first, unless rejected. */
Entry *admit(Engine *engine, const Job *jobs, int count, bool immediate);

/* Gives a pending job a ticket for each partition that it can run in, or else a `barrier`.
 * Returns why the controller would refuse it, or NULL. */
const char *admission_issue_tickets(Engine *engine, Entry *entry);
