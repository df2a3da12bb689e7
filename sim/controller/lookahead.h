/* Further questions for a policy that orders jobs by priority, or plans their starts ahead. */
#pragma once

#include "sim/controller/ledger.h"
#include "sim/controller/policy.h"
#include "sim/controller/pool.h"
#include "sim/controller/reserved.h"

/* A cluster has a ledger and an allocator. A pool of processors has neither, but a Pool. */
Ledger *controller_ledger(const Controller *ctld);
Allocator *controller_allocator(const Controller *ctld);
Pool *controller_pool(Controller *ctld);
const NodeSet *controller_nodes_up(const Controller *ctld);

/* The allocator's question for this job, without the state and the node sets. */
AllocQuery controller_alloc_query(const Controller *ctld, const QueueEntry *entry);

/* Where a job would go in the empty partition, by which Slurm sizes one that has to wait. NULL if
 * that is nowhere, or on a pool. It may ask the allocator. */
const Placement *shape_typical_placement(const Controller *ctld, RequestShape *shape);

/* Starts all components of a heterogeneous job or none. `allowed` has a set for each. */
bool controller_try_start_components(Controller *ctld, QueueEntry *entry, NodeSet *const *allowed);

/* These call the observers' `blocked`, just after a try that ended in START_BUSY, and `planned`. */
void controller_tell_blocked(Controller *ctld, const QueueEntry *entry);
void controller_tell_planned(Controller *ctld, const JobRun *run, Time start, const NodeSet *nodes);

/* Works out all factors but age and fair-share. They stand until backfill has tested the job or
 * the site changes. */
void priority_prepare(Controller *ctld, QueueEntry *entry, bool was_tested);

/* Sets the entry's `priority` and `rank`, as of the last PriorityCalcPeriod. */
void priority_update(Controller *ctld, QueueEntry *entry);

/* The part of controller_blocking_reason that Slurm checks before it looks at any node, and whether
 * the job is sure never to meet such a reason. */
const Reason *controller_early_blocking_reason(Controller *ctld, const QueueEntry *entry);
bool entry_is_never_blocked_early(const QueueEntry *entry);

/* The first limit that a job which is not placed would break, as Slurm estimates its size: on these
 * nodes or, with NULL, by its typical placement. NULL if there is none. */
const Reason *limits_on_estimate(const Controller *ctld, const QueueEntry *entry,
                                 const NodeSet *nodes);

/* A job is sure to be blocked for as long as `*in_use` is above `most`. */
typedef struct {
    const int64_t *in_use; /* NULL: nothing is sure */
    int64_t most;
} BlockingLimit;

/* For the limit that has this reason. */
BlockingLimit limits_find_blocking(const Controller *ctld, const QueueEntry *entry,
                                   const Reason *reason);

static inline bool limit_still_blocks(BlockingLimit limit)
{
    return limit.in_use && *limit.in_use > limit.most;
}

/* What happens to a job of this association when it is preempted. */
PreemptMode preemption_mode(const Site *site, const JobAssoc *assoc);

/* Whether the QOS of one pending job may preempt that of the other. */
bool preemption_orders(const Controller *ctld, const QueueEntry *first, const QueueEntry *second);

/* Whether the job may preempt this running job, or any in its partition. */
bool preemption_allows(const Controller *ctld, const QueueEntry *entry, const JobRecord *victim);
bool preemption_has_candidates(const Controller *ctld, const QueueEntry *entry);

/* The node once the jobs expected to end by `cutoff` have, and those that this job may preempt have
 * made way. It lasts until the next call for that node. */
const NodeUse *preemption_clear_node(const Controller *ctld, const QueueEntry *entry, int node,
                                     EndKey cutoff);
