/* Keeping count of what a job still lacks, and cutting offers down to it. */
#include "model/alloc/choose/choose.h"

int64_t tally_cpu_budget(const Search *search)
{
    const Shape *shape = search->shape;
    int64_t for_gpus = (int64_t)shape->gpu_cpus_per_node * search->tally.nodes;
    return MAX(MAX(for_gpus, shape->gpu_cpus), shape->min_cpus);
}

void tally_set_budgets(Search *search, int64_t cpu_budget)
{
    const Shape *shape = search->shape;
    Tally *tally = &search->tally;
    tally->cpu_budget = tally->task_budget = cpu_budget;
    if (!shape->overcommit && shape->cpus_per_task > 1)
        tally->task_budget = shape->tasks_per_node
                                 ? (int64_t)shape->tasks_per_node * tally->node_room
                                 : cpu_budget / shape->cpus_per_task;
}

void tally_begin(Search *search)
{
    NodeCounts goal = search->goal;
    search->tally = (Tally){
        .cpus = search->shape->min_cpus,
        /* With a GRES count per job, a range of nodes is no wish for more of them. */
        .nodes = search->shape->has_gres_per_job ? MIN(goal.min, goal.wanted)
                                                 : MAX(goal.min, goal.wanted),
        .least_nodes = goal.min,
        .node_room = goal.max,
    };
    tally_set_budgets(search, tally_cpu_budget(search));
    nodeset_clear(search->chosen);
    search->offers.fitted_from = NULL;
}

bool tally_has_gres(const Search *search)
{
    for (int g = 0; search->shape->has_gres_per_job && g < search->shape->gres_count; g++)
        if (search->tally.gres_found[g] < search->shape->gres[g].per_job)
            return false;
    return true;
}

/* Leaves a core, or a socket, of the budget for each node that the job must still get. */
static int within_budget(Search *search, int node, int cpus)
{
    const Shape *shape = search->shape;
    const NodeKind *kind = search_kind(search, node);
    int64_t each = core_use(shape, search->cluster, kind).threads;
    if (search->demand->partition->selection.unit == UNIT_SOCKET)
        each *= kind->cores_per_socket;
    int64_t budget = search->tally.cpu_budget - each * MAX(search->tally.least_nodes - 1, 0);
    if (shape->takes_all || cpus <= budget)
        return cpus;
    Offer *offer = offers_edit(search, node);
    int for_gres = offer->min_cpus ? offer->min_cpus : shape->gpu_cpus_per_node;
    return offer->cpus = (int)MAX(budget, MAX(shape->min_cpus_per_node, for_gres));
}

/* Fewer GPUs bring fewer restricted cores. Returns the CPUs that are left of `cpus`. */
static int keep_cores_of_gpus(const NodeKind *kind, Offer *offer, const GresShape *asked,
                              int64_t count, int cpus)
{
    if (!kind->restricted_cores_per_gpu || !(asked->is_gpu || asked->is_shared) ||
        !restricted_keep_for(kind, offer, count))
        return cpus;
    return MIN(cpus, offer_cores(kind, offer) * kind_cpus_per_core(kind));
}

/* Fewer tasks need fewer of the devices that are counted by the task. Returns the CPUs left. */
static int lower_tasks(const Search *search, int node, Offer *offer, int64_t tasks, int cpus)
{
    const Shape *shape = search->shape;
    for (int g = 0; g < shape->gres_count; g++) {
        const GresShape *asked = &shape->gres[g];
        if (asked->per_node || !(asked->per_task || shape->tasks_per_gpu) ||
            search->demand->partition->selection.unit == UNIT_SOCKET)
            continue;
        int64_t devices = asked->per_task ? tasks * asked->per_task : tasks / shape->tasks_per_gpu;
        if (!asked->per_task)
            tasks = devices * shape->tasks_per_gpu;
        offer->gres[g].count = MIN(offer->gres[g].count, devices);
        cpus = keep_cores_of_gpus(search_kind(search, node), offer, asked, devices, cpus);
    }
    offer->max_tasks = (int)tasks;
    return cpus;
}

/* Counts the node's devices towards the job's, and returns the CPUs that go with them. */
static int add_devices(Search *search, int node, Offer *offer, int cpus, int least_cpus)
{
    const Shape *shape = search->shape;
    int64_t gpu_cpus = 0;
    for (int g = 0; g < shape->gres_count; g++) {
        const GresShape *asked = &shape->gres[g];
        if (!asked->per_job)
            continue;
        int64_t count = offer->gres[g].count,
                missing = asked->per_job - search->tally.gres_found[g];
        if (asked->is_gpu && shape->cpus_per_gpu) {
            count = MIN(count, cpus / shape->cpus_per_gpu);
            gpu_cpus = MAX(gpu_cpus, count * shape->cpus_per_gpu);
        }
        if (!asked->per_task && !shape->tasks_per_gpu)
            count = MAX(missing > 0 ? MIN(count, missing) : count, MAX(asked->per_node, 1));
        cpus = keep_cores_of_gpus(search_kind(search, node), offer, asked, count, cpus);
        if (cpus < least_cpus)
            return 0;
        search->tally.gres_found[g] += offer->gres[g].count = count;
    }
    return gpu_cpus > least_cpus ? (int)MIN(cpus, gpu_cpus) : cpus;
}

/* With a GRES count per job, tasks are handed out now, one held back for each node to come. */
static int take_tasks_and_devices(Search *search, int node, int cpus)
{
    const Shape *shape = search->shape;
    Tally *tally = &search->tally;
    Offer *offer = offers_edit(search, node);
    int held_back = MAX(tally->least_nodes - 1, 0);
    if (tally->task_budget < held_back)
        tally->task_budget = UNLIMITED; /* Slurm's unsigned count wraps round */
    int64_t tasks = tally->task_budget - held_back;
    if (!shape->overcommit)
        tasks = MIN(tasks, cpus / shape->cpus_per_task);
    if (!tasks) {
        tasks = 1;
        tally->task_budget++;
    }
    if (search->demand->options.over_nodes == DIST_PLANE)
        tasks = MIN(tasks, MAX(search->demand->options.plane_size, 1));
    if (tasks < offer->max_tasks)
        cpus = lower_tasks(search, node, offer, tasks, cpus);
    tasks = offer->max_tasks;
    int least_cpus = capped((shape->overcommit ? 1 : tasks) * shape->cpus_per_task);
    least_cpus = MAX(least_cpus, shape->min_cpus_per_node);
    if (!tasks || cpus < least_cpus)
        return offer->cpus = 0;
    tally->task_budget -= tasks;
    return offer->cpus = add_devices(search, node, offer, cpus, least_cpus);
}

static bool take_exactly(Search *search, int node, int cpus)
{
    Tally *tally = &search->tally;
    search->offers.fitted_from = NULL;
    if (cpus && search->shape->has_gres_per_job)
        cpus = take_tasks_and_devices(search, node, cpus);
    if (!cpus)
        return false;
    tally->cpus -= cpus;
    tally->cpu_budget -= cpus;
    tally->nodes--;
    tally->least_nodes--;
    tally->node_room--;
    nodeset_add(search->chosen, node);
    return true;
}

bool tally_take(Search *search, int node, int cpus)
{
    return take_exactly(search, node, within_budget(search, node, cpus));
}

/* Under -m arbitrary, a node holds a task for each time that it is named. */
static bool take_listed(Search *search, int node, int cpus)
{
    const Shape *shape = search->shape;
    int needed = capped((int64_t)search->demand->listed_tasks[node] * shape->cpus_per_task);
    needed = MAX(needed, MAX(shape->min_cpus_per_node, shape->gpu_cpus_per_node));
    return cpus >= needed && take_exactly(search, node, offers_edit(search, node)->cpus = needed);
}

Choice tally_take_required(Search *search)
{
    if (!search->required)
        return CHOICE_OPEN;
    NODESET_EACH (node, search->required) {
        int cpus = offers_fit(search, node);
        if (search->tally.node_room <= 0 ||
            !(search->demand->listed_tasks ? take_listed : tally_take)(search, node, cpus))
            return CHOICE_HOPELESS;
    }
    if (tally_is_complete(search))
        return CHOICE_MADE;
    return search->tally.node_room > 0 ? CHOICE_OPEN : CHOICE_HOPELESS;
}

void supply_add(Supply *supply, const Search *search, int node, int cpus)
{
    supply->nodes++;
    supply->cpus += cpus;
    for (int g = 0; search->shape->has_gres_per_job && g < search->shape->gres_count; g++)
        supply->gres[g] += search_offer(search, node)->gres[g].count;
}

bool supply_has_gres(const Supply *supply, const Search *search)
{
    for (int g = 0; search->shape->has_gres_per_job && g < search->shape->gres_count; g++)
        if (search->tally.gres_found[g] + supply->gres[g] < search->shape->gres[g].per_job)
            return false;
    return true;
}
