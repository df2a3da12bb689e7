/* The first stage: a request's numbers after all inference, defaults and partition rules. */
#pragma once

#include "model/placement.h"
#include "model/refusal.h"
#include "model/request.h"

typedef struct {
    const char *name, *type;
    int64_t per_job, per_node, per_socket, per_task;
    int64_t total;          /* on the least number of nodes */
    int request;            /* in the Request's `gres`, or -1 if --ntasks-per-gpu implies it */
    bool is_gpu, is_shared; /* the second: shard or mps */
} GresShape;

/* Zero means "not known" or "no constraint", except where a comment says otherwise. */
typedef struct {
    int min_nodes, max_nodes, tasks;
    int cpus_per_task, min_cpus, min_cpus_per_node; /* at least 1 */
    int tasks_per_node, tasks_per_socket, tasks_per_core, tasks_per_gpu;
    int sockets_per_node, cores_per_socket, threads_per_core;
    int core_spec, thread_spec;
    bool wants_max_nodes; /* of a range of nodes, it tries for the upper end */
    bool tasks_fixed;     /* else the nodes that it gets decide the count */
    bool cpus_per_task_given, overcommit;

    MemAmount mem; /* per node or per CPU */
    int64_t mem_per_gpu_mb;
    int64_t requested_mem_mb; /* these two as in ReqTRES, which MaxMemPerCPU does not change */
    int requested_cpus;
    bool mem_given;
    bool memory_raised_cpus; /* MaxMemPerCPU raised min_cpus_per_node */
    bool over_memory_limit, over_cpu_limit;

    GresShape *gres;
    int gres_count;
    int cpus_per_gpu, default_cpus_per_gpu;
    int gpu_cpus_per_node, gpu_cpus; /* the least CPUs for its GPUs: on a node, and in all */
    bool has_gres_per_job, has_gres_per_task;
    bool enforce_binding, one_task_per_sharing;

    CoreSharing core_sharing;
    bool takes_all;   /* every core and device of its nodes */
    bool keeps_nodes; /* and lets nobody else on them */
    bool owner_only, whole_topo;
} AllocShape;

/* `listed_nodes` is how many nodes -w names, and `shape->gres` has room for MAX_GRES_REQUESTS.
 * Returns why Slurm refuses the request, if it does. */
Refusal shape_normalise(AllocShape *shape, const Request *request, int listed_nodes,
                        const Cluster *cluster, const Partition *partition);

/* Parts of shape_normalise. Both the client and the controller derive counts from the GRES. */
bool shape_derive_from_gres(AllocShape *shape, const Request *request, const Cluster *cluster);
void shape_apply_gpu_defaults(AllocShape *shape, const Cluster *cluster,
                              const Partition *partition);
void shape_apply_memory_rules(AllocShape *shape, const Request *request, const Cluster *cluster,
                              const Partition *partition);

/* How many GPUs the job has on this many nodes. */
int64_t shape_gpus(const AllocShape *shape, int nodes);

/* Shards and MPS without a type of their own have their GPU's. */
static inline bool unit_serves(const NodeKind *kind, int u, const GresShape *gres)
{
    const GresUnit *unit = &kind->units[u];
    const GresUnit *typed = unit->type || unit->backing < 0 ? unit : &kind->units[unit->backing];
    return unit->name == gres->name && (!gres->type || gres->type == typed->type);
}

/* Does the job's count of this GRES on a node depend on its tasks there? */
static inline bool gres_follows_tasks(const AllocShape *shape, const GresShape *gres)
{
    return !gres->per_node && (gres->per_task || shape->tasks_per_gpu);
}

static inline int64_t gres_for_tasks(const AllocShape *shape, const GresShape *gres, int64_t tasks)
{
    return gres->per_task ? tasks * gres->per_task : tasks / shape->tasks_per_gpu;
}

static inline int64_t gres_least_per_node(const GresShape *gres)
{
    return MAX(MAX(gres->per_node, gres->per_task), MAX(gres->per_socket, 1));
}

static inline int shape_cpus_per_gpu(const AllocShape *shape)
{
    return shape->cpus_per_gpu ? shape->cpus_per_gpu : shape->default_cpus_per_gpu;
}

static inline bool shape_charges_gpus(const AllocShape *shape)
{
    return shape->mem_per_gpu_mb && !shape->mem_given;
}

/* Counts are multiplied as the user typed them, so they are held to a size that cannot overflow. */
static inline int capped(int64_t count)
{
    return (int)MIN(count, UNLIMITED / 2);
}

/* A product that stops at the largest number. A factor that is not known counts as 1. */
static inline int64_t product(int64_t count, int factor)
{
    int64_t result;
    return __builtin_mul_overflow(count, MAX(factor, 1), &result) ? INT64_MAX : result;
}

/* The CPUs of the tasks that every node is known to hold. */
static inline int shape_task_cpus_per_node(const AllocShape *shape)
{
    bool all_on_one = shape->max_nodes == 1 && !shape->overcommit;
    int64_t tasks = shape->tasks_per_node ? shape->tasks_per_node : all_on_one ? shape->tasks : 1;
    return capped(MAX(tasks, 1) * shape->cpus_per_task);
}

/* Unlike `tasks_per_core`, this keeps to CR_ONE_TASK_PER_CORE under --hint=multithread too. */
static inline int shape_tasks_per_core(const AllocShape *shape, const Cluster *cluster)
{
    return shape->tasks_per_core ? shape->tasks_per_core : cluster->selection.one_task_per_core;
}

/* The CPUs that go with each device: by --cpus-per-gpu, --ntasks-per-gpu or DefCpuPerGPU. */
static inline int shape_cpus_per_device(const AllocShape *shape, const GresShape *gres)
{
    if (shape->tasks_per_gpu && !(gres->is_gpu && shape->cpus_per_gpu))
        return capped((int64_t)shape->tasks_per_gpu * shape->cpus_per_task);
    return gres->is_gpu ? shape_cpus_per_gpu(shape) : 0;
}
