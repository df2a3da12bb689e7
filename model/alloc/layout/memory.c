/* How much memory a job is charged on each node. */
#include "model/alloc/layout/layout.h"

/* Memory per CPU is not charged on the threads that --threads-per-core leaves idle. */
static int charged_cpus(const JobLayout *layout, const NodeShare *share)
{
    int per_core = kind_cpus_per_core(layout_kind(layout, share->node));
    int threads = layout->shape->threads_per_core;
    if (layout->question->partition->selection.unit == UNIT_CPU || !threads || threads >= per_core)
        return share->cpus;
    return (int)divide_up(share->cpus, per_core) * threads;
}

/* Quirk: an exclusive job pays --mem-per-gpu for all of a node's GPUs, once for each type that it
 * asks for. */
static int64_t charge_all_gpus_for_each_type(const AllocShape *shape, const NodeKind *kind)
{
    int64_t gpus = 0;
    for (int g = 0; g < shape->gres_count; g++)
        gpus += shape->gres[g].is_gpu ? kind->gpus : 0;
    return gpus;
}

static int64_t charged_gpus(const JobLayout *layout, const NodeShare *share)
{
    const NodeUse *use = layout->question->occupancy[share->node];
    if (layout->shape->takes_all)
        return charge_all_gpus_for_each_type(layout->shape, use->kind);
    const GresGrant *grants = layout->placement.grants + share->first_grant;
    int64_t gpus = 0;
    for (int g = 0; g < share->grant_count; g++)
        gpus += use->units[grants[g].unit].is_gpu ? grants[g].count : 0;
    return gpus;
}

/* Memory per GPU is not checked again, so several types together can exceed the node's. */
bool layout_charge_memory(JobLayout *layout)
{
    const Question *question = layout->question;
    MemAmount mem = layout->shape->mem;
    if (!question->partition->selection.tracks_memory)
        return true;
    PLACEMENT_EACH (share, &layout->placement) {
        const NodeUse *use = question->occupancy[share->node];
        if (shape_charges_gpus(layout->shape)) {
            share->mem_mb = layout->shape->mem_per_gpu_mb * charged_gpus(layout, share);
            continue;
        }
        share->mem_mb = mem.basis == MEM_PER_CPU ? mem.mb * charged_cpus(layout, share)
                        : mem.mb                 ? mem.mb
                                                 : kind_usable_mem_mb(use->kind);
        if (question->mode == MODE_START && share->mem_mb > node_use_free_mem_mb(use))
            return false;
    }
    return true;
}
