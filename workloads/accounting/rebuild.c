#include "workloads/accounting/rebuild.h"

#include "workloads/sbatch/values.h"

#include <math.h>
#include <string.h>

static int most_threads(const Cluster *cluster)
{
    int threads = 1;
    for (int i = 0; cluster && i < cluster->kind_count; i++)
        threads = MAX(threads, cluster->kinds[i].threads_per_core);
    return threads;
}

/* The nodes that have this many CPUs. */
static int count_holders(const Cluster *cluster, int cpus)
{
    if (!cluster)
        return UNLIMITED;
    g_autofree bool *holds = g_new(bool, cluster->kind_count);
    for (int i = 0; i < cluster->kind_count; i++)
        holds[i] = kind_usable_cpus(&cluster->kinds[i]) >= cpus;
    int count = 0;
    for (int i = 0; i < cluster->node_count; i++)
        count += holds[cluster->nodes[i].kind - cluster->kinds];
    return count;
}

static bool is_all_memory(const Cluster *cluster, int nodes, int64_t mem_mb)
{
    for (int i = 0; cluster && i < cluster->kind_count; i++)
        if (kind_usable_mem_mb(&cluster->kinds[i]) * nodes == mem_mb)
            return true;
    return false;
}

static bool has_gres_type(const Cluster *cluster, const char *name)
{
    return !cluster || g_strv_contains(cluster->gres_types, name);
}

/* The database keeps TRES in lower case, but a request must spell a type as the nodes do. */
static const char *site_spelling(const Cluster *cluster, const GresRequest *gres)
{
    const char *spelling = gres->type;
    for (int k = 0; cluster && gres->type && k < cluster->kind_count; k++)
        for (int u = 0; u < cluster->kinds[k].unit_count; u++) {
            const GresUnit *unit = &cluster->kinds[k].units[u];
            if (unit->name != gres->name || !unit->type ||
                g_ascii_strcasecmp(unit->type, gres->type))
                continue;
            if (unit->type == gres->type)
                return gres->type;
            spelling = unit->type;
        }
    return spelling;
}

bool fills_nodes(const Cluster *cluster, const History *held)
{
    g_autoptr(NodeSet) named =
        held->nodelist ? cluster_parse_nodes(cluster, held->nodelist, NULL) : NULL;
    if (named) {
        int64_t cpus = 0;
        NODESET_EACH (node, named)
            cpus += kind_usable_cpus(cluster->nodes[node].kind);
        return cpus == held->cpus;
    }
    int64_t nodes = MAX(held->nodes, 1);
    for (const NodeKind *kind = cluster->kinds; kind < cluster->kinds + cluster->kind_count; kind++)
        if (kind_usable_cpus(kind) * nodes == held->cpus &&
            (!held->gpus || kind->gpus * nodes == held->gpus))
            return true;
    return false;
}

bool may_be_exclusive(const Evidence *evidence)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    if (!evidence->cluster || evidence->never_started || asked->cpus == 0 ||
        !is_unset(evidence->row->fields[FIELD_EXCLUSIVE]))
        return false;
    double rounded_to_cores =
        asked->cpus + MAX(got->nodes, 1) * (most_threads(evidence->cluster) - 1.0);
    return got->cpus > rounded_to_cores ||
           (asked->gpus && got->gpus > asked->gpus && got->nodes == asked->nodes);
}

static Sharing recorded_sharing(const Evidence *evidence)
{
    const char *exclusive = evidence->row->fields[FIELD_EXCLUSIVE];
    const char *shared = evidence->row->fields[FIELD_OVERSUBSCRIBE];
    if (shared && g_str_equal(shared, "YES"))
        return SHARING_OVERSUBSCRIBE;
    if (is_unset(exclusive))
        return evidence->typed->sharing;
    return g_str_equal(exclusive, "NODE") ? SHARING_EXCLUSIVE
                                          : (Sharing)MAX(word_index(sharing_words, exclusive), 0);
}

/* Older versions leave out of ReqCPUS what --cpus-per-gpu adds, and show one CPU a task. */
static int requested_cpus(const Resources *resources, bool exclusive)
{
    const Amounts *asked = &resources->asked, *got = &resources->got;
    bool understated =
        !exclusive && asked->cpus <= (double)got->gpus && got->cpus > 2 * asked->cpus;
    return (int)ceil(asked->cpus == 0 || understated ? got->cpus : asked->cpus);
}

/* Tasks of one CPU, unless SubmitLine gives a width that adds up to the recorded count. Whoever
 * asked for several nodes most likely wanted the same number of tasks on each. */
static void lay_out_tasks(Request *request, const Evidence *evidence, int nodes, int cpus)
{
    request->min_nodes = request->max_nodes = nodes;
    request->tasks = cpus ? MAX(cpus, nodes) : 0;
    int width = evidence->typed->cpus_per_task;
    if (width && cpus && cpus % width == 0 && cpus / width >= nodes) {
        request->cpus_per_task = width;
        request->tasks = cpus / width;
    }
    if (nodes > 1 && nodes == evidence->resources->asked.nodes && request->tasks % nodes == 0 &&
        count_holders(evidence->cluster, cpus / nodes) >= nodes)
        request->tasks_per_node = request->tasks / nodes;
}

static MemAmount requested_memory(const Evidence *evidence, int nodes)
{
    const Resources *resources = evidence->resources;
    const Amounts *asked = &resources->asked, *got = &resources->got;
    if (resources->typed_mem.basis != MEM_UNSET)
        return resources->typed_mem;
    int64_t total_mb = got->mem_mb && !evidence->never_started ? got->mem_mb : asked->mem_mb;
    if (!total_mb)
        return (MemAmount){MEM_UNSET};

    /* Where the allocation differs from the request, it shows what the memory was counted by. */
    int64_t cpus = (int64_t)ceil(asked->cpus), per_cpu_mb = cpus ? asked->mem_mb / cpus : 0;
    bool differs = got->cpus != asked->cpus || got->nodes != asked->nodes;
    if (per_cpu_mb && (!nodes || (differs && got->mem_mb &&
                                  (double)per_cpu_mb * got->cpus == (double)got->mem_mb)))
        return (MemAmount){MEM_PER_CPU, per_cpu_mb};
    if (asked->mem_mb && total_mb != asked->mem_mb &&
        is_all_memory(evidence->cluster, nodes, total_mb))
        return (MemAmount){MEM_PER_NODE, 0};
    return (MemAmount){MEM_PER_NODE, MAX(total_mb / MAX(nodes, 1), 1)};
}

/* Evenly over the nodes where that works out. Only GPUs can be asked for by the job. */
static void add_gres(Request *request, const char *name, const char *type, int64_t total)
{
    int nodes = request->min_nodes;
    GresRequest *entry = gres_entry(request, name, type);
    if (is_gpu(name) && (!nodes || (total % nodes && total > nodes)))
        entry->per_job = total;
    else
        entry->per_node = MAX(total / MAX(nodes, 1), 1);
}

/* The sum of the entries of this name with a type, or without one. */
static int64_t total_of(const Request *listed, const char *name, bool typed)
{
    int64_t total = 0;
    for (const GresRequest *gres = listed->gres; gres < listed->gres + listed->gres_count; gres++)
        if (gres->name == name && (gres->type != NULL) == typed)
            total += gres->per_job;
    return total;
}

/* Shards and the like. A type may have been Slurm's choice, so none is asked for. */
static void request_held_gres(Request *request, const Request *held)
{
    for (const GresRequest *gres = held->gres; gres < held->gres + held->gres_count; gres++)
        add_gres(request, gres->name, NULL,
                 MAX(total_of(held, gres->name, true), total_of(held, gres->name, false)));
}

static void request_gres(Request *request, const Evidence *evidence, bool exclusive)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    if (evidence->resources->milli_gpu && has_gres_type(evidence->cluster, "shard")) {
        add_gres(request, "shard", NULL, evidence->resources->milli_gpu);
        return;
    }
    /* ReqTRES reckons with the fewest nodes that the job would take; each further one adds GRES. */
    bool grew = asked->nodes && got->nodes > asked->nodes && got->gpus > asked->gpus &&
                !evidence->row->fields[FIELD_REQ_GRES];
    const Request *listed = &asked->with_gres;
    for (const GresRequest *gres = listed->gres; gres < listed->gres + listed->gres_count; gres++) {
        bool by_type = total_of(listed, gres->name, true) >= total_of(listed, gres->name, false);
        if (by_type == (gres->type != NULL))
            add_gres(request, gres->name, site_spelling(evidence->cluster, gres),
                     grew ? MIN(gres->per_job / asked->nodes, INT_MAX) * (int64_t)got->nodes
                          : gres->per_job);
    }
    /* An exclusive job is given the GPUs of its nodes unasked. */
    bool asked_is_known =
        evidence->row->fields[FIELD_REQ_TRES] || evidence->row->fields[FIELD_REQ_GRES];
    if (!listed->gres_count && got->gpus && !(exclusive && asked_is_known))
        add_gres(request, "gpu", NULL, got->gpus);
    if (!asked_is_known && !exclusive && !got->gpus)
        request_held_gres(request, &got->with_gres);
}

/* What only SubmitLine can tell, and no recorded count can contradict. */
static Request preferences_of(const Request *typed)
{
    bool laid_out_by_hand = typed->over_nodes == DIST_ARBITRARY || typed->over_nodes == DIST_PLANE;
    return (Request){
        .threads_per_core = typed->threads_per_core,
        .hint = typed->threads_per_core ? HINT_NONE : typed->hint,
        .switches = typed->switches,
        .switch_wait_s = typed->switch_wait_s,
        .over_nodes = laid_out_by_hand ? DIST_UNSET : typed->over_nodes,
        .over_sockets = typed->over_sockets,
        .over_cores = typed->over_cores,
        .binding = typed->binding,
        .contiguous = typed->contiguous,
        .constraint = typed->constraint,
        .prefer = typed->prefer,
        .nodelist = typed->nodelist,
        .exclude = typed->exclude,
    };
}

Request request_rebuild(const Evidence *evidence, bool exclusive)
{
    const Resources *resources = evidence->resources;
    Request request = preferences_of(evidence->typed);
    request.sharing = exclusive ? SHARING_EXCLUSIVE : recorded_sharing(evidence);
    exclusive = request.sharing == SHARING_EXCLUSIVE;
    if (!is_unset(evidence->row->fields[FIELD_CONSTRAINTS]))
        request.constraint = evidence->row->fields[FIELD_CONSTRAINTS];

    int cpus = requested_cpus(resources, exclusive);
    int nodes = resources->got.nodes ? resources->got.nodes : resources->asked.nodes;
    /* For a job that never started, Slurm's count of nodes may be no more than a lower bound. */
    if (evidence->never_started && nodes && !count_holders(evidence->cluster, cpus / nodes))
        nodes = 0;
    lay_out_tasks(&request, evidence, nodes, cpus);
    if (resources->segment && nodes % resources->segment == 0)
        request.segment = resources->segment;
    request.mem = requested_memory(evidence, nodes);
    request_gres(&request, evidence, exclusive);
    return request;
}
