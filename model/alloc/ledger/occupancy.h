/* What is in use on each node: the allocator's ledger. */
#pragma once

#include "model/placement.h"

/* A running or suspended job. */
typedef struct {
    const Placement *placement;
    const Partition *partition;
    int user;       /* any number above 0 that tells users apart */
    bool suspended; /* holds its memory and GRES, but not its cores */
    bool suspends;  /* preemption would suspend it rather than end it */
} AllocatedJob;

/* What no job holds. A job that may share cores can get more CPUs, and its Needs say so. */
typedef struct {
    int cpus, gpus;
    int64_t mem_mb; /* INT64_MAX where memory is not tracked */
    bool idle;
} NodeRoom;

/* One node's ledger. Its first member is its NodeRoom. */
typedef struct NodeUse NodeUse;

NodeUse *node_use_new(const Cluster *cluster, int node); /* idle */
void node_use_free(NodeUse *use);
void node_use_copy(NodeUse *use, const NodeUse *other); /* of the same node */
void node_use_add(NodeUse *use, const AllocatedJob *job, const NodeShare *share);
void node_use_remove(NodeUse *use, const AllocatedJob *job, const NodeShare *share);
void node_use_tally(const NodeUse *use, NodeTally *tally);

static inline const NodeRoom *node_use_room(const NodeUse *use)
{
    return (const NodeRoom *)use;
}

/* The cluster's state is an array of these by node. A hypothetical cluster is another array that
 * shares the entries of the nodes that do not differ. */
typedef const NodeUse *const *Occupancy;
