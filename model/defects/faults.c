#include "model/defects/faults.h"

#include "model/hostlist.h"

void read_in_sorted_order(const Cluster *cluster, Placement *placement)
{
    if (placement->share_count == 1)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    PLACEMENT_EACH (share, placement)
        g_string_append_printf(names, "%s%s", names->len ? "," : "",
                               cluster->nodes[share->node].name);
    g_autofree char *folded = hostlist_sorted(names->str, NULL);
    g_autoptr(GPtrArray) sorted = folded ? hostlist_expand(folded, NULL) : NULL;
    for (guint i = 0; sorted && i < sorted->len; i++)
        placement->shares[i].reader = cluster_find_node(cluster, sorted->pdata[i]);
}

bool charge_every_thread(JobLayout *layout)
{
    const AllocShape *shape = layout->shape;
    if (!slurm_stages.charge_memory(layout))
        return false;
    if (shape->mem.basis != MEM_PER_CPU || shape_charges_gpus(shape))
        return true;
    PLACEMENT_EACH (share, &layout->placement)
        if (share->mem_mb)
            share->mem_mb = shape->mem.mb * share->cpus;
    return true;
}

void restore_without_line_counts(NodeUse *use, const AllocatedJob *job, const NodeShare *share)
{
    slurm_stages.restore(use, job, share);
    for (int unit = 0; unit < use->kind->unit_count; unit++)
        if (use->units[unit].is_gpu)
            use->units[unit].counted = 0;
}

static int emptiest_socket(const NodeView *view)
{
    int emptiest = 0;
    for (int socket = 1; socket < view->kind->sockets; socket++)
        if (cores_on_socket(view->kind, &view->free, socket) >
            cores_on_socket(view->kind, &view->free, emptiest))
            emptiest = socket;
    return emptiest;
}

static void move_to_emptiest_sockets(const JobLayout *layout, NodeShare *share)
{
    NodeView view;
    question_view(layout->question, share->node, &view);
    int count = coreset_count(&share->cores);
    coreset_or(&view.free, &share->cores);
    coreset_clear(&share->cores);
    for (int socket = emptiest_socket(&view); count > 0; count--) {
        if (!cores_on_socket(view.kind, &view.free, socket))
            socket = emptiest_socket(&view);
        int core = coreset_next(&view.free, socket * view.kind->cores_per_socket);
        coreset_remove(&view.free, core);
        coreset_add(&share->cores, core);
    }
}

static void move_to_lowest_gpus(const NodeUse *use, GresGrant *grants, int count)
{
    const GresUnit *units = use->kind->units;
    bool taken[MAX_GRES_UNITS] = {false};
    for (GresGrant *grant = grants; grant < grants + count; grant++) {
        if (!use->units[grant->unit].is_gpu || units[grant->unit].index < 0)
            continue;
        int lowest = 0;
        while (!use->units[lowest].is_gpu || units[lowest].type != units[grant->unit].type ||
               !use->units[lowest].free || taken[lowest])
            lowest++;
        taken[lowest] = true;
        grant->unit = lowest;
    }
}

bool pick_lowest_gpus(JobLayout *layout)
{
    const AllocShape *shape = layout->shape;
    if (!slurm_stages.pick_devices(layout))
        return false;
    /* The option to insist on binding came later. */
    if (shape->takes_all || shape->enforce_binding || !shape_gpus(shape, 1))
        return true;
    PLACEMENT_EACH (share, &layout->placement) {
        move_to_emptiest_sockets(layout, share);
        move_to_lowest_gpus(layout->question->occupancy[share->node],
                            layout->placement.grants + share->first_grant, share->grant_count);
    }
    return true;
}

static bool has_unmapped_gpu(const NodeUse *use)
{
    for (int unit = 0; unit < use->kind->unit_count; unit++)
        if (use->units[unit].is_gpu && !use->kind->units[unit].sockets)
            return true;
    return false;
}

bool pick_cores_by_any_map(JobLayout *layout)
{
    PLACEMENT_EACH (share, &layout->placement)
        if (shape_gpus(layout->shape, 1) &&
            has_unmapped_gpu(layout->question->occupancy[share->node]))
            layout->placement.crash = "segmentation fault: the controller read the core map of a "
                                      "GPU that has no Cores= in gres.conf";
    return slurm_stages.pick_cores(layout);
}

/* The sockets of the first free GPUs, as many as the job needs on a node; 0 if one has no map. */
static uint64_t sockets_of_first_gpus(const NodeView *view, const GresShape *gres)
{
    int64_t missing = MAX(1, gres->per_node);
    uint64_t sockets = 0;
    for (int unit = 0; unit < view->kind->unit_count && missing > 0; unit++) {
        if (!unit_serves(view->kind, unit, gres) || !view->use->units[unit].free)
            continue;
        if (!view->kind->units[unit].sockets)
            return 0;
        sockets |= view->kind->units[unit].sockets;
        missing--;
    }
    return sockets;
}

bool offer_cores_as_cpus(const NodeView *view, NodeOffer *offer)
{
    const AllocShape *shape = view->shape;
    if (!slurm_stages.offer(view, offer))
        return false;
    /* The test at submission did not look at the cores, so the job is accepted. Without threads the
     * two counts are one. */
    if (view->if_empty || kind_cpus_per_core(view->kind) == 1)
        return true;
    for (int g = 0; g < shape->gres_count; g++) {
        uint64_t sockets = shape->gres[g].is_gpu ? sockets_of_first_gpus(view, &shape->gres[g]) : 0;
        int cores = 0;
        for (int socket = 0; socket < view->kind->sockets; socket++)
            cores += sockets >> socket & 1 ? cores_on_socket(view->kind, &view->free, socket) : 0;
        if (sockets)
            offer->cpus = MIN(offer->cpus, cores);
    }
    return offer->cpus >= MAX(shape->min_cpus_per_node, shape_task_cpus_per_node(shape));
}
