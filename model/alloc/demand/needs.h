#pragma once

#include "model/alloc/ledger/occupancy.h"
#include "model/request.h"

/* A request as the controller understands it in one partition. The allocator owns it. */
typedef struct Demand Demand;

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
