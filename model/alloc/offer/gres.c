/* The GRES that a node offers, socket by socket. */
#include "model/alloc/offer/offer.h"

/* With Flags=one_sharing, the default for MPS, only one GPU of a node is shared at a time. */
static bool another_is_shared(const NodeUse *use, int unit)
{
    const GresUnit *units = use->kind->units;
    if (!units[unit].one_sharing || use->units[unit].held)
        return false;
    for (int u = 0; u < use->kind->unit_count; u++)
        if (units[u].name == units[unit].name && use->units[u].held)
            return true;
    return false;
}

int64_t unit_available(const NodeUse *use, int u, const GresShape *gres)
{
    if (!unit_serves(use->kind, u, gres))
        return 0;
    if (use->kind->units[u].backing >= 0 &&
        (use->units[u].free < gres->per_task || another_is_shared(use, u)))
        return 0;
    return use->units[u].free;
}

/* Quirk: under enforce-binding, a device with no free core beside it still counts if an earlier
 * device of the node did. */
static bool count_unreachable_devices(const GresOffer *gres)
{
    return gres->count > 0;
}

static void count_units(const NodeView *view, int g, NodeOffer *offer)
{
    const GresShape *asked = &view->shape->gres[g];
    GresOffer *gres = &offer->gres[g];
    bool on_one_gpu =
        asked->is_shared && !view->cluster->selection.multiple_sharing_gres && !view->if_empty;
    *gres = (GresOffer){0};
    for (int u = 0; u < view->kind->unit_count; u++) {
        const GresUnit *unit = &view->kind->units[u];
        int64_t free = unit_available(view->use, u, asked);
        if (!free)
            continue;
        gres->has_devices = unit->index >= 0 || unit->backing >= 0;
        if (on_one_gpu)
            gres->ceiling = MAX(gres->ceiling, free);
        bool anywhere = !gres->has_devices || unit_is_anywhere(view->kind, unit);
        uint64_t sockets = anywhere ? 0 : unit->sockets & offer->bound_sockets;
        gres->anywhere += anywhere ? free : 0;
        gres->count += anywhere || sockets || count_unreachable_devices(gres) ? free : 0;
        for (; sockets; sockets &= sockets - 1)
            offer->sockets[__builtin_ctzll(sockets)].gres[g] += (int)free;
    }
}

/* A socket gives exactly the count per socket, or nothing. */
static void apply_per_socket(const NodeView *view, int g, NodeOffer *offer)
{
    int64_t per_socket = view->shape->gres[g].per_socket;
    for (int s = 0; s < view->kind->sockets; s++) {
        SocketOffer *socket = &offer->sockets[s];
        int kept = socket->gres[g] >= per_socket ? (int)per_socket : 0;
        offer->gres[g].count -= socket->gres[g] - kept;
        socket->gres[g] = kept;
        if (!kept && view->shape->enforce_binding)
            socket->cores = 0;
    }
}

/* The sockets with the most devices, until they have enough. */
static uint64_t find_needed_sockets(const NodeView *view, int g, const NodeOffer *offer,
                                    int64_t needed)
{
    uint64_t needed_sockets = 0;
    while (needed > 0) {
        int best = -1, most = 0;
        for (int s = 0; s < view->kind->sockets; s++)
            if (offer->sockets[s].cores && offer->sockets[s].gres[g] > most &&
                !(needed_sockets >> s & 1))
                most = offer->sockets[best = s].gres[g];
        if (best < 0)
            break;
        needed_sockets |= UINT64_C(1) << best;
        needed -= most;
    }
    return needed_sockets;
}

bool offer_count_gres(const NodeView *view, NodeOffer *offer, uint64_t *needed_sockets)
{
    const AllocShape *shape = view->shape;
    for (int g = 0; g < shape->gres_count; g++) {
        const GresShape *asked = &shape->gres[g];
        offer->bound_sockets = 0;
        for (int s = 0; s < view->kind->sockets; s++)
            if (offer->sockets[s].cores || !shape->enforce_binding)
                offer->bound_sockets |= UINT64_C(1) << s;
        count_units(view, g, offer);
        if (asked->per_socket && offer->gres[g].has_devices)
            apply_per_socket(view, g, offer);
        int64_t least = MAX(asked->per_node, asked->per_task);
        if (offer->gres[g].count < MAX(least, 1))
            return false;
        *needed_sockets |= find_needed_sockets(view, g, offer, least - offer->gres[g].anywhere);
    }
    return true;
}

/* How many sockets of each node the job is sure to use, or 1 if that is not known. */
static int64_t sockets_used(const AllocShape *shape)
{
    int64_t cpus = MAX((int64_t)shape->tasks * shape->cpus_per_task, shape->min_cpus);
    if (cpus / shape->min_nodes <= 1 || !shape->tasks_per_socket)
        return 1;
    return divide_up(shape->tasks / shape->min_nodes, shape->tasks_per_socket);
}

static int64_t least_wanted(const AllocShape *shape, const GresShape *asked, int64_t count)
{
    int64_t least = shape->takes_all ? count : MAX(asked->per_node, 1);
    if (asked->per_socket)
        least = MAX(least, asked->per_socket * sockets_used(shape));
    return MAX(least, asked->per_task * shape->tasks_per_node);
}

static bool lower_ceiling(GresOffer *gres, int64_t ceiling)
{
    if (!ceiling || (gres->ceiling && gres->ceiling <= ceiling))
        return false;
    gres->ceiling = ceiling;
    return true;
}

/* Returns how many devices have no core beside them. Under enforce-binding, those are dropped. */
static int64_t count_without_cores(const NodeView *view, int g, NodeOffer *offer)
{
    int64_t without_cores = 0;
    for (SocketOffer *socket = offer->sockets; socket < offer->sockets + view->kind->sockets;
         socket++) {
        if (socket->cores)
            continue;
        without_cores += socket->gres[g];
        if (view->shape->enforce_binding) {
            offer->gres[g].count -= socket->gres[g];
            socket->gres[g] = 0;
        }
    }
    return without_cores;
}

static bool limit_by_cpus(const NodeView *view, int g, NodeOffer *offer)
{
    const AllocShape *shape = view->shape;
    const GresShape *asked = &shape->gres[g];
    int cpus_each = shape_cpus_per_device(shape, asked);
    if (!cpus_each)
        return true;
    if (offer->cpus / cpus_each < gres_least_per_node(asked))
        return false;
    int cores = offer_cores(view->kind, offer);
    if (!shape->tasks_per_gpu || !shape->takes_all)
        lower_ceiling(&offer->gres[g], cores * kind_cpus_per_core(view->kind) / cpus_each);
    return true;
}

static bool limit_one(const NodeView *view, int g, NodeOffer *offer)
{
    const AllocShape *shape = view->shape;
    const GresShape *asked = &shape->gres[g];
    GresOffer *gres = &offer->gres[g];
    int64_t least = least_wanted(shape, asked, gres->count), near = gres->count;
    near -= count_without_cores(view, g, offer);
    if (asked->is_gpu && shape->mem_per_gpu_mb && view->partition->selection.tracks_memory) {
        gres->ceiling = node_use_free_mem_mb(view->use) / shape->mem_per_gpu_mb;
        gres->count = MIN(gres->count, gres->ceiling);
    }
    if (!shape->takes_all && !lower_ceiling(gres, asked->per_node))
        lower_ceiling(gres, asked->per_job);
    if (!limit_by_cpus(view, g, offer) || gres->count < least ||
        (gres->ceiling && gres->ceiling < least))
        return false;
    if (asked->is_gpu) {
        offer->gpus += (int)gres->count;
        offer->near_gpus += (int)(gres->ceiling ? MIN(near, gres->ceiling) : near);
    }
    return true;
}

bool offer_limit_gres(const NodeView *view, NodeOffer *offer)
{
    for (int g = 0; g < view->shape->gres_count; g++)
        if (!limit_one(view, g, offer))
            return false;
    return true;
}
