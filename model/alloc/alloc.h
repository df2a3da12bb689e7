/* The allocator: (cluster state, request) -> placement, or the reason why not.
 * Asking changes nothing; node_use_add commits. */
#pragma once

#include "model/alloc/occupancy.h"
#include "model/refusal.h"
#include "model/request.h"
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

/* A request as the controller understands it in one partition. The allocator owns it. */
typedef struct Demand Demand;

/* NULL, with the cause in `why`, if the controller refuses the request whatever the state of
 * the nodes. Partition limits and whether it fits are judged later. */
const Demand *demand_new(Allocator *allocator, const Request *request, const Partition *partition,
                         Refusal *why);

/* What the scheduler may know of a demand. */
typedef struct {
    Totals requested; /* as in ReqTRES: limits and priority use these before a start */
    int gres_count;
    const GresRequest *gres;   /* likewise, each total in `per_job` */
    int max_nodes;             /* as asked, else the task count if known, else 0 */
    bool over_memory_limit;    /* MaxMemPerCPU or PerNode holds it: MaxMemPerLimit */
    bool over_cpu_limit;       /* more CPUs than the partition gives: PartitionConfig */
    const NodeSet *usable;     /* no placement has a node outside these */
    const NodeSet *considered; /* those, and the nodes that lack only its GRES */
    const NodeSet *required;   /* -w; or NULL */
    /* No placement's nodes have less room than this, so a scheduler can skip attempts that must
     * fail. */
    Totals least;
    NodeRoom least_per_node; /* `idle`: it takes only idle nodes */
    /* A node with less room than this makes no offer, so leaving it out of a query changes nothing.
     * One that is only short of `least_per_node` is never chosen, but can sway the search. */
    NodeRoom floor;
} Needs;

const Needs *demand_needs(const Demand *demand);

/* Cores that a job may not have, although it may use their nodes. */
typedef struct {
    NodeSet *nodes;
    CoreSet *by_node; /* valid for those nodes */
} ClosedCores;

typedef struct {
    const Demand *demand;
    Occupancy occupancy;
    const NodeSet *up;         /* nodes in service that it may use, reservations considered */
    const NodeSet *available;  /* those of them that it may take now */
    const ClosedCores *closed; /* by reservations; or NULL */
    int user;                  /* as in AllocatedJob */
    int max_nodes;             /* a ceiling from the partition or accounting limits, or UNLIMITED */
    int min_nodes;             /* a floor from the partition, or 0 */
    bool immediate;            /* salloc --immediate, whose only try keeps to --prefer */
    bool switch_wait_over;     /* it no longer insists on --switches */
    const NodeSet *counted;    /* nodes that its limit on nodes has paid for already; or NULL */
    const NodeSet *busy;       /* bf_busy_nodes, in a forecast: the nodes in use today; or NULL */
    /* Jobs that it may preempt, in the order in which to try them. */
    const AllocatedJob *const *preemptable;
    int preemptable_count;
} AllocQuery;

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

/* Backfill's question about one moment: which of the available nodes would the job take in this
 * state? Nobody is preempted, and the final check of memory is not made. */
bool alloc_will_run(Allocator *allocator, const AllocQuery *query, NodeSet *chosen);

/* Whether a forecast reads the state of the available nodes only. */
bool alloc_is_local(const Allocator *allocator, const Demand *demand);

/* A shortcut to a forecast that needs the state of only one node: the job takes its first choice if
 * it is known to fit there. -1 if the search is not that simple. */
int alloc_first_choice(const Allocator *allocator, const AllocQuery *query);
bool alloc_is_known_to_fit(const Allocator *allocator, const Demand *demand, const NodeUse *use);

/* Books a running job again after a restart of the controller. */
void alloc_restore(const Allocator *allocator, NodeUse *use, const AllocatedJob *tenant,
                   const NodeShare *share);
