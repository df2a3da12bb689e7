/* Lays a step's tasks out over the nodes of its job. */
#include "model/step/binding.h"

typedef struct {
    const NodeShare *row;
    int places; /* for tasks */
    StepShare share;
} Host;

typedef struct {
    const Allocation *allocation;
    Step step;
    Host *hosts; /* one for each row of the job; one without places is not in the step */
    int host_count, used_count;
} Launch;

static const GresRequest *gpu_request(const Request *request)
{
    for (int i = 0; i < request->gres_count; i++)
        if (is_gpu(request->gres[i].name))
            return &request->gres[i];
    return NULL;
}

#define INHERIT(field) own->field = own->field ? own->field : job->field

/* What srun learns from the environment that salloc or sbatch set. */
static void inherit(Step *step, const Allocation *allocation)
{
    Request *own = &step->request;
    const Request *job = allocation->request;
    step->exact |= own->cpus_per_task > 0;
    if (!own->min_nodes && !own->nodelist && !own->exclude && !own->tasks_per_node)
        INHERIT(tasks);
    if (!own->tasks || own->tasks == job->tasks)
        INHERIT(tasks_per_node);
    INHERIT(cpus_per_task);
    INHERIT(tasks_per_core);
    INHERIT(threads_per_core);
    INHERIT(hint);
    INHERIT(over_nodes);
    INHERIT(over_sockets);
    INHERIT(plane_size);
    INHERIT(packing);
    INHERIT(overcommit);
    own->cpus_per_task = MAX(1, own->cpus_per_task);
    if (!own->over_sockets)
        own->over_sockets =
            own->over_nodes == DIST_PLANE || allocation->selection->default_dist_block
                ? DIST_BLOCK
                : DIST_CYCLIC;
    const GresRequest *gpus = gpu_request(own) ? gpu_request(own) : gpu_request(job);
    if (!step->gpu_bind && gpus && gpus->per_task) {
        step->gpu_bind = GPU_BIND_PER_TASK;
        step->gpu_bind_count = (int)MIN(gpus->per_task, MAX_GRES_UNITS);
    }
}

static int places_on(const Host *host)
{
    const Request *request = &host->share.step->request;
    int cores = coreset_count(&host->row->cores);
    int cpus = MIN(host->row->cpus, cores * threads_in_use(host->share.kind, request));
    int places = MAX(cpus / request->cpus_per_task, request->overcommit);
    if (request->tasks_per_core)
        places = (int)MIN(places, (int64_t)cores * request->tasks_per_core);
    return request->tasks_per_node ? MIN(places, request->tasks_per_node) : places;
}

/* The nodes named by -w, then the job's others in order until there are enough. */
static bool choose_hosts(Launch *launch, GError **error)
{
    const Cluster *cluster = launch->allocation->cluster;
    const Request *request = &launch->step.request;
    g_autoptr(NodeSet) named = request->nodelist
                                   ? cluster_parse_nodes(cluster, request->nodelist, error)
                                   : nodeset_new(cluster->node_count);
    g_autoptr(NodeSet) excluded = named && request->exclude
                                      ? cluster_parse_nodes(cluster, request->exclude, error)
                                      : nodeset_new(cluster->node_count);
    if (!named || !excluded)
        return false;
    int most = request->max_nodes ? request->max_nodes : request->nodelist ? 0 : UNLIMITED;
    int others = MIN(most, request->tasks ? request->tasks : UNLIMITED) - nodeset_count(named);
    for (Host *host = launch->hosts; host < launch->hosts + launch->host_count; host++) {
        int node = host->row->node;
        if (nodeset_has(excluded, node) || !places_on(host) ||
            (!nodeset_has(named, node) && others-- <= 0))
            continue;
        host->places = places_on(host);
        nodeset_remove(named, node);
        launch->used_count++;
    }
    int fewest = request->tasks ? MIN(request->min_nodes, request->tasks) : request->min_nodes;
    if (!nodeset_is_empty(named) || launch->used_count < MAX(1, fewest))
        return fail(error, "Requested node configuration is not available");
    return true;
}

/* Gives each host in turn up to `batch` more tasks, and returns how many are left. */
static int64_t count_round(Launch *launch, int64_t left, int batch, bool overcommit)
{
    for (Host *host = launch->hosts; host < launch->hosts + launch->host_count; host++) {
        int room = overcommit && host->places ? 1 : host->places - host->share.task_count;
        int taken = (int)MAX(0, MIN(MIN(room, batch), left));
        host->share.task_count += taken;
        left -= taken;
    }
    return left;
}

/* Every node gets a task. The rest go round, or under Pack fill one node after another. */
static bool count_tasks(Launch *launch, GError **error)
{
    Request *request = &launch->step.request;
    bool packs =
        request->packing ? request->packing == PACK_YES : launch->allocation->selection->pack_nodes;
    int64_t places = 0, tasks = request->tasks
                                    ? request->tasks
                                    : (int64_t)launch->used_count * MAX(1, request->tasks_per_node);
    for (int i = 0; i < launch->host_count; i++)
        places += launch->hosts[i].places;
    if (tasks > MAX_STEP_TASKS)
        return fail(error, "gresim lays out at most %d tasks a step", MAX_STEP_TASKS);
    if (tasks > places && !request->overcommit)
        return fail(error, "More processors requested than permitted");
    request->tasks = (int)tasks;
    int batch = packs && request->over_nodes <= DIST_BLOCK ? UNLIMITED : 1;
    for (int64_t left = count_round(launch, tasks, 1, false); left > 0;)
        left = count_round(launch, left, batch, tasks - left >= places);
    return true;
}

/* Task ids go round the nodes in runs: as long as can be for block, and of one for cyclic. */
static void number_tasks(Launch *launch, GArray *tasks, Task **by_host)
{
    const Request *request = &launch->step.request;
    int run = request->over_nodes == DIST_PLANE    ? MAX(1, request->plane_size)
              : request->over_nodes == DIST_CYCLIC ? 1
                                                   : MAX_STEP_TASKS;
    for (int i = 0; i < launch->host_count; i++) {
        launch->hosts[i].share.tasks = by_host;
        by_host += launch->hosts[i].share.task_count;
    }
    for (guint id = 0, first = 0; id < tasks->len; first += run)
        for (Host *host = launch->hosts; host < launch->hosts + launch->host_count; host++)
            for (guint i = first; i < MIN(first + run, (guint)host->share.task_count); i++) {
                host->share.tasks[i] = &g_array_index(tasks, Task, id++);
                host->share.tasks[i]->node = host->row->node;
            }
}

/* A step has all of the job's GPUs on a node, or as many of the first as it asks for. */
static bool take_gpus(const Launch *launch, Host *host, GError **error)
{
    const GresRequest *asked = gpu_request(&launch->step.request);
    const GresUnit *units = host->share.kind->units;
    int64_t wanted = !asked ? UNLIMITED
                            : MAX(MAX(asked->per_node, asked->per_task * host->share.task_count),
                                  divide_up(asked->per_job, launch->used_count));
    for (int i = 0; i < host->row->grant_count && wanted > 0; i++) {
        int unit = launch->allocation->placement->grants[host->row->first_grant + i].unit;
        unit = units[unit].backing < 0 ? unit : units[unit].backing;
        if (is_gpu(units[unit].name) && units[unit].index >= 0 &&
            (!asked || !asked->type || asked->type == units[unit].type) &&
            !cpuset_has(&host->share.gpus, unit)) {
            cpuset_add(&host->share.gpus, unit);
            wanted--;
        }
    }
    return !asked || wanted == 0 || fail(error, "Invalid generic resource (gres) specification");
}

static bool take_resources(const Launch *launch, Host *host, GError **error)
{
    host->share.cores = host->row->cores;
    if (!take_gpus(launch, host, error))
        return false;
    if (launch->step.exact)
        keep_needed_cores(&host->share);
    return true;
}

/* A node binds by the row at its place in the job's name list, which should be its own. */
static bool bind_tasks(const Launch *launch, const Host *host, GError **error)
{
    const Host *read = launch->hosts;
    while (read->row->reader != host->row->node)
        read++;
    StepShare share = host->share;
    coreset_clear(&share.cores);
    CORESET_EACH (core, &read->share.cores)
        coreset_add(&share.cores, core % share.kind->cores);
    return bind_cpus(&share, launch->allocation->numberings[host->row->node], error) &&
           bind_gpus(&share, error);
}

static bool equip_tasks(Launch *launch, GError **error)
{
    for (int i = 0; i < launch->host_count; i++)
        if (launch->hosts[i].share.task_count && !take_resources(launch, &launch->hosts[i], error))
            return false;
    for (int i = 0; i < launch->host_count; i++)
        if (launch->hosts[i].share.task_count && !bind_tasks(launch, &launch->hosts[i], error))
            return false;
    return true;
}

GArray *step_launch(const Allocation *allocation, const Step *step, GError **error)
{
    const Placement *placement = allocation->placement;
    g_autofree Host *hosts = g_new(Host, placement->share_count);
    Launch launch = {allocation, *step, hosts, placement->share_count};
    inherit(&launch.step, allocation);
    for (int i = 0; i < placement->share_count; i++) {
        const NodeShare *row = &placement->shares[i];
        hosts[i] = (Host){row, .share = {allocation->cluster->nodes[row->node].kind, &launch.step}};
    }
    if (!choose_hosts(&launch, error) || !count_tasks(&launch, error))
        return NULL;

    g_autoptr(GArray) tasks = g_array_new(FALSE, TRUE, sizeof(Task));
    g_autofree Task **by_host = g_new(Task *, launch.step.request.tasks);
    g_array_set_size(tasks, launch.step.request.tasks);
    number_tasks(&launch, tasks, by_host);
    return equip_tasks(&launch, error) ? g_steal_pointer(&tasks) : NULL;
}
