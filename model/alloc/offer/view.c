/* Which nodes and cores the rules of sharing leave to a job. */
#include "model/alloc/search.h"

/* Does another partition with several rows hold cores here? */
static bool is_oversubscribed_elsewhere(const Search *search, const NodeUse *use)
{
    for (const Layer *layer = use->layers; layer < use->layers + use->layer_count; layer++)
        if (layer->partition != search->demand->partition->index &&
            search->partitions[layer->partition]->max_share > 1 && !coreset_is_empty(&layer->cores))
            return true;
    return false;
}

/* Jobs that share cores and jobs that do not stay on different nodes. */
static bool tenancies_agree(const Search *search, const NodeUse *use)
{
    CoreSharing core_sharing = search->shape->core_sharing;
    if (use->by_core_sharing[CORES_EXCLUSIVE])
        return false;
    if (core_sharing == CORES_EXCLUSIVE)
        return !use->running;
    if (core_sharing == CORES_OVERSUBSCRIBED)
        return !use->by_core_sharing[CORES_NOT_SHARED];
    return !use->by_core_sharing[CORES_OVERSUBSCRIBED] || !is_oversubscribed_elsewhere(search, use);
}

static bool has_memory(const Search *search, const NodeUse *use)
{
    if (!search->demand->partition->selection.tracks_memory)
        return true;
    int64_t least_mb = shape_least_mem_mb(search->shape);
    return least_mb ? node_use_free_mem_mb(use) >= least_mb : !use->mem_held_mb;
}

static bool holds_gres(const NodeUse *use)
{
    for (int u = 0; u < use->kind->unit_count; u++)
        if (use->units[u].held)
            return true;
    return false;
}

static void subtract_blocked(const Search *search, const NodeUse *use, CoreSet *cores)
{
    if (!search->shares_cores) {
        for (int at = 0; at < kind_core_words(use->kind); at++)
            cores->words[at] &= ~use->busy.words[at];
        return;
    }
    for (const Layer *layer = use->layers; layer < use->layers + use->layer_count; layer++) {
        int blocked = search->blocked[layer->partition];
        if (blocked == BLOCK_ALL || blocked == layer->row)
            coreset_subtract(cores, &layer->cores);
    }
}

static bool can_take_all(const Search *search, int node)
{
    const NodeUse *use = search->occupancy[node];
    CoreSet usable;
    search_usable_cores(search, node, &usable);
    CoreSet free = usable;
    subtract_blocked(search, use, &free);
    return coreset_equal(&free, &usable) && !holds_gres(use) &&
           !search_has_closed_cores(search, node);
}

bool search_admits(const Search *search, int node)
{
    const Shape *shape = search->shape;
    const NodeUse *use = search->occupancy[node];
    if (search->mode == MODE_IF_EMPTY)
        return true;
    bool may_suspend = search->site->preempt.gang && search->query->preemptable_count;
    if (!may_suspend && (use->whole_nodes || (shape->keeps_nodes && use->running)))
        return false;
    if ((shape->owner_only || use->owners_only) && !node_use_is_only(use, search->query->user))
        return false;
    return has_memory(search, use) && tenancies_agree(search, use) &&
           (!shape->takes_all || can_take_all(search, node));
}

/* --core-spec sets aside the node's own specialised cores first, and then goes round the sockets
 * from the last core of the last one. */
static void specialise(const Cluster *cluster, const NodeKind *kind, int count, CoreSet *cores)
{
    coreset_or(cores, &kind->spec_cores);
    CORESET_EACH (core, &kind->spec_cores)
        if (count-- > 0)
            coreset_remove(cores, core);
    for (int i = 0; i < kind->cores && count > 0; i++) {
        int turn = cluster->spec_cores_first ? i : kind->cores - 1 - i;
        int core = turn % kind->sockets * kind->cores_per_socket + turn / kind->sockets;
        count -= coreset_has(cores, core);
        coreset_remove(cores, core);
    }
}

void search_usable_cores(const Search *search, int node, CoreSet *cores)
{
    const Shape *shape = search->shape;
    const NodeKind *kind = search_kind(search, node);
    *cores = search->kinds[kind - search->cluster->kinds].cores;
    int spec =
        shape->thread_spec && kind->cpus == kind->cores ? shape->thread_spec : shape->core_spec;
    if (spec)
        specialise(search->cluster, kind, spec, cores);
}

void search_view(const Search *search, int node, NodeView *view)
{
    const NodeUse *use = search->occupancy[node];
    view->shape = search->shape;
    view->cluster = search->cluster;
    view->partition = search->demand->partition;
    view->kind = use->kind;
    view->use = use;
    view->if_empty = search->mode == MODE_IF_EMPTY;
    search_usable_cores(search, node, &view->free);
    subtract_blocked(search, use, &view->free);
    if (search_has_closed_cores(search, node))
        coreset_subtract(&view->free, &search->closed->by_node[node]);
    restriction_apply(&search->kinds[use->kind - search->cluster->kinds].restriction, view);
    view->knows_own = search->partition_has_run;
    if (!view->knows_own)
        return;
    coreset_clear(&view->own);
    for (const Layer *layer = use->layers; layer < use->layers + use->layer_count; layer++)
        if (layer->partition == view->partition->index)
            coreset_or(&view->own, &layer->cores);
    coreset_subtract(&view->own, &view->free);
}
