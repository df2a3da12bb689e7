/* How many tasks each chosen node holds. */
#include "model/alloc/layout/layout.h"

/* Without a stated count, the job has as many tasks as its least CPUs hold. */
static int task_count(const JobLayout *layout)
{
    const AllocShape *shape = layout->shape;
    int64_t nodes = layout->placement.share_count, offered = 0;
    if (shape->tasks_per_node)
        return capped(nodes * shape->tasks_per_node);
    if (shape->tasks && shape->tasks_fixed)
        return shape->tasks;
    int64_t cpus = MAX(shape->min_cpus, nodes * shape->min_cpus_per_node);
    int per_gpu = MAX(shape->tasks_per_gpu, shape_cpus_per_gpu(shape));
    if (per_gpu)
        cpus = MAX(cpus, shape_gpus(shape, (int)nodes) * per_gpu);
    for (int i = 0; i < nodes; i++)
        offered += layout->capacities[i].cpus;
    if (shape->overcommit && shape->tasks)
        cpus = MIN(offered, shape->tasks);
    return MAX(capped(cpus / shape->cpus_per_task), 1);
}

static int tasks_served_by_gres(const AllocShape *shape, const NodeOffer *offer)
{
    if (!shape->has_gres_per_task)
        return shape->gres_count ? offer->max_tasks : UNLIMITED;
    int64_t tasks = UNLIMITED;
    for (int g = 0; g < shape->gres_count; g++)
        if (shape->gres[g].per_task)
            tasks = MIN(tasks, offer->gres[g].count / shape->gres[g].per_task);
    return (int)tasks;
}

/* An exclusive job is offered all cores, unless it sets some aside itself. */
static void find_capacities(JobLayout *layout)
{
    const AllocShape *shape = layout->shape;
    for (int i = 0; i < layout->placement.share_count; i++) {
        int node = layout->placement.shares[i].node;
        const NodeOffer *offer = layout->offers[node];
        layout->capacities[i] = (TaskCapacity){offer->cpus, tasks_served_by_gres(shape, offer)};
        if (!shape->takes_all)
            continue;
        layout->capacities[i].tasks = UNLIMITED;
        if (shape->core_spec || shape->thread_spec)
            continue;
        const NodeKind *kind = layout_kind(layout, node);
        layout->capacities[i].cpus =
            kind_usable_cpus(kind) / kind_cpus_per_core(kind) * threads_in_use(shape, kind);
    }
}

static bool deals_planes(const JobLayout *layout)
{
    return layout->question->demand->options.over_nodes == DIST_PLANE && !layout->shape->takes_all;
}

/* Quirk: under -m plane, the last CPUs of a node get a task even if they are too few for it. */
static int planes_round_tasks_up(const JobLayout *layout, int cpus)
{
    return (int)divide_up(cpus, layout->shape->cpus_per_task);
}

static int room_for_tasks(const JobLayout *layout, int i)
{
    const AllocShape *shape = layout->shape;
    const NodeShare *share = &layout->placement.shares[i];
    const int *listed = layout->question->demand->listed_tasks;
    int most = layout->capacities[i].tasks;
    if (shape->tasks_per_node && !shape->takes_all && !deals_planes(layout))
        most = MIN(most, shape->tasks_per_node);
    if (listed)
        most = MIN(most, listed[share->node]);
    int cpus = layout->capacities[i].cpus - share->cpus;
    int by_cpus =
        deals_planes(layout) ? planes_round_tasks_up(layout, cpus) : cpus / shape->cpus_per_task;
    return MAX(MIN(by_cpus, most - share->tasks), 0);
}

/* Returns `tasks`. */
static int add_tasks(JobLayout *layout, int i, int tasks)
{
    NodeShare *share = &layout->placement.shares[i];
    share->tasks += tasks;
    share->cpus =
        MIN(share->cpus + tasks * layout->shape->cpus_per_task, layout->capacities[i].cpus);
    return tasks;
}

/* The tasks that a node gets at each turn: a plane, or as many as fill a core. */
static int tasks_per_turn(const JobLayout *layout, int i)
{
    const PlacementOptions *options = &layout->question->demand->options;
    if (layout->shape->takes_all)
        return 1;
    if (options->over_nodes == DIST_PLANE)
        return MAX(options->plane_size, 1);
    const NodeKind *kind = layout_kind(layout, layout->placement.shares[i].node);
    return MAX(kind_cpus_per_core(kind) / layout->shape->cpus_per_task, 1);
}

/* Deals tasks to the nodes in turn, many rounds at a time. Returns those that found no room. */
static int deal_in_turn(JobLayout *layout, int tasks)
{
    int count = layout->placement.share_count;
    while (tasks > 0) {
        int64_t per_round = 0;
        for (int i = 0; i < count; i++)
            per_round += room_for_tasks(layout, i) ? tasks_per_turn(layout, i) : 0;
        if (!per_round)
            break;
        int64_t rounds = MAX(tasks / per_round, 1);
        for (int i = 0; i < count && tasks > 0; i++) {
            int room = room_for_tasks(layout, i);
            int64_t due = rounds * tasks_per_turn(layout, i);
            tasks -= add_tasks(layout, i, (int)MIN(due, MIN(room, tasks)));
        }
    }
    return tasks;
}

/* Each node gets a task, and then another if its first core has just that much room left. */
static int deal_first_tasks(JobLayout *layout, int tasks)
{
    int count = layout->placement.share_count;
    for (int i = 0; i < count && tasks > 0; i++)
        tasks -= add_tasks(layout, i, 1);
    for (int i = 0; i < count && tasks > 0 && !layout->shape->takes_all; i++) {
        const NodeShare *share = &layout->placement.shares[i];
        int per_core = kind_cpus_per_core(layout_kind(layout, share->node));
        int fitting = share->cpus % per_core / layout->shape->cpus_per_task;
        int room = fitting ? room_for_tasks(layout, i) : 0;
        tasks -= add_tasks(layout, i, MIN(MIN(fitting, room), tasks));
    }
    return tasks;
}

/* --overcommit gives each node one task's CPUs, unless the job states what a task needs. */
static bool stops_at_one_task(const AllocShape *shape)
{
    return shape->overcommit && !shape->takes_all && !shape->cpus_per_task_given &&
           !shape->has_gres_per_task;
}

bool layout_deal_tasks(JobLayout *layout)
{
    const AllocShape *shape = layout->shape;
    int count = layout->placement.share_count;
    find_capacities(layout);
    int tasks = task_count(layout);
    if (!deals_planes(layout) || stops_at_one_task(shape))
        tasks = deal_first_tasks(layout, tasks);
    tasks = stops_at_one_task(shape) ? 0 : deal_in_turn(layout, tasks);
    /* What the devices serve is only a preference, unless they are counted by the task. */
    for (int i = 0; i < count && !shape->has_gres_per_task; i++)
        layout->capacities[i].tasks = UNLIMITED;
    tasks = deal_in_turn(layout, tasks);
    for (int i = 0; i < count; i++) {
        NodeShare *share = &layout->placement.shares[i];
        int most = layout->capacities[i].cpus;
        int for_gres = layout->offers[share->node]->min_cpus;
        share->cpus = shape->takes_all ? most : MAX(share->cpus, MIN(for_gres, most));
    }
    return !tasks || is_linear(layout->question->cluster);
}

/* So many tasks go on so many cores; one of the two is 1. */
typedef struct {
    int tasks, cores;
} TaskDensity;

static TaskDensity task_density(const JobLayout *layout, const NodeShare *share)
{
    const AllocShape *shape = layout->shape;
    int stated = shape_tasks_per_core(shape, layout->question->cluster);
    if (stated)
        return (TaskDensity){stated, 1};
    int task_cpus = MAX(share->tasks ? share->cpus / share->tasks : shape->cpus_per_task, 1);
    const NodeKind *kind = layout_kind(layout, share->node);
    int threads = threads_in_use(shape, kind);
    if (threads >= task_cpus)
        return (TaskDensity){threads / task_cpus, 1};
    return (TaskDensity){1, MAX(task_cpus / kind_cpus_per_core(kind), 1)};
}

int layout_tasks_by_socket(const JobLayout *layout, const NodeShare *share, int *by_socket)
{
    const AllocShape *shape = layout->shape;
    const NodeKind *kind = layout_kind(layout, share->node);
    TaskDensity density = task_density(layout, share);
    int tasks = 0, places = 0;
    for (int s = 0; s < kind->sockets; s++) {
        int here =
            (int)divide_up(cores_on_socket(kind, &share->cores, s), density.cores) * density.tasks;
        by_socket[s] = shape->tasks_per_socket ? MIN(here, shape->tasks_per_socket) : here;
        tasks += by_socket[s];
        places += (int)divide_up(by_socket[s], density.tasks) * density.tasks;
    }
    int dealt = shape->tasks_per_node && share->tasks ? shape->tasks_per_node : share->tasks;
    return tasks - MAX(places - dealt, 0);
}
