/* How much memory a job is charged on each node. */
#include "model/alloc/layout/layout.h"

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
