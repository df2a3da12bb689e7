#include "model/alloc/stages.h"

static void name_rows_in_table_order(const Cluster *cluster G_GNUC_UNUSED, Placement *placement)
{
    PLACEMENT_EACH (share, placement)
        share->reader = share->node;
}

const AllocStages slurm_stages = {
    .offer = offer_make,
    .pick_cores = layout_pick_cores,
    .pick_devices = layout_pick_devices,
    .charge_memory = layout_charge_memory,
    .name_rows = name_rows_in_table_order,
    .restore = node_use_add,
};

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

/* Memory per CPU is not charged on the threads that --threads-per-core leaves idle. */
static int charged_cpus(const Layout *layout, const NodeShare *share)
{
    int per_core = kind_cpus_per_core(search_kind(layout->search, share->node));
    int threads = layout->shape->threads_per_core;
    if (layout->search->demand->partition->selection.unit == UNIT_CPU || !threads ||
        threads >= per_core)
        return share->cpus;
    return (int)divide_up(share->cpus, per_core) * threads;
}

/* An exclusive job pays for all of a node's GPUs, once for each type that it asks for. */
static int64_t charged_gpus(const Layout *layout, const NodeShare *share)
{
    const NodeUse *use = layout->search->occupancy[share->node];
    int64_t gpus = 0;
    for (int g = 0; layout->shape->takes_all && g < layout->shape->gres_count; g++)
        gpus += layout->shape->gres[g].is_gpu ? use->kind->gpus : 0;
    for (int g = 0; !layout->shape->takes_all && g < share->grant_count; g++) {
        const GresGrant *grant = &layout->placement.grants[share->first_grant + g];
        gpus += use->units[grant->unit].is_gpu ? grant->count : 0;
    }
    return gpus;
}

/* Memory per GPU is not checked again, so several types together can exceed the node's. */
bool layout_charge_memory(Layout *layout)
{
    const Search *search = layout->search;
    MemAmount mem = layout->shape->mem;
    if (!search->demand->partition->selection.tracks_memory)
        return true;
    PLACEMENT_EACH (share, &layout->placement) {
        const NodeUse *use = search->occupancy[share->node];
        if (shape_charges_gpus(layout->shape)) {
            share->mem_mb = layout->shape->mem_per_gpu_mb * charged_gpus(layout, share);
            continue;
        }
        share->mem_mb = mem.basis == MEM_PER_CPU ? mem.mb * charged_cpus(layout, share)
                        : mem.mb                 ? mem.mb
                                                 : kind_usable_mem_mb(use->kind);
        if (search->mode == MODE_START && share->mem_mb > node_use_free_mem_mb(use))
            return false;
    }
    return true;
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
        .tenancy = shape->tenancy,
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
