/* One try at starting a queued job: limits, licences, the allocator and preemption. */
#pragma once

#include "sim/controller/state.h"

typedef enum {
    START_DONE,
    START_BUSY,
    START_PREEMPTING,  /* it waits for its victims to leave */
    START_UNAVAILABLE, /* nodes that it needs are out of service or reserved */
    START_LIMITED,
    START_SKIPPED, /* licences, its array's throttle, or a partition that cannot take it */
} StartStatus;

typedef struct {
    StartStatus status;
    const Reason *reason; /* unless it started */
} StartResult;

/* What holds the job back whichever nodes it gets; or NULL. Within one pass of a scheduler this
 * does not go away. */
const Reason *controller_blocking_reason(Controller *ctld, const QueueEntry *entry);

/* The part of that which the controller sees before it looks at any node. */
const Reason *controller_early_blocking_reason(Controller *ctld, const QueueEntry *entry);

/* Whether it can never meet such an early one. */
bool entry_is_never_blocked_early(const QueueEntry *entry);

/* Starts the job on some of the `allowed` nodes, or of all if that is NULL. `limit_s` is at most
 * the queue entry's. The queue entry then belongs to the array's next task, or to nobody. */
StartResult controller_try_start(Controller *ctld, QueueEntry *entry, const NodeSet *allowed,
                                 Starter starter, int limit_s);

/* Starts all components of a heterogeneous job or none. `allowed` has a set for each. */
bool controller_try_start_components(Controller *ctld, QueueEntry *entry, NodeSet *const *allowed);

/* Starts a job of the warm-up now, on its recorded nodes if they have room. */
bool try_start_as_recorded(Controller *ctld, JobRecord *record);

/* The allocator's question for this queue entry, but for the state and the node sets. */
AllocQuery controller_alloc_query(const Controller *ctld, const QueueEntry *entry);
