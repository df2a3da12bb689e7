/* What a node offers under select/linear. */
#include "model/alloc/offer/offer.h"

/* The job gets every core, so the devices that it asks for must be able to sit beside them all. */
static bool reaches_all_sockets(const NodeView *view, const GresShape *gres)
{
    uint64_t reached = 0;
    for (int64_t devices = MIN(gres->per_node, view->kind->sockets); devices > 0; devices--) {
        uint64_t best = 0;
        for (int u = 0; u < view->kind->unit_count; u++) {
            uint64_t sockets = view->kind->units[u].sockets;
            if (!unit_serves(view->kind, u, gres))
                continue;
            if (!sockets)
                return true;
            if (__builtin_popcountll(sockets & ~reached) > __builtin_popcountll(best))
                best = sockets & ~reached;
        }
        reached |= best;
    }
    return __builtin_popcountll(reached) == view->kind->sockets;
}

bool offer_whole_node(const NodeView *view, NodeOffer *offer)
{
    const AllocShape *shape = view->shape;
    for (int g = 0; g < shape->gres_count; g++)
        if (!reaches_all_sockets(view, &shape->gres[g]))
            return false;
    int64_t for_tasks = (int64_t)shape->tasks_per_node * shape->cpus_per_task;
    offer->cpus = (int)(for_tasks ? MIN(for_tasks, view->kind->cpus) : view->kind->cpus);
    int threads = shape->mem.basis == MEM_PER_CPU ? view->kind->cpus : 1;
    return view->if_empty || !view->partition->selection.tracks_memory ||
           shape->mem.mb * threads <= node_use_free_mem_mb(view->use);
}
