/* The allocator: (cluster state, request) -> placement, or the reason why not. Asking changes
 * nothing; node_use_add commits. A job gets its resources in these steps, a folder each:
 *   demand/    its options, the defaults and the partition's limits become one AllocShape
 *   question/  the rules of sharing say which nodes and cores are open to it
 *   offer/     each node offers so many cores of each socket, beside the devices if it can
 *   choose/    nodes are taken, the lowest Weight first, until the job has enough. For a job with
 *              GRES, offer/fit.c first picks each node's sockets and drops cores far from them
 *   layout/    tasks are dealt to them; then cores, devices and memory are picked on each
 * A comment that begins with "Quirk:" states a rule of Slurm that its manual does not. The scenario
 * of the function's name, in tests/scenarios/quirks, shows it with a real Slurm's answer. */
#pragma once

#include "model/alloc/question/query.h"
#include "model/refusal.h"
#include "model/site.h"

/* The replaceable stages; see model/defects. */
typedef struct AllocStages AllocStages;

/* Scratch space and caches: one for each run. */
typedef struct Allocator Allocator;

/* `stages` is NULL for Slurm 26.05's. Without `shortcuts` it caches and skips nothing. */
Allocator *allocator_new(const Site *site, const AllocStages *stages, bool shortcuts);
void allocator_free(Allocator *allocator);

/* The partition takes the place of the one with its index, also for the jobs that run in it. */
void allocator_redefine(Allocator *allocator, const Partition *partition);

/* NULL, with the cause in `why`, if the controller refuses the request whatever the state of
 * the nodes. Partition limits and whether it fits are judged later. */
const Demand *demand_new(Allocator *allocator, const Request *request, const Partition *partition,
                         Refusal *why);

const Needs *demand_needs(const Demand *demand);

typedef enum {
    ALLOC_PLACED,
    ALLOC_BUSY,        /* it has to wait for jobs to end */
    ALLOC_UNAVAILABLE, /* it needs nodes that are out of service or reserved */
    ALLOC_NEVER,       /* not even the empty partition takes it */
} AllocVerdict;

/* What it points to lasts until the allocator's next call. */
typedef struct {
    AllocVerdict verdict;
    Refusal why; /* unless placed */
    const Placement *placement;
    const AllocatedJob *const *victims; /* who must go first; ask again once they have */
    int victim_count;
} AllocAnswer;

/* What the controller does when it tries to start a job. */
AllocAnswer alloc_select(Allocator *allocator, const AllocQuery *query);

/* The test at submission: ALLOC_NEVER refuses the job, and any other verdict lets it queue. */
AllocAnswer alloc_admit(Allocator *allocator, const AllocQuery *query);

/* Backfill's will-run test of one moment: which of the available nodes would the job take in this
 * state? Nobody is preempted, and the final check of memory is not made. */
bool alloc_will_run(Allocator *allocator, const AllocQuery *query, NodeSet *chosen);

/* Whether a will-run test reads the state of the available nodes only. */
bool alloc_is_local(const Allocator *allocator, const Demand *demand);

/* A shortcut to a will-run test: a one-node job takes the first node by Weight, if it is known to
 * fit there. -1 if the job's choice is not that simple. */
int alloc_first_choice(const Allocator *allocator, const AllocQuery *query);
bool alloc_is_known_to_fit(const Allocator *allocator, const Demand *demand, const NodeUse *use);

/* Books a running job again after a restart of the controller. */
void alloc_restore(const Allocator *allocator, NodeUse *use, const AllocatedJob *job,
                   const NodeShare *share);
