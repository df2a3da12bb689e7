/* What one node can give a job. Slurm always prefers the lowest free cores of a socket, so a count
 * for each socket says it all, and cores get their numbers only once the nodes are chosen. */
#pragma once

#include "model/alloc/demand/shape.h"
#include "model/alloc/ledger/node_use.h"

/* One node, as one attempt to place one job sees it. */
typedef struct {
    const AllocShape *shape;
    const Cluster *cluster;
    const Partition *partition;
    const NodeKind *kind;
    const NodeUse *use;
    bool if_empty; /* the question is whether the job could ever run, so `use` is idle */
    CoreSet free;  /* the cores that the attempt may take */
    const CoreSet *restricted; /* by RestrictedCoresPerGPU, if the job may have some; or NULL */
    bool partition_has_run;    /* a job. Only then is `own` set: */
    CoreSet own; /* the cores that the partition's jobs hold here, less those in `free` */
} NodeView;

typedef struct {
    int offered;                        /* cores, before any fitting */
    int cores;                          /* those not yet given up; they are the lowest free ones */
    int cores_if_chosen;                /* what the fit leaves of `cores`, once the node is taken */
    int restricted_offered, restricted; /* of `offered` and `cores`; these are the lowest */
    int skipped;                        /* restricted cores that were given up from below */
    int gres[MAX_GRES_REQUESTS];        /* free beside this socket, by the shape's `gres` */
} SocketOffer;

typedef struct {
    int64_t count;    /* as many as the job may get */
    int64_t unfitted; /* `count` before the first fitting, or 0 */
    int64_t anywhere; /* the free ones that belong to no socket */
    int64_t ceiling;  /* from memory, CPUs or the request; 0 if there is none */
    bool has_devices; /* rather than a mere count */
} GresOffer;

typedef struct {
    int cpus;
    int free_cpus;           /* whatever the job's shape */
    int size;                /* retries drop the smallest offers first */
    int gpus, near_gpus;     /* free ones, and those of them with a free core beside them */
    uint64_t bound_sockets;  /* where its devices may sit: under enforce-binding, by a free core */
    int pass;                /* in which it was last fitted */
    int min_cpus, max_tasks; /* by that fit: the CPUs for its devices, and the tasks beside them */
    GresOffer gres[MAX_GRES_REQUESTS];
    SocketOffer sockets[];
} NodeOffer;

/* False if the node has nothing for the job. */
bool offer_make(const NodeView *view, NodeOffer *offer);

/* Its part for select/linear, once the GRES is counted. */
bool offer_whole_node(const NodeView *view, NodeOffer *offer);

/* Its parts for GRES. The first finds the sockets that must have a core beside the devices, and
 * the second holds the counts to what the CPUs and memory can support. */
bool offer_count_gres(const NodeView *view, NodeOffer *offer, uint64_t *needed_sockets);
bool offer_limit_gres(const NodeView *view, NodeOffer *offer);

/* How much of a unit one GRES request could take now. */
int64_t unit_available(const NodeUse *use, int unit, const GresShape *gres);

/* A device that names no socket or every socket is equally near to all cores. */
static inline bool unit_is_anywhere(const NodeKind *kind, const GresUnit *unit)
{
    uint64_t every_socket = UINT64_MAX >> (MAX_SOCKETS - kind->sockets);
    return !unit->sockets || (unit->sockets == every_socket && !kind->restricted_cores_per_gpu);
}

static inline size_t offer_size(int sockets)
{
    size_t size = sizeof(NodeOffer) + sizeof(SocketOffer) * sockets;
    return (size + _Alignof(NodeOffer) - 1) / _Alignof(NodeOffer) * _Alignof(NodeOffer);
}

static inline int offer_cores(const NodeKind *kind, const NodeOffer *offer)
{
    int cores = 0;
    for (int s = 0; s < kind->sockets; s++)
        cores += offer->sockets[s].cores;
    return cores;
}

/* Fills `order` with 0 to count - 1: the largest size first, and equals in rising order. */
static inline void order_by_size(const int *sizes, int count, int *order)
{
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at && sizes[order[at - 1]] < sizes[i]; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

static inline bool is_linear(const Cluster *cluster)
{
    return cluster->selection.unit == UNIT_NODE;
}

int cores_on_socket(const NodeKind *kind, const CoreSet *cores, int socket);

/* The threads of a core that --threads-per-core leaves a job. */
static inline int threads_in_use(const AllocShape *shape, const NodeKind *kind)
{
    int threads = kind_cpus_per_core(kind);
    return shape->threads_per_core ? MIN(threads, shape->threads_per_core) : threads;
}

/* How a job's CPUs turn into cores of one kind of node. */
typedef struct {
    int threads;   /* those of each core that it uses */
    int task_cpus; /* if each task keeps several cores to itself, its CPUs; else 0 */
} CoreUse;

CoreUse core_use(const AllocShape *shape, const Cluster *cluster, const NodeKind *kind);

static inline int cpus_of_cores(CoreUse use, int cores)
{
    if (!use.task_cpus)
        return cores * use.threads;
    int task_cores = (int)divide_up(use.task_cpus, use.threads);
    return cores / task_cores * use.task_cpus + cores % task_cores * use.threads;
}

static inline int cores_for_cpus(CoreUse use, int cpus)
{
    if (!use.task_cpus)
        return (int)divide_up(cpus, use.threads);
    int64_t for_whole_tasks = cpus / use.task_cpus * divide_up(use.task_cpus, use.threads);
    return (int)(for_whole_tasks + divide_up(cpus % use.task_cpus, use.threads));
}
