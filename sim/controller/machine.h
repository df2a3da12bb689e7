/* What jobs run on. It has two forms: a cluster of nodes, and a pool of identical processors. Node
 * failures, completing nodes, restarts and preemption exist only on a cluster. */
#pragma once

#include "sim/controller/policy.h"

typedef struct {
    void (*open)(Controller *ctld);
    void (*close)(Controller *ctld);
    /* Gives a new shape its `demand`, `needs` and `refusal`. */
    void (*size_up)(Controller *ctld, RequestShape *shape);
    /* Where the job would go now, and with `may_preempt` whom it would preempt. */
    AllocAnswer (*select)(Controller *ctld, const QueueEntry *entry, const NodeSet *allowed,
                          int limit_s, bool may_preempt);
    /* Gives the job the resources until its `expected_end`, and returns their totals. */
    Totals (*allocate)(Controller *ctld, JobRecord *record, const Placement *placement);
    void (*release)(Controller *ctld, JobRecord *record);
} Machine;

extern const Machine machine_cluster, machine_pool;

/* A request as a count of processors, for g_free. */
Needs *needs_in_processors(const Request *request, const Partition *partition);
