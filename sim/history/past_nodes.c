#include "sim/history/past_nodes.h"

#include "configs/record.h"
#include "model/hostlist.h"
#include "workloads/capacity.h"

/* With more names than this, the record is not of a cluster that gresim could hold. */
enum { MOST_NODES = MAX_HOSTLIST_NAMES };

enum { MOST_DIGITS = 18 };

/* Longer host lists seldom come again, and would fill the memory. */
enum { MOST_NODES_KEPT = 8 };

void past_work_add(PastWork *all, const PastWork *more)
{
    if (!all->count) {
        *all = *more;
    } else if (more->count) {
        all->count += more->count;
        all->first_submit = MIN(all->first_submit, more->first_submit);
        all->first_start = MIN(all->first_start, more->first_start);
        all->last_end = MAX(all->last_end, more->last_end);
        all->longest_s = MAX(all->longest_s, more->longest_s);
        all->most_nodes = MAX(all->most_nodes, more->most_nodes);
    }
}

size_t name_stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length && g_ascii_isdigit(name[length - 1]))
        length--;
    return length;
}

static void node_free(void *data)
{
    PastNode *node = data;
    g_array_unref(node->uses);
    g_array_unref(node->moves);
    g_free(node->name);
    g_free(node);
}

/* NULL for what cannot be the name of a node. */
static PastNode *find_or_add(PastNodes *past, const char *name, const Node *today)
{
    PastNode *node = g_hash_table_lookup(past->by_name, name);
    if (node)
        return node;
    if (!today && (past->nodes->len >= MOST_NODES || !g_ascii_isalnum(*name) ||
                   name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] ||
                   word_among(name, "ALL None assigned")))
        return NULL;
    node = g_new(PastNode, 1);
    *node = (PastNode){.name = g_strdup(name),
                       .today = today,
                       .uses = g_array_new(false, false, sizeof(PartitionUse)),
                       .moves = g_array_new(false, false, sizeof(Time)),
                       .first_event = TIME_NEVER};
    g_ptr_array_add(past->nodes, node);
    g_hash_table_insert(past->by_name, node->name, node);
    return node;
}

static bool is_successor(const char *name, const char *next)
{
    size_t stem = name_stem_length(name), digits = strlen(name) - stem;
    if (!digits || digits > MOST_DIGITS)
        return false;
    g_autofree char *expected =
        g_strdup_printf("%.*s%0*" G_GINT64_FORMAT, (int)stem, name, (int)digits,
                        g_ascii_strtoll(name + stem, NULL, 10) + 1);
    return g_str_equal(expected, next);
}

static void add_todays_nodes(PastNodes *past, const Cluster *cluster)
{
    for (int i = 0; i < cluster->node_count; i++)
        find_or_add(past, cluster->nodes[i].name, &cluster->nodes[i]);
    for (int i = cluster->node_count - 1; i > 0; i--) {
        PastNode *node = past->nodes->pdata[i - 1], *next = past->nodes->pdata[i];
        node->successors = is_successor(node->name, next->name) ? next->successors + 1 : 0;
    }
}

typedef struct {
    PastNodes *past;
    bool adds;
    GPtrArray *found;
} Lookup;

/* A range of today's nodes costs one look-up, however wide the job. */
static int look_up_name(const char *name, int following, void *data)
{
    const Lookup *lookup = data;
    PastNodes *past = lookup->past;
    PastNode *node =
        lookup->adds ? find_or_add(past, name, NULL) : g_hash_table_lookup(past->by_name, name);
    if (!node)
        return 0;
    g_ptr_array_add(lookup->found, node);
    int taken = MIN(following, node->successors);
    const PastNode *first = past->nodes->pdata[0];
    for (int i = 1; i <= taken; i++)
        g_ptr_array_add(lookup->found, past->nodes->pdata[node->today - first->today + i]);
    return taken;
}

static GPtrArray *look_up(PastNodes *past, const char *hostlist, bool adds)
{
    Lookup lookup = {past, adds, g_ptr_array_new()};
    PastNode *node = g_hash_table_lookup(past->by_name, hostlist);
    if (node)
        g_ptr_array_add(lookup.found, node);
    else
        hostlist_visit(hostlist, look_up_name, &lookup, NULL);
    return lookup.found;
}

GPtrArray *past_nodes_named(const PastNodes *past, const char *hostlist)
{
    return look_up((PastNodes *)past, hostlist, false);
}

const PastWork *past_node_use(const PastNode *node, const char *partition)
{
    EACH_VALUE (PartitionUse, use, node->uses)
        if (g_str_equal(use->partition, partition))
            return &use->attempts;
    return NULL;
}

/* A trace keeps each text once, so the pointers compare. */
static void add_use(GArray *uses, const PartitionUse *more)
{
    EACH_VALUE (PartitionUse, use, uses)
        if (use->partition == more->partition) {
            past_work_add(&use->attempts, &more->attempts);
            return;
        }
    g_array_append_vals(uses, more, 1);
}

/* A job that a rewrite rule has moved says nothing of its new partition, and an earlier attempt may
 * have run in another than the last. */
static const char *partition_of(const Job *job, const History *history)
{
    return !(job->directives & EXEMPT_FROM_REFUSAL)        ? NULL
           : history->partition || history != job->history ? history->partition
                                                           : job->terms->partition;
}

/* What the job's last attempt held, as far as its request insists on that. */
static NodeSize size_needed(const Job *job, int64_t nodes)
{
    const Request *request = job->request;
    const History *held = job->history;
    bool takes_spec_cores = request->core_spec || request->thread_spec;
    return (NodeSize){
        .cpus = takes_spec_cores ? 0 : (int64_t)MIN(held->cpus, request_least_cpus(request)),
        .mem_mb = request->mem.basis == MEM_PER_NODE ? MIN(held->mem_mb, request->mem.mb * nodes)
                                                     : held->mem_mb,
        .gpus = held->cpus ? (int64_t)request_least_gpus(request) : 0};
}

static void raise_need(int64_t *needed, int64_t total, int64_t available, int64_t nodes)
{
    if (total > available)
        *needed = MAX(*needed, (total + nodes - 1) / nodes);
}

static void add_needs(const Site *site, const Job *job, const GPtrArray *nodes)
{
    NodeSize has = {0}, needs = size_needed(job, nodes->len);
    EACH (const PastNode, node, nodes) {
        if (!node->today)
            return;
        has.cpus += kind_usable_cpus(node->today->kind);
        has.mem_mb += kind_usable_mem_mb(node->today->kind);
        has.gpus += node->today->kind->gpus;
    }
    if (!site->cluster.selection.tracks_memory)
        needs.mem_mb = 0;
    if (needs.cpus <= has.cpus && needs.mem_mb <= has.mem_mb && needs.gpus <= has.gpus)
        return;
    EACH (PastNode, node, nodes) {
        raise_need(&node->needed.cpus, needs.cpus, has.cpus, nodes->len);
        raise_need(&node->needed.mem_mb, needs.mem_mb, has.mem_mb, nodes->len);
        raise_need(&node->needed.gpus, needs.gpus, has.gpus, nodes->len);
    }
}

static void add_attempt(PastNodes *past, const Site *site, GHashTable *lists, const Job *job,
                        const History *history)
{
    Time start = history->start, end = history->end == TIME_NEVER ? start : history->end;
    PartitionUse use = {partition_of(job, history),
                        {1, job->submit, start, end, end - job->submit, history->nodes}};
    past_work_add(&past->all, &use.attempts);
    GPtrArray *nodes = history->nodelist ? g_hash_table_lookup(lists, history->nodelist) : NULL;
    g_autoptr(GPtrArray) fresh = NULL;
    if (history->nodelist && !nodes)
        nodes = fresh = look_up(past, history->nodelist, true);
    if (fresh && fresh->len <= MOST_NODES_KEPT)
        g_hash_table_insert(lists, (char *)history->nodelist, g_steal_pointer(&fresh));
    if (use.partition && (!nodes || !nodes->len))
        add_use(past->unplaced, &use);
    /* A rewrite rule's request is not the one that ran. */
    if (nodes && history == job->history && job->directives & EXEMPT_FROM_REFUSAL &&
        (int)nodes->len >= history->nodes)
        add_needs(site, job, nodes);
    for (guint i = 0; nodes && i < nodes->len; i++) {
        PastNode *node = nodes->pdata[i];
        past_work_add(&node->attempts, &use.attempts);
        if (use.partition)
            add_use(node->uses, &use);
    }
}

static void add_jobs(PastNodes *past, const Site *site, const Trace *trace)
{
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_JOB (job, trace) {
        past->last_submit = job->submit;
        EACH_ATTEMPT (at, job)
            if (at.history->start != TIME_NEVER)
                add_attempt(past, site, lists, job, at.history);
    }
}

static void add_node_events(PastNodes *past, const GArray *events)
{
    EACH_VALUE (NodeEvent, event, events) {
        g_autoptr(GPtrArray) nodes = look_up(past, event->nodes, event->is_recorded);
        EACH (PastNode, node, nodes) {
            node->is_scheduled |= event->is_move;
            if (!event->is_recorded || event->is_move)
                continue;
            node->first_event = MIN(node->first_event, event->start);
            node->last_event = MAX(node->last_event, event->start);
            node->tres = event->tres ? event->tres : node->tres;
        }
    }
}

/* The first event's nodes had been there all along. */
static void add_cluster_events(PastNodes *past, const GArray *events)
{
    const ClusterEvent *before = NULL;
    EACH_VALUE (ClusterEvent, event, events) {
        if (!before || !g_str_equal(before->nodes, event->nodes)) {
            g_autoptr(GPtrArray) nodes = look_up(past, event->nodes, true);
            EACH (PastNode, node, past->nodes)
                node->is_listed_now = false;
            EACH (PastNode, node, nodes)
                node->is_listed_now = true;
            EACH (PastNode, node, past->nodes)
                if (node->is_listed_now != (node->moves->len % 2 == 1))
                    g_array_append_vals(node->moves, before ? &event->start : &(Time){0}, 1);
        }
        before = event;
    }
    EACH (PastNode, node, past->nodes)
        node->is_listed_now &= before && before->end == TIME_NEVER;
}

static bool is_foreign(const PastNodes *past)
{
    bool used = false;
    EACH (const PastNode, node, past->nodes) {
        if (node->attempts.count && (node->today || node->last_event || node->moves->len))
            return false;
        used |= node->attempts.count > 0;
    }
    return used;
}

static const Node *find_model(const Cluster *cluster, const char *name)
{
    int low = 0, high = cluster->node_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (hostlist_table_order(cluster->nodes[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    size_t stem = name_stem_length(name);
    for (int i = MAX(low - 1, 0); i <= low && i < cluster->node_count; i++)
        if (name_stem_length(cluster->nodes[i].name) == stem &&
            !strncmp(cluster->nodes[i].name, name, stem))
            return &cluster->nodes[i];
    return NULL;
}

/* A node that the controller still had when the files were saved was taken out of them by hand. */
static void find_retired(PastNodes *past, const Site *site, const Dumps *dumps)
{
    EACH (PastNode, node, past->nodes) {
        node->is_listed_now |= g_hash_table_contains(dumps->node_names, node->name);
        if (site_defines_node(site, node->name))
            continue;
        node->model = find_model(&site->cluster, node->name);
        bool left_before =
            node->moves->len && node->moves->len % 2 == 0 &&
            g_array_index(node->moves, Time, node->moves->len - 1) <= past->all.first_submit;
        bool idled = node->model && !left_before &&
                     (node->moves->len || node->last_event >= past->all.first_submit);
        node->is_retired = !past->is_foreign && !node->is_listed_now && past->all.count &&
                           (node->attempts.count || idled);
        for (guint i = 0; !node->is_retired && i < node->uses->len; i++)
            add_use(past->unplaced, &g_array_index(node->uses, PartitionUse, i));
    }
}

PastNodes *past_nodes_new(const Site *site, const Trace *trace, const Dumps *dumps)
{
    PastNodes *past = g_new(PastNodes, 1);
    *past = (PastNodes){.nodes = g_ptr_array_new_with_free_func(node_free),
                        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                        .unplaced = g_array_new(false, false, sizeof(PartitionUse))};
    add_todays_nodes(past, &site->cluster);
    add_jobs(past, site, trace);
    add_node_events(past, site_node_events(site));
    add_cluster_events(past, site_cluster_events(site));
    past->is_foreign = is_foreign(past);
    find_retired(past, site, dumps);
    return past;
}

void past_nodes_free(PastNodes *past)
{
    g_array_unref(past->unplaced);
    g_hash_table_unref(past->by_name);
    g_ptr_array_unref(past->nodes);
    g_free(past);
}
