/* The checker's own reading of a request in one partition, straight from the manuals. */
#pragma once

#include "model/placement.h"
#include "model/request.h"

#define GRANTS_EACH(grant, placement, share)                                                       \
    for (const GresGrant *(grant) =                                                                \
             (share)->grant_count ? &(placement)->grants[(share)->first_grant] : NULL,             \
                         *grant##_end = (grant) ? (grant) + (share)->grant_count : NULL;           \
         (grant) != grant##_end; (grant)++)

/* An equal part of a job for each of `nodes` nodes, rounded up. */
typedef struct {
    int nodes; /* 0: none is known to fit the cluster */
    int tasks, cpus, gpus;
    int64_t gres[MAX_GRES_REQUESTS];
    uint64_t kinds; /* those that take it when idle, by kind_bit */
} Slice;

typedef struct {
    const Request *request;
    const Partition *partition;
    int min_nodes, max_nodes;
    int cpus_per_task, cpus_per_gpu; /* the second may be 0 */
    int threads_per_core;            /* that it may use; or UNLIMITED */
    MemAmount mem;                   /* after defaults */
    bool tracks_memory;
    int64_t max_mem_per_cpu_mb; /* or 0 */
    bool wants_gpus, enforces_binding;
    bool takes_whole_nodes;
    bool bars_others, bars_other_users;
    bool guards_node;    /* free cores beside it do not show whether another job fits */
    bool features_known; /* each node by itself decides whether it has the features */
    NodeSet *eligible;   /* in the partition, not excluded, and with the features */
    NodeSet *required;   /* or NULL */

    /* Whether it fits the empty cluster, which fit.c works out when first asked. */
    bool judged;
    const char *impossible; /* why it can never run; or NULL */
    Slice slice;
} Ask;

typedef struct Asks Asks;

Asks *asks_new(const Cluster *cluster);
void asks_free(Asks *asks);

/* Read once for each pair, and kept. */
Ask *asks_get(Asks *asks, const Request *request, const Partition *partition);

/* The fewest tasks that the job has on so many nodes. */
int64_t ask_tasks(const Ask *ask, int nodes);

/* The least of one of its GRES that the job has in all on so many nodes, and on each of them. */
int64_t ask_gres_total(const Ask *ask, const GresRequest *gres, int nodes);
int64_t ask_gres_per_node(const Ask *ask, const GresRequest *gres);

/* The fewest CPUs that the job has on each of its nodes. */
int64_t ask_cpus_per_node(const Ask *ask);

static inline bool gres_answers(const GresUnit *unit, const GresRequest *gres)
{
    return unit->name == gres->name && (!gres->type || unit->type == gres->type);
}

/* Options are multiplied as they were typed, so a product is held to what no cluster has. */
static inline int64_t times(int64_t a, int64_t b)
{
    const int64_t ceiling = INT64_MAX >> 8;
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? ceiling : MIN(product, ceiling);
}

/* How many of a node's CPUs one core stands for. */
static inline int cpus_per_core(const NodeKind *kind)
{
    return MAX(1, kind->cpus / kind->cores);
}

/* Bit s is set if the set has a core on socket s. */
uint64_t sockets_of(const NodeKind *kind, const CoreSet *cores);
