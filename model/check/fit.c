#include "model/check/fit.h"
#include "model/check/room.h"

/* Kinds past the 64th share bits, which costs only time. */
static uint64_t kind_bit(const Cluster *cluster, const NodeKind *kind)
{
    return 1ULL << (kind - cluster->kinds) % WORD_BITS;
}

static int64_t capacity_for(const NodeKind *kind, const GresRequest *gres)
{
    int64_t count = 0;
    for (int unit = 0; unit < kind->unit_count; unit++)
        if (gres_answers(&kind->units[unit], gres))
            count += kind->units[unit].count;
    return count;
}

/* Whether the kind has what the job needs on every one of its nodes. */
static bool could_serve(const NodeKind *kind, const Ask *ask)
{
    const Request *request = ask->request;
    for (int i = 0; i < request->gres_count; i++)
        if (capacity_for(kind, &request->gres[i]) < ask_gres_per_node(ask, &request->gres[i]))
            return false;
    return (int64_t)kind->cores * kind->threads_per_core >= ask_cpus_per_node(ask) &&
           (ask->mem.basis != MEM_PER_NODE || !request->mem.basis ||
            ask->mem.mb <= kind_usable_mem_mb(kind));
}

/* `census` counts the eligible nodes of each kind. */
static const char *why_impossible(const Cluster *cluster, const Ask *ask, const int *census)
{
    const Request *request = ask->request;
    int64_t nodes = 0, cpus = 0, gres[MAX_GRES_REQUESTS] = {0};
    for (int k = 0; k < cluster->kind_count; k++) {
        const NodeKind *kind = &cluster->kinds[k];
        if (!could_serve(kind, ask))
            continue;
        int64_t used = MIN(census[k], ask->max_nodes);
        nodes += census[k];
        cpus += used * kind->cores * kind->threads_per_core;
        for (int i = 0; i < request->gres_count; i++)
            gres[i] += used * capacity_for(kind, &request->gres[i]);
    }
    if (nodes < ask->min_nodes)
        return "too few of its nodes have the CPUs, memory and GRES that it needs on each";
    if (!request->overcommit && cpus < times(ask_tasks(ask, ask->min_nodes), ask->cpus_per_task))
        return "the nodes that it may use have too few CPUs";
    for (int i = 0; i < request->gres_count; i++)
        if (gres[i] < ask_gres_total(ask, &request->gres[i], ask->min_nodes))
            return "the nodes that it may use have too few of its GRES";
    return NULL;
}

/* The search keeps to options that one node can answer by itself. */
static bool is_searchable(const Ask *ask)
{
    const Request *request = ask->request;
    const Partition *partition = ask->partition;
    return ask->features_known && !request->overcommit && !request->tasks_per_gpu &&
           !request->sockets_per_node && !request->cores_per_socket && !request->core_spec &&
           !request->thread_spec && !request->segment && !request->plane_size &&
           !request->one_task_per_sharing && request->hint != HINT_MEMORY_BOUND &&
           request->over_nodes != DIST_ARBITRARY && request->sharing != SHARING_EXCLUSIVE_TOPO &&
           !request->nodelist == !ask->required && !partition->exclusive_topo &&
           partition->max_cpus_per_node == UNLIMITED &&
           partition->max_cpus_per_socket == UNLIMITED &&
           partition->defaults.max_mem.basis != MEM_PER_NODE;
}

static bool may_span_nodes(const Request *request)
{
    return !request->contiguous && !request->switches &&
           !(request->constraint && strchr(request->constraint, '['));
}

/* False if the options do not allow so many nodes. */
static bool cut_slice(const Cluster *cluster, const Ask *ask, int nodes, Slice *slice)
{
    const Request *request = ask->request;
    int64_t tasks = divide_up(ask_tasks(ask, nodes), nodes), gpus = 0;
    if (tasks > (request->tasks_per_node ? request->tasks_per_node : cluster->max_tasks_per_node))
        return false;
    for (int i = 0; i < request->gres_count; i++) {
        const GresRequest *gres = &request->gres[i];
        int64_t total = ask_gres_total(ask, gres, nodes);
        if (total < nodes || gres->per_socket || (gres->per_job && total != gres->per_job))
            return false;
        slice->gres[i] = MAX(divide_up(total, nodes), times(gres->per_task, tasks));
        gpus += is_gpu(gres->name) ? slice->gres[i] : 0;
    }
    int64_t cpus = MAX(MAX(tasks, request->tasks_per_node) * ask->cpus_per_task,
                       MAX(times(gpus, ask->cpus_per_gpu), request->min_cpus_per_node));
    slice->nodes = nodes;
    slice->tasks = (int)tasks;
    slice->cpus = (int)MIN(cpus, UNLIMITED);
    slice->gpus = (int)MIN(gpus, UNLIMITED);
    return true;
}

/* The slice for the fewest nodes on which the job fits the empty cluster. */
static Slice find_slice(const Cluster *cluster, const Ask *ask, const int *census)
{
    const Request *request = ask->request;
    int fewest = MAX(ask->min_nodes, ask->required ? nodeset_count(ask->required) : 0);
    int most = MIN(MIN(ask->max_nodes, ask->partition->max_nodes), nodeset_count(ask->eligible));
    if (!may_span_nodes(request))
        most = MIN(most, 1);
    if (request->tasks && request->tasks_per_node)
        most = MIN(most, MAX(fewest, divide_up(request->tasks, request->tasks_per_node)));
    /* Without a task count or a total, further nodes only multiply the job. */
    if (!request->tasks && !ask->wants_gpus)
        most = MIN(most, fewest);
    for (int nodes = fewest; nodes <= most && fewest >= ask->partition->min_nodes; nodes++) {
        Slice slice = {0};
        Room room;
        int takers = 0;
        if (!cut_slice(cluster, ask, nodes, &slice))
            continue;
        for (int k = 0; k < cluster->kind_count; k++)
            if (census[k] && room_find(&cluster->kinds[k], room_no_load(), ask, &slice, &room)) {
                takers += census[k];
                slice.kinds |= kind_bit(cluster, &cluster->kinds[k]);
            }
        if (takers >= nodes)
            return slice;
    }
    return (Slice){0};
}

void fit_judge(const Cluster *cluster, Ask *ask)
{
    if (ask->judged)
        return;
    g_autofree int *census = g_new0(int, cluster->kind_count);
    NODESET_EACH (node, ask->eligible)
        census[cluster->nodes[node].kind - cluster->kinds]++;
    ask->judged = true;
    ask->impossible = why_impossible(cluster, ask, census);
    if (!ask->impossible && is_searchable(ask))
        ask->slice = find_slice(cluster, ask, census);
}

static bool node_takes(const CheckerLedger *ledger, const Ask *ask, const FitQuery *query,
                       int index, Room *room)
{
    const NodeLedger *node = &ledger->nodes[index];
    const NodeKind *kind = ledger->cluster->nodes[index].kind;
    if (!(ask->slice.kinds & kind_bit(ledger->cluster, kind)))
        return false;
    if (!query->gone)
        return room_find(kind, &node->load, ask, &ask->slice, room);
    int64_t gres[MAX_GRES_UNITS];
    NodeLoad load = {.gres = memset(gres, 0, kind->unit_count * sizeof(int64_t))};
    for (int i = 0; i < node->holding_count; i++)
        if (!query->gone(query->self, node->holdings[i].run))
            load_add(&load, kind, &node->holdings[i]);
    return room_find(kind, &load, ask, &ask->slice, room);
}

/* Leaves in `nodes` as many as the job needs, its required ones among them. */
static bool choose_nodes(const CheckerLedger *ledger, const Ask *ask, const FitQuery *query,
                         NodeSet *nodes)
{
    if (ask->required && !nodeset_contains(nodes, ask->required))
        return false;
    int left = nodeset_count(nodes);
    int others = ask->slice.nodes - (ask->required ? nodeset_count(ask->required) : 0);
    Room room;
    NODESET_EACH (node, nodes) {
        bool required = ask->required && nodeset_has(ask->required, node);
        if (left < ask->slice.nodes)
            return false;
        if ((required || others > 0) && node_takes(ledger, ask, query, node, &room)) {
            others -= !required;
        } else if (required) {
            return false;
        } else {
            nodeset_remove(nodes, node);
            left--;
        }
    }
    return others == 0;
}

static Placement *place(const CheckerLedger *ledger, const Ask *ask, const FitQuery *query,
                        const NodeSet *nodes)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(NodeShare));
    g_autoptr(GArray) grants = g_array_new(FALSE, FALSE, sizeof(GresGrant));
    Room room;
    NODESET_EACH (node, nodes) {
        if (!node_takes(ledger, ask, query, node, &room))
            continue;
        int cpus = coreset_count(&room.cores) * cpus_per_core(ledger->cluster->nodes[node].kind);
        NodeShare share = {node,
                           node,
                           cpus,
                           .first_grant = (int)grants->len,
                           .grant_count = room.grant_count,
                           .mem_mb = room.mem_mb,
                           .cores = room.cores};
        g_array_append_val(shares, share);
        g_array_append_vals(grants, room.grants, room.grant_count);
    }
    return placement_dup(&(Placement){(int)shares->len, (int)grants->len, (void *)shares->data,
                                      (void *)grants->data});
}

/* A look at the counts alone, which settles most questions about a busy cluster. */
static void drop_full_nodes(const CheckerLedger *ledger, const Ask *ask, NodeSet *nodes)
{
    nodeset_and(nodes, ledger->with_free_cpus);
    if (ask->slice.gpus)
        nodeset_and(nodes, ledger->with_free_gpus);
    NODESET_EACH (node, nodes)
        if (!room_is_conceivable(ledger->cluster->nodes[node].kind, &ledger->nodes[node].load,
                                 &ask->slice))
            nodeset_remove(nodes, node);
}

static Placement *find_within(const CheckerLedger *ledger, const Ask *ask, const FitQuery *query,
                              const NodeSet *network)
{
    g_autoptr(NodeSet) nodes = nodeset_dup(query->nodes);
    nodeset_and(nodes, network);
    nodeset_and(nodes, ask->eligible);
    nodeset_and(nodes, ledger->up);
    if (!query->gone)
        drop_full_nodes(ledger, ask, nodes);
    return choose_nodes(ledger, ask, query, nodes) ? place(ledger, ask, query, nodes) : NULL;
}

Placement *fit_find(const CheckerLedger *ledger, const Ask *ask, const FitQuery *query)
{
    const Topology *topology = &ledger->cluster->topology;
    if (ask->slice.nodes == 0)
        return NULL;
    if (topology->kind == TOPOLOGY_FLAT)
        return find_within(ledger, ask, query, ledger->up);
    /* A job stays below one top switch, or within one block. */
    Placement *found = NULL;
    for (int i = 0; i < topology->switch_count && !found; i++)
        if (topology->switches[i].parent < 0)
            found = find_within(ledger, ask, query, topology->switches[i].nodes);
    return found;
}
