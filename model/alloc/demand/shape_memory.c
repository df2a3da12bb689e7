/* Default memory, and how MaxMemPerCPU turns memory into CPUs. */
#include "model/alloc/demand/shape.h"

/* Four pebibytes: more than any node has, and small enough to multiply by a count. */
static const int64_t MOST_MB = INT64_C(1) << 32;

static MemAmount first_set(MemAmount own, MemAmount inherited)
{
    return own.basis != MEM_UNSET && own.mb ? own : inherited;
}

/* Quirk: until a job has nodes, --mem=0 counts as the memory of its partition's first node. */
static int64_t mem_0_means_first_node(const Cluster *cluster, const Partition *partition)
{
    int node = nodeset_next(partition->nodes, 0);
    return node < 0 ? 0 : kind_usable_mem_mb(cluster->nodes[node].kind);
}

static int expected_cpus_per_node(const AllocShape *shape, const Request *request,
                                  const Cluster *cluster, const Partition *partition)
{
    if (shape->core_sharing == CORES_EXCLUSIVE || request->sharing == SHARING_EXCLUSIVE) {
        int most = 0;
        NODESET_EACH (node, partition->nodes)
            most = MAX(most, cluster->nodes[node].kind->cpus);
        return most;
    }
    int64_t tasks = MAX(shape->tasks_per_node, 1);
    if (shape->max_nodes)
        tasks = MAX(tasks, divide_up(shape->tasks, shape->max_nodes));
    return MAX(capped(tasks * shape->cpus_per_task), shape->min_cpus_per_node);
}

/* Too much for each CPU: every task gets a multiple of its CPUs, with less memory each. */
static void spread_over_more_cpus(AllocShape *shape, int64_t limit_mb)
{
    int64_t factor = divide_up(shape->mem.mb, limit_mb);
    if (factor <= 1)
        return;
    shape->mem.mb = divide_up(shape->mem.mb, factor);
    shape->cpus_per_task = capped(shape->cpus_per_task * factor);
    if (shape->tasks)
        shape->min_cpus = capped((int64_t)shape->tasks * shape->cpus_per_task);
    else
        shape->min_cpus_per_node = shape->cpus_per_task;
}

/* Quirk: once MaxMemPerCPU has raised the CPUs of -n tasks, the job as a whole needs only one
 * node's part of them. */
static void need_cpus_of_one_node(AllocShape *shape)
{
    shape->min_cpus = shape->min_cpus_per_node;
}

/* Memory by the node needs this many CPUs on each. The tasks share them out. */
static void require_cpus_per_node(AllocShape *shape, int cpus)
{
    shape->min_cpus_per_node = cpus;
    shape->min_cpus = MAX(shape->min_cpus, cpus);
    if (shape->tasks_per_node) {
        shape->cpus_per_task = (int)divide_up(cpus, shape->tasks_per_node);
        shape->min_cpus_per_node = capped((int64_t)shape->cpus_per_task * shape->tasks_per_node);
    } else if (shape->tasks) {
        shape->cpus_per_task = capped(divide_up((int64_t)cpus * shape->min_nodes, shape->tasks));
        shape->min_cpus_per_node =
            capped((int64_t)shape->cpus_per_task * shape->tasks / shape->min_nodes);
        need_cpus_of_one_node(shape);
    } else {
        shape->cpus_per_task = MAX(shape->cpus_per_task, cpus);
    }
}

/* False if more CPUs cannot bring the job within the limit. */
static bool meet_limit(AllocShape *shape, MemAmount limit, const Request *request,
                       const Cluster *cluster, const Partition *partition)
{
    if (shape->mem.basis == MEM_PER_CPU && limit.basis == MEM_PER_CPU) {
        spread_over_more_cpus(shape, limit.mb);
        return true;
    }
    int64_t mb = shape->mem.mb ? shape->mem.mb : mem_0_means_first_node(cluster, partition);
    if (shape->mem.basis == MEM_PER_CPU)
        return mb * expected_cpus_per_node(shape, request, cluster, partition) <= limit.mb;
    if (limit.basis == MEM_PER_NODE)
        return mb <= limit.mb;
    int cpus = capped(divide_up(mb, limit.mb));
    if (cpus > shape->min_cpus_per_node) {
        require_cpus_per_node(shape, cpus);
        return true;
    }
    return cpus <= expected_cpus_per_node(shape, request, cluster, partition);
}

static int64_t mem_per_gpu_mb(const Request *request, const Cluster *cluster,
                              const Partition *partition)
{
    if (request->mem.basis == MEM_PER_GPU && request->mem.mb)
        return request->mem.mb;
    int64_t own = partition->defaults.default_mem_per_gpu_mb;
    return own ? own : cluster->defaults.default_mem_per_gpu_mb;
}

static int64_t requested_mem_mb(const AllocShape *shape, const Cluster *cluster,
                                const Partition *partition)
{
    if (shape_charges_gpus(shape))
        return shape->mem_per_gpu_mb * shape_gpus(shape, shape->min_nodes);
    if (shape->mem.basis == MEM_PER_CPU)
        return shape->mem.mb * shape->min_cpus;
    int64_t mb = shape->mem.mb ? shape->mem.mb : mem_0_means_first_node(cluster, partition);
    return mb * capped(shape->min_nodes);
}

void shape_apply_memory_rules(AllocShape *shape, const Request *request, const Cluster *cluster,
                              const Partition *partition)
{
    shape->mem_given = request->mem.basis == MEM_PER_NODE || request->mem.basis == MEM_PER_CPU;
    shape->mem = shape->mem_given
                     ? request->mem
                     : first_set(partition->defaults.default_mem, cluster->defaults.default_mem);
    shape->mem.mb = MIN(shape->mem.mb, MOST_MB);
    if (!shape->mem.mb)
        shape->mem.basis = MEM_PER_NODE;
    if (shape_gpus(shape, 1))
        shape->mem_per_gpu_mb = MIN(mem_per_gpu_mb(request, cluster, partition), MOST_MB);
    shape->requested_cpus = shape->min_cpus;
    shape->requested_mem_mb = requested_mem_mb(shape, cluster, partition);
    MemAmount limit = first_set(partition->defaults.max_mem, cluster->defaults.max_mem);
    int cpus_per_node = shape->min_cpus_per_node;
    shape->over_memory_limit = limit.mb && !meet_limit(shape, limit, request, cluster, partition);
    shape->memory_raised_cpus = shape->min_cpus_per_node > cpus_per_node;
}
