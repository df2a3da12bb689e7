/* Taking a node: its offer is cut down to what the job still lacks. */
#include "model/alloc/choose/choose.h"

int64_t choice_cpu_budget(const NodeSearch *search)
{
    const AllocShape *shape = search->shape;
    int64_t for_gpus = (int64_t)shape->gpu_cpus_per_node * search->remaining.nodes;
    return MAX(MAX(for_gpus, shape->gpu_cpus), shape->min_cpus);
}

void choice_set_budgets(NodeSearch *search, int64_t cpu_budget)
{
    const AllocShape *shape = search->shape;
    Remaining *remaining = &search->remaining;
    remaining->cpu_budget = remaining->task_budget = cpu_budget;
    if (!shape->overcommit && shape->cpus_per_task > 1)
        remaining->task_budget = shape->tasks_per_node
                                     ? (int64_t)shape->tasks_per_node * remaining->node_room
                                     : cpu_budget / shape->cpus_per_task;
}

void choice_begin(NodeSearch *search)
{
    NodeCounts goal = search->goal;
    search->remaining = (Remaining){
        .cpus = search->shape->min_cpus,
        /* With a GRES count per job, a range of nodes means its lower end. */
        .nodes = search->shape->has_gres_per_job ? MIN(goal.min, goal.wanted)
                                                 : MAX(goal.min, goal.wanted),
        .least_nodes = goal.min,
        .node_room = goal.max,
    };
    choice_set_budgets(search, choice_cpu_budget(search));
    nodeset_clear(search->chosen);
    search->offers.fitted_from = NULL;
}

/* Quirk: a node is taken for all that it offers, less only one core (a socket under CR_Socket) for
 * each node that must follow, so -N2 -n16 gets 15 and 1. */
static int64_t hold_back_a_core_per_node(const NodeSearch *search, const NodeKind *kind)
{
    int64_t each = core_use(search->shape, search->cluster, kind).threads;
    if (search->question->partition->selection.unit == UNIT_SOCKET)
        each *= kind->cores_per_socket;
    return each * MAX(search->remaining.least_nodes - 1, 0);
}

/* Cuts the node's offer to the budget, but not below what each of the job's nodes must have. */
static int within_budget(NodeSearch *search, int node, int cpus)
{
    const AllocShape *shape = search->shape;
    int64_t budget =
        search->remaining.cpu_budget - hold_back_a_core_per_node(search, search_kind(search, node));
    if (shape->takes_all || cpus <= budget)
        return cpus;
    NodeOffer *offer = offers_edit(search, node);
    int for_gres = offer->min_cpus ? offer->min_cpus : shape->gpu_cpus_per_node;
    return offer->cpus = (int)MAX(budget, MAX(shape->min_cpus_per_node, for_gres));
}

/* Fewer GPUs bring fewer restricted cores. Returns the CPUs that are left of `cpus`. */
static int keep_cores_of_gpus(const NodeKind *kind, NodeOffer *offer, const GresShape *asked,
                              int64_t count, int cpus)
{
    if (!kind->restricted_cores_per_gpu || !(asked->is_gpu || asked->is_shared) ||
        !restricted_keep_for(kind, offer, count))
        return cpus;
    return MIN(cpus, offer_cores(kind, offer) * kind_cpus_per_core(kind));
}

/* Fewer tasks need fewer of the devices that are counted by the task. Returns the CPUs left. */
static int lower_tasks(const NodeSearch *search, int node, NodeOffer *offer, int64_t tasks,
                       int cpus)
{
    const AllocShape *shape = search->shape;
    for (int g = 0; g < shape->gres_count; g++) {
        const GresShape *asked = &shape->gres[g];
        if (!gres_follows_tasks(shape, asked) ||
            search->question->partition->selection.unit == UNIT_SOCKET)
            continue;
        int64_t devices = gres_for_tasks(shape, asked, tasks);
        if (!asked->per_task)
            tasks = devices * shape->tasks_per_gpu;
        offer->gres[g].count = MIN(offer->gres[g].count, devices);
        cpus = keep_cores_of_gpus(search_kind(search, node), offer, asked, devices, cpus);
    }
    offer->max_tasks = (int)tasks;
    return cpus;
}

/* Counts the node's devices towards the job's, and returns the CPUs that go with them. */
static int add_devices(NodeSearch *search, int node, NodeOffer *offer, int cpus, int least_cpus)
{
    const AllocShape *shape = search->shape;
    int64_t gpu_cpus = 0;
    for (int g = 0; g < shape->gres_count; g++) {
        const GresShape *asked = &shape->gres[g];
        if (!asked->per_job)
            continue;
        int64_t count = offer->gres[g].count,
                missing = asked->per_job - search->remaining.gres_found[g];
        if (asked->is_gpu && shape->cpus_per_gpu) {
            count = MIN(count, cpus / shape->cpus_per_gpu);
            gpu_cpus = MAX(gpu_cpus, count * shape->cpus_per_gpu);
        }
        if (!asked->per_task && !shape->tasks_per_gpu)
            count = MAX(missing > 0 ? MIN(count, missing) : count, MAX(asked->per_node, 1));
        cpus = keep_cores_of_gpus(search_kind(search, node), offer, asked, count, cpus);
        if (cpus < least_cpus)
            return 0;
        search->remaining.gres_found[g] += offer->gres[g].count = count;
    }
    return gpu_cpus > least_cpus ? (int)MIN(cpus, gpu_cpus) : cpus;
}

/* Quirk: if fewer tasks are left than nodes must follow, the tasks have no limit from there on. */
static void lift_overdrawn_task_budget(Remaining *remaining, int later_nodes)
{
    if (remaining->task_budget < later_nodes)
        remaining->task_budget = UNLIMITED;
}

/* Quirk: a node that is taken after the job's tasks have run out still gets one. */
static int grant_a_task_beyond_the_budget(Remaining *remaining)
{
    remaining->task_budget++;
    return 1;
}

/* Quirk: with -m plane and a GRES count per job, a node gives devices for only one plane. */
static int64_t limit_tasks_to_one_plane(const PlacementOptions *options, int64_t tasks)
{
    return options->over_nodes == DIST_PLANE ? MIN(tasks, MAX(options->plane_size, 1)) : tasks;
}

/* With a GRES count per job, a node gets its tasks and devices as it is taken: all that its CPUs
 * hold, less a task for each node that must follow. Returns its CPUs, or 0 if it is of no use. */
static int take_tasks_and_devices(NodeSearch *search, int node, int cpus)
{
    const AllocShape *shape = search->shape;
    Remaining *remaining = &search->remaining;
    NodeOffer *offer = offers_edit(search, node);
    int later_nodes = MAX(remaining->least_nodes - 1, 0);
    lift_overdrawn_task_budget(remaining, later_nodes);
    int64_t tasks = remaining->task_budget - later_nodes;
    if (!shape->overcommit)
        tasks = MIN(tasks, cpus / shape->cpus_per_task);
    if (!tasks)
        tasks = grant_a_task_beyond_the_budget(remaining);
    tasks = limit_tasks_to_one_plane(&search->question->demand->options, tasks);
    if (tasks < offer->max_tasks)
        cpus = lower_tasks(search, node, offer, tasks, cpus);
    tasks = offer->max_tasks;
    int least_cpus = capped((shape->overcommit ? 1 : tasks) * shape->cpus_per_task);
    least_cpus = MAX(least_cpus, shape->min_cpus_per_node);
    if (!tasks || cpus < least_cpus)
        return offer->cpus = 0;
    remaining->task_budget -= tasks;
    return offer->cpus = add_devices(search, node, offer, cpus, least_cpus);
}

static bool take_exactly(NodeSearch *search, int node, int cpus)
{
    Remaining *remaining = &search->remaining;
    search->offers.fitted_from = NULL;
    if (cpus && search->shape->has_gres_per_job)
        cpus = take_tasks_and_devices(search, node, cpus);
    if (!cpus)
        return false;
    remaining->cpus -= cpus;
    remaining->cpu_budget -= cpus;
    remaining->nodes--;
    remaining->least_nodes--;
    remaining->node_room--;
    nodeset_add(search->chosen, node);
    return true;
}

bool take_node(NodeSearch *search, int node, int cpus)
{
    return take_exactly(search, node, within_budget(search, node, cpus));
}

/* Under -m arbitrary, a node holds a task for each time that it is named. */
static bool take_listed(NodeSearch *search, int node, int cpus)
{
    const AllocShape *shape = search->shape;
    int needed =
        capped((int64_t)search->question->demand->listed_tasks[node] * shape->cpus_per_task);
    needed = MAX(needed, MAX(shape->min_cpus_per_node, shape->gpu_cpus_per_node));
    return cpus >= needed && take_exactly(search, node, offers_edit(search, node)->cpus = needed);
}

ChoiceStatus take_required_nodes(NodeSearch *search)
{
    if (!search->question->required)
        return CHOICE_OPEN;
    NODESET_EACH (node, search->question->required) {
        int cpus = offers_fit(search, node);
        if (search->remaining.node_room <= 0 ||
            !(search->question->demand->listed_tasks ? take_listed : take_node)(search, node, cpus))
            return CHOICE_HOPELESS;
    }
    if (choice_is_complete(search))
        return CHOICE_MADE;
    return search->remaining.node_room > 0 ? CHOICE_OPEN : CHOICE_HOPELESS;
}

void supply_add(NodeSupply *supply, const NodeSearch *search, int node, int cpus)
{
    supply->nodes++;
    supply->cpus += cpus;
    for (int g = 0; search->shape->has_gres_per_job && g < search->shape->gres_count; g++)
        supply->gres[g] += search_offer(search, node)->gres[g].count;
}

bool has_gres(const NodeSearch *search, const NodeSupply *supply)
{
    for (int g = 0; search->shape->has_gres_per_job && g < search->shape->gres_count; g++)
        if (search->remaining.gres_found[g] + (supply ? supply->gres[g] : 0) <
            search->shape->gres[g].per_job)
            return false;
    return true;
}
