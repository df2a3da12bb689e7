/* Which nodes and cores the known reservations leave to a job, and when that changes. */
#pragma once

#include "sim/controller/policy.h"

bool reservations_exist(const Controller *ctld);

/* Takes from `nodes` those that reservations deny the job over [start, start + planned_s). */
void reservations_restrict(const Controller *ctld, const QueueEntry *entry, Time start,
                           int planned_s, NodeSet *nodes);

/* The cores that they deny it on the nodes that are left; or NULL. Valid until the next call. */
const ClosedCores *reservations_closed_cores(Controller *ctld, const QueueEntry *entry, Time start,
                                             int planned_s);

/* The first end of a reservation of any of these nodes after `time`, or TIME_NEVER; and the last
 * one before `time`, or 0. */
Time reservations_next_end(const Controller *ctld, const NodeSet *nodes, Time time);
Time reservations_last_end(const Controller *ctld, const NodeSet *nodes, Time time);

/* The first beginning of a reservation of any of these nodes after `time`, or TIME_NEVER. */
Time reservations_next_start(const Controller *ctld, const NodeSet *nodes, Time time);
