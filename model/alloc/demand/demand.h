/* All that is known of a request in one partition before any node is looked at. */
#pragma once

#include "model/alloc/demand/features.h"
#include "model/alloc/demand/needs.h"
#include "model/alloc/demand/shape.h"
#include "model/arena.h"
#include "model/site.h"

/* Where a job may look under one feature expression. */
typedef struct {
    const NodeSet *nodes;
    const Features *features; /* or NULL */
} FeatureScope;

typedef struct {
    int min, wanted, max;
} NodeCounts;

/* The last answer to "would it run on these nodes if they were empty?". */
typedef struct {
    const NodeSet *nodes; /* or NULL */
    NodeCounts counts;
    bool fits;
} EmptyTest;

/* The options that no inference touches. */
typedef struct {
    Distribution over_nodes, over_sockets;
    int plane_size, switches, segment;
    int64_t tmp_mb;
    bool contiguous, spread;
} PlacementOptions;

struct Demand {
    Needs needs;
    PlacementOptions options;
    const Partition *partition;
    AllocShape shape;
    FeatureScope scopes[2]; /* --prefer if given, then --constraint */
    int scope_count;
    const int *listed_tasks; /* -m arbitrary: by node, how often -w names it; else NULL */
    EmptyTest *empty_test;
};

/* Makes demands, which live in the arena, and owns the sets that they share. */
typedef struct DemandPool DemandPool;

DemandPool *demand_pool_new(const Site *site, GPtrArray *arena);
void demand_pool_free(DemandPool *pool);
const Demand *demand_pool_add(DemandPool *pool, const Request *request, const Partition *partition,
                              Refusal *why);

/* The pool's one copy of this set. */
const NodeSet *demand_pool_intern(DemandPool *pool, const NodeSet *nodes);

/* Fills in the bounds of `needs`. `largest` is the most room of any usable node. */
void demand_find_bounds(Demand *demand, const Site *site, NodeRoom largest);

/* Can cores that other jobs hold serve it? */
static inline bool shape_shares_cores(const AllocShape *shape, const Site *site)
{
    return shape->core_sharing == CORES_OVERSUBSCRIBED || site->preempt.gang;
}

/* The free memory without which a node is not considered; 0 if the job takes all there is. */
int64_t shape_least_mem_mb(const AllocShape *shape);
