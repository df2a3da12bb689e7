#include "model/check/ask.h"
#include "model/check/features.h"

struct Asks {
    const Cluster *cluster;
    GHashTable *known;    /* a set of Ask */
    GHashTable *featured; /* a constraint -> the nodes that meet it, or NULL if that is unclear */
};

static guint ask_hash(const void *key)
{
    const Ask *ask = key;
    return (guint)((uintptr_t)ask->request >> 4) * 31 + ask->partition->index;
}

static gboolean ask_equal(const void *a, const void *b)
{
    const Ask *first = a, *second = b;
    return first->request == second->request && first->partition == second->partition;
}

static void ask_free(void *data)
{
    Ask *ask = data;
    if (ask->eligible != ask->partition->nodes)
        g_free(ask->eligible);
    g_free(ask->required);
    g_free(ask);
}

Asks *asks_new(const Cluster *cluster)
{
    Asks *asks = g_new(Asks, 1);
    *asks = (Asks){cluster, g_hash_table_new_full(ask_hash, ask_equal, ask_free, NULL),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return asks;
}

void asks_free(Asks *asks)
{
    g_hash_table_unref(asks->known);
    g_hash_table_unref(asks->featured);
    g_free(asks);
}

static const NodeSet *nodes_with_features(Asks *asks, const char *constraint)
{
    void *nodes = NULL;
    if (!g_hash_table_lookup_extended(asks->featured, constraint, NULL, &nodes)) {
        nodes = features_find_nodes(asks->cluster, constraint);
        g_hash_table_insert(asks->featured, g_strdup(constraint), nodes);
    }
    return nodes;
}

static void read_nodes(Asks *asks, Ask *ask)
{
    const Request *request = ask->request;
    const Cluster *cluster = asks->cluster;
    const NodeSet *featured =
        request->constraint ? nodes_with_features(asks, request->constraint) : NULL;
    g_autoptr(NodeSet) excluded =
        request->exclude ? cluster_parse_nodes(cluster, request->exclude, NULL) : NULL;
    ask->eligible =
        featured || excluded ? nodeset_dup(ask->partition->nodes) : ask->partition->nodes;
    if (featured)
        nodeset_and(ask->eligible, featured);
    if (excluded)
        nodeset_subtract(ask->eligible, excluded);
    ask->features_known = featured || !request->constraint;
    ask->required =
        request->nodelist ? cluster_parse_nodes(cluster, request->nodelist, NULL) : NULL;

    ask->max_nodes = request->max_nodes ? request->max_nodes : UNLIMITED;
    ask->min_nodes = MAX(1, request->min_nodes);
    if (request->tasks) {
        ask->min_nodes = MIN(ask->min_nodes, request->tasks);
        ask->max_nodes = MIN(ask->max_nodes, request->tasks);
    }
    /* A list longer than the job's least number of nodes is a list to choose from. */
    if (ask->required &&
        nodeset_count(ask->required) > (request->min_nodes ? ask->min_nodes : ask->max_nodes))
        g_clear_pointer(&ask->required, g_free);
}

static void read_cpus(Ask *ask)
{
    const Request *request = ask->request;
    ask->cpus_per_task = MAX(1, request->cpus_per_task);
    ask->cpus_per_gpu = request->cpus_per_gpu;
    if (!request->cpus_per_gpu && !request->cpus_per_task)
        ask->cpus_per_gpu = ask->partition->defaults.default_cpus_per_gpu;
    ask->threads_per_core = request->threads_per_core ? request->threads_per_core : UNLIMITED;
    if (request->hint != HINT_NONE && request->hint != HINT_MULTITHREAD)
        ask->threads_per_core = 1;
}

static void read_memory(Ask *ask)
{
    const JobDefaults *defaults = &ask->partition->defaults;
    MemAmount max = defaults->max_mem;
    int64_t per_gpu = defaults->default_mem_per_gpu_mb;
    ask->tracks_memory = ask->partition->selection.tracks_memory;
    ask->max_mem_per_cpu_mb = max.basis == MEM_PER_CPU ? max.mb : 0;
    const MemAmount choices[] = {
        ask->request->mem,
        {ask->wants_gpus && per_gpu ? MEM_PER_GPU : MEM_UNSET, per_gpu},
        defaults->default_mem,
        {MEM_PER_NODE, 0},
    };
    for (const MemAmount *choice = choices; !ask->mem.basis; choice++)
        ask->mem = *choice;
    if (ask->mem.mb == 0)
        ask->mem.basis = MEM_PER_NODE;
}

static void read_sharing(Ask *ask)
{
    const Request *request = ask->request;
    const Partition *partition = ask->partition;
    bool exclusive = request->sharing == SHARING_EXCLUSIVE ||
                     request->sharing == SHARING_EXCLUSIVE_TOPO ||
                     partition->over_subscribe == SHARE_EXCLUSIVE;
    bool forced_to_share = partition->over_subscribe == SHARE_FORCE && partition->max_share > 1;
    ask->takes_whole_nodes = exclusive || partition->exclusive_topo || request->core_spec ||
                             request->thread_spec || partition->selection.unit == UNIT_NODE;
    ask->bars_others = exclusive && !forced_to_share;
    ask->bars_other_users = request->sharing == SHARING_EXCLUSIVE_USER || partition->exclusive_user;
    ask->guards_node = ask->takes_whole_nodes || ask->bars_other_users ||
                       request->sharing == SHARING_EXCLUSIVE_MCS || partition->max_share > 1;
}

static void read_gres(Ask *ask)
{
    const Request *request = ask->request;
    for (int i = 0; i < request->gres_count; i++)
        ask->wants_gpus |= is_gpu(request->gres[i].name);
    ask->enforces_binding =
        request->binding == BINDING_ENFORCE ||
        (request->binding == BINDING_DEFAULT && ask->partition->selection.enforce_binding_gres);
}

Ask *asks_get(Asks *asks, const Request *request, const Partition *partition)
{
    Ask key;
    key.request = request;
    key.partition = partition;
    Ask *ask = g_hash_table_lookup(asks->known, &key);
    if (ask)
        return ask;
    ask = g_new(Ask, 1);
    *ask = (Ask){.request = request, .partition = partition};
    read_nodes(asks, ask);
    read_gres(ask);
    read_cpus(ask);
    read_memory(ask);
    read_sharing(ask);
    g_hash_table_add(asks->known, ask);
    return ask;
}

int64_t ask_tasks(const Ask *ask, int nodes)
{
    const Request *request = ask->request;
    if (request->tasks)
        return request->tasks;
    int64_t tasks = (int64_t)nodes * MAX(1, request->tasks_per_node);
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++) {
        if (!is_gpu(gres->name))
            continue;
        int64_t gpus = MAX(gres->per_job, times(gres->per_node, nodes));
        tasks = MAX(tasks, times(gpus, request->tasks_per_gpu));
        if (gres->per_task)
            tasks = MAX(tasks, gpus / gres->per_task);
    }
    return tasks;
}

/* Beside -n, --ntasks-per-node is only a ceiling. */
static int64_t tasks_per_node(const Request *request)
{
    return request->tasks ? 1 : MAX(1, request->tasks_per_node);
}

int64_t ask_gres_per_node(const Ask *ask, const GresRequest *gres)
{
    return MAX(MAX(gres->per_node, gres->per_socket),
               times(gres->per_task, tasks_per_node(ask->request)));
}

int64_t ask_gres_total(const Ask *ask, const GresRequest *gres, int nodes)
{
    int64_t total = MAX(gres->per_job, times(ask_gres_per_node(ask, gres), nodes));
    return gres->per_task ? MAX(total, times(gres->per_task, ask_tasks(ask, nodes))) : total;
}

int64_t ask_cpus_per_node(const Ask *ask)
{
    const Request *request = ask->request;
    int64_t by_task = request->overcommit ? 1 : tasks_per_node(request) * ask->cpus_per_task;
    return MAX(by_task, request->min_cpus_per_node);
}

uint64_t sockets_of(const NodeKind *kind, const CoreSet *cores)
{
    uint64_t sockets = 0;
    int core = coreset_next(cores, 0);
    while (core >= 0 && core < kind->cores) {
        int socket = core / kind->cores_per_socket;
        sockets |= 1ULL << socket;
        core = coreset_next(cores, (socket + 1) * kind->cores_per_socket);
    }
    return sockets;
}
