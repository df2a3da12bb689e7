#include "model/alloc/offer/restricted.h"

RestrictedCores restriction_new(const NodeUse *idle)
{
    const NodeKind *kind = idle->kind;
    RestrictedCores restriction = {0};
    if (!kind->restricted_cores_per_gpu)
        return restriction;
    restriction.of_unit = g_new0(CoreSet, kind->unit_count);
    for (int u = 0; u < kind->unit_count; u++) {
        int missing = idle->units[u].is_gpu ? kind->restricted_cores_per_gpu : 0;
        for (int core = 0; core < kind->cores && missing; core++)
            if (kind->units[u].sockets >> core / kind->cores_per_socket & 1 &&
                !coreset_has(&kind->spec_cores, core) && !coreset_has(&restriction.all, core)) {
                coreset_add(&restriction.all, core);
                coreset_add(&restriction.of_unit[u], core);
                missing--;
            }
    }
    return restriction;
}

/* Any GPU of the right type opens its cores, busy or not, but only if all of them are free. Its
 * shards open them one by one. */
static void open_cores(const RestrictedCores *restriction, const NodeView *view,
                       const GresShape *gres, CoreSet *closed)
{
    for (int u = 0; u < view->kind->unit_count; u++) {
        const CoreSet *cores =
            &restriction->of_unit[gres->is_shared ? MAX(view->kind->units[u].backing, 0) : u];
        if (unit_serves(view->kind, u, gres) &&
            (gres->is_shared || coreset_contains(&view->free, cores)))
            coreset_subtract(closed, cores);
    }
}

void restriction_apply(const RestrictedCores *restriction, NodeView *view)
{
    const AllocShape *shape = view->shape;
    view->restricted = NULL;
    if (!restriction->of_unit)
        return;
    CoreSet closed = restriction->all;
    bool wants_gpus = false;
    for (const GresShape *gres = shape->gres; gres < shape->gres + shape->gres_count; gres++)
        if (gres->is_gpu || gres->is_shared) {
            wants_gpus = true;
            open_cores(restriction, view, gres, &closed);
        }
    if (wants_gpus ? view->partition->selection.unit == UNIT_SOCKET : shape->takes_all)
        return;
    coreset_subtract(&view->free, &closed);
    view->restricted = wants_gpus ? &restriction->all : NULL;
}

int restricted_in_offer(const NodeKind *kind, const NodeOffer *offer)
{
    int count = 0;
    for (int s = 0; s < kind->sockets; s++)
        count += restricted_on_socket(&offer->sockets[s]);
    return count;
}

int restricted_keep_for(const NodeKind *kind, NodeOffer *offer, int64_t gpus)
{
    int surplus =
        (int)MAX(restricted_in_offer(kind, offer) - gpus * kind->restricted_cores_per_gpu, 0);
    for (int s = kind->sockets - 1, left = surplus; s >= 0 && left; s--) {
        SocketOffer *socket = &offer->sockets[s];
        int dropped = MIN(restricted_on_socket(socket), left);
        socket->restricted = restricted_on_socket(socket) - dropped;
        socket->cores -= dropped;
        socket->cores_if_chosen = MIN(socket->cores_if_chosen, socket->cores);
        left -= dropped;
    }
    return surplus;
}

void restricted_drop_unused(NodeView *view, const NodeOffer *offer)
{
    int place[MAX_SOCKETS] = {0};
    CORESET_EACH (core, view->restricted) {
        int s = core / view->kind->cores_per_socket;
        if (!coreset_has(&view->free, core))
            continue;
        int kept_place = place[s]++ - offer->sockets[s].skipped;
        if (kept_place < 0 || kept_place >= offer->sockets[s].restricted)
            coreset_remove(&view->free, core);
    }
}
