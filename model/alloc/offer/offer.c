/* The CPUs that a node offers: free cores, held to the partition's limits, the shape and memory. */
#include "model/alloc/offer/offer.h"

int cores_on_socket(const NodeKind *kind, const CoreSet *cores, int socket)
{
    int count = 0, end = (socket + 1) * kind->cores_per_socket;
    for (int core = socket * kind->cores_per_socket; core < end;) {
        int span = MIN(WORD_BITS - core % WORD_BITS, end - core);
        uint64_t word = cores->words[core / WORD_BITS] >> (core % WORD_BITS) << (WORD_BITS - span);
        count += __builtin_popcountll(word);
        core += span;
    }
    return count;
}

/* The threads of a core that the options let a job use, or UNLIMITED if they do not say. */
static int threads_asked(const AllocShape *shape, const NodeKind *kind)
{
    int64_t threads = UNLIMITED;
    if (shape->tasks_per_core)
        threads =
            MIN(kind_cpus_per_core(kind), (int64_t)shape->tasks_per_core * shape->cpus_per_task);
    return (int)(shape->threads_per_core ? MIN(threads, shape->threads_per_core) : threads);
}

/* Quirk: CPUs that are counted by the GPU fill every thread, even under CR_ONE_TASK_PER_CORE. */
static bool cpus_per_gpu_fill_threads(const AllocShape *shape, const Cluster *cluster)
{
    return cluster->selection.one_task_per_core && shape->gpu_cpus_per_node;
}

CoreUse core_use(const AllocShape *shape, const Cluster *cluster, const NodeKind *kind)
{
    int threads = kind_cpus_per_core(kind);
    if (!cpus_per_gpu_fill_threads(shape, cluster))
        threads = MIN(threads, threads_asked(shape, kind));
    bool own_cores = shape->tasks_per_core == 1 && shape->cpus_per_task > threads;
    return (CoreUse){threads, own_cores ? shape->cpus_per_task : 0};
}

static bool suits_hardware(const AllocShape *shape, const NodeKind *kind)
{
    int threads = threads_asked(shape, kind), cpus_per_core = kind_cpus_per_core(kind);
    return (threads == UNLIMITED || threads <= cpus_per_core) &&
           shape->tasks_per_socket <= cpus_per_core * kind->cores_per_socket;
}

/* Quirk: under CR_Socket, once a partition has run a job, a socket counts as in use only if that
 * partition's own jobs hold cores there. */
static bool only_own_jobs_occupy_sockets(const NodeView *view)
{
    return view->partition_has_run;
}

/* Applies CR_Socket, under which a socket in use gives nothing, and MaxCPUsPerSocket. */
static void limit_socket(const NodeView *view, int s, SocketOffer *socket)
{
    const NodeKind *kind = view->kind;
    const AllocShape *shape = view->shape;
    int cpus_per_core = kind_cpus_per_core(kind), limit = view->partition->max_cpus_per_socket;
    int own = view->partition_has_run ? cores_on_socket(kind, &view->own, s) : 0;
    bool used =
        only_own_jobs_occupy_sockets(view) ? own > 0 : socket->cores < kind->cores_per_socket;
    bool whole_sockets =
        view->partition->selection.unit == UNIT_SOCKET && !shape->core_spec && !shape->thread_spec;
    if ((whole_sockets && used) || own * cpus_per_core >= limit)
        socket->cores = 0;
    else if (limit != UNLIMITED)
        socket->cores = MIN(socket->cores, limit / cpus_per_core);
}

static int own_cpus(const NodeView *view)
{
    int cores = 0;
    for (int s = 0; view->partition_has_run && s < view->kind->sockets; s++) {
        int own = cores_on_socket(view->kind, &view->own, s);
        bool holds_socket = own && view->partition->selection.unit == UNIT_SOCKET;
        cores += own + (holds_socket ? cores_on_socket(view->kind, &view->free, s) : 0);
    }
    return cores * kind_cpus_per_core(view->kind);
}

/* Quirk: the last CPU below MaxCPUsPerNode goes to no job whose options allow two on a core or
 * socket. */
static bool last_cpu_is_withheld(const NodeView *view)
{
    const AllocShape *shape = view->shape;
    int threads = threads_asked(shape, view->kind);
    return shape->tasks_per_core > 1 || shape->tasks_per_socket > 1 || shape->cpus_per_task > 1 ||
           (threads != UNLIMITED && threads > 1);
}

/* What MaxCPUsPerNode leaves. */
static int partition_cpu_limit(const NodeView *view, int free_cpus)
{
    if (view->partition->max_cpus_per_node == UNLIMITED)
        return UNLIMITED;
    int left = view->partition->max_cpus_per_node - own_cpus(view);
    if (free_cpus <= left)
        return UNLIMITED;
    return view->shape->takes_all || (left == 1 && last_cpu_is_withheld(view)) ? 0 : MAX(left, 0);
}

/* Drops the sockets that are short of --cores-per-socket. False if too few are left. */
static bool keep_large_sockets(const NodeView *view, NodeOffer *offer, uint64_t needed_sockets)
{
    int large = 0;
    for (int s = 0; s < view->kind->sockets; s++) {
        if (offer->sockets[s].cores < view->shape->cores_per_socket)
            offer->sockets[s].cores = 0;
        if (!offer->sockets[s].cores && needed_sockets >> s & 1)
            return false;
        large += offer->sockets[s].cores > 0;
    }
    return large >= MAX(view->shape->sockets_per_node, 1);
}

/* The CPUs that whole tasks could fill, or 0 if they are too few. A job with GRES is offered all
 * CPUs, since its tasks are fitted later, beside the devices. */
static int cpus_for_tasks(const NodeView *view, const NodeOffer *offer, CoreUse use)
{
    const AllocShape *shape = view->shape;
    int cpus = 0, tasks = 0;
    for (int s = 0; s < view->kind->sockets; s++) {
        int here = offer->sockets[s].cores * use.threads;
        cpus += here;
        tasks += shape->tasks_per_socket ? MIN(here, shape->tasks_per_socket) : here;
    }
    if (cpus < shape->min_cpus_per_node)
        return 0;
    if (shape->tasks_per_node && !shape->keeps_nodes)
        tasks = MIN(tasks, shape->tasks_per_node);
    if (!shape->gres_count && use.task_cpus) {
        cpus = cpus / use.threads / cores_for_cpus(use, use.task_cpus) * use.task_cpus;
    } else if (!shape->gres_count) {
        tasks = MIN(tasks, cpus / shape->cpus_per_task);
        cpus = tasks * shape->cpus_per_task;
    }
    if (shape->memory_raised_cpus)
        cpus = MAX(cpus, shape->min_cpus_per_node);
    bool enough = tasks >= (shape->overcommit ? 1 : MAX(shape->tasks_per_node, 1));
    return enough && cpus >= shape->min_cpus_per_node ? cpus : 0;
}

/* Quirk: a job without GRES is offered only the lowest cores that its tasks could fill, so
 * --ntasks-per-node packs them from socket 0 up where -n spreads them over the sockets. */
static int offer_only_lowest_cores(const AllocShape *shape, CoreUse use, int cpus)
{
    return shape->gres_count ? UNLIMITED : cores_for_cpus(use, cpus);
}

/* Cuts the offer to the cores for this many CPUs, and returns the CPUs that they do hold. */
static int keep_cores_for(const NodeView *view, NodeOffer *offer, CoreUse use, int cpus)
{
    const AllocShape *shape = view->shape;
    if (cpus_per_gpu_fill_threads(shape, view->cluster))
        use.task_cpus = 0;
    int64_t socket_cpus = (int64_t)shape->tasks_per_socket * shape->cpus_per_task;
    int per_socket = socket_cpus ? capped(divide_up(socket_cpus, use.threads)) : UNLIMITED;
    int wanted = offer_only_lowest_cores(shape, use, cpus), kept = 0;
    for (SocketOffer *socket = offer->sockets; socket < offer->sockets + view->kind->sockets;
         socket++) {
        socket->cores = MIN(MIN(socket->cores, per_socket), wanted - kept);
        socket->offered = socket->cores_if_chosen = socket->cores;
        kept += socket->cores;
    }
    return MIN(cpus, cpus_of_cores(use, kept));
}

static int without_spec_threads(const NodeView *view, int cpus)
{
    int kept_back = view->shape->thread_spec;
    bool has_threads = kind_cpus_per_core(view->kind) == view->kind->threads_per_core;
    return has_threads && cpus + kept_back > view->kind->cpus ? MAX(cpus - kept_back, 0) : cpus;
}

static int offer_cpus(const NodeView *view, NodeOffer *offer, uint64_t needed_sockets)
{
    const AllocShape *shape = view->shape;
    offer->free_cpus = 0;
    for (int s = 0; s < view->kind->sockets; s++) {
        limit_socket(view, s, &offer->sockets[s]);
        offer->free_cpus += offer->sockets[s].cores * kind_cpus_per_core(view->kind);
    }
    if (!suits_hardware(shape, view->kind) || !keep_large_sockets(view, offer, needed_sockets))
        return 0;
    CoreUse use = core_use(shape, view->cluster, view->kind);
    int cpus = cpus_for_tasks(view, offer, use);
    cpus = without_spec_threads(view, keep_cores_for(view, offer, use, cpus));
    int limit = partition_cpu_limit(view, offer->free_cpus);
    cpus = MIN(cpus, limit);
    return cpus >= shape_task_cpus_per_node(shape) ? cpus : 0;
}

/* How many CPUs are given up at a time when memory is short. */
static int allocation_unit_cpus(const NodeView *view)
{
    AllocUnit unit = view->partition->selection.unit;
    int cores = unit == UNIT_SOCKET ? view->kind->cores_per_socket : 1;
    int step = unit == UNIT_CPU ? 1 : cores * kind_cpus_per_core(view->kind);
    int threads = threads_asked(view->shape, view->kind);
    return MIN(step, threads);
}

static int cpus_within_memory(const NodeView *view, int cpus)
{
    const AllocShape *shape = view->shape;
    /* Memory by the GPU displaces the default, except in the test of the empty cluster. */
    if (!view->partition->selection.tracks_memory || (shape_charges_gpus(shape) && !view->if_empty))
        return cpus;
    int64_t free_mb = node_use_free_mem_mb(view->use);
    if (shape->mem.basis != MEM_PER_CPU)
        return shape->mem.mb <= free_mb ? cpus : 0;
    int most = capped(free_mb / shape->mem.mb);
    if (shape->takes_all && cpus > most)
        return 0;
    if (view->partition->selection.unit != UNIT_CPU && shape->tasks_per_core == 1 &&
        shape->cpus_per_task == 1) {
        cpus = MIN(cpus, most / kind_cpus_per_core(view->kind)); /* each pays for a whole core */
    } else if (cpus > most) {
        int step = allocation_unit_cpus(view);
        cpus = MAX(cpus - (int)divide_up(cpus - most, step) * step, 0);
    }
    cpus -= cpus % shape->cpus_per_task;
    return cpus >= shape->tasks_per_node ? cpus : 0;
}

static void count_restricted(const NodeView *view, NodeOffer *offer)
{
    CoreSet cores = view->free;
    coreset_and(&cores, view->restricted);
    for (int s = 0; s < view->kind->sockets; s++)
        offer->sockets[s].restricted_offered = cores_on_socket(view->kind, &cores, s);
}

bool offer_make(const NodeView *view, NodeOffer *offer)
{
    offer->pass = offer->min_cpus = offer->max_tasks = offer->gpus = offer->near_gpus = 0;
    for (int s = 0; s < view->kind->sockets; s++)
        offer->sockets[s] = (SocketOffer){.cores = cores_on_socket(view->kind, &view->free, s)};
    if (view->restricted)
        count_restricted(view, offer);
    uint64_t needed_sockets = 0;
    if (!offer_count_gres(view, offer, &needed_sockets))
        return false;
    if (is_linear(view->cluster))
        return offer_whole_node(view, offer);
    offer->cpus = offer_cpus(view, offer, needed_sockets);
    if (!offer->cpus || !offer_limit_gres(view, offer))
        return false;
    offer->cpus = cpus_within_memory(view, offer->cpus);
    offer->size = offer->cpus * MAX(offer->gpus, 1);
    return offer->cpus > 0;
}
