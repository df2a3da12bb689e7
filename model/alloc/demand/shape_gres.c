/* What GRES counts imply for nodes, tasks and CPUs, and which combinations make no sense. */
#include "model/alloc/demand/shape.h"

/* Sets a count that is still open. False if it is set to something else. */
static bool agree(int *count, int64_t value)
{
    if (!*count)
        *count = capped(value);
    return *count == value;
}

/* Where both are given, `whole` must hold `part` a whole number of times: `count` times. */
static bool agree_on_ratio(int *count, int64_t whole, int64_t part)
{
    return !whole || !part || (whole % part == 0 && agree(count, whole / part));
}

static bool is_declared(const Cluster *cluster, const char *name)
{
    for (const char *const *type = cluster->gres_types; *type; type++)
        if (*type == name)
            return true;
    return false;
}

static int64_t total_of(const GresShape *gres, const AllocShape *shape)
{
    int64_t per_node = MAX(gres->per_node, product(gres->per_socket, shape->sockets_per_node));
    int64_t total = MAX(gres->per_job, product(per_node, shape->min_nodes));
    return MAX(total, product(gres->per_task, shape->tasks));
}

/* The controller lists GRES by the widest scope in which each is asked for. */
static int scope_of(const GresRequest *gres)
{
    return gres->per_job ? 0 : gres->per_node ? 1 : gres->per_socket ? 2 : gres->per_task ? 3 : -1;
}

static void list_gres(AllocShape *shape, const Request *request)
{
    shape->gres_count = 0;
    for (int scope = 0; scope <= 3; scope++)
        for (int i = 0; i < request->gres_count; i++) {
            const GresRequest *asked = &request->gres[i];
            if (scope_of(asked) != scope)
                continue;
            GresShape *gres = &shape->gres[shape->gres_count++];
            *gres = (GresShape){
                .name = asked->name,
                .type = asked->type,
                .per_job = asked->per_job,
                .per_node = asked->per_node,
                .per_socket = asked->per_socket,
                .per_task = asked->per_task,
                .request = i,
                .is_gpu = is_gpu(asked->name),
                .is_shared = strcmp(asked->name, "shard") == 0 || strcmp(asked->name, "mps") == 0,
            };
            gres->total = total_of(gres, shape);
        }
}

static int gpus_listed(const AllocShape *shape)
{
    int gpus = 0;
    for (int g = 0; g < shape->gres_count; g++)
        if (shape->gres[g].is_gpu)
            gpus = capped((int64_t)gpus + capped(shape->gres[g].total));
    return gpus;
}

/* With an option that counts by the task, a fixed node count implies a task count. */
static void infer_tasks_from_nodes(AllocShape *shape, const Request *request)
{
    bool per_task = shape->tasks_per_gpu || request->cpus_per_task;
    for (int i = 0; i < request->gres_count; i++)
        per_task |= request->gres[i].per_task > 0;
    if (!per_task || shape->tasks || !shape->min_nodes || shape->min_nodes != shape->max_nodes)
        return;
    int per_node = shape->tasks_per_gpu ? shape->tasks_per_gpu : shape->tasks_per_node;
    if (per_node || !shape->cpus_per_task)
        shape->tasks = capped(product(shape->min_nodes, per_node));
}

/* --ntasks-per-gpu makes tasks from a GPU count, or GPUs from a task count. */
static bool apply_tasks_per_gpu(AllocShape *shape)
{
    if (gpus_listed(shape)) {
        shape->tasks = capped(product(gpus_listed(shape), shape->tasks_per_gpu));
        return true;
    }
    int gpus = shape->tasks / shape->tasks_per_gpu;
    if (!gpus || shape->tasks % shape->tasks_per_gpu || shape->gres_count == MAX_GRES_REQUESTS)
        return false;
    shape->gres[shape->gres_count++] =
        (GresShape){intern("gpu"), .per_job = gpus, .total = gpus, .request = -1, .is_gpu = true};
    return true;
}

static bool derive_nodes(AllocShape *shape, const GresShape *gres)
{
    if (!gres->per_job || !gres->per_node)
        return true;
    int nodes = capped(gres->per_job / gres->per_node);
    if (gres->per_job % gres->per_node || nodes < shape->min_nodes ||
        (shape->max_nodes && nodes > shape->max_nodes))
        return false;
    shape->min_nodes = shape->max_nodes = nodes;
    return true;
}

static bool derive_tasks(AllocShape *shape, GresShape *gres)
{
    if (!gres->per_task)
        return true;
    if (!agree_on_ratio(&shape->tasks, gres->per_job, gres->per_task) || !shape->tasks)
        return false;
    gres->per_job = product(gres->per_task, shape->tasks);
    /* --cpus-per-gpu sets the CPUs of a task only if the GPUs have no type. */
    int cpus_each = gres->is_gpu && !gres->type ? shape->cpus_per_gpu : 0;
    return agree_on_ratio(&shape->tasks_per_node, gres->per_node, gres->per_task) &&
           agree_on_ratio(&shape->tasks_per_socket, gres->per_socket, gres->per_task) &&
           (!cpus_each || agree(&shape->cpus_per_task, product(gres->per_task, cpus_each)));
}

static bool derive_counts(AllocShape *shape, GresShape *gres)
{
    if (gres->per_socket && !shape->sockets_per_node)
        return false;
    if (!derive_nodes(shape, gres) || !derive_tasks(shape, gres) ||
        !agree_on_ratio(&shape->sockets_per_node, gres->per_node, gres->per_socket))
        return false;
    if (!gres->per_job)
        return true;
    /* Every node must get at least one. */
    shape->max_nodes = (int)MIN(shape->max_nodes, gres->per_job);
    return gres->per_job >= MAX(shape->min_nodes, gres->per_socket);
}

/* A job has GPUs or shared GRES, and names the types of all or of none. */
static bool are_compatible(const GresShape *a, const GresShape *b)
{
    if (a->name == b->name)
        return a->type && b->type;
    return !(a->is_gpu && b->is_shared) && !(a->is_shared && b->is_gpu);
}

/* select/linear knows only counts per node. */
static bool needs_cons_tres(const Request *request)
{
    for (int i = 0; i < request->gres_count; i++)
        if (request->gres[i].per_job || request->gres[i].per_socket || request->gres[i].per_task)
            return true;
    return request->cpus_per_gpu || request->mem.basis == MEM_PER_GPU;
}

bool shape_derive_from_gres(AllocShape *shape, const Request *request, const Cluster *cluster)
{
    if (cluster->selection.unit == UNIT_NODE && needs_cons_tres(request))
        return false;
    infer_tasks_from_nodes(shape, request);
    list_gres(shape, request);
    if (shape->tasks_per_gpu && !apply_tasks_per_gpu(shape))
        return false;
    int gpus = gpus_listed(shape);
    if (!gpus && (shape->cpus_per_gpu || request->mem.basis == MEM_PER_GPU))
        return false;
    for (int g = 0; g < shape->gres_count; g++) {
        GresShape *gres = &shape->gres[g];
        if (!is_declared(cluster, gres->name) || !derive_counts(shape, gres))
            return false;
        for (int other = 0; other < g; other++)
            if (!are_compatible(gres, &shape->gres[other]))
                return false;
        shape->has_gres_per_job |= gres->per_job > 0;
        shape->has_gres_per_task |= gres->per_task > 0;
    }
    if (shape->gres_count) {
        int64_t for_gpus = (int64_t)gpus * shape->cpus_per_gpu;
        int64_t for_tasks = (int64_t)shape->tasks * shape->cpus_per_task;
        shape->min_cpus = MAX(shape->min_cpus, capped(MAX(for_gpus, for_tasks)));
    }
    return true;
}

/* The GPU requests of all types as one. */
static GresShape all_gpus(const AllocShape *shape)
{
    GresShape sum = {0};
    for (const GresShape *gres = shape->gres; gres < shape->gres + shape->gres_count; gres++)
        if (gres->is_gpu) {
            sum.is_gpu = true;
            sum.per_job += capped(gres->per_job);
            sum.per_node += capped(gres->per_node);
            sum.per_socket += capped(gres->per_socket);
            sum.per_task += capped(gres->per_task);
        }
    return sum;
}

static int64_t gpus_per_node(const GresShape *gpus, const AllocShape *shape)
{
    return gpus->per_node ? gpus->per_node : product(gpus->per_socket, shape->sockets_per_node);
}

int64_t shape_gpus(const AllocShape *shape, int nodes)
{
    GresShape gpus = all_gpus(shape);
    return capped(gpus.per_job ? gpus.per_job : product(gpus_per_node(&gpus, shape), nodes));
}

void shape_apply_gpu_defaults(AllocShape *shape, const Cluster *cluster, const Partition *partition)
{
    GresShape gpus = all_gpus(shape);
    if (!gpus.is_gpu)
        return;
    int own = partition->defaults.default_cpus_per_gpu;
    if (!shape->cpus_per_task_given)
        shape->default_cpus_per_gpu = own ? own : cluster->defaults.default_cpus_per_gpu;
    for (const GresShape *gres = shape->gres; gres < shape->gres + shape->gres_count; gres++)
        if (gres->is_gpu && shape->default_cpus_per_gpu) {
            int cpus = capped(product(gres->per_task, shape->default_cpus_per_gpu));
            shape->cpus_per_task = MAX(shape->cpus_per_task, cpus);
        }
    int64_t per_node = gpus_per_node(&gpus, shape);
    if (!per_node)
        per_node = gpus.per_task ? capped(gpus.per_task) * (int64_t)shape->tasks_per_node : 1;
    shape->gpu_cpus_per_node = capped((int64_t)capped(per_node) * shape_cpus_per_gpu(shape));
    shape->gpu_cpus = capped(shape_gpus(shape, shape->min_nodes) * shape_cpus_per_gpu(shape));
}
