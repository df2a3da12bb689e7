#include "model/alloc/layout/layout.h"

#include "model/alloc/stages.h"

Layout *layout_new(const Search *search)
{
    const Cluster *cluster = search->cluster;
    int units = 0;
    for (int node = 0; node < cluster->node_count; node++)
        units += cluster->nodes[node].kind->unit_count;
    Layout *layout = g_new0(Layout, 1);
    layout->search = search;
    layout->placement.shares = g_new0(NodeShare, cluster->node_count);
    layout->placement.grants = g_new0(GresGrant, units);
    layout->capacities = g_new0(Capacity, cluster->node_count);
    layout->claims = g_new0(GresGrant, units);
    return layout;
}

void layout_free(Layout *layout)
{
    g_free(layout->placement.shares);
    g_free(layout->placement.grants);
    g_free(layout->capacities);
    g_free(layout->claims);
    g_free(layout);
}

bool layout_make(Layout *layout)
{
    const Search *search = layout->search;
    const AllocStages *stages = search->stages;
    const Shape *shape = layout->shape = search->shape;
    Placement *placement = &layout->placement;
    *placement = (Placement){
        .shares = placement->shares,
        .grants = placement->grants,
        .whole_nodes = shape->keeps_nodes,
        .owner_only = shape->owner_only,
        .whole_topo = shape->whole_topo,
        .core_sharing = shape->core_sharing,
    };
    NODESET_EACH (node, search->chosen)
        placement->shares[placement->share_count++] = (NodeShare){.node = node};
    if (!layout_deal_tasks(layout) || !stages->pick_cores(layout) ||
        !stages->pick_devices(layout) || !stages->charge_memory(layout))
        return false;
    /* Accounting sees every CPU of an exclusive node, whatever memory was charged for. */
    PLACEMENT_EACH (share, placement)
        if (shape->takes_all)
            share->cpus = kind_usable_cpus(search_kind(search, share->node));
    stages->name_rows(search->cluster, placement);
    return true;
}
