/* The least room that a demand can do with. */
#include "model/alloc/demand/demand.h"

int64_t shape_least_mem_mb(const AllocShape *shape)
{
    if (shape_charges_gpus(shape))
        return shape->mem_per_gpu_mb;
    if (shape->mem.basis != MEM_PER_CPU)
        return shape->mem.mb;
    int cpus = MAX(MAX(shape->tasks_per_node, shape->min_cpus_per_node), shape->cpus_per_task);
    return shape->mem.mb * cpus;
}

static int least_gpus_per_node(const AllocShape *shape)
{
    int64_t gpus = 0;
    for (const GresShape *gres = shape->gres; gres < shape->gres + shape->gres_count; gres++)
        if (gres->is_gpu)
            gpus += capped(gres_least_per_node(gres));
    return capped(gpus);
}

/* What is left for one node of a total, when all the others are as large as can be. */
static int64_t left_for_one(int64_t total, const AllocShape *shape, int64_t largest)
{
    return shape->max_nodes ? total - (shape->max_nodes - 1) * largest : 0;
}

static bool counts_mem_by_cpu(const AllocShape *shape)
{
    return shape->mem.basis == MEM_PER_CPU && !shape_charges_gpus(shape);
}

static NodeRoom find_floor(const AllocShape *shape)
{
    NodeRoom floor = {
        .cpus = MAX(shape->min_cpus_per_node, shape_task_cpus_per_node(shape)),
        .gpus = least_gpus_per_node(shape),
        .mem_mb = MAX(shape_least_mem_mb(shape), 1),
        .idle = shape->keeps_nodes,
    };
    /* With a GRES count per job, small nodes matter too: see keep_gres_of_rejected_node. */
    if (shape->max_nodes == 1 && !shape->has_gres_per_job) {
        floor.cpus = MAX(floor.cpus, shape->min_cpus);
        if (counts_mem_by_cpu(shape))
            floor.mem_mb = MAX(floor.mem_mb, shape->mem.mb * shape->min_cpus);
    }
    return floor;
}

/* --spread-job and LLN may credit a node with CPUs that it lacks, and segments round down. */
static bool counts_cpus_truly(const Demand *demand)
{
    return demand->shape.max_nodes == 1 || !(demand->options.spread || demand->options.segment ||
                                             demand->partition->selection.least_loaded);
}

/* With restricted cores, a job can start short of its GPUs; --spread-job can exceed its nodes. */
static bool counts_gpus_truly(const Demand *demand, const Cluster *cluster)
{
    for (int k = 0; k < cluster->kind_count; k++)
        if (cluster->kinds[k].restricted_cores_per_gpu)
            return false;
    return demand->shape.has_gres_per_job && !demand->options.spread;
}

void demand_find_bounds(Demand *demand, const Site *site, NodeRoom largest)
{
    const AllocShape *shape = &demand->shape;
    NodeRoom floor = find_floor(shape), each = floor;
    Totals least = {shape->min_nodes, capped((int64_t)shape->min_nodes * each.cpus),
                    capped((int64_t)shape->min_nodes * each.gpus),
                    product(each.mem_mb, shape->min_nodes)};
    if (counts_cpus_truly(demand)) {
        least.cpus = MAX(least.cpus, shape->min_cpus);
        each.cpus = (int)MAX(each.cpus, left_for_one(shape->min_cpus, shape, largest.cpus));
        if (counts_mem_by_cpu(shape)) {
            least.mem_mb = MAX(least.mem_mb, shape->mem.mb * shape->min_cpus);
            each.mem_mb = MAX(each.mem_mb, shape->mem.mb * each.cpus);
        }
    }
    if (counts_gpus_truly(demand, &site->cluster)) {
        least.gpus = MAX(least.gpus, (int)shape_gpus(shape, shape->min_nodes));
        each.gpus = (int)MAX(each.gpus, left_for_one(least.gpus, shape, largest.gpus));
    }
    if (shape_shares_cores(shape, site) || shape->core_spec || shape->thread_spec) {
        floor.cpus = each.cpus = least.cpus = 0;
        floor.idle = each.idle = false;
    }
    if (!demand->partition->selection.tracks_memory)
        floor.mem_mb = each.mem_mb = least.mem_mb = 0;
    demand->needs.least = least;
    demand->needs.least_per_node = each;
    demand->needs.floor = floor;
}
