/* select/linear: jobs get whole nodes, so only CPU counts and the node table matter. */
#include "model/alloc/choose/choose.h"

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

bool offer_whole_node(const NodeView *view, Offer *offer)
{
    const Shape *shape = view->shape;
    for (int g = 0; g < shape->gres_count; g++)
        if (!reaches_all_sockets(view, &shape->gres[g]))
            return false;
    int64_t for_tasks = (int64_t)shape->tasks_per_node * shape->cpus_per_task;
    offer->cpus = (int)(for_tasks ? MIN(for_tasks, view->kind->cpus) : view->kind->cpus);
    int threads = shape->mem.basis == MEM_PER_CPU ? view->kind->cpus : 1;
    return view->if_empty || !view->partition->selection.tracks_memory ||
           shape->mem.mb * threads <= node_use_free_mem_mb(view->use);
}

static int largest_unchosen(const Search *search, const NodeSet *nodes)
{
    int largest = -1;
    NODESET_EACH (node, nodes)
        if (!nodeset_has(search->chosen, node) &&
            (largest < 0 ||
             search_offer(search, node)->cpus >= search_offer(search, largest)->cpus))
            largest = node;
    return largest;
}

/* If the nodes differ and the smallest would not do, the largest are taken, from the last. */
static bool choose_among(Search *search, const NodeSet *nodes)
{
    int least = UNLIMITED, most = 0;
    NODESET_EACH (node, nodes) {
        least = MIN(least, search_offer(search, node)->cpus);
        most = MAX(most, search_offer(search, node)->cpus);
    }
    tally_begin(search);
    Choice choice = tally_take_required(search);
    if (choice != CHOICE_OPEN)
        return choice == CHOICE_MADE;
    if (least == most || search->tally.cpus <= (int64_t)least * search->tally.nodes)
        return choose_consecutive(search, nodes) == CHOICE_MADE;
    for (int node; wants_more(search) && (node = largest_unchosen(search, nodes)) >= 0;)
        tally_take(search, node, search_offer(search, node)->cpus);
    return supply_suffices(&(Supply){0}, search);
}

/* The lines of slurm.conf join the search one by one, the lightest first. */
bool choose_linear(Search *search)
{
    NODESET_EACH (node, search->candidates)
        search->weights[node] =
            (uint64_t)search->cluster->nodes[node].weight << 32 | search->cluster->nodes[node].line;
    nodeset_clear(search->within);
    if (search->required)
        nodeset_copy(search->within, search->required);
    nodeset_copy(search->unranked, search->candidates);
    while (next_tier(search)) {
        nodeset_or(search->within, search->tier);
        NODESET_EACH (node, search->tier)
            search->weights[node] = 1;
        bool worth_a_try = nodeset_count(search->within) >= search->goal.wanted ||
                           nodeset_is_empty(search->unranked);
        if (worth_a_try && choose_among(search, search->within))
            return true;
    }
    return false;
}
