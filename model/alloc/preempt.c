/* Victims are removed in order until the job fits. Those that stood in its way then move to the
 * front and the removal starts again, so that the others may be spared. */
#include "model/alloc/preempt.h"
#include "model/alloc/layout/layout.h"

typedef struct {
    const AllocatedJob *tenant;
    int rank;   /* higher goes first */
    int before; /* its place in the last order, which settles ties */
} Candidate;

struct Eviction {
    int node_count;
    const NodeUse **occupancy; /* the hypothetical cluster, */
    NodeUse **copies;          /* and its nodes that differ, made when first needed */
    GArray *candidates;
    GPtrArray *victims;
};

Eviction *eviction_new(const Cluster *cluster)
{
    Eviction *eviction = g_new(Eviction, 1);
    *eviction = (Eviction){
        cluster->node_count,
        g_new0(const NodeUse *, cluster->node_count),
        g_new0(NodeUse *, cluster->node_count),
        g_array_new(false, false, sizeof(Candidate)),
        g_ptr_array_new(),
    };
    return eviction;
}

void eviction_free(Eviction *eviction)
{
    for (int node = 0; node < eviction->node_count; node++)
        node_use_free(eviction->copies[node]);
    g_free(eviction->copies);
    g_free(eviction->occupancy);
    g_array_unref(eviction->candidates);
    g_ptr_array_unref(eviction->victims);
    g_free(eviction);
}

static Candidate *candidate_at(const Eviction *eviction, int index)
{
    return &g_array_index(eviction->candidates, Candidate, index);
}

static int nodes_among(const AllocatedJob *tenant, const NodeSet *nodes)
{
    int count = 0;
    PLACEMENT_EACH (share, tenant->placement)
        count += nodeset_has(nodes, share->node);
    return count;
}

static NodeUse *edit_node(Eviction *eviction, const Search *search, int node)
{
    NodeUse **copy = &eviction->copies[node];
    if (!*copy)
        *copy = node_use_new(search->cluster, node);
    if (eviction->occupancy[node] != *copy)
        node_use_copy(*copy, eviction->occupancy[node]);
    eviction->occupancy[node] = *copy;
    return *copy;
}

/* Returns whether any of its nodes could now be of use. */
static bool evict(Eviction *eviction, const Search *search, const AllocatedJob *tenant,
                  const NodeSet *nodes)
{
    AllocatedJob asleep = *tenant;
    asleep.suspended = true;
    bool helps = search->has_whole_topo;
    PLACEMENT_EACH (share, tenant->placement) {
        NodeUse *use = edit_node(eviction, search, share->node);
        node_use_remove(use, tenant, share);
        if (tenant->suspends)
            node_use_add(use, &asleep, share);
        helps |= nodeset_has(nodes, share->node) && !search_skips(search, share->node);
    }
    return helps;
}

/* Returns the place of the candidate whose going makes the job fit, or -1. */
static int evict_until_it_fits(Eviction *eviction, Search *search, const NodeSet *nodes)
{
    memcpy(eviction->occupancy, search->query->occupancy, sizeof(NodeUse *) * eviction->node_count);
    bool has_failed = false;
    for (int i = 0; i < (int)eviction->candidates->len; i++) {
        const AllocatedJob *tenant = candidate_at(eviction, i)->tenant;
        if (!nodes_among(tenant, nodes) || (!evict(eviction, search, tenant, nodes) && has_failed))
            continue;
        if (search_attempt(search, nodes))
            return i;
        has_failed = true;
    }
    return -1;
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *first = a, *second = b;
    return first->rank != second->rank ? second->rank - first->rank
                                       : first->before - second->before;
}

/* The last one removed goes first; then, unless the order is strict, those before it that hold the
 * most of the chosen nodes. */
static void reorder(Eviction *eviction, const Search *search, int last)
{
    for (int i = 0; i < (int)eviction->candidates->len; i++) {
        Candidate *candidate = candidate_at(eviction, i);
        bool ranked = i < last && !search->site->preempt.strict_order;
        candidate->rank = i == last ? UNLIMITED
                          : ranked  ? nodes_among(candidate->tenant, search->chosen)
                                    : 0;
        candidate->before = i;
    }
    g_array_sort(eviction->candidates, compare_candidates);
}

static void report_victims(const Eviction *eviction, AllocAnswer *answer)
{
    answer->victims = (const AllocatedJob *const *)eviction->victims->pdata;
    answer->victim_count = (int)eviction->victims->len;
}

/* Returns the place of the last victim in the final order, or -1. */
static int settle_order(Eviction *eviction, Search *search, const NodeSet *nodes)
{
    int last_round =
        MIN(search->site->preempt.reorder_count + 1, (int)eviction->candidates->len - 1);
    for (int round = 0;; round++) {
        int last = evict_until_it_fits(eviction, search, nodes);
        if (last < 0 || round >= last_round || candidate_at(eviction, 0)->tenant->suspends)
            return last;
        reorder(eviction, search, last);
    }
}

bool eviction_make_room(Eviction *eviction, Search *search, const NodeSet *nodes,
                        AllocAnswer *answer)
{
    const AllocQuery *query = search->query;
    g_array_set_size(eviction->candidates, query->preemptable_count);
    for (int i = 0; i < query->preemptable_count; i++)
        candidate_at(eviction, i)->tenant = query->preemptable[i];
    search->occupancy = eviction->occupancy;
    search->mode = MODE_FORECAST;
    int last = settle_order(eviction, search, nodes);
    g_ptr_array_set_size(eviction->victims, 0);
    for (int i = 0; i <= last; i++)
        if (nodes_among(candidate_at(eviction, i)->tenant, search->chosen))
            g_ptr_array_add(eviction->victims, (void *)candidate_at(eviction, i)->tenant);
    report_victims(eviction, answer);
    return answer->victim_count > 0;
}

static bool share_cores(const Placement *a, const Placement *b)
{
    const NodeShare *other = b->shares, *end = b->shares + b->share_count;
    PLACEMENT_EACH (share, a) {
        while (other < end && other->node < share->node)
            other++;
        if (other < end && other->node == share->node &&
            (a->whole_nodes || b->whole_nodes || coreset_overlaps(&share->cores, &other->cores)))
            return true;
    }
    return false;
}

void eviction_find_overlapped(Eviction *eviction, const Search *search, AllocAnswer *answer)
{
    g_ptr_array_set_size(eviction->victims, 0);
    for (int i = 0; i < search->query->preemptable_count; i++) {
        const AllocatedJob *tenant = search->query->preemptable[i];
        if (!tenant->suspended && share_cores(tenant->placement, &search->layout->placement))
            g_ptr_array_add(eviction->victims, (void *)tenant);
    }
    report_victims(eviction, answer);
}
