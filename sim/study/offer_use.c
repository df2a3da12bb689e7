#include "sim/study/offer_use.h"

#include "sim/study/job_edit.h"

typedef struct {
    bool is_used, serves[MAX_TARGETS];
} NodeSeen;

struct OfferUse {
    const Purchase *purchase;
    GArray *nodes; /* of NodeSeen, up to the last that ran a job */
};

static void on_started(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    const OfferUse *use = self;
    if (!run->placement)
        return;
    NodeSeen seen = {true};
    for (int i = 0; i < use->purchase->target_count; i++) {
        const Measure *measure = &use->purchase->targets[i].measure;
        seen.serves[i] = measure->partition ? strcmp(measure->partition, run->partition->name) == 0
                                            : !measure->gpu_type || run->placement->grant_count > 0;
    }
    PLACEMENT_EACH (share, run->placement) {
        if ((guint)share->node >= use->nodes->len)
            g_array_set_size(use->nodes, share->node + 1);
        NodeSeen *node = &g_array_index(use->nodes, NodeSeen, share->node);
        node->is_used = true;
        for (int i = 0; i < MAX_TARGETS; i++)
            node->serves[i] |= seen.serves[i];
    }
}

Observer offer_use_observer(const Purchase *purchase)
{
    OfferUse *use = g_new(OfferUse, 1);
    *use = (OfferUse){purchase, g_array_new(FALSE, TRUE, sizeof(NodeSeen))};
    return (Observer){use, .started = on_started};
}

void offer_use_free(OfferUse *use)
{
    g_array_unref(use->nodes);
    g_free(use);
}

static int added_node(const Cluster *cluster, const char *like, int number)
{
    g_autofree char *name = g_strdup_printf(ADDED_NODE_NAME, like, number);
    return cluster_find_node(cluster, name);
}

/* The offers are added last and in order, so theirs are the highest numbers. */
static NodeSet *nodes_of_offer(const Purchase *purchase, const Mix *mix, int index,
                               const Cluster *cluster)
{
    const char *like = purchase->offers[index].like;
    int last = cluster->node_count;
    while (last > 0 && added_node(cluster, like, last) < 0)
        last--;
    for (int later = index + 1; later < purchase->offer_count; later++)
        if (strcmp(purchase->offers[later].like, like) == 0)
            last -= mix->counts[later];
    NodeSet *nodes = nodeset_new(cluster->node_count);
    for (int i = 0, node;
         i < mix->counts[index] && (node = added_node(cluster, like, last - i)) >= 0; i++)
        nodeset_add(nodes, node);
    return nodes;
}

/* How near a job comes to running on some nodes. */
typedef enum { OTHER_PARTITION, NO_FIT, OTHER_GPU_TYPE, FITS, PROSPECT_COUNT } Prospect;

static bool lacks_gpu_type(const Cluster *cluster, const NodeSet *nodes, const char *type)
{
    NODESET_EACH (node, nodes) {
        const NodeKind *kind = cluster->nodes[node].kind;
        for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++)
            if (unit->type == type)
                return false;
    }
    return type != NULL;
}

static Prospect prospect_of(Allocator *allocator, const Cluster *cluster, const Job *job,
                            const NodeSet *nodes)
{
    Prospect best = OTHER_PARTITION;
    g_auto(GStrv) names = partition_names(job->terms, cluster);
    for (char **name = names; *name; name++) {
        const Partition *partition = cluster_find_partition(cluster, *name);
        if (!partition || !nodeset_overlaps(partition->nodes, nodes))
            continue;
        if (lacks_gpu_type(cluster, nodes, request_gpu_type(job->request)))
            return OTHER_GPU_TYPE;
        Refusal why;
        const Demand *demand = demand_new(allocator, job->request, partition, &why);
        if (demand && nodeset_overlaps(demand_needs(demand)->usable, nodes))
            return FITS;
        best = NO_FIT;
    }
    return best;
}

static void count_prospects(const Setup *setup, const NodeSet *nodes, int *counts)
{
    Allocator *allocator = allocator_new(setup->site, NULL, true);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (const Job *job = setup->trace.jobs; job < setup->trace.jobs + setup->trace.job_count;
         job++) {
        const void *asked[] = {job->request, job->terms->partition};
        g_autoptr(GBytes) key = g_bytes_new(asked, sizeof asked);
        if (!g_hash_table_contains(known, key))
            g_hash_table_insert(
                known, g_bytes_ref(key),
                GINT_TO_POINTER(prospect_of(allocator, &setup->site->cluster, job, nodes)));
        counts[GPOINTER_TO_INT(g_hash_table_lookup(known, key))]++;
    }
    allocator_free(allocator);
}

static char *why_unused(const Setup *setup, const NodeSet *nodes)
{
    int counts[PROSPECT_COUNT] = {0};
    count_prospects(setup, nodes, counts);
    if (counts[OTHER_PARTITION] == setup->trace.job_count)
        return g_strdup("no job is submitted to a partition that they are in");
    if (counts[FITS])
        return g_strdup("the jobs that could run on them find room elsewhere, or wait for "
                        "something other than nodes");
    if (counts[OTHER_GPU_TYPE])
        return g_strdup_printf(
            "%s ask for another type of GPU. --move-gpus moves such jobs to the new type",
            counts[NO_FIT] ? "the jobs in their partitions do not fit them, or"
                           : "all jobs in their partitions");
    return g_strdup(
        "they lack the CPUs, memory, GPUs or features that the jobs in their partitions ask for");
}

static bool is_largest(const Purchase *purchase, const Mix *mix)
{
    return mix == &g_array_index(purchase->mixes, Mix, purchase->mixes->len - 1);
}

void offer_use_credit(const OfferUse *use, Purchase *purchase, const Mix *mix, const Setup *setup,
                      int seed)
{
    for (int index = 0; index < purchase->offer_count; index++) {
        NodeForSale *offer = &purchase->offers[index];
        g_autofree NodeSet *nodes = nodes_of_offer(purchase, mix, index, &setup->site->cluster);
        int used = 0;
        NODESET_EACH (node, nodes) {
            const NodeSeen *seen = (guint)node < use->nodes->len
                                       ? &g_array_index(use->nodes, NodeSeen, node)
                                       : &(NodeSeen){0};
            used += seen->is_used;
            for (int i = 0; i < MAX_TARGETS; i++)
                offer->serves[i] |= seen->serves[i];
        }
        offer->is_used |= used > 0;
        if (seed == 0 && is_largest(purchase, mix)) {
            offer->is_filled = used == offer->most;
            offer->why_unused = used ? NULL : why_unused(setup, nodes);
        }
    }
}
