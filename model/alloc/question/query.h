/* What a scheduler tells the allocator. */
#pragma once

#include "model/alloc/demand/needs.h"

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
    const NodeSet *counted;    /* nodes that already count towards its group's limit; or NULL */
    const NodeSet *busy;       /* bf_busy_nodes, in a will-run test: those in use now; or NULL */
    /* Jobs that it may preempt, in the order in which to try them. */
    const AllocatedJob *const *preemptable;
    int preemptable_count;
} AllocQuery;
