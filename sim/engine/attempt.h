/* One try at starting a queued job: limits, licences, the allocator and preemption. */
#pragma once

#include "sim/engine/state.h"

typedef enum {
    ATTEMPT_STARTED,
    ATTEMPT_BUSY,
    ATTEMPT_PREEMPTING,  /* it waits for its victims to leave */
    ATTEMPT_UNAVAILABLE, /* nodes that it needs are out of service or reserved */
    ATTEMPT_LIMITED,
    ATTEMPT_SKIPPED, /* licences, its array's throttle, or a partition that cannot take it */
} AttemptResult;

typedef struct {
    AttemptResult result;
    const Reason *reason; /* unless it started */
} Attempt;

/* What holds the job back whichever nodes it gets; or NULL. Within one pass of a scheduler this
 * does not go away. */
const Reason *attempt_obstacle(Engine *engine, const Ticket *ticket);

/* The part of that which the controller sees before it looks at any node. */
const Reason *attempt_early_obstacle(Engine *engine, const Ticket *ticket);

/* Whether it can never meet such an early one. */
bool attempt_is_unhindered(const Ticket *ticket);

/* Starts the job on some of the `allowed` nodes, or of all if that is NULL. `limit_s` is at most
 * the ticket's. The ticket then belongs to the array's next task, or to nobody. */
Attempt attempt_start(Engine *engine, Ticket *ticket, const NodeSet *allowed, Starter starter,
                      int limit_s);

/* Starts all components of a heterogeneous job or none. `allowed` has a set for each. */
bool attempt_start_components(Engine *engine, Ticket *ticket, NodeSet *const *allowed);

/* Starts a job of the warm-up now, on its recorded nodes if they have room. */
bool attempt_start_as_recorded(Engine *engine, Entry *entry);

/* The allocator's question for this ticket, but for the state and the node sets. */
AllocQuery attempt_query(const Engine *engine, const Ticket *ticket);
