/* What sbatch and then the controller infer from the options for nodes, tasks and CPUs. */
#include "model/alloc/demand/shape.h"

static void copy_options(AllocShape *shape, const Request *request)
{
    *shape = (AllocShape){
        .gres = shape->gres,
        .min_nodes = request->min_nodes,
        .max_nodes = request->max_nodes,
        .tasks = request->tasks,
        .cpus_per_task = request->cpus_per_task,
        .min_cpus_per_node = request->min_cpus_per_node,
        .tasks_per_node = request->tasks_per_node,
        .tasks_per_socket = request->tasks_per_socket,
        .tasks_per_core = request->tasks_per_core,
        .tasks_per_gpu = request->tasks_per_gpu,
        .sockets_per_node = request->sockets_per_node,
        .cores_per_socket = request->cores_per_socket,
        .threads_per_core = request->threads_per_core,
        .cpus_per_gpu = request->cpus_per_gpu,
        .overcommit = request->overcommit,
    };
}

/* Any option that describes sockets, cores or threads overrides --hint. */
static void apply_hint(AllocShape *shape, Hint hint, const Selection *selection)
{
    if (shape->tasks_per_core || shape->sockets_per_node || shape->cores_per_socket ||
        shape->threads_per_core)
        hint = HINT_NONE;
    if (hint != HINT_NONE && hint != HINT_MULTITHREAD)
        shape->threads_per_core = 1;
    if (hint == HINT_MEMORY_BOUND)
        shape->cores_per_socket = 1;
    if (selection->one_task_per_core && !shape->tasks_per_core && hint != HINT_MULTITHREAD)
        shape->tasks_per_core = 1;
}

/* A fixed node count without a task count means a task for each node, or for each socket, core
 * or thread that the options ask of it. Returns the client's guess at the task count. */
static int infer_tasks(AllocShape *shape)
{
    bool nodes_fixed = !shape->max_nodes || shape->max_nodes == shape->min_nodes;
    if (shape->tasks || !nodes_fixed)
        return MAX(shape->tasks, 1);
    if (shape->tasks_per_node)
        return capped((int64_t)MAX(shape->min_nodes, 1) * shape->tasks_per_node);
    int tasks = shape->min_nodes;
    const int parts[] = {shape->sockets_per_node, shape->cores_per_socket, shape->threads_per_core};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            shape->tasks = tasks = capped((int64_t)tasks * parts[i]);
    return MAX(tasks, 1);
}

static void infer_as_client(AllocShape *shape, int listed_nodes)
{
    if (!shape->min_nodes)
        shape->min_nodes = listed_nodes;
    if (shape->tasks && shape->tasks < MAX(shape->min_nodes, shape->max_nodes)) {
        shape->max_nodes = shape->tasks;
        shape->min_nodes = MIN(shape->min_nodes, shape->tasks);
    }
    int64_t tasks = infer_tasks(shape);
    shape->min_cpus =
        shape->overcommit ? MAX(shape->min_nodes, 1) : capped(tasks * MAX(shape->cpus_per_task, 1));
    if (!shape->min_nodes && shape->tasks && shape->tasks_per_node)
        shape->min_nodes = (int)divide_up(shape->tasks, shape->tasks_per_node);
}

static void infer_as_controller(AllocShape *shape)
{
    shape->tasks_fixed = shape->tasks > 0;
    shape->min_nodes = MAX(shape->min_nodes, 1);
    int per_node = shape->tasks_per_gpu ? shape->tasks_per_gpu : shape->tasks_per_node;
    if (!shape->tasks)
        shape->tasks = capped((int64_t)shape->min_nodes * per_node);
    if (!shape->overcommit && shape->tasks > shape->min_cpus)
        shape->min_cpus = capped((int64_t)shape->tasks * MAX(shape->cpus_per_task, 1));
}

static void raise_to_min_nodes(AllocShape *shape, const Partition *partition)
{
    if (!shape->max_nodes || shape->max_nodes >= partition->min_nodes)
        shape->min_nodes = MAX(shape->min_nodes, partition->min_nodes);
}

static void settle_cpus(AllocShape *shape)
{
    shape->cpus_per_task_given = shape->cpus_per_task > 0;
    shape->cpus_per_task = MAX(shape->cpus_per_task, 1);
    int64_t tasks = !shape->overcommit && shape->tasks > 1 ? MAX(shape->tasks_per_node, 1) : 1;
    shape->min_cpus_per_node = MAX(shape->min_cpus_per_node, capped(tasks * shape->cpus_per_task));
}

/* Without -N, the task count is a ceiling on nodes, and --spread-job aims for it. */
static void settle_max_nodes(AllocShape *shape, const Request *request, const Cluster *cluster)
{
    shape->wants_max_nodes = shape->max_nodes || (request->spread && shape->tasks);
    if (request->use_min_nodes)
        shape->wants_max_nodes = false;
    if (!shape->max_nodes)
        shape->max_nodes = request->spread ? MIN(shape->tasks, cluster->node_count) : shape->tasks;
}

static void settle_sharing(AllocShape *shape, const Request *request, const Cluster *cluster,
                           const Partition *partition)
{
    if (cluster->allow_spec_resources_usage) {
        shape->core_spec = request->core_spec;
        shape->thread_spec = request->thread_spec;
    }
    bool forced = partition->over_subscribe == SHARE_FORCE;
    bool agreed = partition->over_subscribe == SHARE_YES && partition->max_share > 1 &&
                  request->sharing == SHARING_OVERSUBSCRIBE;
    if (partition->over_subscribe == SHARE_EXCLUSIVE)
        shape->core_sharing = CORES_EXCLUSIVE;
    else if (forced || agreed)
        shape->core_sharing = CORES_OVERSUBSCRIBED;
    shape->takes_all = request->sharing == SHARING_EXCLUSIVE ||
                       shape->core_sharing == CORES_EXCLUSIVE || shape->core_spec ||
                       shape->thread_spec || cluster->selection.unit == UNIT_NODE;
    shape->keeps_nodes = shape->takes_all && !agreed && !(forced && partition->max_share > 1);
    shape->owner_only = request->sharing == SHARING_EXCLUSIVE_USER || partition->exclusive_user;
    shape->whole_topo = request->sharing == SHARING_EXCLUSIVE_TOPO || partition->exclusive_topo;
}

static void settle_gres_flags(AllocShape *shape, const Request *request, const Selection *selection)
{
    bool enforced = request->binding == BINDING_ENFORCE ||
                    (request->binding == BINDING_DEFAULT && selection->enforce_binding_gres);
    shape->enforce_binding = enforced && shape->gres_count;
    shape->one_task_per_sharing =
        request->one_task_per_sharing ||
        (selection->one_task_per_sharing_gres && !request->multiple_tasks_per_sharing);
}

static bool exceeds_partition_cpus(const AllocShape *shape, const Cluster *cluster,
                                   const Partition *partition)
{
    if (shape->min_cpus > (int64_t)partition->max_cpus_per_node * nodeset_count(partition->nodes))
        return true;
    int64_t cpus = 0;
    NODESET_EACH (node, partition->nodes)
        if ((cpus += cluster->nodes[node].kind->cpus) >= shape->min_cpus)
            return false;
    return true;
}

/* With --overcommit, each node must still have the sockets, cores and threads that are asked. */
static void count_overcommitted_cpus(AllocShape *shape)
{
    if (!shape->overcommit || shape->min_cpus != shape->min_nodes)
        return;
    const int parts[] = {shape->sockets_per_node, shape->cores_per_socket, shape->threads_per_core};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        shape->min_cpus = capped((int64_t)shape->min_cpus * MAX(parts[i], 1));
}

Refusal shape_normalise(AllocShape *shape, const Request *request, int listed_nodes,
                        const Cluster *cluster, const Partition *partition)
{
    copy_options(shape, request);
    apply_hint(shape, request->hint, &cluster->selection);
    if (request->over_nodes == DIST_ARBITRARY && !shape->min_nodes)
        shape->min_nodes = shape->max_nodes = listed_nodes;
    infer_as_client(shape, listed_nodes);
    if (!shape_derive_from_gres(shape, request, cluster))
        return REFUSED_GRES;
    infer_as_controller(shape);
    raise_to_min_nodes(shape, partition);
    if (!shape_derive_from_gres(shape, request, cluster))
        return REFUSED_GRES;
    settle_gres_flags(shape, request, &cluster->selection);
    if (shape->one_task_per_sharing && !cluster->selection.multiple_sharing_gres)
        return REFUSED_GRES;
    if (shape->max_nodes && shape->max_nodes < shape->min_nodes)
        return REFUSED_NODE_COUNT;
    if (shape->tasks && shape->tasks < shape->min_nodes)
        return REFUSED_TASK_COUNT;
    settle_cpus(shape);
    settle_max_nodes(shape, request, cluster);
    settle_sharing(shape, request, cluster, partition);
    shape->over_cpu_limit = exceeds_partition_cpus(shape, cluster, partition);
    shape_apply_memory_rules(shape, request, cluster, partition);
    shape_apply_gpu_defaults(shape, cluster, partition);
    count_overcommitted_cpus(shape);
    return NOT_REFUSED;
}
