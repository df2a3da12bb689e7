#include "workloads/generate/holdings.h"

#include "model/alloc/alloc.h"

typedef struct {
    const PartitionNodes *offer;
    const Request *request;
    Totals held;
} Answer;

struct Holdings {
    Allocator *allocator;
    GPtrArray *idle; /* of NodeUse, by node */
    GHashTable *answers;
};

static guint answer_hash(const void *key)
{
    const Answer *answer = key;
    return g_direct_hash(answer->offer) * 31 + g_direct_hash(answer->request);
}

static gboolean answer_equal(const void *a, const void *b)
{
    const Answer *one = a, *other = b;
    return one->offer == other->offer && one->request == other->request;
}

Holdings *holdings_new(const Site *site)
{
    Holdings *holdings = g_new(Holdings, 1);
    *holdings = (Holdings){allocator_new(site, NULL, true),
                           g_ptr_array_new_with_free_func((GDestroyNotify)node_use_free),
                           g_hash_table_new_full(answer_hash, answer_equal, g_free, NULL)};
    for (int node = 0; node < site->cluster.node_count; node++)
        g_ptr_array_add(holdings->idle, node_use_new(&site->cluster, node));
    return holdings;
}

void holdings_free(Holdings *holdings)
{
    g_hash_table_unref(holdings->answers);
    g_ptr_array_unref(holdings->idle);
    allocator_free(holdings->allocator);
    g_free(holdings);
}

/* Those of the offer's kind, unless the request needs more than there are. */
static NodeSet *nodes_for(const PartitionNodes *offer, const Request *request)
{
    NodeSet *nodes = nodeset_new(offer->cluster->node_count);
    NODESET_EACH (index, offer->partition->nodes) {
        const Node *node = &offer->cluster->nodes[index];
        if (node->state == NODE_UP &&
            (node->kind == offer->kind || request->min_nodes > offer->nodes))
            nodeset_add(nodes, index);
    }
    return nodes;
}

static Totals ask_allocator(Holdings *holdings, const PartitionNodes *offer, const Request *request)
{
    Refusal why;
    const Demand *demand = demand_new(holdings->allocator, request, offer->partition, &why);
    if (!demand || demand_needs(demand)->over_memory_limit || demand_needs(demand)->over_cpu_limit)
        return (Totals){0};
    g_autoptr(NodeSet) nodes = nodes_for(offer, request);
    AllocQuery query = {.demand = demand,
                        .occupancy = (Occupancy)holdings->idle->pdata,
                        .up = nodes,
                        .available = nodes,
                        .user = 1,
                        .max_nodes = offer->partition->max_nodes};
    AllocAnswer answer = alloc_select(holdings->allocator, &query);
    return answer.verdict == ALLOC_PLACED ? placement_totals(offer->cluster, answer.placement)
                                          : (Totals){0};
}

Totals holdings_of(Holdings *holdings, const PartitionNodes *offer, const Request *request)
{
    Answer *answer = g_hash_table_lookup(holdings->answers, &(Answer){offer, request});
    if (!answer) {
        answer = g_new(Answer, 1);
        *answer = (Answer){offer, request, ask_allocator(holdings, offer, request)};
        g_hash_table_add(holdings->answers, answer);
    }
    return answer->held;
}
