#include "model/alloc/stages.h"

const AllocStages slurm_stages = {
    .offer = offer_make,
    .pick_cores = layout_pick_cores,
    .pick_devices = layout_pick_devices,
    .charge_memory = layout_charge_memory,
    .restore = node_use_add,
};

void layout_init(JobLayout *layout, const Question *question, const NodeOffer *const *offers,
                 GPtrArray *arena)
{
    int nodes = question->cluster->node_count, units = 0;
    *layout = (JobLayout){question, .offers = offers};
    for (int node = 0; node < nodes; node++)
        units += layout_kind(layout, node)->unit_count;
    layout->placement.shares = ARENA_NEW(arena, NodeShare, nodes);
    layout->placement.grants = ARENA_NEW(arena, GresGrant, units);
    layout->capacities = ARENA_NEW(arena, TaskCapacity, nodes);
    layout->claims = ARENA_NEW(arena, GresGrant, units);
}

bool stages_lay_out(const AllocStages *stages, JobLayout *layout, const NodeSet *chosen)
{
    const AllocShape *shape = layout->shape = layout->question->shape;
    Placement *placement = &layout->placement;
    *placement = (Placement){
        .shares = placement->shares,
        .grants = placement->grants,
        .whole_nodes = shape->keeps_nodes,
        .owner_only = shape->owner_only,
        .whole_topo = shape->whole_topo,
        .core_sharing = shape->core_sharing,
    };
    NODESET_EACH (node, chosen)
        placement->shares[placement->share_count++] = (NodeShare){.node = node, .reader = node};
    if (!layout_deal_tasks(layout) || !stages->pick_cores(layout) ||
        !stages->pick_devices(layout) || !stages->charge_memory(layout))
        return false;
    /* Accounting sees every CPU of an exclusive node, whatever memory was charged for. */
    PLACEMENT_EACH (share, placement)
        if (shape->takes_all)
            share->cpus = kind_usable_cpus(layout_kind(layout, share->node));
    if (stages->assign_readers)
        stages->assign_readers(layout->question->cluster, placement);
    return true;
}
