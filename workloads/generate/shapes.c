#include "workloads/generate/shapes.h"

#include "workloads/sbatch/values.h"

static bool chance(GRand *dice, double probability)
{
    return g_rand_double(dice) < probability;
}

/* Doubles `from` a random number of times, up to `most`. */
static int grow(GRand *dice, int from, int most, double probability)
{
    while (from < most && chance(dice, probability))
        from = from > most / 2 ? most : 2 * from;
    return from;
}

static int threads_of(const NodeKind *kind)
{
    return MAX(kind->cpus / MAX(kind->cores, 1), 1);
}

/* Whole cores, within the partition's ceilings. */
static int cpus_on_offer(const PartitionNodes *offer)
{
    int64_t by_socket = (int64_t)offer->partition->max_cpus_per_socket * offer->kind->sockets;
    int cpus = (int)MIN(MIN(kind_usable_cpus(offer->kind), offer->partition->max_cpus_per_node),
                        by_socket);
    return MAX(cpus - cpus % threads_of(offer->kind), 1);
}

static int draw_nodes(const PartitionNodes *offer, GRand *dice, double probability)
{
    int least = MAX(offer->partition->min_nodes, 1);
    int most = MIN(offer->nodes >= 4 ? MAX(offer->nodes / 4, 2) : 1, offer->partition->max_nodes);
    return least < most && chance(dice, probability) ? grow(dice, MAX(least, 2), most, 0.4) : least;
}

static int64_t most_memory_mb(const PartitionNodes *offer, int cpus)
{
    MemAmount most = offer->partition->defaults.max_mem;
    return most.basis == MEM_UNSET || !most.mb ? INT64_MAX
                                               : most.mb * (most.basis == MEM_PER_CPU ? cpus : 1);
}

/* Up to the share of the node's memory that goes with its share of the CPUs. */
static int64_t draw_memory(const PartitionNodes *offer, GRand *dice, int cpus)
{
    int64_t usable_mb = kind_usable_mem_mb(offer->kind);
    int64_t mb =
        usable_mb * cpus / MAX(kind_usable_cpus(offer->kind), cpus) / grow(dice, 1, 4, 0.4);
    mb = MIN(mb, most_memory_mb(offer, cpus));
    return MAX(mb > 4096 ? mb - mb % 1024 : mb, 1);
}

static DrawnShape assemble(const PartitionNodes *offer, GRand *dice, int nodes, int tasks_per_node,
                           int cpus_per_task)
{
    int cpus = tasks_per_node * cpus_per_task;
    int64_t mem_mb = draw_memory(offer, dice, cpus);
    return (DrawnShape){
        .request = {.min_nodes = nodes,
                    .max_nodes = nodes,
                    .tasks_per_node = nodes > 1 ? tasks_per_node : 0,
                    .cpus_per_task = nodes > 1 ? cpus_per_task : cpus,
                    .mem = {MEM_PER_NODE, mem_mb}},
        .totals = {.nodes = nodes, .cpus = nodes * cpus, .mem_mb = nodes * mem_mb},
    };
}

/* The same cores and memory, asked for with one thread a core. */
static void forgo_threads(DrawnShape *shape, const PartitionNodes *offer)
{
    Request *request = &shape->request;
    request->cpus_per_task /= threads_of(offer->kind);
    int64_t mb = MIN(request->mem.mb, most_memory_mb(offer, request->cpus_per_task));
    request->mem = (MemAmount){MEM_PER_CPU, MAX(mb / request->cpus_per_task, 1)};
    request->hint = HINT_NOMULTITHREAD;
}

static DrawnShape draw_cpu_job(const PartitionNodes *offer, GRand *dice)
{
    int cpus = cpus_on_offer(offer), threads = MIN(threads_of(offer->kind), cpus);
    int nodes = draw_nodes(offer, dice, 0.08);
    if (nodes > 1)
        return assemble(offer, dice, nodes, MIN(cpus / threads, offer->cluster->max_tasks_per_node),
                        threads);
    DrawnShape shape = assemble(offer, dice, 1, 1, grow(dice, threads, cpus, 0.78));
    /* Memory by the CPU would be charged for all CPUs of a whole node or socket. */
    bool by_core = offer->partition->selection.unit == UNIT_CORE &&
                   offer->partition->over_subscribe != SHARE_EXCLUSIVE;
    if (by_core && threads > 1 && threads == threads_of(offer->kind) && chance(dice, 0.1))
        forgo_threads(&shape, offer);
    return shape;
}

/* The type of one of the node's GPUs, and how many it has of that type. */
static int draw_gpu_type(const NodeKind *kind, GRand *dice, const char **type)
{
    int chosen = g_rand_int_range(dice, 0, kind->gpus), count = 0;
    for (const GresUnit *unit = kind->units; chosen >= 0; unit++)
        if (is_gpu(unit->name)) {
            *type = unit->type;
            chosen -= (int)unit->count;
        }
    for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++)
        if (is_gpu(unit->name) && unit->type == *type)
            count += (int)unit->count;
    return count;
}

/* One job in eight wants twice its GPUs' share of the node, which is what strands GPUs. */
static DrawnShape draw_gpu_job(const PartitionNodes *offer, GRand *dice)
{
    const char *type = NULL;
    int most = draw_gpu_type(offer->kind, dice, &type);
    int nodes = draw_nodes(offer, dice, 0.04);
    int gpus = nodes > 1 ? most : grow(dice, 1, most, 0.33);
    int all = cpus_on_offer(offer), threads = MIN(threads_of(offer->kind), all);
    int share = all / threads * gpus / offer->kind->gpus * threads;
    int wanted = chance(dice, 0.125) ? 2 * share : share, cpus = CLAMP(wanted, threads, all);
    int tasks = gpus > 1 && cpus / threads % gpus == 0 ? gpus : 1;
    DrawnShape shape = assemble(offer, dice, nodes, tasks, cpus / tasks);
    if (chance(dice, 0.2))
        type = NULL;
    gres_entry(&shape.request, "gpu", type)->per_node = gpus;
    shape.totals.gpus = nodes * gpus;
    shape.gpu_type = type;
    return shape;
}

/* A core on each of a few nodes, with any GPU if the kind has one. It can span kinds of node. */
static DrawnShape draw_thin_job(const PartitionNodes *offer, GRand *dice)
{
    int cpus = MIN(threads_of(offer->kind), cpus_on_offer(offer)), gpus = offer->kind->gpus > 0;
    DrawnShape shape = assemble(offer, dice, 1, 1, cpus);
    int suitable = 0;
    NODESET_EACH (index, offer->partition->nodes) {
        const Node *node = &offer->cluster->nodes[index];
        suitable += node->state == NODE_UP && kind_usable_cpus(node->kind) >= cpus &&
                    node->kind->gpus >= gpus &&
                    kind_usable_mem_mb(node->kind) >= shape.request.mem.mb;
    }
    int wanted = grow(dice, 2, 4, 0.4);
    int nodes =
        MAX(MIN(MIN(wanted, suitable), offer->partition->max_nodes), offer->partition->min_nodes);
    shape.request.min_nodes = shape.request.max_nodes = nodes;
    shape.totals = (Totals){.nodes = nodes,
                            .cpus = nodes * cpus,
                            .gpus = nodes * gpus,
                            .mem_mb = nodes * shape.request.mem.mb};
    if (gpus)
        gres_entry(&shape.request, "gpu", NULL)->per_node = gpus;
    return shape;
}

DrawnShape shape_draw(const PartitionNodes *offer, GRand *dice)
{
    if (offer->cluster->is_pool) {
        int processors = grow(dice, 1, MAX(offer->kind->cpus / 2, 1), 0.75);
        return (DrawnShape){.request.tasks = processors,
                            .totals = {.nodes = 1, .cpus = processors}};
    }
    if (chance(dice, 0.03))
        return draw_thin_job(offer, dice);
    return offer->kind->gpus ? draw_gpu_job(offer, dice) : draw_cpu_job(offer, dice);
}
